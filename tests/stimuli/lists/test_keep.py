"""Approved items are in the lists, or the error says why they cannot be."""

import pandas as pd
import pytest
from messages import facts

from optseg import OptsegError, load, make_lists, repeat, replace_items

QUICK = {"effort": 0.05, "seed": 1}


@pytest.mark.slow
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"method": "greedy"},
        {"method": "random"},
        {"objective": "diversity"},
        {"span": "rt", "size": 16},
        {"apart": "rating", "together": "pair"},
        {"contrast": "length=..5,6.."},
        {"contrast": "length=..5,6..", "yoke": True, "tolerance": "rating=1"},
    ],
)
def test_the_least_typical_items_are_kept(simulated, options):
    pool = simulated.assign(pair=simulated.index // 2)
    approved = pool.nlargest(4, "rating")["item"].tolist()
    lists = make_lists(pool, match="rating", keep=approved, **({"size": 10} | options), **QUICK)
    assert set(approved) <= set(lists.items["item"])
    if not options:
        assert lists.items.set_index("item")["list"][approved].nunique() == 2
        assert lists.balance["mean_gap"][0] < 0.05


@pytest.mark.slow
def test_approvals_last_until_an_item_is_rejected(simulated, tmp_path):
    make_lists(simulated, size=10, match="rating", **QUICK).save(first := tmp_path / "1")
    before = load(first).items["item"].tolist()
    outsider = next(item for item in simulated["item"] if item not in before)
    second = replace_items(first, match="rt,length", keep=[*before[:17], outsider])
    assert {*before[:17], outsider} <= set(second.items["item"])
    assert second.changes.set_index("new_item")["reason"][outsider] == "for an approved item"
    assert repeat(second.save(tmp_path / "2")).items.equals(second.items)
    third = replace_items(tmp_path / "2", outsider, match="room")
    assert set(before[:17]) <= set(third.items["item"]) and outsider not in set(third.items["item"])
    with pytest.raises(OptsegError, match=rf"{before[0]} \(rejected\)"):
        replace_items(first, before[0], keep=first)


@pytest.mark.slow
def test_the_pools_own_rules_yield_to_approved_words(tmp_path):
    approved = ["abacuses", "the", "walk", "walked", "walking"]
    lists = make_lists(size=10, match="letters", keep=[w.title() for w in approved], **QUICK)
    assert set(approved) <= set(lists.items["word"])
    assert "No two chosen words" not in lists.report()
    other = next(word for word in lists.items["word"] if word not in approved)
    assert set(approved) <= set(replace_items(lists.save(tmp_path), other).items["word"])


@pytest.mark.parametrize(
    "text", ["i1\ni2\n", "item\ni1\n\ni2\n", "Approved\ni1\ni2", "n,name\n1,i1\n2,I2\n3,\n"]
)
def test_a_file_may_have_a_heading_or_none(simulated, tmp_path, text):
    (path := tmp_path / "keep.csv").write_text(text)
    lists = make_lists(simulated, size=1, match="rating", keep=path, **QUICK)
    assert set(lists.items["item"]) == {"i1", "i2"}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"keep": ["i1", "zebra"]}, '"zebra", which is not among'),
        ({"keep": pd.DataFrame({"item": ["", ""], "note": ["a", "b"]})}, "names no item"),
        ({"where": "x=5.."}, r"i1 and i2 \(fails the rule: x of 5 or more\)"),
        ({"contrast": "x=2..50,51.."}, facts("i1", "no condition", "x")),
        ({"match": "gappy"}, r"i2 \(no value of gappy\)"),
        ({"exclude": ["i2"]}, r"i2 \(excluded by"),
        ({"contrast": "x=low:..50,high:51..", "size": 1}, facts('"low"', "room for 1", "i1")),
        ({"one_per": "tens"}, "i1 and i2, and .*one_per.* does not allow"),
        ({"contrast": "x=..9,10..", "yoke": True, "tolerance": "x=5"}, "No partner .* i1 and i2"),
    ],
)
def test_an_item_that_cannot_be_kept_is_named(simulated, options, message):
    x = simulated.index.to_series()
    pool = simulated.assign(x=x, tens=x // 10, gappy=x.where(x != 2))
    with pytest.raises(OptsegError, match=message):
        make_lists(
            pool, **({"size": 3, "match": "rating", "keep": ["i1", "i2"]} | options), **QUICK
        )
