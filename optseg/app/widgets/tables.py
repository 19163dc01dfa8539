"""Tables and pictures, shown as text and as small copies."""

from pathlib import Path
from typing import Any
from urllib.parse import urlencode

import pandas as pd
from nicegui import ui

from optseg.analysis.responses import programs
from optseg.analysis.responses.folders import list_response_files
from optseg.analysis.responses.programs.common.export import ExportOptions
from optseg.app import project
from optseg.app.widgets.frame import quiet_label
from optseg.app.widgets.messages import Message
from optseg.core.errors import counted, listing
from optseg.files.listings import paths_in
from optseg.files.pictures.folder import is_picture, locate_picture
from optseg.files.report.decimals import round_for_display
from optseg.files.tables import ReadOptions, Table, read_table

N_PREVIEW_ROWS = 5
N_PREVIEW_PICTURES = 8
MAX_COLUMNS = 60


def rows_for_browser(table: pd.DataFrame) -> list[dict[str, Any]]:
    """Return a table's rows as dictionaries for JSON, with rounded numbers and None for no value.

    A row has its number under "key", and its cells under "c0", "c1" and so on, since the columns'
    names may be any text.
    """
    cells = table.iloc[:, :MAX_COLUMNS].copy()
    for position, dtype in enumerate(cells.dtypes):
        if pd.api.types.is_float_dtype(dtype):
            cells.isetitem(position, round_for_display(cells.iloc[:, position]))
    cells = cells.replace([float("inf"), -float("inf")], None)
    rows = cells.astype(object).where(cells.notna(), None).to_numpy().tolist()
    return [
        {"key": number} | {f"c{position}": cell for position, cell in enumerate(row)}
        for number, row in enumerate(rows)
    ]


def show_table(table: pd.DataFrame, rows_per_page: int = 0) -> ui.table:
    """Add a sortable table to the page, and return it. With 0 `rows_per_page`, it has no pages."""
    columns = [
        {
            "name": f"c{position}",
            "field": f"c{position}",
            "label": str(name),
            "sortable": True,
            "align": "right" if pd.api.types.is_numeric_dtype(dtype) else "left",
        }
        for position, (name, dtype) in enumerate(table.dtypes.iloc[:MAX_COLUMNS].items())
    ]
    element = ui.table(
        rows=rows_for_browser(table),
        columns=columns,
        row_key="key",
        pagination=rows_per_page or None,
    )
    return element.props("flat bordered dense").classes("w-full")


def thumbnail_address(folder: Path, picture_name: str) -> str:
    """Return the relative address of a small copy of a picture that a table in `folder` names."""
    path = locate_picture(folder, picture_name).resolve().relative_to(project.root())
    return "thumbnail?" + urlencode({"name": path.as_posix()})


def read_preview_table(
    name: str, sheets: list[str], encoding: str | None = None, holds_responses: bool = False
) -> Table | None:
    """Read the table that previews a file or folder of the project, or return None if it has none.

    Of a study or a folder of responses, that is the first file. With `holds_responses`, another
    program's export is converted as a step would convert it.
    """
    kind = project.kind_of(name)
    path = project.path_of(name)
    if kind in ("study", "simulated"):
        pattern = "data/participant*" if kind == "study" else "participant*"
        first_file = next(path.glob(pattern), None)
        return None if first_file is None else read_table(first_file)
    if kind in ("analysis", "sounds"):
        return None
    if path.is_dir() and not kind and not _has_pictures(path):
        path = next(iter(list_response_files(path, [])), path)
    parsers = programs.PARSERS if holds_responses else ()
    options = ReadOptions(
        sheets=tuple(sheets), names_may_repeat=True, encoding=encoding, parsers=parsers
    )
    table = read_table(path, options)
    # The form offers the columns that the step will see, which a program's reader may have made.
    return programs.read_export(table, ExportOptions()).table if holds_responses else table


def _has_pictures(folder: Path) -> bool:
    """Return whether a folder, or any folder within it, has a picture."""
    return any(is_picture(str(path)) for path in paths_in(folder, "**/*"))


def show_input_preview(table: Table) -> None:
    """Show how a file was read, so that a mistake shows before anything is made from it."""
    size = f"{counted(len(table.cells), 'row')} and {counted(len(table.columns), 'column')}"
    description = f"{table.name}: {size}"
    if len(table.sheets) > 1:
        description += f", from the sheet {table.sheet}"
    description += "."
    if other_sheets := [sheet for sheet in table.sheets if sheet != table.sheet]:
        description += f" Its other sheets are {listing(other_sheets)}."
    quiet_label(description)
    for note in table.notes:
        Message("note", note)
    first_cell = table.cells.iat[0, 0]
    if is_picture(str(first_cell)) and locate_picture(table.folder, first_cell).is_file():
        _show_some_pictures(table)
    show_table(table.cells.head(N_PREVIEW_ROWS).astype(str))


def _show_some_pictures(table: Table) -> None:
    """Show thumbnails of evenly spaced pictures from the table's first column."""
    stride = max(1, len(table.cells) // N_PREVIEW_PICTURES)
    with ui.row().classes("gap-1"):
        for name in table.cells.iloc[::stride, 0][:N_PREVIEW_PICTURES]:
            picture = ui.element("img").classes("thumbnail")
            picture.props.update(src=thumbnail_address(table.folder, name), alt=name)
