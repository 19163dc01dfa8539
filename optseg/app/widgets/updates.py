"""The offer to update the nonwords and primes of items that have changed."""

from nicegui import ui

from optseg.app import project
from optseg.app.updates import plan_for
from optseg.app.widgets.frame import Message, address_of, errors_in
from optseg.app.widgets.work import Work
from optseg.core.errors import listing


def show_updates(folder: str) -> None:
    if project.kind_of(folder) not in ("lists", "nonwords"):
        return
    with errors_in(Message()):
        plan, page = plan_for(folder), address_of(folder)
        if plan.current:
            with ui.row().classes("items-center gap-2"):
                ui.label(f"Made for {folder}:").classes("quiet")
                for name in plan.current:
                    ui.link(name, address_of(name))
        if not plan.requests:
            return
        names = [request.earlier for request in plan.requests]
        kinds = listing(dict.fromkeys(map(project.kind_of, names)))
        folders, verb = listing(f"“{name}”" for name in names), "were" if names[1:] else "was"
        with ui.row().classes("note items-center no-wrap"):
            ui.label(
                f"{folders} {verb} made for an earlier version of these items. An update keeps "
                "what still fits, and makes only what the new items need."
            ).classes("grow")
            work = Work(f"update {folder}", page, done=lambda _: ui.navigate.to(page))
            work.classes("shrink-0 min-w-64 max-w-xl")
            work.button(f"Update the {kinds}", lambda: work.start("Updating", *plan.requests))
