"""The items and their scores: reading them, and dividing them into kinds, families and samples."""
