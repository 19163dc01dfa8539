"""Finding and reading picture files."""
