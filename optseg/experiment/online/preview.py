"""A pilot's screens, each under a name, for the study's author to look through."""

from collections import Counter
from collections.abc import Iterator

from optseg.experiment.design import Design
from optseg.experiment.online.script import script
from optseg.experiment.session import closing, welcome
from optseg.experiment.study import Study
from optseg.experiment.timeline import Screen


def _flat(timeline: list[Screen]) -> Iterator[Screen]:
    for screen in timeline:
        yield from screen.get("screens", [screen])


def screens_of(study: Study) -> dict[str, Screen]:
    """Participant 1's. A picture is named by its place among the study's. Nothing is written."""
    alone = type(study)(
        study.folder, study.settings.model_copy(update={"participants": 1}), study.table
    )
    trials = study.shortened(Design(study, alone.make_design().astype(str)).trials(1))
    places = {item: str(place) for place, item in enumerate(study.pictures)}
    own = _flat(script(study, trials, places)["screens"])
    found, counts = {}, Counter[str]()
    for screen in [*welcome(study.settings), *own, *closing(study.settings)]:
        roles = {part.get("role"): part.get("text", "") for part in screen["elements"]}
        words = " ".join(roles.get("text", roles.get("question", "")).split())
        name = "Trial" if "item" in roles else words[:50] + "…" * (len(words) > 50)
        counts[name] += 1
        found[f"{name} {counts[name]}" if name == "Trial" else name] = screen
    return found
