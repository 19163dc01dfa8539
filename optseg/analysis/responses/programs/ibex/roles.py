"""Choosing the columns for item, time, accuracy and rating in a table of Ibex trials.

`is_main` is a mask of the rows by which the choice is made: those that are no practice, and of the
elements that the user keeps.
"""

import pandas as pd

from optseg.analysis.responses.practice import practice_names
from optseg.analysis.responses.programs.common.cells import with_columns
from optseg.analysis.responses.programs.common.export import Export, ExportOptions, lower_case_text
from optseg.analysis.responses.programs.ibex.trials import IBEX
from optseg.core.errors import listing, quoted
from optseg.core.option_names import option
from optseg.files.tables import Table

_ITEM_ID_COLUMNS = ["item", "item_id", "item_number", "item_no", "item_num", "item_nr"]
_ITEM_TEXT_COLUMNS = ["sentence", "logged_word", "target", "stimulus"]
_LOGGED_TIME_COLUMNS = ["logged_rt", "reaction_time", "response_time"]
_EXPECTED_COLUMNS = "expected correct_response correct_answer correct_key logged_correct".split()
_LOGGED_ACCURACY_COLUMNS = ["logged_correct", "accuracy", "acc", "is_correct"]
_MIN_RENUMBERED_SENTENCES = 3


def export_from_trials(table: Table, options: ExportOptions) -> Export:
    """Return the Export of a table from `build_trials_table`, with its roles and marked rows."""
    cells = table.cells
    export = Export(table, table.program, {"participant": ["participant"]})
    labels = cells["label"] if "label" in cells else pd.Series("", cells.index)
    is_practice = labels.isin(practice_names(labels.value_counts(), len(labels)))
    if not options.is_any_filtered(_columns_holding_labels(table, labels)):
        export.is_practice = is_practice
    is_main = is_practice if is_practice.all() else ~is_practice
    if "timed_out" in cells and "rt" in cells:
        export.is_unanswered = cells["timed_out"] == "1"
    if "element" in cells:
        named_elements = options.values_named_in_where("element", cells["element"].unique())
        if named_elements:
            is_main &= cells["element"].isin(named_elements)
    if table.program == IBEX and "item" not in options.columns:
        _use_sentences_for_unstable_item_numbers(export)
    export.roles["item"] = [_choose_item_column(export, options)]
    if "condition" in cells:
        export.roles["item_type"] = ["condition"]  # This way each version of an item gets a score.
    _assign_answer_roles(export, options, is_main)
    _separate_elements(export, options, is_main)
    if export.roles["rating"]:
        _handle_non_numeric_answers(export, options, is_main)
    return export


def _columns_holding_labels(table: Table, labels: pd.Series) -> list[str]:
    """Return the columns that hold the trials' labels. "condition" does, unless it was logged."""
    columns = [column for column in ("label", "condition") if column in table.cells]
    return [column for column in columns if table.cells[column].equals(labels)]


def _choose_item_column(export: Export, options: ExportOptions) -> str:
    """Return the column of items: a logged id, in PCIbex a logged text, or else order_number.

    Add a note if PCIbex has to fall back on order_number.
    """
    table = export.table
    if column := table.find_first_column(_ITEM_ID_COLUMNS):
        return column
    if table.program == IBEX:
        return "order_number"  # In Ibex, that is the same item for everyone.
    if column := table.find_first_column(_ITEM_TEXT_COLUMNS):
        return column
    if "item" not in options.columns:
        export.notes.append(
            "No item was logged, so each trial's number in the script is its item. If people got "
            f"different lists, name the right column with {option('columns', 'item=COLUMN')}, or "
            "write item=order_number:file if each list has its own file."
        )
    return "order_number"


def _use_sentences_for_unstable_item_numbers(export: Export) -> None:
    """Make the sentence the item, wherever the script numbers it anew for each person or list.

    A sentence that several items share by design differs from that, as one person sees it again.
    """
    cells = export.table.cells
    if "sentence" not in cells:
        return
    column = "item" if "item" in cells else "order_number"
    numbers = cells[column]
    sentences = cells["sentence"].where(cells["sentence"] != "")
    has_one_number_in_person = numbers.groupby([sentences, cells["participant"]]).nunique() == 1
    has_several_numbers = numbers.groupby(sentences).nunique() > 1
    is_renumbered = has_several_numbers & has_one_number_in_person.groupby(level=0).all()
    renumbered = has_several_numbers.index[is_renumbered]
    if len(renumbered) < _MIN_RENUMBERED_SENTENCES:
        return
    rows = numbers.isin(numbers[sentences.isin(renumbered)]) & sentences.notna()
    export.table = with_columns(export.table, {column: numbers.mask(rows, sentences)})
    export.notes.append(
        f"{len(renumbered):,} sentences have different numbers for different people. Where a "
        "number is in doubt, the sentence is the item. To use the numbers all the same, add "
        f"{option('columns', f'item={column}')}."
    )


