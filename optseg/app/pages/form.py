"""The page of any step that needs no more than its form."""

from typing import Any

from nicegui import ui

from optseg.app import project
from optseg.app.jobs import StepRequest
from optseg.app.labels import STEP_FORMS
from optseg.app.widgets.addresses import step_address
from optseg.app.widgets.form import Form
from optseg.app.widgets.frame import drafts, panel, start_page
from optseg.app.widgets.job_runner import JobRunner
from optseg.app.widgets.save_as import SaveAsField
from optseg.app.widgets.updates import show_updates
from optseg.core.step import steps


def show_form_page(step: str = "", source: str = "") -> None:
    """Show a step's form and the button that runs it, with `source` filled in as its input.

    A step that the project's page does not offer leads back to that page.
    """
    if step not in STEP_FORMS or not STEP_FORMS[step].stage:
        ui.navigate.to("/")
        return
    address = step_address(step, source)
    if step == "make_lists":  # whose draft is the builder's, and must not become a form's
        ui.navigate.to(address)
        return
    title = STEP_FORMS[step].title
    output_name = STEP_FORMS[step].output_name
    makes_study = step == "new_study"
    omitted = ["folder"] if makes_study else []  # "Save as" gives that
    if address not in drafts:
        drafts[address] = _draft_with_source(step, source, omitted)

    start_page(title, steps()[step].summary)
    if step in ("make_nonwords", "make_primes") and source:
        show_updates(source)
    with panel().classes("max-w-5xl"):
        form = Form(step, drafts[address], omitted)
        with ui.row().classes("items-end no-wrap gap-4 sticky bottom-0 z-10 bg-white py-2"):
            save_as = SaveAsField(drafts[address], output_name) if output_name else None
            runner = JobRunner(address, address, form.show_error).classes("grow min-w-0")

    async def start_step() -> None:
        """Start the step with the form's values, once the name of its output is confirmed."""
        values = form.values()
        if save_as is None:
            runner.start(title, StepRequest(step, values))
            return
        destination = await save_as.confirm_destination()
        if destination is None:
            return
        if not steps()[step].is_saved:  # such a step writes its output itself
            values["folder" if makes_study else "out"] = destination.name
        runner.start(title, StepRequest(step, values, destination.name, destination.overwrite))

    runner.add_button("Make the study" if makes_study else "Run", start_step)


def _draft_with_source(step: str, source: str, omitted: list[str]) -> dict[str, Any]:
    """Return a new draft with `source` in the step's first option for a file, or else empty.

    An analysis can only be a pilot, so it goes in the option for that.
    """
    options = [
        option
        for option in steps()[step].options
        if option.input_type.file_in_recipe and option.field not in omitted
    ]
    if project.kind_of(source) == "analysis":
        options = [option for option in options if option.field == "pilot_data"]
    if not source or not options:
        return {}
    return {options[0].field: [source] if options[0].input_type.multiple else source}
