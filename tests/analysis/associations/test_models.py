"""Embeddings from real models."""

import numpy as np
import pandas as pd
import pytest
from messages import facts

from optseg import OptsegError, associate, make_lists, remake_lists, train_vectors
from optseg.models.vectors import load_vectors
from optseg.models.vectors.train import clean_words

BERT = "google-bert/bert-base-multilingual-cased"


def test_cleaning():
    line = "Zoe\u0308’s <b>e-mail</b>, a@b.nl: see https://x.y/z (3rd of 12)!"
    assert clean_words(line) == ["zoë's", "e-mail", "see", "of"]
    assert clean_words("हिन्दी &amp; x < 3 or y > 2") == ["हिन्दी", "x", "or", "y"]


@pytest.mark.parametrize("ngrams", ["none", "2-3"])
@pytest.mark.models
def test_trained_vectors_know_their_topics_and_subwords_give_nonwords_a_vector(tmp_path, ngrams):
    rng = np.random.default_rng(0)
    topics = ["Lala lali lilo lola lulu lilu".split(), "krok krak grok grag brok krug".split()]
    (tmp_path / "c.txt").write_text(
        "".join(" ".join(rng.choice(topics[n % 2], 9)) + ".\n" for n in range(8000))
    )
    path = train_vectors(tmp_path / "c.txt", tmp_path / "m.bin", ngrams=ngrams, dimensions=16)
    lala, lulu, krok, nonword = load_vectors(path).unit_vectors(["LALA", "lulu", "krok", "Lalo"])
    assert lala @ lulu > lala @ krok + 0.2
    assert np.isnan(nonword).all() if ngrams == "none" else nonword @ lulu > nonword @ krok + 0.2
    path.write_bytes(path.read_bytes()[:200])
    with pytest.raises(OptsegError, match=facts("whole", "fastText")):
        load_vectors(path)


@pytest.fixture(scope="module")
def bert(hub):
    return load_vectors(hub(BERT))


def test_an_item_is_the_mean_of_its_subword_tokens(bert):
    from transformers import AutoModel, AutoTokenizer

    tokens = AutoTokenizer.from_pretrained(BERT)("wakmaken", return_tensors="pt")
    states = AutoModel.from_pretrained(BERT)(**tokens, output_hidden_states=True).hidden_states
    found = bert.embed(["wakmaken", "Annemarije van der Heijden", "🦄"])
    assert found.shape == (13, 3, 768) and tokens["input_ids"].shape[1] > 3
    np.testing.assert_allclose(found[7, 0], states[7][0, 1:-1].mean(0).detach(), atol=1e-4)
    assert np.isnan(found[:, 2]).all()


def test_layers_of_bert_on_dutch_gender_norms(bert, data, tmp_path):
    norms = pd.read_csv(next(data.glob("ratings/dutch_norms/Vankr*")), sep="\t").drop_duplicates(
        "DUTCH"
    )[::4]
    scores = pd.DataFrame({"word": norms["DUTCH"], "feminine": -norms["DUTCH_GENDER_MEAN"]})
    found = associate(scores, vectors=BERT, language="nl", grid="none", seed=1)
    assert (
        list(found.correlations["layer"]) == list(range(13)) and found.correlations["low"].max() > 0
    )
    assert (found.save(tmp_path) / "report.html").read_text("utf-8").count("<img") == 2


def test_lists_use_the_same_loader(bert, tmp_path):
    words = [f"{a}{b}" for a in ("wak", "lola", "huis", "Anne") for b in ("en", "je", "ma", "rik")]
    lists = make_lists(words, vectors=f"{BERT}@4", effort=0.1, seed=1)
    assert lists.balance["difference"].item() < 0.01
    assert "same lists" in remake_lists(lists.save(tmp_path)).notes[-1]
