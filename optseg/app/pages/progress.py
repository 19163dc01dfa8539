"""A study's participants: how far they have come, withdrawing one, and taking no more."""

from typing import Any

import pandas as pd
from nicegui import ui

import optseg
from optseg.app import project
from optseg.app.jobs import Request
from optseg.app.widgets.form import Form
from optseg.app.widgets.frame import Message, address_of, aside, errors_in, heading, panel
from optseg.app.widgets.tables import show_table
from optseg.app.widgets.work import Work, agrees
from optseg.app.words import OFFERS, label_of
from optseg.core.errors import OptsegError, file_fault
from optseg.core.step import steps
from optseg.experiment.participants import close, markers, roster, withdraw
from optseg.experiment.spec import WithdrawSpec


def _readable(table: pd.DataFrame) -> pd.DataFrame:
    in_words = {
        name: table[name].map({True: "yes", False: "no"}) for name in table.select_dtypes(bool)
    }
    return table.assign(**in_words).rename(columns=label_of)


def show_progress(folder: str) -> None:
    error, body, seen = Message(), ui.column().classes("items-stretch"), [object()]
    path = project.path_of(folder)

    async def follow() -> None:
        names = ["data/*.csv", "study.toml", roster.NAME, markers.CLOSED]
        with errors_in(error):
            state = [file.stat().st_mtime for name in names for file in path.glob(name)]
            if seen[0] == state:
                return
            status = await aside(optseg.load, path)
            seen[0] = state
            with body.clear():
                _show_status(status)

    ui.timer(2, follow)


def _show_status(status: Any) -> None:
    raters = status.raters
    complete = raters["participant"][raters["complete"]].nunique()
    with panel():
        heading(f"{complete} of {status.planned} participants are complete")
        ui.linear_progress(complete / status.planned, show_value=False, size="10px").props(
            "rounded"
        )
        for line in status.remarks():
            ui.label(line)
        for note in status.notes:
            Message("note", note)
        if len(raters):
            show_table(_readable(raters.drop(columns="file")), 10)
        else:
            ui.label("There are no answers yet. Pilots are not counted here.")
    with panel("Responses to each item"):
        show_table(_readable(status.coverage), 20)


def show_withdrawal(folder: str) -> None:
    step, path = "withdraw_participant", project.path_of(folder)
    with panel(OFFERS[step].title):
        ui.label(steps()[step].summary).classes("quiet")
        # No draft is kept, since the number may be someone else's by the next visit.
        form = Form(step, {}, ["folder", "yes"], previews=False)
        button, outcome = ui.button("Withdraw").classes("self-start"), Message("note printed")

    def describe(spec_values: dict[str, Any]) -> tuple[withdraw.Withdrawal, str]:
        plan = withdraw.plan_withdrawal(WithdrawSpec.of(spec_values), project.root())
        return plan, withdraw.describe_plan(plan)

    async def ask_and_withdraw() -> None:
        form.show_error()
        outcome.say()
        button.disable()
        try:
            plan, description = await aside(describe, form.values() | {"folder": path})
            if await agrees(description, "Keep the answers", "Delete them for good"):
                # The plan itself, so that exactly the person who was shown is withdrawn.
                outcome.say(await aside(withdraw.carry_out, plan))
                for field in form.fields.values():
                    field.control.value = ""
        except OptsegError as error:
            form.show_error(str(error))
        except OSError as error:
            form.show_error(file_fault(error, "a file"))
        finally:
            button.enable()

    button.on_click(ask_and_withdraw)


def show_closing(folder: str) -> None:
    step, path = "close_study", project.path_of(folder)
    with panel(OFFERS[step].title):
        ui.label(steps()[step].summary).classes("quiet")
        error = Message()
        work = Work(f"{step} {folder}", address_of(folder), error.say)

    async def ask_and_close() -> None:
        with errors_in(error):
            if await agrees(await aside(close.describe_closing, path), "Keep it open", "Close it"):
                work.start(OFFERS[step].title, Request(step, {"folder": folder, "yes": True}))

    work.button("Close the study", ask_and_close)
