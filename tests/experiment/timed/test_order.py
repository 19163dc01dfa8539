import random
from itertools import groupby

import numpy as np
import pandas as pd
import pytest
from messages import facts

from optseg import OptsegError, set_study
from optseg.experiment.timed.items import as_items
from optseg.experiment.timed.order import ordered


def design_of(folder):
    return pd.read_csv(folder / "design.csv", dtype=str, keep_default_na=False)


def longest_run(values):
    return max(len(list(run)) for value, run in groupby(values) if value)


@pytest.mark.slow
@pytest.mark.parametrize("most", [2, 3])
def test_every_wish_holds_for_every_participant(timed_study, most):
    design = design_of(timed_study(max_run=most, break_every=20))
    for _, own in design.groupby("participant"):
        main = own[own["trial_type"] == "main"]
        assert len(main) == main["item"].nunique() == 64
        assert set(main.groupby(["lexicality", "condition", "prime_type"]).size()) == {4}
        for name in ("expected", "lexicality", "condition", "prime_type"):
            assert longest_run(own[name]) <= most and longest_run(main[name]) <= most
        places = main.reset_index(drop=True).reset_index().groupby(main["item"].str[1:].to_numpy())
        assert places["index"].agg(np.ptp).min() > 4  # a word and its nonword
        starts = own[own["block"] != "0"].groupby("block")["trial_type"].agg(list)
        assert [kinds[:3] for kinds in starts] == [["filler", "filler", "main"]] * 3


def test_groups_and_hands_are_crossed(timed_study):
    design = design_of(timed_study())
    first = design[design["participant"].astype(int) <= 8].query("trial_type == 'main'")
    assert set(first.groupby(["item", "prime_type", "expected_key"]).size()) == {1}
    assert first.groupby("item").size().eq(8).all()


@pytest.mark.slow
def test_more_participants_leave_the_others_alone(timed_study):
    before = design_of(folder := timed_study())
    assert design_of(set_study(folder, participants=120))[: len(before)].equals(before)


def test_no_item_is_more_likely_early_than_late():
    # The rare answer is always in demand, and the related items are always in each other's way.
    rows = pd.DataFrame(
        {"item": list("abcdefghijklmnopqrstuvwx"), "expected": ["n"] * 8 + ["y"] * 16}
    )
    rows["family"] = ["one"] * 2 + [""] * 20 + ["one"] * 2
    items, rng = as_items(rows, ["item", "expected"], ["expected"]), random.Random(0)
    orders = [[own.cells["item"] for own in ordered(items, 3, 2, rng)] for _ in range(3000)]
    places = np.argsort(orders, axis=1)
    assert np.abs(places.mean(axis=0) - 11.5).max() < 4 * places.std() / 3000**0.5


def test_impossible_wishes_are_refused(timed_study, tmp_path):
    items = pd.DataFrame({"item": range(40), "category": ["aa"] * 35 + ["bb"] * 5})
    with pytest.raises(
        OptsegError, match='35 of a person\'s 40 trials have the answer "aa".*max_run=7'
    ):
        timed_study("categorisation", items, practice=None)
    items = items.assign(category=["a", "b"] * 20, family=["x"] * 20 + [""] * 20)
    with pytest.raises(OptsegError, match=facts("4 trials", "`related_apart`")):
        timed_study("categorisation", items, practice=None)
    assert not (tmp_path / "study").exists()
