"""Tables and pictures, shown as text and as small copies."""

from pathlib import Path
from typing import Any
from urllib.parse import urlencode

import pandas as pd
from nicegui import ui

from optseg.analysis.responses import programs
from optseg.analysis.responses.folders import files_in
from optseg.analysis.responses.programs.export import Request
from optseg.app import project
from optseg.app.widgets.frame import Message
from optseg.core.errors import counted, listing
from optseg.files.listings import paths_in
from optseg.files.pictures.folder import is_picture, locate
from optseg.files.report.decimals import rounded
from optseg.files.tables import Hints, Table, read_table

FIRST_ROWS, MOST_COLUMNS = 5, 60


def rows_of(table: pd.DataFrame) -> list[dict[str, Any]]:
    """By the columns' places, since their names may be any text."""
    cells = table.iloc[:, :MOST_COLUMNS].copy()
    for place, kind in enumerate(cells.dtypes):
        if pd.api.types.is_float_dtype(kind):
            cells.isetitem(place, rounded(cells.iloc[:, place]))
    cells = cells.replace([float("inf"), -float("inf")], None)
    lists = cells.astype(object).where(cells.notna(), None).to_numpy().tolist()
    return [{"key": n} | {f"c{at}": c for at, c in enumerate(own)} for n, own in enumerate(lists)]


def show_table(table: pd.DataFrame, page: int = 0) -> ui.table:
    columns = [
        {"name": f"c{at}", "field": f"c{at}", "label": str(name), "sortable": True}
        | {"align": "right" if pd.api.types.is_numeric_dtype(kind) else "left"}
        for at, (name, kind) in enumerate(table.dtypes.iloc[:MOST_COLUMNS].items())
    ]
    shown = ui.table(rows=rows_of(table), columns=columns, row_key="key", pagination=page or None)
    return shown.props("flat bordered dense").classes("w-full")


def thumbnail_of(folder: Path, name: str) -> str:
    path = locate(folder, name).resolve().relative_to(project.root())
    return "thumbnail?" + urlencode({"name": path.as_posix()})


def first_table(
    name: str, sheets: list[str], encoding: str | None = None, holds_responses: bool = False
) -> Table | None:
    """Of a folder of responses, the first file. None if it has no table to show."""
    kind, path = project.kind_of(name), project.path_of(name)
    if kind in ("study", "simulated"):
        first = next(path.glob("data/participant*" if kind == "study" else "participant*"), None)
        return None if first is None else read_table(first)
    if kind in ("analysis", "sounds"):
        return None
    if path.is_dir() and not kind and not any(map(is_picture, map(str, paths_in(path, "**/*")))):
        path = next(iter(files_in(path, [])), path)
    parsers = programs.PARSERS if holds_responses else ()
    hints = Hints(tuple(sheets), names_may_repeat=True, encoding=encoding, parsers=parsers)
    table = read_table(path, hints)
    # The form offers the columns that the step will see, which a program's reader may have made.
    return programs.read_export(table, Request()).table if holds_responses else table


def show_reading(table: Table) -> None:
    """How a file was read, so that a mistake shows before anything is made from it."""
    sheet = f", from the sheet {table.sheet}" * (len(table.sheets) > 1)
    others = [own for own in table.sheets if own != table.sheet]
    ui.label(
        f"{table.name}: {counted(len(table.cells), 'row')} and "
        f"{counted(len(table.columns), 'column')}{sheet}."
        + f" Its other sheets are {listing(others)}."
        * bool(others)
    ).classes("quiet")
    for note in table.notes:
        Message("note", note)
    if (
        is_picture(str(table.cells.iat[0, 0]))
        and locate(table.folder, table.cells.iat[0, 0]).is_file()
    ):
        with ui.row().classes("gap-1"):
            for name in table.cells.iloc[:: max(1, len(table.cells) // 8), 0][:8]:
                picture = ui.element("img").classes("thumbnail")
                picture.props.update(src=thumbnail_of(table.folder, name), alt=name)
    show_table(table.cells.head(FIRST_ROWS).astype(str))
