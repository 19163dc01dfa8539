"""Reading a result's items, striking some out or pinning them, and having those replaced."""

from typing import Any

import pandas as pd
from nicegui import ui
from nicegui.events import GenericEventArguments

from optseg.app import project
from optseg.app.jobs import StepRequest
from optseg.app.marks import banned_items, files_and_items, read_marks, toggle_mark
from optseg.app.pages.balance import confounded_features, show_balance_panel
from optseg.app.versions import next_version_name
from optseg.app.widgets.addresses import folder_address, page_address
from optseg.app.widgets.background import run_in_thread
from optseg.app.widgets.frame import panel, quiet_label
from optseg.app.widgets.job_runner import JobRunner
from optseg.app.widgets.messages import Message, showing_errors_in
from optseg.app.widgets.tables import show_table, thumbnail_address
from optseg.core.errors import OptsegError, counted, listing
from optseg.features.pictures.copies import PICTURE_FILE_COLUMN
from optseg.files.recipe import find_recipe
from optseg.files.tables import read_table

# By kind of result: the step that replaces items.
REPLACE_STEPS = {
    "lists": "replace_items",
    "nonwords": "replace_nonwords",
    "primes": "replace_primes",
}
# The column that names the items. In lists, that is the first.
_ID_COLUMNS = {"nonwords": "nonword", "primes": "prime"}
MAX_ROWS = 5000
MAX_ITEMS_NAMED = 15
# A row of the table, in Vue: the two buttons that mark an item, and then the item's cells.
_ROW_TEMPLATE = """
<q-tr :props="props" :class="{struck: props.row.mark == 'struck', new: props.row.change}">
  <q-td auto-width>
    <q-btn v-for="[mark, icon, label, colour] in [
             ['struck', 'strikethrough_s', 'Strike out', 'negative'],
             ['pinned', 'push_pin', 'Pin', 'primary'],
           ]"
           v-show="props.row.is_replaceable" flat dense round size="sm"
           :icon="icon" :color="props.row.mark == mark ? colour : 'grey-6'" :title="label"
           :aria-label="label + ' ' + props.row.id" :aria-pressed="props.row.mark == mark"
           @click="$parent.$emit('mark', {id: props.row.id, mark})" />
  </q-td>
  <q-td v-for="(column, index) in props.cols.slice(1)" :key="column.name" :props="props">
    <img v-if="index == 0 && props.row.picture" :src="props.row.picture" class="thumbnail" alt=""
         loading="lazy">
    <span :class="{'font-semibold': index == 0}">{{ column.value }}</span>
    <span v-if="index == 0 && props.row.change" class="quiet ml-2">{{ props.row.change }}</span>
  </q-td>
</q-tr>"""


def main_table(result: Any) -> pd.DataFrame | None:
    """Return a loaded result's first table, or None if its folder lacks that file."""
    return getattr(result, next(iter(result.tables)))


async def show_items(folder: str, result: Any) -> None:
    """Show the items of loaded lists, nonwords or primes for review, beside their balance."""
    items = await run_in_thread(_read_items, folder, result)
    changes = await run_in_thread(_describe_changes, folder, result, items.iloc[:, 0])
    ItemReview(folder, result, items, changes)


def _read_items(folder: str, result: Any) -> pd.DataFrame:
    """Return a result's main table, with the items' names as text in the first column."""
    table: Any = main_table(result)
    id_column = _ID_COLUMNS.get(result.kind) or table.columns[0]
    main_file = project.path_of(folder) / next(iter(result.tables.values()))
    ids = read_table(main_file).text(id_column).to_numpy()
    return pd.concat([pd.DataFrame({id_column: ids}), table.drop(columns=id_column)], axis=1)


def _describe_changes(folder: str, result: Any, ids: pd.Series) -> dict[str, str]:
    """Return "new", "moved" or "in place of X" for each item that changed since the last version.

    `ids` is the column of the items' names.
    """
    path = project.path_of(folder)
    recipe = find_recipe(path)
    previous_file = recipe.files.get("previous") if recipe else None
    changes = {}
    if previous_file and (path / str(previous_file)).is_file():
        previous_ids = set(read_table(path / str(previous_file)).text(str(ids.name)))
        changes = {item: "new" for item in ids if item not in previous_ids}
    if getattr(result, "changes", None) is not None:
        for row in result.changes.astype(str).itertuples():
            wordings = {"replaced": f"in place of {row.old_item}", "moved": "moved"}
            changes[row.new_item] = wordings.get(row.change, "new")
    return changes


def _uses_every_item(folder: str) -> bool:
    """Return whether a folder has lists that split a whole table, leaving no items to swap in."""
    recipe = find_recipe(project.path_of(folder))
    return recipe is not None and recipe.step == "make_lists" and "sizes" not in recipe.settings


def replacement_request(folder: str, rejected: list[str], also_match: str = "") -> StepRequest:
    """Return the request for a new version of a result, without the `rejected` items.

    For lists, `also_match` may name a further feature to match, which keeps the pinned items.
    """
    kind = project.kind_of(folder)
    if kind not in REPLACE_STEPS:
        raise OptsegError(f"{folder} is gone or damaged. Go back to the project's page.")
    pinned = read_marks(folder).pinned
    values: dict[str, Any] = {"folder": folder}
    if not _uses_every_item(folder):
        values["rejected"] = rejected
    elif rejected:
        values["exclude"] = [rejected]
    if kind == "lists":
        # The lists' recipe may name pins that were taken away since.
        kept = files_and_items(folder, "keep")
        still_pinned = [item for item in kept.items if item in pinned]
        values["still_kept"] = [*kept.files, still_pinned] if still_pinned else kept.files
    if also_match:
        values |= {"match": [also_match], "keep": [pinned] if pinned else None}
    new_name = next_version_name(folder)
    return StepRequest(REPLACE_STEPS[kind], values, new_name, earlier=folder, pinned=pinned)


