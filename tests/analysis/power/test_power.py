import time
from pathlib import Path

import joblib
import numpy as np
import pandas as pd
import pytest
from messages import facts, mentions

import optseg
from optseg import OptsegError, make_lists, simulate_power
from optseg.analysis.power.simulation import curves
from optseg.analysis.power.simulation.designs import Design, parse_design
from optseg.analysis.power.simulation.model import WESTFALL_SHARES
from optseg.analysis.power.sources import user_lists
from optseg.analysis.power.sources.pilot_fit import fit_pilot
from optseg.analysis.power.sources.pilot_trials import PilotTrials
from optseg.files.tables import Reader

WESTFALL = {
    "Fully crossed": "crossed",
    "Counterbalanced": "counterbalanced",
    "Stimuli-within-Condition": "items-within",
    "Participants-within-Condition": "participants-within",
    "Stimuli and Participants within Condition": "both-within",
}
RAW = {"effect": 20, "noise_sd": 150, "item_sd": 70, "participant_slope_sd": 10, "seed": 1}


def figures(power):
    return power.table.set_index(["lists", "analysis"])[["false_positive_rate", "power"]]


def test_it_agrees_with_westfall_kenny_and_judd(data):
    for row in pd.read_csv(data / "lists/westfall_power.csv").itertuples():
        sizes = {"participants": row.p, "n_items": row.q, "runs": 20_000}
        found = simulate_power(design=WESTFALL[row.design], d=row.d, **sizes, seed=1).headline
        assert found["power"].item() == pytest.approx(row.power, abs=0.02)
        assert 0.04 <= found["false_positive_rate"].item() <= 0.06


@pytest.fixture(scope="module")
def lists():
    return make_lists(size=100, match="frequency,phonemes,arousal", effort=0.1, seed=1)


@pytest.mark.slow
def test_what_matching_does_and_does_not_buy(lists, tmp_path):
    options = {"design": "items-within", "slopes": "frequency=-67,phonemes=14", "participants": 40}
    power = simulate_power(lists.save(tmp_path / "lists"), **options, **RAW, target=0.8)
    found = figures(power)
    assert found.loc["matched", "participants"].tolist() == pytest.approx([0.39, 0.83], abs=0.03)
    assert found.loc["random", "participants"].iloc[0] > 0.47
    assert found.loc["matched", "mixed"].iloc[0] < 0.02
    for kind in ("matched", "random"):
        assert found.loc[kind, "mixed+covariates"].tolist() == pytest.approx([0.05, 0.44], abs=0.02)
    assert power.analysis == "mixed+covariates" and "no number of participants" in repr(power)
    assert mentions(power.warnings[0], '"participants"', "alpha")
    pd.testing.assert_frame_equal(simulate_power(lists, **options, **RAW).table, power.table)
    page = (power.save(tmp_path / "p") / "report.html").read_text("utf-8")
    assert "condition + frequency + phonemes + arousal + (1 + condition || participant)" in page


def test_a_confound_that_was_not_matched_gets_no_headline():
    lists = make_lists(
        size=60, contrast="frequency=..3,4.5..", match="arousal", effort=0.02, seed=1
    )
    options = {"design": "items-within", "participants": 30, "runs": 500, "target": 0.5} | RAW
    power = simulate_power(lists, slopes="letters=30", **options)
    assert power.analysis is None and power.conclusions == [] and "No mixed" in repr(power)
    with pytest.raises(OptsegError, match=facts("twice", "`slopes`")):
        simulate_power(lists, slopes="lg10wf=-60", **options)


@pytest.mark.slow
def test_factorial_lists_and_other_numbers_of_items():
    contrast = ["arousal=..3.5,5..", "pos=noun,verb"]
    lists = make_lists(size=10, contrast=contrast, match="letters", effort=0.02, seed=1)
    options = {"design": "items-within", "participants": 30, "runs": 2000} | RAW | {"effect": 40}
    with pytest.raises(OptsegError, match="2 x 2 conditions.*`test`"):
        simulate_power(lists, **options)
    main = simulate_power(lists, test="arousal", n_items="40,120", **options).headline
    assert list(main["items"]) == [40, 120] and main["power"].iloc[1] > main["power"].iloc[0] + 0.3
    assert len(simulate_power(lists.items, test="first", **options).headline) == 1
    # A difference between differences must be twice as large to be as easy to find.
    double = simulate_power(lists, test="interaction", **options | {"effect": 80}).headline
    assert double["power"].item() == pytest.approx(main["power"].iloc[0], abs=0.05)


@pytest.mark.slow
def test_a_plain_table_of_lists(simulated):
    simulated["list"] = np.where(simulated["rating"].rank() <= 60, "A", "B")
    power = simulate_power(
        simulated, design="items-within", slopes="rating=40", participants=20, **RAW
    )
    rates = figures(power)["false_positive_rate"]
    assert rates["own", "mixed"] > 0.9 and rates["own", "mixed+covariates"] < 0.06


