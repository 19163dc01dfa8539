"""Estimate the variance shares of real reaction times, into optseg/data. It takes some seconds.

python training/shares.py DATA/trials

Each experiment is fitted by REML, in milliseconds, once for each factor that it manipulated.
"""

import json
import sys
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from optseg.analysis.power.simulation.designs import Design
from optseg.analysis.power.simulation.model import WESTFALL_SHARES
from optseg.analysis.power.simulation.variance_shares import REACTION_TIMES_FILE
from optseg.analysis.power.sources.pilot_fit import fit_pilot
from optseg.analysis.power.sources.pilot_trials import PilotTrials

FASTEST, MOST_SDS = 200, 3  # the usual trimming: in ms, and from a participant's mean


class Experiment(NamedTuple):
    trials: pd.DataFrame  # correct ones, with participant, item and ms
    factors: list[str]  # columns of two values


def _experiment(
    table: pd.DataFrame, participant: str, item: str, ms: pd.Series, factors: list[str]
) -> Experiment:
    trials = table[factors].assign(participant=table[participant], item=table[item], ms=ms)
    trials = trials[trials["ms"] >= FASTEST]
    own = trials.groupby("participant")["ms"]
    is_usual = (trials["ms"] - own.transform("mean")).abs() <= MOST_SDS * own.transform("std")
    return Experiment(trials[is_usual], factors)


def experiments(folder: Path) -> dict[str, Experiment]:
    """Those whose licence allows figures that were fitted to them to ship."""
    lexdec = pd.read_csv(folder / "lexdec.csv.gz").query("Correct == 'correct'")
    heid = pd.read_csv(folder / "selfPacedReadingHeid.csv.gz")
    kb07 = pd.read_csv(folder / "kb07.csv.gz")
    fhch = pd.read_csv(folder / "fhch2010.csv.gz").query("correct and stimulus == 'word'")
    return {
        "lexdec": _experiment(lexdec, "Subject", "Word", np.exp(lexdec["RT"]), ["Class"]),
        **{
            f"fhch2010 {task}": _experiment(
                own, "id", "item", 1000 * own["rt"], ["frequency", "density"]
            )
            for task, own in fhch.groupby("task")
        },
        "selfPacedReadingHeid": _experiment(
            heid, "Subject", "Word", np.exp(heid["RT"]), ["Condition"]
        ),
        "kb07": _experiment(kb07, "subj", "item", kb07["RTtrunc"], ["S", "P", "C"]),
    }


def masked_priming(folder: Path) -> Experiment:
    """It states no licence, so it only checks the shares, and has no part in them."""
    table = pd.read_csv(folder / "angele_masked_priming_trials.csv.gz")
    table = table[table.groupby("participant")["corr"].transform("mean") >= 0.8]
    table = table.query("corr == 1 and StimulusType == 'WORD'")
    factors = ["Condition", "PrimeDuration"]
    return _experiment(table, "participant", "Target", 1000 * table["rt"], factors)


def shares_in(experiment: Experiment) -> pd.DataFrame:
    """A row for each factor, with the terms that the design can tell apart."""
    trials, factors = experiment
    # One factor is fitted at a time, and the others' fixed effects must not pass for noise.
    trials = trials.assign(response=trials["ms"] - trials.groupby(factors)["ms"].transform("mean"))
    fits = [fit_pilot(PilotTrials(trials.astype({name: str}), [name])) for name in factors]
    sds = [fit.estimated_sds(tuple(fit.factors), Design(("crossed",))) for fit in fits]
    variances = pd.DataFrame(sds, factors) ** 2
    return variances.div(variances.sum(axis=1), axis=0).reindex(columns=list(WESTFALL_SHARES))


def pooled(fits: list[pd.DataFrame]) -> dict[str, float]:
    """Each term's mean over the experiments that can tell it, as a share of the means' sum.

    Not the median: a small slope is often estimated as 0, and a median of 0 would flatter power.
    """
    means = pd.DataFrame([fit.mean() for fit in fits]).mean().fillna(0)
    return (means / means.sum()).round(3).to_dict()


if __name__ == "__main__":
    fits = list(map(shares_in, experiments(Path(sys.argv[1])).values()))
    REACTION_TIMES_FILE.write_text(json.dumps(pooled(fits), indent=1) + "\n", "utf-8")
