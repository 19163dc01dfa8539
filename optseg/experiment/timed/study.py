"""A timed study: each participant's items, keys and order."""

import math
import random
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from optseg.core.errors import listing, only_counted
from optseg.core.progress import progress_bar
from optseg.experiment.settings import Settings
from optseg.experiment.study import MAX_TRIALS, Row, Study, excerpt, fingerprint_of
from optseg.experiment.task_classes import all_tasks
from optseg.experiment.timed import screens
from optseg.experiment.timed.items import as_items, conditions_of, counts_of, read_items
from optseg.experiment.timed.order import check_runs
from optseg.experiment.timed.settings import TimedSettings, model_with
from optseg.experiment.timed.simulate import People
from optseg.experiment.timed.task import TimedTask
from optseg.experiment.timed.timeline import timed_timeline
from optseg.experiment.timed.trial import TimedTrial
from optseg.experiment.timeline import Answer, Screen
from optseg.features.pictures.copies import PICTURE_FILE_COLUMN
from optseg.files.tables import Table, read_stored_copy
from optseg.files.tables.names import in_natural_order, label_key

PILOT_TRIALS = 6  # of each type, in the practice and in each of the first two blocks


@dataclass(frozen=True)
class TimedStudy(Study[TimedSettings, TimedTask, TimedTrial]):
    @classmethod
    def settings_model(cls, task: str) -> type[Settings]:
        return model_with(all_tasks()[task])

    @cached_property
    def items(self) -> pd.DataFrame:
        """A row for each item and group of participants."""
        s, task = self.settings, self.task
        rows = read_items(self.table, s.id, task.answer, task.conditions, s.exact_levels)
        rows = task.rotated(rows, s.seed)
        return rows if "group" in rows else rows.assign(group="1")

    @cached_property
    def _spare_table(self) -> Table | None:
        return read_stored_copy(self.folder, self.settings.spare) if self.settings.spare else None

    @cached_property
    def spare(self) -> pd.DataFrame:
        if (table := self._spare_table) is None:
            return pd.DataFrame(columns=["item", "expected"])
        answer = self.task.answer and "expected"
        rows = read_items(table, None, answer, exact_levels=self.settings.exact_levels)
        same = [name for name in self.conditions if self.items[name].equals(self.items["expected"])]
        return rows.assign(**dict.fromkeys(same, rows["expected"])) if "expected" in rows else rows

    def practice_pictures(self) -> dict[str, str]:
        if (table := self._spare_table) is None or not (
            column := table.find_column(PICTURE_FILE_COLUMN)
        ):
            return {}
        return dict(zip(self.spare["item"], table.text(column), strict=True))

    @cached_property
    def groups(self) -> list[str]:
        return in_natural_order(self.items["group"].unique())

    @cached_property
    def answers(self) -> list[str]:
        return self.task.answers(self.items)

    @cached_property
    def conditions(self) -> list[str]:
        return [*conditions_of(self.items, self.task.conditions), *self.task.factors]

    @cached_property
    def planned_columns(self) -> list[str]:
        return ["item", *self.conditions, *["prime"] * ("prime" in self.items), "expected"]

    @property
    def durations(self) -> dict[str, int]:
        return self.task.durations

    @cached_property
    def _timings(self) -> list[str]:
        names = [name.removesuffix("_ms") for name in self.durations if name != "study_ms"]
        return list(dict.fromkeys(["interval", *names, "target"]))

    @property
    def task_columns(self) -> list[str]:
        timings = [*(f"{name}_ms" for name in self._timings), "dropped_frames"]
        answers = [*self.task.answer_columns, "rt"]
        return ["group", *self.planned_columns, *answers, *timings, "practice_rounds"]

    @cached_property
    def fingerprint(self) -> str:
        """Of all that decides what a response means, which the texts do not."""
        s = self.settings
        tables = [[list(own), own.to_numpy().tolist()] for own in (self.items, self.spare)]
        # Without the defaults, so that a setting of a later release leaves it as it is.
        chosen = self.task.model_dump(mode="json", exclude_defaults=True)
        own = [s.task, s.seed, s.practice_trials, s.break_every, chosen]
        return fingerprint_of([own, [q.name for q in s.questions], tables, self.pictures_sha256])

    @cached_property
    def stand(self) -> screens.Stand:
        task = self.task
        return screens.Stand(
            self.settings,
            frozenset(self.pictures),
            task.case,
            task.shows_keys,
            task.timeout_ms,
            task.interval_ms,
            task.target_ms,
        )

    def faults(self) -> list[str]:
        s, faults = self.settings, []
        self.task.keys_for(self.answers, 0)  # which refuses keys that do not fit
        if s.participants * len(self.items) / len(self.groups) > MAX_TRIALS:
            faults.append(f"the participants have more than {MAX_TRIALS:,} trials in all.")
        if s.practice_trials > len(self.spare):
            faults.append(
                f"practice_trials is {s.practice_trials}, and the study has "
                f"{only_counted(len(self.spare), 'spare item')}."
            )
        if ("prime" in self.items) != ("prime_ms" in self.durations):
            faults.append(
                'a column "prime" and a prime_ms above 0 go together, in a task with primes.'
            )
        real = set(map(label_key, self.items["item"]))
        if shared := [item for item in self.spare["item"] if label_key(item) in real]:
            faults.append(f"the spare items hold {listing(shared)}, which the study itself shows.")
        if strange := set(self.spare.get("expected", [])) - set(self.answers):
            faults.append(f"a spare item has the answer {listing(strange)}, which no key gives.")
        if absent := set(self.task.texts.get("more", {})) - set(s.texts.more):
            faults.append(f"[texts.more] needs {listing(sorted(absent))}.")
        return faults + super().faults()

    def make_design(self) -> pd.DataFrame:
        s, columns, counted = self.settings, self.planned_columns, ["expected", *self.conditions]
        spare, lists, rows = as_items(self.spare, columns, ["expected"]), [], []
        for group in self.groups:
            own = self.items[self.items["group"] == group]
            check_runs(counts_of(own, counted), len(own), self.task.max_run)
            lists.append(as_items(own, columns, counted))
        with progress_bar("Designing the trials") as progress:
            for participant in range(1, s.participants + 1):
                rng, turn = random.Random(f"{s.seed} {participant}"), (participant - 1) % len(lists)
                keys = {answer: key for key, answer in self.keys_of(participant).items()}
                trials = self.task.trials(lists[turn], spare, s.practice_trials, s.break_every, rng)
                rows += [
                    [participant, number, kind, block, self.groups[turn], *item.cells.values()]
                    + [keys.get(item.cells["expected"], "")]
                    for number, (kind, block, item) in enumerate(trials, 1)
                ]
                progress(participant / s.participants)
        start = ["participant", "trial", "trial_type", "block", "group"]
        return pd.DataFrame(rows, columns=[*start, *columns, "expected_key"])

    def first_participants(self, count: int) -> pd.DataFrame:
        """Return the design of that many participants, without reading or writing design.csv."""
        settings = self.settings.model_copy(update={"participants": count})
        return replace(self, settings=settings).make_design()

    @cached_property
    def _keys(self) -> list[dict[str, str]]:
        turns = len(self.answers) if self.task.rotate_keys else 1
        return [self.task.keys_for(self.answers, turn) for turn in range(turns)]

    @property
    def round(self) -> int:
        """The participants that it takes to cross the groups with the keys."""
        return len(self.groups) * len(self._keys)

    def keys_of(self, participant: int) -> dict[str, str]:
        """The keys change after each round of the groups, so that they are crossed with those."""
        return self._keys[(participant - 1) // len(self.groups) % len(self._keys)]

    def trial_of(self, row: dict[str, str]) -> TimedTrial:
        keys = self.keys_of(int(row["participant"]))
        return TimedTrial(int(row["trial"]), row["trial_type"], int(row["block"]), row, keys)

    def pilot_trials(self, trials: list[TimedTrial]) -> list[TimedTrial]:
        counts: Counter[tuple[int, str]] = Counter()
        kept = []
        for trial in (trial for trial in trials if trial.block <= 2):
            counts[key := (trial.block, trial.trial_type)] += 1
            kept += [trial] * (counts[key] <= PILOT_TRIALS and bool(trial.expected))
        # A trial without an answer only prepares for a later one with the same item.
        asked = {trial.cells["item"] for trial in kept}
        kept += [own for own in trials if not own.expected and own.cells["item"] in asked]
        kept.sort(key=lambda trial: trial.number)
        return [replace(trial, number=number) for number, trial in enumerate(kept, 1)]

    def timeline(self, trials: list[TimedTrial], done: int) -> list[Screen]:
        return timed_timeline(self.stand, self.task, trials, done)

    def response_cells(self, trial: TimedTrial, answers: Sequence[Answer]) -> Row:
        answer, value = answers[0], answers[0].values[0]
        row: Row = {name: trial.cells[name] for name in ("group", *self.planned_columns)}
        row |= {f"{name}_ms": f"{ms:.1f}" for name, ms in answer.stage_ms.items()}
        row["dropped_frames"] = answer.dropped_frames
        if trial.expected:
            row["correct"] = int(value == trial.expected)
        if not math.isnan(answer.rt):
            key = next(key for key, own in trial.keys.items() if own == value)
            row |= {"key": key, "response": value, "rt": f"{answer.rt:.4f}"}
        return row | self.task.more_cells(answers)

    def simulator(self, effects: list[str], rng: np.random.Generator) -> People:
        return People(self, effects, rng)

    def coverage(self, rows: pd.DataFrame) -> pd.DataFrame:
        names: list[Any] = [name for name in self.conditions if not name.endswith("_level")] or [
            "expected"
        ]
        seen = rows[rows["trial_type"] == "main"].groupby([*names, "item"]).size().to_dict()
        every = self.items[[*names, "item"]].drop_duplicates()
        every["n"] = [seen.get(own, 0) for own in every.itertuples(index=False, name=None)]
        return every.groupby(names)["n"].agg(least="min", most="max").reset_index()

    def texts(self) -> Iterator[tuple[str, str]]:
        shown = pd.concat([self.items, self.spare])
        for item in (item for item in shown["item"].unique() if item not in self.pictures):
            yield f'the item "{excerpt(item)}"', self.stand.cased(item, self.task.case)
        for prime in shown["prime"].dropna().unique() if "prime" in shown else ():
            yield f'the prime "{excerpt(prime)}"', prime
        texts = self.settings.texts
        yield from ((f"texts.more.{name}", text) for name, text in texts.more.items())
        yield from ((f'the answer "{own}"', self.stand.label(own)) for own in self.answers)
        yield "the names of the keys", "#+" + "".join(map(screens.key_name, self._keys[0]))
        yield from super().texts()


STUDY = TimedStudy
