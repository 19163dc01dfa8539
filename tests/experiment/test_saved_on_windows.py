"""Items and consent forms in the encodings that Excel and Notepad save."""

import pandas as pd
import pytest
from messages import facts, mentions

from optseg import OptsegError, new_study, set_study
from optseg.experiment.study import load_study

WORDS = "maison jardin fenêtre château rivière voiture lumière cheval école forêt".split()


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252"])
def test_a_rating_study_is_made_from_a_csv_file(tmp_path, encoding, recwarn):
    rows = ["mot;durée", *(f"{word};{len(word)}" for word in WORDS)]
    (tmp_path / "mots.csv").write_text("\r\n".join(rows), encoding)
    folder = new_study(tmp_path / "study", items=tmp_path / "mots.csv", task="likert")
    assert [*load_study(folder).items.values()] == [WORDS]
    described = pd.read_csv(folder / "codebook.csv").query("file == 'items.csv'")
    assert described["column"].tolist() == ["mot", "durée"]


def test_the_guessed_encoding_of_practice_items_is_shown(tmp_path, recwarn):
    (tmp_path / "spare.txt").write_text("\r\n".join(WORDS), "cp1252")
    items = [f"name{number}" for number in range(8)]
    new_study(tmp_path / "study", items=items, practice=tmp_path / "spare.txt", task="likert")
    assert mentions([str(note.message) for note in recwarn], "spare.txt", "cp1252", "fenêtre")


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (
            "Я согласен участвовать в исследовании. Вы можете прекратить его в любое время.",
            "cp1251",
        ),
        ("Vous pouvez arrêter l’étude à tout moment. Vos réponses restent anonymes.", "cp1252"),
    ],
)
def test_a_consent_form_in_an_old_encoding_is_read_with_a_note(
    small_study, tmp_path, text, encoding
):
    (tmp_path / "form.txt").write_text(text, encoding)
    with pytest.warns(UserWarning, match=facts("form.txt", encoding, "UTF-8")):
        folder = set_study(small_study(), consent=tmp_path / "form.txt")
    assert load_study(folder).settings.texts.consent == text


def test_a_consent_form_that_can_be_read_in_two_ways_is_refused(small_study, tmp_path):
    (tmp_path / "form.txt").write_text("Я СОГЛАСЕН УЧАСТВОВАТЬ В ИССЛЕДОВАНИИ", "cp1251")
    with pytest.raises(OptsegError, match=facts("form.txt", "UTF-8")):
        set_study(small_study(), consent=tmp_path / "form.txt")
