"""Made-up people, whose times and errors vary about as much as in real lexical decisions.

A time is a fixed part plus a lognormal one. Slow items also draw more errors.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple, Protocol

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from optseg.core.arguments import read_number
from optseg.core.errors import OptsegError, unknown_name_error
from optseg.core.option_names import option
from optseg.experiment.timed.task import TimedTask
from optseg.experiment.timed.trial import TimedTrial
from optseg.experiment.timeline import Answer
from optseg.files.tables import Table, name_key
from optseg.files.tables.columns.labels import find_level
from optseg.stimuli.lists.roles import column_roles

FIXED_SHARE, NONWORD_MS = 0.4, 70
LOG_SDS = {"participant": 0.25, "item": 0.09, "noise": 0.38}  # of the lognormal part
LOGIT_SDS = {"participant": 0.6, "item": 0.7}
LOGITS_PER_MS = -0.01  # so that a condition which is slower is also harder


class SimulatedStudy(Protocol):
    """What the simulation reads of a `TimedStudy`."""

    @property
    def table(self) -> Table: ...

    @property
    def task(self) -> TimedTask: ...

    @property
    def items(self) -> pd.DataFrame: ...

    @property
    def spare(self) -> pd.DataFrame: ...

    @property
    def conditions(self) -> list[str]: ...

    @property
    def durations(self) -> dict[str, int]: ...


class Effect(NamedTuple):
    name: str  # as the analysis calls the factor
    level: str
    ms: float
    values: pd.Series  # of that factor, for each of the study's rows of items

    @property
    def sd(self) -> float:
        """Of the effect, among people and among items. In masked priming it is about a third."""
        return abs(self.ms) / 3


def effect_of(text: str, study: SimulatedStudy) -> Effect:
    name, equals, rest = (part.strip() for part in text.partition("="))
    level, colon, size = (part.strip() for part in rest.rpartition(":"))
    if not (equals and colon):
        raise OptsegError(
            f'{option("effect")} is "{text}". Give a column, its level and the ms that it adds, as '
            "in prime_type=identity:-40."
        )
    columns = {name_key(own): own for own in [*study.conditions, "expected"]}
    columns |= {
        name_key(n): own
        for n, own in column_roles(study.table).contrasts.items()
        if own in study.items
    }
    if study.task.answer:
        columns.setdefault(name_key(study.task.answer), "expected")
    if name_key(name) not in columns:
        raise unknown_name_error("condition", name, columns)
    values = study.items[columns[name_key(name)]]
    levels = [own for own in values.unique() if own]
    found = find_level(level, levels)
    if found is None:
        raise unknown_name_error(f"level of {name} named", level, levels)
    return Effect(name, found, read_number(size, option("effect")), values)


class People:
    def __init__(self, study: SimulatedStudy, effects: list[str], rng: np.random.Generator) -> None:
        self.task, self.rng = study.task, rng
        self.effects = [effect_of(text, study) for text in effects]
        names = [*study.items["item"].unique(), *study.spare["item"]]
        self.places = {name: at for at, name in enumerate(names)}
        self.of_items = rng.standard_normal((len(names), 2 + len(self.effects)))
        self.shown = {name.removesuffix("_ms"): float(ms) for name, ms in study.durations.items()}
        self.shown = {"interval": float(self.task.interval_ms)} | self.shown
        self.shown.pop("study", None)
        planted = [(own.name, own.level, own.ms) for own in self.effects]
        self.truth = {"true_effects.csv": pd.DataFrame(planted, columns=["term", "level", "ms"])}

    def answers(self, trials: list[TimedTrial]) -> list[Sequence[Answer]]:
        task, rng, n = self.task, self.rng, len(trials)
        items = self.of_items[[self.places[trial.cells["item"]] for trial in trials]]
        added = np.zeros(n)
        for at, effect in enumerate(self.effects, 2):
            has = np.array([t.cells[str(effect.values.name)] == effect.level for t in trials])
            added += has * (effect.ms + effect.sd * (rng.normal() + items[:, at]))
        logs = LOG_SDS["participant"] * rng.normal() + LOG_SDS["item"] * items[:, 0]
        varying = (1 - FIXED_SHARE) * np.exp(rng.normal(logs, LOG_SDS["noise"]))
        is_nonword = np.array([trial.expected == "nonword" for trial in trials])
        times = np.maximum(
            task.usual_ms * (FIXED_SHARE + varying) + added + NONWORD_MS * is_nonword, 100
        )
        ease = logit(task.usual_accuracy) + LOGIT_SDS["participant"] * rng.normal()
        ease = (
            ease
            + LOGIT_SDS["item"] * (0.8 * items[:, 1] - 0.6 * items[:, 0])
            + LOGITS_PER_MS * added
        )
        are_right, chances = rng.random(n) < expit(ease), rng.random(n)
        return list(map(self._answer, trials, times.tolist(), are_right.tolist(), chances.tolist()))

    def _answer(self, trial: TimedTrial, ms: float, is_right: bool, chance: float) -> list[Answer]:
        task = self.task
        if not trial.expected or ms > (task.timeout_ms or math.inf):
            return [Answer((None,), math.nan, math.nan, self.shown)]
        others = [answer for answer in trial.keys.values() if answer != trial.expected]
        value = trial.expected if is_right else others[int(chance * len(others))]
        shown = self.shown | {"target": min(ms, task.target_ms or ms)}
        return [Answer((value,), ms / 1000, ms / 1000, shown), *task.more_answers(is_right, chance)]
