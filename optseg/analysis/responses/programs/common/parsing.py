"""What the parsers of files that are no ordinary tables have in common."""

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from optseg.files.tables import Table
from optseg.files.tables.parsing.assemble import EmptyTableError
from optseg.files.tables.rows import check_shape


def split_lines(file: Table, text: str) -> list[str]:
    """Return a file's lines as an editor counts them. Refuse a file with too many.

    `str.splitlines` would also split at U+2028.
    """
    text = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    check_shape(file.name, text.count("\n"), 1)
    return text.split("\n")


def table_from_records(
    file: Table,
    program: str,
    records: list[dict[str, str]],
    file_rows: list[int],
    notes: Sequence[str] = (),
) -> Table:
    """Return a table with a row for each record, and a column for each key that any record has.

    `file_rows` has each record's line number, and becomes the index. Raise EmptyTableError if there
    is no record.
    """
    if not records:
        raise EmptyTableError(f"{file.name} is a file of {program} that holds no answers.")
    names = list(dict.fromkeys(name for record in records for name in record))
    check_shape(file.name, len(records) + 1, len(names))
    columns = {name: [record.get(name, "") for record in records] for name in names}
    cells = pd.DataFrame(columns, index=file_rows, columns=pd.Index(names, object), dtype=object)
    # All of these programs write a decimal point, and with this delimiter 1.234 is read so.
    return replace(file, cells=cells, program=program, delimiter=",", notes=[*file.notes, *notes])