class ItemReview:
    """A table in which items can be pinned or struck out, with the buttons that replace them."""

    def __init__(
        self, folder: str, result: Any, items: pd.DataFrame, changes: dict[str, str]
    ) -> None:
        """Add the table and the panel on balance. `changes` has a remark for each changed item."""
        self._folder = folder
        self._uses_every_item = _uses_every_item(folder)
        self._banned_items = banned_items(folder)
        with ui.row().classes("no-wrap items-start"):
            with panel().classes("grow"):
                self._runner = JobRunner(f"refill {folder}", folder_address(folder))
                self._error = Message()
                self._marks_summary = quiet_label()
                self._table = self._add_table(items, changes)
                if len(items) > MAX_ROWS:
                    quiet_label(f"These are the first {MAX_ROWS:,} of {len(items):,}.")
            show_balance_panel(folder, result)
        self._add_buttons(result)
        self._refresh_marks()

    def _add_table(self, items: pd.DataFrame, changes: dict[str, str]) -> ui.table:
        """Add and return the table of items, with buttons to mark each, and any pictures."""
        columns_shown = items.head(MAX_ROWS).drop(columns=PICTURE_FILE_COLUMN, errors="ignore")
        table = show_table(columns_shown, rows_per_page=100).classes("max-h-[calc(100vh-19rem)]")
        table.columns.insert(0, {"name": "marks", "label": "", "field": "mark"})
        table.add_slot("body", _ROW_TEMPLATE)
        table.on("mark", self._toggle_mark)
        folder_path = project.path_of(self._folder)
        for row, item in zip(table.rows, items.iloc[:, 0].tolist(), strict=False):
            number = row["key"]
            is_identity_prime = "prime_type" in items and items["prime_type"][number] == "identity"
            row.update(id=item, change=changes.get(item, ""), is_replaceable=not is_identity_prime)
            if PICTURE_FILE_COLUMN in items:
                row["picture"] = thumbnail_address(folder_path, items[PICTURE_FILE_COLUMN][number])
        return table

    def _add_buttons(self, result: Any) -> None:
        """Add the buttons that make a new version, and the box to find an item."""
        self._replace_struck_button = self._runner.add_button(
            "", lambda: self._replace(self._items_marked("struck"))
        )
        self._replace_unpinned_button = self._runner.add_button(
            "Replace all but the pinned",
            lambda: self._replace(self._items_marked("struck") + self._items_marked(None)),
        ).props("outline")
        with self._runner.buttons:
            if result.kind == "lists":
                builder_address = page_address("lists", like=self._folder)
                ui.button(
                    "Change the design", on_click=lambda: ui.navigate.to(builder_address)
                ).props("flat")
                ui.select(
                    confounded_features(result),
                    label="Also match",
                    new_value_mode="add",
                    with_input=True,
                    on_change=self._match_another_feature,
                ).classes("w-36")
            ui.space()
            ui.input(
                placeholder="Find", on_change=lambda event: self._table.set_filter(event.value)
            ).classes("w-24")

    def _items_marked(self, mark: str | None) -> list[str]:
        """Return the replaceable items that are "pinned" or "struck", or for None have no mark."""
        rows = (row for row in self._table.rows if row["is_replaceable"] and row["mark"] == mark)
        return list(dict.fromkeys(row["id"] for row in rows))

    def _refresh_marks(self) -> None:
        """Read the saved marks, and show them in the table, on the buttons and in the summary."""
        marks = read_marks(self._folder)
        for row in self._table.rows:
            row["mark"] = marks.mark_of(row["id"])
        self._table.update()
        pinned = self._items_marked("pinned")
        struck = self._items_marked("struck")
        verb = "Leave out" if self._uses_every_item else "Replace"
        target = counted(len(struck), "struck item") if struck else "struck items"
        self._replace_struck_button.text = f"{verb} {target}"
        self._replace_struck_button.enabled = bool(struck)
        self._replace_unpinned_button.visible = bool(pinned) and not self._uses_every_item
        groups = {"Pinned": pinned, "Struck out": struck, "Rejected earlier": self._banned_items}
        self._marks_summary.text = " ".join(
            f"{title}: {listing(items, MAX_ITEMS_NAMED)}."
            for title, items in groups.items()
            if items
        )

    def _toggle_mark(self, event: GenericEventArguments) -> None:
        """Set or remove the mark whose button was pressed in a row, and show the new marks."""
        with showing_errors_in(self._error):
            toggle_mark(self._folder, event.args["id"], event.args["mark"])
            self._refresh_marks()

    def _replace(self, rejected: list[str], also_match: str = "") -> None:
        """Start a job that makes a new version without these items, and perhaps matches more."""
        with showing_errors_in(self._error):
            self._runner.start("Replacing", replacement_request(self._folder, rejected, also_match))

    def _match_another_feature(self, event: Any) -> None:
        """Start a new version that also matches the chosen feature, and empty the list's box."""
        if event.value:
            self._replace(self._items_marked("struck"), event.value)
            event.sender.value = None
