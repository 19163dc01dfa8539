"""Nonwords are fillers, unless the analysis is about them."""

import re

import pandas as pd

from optseg.analysis.effects.models.predictors import MAX_LEVELS
from optseg.analysis.responses.sources import ResponseSource
from optseg.core.option_names import option
from optseg.files.tables import name_key
from optseg.files.tables.table import MISSING_TEXTS
from optseg.stimuli.lists.roles import lexicality_of

_IS_WORD_COLUMN_NAME = re.compile(r"(?i)(is|real)[\W_]?(real[\W_]?)?word")
_OTHER_STIMULUS_COLUMN_NAME = re.compile(r"(?i)prime|distract|mask|flank|cue|context|preview")


def find_nonword_fillers(
    source: ResponseSource,
    factor_columns: list[str],
    used_columns: list[str],
    linear_columns: list[str],
    are_factors_designed: bool,
) -> pd.Series | None:
    """Mark the trials of nonwords as fillers. Return None if there are none, or they are analysed.

    They are analysed if the user has used their column, or if some condition has only words or only
    nonwords. But factors that are designed as optseg's are, such as "condition", may lump the
    nonwords into one level, or into none.
    """
    columns = _lexicality_columns(source)
    if not columns or not set(map(name_key, columns)).isdisjoint(map(name_key, used_columns)):
        return None
    column = columns[0]
    labels = source.column(column)
    lexicality = labels.map({label: lexicality_of(label) for label in labels.unique()})
    cells = _lexicality_by_condition(source, lexicality, factor_columns, linear_columns)
    n_cells = len(cells)
    n_word_cells = cells["has_only_words"].sum()
    n_nonword_cells = cells["has_only_nonwords"].sum()
    # Either all conditions have both kinds, or the nonwords are in no condition.
    are_crossed = n_cells > 0 and n_nonword_cells == 0 and n_word_cells in (0, n_cells)
    is_from_optseg = "design" in source.trials
    are_lumped = is_from_optseg or (n_nonword_cells < 2 and n_cells - n_nonword_cells >= 2)
    are_lumped_by_design = are_factors_designed and are_lumped and name_key(column) == "lexicality"
    if not (are_crossed or are_lumped_by_design):
        return None
    if not is_from_optseg:
        source.notes.append(
            f'The nonwords in "{column}" are fillers. To analyse them, name their values in '
            f"{option('where', f'{column}=...')}."
        )
    return lexicality == "nonword"


def _lexicality_by_condition(
    source: ResponseSource,
    lexicality: pd.Series,
    factor_columns: list[str],
    linear_columns: list[str],
) -> pd.DataFrame:
    """Return a row for each condition, with whether it `has_only_words` or `has_only_nonwords`.

    `lexicality` is "word", "nonword" or "" for each trial. Continuous factors make no conditions.
    """
    levels = pd.concat([source.column(name) for name in factor_columns], axis=1, ignore_index=True)
    linear_keys = set(map(name_key, linear_columns))
    for place, column in enumerate(factor_columns):
        if levels[place].nunique() > MAX_LEVELS + 1 or name_key(column) in linear_keys:
            levels[place] = "any"
    is_known = (lexicality != "") & ~levels.isin(MISSING_TEXTS).any(axis=1)
    is_word = lexicality[is_known] == "word"
    by_condition = is_word.groupby([levels[place] for place in levels])
    return pd.DataFrame(
        {"has_only_words": by_condition.all(), "has_only_nonwords": ~by_condition.any()}
    )


def _lexicality_columns(source: ResponseSource) -> list[str]:
    """Return the columns that say which items are nonwords: "lexicality", or else any that seem to.

    A column about the answers or the primes may hold the same labels, and is passed over.
    """
    if source.has_column("lexicality"):
        has_nonwords = "nonword" in map(lexicality_of, source.column("lexicality").unique())
        return ["lexicality"] if has_nonwords else []
    return [
        column
        for column in [*source.unused_columns([]), *source.joined_columns]
        if not _OTHER_STIMULUS_COLUMN_NAME.search(column) and _holds_lexicality(source, column)
    ]


def _holds_lexicality(source: ResponseSource, column: str) -> bool:
    """Return whether a column has a few clear labels for word and nonword, one for each item."""
    cells_by_file = (table.cells[column] for table in source.tables if column in table.cells)
    cells = next(cells_by_file, source.joined_columns.get(column))
    labels = [label for label in map(str, cells.unique()) if label not in MISSING_TEXTS]
    if len(labels) > 4 or not set(map(lexicality_of, labels)) >= {"word", "nonword"}:
        return False
    # Labels such as word, nonword and pseudoword are clear. Yes and no need a name such as is_word.
    known_labels = [label.lower() for label in labels if lexicality_of(label)]
    is_spelled_out = any(label[0] in "wnp" and label != "no" for label in known_labels)
    if not (is_spelled_out or _IS_WORD_COLUMN_NAME.fullmatch(column)):
        return False
    if "item" not in source.trials:
        return True
    return bool(source.column(column).groupby(source.trials["item"]).nunique().median() == 1)
