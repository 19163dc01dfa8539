"""Versions of a result, their pins and rejections, and the nonwords and primes made for them."""

import shutil
from pathlib import Path

import pandas as pd
import pytest

import optseg
from optseg.app import project, versions
from optseg.app.marks import read_marks, toggle_mark
from optseg.app.updates import plan_updates

QUICK = {"match": "rating", "effort": 0.05}


@pytest.fixture
def pool(tmp_path, monkeypatch, simulated):
    """A table in an empty project."""
    monkeypatch.chdir(tmp_path)
    project.open_project(tmp_path)
    simulated.to_csv("pool.csv", index=False)
    return "pool.csv"


def items_in(folder):
    return list(optseg.load(folder).items.iloc[:, 0])


def replace_first(folder, out):
    optseg.replace_items(folder, items_in(folder)[0]).save(out)


def grouped():
    return sorted([version.name for version in family] for family in versions.read_histories())


def made_by(release, *folders):
    for path in (Path(folder, "recipe.toml") for folder in folders):
        text = path.read_text("utf-8").replace(f'"{optseg.__version__}"', f'"{release}"')
        path.write_text(text, "utf-8")


@pytest.mark.slow
def test_a_name_makes_no_version(pool):
    for name in ("rate", "rate-v2"):
        optseg.new_study(name, items=["blick", "florp"], task="likert", seed=1)
    optseg.make_lists(pool, size=4, **QUICK).save("lists")
    optseg.make_lists(pool, size=5, **QUICK).save("lists-v2")
    assert grouped() == [["lists"], ["lists-v2"], ["rate"], ["rate-v2"]]


@pytest.mark.slow
def test_versions_are_found_under_any_name_and_apart_from_copies(pool):
    optseg.make_lists(pool, size=4, **QUICK).save("lists")
    replace_first("lists", "z")
    replace_first("z", "a")
    assert grouped() == [["lists", "z", "a"]]
    Path("z").rename("lists-v2")
    shutil.copytree("lists", "copy")
    assert grouped() == [["copy"], ["lists", "lists-v2", "a"]]
    assert versions.next_version_name("lists") == "lists-v4"


@pytest.mark.slow
def test_a_result_that_replaces_another_has_neither_its_versions_nor_its_marks(pool):
    optseg.make_lists(pool, size=4, **QUICK).save("lists")
    replace_first("lists", "lists-v2")
    replace_first("lists", "lists-v3")
    toggle_mark("lists", items_in("lists")[1], "pinned")
    optseg.make_lists(pool, size=5, **QUICK).save("lists", overwrite=True)
    assert grouped() == [["lists"], ["lists-v2", "lists-v3"]]
    assert read_marks("lists").pinned == []


@pytest.mark.slow
def test_a_new_design_from_0_3_0_is_a_version(pool):
    """The app of 0.3.0 gave it the earlier seed and the next name, and recorded nothing else."""
    optseg.make_lists(pool, size=4, seed=7, **QUICK).save("lists")
    replace_first("lists", "lists-v2")
    optseg.make_lists(pool, size=6, seed=7, **QUICK).save("lists-v3")
    replace_first("lists-v3", "lists-v4")
    names = ["lists", "lists-v2", "lists-v3", "lists-v4"]
    made_by("0.3.0", *names)
    assert grouped() == [names]


def test_only_what_was_made_from_an_earlier_version_is_updated(pool):
    words = pd.DataFrame({"word": "window garden pencil bottle candle forest".split()})
    optseg.make_lists(words, size=2, match="letters", effort=0.05).save("lists")
    optseg.make_nonwords("lists").save("nonwords")
    optseg.make_nonwords(["table"]).save("others")
    replace_first("lists", "lists-v2")
    assert (plan_updates("lists").up_to_date, plan_updates("lists").requests) == (["nonwords"], [])
    (request,) = plan_updates("lists-v2").requests
    assert request.values == {"folder": "nonwords", "words": "lists-v2"}
    optseg.replace_nonwords(**request.values).save(request.out)
    assert (plan_updates("lists-v2").up_to_date, plan_updates("lists-v2").requests) == (
        ["nonwords-v2"],
        [],
    )


@pytest.fixture
def own_pool(user, simulated, monkeypatch):
    monkeypatch.chdir(user.folder)
    simulated.to_csv("pool.csv", index=False)
    return "pool.csv"


def test_exclude_and_keep_in_the_builder_do_what_they_do_in_the_terminal(
    user, own_pool, tmp_path, run, monkeypatch
):
    monkeypatch.chdir(user.folder)
    earlier = items_in(optseg.make_lists(own_pool, size=50, **QUICK).save("earlier"))
    wanted = [f"i{n}" for n in range(120) if f"i{n}" not in earlier][:3]
    (tmp_path / "wanted.txt").write_text("\n".join(wanted))
    user.open("lists?source=pool.csv").field("Match rating").click()
    for more in user.page.get_by_text("More options").all():
        more.click()
    user.choose("Exclude", "earlier")
    user.drop("Keep", tmp_path / "wanted.txt")
    user.sees("files/wanted.txt")
    for label, text in {"Size": 4, "Seed": 3, "Effort": "0,05", "Save as": "later"}.items():
        user.type(label, text)
    user.page.locator(".count").get_by_text("20", exact=True).wait_for()
    user.follow("Make the lists", "button")
    assert set(wanted) <= set(items_in("later")) and not set(earlier) & set(items_in("later"))
    options = "--exclude earlier --keep files/wanted.txt --size 4 --seed 3 --effort 0.05"
    assert run(f"lists pool.csv --match rating {options} --out typed")[0] == 0
    assert items_in("typed") == items_in("later")


