"""A table of items that the reader of a report can sort."""

import numpy as np
import pandas as pd
from markupsafe import Markup, escape

from optseg.files.report.decimals import decimals_for, number_text
from optseg.files.report.page import SORTING_SCRIPT, render_page

# Beyond these, a browser takes seconds to open the page and to sort it.
MAX_ROWS = 5000
MAX_COLUMNS = 40
MAX_CELLS = 60_000


def sortable_table(table: pd.DataFrame, file: str) -> Markup:
    """Return the HTML of a table that is sorted by a click on a heading.

    Of a large table, the page shows rows at even steps, and says that `file` has them all. Give
    the HTML to `render_page`, as in `items=sortable_table(self.items, "items.csv")`, and write
    `{{ items }}` in the template.
    """
    shown = table.iloc[:, :MAX_COLUMNS]
    n_rows = min(len(table), MAX_ROWS, MAX_CELLS // shown.shape[1])
    shown = shown.iloc[np.linspace(0, len(table) - 1, n_rows).round().astype(int)]
    columns = [column.infer_objects() for _, column in shown.items()]
    is_text = [column.dtype.kind not in "iuf" for column in columns]
    cells = [
        _text_cells(column) if holds_text else _number_cells(column)
        for column, holds_text in zip(columns, is_text, strict=True)
    ]
    page = render_page(
        "files/report/sortable.html",
        names=list(zip(shown.columns, is_text, strict=True)),
        rows=[Markup("".join(row)) for row in zip(*cells, strict=True)],
        n_rows=len(table),
        n_columns=table.shape[1],
        file=file,
        script=Markup(SORTING_SCRIPT),
    )
    return Markup(page)


def _text_cells(column: pd.Series) -> list[str]:
    """Return a <td> element for each value in a column, as escaped text."""
    texts = ("" if pd.isna(cell) else escape(cell) for cell in column)
    return [f'<td class="text" dir="auto">{text}</td>' for text in texts]


def _number_cells(column: pd.Series) -> list[str]:
    """Return a <td> element for each number, which shows it rounded and sorts by its full value."""
    values = column.astype(float)
    are_whole = (values.dropna() % 1 == 0).all()
    decimals = 0 if are_whole else max(2, decimals_for(values))
    return [
        f'<td data-value="{value!r}">{number_text(value, decimals)}</td>'
        if np.isfinite(value)
        else "<td></td>"
        for value in values
    ]
