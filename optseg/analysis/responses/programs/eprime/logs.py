"""The text file that E-Prime writes for each person, as the table that E-DataAid would show.

A log consists of frames. Level 1 is the session, and higher levels are blocks, trials and so on.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from optseg.analysis.responses.programs.common.parsing import split_lines, table_from_records
from optseg.files.tables import Table
from optseg.files.tables.rows import clean_cell

EPRIME = "E-Prime"
_HEADER_START = "*** Header Start ***"
_FRAME_END = "*** LogFrame End ***"


@dataclass
class _Frame:
    """What was logged for one session, block or trial."""

    row: int  # where it starts in the file
    level: int
    values: dict[str, str] = field(default_factory=dict)
    children: list["_Frame"] = field(default_factory=list)


class _Log(NamedTuple):
    """The contents of one log file."""

    sessions: list[_Frame]
    level_names: list[str]  # such as Session, Block and Trial
    is_complete: bool  # whether the last session was ended


def parse(file: Table, text: str) -> Table | None:
    """Parse an E-Prime log into a table with a row a trial, or return None for any other text."""
    if not text[:100].lstrip("\ufeff \r\n").startswith(_HEADER_START):
        return None
    log = _parse_log(split_lines(file, text))
    multi_level_names = _names_at_several_levels(log.sessions) - {"Subject"}
    records = []
    file_rows = []
    for session in log.sessions:
        if not session.children:
            continue
        for row, record in _innermost_records(session, {}, multi_level_names, log.level_names):
            records.append(record)
            file_rows.append(row)
    notes = []
    if not log.is_complete:
        notes.append(f"{file.name} ends before its experiment did. Its whole trials count.")
    return table_from_records(file, EPRIME, records, file_rows, notes)


def _parse_log(lines: list[str]) -> _Log:
    """Parse a log's lines into sessions, each with its blocks and trials nested inside it."""
    sessions: list[_Frame] = []
    level_names: list[str] = []
    frame = _Frame(row=0, level=1)
    is_complete = False
    for row, line in enumerate(map(str.strip, lines), 1):
        name, colon, value = line.partition(":")
        if line == _HEADER_START:
            frame = _Frame(row, level=1)
            sessions.append(frame)
            level_names = []
            is_complete = False
        elif line == _FRAME_END:
            is_complete = frame.level == 1
            _attach_frame(sessions[-1], frame)
        elif name == "LevelName":
            level_names.append(value.strip())
        # Rows count from 1, so `lines[row]` is the next line.
        elif name == "Level" and row < len(lines) and "LogFrame Start" in lines[row]:
            frame = _Frame(row, level=int(value) if value.strip().isdecimal() else 2)
        elif colon:
            frame.values["ExperimentName" if name == "Experiment" else name] = clean_cell(value)
    return _Log(sessions, level_names, is_complete)


def _attach_frame(session: _Frame, frame: _Frame) -> None:
    """Add a finished frame to its session, and make the deeper frames just before it its children.

    A frame is written when it ends, so a block comes after its trials. A frame of level 1 only adds
    its values to the session's.
    """
    if frame.level == 1:
        session.values |= frame.values
        return
    while session.children and session.children[-1].level > frame.level:
        frame.children.append(session.children.pop())
    frame.children.reverse()
    session.children.append(frame)


def _walk_frames(frames: list[_Frame]) -> Iterator[_Frame]:
    """Yield each of these frames, followed by all the frames nested inside it."""
    for frame in frames:
        yield frame
        yield from _walk_frames(frame.children)


def _names_at_several_levels(sessions: list[_Frame]) -> set[str]:
    """Return the names of the attributes that are logged at more than one level."""
    levels_by_name = defaultdict(set)
    for frame in _walk_frames(sessions):
        for name in frame.values:
            levels_by_name[name].add(frame.level)
    return {name for name, levels in levels_by_name.items() if len(levels) > 1}


def _innermost_records(
    frame: _Frame, outer_values: dict[str, str], multi_level_names: set[str], level_names: list[str]
) -> Iterator[tuple[int, dict[str, str]]]:
    """Yield the file row and record of each innermost frame, with the values of those around it.

    A name that several levels share gets its level, as in Procedure[Trial]. Columns such as Block
    and Trial count the frames of each level from 1.
    """
    level = _level_name(frame.level, level_names)
    record = outer_values | {
        f"{name}[{level}]" if name in multi_level_names else name: value
        for name, value in frame.values.items()
    }
    if not frame.children:
        yield frame.row, record
    for number, child in enumerate(frame.children, 1):
        numbered_record = record | {_level_name(child.level, level_names): str(number)}
        yield from _innermost_records(child, numbered_record, multi_level_names, level_names)


def _level_name(level: int, level_names: list[str]) -> str:
    """Return the name of a level, counted from 1, or one such as LogLevel6 if it has none."""
    return level_names[level - 1] if 0 < level <= len(level_names) else f"LogLevel{level}"
