"""Practice trials that only a column of the user's shows, such as "phase" or "is_practice"."""

import re

import numpy as np
import pandas as pd

from optseg.analysis.responses.practice import is_word_for_practice, practice_names
from optseg.analysis.responses.programs.common.export import is_yes
from optseg.analysis.responses.sources import ResponseSource
from optseg.core.errors import listing, quoted
from optseg.core.option_names import option
from optseg.files.tables import Table, name_key

MAX_PRACTICE_SHARE = 0.15  # A larger share of a factor's rows is one of its levels.
MAX_PHASE_LABELS = 29  # A column with more different values names no phases.
_PHASE_COLUMN_NAME = re.compile(
    r"(?i)type|kind|phase|block|task|part\b|proc|display|stage|section|cond|running"
)
_FLAG_AFFIX = re.compile(r"(?i)^is[\W_]?|[\W_]?trial$")  # as in is_practice, or practiceTrial


def find_practice_rows(
    source: ResponseSource, rows: pd.Series, factor_columns: list[str], where_columns: list[str]
) -> pd.Series:
    """Mark those `rows` that a column such as "phase" calls practice, and add notes.

    The `where_columns` are passed over, since the user has chosen among their values. In one of the
    `factor_columns`, practice may be a condition.
    """
    factor_keys = set(map(name_key, factor_columns))
    where_keys = set(map(name_key, where_columns))
    telling_columns: list[str] = []
    marks_by_file = {}
    for table in source.tables:
        is_marked = np.zeros(len(table.cells), bool)
        for column in table.columns:
            if name_key(column) in where_keys:
                continue
            marks = _practice_marks_of_column(table, column, name_key(column) in factor_keys)
            if marks is not None and marks.any():
                is_marked |= marks.to_numpy()
                if column not in telling_columns:
                    telling_columns.append(column)
        marks_by_file[table.name] = pd.Series(is_marked, table.cells.index)
    is_practice = source.align_with_trials(marks_by_file) & rows
    # What holds for all of a person's many trials is about the person, such as having had practice.
    people = source.trials["participant"]
    n_trials_of_person = rows.groupby(people).transform("sum")
    has_other_trials = is_practice.groupby(people).transform("sum") < n_trials_of_person
    has_few_trials = n_trials_of_person < n_trials_of_person[rows].median() / 2
    is_practice &= has_other_trials | has_few_trials
    if is_practice.any():
        source.notes.append(
            f"Practice trials were told by {listing(map(quoted, telling_columns), 3)}. If they are "
            f"none, name the values to keep with {option('where')}."
        )
    checked_columns = [*factor_columns, *where_columns, *telling_columns]
    _note_other_signs_of_practice(source, rows & ~is_practice, checked_columns)
    return is_practice


def _practice_marks_of_column(table: Table, column: str, is_factor: bool) -> pd.Series | None:
    """Return whether a column calls each row of a table practice, or None if it does not say.

    It may be a flag such as "is_practice", or name phases of which one is practice.
    """
    if is_word_for_practice(_FLAG_AFFIX.sub("", column)):
        return None if is_factor else is_yes(table, column)
    if not _PHASE_COLUMN_NAME.search(column) or table.cells[column].nunique() > MAX_PHASE_LABELS:
        return None
    labels = table.text(column)
    is_practice = labels.isin(practice_names(labels.value_counts(), len(labels), is_factor))
    # A large share that is spread among the other trials is a condition, as retrieval practice is.
    n_runs = (is_practice & ~is_practice.shift(fill_value=False)).sum()
    is_spread = n_runs > is_practice.sum() / 3
    if (is_factor or is_spread) and is_practice.mean() >= MAX_PRACTICE_SHARE:
        return None
    return is_practice


def _note_other_signs_of_practice(
    source: ResponseSource, rows: pd.Series, checked_columns: list[str]
) -> None:
    """Add a note for each other column than the checked ones that calls some `rows` practice."""
    if "design" in source.trials:
        return
    cells = source.tables[0].cells
    for column in source.unused_columns(checked_columns):
        if column not in cells:
            continue
        labels = cells[column].unique()
        if len(labels) > MAX_PHASE_LABELS:
            continue
        practice_labels = [label for label in labels if is_word_for_practice(_first_word(label))]
        if practice_labels and 0 < source.column(column)[rows].isin(practice_labels).mean() < 1:
            source.notes.append(
                f'Trials count although "{column}" is '
                f"{listing(map(quoted, practice_labels), 3, 'or')}. If they are practice, name the "
                f"other values in {option('where', f'{column}=...')}."
            )


def _first_word(label: object) -> str:
    """Return the letters with which a label starts, such as "training" for "training_2"."""
    return re.split(r"[\W_\d]", str(label))[0]
