"""An unpacked JATOS Results Archive, which has a folder for each run and each of its components."""

from dataclasses import replace
from pathlib import Path

import pandas as pd

from optseg.analysis.responses.programs.common.cells import with_columns
from optseg.core.errors import listing
from optseg.files.listings import paths_in
from optseg.files.tables import Table

RUN_ID_COLUMN = "study_result_id"
_DATA_FILE_PATTERN = "study_result_*/comp-result_*/data.txt"


def data_files(folder: Path, notes: list[str]) -> list[Path]:
    """Return each component's file of results, or no files if the folder is no JATOS archive.

    For an archive, add notes that say so and that name the files which are not read.
    """
    files = paths_in(folder, _DATA_FILE_PATTERN)
    if files:
        notes.append(f"{folder.name} was read as an archive of JATOS, from its files data.txt.")
        names = [file.name for file in paths_in(folder) if file.is_file()]
        if unread := [name for name in names if name != "metadata.json"]:
            notes.append(f"So these files were not read: {listing(unread)}.")
    return files


def distinct_file_name(file: Path) -> str:
    """Return a file's name, with its two folders if it is in an archive, where all are data.txt."""
    return "/".join(file.parts[-3:]) if file.match(_DATA_FILE_PATTERN) else file.name


def with_name_and_run_id(table: Table, file: Path) -> Table:
    """Return a table from an archive with a distinct name, and a column with the id of its run.

    The components of a run share that id. A table from any other file is returned as it is.
    """
    if not file.match(_DATA_FILE_PATTERN):
        return table
    table = replace(table, name=distinct_file_name(file))
    if table.find_first_column([RUN_ID_COLUMN]):
        return table
    run_id = file.parts[-3].removeprefix("study_result_")
    return with_columns(table, {RUN_ID_COLUMN: pd.Series(run_id, table.cells.index)})
