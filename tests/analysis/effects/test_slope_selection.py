"""Which random slopes a model gets."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import optseg
from optseg import analyse
from optseg.analysis.effects.models import slope_selection
from optseg.stats.mixed.fit import refit
from optseg.stats.mixed.slope_scores import estimate_slope_gain


def with_slopes(trials, group, factor, sd, seed=0):
    cells = trials.groupby([group, factor]).ngroup()
    shifts = np.random.default_rng(seed).normal(0, sd, cells.max() + 1)
    return trials.assign(rt=trials["rt"] * np.exp(shifts[cells]))


def reported(analysis, outcome="rt"):
    return analysis.models.query("reported and outcome == @outcome")["formula"].item()


@pytest.mark.slow
def test_the_allowed_slopes_follow_from_the_design(trials):
    def allowed(table, factors):
        found = analyse(table, factors=factors, columns="correct=none")
        return str(found.outcomes[0].selection.allowed)

    assert allowed(trials, "frequency") == "(1 + frequency_code | participant) + (1 | item)"
    assert allowed(trials, "frequency,prime").endswith("(1 + prime_code1 + prime_code2 | item)")
    grouped = trials.assign(older=trials["participant"] < "p08")
    assert allowed(grouped, "older") == "(1 | participant) + (1 + older_code | item)"
    later = trials.assign(day="2", rt=trials["rt"][::-1].values)
    twice = pd.concat([trials.assign(day="1"), later])
    assert allowed(twice, "day").endswith("(1 + day_code | item) + (1 | participant:item)")


@pytest.mark.slow
def test_a_real_slope_is_found_and_the_maximal_model_is_kept_if_it_can_be(trials):
    found = analyse(with_slopes(trials, "participant", "frequency", 0.1), factors="frequency")
    assert reported(found).endswith("(1 + frequency_code | participant) + (1 | item)")
    assert found.models["formula"][0].endswith("+ (1 | participant) + (1 | item)")
    assert found.effects["df"][0] < 20


@pytest.mark.slow
def test_the_order_of_the_levels_does_not_choose_the_slopes(trials):
    table = with_slopes(trials, "item", "prime", 0.06)
    renamed = table.replace({"neutral": "zero", "unrelated": "apart"})
    first, second = (analyse(own, factors="prime") for own in (table, renamed))
    assert "prime_code1 + prime_code2 || item" in reported(first)
    assert reported(first) == reported(second)


@pytest.mark.parametrize(
    ("response", "family"), [("log(rt)", "gaussian"), ("rating", "ordinal"), ("slow", "binomial")]
)
@pytest.mark.parametrize("group", ["participant", "item"])
def test_a_score_foretells_what_a_slope_gains(trials, response, family, group):
    table = with_slopes(trials, group, "prime", 0.06).assign(x=lambda t: t["prime"] == "related")
    table["x"] = (table["x"] - table["x"].mean()) / table["x"].std(ddof=0)
    table["rating"], table["slow"] = np.digitize(table["rt"], [480, 560, 640]), table["rt"] > 560
    formula = f"{response} ~ x + (1 | participant) + (1 | item)"
    without = optseg.fit_mixed(table, formula, family)
    full = optseg.fit_mixed(table, f"{formula} + (0 + x | {group})", family)
    scores = without.solution.linearised.scores(
        pd.factorize(table[group])[0], table["x"].to_numpy()
    )
    gain = 2 * (full.log_likelihood - without.log_likelihood)
    assert estimate_slope_gain([scores]).gain == pytest.approx(gain, rel=0.3, abs=1)


@pytest.mark.slow
def test_three_factors(sample):
    found = sample("three-by-three-by-two.csv", factors="A,B,C")
    assert len(found.effects) == 14 and found.effects["p"].notna().all()
    assert not found.models.query("outcome == 'rt'")["singular"].iloc[-1]
    assert len(found.robustness) == 7 * (6 + 3)


@pytest.mark.slow
def test_a_rough_fit_is_close_to_the_exact_one(trials):
    table = trials.assign(half=trials["item"].str[1:].astype(int) // 24)
    for seed, factor in enumerate(["frequency", "prime", "half"]):
        table = with_slopes(table, "participant", factor, 0.08, seed)
    table["cell"] = table["frequency"] + table["prime"] + table["half"].astype(str)
    table = with_slopes(table, "participant", "cell", 0.15)
    table["rating"] = np.digitize(table["rt"], table["rt"].quantile([0.2, 0.5, 0.8]))
    options = {"factors": "frequency,prime,half", "columns": "correct=none,rt=rt"}
    for outcome in analyse(table, **options).outcomes:
        rough = outcome.fit
        exact = optseg.fit_mixed(outcome.trials, rough.formula, rough.family)
        assert len(rough.model.random) > 10 and rough.converged
        gaps = (rough.effects["estimate"] - exact.effects["estimate"]) / exact.effects["se"]
        assert gaps.abs().max() < 0.05
        assert rough.effects["se"].tolist() == pytest.approx(exact.effects["se"].tolist(), rel=0.05)


@pytest.mark.slow
def test_the_names_of_the_levels_do_not_change_a_test(trials):
    gains = np.random.default_rng(0).normal(0, 0.15, 16)[trials["participant"].str[1:].astype(int)]
    trials["rt"] *= np.exp(gains * (trials["prime"] == "related"))
    first, *others = (
        analyse(trials.replace({"related": name}), factors="prime").effects["p"].tolist()
        for name in ("a", "related", "z")
    )
    assert others == [pytest.approx(first, rel=0.01)] * 2


@pytest.mark.slow
def test_few_errors_do_not_get_many_slopes():
    p, i = np.indices((36, 72)).reshape(2, -1)
    cells = dict(zip("ABC", np.unravel_index((p + i) % 18, (3, 3, 2)), strict=True))
    correct = np.random.default_rng(2).random(len(p)) < 0.93
    table = pd.DataFrame(cells | {"participant": p, "item": i, "correct": correct})
    (outcome,) = analyse(table, factors="A,B,C").outcomes
    slopes = sum(
        table[group].nunique() * len(own) for group, own in outcome.structure.slopes.items()
    )
    assert 0 < slopes <= 2 * (~correct).sum()
    assert outcome.model_means(outcome.cell_weights([]))["estimate"] == pytest.approx(
        0.93, abs=0.025
    )


def test_a_handful_of_errors_is_not_explained_by_huge_slopes(data):
    where = ["condition=adverb_low,adverb_high", "position=8"]
    found = analyse(data / "reading/witzel_gmaze.csv.gz", where=where, columns="rt=none")
    assert 0.5 < found.effects["estimate"][0] < 3 and found.means["estimate"].min() < 0.999


@pytest.mark.slow
def test_slopes_whose_fit_fails_are_taken_back(trials, monkeypatch):
    def failing(*arguments):
        fit = refit(*arguments)
        return replace(fit, solution=replace(fit.solution, converged=False))

    monkeypatch.setattr(slope_selection, "refit", failing)
    found = analyse(with_slopes(trials, "participant", "frequency", 0.1), factors="frequency")
    assert reported(found).endswith("+ (1 | participant) + (1 | item)")
    assert found.effects["p"].notna().all() and not found.models["converged"].all()


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(3))
def test_items_that_were_seen_once_or_twice_do_not_make_accuracy_certain(seed):
    rng = np.random.default_rng(seed)
    item = rng.integers(1000, size=960)
    logits = 3 - item % 2 + rng.normal(0, 1, 1000)[item] + rng.logistic(size=960)
    table = pd.DataFrame({"participant": np.arange(960) // 60, "item": item, "condition": item % 2})
    means = analyse(table.assign(correct=logits > 0)).means
    assert means["estimate"].tolist() == pytest.approx(means["mean"].tolist(), abs=0.07)
    assert means["estimate"].max() < 0.995
