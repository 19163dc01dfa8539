"""A study's participants: how far they have come, withdrawing one, and taking no more."""

from typing import Any

import pandas as pd
from nicegui import ui

from optseg.app import project
from optseg.app.jobs import StepRequest
from optseg.app.labels import STEP_FORMS, label_of
from optseg.app.widgets.addresses import folder_address
from optseg.app.widgets.background import run_in_thread
from optseg.app.widgets.form import Form
from optseg.app.widgets.frame import heading, panel, quiet_label
from optseg.app.widgets.job_runner import JobRunner
from optseg.app.widgets.messages import Message, ask_to_confirm, showing_errors_in
from optseg.app.widgets.tables import show_table
from optseg.core.errors import OptsegError, describe_os_error
from optseg.core.step import steps
from optseg.experiment.participants import close, roster, withdraw
from optseg.experiment.participants.spec import WithdrawSpec
from optseg.experiment.storage import markers
from optseg.files.result import load


def show_progress(folder: str) -> None:
    """Show how far a study's participants have come, and keep that up to date."""
    error = Message()
    body = ui.column().classes("items-stretch")
    path = project.path_of(folder)
    shown_times: list[float] | None = None

    async def refresh_if_changed() -> None:
        """Load and show the study's status, if any file that it depends on has changed."""
        nonlocal shown_times
        patterns = ["data/*.csv", "study.toml", roster.ROSTER_FILE, markers.CLOSED_FILE]
        with showing_errors_in(error):
            times = [file.stat().st_mtime for pattern in patterns for file in path.glob(pattern)]
            if times == shown_times:
                return
            status = await run_in_thread(load, path)
            shown_times = times
            with body.clear():
                _show_status(status)

    ui.timer(2, refresh_if_changed)


def _show_status(status: Any) -> None:
    """Show a study's Status: the complete participants, each participant, and each item's count."""
    raters = status.raters
    n_complete = raters["participant"][raters["complete"]].nunique()
    with panel():
        heading(f"{n_complete} of {status.planned} participants are complete")
        bar = ui.linear_progress(n_complete / status.planned, show_value=False, size="10px")
        bar.props("rounded")
        for remark in status.remarks():
            ui.label(remark)
        for note in status.notes:
            Message("note", note)
        if len(raters):
            show_table(_with_labels(raters.drop(columns="file")), rows_per_page=10)
        else:
            ui.label("There are no answers yet. Pilots are not counted here.")
    with panel("Responses to each item"):
        show_table(_with_labels(status.coverage), rows_per_page=20)


def _with_labels(table: pd.DataFrame) -> pd.DataFrame:
    """Return a table with labels for its columns' names, and "yes" or "no" for True or False."""
    in_words = {
        name: table[name].map({True: "yes", False: "no"}) for name in table.select_dtypes(bool)
    }
    return table.assign(**in_words).rename(columns=label_of)


def show_withdrawal_form(folder: str) -> None:
    """Show the form that deletes one participant's answers from a study, after a confirmation."""
    step = "withdraw_participant"
    path = project.path_of(folder)
    with panel(STEP_FORMS[step].title):
        quiet_label(steps()[step].summary)
        # No draft is kept, since the number may be someone else's by the next visit.
        form = Form(step, {}, omitted=["folder", "yes"], previews_input=False)
        button = ui.button("Withdraw").classes("self-start")
        outcome = Message("note printed")

    async def ask_and_withdraw() -> None:
        """Show what would be deleted, delete it if the user agrees, and report the outcome."""
        form.clear_errors()
        outcome.hide()
        button.disable()
        try:
            values = form.values() | {"folder": path}
            plan, description = await run_in_thread(_plan_and_describe_withdrawal, values)
            if await ask_to_confirm(description, "Keep the answers", "Delete them for good"):
                # The plan itself is carried out, so that exactly the person shown is withdrawn.
                outcome.show(await run_in_thread(withdraw.carry_out_withdrawal, plan))
                for field in form.fields.values():
                    field.control.value = ""
        except OptsegError as error:
            form.show_error(str(error))
        except OSError as error:
            form.show_error(describe_os_error(error, "a file"))
        finally:
            button.enable()

    button.on_click(ask_and_withdraw)


def _plan_and_describe_withdrawal(values: dict[str, Any]) -> tuple[withdraw.Withdrawal, str]:
    """Return what a withdrawal with these options would delete, and a text that says so."""
    plan = withdraw.plan_withdrawal(WithdrawSpec.from_values(values), project.root())
    return plan, withdraw.describe_plan(plan)


def show_closing_form(folder: str) -> None:
    """Show the button that closes a study to new participants, after a confirmation."""
    step = "close_study"
    title = STEP_FORMS[step].title
    path = project.path_of(folder)
    with panel(title):
        quiet_label(steps()[step].summary)
        error = Message()
        runner = JobRunner(f"{step} {folder}", folder_address(folder), error.show)

    async def ask_and_close() -> None:
        """Say what closing the study would do, and start that job if the user agrees."""
        with showing_errors_in(error):
            description = await run_in_thread(close.describe_closing, path)
            if await ask_to_confirm(description, "Keep it open", "Close it"):
                runner.start(title, StepRequest(step, {"folder": folder, "yes": True}))

    runner.add_button("Close the study", ask_and_close)
