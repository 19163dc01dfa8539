import runpy

import numpy as np
import pandas as pd
import pytest

from optseg import OptsegError, simulate_power
from optseg.analysis.power.preregistration import preregistration_paragraph
from optseg.analysis.power.simulation.model import WESTFALL_SHARES
from optseg.analysis.power.simulation.variance_shares import parse_shares

SMALL = {"d": 0.11, "n_items": 120, "target": 0.8, "participants": 20, "runs": 1000, "seed": 1}


@pytest.mark.slow
def test_the_assumption_is_shown_with_the_answer_for_reaction_times(run, tmp_path):
    command = "power --design counterbalanced --d 0.11 --n-items 120 --target 0.8 --seed 1"
    code, printed = run(f"{command} --runs 1000 --out p")
    page = (tmp_path / "p/report.html").read_text("utf-8")
    lead, paragraph = page.split("For a preregistration")
    other = simulate_power(design="counterbalanced", shares="reaction-times", **SMALL)
    assert code == 0 and 20 <= other.samples[0].participants <= 36
    for text in (printed, lead, paragraph):
        assert "trial noise 30%" in text and "no number of participants" in text
        assert "share of 10% for item slopes" in text
    assert other.conclusions[0] in printed and other.conclusions[0] in lead
    other_paragraph = preregistration_paragraph(other.facts)
    assert other_paragraph[other_paragraph.index("With 120 items") :] in paragraph
    assert set(pd.read_csv("p/power.csv")["shares"]) == {"westfall"}
    assert other.for_reaction_times is None and "Kronmüller" in other_paragraph


@pytest.mark.slow
@pytest.mark.parametrize(
    ("design", "causes"),
    [
        ("crossed", ["item_slope"]),
        ("participants-within", ["item_slope"]),
        ("items-within", ["item", "item_slope"]),
    ],
)
def test_the_shares_that_are_blamed_are_those_in_the_way(design, causes):
    said = simulate_power(design=design, **SMALL).conclusions[0]
    assert ("for item slopes" in said, "for item intercepts" in said) == (True, "item" in causes)
    without = WESTFALL_SHARES | dict.fromkeys(causes, 0)
    without["noise"] += 1 - sum(without.values())
    assert simulate_power(design=design, shares=without, **SMALL).samples[0].participants


@pytest.mark.slow
def test_participants_can_be_what_is_in_the_way():
    shares = dict.fromkeys(WESTFALL_SHARES, 0) | {"noise": 0.3, "participant": 0.7}
    options = SMALL | {"d": 0.02, "runs": 200}
    said = simulate_power(design="participants-within", shares=shares, **options).conclusions[0]
    assert "70% for participant intercepts" in said and "more items" not in said


def test_without_a_target_both_give_the_power_of_the_largest_sample():
    options = SMALL | {"design": "counterbalanced", "target": None, "n_items": "40,120"}
    beside = simulate_power(**options).for_reaction_times
    assert beside.conclusions == simulate_power(**options, shares="reaction-times").conclusions
    assert len(beside.conclusions) == 2


def test_raw_effects_and_accuracy_get_no_answer_for_reaction_times():
    sds = {"noise_sd": 150, "item_sd": 70, "participant_slope_sd": 10}
    raw = simulate_power(design="items-within", effect=10, **sds, **SMALL | {"d": None})
    assert raw.shares is raw.for_reaction_times is None and "SD of 70 for item" in repr(raw)
    options = SMALL | {"design": "crossed", "outcome": "accuracy", "baseline": 0.8, "runs": 100}
    accuracy = simulate_power(**options)
    assert accuracy.for_reaction_times is None and "trial noise 30%" in repr(accuracy)
    with pytest.raises(OptsegError, match="nothing about accuracy"):
        simulate_power(**options, shares="reaction-times")


def test_a_misspelt_name():
    with pytest.raises(OptsegError, match='Did you mean "reaction-times"'):
        parse_shares("reaction-time")


@pytest.fixture
def recipe(root):
    return runpy.run_path(str(root / "training/shares.py"))


def test_the_shipped_shares_follow_from_the_data(recipe, data):
    fits = list(map(recipe["shares_in"], recipe["experiments"](data / "trials").values()))
    assert parse_shares("reaction-times").by_term == pytest.approx(
        recipe["pooled"](fits), abs=0.0015
    )


def test_the_estimates_recover_simulated_shares(recipe):
    rng, (person, item) = np.random.default_rng(0), np.mgrid[:80, :80].reshape(2, -1)
    code = 2 * ((person + item) % 2) - 1
    true = {"noise": 0.6, "item": 0.1, "participant": 0.2, "item_slope": 0.06}
    true["participant_slope"] = 0.04
    ms = 600 + 50 * code + rng.normal(0, 100 * true["noise"] ** 0.5, len(code))
    for name, unit in (("item", item), ("participant", person)):
        ms += rng.normal(0, 100 * true[name] ** 0.5, 80)[unit]
        ms += code * rng.normal(0, 100 * true[f"{name}_slope"] ** 0.5, 80)[unit]
    trials = pd.DataFrame({"participant": person, "item": item, "code": code, "ms": ms})
    found = recipe["pooled"]([recipe["shares_in"](recipe["Experiment"](trials, ["code"]))])
    assert found == pytest.approx(true | {"participant_item": 0}, rel=0.35)
