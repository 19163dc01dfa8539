"""The user's cache folder, and the arrays in it that are slow to compute."""

import hashlib
import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

import numpy as np
from filelock import FileLock
from platformdirs import user_cache_path

from optseg.files.disk import delete_file, writing_atomically

Arrays = dict[str, np.ndarray]
_MAX_WAIT_SECONDS = 60  # A run waits this long for another that computes the same arrays.


def cache_folder() -> Path:
    """Return the folder that OPTSEG_CACHE names, or else the system's usual place for a cache."""
    return Path(os.environ.get("OPTSEG_CACHE") or user_cache_path("optseg", appauthor=False))


def cached_arrays(name: str, key: str, compute: Callable[[], Arrays]) -> Arrays:
    """Return the arrays that `compute` gives, from the cache if they are there by name and key.

    The key must hold all that the arrays depend on.
    """
    digest = hashlib.sha256(key.encode()).hexdigest()[:16]
    path = cache_folder() / "computed" / f"{name}-{digest}.npz"
    arrays = _load_arrays(path)
    if arrays is not None:
        return arrays
    with _lock_if_possible(path.with_suffix(".lock")):
        arrays = _load_arrays(path)  # Another run may have stored them during the wait.
        if arrays is None:
            arrays = compute()
            _store_arrays(arrays, path)
    return arrays


def _load_arrays(path: Path) -> Arrays | None:
    """Return the arrays in an npz file, or None if it is missing or damaged."""
    with suppress(OSError, ValueError, EOFError, BadZipFile), np.load(path) as stored:
        return dict(stored)
    return None


def _store_arrays(arrays: Arrays, path: Path) -> None:
    """Write an npz file as `np.savez_compressed` does, in a fraction of its time.

    A failure to write is ignored, since it only costs time.
    """
    with (
        suppress(OSError),
        writing_atomically(path) as temporary_path,
        ZipFile(temporary_path, "w", ZIP_DEFLATED, compresslevel=1) as archive,
    ):
        for name, array in arrays.items():
            with archive.open(f"{name}.npy", "w", force_zip64=True) as file:
                np.save(file, array)


@contextmanager
def _lock_if_possible(lock_path: Path) -> Iterator[None]:
    """Hold a lock during the block, so that runs that need the same arrays wait for the first.

    After a time-out, or on a drive that has no locks, the block runs without it.
    """
    with ExitStack() as stack:
        with suppress(OSError, NotImplementedError):
            lock_path.parent.mkdir(parents=True, exist_ok=True)
            stack.enter_context(FileLock(lock_path, _MAX_WAIT_SECONDS))
        yield
    with suppress(OSError):
        delete_file(lock_path, wait=False)  # Another run may have the lock by now.


def pack_texts(texts: Iterable[str]) -> np.ndarray:
    """Pack texts that have no line feeds into one array of bytes, for `cached_arrays`.

    numpy's own arrays of text pad every entry to the longest.
    """
    return np.frombuffer("\n".join([*texts, ""]).encode(), np.uint8)


def unpack_texts(array: np.ndarray) -> list[str]:
    """Return the texts that `pack_texts` put into an array of bytes."""
    return array.tobytes().decode().split("\n")[:-1]
