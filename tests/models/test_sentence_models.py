"""sentence-transformers models, against the library itself. The small ones have random weights."""

import json
import shutil
import string
from importlib import import_module

import numpy as np
import pytest
from messages import facts

from optseg import OptsegError
from optseg.models import pretrained
from optseg.models.vectors import load_vectors

TEXTS = ["cat", "a long old dog", "Hi", "the sun is up", "ox"]


@pytest.fixture(scope="module")
def library():
    """Not imported above, where every worker would wait for torch."""
    return import_module("sentence_transformers")


@pytest.fixture(scope="module")
def steps(library):
    return import_module("sentence_transformers.sentence_transformer.modules")


@pytest.fixture(scope="module")
def bases(library, tmp_path_factory):
    """A folder with transformers of two layers, whose tokens are letters."""
    import torch
    import transformers as hf

    folder, letters = tmp_path_factory.mktemp("bases"), string.ascii_lowercase
    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *letters, *(f"##{c}" for c in letters)]
    tokenizer = hf.BertTokenizer({token: number for number, token in enumerate(tokens)})
    size = {"vocab_size": len(tokens), "num_hidden_layers": 2, "num_attention_heads": 2}
    size |= {"hidden_size": 16, "intermediate_size": 32}
    t5 = hf.T5Config(vocab_size=len(tokens), d_model=16, d_kv=8, d_ff=32, num_layers=2, num_heads=2)
    torch.manual_seed(0)
    for name, model in {
        "bert": hf.BertModel(hf.BertConfig(**size)),
        "llama": hf.LlamaModel(hf.LlamaConfig(**size)).bfloat16(),
        "t5": hf.T5EncoderModel(t5),
    }.items():
        model.save_pretrained(folder / name)
        tokenizer.save_pretrained(folder / name)
    return folder


@pytest.fixture
def build(library, steps, bases, tmp_path):
    def build(*later, base="bert", **options):
        first = steps.Transformer(str(bases / base), max_seq_length=32)
        library.SentenceTransformer(modules=[first, *later], **options).save(str(tmp_path / "m"))
        return tmp_path / "m"

    return build


def encode(folder, texts=TEXTS):
    from sentence_transformers import SentenceTransformer

    return SentenceTransformer(str(folder), device="cpu").float().encode(texts)


PROMPT = {"prompts": {"query": "find this "}, "default_prompt_name": "query"}
MODES = ["mean", "cls", "max", "lasttoken", "weightedmean", "mean_sqrt_len_tokens", ("cls", "max")]
KINDS = {str(mode): (lambda steps, mode=mode: [steps.Pooling(16, mode)], {}) for mode in MODES} | {
    "dense": (lambda steps: [steps.Pooling(16), steps.Dense(16, 5), steps.Normalize()], {}),
    "prompt": (lambda steps: [steps.Pooling(16)], PROMPT),
    "prompt left out": (lambda steps: [steps.Pooling(16, include_prompt=False)], PROMPT),
    "shortened": (lambda steps: [steps.Pooling(16)], {"truncate_dim": 6}),
    "mixed layers": (lambda steps: [steps.WeightedLayerPooling(16, 2, 1), steps.Pooling(16)], {}),
    "decoder": (lambda steps: [steps.Pooling(16, "lasttoken")], {"base": "llama"}),
    "t5": (lambda steps: [steps.Pooling(16), steps.Dense(16, 24)], {"base": "t5"}),
}


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.models
def test_the_last_layer_is_what_the_library_gives(build, steps, kind):
    later, options = KINDS[kind]
    folder = build(*later(steps), **options)
    vectors = load_vectors(folder)
    found = vectors.embed(TEXTS)
    assert vectors.layers == [0, 1, 2] and not np.allclose(found[1], found[2], atol=1e-7)
    np.testing.assert_allclose(found[-1], encode(folder), atol=1e-5)
    for layer in (1, 2):
        alone = load_vectors(f"{folder}@{layer}").embed(TEXTS)
        np.testing.assert_allclose(alone, found[[layer]], atol=1e-5)


