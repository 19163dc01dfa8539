"""A study folder, checked whole before anything is shown or written.

`Study` is what running, recording and collecting need. rating/ and timed/ each have a subclass.
"""

import hashlib
import json
import re
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from importlib import import_module
from pathlib import Path
from typing import Any, Generic, Protocol, TypeVar

import numpy as np
import pandas as pd
import regex

from optseg.core.arguments import PathLike
from optseg.core.errors import OptsegError, unknown_name_error
from optseg.experiment.settings import FORMAT, BaseTask, Settings, SettingsSection
from optseg.experiment.task_classes import all_tasks
from optseg.experiment.timeline import Answer, Screen
from optseg.features.items import Items
from optseg.features.pictures.column import Pictures
from optseg.files.pictures.folder import locate_picture
from optseg.files.settings import parse_toml, read_toml_text, toml_path
from optseg.files.tables import ReadOptions, Table, name_key, read_stored_copy
from optseg.stimuli.levels import item_levels

MAX_TRIALS = 1_000_000  # of all participants together
MAX_ITEM_CHARACTERS = 300
# Every response file starts and ends with these columns.
FIRST_COLUMNS = ["participant", "rater", "trial", "trial_type", "block"]
LAST_COLUMNS = (
    "focus_lost focus_lost_before seconds_away of_trials time mode task machine versions "
    "frame_rate format design"
).split()
Row = dict[str, object]  # of a response file, by column


@dataclass(frozen=True)
class Trial:
    """What a trial has in every kind of study."""

    number: int  # in the person's session, from 1
    trial_type: str  # such as practice, main or attention
    block: int  # from 1; 0 is the practice


SettingsT = TypeVar("SettingsT", bound=Settings)
TaskT = TypeVar("TaskT", bound=BaseTask)
TrialT = TypeVar("TrialT", bound=Trial)


class Simulator(Protocol):
    """A source of made-up participants."""

    truth: dict[str, pd.DataFrame]  # the true scores or effects, by the name of their file

    def answers(self, trials: list[Any]) -> list[Sequence[Answer]]:
        """Make up a new person, and return their answers to the screens of each trial."""


