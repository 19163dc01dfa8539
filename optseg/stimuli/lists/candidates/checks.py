"""Checks that the candidates' ids and features can be used as they stand."""

import pandas as pd

from optseg.core.errors import OptsegError, listing
from optseg.core.option_names import option
from optseg.files.tables.columns.labels import read_labels
from optseg.stimuli.lists.candidates.pool import Pool


def refuse_empty_or_repeated_ids(pool: Pool, within: pd.Series | None = None) -> None:
    """Refuse a candidate without an id, and two with the same one.

    With `within`, which gives each candidate a group, an id may recur in another group.
    """
    items = pool.items
    items.refuse_empty_ids(pool.rows)
    if items.table is None:
        return
    repeated = pool.ids[pd.DataFrame({"id": pool.ids, "within": within}).duplicated(keep=False)]
    if len(repeated):
        rows_by_id = repeated.groupby(repeated, sort=False).groups
        places = [f'"{item_id}" (rows {listing(rows)})' for item_id, rows in rows_by_id.items()]
        raise OptsegError(
            f'In {items.table.name}, "{items.id}" must name each item once, but it repeats '
            f"{listing(places, 5)}. Delete the copies, choose among them with {option('where')}, "
            f"or name another column with {option('id')}."
        )


def are_categories(texts: pd.Series) -> bool:
    """Return whether texts recur enough to be categories: at most 12, or 60%, are different."""
    return bool(texts.nunique() <= max(12, 0.6 * len(texts)))


def note_doubtful_spellings(pool: Pool) -> None:
    """Add notes on how doubtful spellings were read, in the design's columns of categories."""
    in_rules = [factor.feature for factor in (*pool.factors, *pool.limits)]
    for name in dict.fromkeys([*in_rules, *pool.weights, *pool.list_columns]):
        table = pool.items.table_with(name)
        if table is not None and (name in pool.list_columns or pool.values(name).dtype != float):
            pool.notes += read_labels(table.text(name)).notes


def refuse_unmatchable_features(pool: Pool) -> None:
    """Refuse a feature without values, free text, a span of categories, and having no vectors."""
    for name in pool.matched_and_spanned:
        values = pool.values(name).dropna()
        if values.empty:
            hint = _hint_on_empty_feature(pool, name)
            raise OptsegError(f'No item in "{pool.items.id}" has a value of {name}.{hint}')
        if values.dtype == float:
            continue
        if name == pool.span:
            raise OptsegError(f'{option("span")} needs numbers, and "{name}" holds categories.')
        if not are_categories(values):
            raise OptsegError(
                f'"{name}" cannot be matched. It does not hold numbers, and with '
                f'{values.nunique():,} different values, such as "{values.iloc[0]}", it does '
                "not hold categories either."
            )
    lacks_vector = pool.missing_values().get("vector")
    if lacks_vector is not None and lacks_vector.all():
        message = f'No item in "{pool.items.id}" has a vector.'
        if pool.items.kind == "sentence":
            message += " For sentences, use a model such as sentence-transformers/all-MiniLM-L6-v2."
        raise OptsegError(message)


def _hint_on_empty_feature(pool: Pool, name: str) -> str:
    """Return advice, with a space before it, on a feature that no item has a value of, or ""."""
    if pool.items.kind == "sentence" and f"mean_{name}" in pool.items.catalogue:
        return f" For sentences, use mean_{name}."
    hint = ""
    if pool.items.built_in_feature(name):
        hint += f" Are they words? {option('id')} names their column."
    if name == "syllables":
        hint += " For nonwords, use estimated_syllables."
    return hint
