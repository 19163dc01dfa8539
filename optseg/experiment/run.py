"""Run one participant: who they are, where their responses go, and how the run ends."""

import platform
from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack, suppress

from optseg.core.errors import OptsegError, listing
from optseg.core.progress import say
from optseg.core.spelling import command, option
from optseg.experiment import record, responses
from optseg.experiment.design import Design, load_design, set_apart_misfits
from optseg.experiment.responses import Rater
from optseg.experiment.runners.fonts import check_texts
from optseg.experiment.runners.frames import timing_doubts
from optseg.experiment.runners.opening import open_runner
from optseg.experiment.screens import choice, typed_question
from optseg.experiment.session import Session, conduct
from optseg.experiment.spec import RunSpec
from optseg.experiment.status import check_study
from optseg.experiment.study import Study, load_study
from optseg.experiment.timeline import Runner, Stopped

Opener = Callable[[Study, bool], AbstractContextManager[Runner]]  # the flag asks for a small window


def run(spec: RunSpec) -> str:
    return run_on(_open_window, spec)


def _open_window(study: Study, small: bool) -> AbstractContextManager[Runner]:
    return open_runner(study.settings.window, study.pictures, small)


def run_on(opener: Opener, spec: RunSpec) -> str:
    study, participant, pilot = load_study(spec.folder), spec.participant, spec.pilot
    design, found = load_design(study)
    for note in check_study(study, found) + check_texts(study):
        say(f"Note: {note}")
    machine = (spec.machine or platform.node()) if pilot else _machine(study, spec.machine)
    data = study.folder / ("pilot" if pilot else "data")
    session, is_saved = None, True
    with ExitStack() as stack, suppress(Stopped):
        runner = None
        if participant is None and not pilot:
            runner = stack.enter_context(opener(study, False))
            text = "Experimenter: type the participant's number."
            (participant,) = runner.show(typed_question(study.settings, text)).values
        try:
            number = _number(
                study, 1 if participant is None else participant, None if pilot else machine
            )
            stack.enter_context(record.sole_writer(data, number))
            earlier = [] if pilot else _earlier(design, number, spec.replacement)
            runner = runner or stack.enter_context(opener(study, pilot))
            _say_timing(study, runner)
            trials = study.shortened(design.trials(number)) if pilot else design.trials(number)
            mode = "pilot" if pilot else "real"
            session = Session(study, trials, number, responses.new_rater_id(), mode, machine)
            recorder = record.Recorder(data / responses.file_name(number, session.rater))
            if (same := _same_person(study, runner, earlier)) is not None:
                (recorder := record.recorder_of(same, study.columns)).open()
                session.rater, session.done = same.id, len(same.rows)
                asked = [question.name for question in study.settings.questions]
                asked += ["practice_rounds"] * ("practice_rounds" in study.columns)
                session.about = {name: recorder.rows[-1][name] for name in asked}
            try:
                if not conduct(session, runner, recorder.save):
                    return f"The participant {session.ending}. Nothing was stored."
            finally:
                is_saved = recorder.finish()
        except OptsegError as error:
            if runner is not None:
                with suppress(Stopped):
                    text = f"Please call the experimenter.\n\n{error}"
                    runner.show(choice(study.settings, text, ["OK"]))
            raise
    if session is None or session.done == 0:
        return "Stopped before the first answer. Nothing was stored."
    path = recorder.path
    for kept in dict.fromkeys(recorder.set_aside):
        say(f"Note: {path.name} was edited during the run. That version is kept in {kept}.")
    if not is_saved:
        raise OptsegError(
            f"All {session.done} answers so far are safe in the journal, but {path} could not be "
            "written. Close the program that has it open, then run: "
            + command("study_status", spec.folder)
        )
    if session.done < len(session.trials):
        resume = "" if pilot else " Run the same command to resume."
        return f"Stopped after {session.done} of {len(session.trials)} trials: see {path}.{resume}"
    who = "The pilot" if pilot else f"Participant {session.participant}"
    return f"{who} is complete, and saved in {path}."


def _say_timing(study: Study, runner: Runner) -> None:
    if study.durations and (doubts := timing_doubts(study.durations, runner)):
        for doubt in doubts:
            say(f"Warning: {doubt}")
        text = "\n\n".join(["Experimenter:", *doubts, "Escape stops."])
        runner.show(choice(study.settings, text, ["Go on"]))


def _machine(study: Study, given: str | None) -> str:
    name = given or platform.node()
    listed = {own.casefold(): own for own in study.machines}
    if listed and name.casefold() not in listed:
        raise OptsegError(
            f'study.toml gives no participant numbers to "{name}". Add it under [machines], or '
            f"say which machine this is with {option('machine')}: "
            f"{listing(study.machines, last='or')}."
        )
    return listed.get(name.casefold(), name)


def _number(study: Study, given: int | str, machine: str | None) -> int:
    if not str(given).strip().isdecimal() or int(given) < 1:
        raise OptsegError(f'The participant is "{given}". Give a number from 1, and never a name.')
    number, planned = int(given), study.settings.participants
    if number > planned:
        raise OptsegError(
            f"The study has trials for {planned} participants. For number {number}, raise "
            f"`participants`: {command('set_study', study.folder, participants=number)}. "
            "Earlier ones' trials stay as they are."
        )
    if number not in (own := study.machines.get(machine or "", range(1, planned + 1))):
        raise OptsegError(f'Machine "{machine}" runs participants {own[0]} to {own[-1]} only.')
    return number


def _earlier(design: Design, number: int, replacement: bool) -> list[Rater]:
    """Those who began under this number and may come back, the latest first."""
    found = set_apart_misfits(design, responses.read_responses(design.study.folder / "data"))
    raters = [rater for rater in found.raters if rater.participant == number]
    for path, reason in found.damaged.items():
        if path.name.startswith(f"participant-{number:03}_") and not (raters or replacement):
            raise OptsegError(
                f"{reason} Restore it, use another number, or add {option('replacement', True)} "
                f"to give a new person the trials of participant {number}."
            )
    away = design.study.settings.online.away_minutes
    if any(rater.is_at_work_online(away) for rater in raters) and not replacement:
        raise OptsegError(f"Someone is taking part online as participant {number}. Use another.")
    if raters and raters[-1].is_complete and not replacement:
        raise OptsegError(
            f"Participant {number} has finished. Use the next number (see "
            f"{command('study_status', design.study.folder)}), or add "
            f"{option('replacement', True)} to give another person the same trials."
        )
    return [rater for rater in reversed(raters) if not (rater.is_complete or rater.is_online)][:3]


def _same_person(study: Study, runner: Runner, earlier: list[Rater]) -> Rater | None:
    if not earlier:
        return None
    options = [
        f"The same person: stopped after trial {len(rater.rows)}, on "
        + rater.last("time")[:16].replace("T", " at ")
        for rater in earlier
    ]
    text = f"Experimenter: participant {earlier[0].participant} has begun before. Who is this?"
    asked = choice(study.settings, text, [*options, "A replacement: start at consent"])
    return [*earlier, None][runner.show(asked).values[0]]
