"""An unpacked JATOS Results Archive, which has a folder for each run and each of its components."""

from dataclasses import replace
from pathlib import Path

import pandas as pd

from optseg.analysis.responses.programs.cells import with_columns
from optseg.core.errors import listing
from optseg.files.listings import paths_in
from optseg.files.tables import Table

RUN_ID = "study_result_id"
_DATA = "study_result_*/comp-result_*/data.txt"


def data_files(folder: Path, notes: list[str]) -> list[Path]:
    """Return each component's file of results, or nothing if the folder is no such archive."""
    files = paths_in(folder, _DATA)
    if files:
        notes.append(f"{folder.name} was read as an archive of JATOS, from its files data.txt.")
        names = [file.name for file in paths_in(folder) if file.is_file()]
        if unread := [name for name in names if name != "metadata.json"]:
            notes.append(f"So these files were not read: {listing(unread)}.")
    return files


def name_of(file: Path) -> str:
    """Return a name that tells a file from the others. In an archive, all are called data.txt."""
    return "/".join(file.parts[-3:]) if file.match(_DATA) else file.name


def with_run(table: Table, file: Path) -> Table:
    """Give a table from an archive its own name, and the id that its run's components share."""
    if not file.match(_DATA):
        return table
    table = replace(table, name=name_of(file))
    if table.find_first([RUN_ID]):
        return table
    run = file.parts[-3].removeprefix("study_result_")
    return with_columns(table, {RUN_ID: pd.Series(run, table.cells.index)})
