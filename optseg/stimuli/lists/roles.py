"""Which columns of a table of items are its contrasts, and which were matched.

The codebook says so in words, and every later step passes those on: to nonwords, and to a study.
"""

import re
from typing import NamedTuple

from optseg.files import codebook, manifest
from optseg.files.result import Result
from optseg.files.tables import Table, name_key, read_table

LEVEL_OF, MATCHED = "The item's level of ", ". The lists are matched on it"
_WORDS = ("word", "words", "realword", "real", "w", "yes", "true", "1")
_NONWORDS = ("nonword", "nonwords", "pseudoword", "pseudohomophone", "nw", "no", "false", "0")


class Roles(NamedTuple):
    contrasts: dict[str, str]  # each one's column of levels, by the feature that it divides
    matched: list[str]


def roles_of(table: Table, source: object = None) -> Roles:
    """`source` is what the table was read from."""
    if isinstance(source, Result) and source.loaded_from is None:
        about = {name: source.describe("items.csv", name) for name in table.columns}
    else:
        about = {name: codebook.own_column(table, name) for name in table.columns}
    meanings = {name: column.meaning for name, column in about.items() if column}
    matched = [name for name, meaning in meanings.items() if meaning.endswith(MATCHED)]
    contrasts = {name.removesuffix("_level"): name for name in meanings if name.endswith("_level")}
    if len(contrasts) < 2 and (column := table.find("condition")):
        said = meanings.get(column, "")
        contrasts = {said.removeprefix(LEVEL_OF) if said.startswith(LEVEL_OF) else column: column}
    is_older = table.path is not None and not (table.folder / codebook.NAME).is_file()
    if is_older and manifest.kind_of(table.folder) == "lists":
        balance = read_table(table.folder / "balance.csv").cells
        matched = list(balance["feature"][balance["role"] == "matched"].unique())
    return Roles(contrasts, [name for name in matched if name in table.columns])


def lexicality_of(text: str) -> str:
    """ "word" or "nonword", however that was typed. Otherwise empty."""
    key = re.sub(r"[ _.-]", "", name_key(text))
    return "word" if key in _WORDS else "nonword" * (key in _NONWORDS)
