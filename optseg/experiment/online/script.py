"""What the player is given. player/types.js describes the same shapes."""

import html
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from optseg.experiment.runners.frames import SLOWEST_RATE
from optseg.experiment.runners.shaping import reads_right_to_left
from optseg.experiment.screens import pages
from optseg.experiment.session import closing, welcome
from optseg.experiment.settings import Settings
from optseg.experiment.study import Study
from optseg.experiment.texts import text_languages, usual_texts, usual_texts_like
from optseg.experiment.timeline import Screen

PLAYER = Path(__file__).with_name("player")
USUAL_IDS = ["PROLIFIC_PID", "workerId", "survey_code", "id"]  # Prolific, MTurk, Sona, any other


def online_settings(study: Study) -> Settings:
    """With every text that a browser needs, and no experimenter to call."""
    s = study.settings
    usual = usual_texts_like(s.texts.skip)
    own = {
        name: getattr(s.texts, name).replace(usual["call"], "").strip() or getattr(s.texts, name)
        for name in ("thanks", "declined")
    }
    given = s.texts.online.model_dump(exclude_none=True)
    texts = s.texts.model_copy(
        update=own | {"online": s.texts.online.model_copy(update=usual["online"] | given)}
    )
    return s.model_copy(update={"texts": texts})


def front(study: Study, mode: str) -> dict[str, Any]:
    """What anyone may see, before they have a place."""
    s = online_settings(study)
    screens = welcome(s)
    for screen in screens:
        if instead := screen.get("instead"):
            screen["instead"] = instead | _ending(instead["screens"])
    return {
        "design": study.fingerprint,
        "mode": mode,
        "is_timed": study.task.kind == "timed",
        "slowest_rate": SLOWEST_RATE,
        "font": s.window.font,
        "language": getattr(s, "language", ""),
        "date_language": _language_of_same_person(s),
        "texts": s.texts.online.model_dump(),
        "ids": [s.online.id] if s.online.id else USUAL_IDS,
        "needs_id": bool(s.online.id) and mode == "real",
        "welcome": screens,
        "ineligible": _ending(pages(s, s.texts.ineligible or str(s.texts.online.closed)))["last"],
        "closing": _ending(closing(s)),
    }


def _language_of_same_person(settings: Settings) -> str:
    """Return the language of the text that a date is added to, or "" if the study rewrote it."""
    for language in text_languages():
        if usual_texts(language)["online"]["same_person"] == settings.texts.online.same_person:
            return language
    return ""


def first_page(texts: Mapping[str, str]) -> str:
    """Return index.html with the texts that it shows if the player cannot start."""
    page = (PLAYER / "index.html").read_text("utf-8")
    for name in ("old_browser", "problem"):
        start = f'<p id="{name}" class="failure" hidden'
        direction = "rtl" if reads_right_to_left(texts[name]) else "ltr"
        page = page.replace(f"{start}>", f'{start} dir="{direction}">{html.escape(texts[name])}')
    return page


def _ending(last_pages: list[Screen]) -> dict[str, Any]:
    """The last page has no window to close, so only its text is shown."""
    *screens, last = last_pages
    (text,) = (own["text"] for own in last["elements"] if own.get("role") == "text")
    return {"screens": screens, "last": text}


def script(study: Study, trials: list[Any], pictures: Mapping[str, str]) -> dict[str, Any]:
    """One participant's screens. The first `opening` of them are the instructions."""
    screens = study.timeline(trials, 0)
    return {
        "trials": len(trials),
        "opening": len(study.timeline(trials, len(trials))),
        "screens": _with_files(screens, pictures) if pictures else screens,
    }


def _with_files(part: Any, pictures: Mapping[str, str]) -> Any:
    """A picture's own name could give the answer away, so the player gets only its copy's."""
    if isinstance(part, list):
        return [_with_files(own, pictures) for own in part]
    if not isinstance(part, dict):
        return part
    if part.get("kind") == "picture":
        return part | {"item": pictures[part["item"]]}
    return {name: _with_files(own, pictures) for name, own in part.items()}
