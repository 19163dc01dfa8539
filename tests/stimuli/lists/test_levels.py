"""Levels that differ only in their capitals, or that are spelled like a missing value."""

import pandas as pd
import pytest

import optseg

WORDS = """table garden window pencil doctor monkey silver basket castle rabbit bottle carpet
dragon finger hammer island jacket kitten ladder market needle pocket rocket tunnel""".split()


def items_with(levels):
    return pd.DataFrame({"word": WORDS, "kind": levels * (len(WORDS) // len(levels))})


@pytest.mark.slow
@pytest.mark.parametrize("levels", [["a", "A"], ["SA", "NA", "WA"], ["none", "null", "some"]])
def test_levels_last_from_lists_to_primes(tmp_path, levels):
    lists = optseg.make_lists(
        items_with(levels), size=4, contrast="kind", match="letters", seed=1, effort=0.1
    )
    assert lists.items["condition"].value_counts().to_dict() == dict.fromkeys(levels, 4)
    primes = optseg.make_primes(lists.save(tmp_path / "lists"), kinds="identity,unrelated", seed=1)
    assert primes.balance["cell"].nunique() == len(levels)
    assert set(optseg.load(primes.save(tmp_path / "primes")).table["condition"]) == set(levels)


def test_a_level_is_named_with_its_capitals():
    items = items_with(["a", "A", "b"])
    lists = optseg.make_lists(items, size=4, contrast="kind=A,b", match="letters", seed=1)
    assert set(lists.items["kind"]) == {"A", "b"}
    assert any('"a" and "A" are separate levels' in note for note in lists.notes)


def test_lists_from_elsewhere_are_told_apart_by_their_capitals():
    lists = optseg.check_lists(items_with(["a", "A"]), by="kind", match="letters")
    assert lists.comparison.names == ["A", "a"]
