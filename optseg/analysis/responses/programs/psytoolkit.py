"""Data of PsyToolkit: a file for each person, with spaces between its columns and no header.

Only the experiment's script knows what the columns hold, so the user names them. A survey's
download also has data.csv, with a row of answers for each person.
"""

import re
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from statistics import median

import pandas as pd

from optseg.analysis.responses.practice import names_practice
from optseg.analysis.responses.programs.export import Export, Request
from optseg.analysis.responses.programs.parsed import lines_of, table_of
from optseg.core.errors import OptsegError, counted, listing, quoted
from optseg.core.spelling import option
from optseg.files.listings import paths_in
from optseg.files.tables import Hints, Reader, Table, name_key, read_table
from optseg.files.tables.rows import clean

PSYTOOLKIT = "PsyToolkit"
_FILE_NAME = re.compile(
    r"(?P<experiment>.+)\.\d{4}-\d\d-\d\d-\d{4}\.data\.(?P<participant>[0-9a-f-]{36}).*\.txt"
)
_CELL = re.compile(r'"([^"]*)"|(\S+)')
_STATUSES = {"1": "correct", "2": "wrong", "3": "timeout"}
_SURVEY, _SUBFOLDER = "data.csv", "experiment_data"
_FEWEST_TRIALS, _SAMPLE_CHARACTERS, _MOST_BLOCKS = 8, 20_000, 6


def experiment_files(folder: Path, notes: list[str]) -> list[Path]:
    """Return the files of trials, if the folder is a survey's download, or else its answers."""
    home = folder / _SUBFOLDER if (folder / _SUBFOLDER).is_dir() else folder
    files = [file for file in paths_in(home) if _FILE_NAME.fullmatch(file.name)]
    if files and (home != folder or len(files) < len(paths_in(home))):
        notes.append(
            f"Of PsyToolkit's download, only files with names such as {files[0].name} hold trials."
        )
    if not files and (folder / _SURVEY).is_file() and (folder / "data_times.csv").is_file():
        notes.append(f"Of PsyToolkit's download, only the survey's answers in {_SURVEY} are read.")
        return [folder / _SURVEY]
    return files


def parse(file: Table, text: str) -> Table | None:
    if _FILE_NAME.fullmatch(file.filename):
        return _table(file, text)
    is_renamed = file.filename.lower().endswith(".txt") and _looks_like_trials(text)
    return _table(file, text) if is_renamed else None


def with_the_others(tables: list[Table], reader: Reader) -> list[Table]:
    """Read the other files of a folder as its PsyToolkit files were, if they have their shape.

    The file of someone who gave few answers does not show its program by itself.
    """
    widths = {len(table.columns) for table in tables if table.program == PSYTOOLKIT}

    def parse_alike(file: Table, text: str) -> Table | None:
        found = {len(_cells(line)) for line in lines_of(file, text) if line.strip()}
        return _table(file, text) if len(found) == 1 and found <= widths else None

    return [
        reader.read(table.path, parsers=(parse_alike,))
        if widths and not table.program and table.path and table.path.suffix.lower() == ".txt"
        else table
        for table in tables
    ]


def _table(file: Table, text: str) -> Table:
    named = _FILE_NAME.fullmatch(file.filename)
    about = named.groupdict() if named else {}
    rows = {row: _cells(line) for row, line in enumerate(lines_of(file, text), 1) if line.strip()}
    records = [
        {f"column_{place}": cell for place, cell in enumerate(cells, 1)} | about
        for cells in rows.values()
    ]
    notes = []
    if len(widths := sorted({len(cells) for cells in rows.values()})) > 1:
        notes.append(
            f"Some files have rows of {listing(widths, last='or')} cells. Check that a column "
            f"means the same in all rows, or choose among them with {option('where')}."
        )
    return table_of(file, PSYTOOLKIT, records, list(rows), notes)


def _cells(line: str) -> list[str]:
    return [clean(in_quotes or bare) for in_quotes, bare in _CELL.findall(line)]


def _looks_like_trials(text: str) -> bool:
    """Return whether a file that was renamed has no header, and a status and a time in each row."""
    sample = text[:_SAMPLE_CHARACTERS]
    lines = sample.splitlines()[: -1 if len(text) > len(sample) else None]
    rows = [_cells(line) for line in lines if line.strip()]
    if "\t" in sample or len(rows) < _FEWEST_TRIALS or len({len(row) for row in rows}) > 1:
        return False
    columns = list(zip(*rows, strict=True))
    has_marks = any(_is_status(cells) or set(cells) <= {"0", "1"} for cells in columns)
    return len(columns) > 2 and has_marks and any(map(_is_time, columns))


def _is_status(cells: tuple[str, ...]) -> bool:
    return set(cells) <= _STATUSES.keys() and cells.count("1") > len(cells) / 2


def _is_time(cells: tuple[str, ...]) -> bool:
    if not all(cell.isdecimal() and len(cell) < 7 for cell in cells):
        return False
    return median(map(int, cells)) >= 150 and len(set(cells)) > min(len(cells) / 2, 20)