@dataclass(frozen=True)
class Study(ABC, Generic[SettingsT, TaskT, TrialT]):
    """A study's settings and items. It holds no responses, and `Design` has its trials."""

    folder: Path
    settings: SettingsT
    table: Table  # of the items

    @classmethod
    @abstractmethod
    def settings_model(cls, task: str) -> type[Settings]:
        """Return the model that checks the study.toml of a study with this task."""

    @classmethod
    def named_columns(cls, settings: SettingsT) -> list[str | None]:
        """Return the columns of the items that study.toml names, with None for an unset one."""
        return [settings.id, settings.pictures]

    @property
    @abstractmethod
    def planned_columns(self) -> list[str]:
        """Return the columns of a response file whose cells must be the same as in design.csv."""

    @property
    @abstractmethod
    def task_columns(self) -> list[str]:
        """Return the columns of a response file that depend on the task, such as item and rt."""

    @cached_property
    @abstractmethod
    def fingerprint(self) -> str:
        """Return a short hash of all that decides what a response means, such as items and seed.

        Every response stores it in the column `design`.
        """

    @abstractmethod
    def practice_pictures(self) -> dict[str, str]:
        """Return the file name of each picture that is not among the items, by its id."""

    @abstractmethod
    def make_design(self) -> pd.DataFrame:
        """Return a new table with a row for each trial of each participant."""

    @abstractmethod
    def trial_of(self, row: dict[str, str]) -> TrialT:
        """Return the trial that a row of design.csv describes."""

    @abstractmethod
    def pilot_trials(self, trials: list[TrialT]) -> list[TrialT]:
        """Return the few of a person's trials that a pilot shows, numbered again from 1."""

    @abstractmethod
    def timeline(self, trials: list[TrialT], n_answered: int) -> list[Screen]:
        """Return the screens from the instructions to the last trial.

        The first `n_answered` trials are left out, though a timed task's practice may be repeated.
        """

    @abstractmethod
    def response_cells(self, trial: TrialT, answers: Sequence[Answer]) -> Row:
        """Return a trial's cells in `task_columns`, from the answers to its screens."""

    @abstractmethod
    def simulator(self, effects: list[str], rng: np.random.Generator) -> Simulator:
        """Return a source of made-up people. An effect is written as in "frequency=low:40"."""

    @abstractmethod
    def coverage(self, rows: pd.DataFrame) -> pd.DataFrame:
        """Return the `least` and `most` responses that an item has in `rows`, by condition."""

    @property
    def durations(self) -> dict[str, int]:
        """Return the durations in ms that the screen has to show exactly, by their settings."""
        return {}

    @cached_property
    def task(self) -> TaskT:
        """Return the study's task, with the settings that study.toml gives it."""
        task_class: Any = all_tasks()[self.settings.task]
        return task_class(**{key: getattr(self.settings, key) for key in task_class.model_fields})

    @cached_property
    def columns(self) -> list[str]:
        """Return all the columns of a response file, in their order."""
        questions = [question.name for question in self.settings.questions]
        return FIRST_COLUMNS + self.task_columns + questions + LAST_COLUMNS

    @cached_property
    def machines(self) -> dict[str, range]:
        """Return the participant numbers that study.toml gives to each machine, by its name."""
        numbers_by_machine = {}
        for name, span in self.settings.machines.items():
            ends = re.fullmatch(r"(\d+) *\.\. *(\d+)", span)
            if not ends or not 0 < int(ends[1]) <= int(ends[2]):
                raise OptsegError(f'In study.toml, machine "{name}" needs numbers like "1..50".')
            numbers_by_machine[name] = range(int(ends[1]), int(ends[2]) + 1)
        return numbers_by_machine

    @cached_property
    def _picture_files_and_hash(self) -> tuple[dict[str, Path], str]:
        """Return each picture's file by its id, and one hash of all. Refuse an unreadable picture.

        Every picture is read here, so that none can fail while a participant waits.
        """
        if self.settings.pictures is None:
            return {}, ""
        column = self.table.require_column(self.settings.pictures)
        item_ids = Items.from_table(self.table, self.settings.id).ids
        files = {}
        for item_id, name in zip(item_ids, self.table.text(column), strict=True):
            if name:
                files[item_id] = locate_picture(self.table.folder, name)
        for item_id, name in self.practice_pictures().items():
            if name:
                files[item_id] = locate_picture(self.folder, name)
        paths = pd.Series(files, dtype=object)
        pictures = Pictures(column, paths.map(str), paths, None)
        pictures.refuse_faults()
        return files, pictures.sha256()

    @property
    def pictures(self) -> dict[str, Path]:
        """Return the file of each item or practice item that is shown as a picture, by its id."""
        return self._picture_files_and_hash[0]

    @property
    def pictures_sha256(self) -> str:
        """Return one hash of all the study's pictures, or "" if it shows none."""
        return self._picture_files_and_hash[1]

    def texts(self) -> Iterator[tuple[str, str]]:
        """Yield (description, text) for each text that a participant may see.

        The description, such as "texts.thanks", tells the study's author where to find the text.
        """
        settings = self.settings
        for question in settings.questions:
            yield from _question_texts(question.name, question.text, question.options)
        for rule in settings.eligibility:
            yield from _question_texts(excerpt(rule.text), rule.text, rule.options)
        for name, text in settings.texts:
            if isinstance(text, str):
                yield f"texts.{name}", text
        for text in settings.texts.consent_items:
            yield f'the consent item "{excerpt(text)}"', text
        yield "the numbers on the buttons", "0123456789."

    def faults(self) -> list[str]:
        """Return a message for each way in which the settings contradict each other or the items.

        Each message is the end of a sentence that starts with "In study.toml, ".
        """
        settings = self.settings
        column_counts = Counter(column.casefold() for column in self.columns)
        faults = [
            f'"{name}" occurs twice among the questions and the data\'s own columns.'
            for name, count in column_counts.items()
            if count > 1
        ]
        for rule in settings.eligibility:
            if absent := [answer for answer in rule.accepted if answer not in rule.options]:
                faults.append(f'"{absent[0]}" is accepted for "{rule.text}", and is no option.')
        if settings.eligibility and not settings.texts.ineligible:
            faults.append(
                "texts.ineligible is needed, to end the run of someone who is not eligible."
            )
        machine_counts: Counter[int] = Counter()
        for numbers in self.machines.values():
            machine_counts.update(numbers[: settings.participants + 1])
        for number, count in machine_counts.items():
            if count > 1:
                faults.append(f"participant {number} is on two machines.")
        if max(machine_counts, default=0) > settings.participants:
            faults.append(f"a machine has numbers past the {settings.participants} participants.")
        return faults


