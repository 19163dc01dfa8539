"""What the study.toml of a rating study may hold, besides what all studies have."""

from functools import cache
from typing import Any, Literal

from pydantic import Field, create_model

from optseg.experiment.settings import Settings, SettingsSection, Text, Texts


class Attribute(SettingsSection):
    name: Text  # in the data
    label: Text  # on the screen
    reverse_as: Text | None = None  # its scores are turned round, and given this name
    question: Text | None = None
    low: Text | None = None
    high: Text | None = None


class TaskTexts(SettingsSection):
    instructions: Text
    question: Text
    low: Text
    high: Text
    check: Text


class RatingTexts(Texts):
    attention: Text
    check_words: list[Text] = Field(min_length=4, max_length=4)
    unknown: Text | None = None  # the button for an item that the rater does not know


class RatingSettings(Settings):
    blocks_by: Text | None = None
    trials_per_attribute: int = Field(ge=1)
    practice_items: list[Text] = []
    attributes: list[Attribute] = Field(min_length=1)
    texts: RatingTexts


@cache
def model_with(tasks: tuple[tuple[str, type[SettingsSection]], ...]) -> type[RatingSettings]:
    """A study.toml may hold any rating task's settings and texts, so that its task can change."""
    sections: dict[str, Any] = {name: (TaskTexts | None, None) for name, _ in tasks}
    fields: dict[str, Any] = {
        key: (field.annotation, field)
        for _, own in tasks
        for key, field in own.model_fields.items()
    }
    fields["task"] = Literal[tuple(sections)], ...
    fields["texts"] = create_model("Texts", __base__=RatingTexts, **sections), ...
    return create_model("Settings", __base__=RatingSettings, **fields)
