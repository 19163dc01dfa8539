"""The one reader and the one writer of users' tables."""

from optseg.tables.read import TableLike, read_table
from optseg.tables.table import Table, name_key
from optseg.tables.write import write_table

__all__ = ["Table", "TableLike", "name_key", "read_table", "write_table"]
