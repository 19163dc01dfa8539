"""The one reader and the one writer of users' tables."""

from optseg.tables.parse import Hints
from optseg.tables.read import Reader, Sheets, TableLike, read_kept, read_table
from optseg.tables.table import Table, name_key
from optseg.tables.write import keep_copy, write_table

__all__ = [
    "Hints",
    "Reader",
    "Sheets",
    "Table",
    "TableLike",
    "keep_copy",
    "name_key",
    "read_kept",
    "read_table",
    "write_table",
]
