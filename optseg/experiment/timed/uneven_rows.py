"""Groups of participants for a table whose items do not all come in the same conditions.

One Latin square over all conditions would show each person only some of those items. So the new
study's copy of the table gets a column `group`, and a row for every item in every group.
"""

import math
from dataclasses import replace

import pandas as pd

from optseg.core.errors import OptsegError, listing
from optseg.experiment.timed.items import conditions_of
from optseg.files.tables import Table
from optseg.files.tables.parsing.assemble import with_csv_copy

MOST_GROUPS = 24


def with_every_item_in_every_group(
    table: Table, items: pd.DataFrame, conditions: list[str]
) -> Table:
    """Return the table as it is, unless the Latin square in `items` leaves some items out."""
    if table.find_column("group") or "group" not in items:
        return table
    counts = items["item"].value_counts()
    if (counts == items["group"].nunique()).all():
        return table
    if (n_groups := math.lcm(*counts.unique())) > MOST_GROUPS:
        raise OptsegError(
            f"The items of {table.name} have {listing(sorted(counts.unique()), conjunction='or')} "
            "rows, "
            f'which would need {n_groups} groups of participants. Add a column "group" that says '
            "who sees each row."
        )
    names = [*conditions_of(items, conditions), *(["expected"] if "expected" in items else [])]
    kinds = items[names].agg(" ".join, axis=1).sort_values(kind="stable")
    rows_of = kinds.groupby(items["item"]).groups
    # Items that come in the same conditions take turns, so that each group has as many of each.
    ordered = sorted(items["item"].unique(), key=lambda item: list(kinds[rows_of[item]]))
    rows, groups = [], []
    for turn, item in enumerate(ordered):
        for group in range(n_groups):
            rows.append(rows_of[item][(group + turn) % counts[item]])
            groups.append(str(group + 1))
    cells = table.cells.loc[rows].assign(group=groups).sort_index(kind="stable")
    note = (
        f"The items of {table.name} do not all have the same conditions. Everyone sees each item "
        f"once, and an item with several rows takes turns over {n_groups} groups of participants."
    )
    cells = cells.set_axis(range(2, len(cells) + 2))
    return with_csv_copy(replace(table, cells=cells, notes=[*table.notes, note]))
