import math

import numpy as np
import pandas as pd
import pytest

from optseg import OptsegError, annotate, make_lists, remake_lists
from optseg.models.vectors import load_vectors

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def test_counts():
    texts = [
        "“Well-known dogs don’t bark,” she said - twice.",
        "Stop!",
        "It was 1961.",
        "A blicket ran.",
    ]
    found = annotate(texts, "words,letters,syllables")
    assert found["words"].tolist() == [7, 1, 3, 3] and found["letters"].tolist() == [33, 4, 5, 11]
    assert found["syllables"].fillna(0).tolist() == [8, 1, 0, 4]


def test_the_norms_of_a_sentence_are_those_of_its_words():
    words = annotate(["the", "dogs", "were", "hoping", "dog", "hope"], "frequency,valence")
    found = annotate(
        ["The dogs were hoping.", "The zzyzzx, 42.", "..."],
        "mean_frequency,lowest_frequency,mean_valence,affect_coverage",
    )
    zipf = words["frequency"][:4]
    expected = [zipf.mean(), zipf.min(), words["valence"][4:].mean(), 0.5]
    assert found.iloc[0, 1:].tolist() == pytest.approx(expected, abs=1e-4)
    assert found["lowest_frequency"][1] == 1.29 and found["affect_coverage"][1] == 0
    assert found.iloc[2, 1:].isna().all()


def test_a_word_feature_points_to_the_one_for_sentences():
    with pytest.raises(OptsegError, match="use mean_frequency"):
        make_lists(["The dog ran off.", "A cat sat down."], match="frequency")


def test_a_feature_of_another_column(tmp_path):
    (tmp_path / "t.csv").write_text("sentence,target\nI saw a cat.,cat\nA filler is here.,\n")
    (tmp_path / "n.csv").write_text("word,rated.size\ncat,3\n")
    found = annotate(tmp_path / "t.csv", "Target.letters,letters", norms=tmp_path / "n.csv")
    assert found["target.letters"].fillna(0).tolist() == [3, 0] and found["letters"][0] == 8
    assert (
        annotate(tmp_path / "t.csv", "target.rated.size", norms=tmp_path / "n.csv").iat[0, -1] == 3
    )


def test_senses(wordnet):
    assert annotate(["bank", "Tench", "blicket"], "senses")["senses"].fillna(0).tolist() == [
        18,
        1,
        0,
    ]


def test_surprisal_is_the_models_own_loss_whatever_shares_the_batch(hub):
    import torch
    from transformers import AutoModelForCausalLM, AutoTokenizer

    name = hub("distilbert/distilgpt2")
    texts = [
        "She drank a cup of tea.",
        "She drank a cup of shoe.",
        "It rained all day, and all night too.",
    ]
    ids = torch.tensor([[50256, *AutoTokenizer.from_pretrained(name)(texts[0]).input_ids]])
    loss = AutoModelForCausalLM.from_pretrained(name)(ids, labels=ids).loss.item()
    found = annotate(texts, "surprisal")["surprisal"]
    assert found[0] == pytest.approx(loss * (ids.shape[1] - 1) / math.log(2) / 6, abs=1e-3)
    assert found[1] > found[0] + 1
    with pytest.raises(OptsegError, match="causal"):
        annotate(texts, "surprisal", language_model=hub("sentence-transformers/all-MiniLM-L6-v2"))


def test_real_sentences_match_on_everything(data, hub, tmp_path):
    name = hub("sentence-transformers/all-MiniLM-L6-v2")
    # The cosine that the sentence-transformers documentation gives for these two.
    a, b = load_vectors(name).unit_vectors(
        ["The weather is lovely today.", "It's so sunny outside!"]
    )
    assert a @ b == pytest.approx(0.6660, abs=1e-3)
    texts = (data / "puns/plain_sentences.txt").read_text("utf-8").splitlines()[:80]
    hub("distilbert/distilgpt2")
    match = "words,syllables,lowest_frequency,mean_valence,surprisal"
    lists = make_lists(texts, match=match, vectors=name, seed=1)
    assert (
        sorted(lists.items["word"]) == sorted(texts) and np.nanmax(lists.balance["mean_gap"]) < 0.05
    )
    folder = lists.save(tmp_path / "l")
    assert "distilgpt2" in (folder / "report.html").read_text("utf-8")
    assert "same lists" in remake_lists(folder).notes[-1]


@pytest.mark.slow
def test_numbered_rows_measure_their_sentences_and_never_their_numbers(tmp_path, run):
    texts = [
        "The café was naïve.",
        "Then, the cafe was naive.",
        "It was a dog.",
        "So it was, a dog.",
    ]
    table = pd.DataFrame({"item": ["s1", "s2", "s3", "s4"], "sentence": texts})
    found = annotate(table, "words,syllables,lowest_frequency")
    assert found["words"].tolist() == [4, 5, 4, 5] and found["syllables"][0] == 6
    assert found["lowest_frequency"][0] == found["lowest_frequency"][1]
    with pytest.raises(OptsegError, match="`id`"):
        annotate(pd.DataFrame({"item": [1, 2], "text": texts[:2]}), "letters")
    (tmp_path / "s.csv").write_text("\n".join(texts[::2] + ["A dog ran."]), "utf-8")
    assert "no header" in run("annotate s.csv --add words --out o.csv")[1]
    make_lists(texts + ["Well, no more."], size=1, match="words", where="words=5..", seed=1).save(
        "l"
    )
    assert (
        "Only 1 sentence" in run(["lists", "--from", "l", "--replace", texts[1], "--out", "m"])[1]
    )
