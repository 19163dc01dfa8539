"""Tables with a row for each person and a column for each item, as Google Forms saves them."""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from optseg.analysis.responses.programs.common.cells import (
    first_filled_column,
    is_filled,
    unused_column_name,
    with_columns,
)
from optseg.analysis.responses.programs.common.export import Export, ExportOptions, repeat_row_marks
from optseg.analysis.responses.programs.common.participants import USUAL_ID_COLUMNS
from optseg.analysis.responses.programs.common.personal_details import remove_personal_details
from optseg.core.errors import OptsegError, listing, quoted
from optseg.core.option_names import option
from optseg.files.tables import Table, name_key
from optseg.files.tables.names import renames_for_clashing_columns

# A person's column with such a name says nothing about one rating.
_ROLES_OF_TRIALS = ("rt", "correct", "trial_type", "best", "worst")


class Heading(NamedTuple):
    """What the ratings in one column are about."""

    item: str
    attribute: str  # empty if the headings do not say


def read(table: Table, options: ExportOptions) -> Export | None:
    """Return a table's ratings with a row each, or None unless `wide` names the items' columns."""
    if not options.wide:
        return None
    return _read_rating_columns(Export(table), options, columns_in_ranges(table, options.wide))


def ratings_from_screen_rows(export: Export, options: ExportOptions) -> Export:
    """Return a row for each rating in the columns that `wide` names, of a file with a row a screen.

    Screens that fill none of those columns count as no trials.
    """
    table = export.table
    roles = {}
    if "participant" in export.roles:
        roles["participant"] = export.roles["participant"]
    elif export.is_one_run:
        id_column = unused_column_name(table, "run")
        table = with_columns(table, {id_column: pd.Series(table.name, table.cells.index)})
        roles["participant"] = [id_column]
    columns = columns_in_ranges(table, options.wide, may_be_shuffled=True)
    export.notes.append(f"The ratings are those in {listing(map(quoted, columns), 30)}.")
    screens = Export(
        table,
        export.program,
        roles,
        is_non_trial=~is_filled(table, columns),
        is_practice=export.is_practice,
        has_row_per_trial=True,
        notes=export.notes,
    )
    return _read_rating_columns(screens, options, columns)


def _read_rating_columns(export: Export, options: ExportOptions, columns: list[str]) -> Export:
    """Return the export with a row for each rating in these columns, whose names give the items.

    Columns of personal details are removed first.
    """
    table = export.table
    remove_personal_details(export, options)
    columns = [column for column in columns if column in export.table.cells]
    if not columns:
        raise OptsegError(f"In {table.name}, {option('wide')} names only personal details.")
    table.refuse_repeated_names(columns)
    headings = headings_from_column_names(columns, export.notes)
    return one_row_per_rating(export, options, headings)


def one_row_per_rating(
    export: Export,
    options: ExportOptions,
    headings: Mapping[str, Heading],
    timer_columns: Mapping[str, str] | None = None,
    new_time_column: str = "",
    unused_columns: Collection[str] = (),
) -> Export:
    """Return the export with a row for each rating, beside its person's other columns.

    `headings` has the item and attribute of each column of ratings. `timer_columns` has the column
    with the time of each, and those times go into `new_time_column`. The `unused_columns` are
    dropped, unless an option names them.
    """
    table = export.table
    _refuse_item_or_rating_column(options)
    versions = _name_question_versions(table, headings, export.notes)
    table.refuse_summary_among_people(list(headings))
    ratings = table.cells[list(headings)].to_numpy()
    # An empty cell is an item that was not shown. One is kept to stand for an empty row or column.
    is_kept = ratings != ""
    is_kept[:, 0] |= ~is_kept.any(axis=1)
    is_kept[0] |= ~is_kept.any(axis=0)
    rows, columns = np.nonzero(is_kept)

    items, attributes = np.array(list(headings.values()), object).T
    new_columns = {"item": items[columns], "rating": ratings[rows, columns]}
    if any(attributes):
        new_columns["attribute"] = attributes[columns]
    roles: dict[str, list[str]] = {role: [] for role in _ROLES_OF_TRIALS}
    roles |= {role: [role] for role in new_columns}
    if versions:
        version_of_column = np.array([versions.get(name, "") for name in headings], object)
        new_columns["version"] = version_of_column[columns]
        export.bookkeeping_columns.append("version")
    if timer_columns:
        times = table.cells.reindex(columns=[timer_columns.get(name, "") for name in headings])
        new_columns[new_time_column] = times.fillna("").to_numpy(object)[rows, columns]
        roles["rt"] = [new_time_column]

    people = _person_level_cells(export, options, {*headings, *unused_columns}, new_columns)
    cells = pd.concat(
        [people.iloc[rows].reset_index(drop=True), pd.DataFrame(new_columns, dtype=object)], axis=1
    )
    return replace(
        export,
        table=replace(
            table, cells=cells, repeated_name_keys=table.repeated_name_keys - set(new_columns)
        ),
        roles=roles | export.roles,
        is_non_trial=repeat_row_marks(export.is_non_trial, rows),
        is_practice=repeat_row_marks(export.is_practice, rows),
        file_rows=pd.Series(table.cells.index[rows]),
    )