def _question_texts(name: str, text: str, options: list[str]) -> Iterator[tuple[str, str]]:
    """Yield (description, text) for a question and for each of its options."""
    description = f'the question "{name}"'
    yield description, text
    for option in options:
        yield f'the option "{excerpt(option)}" of {description}', option


def fingerprint_of(parts: list[Any]) -> str:
    """Return a short hash of values that JSON can hold: "d" and 12 hexadecimal digits."""
    # A letter comes first, so that no spreadsheet takes it for a number.
    return "d" + hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:12]


def excerpt(text: str) -> str:
    """Return a text cut to 40 characters for a message, with "?" for each control character."""
    text = regex.sub(r"\p{C}(?<![\u200c\u200d])", "?", text)  # A terminal would act on these.
    return text if len(text) <= 40 else text[:37] + "..."


def read_item_ids(table: Table, id_column: str | None) -> pd.Series:
    """Return the text that identifies each row's item. Refuse one that is too long to show."""
    ids = Items.from_table(table, id_column).ids
    lengths = ids.map(len)
    if lengths.max() > MAX_ITEM_CHARACTERS:
        raise OptsegError(
            f"{table.name}, row {lengths.idxmax()}: the item has over {MAX_ITEM_CHARACTERS} "
            "characters."
        )
    return ids


def read_levels(table: Table, column: str, exact_levels: bool) -> pd.Series:
    """Return each row's level in a column of conditions, or NaN where it has none.

    `exact_levels` is the study's setting: whether a and A can be two levels, and NA can be one.
    """
    if exact_levels:
        return item_levels(table, column).values
    return table.categories(column)


def _study_class(task: str) -> type[Study]:
    """Return the subclass of `Study` for the task of this name. Refuse an unknown task."""
    tasks = all_tasks()
    if task not in tasks:
        raise unknown_name_error("task", task, tasks)
    return import_module(f"optseg.experiment.{tasks[task].kind}.study").STUDY


def load_study(folder: PathLike) -> Study:
    """Read and check a study's settings, items and pictures, given its folder or its study.toml."""
    path = toml_path(folder, "study.toml")
    return parse_study(path, read_toml_text(path))


class _TaskSetting(SettingsSection):
    """A first look at study.toml, for its task, which decides what else the file may hold."""

    model_config = {"extra": "ignore"}
    task: Any


def read_task_name(folder: PathLike) -> str:
    """Return the name of the task in a folder's study.toml, without reading the items."""
    path = toml_path(folder, "study.toml")
    return str(parse_toml(path, read_toml_text(path), _TaskSetting, FORMAT).task)


def parse_study(path: Path, text: str) -> Study:
    """Return the study that `text` describes, as if it stood in the study.toml at `path`.

    The items and pictures are read from that file's folder, and any fault is refused.
    """
    try:
        task = str(parse_toml(path, text, _TaskSetting, FORMAT).task)
        study_class = _study_class(task)
    except OptsegError as error:
        if str(path) in str(error):
            raise error from None
        raise OptsegError(f"In {path}: {error}") from None
    settings = parse_toml(path, text, study_class.settings_model(task), FORMAT)
    sheets = (settings.sheet,) if settings.sheet else ()
    columns = tuple(filter(None, study_class.named_columns(settings)))
    table = read_stored_copy(path.parent, settings.items, ReadOptions(sheets, columns))
    if settings.sheet and name_key(table.sheet) != name_key(settings.sheet):
        raise unknown_name_error("sheet", settings.sheet, table.sheets)
    study = study_class(path.parent, settings, table)
    if faults := study.faults():
        raise OptsegError(f"In {path}, {faults[0]}")
    _ = study.fingerprint  # Working it out reads every picture, and refuses a faulty one.
    return study
