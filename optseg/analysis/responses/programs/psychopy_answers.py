"""Choosing the components of a PsychoPy experiment that give the time, accuracy and rating.

`explicit_columns` has the columns for each role that the user named, or that the researcher's own
code added under a usual name. Components fill only the other roles.
"""

import pandas as pd

from optseg.analysis.responses.programs.common.export import Export
from optseg.analysis.responses.programs.psychopy_components import (
    Component,
    choose_non_overlapping,
    likeliest_answer_components,
    rows_where_any_ran,
)
from optseg.core.option_names import option


def assign_answer_roles(
    export: Export,
    explicit_columns: dict[str, list[str]],
    components: list[Component],
    rows: pd.Series,
    is_inner_row: pd.Series,
) -> list[Component]:
    """Give the roles correct, rt and rating the columns of the likeliest components in `rows`.

    A role that has explicit columns keeps those. Return all the components whose columns are used.
    `is_inner_row` is false for the rows of a loop that holds another loop.
    """
    timed = _components_owning(
        components, explicit_columns.get("rt", []) + explicit_columns.get("correct", [])
    )
    rated = _components_owning(components, explicit_columns.get("rating", []))
    if "correct" not in explicit_columns:
        candidates = [component for component in timed if component.correct] or components
        timed += _assign_role(export, "correct", candidates, rows, is_inner_row)
    is_timed_task = bool(timed or explicit_columns.keys() & {"rt", "correct"})
    if "rt" not in explicit_columns:
        # The time is that of the answer which is scored or rated, and not of a second question.
        timed += _assign_role(export, "rt", timed or rated or components, rows, is_inner_row)
    if "rating" not in explicit_columns:
        trial_rows = rows_where_any_ran(timed, rows) if timed else rows
        sliders = [component for component in components if component.rating]
        if rows_where_any_ran(sliders, trial_rows).sum() > trial_rows.sum() / 2:
            rated = _assign_role(export, "rating", sliders, trial_rows, is_inner_row)
    is_rating_ambiguous = "rating" in export.ambiguous_roles
    if is_rating_ambiguous and is_timed_task:  # The times can be analysed all the same.
        del export.ambiguous_roles["rating"]
        export.notes.append(
            "Several sliders follow each answer. To analyse one of them, name it as in "
            f"{option('columns', f'rating={rated[0].rating}')}."
        )
    elif is_rating_ambiguous:  # Choosing a slider settles its time too.
        export.ambiguous_roles.pop("rt", None)
    return timed + rated


def _components_owning(components: list[Component], columns: list[str]) -> list[Component]:
    """Return the components to which at least one of these columns belongs."""
    return [component for component in components if set(columns) & set(component.answer_columns)]


def _assign_role(
    export: Export, role: str, candidates: list[Component], rows: pd.Series, is_inner_row: pd.Series
) -> list[Component]:
    """Add the columns of the likeliest candidates in `rows` to a role, and return those candidates.

    `role` is "correct", "rt" or "rating", which are also fields of a Component. If two candidates
    compete for the same trials, record the role as ambiguous instead of adding columns.
    """
    column_of = {
        component: getattr(component, role) for component in candidates if getattr(component, role)
    }
    likeliest = likeliest_answer_components(export.table, list(column_of), rows)
    # An unscored key in an outer loop usually ends a break.
    without_breaks = [
        component
        for component in likeliest
        if component.correct or (component.has_run & rows & is_inner_row).any()
    ]
    chosen, rivals = choose_non_overlapping(without_breaks or likeliest, rows)
    if rivals:
        export.add_ambiguous_role(role, [column_of[rival] for rival in rivals])
    elif chosen:
        columns = export.roles.get(role, []) + [column_of[component] for component in chosen]
        export.roles[role] = list(dict.fromkeys(columns))
    return chosen