def test_pins_and_rejections_follow_their_version_through_changes_of_design(user, own_pool):
    first = items_in(optseg.make_lists(own_pool, size=5, **QUICK).save("pins"))
    user.open("lists?like=pins").sees("Matched on rating.")
    user.open("result?folder=pins")
    for name in (f"Pin {first[0]}", f"Pin {first[1]}", f"Strike out {first[2]}"):
        user.press(name)
    user.sees(f"Struck out: {first[2]}.")
    project.open_project(user.folder)  # as an app that starts anew would read them
    assert (read_marks("pins").pinned, read_marks("pins").struck) == (first[:2], [first[2]])
    user.follow("Change the design", "button")
    user.sees("Pinned, and so kept: 2")
    user.page.locator(".count", has_text="119").wait_for()
    user.photograph("builder-pins")
    user.type("Size", 2)
    user.follow("Make the lists", "button")
    assert set(first[:2]) <= set(items_in("pins-v2"))
    user.sees(f"Rejected earlier: {first[2]}.")
    user.photograph("lists-pins")

    # One pin is taken away, and a rule then rules out both items.
    user.press(f"Pin {first[0]}")
    user.sees(f"Pinned: {first[1]}.")
    assert read_marks("pins").pinned == first[:2]
    Path("both.txt").write_text("\n".join(first[:2]))
    user.follow("Change the design", "button")
    user.page.get_by_text("More options").first.click()
    user.choose("Exclude", "both.txt")
    user.press("Make the lists")
    user.sees(f"1 item that you pinned cannot be kept: {first[1]} (")
    user.photograph("builder-pins-error")
    user.press(f"Unpin {first[1]}")
    user.type("Save as", "final")
    user.follow("Make the lists", "button")
    assert not set(first[:3]) & set(items_in("final"))
    assert ["pins", "pins-v2", "final"] in grouped()
    user.open().sees("3 versions")


def test_an_item_that_was_unpinned_is_not_forced_to_stay(user, own_pool, simulated):
    holes = simulated.assign(rt=simulated["rt"].mask(simulated["item"] == "i0"))
    optseg.make_lists(holes, size=5, keep=["i0", "i1"], **QUICK).save("holes")
    user.open("result?folder=holes").press("Pin i0")
    user.sees("Pinned: i1.")
    with user.page.expect_navigation():
        user.type("Also match", "rt")
        user.page.keyboard.press("Enter")
    assert {"i0", "i1"} & set(items_in("holes-v2")) == {"i1"}


def test_an_item_that_was_left_out_of_a_split_stays_out(user, own_pool):
    gone = items_in(optseg.make_lists(own_pool, **QUICK).save("in a folder/split"))[0]
    user.open("result?folder=in a folder/split").press(f"Strike out {gone}")
    user.follow("Leave out 1 struck item", "button")
    user.follow("Change the design", "button")
    user.sees("Rejected, and so left out: 1")
    user.type("Number of lists", 7)
    user.follow("Make the lists", "button")
    assert set(pd.read_csv(own_pool)["item"]) - set(items_in("in a folder/split-v3")) == {gone}


def test_lists_that_match_on_nothing_can_be_edited(user, own_pool):
    made = optseg.make_lists(own_pool, size=4, contrast="rating=low:..4.5,high:5.5..", seed=1)
    gone = items_in(made.save("unmatched"))[0]
    user.open("result?folder=unmatched").press(f"Strike out {gone}")
    user.follow("Replace 1 struck item", "button")
    assert gone not in items_in("unmatched-v2")


def test_replacing_a_word_makes_only_its_nonword_and_their_primes(user, own_pool):
    design = {"size": 6, "match": "frequency", "where": "letters=5..7", "effort": 0.05, "seed": 1}
    gone = items_in(optseg.make_lists(**design).save("words"))[0]
    nonwords = optseg.make_nonwords("words", seed=1)
    primes = optseg.make_primes(nonwords.save("nonwords"), seed=1)
    primes.save("primes")
    user.open("result?folder=words").press(f"Strike out {gone}")
    user.follow("Replace 1 struck item", "button")
    user.sees("“nonwords” and “primes” were made for an earlier version")
    user.photograph("lists-update")
    user.follow("Update the nonwords and primes", "button")
    user.sees("Made for words-v2:")

    def differences(before, folder, columns):
        old, new = (
            set(table[columns].itertuples(index=False, name=None))
            for table in (before.table, optseg.load(folder).table)
        )
        return old - new, new - old

    (went,), (came,) = differences(nonwords, "nonwords-v2", ["word", "nonword"])
    assert went[0] == gone and came[0] in items_in("words-v2")
    old, new = differences(primes, "primes-v2", ["target", "prime_type", "prime"])
    assert {row[0] for row in old} == set(went) and {row[0] for row in new} == set(came)
