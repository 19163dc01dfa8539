"""The keyboards, mice, buttons and sliders of a PsychoPy experiment, and which hold its answers.

`rows` is always a mask over the rows of the table.
"""

from collections.abc import Collection
from dataclasses import dataclass

import pandas as pd

from optseg.analysis.responses.programs.common.cells import MISSING_VALUE_TEXTS
from optseg.files.tables import Table

_COLUMN_ENDINGS = "rt corr keys response time leftButton clicked_name timesOn".split()


@dataclass(frozen=True, eq=False)
class Component:
    """The names of one component's columns. None stands for a column that it does not have."""

    name: str
    rt: str | None
    correct: str | None
    keys: str | None
    rating: str | None
    left_button: str | None
    has_run: pd.Series  # whether it was shown in each row, as far as the file tells

    @property
    def answer_columns(self) -> list[str]:
        """Return those of its columns for time, accuracy, keys and rating that it has."""
        return [column for column in (self.rt, self.correct, self.keys, self.rating) if column]


def find_components(table: Table, loops: Collection[str]) -> list[Component]:
    """Return the components that can take an answer, from columns such as key_resp.rt."""
    components = []
    for name, columns in _columns_by_component(table, loops).items():
        rt = columns.get("rt") or columns.get("timesOn")
        is_mouse = len(columns) > 1 or "mouse" in name.lower()
        if not rt and is_mouse:
            rt = columns.get("time")
        if not (rt or columns.keys() & {"corr", "keys", "response"}):
            continue
        # "None" and "[]" say that it ran and got no answer. R writes NA in empty cells.
        cells = table.cells[list(columns.values())].to_numpy()
        has_run = pd.Series(((cells != "") & (cells != "NA")).any(axis=1), table.cells.index)
        components.append(
            Component(
                name=name,
                rt=rt,
                correct=columns.get("corr"),
                keys=columns.get("keys"),
                rating=columns.get("response"),
                left_button=columns.get("leftButton"),
                has_run=has_run,
            )
        )
    return components


def _columns_by_component(table: Table, loops: Collection[str]) -> dict[str, dict[str, str]]:
    """Return each component's columns by their endings, as in {"key": {"rt": "key.rt"}}."""
    columns: dict[str, dict[str, str]] = {}
    all_columns = set(table.columns)
    for column in table.columns:
        component, _, ending = column.rpartition(".")
        # Recent versions write key_resp.rt once more, as trials.key_resp.rt.
        prefix, _, after_prefix = column.partition(".")
        is_copy = prefix in loops and after_prefix in all_columns
        if component and ending in _COLUMN_ENDINGS and not is_copy:
            columns.setdefault(component, {})[ending] = column
    return columns


def likeliest_answer_components(
    table: Table, components: list[Component], rows: pd.Series
) -> list[Component]:
    """Return the components that ran in `rows` and are of the kind most likely to hold the answers.

    Scored ones come first. Next are sliders, or keyboards with a choice of keys if those have
    far more rows. A keyboard that always gets the same key usually only moves on.
    """
    running = [component for component in components if (component.has_run & rows).any()]
    if scored := [component for component in running if component.correct]:
        return scored
    sliders = [component for component in running if component.rating]
    keyboards = [component for component in running if _has_several_keys(table, component)]
    if rows_where_any_ran(keyboards, rows).sum() > 2 * rows_where_any_ran(sliders, rows).sum():
        return keyboards
    return sliders or running


def rows_where_any_ran(components: list[Component], rows: pd.Series) -> pd.Series:
    """Return the mask `rows`, narrowed to the rows in which any of the components ran."""
    has_run = pd.Series(False, rows.index)
    for component in components:
        has_run |= component.has_run
    return has_run & rows


def is_choice_component(table: Table, component: Component) -> bool:
    """Return whether a component takes a choice: it is scored, a slider, or gets several keys."""
    return bool(component.correct or component.rating) or _has_several_keys(table, component)


def _has_several_keys(table: Table, component: Component) -> bool:
    """Return whether a component's column of keys holds at least two different answers."""
    if component.keys is None:
        return False
    return len(set(table.cells[component.keys]) - set(MISSING_VALUE_TEXTS)) > 1


def choose_non_overlapping(
    components: list[Component], rows: pd.Series
) -> tuple[list[Component], list[Component]]:
    """Choose components that share none of the `rows`, starting with the one that ran most often.

    Return the chosen ones, and a list of rivals that is usually empty. The choosing stops with two
    rivals if a component overlaps a chosen one, and ran over half as often as that.
    """
    has_run = {component: (component.has_run & rows).to_numpy() for component in components}
    chosen: list[Component] = []
    for component in sorted(components, key=lambda candidate: -has_run[candidate].sum()):
        overlapping = (other for other in chosen if (has_run[other] & has_run[component]).any())
        rival = next(overlapping, None)
        if rival is None:
            chosen.append(component)
        elif has_run[component].sum() > has_run[rival].sum() / 2:
            return chosen, [rival, component]
    return chosen, []


def unpack_list_cells(table: Table, component: Component) -> tuple[dict[str, pd.Series], bool]:
    """Return a component's columns that hold lists such as [0.53], with one value for each list.

    Also return whether any cell held several times. The first key or click is the answer.
    """
    columns = {}
    has_several_times = False
    for column in component.answer_columns:
        cells = table.text(column)
        lists = {cell: _list_elements(cell) for cell in cells.unique() if cell.startswith("[")}
        if not lists:
            continue
        first_elements = {cell: elements[0] for cell, elements in lists.items()}
        columns[column] = cells.map(first_elements).fillna(cells)
        if column != component.rt:
            continue
        if component.left_button:
            # A mouse that is saved on every frame starts unpressed, and its last time is the click.
            is_tracked = table.text(component.left_button).str.match(r"\[0,")
            last_elements = {cell: elements[-1] for cell, elements in lists.items()}
            last_times = cells.map(last_elements).fillna(cells)
            columns[column] = columns[column].mask(is_tracked, last_times)
            cells = cells[~is_tracked]
        has_several_times = any(len(lists.get(cell, ())) > 1 for cell in cells)
    return columns, has_several_times


def _list_elements(cell: str) -> list[str]:
    """Return the unquoted elements of a cell such as ['f', 'j'], or the cell if ] is missing."""
    if not cell.endswith("]"):
        return [cell]
    return [element.strip(" '\"") for element in cell[1:-1].split(",")]
