"""Levels that differ only in their capitals, or that are spelled like a missing value."""

import warnings

import pandas as pd
import pytest
from messages import facts, mentions

import optseg
from optseg import OptsegError
from optseg.experiment.study import load_study


def read(path):
    return pd.read_csv(path, dtype=str, keep_default_na=False)


def main_levels(rows, column="condition"):
    return set(rows[column][rows["trial_type"] == "main"])


def items_with(levels):
    return pd.DataFrame(
        {"item": f"{kind[0]}tem{number}", "lexicality": kind, "condition": level}
        for kind in ("word", "nonword")
        for number, level in enumerate(levels)
    )


@pytest.fixture
def make(timed_study):
    """Make a study, and return its folder and its notes."""

    def make(items, **options):
        spare = pd.DataFrame({"item": [f"spare{n}" for n in range(20)]})
        spare["lexicality"] = ["word", "nonword"] * 10
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            folder = timed_study(items=items, practice=spare, **options)
        return folder, " ".join(str(note.message) for note in caught)

    return make


@pytest.mark.slow
@pytest.mark.parametrize(
    "file, levels, note",
    [
        ("levels-differ-in-case.csv", {"aa", "aA", "bb", "bB"}, ("separate", "levels")),
        ("level-called-na.csv", {"SA", "NA", "WA"}, ("NA", "level")),
    ],
)
def test_levels_reach_the_design_and_the_responses(make, sit, presser, samples, file, levels, note):
    folder, notes = make(samples / file)
    assert mentions(notes, *note)
    assert main_levels(read(folder / "design.csv")) == levels
    sit(folder, 1, presser())
    assert main_levels(read(next((folder / "data").glob("*.csv")))) == levels
    simulated = optseg.load(optseg.simulate_study(folder, 2, seed=1))
    assert main_levels(simulated.responses) == levels


@pytest.mark.parametrize("levels", [["none", "null", "some"], ["None", "2", "4"]])
def test_words_for_nothing_are_levels(make, levels):
    folder, _ = make(items_with(levels * 4))
    simulated = optseg.load(optseg.simulate_study(folder, 2, seed=1))
    assert main_levels(simulated.responses) == set(levels)


@pytest.mark.slow
def test_an_effect_is_planted_in_the_level_with_those_capitals(make, samples):
    folder, _ = make(samples / "levels-differ-in-case.csv")
    with pytest.raises(OptsegError, match=facts('"aa"', '"aA"', "level")):
        optseg.simulate_study(folder, 2, effect="condition=AA:300", seed=1)
    rows = optseg.load(
        optseg.simulate_study(folder, 30, effect="condition=aa:300", seed=1)
    ).responses
    means = rows.groupby("condition")["rt"].mean()
    assert means["aa"] - means["aA"] > 0.15


def test_a_slip_is_no_level(make):
    items = items_with(["low", "high"] * 8)
    items.loc[1, "condition"] = "High"
    folder, notes = make(items)
    assert main_levels(read(folder / "design.csv")) == {"low", "high"}
    assert '"High" (1 row) is read as "high"' in notes


def test_na_for_every_nonword_means_that_they_have_no_condition(make):
    items = items_with(["LF", "HF"] * 6)
    items.loc[items["lexicality"] == "nonword", "condition"] = "NA"
    folder, _ = make(items)
    assert main_levels(read(folder / "design.csv")) == {"LF", "HF", ""}


def test_groups_may_differ_in_their_capitals(make):
    items = items_with(["x", "y"] * 4)
    folder, _ = make(pd.concat([items.assign(group="a"), items.assign(group="A")]))
    assert set(load_study(folder).groups) == {"a", "A"}


@pytest.mark.parametrize(
    "file, levels",
    [("levels-differ-in-case.csv", {"aa", "bb"}), ("level-called-na.csv", {"SA", "WA", ""})],
)
def test_a_study_without_the_setting_reads_its_items_as_it_always_did(make, samples, file, levels):
    folder, _ = make(samples / file)
    settings = folder / "study.toml"
    settings.write_text(settings.read_text("utf-8").replace("exact_levels =", "# "), "utf-8")
    assert set(load_study(folder).items["condition"]) == levels


def test_the_blocks_of_a_rating_study(tmp_path):
    items = pd.DataFrame({"item": [f"item{n}" for n in range(12)]})
    items["item_type"] = ["Asia", "ASIA", "NA"] * 4
    items.loc[len(items)] = ["item12", "NA"]
    items.loc[len(items)] = ["item13", "NA"]
    folder = optseg.new_study(tmp_path / "study", items=items, task="likert", seed=1)
    assert list(load_study(folder).items) == ["Asia", "ASIA", "NA"]
