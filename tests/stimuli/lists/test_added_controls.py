"""Saved lists gain a control, and say what changed."""

import shutil

import numpy as np
import pandas as pd
import pytest
from messages import facts, mentions

from optseg import OptsegError, load, make_lists, repeat, replace_items

QUICK = {"effort": 0.05, "seed": 1}
SIDES = "side=left,right"


@pytest.fixture
def pool():
    """Simulated. The sides differ in `b` by 0.4 SD, in `far` by 1.5 SD, and in their kinds."""
    rng, side = np.random.default_rng(3), np.arange(600) % 2
    return pd.DataFrame(
        {
            "item": [f"i{number}" for number in range(600)],
            "side": np.array(["left", "right"])[side],
            "a": rng.normal(size=600).round(2),
            "b": (rng.normal(size=600) + 0.4 * side).round(2),
            "far": (rng.normal(size=600) + 1.5 * side).round(2),
            "kind": np.where(rng.random(600) < 0.4 + 0.15 * side, "x", "y"),
            "length": rng.integers(3, 7, 600),
            "pair": np.arange(600) // 2,
            "family": np.arange(600) // 3,
        }
    )


def made(pool, folder, **options):
    return make_lists(pool, **({"match": "a"} | options), **QUICK).save(folder)


def kept(folder, after):
    return load(folder).items.iloc[:, 0].isin(after.items.iloc[:, 0]).mean()


def replayed(folder, changes):
    """Each item's list, from the earlier lists and the changes alone."""
    before = load(folder).items
    lists = dict(zip(before.iloc[:, 0], before["list"], strict=True))
    for row in changes.itertuples():
        assert not row.old_item or lists.pop(row.old_item) == row.old_list
        lists |= {row.new_item: row.new_list} if row.new_item else {}
    return lists


@pytest.mark.slow
@pytest.mark.parametrize(
    "options",
    [
        {"contrast": SIDES, "size": 40},
        {"contrast": SIDES, "size": 25, "n_lists": 2, "apart": "family"},
        {"contrast": SIDES, "size": 40, "one_per": "family"},
        {"contrast": SIDES, "size": 40, "together": "pair"},
        {"contrast": SIDES, "size": 40, "yoke": True},
        {"contrast": SIDES, "size": 25, "n_lists": 2, "yoke": True, "tolerance": "length=0"},
        {"span": "far", "size": 60},
        {"size": 40, "objective": "kplus"},
        {"size": 40, "method": "greedy"},
    ],
)
def test_a_control_is_matched_with_nine_items_in_ten_kept(pool, tmp_path, options):
    after = replace_items(folder := made(pool, tmp_path, **options), match="b")
    items, balance = after.items, after.balance.set_index("feature")
    assert kept(folder, after) >= 0.9 and items["item"].is_unique
    gap = "span_correlation" if "span" in options else "mean_gap"
    assert (balance.loc[["a", "b"], gap].abs() <= 0.1).all()
    assert replayed(folder, after.changes) == dict(zip(items["item"], items["list"], strict=True))
    assert not items.duplicated(["family", "list"]).any() or not {"apart", "one_per"} & {*options}
    if "together" in options:
        assert (items.groupby("pair").size() == 2).all()
    if "yoke" in options:
        sets = items.groupby("yoke").nunique()
        assert (sets["side"] == 2).all() and (sets["list"] == 1).all()
        assert (sets["length"] == 1).all() or "tolerance" not in options


@pytest.mark.slow
def test_a_category_is_evened_out(pool, tmp_path):
    after = replace_items(folder := made(pool, tmp_path, contrast=SIDES, size=40), match="kind")
    counts = pd.crosstab(after.items["kind"], after.items["side"])
    assert kept(folder, after) >= 0.9 and (counts["left"] - counts["right"]).abs().max() <= 1


@pytest.mark.slow
def test_it_says_so_when_more_must_go(pool, tmp_path):
    after = replace_items(folder := made(pool, tmp_path, contrast=SIDES, size=40), match="far")
    assert 0.55 < kept(folder, after) < 0.9 and after.balance["mean_gap"].max() <= 0.1
    assert mentions(after.notes, "fewer than 90%", "kept", "`keep`")


def test_the_note_on_many_losses_agrees_with_the_share_kept(pool, tmp_path):
    after = replace_items(made(pool[:100], tmp_path, size=10), where="length=..4")
    assert kept(tmp_path, after) < 0.9 and mentions(after.notes, "fewer than 90%", "kept")


@pytest.mark.slow
def test_lists_that_hold_every_item_trade_a_few(pool, tmp_path):
    after = replace_items(made(pool[:120], tmp_path, n_lists=3), match="far")
    assert set(after.changes["change"]) == {"moved"} and len(after.changes) <= 24
    assert after.balance["mean_gap"].max() < 0.04


