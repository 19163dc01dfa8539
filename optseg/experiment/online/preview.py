"""A pilot's screens, each under a name, for the study's author to look through."""

from collections.abc import Iterator

from optseg.experiment.design import Design
from optseg.experiment.online.script import participant_script
from optseg.experiment.session import closing_screens, welcome_screens
from optseg.experiment.study import Study
from optseg.experiment.timeline import Screen

MAX_TITLE_LENGTH = 50


def preview_screens(study: Study) -> dict[str, Screen]:
    """Return the screens of participant 1's pilot, in order, by a title such as "Trial 3".

    A picture is named by its position among the study's pictures. Nothing is written.
    """
    settings = study.settings.model_copy(update={"participants": 1})
    study_of_one = type(study)(study.folder, settings, study.table)
    trials = study.pilot_trials(Design(study, study_of_one.make_design().astype(str)).trials(1))
    picture_names = {item: str(position) for position, item in enumerate(study.pictures)}
    task_screens = _without_nesting(participant_script(study, trials, picture_names)["screens"])
    screens = {}
    n_trials = 0
    for screen in [
        *welcome_screens(study.settings),
        *task_screens,
        *closing_screens(study.settings),
    ]:
        title = _title(screen)
        if title == "Trial":
            n_trials += 1
            title = f"Trial {n_trials}"
        screens[title] = screen
    return screens


def _without_nesting(timeline: list[Screen]) -> Iterator[Screen]:
    """Yield a timeline's screens, with those inside a group, such as the practice, in its place."""
    for screen in timeline:
        yield from screen.get("screens", [screen])


def _title(screen: Screen) -> str:
    """Return "Trial" for a screen that shows an item, and else the start of its text."""
    texts = {element.get("role"): element.get("text", "") for element in screen["elements"]}
    if "item" in texts:
        return "Trial"
    text = " ".join(texts.get("text", texts.get("question", "")).split())
    if len(text) > MAX_TITLE_LENGTH:
        return text[:MAX_TITLE_LENGTH] + "…"
    return text
