"""Checks that a row is one trial, and that an id is one person or one item.

A model of a table with another shape would run, and its result would look right.

Throughout, `contexts` are columns such as the condition or the word's position. A participant may
rightly have an item again, if one of them differs.
"""

import re
from collections.abc import Sequence

import pandas as pd

from optseg.analysis.responses.participant_ids import (
    SESSION_COLUMNS,
    person_level_columns,
    refuse_id_in_several_numbered_files,
    refuse_ids_of_several_people,
    shared_id_error,
    version_columns_with_repeated_items,
)
from optseg.analysis.responses.sources import ResponseSource
from optseg.analysis.responses.trials import role_or_blank
from optseg.core import numbers
from optseg.core.errors import OptsegError, counted, listing, quoted
from optseg.core.option_names import option
from optseg.files.tables import name_key

MAX_POSITIONS = 60  # in one trial
MIN_COPIED_TIMES = 8  # A file with fewer may lie within another by chance.
POSITION_COLUMN_NAME = re.compile(
    r"(?i)(word|wd|w)[\W_]?(pos(ition)?|n(um(ber)?|r|o)?|i(nde)?x)|region.*|roi|segment.*|chunk.*"
    r"|ia[\W_]?(id|index)|interest.?area.*|pos(ition)?|zone"
)
# A column with such a name counts the separate showings of an item, and not the parts of one.
_REPETITION_COLUMN_NAME = re.compile(
    r"(?i)block|session|run|round|rep|time|date|day|week|wave|order|trial|list|cycle|phase|test"
    r"|present|count|index|this|sample|row|column_|unnamed|^(x|n|id)$"
)
_STIMULUS_COLUMNS = ["word", "target", "stimulus", "stim", "sentence", "picture", "image"]


def find_position_column(
    source: ResponseSource,
    rows: pd.Series,
    cells: pd.Series,
    factor_columns: list[str],
    where_columns: list[str],
) -> str:
    """Return the column that tells the several rows of one trial apart, such as its words, or "".

    The source is refused if only a column of numbers with an unknown name does so, unless it is one
    of the `where_columns`, among whose values the user has chosen. `cells` has each row's
    condition, since an item may come back in another.
    """
    trials = source.trials[rows]
    if "item" not in trials or "design" in trials:
        return ""
    keys = [trials[role] for role in ("participant", "item", "attribute") if role in trials]
    trial_numbers = trials.groupby([*keys, cells[rows]]).ngroup()
    is_one_of_several = trial_numbers.duplicated(keep=False)
    if is_one_of_several.mean() < 0.5:
        return ""
    run_numbers = (trial_numbers != trial_numbers.shift()).cumsum()
    are_rows_adjacent = run_numbers.duplicated(keep=False)[is_one_of_several].mean() > 0.9
    counter_columns = []
    for column in source.unused_columns(factor_columns):
        has_position_name = POSITION_COLUMN_NAME.fullmatch(column) is not None
        if not (has_position_name or are_rows_adjacent):
            continue
        values = source.column(column)[rows]
        if not 1 < values.nunique() <= MAX_POSITIONS:
            continue
        varies_within_trial = values.groupby(trial_numbers).transform("nunique") > 1
        if varies_within_trial[is_one_of_several].mean() < 0.9:
            continue
        # "position" alone is often the place on the screen, or in the list.
        if has_position_name and (are_rows_adjacent or not column.lower().startswith("pos")):
            return column
        is_numeric = all(numbers.is_number(value) for value in values.unique() if value)
        if is_numeric and name_key(column) not in map(name_key, where_columns):
            counter_columns.append(column)
    if counter_columns and not any(map(_REPETITION_COLUMN_NAME.search, counter_columns)):
        example_rows = trials[trial_numbers == trial_numbers[is_one_of_several].iloc[0]]
        raise _unclear_parts_error(example_rows, counter_columns[0])
    return ""


def _unclear_parts_error(example_rows: pd.DataFrame, column: str) -> OptsegError:
    """Return the error that asks whether rows numbered by a column are trials or parts of one."""
    return OptsegError(
        f"{example_rows['file'].iloc[0]}, rows {listing(example_rows['row'], 6)}: one person has "
        f'several rows in a row for one item, and "{column}" tells them apart. If they are parts '
        f"of one trial, keep one, as in {option('where', f'{column}=1')}, or add the column to "
        f"{option('factors')}. If each is a trial, name all its values in {option('where')}."
    )


def refuse_shared_participant_ids(
    source: ResponseSource, rows: pd.Series, contexts: list[pd.Series], factor_columns: list[str]
) -> None:
    """Refuse an id that seems to stand for two people.

    Signs of that are personal details that differ, or having each item twice as often as most ids
    do within the same `contexts`, such as the condition.
    """
    trials = source.trials[rows]
    if "design" in trials:
        return
    trust_option = option("trust_ids", True)
    constant_columns = version_columns_with_repeated_items(source, rows) + person_level_columns(
        source
    )
    refuse_ids_of_several_people(source, rows, constant_columns, factor_columns, trust_option)
    refuse_id_in_several_numbered_files(source, rows, trust_option)
    if "item" not in trials:
        return
    people = trials["participant"]
    keys = [
        people,
        trials["item"],
        role_or_blank(trials, "attribute"),
        *(context[rows] for context in contexts),
        *(source.column(column)[rows] for column in SESSION_COLUMNS if source.has_column(column)),
    ]
    repeats = trials.groupby(keys).size().groupby(level=0).median()
    if len(repeats) > 2 and repeats.max() >= 2 * repeats.median():
        person = repeats.idxmax()
        files = trials["file"][people == person].unique()
        evidence = (
            f'The id "{person}" has each item {repeats.max():g} times, in {listing(files, 4)}, '
            f"and most ids have each {counted(round(repeats.median()), 'time')}"
        )
        raise shared_id_error(
            source, evidence, "file" if len(files) > 1 else "COLUMN", trust_option
        )