def _person_level_cells(
    export: Export,
    options: ExportOptions,
    dropped_columns: Collection[str],
    new_names: Collection[str],
) -> pd.DataFrame:
    """Return the columns that hold for all of a row's ratings, with an id among them.

    A dropped column stays if an option names it. A column that has one of the `new_names` is
    renamed, with a note. Without a column of ids, each row becomes a person.
    """
    table = export.table
    mentioned_keys = options.mentioned_column_keys() - set(new_names)
    columns = [
        column
        for column in table.columns
        if column not in dropped_columns or name_key(column) in mentioned_keys
    ]
    renamings = renames_for_clashing_columns(columns, new_names)
    export.notes += [f'The column "{old}" is now called "{new}".' for old, new in renamings.items()]
    people = replace(table, cells=table.cells[columns].rename(columns=renamings))
    if "participant" in export.roles or first_filled_column(people, USUAL_ID_COLUMNS):
        return people.cells
    id_column = unused_column_name(people, "participant")
    export.roles["participant"] = [id_column]
    ids = [f"{table.name}, row {row}" for row in table.cells.index]
    return people.cells.assign(**{id_column: ids})


def _refuse_item_or_rating_column(options: ExportOptions) -> None:
    """Refuse a column that the user named for item or rating, since a wide table has neither."""
    for role in ("item", "rating"):
        column = options.columns.get(role, role)
        if name_key(column) != role:
            raise OptsegError(
                "In a table with a column for each item, the headings are the items and the cells "
                f"are the ratings. Leave out {option('columns', f'{role}={column}')}."
            )


def _name_question_versions(
    table: Table, headings: Mapping[str, Heading], notes: list[str]
) -> dict[str, str]:
    """Return a version name for each column that has the same item and attribute as another.

    The name is what differs between their column names: Q1_3 and Q2_3 give Q1 and Q2. Refuse such
    columns if anyone answered two of them, or if they have no attribute.
    """
    columns_by_heading = defaultdict(list)
    for column, heading in headings.items():
        columns_by_heading[tuple(map(name_key, heading))].append(column)
    versions = {}
    for columns in columns_by_heading.values():
        if len(columns) == 1:
            continue
        first = columns[0]
        max_answers_per_person = (table.cells[columns] != "").sum(axis=1).max()
        if not (headings[first].attribute and max_answers_per_person <= 1):
            raise OptsegError(
                f"In {table.name}, the columns {listing(map(quoted, columns), 4)} have one "
                f'heading, "{table.questions.get(first, first)}". Give each the name of its own '
                f"item, or leave the others out with {option('wide', 'FIRST..LAST')}."
            )
        shared_parts = set.intersection(*(set(column.split("_")) for column in columns))
        for column in columns:
            distinct_parts = [part for part in column.split("_") if part not in shared_parts]
            versions[column] = "_".join(distinct_parts)
    if versions:
        notes.append(
            f"Columns such as {listing(map(quoted, list(versions)[:2]))} have one question and "
            'item, and nobody answered both. They count as one. The column "version" tells them '
            f"apart, as a factor or in {option('columns', 'item_type=version')}."
        )
    return versions