def read(table: Table, request: Request) -> Export | None:
    if table.program != PSYTOOLKIT:
        return None
    own_columns = [name for name in table.columns if name.startswith("column_")]
    export = Export(replace(table, cells=table.cells.copy()), PSYTOOLKIT)
    export.bookkeeping, export.rt_unit = ["experiment"], "ms"
    export.doubts = _doubts(table, request, own_columns)
    export.practice = _practice(table, request)
    _read_statuses(export, request)
    if "participant" in table.cells:
        export.roles["participant"] = ["participant"]
        _join_survey(export)
        if not export.doubts.keys() & {"rt", "correct"}:
            _refuse_several_experiments(table, request)
    return export


def _doubts(table: Table, request: Request, columns: list[str]) -> dict[str, str]:
    """Return a refusal for each role that the user has yet to name, with a sample of the file."""
    cells = {name: tuple(table.cells[name]) for name in columns}
    samples = [f"{name} ({', '.join(list(dict.fromkeys(cells[name]))[:4])})" for name in columns]
    times = [name for name in columns if _is_time(cells[name])]
    statuses = [name for name in columns if _is_status(cells[name])]
    likely_rt = times[0] if len(times) == 1 else "COLUMN"
    likely_status = statuses[0] if len(statuses) == 1 else "COLUMN"
    example = option("columns", f"rt={likely_rt},correct={likely_status},item=COLUMN")
    roles = ["item"]
    if {"rt", "correct", "rating"}.isdisjoint(request.columns):
        roles.insert(0, "rt")
    elif "rt" in request.columns and {"correct", "rating"}.isdisjoint(request.columns):
        roles.insert(0, "correct")  # only the status tells a time-out from a slow answer
    return {
        role: (
            f"PsyToolkit does not name its columns, so say which of them is {role}. The line "
            f'"save" in your script gives their order. In {table.name} they are '
            f"{listing(samples, 30)}. Name them as in {example}, where correct is the STATUS, and "
            f"the conditions with {option('factors', 'COLUMN')}. Write none for a role that has "
            "no column."
        )
        for role in roles
    }


def _practice(table: Table, request: Request) -> pd.Series:
    """Return the rows whose block, or experiment, has a name such as practice or training."""
    is_practice = pd.Series(False, table.cells.index)
    used = set(map(name_key, [*request.filtered, *request.factors, *request.columns.values()]))
    for name in table.columns:
        values = table.cells[name].unique()
        if name not in used and len(values) <= _MOST_BLOCKS:
            is_practice |= table.cells[name].isin(list(filter(names_practice, values)))
    return is_practice


def _read_statuses(export: Export, request: Request) -> None:
    """Put the statuses of the column that the user named into words."""
    cells = export.table.cells
    widths = (cells != "").sum(axis=1)
    is_usual = widths == widths.mode()[0]  # another line "save" may put anything in that column
    for part in request.columns.get("correct", "").split("+"):
        name = export.table.find(part)
        if not name:
            continue
        is_status = cells[name].isin([*_STATUSES, ""])
        if is_status[is_usual].all():
            rows = is_status.groupby(widths).transform("all")
            cells[name] = cells[name].mask(rows, cells[name].map(_STATUSES | {"": ""}))
            if export.no_response is None:
                export.no_response = cells[name] == "timeout"
            export.notes.append(
                f'PsyToolkit\'s status in "{name}" was read as 1 for correct, 2 for wrong and 3 '
                "for timeout."
            )


def _refuse_several_experiments(table: Table, request: Request) -> None:
    """Refuse to pool two experiments unasked, since their columns need not mean the same."""
    if request.filters("experiment") or "experiment" in map(name_key, request.factors):
        return
    names = _experiments_in(table.folder.absolute(), table.folder.stat().st_mtime_ns)
    if len(names) > 1:
        raise OptsegError(
            f"{table.folder} has files of several experiments: {listing(map(quoted, names))}. "
            f"Choose with {option('where', f'experiment={names[0]}')}, or compare them with "
            f"{option('factors', 'experiment')}."
        )


@lru_cache(4)
def _experiments_in(folder: Path, changed: int) -> list[str]:
    """Return the experiments of a folder's files. `changed` keeps the cache up to date."""
    matches = filter(None, (_FILE_NAME.fullmatch(file.name) for file in paths_in(folder)))
    return sorted({found["experiment"] for found in matches})


def _join_survey(export: Export) -> None:
    """Give each trial its person's answers in the survey, if data.csv is there."""
    table, folder = export.table, export.table.folder.absolute()
    path = (folder.parent if folder.name == _SUBFOLDER else folder) / _SURVEY
    if not path.is_file():
        return
    try:
        people = _survey(path, path.stat().st_mtime_ns)
    except OptsegError as error:
        export.notes.append(f"The survey's answers were not read. {error}")
        return
    person = table.cells["participant"].iloc[0]
    if person not in people:
        export.notes.append(f"{_SURVEY} has no row for {table.name}.")
        return
    answers = {name: cell for name, cell in people[person].items() if not table.find(name)}
    joined = pd.DataFrame(answers, table.cells.index, dtype=object)
    table.cells = pd.concat([table.cells, joined], axis=1)
    export.notes.append(f"The trials have {counted(len(answers), 'column')} from {_SURVEY} too.")


@lru_cache(4)
def _survey(path: Path, changed: int) -> dict[str, dict[str, str]]:
    """Return each person's answers. `changed` keeps the cache up to date."""
    table = read_table(path, Hints(names_may_repeat=True, holds_items=False))
    files = table.text(table.column("participant"))
    people = files.str.removeprefix("s.").str.removesuffix(".txt")
    return dict(zip(people, table.texts().to_dict("records"), strict=True))
