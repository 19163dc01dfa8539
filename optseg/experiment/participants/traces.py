"""Find a person's answers anywhere in a study's folder, and delete them.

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
from optseg.experiment import locks
from optseg.experiment.participants import markers, roster
from optseg.experiment.responses import FILE_NAME, RATER_ID
from optseg.files import manifest
from optseg.files.disk import delete_durably, patiently, write_durably
from optseg.files.pictures.folder import is_picture

RESPONSE_FOLDERS = ("data", "data-journal", "pilot", "pilot-journal", "conflicts")
_TABLES = (".csv", ".tsv", ".jsonl")
_ONLINE_RECORDS = ("visits.jsonl", "pilot.jsonl", "ids.csv", "barred")  # see upkeep.py
_RESPONSE_HEADER = re.compile(r'(\ufeff|\xef\xbb\xbf)?"?participant"?[,;\t].*\bof_trials\b')
_SHORTEST_ID = 4
_LARGEST = 500_000_000  # bytes of a file, or of a part of a workbook, that are searched


@dataclass
class Traces:
    files: list[Path] = field(default_factory=list)  # which hold nobody else's answers
    rows: dict[Path, int] = field(default_factory=dict)  # how many, in tables that hold others too
    mentions: list[Path] = field(default_factory=list)  # in files that optseg cannot rewrite


def find_traces(folder: Path, raters: Collection[str]) -> Traces:
    traces, pattern, other_raters = Traces(), _pattern(raters), _other_raters(raters)
    for path in _searched_files(folder):
        is_named, is_mentioned = pattern.search(path.name), _is_mentioned(path, pattern)
        # A name such as "means without r1a2b3c4d.csv" does not make a file theirs.
        is_theirs = is_named and (is_mentioned or FILE_NAME.search(path.name))
        if is_theirs and not _is_mentioned(path, other_raters):
            traces.files.append(path)
        elif is_named and not is_mentioned:
            traces.mentions.append(path)
        elif is_mentioned:
            kept, count = _without_rows(path, raters)
            if kept is None:
                traces.files.append(path)
                continue
            if count:
                traces.rows[path] = count
            if not count or pattern.search(kept.decode(_encoding(kept), "replace")):
                traces.mentions.append(path)
    return traces


def tables_by_number(folder: Path) -> list[Path]:
    """Return the user's own tables that know people only by number, which may have been reused."""
    found = []
    for path in _users_files(folder):
        if path.suffix.lower() in _TABLES and not _is_mentioned(path, RATER_ID):
            with suppress(OSError), path.open("rb") as file:
                header = file.readline(100_000).replace(b"\0", b"")
                if re.search(rb"(?i)participant|subject", header):
                    found.append(path)
    return found


def files_with_ids(folder: Path, ids: Collection[str]) -> list[Path]:
    """Return the user's own files that hold one of those ids from a link, such as notes on pay."""
    # A shorter id, such as 7, would be found in every table.
    if not (searched := [id for id in ids if len(id) >= _SHORTEST_ID]):
        return []
    pattern = re.compile(rf"(?<![\w.])(?:{_pattern(searched).pattern})(?!\w)", re.IGNORECASE)
    return [path for path in _users_files(folder) if _is_mentioned(path, pattern)]


def _users_files(folder: Path) -> Iterator[Path]:
    """Yield the files that are not optseg's response files, nor a part of a result or the study."""
    listed = {folder / "design.csv", folder / "items.csv"}
    for path in folder.rglob(manifest.NAME):
        with suppress(OptsegError):
            files = getattr(manifest.read_manifest(path.parent), "files", {})
            listed |= {path, *(path.parent / name for name in files)}
    for path in _searched_files(folder):
        if not (FILE_NAME.fullmatch(path.stem) or path in listed):
            yield path


def delete_traces(traces: Traces, raters: Collection[str]) -> list[Path]:
    """Delete the files and the rows. Return the files that could not be changed."""
    failed = []
    for path in [*traces.files, *traces.rows]:
        try:
            kept = _without_rows(path, raters)[0] if path in traces.rows else None
            if kept is None:
                delete_durably(path)
            else:
                write_durably(path, kept)
        except FileNotFoundError:
            continue  # a running server has just deleted it
        except OSError:
            failed.append(path)
    return failed


