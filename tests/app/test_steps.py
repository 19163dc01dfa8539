"""The project, the forms, and a study from its texts to its results."""

import re
import runpy
import time
from pathlib import Path

import pandas as pd
import pytest

import optseg
from optseg.app.labels import STEP_FORMS
from optseg.experiment.study import load_study
from optseg.files.network import listening_socket

Visitor = runpy.run_path(str(Path(__file__).parents[1] / "experiment/online/conftest.py"))[
    "Visitor"
]


def test_the_worked_priming_study_to_its_effects(user):
    user.open().press("Masked priming")
    user.page.get_by_role("button", name="Cancel").wait_for()
    user.photograph("home-at-work")
    user.page.wait_for_url("**/study?*")
    preview = user.ready().page.frame_locator("iframe")
    preview.get_by_text("#####").wait_for()
    user.photograph("study-timed")
    user.press("Run", "tab")
    user.sees("Start the server")  # The earlier tab has a field Participants too.
    user.type("Participants", 8)
    user.type("Effect", "prime_type=identity:-40")
    user.press("Simulate")
    user.page.wait_for_url("**/result?*")
    user.ready().follow("Analyse")
    user.photograph("form-effects")
    user.follow("Run", "button")
    user.page.frame_locator("iframe").get_by_text("prime_type").first.wait_for()
    user.photograph("result-effects")
    assert "prime_type" in set(optseg.load(user.folder / "analysis").effects["term"])
    user.open().photograph("home-full")

    for name, column in [("nonwords", "nonword"), ("primes", "prime")]:
        user.open().follow(name)
        before = optseg.load(user.folder / name).table[column]
        user.press(f"Strike out {before[1]}")
        user.follow("Replace 1 struck item", "button")
        assert before[1] not in set(optseg.load(user.folder / f"{name}-v2").table[column])
        user.page.locator("tr.new").first.wait_for()
        user.photograph(f"result-{name}")


def test_a_rating_study_is_written_served_followed_and_scored(user, browser):
    user.folder.joinpath("names.txt").write_text("blick\nflorp\nsnarp\n", "utf-8")
    user.open().follow("+ Study")
    user.choose("Items", "names.txt")
    user.sees("3 rows and 1 column")
    user.choose("Task", "likert")
    user.photograph("form-study")
    user.follow("Make the study", "button")
    preview = user.page.frame_locator("iframe")
    user.type("Trials", 50)
    assert "3 items" in user.error_of("Trials")
    user.type("Trials", 3)
    user.type("Attributes", "warm")
    user.type("Participants", 2)
    user.type("Question", "Is it {label}, <i>really</i>?")
    preview.get_by_text("Is it warm, <i>really</i>?").wait_for()
    user.photograph("study-settings")
    user.reload()
    assert load_study(user.folder / "study").settings.participants == 100
    user.press("Run", "tab")
    user.press("Start the server")
    user.sees("Save or discard")
    user.press("Settings and texts", "tab")
    user.follow("Save the changes", "button")
    user.type("Likert points", 5)
    user.follow("Discard the changes", "button")
    assert user.field("Likert points").input_value() == "7"
    assert load_study(user.folder / "study").task_texts.question == "Is it {label}, <i>really</i>?"

    with listening_socket("127.0.0.1", 0) as free:
        port = free.getsockname()[1]
    user.press("Run", "tab")
    user.page.locator(".panel", has_text="In a browser").get_by_text("More options").click()
    user.type("Port", port)
    user.press("Start the server")
    user.photograph("study-for-real")
    user.press("Start for real")
    user.sees(f"Open http://127.0.0.1:{port}/")
    user.photograph("study-run")
    user.press("Progress", "tab")
    user.sees("0 of 2 participants")
    for keys in ("2", "5"):
        with browser.new_context() as context:
            Visitor(context, f"http://127.0.0.1:{port}/").rate(keys=(keys, "Enter"))
    user.sees("2 of 2 participants are complete")
    user.photograph("study-progress")
    user.press("Run", "tab")
    user.press("Stop")
    user.sees("Complete: 2 of 2.")

    user.follow("Scores")
    user.type("Save as", "study")
    user.press("Run")
    assert "may hold responses" in user.error_of("Save as")
    assert optseg.load(user.folder / "study").raters["complete"].all()


def test_dropped_responses_are_scored_with_columns_from_the_preview(user, tmp_path):
    (path := tmp_path / "answers.csv").write_text(
        "who;stim;said\na;cat;1\nb;cat;2\na;dog;6\nb;dog;7\n"
    )
    user.open("new?step=score").drop("Responses", path)
    user.sees("4 rows and 3 columns")
    user.choose("Method", "means")
    user.press("Run")
    assert "no column for item" in user.error_of("item")
    user.photograph("form-error")
    user.choose("item", "stim")
    user.choose("rating", "said")
    user.follow("Run", "button")
    assert list(optseg.load(user.folder / "scores").table["score"]) == [1.5, 6.5]

    user.open("new?step=score").type("Save as", "scores")
    user.choose("item", "who")
    user.press("Run")
    user.press("Keep it")
    assert list(optseg.load(user.folder / "scores").table["item"]) == ["cat", "dog"]
    user.press("Run")
    user.follow("Replace it", "button")
    assert list(optseg.load(user.folder / "scores").table["item"]) == ["a", "b"]


def test_long_work_survives_a_reload_and_can_be_cancelled(user):
    user.open("new?step=simulate_power").type("Effect size d", "much")
    user.press("Run")
    assert "“Effect size d”" in user.error_of("Effect size d")
    for label, text in {
        "Effect size d": "0,5",
        "Numbers of items": 200,
    }.items():
        user.type(label, text)
    user.choose("Design", "crossed")
    user.page.get_by_text("More options").click()
    user.type("Runs", 1_000_000)
    user.press("Run")
    user.sees("Simulating")
    user.reload()
    user.sees("Simulating")
    user.photograph("form-at-work")
    assert user.field("Numbers of items").input_value() == "200"
    user.press("Cancel")
    user.sees("Cancelled")
    time.sleep(1)
    assert not (user.folder / "power").exists()
    user.type("Runs", 200)
    user.follow("Run", "button")
    user.page.frame_locator("iframe").get_by_role("img").first.wait_for()
    user.photograph("result-power")


def test_a_form_works_by_keyboard_and_shows_a_result_that_is_not_saved(user):
    user.open("new?step=compare_sounds").field("First sound or word").focus()
    user.page.keyboard.type("cat")
    for step in ["Tab", *"bat", "Tab", "Tab", "Tab"]:
        user.page.keyboard.press(step)
    user.page.keyboard.press("Enter")
    user.sees(str(optseg.compare_sounds("cat", "bat")).splitlines()[0])
    user.photograph("form-sounds")


def test_features_are_looked_up_into_a_file(user):
    (user.folder / "pets.txt").write_text("cat\nhorse\n")
    user.open("new?step=annotate&source=pets.txt").type("Features to add", "letters")
    user.press("Run")
    user.sees("Saved in your project as features.xlsx")
    assert pd.read_excel(user.folder / "features.xlsx")["letters"].tolist() == [3, 5]


@pytest.mark.parametrize("step", [step for step, own in STEP_FORMS.items() if own.stage][1:])
def test_every_form_opens_without_a_word_of_the_terminal(user, step):
    user.open(f"new?step={step}").page.get_by_role(
        "button", name=re.compile("Run|Make the study")
    ).wait_for()
    text = user.page.locator(".panel").text_content()
    assert "--" not in text and "In Python" not in text and "terminal" not in text
