"""Some programs write a row for every event. Only one kind of those rows is an answer.

This module looks for a column that shows such kinds, among the rows in which one person has the
same item more than once. `repeat_groups` has only those rows, with a number that the rows of one
person and item share. `kinds` is the column that is being examined.
"""

import re
from collections.abc import Sequence

import pandas as pd

from optseg.analysis.responses.sources import ResponseSource
from optseg.analysis.responses.trials import OPTION_ROLES
from optseg.core import numbers
from optseg.core.errors import OptsegError, counted, listing, quoted
from optseg.core.option_names import option

MAX_KINDS = 12
MAX_CHANGE_SHARE = 0.2  # of the steps from one row to the next, if the kinds come in blocks
# These patterns are for the names of columns.
_KIND_NAME = re.compile(r"(?i)type|kind|screen.?number")
_EVENT_NAME = re.compile(
    r"(?i)event|task|phase|zone|sender|display|screen|component|routine|part\b"
)
_TASK_NAME = re.compile(r"(?i)event|task|phase|part\b|question")
_UNMISTAKABLE_NAME = re.compile(
    r"(?i)event(.?type)?|response.?type|trial.?(type|part)|task|question"
)
_ERROR_NAME = re.compile(r"(?i)error|mistake")  # A column such as error_type is about the answer.
# These tell one showing of an item from the next, and each showing has a true answer.
_PRESENTATION_NAME = re.compile(
    r"(?i)block|session|run|round|rep|time|date|day|week|wave|order|trial|list|side|position|key"
    r"|correct|response"
)
# These patterns are for values.
_BLOCK_LABEL = re.compile(r"(?i)bloc|blk|blok|run|round")
_ANSWER_LABEL = re.compile(r"(?i)resp|answer|rating|test|main")


def check_event_kinds(
    source: ResponseSource,
    rows: pd.Series,
    excluded_columns: list[str],
    factors: Sequence[str] = (),
) -> list[str]:
    """Refuse trials that mix kinds of event, such as a fixation and an answer for the same item.

    If people just answered some items more than once, return a note on that. `rows` masks the
    trials that count. `excluded_columns` are not examined, as the user has chosen among their
    values. An item may come back in each level of the `factors`. optseg's own files always pass.
    """
    trials = source.trials[rows]
    keys = _trial_keys(source, rows, factors)
    if "design" in trials:
        return []
    is_repeated = keys.duplicated(keep=False)
    if not is_repeated.any():
        return []
    repeat_groups = keys[is_repeated].groupby(list(keys)).ngroup()
    n_people = keys.get("participant", trials["file"]).nunique()
    column = _find_event_column(source, rows, repeat_groups, n_people, excluded_columns)
    if column is not None:
        raise _mixed_events_error(source.column(column)[rows], repeat_groups, trials)
    if not _has_people_and_items(source):
        return []
    n_cases = counted(repeat_groups.nunique(), "case")
    return [f"A person answered the same item more than once in {n_cases}. All those count."]


def _trial_keys(source: ResponseSource, rows: pd.Series, factors: Sequence[str]) -> pd.DataFrame:
    """Return the columns that should tell trials apart: person (or file), item and factors."""
    trials = source.trials[rows]
    roles = ["participant", "attribute", "item_type", "item", *OPTION_ROLES]
    keys = trials[[role for role in roles if role in trials]]
    if "participant" not in trials:
        keys = keys.assign(file=trials["file"])
    return keys.assign(**{f"factor {name}": source.column(name)[rows] for name in factors})


def _has_people_and_items(source: ResponseSource) -> bool:
    """Return whether the responses show both whose each trial is, and which items it has."""
    # A folder may have a file for each person, and no column for them.
    has_people = "participant" in source.trials or len(source.tables) > 1
    return has_people and any(role in source.trials for role in ("item", *OPTION_ROLES))


def _find_event_column(
    source: ResponseSource,
    rows: pd.Series,
    repeat_groups: pd.Series,
    n_people: int,
    excluded_columns: list[str],
) -> str | None:
    """Return the column that best shows repeated rows to be different kinds of event, or else None.

    A column shows that by its name, or by how its values alternate. Of several, one with "type" in
    its name comes first, then one that its name gives away, then one with fewer values.
    """
    bookkeeping = [column for export in source.exports for column in export.bookkeeping_columns]
    has_row_per_trial = all(export.has_row_per_trial for export in source.exports)
    has_people_and_items = _has_people_and_items(source)
    blocks = _numbered_blocks(source, rows)
    rank_by_column = {}
    for column in source.unused_columns([*excluded_columns, *bookkeeping]):
        # Without raters, the rows of an item may be different people's. Without items, they are
        # different trials. Either way they may differ in anything, so only a plain name tells.
        if not (has_people_and_items or _UNMISTAKABLE_NAME.fullmatch(column)):
            continue
        if _ERROR_NAME.search(column):
            continue
        kinds = source.column(column)[repeat_groups.index].str.casefold()
        if not 1 < kinds.nunique() <= MAX_KINDS:
            continue
        if blocks is not None and _is_same_partition(kinds, blocks[repeat_groups.index]):
            continue
        has_event_name = _is_named_for_events(column, kinds, has_row_per_trial)
        is_group_mixed = kinds.groupby(repeat_groups).nunique() > 1
        has_event_pattern = not has_row_per_trial and _has_pattern_of_events(
            column, kinds, repeat_groups, is_group_mixed, n_people
        )
        if (has_event_name and is_group_mixed.any()) or has_event_pattern:
            lacks_type = "type" not in column.lower()
            rank_by_column[column] = (lacks_type, not has_event_name, kinds.nunique(), column)
    return min(rank_by_column, key=lambda column: rank_by_column[column], default=None)