def describe_shared_item_ids(
    source: ResponseSource, rows: pd.Series, factor_columns: list[str]
) -> str:
    """Return a message if an item's id seems to stand for several stimuli, or else "".

    The versions of an item in a Latin square are no such sign, since nobody sees two of them.
    Neither are the words of a sentence, whose positions one of the `factor_columns` may hold.
    """
    trials = source.trials[rows]
    if "item" not in trials or "design" in trials:
        return ""
    id_column = source.roles["item"][0]
    items = trials["item"]
    people = trials["participant"]
    positions = [
        source.column(column)[rows]
        for column in factor_columns
        if POSITION_COLUMN_NAME.fullmatch(column)
    ]
    for column in filter(source.has_column, _STIMULUS_COLUMNS):
        stimuli = source.column(column)[rows].str.casefold()
        n_stimuli_seen = stimuli.groupby([people, items, *positions]).nunique()
        is_nested_in_items = items.groupby(stimuli).nunique().median() == 1
        if is_nested_in_items and (n_stimuli_seen > 1).mean() > 0.25:
            person, item, *_ = n_stimuli_seen.idxmax()
            examples = stimuli[(items == item) & (people == person)].unique()
            return (
                f'Each value of "{id_column}" stands for up to {n_stimuli_seen.max()} different '
                f'values of "{column}", as "{item}" does for {listing(map(quoted, examples), 4)}, '
                f"and one person saw them all. To count each {column} as an item, add "
                f"{option('columns', f'item={column}')}. If they are matched versions of one item, "
                f"add {option('trust_ids', True)}."
            )
    return ""


def refuse_merged_file(trials: pd.DataFrame, is_copy: pd.Series) -> None:
    """Refuse a file that counts as one person, although it holds the trials of different files.

    `is_copy` marks the rows that another file holds too.
    """
    times_by_file = trials["rt"][trials["rt"] != ""].groupby(trials["file"]).agg(frozenset)
    by_file = trials.assign(is_copy=is_copy).groupby("file")
    is_copied_file = by_file["is_copy"].all()[times_by_file.index]
    is_one_person = by_file["participant"].nunique()[times_by_file.index] == 1
    times_of_copies = times_by_file[is_copied_file & (times_by_file.map(len) >= MIN_COPIED_TIMES)]
    for file, times in times_by_file[~is_copied_file & is_one_person].items():
        contained_files = [name for name, copied in times_of_copies.items() if copied <= times]
        if not contained_files:
            continue
        # Earlier copies of one person's file lie within each other, so the largest holds them all.
        contained_times = times_of_copies[contained_files]
        if frozenset().union(*contained_times) not in set(contained_times):
            raise OptsegError(
                f"{file} holds the trials of {listing(contained_files, 3)}, but has no ids to tell "
                "their people apart. Move it out of the folder, or give it alone and name its ids "
                f"with {option('columns', 'participant=COLUMN')}."
            )


def refuse_duplicated_participants(trials: pd.DataFrame, contexts: Sequence[pd.Series]) -> None:
    """Refuse a table in which a few people's rows stand twice, as if they were pasted in again."""
    is_duplicate = _find_duplicate_rows(trials, contexts)
    shares = is_duplicate.groupby(trials["participant"]).mean()
    if is_duplicate.sum() >= 10 and shares.max() > 0.45 and shares.median() < 0.1:
        is_of_pasted_person = trials["participant"].map(shares) > 0.45
        raise _duplicate_rows_error(trials[is_duplicate & is_of_pasted_person])


def refuse_duplicated_rows(trials: pd.DataFrame, contexts: Sequence[pd.Series]) -> None:
    """Refuse a table in which over 30% of the timed rows repeat an earlier row."""
    is_duplicate = _find_duplicate_rows(trials, contexts)
    if is_duplicate.sum() > 0.3 * (role_or_blank(trials, "rt") != "").sum():
        raise _duplicate_rows_error(trials[is_duplicate])


def _find_duplicate_rows(trials: pd.DataFrame, contexts: Sequence[pd.Series]) -> pd.Series:
    """Mark the rows with the participant, item, time and `contexts` of an earlier row.

    A blank or very common time shows nothing, and neither does a table with few different times.
    """
    if "item" not in trials or "rt" not in trials or trials["rt"].nunique() < 20:
        return pd.Series(False, trials.index)
    counts = trials["rt"].value_counts()
    # A time that comes more often than this is a deadline.
    max_count = max(10, min(len(trials) / 10, 5 * counts.quantile(0.99)))
    is_no_time = (trials["rt"] == "") | (trials["rt"].map(counts) > max_count)
    roles = trials.columns.intersection(["participant", "item", "attribute", "rt"])
    keys = [trials[roles], *(context[trials.index] for context in contexts)]
    return pd.concat(keys, axis=1, ignore_index=True).duplicated() & ~is_no_time


def _duplicate_rows_error(duplicates: pd.DataFrame) -> OptsegError:
    """Return the error that counts the repeated rows, and names the first of them."""
    return OptsegError(
        f"{len(duplicates):,} rows repeat an earlier row's participant, item and time, starting "
        f"with row {duplicates['row'].iloc[0]} of {duplicates['file'].iloc[0]}. Delete those, or "
        f"choose among them with {option('where')}."
    )
