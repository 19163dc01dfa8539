"""A saved result: its items, its report, its files, and how to make it again."""

from typing import Any

from nicegui import ui

from optseg.app import project, versions
from optseg.app.labels import RESULT_KINDS
from optseg.app.pages.items import REPLACE_STEPS, main_table, show_items
from optseg.app.widgets.addresses import file_address, folder_address
from optseg.app.widgets.background import run_in_thread
from optseg.app.widgets.folder_sections import show_code_to_repeat, show_files, show_next_steps
from optseg.app.widgets.frame import start_page, tab_panels, with_aria_label
from optseg.app.widgets.job_runner import job_notes
from optseg.app.widgets.messages import Message, showing_errors_in
from optseg.app.widgets.updates import show_updates
from optseg.files import manifest
from optseg.files.damage import explaining_damage
from optseg.files.result import load


async def show_result_page(folder: str = "") -> None:
    """Show a saved result, with a tab for each of its items, report, files and code."""
    kind = project.kind_of(folder)
    if kind not in RESULT_KINDS:
        start_page("Not found", f"The project has no result named {folder}.")
        with showing_errors_in(Message()):
            manifest.read_manifest(project.path_of(folder))  # which says so if it is damaged
        return
    with start_page(folder, RESULT_KINDS[kind].title):
        _show_version_select(folder)
        show_next_steps(folder)
    for note in job_notes(folder):
        Message("note", note)

    result = None if kind == "builder" else await _load_or_show_error(folder)
    has_items = kind in REPLACE_STEPS and result is not None and main_table(result) is not None
    has_report = project.path_of(f"{folder}/report.html").is_file()
    tab_names = []
    if has_items:
        show_updates(folder)
        tab_names.append("Items")
    if has_report or result is not None:
        tab_names.append("Report")
    with tab_panels(folder, [*tab_names, "Files", "Make it again"]):
        if has_items:
            with ui.tab_panel("Items"):
                await _show_items_or_error(folder, result)
        with ui.tab_panel("Report"):
            if has_report:
                report = ui.element("iframe").classes("panel p-0 w-full h-[calc(100vh-13.5rem)]")
                report.props.update(src=file_address(f"{folder}/report.html"), title="Report")
            else:
                ui.label(repr(result)).classes("panel printed")
        with ui.tab_panel("Files"):
            show_files(folder)
        with ui.tab_panel("Make it again"):
            show_code_to_repeat(folder)


def _show_version_select(folder: str) -> None:
    """Show a list that leads to each version of a result, if there is more than one."""
    history = versions.history_of(folder, versions.read_histories())
    if len(history) < 2:
        return
    numbers = [version.number for version in history]
    labels = {version.name: f"Version {version.number}" for version in history}
    for version in history:
        if numbers.count(version.number) > 1:
            labels[version.name] += f" ({version.name})"
    select = ui.select(
        labels, value=folder, on_change=lambda event: ui.navigate.to(folder_address(event.value))
    )
    with_aria_label(select, "Version")


async def _load_or_show_error(folder: str) -> Any:
    """Return the loaded result, or show why it cannot be opened and return None.

    A result that opens although files are missing gets a warning.
    """
    path = project.path_of(folder)
    result = None
    error = Message()
    with showing_errors_in(error):
        result = await run_in_thread(load, path)
    if not error.text and (note := manifest.missing_files_message(path)):
        Message("warning", note)
    return result


async def _show_items_or_error(folder: str, result: Any) -> None:
    """Show a result's items, or else only the reason why they cannot be shown."""
    error = Message()
    body = ui.column().classes("items-stretch")
    with body, showing_errors_in(error), explaining_damage(project.path_of(folder)):
        await show_items(folder, result)
    body.visible = not error.text
