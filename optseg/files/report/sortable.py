"""A table of items that the reader of a report can sort."""

import numpy as np
import pandas as pd
from markupsafe import Markup, escape

from optseg.files.report.decimals import decimals_for, number_text
from optseg.files.report.page import SCRIPT, render

# Beyond these, a browser takes seconds to open the page and to sort it.
MOST_ROWS, MOST_COLUMNS, MOST_CELLS = 5000, 40, 60_000


def sortable_table(table: pd.DataFrame, file: str) -> Markup:
    """`file` is where the whole table is saved, for a page that has room for only a part.

    Give it to `render`, as in `items=sortable_table(self.items, "items.csv")`, and write
    `{{ items }}` in the template.
    """
    shown = table.iloc[:, :MOST_COLUMNS]
    n_rows = min(len(table), MOST_ROWS, MOST_CELLS // shown.shape[1])
    shown = shown.iloc[np.linspace(0, len(table) - 1, n_rows).round().astype(int)]
    columns = [column.infer_objects() for _, column in shown.items()]
    is_text = [column.dtype.kind not in "iuf" for column in columns]
    cells = [(_texts if text else _numbers)(c) for c, text in zip(columns, is_text, strict=True)]
    page = render(
        "files/report/sortable.html",
        names=list(zip(shown.columns, is_text, strict=True)),
        rows=[Markup("".join(row)) for row in zip(*cells, strict=True)],
        n_rows=len(table),
        n_columns=table.shape[1],
        file=file,
        script=Markup(SCRIPT),
    )
    return Markup(page)


def _texts(column: pd.Series) -> list[str]:
    texts = ("" if pd.isna(cell) else escape(cell) for cell in column)
    return [f'<td class="text" dir="auto">{text}</td>' for text in texts]


def _numbers(column: pd.Series) -> list[str]:
    """Shown rounded, and sorted by their whole value."""
    values = column.astype(float)
    places = 0 if (values.dropna() % 1 == 0).all() else max(2, decimals_for(values))
    return [
        f'<td data-value="{value!r}">{number_text(value, places)}</td>'
        if np.isfinite(value)
        else "<td></td>"
        for value in values
    ]
