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

from optseg.analysis.responses.practice import is_practice_name
from optseg.analysis.responses.programs.common.export import Export, ExportOptions
from optseg.analysis.responses.programs.common.parsing import split_lines, table_from_records
from optseg.core.errors import OptsegError, counted, listing, quoted
from optseg.core.option_names import option
from optseg.files.listings import paths_in
from optseg.files.tables import Reader, ReadOptions, Table, name_key, read_table
from optseg.files.tables.rows import clean_cell

PSYTOOLKIT = "PsyToolkit"
_TRIAL_FILE_NAME = re.compile(
    r"(?P<experiment>.+)\.\d{4}-\d\d-\d\d-\d{4}\.data\.(?P<participant>[0-9a-f-]{36}).*\.txt"
)
_CELL = re.compile(r'"([^"]*)"|(\S+)')
_STATUS_WORDS = {"1": "correct", "2": "wrong", "3": "timeout"}
_SURVEY_FILE = "data.csv"
_TRIALS_FOLDER = "experiment_data"
_MIN_TRIALS_TO_RECOGNISE = 8
_SAMPLE_CHARACTERS = 20_000
_MAX_BLOCK_NAMES = 6  # A column with more distinct values does not name blocks.


def experiment_files(folder: Path, notes: list[str]) -> list[Path]:
    """Return the files of trials in a PsyToolkit download, or data.csv if it is only a survey.

    Any other folder gives no files. If some files are left unread, a note says so.
    """
    trials_folder = folder / _TRIALS_FOLDER if (folder / _TRIALS_FOLDER).is_dir() else folder
    paths = paths_in(trials_folder)
    files = [path for path in paths if _TRIAL_FILE_NAME.fullmatch(path.name)]
    if files and (trials_folder != folder or len(files) < len(paths)):
        notes.append(
            f"Of PsyToolkit's download, only files with names such as {files[0].name} hold trials."
        )
    if not files and (folder / _SURVEY_FILE).is_file() and (folder / "data_times.csv").is_file():
        notes.append(
            f"Of PsyToolkit's download, only the survey's answers in {_SURVEY_FILE} are read."
        )
        return [folder / _SURVEY_FILE]
    return files


def parse(file: Table, text: str) -> Table | None:
    """Parse a file of PsyToolkit's trials, known by its name or its shape, or else return None."""
    if _TRIAL_FILE_NAME.fullmatch(file.filename):
        return _parse_trials(file, text)
    is_renamed = file.filename.lower().endswith(".txt") and _has_shape_of_trials(text)
    return _parse_trials(file, text) if is_renamed else None


def reread_similar_files(tables: list[Table], reader: Reader) -> list[Table]:
    """Return a folder's tables, after reading unrecognised .txt files again as PsyToolkit's.

    A file counts as PsyToolkit's if all its rows are as wide as one that was recognised. The file
    of someone who gave few answers does not show its program by itself.
    """
    recognised_widths = {len(table.columns) for table in tables if table.program == PSYTOOLKIT}
    if not recognised_widths:
        return tables

    def parse_if_same_width(file: Table, text: str) -> Table | None:
        """Parse a file as PsyToolkit's if its rows have one recognised width, or return None."""
        widths = {len(_split_cells(line)) for line in split_lines(file, text) if line.strip()}
        is_similar = len(widths) == 1 and widths <= recognised_widths
        return _parse_trials(file, text) if is_similar else None

    return [
        reader.read(table.path, parsers=(parse_if_same_width,))
        if not table.program and table.path and table.path.suffix.lower() == ".txt"
        else table
        for table in tables
    ]


def _parse_trials(file: Table, text: str) -> Table:
    """Return a file's trials in column_1, column_2 and so on.

    If the file has its original name, the experiment and participant from that become columns too.
    """
    name_match = _TRIAL_FILE_NAME.fullmatch(file.filename)
    from_name = name_match.groupdict() if name_match else {}
    lines = enumerate(split_lines(file, text), 1)
    cells_by_row = {row: _split_cells(line) for row, line in lines if line.strip()}
    records = [
        {f"column_{number}": cell for number, cell in enumerate(cells, 1)} | from_name
        for cells in cells_by_row.values()
    ]
    widths = sorted({len(cells) for cells in cells_by_row.values()})
    notes = []
    if len(widths) > 1:
        notes.append(
            f"Some files have rows of {listing(widths, conjunction='or')} cells. Check that a "
            f"column means the same in all rows, or choose among them with {option('where')}."
        )
    return table_from_records(file, PSYTOOLKIT, records, list(cells_by_row), notes)


