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
DECOMPRESSORS: dict[str, Any] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}


def zip_member(path: Path) -> str:
    """Return the name of the file to read in a zip archive: GloVe's 300d file, or its only one."""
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
def open_decompressed(path: Path) -> Iterator[IO[bytes]]:
    """Open a file for reading bytes, which are decompressed if its suffix says that they are."""
    with path.open("rb") as file, _decompressed(path, file) as stream:
        yield stream


@contextmanager
def _decompressed(path: Path, file: IO[bytes]) -> Iterator[IO[bytes]]:
    """Wrap an open file in the decompressor for its path's suffix, if there is one.

    An error from reading within the block is reported as damage to the file.
    """
    suffix = path.suffix.lower()
    with ExitStack() as stack:
        if suffix == ".zip":
            member = zip_member(path)
            try:
                stream = stack.enter_context(zipfile.ZipFile(file)).open(member)
            except NotImplementedError as error:  # Windows packs large files with Deflate64
                raise OptsegError(
                    f"{path.name} is packed in a way that optseg cannot read. Unpack it first, "
                    f"and then name {Path(member).name}."
                ) from error
        elif suffix in DECOMPRESSORS:
            stream = DECOMPRESSORS[suffix](file, "rb")
        else:
            stream = file
        try:
            yield stack.enter_context(stream)
        except (OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile) as error:
            raise OptsegError(f"{path.name} is damaged or incomplete ({error}).") from error


def text_lines(path: Path, progress: Progress) -> Iterator[str]:
    """Yield the lines of a UTF-8 file, which may be compressed, and report the share read."""
    n_bytes = max(1, path.stat().st_size)
    with (
        path.open("rb") as file,
        _decompressed(path, file) as stream,
        io.TextIOWrapper(stream, "utf-8-sig") as text,
    ):
        try:
            for line_number, line in enumerate(text, 1):
                if line_number % 2000 == 0:
                    progress(file.tell() / n_bytes if file.seekable() else 0)
                yield line
        except UnicodeDecodeError as error:
            raise OptsegError(
                f"{path.name} is not UTF-8 text. Save it as UTF-8. Only a file whose name ends in "
                ".bin is read as a binary model."
            ) from error


def read_vectors(path: Path) -> Iterator[tuple[str, np.ndarray]]:
    """Yield each word of a text file of vectors with its vector, under a progress bar."""
    with progress_bar(f"Reading {path.name}") as progress:
        yield from _parse_vectors(path, text_lines(path, progress))


def _parse_vectors(path: Path, lines: Iterator[str]) -> Iterator[tuple[str, np.ndarray]]:
    """Yield the word and vector of each line. Refuse a malformed, empty or incomplete file.

    The first line may be word2vec's header, with the numbers of words and of dimensions.
    """
    n_dimensions = 0  # until the first line tells
    n_words_in_header = 0
    n_words = 0
    for line_number, line in enumerate(lines, 1):
        # Only spaces and tabs separate: other white space occurs inside words.
        fields = [field for field in line.rstrip("\n").replace("\t", " ").split(" ") if field]
        if not fields:
            continue
        if not n_dimensions and len(fields) == 2 and all(field.isdecimal() for field in fields):
            n_words_in_header, n_dimensions = map(int, fields)
            continue
        n_dimensions = n_dimensions or len(fields) - 1
        vector = _vector_in(fields, n_dimensions)
        if vector is None:
            raise OptsegError(
                f"{path.name}, line {line_number:,}: expected a word and "
                f"{n_dimensions if n_dimensions > 1 else 'its'} numbers, separated by spaces."
            )
        n_words += 1
        yield unicodedata.normalize("NFC", " ".join(fields[:-n_dimensions])), vector
    if n_words == 0:
        raise OptsegError(f"{path.name} holds no vectors.")
    if n_words < n_words_in_header:
        raise OptsegError(
            f"{path.name} is incomplete: it has {n_words:,} of {n_words_in_header:,} words."
        )


def _vector_in(fields: list[str], n_dimensions: int) -> np.ndarray | None:
    """Return the numbers that end a line, or None unless it has a word and just that many."""
    if n_dimensions < 2 or len(fields) <= n_dimensions:
        return None
    # Some of GloVe's words hold spaces, but none ends in a decimal number.
    word_has_spaces = len(fields) > n_dimensions + 1
    if word_has_spaces and fields[-n_dimensions - 1].lstrip("-").startswith(("0.", "1.")):
        return None
    try:
        vector = np.array(fields[-n_dimensions:], np.float32)
    except ValueError:
        return None
    return vector if np.isfinite(vector).all() else None
