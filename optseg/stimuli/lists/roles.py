"""Which columns of a table of items are its contrasts, and which were matched.

The codebook says so in words, and every later step passes those on: to nonwords, and to a study.
"""

import re
from typing import NamedTuple

from optseg.files import codebook
from optseg.files.result import Result
from optseg.files.tables import Table, name_key

# In a codebook, the meaning of a contrast's column starts with the first of these, and that of a
# matched feature ends with the second.
LEVEL_OF_PREFIX = "The item's level of "
MATCHED_SUFFIX = ". The lists are matched on it"
_LABELS_OF_WORDS = ("word", "words", "realword", "real", "w", "yes", "true", "1")
_LABELS_OF_NONWORDS = "nonword nonwords pseudoword pseudohomophone nw no false 0".split()


class ColumnRoles(NamedTuple):
    """The parts that the columns of a table of items play in its design."""

    contrasts: dict[str, str]  # each one's column of levels, by the feature that it divides
    matched: list[str]


def column_roles(table: Table, source: object = None) -> ColumnRoles:
    """Return which columns of a table of items are contrasts, and which were matched.

    `source` is what the table was read from. If that is an unsaved result, it describes the
    columns. Otherwise the codebook beside the table does.
    """
    if isinstance(source, Result) and source.loaded_from is None:
        entries = {name: source.describe_column("items.csv", name) for name in table.columns}
    else:
        entries = {name: codebook.input_column_description(table, name) for name in table.columns}
    meanings = {name: entry.meaning for name, entry in entries.items() if entry}
    matched = codebook.matched_features_without_codebook(table)
    if matched is None:
        matched = [name for name, meaning in meanings.items() if meaning.endswith(MATCHED_SUFFIX)]
    return ColumnRoles(
        contrasts=_contrast_columns(table, meanings),
        matched=[name for name in matched if name in table.columns],
    )


def _contrast_columns(table: Table, meanings: dict[str, str]) -> dict[str, str]:
    """Return each contrast's column of levels, by its feature, given the columns' meanings.

    Two or more contrasts have columns such as "frequency_level". A single one has "condition".
    """
    contrasts = {name.removesuffix("_level"): name for name in meanings if name.endswith("_level")}
    condition = table.find_column("condition")
    if len(contrasts) >= 2 or not condition:
        return contrasts
    meaning = meanings.get(condition, "")
    if meaning.startswith(LEVEL_OF_PREFIX):
        return {meaning.removeprefix(LEVEL_OF_PREFIX): condition}
    return {condition: condition}


def lexicality_of(text: str) -> str:
    """Return "word" or "nonword" for a label such as "Real word", "NW" or "0", and otherwise ""."""
    key = re.sub(r"[ _.-]", "", name_key(text))
    if key in _LABELS_OF_WORDS:
        return "word"
    return "nonword" if key in _LABELS_OF_NONWORDS else ""
