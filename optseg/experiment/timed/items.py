"""A timed study's items: their right answers, their conditions, and which are related."""

from collections.abc import Sequence

import pandas as pd

from optseg.core.errors import OptsegError, listing
from optseg.core.option_names import option
from optseg.experiment.study import read_item_ids, read_levels
from optseg.experiment.timed.order import Item, bits_of
from optseg.features.items import word_column_of_pairs
from optseg.files.tables import Table, name_key
from optseg.files.tables.columns.labels import read_labels
from optseg.files.tables.names import in_natural_order, label_key
from optseg.stimuli.levels import item_levels

CONDITIONS = ("lexicality", "condition", "prime_type")
RELATED = ("template", "family", "sounds_like")  # items with one value there are kept apart


def shown_column(table: Table) -> str:
    """Never the primes, nor the numbers of the rows."""
    if usual := table.find_first_column(["target", "item", "word", "stimulus", "picture", "image"]):
        return usual
    if words := word_column_of_pairs(table):
        return words
    others = [
        name
        for name in table.columns
        if name_key(name) not in ("prime", *CONDITIONS, "list", "group")
    ]
    texts = [name for name in others if not table.text(name).str.isdecimal().all()]
    is_numbered = others and texts and table.text(texts[0]).nunique() > len(table.cells) / 5
    return (texts if is_numbered else others or table.columns)[0]


def read_items(
    table: Table,
    id: str | None,
    answer: str | None,
    conditions: Sequence[str] = (),
    exact_levels: bool = True,
) -> pd.DataFrame:
    """Text: `item`, the conditions, and any `prime`, `expected`, `group`, `list` and relations."""
    items = read_item_ids(table, id).to_frame("item")
    for name, column in _level_columns(table, conditions).items():
        if exact_levels and answer is not None and column == table.find_column(answer):
            items[name] = _answers(table, column)
        else:
            # A family is no level, but only a name that some items share.
            items[name] = read_levels(table, column, exact_levels and name != "family").fillna("")
    for name in ("prime", "template", "sounds_like"):
        if found := table.find_column(name):
            items[name] = table.text(found)
    if answer is not None:
        column = (
            table.find_column(answer)
            or table.find_column("expected")
            or table.require_column(answer)
        )
        items["expected"] = _answers(table, column)
        if (is_empty := items["expected"] == "").any():
            raise OptsegError(
                f'{table.name}, row {is_empty.idxmax()}: "{column}" is empty, so there is no right '
                "answer."
            )
    return _grouped(items, table.name, conditions)


def _answers(table: Table, column: str) -> pd.Series:
    return table.categories(column).fillna(table.text(column))  # NA may be one


def _level_columns(table: Table, conditions: Sequence[str]) -> dict[str, str]:
    """Return the table's columns that hold levels, by their names in the study."""
    contrasts = [name for name in table.columns if name_key(name).endswith("_level")]
    usual = (*CONDITIONS[:2], *contrasts, *CONDITIONS[2:], "group", "list", "family")
    found = {name: column for name in usual if (column := table.find_column(name))}
    return found | {name: table.require_column(name) for name in conditions}


def level_notes(table: Table, answer: str | None, conditions: Sequence[str]) -> list[str]:
    """Return notes on the levels and answers that could have been read in another way."""
    columns = _level_columns(table, conditions)
    answer_column = table.find_column(answer) if answer else None
    notes = []
    for name, column in columns.items():
        if name not in ("family", "lexicality") and column != answer_column:
            notes += item_levels(table, column).notes
    if answer_column and answer_column != columns.get("lexicality"):
        notes += read_labels(table.text(answer_column), na_is_missing=True, keep_case=False).notes
    return notes


def _grouped(items: pd.DataFrame, name: str, conditions: Sequence[str]) -> pd.DataFrame:
    """An item with a row for each of its primes is seen once by each group of participants."""
    if items["item"].is_unique:
        return items.drop(columns="group", errors="ignore")
    names = conditions_of(items, conditions)
    varied = [own for own in names if items.groupby("item")[own].nunique().max() > 1]
    if "group" not in items and varied:
        kind = items[varied].agg(" ".join, axis=1)
        kinds = in_natural_order(kind.unique())
        cell = [items[own] for own in (*names, "expected") if own in items and own not in varied]
        firsts = items.drop_duplicates("item").groupby(cell or (lambda _: 0)).ngroup()
        turns = {
            items.at[row, "item"]: at
            for at, row in enumerate(firsts.sort_values(kind="stable").index)
        }
        places = kind.map(kinds.index) + items["item"].map(turns)
        items["group"] = (places % len(kinds) + 1).astype(str)
    keys = [own for own in ("group", "item") if own in items]
    if (doubled := items[items.duplicated(keys, keep=False)]).size:
        rows = doubled.index[doubled["item"] == doubled["item"].iloc[0]]
        raise OptsegError(
            f'{name}, rows {listing(rows)}: "{doubled["item"].iloc[0]}" is repeated. If an item '
            'comes in several conditions, add a column "group" that says which participants see it '
            "so."
        )
    if (is_empty := items["group"] == "").any():
        raise OptsegError(f'{name}, row {is_empty.idxmax()}: "group" is empty.')
    return items


def conditions_of(items: pd.DataFrame, more: Sequence[str] = ()) -> list[str]:
    return [
        name for name in items if name in (*CONDITIONS, *more) or name_key(name).endswith("_level")
    ]


def as_items(rows: pd.DataFrame, columns: list[str], counted: list[str]) -> list[Item]:
    """With those `columns` as their cells. No run may be long in the `counted` ones."""
    cells = rows.reindex(columns=columns, fill_value="").to_dict("records")
    varied = [name for name in counted if name in rows and rows[name].nunique() > 1]
    kinds = [[(name, own[name]) for name in varied if own[name]] for own in cells]
    texts = rows[[name for name in ("item", "prime", *RELATED) if name in rows]].to_numpy().tolist()
    # A nonword is tied to the word that it was made from, and a word to a trial that it primes.
    ties = [[label_key(text) for text in own if any(map(str.isalnum, text))] for own in texts]
    return list(map(Item, cells, bits_of(kinds), bits_of(ties)))


def counts_of(rows: pd.DataFrame, counted: list[str]) -> dict[str, int]:
    return {
        f'the answer "{value}"' if name == "expected" else f'{name} "{value}"': count
        for name in counted
        if rows[name].nunique() > 1
        for value, count in rows[name].value_counts().items()
        if value
    }


def no_answers(columns: list[str]) -> OptsegError:
    return OptsegError(
        f"Which column has each item's right answer? Name it with {option('answer')}. There are: "
        f"{listing(columns, 30)}."
    )
