"""The list builder, and what can be done with its lists."""

import re
import shlex

import pandas as pd

import optseg
from optseg.files.recipe import find_recipe


def counts(user):
    return [int(own.replace(",", "")) for own in user.page.locator(".count").all_inner_texts()]


def until(user, holds):
    for _ in range(600):
        if holds():
            return
        user.page.wait_for_timeout(100)
    raise AssertionError(counts(user))


def drag(user, name, start, end):
    box = user.page.get_by_label(name).first.bounding_box()
    y = box["y"] + box["height"] / 2
    user.page.mouse.move(box["x"] + start * box["width"], y)
    user.page.mouse.down()
    user.page.mouse.move(box["x"] + end * box["width"], y, steps=8)
    user.page.mouse.up()


def items_of(user, name):
    return list(optseg.load(user.folder / name).items.iloc[:, 0])


def test_a_factorial_design_from_drags_to_versions(user, run, monkeypatch):
    user.open().sees("Start with your stimuli")
    user.photograph("home-empty")
    user.follow("Build matched lists", "button")
    user.sees("Coverage: ")
    user.photograph("builder-empty")
    user.press("letters")
    user.page.get_by_label("The distribution of letters").wait_for()
    drag(user, "The distribution of letters", 0.12, 0.5)
    user.field("letters from").wait_for()
    user.press("valence")
    user.sees("Rated pleasantness")
    user.press("Make conditions")
    until(user, lambda: len(counts(user)) == 2)
    before = counts(user)
    drag(user, "The ranges of valence", 0.45, 0.3)
    until(user, lambda: counts(user)[0] < before[0] / 1.5)
    assert counts(user)[1] == before[1]
    user.type("valence high from", 2)
    assert "overlap" in user.page.get_by_role("alert").inner_text()
    user.photograph("builder-error")
    user.type("valence high from", 6.5)
    user.field("Match frequency").click()
    user.press("Also match arousal")
    user.type("Size", 900)
    user.sees("needs 900")
    user.type("Size", 12)
    user.reload()
    user.sees("Matched on frequency, arousal.")
    user.sees("also differ in")
    shown = counts(user)
    user.photograph("builder-full")
    user.follow("Make the lists", "button")

    first = optseg.load(user.folder / "lists")
    assert [
        int(n.replace(",", "")) for n in re.findall(r"([\d,]+)  candidates", str(first))
    ] == shown
    assert find_recipe(user.folder / "lists").settings["contrast"][0].endswith(",high:6.5..")
    words = items_of(user, "lists")
    assert len(words) == 24
    for word in words[:2]:
        user.press(f"Strike out {word}")
    user.press(f"Pin {words[2]}")
    user.reload()
    user.photograph("lists-struck")
    user.follow("Replace 2 struck items", "button")
    assert set(words) - set(items_of(user, "lists-v2")) == set(words[:2])
    user.sees(f"in place of {words[0]}")
    assert user.page.locator("tr.new").count() == 2
    user.photograph("lists-changed")

    user.follow("Replace all but the pinned", "button")
    assert set(items_of(user, "lists-v2")) & set(items_of(user, "lists-v3")) == {words[2]}
    with user.page.expect_navigation():
        user.choose("Version", "Version 1")
    user.ready().sees(words[0])
    assert items_of(user, "lists") == words

    user.press("Report", "tab")
    user.page.frame_locator("iframe").get_by_role("heading").first.wait_for()
    user.photograph("lists-report")
    user.press("Files", "tab")
    with user.page.expect_download() as download:
        user.press("items.csv", "link")
    assert download.value.path().read_bytes() == (user.folder / "lists/items.csv").read_bytes()
    user.photograph("lists-files")
    user.press("Make it again", "tab")
    user.sees("import optseg")
    user.photograph("lists-again")
    command = user.page.locator(".code").first.inner_text()
    monkeypatch.chdir(user.folder)
    assert run(shlex.split(command)[1:])[0] == 0 and items_of(user, "lists-again") == words

    user.press("Items", "tab")
    user.follow("Change the design", "button")
    user.sees("Matched on frequency, arousal.")
    assert user.field("valence high from").input_value() == "6.5"
    user.type("Size", 5)
    user.follow("Make the lists", "button")
    assert words[2] in items_of(user, "lists-v4") and len(items_of(user, "lists-v4")) == 10


def test_a_dropped_table_is_shown_as_read_and_stays_text(user, tmp_path):
    items = [f"<img src=x onerror=alert({n})>" for n in range(4)] + [
        f"jardín{n}" for n in range(20)
    ]
    table = pd.DataFrame({"palabra": items, "<b>x</b>": [n / 2 for n in range(24)]})
    path = tmp_path / "<i>datos.csv"
    table.assign(room=["bath", "hall"] * 12).to_csv(path, sep=";", decimal=",", index=False)
    user.open("lists").sees("Coverage: ")
    user.drop("Items", path)
    user.sees("24 rows and 3 columns")
    user.sees(items[0])
    user.field("Match <b>x</b>").click()
    user.press("room")
    user.press("Make conditions")
    until(user, lambda: counts(user) == [12, 12])
    user.type("Size", 30)
    user.type("Save as", "own")
    user.press("Make the lists")
    assert "Lower “Size” to 12" in user.error_of("Size")
    user.photograph("builder-table")
    user.type("Size", 11)
    user.follow("Make the lists", "button")
    user.sees("<img src=x")
    assert not user.page.locator("img, b").count()
    assert (user.folder / "files" / path.name).read_bytes() == path.read_bytes()


def test_a_dropped_folder_of_pictures_keeps_its_categories(user, photos):
    user.open("lists?source=nothing").drop("Items", photos)
    user.sees("24 rows and 2 columns")
    user.field("Match luminance").click()
    user.field("Match category").click()
    user.press("luminance")
    user.sees("Coverage: 24 of 24 pictures")
    user.photograph("builder-pictures")
    user.type("Save as", "photos")
    user.follow("Make the lists", "button")
    user.page.wait_for_function("() => document.querySelector('.thumbnail')?.naturalWidth == 40")
    user.photograph("lists-pictures")
    assert set(optseg.load(user.folder / "photos").items["category"]) == {"dogs", "café s"}
    gone = items_of(user, "photos")[0]
    user.press(f"Strike out {gone}")
    user.follow("Leave out 1 struck item", "button")
    assert set(items_of(user, "photos")) - set(items_of(user, "photos-v2")) == {gone}
