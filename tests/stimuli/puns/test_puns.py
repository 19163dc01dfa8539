import runpy

import numpy as np
import pandas as pd
import pytest
from messages import mentions

import optseg
from optseg import OptsegError, annotate, screen_puns
from optseg.models.pretrained import PUN_MODEL
from optseg.models.puns import bundled_pun_model, tokens_of
from optseg.stimuli.puns.constants import SENSE_MODEL


@pytest.fixture
def model(hub, wordnet):
    hub(PUN_MODEL), hub(SENSE_MODEL)
    return bundled_pun_model()


def test_the_way_a_sentence_is_typed_does_not_matter():
    typed = [
        "It isn't, said Tom.",
        "“It isn’t,” said Tom!",
        "IT ISN ' T , SAID TOM",
        " it isn't,said Tom...",
    ]
    assert len({tuple(tokens_of(text)) for text in typed}) == 1


def test_the_command(model, run, tmp_path):
    pun, plain = "I used to be a banker, but I lost interest.", "The bus left the station at noon."
    table = pd.DataFrame({"n": [1, 2, 3, 4], "sentence": [plain, pun, "=<b>bold</b> claim", "..."]})
    table.assign(word="mine").to_csv(tmp_path / "s.csv", index=False)
    code, printed = run("puns s.csv --out p")
    found = pd.read_csv("p/puns.csv")
    assert code == 0 and "*interest*" in printed and mentions(printed, "probabilities", "%", "puns")
    assert list(found) == "sentence probability word sense_1 sense_2 n word_original".split()
    assert (
        found["probability"][0] < 0.5 < found["probability"][1] and found["word"][1] == "interest"
    )
    assert "money" in found["sense_1"][1] + found["sense_2"][1] and np.isnan(
        found["probability"][3]
    )
    assert found["probability"][0] < 0.1 and found.loc[0, ["sense_1", "sense_2"]].isna().all()
    page = (tmp_path / "p/report.html").read_text("utf-8")
    assert "<mark>interest</mark>" in page and "<b>" not in page
    feature = annotate([pun, plain], "pun_probability")["pun_probability"]
    assert feature.tolist() == pytest.approx(found["probability"][[1, 0]].tolist(), abs=2e-4)


def test_a_saved_result_loads_and_repeats(model, tmp_path):
    puns = screen_puns(
        ["The bus left at noon.", "I used to be a banker, but I lost interest.", "..."]
    )
    loaded = optseg.load(puns.save(tmp_path))
    assert (repr(loaded), loaded.headline) == (repr(puns), puns.headline)
    pd.testing.assert_frame_equal(loaded.flagged, puns.flagged, check_dtype=False)
    assert len(loaded.flagged) == 1 and len(annotate(loaded, "words")) == 3
    (note,) = optseg.repeat(tmp_path).notes
    assert mentions(note, "same probabilities", "recipe records.")
    for name in ("optseg.json", "recipe.toml"):  # as 0.2.0 left it
        (tmp_path / name).unlink()
    assert optseg.load(tmp_path).flagged["word"].tolist() == ["interest"]


def test_a_listener_stops_the_screening(model):
    def listener(task, share):
        if share is not None:
            raise optseg.Cancelled

    with pytest.raises(optseg.Cancelled), optseg.listening(listener):
        screen_puns(["Nobody has screened this sentence yet."])


def test_refusals():
    with pytest.raises(OptsegError, match="holds no sentences"):
        screen_puns(["cat", "dog"])
    with pytest.raises(OptsegError, match="row 3: over 120 words"):
        screen_puns(["A short one.", "so long " * 70])


def test_held_out_puns_and_plain_sentences(model, data, root):
    recipe = runpy.run_path(str(root / "training/puns.py"))
    train, test = recipe["semeval_fold"](data / "puns", 0)
    assert not {one.key for one in train} & {one.key for one in test}
    judged = model.predict([one.text for one in test])
    places, flagged = np.array([one.place for one in test]), judged.probability >= 0.5
    assert 2 * (flagged & (places >= 0)).sum() / (flagged.sum() + (places >= 0).sum()) >= 0.9
    assert np.mean((judged.token_index == places)[places >= 0]) >= 0.86
    # Enough at both ends for the manual's contrast of ..0.1 with 0.9..
    assert flagged[places >= 0].mean() >= 0.86
    assert np.mean(judged.probability[places >= 0] >= 0.9) >= 0.35
    plain = (data / "puns/plain_sentences.txt").read_text("utf-8").splitlines()[:300]
    ordinary = model.predict(plain).probability
    assert np.mean(ordinary >= 0.5) <= 0.1 and np.mean(ordinary >= 0.9) <= 0.01
    assert np.mean(ordinary <= 0.1) >= 0.4
