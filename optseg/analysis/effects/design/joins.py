"""Give the trials the columns of a table of items, and of a table of participants."""

import re
from pathlib import PurePath

import numpy as np
import pandas as pd

from optseg.analysis.effects.spec import AnalyseSpec
from optseg.analysis.responses.sources import ResponseSource
from optseg.analysis.responses.trials import USUAL_COLUMNS_BY_ROLE
from optseg.core.errors import OptsegError, counted, listing, quoted
from optseg.core.option_names import option
from optseg.files.tables import Reader, Table, name_key
from optseg.files.tables.names import label_key

_USUAL_ID_COLUMNS = [
    *USUAL_COLUMNS_BY_ROLE["participant"],
    "id",
    "subj",
    "subject_nr",
    "pp",
    "file",
]


def read_item_table(spec: AnalyseSpec, source: ResponseSource, reader: Reader) -> Table | None:
    """Return the table of items that the user gave, or else the study's own, or else None."""
    if spec.items is not None:
        return reader.read(spec.items)
    return None if source.study is None else source.study.table


def join_items(source: ResponseSource, table: Table) -> pd.Series:
    """Add the columns of a table of items to the source, and return whether each trial is in it.

    The key is the table's first column if the trials have that too, or else the column that shares
    most values with the trials' items.
    """
    texts = _texts_with_decimal_points(table)
    first_column = table.columns[0]
    # The table may be one of conditions, or of the items' numbers.
    if source.study is None and source.has_column(first_column) and texts[first_column].is_unique:
        places = _match_rows(texts, {first_column: source.column(first_column)})
        if places.notna().any():
            _add_joined_columns(source, table, texts, places)
            return places.notna()
    if "item" not in source.trials:
        raise OptsegError(f"{option('items')} needs a column that names each trial's item.")
    items = source.trials["item"]
    id_column = max(texts, key=lambda column: _count_shared_ids(table.text(column), items))
    texts[id_column] = table.text(id_column)
    keys = {id_column: items}
    if table.find_column("prime_type") or table.find_column("group") or source.study:
        # An item has a row for each prime, and the responses say which prime was shown.
        texts = texts.loc[:, _max_values_per_id(texts, id_column) == 1].drop_duplicates()
    elif not texts[id_column].is_unique:
        # The rows are versions of an item, which the trials' columns tell apart.
        varying_columns = texts.columns[_max_values_per_id(texts, id_column) > 1]
        keys |= {
            column: source.column(column) for column in varying_columns if source.has_column(column)
        }
    repeated_ids = texts[id_column][texts.duplicated(list(keys)) & (texts[id_column] != "")]
    if len(repeated_ids):
        raise OptsegError(
            f'{table.name}, row {repeated_ids.index[0]}: "{repeated_ids.iloc[0]}" is there twice, '
            "so its trials could be either's. Give a table with one row an item."
        )
    places = _match_rows(texts, keys)
    if places.isna().all():
        raise _no_matching_item_error(source, table)
    _add_joined_columns(source, table, texts, places)
    return places.notna()


def _max_values_per_id(texts: pd.DataFrame, id_column: str) -> pd.Series:
    """Return, for each column, the most different values that it has in the rows of any one id."""
    return texts.groupby(texts[id_column].to_numpy()).nunique().max()


def _no_matching_item_error(source: ResponseSource, table: Table) -> OptsegError:
    """Return the error for trials of which no item is in the table of items."""
    if source.study and "main" not in set(source.column("trial_type")):
        return OptsegError(
            "Nobody has got beyond the practice yet, so there is nothing to analyse."
        )
    items = source.trials["item"]
    examples = listing(map(quoted, items[items != ""].unique()), 3)
    return OptsegError(
        f"None of the trials' items, such as {examples}, is in {table.name}. Name the column "
        f"that has them with {option('columns', 'item=COLUMN')}."
    )


def join_participants(source: ResponseSource, table: Table) -> list[str]:
    """Add the columns of a table of participants to the source, and return their names.

    They overrule the trials' own columns of the same name. Notes name the people who are only in
    the table, or only in the trials.
    """
    people = source.trials["participant"]
    id_column, trial_ids = _find_id_column(source, table)
    texts = _texts_with_decimal_points(table).assign(**{id_column: table.text(id_column)})
    table_ids = texts[id_column]
    _refuse_empty_or_repeated_ids(table, id_column, table_ids)
    places = _match_rows(texts, {id_column: trial_ids})
    unlisted_people = people[places.isna() & (people != "")].unique()
    if len(unlisted_people):
        source.notes.append(
            f"{table.name} lacks {counted(len(unlisted_people), 'participant')}: "
            f"{listing(unlisted_people)}. Their trials count only if none of its columns is used."
        )
    matched_rows = texts.index[places.dropna().unique().astype(int)]
    ids_without_trials = table_ids.drop(matched_rows)
    if len(ids_without_trials):
        source.notes.append(
            f"These people of {table.name} have no trials: {listing(ids_without_trials)}."
        )
    texts = texts.drop(columns=id_column)
    overruled = {column: source.column(column) for column in texts if source.has_column(column)}
    _add_joined_columns(source, table, texts, places)
    source.overriding_columns += list(overruled)
    for column, old_values in overruled.items():
        if (old_values.map(_normalise_id) != source.column(column).map(_normalise_id)).any():
            source.notes.append(f'"{column}" is taken from {table.name}, and not from the trials.')
    return list(texts)


