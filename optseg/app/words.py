"""The app's words for the steps and their options, and which options a form shows at first."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from optseg.core.spelling import Spelling
from optseg.core.step import steps

STAGES = {
    "Stimuli": "Words, nonwords and pictures that match",
    "Power": "How many people and items you need",
    "Experiment": "In the lab, or in a browser",
    "Analysis": "Scores, effects and associations",
}


@dataclass(frozen=True)
class Offer:
    title: str
    stage: str = ""  # under which the project offers it
    name: str = ""  # of the folder that it writes
    common: str = ""  # the options that are not folded away, besides those that are needed


OFFERS = {
    "make_lists": Offer("Matched lists", "Stimuli", "lists"),
    "make_nonwords": Offer("Nonwords", "Stimuli", "nonwords", "words per_word count language"),
    "make_primes": Offer("Primes", "Stimuli", "primes", "kinds associations"),
    "check_lists": Offer("Check your own lists", "Stimuli", "check", "by match language"),
    "annotate": Offer("Look up features", "Stimuli", "features.xlsx", "language"),
    "screen_puns": Offer("Puns", "Stimuli", "puns"),
    "find_cognates": Offer("Cognates", "Stimuli", "cognates", "languages"),
    "compare_sounds": Offer("Compare sounds", "Stimuli", "", "language"),
    "sound_changes": Offer("Sound changes", "Stimuli"),
    "train_sounds": Offer("Train a sound network", "Stimuli", "network", "kind"),
    "simulate_power": Offer(
        "Power", "Power", "power", "lists design d effect participants n_items target pilot_data"
    ),
    "expected_reliability": Offer("Expected reliability", "Power", "reliability", "participants"),
    "new_study": Offer("Study", "Experiment", "study", "items task language id answer practice"),
    "score": Offer("Scores", "Analysis", "scores", "method scale columns"),
    "analyse": Offer("Analyse", "Analysis", "analysis", "factors items columns"),
    "associate": Offer("Associations", "Analysis", "associations", "attributes vectors"),
    "set_study": Offer(
        "Settings",
        common="participants attributes trials likert_points keys prime_ms study_ms delay_ms "
        "break_every",
    ),
    "run_study": Offer("In the lab window", common="participant pilot"),
    "serve_study": Offer("In a browser", common="pilot"),
    "study_timing": Offer("Test this screen"),
    "study_status": Offer("Progress"),
    "collect_study": Offer("Collect responses"),
    "withdraw_participant": Offer("Withdraw a participant", common="participant rater platform_id"),
    "close_study": Offer("Close the study"),
    "export_study": Offer("Export", name="export"),
    "simulate_study": Offer("Simulate responses", common="participants effect"),
}
# Each kind of folder: what it is called, its stage, and the steps that may follow.
_WITH_WORDS = "make_primes simulate_power new_study"
KINDS = {
    "lists": ("Lists", "Stimuli", f"make_nonwords {_WITH_WORDS}"),
    "check": ("Checked lists", "Stimuli", f"make_nonwords {_WITH_WORDS}"),
    "nonwords": ("Nonwords", "Stimuli", _WITH_WORDS),
    "primes": ("Primes", "Stimuli", "new_study"),
    "puns": ("Puns", "Stimuli", "make_lists"),
    "cognates": ("Cognates", "Stimuli", "make_lists"),
    "sounds": ("Sound network", "Stimuli", "compare_sounds"),
    "power": ("Power", "Power", ""),
    "reliability": ("Expected reliability", "Power", ""),
    "study": ("Study", "Experiment", ""),
    "builder": ("Builder experiment", "Experiment", ""),
    "simulated": ("Simulated responses", "Experiment", ""),
    "scores": ("Scores", "Analysis", "associate make_lists"),
    "analysis": ("Analysis", "Analysis", "simulate_power"),
    "associations": ("Associations", "Analysis", ""),
}
_LABELS = {
    "n_lists": "Number of lists",
    "n_items": "Numbers of items",
    "d": "Effect size d",
    "id": "Item column",
    "a": "First sound or word",
    "b": "Second sound or word",
    "by": "List column",
    "add": "Features to add",
    "to": "Program",
    "out": "Save as",
    "per_word": "Nonwords per word",
    "not_in": "Not a word in",
    "dont_know": "Button for unknown words",
    "target": "Target power",
    "rejected": "Replace",
    "wordlist": "Word list",
    "l2": "L2 penalty",
    "link_id": "Id in the link",
    "min_rt": "Shortest reaction time",
    "max_rt": "Longest reaction time",
    "max_rt_sd": "Longest reaction time, in SDs",
}
# Those that messages name as study.toml does.
_SETTING = (
    r"(?<![\w\"=.])(trials_per_attribute|max_run|related_apart|break_every|[a-z]+_ms)(?![\w\"=])"
)
_WORDS = {"sd": "SD", "ms": "(ms)", "rt": "reaction time", "min": "minimum", "max": "maximum"}


def label_of(field: str) -> str:
    text = _LABELS.get(field) or " ".join(_WORDS.get(word, word) for word in field.split("_"))
    return text[0].upper() + text[1:]


def offer_of(step: str) -> Offer:
    return OFFERS.get(step) or Offer(label_of(steps()[step].command))


class Labels(Spelling):
    def option(self, name: str, value: object) -> str:
        return f"“{label_of(name)}{'' if value is None or value is True else f': {value}'}”"

    def command(self, step: str, arguments: tuple[object, ...], options: dict[str, object]) -> str:
        given = " with " * bool(options) + ", ".join(self.option(*pair) for pair in options.items())
        return f"“{offer_of(step).title}”{given}"


def plainly(text: str) -> str:
    """Without what a help or a message says of the terminal and of Python."""
    text = re.sub(r"^In .*study\.toml[,:] (.)", lambda m: m[1], text)
    text = re.sub(_SETTING, lambda m: f"“{label_of(m[0].removesuffix('_per_attribute'))}”", text)
    text = re.sub(r" ?In (Python|the terminal), .*?\.(?= [A-Z]|$)", "", text)
    return re.sub(r" `optseg features` .*?\.", "", text).replace("`", "")


def field_in(message: str, values: Mapping[str, Any], fields: Iterable[str]) -> str | None:
    """The field that an error is about: the first that it names, or whose value it repeats."""
    places, message = {}, plainly(message)
    for field in fields:
        given = values.get(field)
        parts = [str(own) for own in (given if isinstance(given, list | dict) else [given]) if own]
        texts = [text.strip() for part in parts for text in [part, *re.split("[,=]", part)]]
        marks = [f"“{label_of(field)}”", f"“{label_of(field)}:", *(f'"{own}"' for own in texts)]
        files = [own.rpartition("/")[2] for own in parts if re.search(r"\.[a-z]+$|/", own)]
        if found := [message.index(mark) for mark in marks if mark in message]:
            places[field] = min(found)
        elif any(name and name in message for name in files):
            places[field] = len(message)
    return min(places, key=places.__getitem__, default=None)
