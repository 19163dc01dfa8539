"""Exports of Qualtrics, which have a row for each person and a column for each question."""

import re
from itertools import groupby, pairwise

import pandas as pd

from optseg.analysis.responses.programs import wide
from optseg.analysis.responses.programs.common.cells import (
    first_filled_column,
    unused_column_name,
    with_columns,
)
from optseg.analysis.responses.programs.common.export import Export, ExportOptions, lower_case_text
from optseg.analysis.responses.programs.common.participants import PREFERRED_ID_COLUMNS
from optseg.analysis.responses.programs.common.personal_details import remove_personal_details
from optseg.analysis.responses.programs.qualtrics_headings import (
    LOOP_PREFIX,
    headings_from_questions,
)
from optseg.analysis.responses.programs.wide import Heading
from optseg.core.errors import listing
from optseg.core.option_names import option
from optseg.files.tables import Table

# Beside a question's answer stand its timing, its display order and its "other" box.
_SIDE_COLUMN = re.compile(r"_(First.Click|Last.Click|Page.Submit|Click.Count|TEXT|DO)(_|$)")
_METADATA_COLUMN = re.compile(
    r"(Start|End|Recorded)Date|Status|Progress|Duration.*|Finished|ResponseI[dD]"
    r"|External.*|Location.*|DistributionChannel|UserLanguage|Q_.*"
)
# The status of a real response, as a code or in any language. The rest are tests or spam.
_REAL_STATUS = r"^(?:0|4|16|)$|IP|[Ii]mport|[Oo]ffline"
_ATTENTION_CHECK_COLUMN = re.compile(r"(?i)att(n|ention)?[\W_]?check")
_TIME_COLUMN = "Page Submit"


def read(table: Table, options: ExportOptions) -> Export | None:
    """Read a table of Qualtrics, or return None if another program wrote the table.

    The ratings in loops and matrices, or in the columns that `wide` names, get a row each.
    """
    # Researchers often delete the rows of questions, or make the table long themselves.
    if not (table.questions or {"ResponseId", "ResponseID"} & set(table.columns)):
        return None
    export = Export(table, "Qualtrics")
    remove_personal_details(export, options)
    if id_column := first_filled_column(export.table, [*PREFERRED_ID_COLUMNS, "ResponseId"]):
        export.roles["participant"] = [id_column]
    _mark_previews_as_pilot(export)
    has_choices = "best" in options.columns or table.find_first_column(["best", "bestitem"])
    is_long_already = not table.questions or "rating" in options.columns or has_choices
    if is_long_already and not options.wide:
        return export
    return _with_row_per_rating(export, table, options)


def _with_row_per_rating(export: Export, original: Table, options: ExportOptions) -> Export:
    """Return the export with a row for each rating, or as it is if no column holds ratings.

    `original` is the table before its personal details were removed, since a range of `wide` may
    start or end at one of those.
    """
    columns = wide.columns_in_ranges(original, options.wide) or original.columns
    columns = [column for column in columns if _is_possible_rating(export.table, options, column)]
    original.refuse_repeated_names(columns)
    if original.questions:
        headings = headings_from_questions(original, columns, bool(options.wide), export.notes)
    else:
        headings = wide.headings_from_column_names(columns, export.notes)
    if not headings:
        if not options.has_any_role("rt", "correct"):
            export.ambiguous_roles["rating"] = (
                f"{original.name} is a Qualtrics export, but none of its questions loops over "
                "items or lists them. Name the columns of ratings with "
                f"{option('wide', 'FIRST..LAST')}: {listing(columns)}."
            )
        return export
    if unread := [column for column in columns if column not in headings]:
        export.notes.append(
            f"Not read as ratings in {original.name}, as they are not part of a loop or a matrix: "
            f"{listing(unread)}. {option('wide', 'FIRST..LAST')} names the columns of ratings."
        )
    side_columns = [column for column in export.table.columns if _SIDE_COLUMN.search(column)]
    timers = _timer_by_question(original, headings)
    export = wide.one_row_per_rating(export, options, headings, timers, _TIME_COLUMN, side_columns)
    if timers and options.columns.get("rt", _TIME_COLUMN) == _TIME_COLUMN:
        export.rt_unit = "s"
    return export


def _is_possible_rating(table: Table, options: ExportOptions, column: str) -> bool:
    """Return whether a column of the table may hold ratings: it is no metadata, timing or factor.

    An attention check may only if the user names columns with `wide`.
    """
    if _ATTENTION_CHECK_COLUMN.match(column) and not options.wide:
        return False
    if _SIDE_COLUMN.search(column) or _METADATA_COLUMN.fullmatch(column):
        return False
    return column in table.cells and not options.is_factor(column)


def _mark_previews_as_pilot(export: Export) -> None:
    """Give previews, tests and spam the mode of pilot data, which never mix with real ones."""
    table = export.table
    status_column = table.find_column("Status")
    channel_column = table.find_column("DistributionChannel")
    is_real = pd.Series(True, table.cells.index)
    # In a table that a researcher has made, a column "status" may be anything.
    if status_column and (table.questions or "StartDate" in table.columns):
        is_real &= table.text(status_column).str.contains(_REAL_STATUS)
    if channel_column:
        is_real &= ~lower_case_text(table, channel_column).isin(["preview", "test"])
    if not is_real.all():
        mode_column = unused_column_name(table, "mode")
        export.table = with_columns(table, {mode_column: is_real.map({True: "", False: "pilot"})})
        export.roles["mode"] = [mode_column]
        export.notes.append("Previews, tests and spam count as pilot data.")


def _loop_prefix(column: str) -> str:
    """Return the start of a column's name that numbers its loop round, such as "3_", or else ""."""
    match = LOOP_PREFIX.match(column)
    return match[0] if match else ""


def _timer_by_question(table: Table, headings: dict[str, Heading]) -> dict[str, str]:
    """Return the column that times each rated question's page, wherever that is clear.

    An export does not show the pages. So a timer must be the only one in its round of a loop, or
    else every question must have one right after it, or right before it.
    """
    all_timers = {column for column in table.columns if re.search("_Page.Submit", column)}
    columns = [
        column
        for column in table.columns
        if column in all_timers or not _SIDE_COLUMN.search(column)
    ]
    timer_by_question: dict[str, str] = {}
    for loop_prefix, group in groupby(columns, _loop_prefix):
        round_columns = list(group)
        timers = [column for column in round_columns if column in all_timers]
        questions = [column for column in round_columns if column in headings]
        if loop_prefix and len(timers) == 1:
            timer_by_question |= dict.fromkeys(questions, timers[0])
            continue
        next_column = dict(pairwise(round_columns))
        previous_column = {later: earlier for earlier, later in pairwise(round_columns)}
        for neighbour in (next_column, previous_column):
            if all(neighbour.get(question) in timers for question in questions):
                timer_by_question |= {question: neighbour[question] for question in questions}
                break
    return timer_by_question