@pytest.mark.slow
def test_nothing_changes_if_the_lists_match_already(pool, tmp_path):
    folder = made(pool.assign(twin=pool["a"] * 2), tmp_path, size=30)
    after = replace_items(folder, match="twin")
    assert after.changes.empty and mentions(after.notes, "all 60 items", "stay")
    assert load(after.save(tmp_path / "again")).changes.empty


@pytest.mark.slow
def test_norms_add_a_control_and_the_recipe_stands_alone(pool, tmp_path):
    folder = made(pool, tmp_path / "first", size=30, match="a:2")
    lacking, rejected = load(folder).items["item"][:2]
    norms = pool.loc[pool["item"] != lacking, ["item", "b"]].rename(columns={"b": "own"})
    after = replace_items(folder, rejected, match="A,own", norms=norms)
    reasons = after.changes.set_index("old_item")["reason"]
    assert (reasons[lacking], reasons[rejected]) == ("no value of own", "rejected")
    assert f"1 item had to go: {lacking} (no value of own)." in after.notes
    assert after.spec.match == {"a": 2, "own": 1}
    saved = after.save(tmp_path / "second")
    shutil.rmtree(folder)
    again = repeat(saved)
    assert again.items.equals(after.items) and again.changes.equals(after.changes)
    assert replace_items(saved, match="a:3").spec.match == {"a": 3, "own": 1}


@pytest.mark.slow
def test_a_new_limit_takes_out_only_those_that_break_it(pool, tmp_path):
    before = load(folder := made(pool, tmp_path, size=30)).items
    after = replace_items(folder, where="far=..2.5", exclude=[before["item"][0]])
    gone = {before["item"][0], *before["item"][before["far"] > 2.5]}
    assert set(before["item"]) - set(after.items["item"]) == gone


@pytest.mark.slow
@pytest.mark.parametrize("yoke", [False, True])
def test_replacements_are_paired_in_their_list_and_condition(pool, tmp_path, yoke):
    folder = made(pool, tmp_path, contrast=SIDES, size=10, n_lists=2, yoke=yoke)
    before = load(folder).items.set_index("item")
    after = replace_items(folder, list(before.index[[38, 2, 25, 13, 5]]))
    now, shared = after.items.set_index("item"), ["list", "condition"]
    assert len(after.changes) == 5
    for old, new in zip(after.changes["old_item"], after.changes["new_item"], strict=True):
        assert before.loc[old, shared].tolist() == now.loc[new, shared].tolist()
        assert f"{new} in place of {old} (list {now['list'][new]})" in " ".join(after.notes)
        if yoke:
            mates = [
                set(t.index[t["yoke"] == t["yoke"][i]]) for t, i in ((before, old), (now, new))
            ]
            assert mates[0] - {old} == mates[1] - {new}


def test_lists_of_version_0_2_gain_a_control(root):
    old = root / "tests/stimuli/lists/open_range_0_2"
    after = replace_items(old, match="bigram_frequency")
    assert "bigram_frequency" in after.items and kept(old, after) > 0.6


@pytest.mark.slow
def test_the_command_adds_a_control(pool, run):
    made(pool, "first", contrast=SIDES, size=40)
    code, printed = run("lists --from first --match b --out second")
    assert code == 0 and "of the 80 earlier items" in printed
    assert set(load("second").changes["reason"]) == {"for a closer match"}


@pytest.mark.slow
def test_something_must_be_asked(pool, tmp_path):
    with pytest.raises(OptsegError, match=facts("rejected=", "control", "match=")):
        replace_items(folder := made(pool, tmp_path, contrast=SIDES, size=5))
    with pytest.raises(OptsegError, match='"side" is in both'):
        replace_items(folder, match="side")


@pytest.mark.slow
def test_pictures_gain_a_control_and_are_kept_by_their_file_names(photos, tmp_path):
    first = make_lists(photos, size=8, match="luminance", keep=["3.png"], **QUICK)
    after = replace_items(folder := first.save(tmp_path / "first"), match="contrast")
    assert any(name.endswith("/3.png") for name in after.items.iloc[:, 0])
    assert after.balance["mean_gap"].max() < 0.1 and kept(folder, after) > 0.8
    assert repeat(after.save(tmp_path / "second")).items.equals(after.items)


@pytest.mark.slow
def test_meaning_can_be_added(pool, tmp_path):
    vectors = pd.DataFrame(np.random.default_rng(1).normal(0.3, 1, (600, 6)), pool["item"])
    vectors.to_csv(path := tmp_path / "vectors.txt", sep=" ", header=False)
    after = replace_items(folder := made(pool, tmp_path / "first", size=40), vectors=path)
    assert kept(folder, after) >= 0.9
    assert after.balance.set_index("feature")["difference"]["meaning"] < 0.003
