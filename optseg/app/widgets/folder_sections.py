"""What the pages show of any saved folder: its next steps, its files, and how to make it again."""

from functools import partial

from nicegui import ui

from optseg.app import project
from optseg.app.labels import RESULT_KINDS, STEP_FORMS
from optseg.app.show_code import code_to_repeat
from optseg.app.widgets.addresses import file_address, step_address
from optseg.app.widgets.frame import panel, quiet_label
from optseg.app.widgets.messages import Message, showing_errors_in
from optseg.core.errors import OptsegError, counted
from optseg.experiment.study import read_task_name
from optseg.experiment.task_classes import all_tasks
from optseg.files.listings import paths_in

MAX_FILES_LISTED = 300


def show_next_steps(folder: str) -> None:
    """Show a link to each step that can take a result as its input, if there are any."""
    if steps := _next_steps(folder):
        with ui.row().classes("items-center gap-1"):
            ui.label("Next").classes("quiet mr-1")
            for step in steps:
                ui.link(STEP_FORMS[step].title, step_address(step, folder)).classes("pill")


def _next_steps(folder: str) -> list[str]:
    """Return the names of the steps that can take a result as their input."""
    kind = project.kind_of(folder) or ""
    path = project.path_of(folder)
    if kind not in ("study", "simulated"):
        steps = list(RESULT_KINDS[kind].next_steps) if kind in RESULT_KINDS else []
        if (path / "conditions" / "pictures").is_dir():  # which can have no nonwords or primes
            return [step for step in steps if STEP_FORMS[step].stage != "Stimuli"]
        return steps
    study_path = path if kind == "study" else path.parent
    try:
        is_rating = all_tasks()[read_task_name(study_path)].kind == "rating"
    except (OptsegError, KeyError):
        return []
    steps = []
    if kind == "study":
        steps.append("expected_reliability" if is_rating else "simulate_power")
    if is_rating:
        steps.append("score")
    return [*steps, "analyse"]


def show_files(folder: str) -> None:
    """Show a panel with links to a folder's files, the top ones first, without hidden ones."""
    path = project.path_of(folder)
    files = [file.relative_to(path) for file in paths_in(path, "**/*") if file.is_file()]
    files = [file for file in files if not any(part.startswith(".") for part in file.parts)]
    files.sort(key=lambda file: len(file.parts))
    with panel("Files"):
        quiet_label(f"They are in {path}. Click on one for a copy.")
        with ui.element().classes("columns-3"):
            for file in files[:MAX_FILES_LISTED]:
                name = file.as_posix()
                link = ui.link(name, file_address(f"{folder}/{name}"), new_tab=True)
                link.classes("block break-all")
        if len(files) > MAX_FILES_LISTED:
            quiet_label(f"The folder has {counted(len(files) - MAX_FILES_LISTED, 'more file')}.")


def show_code_to_repeat(folder: str) -> None:
    """Show a panel with the command and the Python that make a folder again, ready to copy."""
    with panel("Make it again"), showing_errors_in(Message()):
        code = code_to_repeat(folder)
        if code is None:
            ui.label("This folder has no recipe, so optseg cannot tell how it was made.")
            return
        quiet_label("Run one of these in the project's folder.")
        for title, text in zip(["In a terminal", "In Python"], code, strict=True):
            ui.label(title).classes("font-semibold")
            with ui.row().classes("items-start no-wrap"):
                ui.label(text).classes("printed code")
                ui.button("Copy", on_click=partial(_copy_to_clipboard, text)).props("outline")


def _copy_to_clipboard(text: str) -> None:
    """Put a text on the user's clipboard, and say so."""
    ui.clipboard.write(text)
    ui.notify("Copied")
