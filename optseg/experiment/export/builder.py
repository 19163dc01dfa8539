"""A timed study as a PsychoPy Builder experiment: its flow, and each participant's conditions."""

from pathlib import Path

from optseg.core.progress import progress_bar
from optseg.experiment.design import Design
from optseg.experiment.export.components import TextMaker, code_component
from optseg.experiment.export.moved_keys import key_finding_flow
from optseg.experiment.export.pages import PageWriter, Row, page_loop, write_loop_rows
from optseg.experiment.export.psyexp import Flow, Loop, Params, Routine, psyexp_bytes
from optseg.experiment.export.setup import TRIALS_FILE, leaving_routine, setup_routine
from optseg.experiment.export.trials import TrialWriter
from optseg.experiment.session import closing_screens, welcome_screens
from optseg.experiment.settings import Window
from optseg.experiment.timed.study import TimedStudy
from optseg.experiment.timed.trial import TimedTrial
from optseg.experiment.timeline import BACKGROUND_COLOUR, Screen
from optseg.stimuli.lists.export.conditions_files import safe_headers

EXPERIMENT_FILE = "experiment.psyexp"


def write_builder(study: TimedStudy, design: Design, folder: Path) -> None:
    """Write the .psyexp file, each participant's conditions, the pages and any pictures."""
    settings = study.settings
    text_maker = TextMaker.for_study(study, folder)
    pages = PageWriter(folder, text_maker, settings.window.blank_ms)
    trial_writer = TrialWriter(folder, text_maker, study.pictures)
    rows_by_participant = []
    with progress_bar("Exporting") as progress:
        for number in range(1, settings.participants + 1):
            trials = design.trials(number)
            timeline = study.timeline(trials, 0)
            rows_by_participant.append(_condition_rows(trials, timeline, pages, trial_writer))
            progress(0.2 * number / settings.participants)
        trial_routines = trial_writer.make_routines()
        columns = dict.fromkeys(
            name for rows in rows_by_participant for row in rows for name in row
        )
        needed_columns = list(filter(trial_writer.needs_column, columns))
        for number, rows in enumerate(rows_by_participant, 1):
            full_rows = [{name: row.get(name) for name in needed_columns} for row in rows]
            write_loop_rows(full_rows, folder / TRIALS_FILE.format(number))
            progress(0.2 + 0.8 * number / settings.participants)

    # The groups may differ in their number of trials, but never in their practice.
    practice = next((screen for screen in timeline if "criterion" in screen), None)
    data_columns: dict[str, object] = {
        "task": settings.task,
        "design": study.fingerprint,
        "condition_columns": " ".join(safe_headers(study.task.conditions)),
    }
    instructions = pages.page_routine("instructions", "And a try of each key.")
    debriefing = pages.page_routine(
        "debriefing", "The debriefing, if there is one, and the thanks."
    )
    flow: Flow = [
        setup_routine(text_maker.font, trial_writer.durations, settings.participants, data_columns),
        *key_finding_flow(study.keys_of(1)),
        *_welcome_flow(study, pages),
        page_loop(instructions, "$instructions_file"),
        *_trials_flow(practice, trial_routines, pages),
        page_loop(debriefing, pages.write_file("debriefing", closing_screens(settings))),
    ]
    (folder / EXPERIMENT_FILE).write_bytes(psyexp_bytes(_experiment_params(settings.window), flow))


