"""Kinds of item, and controls."""

import numpy as np
import pandas as pd
import pytest
from messages import facts, mentions

from optseg import OptsegError, associate


@pytest.fixture
def mixed(simulate):
    return simulate.mixed_table(np.random.default_rng(0), 200)


@pytest.mark.slow
@pytest.mark.parametrize("column", ["Item Type", "lexicality", "kind", "WordType", "whatever"])
def test_marked_kinds_are_analysed_apart(mixed, column):
    rows = associate(mixed.rename(columns={"lexicality": column}), seed=1).regression
    assert set(rows["item_type"]) == {"word", "nonword"} and rows["r2"].max() < 0.05


@pytest.mark.slow
def test_kinds_from_several_columns_and_from_numbers(mixed):
    table = mixed[["item", "good"]].assign(
        item_type="item", is_word=(mixed["lexicality"] == "word") * 1, type=["a", "b"] * 100
    )
    rows = associate(table, seed=1).regression
    assert set(rows["item_type"]) == {f"is_word {n} / {t}" for n in "01" for t in "ab"}
    assert set(rows["attribute"]) == {"good"}
    pooled = associate(table, attributes="good", kinds="none", seed=1).regression
    assert set(pooled["n"]) == {200}


@pytest.mark.slow
def test_a_mix_that_nothing_marks_is_controlled(mixed):
    found = associate(mixed.drop(columns="lexicality"), seed=1)
    assert found.regression["r2"].max() < 0.05 and mentions(
        str(found), "word list", "controlled", "lexicality"
    )
    assert found.regression["p"].min() > 0.05
    blind = associate(mixed.drop(columns="lexicality").assign(kind="words"), seed=1)
    assert blind.regression["r2"].max() > 0.2 and not blind.controls


def test_small_kinds_are_pooled_with_the_kind_controlled(mixed):
    found = associate(mixed[85:115].assign(good=lambda t: t["good"] + 9 * (t.index < 100)), seed=1)
    assert set(found.regression["item_type"]) == {"nonword + word"}
    assert found.regression["r2"].max() < 0.15 and found.controls == ["kind of item"]


@pytest.mark.slow
def test_what_is_left_beyond_length(simulate):
    rng = np.random.default_rng(0)
    table = simulate.voicing_table(rng, simulate.real_words(rng, 300), 0.6)
    table["long"] = table["item"].str.len() + rng.normal(size=300)
    plain, found = associate(table, seed=1), associate(table, control="letters", seed=1)
    before, after = (own.regression.groupby("attribute")["r2"].max() for own in (plain, found))
    assert before["long"] > 0.6 and after["long"] < 0.02 and after["heavy"] > 0.35
    assert "beyond: letters" in str(found)


def test_items_without_a_value_are_named(mixed):
    mixed = mixed.assign(size=[np.nan, *range(199)], room=["hall", "attic"] * 100)
    found = associate(mixed, control="size,room,frequency", seed=1)
    assert found.regression.groupby("item_type")["n"].min().to_dict() == {
        "nonword": 100,
        "word": 99,
    }
    assert f"left out: {mixed['item'][0]}." in str(found) and "frequency" in " ".join(found.notes)
    assert set(found.regression["attribute"]) == {"good"}


@pytest.mark.slow
def test_controls_that_cannot_work_are_explained(mixed):
    with pytest.raises(OptsegError, match='Did you mean "letters"'):
        associate(mixed, control="leters")
    with pytest.raises(OptsegError, match=facts("predicted", "`control`")):
        associate(mixed, attributes="good", control="good")
    with pytest.raises(OptsegError, match="seem to be English.*`cross_language`"):
        associate(mixed, control="letters,frequency", language="es")


@pytest.mark.slow
def test_a_long_table_gives_each_item_its_controls(mixed):
    long = pd.concat([mixed.assign(attribute=name) for name in "ab"], ignore_index=True)
    found = associate(long.rename(columns={"good": "score"}), control="letters", seed=1)
    assert list(found.items["letters"]) == list(mixed["item"].str.len())
    assert len(found.regression) == 8


@pytest.mark.slow
def test_another_attribute_of_a_long_table_can_be_a_control(simulate):
    rng = np.random.default_rng(0)
    wide = simulate.voicing_table(rng, simulate.made_up(rng, 100, "CVCV"), 0.8)
    wide["big"] = wide["heavy"] + rng.normal(0, 0.3, 100)
    long = wide.melt("item", var_name="attribute", value_name="score")
    found, expected = (associate(t, control="heavy", seed=1).regression for t in (long, wide))
    assert found.equals(expected) and set(found["attribute"]) == {"big"}
    assert found["r2"].max() < 0.05 < associate(wide, seed=1).regression["r2"].min()


@pytest.mark.slow
def test_the_methods_paragraph_names_every_control():
    rng = np.random.default_rng(0)
    items = [a + vowel + b for a in "bdgptk" for vowel in "aiu" for b in "ms"]
    controls = [f"measure{number}" for number in range(12)]
    table = pd.DataFrame({name: rng.normal(size=36) for name in ["size", *controls]})
    table.insert(0, "item", items)
    page = associate(table, control=controls, kinds="none", seed=1).report()
    assert f"adjusted for {', '.join(controls[:-1])} and measure11." in page
