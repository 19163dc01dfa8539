"""The one reader and the one writer of users' tables."""

from optseg.tables.read import TableLike, read_table
from optseg.tables.table import Table, name_key
from optseg.tables.write import keep_copy, write_table

__all__ = ["Table", "TableLike", "keep_copy", "name_key", "read_table", "write_table"]