def _split_cells(line: str) -> list[str]:
    """Split a line at its spaces, but keep text between double quotation marks as one cell."""
    return [clean_cell(in_quotes or bare) for in_quotes, bare in _CELL.findall(line)]


def _has_shape_of_trials(text: str) -> bool:
    """Return whether a text has no header or tabs, and an accuracy and a time in each row."""
    sample = text[:_SAMPLE_CHARACTERS]
    lines = sample.splitlines()
    if len(text) > len(sample):
        lines = lines[:-1]  # The last one may be cut short.
    rows = [_split_cells(line) for line in lines if line.strip()]
    has_uneven_rows = len({len(row) for row in rows}) > 1
    if "\t" in sample or len(rows) < _MIN_TRIALS_TO_RECOGNISE or has_uneven_rows:
        return False
    columns = list(zip(*rows, strict=True))
    has_accuracy = any(_is_status_column(cells) or set(cells) <= {"0", "1"} for cells in columns)
    return len(columns) > 2 and has_accuracy and any(map(_is_time_column, columns))


def _is_status_column(cells: tuple[str, ...]) -> bool:
    """Return whether the cells are all status codes (1, 2 or 3), and mostly 1 for correct."""
    return set(cells) <= _STATUS_WORDS.keys() and cells.count("1") > len(cells) / 2


def _is_time_column(cells: tuple[str, ...]) -> bool:
    """Return whether the cells look like times in ms: varied whole numbers, mostly 150 or more."""
    if not all(cell.isdecimal() and len(cell) < 7 for cell in cells):
        return False
    return median(map(int, cells)) >= 150 and len(set(cells)) > min(len(cells) / 2, 20)


def read(table: Table, options: ExportOptions) -> Export | None:
    """Read a table that `parse` made from a file of PsyToolkit, or return None for any other."""
    if table.program != PSYTOOLKIT:
        return None
    export = Export(
        replace(table, cells=table.cells.copy()),
        PSYTOOLKIT,
        ambiguous_roles=_refusals_for_unnamed_roles(table, options),
        is_practice=_practice_rows(table, options),
        rt_unit="ms",
        bookkeeping_columns=["experiment"],
    )
    _translate_statuses(export, options)
    if "participant" in table.cells:
        export.roles["participant"] = ["participant"]
        _join_survey_answers(export)
        if not export.ambiguous_roles.keys() & {"rt", "correct"}:
            _refuse_several_experiments(table, options)
    return export


def _refusals_for_unnamed_roles(table: Table, options: ExportOptions) -> dict[str, str]:
    """Return a refusal for each role that the user may have yet to name, with a sample of the file.

    There is always one for the item, which applies only if a step finds no column for that.
    """
    columns = {
        name: tuple(table.cells[name]) for name in table.columns if name.startswith("column_")
    }
    samples = []
    for name, cells in columns.items():
        first_values = list(dict.fromkeys(cells))[:4]
        samples.append(f"{name} ({', '.join(first_values)})")
    time_columns = [name for name, cells in columns.items() if _is_time_column(cells)]
    status_columns = [name for name, cells in columns.items() if _is_status_column(cells)]
    likely_rt = time_columns[0] if len(time_columns) == 1 else "COLUMN"
    likely_status = status_columns[0] if len(status_columns) == 1 else "COLUMN"
    example = option("columns", f"rt={likely_rt},correct={likely_status},item=COLUMN")
    if options.has_any_role("correct", "rating"):
        roles = ["item"]
    elif "rt" in options.columns:
        roles = ["correct", "item"]  # Only the status tells a time-out from a slow answer.
    else:
        roles = ["rt", "item"]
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


