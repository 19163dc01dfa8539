"""`optseg study run`: who the participant is, where their responses go, and how the run ends."""

import platform
import secrets
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from pathlib import Path

from optseg.core.errors import OptsegError, listing
from optseg.core.option_names import command, option
from optseg.core.progress import announce
from optseg.experiment.commands.status import restore_and_list_problems
from optseg.experiment.design import Design, load_design, mark_mismatches_as_damaged
from optseg.experiment.edits import EditWatch
from optseg.experiment.participants import roster, upkeep
from optseg.experiment.runners.fonts import check_fonts
from optseg.experiment.runners.frames import timing_warnings
from optseg.experiment.runners.slow_screen import wait_for_fast_screen
from optseg.experiment.runners.window import open_window
from optseg.experiment.screens import choice_screen, typed_question_screen
from optseg.experiment.session import Session, play_session
from optseg.experiment.spec import RunSpec
from optseg.experiment.storage import locks, markers, recording, responses
from optseg.experiment.storage.responses import Rater
from optseg.experiment.study import Study, load_study
from optseg.experiment.timeline import Runner, Stopped
from optseg.files.settings import toml_path

# Opens a runner for a study. Its second argument asks for a small window in place of full screen.
RunnerOpener = Callable[[Study, bool], AbstractContextManager[Runner]]
_EARLY_ENDINGS = {"declined": "declined", "ineligible": "is not eligible"}
_NOTHING_STORED = "Stopped before the first answer. Nothing was stored."
_MAX_RESUMABLE_RATERS = 3  # who are offered to the experimenter


def run_participant(spec: RunSpec) -> str:
    """Run or resume one participant in a PsychoPy window, and return a sentence on how it went."""
    return run_with_runner(_open_window, spec)


@contextmanager
def _open_window(study: Study, is_small: bool) -> Iterator[Runner]:
    """Open the study's PsychoPy window. For a timed task, wait until the screen is fast enough."""
    with open_window(study.settings.window, study.pictures, is_small) as window:
        if study.task.kind == "timed":
            wait_for_fast_screen(study, window)
        yield window


def run_with_runner(open_runner: RunnerOpener, spec: RunSpec) -> str:
    """Run or resume one participant on any runner, and return a sentence on how it went.

    An error after the runner has opened is shown on it too, before it is raised.
    """
    folder = toml_path(spec.folder, "study.toml").parent
    with ExitStack() as stack, suppress(Stopped):
        with locks.study_lock(folder):
            study = load_study(spec.folder)
            collected = upkeep.tidy_study(folder)
            edit_watch = EditWatch(study)
            design, collected = load_design(study, collected)
            notes = restore_and_list_problems(study, collected)
            # The window has the study from now on, even before it has a participant.
            stack.enter_context(locks.run_lock(folder, f"window-{secrets.token_hex(4)}"))
        for note in notes + check_fonts(study):
            announce(f"Note: {note}")
        machine = spec.machine or platform.node()
        if not spec.pilot:
            machine = _listed_machine_name(study, machine)
        runner = None
        if spec.participant is not None:
            participant = spec.participant
        elif spec.pilot:
            participant = 1
        else:
            runner = stack.enter_context(open_runner(study, False))
            participant = _ask_for_number(study, runner)
        try:
            session = _new_session(design, participant, machine, spec.pilot)
            resumable = _take_number(stack, design, session, edit_watch, spec.replacement)
            if runner is None:
                runner = stack.enter_context(open_runner(study, spec.pilot))
            _warn_of_timing(study, runner)
            recorder = _start_or_resume(session, runner, resumable)
            return _run_session(session, runner, recorder)
        except OptsegError as error:
            if runner is not None:
                with suppress(Stopped):
                    text = f"Please call the experimenter.\n\n{error}"
                    runner.show(choice_screen(study.settings, text, ["OK"]))
            raise
    return _NOTHING_STORED


def _listed_machine_name(study: Study, name: str) -> str:
    """Return a machine's name as study.toml spells it. Refuse one that it does not list.

    A study that lists no machines takes any name.
    """
    spellings = {machine.casefold(): machine for machine in study.machines}
    if spellings and name.casefold() not in spellings:
        raise OptsegError(
            f'study.toml gives no participant numbers to "{name}". Add it under [machines], or '
            f"say which machine this is with {option('machine')}: "
            f"{listing(study.machines, conjunction='or')}."
        )
    return spellings.get(name.casefold(), name)


