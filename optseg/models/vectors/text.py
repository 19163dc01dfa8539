"""Vectors in GloVe's or word2vec's text format, plain or compressed."""

import bz2
import gzip
import io
import lzma
import unicodedata
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any

import numpy as np

from optseg.core.errors import OptsegError, listing
from optseg.core.progress import Progress, progress_bar

GLOVE_MEMBER = "glove.6B.300d.txt"
OPENERS: dict[str, Any] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}


def zip_member(path: Path) -> str:
    """The file to read in a zip archive: its only one, or GloVe's 300 dimensions."""
    if not zipfile.is_zipfile(path):
        raise OptsegError(f"{path.name} is not a whole zip archive.")
    with zipfile.ZipFile(path) as archive:
        names = [n for n in archive.namelist() if not n.endswith("/") and "__MACOSX" not in n]
    if GLOVE_MEMBER in names:
        return GLOVE_MEMBER
    if len(names) != 1:
        raise OptsegError(f"{path.name} holds {listing(names)}. Unpack it, and name one file.")
    return names[0]


@contextmanager
def opened(path: Path) -> Iterator[IO[bytes]]:
    """The file's bytes, unpacked as they are read."""
    with path.open("rb") as file, _unpacked(path, file) as stream:
        yield stream


@contextmanager
def _unpacked(path: Path, file: IO[bytes]) -> Iterator[IO[bytes]]:
    with ExitStack() as stack:
        if (suffix := path.suffix.lower()) == ".zip":
            member = zip_member(path)
            try:
                stream = stack.enter_context(zipfile.ZipFile(file)).open(member)
            except NotImplementedError as error:  # Windows packs large files with Deflate64
                raise OptsegError(
                    f"{path.name} is packed in a way that optseg cannot read. Unpack it first, "
                    f"and then name {Path(member).name}."
                ) from error
        else:
            stream = OPENERS[suffix](file, "rb") if suffix in OPENERS else file
        try:
            yield stack.enter_context(stream)
        except (OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile) as error:
            raise OptsegError(f"{path.name} is damaged or incomplete ({error}).") from error


def text_lines(path: Path, progress: Progress) -> Iterator[str]:
    size = max(1, path.stat().st_size)
    with (
        path.open("rb") as file,
        _unpacked(path, file) as stream,
        io.TextIOWrapper(stream, "utf-8-sig") as text,
    ):
        try:
            for number, line in enumerate(text, 1):
                if number % 2000 == 0:
                    progress(file.tell() / size if file.seekable() else 0)
                yield line
        except UnicodeDecodeError as error:
            raise OptsegError(
                f"{path.name} is not UTF-8 text. Save it as UTF-8. Only a file whose name ends in "
                ".bin is read as a binary model."
            ) from error


def read_vectors(path: Path) -> Iterator[tuple[str, np.ndarray]]:
    with progress_bar(f"Reading {path.name}") as progress:
        yield from _parsed(path, text_lines(path, progress))


def _parsed(path: Path, lines: Iterator[str]) -> Iterator[tuple[str, np.ndarray]]:
    width, promised, count = 0, None, 0
    for number, line in enumerate(lines, 1):
        # Only spaces and tabs separate: other white space occurs inside words.
        fields = [field for field in line.rstrip("\n").replace("\t", " ").split(" ") if field]
        if not fields:
            continue
        if not width and len(fields) == 2 and all(field.isdecimal() for field in fields):
            promised, width = map(int, fields)
            continue
        width = width or len(fields) - 1
        try:
            vector = np.array(fields[-width:], np.float32)
        except ValueError:
            vector = np.zeros(0, np.float32)
        # Some of GloVe's words hold spaces, but none ends in a decimal number.
        too_many = len(fields) > width + 1 and fields[-width - 1].lstrip("-")[:2] in ("0.", "1.")
        if width < 2 or len(fields) <= width or too_many or not np.isfinite(vector).sum() == width:
            raise OptsegError(
                f"{path.name}, line {number:,}: expected a word and "
                f"{width if width > 1 else 'its'} numbers, separated by spaces."
            )
        count += 1
        yield unicodedata.normalize("NFC", " ".join(fields[:-width])), vector
    if count == 0:
        raise OptsegError(f"{path.name} holds no vectors.")
    if promised is not None and count < promised:
        raise OptsegError(f"{path.name} is incomplete: it has {count:,} of {promised:,} words.")
