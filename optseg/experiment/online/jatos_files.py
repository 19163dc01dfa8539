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

MOST_UNPACKED, LONGEST_LINE = 2_000_000_000, 100_000  # bytes
# Not from the start, since unpacking and packing again often adds a folder.
_DATA = re.compile(r"(?:^|/)study_result_\d+/comp-result_(\d{1,19})/data\.txt$")
_BROKEN = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError)
HOW = "In JATOS, choose Export Results and then JATOS Results Archive."


def lines_in(path: Path) -> Iterator[tuple[str, bytes]]:
    """Each line, after where it is. Nothing is unpacked onto the disk."""
    try:
        with path.open("rb") as file:
            if file.read(2) == b"PK" or zipfile.is_zipfile(file):
                yield from _zipped(path, file)
            else:
                file.seek(0)
                yield from _lines(str(path), file)
    except OptsegError:  # which is a ValueError too
        raise
    except _BROKEN as error:
        raise OptsegError(
            f"{path} is a zip file that cannot be read: it is cut off, damaged or has a password. "
            "Export the results from JATOS again."
        ) from error
    except OSError as error:
        raise OptsegError(f"{path} cannot be read ({error.strerror or error}).") from error


def _zipped(path: Path, file: IO[bytes]) -> Iterator[tuple[str, bytes]]:
    with zipfile.ZipFile(file) as archive:
        parts = [(at, part) for part in archive.infolist() if (at := _DATA.search(part.filename))]
        if not parts:
            is_study = any(name.endswith(".jas") for name in archive.namelist())
            what = "is a study for JATOS, and holds no results" if is_study else "holds no results"
            raise OptsegError(f"{path} {what}. {HOW}")
        # Only deflate is unpacked in small steps, and zipfile stops at the size that is declared.
        if any(part.compress_type > zipfile.ZIP_DEFLATED for _, part in parts):
            raise OptsegError(f"{path} was packed by another program than JATOS. {HOW}")
        if sum(part.file_size for _, part in parts) > MOST_UNPACKED:
            raise OptsegError(
                f"{path} is too large: results may unpack to {MOST_UNPACKED // 10**9} GB. "
                "Export fewer results at a time."
            )
        # JATOS numbers them as they start, so this is the order in which they were answered.
        for at, part in sorted(parts, key=lambda found: int(found[0][1])):
            with archive.open(part) as data:
                yield from _lines(f"{path}, comp-result_{at[1]}", data)


def _lines(name: str, file: IO[bytes]) -> Iterator[tuple[str, bytes]]:
    """A line that is too long is cut, so that it counts as damaged and fills no memory."""
    for number in count(1):
        line = rest = file.readline(LONGEST_LINE)
        if not line:
            return
        while rest and not rest.endswith(b"\n"):
            rest = file.readline(LONGEST_LINE)
        yield f"{name}, line {number}", line.removeprefix(BOM_UTF8).strip()