def _pattern(raters: Collection[str]) -> re.Pattern[str]:
    return re.compile("|".join(map(re.escape, raters)))


def _other_raters(raters: Collection[str]) -> re.Pattern[str]:
    return re.compile(rf"\b(?!{_pattern(raters).pattern})r[0-9a-f]{{8}}\b")


def _searched_files(folder: Path) -> Iterator[Path]:
    """Yield every file but the pictures, and but the records that hold no answers."""
    records = {folder / name for name in (roster.NAME, locks.LOCKS, ".git")}
    records |= {folder / locks.ONLINE / name for name in _ONLINE_RECORDS}
    # os.walk does not follow links, and a lab may keep `data` on another drive.
    linked = [folder / name for name in RESPONSE_FOLDERS if (folder / name).is_symlink()]
    for start in [folder, *linked]:
        for place, folders, names in os.walk(start):
            paths = [Path(place, name) for name in sorted(names)]
            folders[:] = [
                name
                for name in sorted(folders)
                if name != markers.WITHDRAWN and Path(place, name) not in records
            ]
            yield from (path for path in paths if path not in records and not is_picture(path.name))


def _encoding(content: bytes) -> str:
    """Return an encoding that finds a rater id in those bytes, and gives the same bytes back."""
    if content.startswith(BOM_UTF16_LE):  # Excel's "Unicode Text"
        return "utf-16-le"
    return "utf-16-be" if content.startswith(BOM_UTF16_BE) else "latin-1"


def _is_mentioned(path: Path, pattern: re.Pattern[str]) -> bool:
    try:
        if not path.is_file() or path.stat().st_size > _LARGEST:
            return False
        content = patiently(path.read_bytes)
        if content.startswith(b"PK\x03\x04"):  # a workbook, or a zip
            with zipfile.ZipFile(path) as archive:
                members = [part for part in archive.infolist() if part.file_size <= _LARGEST]
                return any(pattern.search(archive.read(part).decode("latin-1")) for part in members)
        if content.startswith(b"\x1f\x8b"):  # as R's .rds files are packed too
            with gzip.open(path) as file:
                content = file.read(_LARGEST)
    except (FileNotFoundError, EOFError, gzip.BadGzipFile, zipfile.BadZipFile, zlib.error):
        return False
    except RuntimeError:  # a zip with a password
        return False
    return bool(pattern.search(content.decode(_encoding(content), "replace")))


def _without_rows(path: Path, raters: Collection[str]) -> tuple[bytes | None, int]:
    """Return a table without the rows that name those raters and no others, and their count.

    The table is None if it was a response file or a journal with nobody else's trials.
    """
    content = patiently(path.read_bytes)
    encoding = _encoding(content)
    lines = io.StringIO(content.decode(encoding, "replace"), newline="").readlines()
    is_responses = _RESPONSE_HEADER.match(lines[0])
    if not (is_responses or path.suffix.lower() in _TABLES):
        return content, 0
    has_json_lines = path.suffix.lower() == ".jsonl"
    header, *rows = ["", *lines] if has_json_lines else _records(lines)
    these_raters, other_raters = _pattern(raters), _other_raters(raters)
    kept = [row for row in rows if not these_raters.search(row) or other_raters.search(row)]
    count = len(rows) - len(kept)
    rest = "".join([header, *kept])
    if has_json_lines:
        was_theirs_alone = '"trial"' in "".join(rows) and '"trial"' not in rest
    else:
        was_theirs_alone = bool(is_responses) and not "".join(kept).strip()
    if was_theirs_alone and not other_raters.search(rest):
        return None, count
    return rest.encode(encoding), count


def _records(lines: list[str]) -> list[str]:
    """Join the lines of each row of a CSV file, since a cell may hold line breaks."""
    reader = csv.reader(lines, delimiter=max(",;\t", key=lines[0].count))
    records, start = [], 0
    try:
        for _ in reader:
            records.append("".join(lines[start : reader.line_num]))
            start = reader.line_num
    except csv.Error:
        records += lines[start:]
    return records
