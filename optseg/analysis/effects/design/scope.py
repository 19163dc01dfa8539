"""Which rows are trials of the analysis at all, before any answer is looked at."""

import pandas as pd

from optseg.analysis.effects.design.predictor_columns import PredictorColumns
from optseg.analysis.effects.screening.reasons import FILLER, UNLISTED_ITEM
from optseg.analysis.effects.spec import AnalyseSpec
from optseg.analysis.responses.programs.common.export import filtered_columns
from optseg.analysis.responses.screening import ExclusionReasons
from optseg.analysis.responses.sources import ResponseSource
from optseg.analysis.responses.trials import role_or_blank
from optseg.core.errors import OptsegError, counted, listing
from optseg.core.option_names import option
from optseg.files.tables import name_key

MIN_UNANSWERED_ITEMS = 5  # for a note that their answers may be in other columns


def find_rows_that_are_no_trials(source: ResponseSource, has_factor: pd.Series) -> pd.Series:
    """Mark the rows that hold no answer, such as instructions and fixation crosses.

    `has_factor` says whether each row has a value for any factor. Notes say so if many such rows
    may be trials whose answer or item is in another column.
    """
    trials = source.trials
    items = role_or_blank(trials, "item")
    is_blank = trials.reindex(columns=["rt", "correct", "rating"], fill_value="") == ""
    lacks_answer = is_blank.all(axis=1)
    # A time-out differs from a fixation cross only in that other rows of its kind have an answer.
    kinds = [role_or_blank(trials, "trial_type"), items]
    is_no_trial = lacks_answer.groupby(kinds).transform("all")
    n_unanswered_items = items[is_no_trial & has_factor & (items != "")].nunique()
    if n_unanswered_items >= MIN_UNANSWERED_ITEMS and "design" not in trials:
        source.notes.append(
            f"{n_unanswered_items:,} items never have an answer, so their rows count as no trials. "
            "If their answers are in other columns, add those, as in "
            f"{option('columns', 'rt=FIRST+SECOND')}."
        )
    if "correct" in trials:
        is_no_trial |= is_blank["correct"] & is_blank["rating"] & ~has_factor
    if "item" in trials:
        is_answered = has_factor & ~lacks_answer
        lacks_item = (items == "") & ~(is_answered & _may_be_trial_without_item(trials))
        is_explained = is_no_trial | source.marked_trials(lambda export: export.is_non_trial)
        n_unexplained = (lacks_item & is_answered & ~is_explained).sum()
        if n_unexplained > is_answered.sum() / 10:
            column = source.roles["item"][0]
            source.notes.append(
                f'{n_unexplained:,} rows have a time but no "{column}", and count as no trials. If '
                "their items are in another column, add "
                f"{option('columns', f'item={column}+COLUMN')}."
            )
        is_no_trial |= lacks_item
    return is_no_trial


def _may_be_trial_without_item(trials: pd.DataFrame) -> pd.Series:
    """Return whether each row would be a trial even without an item, as a key to go on is not.

    It is if it has a mark of correctness or a rating, or if its participant has no items at all.
    """
    is_marked = (trials.reindex(columns=["correct", "rating"], fill_value="") != "").any(axis=1)
    person_has_items = (trials["item"] != "").groupby(trials["participant"]).transform("any")
    return is_marked | ~person_has_items


def exclude_trials_out_of_scope(
    source: ResponseSource, spec: AnalyseSpec, columns: PredictorColumns, reasons: ExclusionReasons
) -> None:
    """Leave out the trials that the user's question is not about.

    They fail a rule of `where`, lack a participant, are not in the table of items, or are fillers.
    """
    for rule in spec.where:
        reasons.exclude(~source.is_kept_by_rule(rule), f"not {rule}")
    reasons.exclude(source.trials["participant"] == "", "the participant is missing")
    if columns.is_in_item_table is not None:
        is_unlisted = reasons.is_included & ~columns.is_in_item_table
        if is_unlisted.any():
            items = role_or_blank(source.trials, "item")[is_unlisted].unique()
            source.notes.append(
                "Left out, as your table of items lacks them: "
                f"{counted(int(is_unlisted.sum()), 'trial')}, of {listing(items)}."
            )
            reasons.exclude(is_unlisted, UNLISTED_ITEM)
    if columns.is_filler is not None:
        reasons.exclude(columns.is_filler, FILLER)


def exclude_rows_without_value(
    source: ResponseSource, reasons: ExclusionReasons, column: str, is_missing: pd.Series
) -> None:
    """Leave out the rows that lack a value in a column, with a note. Refuse if no row is left."""
    n_missing = int((is_missing & reasons.is_included).sum())
    if n_missing:
        reasons.exclude(is_missing, f"no value for {column}")
        source.notes.append(
            f'"{column}" has no value in {counted(n_missing, "row")}, left out for that.'
        )
        reasons.refuse_if_none_left()


def drop_constant_item(source: ResponseSource, spec: AnalyseSpec, rows: pd.Series) -> None:
    """Remove the source's items if their guessed column holds the same prompt in all the `rows`."""
    trials = source.trials
    if "item" not in trials or "design" in trials or "item" in spec.columns:
        return
    items = trials["item"][rows].unique()
    column = source.roles["item"][0]
    is_limited_by_user = name_key(column) in map(name_key, filtered_columns(spec.where))
    if len(items) == 1 and items[0] != "" and not is_limited_by_user:
        del trials["item"]
        del source.roles["item"]
        source.notes.append(
            f'"{column}" is the same in all the trials, so they have no items. If another column '
            f"names those, add {option('columns', 'item=COLUMN')}."
        )


def refuse_participants_without_items(source: ResponseSource, rows: pd.Series) -> None:
    """Refuse the source if the item is empty in all the `rows`, or in all of a person's many rows.

    That person would be lost, although their items may be in another column.
    """
    people = source.trials["participant"]
    has_item = source.trials["item"] != ""
    if rows.any() and not has_item[rows].any():
        raise OptsegError(
            f'"{source.roles["item"][0]}" is empty in all the trials. Name the column of items '
            f"with {option('columns', 'item=COLUMN')}, or write item=none if they have none."
        )
    counts = has_item[rows].groupby(people).agg(with_item="sum", total="size")
    usual_count = counts["with_item"][counts["with_item"] > 0].median()
    lost_people = counts.index[(counts["with_item"] == 0) & (counts["total"] >= usual_count / 2)]
    if lost_people.empty:
        return
    lost_rows = rows & people.isin(lost_people)

    def holds_their_items(column: str) -> bool:
        """Return whether a column has many values for the lost people, and none beside an item."""
        values = source.column(column)
        has_many_values = values[lost_rows].nunique() >= usual_count / 4
        return has_many_values and (values[rows & has_item] == "").all()

    item_column = source.roles["item"][0]
    other_column = next(filter(holds_their_items, source.unused_columns([])), "COLUMN")
    raise OptsegError(
        f'"{item_column}" is empty in all the trials of '
        f"{counted(len(lost_people), 'participant')}: {listing(lost_people)}. If their items are "
        "in another column, add "
        f"{option('columns', f'item={item_column}+{other_column}')}. Or else use "
        f"{option('leave_out')}."
    )
