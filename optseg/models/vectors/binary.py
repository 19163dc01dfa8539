"""Embeddings from binary files: fastText's subwords, and word2vec."""

import struct
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from optseg.core.errors import OptsegError, require

Embed = Callable[[Sequence[str]], np.ndarray]  # words -> layers x words x dimensions, NaN if none
FASTTEXT_MAGIC = struct.pack("<i", 793712314)


def binary_file(path: Path) -> Embed:
    """A fastText model, or word2vec's binary format."""
    require("gensim", "Reading a .bin file", "models")
    from gensim.models import KeyedVectors, fasttext

    with path.open("rb") as file:
        is_fasttext = file.read(4) == FASTTEXT_MAGIC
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
