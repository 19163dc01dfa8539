"""A study folder, checked whole before anything is shown or written."""

import hashlib
import json
import re
import unicodedata
from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import pandas as pd

from optseg.core.arguments import PathLike
from optseg.core.errors import OptsegError, counted, listing, unknown
from optseg.experiment.settings import FORMAT, Settings, TaskTexts, settings_model
from optseg.experiment.task import Task
from optseg.experiment.tasks import all_tasks
from optseg.features.items import Items
from optseg.features.pictures.column import Pictures
from optseg.files.pictures.folder import is_picture, locate
from optseg.files.settings import read_toml, toml_path
from optseg.files.tables import Hints, Table, name_key, read_kept

MOST_TRIALS, LONGEST_ITEM = 1_000_000, 300
CARRIED_COLUMNS = ("lexicality", "kind", "type", "ipa")  # these go with the items into their scores
COLUMNS_BEFORE = ["participant", "rater", "trial", "trial_type", "block", "item_type", "attribute"]
COLUMNS_AFTER = [
    "of_trials",
    "time",
    "mode",
    "task",
    "machine",
    "versions",
    "frame_rate",
    "format",
    "design",
]


@dataclass(frozen=True)
class Study:
    folder: Path
    settings: Settings
    items: dict[str, list[str]]  # by item type; each type is a block
    pictures: dict[str, Path] = field(default_factory=dict)  # of the items that are shown as one
    pictures_sha256: str = ""
    carried: dict[str, dict[str, str]] = field(default_factory=dict)  # by column and then item
    table: Table | None = field(default=None, compare=False)  # of the items

    @property
    def reversals(self) -> dict[str, str]:
        """The attributes whose scores are turned round, and their new names."""
        return {own.name: own.reverse_as for own in self.settings.attributes if own.reverse_as}

    @cached_property
    def task(self) -> Task:
        kind = all_tasks()[self.settings.task]
        return kind(**{key: getattr(self.settings, key) for key in kind.model_fields})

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
    def columns(self) -> list[str]:
        """Those of a response file."""
        answers = list(self.task.answer_columns)
        answers += ["rt", "rt_first", "passed", *(q.name for q in self.settings.questions)]
        return COLUMNS_BEFORE + self.shown_columns + answers + COLUMNS_AFTER

    @cached_property
    def machines(self) -> dict[str, range]:
        found = {}
        for name, numbers in self.settings.machines.items():
            if not (ends := re.fullmatch(r"(\d+) *\.\. *(\d+)", numbers)) or not 0 < int(
                ends[1]
            ) <= int(ends[2]):
                raise OptsegError(f'In study.toml, machine "{name}" needs numbers like "1..50".')
            found[name] = range(int(ends[1]), int(ends[2]) + 1)
        return found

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
        ]
        # A letter first, so that no spreadsheet takes it for a number.
        return "d" + hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:12]


def items_by_type(table: Table, id: str | None, blocks_by: str | None) -> dict[str, list[str]]:
    ids = Items.from_table(table, id).ids
    types = (
        ids.map(lambda _: "item")
        if blocks_by is None
        else table.categories(table.column(blocks_by))
    )
    if types.isna().any():
        raise OptsegError(f'{table.name}, row {types.isna().idxmax()}: "{blocks_by}" is empty.')
    if len(doubled := ids[ids.duplicated(keep=False)]):
        rows = doubled.index[doubled == doubled.iloc[0]]
        raise OptsegError(f'{table.name}, rows {listing(rows)}: "{doubled.iloc[0]}" is repeated.')
    if (lengths := ids.map(len)).max() > LONGEST_ITEM:
        raise OptsegError(f"{table.name}, row {lengths.idxmax()}: over {LONGEST_ITEM} characters.")
    return {name: list(own) for name, own in ids.groupby(types, sort=False)}


def load_study(folder: PathLike) -> Study:
    path = toml_path(folder, "study.toml")
    return study_of(path, read_toml(path, settings_model(), FORMAT))


def study_of(path: Path, settings: Settings) -> Study:
    sheets, columns = [settings.sheet], [settings.id, settings.blocks_by, settings.pictures]
    hints = Hints(tuple(filter(None, sheets)), tuple(filter(None, columns)))
    table = read_kept(path.parent, settings.items, hints)
    if settings.sheet and name_key(table.sheet) != name_key(settings.sheet):
        raise unknown("sheet", settings.sheet, table.sheets)
    items = items_by_type(table, settings.id, settings.blocks_by)
    carried = _carried(table, settings)
    pictures = _pictures(table, settings, path.parent)
    study = Study(path.parent, settings, items, *pictures, carried, table)
    if fault := next(iter(_faults(study)), None):
        raise OptsegError(f"In {path}, {fault}")
    return study


def _carried(table: Table, settings: Settings) -> dict[str, dict[str, str]]:
    ids, found = Items.from_table(table, settings.id).ids, {}
    for name in CARRIED_COLUMNS:
        if (column := table.find(name)) is not None and column != settings.blocks_by:
            # Transcriptions that differ only in case or spacing are not one category.
            cells = table.text(column) if name == "ipa" else table.categories(column).fillna("")
            found[name] = dict(zip(ids, cells, strict=True))
    return found


def _pictures(table: Table, settings: Settings, folder: Path) -> tuple[dict[str, Path], str]:
    """Each is read now, so that none can fail while a participant waits."""
    if settings.pictures is None:
        return {}, ""
    column, ids = table.column(settings.pictures), Items.from_table(table, settings.id).ids
    named = [(id, name, table.folder) for id, name in zip(ids, table.text(column), strict=True)]
    named += [(name, name, folder) for name in settings.practice_items if is_picture(name)]
    files = {id: locate(start, name) for id, name, start in named if name}
    pictures = Pictures(
        column, pd.Series(files, dtype=object).map(str), pd.Series(files, dtype=object), None
    )
    pictures.refuse_faults()
    return files, pictures.sha256()


def _faults(study: Study) -> list[str]:
    s, size, faults = study.settings, study.task.set_size, []
    for item_type, items in study.items.items():
        if size * s.trials_per_attribute > len(items):
            faults.append(
                f"trials_per_attribute is {s.trials_per_attribute}, but nobody may see an item "
                f'twice for one attribute, and the {counted(len(items), "item")} of "{item_type}" '
                f"make only {counted(len(items) // size, 'trial')}."
            )
    if s.participants * len(study.items) * len(s.attributes) * s.trials_per_attribute > MOST_TRIALS:
        faults.append(f"the participants have more than {MOST_TRIALS:,} trials in all.")
    if s.practice_trials and len(set(s.practice_items)) < size:
        faults.append(f"practice_items needs {counted(size, 'different item')}.")
    real = {item for items in study.items.values() for item in items}
    if shared := [i for i in s.practice_items if unicodedata.normalize("NFC", i) in real]:
        faults.append(f"practice_items holds {listing(shared)}, which the study rates. Replace it.")
    named = {
        "attributes": [n.casefold() for a in s.attributes for n in (a.name, a.reverse_as) if n],
        "questions and the data's own columns": [column.casefold() for column in study.columns],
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
    numbers = Counter(n for own in study.machines.values() for n in own[: s.participants + 1])
    faults += [f"participant {n} is on two machines." for n, k in numbers.items() if k > 1]
    if max(numbers, default=0) > s.participants:
        faults.append(f"a machine has numbers past the {s.participants} participants.")
    return faults
