"""The texts that participants see, each under a name by which it can be changed."""

from typing import Any

import tomlkit

from optseg.core.errors import OptsegError, unknown_name_error
from optseg.core.option_names import option
from optseg.experiment.default_texts import default_texts_by_skip_label
from optseg.experiment.study import Study
from optseg.experiment.task_classes import tasks_of_kind

_ATTRIBUTE_TEXTS = ("label", "question", "low", "high")


def texts_by_name(study: Study) -> dict[str, str]:
    """Return each text that `set_study` can change, by its name.

    Names look like "consent", "likert.low" or "attributes.warm.label". A text that is not set is
    empty, except that the "online" texts have defaults.
    """
    settings = study.settings
    unused_tasks = set(tasks_of_kind("rating")) - {settings.task}
    sections = settings.texts.model_dump(exclude=unused_tasks)
    default_online = default_texts_by_skip_label(settings.texts.skip)["online"]
    sections["online"] = default_online | settings.texts.online.model_dump(exclude_none=True)

    texts: dict[str, str] = {}
    for name, value in sections.items():
        if isinstance(value, dict):
            texts |= {f"{name}.{key}": text for key, text in value.items()}
        elif not isinstance(value, list):
            texts[name] = value or ""
    for attribute in getattr(settings, "attributes", []):
        for key in _ATTRIBUTE_TEXTS:
            texts[f"attributes.{attribute.name}.{key}"] = getattr(attribute, key) or ""
    for question in settings.questions:
        texts[f"questions.{question.name}.text"] = question.text
    return texts


def set_texts(document: Any, study: Study, assignments: list[str]) -> None:
    """Change texts in `document`, the parsed study.toml of `study`. Refuse an unknown name.

    Each assignment is NAME=TEXT. An empty text removes the setting, or the whole question.
    """
    for assignment in assignments:
        name, equals, text = (part.strip() for part in assignment.partition("="))
        if not equals:
            raise OptsegError(
                f'In {option("text")}, "{assignment}" should look like thanks=Goodbye!'
            )
        current_texts = texts_by_name(study)
        if name not in current_texts:
            raise unknown_name_error("text named", name, current_texts)
        _set_text(document, name, text)


def _set_text(document: Any, name: str, text: str) -> None:
    """Write one text into a parsed study.toml under its dotted name, or remove it if empty."""
    section, _, key = name.partition(".")
    if section in ("attributes", "questions"):
        entry_name, _, key = key.rpartition(".")
        entry_names = [entry["name"] for entry in document[section]]
        if entry_name not in entry_names:
            return  # The same change has removed that attribute.
        position = entry_names.index(entry_name)
        if section == "questions" and not text:
            del document[section][position]
            return
        table = document[section][position]
    elif key:
        table = document["texts"].setdefault(section, tomlkit.table())
    else:
        table = document["texts"]
        key = name

    if not text:
        table.pop(key, None)
    elif "\n" in text:
        table[key] = tomlkit.string(f"\n{text}\n", multiline=True)
    else:
        table[key] = text
