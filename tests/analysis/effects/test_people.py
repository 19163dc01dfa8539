"""A table of participants, and each person's own effect."""

import numpy as np
import pandas as pd
import pytest
from messages import facts, mentions

import optseg
from optseg import OptsegError, analyse


@pytest.fixture
def people():
    numbers = np.arange(16)
    table = {"ID": [f"P{n:02}" for n in numbers], "L1": np.where(numbers % 2, "Dutch", "Greek")}
    table |= {"vocabulary": 50 + numbers * 7 % 16 * 2.5, "age": 20 + numbers % 4}
    return pd.DataFrame(table)


@pytest.mark.slow
def test_its_columns_are_groups_predictors_covariates_and_limits(trials, people, tmp_path):
    merged = trials.merge(people.assign(participant=people["ID"].str.lower()))
    people.iloc[::-1].to_excel(path := tmp_path / "people.xlsx", index=False)
    for options in (
        {"factors": "frequency,L1", "covariates": "age"},
        {"factors": "frequency,vocabulary"},
        {"factors": "frequency,age", "linear": "age"},
        {"factors": "frequency", "where": "age=21.."},
        {"formula": "rt ~ vocabulary + (1 | participant)"},
    ):
        found = analyse(trials, participant_table=path, **options)
        pd.testing.assert_frame_equal(found.effects, analyse(merged, **options).effects)


@pytest.mark.slow
def test_the_table_is_not_copied_and_the_recipe_finds_it(trials, people, run):
    trials.to_csv("trials.csv", index=False)
    people.assign(email="someone@example.org").to_csv("people.csv", index=False)
    code, printed = run("analyse trials.csv --participant-table people.csv --factors L1 --out out")
    assert code == 0 and '"vocabulary", "age" and "email"' in printed
    files = [file for file in optseg.load("out").loaded_from.rglob("*") if file.is_file()]
    assert not any(b"example.org" in file.read_bytes() for file in files)
    assert "the same effects" in run("analyse --recipe out --out again")[1]


def test_ids_that_a_spreadsheet_made_into_numbers(trials, people):
    trials["participant"] = trials["participant"].str.replace("p", "0")
    found = analyse(trials, participant_table=people.assign(ID=range(16)), factors="L1")
    assert found.trials.groupby("participant")["L1"].first()["003"] == "Dutch"


@pytest.mark.slow
def test_a_slip_in_the_table_counts_once_and_is_named_by_its_own_row(trials, people):
    people.loc[1, "L1"] = "dutch"
    few = {"participant_table": people[:6], "factors": "L1"}
    assert set(analyse(trials, **few).means["L1"]) == {"Dutch", "Greek"}
    people["age"] = people["age"].astype(str).replace("23", "about 23")
    with pytest.raises(OptsegError, match='the table, row 5: "age" holds "about 23"'):
        analyse(trials, participant_table=people, factors="L1", covariates="age")


def test_people_who_are_in_one_table_only_are_named(trials, people):
    people.loc[3, "ID"] = "P33"
    found = analyse(trials, participant_table=people, factors="L1")
    assert set(found.exclusions["participant"]) == {"p03"}
    assert "lacks 1 participant: p03" in repr(found) and "have no trials: P33" in repr(found)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda t: pd.concat([t, t[:1]], ignore_index=True), '"P00" is there twice'),
        (lambda t: t.assign(ID="x" + t["ID"]), facts("none", "participants", '"participant"')),
    ],
)
def test_a_table_that_cannot_be_joined(trials, people, change, message):
    with pytest.raises(OptsegError, match=message):
        analyse(trials, participant_table=change(people), factors="L1")


@pytest.mark.slow
def test_each_persons_effect_is_a_difference_of_their_means(trials):
    trials["length"] = trials["item"].str[1:].astype(int) % 5
    found = analyse(trials, factors="frequency,length", linear="length").participant_effects
    found = found.query("outcome == 'rt' and within == ''").set_index(["term", "participant"])
    right = trials.query("correct == 1")
    means = right.groupby(["frequency", "participant"])["rt"].mean()
    slopes = right.groupby("participant")[["length", "rt"]].apply(
        lambda own: np.polyfit(own["length"], own["rt"], 1)[0]
    )
    differences = (means["low"] - means["high"]).tolist()
    assert found.loc["frequency", "effect"].tolist() == pytest.approx(differences, 1e-5)
    assert found.loc["length", "effect"].tolist() == pytest.approx(slopes.tolist(), 1e-5)


@pytest.mark.slow
@pytest.mark.parametrize("spread", [0, 15, 40])
def test_the_reliability_is_the_share_of_true_variance(spread):
    rng, (person, trial) = np.random.default_rng(spread), np.indices((600, 60)).reshape(2, -1)
    rt = 600 + (trial % 2) * rng.normal(50, spread, 600)[person] + rng.normal(0, 80, len(trial))
    table = pd.DataFrame({"participant": person, "condition": trial % 2, "rt": rt})
    found = analyse(table).reliability.iloc[0]
    truth = spread**2 / (spread**2 + 2 * 80**2 / 30)
    assert found["low"] < truth < found["high"] and found["high"] - found["low"] < 0.35


@pytest.mark.slow
@pytest.mark.parametrize("is_counterbalanced", [False, True])
def test_differences_between_items_are_not_taken_for_differences_between_people(is_counterbalanced):
    rng, (person, item) = np.random.default_rng(1), np.indices((400, 40)).reshape(2, -1)
    condition = (item + person * is_counterbalanced) % 2
    slopes, items = rng.normal(50, 25, 400), rng.normal(0, 150, 40) + 100 * (np.arange(40) % 2)
    rt = 1200 + condition * slopes[person] + items[item] + rng.normal(0, 80, len(item))
    table = pd.DataFrame({"participant": person, "item": item, "condition": condition, "rt": rt})
    found = analyse(table)
    truth = 25**2 / (25**2 + 2 * 80**2 / 20)
    assert found.reliability["reliability"][0] == pytest.approx(truth, abs=0.1)
    effects = found.participant_effects
    own_slopes = slopes[effects["participant"].astype(int)]
    assert np.corrcoef(effects["item_adjusted"], own_slopes)[0, 1] > 0.6


@pytest.mark.slow
def test_the_guessed_encoding_of_the_table_is_shown(trials, people, tmp_path):
    people["L1"] = people["L1"].map({"Dutch": "néerlandais", "Greek": "français"})
    people.to_csv(path := tmp_path / "people.csv", index=False, encoding="cp1252")
    found = analyse(trials, factors="frequency", participant_table=path)
    assert mentions(found.notes, "people.csv", "UTF-8", "français")