def _refuse_empty_or_repeated_ids(table: Table, id_column: str, ids: pd.Series) -> None:
    """Refuse a table of participants in which an id is empty, or stands in two rows."""
    is_empty = ids.map(_normalise_id) == ""
    is_faulty = ids.duplicated() | is_empty
    if is_faulty.any():
        row = is_faulty.idxmax()
        fault = f'"{id_column}" is empty' if is_empty[row] else f'"{ids[row]}" is there twice'
        raise OptsegError(f"{table.name}, row {row}: {fault}. Give one row for each participant.")


def _find_id_column(source: ResponseSource, table: Table) -> tuple[str, pd.Series]:
    """Return the column of ids in a table of participants, and each trial's value to look up in it.

    That value is the trial's participant, its cell in a column of that name, or its file's name.
    The pair that shares most ids is chosen.
    """
    people = source.trials["participant"]
    usual_column = table.find_first_column(_USUAL_ID_COLUMNS)
    columns = [usual_column] if usual_column else table.columns
    candidates = []
    for column in columns:
        candidates.append((column, people))
        # The trials may have other ids too, such as a study's own numbers.
        if source.has_column(column) and source.column(column).groupby(people).nunique().max() == 1:
            candidates.append((column, source.column(column)))
        if people.equals(source.trials["file"]):
            candidates.append((column, people.map(lambda file: PurePath(file).stem)))
    if usual_column and usual_column != table.columns[0]:
        candidates.append((table.columns[0], people))
    overlaps = [_count_shared_ids(table.text(column), ids) for column, ids in candidates]
    if not max(overlaps):
        examples = listing(map(quoted, people.unique()), 3)
        raise OptsegError(
            f"None of the participants, such as {examples}, is in {table.name}. Give it a column "
            '"participant" with those ids.'
        )
    column, ids = candidates[overlaps.index(max(overlaps))]
    if source.has_column(column) and not ids.equals(people):
        n_people_by_id = people.groupby(ids).nunique()
        if n_people_by_id.max() > 1:
            shared_id = n_people_by_id.idxmax()
            raise OptsegError(
                f'Several people have the {column} "{shared_id}", so {table.name} cannot tell them '
                "apart. Give it a column with their ids, such as "
                f"{listing(people[ids == shared_id].unique())}."
            )
    return column, ids


def _normalise_id(text: str) -> str:
    """Return an id in a spelling in which P1 is p1, and a spreadsheet's 7 is 007 or 7.0."""
    whole_number = re.fullmatch(r"0*(\d+)(?:\.0+)?", text)
    return whole_number[1] if whole_number else label_key(text)


def _count_shared_ids(first: pd.Series, second: pd.Series) -> int:
    """Count the different ids that are in both columns, in any spelling. A blank is no id."""
    shared = set(map(_normalise_id, first.unique())) & set(map(_normalise_id, second.unique()))
    return len(shared - {""})


def _texts_with_decimal_points(table: Table) -> pd.DataFrame:
    """Return a table's cells as text, with a decimal point in the numbers of numeric columns.

    The trials to which they are joined may have another decimal mark than the table.
    """
    texts = table.texts()
    for column in table.columns:
        numbers = table.as_numbers(column)
        if np.isfinite(numbers).any() and not np.isinf(numbers).any():
            has_separator = numbers.notna() & texts[column].str.contains("[.,]")
            with_points = numbers.map(lambda number: f"{number:.15g}")
            texts[column] = with_points.where(has_separator, texts[column])
    return texts


def _match_rows(texts: pd.DataFrame, keys: dict[str, pd.Series]) -> pd.Series:
    """Return the place from 0 of each trial's row in `texts`, or NaN if it has none.

    `keys` has the trials' values for some columns of `texts`, of which the first is the id. The
    very same spelling wins over a like one.
    """
    trial_values = list(keys.values())
    key_numbers, distinct_keys = pd.MultiIndex.from_arrays(trial_values).factorize()
    table_keys = list(texts[list(keys)].itertuples(index=False, name=None))
    exact_places = {key: place for place, key in enumerate(table_keys)}
    loose_places = {tuple(map(_normalise_id, key)): place for place, key in enumerate(table_keys)}
    places: list[int | None] = []
    for key in distinct_keys:
        if not key[0]:
            places.append(None)
        elif key in exact_places:
            places.append(exact_places[key])
        else:
            places.append(loose_places.get(tuple(map(_normalise_id, key))))
    return pd.Series(np.array(places, float)[key_numbers], trial_values[0].index)


def _add_joined_columns(
    source: ResponseSource, table: Table, texts: pd.DataFrame, places: pd.Series
) -> None:
    """Add a table's `texts` and notes to the source. `places` has each trial's row, or NaN."""
    source.notes += [note for note in table.notes if note not in source.notes]
    row_labels = pd.Series(texts.index).reindex(places).set_axis(places.index)
    source.joined_origins |= {name_key(column): (table, row_labels) for column in texts}
    joined = texts.reset_index(drop=True).reindex(places).fillna("").set_axis(places.index)
    earlier = source.joined_columns.drop(
        columns=source.joined_columns.columns.intersection(joined.columns)
    )
    source.joined_columns = pd.concat([earlier, joined], axis=1) if earlier.size else joined
