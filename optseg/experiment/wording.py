"""The texts that participants see, each under a name by which it can be changed."""

from typing import Any

import tomlkit

from optseg.core.errors import OptsegError, unknown
from optseg.core.spelling import option
from optseg.experiment.study import Study, tasks_of
from optseg.experiment.texts import usual_texts_like

_OF_ATTRIBUTES = ("label", "question", "low", "high")


def texts_of(study: Study) -> dict[str, str]:
    """Such as consent, likert.low or attributes.warm.label. One that is not set is empty."""
    s, found = study.settings, dict[str, str]()
    sections = s.texts.model_dump(exclude=set(tasks_of("rating")) - {s.task})
    given = s.texts.online.model_dump(exclude_none=True)
    sections["online"] = usual_texts_like(s.texts.skip)["online"] | given
    for name, value in sections.items():
        if isinstance(value, dict):
            found |= {f"{name}.{part}": text for part, text in value.items()}
        elif not isinstance(value, list):
            found[name] = value or ""
    for own in getattr(s, "attributes", []):
        found |= {f"attributes.{own.name}.{p}": getattr(own, p) or "" for p in _OF_ATTRIBUTES}
    return found | {f"questions.{own.name}.text": own.text for own in s.questions}


def set_texts(document: Any, study: Study, rules: list[str]) -> None:
    """Each rule is NAME=TEXT. An empty text takes the setting, or the whole question, away."""
    for rule in rules:
        name, equals, text = (part.strip() for part in rule.partition("="))
        if not equals:
            raise OptsegError(f'In {option("text")}, "{rule}" should look like thanks=Goodbye!')
        if name not in (known := texts_of(study)):
            raise unknown("text named", name, known)
        section, _, key = name.partition(".")
        if section in ("attributes", "questions"):
            owner, _, key = key.rpartition(".")
            names = [own["name"] for own in document[section]]
            if owner not in names:
                continue  # the same change took that attribute away
            if section == "questions" and not text:
                del document[section][names.index(owner)]
                continue
            table = document[section][names.index(owner)]
        elif key:
            table = document["texts"].setdefault(section, tomlkit.table())
        else:
            table, key = document["texts"], section
        if text:
            table[key] = tomlkit.string(f"\n{text}\n", multiline=True) if "\n" in text else text
        else:
            table.pop(key, None)
