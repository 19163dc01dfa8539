"""The app's words for the steps and their options, and which options a form shows at first."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from optseg.core.option_names import OptionStyle
from optseg.core.step import steps

STAGE_DESCRIPTIONS = {
    "Stimuli": "Words, nonwords and pictures that match",
    "Power": "How many people and items you need",
    "Experiment": "In the lab, or in a browser",
    "Analysis": "Scores, effects and associations",
}


@dataclass(frozen=True)
class StepForm:
    """How the app presents one step."""

    title: str
    stage: str = ""  # under which the project's page offers it; "" if only a study's page does
    output_name: str = ""  # the usual name of what it writes; "" if the user gives none
    # The options that are not folded away, besides the required ones, with spaces between them.
    common_options: str = ""


@dataclass(frozen=True)
class ResultKind:
    """How the app presents one kind of saved folder."""

    title: str
    stage: str
    next_steps: tuple[str, ...] = ()  # the steps that can take it as their input


STEP_FORMS = {
    "make_lists": StepForm("Matched lists", "Stimuli", "lists"),
    "make_nonwords": StepForm("Nonwords", "Stimuli", "nonwords", "words per_word count language"),
    "make_primes": StepForm("Primes", "Stimuli", "primes", "kinds associations"),
    "check_lists": StepForm("Check your own lists", "Stimuli", "check", "by match language"),
    "annotate": StepForm("Look up features", "Stimuli", "features.xlsx", "language"),
    "screen_puns": StepForm("Puns", "Stimuli", "puns"),
    "find_cognates": StepForm("Cognates", "Stimuli", "cognates", "languages"),
    "compare_sounds": StepForm("Compare sounds", "Stimuli", "", "language"),
    "sound_changes": StepForm("Sound changes", "Stimuli"),
    "train_sounds": StepForm("Train a sound network", "Stimuli", "network", "kind"),
    "simulate_power": StepForm(
        "Power", "Power", "power", "lists design d effect participants n_items target pilot_data"
    ),
    "expected_reliability": StepForm(
        "Expected reliability", "Power", "reliability", "participants"
    ),
    "new_study": StepForm("Study", "Experiment", "study", "items task language id answer practice"),
    "score": StepForm("Scores", "Analysis", "scores", "method scale columns"),
    "analyse": StepForm("Analyse", "Analysis", "analysis", "factors items columns"),
    "associate": StepForm("Associations", "Analysis", "associations", "attributes vectors"),
    "set_study": StepForm(
        "Settings",
        common_options="participants attributes trials likert_points keys prime_ms study_ms "
        "delay_ms break_every",
    ),
    "run_study": StepForm("In the lab window", common_options="participant pilot"),
    "serve_study": StepForm("In a browser", common_options="pilot"),
    "study_timing": StepForm("Test this screen"),
    "study_status": StepForm("Progress"),
    "collect_study": StepForm("Collect responses"),
    "withdraw_participant": StepForm(
        "Withdraw a participant", common_options="participant rater platform_id"
    ),
    "close_study": StepForm("Close the study"),
    "export_study": StepForm("Export", output_name="export"),
    "simulate_study": StepForm("Simulate responses", common_options="participants effect"),
}
_STEPS_ON_WORDS = ("make_primes", "simulate_power", "new_study")
RESULT_KINDS = {
    "lists": ResultKind("Lists", "Stimuli", ("make_nonwords", *_STEPS_ON_WORDS)),
    "check": ResultKind("Checked lists", "Stimuli", ("make_nonwords", *_STEPS_ON_WORDS)),
    "nonwords": ResultKind("Nonwords", "Stimuli", _STEPS_ON_WORDS),
    "primes": ResultKind("Primes", "Stimuli", ("new_study",)),
    "puns": ResultKind("Puns", "Stimuli", ("make_lists",)),
    "cognates": ResultKind("Cognates", "Stimuli", ("make_lists",)),
    "sounds": ResultKind("Sound network", "Stimuli", ("compare_sounds",)),
    "power": ResultKind("Power", "Power"),
    "reliability": ResultKind("Expected reliability", "Power"),
    "study": ResultKind("Study", "Experiment"),
    "builder": ResultKind("Builder experiment", "Experiment"),
    "simulated": ResultKind("Simulated responses", "Experiment"),
    "scores": ResultKind("Scores", "Analysis", ("associate", "make_lists")),
    "analysis": ResultKind("Analysis", "Analysis", ("simulate_power",)),
    "associations": ResultKind("Associations", "Analysis"),
}
# The labels that do not follow from a field's name.
_SPECIAL_LABELS = {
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
_SPELLED_OUT_WORDS = {
    "sd": "SD",
    "ms": "(ms)",
    "rt": "reaction time",
    "min": "minimum",
    "max": "maximum",
}
# The settings that messages name as study.toml does.
_STUDY_SETTING = re.compile(
    r"(?<![\w\"=.])(trials_per_attribute|max_run|related_apart|break_every|[a-z]+_ms)(?![\w\"=])"
)


def label_of(field: str) -> str:
    """Return the label that forms show for a field, such as "Number of lists" for "n_lists"."""
    label = _SPECIAL_LABELS.get(field)
    if label is None:
        label = " ".join(_SPELLED_OUT_WORDS.get(word, word) for word in field.split("_"))
    return label[0].upper() + label[1:]


def step_form(step: str) -> StepForm:
    """Return how the app presents a step. One that it does not list gets only a title."""
    return STEP_FORMS.get(step) or StepForm(label_of(steps()[step].command))


class LabelStyle(OptionStyle):
    """Makes messages name options and steps by their labels in the app."""

    def option(self, name: str, value: object) -> str:
        """Write an option as “Label”, or with a value as “Label: value”."""
        if value is None or value is True:
            return f"“{label_of(name)}”"
        return f"“{label_of(name)}: {value}”"

    def command(self, step: str, arguments: tuple[object, ...], options: dict[str, object]) -> str:
        """Write a step as its title in quotation marks, followed by any options."""
        text = f"“{step_form(step).title}”"
        if options:
            text += " with " + ", ".join(self.option(*pair) for pair in options.items())
        return text


def reword_for_app(text: str) -> str:
    """Return a help text or a message without what it says of the terminal, Python or study.toml.

    A study's settings get their labels, and backticks go.
    """

    def quoted_label(setting: re.Match[str]) -> str:
        """Return the label of a setting of study.toml, in quotation marks."""
        return f"“{label_of(setting[0].removesuffix('_per_attribute'))}”"

    text = re.sub(r"^In .*study\.toml[,:] (.)", r"\1", text)
    text = _STUDY_SETTING.sub(quoted_label, text)
    text = re.sub(r" ?In (Python|the terminal), .*?\.(?= [A-Z]|$)", "", text)
    text = re.sub(r" `optseg features` .*?\.", "", text)
    return text.replace("`", "")


def field_of_error(message: str, values: Mapping[str, Any], fields: Iterable[str]) -> str | None:
    """Return the one of `fields` that an error message is about, or None if it mentions none.

    That is the first whose label or quoted value the message has, or else one whose file it names.
    """
    message = reword_for_app(message)
    positions = {}
    for field in fields:
        position = _first_mention(message, field, values.get(field))
        if position is not None:
            positions[field] = position
    return min(positions, key=lambda field: positions[field], default=None)


def _first_mention(message: str, field: str, value: Any) -> int | None:
    """Return where a message first has a field's label, or a quoted part of its value, or None.

    If the message has only the name of the field's file, that counts as a mention at its very end.
    """
    entries = value if isinstance(value, list | dict) else [value]
    texts = [str(entry) for entry in entries if entry]
    mentions = [f"“{label_of(field)}”", f"“{label_of(field)}:"]
    for text in texts:
        mentions += [f'"{piece.strip()}"' for piece in [text, *re.split("[,=]", text)]]
    if positions := [message.index(mention) for mention in mentions if mention in message]:
        return min(positions)
    file_names = [text.rpartition("/")[2] for text in texts if re.search(r"\.[a-z]+$|/", text)]
    if any(name and name in message for name in file_names):
        return len(message)
    return None