def _condition_rows(
    trials: list[TimedTrial], timeline: list[Screen], pages: PageWriter, trial_writer: TrialWriter
) -> list[Row]:
    """Return one participant's conditions, a row for each trial, and write the pages they name.

    What stands before the first trial or the practice is the instructions, which the first row
    names. A row's `break_file` has any pages that come before its trial.
    """
    n_instructions = next(
        position
        for position, screen in enumerate(timeline)
        if {"criterion", "is_part", "trial"} & set(screen)
    )
    instructions_file = pages.write_file("instructions", timeline[:n_instructions])
    screens = []
    for step in timeline[n_instructions:]:
        screens += step.get("screens", [step])  # The practice holds its own screens.
    rows: list[Row] = []
    break_screens: list[Screen] = []
    trial_screens: list[Screen] = []
    for screen in screens:
        if "is_part" in screen or "trial" in screen:
            trial_screens.append(screen)
        else:
            break_screens.append(screen)
        if "trial" not in screen:
            continue
        trial = trials[screen["trial"] - 1]
        row: Row = {name: cell for name, cell in trial.cells.items() if name != "participant"}
        for trial_screen in trial_screens:
            row |= trial_writer.add_screen(trial.trial_type, trial_screen)
        row["break_file"] = pages.write_file("break", break_screens) if break_screens else None
        row["of_trials"] = len(trials)
        if not rows:
            row["instructions_file"] = instructions_file
        rows.append(row)
        break_screens = []
        trial_screens = []
    return rows


def _welcome_flow(study: TimedStudy, pages: PageWriter) -> Flow:
    """Return the routines for consent, eligibility, leaving early and the personal questions."""
    screens = welcome_screens(study.settings)
    questions = [screen for screen in screens if "question" in screen]
    eligibility_end = len(screens) - len(questions)
    consent_end = eligibility_end - len(study.settings.eligibility)
    sections = [
        ("consent", screens[:consent_end], "The consent form, and each of its items."),
        ("eligibility", screens[consent_end:eligibility_end], "Who may take part."),
    ]
    flow: Flow = []
    for name, section_screens, description in sections:
        if section_screens:
            routine = pages.page_routine(name, description, may_end=True)
            flow.append(page_loop(routine, pages.write_file(name, section_screens), "not ending"))
    goodbye = pages.page_routine("goodbye", "For someone who does not take part.")
    flow += [page_loop(goodbye, "$ending", "ending"), leaving_routine()]
    flow += [pages.question_routine(number, screen) for number, screen in enumerate(questions, 1)]
    return flow


def _trials_flow(practice: Screen | None, routines: list[Routine], pages: PageWriter) -> Flow:
    """Return the loops for the rounds of practice, if there is any, and for the real trials.

    The practice and the real trials share their `routines`, so that one change serves both.
    """
    pause = pages.page_routine("break_screen", "The start of a block, a break or a wait.")

    def trial_loop(name: str, row_slice: str) -> Loop:
        """Return a loop over some rows of the conditions, such as "0:12", or "" for all."""
        breaks = page_loop(pause, "$break_file", "break_file", f"{name}_breaks")
        return Loop(name, [breaks, *routines], "$trials_file", rows=row_slice, is_trials=True)

    if practice is None:
        return [trial_loop("trials", "")]
    n_practice = sum("trial" in screen for screen in practice["screens"])
    criterion_code = (
        f"if verdicts.count('right') >= {practice['criterion']} * len(verdicts):\n"
        "    rounds.finished = True\n"
        "verdicts = []\n"
        f"expInfo[{practice['question']!r}] = rounds.thisN + 1\n"
    )
    again = pages.page_routine("again", "Before each repeat of the practice.")
    practice_round: Flow = [
        page_loop(again, pages.write_file("again", practice["again"]), "rounds.thisN > 0"),
        trial_loop("practice", f"0:{n_practice}"),
        Routine(
            "criterion",
            "Ends the practice once enough answers are right.",
            [code_component("criterion_code", begin_routine=criterion_code)],
        ),
    ]
    rounds = Loop("rounds", practice_round, repeats=str(practice["most"]))
    return [rounds, trial_loop("trials", f"{n_practice}:")]


def _experiment_params(window: Window) -> Params:
    """Return Builder's experiment settings, for the window that the study asks for."""
    return {
        "Experiment info": "{'participant': ''}",
        "Full-screen window": window.fullscreen,
        "Screen": window.screen,
        "Units": "height",
        "color": BACKGROUND_COLOUR,
        "keyboardBackend": "PsychToolbox",
        # The log would hold the keys of someone who was told that nothing is stored.
        "Save log file": False,
        "Save psydat file": False,
    }
