"""What the study.toml of a timed study may hold, besides what all studies have."""

from functools import cache
from typing import Any

from pydantic import create_model

from optseg.experiment.settings import Settings, SettingsSection, Text, Texts


class TimedTexts(Texts):
    instructions: Text
    press: Text  # before the trials, each key is tried once
    right: Text
    wrong: Text
    late: Text
    again: Text
    labels: dict[str, Text] = {}  # what the screen calls each answer
    more: dict[str, Text] = {}  # the task's own


class TimedSettings(Settings):
    language: Text = "en"  # of the items, for their capitals
    spare: Text | None = None  # the file of items for practice, and for the start of each block
    texts: TimedTexts


@cache
def model_with(task: type[SettingsSection]) -> type[TimedSettings]:
    own: dict[str, Any] = {key: (f.annotation, f) for key, f in task.model_fields.items()}
    return create_model("Settings", __base__=TimedSettings, **own)