def _ask_for_number(study: Study, runner: Runner) -> str:
    """Ask the experimenter to type the participant's number, and return the typed digits."""
    screen = typed_question_screen(study.settings, "Experimenter: type the participant's number.")
    screen["response"]["digits"] = True
    (digits,) = runner.show(screen).values
    return digits


def _parse_number(study: Study, participant: int | str, machine: str | None) -> int:
    """Return a participant's number. Refuse one that the study, or this machine, does not have.

    With a `machine` of None, as in a pilot, any of the study's numbers is allowed.
    """
    if not str(participant).strip().isdecimal() or int(participant) < 1:
        raise OptsegError(
            f'The participant is "{participant}". Give a number from 1, and never a name.'
        )
    number = int(participant)
    n_planned = study.settings.participants
    if number > n_planned:
        raise OptsegError(
            f"The study has trials for {n_planned} participants. For number {number}, raise "
            f"`participants`: {command('set_study', study.folder, participants=number)}. "
            "Earlier ones' trials stay as they are."
        )
    allowed = study.machines.get(machine or "", range(1, n_planned + 1))
    if number not in allowed:
        raise OptsegError(
            f'Machine "{machine}" runs participants {allowed[0]} to {allowed[-1]} only.'
        )
    return number


def _new_session(design: Design, participant: int | str, machine: str, is_pilot: bool) -> Session:
    """Return a session for a new rater with this participant's trials, or a few for a pilot."""
    study = design.study
    number = _parse_number(study, participant, None if is_pilot else machine)
    trials = design.trials(number)
    if is_pilot:
        trials = study.pilot_trials(trials)
    mode = "pilot" if is_pilot else "real"
    return Session(study, trials, number, responses.new_rater_id(), mode, machine)


def _take_number(
    stack: ExitStack, design: Design, session: Session, edit_watch: EditWatch, is_replacement: bool
) -> list[Rater]:
    """Lock the session's participant number until the stack closes, or refuse it.

    Return the people who began under that number and may resume. If there are none, the session's
    rater is put on the roster. A pilot is only locked.
    """
    folder = session.study.folder
    with locks.study_lock(folder):
        if edit_watch.has_study_changed():
            raise OptsegError("The study's files were edited after this run began. Start it again.")
        if session.mode == "pilot":
            stack.enter_context(recording.writer_lock(folder / "pilot", session.participant))
            return []
        # The number is given back after its lock is released, and only by a run that had the lock.
        afterwards = stack.enter_context(ExitStack())
        stack.enter_context(recording.writer_lock(folder / "data", session.participant))
        afterwards.callback(_update_roster_after_run, session, locks.FolderWatch(folder))
        resumable = _resumable_raters(design, session.participant, is_replacement)
        # Otherwise this may be the same person again, who is on the roster already.
        if not resumable:
            _refuse_if_closed(folder)
            roster.update_roster(folder, [_roster_entry(session)])
    return resumable


def _resumable_raters(design: Design, number: int, is_replacement: bool) -> list[Rater]:
    """Return up to three people who stopped early in the lab under this number, the latest first.

    Unless a replacement is wanted, refuse a number that is finished, is in use online, or has only
    a damaged file.
    """
    study = design.study
    collected = mark_mismatches_as_damaged(design, responses.read_responses(study.folder / "data"))
    raters = [rater for rater in collected.raters if rater.participant == number]
    for path, reason in collected.damaged.items():
        if path.name.startswith(f"participant-{number:03}_") and not (raters or is_replacement):
            raise OptsegError(
                f"{reason} Restore it, use another number, or add {option('replacement', True)} "
                f"to give a new person the trials of participant {number}."
            )
    active_since = time.time() - 60 * study.settings.online.away_minutes
    claims = roster.all_claims(study.folder, study.fingerprint, map(roster.claim_of, raters))
    is_taken_online = any(
        claim.is_at_work(active_since)
        for claim in claims
        if claim.participant == number and claim.machine == locks.ONLINE
    )
    if is_taken_online and not is_replacement:
        raise OptsegError(f"Someone is taking part online as participant {number}. Use another.")
    if raters and raters[-1].is_complete and not is_replacement:
        raise OptsegError(
            f"Participant {number} has finished. Use the next number (see "
            f"{command('study_status', study.folder)}), or add "
            f"{option('replacement', True)} to give another person the same trials."
        )
    unfinished = [rater for rater in reversed(raters) if not (rater.is_complete or rater.is_online)]
    return unfinished[:_MAX_RESUMABLE_RATERS]


