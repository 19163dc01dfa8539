"""Where the header of a table is, and whether the table has one at all."""
