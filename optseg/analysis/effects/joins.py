"""Give the trials the columns of a table of items, and of a table of participants."""

import re
from pathlib import PurePath

import numpy as np
import pandas as pd

from optseg.analysis.responses.sources import Source
from optseg.analysis.responses.trials import ROLES
from optseg.core.errors import OptsegError, counted, listing, quoted
from optseg.core.spelling import option
from optseg.files.tables import Table, name_key
from optseg.files.tables.table import label_key


def join_items(source: Source, table: Table) -> pd.Series:
    """Give the trials their items' columns. Returns whether each trial's item is in `table`."""
    texts, first = _texts(table), table.columns[0]
    if source.study is None and source.has(first) and texts[first].is_unique:
        keys = {first: source.column(first)}  # a table of conditions, or of the items' numbers
        if (rows := _matching_rows(texts, keys)).notna().any():
            return _join(source, table, texts, rows)
    if "item" not in source.trials:
        raise OptsegError(f"{option('items')} needs a column that names each trial's item.")
    items = source.trials["item"]
    id = max(texts, key=lambda name: _overlap(table.text(name), items))
    texts[id] = table.text(id)
    keys = {id: items}
    if table.find("prime_type") or table.find("group") or source.study:
        # An item has a row for each prime, and the responses say which prime was shown.
        texts = texts.loc[:, texts.groupby(texts[id].to_numpy()).nunique().max() == 1]
        texts = texts.drop_duplicates()
    elif not texts[id].is_unique:  # the versions of an item, told apart by the trials' columns
        varying = texts.columns[texts.groupby(texts[id].to_numpy()).nunique().max() > 1]
        keys |= {name: source.column(name) for name in varying if source.has(name)}
    doubled = texts[id][texts.duplicated(list(keys)) & (texts[id] != "")]
    if len(doubled):
        raise OptsegError(
            f'{table.name}, row {doubled.index[0]}: "{doubled.iloc[0]}" is there twice, so its '
            "trials could be either's. Give a table with one row an item."
        )
    rows = _matching_rows(texts, keys)
    if rows.isna().all() and source.study and "main" not in set(source.column("trial_type")):
        raise OptsegError("Nobody has got beyond the practice yet, so there is nothing to analyse.")
    if rows.isna().all():
        examples = listing(map(quoted, items[items != ""].unique()), 3)
        raise OptsegError(
            f"None of the trials' items, such as {examples}, is in {table.name}. Name the column "
            f"that has them with {option('columns', 'item=COLUMN')}."
        )
    return _join(source, table, texts, rows)


def join_participants(source: Source, table: Table) -> list[str]:
    """Give the trials their participants' columns, and return the names of those."""
    people = source.trials["participant"]
    id, ids = _id_column(source, table)
    texts = _texts(table).assign(**{id: table.text(id)})
    keys = texts[id].map(_loose_key)
    if (is_again := texts[id].duplicated() | (keys == "")).any():
        row = is_again.idxmax()
        fault = f'"{texts[id][row]}" is there twice' if keys[row] else f'"{id}" is empty'
        raise OptsegError(f"{table.name}, row {row}: {fault}. Give one row for each participant.")
    rows = _matching_rows(texts, {id: ids})
    if len(absent := people[rows.isna() & (people != "")].unique()):
        source.notes.append(
            f"{table.name} lacks {counted(len(absent), 'participant')}: {listing(absent)}. Their "
            "trials count only if none of its columns is used."
        )
    if len(idle := texts[id].drop(texts.index[rows.dropna().unique().astype(int)])):
        source.notes.append(f"These people of {table.name} have no trials: {listing(idle)}.")
    texts = texts.drop(columns=id)
    earlier = {name: source.column(name) for name in texts if source.has(name)}
    _join(source, table, texts, rows)
    source.overruled += list(earlier)
    for name, old in earlier.items():
        if (old.map(_loose_key) != source.column(name).map(_loose_key)).any():
            source.notes.append(f'"{name}" is taken from {table.name}, and not from the trials.')
    return list(texts)


