"""Real data against lmerTest, glmer and clmm. record.R wrote their values."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from optseg import fit_mixed

MODELS = pd.read_csv(Path(__file__).with_name("models.csv"), index_col="name")
RECORDED = pd.read_csv(Path(__file__).with_name("r_values.csv"))


@pytest.mark.parametrize("name", MODELS.index)
def test_the_values_of_r(name, data):
    model, theirs = MODELS.loc[name], RECORDED[RECORDED["name"] == name]
    trials = pd.read_csv(data / "trials" / f"{model['data']}.csv.gz")
    fit = fit_mixed(trials, model["formula"], model["family"])
    ours = fit.effects
    assert fit.converged and len(ours) == len(theirs)
    bare = [
        terms.str.replace(r"[][ ]", "", regex=True).tolist()
        for terms in (ours["term"], theirs["term"])
    ]
    assert bare[0] == bare[1]
    assert np.abs((ours["estimate"].to_numpy() - theirs["estimate"]) / theirs["se"]).max() < 0.01
    assert ours["se"].to_numpy() == pytest.approx(theirs["se"].to_numpy(), rel=0.01)
    assert ours["df"].to_numpy() == pytest.approx(theirs["df"].to_numpy(), rel=0.02)
    assert -1e-5 < fit.log_likelihood - theirs["log_likelihood"].iloc[0] < 0.01


def test_the_published_effect_of_masked_priming(data):
    trials = pd.read_csv(data / "trials/angele_masked_priming_trials.csv.gz")
    is_right = trials["corr"] == 1
    trials = trials[is_right & (is_right.groupby(trials["participant"]).transform("mean") >= 0.8)]
    trials = trials.query("StimulusType == 'WORD' and 0.25 <= rt <= 1.8")
    fit = fit_mixed(trials, "I(1000 * rt) ~ Condition + (1 | participant) + (1 | Target)")
    assert fit.effects["estimate"].iloc[1] == pytest.approx(31.75, abs=0.3)
