"""A study's texts: in each language, and changed by name."""

import re

import pytest

from optseg import OptsegError, make_nonwords, new_study, repeat, set_study
from optseg.experiment.default_texts import read_default_texts, text_languages
from optseg.experiment.editable_texts import texts_by_name
from optseg.experiment.study import load_study
from optseg.experiment.task_classes import all_tasks


def shape(texts):
    """Each text's name, with what it holds in braces."""
    if isinstance(texts, dict):
        return {name: shape(own) for name, own in texts.items()}
    return len(texts) if isinstance(texts, list) else sorted(re.findall(r"{\w+}", texts))


@pytest.mark.parametrize("language", sorted(set(text_languages()) - {"en"}))
def test_a_language_has_every_text_that_english_has(language):
    own = read_default_texts(language)
    tasks = {
        name: task.texts | ({"pictures": task.picture_texts} if task.kind == "rating" else {})
        for name, task in all_tasks().items()
        if name in own["tasks"]  # a new task need not wait for its translations
    }
    assert len(tasks) >= 6
    assert shape(own) == shape(read_default_texts("en") | {"tasks": tasks})
    assert own["call"] in own["thanks"] and own["call"] in own["declined"]


@pytest.mark.slow
def test_a_study_speaks_the_language_of_its_items_folder(tmp_path):
    items = make_nonwords(count=4, language="Spanish", seed=1).save(tmp_path / "items")
    with pytest.warns(UserWarning, match="native speaker"):
        study = new_study(tmp_path / "study", items=items, task="likert")
        again = repeat(study, folder=tmp_path / "again")
    assert {load_study(own).settings.texts.next for own in (study, again)} == {"Siguiente"}
    english = new_study(tmp_path / "english", items=items, task="likert", language="English")
    assert load_study(english).settings.texts.next == "Next"


def test_any_text_is_changed_by_its_name(small_study):
    folder = small_study("likert")
    texts = {"likert.low": "never, ever", "online.full": "a=b", "debriefing": 'One\n\n"two"'}
    texts["attributes.bad.question"] = "Bad?"
    set_study(folder, text=[*map("=".join, texts.items()), "questions.age.text="])
    study = load_study(folder)
    assert texts_by_name(study).items() >= texts.items() and "age" not in study.columns
    with pytest.raises(OptsegError, match='Did you mean "thanks"'):
        set_study(folder, text="thank=you")
