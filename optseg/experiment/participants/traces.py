"""Finding a person's answers anywhere in a study's folder, and deleting them.

A rater id is random, so any file or row that holds it is about that person. That finds files that
were renamed, copied or merged, too.
"""

import csv
import gzip
import io
import os
import re
import zipfile
import zlib
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from optseg.core.errors import OptsegError
from optseg.experiment.participants import roster
from optseg.experiment.storage import locks, markers
from optseg.experiment.storage.responses import FILE_NAME_PATTERN, RATER_ID_PATTERN
from optseg.files import manifest
from optseg.files.disk import delete_durably, retry_while_locked, write_durably
from optseg.files.pictures.folder import is_picture
from optseg.files.tables.formats.delimited_text import find_delimiter

_RESPONSE_FOLDERS = ("data", "data-journal", "pilot", "pilot-journal", "conflicts")
_TABLE_SUFFIXES = (".csv", ".tsv", ".jsonl")
# These are in the folder `online`. upkeep.py takes a withdrawn person out of them.
_ONLINE_RECORDS = ("visits.jsonl", "pilot.jsonl", "ids.csv", "barred")
_RESPONSE_HEADER = re.compile(r'(\ufeff|\xef\xbb\xbf)?"?participant"?[,;\t].*\bof_trials\b')
_MIN_ID_CHARACTERS = 4  # A shorter platform id, such as 7, would be found in every table.
_MAX_SEARCHED_BYTES = 500_000_000  # of a file, or of a part of a workbook


@dataclass
class Traces:
    """Where some raters' answers are in a study's folder."""

    files: list[Path] = field(default_factory=list)  # which hold nobody else's answers
    rows: dict[Path, int] = field(default_factory=dict)  # how many, in tables that hold others too
    mentions: list[Path] = field(default_factory=list)  # files that optseg cannot clean of them


def find_traces(folder: Path, rater_ids: Collection[str]) -> Traces:
    """Search a study's folder for these rater ids, in the names and contents of its files.

    Nothing is changed. The result says which files and rows can be deleted, and which files the
    user has to check.
    """
    traces = Traces()
    these_raters = _any_of(rater_ids)
    other_raters = _other_raters_pattern(rater_ids)
    for path in _searched_files(folder):
        is_in_name = these_raters.search(path.name)
        is_in_content = _file_contains(path, these_raters)
        # A name such as "means without r1a2b3c4d.csv" does not make a file theirs.
        is_theirs = is_in_name and (is_in_content or FILE_NAME_PATTERN.search(path.name))
        if is_theirs and not _file_contains(path, other_raters):
            traces.files.append(path)
        elif is_in_name and not is_in_content:
            traces.mentions.append(path)
        elif is_in_content:
            remainder, n_rows = _content_without_raters(path, rater_ids)
            if remainder is None:
                traces.files.append(path)
                continue
            if n_rows:
                traces.rows[path] = n_rows
            if not n_rows or these_raters.search(_searchable_text(remainder)):
                traces.mentions.append(path)
    return traces


def user_tables_without_rater_ids(folder: Path) -> list[Path]:
    """Return the user's own tables that have a participant or subject column, but no rater id.

    They know people only by their number, which may have been reused.
    """
    tables = []
    for path in _user_files(folder):
        if path.suffix.lower() in _TABLE_SUFFIXES and not _file_contains(path, RATER_ID_PATTERN):
            with suppress(OSError), path.open("rb") as file:
                header = file.readline(100_000).replace(b"\0", b"")  # UTF-16 has those zeros.
                if re.search(rb"(?i)participant|subject", header):
                    tables.append(path)
    return tables


def user_files_with_ids(folder: Path, platform_ids: Collection[str]) -> list[Path]:
    """Return the user's own files in a study that hold one of these ids, such as notes on pay."""
    long_ids = [text for text in platform_ids if len(text) >= _MIN_ID_CHARACTERS]
    if not long_ids:
        return []
    pattern = re.compile(rf"(?<![\w.])(?:{_any_of(long_ids).pattern})(?!\w)", re.IGNORECASE)
    return [path for path in _user_files(folder) if _file_contains(path, pattern)]


def _user_files(folder: Path) -> Iterator[Path]:
    """Yield the files that are not optseg's response files, nor a part of a result or the study."""
    optseg_files = {folder / "design.csv", folder / "items.csv"}
    for path in folder.rglob(manifest.MANIFEST_FILE):
        with suppress(OptsegError):
            names = getattr(manifest.read_manifest(path.parent), "files", {})
            optseg_files |= {path, *(path.parent / name for name in names)}
    for path in _searched_files(folder):
        if not (FILE_NAME_PATTERN.fullmatch(path.stem) or path in optseg_files):
            yield path


def delete_traces(traces: Traces, rater_ids: Collection[str]) -> list[Path]:
    """Delete the raters' files, and their rows in other tables. Return the files that failed."""
    failed = []
    for path in [*traces.files, *traces.rows]:
        try:
            remainder = None
            if path in traces.rows:
                remainder, _ = _content_without_raters(path, rater_ids)
            if remainder is None:
                delete_durably(path)
            else:
                write_durably(path, remainder)
        except FileNotFoundError:
            continue  # A running server has just deleted it.
        except OSError:
            failed.append(path)
    return failed


