"""The packs of the languages that have rules or word lists of their own, named by their codes."""
