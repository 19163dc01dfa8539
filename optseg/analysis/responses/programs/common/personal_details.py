"""Keeping participants' IP addresses, e-mail addresses and locations out of the results."""

import re
from collections.abc import Sequence
from dataclasses import replace

from optseg.analysis.responses.programs.common.export import Export, ExportOptions
from optseg.core.errors import OptsegError, listing
from optseg.files.tables import name_key

# This leaves out a bare "email" or "latitude", which may be words that were rated. Addresses show
# in their cells.
_PERSONAL_COLUMN_NAME = re.compile(
    r"(?i)(ip|e.?mail).?address|location.?(latitude|longitude)"
    r"|recipient.?(first.?name|last.?name|e.?mail)"
)
_EMAIL_OR_IP_ADDRESS = re.compile(
    r"[^@\s]+@[^@\s]+\.\w+|\d{1,3}(\.\d{1,3}){3}|([\da-fA-F]{0,4}:){4,7}\w+"
)
_MAX_CELLS_CHECKED = 20


def remove_personal_details(export: Export, options: ExportOptions) -> None:
    """Remove the columns of IP addresses, e-mail addresses, recipients and locations, with a note.

    A message about a column may quote its cells, so these are removed before anything reads them.
    Refuse such a column if an option names it.
    """
    table = export.table
    personal_columns = [
        column
        for column, cells in zip(table.columns, table.cells.to_numpy().T, strict=True)
        if _PERSONAL_COLUMN_NAME.fullmatch(column) or _has_mostly_addresses(cells[cells != ""])
    ]
    mentioned_keys = options.mentioned_column_keys()
    for column in personal_columns:
        if name_key(column) in mentioned_keys:
            raise OptsegError(
                f'In {table.name}, "{column}" holds personal details, which must not reach the '
                "results. Leave it out of the options, or replace it by a column of codes."
            )
    if personal_columns:
        export.table = replace(table, cells=table.cells.drop(columns=personal_columns))
        export.notes.append(
            f"Not read, as they may hold personal details: {listing(personal_columns)}."
        )


def _has_mostly_addresses(filled_cells: Sequence[object]) -> bool:
    """Return whether over half of a column's first filled cells are e-mail or IP addresses."""
    sample = filled_cells[:_MAX_CELLS_CHECKED]
    n_addresses = sum(_EMAIL_OR_IP_ADDRESS.fullmatch(str(cell)) is not None for cell in sample)
    return n_addresses > len(sample) / 2
