"""The offer to update the nonwords and primes of items that have changed."""

from nicegui import ui

from optseg.app import project
from optseg.app.jobs import StepRequest
from optseg.app.updates import plan_updates
from optseg.app.widgets.addresses import folder_address
from optseg.app.widgets.frame import quiet_label
from optseg.app.widgets.job_runner import JobRunner
from optseg.app.widgets.messages import Message, showing_errors_in
from optseg.core.errors import listing


def show_updates(folder: str) -> None:
    """Link to the nonwords and primes that fit these items, and offer to update outdated ones."""
    if project.kind_of(folder) not in ("lists", "nonwords"):
        return
    with showing_errors_in(Message()):
        plan = plan_updates(folder)
        if plan.up_to_date:
            with ui.row().classes("items-center gap-2"):
                quiet_label(f"Made for {folder}:")
                for name in plan.up_to_date:
                    ui.link(name, folder_address(name))
        if plan.requests:
            _show_update_offer(folder, plan.requests)


def _show_update_offer(folder: str, requests: list[StepRequest]) -> None:
    """Show which results are outdated, with a button that runs the requests to update them."""
    page = folder_address(folder)
    outdated = [request.earlier for request in requests]
    kinds = listing(dict.fromkeys(map(project.kind_of, outdated)))
    names = listing(f"“{name}”" for name in outdated)
    verb = "were" if len(outdated) > 1 else "was"
    with ui.row().classes("note items-center no-wrap"):
        ui.label(
            f"{names} {verb} made for an earlier version of these items. An update keeps "
            "what still fits, and makes only what the new items need."
        ).classes("grow")
        runner = JobRunner(f"update {folder}", page, on_done=lambda _: ui.navigate.to(page))
        runner.classes("shrink-0 min-w-64 max-w-xl")
        runner.add_button(f"Update the {kinds}", lambda: runner.start("Updating", *requests))