@pytest.mark.models
def test_an_inner_layer_is_pooled_in_the_same_way(build, steps, bases):
    from transformers import AutoModel, AutoTokenizer

    tokens = AutoTokenizer.from_pretrained(bases / "bert")("cat", return_tensors="pt")
    states = AutoModel.from_pretrained(bases / "bert")(**tokens, output_hidden_states=True)
    folder = build(steps.Pooling(16, "max"))
    expected = [state[0].max(0).values.detach().numpy() for state in states.hidden_states]
    np.testing.assert_allclose(load_vectors(folder).embed(TEXTS)[:, 0], expected, atol=1e-5)
    with pytest.raises(OptsegError, match="layers 0 to 2"):
        load_vectors(f"{folder}@3")


@pytest.mark.models
def test_unknown_tokens_give_no_vector_and_long_items_are_cut_with_a_note(build, steps, capsys):
    folder, long = build(steps.Pooling(16)), "a b c " * 20
    vectors = load_vectors(folder)
    unknown, cut = vectors.embed(["a 🦄", long])[-1]
    assert np.isnan(unknown).all() and vectors.embed([]).shape == (3, 0, 16)
    np.testing.assert_allclose(cut, encode(folder, long), atol=1e-5)
    assert "only the first 32 tokens of 1 item" in capsys.readouterr().err


@pytest.mark.models
def test_static_embeddings_have_one_layer(library, steps, bases, tmp_path):
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(str(bases / "bert/tokenizer.json"))
    static = steps.StaticEmbedding(tokenizer, embedding_dim=8)
    library.SentenceTransformer(modules=[static]).save(str(tmp_path))
    (found,) = load_vectors(tmp_path).embed([*TEXTS, "🦄"])
    np.testing.assert_allclose(found[:-1], encode(tmp_path), atol=1e-6)
    assert np.isnan(found[-1]).all()


@pytest.mark.models
def test_a_model_s_own_code_is_refused(build, steps):
    folder = build(steps.Pooling(16))
    (folder / "own.py").write_text(f"open({str(folder / 'ran')!r}, 'w')\nclass Pool: pass\n")
    listed = json.loads((folder / "modules.json").read_text())
    listed[1]["type"] = "own.Pool"
    (folder / "modules.json").write_text(json.dumps(listed))
    with pytest.raises(OptsegError, match="never runs a model's code"):
        load_vectors(folder)
    assert not (folder / "ran").exists()


@pytest.mark.models
def test_an_incomplete_model_is_not_pooled_another_way(build, steps):
    folder = build(steps.Pooling(16, "max"), steps.Dense(16, 5))
    shutil.rmtree(folder / "2_Dense")
    with pytest.raises(OptsegError, match="Could not load"):
        load_vectors(folder)
    (folder / "modules.json").unlink()
    with pytest.raises(OptsegError, match=facts("modules.json", "computer")):
        load_vectors(folder)


@pytest.mark.models
def test_a_folder_s_hash_covers_its_pooling(build, steps):
    mean, most = (load_vectors(build(steps.Pooling(16, mode))).sha256 for mode in ("mean", "max"))
    assert mean != most


def test_a_model_from_the_hub(library, hub):
    name = hub("sentence-transformers/all-MiniLM-L6-v2")
    found = load_vectors(name).embed(TEXTS)
    assert found.shape == (7, 5, 384)
    np.testing.assert_allclose(found[-1], encode(name), atol=1e-5)


def test_an_intel_mac_is_not_told_to_install_what_it_cannot(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(pretrained.sys, "platform", "darwin")
        patch.setattr(pretrained.platform, "machine", lambda: "x86_64")
        patch.setattr(pretrained, "find_spec", lambda _: None)
        with pytest.raises(OptsegError, match="Intel processor"):
            pretrained.require_model_libraries("a/b")


@pytest.mark.models
def test_offline_a_model_that_is_cached_in_part_is_not_pooled_in_silence(
    bases, tmp_path, monkeypatch, capsys
):
    from huggingface_hub import constants

    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
    snapshot = tmp_path / "models--a--b/snapshots" / ("0" * 40)
    shutil.copytree(bases / "bert", snapshot)
    (tmp_path / "models--a--b/refs").mkdir()
    (tmp_path / "models--a--b/refs/main").write_text(snapshot.name)
    assert not pretrained.is_sentence_model("a/b") and "cannot be asked" in capsys.readouterr().err
    (snapshot / "1_Pooling").mkdir()
    (snapshot / "1_Pooling/config.json").write_text("{}")
    with pytest.raises(OptsegError, match=facts("modules.json", "online")):
        pretrained.is_sentence_model("a/b")
