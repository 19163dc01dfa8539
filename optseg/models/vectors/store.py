"""Binary copies of text vector files, in optseg's cache.

A file is parsed once. After that, only the rows that are needed are read from the disk.
"""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from optseg.files.cache import cache_folder
from optseg.files.disk import move, scratch_folder, sha256_of
from optseg.models.vectors.text import read_vectors


@dataclass(frozen=True)
class VectorTable:
    """The vectors of a text file, mapped from their binary copy."""

    sha256: str  # of the original file
    row_of_word: dict[str, int]
    matrix: np.ndarray  # words x dimensions

    def embed(self, words: Sequence[str]) -> np.ndarray:
        """Return 1 layer x words x dimensions: a word's vector, its lower case's, or else NaN."""
        row_of = self.row_of_word
        rows = np.array([row_of.get(word, row_of.get(word.lower(), -1)) for word in words], int)
        return np.where(rows[:, None] < 0, np.nan, self.matrix[rows])[None]


def load_vector_table(path: Path) -> VectorTable:
    """Return the vectors of a text file, which is parsed only if it is new or has changed."""
    status = path.stat()
    key = ascii((str(path.resolve()), status.st_size, status.st_mtime_ns, status.st_ctime_ns))
    folder = cache_folder() / "vectors" / hashlib.sha256(key.encode()).hexdigest()[:16]
    if not folder.exists():
        _write_binary_copy(path, folder)
    index = json.loads((folder / "index.json").read_bytes())
    words = index["words"]
    matrix = np.memmap(folder / "matrix.f32", "<f4", "r").reshape(len(words), -1)
    # Going backwards, a word that occurs twice keeps its first, more frequent, vector.
    row_of_word = dict(zip(reversed(words), reversed(range(len(words))), strict=True))
    return VectorTable(index["sha256"], row_of_word, matrix)


def _write_binary_copy(path: Path, folder: Path) -> None:
    """Parse a text file of vectors, and create `folder` with its matrix.f32 and index.json."""
    folder.parent.mkdir(parents=True, exist_ok=True)
    with scratch_folder(folder.parent) as scratch:
        words = []
        with (scratch / "matrix.f32").open("wb") as matrix:
            for word, vector in read_vectors(path):
                words.append(word)
                matrix.write(vector.astype("<f4").tobytes())
        index = {"words": words, "sha256": sha256_of(path)}
        (scratch / "index.json").write_text(json.dumps(index), "ascii")
        try:
            if not folder.exists():
                move(scratch, folder)
        except OSError:
            if not folder.exists():  # If it does exist, another run has finished first.
                raise