@pytest.mark.slow
def test_the_target_is_reached_by_no_smaller_sample():
    options = {"design": "counterbalanced", "d": 0.5, "n_items": 40, "seed": 1}
    power = simulate_power(**options, participants=10, target=0.8)
    smallest = power.samples[0].participants
    around = simulate_power(**options, participants=[smallest - 2, smallest]).headline["power"]
    assert around.iloc[0] < 0.8 <= around.iloc[1] and f"is {smallest} participants" in repr(power)


def test_accuracy_without_random_effects_follows_the_binomial():
    zeros = {f"{term}_sd": 0 for term in WESTFALL_SHARES if term != "noise"}
    power = simulate_power(
        design="counterbalanced", outcome="accuracy", baseline=0.8, effect=0.3, participants=60,
        n_items=50, seed=1, **zeros,
    )  # fmt: skip
    assert "77.5% against 82.3%" in power.notes[0]
    # 1,500 trials each at 0.775 and 0.823 give z = 3.29, and so a power of 0.90.
    assert figures(power).loc["random", "participants"].tolist() == pytest.approx(
        [0.05, 0.9], abs=0.02
    )
    standardised = simulate_power(
        design="crossed",
        outcome="accuracy",
        baseline=0.7,
        d=0.5,
        participants=20,
        n_items=16,
        seed=1,
    )
    assert 0.3 < standardised.headline["power"].item() < 0.6
    assert standardised.headline["holds_alpha"].item()


def test_the_workers_do_not_change_the_numbers():
    def table(backend, participants):
        with joblib.parallel_config(backend=backend):
            options = {"participants": participants, "n_items": 20, "runs": 500, "seed": 3}
            return simulate_power(design="crossed", d=0.4, **options).table

    whole = table("loky", "10..30:10")
    assert whole.equals(table("sequential", "10..30:10"))
    assert whole.tail(2).reset_index(drop=True).equals(table("threading", 30))


def pilot(p, q, crossed):
    rng = np.random.default_rng(0)
    person, item, code = np.mgrid[:p, :q, : 1 + crossed].reshape(3, -1)
    code = 2.0 * (code if crossed else (person + item) % 2) - 1
    y = (
        600
        + rng.normal(0, 80, p)[person]
        + rng.normal(0, 50, q)[item]
        + rng.normal(0, 100, len(code))
    )
    y += code * (15 + rng.normal(0, 20, p)[person] + rng.normal(0, 30, q)[item])
    y += crossed * rng.normal(0, 60, (p, q))[person, item]
    return pd.DataFrame({"subject": person, "word": item, "condition": code, "RT": y})


def test_reml_equals_the_analysis_of_variance_on_balanced_data():
    trials = pilot(15, 20, True)
    y = trials["RT"].to_numpy().reshape(15, 20, 2)

    def mean_squares(table):
        rest = table - table.mean(0) - table.mean(1)[:, None] + table.mean()
        error = (rest**2).sum() / (14 * 19)
        return table.mean(1).var(ddof=1) - error / 20, table.mean(0).var(ddof=1) - error / 15, error

    people, items, level = mean_squares(y.mean(axis=2))
    people_slopes, item_slopes, half = mean_squares((y[..., 1] - y[..., 0]) / 2)
    expected = {
        "participant": people, "item": items, "participant_slope": people_slopes,
        "item_slope": item_slopes, "participant_item": level - half, "noise": 2 * half,
    }  # fmt: skip
    trials.columns = ["participant", "item", "condition", "response"]
    fit = fit_pilot(PilotTrials(trials, ["condition"]))
    found = fit.estimated_sds(tuple(fit.factors), Design(("crossed",)))
    assert found == pytest.approx({k: v**0.5 for k, v in expected.items()}, rel=1e-4)


@pytest.mark.slow
def test_a_pilot_with_lost_trials_gives_its_sds():
    trials = pilot(60, 80, False)
    trials.loc[trials.sample(frac=0.15, random_state=1).index, "RT"] = np.nan
    options = {"design": "counterbalanced", "participants": 20, "n_items": 20, "runs": 100}
    power = simulate_power(**options, effect=30, pilot_data=trials)
    truth = {"participant": 80, "item": 50, "participant_slope": 20, "item_slope": 30, "noise": 100}
    assert power.simulation.model.sds == pytest.approx(truth, rel=0.25)
    assert "leaves out 720 rows" in power.notes[0]
    standardised = simulate_power(**options, d=0.3, pilot_data=trials)
    assert "pilot data: trial noise" in repr(standardised) and not standardised.for_reaction_times
    trials["condition"] = trials["word"] % 2
    with pytest.raises(OptsegError, match=facts("`item_slope_sd`", "pilot")):
        simulate_power(**options, d=0.3, pilot_data=trials)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"d": None}, "either `d`"),
        ({"d": None, "effect": 20, "noise_sd": 100}, "`participant_slope_sd` and `item_slope_sd`"),
        ({"noise_sd": 100}, "`d` is standardised"),
        ({"d": None, "effect": 1, "noise_sd": -1}, "`noise_sd` is -1.*greater than or equal to 0"),
        ({"shares": "E=.5,S=.5"}, "lacks participant"),
        ({"shares": "E=.5,S=.5,P=.5,PS=0,SC=0,PC=0"}, "sum to 1.5"),
        ({"participants": "60..10"}, "runs upwards"),
        ({"participants": "2"}, "from 4 to"),
        ({"n_items": "20-40"}, "Write whole numbers"),
        ({"n_items": None}, "n_items="),
        ({"slopes": "frequency=1"}, "folder of lists"),
        ({"target": 80}, "`target` is 80.*less than 1"),
        ({"outcome": "accuracy"}, "`baseline`"),
        ({"design": "crosed"}, 'Did you mean "crossed"'),
        ({"design": "crossed,crossed"}, "`test`"),
    ],
)
def test_impossible_requests_are_explained(options, message):
    with pytest.raises(OptsegError, match=message):
        simulate_power(**{"design": "counterbalanced", "d": 0.5, "n_items": 20} | options)


