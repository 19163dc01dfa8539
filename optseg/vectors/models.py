"""Embeddings from models: fastText's subwords, and a transformer's layers."""

import hashlib
import struct
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from optseg import resources
from optseg.errors import OptsegError, require
from optseg.progress import progress_bar

Embed = Callable[[Sequence[str]], np.ndarray]  # words -> layers x words x dimensions, NaN if none
_FASTTEXT_MAGIC = struct.pack("<i", 793712314)


def binary_file(path: Path) -> Embed:
    """A fastText model, or word2vec's binary format."""
    require("gensim", "Reading a .bin file", "models")
    from gensim.models import KeyedVectors, fasttext

    with path.open("rb") as file:
        is_fasttext = file.read(4) == _FASTTEXT_MAGIC
    try:
        load = KeyedVectors.load_word2vec_format
        model = (
            fasttext.load_facebook_vectors(str(path))
            if is_fasttext
            else load(str(path), binary=True)
        )
    except Exception as error:  # a damaged file can fail in any way
        raise OptsegError(f"{path.name} is not a whole fastText or word2vec model.") from error
    # A model that was trained on lower-case text has seen no subword with a capital.
    is_cased = any(not key.islower() and key[:1].isupper() for key in model.index_to_key[:20_000])

    def embed(words: Sequence[str]) -> np.ndarray:
        found = np.full((1, len(words), model.vector_size), np.nan, np.float32)
        for row, word in enumerate(words):
            word = word if is_cased and (word in model) else word.lower()
            if word in model:  # with subwords, any word is
                found[0, row] = model[word]
        return found

    return embed


def transformer(name: str, layer: int | None) -> tuple[Embed, list[int], str]:
    """The mean of an item's subword tokens, without the special ones. Layer 0 is the input's."""
    require("transformers", f'The model "{name}"', "models")
    import torch
    from transformers import AutoModel, AutoTokenizer, logging

    logging.set_verbosity_error()  # about the unused heads
    try:
        tokenizer = AutoTokenizer.from_pretrained(name, trust_remote_code=False)
        model = AutoModel.from_pretrained(name, trust_remote_code=False).eval()
    except Exception as error:  # the hub, the network and the files each raise their own
        raise OptsegError(
            f'Could not load the model "{name}": {str(error).strip().splitlines()[0][:200]}\n'
            "Check the name and your connection, or download the model and name its folder."
        ) from error
    layers = list(range(model.config.num_hidden_layers + 1))
    if layer is not None and layer not in layers:
        raise OptsegError(f'"{name}" has layers 0 to {layers[-1]}.')
    layers = layers if layer is None else [layer]
    encoder = model.get_encoder() if model.config.is_encoder_decoder else model
    tokenizer.pad_token = tokenizer.pad_token or tokenizer.eos_token

    def embed(words: Sequence[str]) -> np.ndarray:
        found = np.empty((len(layers), len(words), model.config.hidden_size), np.float32)
        with torch.inference_mode(), progress_bar(f"Reading with {name}") as progress:
            for start in range(0, len(words), 64):
                # With a space before it, a word has the tokens that it has within a sentence.
                texts = [" " + word for word in words[start : start + 64]]
                options = {"padding": True, "truncation": True, "return_special_tokens_mask": True}
                batch = tokenizer(texts, return_tensors="pt", **options)
                own = batch.pop("special_tokens_mask").eq(0) & batch["attention_mask"].eq(1)
                if tokenizer.unk_token_id is not None:  # an unknown token says nothing of the item
                    own &= ~(own & batch["input_ids"].eq(tokenizer.unk_token_id)).any(
                        1, keepdim=True
                    )
                states = encoder(**batch, output_hidden_states=True).hidden_states
                sums = (torch.stack([states[n] for n in layers]).float() * own[..., None]).sum(2)
                found[:, start : start + 64] = (sums / own.sum(1, keepdim=True)).numpy()
                progress(start / len(words))
        return found

    identity = getattr(model.config, "_commit_hash", None) or name
    if Path(name).is_dir():
        hashes = (
            resources.sha256_of(file) for file in sorted(Path(name).iterdir()) if file.is_file()
        )
        identity = hashlib.sha256("".join(hashes).encode()).hexdigest()
    return embed, layers, identity
