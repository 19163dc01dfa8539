"""Embeddings from binary files: fastText's subwords, and word2vec."""

import struct
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from optseg.core.errors import OptsegError
from optseg.core.extras import require_module
from optseg.core.slow_imports import gensim

# Takes items, and returns an array of layers x items x dimensions, with NaN for an unknown item.
Embed = Callable[[Sequence[str]], np.ndarray]
FASTTEXT_MAGIC = struct.pack("<i", 793712314)  # the first bytes of a fastText model


def binary_file_embedder(path: Path) -> Embed:
    """Read a fastText or word2vec .bin file, and return a function that embeds words with it."""
    require_module("gensim", "Reading a .bin file", "models")
    gensim_models = gensim.models  # A failure to import must not be blamed on the file.
    with path.open("rb") as file:
        is_fasttext = file.read(4) == FASTTEXT_MAGIC
    try:
        if is_fasttext:
            model = gensim_models.fasttext.load_facebook_vectors(str(path))
        else:
            model = gensim_models.KeyedVectors.load_word2vec_format(str(path), binary=True)
    except Exception as error:  # A damaged file can fail in any way.
        raise OptsegError(f"{path.name} is not a whole fastText or word2vec model.") from error
    # A model that was trained on lower-case text has seen no subword with a capital.
    is_cased = any(not key.islower() and key[:1].isupper() for key in model.index_to_key[:20_000])

    def embed(words: Sequence[str]) -> np.ndarray:
        """Return an array of 1 layer x words x dimensions, with NaN for an unknown word."""
        embeddings = np.full((1, len(words), model.vector_size), np.nan, np.float32)
        for row, word in enumerate(words):
            key = word if is_cased and word in model else word.lower()
            if key in model:  # A model with subwords holds every word.
                embeddings[0, row] = model[key]
        return embeddings

    return embed
