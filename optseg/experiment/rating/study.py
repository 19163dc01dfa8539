"""A rating study: its items by type, and all that must hold before it is run."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from optseg.core.errors import OptsegError, counted, listing, only_counted
from optseg.experiment.rating import design, screens, simulate
from optseg.experiment.rating.design import RatingTrial
from optseg.experiment.rating.settings import RatingSettings, TaskTexts, model_with
from optseg.experiment.rating.task import Task
from optseg.experiment.settings import Settings
from optseg.experiment.study import (
    MAX_TRIALS,
    Row,
    Study,
    excerpt,
    fingerprint_of,
    read_item_ids,
    read_levels,
)
from optseg.experiment.task_classes import tasks_of_kind
from optseg.experiment.timeline import UNKNOWN, Answer, Screen
from optseg.features.items import Items
from optseg.files.pictures.folder import is_picture
from optseg.files.tables import Table

CARRIED_COLUMNS = ("lexicality", "kind", "type", "ipa")  # these go with the items into their scores


@dataclass(frozen=True)
class RatingStudy(Study[RatingSettings, Task, RatingTrial]):
    @classmethod
    def settings_model(cls, task: str) -> type[Settings]:
        return model_with(tuple(tasks_of_kind("rating").items()))

    @classmethod
    def named_columns(cls, settings: RatingSettings) -> list[str | None]:
        return [settings.id, settings.blocks_by, settings.pictures]

    @cached_property
    def items(self) -> dict[str, list[str]]:
        """By item type; each type is a block."""
        s = self.settings
        return items_by_type(self.table, s.id, s.blocks_by, s.exact_levels)

    @cached_property
    def carried(self) -> dict[str, dict[str, str]]:
        """By column and then item."""
        return _carried(self.table, self.settings)

    def practice_pictures(self) -> dict[str, str]:
        return {name: name for name in self.settings.practice_items if is_picture(name)}

    @property
    def reversals(self) -> dict[str, str]:
        """The attributes whose scores are turned round, and their new names."""
        return {own.name: own.reverse_as for own in self.settings.attributes if own.reverse_as}

    @property
    def task_texts(self) -> TaskTexts:
        texts = getattr(self.settings.texts, self.settings.task)
        if texts is None:
            raise OptsegError(f"study.toml needs the section [texts.{self.settings.task}].")
        return texts

    @property
    def shown_columns(self) -> list[str]:
        size = self.task.set_size
        return [f"option{n + 1}" for n in range(size)] if size > 1 else ["item"]

    @property
    def planned_columns(self) -> list[str]:
        return ["attribute", *self.shown_columns]

    @property
    def task_columns(self) -> list[str]:
        answers = [*self.task.answer_columns, *["unknown"] * bool(self.settings.texts.unknown)]
        return ["item_type", "attribute", *self.shown_columns, *answers, "rt", "rt_first", "passed"]

    @cached_property
    def fingerprint(self) -> str:
        """Of all that decides what a response means. More participants, or a mended typing error
        in the consent form, leave it alone."""
        s, texts = self.settings, self.task_texts
        own = self.task.model_dump(mode="json").values()  # format 1 has a 0 if there are none
        parts = [
            [s.task, s.seed, s.trials_per_attribute, *(own or [0])],
            [[a.name, a.label, a.question, a.low, a.high] for a in s.attributes],
            [texts.question, texts.low, texts.high, s.practice_trials, s.practice_items],
            [[question.name for question in s.questions], list(self.items.items())],
            *([self.pictures_sha256] if self.pictures_sha256 else []),
            *(["unknown"] if s.texts.unknown else []),
        ]
        return fingerprint_of(parts)

    def faults(self) -> list[str]:
        return _faults(self) + super().faults()

    def make_design(self) -> pd.DataFrame:
        return design.make_design(self.settings, self.task, self.items, self.shown_columns)

    def trial_of(self, row: dict[str, str]) -> RatingTrial:
        items = tuple(row[name] for name in self.shown_columns)
        asked = tuple(map(int, row["expected"].split()))
        start = int(row["trial"]), row["trial_type"], int(row["block"])
        return RatingTrial(*start, row["item_type"], row["attribute"], items, asked)

    def pilot_trials(self, trials: list[RatingTrial]) -> list[RatingTrial]:
        """For a pilot: two practice trials, and in each block each attribute and the check once."""
        seen: Counter[tuple[int, str]] = Counter()
        kept: list[RatingTrial] = []
        for trial in trials:
            seen[key := (trial.block, trial.attribute if trial.block else "")] += 1
            if seen[key] <= (1 if trial.block else 2):
                kept.append(replace(trial, number=len(kept) + 1))
        return kept

    def timeline(self, trials: list[RatingTrial], done: int) -> list[Screen]:
        pictures = frozenset(self.pictures)
        return screens.timeline(self.settings, self.task, self.task_texts, pictures, trials, done)

    def response_cells(self, trial: RatingTrial, answers: Sequence[Answer]) -> Row:
        task, answer = self.task, answers[-1]
        row: Row = {"item_type": trial.item_type, "attribute": trial.attribute}
        row |= dict(zip(self.shown_columns, trial.items, strict=True))
        row |= {"rt": f"{answer.rt:.4f}", "rt_first": f"{answer.rt_first:.4f}"}
        if self.settings.texts.unknown:
            row["unknown"] = int(answer.values == (UNKNOWN,))
        if row.get("unknown"):
            return row
        row |= dict(
            zip(task.answer_columns, task.answer_cells(trial.items, answer.values), strict=True)
        )
        if trial.expected:
            pairs = zip(trial.expected, answer.values, strict=True)
            row["passed"] = int(all(abs(a - b) <= task.check_tolerance for a, b in pairs))
        return row

    def simulator(self, effects: list[str], rng: np.random.Generator) -> simulate.Raters:
        return simulate.Raters(self.settings, self.task, self.items, effects, rng)

    def coverage(self, rows: pd.DataFrame) -> pd.DataFrame:
        shown = rows[rows["trial_type"] == "main"].melt("attribute", self.shown_columns)
        counts = shown.groupby(["attribute", "value"]).size().to_dict()
        table = []
        for item_type, items in self.items.items():
            for attribute in self.settings.attributes:
                own = [counts.get((attribute.name, item), 0) for item in items]
                table.append([item_type, attribute.name, min(own), max(own)])
        return pd.DataFrame(table, columns=["item_type", "attribute", "least", "most"])

    def texts(self) -> Iterator[tuple[str, str]]:
        s = self.settings
        real = [item for items in self.items.values() for item in items]
        for kind, items in {"item": real, "practice item": s.practice_items}.items():
            yield from ((f'the {kind} "{excerpt(i)}"', i) for i in items if i not in self.pictures)
        yield from ((f'the check word "{excerpt(word)}"', word) for word in s.texts.check_words)
        for attribute in s.attributes:
            for part in ("label", "question", "low", "high"):
                text = getattr(attribute, part) or ""
                yield f'"{part}" of the attribute "{attribute.name}"', text.replace("{label}", "")
        for name, text in self.task_texts:
            is_filled = name in ("question", "check")
            yield f"texts.{s.task}.{name}", re.sub(r"\{\w+\}", "", text) if is_filled else text
        yield from super().texts()


def items_by_type(
    table: Table, id: str | None, blocks_by: str | None, exact_levels: bool = True
) -> dict[str, list[str]]:
    ids = read_item_ids(table, id)
    types = (
        ids.map(lambda _: "item")
        if blocks_by is None
        else read_levels(table, table.require_column(blocks_by), exact_levels)
    )
    if types.isna().any():
        raise OptsegError(f'{table.name}, row {types.isna().idxmax()}: "{blocks_by}" is empty.')
    if len(doubled := ids[ids.duplicated(keep=False)]):
        rows = doubled.index[doubled == doubled.iloc[0]]
        raise OptsegError(f'{table.name}, rows {listing(rows)}: "{doubled.iloc[0]}" is repeated.')
    return {name: list(own) for name, own in ids.groupby(types, sort=False)}


def _carried(table: Table, settings: RatingSettings) -> dict[str, dict[str, str]]:
    ids, found = Items.from_table(table, settings.id).ids, {}
    for name in CARRIED_COLUMNS:
        if (column := table.find_column(name)) is not None and column != settings.blocks_by:
            # Transcriptions that differ only in case or spacing are not one category.
            if name == "ipa":
                cells = table.text(column)
            else:
                cells = read_levels(table, column, settings.exact_levels).fillna("")
            found[name] = dict(zip(ids, cells, strict=True))
    return found


def _faults(study: RatingStudy) -> list[str]:
    s, size, faults = study.settings, study.task.set_size, []
    for item_type, items in study.items.items():
        if size * s.trials_per_attribute > len(items):
            faults.append(
                f"trials_per_attribute is {s.trials_per_attribute}, but nobody may see an item "
                f'twice for one attribute, and the {counted(len(items), "item")} of "{item_type}" '
                f"make {only_counted(len(items) // size, 'trial')}."
            )
    if s.participants * len(study.items) * len(s.attributes) * s.trials_per_attribute > MAX_TRIALS:
        faults.append(f"the participants have more than {MAX_TRIALS:,} trials in all.")
    if s.practice_trials and len(set(s.practice_items)) < size:
        faults.append(f"practice_items needs {counted(size, 'different item')}.")
    real = {item for items in study.items.values() for item in items}
    if shared := [i for i in s.practice_items if unicodedata.normalize("NFC", i) in real]:
        faults.append(f"practice_items holds {listing(shared)}, which the study rates. Replace it.")
    named = {
        "attributes": [n.casefold() for a in s.attributes for n in (a.name, a.reverse_as) if n],
        "practice_items": s.practice_items,
        "check_words": s.texts.check_words,
    }
    for part, names in named.items():
        faults += [
            f'"{n}" occurs twice among the {part}.' for n, k in Counter(names).items() if k > 1
        ]

    texts = study.task_texts
    if set(re.findall(r"{(\w*)}", texts.check)) != (wanted := set(study.task.check_fields)):
        faults.append(
            f"texts.{s.task}.check must hold {listing(sorted(f'{{{w}}}' for w in wanted))}."
        )
    for question in [texts.question, *(a.question or "" for a in s.attributes)]:
        if set(re.findall(r"{(\w*)}", question)) - {"label"}:
            faults.append(f'the question "{question}" may hold only {{label}} in braces.')
    if s.texts.unknown and study.task.set_size > 1:
        faults.append("texts.unknown is for tasks that show one item at a time.")
    return faults


STUDY = RatingStudy
