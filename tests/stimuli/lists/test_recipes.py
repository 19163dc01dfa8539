import shutil

import pandas as pd
import pytest
from messages import facts, mentions

from optseg import (
    Cancelled,
    OptsegError,
    check_lists,
    listening,
    load,
    make_lists,
    remake_lists,
    repeat,
    replace_items,
)
from optseg.files.recipe import read_recipe
from optseg.files.tables import read_table
from optseg.stimuli.lists.candidates.inputs import read_inputs

QUICK = {"effort": 0.05, "seed": 1}


@pytest.fixture
def folder(simulated, tmp_path):
    norms = simulated[["item", "rt"]].rename(columns={"rt": "speed"})
    (tmp_path / "v.txt").write_text("".join(f"i{n} {n % 7} {n % 5 - 2} 1\n" for n in range(120)))
    lists = make_lists(
        simulated, size=12, match={"rating": 2, "speed": 1}, norms=norms, exclude=["i3"],
        where="length=..7", vectors=tmp_path / "v.txt", effort=0.05,
    )  # fmt: skip
    return lists.save(tmp_path / "project" / "lists")


@pytest.mark.slow
def test_a_recipe_makes_the_same_files_after_the_project_moves(folder, tmp_path_factory):
    moved = tmp_path_factory.mktemp("elsewhere") / "é moved"
    shutil.move(folder.parents[1], moved)
    again = remake_lists(moved / "project/lists/recipe.toml")
    assert mentions(again.notes, "same lists", "recipe records.")
    again.save(moved / "project/again")
    for name in ("items.csv", "balance.csv", "recipe.toml"):
        first, second = ((moved / "project" / d / name).read_bytes() for d in ("lists", "again"))
        assert first == second


def test_different_lists_are_owned_up_to(folder):
    recipe = folder / "recipe.toml"
    recipe.write_text(recipe.read_text().replace('version = "', 'version = "9'))
    (folder / "inputs/table.csv").write_text(
        (folder / "inputs/table.csv").read_text().replace("5.", "4.")
    )
    (warning,) = [text for text in remake_lists(recipe).warnings if "different lists" in text]
    assert "the data for items changed" in warning and "made with optseg 9" in warning


@pytest.mark.slow
@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("format = 1", "format = 2", "newer optseg"),
        ("seed =", "sead =", facts('"sead"', "setting")),
        ("lists = 2", 'lists = "two"', "whole number"),
        ("[settings]", "[settings", "not valid TOML"),
    ],
)
def test_a_bad_recipe_is_explained(folder, old, new, message):
    (folder / "recipe.toml").write_text((folder / "recipe.toml").read_text().replace(old, new))
    with pytest.raises(OptsegError, match=message):
        remake_lists(folder)


@pytest.mark.slow
@pytest.mark.parametrize(
    "options",
    [
        {"n_lists": 2},
        {"n_lists": 2, "method": "greedy"},
        {"contrast": "room=kitchen,bath", "yoke": True},
        {"contrast": "room=kitchen,bath", "yoke": True, "tolerance": "length=1"},
    ],
)
def test_replacing_keeps_the_rest_and_never_brings_back_a_rejected_item(
    simulated, tmp_path, options
):
    before = make_lists(simulated, size=12, match="rating", **options, **QUICK)
    before.save(tmp_path / "0")
    rejected = set()
    for turn, rows in enumerate([[0, 1, 15], [4, 20]]):
        names = list(before.items["item"].iloc[rows])
        rejected |= set(names)
        after = replace_items(tmp_path / str(turn), [name.upper() for name in names])
        kept = before.items.drop(rows).merge(after.items, on="item")
        assert len(kept) == 24 - len(rows) and (kept["list_x"] == kept["list_y"]).all()
        assert len(after.items) == 24 and not rejected & set(after.items["item"])
        if "yoke" in options:
            assert (kept.groupby("yoke_x")["yoke_y"].nunique() == 1).all()
        elif "method" not in options:
            assert after.balance["mean_gap"][0] < 0.03
        after.save(tmp_path / str(turn + 1))
        before = after
    pd.testing.assert_frame_equal(remake_lists(tmp_path / "2").items, after.items)


@pytest.mark.slow
def test_replacing_needs_a_listed_item_and_a_spare_one(simulated, tmp_path):
    make_lists(simulated, match="rating", **QUICK).save(tmp_path)
    with pytest.raises(OptsegError, match='do not hold "zebra"'):
        replace_items(tmp_path, "i1,zebra")
    with pytest.raises(OptsegError, match="none is left"):
        replace_items(tmp_path, "i1")


def test_a_stored_recipe_of_format_1_opens_whole(root):
    _, settings = read_recipe(root / "tests/stimuli/lists/format_1/recipe.toml")
    inputs = read_inputs(settings)
    assert (settings.sizes, settings.match, settings.tolerance) == ([1, 1], {"x": 2}, {"x": 3})
    assert settings.rejected == ["a"] and settings.rotate == ["old", "new"]
    assert inputs.previous is not None and len(inputs.norms) == len(inputs.exclude) == 1
    assert len(remake_lists(root / "tests/stimuli/lists/format_1").items) == 4


@pytest.mark.slow
def test_the_worked_studys_recipe_gives_two_matched_lists(root, tmp_path):
    lists = remake_lists(root / "stimuli/word_lists.toml")
    assert lists.balance["mean_gap"].max() < 0.005
    assert read_table(lists.save(tmp_path)).values("list").value_counts().tolist() == [100, 100]


@pytest.mark.slow
def test_a_recipe_of_version_0_2_opens_and_chooses_from_todays_pool(root, tmp_path):
    old = root / "tests/stimuli/lists/open_range_0_2"
    loaded, again = load(old), repeat(old)
    assert loaded.seed == 1 and "amenities" in set(loaded.items["word"]) - set(again.pool.ids)
    assert repeat(again.save(tmp_path)).items.equals(again.items)


@pytest.mark.slow
def test_loaded_lists_have_their_tables_and_serve_later_steps(folder):
    made, loaded = repeat(folder), load(folder)
    assert loaded.kind == "lists" and loaded.seed == made.seed and loaded.confounds is None
    for name in ("items", "left_out"):
        assert getattr(loaded, name)["item"].tolist() == getattr(made, name)["item"].tolist()
    assert loaded.balance["mean_gap"][0] == pytest.approx(made.balance["mean_gap"][0])
    assert len(replace_items(loaded, loaded.items["item"][0]).items) == 24


@pytest.mark.slow
def test_a_check_repeats_on_the_same_scale_and_is_no_design(folder, tmp_path):
    checked = check_lists(load(folder), match="rating")
    assert checked.balance["pool_sd"][0] == pytest.approx(load(folder).balance["pool_sd"][0])
    saved = checked.save(tmp_path / "checked")
    assert load(saved).kind == "check"
    pd.testing.assert_frame_equal(repeat(saved).balance, checked.balance)
    with pytest.raises(OptsegError, match="was made by optseg.check_lists"):
        replace_items(saved, "i1")


def test_a_listener_stops_the_search(simulated):
    heard = []

    def stop(task, share):
        heard.append(share)
        if share:
            raise Cancelled

    with pytest.raises(Cancelled), listening(stop):
        make_lists(simulated, size=12, match="rating", seed=1)
    assert 1 not in heard
