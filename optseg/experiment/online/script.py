"""What the player is given. player/types.js describes the same shapes."""

import html
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from optseg.experiment.default_texts import (
    default_texts_by_skip_label,
    read_default_texts,
    text_languages,
)
from optseg.experiment.runners.frames import MIN_FRAME_RATE_HZ
from optseg.experiment.runners.shaping import is_right_to_left
from optseg.experiment.screens import page_screens
from optseg.experiment.session import closing_screens, welcome_screens
from optseg.experiment.settings import Settings
from optseg.experiment.study import Study
from optseg.experiment.timeline import Screen

PLAYER_FOLDER = Path(__file__).with_name("player")
# The parts of a link that hold the id on Prolific, MTurk, Sona and any other platform.
USUAL_ID_PARAMETERS = ["PROLIFIC_PID", "workerId", "survey_code", "id"]


def _settings_for_browser(study: Study) -> Settings:
    """Return the study's settings with all texts that a browser needs.

    The sentence that asks to call the experimenter is taken out of the last pages.
    """
    texts = study.settings.texts
    defaults = default_texts_by_skip_label(texts.skip)
    changes: dict[str, Any] = {}
    for name in ("thanks", "declined"):
        text = getattr(texts, name)
        changes[name] = text.replace(defaults["call"], "").strip() or text
    written_by_user = texts.online.model_dump(exclude_none=True)
    changes["online"] = texts.online.model_copy(update=defaults["online"] | written_by_user)
    return study.settings.model_copy(update={"texts": texts.model_copy(update=changes)})


def public_screens(study: Study, mode: str) -> dict[str, Any]:
    """Return the screens, texts and settings that anyone may see before they have joined.

    They include the consent form and the last pages, but no trial. `mode` is "real" or "pilot".
    """
    settings = _settings_for_browser(study)
    screens = welcome_screens(settings)
    for screen in screens:
        if instead := screen.get("instead"):
            screen["instead"] = instead | _as_ending(instead["screens"])
    ineligible_text = settings.texts.ineligible or str(settings.texts.online.closed)
    return {
        "design": study.fingerprint,
        "mode": mode,
        "is_timed": study.task.kind == "timed",
        "slowest_rate": MIN_FRAME_RATE_HZ,
        "font": settings.window.font,
        "language": getattr(settings, "language", ""),
        "date_language": _language_for_dates(settings),
        "texts": settings.texts.online.model_dump(),
        "ids": [settings.online.id] if settings.online.id else USUAL_ID_PARAMETERS,
        "needs_id": bool(settings.online.id) and mode == "real",
        "welcome": screens,
        "ineligible": _as_ending(page_screens(settings, ineligible_text))["last"],
        "closing": _as_ending(closing_screens(settings)),
    }


def _language_for_dates(settings: Settings) -> str:
    """Return the language of the text `same_person`, to which the player adds a date.

    It is empty if the study has rewritten that text.
    """
    for language in text_languages():
        default_text = read_default_texts(language)["online"]["same_person"]
        if default_text == settings.texts.online.same_person:
            return language
    return ""


def index_page(texts: Mapping[str, str]) -> str:
    """Return index.html with the texts that it shows if the player cannot start."""
    page = (PLAYER_FOLDER / "index.html").read_text("utf-8")
    for name in ("old_browser", "problem"):
        start = f'<p id="{name}" class="failure" hidden'
        direction = "rtl" if is_right_to_left(texts[name]) else "ltr"
        page = page.replace(f"{start}>", f'{start} dir="{direction}">{html.escape(texts[name])}')
    return page


def _as_ending(last_pages: list[Screen]) -> dict[str, Any]:
    """Return pages that end a study as the "screens" to play, and the text that is shown "last".

    In a browser the last page has no window to close, so only its text is needed.
    """
    *screens, last_page = last_pages
    (text,) = (part["text"] for part in last_page["elements"] if part.get("role") == "text")
    return {"screens": screens, "last": text}


def participant_script(
    study: Study, trials: list[Any], picture_names: Mapping[str, str]
) -> dict[str, Any]:
    """Return one participant's "screens" for the player, with their number of "trials".

    "opening" says how many of the first screens are instructions. `picture_names` has the name of
    each picture's copy, by item.
    """
    screens = study.timeline(trials, 0)
    if picture_names:
        screens = _with_picture_names(screens, picture_names)
    return {
        "trials": len(trials),
        "opening": len(study.timeline(trials, len(trials))),
        "screens": screens,
    }


def _with_picture_names(part: Any, picture_names: Mapping[str, str]) -> Any:
    """Return any part of a timeline with each picture's item replaced by the name of its copy.

    A picture's real name could give the answer away.
    """
    if isinstance(part, list):
        return [_with_picture_names(entry, picture_names) for entry in part]
    if not isinstance(part, dict):
        return part
    if part.get("kind") == "picture":
        return part | {"item": picture_names[part["item"]]}
    return {key: _with_picture_names(value, picture_names) for key, value in part.items()}
