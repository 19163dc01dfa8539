"""The items that a user's file excludes."""

import pandas as pd

from optseg.core import numbers
from optseg.core.errors import listing, quoted
from optseg.features.pictures.column import picture_columns
from optseg.features.pictures.copies import PICTURE_FILE_COLUMN
from optseg.files.tables import Table, name_key
from optseg.languages.word_lookup import fold_spelling, strip_punctuation
from optseg.stimuli.lists.candidates.pool import Pool

# The values of these columns, such as "high" and "word", may happen to be items too.
LABEL_COLUMNS = {"condition", "category", "pos", "lexicality", "prime_type", "list", "group"}


def exclude_listed_items(pool: Pool, table: Table) -> None:
    """Drop from the pool the items that a table names, with a note on whatever else it holds."""
    ids_by_spelling = _index_by_spelling(pool.items.ids)
    columns = _columns_to_exclude(pool, table, ids_by_spelling)
    names = [name for column in columns for name in table.text(column) if name]
    ids_by_name = {name: _ids_with_name(name, ids_by_spelling) for name in names}
    unknown_names = [name for name, ids in ids_by_name.items() if not ids]
    if not column_of_ids(pool, table):  # such a file often has no header
        ids_by_heading = {column: _ids_with_name(column, ids_by_spelling) for column in columns}
        ids_by_name |= ids_by_heading
        item_headings = [quoted(heading) for heading, ids in ids_by_heading.items() if ids]
        if len(table.columns) > 1 and item_headings:
            pool.notes.append(
                f"The first row of {table.name} also excludes {listing(item_headings)}."
            )
    is_listed = pool.ids.isin(set().union(*ids_by_name.values()))
    if pool.items.pictures is not None:
        is_listed = is_listed | _has_listed_path(pool, table, list(ids_by_name))
        unknown_names = []
    if not is_listed.any():
        pool.notes.append(f"{table.name} names none of the candidates, so it excludes nothing.")
    elif unknown_names:
        pool.notes.append(
            f"These entries of {table.name} are not among the {pool.noun}s, so they exclude "
            f"nothing: {listing(map(quoted, unknown_names), 10)}."
        )
    pool.keep_only(~is_listed, f"not in {table.name}")


def _index_by_spelling(ids: pd.Series) -> dict[str, list[str]]:
    """Return the ids by how they are written in lower case. One with ß is under its SS too."""
    ids_by_spelling: dict[str, list[str]] = {}
    for item_id in ids:
        ids_by_spelling.setdefault(fold_spelling(item_id), []).append(item_id)
        if "ß" in item_id:
            ids_by_spelling.setdefault(item_id.upper(), []).append(item_id)
    return ids_by_spelling


def _ids_with_name(name: str, ids_by_spelling: dict[str, list[str]]) -> list[str]:
    """Return the ids that a name stands for, in any case.

    Punctuation around the name counts only if an item has it too.
    """
    for form in (name, strip_punctuation(name)):
        ids = ids_by_spelling.get(fold_spelling(form)) or ids_by_spelling.get(form)
        if ids:
            return ids
    return []


def column_of_ids(pool: Pool, table: Table) -> str | None:
    """Return the table's column that is named like the pool's column of ids, or "word", or None."""
    return table.find_column(pool.items.id) or table.find_column("word")


def _columns_to_exclude(
    pool: Pool, table: Table, ids_by_spelling: dict[str, list[str]]
) -> list[str]:
    """Return the table's column of ids, or else every column that holds items.

    Where the choice is not obvious, add a note on it to the pool.
    """
    id_column = column_of_ids(pool, table)
    main_column = id_column or table.columns[0]
    if len(table.columns) == 1:
        return [main_column]
    item_counts = {}
    for column in table.columns:
        texts = table.text(column).unique()
        if column != main_column:
            if name_key(column) in LABEL_COLUMNS:
                continue
            # A column of ratings may hold the numbers of items by chance.
            texts = [text for text in texts if not numbers.is_number(text)]
        item_counts[column] = sum(bool(_ids_with_name(text, ids_by_spelling)) for text in texts)
    min_count = max(1, max(item_counts.values()) / 2)
    item_columns = [column for column, count in item_counts.items() if count >= min_count]
    used = [main_column] if id_column or not item_columns else item_columns
    unused = [column for column in item_columns if column not in used]
    if unused or not id_column:
        note = f"{table.name} excludes the items under {listing(map(quoted, used))}"
        if unused:
            note += f", and not those under {listing(map(quoted, unused))}"
        pool.notes.append(f"{note}.")
    return used


def _has_listed_path(pool: Pool, table: Table, names: list[str]) -> pd.Series:
    """Return, for each candidate picture, whether `names` or the table's file columns have it.

    Two paths name one picture if one ends in the other, since they may start anywhere.
    """
    assert pool.items.pictures is not None
    listed_paths = set(map(fold_spelling, names))
    for column in set(picture_columns(table, table.columns[0])) - {PICTURE_FILE_COLUMN}:
        listed_paths |= set(table.text(column).map(fold_spelling)) - {""}
    listed_endings = set().union(*map(_path_endings, listed_paths))

    def is_listed(path: str) -> bool:
        """Return whether a picture's path ends a listed path, or ends in one."""
        return fold_spelling(path) in listed_endings or bool(_path_endings(path) & listed_paths)

    return pool.items.pictures.names[pool.rows].map(is_listed).astype(bool)


def _path_endings(path: str) -> set[str]:
    """Return each ending of a path, in lower case: "A/b.png" has "a/b.png" and "b.png"."""
    parts = fold_spelling(path).split("/")
    return {"/".join(parts[start:]) for start in range(len(parts))}
