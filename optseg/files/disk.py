"""Files that appear whole, stay through a power cut, and wait for another program's lock."""

import hashlib
import os
import secrets
import shutil
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TypeVar

Value = TypeVar("Value")
# Windows' indexer, virus scanners and sync tools hold a new file for a moment.
PAUSES = (0.02, 0.05, 0.1, 0.2, 0.4, 0.8, 1.5, 2.0)


def sha256_of(path: Path) -> str:
    digest = hashlib.sha256()
    with path.open("rb") as stream:
        while block := stream.read(1 << 20):
            digest.update(block)
    return digest.hexdigest()


def patiently(action: Callable[[], Value]) -> Value:
    """Try again for five seconds while another program holds the file."""
    for pause in PAUSES:
        with suppress(PermissionError):
            return action()
        time.sleep(pause)
    return action()


def flush_to_drive(descriptor: int) -> None:
    if sys.platform == "darwin":  # where fsync leaves the data in the drive's own cache
        import fcntl

        with suppress(OSError):  # network drives refuse, and then fsync is all there is
            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
            return
    os.fsync(descriptor)


def flush_folder(folder: Path) -> None:
    """A new file's name is part of its folder. Windows and some network drives refuse."""
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            flush_to_drive(descriptor)
        finally:
            os.close(descriptor)


def new_scratch(parent: Path) -> Path:
    # Not tempfile's: its folders are private, and the result would be too.
    path = parent / f".optseg-{secrets.token_hex(4)}"
    path.mkdir(parents=True)
    return path


@contextmanager
def scratch_folder(parent: Path) -> Iterator[Path]:
    path = new_scratch(parent)
    try:
        yield path
    finally:
        shutil.rmtree(path, ignore_errors=True)


@contextmanager
def whole_file(path: Path, wait: bool = True) -> Iterator[Path]:
    """Yields a path to write, which takes the place of `path` once it is complete."""
    with scratch_folder(path.parent) as scratch:
        yield (partial := scratch / path.name)
        if wait:
            patiently(lambda: partial.replace(path))
        else:
            partial.replace(path)


def write_durably(path: Path, content: bytes, wait: bool = True) -> None:
    with whole_file(path, wait) as partial, partial.open("wb") as file:
        file.write(content)
        file.flush()
        flush_to_drive(file.fileno())
    flush_folder(path.parent)


def append_durably(path: Path, content: bytes) -> None:
    """Returns once the bytes are on the drive itself. A failure leaves the file as it was."""
    with patiently(lambda: path.open("ab", buffering=0)) as file:
        start = file.tell()
        try:
            while content:
                content = content[file.write(content) :]
            flush_to_drive(file.fileno())
        except OSError:
            with suppress(OSError):
                file.truncate(start)
            raise
