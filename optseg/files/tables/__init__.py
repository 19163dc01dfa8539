"""The one reader and the one writer of users' tables.

In this package, a parser's argument `name` is what its messages call the file.
"""

from optseg.files.tables.names import name_key
from optseg.files.tables.read import TableLike, read_stored_copy, read_table
from optseg.files.tables.read_options import ReadOptions
from optseg.files.tables.reader import Reader
from optseg.files.tables.table import Table
from optseg.files.tables.write import store_copy, write_table

__all__ = [
    "ReadOptions",
    "Reader",
    "Table",
    "TableLike",
    "name_key",
    "read_stored_copy",
    "read_table",
    "store_copy",
    "write_table",
]
