"""The lines of result data in a file that JATOS exported: a zip of either kind, or plain text."""

import re
import zipfile
import zlib
from codecs import BOM_UTF8
from collections.abc import Iterator
from itertools import count
from pathlib import Path
from typing import IO

from optseg.core.errors import OptsegError

MAX_UNPACKED_BYTES = 2_000_000_000
MAX_LINE_BYTES = 100_000
# The match may start anywhere, since unpacking and packing again often adds a folder.
_DATA_FILE = re.compile(r"(?:^|/)study_result_\d+/comp-result_(\d{1,19})/data\.txt$")
_ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError)
HOW_TO_EXPORT = "In JATOS, choose Export Results and then JATOS Results Archive."


def result_lines(path: Path) -> Iterator[tuple[str, bytes]]:
    """Yield each line of results in a file from JATOS, after a text that says where it is.

    Nothing is unpacked onto the disk.
    """
    try:
        with path.open("rb") as file:
            if file.read(2) == b"PK" or zipfile.is_zipfile(file):
                yield from _lines_of_archive(path, file)
            else:
                file.seek(0)
                yield from _numbered_lines(str(path), file)
    except OptsegError:  # which is a ValueError too
        raise
    except _ZIP_ERRORS as error:
        raise OptsegError(
            f"{path} is a zip file that cannot be read: it is cut off, damaged or has a password. "
            "Export the results from JATOS again."
        ) from error
    except OSError as error:
        raise OptsegError(f"{path} cannot be read ({error.strerror or error}).") from error


def _lines_of_archive(path: Path, file: IO[bytes]) -> Iterator[tuple[str, bytes]]:
    """Yield the place and content of each line of results in a zip file, in the order answered."""
    with zipfile.ZipFile(file) as archive:
        for result_number, member in _data_members(path, archive):
            with archive.open(member) as data:
                yield from _numbered_lines(f"{path}, comp-result_{result_number}", data)


def _data_members(path: Path, archive: zipfile.ZipFile) -> list[tuple[str, zipfile.ZipInfo]]:
    """Return an archive's files of results, each after its number, in the order of those numbers.

    An archive is refused if it has none, or if they are not safe to unpack.
    """
    members = []
    for member in archive.infolist():
        if match := _DATA_FILE.search(member.filename):
            members.append((match[1], member))
    if not members:
        if any(name.endswith(".jas") for name in archive.namelist()):
            raise OptsegError(f"{path} is a study for JATOS, and holds no results. {HOW_TO_EXPORT}")
        raise OptsegError(f"{path} holds no results. {HOW_TO_EXPORT}")
    # Only deflate is unpacked in small steps, and zipfile stops at the size that is declared.
    if any(member.compress_type > zipfile.ZIP_DEFLATED for _, member in members):
        raise OptsegError(f"{path} was packed by another program than JATOS. {HOW_TO_EXPORT}")
    if sum(member.file_size for _, member in members) > MAX_UNPACKED_BYTES:
        raise OptsegError(
            f"{path} is too large: results may unpack to {MAX_UNPACKED_BYTES // 10**9} GB. "
            "Export fewer results at a time."
        )
    # JATOS numbers them as they start, so this is the order in which they were answered.
    return sorted(members, key=lambda numbered: int(numbered[0]))


def _numbered_lines(name: str, file: IO[bytes]) -> Iterator[tuple[str, bytes]]:
    """Yield each line of a file, stripped, after its place as "NAME, line 3".

    A line that is too long is cut, so that it counts as damaged and fills no memory.
    """
    for number in count(1):
        line = file.readline(MAX_LINE_BYTES)
        if not line:
            return
        rest = line
        while rest and not rest.endswith(b"\n"):
            rest = file.readline(MAX_LINE_BYTES)
        yield f"{name}, line {number}", line.removeprefix(BOM_UTF8).strip()