def _handle_non_numeric_answers(export: Export, options: ExportOptions, is_main: pd.Series) -> None:
    """Keep answers that are no numbers from passing as ratings that were not given.

    A label on a scale is copied to "rating", where it is later read or refused. The answers to
    other elements become no trials, unless they are scored or the user has chosen what to analyse.
    """
    cells = export.table.cells
    is_scale = cells["element"].isin(cells["element"][cells["rating"] != ""])
    ratings = cells["response"].where(is_scale & (cells["rating"] == ""), cells["rating"])
    export.table = with_columns(export.table, {"rating": ratings})
    unrated = cells["element"][~is_scale & is_main].unique()
    user_chose = options.is_filtered("element") or options.has_any_role("rt", "correct", "rating")
    if len(unrated) and not user_chose and not export.roles["correct"]:
        export.is_non_trial = ~is_scale
        export.notes.append(
            f"The answers to {listing(map(quoted, unrated))} are no ratings, and count as no "
            f"trials. To analyse them instead, add {option('where', f'element={unrated[0]}')}."
        )


def _assign_answer_roles(export: Export, options: ExportOptions, is_main: pd.Series) -> None:
    """Give the roles rating, correct and rt the columns that the main trials fill."""
    table = export.table
    cells = table.cells

    def is_mostly_filled(column: str) -> bool:
        """Return whether the table has this column, and over half of the main trials fill it."""
        return column in cells and (cells[column][is_main] != "").mean() > 0.5

    is_reading_task = is_mostly_filled("word_position")
    export.roles["rating"] = ["rating"] if is_mostly_filled("rating") else []
    export.roles["correct"] = ["correct"] if is_mostly_filled("correct") else []
    export.roles["rt"] = ["rt"] if "rt" in cells else []
    # What a script logs is about its whole trial, and so says nothing about one word.
    if not is_reading_task:
        time_column = table.find_first_column(_LOGGED_TIME_COLUMNS)
        if time_column and is_mostly_filled(time_column):
            export.roles["rt"] = [time_column]
        accuracy_column = table.find_first_column(_LOGGED_ACCURACY_COLUMNS)
        if accuracy_column and not export.roles["correct"]:
            accuracy = lower_case_text(table, accuracy_column)
            if accuracy.isin(["", "0", "1", "true", "false"]).all():
                export.roles["correct"] = [accuracy_column]
    if export.roles["rt"] == ["rt"] and "rt" not in options.columns:
        export.rt_unit = "ms"
    has_outcome = export.roles["rating"] or export.roles["correct"] or is_reading_task
    if not has_outcome and "response" in cells and not options.has_any_role("rating", "correct"):
        _note_unused_responses(export, is_main)


def _note_unused_responses(export: Export, is_main: pd.Series) -> None:
    """Add a note that says how to analyse the answers in "response", if there are any."""
    table = export.table
    commonest_first = table.cells["response"][is_main].value_counts().index
    answers = [answer for answer in commonest_first if answer]
    if not answers:
        return
    expected = table.find_first_column(_EXPECTED_COLUMNS) or answers[0]
    export.notes.append(
        f"The answers, such as {listing(map(quoted, answers[:3]))}, are in the column "
        f'"response". To analyse them, add {option("columns", "rating=response")} or '
        f"{option('columns', f'correct=response:{expected}')}."
    )


def _separate_elements(export: Export, options: ExportOptions, is_main: pd.Series) -> None:
    """Keep apart the answers to two questions of one trial, and the trials of different tasks.

    "element" then becomes the column of sections. Unless `where` chooses among them, the times are
    recorded as ambiguous, and for different tasks the ratings too.
    """
    main = export.table.cells[is_main].reindex(
        columns=["participant", "trial", "element", "word_position", "rating", "timed_out"],
        fill_value="",
    )
    trial_elements = main.drop_duplicates(["participant", "trial", "element"])
    has_several_per_trial = trial_elements.duplicated(["participant", "trial"]).any()
    answered = main[main["timed_out"] == ""]
    # An element's task shows in whether it has words, ratings, or neither.
    is_filled = answered[["word_position", "rating"]] != ""
    n_tasks = len(is_filled.groupby(answered["element"]).any().drop_duplicates())
    if has_several_per_trial:
        export.roles["attribute"] = ["element"]
    elif n_tasks < 2:
        return
    export.section_column = "element"
    if options.is_filtered("element"):
        return
    if not has_several_per_trial and options.is_any_filtered(["label", "condition"]):
        return
    elements = main["element"].value_counts().index
    refusal = (
        f"{export.table.name} has answers of several kinds: {listing(map(quoted, elements))}. "
        f"Choose one, as in {option('where', f'element={elements[0]}')}."
    )
    export.ambiguous_roles = {"rt": refusal}
    if not has_several_per_trial:  # Otherwise each element's ratings are an attribute of their own.
        export.ambiguous_roles["rating"] = refusal