def _any_of(texts: Collection[str]) -> re.Pattern[str]:
    """Return a pattern that matches any of these texts literally."""
    return re.compile("|".join(map(re.escape, texts)))


def _other_raters_pattern(rater_ids: Collection[str]) -> re.Pattern[str]:
    """Return a pattern that matches the id of any real rater but these."""
    return re.compile(rf"\b(?!{_any_of(rater_ids).pattern})r[0-9a-f]{{8}}\b")


def _searched_files(folder: Path) -> Iterator[Path]:
    """Yield every file under a study's folder, except pictures and records that hold no answers."""
    skipped = {folder / name for name in (roster.ROSTER_FILE, locks.LOCKS_FOLDER, ".git")}
    skipped |= {folder / locks.ONLINE / name for name in _ONLINE_RECORDS}
    # os.walk does not follow links, and a lab may keep `data` on another drive.
    linked = [folder / name for name in _RESPONSE_FOLDERS if (folder / name).is_symlink()]
    for root in [folder, *linked]:
        for parent, subfolders, file_names in os.walk(root):
            subfolders[:] = [
                name
                for name in sorted(subfolders)
                if name != markers.WITHDRAWN_FOLDER and Path(parent, name) not in skipped
            ]
            for name in sorted(file_names):
                if Path(parent, name) not in skipped and not is_picture(name):
                    yield Path(parent, name)


def _lossless_encoding(content: bytes) -> str:
    """Return an encoding in which a rater id can be found, and that gives the same bytes back."""
    if content.startswith(BOM_UTF16_LE):  # Excel's "Unicode Text"
        return "utf-16-le"
    return "utf-16-be" if content.startswith(BOM_UTF16_BE) else "latin-1"


def _searchable_text(content: bytes) -> str:
    """Return any bytes as a text in which ids can be found. Letters outside ASCII may be wrong."""
    return content.decode(_lossless_encoding(content), "replace")


def _file_contains(path: Path, pattern: re.Pattern[str]) -> bool:
    """Return whether the pattern occurs in a file, also inside a zip, a workbook or a gzip file.

    A file that is gone, too large, or packed and damaged counts as not containing it.
    """
    try:
        if not path.is_file() or path.stat().st_size > _MAX_SEARCHED_BYTES:
            return False
        content = retry_while_locked(path.read_bytes)
        if content.startswith(b"PK\x03\x04"):  # a workbook, or a zip
            with zipfile.ZipFile(path) as archive:
                return any(
                    pattern.search(archive.read(member).decode("latin-1"))
                    for member in archive.infolist()
                    if member.file_size <= _MAX_SEARCHED_BYTES
                )
        if content.startswith(b"\x1f\x8b"):  # gzip, in which R's .rds files are packed too
            with gzip.open(path) as file:
                content = file.read(_MAX_SEARCHED_BYTES)
    except (FileNotFoundError, EOFError, gzip.BadGzipFile, zipfile.BadZipFile, zlib.error):
        return False
    except RuntimeError:  # a zip with a password
        return False
    return bool(pattern.search(_searchable_text(content)))


def _content_without_raters(path: Path, rater_ids: Collection[str]) -> tuple[bytes | None, int]:
    """Return a table's bytes without the rows that name only these raters, and those rows' count.

    The bytes are None if it is a response file or a journal with nobody else's trials. A file that
    is no table comes back whole. Nothing is written.
    """
    content = retry_while_locked(path.read_bytes)
    lines = io.StringIO(_searchable_text(content), newline="").readlines()
    is_response_file = bool(_RESPONSE_HEADER.match(lines[0]))
    if not (is_response_file or path.suffix.lower() in _TABLE_SUFFIXES):
        return content, 0
    has_json_lines = path.suffix.lower() == ".jsonl"
    header, *rows = ["", *lines] if has_json_lines else _join_lines_into_rows(lines)
    these_raters = _any_of(rater_ids)
    other_raters = _other_raters_pattern(rater_ids)
    kept_rows = [row for row in rows if not these_raters.search(row) or other_raters.search(row)]
    n_removed = len(rows) - len(kept_rows)
    remainder = "".join([header, *kept_rows])
    if has_json_lines:
        was_theirs_alone = '"trial"' in "".join(rows) and '"trial"' not in remainder
    else:
        was_theirs_alone = is_response_file and not "".join(kept_rows).strip()
    if was_theirs_alone and not other_raters.search(remainder):
        return None, n_removed
    return remainder.encode(_lossless_encoding(content)), n_removed


def _join_lines_into_rows(lines: list[str]) -> list[str]:
    """Return the unchanged text of each row of a CSV file, whose cells may hold line breaks.

    From a fault in the file onwards, each line counts as a row.
    """
    delimiter = find_delimiter(lines, is_plain=False)
    # Rows of uneven width, as in merged files, can mislead that choice. A quoted cell would then
    # be missed, and its later lines would survive a withdrawal. So the header's marks count too.
    header_marks = {ord(mark): delimiter for mark in ",;\t" if mark in lines[0]}
    reader = csv.reader((line.translate(header_marks) for line in lines), delimiter=delimiter)
    rows = []
    start = 0
    try:
        for _ in reader:
            rows.append("".join(lines[start : reader.line_num]))
            start = reader.line_num
    except csv.Error:
        rows += lines[start:]
    return rows
