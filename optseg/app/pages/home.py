"""The project: its results as the steps of a study, each with what can be done next."""

from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from functools import partial
from typing import Any

from nicegui import ui

from optseg.app import project, versions
from optseg.app.jobs import Request
from optseg.app.widgets.frame import (
    Message,
    address_for,
    address_of,
    errors_in,
    frame,
    heading,
    panel,
)
from optseg.app.widgets.work import Work
from optseg.app.words import KINDS, OFFERS, STAGES, label_of
from optseg.core.errors import OptsegError
from optseg.experiment.study import task_of
from optseg.experiment.tasks import all_tasks
from optseg.files.manifest import read_manifest
from optseg.files.recipe import recipe_in

_TELLING = ("contrast", "match", "kinds", "design", "d", "effect", "factors", "languages")
USUAL_OFFERS = 3  # of a stage; the rest are folded away


def next_steps(folder: str) -> list[str]:
    kind, path = project.kind_of(folder) or "", project.path_of(folder)
    if kind not in ("study", "simulated"):
        steps = KINDS[kind][2].split() if kind in KINDS else []
        are_pictures = (path / "conditions" / "pictures").is_dir()
        return [own for own in steps if not (are_pictures and OFFERS[own].stage == "Stimuli")]
    try:
        is_rated = all_tasks()[task_of(path if kind == "study" else path.parent)].kind == "rating"
    except (OptsegError, KeyError):
        return []
    planning = ["expected_reliability" if is_rated else "simulate_power"] * (kind == "study")
    return planning + ["score"] * is_rated + ["analyse"]


def show_next(folder: str) -> None:
    if steps := next_steps(folder):
        with ui.row().classes("items-center gap-1"):
            ui.label("Next").classes("quiet mr-1")
            for step in steps:
                ui.link(OFFERS[step].title, address_for(step, folder)).classes("pill")


def _gist(entry: project.Entry) -> str:
    """The settings that best tell it from others of its kind."""
    if entry.kind == "study":
        return task_of(project.path_of(entry.name))
    recipe = recipe_in(project.path_of(entry.name))
    parts = []
    for name in _TELLING:
        if own := recipe and recipe.settings.get(name):
            values = own if isinstance(own, list | dict) else [own]
            parts.append(f"{label_of(name)}: {', '.join(str(v).partition('=')[0] for v in values)}")
    return ". ".join(parts)


def _card(entry: project.Entry, n_versions: int) -> None:
    when = f"{datetime.fromtimestamp(entry.changed):%d %b %H:%M}".lstrip("0")
    with panel().classes("gap-1 p-3"):
        ui.link(entry.name, address_of(entry.name)).classes("heading")
        about = [KINDS[entry.kind][0], when, *[f"{n_versions} versions"] * (n_versions > 1)]
        ui.label(" · ".join(about)).classes("quiet")
        with suppress(OptsegError):  # the folder's own page says what is wrong with it
            if gist := _gist(entry):
                ui.label(gist).classes("line-clamp-3")
        show_next(entry.name)


def _masked_priming() -> list[Request]:
    words, items, primed, study = map(project.free_name, ["words", "nonwords", "primes", "priming"])
    design: dict[str, Any] = {"size": 40, "contrast": "frequency=low:..3.3,high:4.3.."}
    design |= {"match": "letters,old20,bigram_frequency", "where": "letters=5..8"}
    return [
        Request("make_lists", design | {"seed": 1}, words),
        Request("make_nonwords", {"words": words, "seed": 1}, items),
        Request("make_primes", {"targets": items, "seed": 1}, primed),
        Request(
            "new_study", {"folder": study, "task": "lexical-decision", "items": primed, "seed": 1}
        ),
    ]


def _ratings(language: str) -> list[Request]:
    return [Request("new_study", {"folder": project.free_name("ratings"), "language": language})]


def _welcome() -> None:
    with ui.grid(columns=2).classes("items-stretch"):
        with panel("Start with your stimuli"):
            ui.label(
                "Most studies begin with lists that match on whatever could confound them. Pick "
                "words in one of 42 languages, or drop in your own table or pictures."
            )
            ui.button("Build matched lists", on_click=lambda: ui.navigate.to("/lists")).classes(
                "self-start"
            )
        with panel("Or open a worked study"):
            ui.label("Each is ready to try, and to change into your own.")
            work = Work("worked", "/")
            worked: dict[str, Callable[[], list[Request]]] = {
                "Masked priming": _masked_priming,
                "Ratings of names": partial(_ratings, "en"),
                "The same in Dutch": partial(_ratings, "nl"),
            }

            def start(title: str) -> None:
                work.start(title, *worked[title]())

            for title in worked:
                work.button(title, partial(start, title)).props("outline")


def page() -> None:
    results = versions.families()
    families = [family for family in results if family[0].entry.kind in KINDS]
    frame("Your project", f"Everything is saved in {project.root()}")
    for first, *_ in results:
        if first.entry.kind == project.DAMAGED:
            with errors_in(Message()):
                read_manifest(project.path_of(first.name))
    if not families:
        _welcome()
    with ui.grid(columns=4).classes("items-start"):
        for number, (stage, about) in enumerate(STAGES.items(), 1):
            with ui.column().classes("items-stretch gap-2 min-w-0"):
                with ui.column().classes("gap-0 border-t-4 border-[#0072b2] pt-2"):
                    heading(f"{number}. {stage}")
                    ui.label(about).classes("quiet")
                offers = [(step, own.title) for step, own in OFFERS.items() if own.stage == stage]
                with ui.row().classes("gap-1 items-center"):
                    for step, title in offers[:USUAL_OFFERS]:
                        ui.link(f"+ {title}", address_for(step)).classes("pill")
                    if rest := offers[USUAL_OFFERS:]:
                        with ui.dropdown_button("More", auto_close=True).props(
                            "flat dense no-caps size=13px"
                        ):
                            for step, title in rest:
                                ui.item(
                                    title,
                                    on_click=lambda own=step: ui.navigate.to(address_for(own)),
                                )
                for family in families:
                    if KINDS[family[-1].entry.kind][1] == stage:
                        _card(family[-1].entry, len(family))