def _practice_rows(table: Table, options: ExportOptions) -> pd.Series:
    """Return whether each row's block, or experiment, has a name such as practice or training.

    Columns that the user's options name are not looked at.
    """
    is_practice = pd.Series(False, table.cells.index)
    named_columns = [*options.where_columns, *options.factors, *options.columns.values()]
    named_keys = set(map(name_key, named_columns))
    for column in table.columns:
        values = table.cells[column].unique()
        if column not in named_keys and len(values) <= _MAX_BLOCK_NAMES:
            is_practice |= table.cells[column].isin(list(filter(is_practice_name, values)))
    return is_practice


def _translate_statuses(export: Export, options: ExportOptions) -> None:
    """Turn 1, 2 and 3 into correct, wrong and timeout, in the user's column for `correct`.

    The time-outs are marked as having no response. A column with other values is left as it is.
    """
    cells = export.table.cells
    row_widths = (cells != "").sum(axis=1)
    # Another line "save" in the script may put anything in that column.
    has_usual_width = row_widths == row_widths.mode()[0]
    for name in options.columns.get("correct", "").split("+"):
        column = export.table.find_column(name)
        if not column:
            continue
        is_status = cells[column].isin([*_STATUS_WORDS, ""])
        if is_status[has_usual_width].all():
            rows = is_status.groupby(row_widths).transform("all")
            cells[column] = cells[column].mask(rows, cells[column].map(_STATUS_WORDS | {"": ""}))
            if export.is_unanswered is None:
                export.is_unanswered = cells[column] == "timeout"
            export.notes.append(
                f'PsyToolkit\'s status in "{column}" was read as 1 for correct, 2 for wrong and 3 '
                "for timeout."
            )


def _refuse_several_experiments(table: Table, options: ExportOptions) -> None:
    """Refuse a folder with several experiments, unless the user chooses one or compares them.

    Their columns need not mean the same.
    """
    if options.is_filtered("experiment") or options.is_factor("experiment"):
        return
    names = _experiment_names(table.folder.absolute(), table.folder.stat().st_mtime_ns)
    if len(names) > 1:
        raise OptsegError(
            f"{table.folder} has files of several experiments: {listing(map(quoted, names))}. "
            f"Choose with {option('where', f'experiment={names[0]}')}, or compare them with "
            f"{option('factors', 'experiment')}."
        )


@lru_cache(4)
def _experiment_names(folder: Path, modified_ns: int) -> list[str]:
    """Return the experiments that a folder's file names show. `modified_ns` only keys the cache."""
    matches = (_TRIAL_FILE_NAME.fullmatch(file.name) for file in paths_in(folder))
    return sorted({match["experiment"] for match in matches if match})


def _join_survey_answers(export: Export) -> None:
    """Give each trial its person's answers in the survey as new columns, if data.csv is there."""
    table = export.table
    folder = table.folder.absolute()
    download_folder = folder.parent if folder.name == _TRIALS_FOLDER else folder
    path = download_folder / _SURVEY_FILE
    if not path.is_file():
        return
    try:
        answers_by_person = _read_survey(path, path.stat().st_mtime_ns)
    except OptsegError as error:
        export.notes.append(f"The survey's answers were not read. {error}")
        return
    person = table.cells["participant"].iloc[0]
    if person not in answers_by_person:
        export.notes.append(f"{_SURVEY_FILE} has no row for {table.name}.")
        return
    answers = {
        question: answer
        for question, answer in answers_by_person[person].items()
        if not table.find_column(question)
    }
    survey_columns = pd.DataFrame(answers, table.cells.index, dtype=object)
    table.cells = pd.concat([table.cells, survey_columns], axis=1)
    export.notes.append(
        f"The trials have {counted(len(answers), 'column')} from {_SURVEY_FILE} too."
    )


@lru_cache(4)
def _read_survey(path: Path, modified_ns: int) -> dict[str, dict[str, str]]:
    """Return each person's answers in data.csv, by question. `modified_ns` only keys the cache."""
    table = read_table(path, ReadOptions(names_may_repeat=True, holds_items=False))
    file_names = table.text(table.require_column("participant"))
    people = file_names.str.removeprefix("s.").str.removesuffix(".txt")
    return dict(zip(people, table.texts().to_dict("records"), strict=True))