def _roster_entry(session: Session) -> roster.RosterEntry:
    """Return the roster's entry for the session's person, as far as they have come."""
    is_complete = session.n_answered >= len(session.trials)
    return roster.RosterEntry(
        rater=session.rater,
        participant=session.participant,
        design=session.study.fingerprint,
        machine=session.machine,
        stage=roster.stage_of(session.n_answered, is_complete),
        joined="" if session.n_answered else roster.iso_time_now(),
    )


def _update_roster_after_run(session: Session, folder_watch: locks.FolderWatch) -> None:
    """Record how far the person came, which frees their number if they gave no answer.

    A failure is passed over, since the next command brings the roster up to date.
    """
    with suppress(OptsegError, OSError):
        folder_watch.refuse_if_moved()
        with locks.study_lock(folder_watch.folder, wait_seconds=5):
            roster.update_roster(folder_watch.folder, [_roster_entry(session)])


def _refuse_if_closed(folder: Path) -> None:
    """Refuse a new participant in a study that is closed."""
    if markers.is_closed(folder):
        raise OptsegError(f"{folder} is closed, and takes nobody new.")


def _warn_of_timing(study: Study, runner: Runner) -> None:
    """Warn the experimenter, in the terminal and on the screen, of durations that will be off."""
    if not study.durations:
        return
    if messages := timing_warnings(study.durations, runner):
        for message in messages:
            announce(f"Warning: {message}")
        text = "\n\n".join(["Experimenter:", *messages, "Escape stops."])
        runner.show(choice_screen(study.settings, text, ["Go on"]))


def _ask_who_resumes(study: Study, runner: Runner, resumable: list[Rater]) -> Rater | None:
    """Ask the experimenter which of these people has come back. Return None for a new person."""
    if not resumable:
        return None
    options = [
        f"The same person: stopped after trial {len(rater.rows)}, on {rater.last_answer_time()}"
        for rater in resumable
    ]
    text = f"Experimenter: participant {resumable[0].participant} has begun before. Who is this?"
    screen = choice_screen(study.settings, text, [*options, "A replacement: start at consent"])
    position = runner.show(screen).values[0]
    return resumable[position] if position < len(resumable) else None


def _start_or_resume(
    session: Session, runner: Runner, resumable: list[Rater]
) -> recording.Recorder:
    """Return the recorder for this person, after asking whether they are one of the `resumable`.

    If they are, the session takes their rater id and moves on to where they stopped.
    """
    study = session.study
    returning = _ask_who_resumes(study, runner, resumable)
    if returning is None:
        if session.mode == "real" and resumable:
            _refuse_if_closed(study.folder)
        data_folder = study.folder / ("data" if session.mode == "real" else "pilot")
        file_name = responses.file_name(session.participant, session.rater)
        return recording.Recorder(data_folder / file_name)
    recorder = recording.resume_recorder(returning, study.columns)
    recorder.open_journal()
    session.rater = returning.id
    session.n_answered = len(returning.rows)
    session.practice_rounds = recorder.practice_rounds
    question_names = [question.name for question in study.settings.questions]
    if "practice_rounds" in study.columns:
        question_names.append("practice_rounds")
    session.question_answers = {name: recorder.rows[-1][name] for name in question_names}
    return recorder


def _run_session(session: Session, runner: Runner, recorder: recording.Recorder) -> str:
    """Play the session while recording its answers, and return a sentence about how it went."""
    try:
        with suppress(Stopped):
            if not play_session(session, runner, recorder.save, recorder.save_practice_rounds):
                ending = _EARLY_ENDINGS[session.early_ending]
                return f"The participant {ending}. Nothing was stored."
    finally:
        is_saved = recorder.finish()
    if session.n_answered == 0:
        return _NOTHING_STORED
    path = recorder.path
    for conflict_file in dict.fromkeys(recorder.conflict_files):
        announce(
            f"Note: {path.name} was edited during the run. That version is kept in {conflict_file}."
        )
    if not is_saved:
        raise OptsegError(
            f"All {session.n_answered} answers so far are safe in the journal, but {path} could "
            "not be written. Close the program that has it open, then run: "
            + command("study_status", session.study.folder)
        )
    is_pilot = session.mode == "pilot"
    if session.n_answered < len(session.trials):
        stopped = f"Stopped after {session.n_answered} of {len(session.trials)} trials: see {path}."
        return stopped if is_pilot else f"{stopped} Run the same command to resume."
    who = "The pilot" if is_pilot else f"Participant {session.participant}"
    return f"{who} is complete, and saved in {path}."