def _id_column(source: Source, table: Table) -> tuple[str, pd.Series]:
    """Return the table's column of ids, and what the trials have in its place."""
    people = source.trials["participant"]
    usual = table.find_first([*ROLES["participant"], "id", "subj", "subject_nr", "pp", "file"])
    candidates = []
    for name in [usual] if usual else table.columns:
        candidates.append((name, people))
        if source.has(name) and source.column(name).groupby(people).nunique().max() == 1:
            candidates.append((name, source.column(name)))  # such as a study's own numbers
        if people.equals(source.trials["file"]):
            candidates.append((name, people.map(lambda file: PurePath(file).stem)))
    if usual and usual != table.columns[0]:
        candidates.append((table.columns[0], people))
    name, ids = max(candidates, key=lambda pair: _overlap(table.text(pair[0]), pair[1]))
    if not _overlap(table.text(name), ids):
        examples = listing(map(quoted, people.unique()), 3)
        raise OptsegError(
            f"None of the participants, such as {examples}, is in {table.name}. Give it a column "
            '"participant" with those ids.'
        )
    if source.has(name) and not ids.equals(people) and people.groupby(ids).nunique().max() > 1:
        shared = people.groupby(ids).nunique().idxmax()
        raise OptsegError(
            f'Several people have the {name} "{shared}", so {table.name} cannot tell them apart. '
            f"Give it a column with their ids, such as {listing(people[ids == shared].unique())}."
        )
    return name, ids


def _loose_key(text: str) -> str:
    """Return an id in a spelling in which P1 is p1, and a spreadsheet's 7 is 007 or 7.0."""
    if number := re.fullmatch(r"0*(\d+)(?:\.0+)?", text):
        return number[1]
    return label_key(text)


def _overlap(first: pd.Series, second: pd.Series) -> int:
    shared = set(map(_loose_key, first.unique())) & set(map(_loose_key, second.unique()))
    return len(shared - {""})


def _texts(table: Table) -> pd.DataFrame:
    """Return the cells with decimal points, since the trials may have another decimal mark."""
    texts = table.texts()
    for name in table.columns:
        reading = table.reading(name)
        if np.isfinite(reading).any() and not np.isinf(reading).any():
            written = reading.map(lambda number: f"{number:.15g}")
            texts[name] = written.where(
                reading.notna() & texts[name].str.contains("[.,]"), texts[name]
            )
    return texts


def _matching_rows(texts: pd.DataFrame, keys: dict[str, pd.Series]) -> pd.Series:
    """Return each trial's place in `texts`, or NaN. The very same spelling wins over a like one."""
    wanted = pd.MultiIndex.from_arrays(list(keys.values()))
    codes, distinct = wanted.factorize()
    rows = list(texts[list(keys)].itertuples(index=False, name=None))
    exact = {row: at for at, row in enumerate(rows)}
    loose = {tuple(map(_loose_key, row)): at for at, row in enumerate(rows)}
    places = [
        exact.get(key, loose.get(tuple(map(_loose_key, key)))) if key[0] else None
        for key in distinct
    ]
    return pd.Series(np.array(places, float)[codes], next(iter(keys.values())).index)


def _join(source: Source, table: Table, texts: pd.DataFrame, rows: pd.Series) -> pd.Series:
    """Add the `texts` of the table at those `rows`, and return whether each trial has one."""
    source.notes += [note for note in table.notes if note not in source.notes]
    labels = pd.Series(texts.index).reindex(rows).set_axis(rows.index)
    source.origins |= {name_key(name): (table, labels) for name in texts}
    joined = texts.reset_index(drop=True).reindex(rows).fillna("").set_axis(rows.index)
    kept = source.joined.drop(columns=source.joined.columns.intersection(joined.columns))
    source.joined = pd.concat([kept, joined], axis=1) if kept.size else joined
    return rows.notna()
