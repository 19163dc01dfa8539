"""Run one participant: who they are, where their responses go, and how the run ends."""

import platform
import secrets
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from pathlib import Path

from optseg.core.errors import OptsegError, listing
from optseg.core.progress import say
from optseg.core.spelling import command, option
from optseg.experiment import locks, record, responses
from optseg.experiment.design import Design, load_design, set_apart_misfits
from optseg.experiment.edits import EditWatch
from optseg.experiment.participants import markers, roster, upkeep
from optseg.experiment.responses import Rater
from optseg.experiment.runners.fonts import check_texts
from optseg.experiment.runners.frames import timing_doubts
from optseg.experiment.runners.opening import open_runner
from optseg.experiment.runners.slow_screen import wait_for_fast_screen
from optseg.experiment.screens import choice, typed_question
from optseg.experiment.session import Session, conduct
from optseg.experiment.spec import RunSpec
from optseg.experiment.status import check_study
from optseg.experiment.study import Study, load_study
from optseg.experiment.timeline import Runner, Stopped
from optseg.files.settings import toml_path

Opener = Callable[[Study, bool], AbstractContextManager[Runner]]  # the flag asks for a small window
_ENDINGS = {"declined": "declined", "ineligible": "is not eligible"}
_NOTHING_STORED = "Stopped before the first answer. Nothing was stored."


def run(spec: RunSpec) -> str:
    return run_on(_open_window, spec)


@contextmanager
def _open_window(study: Study, small: bool) -> Iterator[Runner]:
    with open_runner(study.settings.window, study.pictures, small) as window:
        if study.task.kind == "timed":
            wait_for_fast_screen(study, window)
        yield window


def run_on(opener: Opener, spec: RunSpec) -> str:
    folder = toml_path(spec.folder, "study.toml").parent
    with ExitStack() as stack, suppress(Stopped):
        with locks.study_lock(folder):
            study, found = load_study(spec.folder), upkeep.tidy(folder)
            edits = EditWatch(study)
            design, found = load_design(study, found)
            notes = check_study(study, found)
            # The window has the study from now on, even before it has a participant.
            stack.enter_context(locks.run_lock(folder, f"window-{secrets.token_hex(4)}"))
        for note in notes + check_texts(study):
            say(f"Note: {note}")
        machine = (spec.machine or platform.node()) if spec.pilot else _machine(study, spec.machine)
        given, runner = spec.participant, None
        if given is None and not spec.pilot:
            runner = stack.enter_context(opener(study, False))
            text = "Experimenter: type the participant's number."
            question = typed_question(study.settings, text)
            question["response"]["digits"] = True
            (given,) = runner.show(question).values
        try:
            number = _number(study, 1 if given is None else given, None if spec.pilot else machine)
            trials, mode = design.trials(number), "pilot" if spec.pilot else "real"
            trials = study.shortened(trials) if spec.pilot else trials
            session = Session(study, trials, number, responses.new_rater_id(), mode, machine)
            earlier = _take_number(stack, design, session, edits, spec.replacement)
            runner = runner or stack.enter_context(opener(study, spec.pilot))
            _say_timing(study, runner)
            return _run_session(session, runner, _recorder(session, runner, earlier))
        except OptsegError as error:
            if runner is not None:
                with suppress(Stopped):
                    text = f"Please call the experimenter.\n\n{error}"
                    runner.show(choice(study.settings, text, ["OK"]))
            raise
    return _NOTHING_STORED


def _take_number(
    stack: ExitStack, design: Design, session: Session, edits: EditWatch, replacement: bool
) -> list[Rater]:
    """Hold the session's number until the stack closes. Return those who began under it."""
    folder, number = session.study.folder, session.participant
    with locks.study_lock(folder):
        if edits.study_differs():
            raise OptsegError("The study's files were edited after this run began. Start it again.")
        if session.mode == "pilot":
            stack.enter_context(record.sole_writer(folder / "pilot", number))
            return []
        # The number is given back after its lock is released, and only by a run that had the lock.
        afterwards = stack.enter_context(ExitStack())
        stack.enter_context(record.sole_writer(folder / "data", number))
        afterwards.callback(_give_back_number, session, locks.FolderWatch(folder))
        earlier = _earlier(design, number, replacement)
        # Otherwise this may be the same person again, who has a place already.
        if not earlier:
            _refuse_if_closed(folder)
            roster.update_roster(folder, [_place(session)])
    return earlier


def _place(session: Session) -> roster.Place:
    stage = roster.stage_of(session.done, session.done >= len(session.trials))
    design, joined = session.study.fingerprint, "" if session.done else roster.now()
    return roster.Place(session.rater, session.participant, design, session.machine, stage, joined)


def _give_back_number(session: Session, home: locks.FolderWatch) -> None:
    with suppress(OptsegError, OSError):  # the next command brings the roster up to date
        home.check()
        with locks.study_lock(home.folder, wait=5):
            roster.update_roster(home.folder, [_place(session)])


def _refuse_if_closed(folder: Path) -> None:
    if markers.is_closed(folder):
        raise OptsegError(f"{folder} is closed, and takes nobody new.")


def _recorder(session: Session, runner: Runner, earlier: list[Rater]) -> record.Recorder:
    """Ask whether this person has begun before, and if so, set the session to where they were."""
    study = session.study
    if (same := _same_person(study, runner, earlier)) is None:
        if session.mode == "real" and earlier:
            _refuse_if_closed(study.folder)
        data = study.folder / ("data" if session.mode == "real" else "pilot")
        return record.Recorder(data / responses.file_name(session.participant, session.rater))
    recorder = record.recorder_of(same, study.columns)
    recorder.open()
    session.rater, session.done = same.id, len(same.rows)
    session.practice_rounds = recorder.practice_rounds
    asked = [question.name for question in study.settings.questions]
    if "practice_rounds" in study.columns:
        asked.append("practice_rounds")
    session.about = {name: recorder.rows[-1][name] for name in asked}
    return recorder


def _run_session(session: Session, runner: Runner, recorder: record.Recorder) -> str:
    """Play the study, and return a sentence about how it went."""
    try:
        with suppress(Stopped):
            if not conduct(session, runner, recorder.save, recorder.save_practice_rounds):
                return f"The participant {_ENDINGS[session.ending]}. Nothing was stored."
    finally:
        is_saved = recorder.finish()
    if session.done == 0:
        return _NOTHING_STORED
    path, is_pilot = recorder.path, session.mode == "pilot"
    for kept in dict.fromkeys(recorder.set_aside):
        say(f"Note: {path.name} was edited during the run. That version is kept in {kept}.")
    if not is_saved:
        raise OptsegError(
            f"All {session.done} answers so far are safe in the journal, but {path} could not be "
            "written. Close the program that has it open, then run: "
            + command("study_status", session.study.folder)
        )
    if session.done < len(session.trials):
        resume = "" if is_pilot else " Run the same command to resume."
        return f"Stopped after {session.done} of {len(session.trials)} trials: see {path}.{resume}"
    who = "The pilot" if is_pilot else f"Participant {session.participant}"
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
    study = design.study
    since = time.time() - 60 * study.settings.online.away_minutes
    claims = roster.claims(study.folder, study.fingerprint, map(roster.claim_of, raters))
    online = [c for c in claims if c.participant == number and c.machine == locks.ONLINE]
    if any(claim.is_at_work(since) for claim in online) and not replacement:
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