@pytest.mark.slow
def test_the_command(run):
    code, printed = run(
        "power --design counterbalanced --d 0.5 --participants 10..60 --n-items 8,40 --out p"
    )
    table = pd.read_csv("p/power.csv")
    assert code == 0 and mentions(printed, "8 items", "too few")
    assert list(table)[:6] == [
        "participants",
        "items",
        "lists",
        "analysis",
        "power",
        "false_positive_rate",
    ]
    assert set(table["participants"]) == set(range(10, 61, 2))
    assert (table["power_low"] <= table["power"]).all() and (
        table["power"] <= table["power_high"]
    ).all()


def test_ten_lists_are_divided_into_odd_and_even():
    table = pd.DataFrame({"item": [f"i{n}" for n in range(40)], "list": list(range(1, 11)) * 4})
    table["x"] = table["list"] % 2
    own = user_lists.read_user_lists(table, Reader())
    first = user_lists.fixed_and_random_stimuli(own, parse_design(["counterbalanced"], None), {})[0]
    assert [set(table["x"].iloc[rows]) for rows in first.sets] == [{1}, {0}]


@pytest.mark.slow
def test_it_is_loaded_and_repeated(run, simulated):
    simulated.assign(list=np.arange(len(simulated)) % 2).to_csv("lists.csv", index=False)
    shares = WESTFALL_SHARES | {"noise": 0.4, "participant_item": 0}
    power = simulate_power(
        "lists.csv", design="items-within", d=0, slopes={"rating": 0.1}, shares=shares, runs=100
    )
    loaded = optseg.load(power.save("p"))
    pd.testing.assert_frame_equal(loaded.headline, power.headline, check_dtype=False)
    assert repr(loaded) == repr(power) and loaded.seed == power.seed
    assert "the same figures" in run("power --recipe p --out q")[1]


@pytest.mark.slow
def test_lists_that_were_never_saved_are_kept_with_the_recipe(lists, tmp_path):
    power = simulate_power(lists, design="items-within", participants=20, runs=100, **RAW)
    power.save(tmp_path / "p")
    again = optseg.repeat(power.save(tmp_path / "p", overwrite=True))
    assert again.table.equals(power.table) and "matched" in set(again.table["lists"])


def test_a_pilots_trials_are_not_copied(tmp_path):
    trials, sizes = pilot(10, 12, False), {"participants": 20, "n_items": 20, "runs": 100}
    power = simulate_power(design="counterbalanced", d=0.3, pilot_data=trials, **sizes)
    assert not (power.save(tmp_path) / "inputs").exists()
    assert optseg.repeat(tmp_path, pilot_data=trials).table.equals(power.table)
    with pytest.raises(optseg.OptsegError, match="pilot_data=table"):
        optseg.repeat(tmp_path)


def test_the_reliability_is_loaded_and_repeated(run):
    items = [f"name{n}" for n in range(24)]
    optseg.new_study("s", items=items)
    assert run("power s --participants 5,10 --out r")[0] == 0
    pd.testing.assert_frame_equal(
        optseg.load("r").table, optseg.repeat("r").table, check_dtype=False
    )
    assert "the same figures" in run("power --recipe r --out again")[1]
    assert "study set s --participants 999" in run("power s --participants 999 --out more")[1]


def test_a_listener_stops_the_workers(run, monkeypatch):
    started = []
    monkeypatch.setattr(curves, "_simulate_size", lambda *task: [started.append(time.sleep(0.01))])

    def stop(_, share):
        if share:
            raise optseg.Cancelled

    with optseg.listening(stop), pytest.raises(optseg.Cancelled):
        run("power --design crossed --d 1 --n-items 20 --participants 10..209:1 --out p")
    time.sleep(0.1)
    count = len(started)
    time.sleep(0.1)
    assert len(started) == count < 200 and not Path("p").exists()
