"""Reading a result's items, striking some out or pinning them, and having those replaced."""

from typing import Any

import pandas as pd
from nicegui import ui

from optseg.app import project
from optseg.app.jobs import Request
from optseg.app.marks import named_in, read_marks, rejected_in, toggle_mark
from optseg.app.versions import next_name
from optseg.app.widgets.frame import Message, address, address_of, aside, errors_in, named, panel
from optseg.app.widgets.histogram import COLOURS, Histogram
from optseg.app.widgets.tables import show_table, thumbnail_of
from optseg.app.widgets.work import Work
from optseg.core.errors import OptsegError, counted, listing
from optseg.features.pictures.copies import FILE_COLUMN
from optseg.files.manifest import missing_note
from optseg.files.recipe import recipe_in
from optseg.files.tables import read_table

# By kind: the step that replaces items, and the column that names them. None is the first.
REFILLS = {
    "lists": ("replace_items", None),
    "nonwords": ("replace_nonwords", "nonword"),
    "primes": ("replace_primes", "prime"),
}
MOST_ROWS, MOST_FEATURES, MOST_NAMED = 5000, 12, 15
_ROW = """
<q-tr :props="props" :class="{struck: props.row.mark == 'struck', new: props.row.change}">
  <q-td auto-width>
    <q-btn v-for="[mark, icon, label, colour] in MARKS" v-show="props.row.can_go"
           flat dense round size="sm"
           :icon="icon" :color="props.row.mark == mark ? colour : 'grey-6'" :title="label"
           :aria-label="label + ' ' + props.row.id" :aria-pressed="props.row.mark == mark"
           @click="$parent.$emit('mark', {id: props.row.id, mark})" />
  </q-td>
  <q-td v-for="(col, at) in props.cols.slice(1)" :key="col.name" :props="props">
    <img v-if="!at && props.row.picture" :src="props.row.picture" class="thumbnail" alt=""
         loading="lazy">
    <span :class="{'font-semibold': !at}">{{ col.value }}</span>
    <span v-if="!at && props.row.change" class="quiet ml-2">{{ props.row.change }}</span>
  </q-td>
</q-tr>"""
_MARKS = [
    ["struck", "strikethrough_s", "Strike out", "negative"],
    ["pinned", "push_pin", "Pin", "primary"],
]


def _read(folder: str, result: Any) -> tuple[pd.DataFrame, dict[str, str]]:
    """The items, with their names as text in the first column; and what is new about each."""
    path, table = project.path_of(folder), getattr(result, next(iter(result.tables)))
    id = REFILLS[result.kind][1] or table.columns[0]
    ids = read_table(path / next(iter(result.tables.values()))).text(id).to_numpy()
    table = pd.concat([pd.DataFrame({id: ids}), table.drop(columns=id)], axis=1)
    changes = {}
    previous = recipe.files.get("previous") if (recipe := recipe_in(path)) else None
    if previous and (path / str(previous)).is_file():
        earlier = set(read_table(path / str(previous)).text(id))
        changes = {own: "new" for own in ids if own not in earlier}
    if getattr(result, "changes", None) is not None:
        for own in result.changes.astype(str).itertuples():
            said = {"replaced": f"in place of {own.old_item}", "moved": "moved"}
            changes[own.new_item] = said.get(own.change, "new")
    return table, changes


def _show_balance(result: Any) -> None:
    items, balance = result.items, result.balance
    cells = items[
        [name for name in ("condition", "list") if name in items and items[name].nunique() > 1]
    ]
    names = (
        cells.astype(str).agg(" ".join, axis=1) if cells.shape[1] else pd.Series("", items.index)
    )
    groups = list(items.groupby(names, sort=False))[: len(COLOURS)]
    with ui.row().classes("gap-x-3 gap-y-0"):
        for (name, _), colour in zip(groups, COLOURS, strict=False):
            ui.label(f"● {'list ' * name.isdecimal()}{name}").style(f"color: {colour}")
    ui.label("A gap is the largest difference between groups that should match, in SDs.").classes(
        "quiet"
    )
    # With nothing to match, the columns of gaps are blank, and are loaded as text.
    balance = balance.assign(
        **{name: pd.to_numeric(balance[name], errors="coerce") for name in ("mean_gap", "sd_gap")}
    )
    is_shown = balance["mean_gap"].notna() | (balance["role"] != "matched")
    numeric = balance[is_shown & balance["feature"].isin(items.select_dtypes("number"))]
    for row in numeric.drop_duplicates("feature").head(MOST_FEATURES).itertuples():
        with ui.column().classes("gap-0 items-stretch"):
            with ui.row().classes("justify-between items-baseline gap-y-0"):
                ui.label(row.feature).classes("font-semibold")
                about = row.role
                if row.role == "matched":
                    about = f"gaps: mean {row.mean_gap:.3f}, SD {row.sd_gap:.3f}"
                ui.label(about).classes("quiet")
            chart = named(Histogram(items[row.feature]), f"The distribution of {row.feature}")
            chart.show(lines=[chart.curve(own[row.feature]) for _, own in groups])


def _is_split(folder: str) -> bool:
    """Whether these are lists that use every item, so that none is left to refill them."""
    recipe = recipe_in(project.path_of(folder))
    return recipe is not None and recipe.step == "make_lists" and "sizes" not in recipe.settings


