import numpy as np
import pandas as pd
import pytest
from messages import mentions

import optseg
from optseg import OptsegError, simulate_power

QUICK = {"participants": 20, "n_items": 40, "runs": 100, "seed": 1}


def pilot(p, q, seed=0, slope=20):
    """Simulated: frequency differs between items, and the prime is counterbalanced."""
    rng = np.random.default_rng(seed)
    person, item = np.indices((p, q)).reshape(2, -1)
    a, b = 2 * (item % 2) - 1, 2 * ((person + item // 2) % 2) - 1
    rt = 700 + rng.normal(0, 80, p)[person] + rng.normal(0, 50, q)[item] + rng.normal(0, 100, p * q)
    rt += 100 * a + b * (rng.normal(15, slope, p)[person] + rng.normal(0, slope, q)[item])
    rt += a * b * rng.normal(0, 40, p)[person]
    logits = 1.5 + rng.normal(0, 0.6, p)[person] + rng.normal(0, 0.4, q)[item]
    table = {"participant": person, "item": item, "frequency": np.where(a > 0, "low", "high")}
    table |= {"prime": np.where(b > 0, "unrelated", "related"), "rt": rt.clip(210)}
    return pd.DataFrame(table).assign(correct=(logits + rng.logistic(size=p * q) > 0).astype(int))


@pytest.mark.slow
def test_a_two_by_two():
    options = {"pilot_data": pilot(80, 120), "pilot_columns": "condition=frequency+prime", **QUICK}
    prime, both = (
        simulate_power(effect=30, test=t, **options) for t in ("prime", "frequency:prime")
    )
    assert prime.simulation.design.factor_designs == ("items-within", "counterbalanced")
    truth = {"participant": 80, "item": 50, "participant_slope": 20, "item_slope": 20, "noise": 100}
    assert prime.simulation.model.sds == pytest.approx(truth, rel=0.2)
    assert both.simulation.model.sd("participant_slope") == pytest.approx(40, rel=0.2)
    assert both.simulation.model.sd("item_slope") == pytest.approx(20, rel=0.2)
    assert "a main effect of prime" in prime.report() and "frequency * prime" in prime.report()
    with pytest.raises(OptsegError, match="`test`"):
        simulate_power(effect=30, design="counterbalanced", **options)


def test_the_third_of_three_factors():
    trials = pilot(24, 48).assign(group=lambda t: t["participant"] // 12)
    options = {"pilot_columns": "condition=group+frequency+prime", "effect": 30, **QUICK}
    design = simulate_power(pilot_data=trials, test="prime", **options).simulation.design
    assert (design.factor_names[0], design.factor_designs[0], design.tested_factors) == (
        "prime",
        "counterbalanced",
        (0,),
    )


@pytest.mark.slow
def test_four_conditions():
    rng, (person, item) = np.random.default_rng(0), np.indices((80, 120)).reshape(2, -1)
    level = (person + item) % 4
    # Each difference between two conditions has an SD of 60, and so half of it one of 30.
    rt = rng.normal(0, 60 / 2**0.5, (80, 4))[person, level] + rng.normal(600, 100, len(level))
    trials = pd.DataFrame({"participant": person, "item": item, "condition": level, "rt": rt})
    model = simulate_power(pilot_data=trials, effect=60, **QUICK).simulation.model
    assert model.sd("participant_slope") == pytest.approx(30, rel=0.12) and model.coefficient == 30
    assert model.lost == 0.5  # the other two conditions


@pytest.mark.slow
def test_the_folder_of_an_analysis_serves_for_times_and_for_accuracy(tmp_path):
    trials = pilot(60, 80)
    lenient = {"min_accuracy": 0, "min_item_accuracy": 0}
    folder = optseg.analyse(trials, factors="frequency,prime", **lenient).save(tmp_path / "pilot")
    options = {"pilot_data": folder, "test": "prime", **QUICK}
    times = simulate_power(effect=30, **options).simulation.model
    assert times.sd("noise") == pytest.approx(100, rel=0.05)
    assert times.lost == pytest.approx(1 - trials["correct"].mean(), abs=0.001)
    accuracy = simulate_power(effect=0.5, outcome="accuracy", **options).simulation.model
    assert accuracy.baseline == pytest.approx(0.82, abs=0.03) and accuracy.lost == 0
    assert accuracy.sd("participant") == pytest.approx(0.6, rel=0.25)
    raw = options | {"pilot_data": trials, "pilot_columns": "condition=frequency+prime"}
    cleaned = options | {"pilot_data": optseg.analyse(trials, factors="frequency,prime")}
    of_table, of_analysis = (
        simulate_power(effect=0.5, outcome="accuracy", **own).simulation.model.sds
        for own in (raw, cleaned)
    )
    assert of_table == pytest.approx(of_analysis, 1e-3)


@pytest.mark.slow
def test_a_pilot_is_cleaned_as_analyse_cleans_it(tmp_path):
    trials = pilot(24, 48).drop(columns="correct").rename(columns={"prime": "condition"})
    trials["rt"] = trials["rt"].round()

    def model(table):
        return simulate_power(pilot_data=table, effect=30, **QUICK).simulation.model

    is_late = np.random.default_rng(0).random(len(trials)) < 0.04
    expected = model(trials.assign(rt=trials["rt"].mask(is_late)))
    coded = trials.assign(rt=trials["rt"].mask(is_late, -1))
    in_seconds = trials.assign(rt=(trials["rt"] / 1000).mask(is_late, -1))
    for person, own in in_seconds.groupby("participant"):
        own.to_csv(tmp_path / f"{person}.csv", index=False)
    assert expected.lost == pytest.approx(is_late.mean(), abs=0.001)
    for table in (coded, coded.rename(columns={"rt": "response"}), in_seconds, tmp_path):
        assert model(table).sds == pytest.approx(expected.sds, 1e-3)
        assert model(table).lost == expected.lost


def test_an_effect_in_another_unit_than_the_pilots_is_refused():
    trials = pilot(24, 48).rename(columns={"prime": "condition"})
    with pytest.raises(OptsegError, match="is in milliseconds"):
        simulate_power(pilot_data=trials.assign(rt=trials["rt"] / 1000), effect=0.03, **QUICK)
    unnamed = trials.assign(response=trials["rt"] / 1000).drop(columns=["rt", "correct"])
    with pytest.raises(OptsegError, match="another unit"):
        simulate_power(pilot_data=unnamed, effect=30, **QUICK)


@pytest.mark.slow
def test_a_small_pilot_is_seldom_too_hopeful():
    def variance(sds):  # of the estimate, with 30 people and 80 items
        return (
            sds["participant_slope"] ** 2 / 30
            + sds["item_slope"] ** 2 / 80
            + sds["noise"] ** 2 / 2400
        )

    options = {"effect": 24, "test": "prime", "pilot_columns": "condition=frequency+prime", **QUICK}
    planned = [
        variance(simulate_power(pilot_data=pilot(12, 40, seed, 14), **options).simulation.model.sds)
        for seed in range(40)
    ]
    ratios = np.array(planned) / variance({"participant_slope": 14, "item_slope": 14, "noise": 100})
    assert (ratios > 1 / 1.27).mean() >= 0.9 and np.median(ratios) < 2


@pytest.mark.slow
def test_the_sample_size_table(tmp_path):
    options = {"design": "counterbalanced", "d": 0.5, "target": 0.8, "participants": 10, "seed": 1}
    folder = simulate_power(n_items="6,40", runs=500, **options).save(tmp_path / "out")
    table = pd.read_csv(folder / "sample_size.csv")
    assert list(table) == ["items", "participants", "power"] and table["items"].tolist() == [6, 40]
    assert np.isnan(table["participants"][0]) and table["power"][0] < 0.8 <= table["power"][1]
    assert 12 <= table["participants"][1] <= 24


@pytest.mark.parametrize("outcome", [{"noise_sd": 1.8}, {"outcome": "accuracy", "baseline": 0.7}])
def test_losing_half_of_the_trials_is_like_having_half(outcome):
    terms = "item participant participant_item item_slope participant_slope".split()
    options = {"design": "counterbalanced", "effect": 0.4, "participants": 30, "seed": 1, **outcome}
    options |= {f"{term}_sd": 0 for term in terms}
    whole, lost, half = (
        simulate_power(n_items=n, lost=share, **options).headline.iloc[0]
        for n, share in [(60, 0), (60, 0.5), (30, 0)]
    )
    assert lost["power"] == pytest.approx(half["power"], abs=0.04) and lost["holds_alpha"]
    assert lost["power"] < whole["power"] - 0.1


@pytest.mark.slow
def test_a_contrast_of_words_among_nonwords_is_tested_by_its_name(tmp_path):
    contrast = ["frequency=low:..3.3,high:4.3..", "neighbours=sparse:..2,dense:6.."]
    for number, own in enumerate([contrast, contrast[:1]]):
        words = optseg.make_lists(size=8, contrast=own, match="letters", seed=1, effort=0.02)
        folder = optseg.make_nonwords(words, seed=1).save(tmp_path / str(number))
        power = simulate_power(folder, test="frequency", d=0.5, participants=20, runs=100)
        assert power.covariates == ("letters",) and len(
            power.simulation.design.factor_designs
        ) == len(own)
        assert "effect of frequency" in power.report() and "buys nothing" not in repr(power)


@pytest.mark.slow
def test_one_long_pause_does_not_ruin_the_plan():
    trials, options = pilot(24, 48), {"pilot_columns": "condition=prime", "effect": 30, **QUICK}
    paused = trials.assign(rt=trials["rt"].mask(trials.index == trials["correct"].idxmax(), 25_000))
    plain, found = (simulate_power(pilot_data=own, **options) for own in (trials, paused))
    assert found.simulation.model.sd("noise") < 1.4 * plain.simulation.model.sd("noise")
    assert "That shortens 1 trial" in repr(found)


@pytest.mark.slow
def test_the_column_of_right_answers_can_be_named():
    trials = pilot(24, 48).rename(columns={"correct": "oikein"})
    options = {"pilot_data": trials, "effect": 30, **QUICK}
    assert "correct=COLUMN" in repr(simulate_power(pilot_columns="condition=prime", **options))
    named = simulate_power(pilot_columns="condition=prime,correct=oikein", **options)
    assert named.simulation.model.lost == pytest.approx(1 - trials["oikein"].mean(), abs=0.03)


def test_a_continuous_factor_is_only_controlled_for():
    trials = pilot(24, 48).assign(length=lambda t: t["item"] // 2)
    options = {"pilot_data": optseg.analyse(trials, factors="prime,length"), "effect": 30, **QUICK}
    assert mentions(repr(simulate_power(**options)), "prime", "controls", "continuous")
    with pytest.raises(OptsegError, match="continuous length"):
        simulate_power(test="length", **options)
