"""What the columns of a table mean: their roles, and their levels and ranges."""
