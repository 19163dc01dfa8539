"""A timed study as a PsychoPy Builder experiment: its flow, and each participant's conditions."""

from pathlib import Path

from optseg.core.progress import progress_bar
from optseg.experiment.design import Design
from optseg.experiment.export.components import Lettering, code
from optseg.experiment.export.moved_keys import finding_keys
from optseg.experiment.export.pages import Pages, Row, write_rows
from optseg.experiment.export.psyexp import Flow, Loop, Params, Routine, psyexp_bytes
from optseg.experiment.export.setup import TRIALS_FILE, leaving_routine, setup_routine
from optseg.experiment.export.trials import Trials
from optseg.experiment.session import closing, welcome
from optseg.experiment.settings import Window
from optseg.experiment.timed.study import TimedStudy
from optseg.experiment.timed.task import TimedTrial
from optseg.experiment.timeline import PAPER, Screen
from optseg.stimuli.lists.conditions import safe_headers

NAME = "experiment.psyexp"


def write_builder(study: TimedStudy, design: Design, folder: Path) -> None:
    s, lettering = study.settings, Lettering.of(study, folder)
    pages = Pages(folder, lettering, s.window.blank_ms)
    trials, people = Trials(folder, lettering, study.pictures), []
    with progress_bar("Exporting") as progress:
        for number in range(1, s.participants + 1):
            own = design.trials(number)
            people.append(_rows(own, timeline := study.timeline(own, 0), pages, trials))
            progress(0.2 * number / s.participants)
        routines = trials.routines()
        columns = dict.fromkeys(name for rows in people for row in rows for name in row)
        needed = list(filter(trials.needs_column, columns))
        for number, rows in enumerate(people, 1):
            whole = [{name: row.get(name) for name in needed} for row in rows]
            write_rows(whole, folder / TRIALS_FILE.format(number))
            progress(0.2 + 0.8 * number / s.participants)

    # The groups may differ in their number of trials, but never in their practice.
    practice = next((screen for screen in timeline if "criterion" in screen), None)
    about: dict[str, object] = {"task": s.task, "design": study.fingerprint}
    about["condition_columns"] = " ".join(safe_headers(study.task.conditions))
    last = pages.routine("debriefing", "The debriefing, if there is one, and the thanks.")
    flow: Flow = [
        setup_routine(lettering.font, trials.durations, s.participants, about),
        *finding_keys(study.keys_of(1)),
        *_welcome(study, pages),
        pages.loop(pages.routine("instructions", "And a try of each key."), "$instructions_file"),
        *_blocks(practice, routines, pages),
        pages.loop(last, pages.file("debriefing", closing(s))),
    ]
    (folder / NAME).write_bytes(psyexp_bytes(_settings(s.window), flow))


def _rows(own: list[TimedTrial], timeline: list[Screen], pages: Pages, trials: Trials) -> list[Row]:
    """One participant's. What stands before the first trial or the practice is the instructions."""
    start = next(
        at for at, screen in enumerate(timeline) if {"criterion", "is_part", "trial"} & set(screen)
    )
    first = {"instructions_file": pages.file("instructions", timeline[:start])}
    rows: list[Row] = []
    before: list[Screen] = []
    parts: list[Screen] = []
    for screen in (part for whole in timeline[start:] for part in whole.get("screens", [whole])):
        (parts if "is_part" in screen or "trial" in screen else before).append(screen)
        if "trial" in screen:
            trial = own[screen["trial"] - 1]
            row: Row = {name: cell for name, cell in trial.cells.items() if name != "participant"}
            for part in parts:
                row |= trials.cells(trial.trial_type, part)
            row["break_file"] = pages.file("break", before) if before else None
            rows.append(row | {"of_trials": len(own)} | ({} if rows else first))
            before, parts = [], []
    return rows


def _welcome(study: TimedStudy, pages: Pages) -> Flow:
    screens = welcome(study.settings)
    questions = [screen for screen in screens if "question" in screen]
    count = len(screens) - len(questions) - len(study.settings.eligibility)
    asked = {
        "consent": (screens[:count], "The consent form, and each of its items."),
        "eligibility": (screens[count : len(screens) - len(questions)], "Who may take part."),
    }
    flow: Flow = [
        pages.loop(pages.routine(name, about, may_end=True), pages.file(name, own), "not ending")
        for name, (own, about) in asked.items()
        if own
    ]
    goodbye = pages.routine("goodbye", "For someone who does not take part.")
    flow += [pages.loop(goodbye, "$ending", "ending"), leaving_routine()]
    return flow + [pages.question(at, screen) for at, screen in enumerate(questions, 1)]


def _blocks(practice: Screen | None, routines: list[Routine], pages: Pages) -> Flow:
    """The practice and the real trials share their routines, so that one change serves both."""
    pause = pages.routine("break_screen", "The start of a block, a break or a wait.")

    def trials(name: str, rows: str) -> Loop:
        breaks = pages.loop(pause, "$break_file", "break_file", f"{name}_breaks")
        return Loop(name, [breaks, *routines], "$trials_file", rows=rows, is_trials=True)

    if practice is None:
        return [trials("trials", "")]
    count = sum("trial" in screen for screen in practice["screens"])
    judging = (
        f"if verdicts.count('right') >= {practice['criterion']} * len(verdicts):\n"
        "    rounds.finished = True\n"
        "verdicts = []\n"
        f"expInfo[{practice['question']!r}] = rounds.thisN + 1\n"
    )
    again = pages.routine("again", "Before each repeat of the practice.")
    body: Flow = [
        pages.loop(again, pages.file("again", practice["again"]), "rounds.thisN > 0"),
        trials("practice", f"0:{count}"),
        Routine(
            "criterion",
            "Ends the practice once enough answers are right.",
            [code("criterion_code", begin_routine=judging)],
        ),
    ]
    return [Loop("rounds", body, repeats=str(practice["most"])), trials("trials", f"{count}:")]


def _settings(window: Window) -> Params:
    return {
        "Experiment info": "{'participant': ''}",
        "Full-screen window": window.fullscreen,
        "Screen": window.screen,
        "Units": "height",
        "color": PAPER,
        "keyboardBackend": "PsychToolbox",
        # The log would hold the keys of someone who was told that nothing is stored.
        "Save log file": False,
        "Save psydat file": False,
    }
