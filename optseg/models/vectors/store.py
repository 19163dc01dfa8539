"""A vector file is parsed once. After that, only the rows that are needed leave the disk."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from optseg.files import resources
from optseg.files.disk import move, scratch_folder, sha256_of
from optseg.models.vectors.text import read_vectors


@dataclass(frozen=True)
class Stored:
    sha256: str
    rows: dict[str, int]
    matrix: np.ndarray

    def embed(self, words: Sequence[str]) -> np.ndarray:
        rows = np.array([self.rows.get(w, self.rows.get(w.lower(), -1)) for w in words], int)
        return np.where(rows[:, None] < 0, np.nan, self.matrix[rows])[None]


def stored(path: Path) -> Stored:
    status = path.stat()
    key = ascii((str(path.resolve()), status.st_size, status.st_mtime_ns, status.st_ctime_ns))
    folder = resources.cache_folder() / "vectors" / hashlib.sha256(key.encode()).hexdigest()[:16]
    if not folder.exists():
        _store(path, folder)
    index = json.loads((folder / "index.json").read_bytes())
    words = index["words"]
    matrix = np.memmap(folder / "matrix.f32", "<f4", "r").reshape(len(words), -1)
    # Backwards, so that a word that occurs twice keeps its first, more frequent, vector.
    rows = dict(zip(reversed(words), range(len(words) - 1, -1, -1), strict=True))
    return Stored(index["sha256"], rows, matrix)


def _store(path: Path, folder: Path) -> None:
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
            if not folder.exists():  # or else another run has finished first
                raise
