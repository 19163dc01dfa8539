"""An open end of a range keeps the built-in pool's own limit."""

import pytest
from messages import facts, mentions

from optseg import OptsegError, make_lists, repeat, replace_items

RARE = {"hoch", "mee", "offs"}


def counts(**rules):
    pool = make_lists(size=5, match="letters", method="random", seed=1, **rules).pool
    return pool.values("lg10wf").set_axis(pool.ids)


@pytest.mark.parametrize(
    "rules", [{"where": "frequency=..3.3"}, {"contrast": "frequency=low:..3.3,high:4.3.."}]
)
def test_an_open_end_keeps_the_limit(rules):
    found = counts(**rules)
    assert found.between(1.5, 5.5).all() and not RARE & set(found.index)


def test_a_stated_end_wins():
    found = counts(contrast="frequency=low:2..3.3,high:4.3..")
    assert found.min() < 1 and found.max() <= 5.5
    assert counts(where="frequency=2..", contrast="frequency=..3.3,4.3..").min() < 1


def test_a_range_beyond_the_floor_says_how_to_get_there():
    with pytest.raises(OptsegError, match=facts("both ends", "1..2.5")):
        counts(where="frequency=..2.5")


@pytest.mark.slow
def test_lists_from_version_0_2_keep_their_rare_words(root, run):
    """The folder was made by optseg 0.2.0."""
    old = root / "tests/stimuli/lists/open_range_0_2"
    words = [line.split(",")[0] for line in (old / "items.csv").read_text("utf-8").splitlines()[1:]]
    lists = replace_items(old, words[0])
    chosen = lists.pool.values("lg10wf").set_axis(lists.pool.ids)[lists.items["word"]]
    assert chosen[words[1:]].min() < 1.5 <= chosen.drop(words[1:]).item()
    options = "--design items-within --d 0.5 --participants 20"
    for number, folder in enumerate([old, lists.save("new")]):
        code, printed = run(["power", folder, *options.split(), "--out", number])
        assert code == 0, printed


@pytest.mark.slow
def test_an_old_recipe_says_that_the_pool_has_changed(root, tmp_path):
    again = repeat(root / "tests/stimuli/lists/open_range_0_2")
    assert mentions(again.warnings[-1], "pool", "changed")
    recipe = again.save(tmp_path / "new") / "recipe.toml"
    text = recipe.read_text("utf-8").replace("[settings]", "[settings]\nopen_ends_unlimited = true")
    recipe.write_text(text, "utf-8")
    assert mentions(repeat(recipe).notes, "same lists", "recipe records.")
