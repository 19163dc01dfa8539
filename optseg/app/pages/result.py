"""A saved result: its items, its report, its files, and how to make it again."""

from pathlib import Path
from urllib.parse import urlencode

from nicegui import ui

import optseg
from optseg.app import project
from optseg.app.again import code_for
from optseg.app.pages.home import show_next
from optseg.app.pages.items import REFILLS, show_items
from optseg.app.widgets.frame import (
    Message,
    address_of,
    aside,
    drafts,
    errors_in,
    frame,
    named,
    panel,
)
from optseg.app.widgets.work import notes_on
from optseg.app.words import KINDS
from optseg.core.errors import counted

MOST_FILES = 300


def _link(name: str) -> str:
    return "file?" + urlencode({"name": name})


def show_files(folder: str) -> None:
    path = project.path_of(folder)
    files = [own.relative_to(path) for own in sorted(path.rglob("*")) if own.is_file()]
    files = sorted(
        (own for own in files if "/." not in f"/{own.as_posix()}"), key=lambda own: len(own.parts)
    )
    with panel("Files"):
        ui.label(f"They are in {path}. Click on one for a copy.").classes("quiet")
        with ui.element().classes("columns-3"):
            for file in map(Path.as_posix, files[:MOST_FILES]):
                ui.link(file, _link(f"{folder}/{file}"), new_tab=True).classes("block break-all")
        if len(files) > MOST_FILES:
            ui.label(f"The folder has {counted(len(files) - MOST_FILES, 'more file')}.").classes(
                "quiet"
            )


def show_code(folder: str) -> None:
    with panel("Make it again"), errors_in(Message()):
        if (code := code_for(folder)) is None:
            ui.label("This folder has no recipe, so optseg cannot tell how it was made.")
            return
        ui.label("Run one of these in the project's folder.").classes("quiet")
        for title, text in zip(["In a terminal", "In Python"], code, strict=True):
            ui.label(title).classes("font-semibold")
            with ui.row().classes("items-start no-wrap"):
                ui.label(text).classes("printed code")
                copy = ui.button("Copy", on_click=lambda own=text: ui.clipboard.write(own))
                copy.props("outline").on_click(lambda: ui.notify("Copied"))


def tabs_for(key: str, names: list[str]) -> ui.tab_panels:
    """A reload stays on its tab."""
    draft = drafts.setdefault(f"tabs {key}", {"tab": names[0]})
    with ui.tabs(value=draft["tab"], on_change=lambda event: draft.update(tab=event.value)) as tabs:
        for name in names:
            ui.tab(name)
    return ui.tab_panels(tabs, value=draft["tab"], animated=False)


async def page(folder: str = "") -> None:
    if (kind := project.kind_of(folder)) not in KINDS:
        frame("Not found", f"The project has no result named {folder}.")
        return
    with frame(folder, KINDS[kind][0]):
        if len(versions := project.versions(folder)) > 1:
            numbers = {own: f"Version {project.version_of(own)}" for own in versions}
            chosen = ui.select(
                numbers, value=folder, on_change=lambda e: ui.navigate.to(address_of(e.value))
            )
            named(chosen, "Version")
        show_next(folder)
    for note in notes_on(folder):
        Message("note", note)
    with errors_in(Message()):
        result = None if kind == "builder" else await aside(optseg.load, project.path_of(folder))
        has_report = project.path_of(f"{folder}/report.html").is_file()
        names = (
            ["Items"] * (kind in REFILLS)
            + ["Report"] * (result is not None)
            + ["Files", "Make it again"]
        )
        with tabs_for(folder, names):
            if result is not None and kind in REFILLS:
                with ui.tab_panel("Items"):
                    await show_items(folder, result)
            with ui.tab_panel("Report"):
                if has_report:
                    report = ui.element("iframe").classes(
                        "panel p-0 w-full h-[calc(100vh-13.5rem)]"
                    )
                    report.props.update(src=_link(f"{folder}/report.html"), title="Report")
                else:
                    ui.label(repr(result)).classes("panel printed")
            with ui.tab_panel("Files"):
                show_files(folder)
            with ui.tab_panel("Make it again"):
                show_code(folder)