def _is_named_for_events(column: str, kinds: pd.Series, has_row_per_trial: bool) -> bool:
    """Return whether a column's name says that it holds kinds of event, as "zone type" does.

    If the program writes a row a trial, its types are conditions, so only names of tasks count.
    """
    if has_row_per_trial:
        return bool(_TASK_NAME.search(column)) and _has_mostly_words(kinds)
    if _UNMISTAKABLE_NAME.fullmatch(column) or _KIND_NAME.search(column):
        return True
    return bool(_EVENT_NAME.search(column)) and _has_mostly_words(kinds)


def _numbered_blocks(source: ResponseSource, rows: pd.Series) -> pd.Series | None:
    """Return each trial's section if those are named like block1 and block2, and otherwise None."""
    if not source.section_column:
        return None
    sections = source.column(source.section_column)
    stems = {re.sub(r"\d+", "", section) for section in sections[rows].unique()}
    return sections if len(stems) == 1 and _BLOCK_LABEL.search(stems.pop()) else None


def _is_same_partition(first: pd.Series, second: pd.Series) -> bool:
    """Return whether two columns divide the rows into the same groups, whatever their labels."""
    return first.nunique() == second.nunique() == first.groupby([first, second]).ngroups


def _has_mostly_words(kinds: pd.Series) -> bool:
    """Return whether at least half of the distinct values are words, and not numbers.

    Words for a missing number, such as None, are not counted.
    """
    values = [
        kind for kind in kinds.unique() if kind not in (*numbers.MISSING_VALUE_TEXTS, "undefined")
    ]
    return bool(values) and 2 * sum(map(numbers.is_number, values)) <= len(values)


def _has_pattern_of_events(
    column: str,
    kinds: pd.Series,
    repeat_groups: pd.Series,
    is_group_mixed: pd.Series,
    n_people: int,
) -> bool:
    """Return whether nearly every repeated item has a row of each of two kinds, in a regular order.

    Events stand next to each other, and phases in long blocks. What changes at random from trial
    to trial, such as an item's colour or its speaker, is neither. `is_group_mixed` says for each
    group of repeats whether it has several kinds.
    """
    if _PRESENTATION_NAME.search(column):
        return False
    if is_group_mixed.mean() <= 0.9 or not _has_mostly_words(kinds):
        return False
    n_groups = len(is_group_mixed)
    has_several_items = n_groups > n_people  # With only one, all its rows stand next to each other.
    has_adjacent_rows = (repeat_groups == repeat_groups.shift()).groupby(repeat_groups).any()
    is_adjacent = has_several_items and has_adjacent_rows.mean() > 0.9
    n_extra_changes = (kinds != kinds.shift()).sum() - n_people * kinds.nunique()
    if not is_adjacent and n_extra_changes > MAX_CHANGE_SHARE * len(kinds):
        return False
    n_groups_by_kind = repeat_groups.groupby(kinds).nunique()
    return bool(n_groups_by_kind.nlargest(2).min() > n_groups / 2)


def _mixed_events_error(
    kinds: pd.Series, repeat_groups: pd.Series, trials: pd.DataFrame
) -> OptsegError:
    """Return the error that shows an example of mixed events, and suggests which kind to keep."""
    is_mixed = kinds[repeat_groups.index].groupby(repeat_groups).transform("nunique") > 1
    mixed_groups = repeat_groups[is_mixed]
    example = trials.loc[mixed_groups.index[mixed_groups == mixed_groups.iloc[0]]]
    values = [value for value in kinds.value_counts().index if value]
    likely_answer = next(filter(_ANSWER_LABEL.search, values), values[0])
    scope = "for one item" if "item" in trials else "in one condition"
    message = (
        f"{example['file'].iloc[0]}, rows {listing(example['row'], 6)}: one person has several "
        f'rows {scope}, and "{kinds.name}" shows that they are different kinds of event: '
        f"{listing(map(quoted, values))}. Keep the kind that holds the answers, as in "
        f"{option('where', f'{kinds.name}={likely_answer}')}. If they are all answers, name them "
        "all, with commas between."
    )
    if "item" in trials and trials["item"].str.isdecimal().all():
        message += f" If the items' numbers start again in each, write item=ITEM:{kinds.name} too."
    return OptsegError(message)