def columns_in_ranges(
    table: Table, ranges: Collection[str], may_be_shuffled: bool = False
) -> list[str]:
    """Return the columns in any of the ranges, such as cat..dog, each once.

    With `may_be_shuffled`, a range such as q1..q10 goes by the numbers if the table's order does
    not hold them all. Its columns may be in the order in which the first person saw them.
    """
    columns = [
        column for text in ranges for column in _columns_in_range(table, text, may_be_shuffled)
    ]
    return list(dict.fromkeys(columns))


def _columns_in_range(table: Table, text: str, may_be_shuffled: bool) -> list[str]:
    """Return the columns in a range such as cat..dog, with both ends. An end may be left open.

    With `may_be_shuffled`, numbered columns go by their numbers if some lie outside the range.
    """
    first, last = _split_range(table, text)
    start = table.columns.index(table.require_column(first)) if first else 0
    stop = table.columns.index(table.require_column(last)) if last else len(table.columns) - 1
    if may_be_shuffled:
        numbered = _columns_by_number(table, table.columns[start], table.columns[stop])
        if not set(numbered) <= set(table.columns[start : stop + 1]):
            return numbered
    if start > stop:
        raise OptsegError(
            f'In {table.name}, "{first}" comes after "{last}". Turn {option("wide")} round.'
        )
    return table.columns[start : stop + 1]


def _split_range(table: Table, text: str) -> tuple[str, str]:
    """Return the two ends of a range such as cat..dog. An open end is empty."""
    # A heading may hold full stops of its own, so try each place that could divide the two.
    cuts = [position for position in range(len(text)) if text.startswith("..", position)]
    if not cuts:
        raise OptsegError(
            f'{option("wide")} is "{text}". Give the first and last column, as in cat..dog.'
        )
    splits = [(text[:cut].strip(), text[cut + 2 :].strip()) for cut in cuts]
    for ends in splits:
        if all(not end or table.find_column(end) for end in ends):
            return ends
    return splits[0]


def _columns_by_number(table: Table, first: str, last: str) -> list[str]:
    """Return the columns from one such as q1 to one such as q10, in the order of their numbers.

    The result is empty unless both ends are one stem followed by a number.
    """
    stems = {}
    numbers = {}
    for column in table.columns:
        if match := re.fullmatch(r"(.*?)(\d+)", column):
            stems[column] = match[1]
            numbers[column] = int(match[2])
    if first not in stems or last not in stems or stems[first] != stems[last]:
        return []
    columns = [
        column
        for column, stem in stems.items()
        if stem == stems[first] and numbers[first] <= numbers[column] <= numbers[last]
    ]
    return sorted(columns, key=lambda column: numbers[column])


def headings_from_column_names(columns: list[str], notes: list[str]) -> dict[str, Heading]:
    """Return the item and attribute of each column of ratings, from its name.

    In a grid, Google Forms writes "How vivid? [lantern]". Any other name is an item as a whole.
    """
    grid_headings = {}
    for column in columns:
        if match := re.fullmatch(r"(.*?) *\[(.+)\]", column):
            grid_headings[column] = Heading(item=match[2], attribute=match[1])
    grid_headings = swap_if_grids_are_items(grid_headings, notes)
    return {column: grid_headings.get(column, Heading(column, "")) for column in columns}


def swap_if_grids_are_items(headings: dict[str, Heading], notes: list[str]) -> dict[str, Heading]:
    """Return the headings with item and attribute swapped, if each grid seems to be one item's.

    That is so if all grids have the same rows, and there are far more grids than rows. A note then
    says so. Otherwise the headings are returned as they are.
    """
    row_labels = {heading.item for heading in headings.values()}
    grids = {heading.attribute for heading in headings.values()}
    has_far_more_grids = len(row_labels) > 1 and len(grids) > 2 * len(row_labels) + 2
    if not (has_far_more_grids and len(headings) == len(row_labels) * len(grids)):
        return headings
    notes.append(f"Each grid is taken as one item, rated on {listing(sorted(row_labels))}.")
    return {
        column: Heading(item=heading.attribute, attribute=heading.item)
        for column, heading in headings.items()
    }
