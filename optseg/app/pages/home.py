"""The project: its results as the steps of a study, each with what can be done next."""

from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from functools import partial

from nicegui import ui

from optseg.app import project, versions
from optseg.app.jobs import StepRequest
from optseg.app.labels import RESULT_KINDS, STAGE_DESCRIPTIONS, STEP_FORMS, label_of
from optseg.app.widgets.addresses import folder_address, step_address
from optseg.app.widgets.folder_sections import show_next_steps
from optseg.app.widgets.frame import heading, panel, quiet_label, start_page
from optseg.app.widgets.job_runner import JobRunner
from optseg.app.widgets.messages import Message, showing_errors_in
from optseg.core.errors import OptsegError
from optseg.experiment.study import read_task_name
from optseg.files.manifest import read_manifest
from optseg.files.recipe import find_recipe

# The settings that best tell a result from others of its kind.
_KEY_SETTINGS = ("contrast", "match", "kinds", "design", "d", "effect", "factors", "languages")
N_UNFOLDED_STEPS = 3  # of a stage; the rest are in a menu


def show_home_page() -> None:
    """Show the project's results in a column for each stage, or a welcome if there are none."""
    all_histories = versions.read_histories()
    histories = [history for history in all_histories if history[0].entry.kind in RESULT_KINDS]
    start_page("Your project", f"Everything is saved in {project.root()}")
    for first_version, *_ in all_histories:
        if first_version.entry.kind == project.DAMAGED:
            with showing_errors_in(Message()):
                read_manifest(project.path_of(first_version.name))  # which says what is wrong
    if not histories:
        _show_welcome()
    with ui.grid(columns=4).classes("items-start"):
        for number, (stage, description) in enumerate(STAGE_DESCRIPTIONS.items(), 1):
            with ui.column().classes("items-stretch gap-2 min-w-0"):
                with ui.column().classes("gap-0 border-t-4 border-[#0072b2] pt-2"):
                    heading(f"{number}. {stage}")
                    quiet_label(description)
                _show_step_links(stage)
                for history in histories:
                    latest = history[-1].entry
                    if RESULT_KINDS[latest.kind].stage == stage:
                        _show_result_card(latest, len(history))


def _show_step_links(stage: str) -> None:
    """Show links to the forms of a stage's first steps, and a menu with its other steps."""
    steps = [step for step, form in STEP_FORMS.items() if form.stage == stage]
    with ui.row().classes("gap-1 items-center"):
        for step in steps[:N_UNFOLDED_STEPS]:
            ui.link(f"+ {STEP_FORMS[step].title}", step_address(step)).classes("pill")
        if len(steps) > N_UNFOLDED_STEPS:
            with ui.dropdown_button("More", auto_close=True).props("flat dense no-caps size=13px"):
                for step in steps[N_UNFOLDED_STEPS:]:
                    open_form = partial(ui.navigate.to, step_address(step))
                    ui.item(STEP_FORMS[step].title, on_click=open_form)


def _show_result_card(entry: project.Entry, n_versions: int) -> None:
    """Show a result's name, kind, date and key settings, with links to its next steps."""
    modified = f"{datetime.fromtimestamp(entry.modified_time):%d %b %H:%M}".lstrip("0")
    details = [RESULT_KINDS[entry.kind].title, modified]
    if n_versions > 1:
        details.append(f"{n_versions} versions")
    with panel().classes("gap-1 p-3"):
        ui.link(entry.name, folder_address(entry.name)).classes("heading")
        quiet_label(" · ".join(details))
        with suppress(OptsegError):  # the folder's page says what is wrong with it
            if settings := _describe_key_settings(entry):
                ui.label(settings).classes("line-clamp-3")
        show_next_steps(entry.name)


def _describe_key_settings(entry: project.Entry) -> str:
    """Return a line such as "Contrast: frequency. Match: letters", or for a study its task."""
    path = project.path_of(entry.name)
    if entry.kind == "study":
        return read_task_name(path)
    recipe = find_recipe(path)
    if recipe is None:
        return ""
    phrases = []
    for name in _KEY_SETTINGS:
        if setting := recipe.settings.get(name):
            values = setting if isinstance(setting, list | dict) else [setting]
            without_details = [str(value).partition("=")[0] for value in values]
            phrases.append(f"{label_of(name)}: {', '.join(without_details)}")
    return ". ".join(phrases)


def _show_welcome() -> None:
    """Show the two ways to begin in an empty project: the list builder, and the worked studies."""
    worked_studies: dict[str, Callable[[], list[StepRequest]]] = {
        "Masked priming": _masked_priming_requests,
        "Ratings of names": partial(_rating_study_requests, "en"),
        "The same in Dutch": partial(_rating_study_requests, "nl"),
    }
    with ui.grid(columns=2).classes("items-stretch"):
        with panel("Start with your stimuli"):
            ui.label(
                "Most studies begin with lists that match on whatever could confound them. Pick "
                "words in one of 42 languages, or drop in your own table or pictures."
            )
            button = ui.button("Build matched lists", on_click=lambda: ui.navigate.to("/lists"))
            button.classes("self-start")
        with panel("Or open a worked study"):
            ui.label("Each is ready to try, and to change into your own.")
            runner = JobRunner("worked", "/")

    def make_worked_study(title: str) -> None:
        """Start the job that makes the worked study with this title."""
        runner.start(title, *worked_studies[title]())

    for title in worked_studies:
        runner.add_button(title, partial(make_worked_study, title)).props("outline")


def _masked_priming_requests() -> list[StepRequest]:
    """Return the requests that make words, nonwords, primes and a masked priming study of them."""
    words = project.free_name("words")
    nonwords = project.free_name("nonwords")
    primes = project.free_name("primes")
    study = project.free_name("priming")
    list_options = {
        "size": 40,
        "contrast": "frequency=low:..3.3,high:4.3..",
        "match": "letters,old20,bigram_frequency",
        "where": "letters=5..8",
        "seed": 1,
    }
    study_options = {"folder": study, "task": "lexical-decision", "items": primes, "seed": 1}
    return [
        StepRequest("make_lists", list_options, out=words),
        StepRequest("make_nonwords", {"words": words, "seed": 1}, out=nonwords),
        StepRequest("make_primes", {"targets": nonwords, "seed": 1}, out=primes),
        StepRequest("new_study", study_options),
    ]


def _rating_study_requests(language: str) -> list[StepRequest]:
    """Return the one request that makes the worked study of name ratings, in this language."""
    return [
        StepRequest("new_study", {"folder": project.free_name("ratings"), "language": language})
    ]
