"""A saved result: its items, its report, its files, and how to make it again."""

from pathlib import Path
from typing import Any
from urllib.parse import urlencode

from nicegui import ui

import optseg
from optseg.app import project, versions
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
from optseg.app.widgets.updates import show_updates
from optseg.app.widgets.work import notes_on
from optseg.app.words import KINDS
from optseg.core.errors import counted
from optseg.files import manifest
from optseg.files.listings import paths_in
from optseg.files.result import blaming_edits

MOST_FILES = 300


def _link(name: str) -> str:
    return "file?" + urlencode({"name": name})


def show_files(folder: str) -> None:
    path = project.path_of(folder)
    files = [file.relative_to(path) for file in paths_in(path, "**/*") if file.is_file()]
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
    draft = drafts.setdefault(f"tabs {key}", {})
    tab: Any = draft["tab"] if draft.get("tab") in names else names[0]
    with ui.tabs(value=tab, on_change=lambda event: draft.update(tab=event.value)) as tabs:
        for name in names:
            ui.tab(name)
    return ui.tab_panels(tabs, value=tab, animated=False)


async def _show_items(folder: str, result: Any) -> None:
    """Show the items, or else only the reason why they cannot be shown."""
    problem, body = Message(), ui.column().classes("items-stretch")
    with body, errors_in(problem), blaming_edits(project.path_of(folder)):
        await show_items(folder, result)
    body.visible = not problem.text


def _show_versions(folder: str) -> None:
    family = versions.family_of(folder, versions.families())
    if len(family) < 2:
        return
    numbers = [version.number for version in family]
    labels = {version.name: f"Version {version.number}" for version in family}
    for version in family:
        if numbers.count(version.number) > 1:
            labels[version.name] += f" ({version.name})"
    chosen = ui.select(
        labels, value=folder, on_change=lambda event: ui.navigate.to(address_of(event.value))
    )
    named(chosen, "Version")


async def _loaded(folder: str) -> Any:
    """Return the result, or None beside a message that says why it cannot be opened."""
    path, result = project.path_of(folder), None
    with errors_in(problem := Message()):
        result = await aside(optseg.load, path)
    if not problem.text and (missing := manifest.missing_note(path)):
        Message("warning", missing)
    return result


async def page(folder: str = "") -> None:
    if (kind := project.kind_of(folder)) not in KINDS:
        frame("Not found", f"The project has no result named {folder}.")
        with errors_in(Message()):
            manifest.read_manifest(project.path_of(folder))  # which says so if it is damaged
        return
    with frame(folder, KINDS[kind][0]):
        _show_versions(folder)
        show_next(folder)
    for note in notes_on(folder):
        Message("note", note)
    result = None if kind == "builder" else await _loaded(folder)
    has_items = (
        kind in REFILLS
        and result is not None
        and getattr(result, next(iter(result.tables))) is not None
    )
    has_report = project.path_of(f"{folder}/report.html").is_file()
    if has_items:
        show_updates(folder)
    names = ["Items"] if has_items else []
    names += ["Report"] if has_report or result is not None else []
    with tabs_for(folder, [*names, "Files", "Make it again"]):
        if has_items:
            with ui.tab_panel("Items"):
                await _show_items(folder, result)
        with ui.tab_panel("Report"):
            if has_report:
                report = ui.element("iframe").classes("panel p-0 w-full h-[calc(100vh-13.5rem)]")
                report.props.update(src=_link(f"{folder}/report.html"), title="Report")
            else:
                ui.label(repr(result)).classes("panel printed")
        with ui.tab_panel("Files"):
            show_files(folder)
        with ui.tab_panel("Make it again"):
            show_code(folder)
