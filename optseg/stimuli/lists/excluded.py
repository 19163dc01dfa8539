"""The items that a user's file excludes."""

import pandas as pd

from optseg.core import numbers
from optseg.core.errors import listing, quoted
from optseg.features.pictures.column import columns_of_files
from optseg.features.pictures.copies import FILE_COLUMN
from optseg.files.tables import Table, name_key
from optseg.languages.norms import bare, folded
from optseg.stimuli.lists.pool import Pool

# Their values, such as "high" and "word", may happen to be items too.
LABELS = {"condition", "category", "pos", "lexicality", "prime_type", "list", "group"}


def exclude(pool: Pool, table: Table) -> None:
    """Leave out the items that the table names, with a note on whatever else it holds."""
    spellings = _spellings(pool.items.ids)
    columns = _columns_to_use(pool, table, spellings)
    names = [name for column in columns for name in table.text(column) if name]
    found = {name: _items_named(name, spellings) for name in names}
    unknown = [name for name, ids in found.items() if not ids]
    if not _named_column(pool, table):  # such a file often has no header
        headings = {column: _items_named(column, spellings) for column in columns}
        found |= headings
        if len(table.columns) > 1 and (items := [name for name, ids in headings.items() if ids]):
            pool.notes.append(
                f"The first row of {table.name} also excludes {listing(map(quoted, items))}."
            )
    is_listed = pool.ids.isin(set().union(*found.values()))
    if pool.items.pictures is not None:
        is_listed, unknown = is_listed | _has_listed_path(pool, table, list(found)), []
    if not is_listed.any():
        pool.notes.append(f"{table.name} names none of the candidates, so it excludes nothing.")
    elif unknown:
        pool.notes.append(
            f"These entries of {table.name} are not among the {pool.noun}s, so they exclude "
            f"nothing: {listing(map(quoted, unknown), 10)}."
        )
    pool.keep(~is_listed, f"not in {table.name}")


def _spellings(ids: pd.Series) -> dict[str, list[str]]:
    """Return the items by how they are written in lower case."""
    spellings: dict[str, list[str]] = {}
    for id in ids:
        spellings.setdefault(folded(id), []).append(id)
        if "ß" in id:  # its capital is SS
            spellings.setdefault(id.upper(), []).append(id)
    return spellings


def _items_named(name: str, spellings: dict[str, list[str]]) -> list[str]:
    """Punctuation around a name counts only if an item has it too."""
    for form in (name, bare(name)):
        if ids := spellings.get(folded(form)) or spellings.get(form):
            return ids
    return []


def _named_column(pool: Pool, table: Table) -> str | None:
    return table.find(pool.items.id) or table.find("word")


def _columns_to_use(pool: Pool, table: Table, spellings: dict[str, list[str]]) -> list[str]:
    """Return the column that is named like the items' own, or else every column of items."""
    named = _named_column(pool, table)
    first = named or table.columns[0]
    if len(table.columns) == 1:
        return [first]
    counts = {}
    for column in table.columns:
        texts = table.text(column).unique()
        if column != first:  # a column of ratings may hold the numbers of items by chance
            texts = [text for text in texts if not numbers.is_number(text)]
        if column == first or name_key(column) not in LABELS:
            counts[column] = sum(bool(_items_named(text, spellings)) for text in texts)
    fewest = max(1, max(counts.values()) / 2)
    with_items = [column for column, count in counts.items() if count >= fewest]
    used = [named] if named else with_items or [first]
    unused = [column for column in with_items if column not in used]
    if unused or not named:
        note = f"{table.name} excludes the items under {listing(map(quoted, used))}"
        if unused:
            note += f", and not those under {listing(map(quoted, unused))}"
        pool.notes.append(f"{note}.")
    return used


def _has_listed_path(pool: Pool, table: Table, names: list[str]) -> pd.Series:
    """Two paths name one picture if one ends in the other, since they may start anywhere."""

    def endings(path: str) -> set[str]:
        parts = folded(path).split("/")
        return {"/".join(parts[start:]) for start in range(len(parts))}

    assert pool.items.pictures is not None
    listed = set(map(folded, names))
    for column in set(columns_of_files(table, table.columns[0])) - {FILE_COLUMN}:
        listed |= set(table.text(column).map(folded)) - {""}
    ends = set().union(*map(endings, listed))
    paths = pool.items.pictures.names[pool.rows]
    return paths.map(lambda path: folded(path) in ends or bool(endings(path) & listed)).astype(bool)
