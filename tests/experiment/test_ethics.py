import pandas as pd
import pytest
from messages import facts

import optseg
from optseg import OptsegError, make_lists, new_study, set_study
from optseg.experiment.runners.controls import Press, Selection
from optseg.experiment.study import load_study


@pytest.fixture
def study(small_study, tmp_path):
    (tmp_path / "after.txt").write_text("What it was about.", "utf-8")
    items = ["I may stop, at any time.", "My data may be shared."]
    options = {
        "consent_item": items,
        "eligibility": "Are you 18?",
        "debriefing": tmp_path / "after.txt",
    }
    return set_study(small_study("likert"), **options)


@pytest.mark.parametrize(
    ("picks", "outcome", "last"),
    [
        ([0, 0, 1], "declined", "Nothing has been stored"),
        ([0, 0, 0, 1], "is not eligible", "Thank you for your interest"),
    ],
)
def test_one_no_ends_the_run(study, sit, person, picks, outcome, last):
    assert outcome in sit(study, 1, who := person(picks=picks))
    assert who.texts[1:3] == ["I may stop, at any time.", "My data may be shared."]
    assert last in who.texts[-1] and not list(study.glob("data*/*"))


def test_the_debriefing_comes_last_and_changes_no_design(study, small_study, sit, person):
    assert "is complete" in sit(study, 1, who := person(values=(3,)))
    assert who.texts[-2] == "What it was about."
    assert load_study(study).fingerprint == load_study(small_study("likert", "plain")).fingerprint


@pytest.mark.slow
def test_words_that_raters_do_not_know(small_study, sit, person):
    folder = set_study(
        small_study("slider", failed_checks_allowed=9, trials_per_attribute=8), dont_know=True
    )

    class Unsure(person):
        def show(self, screen):
            answer = super().show(screen)
            if "trial" not in screen or self.prompts[-1].items != ["null"] or self.values != (20,):
                return answer
            selection, press = Selection.for_screen(screen), Press("key", 1, "x")
            selection.apply(press)
            assert selection.confirm(press)
            return type(answer)(tuple(selection.values), 1, 1)

    for number in range(1, 5):
        sit(folder, number, Unsure(values=(20 * number,)))
    scores = (
        optseg.score(folder, method="means").table.query("attribute == 'smart'").set_index("item")
    )
    assert scores.loc["null", ["unknown", "n", "score"]].tolist() == [0.25, 3, 60]
    assert scores["unknown"].sum() == 0.25
    with pytest.raises(OptsegError, match=facts("texts.unknown", "one item")):
        set_study(small_study(folder="other"), dont_know=True)


@pytest.mark.slow
def test_practice_comes_from_the_users_own_spare_items(simulated, tmp_path):
    lists = optseg.make_lists(simulated, size=20, match="rating", seed=1, effort=0.01)
    study = optseg.new_study(
        tmp_path / "study", items=lists.save(tmp_path / "lists"), task="likert"
    )
    design = pd.read_csv(study / "design.csv")
    practice = set(design["item"][design["trial_type"] == "practice"])
    assert len(practice) == 8 and practice <= set(simulated["item"]) - set(lists.items["item"])
    again = optseg.repeat(study, folder=tmp_path / "again")
    assert load_study(again).fingerprint == load_study(study).fingerprint


@pytest.mark.slow
@pytest.mark.parametrize("task", ["recognition", "likert"])
def test_pictures_that_no_list_took_are_the_practice(tmp_path, photos, task, recwarn):
    lists = make_lists(photos, size=4, match="luminance", effort=0.01, seed=1)
    folder = new_study(tmp_path / "study", items=lists.save(tmp_path / "lists"), task=task, seed=1)
    study = load_study(folder)
    trials = pd.read_csv(folder / "design.csv").query("block == 0")
    assert len(trials) and set(trials["item"]) <= set(study.pictures) - set(lists.items["picture"])
    photos.rename(tmp_path / "gone")
    assert load_study(folder).fingerprint == study.fingerprint
    later = new_study(tmp_path / "later", items=tmp_path / "lists", task=task)
    assert load_study(later).settings.practice_trials == 0


def test_an_empty_value_takes_a_setting_away(small_study):
    folder = small_study("likert")
    before = load_study(folder).settings
    set_study(
        folder,
        consent_item="a",
        eligibility="b",
        machines="x,y",
        completion_code="c",
        dont_know=True,
    )
    assert load_study(folder).settings != before
    set_study(
        folder, consent_item=[], eligibility=[], machines=[], completion_code="", dont_know=False
    )
    assert load_study(folder).settings == before


def test_replaced_questions_are_named(small_study):
    folder = small_study("likert")
    set_study(folder, eligibility=["Are you 18?"], consent_item=["I may stop."])
    with pytest.warns(UserWarning, match='no longer asked: "Are you 18\\?"\\.'):
        set_study(folder, eligibility=["Do you speak English?"])
