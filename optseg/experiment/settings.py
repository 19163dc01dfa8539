"""What study.toml may hold. Its names and defaults are the study format."""

from functools import cache
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, StringConstraints, create_model

from optseg.experiment.tasks import all_tasks

FORMAT = 1
MOST_PARTICIPANTS = 5000
Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]


class Part(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)


class Attribute(Part):
    name: Text  # in the data
    label: Text  # on the screen
    reverse_as: Text | None = None  # its scores are turned round, and given this name
    question: Text | None = None
    low: Text | None = None
    high: Text | None = None


class Question(Part):
    name: Annotated[str, StringConstraints(pattern=r"^[A-Za-z]\w*$")]
    text: Text
    options: list[Text] = Field([], max_length=7)


class TaskTexts(Part):
    instructions: Text
    question: Text
    low: Text
    high: Text
    check: Text


class Texts(Part):
    consent: Text
    agree: Text
    decline: Text
    declined: Text
    skip: Text
    next: Text
    practice: Text
    start: Text
    pause: Text
    thanks: Text
    attention: Text
    check_words: list[Text] = Field(min_length=4, max_length=4)


class Window(Part):
    fullscreen: bool = True
    screen: int = Field(default=1, ge=1)
    font: Text = "Arial"
    blank_ms: int = Field(default=400, ge=0, le=10_000)


class Scoring(Part):
    failed_checks_allowed: int = Field(default=0, ge=0)
    min_rt: float | None = Field(default=None, ge=0)
    max_rt_sd: float | None = Field(default=None, gt=0)
    count_unfinished: bool = True


class Settings(Part):
    """What all studies have. `settings_model` adds what the tasks bring."""

    format: int
    task: str
    seed: int = Field(ge=0)
    participants: int = Field(ge=1, le=MOST_PARTICIPANTS)
    items: Text
    sheet: Text | None = None
    id: Text | None = None
    pictures: Text | None = None
    blocks_by: Text | None = None
    trials_per_attribute: int = Field(ge=1)
    break_every: int = Field(0, ge=0)
    practice_trials: int = Field(0, ge=0, le=100)
    practice_items: list[Text] = []
    window: Window = Window()
    scoring: Scoring = Scoring()
    machines: dict[str, Text] = {}
    attributes: list[Attribute] = Field(min_length=1)
    questions: list[Question] = []
    texts: Texts


def settings_model() -> type[Settings]:
    """A study.toml may hold any task's settings and texts, so that its task can be changed."""
    return _model_with(tuple(all_tasks().items()))


@cache
def _model_with(tasks: tuple[tuple[str, type[Part]], ...]) -> type[Settings]:
    sections: dict[str, Any] = {name: (TaskTexts | None, None) for name, _ in tasks}
    fields: dict[str, Any] = {
        key: (field.annotation, field)
        for _, own in tasks
        for key, field in own.model_fields.items()
    }
    fields["task"] = Literal[tuple(sections)], ...
    fields["texts"] = create_model("Texts", __base__=Texts, **sections), ...
    return create_model("Settings", __base__=Settings, **fields)
