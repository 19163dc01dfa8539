"""The levels in a column of a table of items, such as its conditions or its lists."""

from optseg.files.tables import Table
from optseg.files.tables.columns.labels import Labels, read_labels
from optseg.stimuli.lists.roles import lexicality_of


def item_levels(table: Table, column: str) -> Labels:
    """Return each item's level in a column of categories, with notes on doubtful spellings.

    An "NA" that marks all the nonwords and nothing else counts as missing, and not as a level.
    """
    text = table.text(column)
    lexicality_column = table.find_column("lexicality")
    if lexicality_column is None:
        return read_labels(text)
    is_nonword = table.text(lexicality_column).map(lexicality_of) == "nonword"
    na_marks_nonwords = bool((is_nonword == (text == "NA")).all())
    return read_labels(text, na_is_missing=na_marks_nonwords, keep_case=column != lexicality_column)