def refill_request(folder: str, rejected: list[str], control: str = "") -> Request:
    """Return the request for a new version without these items, and perhaps with a control."""
    if (kind := project.kind_of(folder)) not in REFILLS:
        raise OptsegError(f"{folder} is gone or damaged. Go back to the project's page.")
    pinned = read_marks(folder).pinned
    values: dict[str, Any] = {"folder": folder}
    if not _is_split(folder):
        values["rejected"] = rejected
    elif rejected:
        values["exclude"] = [rejected]
    if kind == "lists":
        # The lists' recipe may name pins that were taken away since.
        kept = named_in(folder, "keep")
        still_pinned = [item for item in kept.items if item in pinned]
        values["still_kept"] = [*kept.files, still_pinned] if still_pinned else kept.files
    if control:
        values |= {"match": [control], "keep": [pinned] if pinned else None}
    return Request(REFILLS[kind][0], values, next_name(folder), earlier=folder, pinned=pinned)


async def show_items(folder: str, result: Any) -> None:
    is_lists = result.kind == "lists"
    table, changes = await aside(_read, folder, result)
    ids = table.iloc[:, 0].tolist()
    is_split = _is_split(folder)
    verb = "Leave out" if is_split else "Replace"
    gone = [*rejected_in(folder), *named_in(folder, "exclude").items]
    with ui.row().classes("no-wrap items-start"):
        with panel().classes("grow"):
            work = Work(f"refill {folder}", address_of(folder))
            problem, summary = Message(), ui.label().classes("quiet")
            shown = show_table(
                table.head(MOST_ROWS).drop(columns=FILE_COLUMN, errors="ignore"), 100
            )
            shown.classes("max-h-[calc(100vh-19rem)]")
            if len(table) > MOST_ROWS:
                ui.label(f"These are the first {MOST_ROWS:,} of {len(table):,}.").classes("quiet")
        with panel("How well they match").classes(
            "w-[26rem] shrink-0 max-h-[calc(100vh-13.5rem)] overflow-y-auto no-wrap"
        ):
            for text in result.warnings:
                if text != missing_note(project.path_of(folder)):  # which heads the page
                    Message("warning", text)
            confounds = getattr(result, "confounds", None)
            if confounds is not None:
                left = ", ".join(confounds["feature"].unique())
                Message("warning", f"The conditions still differ in: {left}.")
            if result.balance is None:
                ui.label("This folder has no balance.csv.").classes("quiet")
            elif is_lists:
                _show_balance(result)
            else:
                gaps = result.balance.filter(
                    [*result.balance.select_dtypes(exclude="number"), "gap"]
                )
                ui.label("The largest gaps between means, in SDs.").classes("quiet")
                show_table(gaps.sort_values("gap", key=abs, ascending=False).head(8)).classes(
                    "shrink-0"
                )
            for text in result.notes:
                Message("note", text)

    shown.columns.insert(0, {"name": "marks", "label": "", "field": "mark"})
    shown.add_slot("body", _ROW.replace("MARKS", str(_MARKS)))
    for row, id in zip(shown.rows, ids, strict=False):
        is_fixed = "prime_type" in table and table["prime_type"][row["key"]] == "identity"
        row.update(id=id, change=changes.get(id, ""), can_go=not is_fixed)
        if FILE_COLUMN in table:
            row["picture"] = thumbnail_of(project.path_of(folder), table[FILE_COLUMN][row["key"]])

    def marked(mark: str | None) -> list[str]:
        rows = (row for row in shown.rows if row["can_go"] and row["mark"] == mark)
        return list(dict.fromkeys(row["id"] for row in rows))

    def show_marks() -> None:
        marks = read_marks(folder)
        for row in shown.rows:
            row["mark"] = marks.of(row["id"])
        shown.update()
        count = len(marked("struck"))
        replace.text = (
            f"{verb} {counted(count, 'struck item')}" if count else f"{verb} struck items"
        )
        replace.enabled, others.visible = bool(count), bool(marked("pinned")) and not is_split
        groups = {
            "Pinned": marked("pinned"),
            "Struck out": marked("struck"),
            "Rejected earlier": gone,
        }
        summary.text = " ".join(
            f"{title}: {listing(items, MOST_NAMED)}." for title, items in groups.items() if items
        )

    def mark(event: Any) -> None:
        with errors_in(problem):
            toggle_mark(folder, event.args["id"], event.args["mark"])
            show_marks()

    def refill(rejected: list[str], control: str = "") -> None:
        with errors_in(problem):
            work.start("Replacing", refill_request(folder, rejected, control))

    def add_control(event: Any) -> None:
        if event.value:
            refill(marked("struck"), event.value)
            event.sender.value = None

    shown.on("mark", mark)
    replace = work.button("", lambda: refill(marked("struck")))
    others = work.button(
        "Replace all but the pinned", lambda: refill(marked("struck") + marked(None))
    )
    others.props("outline")
    with work.buttons:
        if is_lists:
            design = address("lists", like=folder)
            ui.button("Change the design", on_click=lambda: ui.navigate.to(design)).props("flat")
            controls = [] if confounds is None else list(confounds["feature"].unique())
            ui.select(
                controls,
                label="Also match",
                new_value_mode="add",
                with_input=True,
                on_change=add_control,
            ).classes("w-36")
        ui.space()
        ui.input(placeholder="Find", on_change=lambda event: shown.set_filter(event.value)).classes(
            "w-24"
        )
    show_marks()
