"""The one reader and the one writer of users' tables."""

from optseg.files.tables.names import name_key
from optseg.files.tables.read import TableLike, read_kept, read_table
from optseg.files.tables.read_options import Hints
from optseg.files.tables.reader import Reader
from optseg.files.tables.table import Table
from optseg.files.tables.write import keep_copy, write_table

__all__ = [
    "Hints",
    "Reader",
    "Table",
    "TableLike",
    "keep_copy",
    "name_key",
    "read_kept",
    "read_table",
    "write_table",
]
