"""Every rater's trials: each item as often as every other, and with ever new companions."""

import random
from dataclasses import dataclass
from itertools import permutations

import pandas as pd

from optseg.core.progress import progress_bar
from optseg.experiment.rating.ordering import item_sets
from optseg.experiment.rating.settings import RatingSettings
from optseg.experiment.rating.task import Task
from optseg.experiment.shuffling import shuffled
from optseg.experiment.study import Trial


@dataclass(frozen=True)
class RatingTrial(Trial):
    item_type: str
    attribute: str
    items: tuple[str, ...]
    expected: tuple[int, ...] = ()  # the answer that an attention check asks for


def _block_orders(types: list[str]) -> list[list[str]]:
    """Latin squares, one after another, so that any first few participants are balanced too."""
    rests = permutations(types[1:]) if len(types) <= 5 else [tuple(types[1:]), tuple(types[:0:-1])]
    bases = [[types[0], *rest] for rest in rests]
    return [base[turn:] + base[:turn] for base in bases for turn in range(len(types))]


def make_design(
    s: RatingSettings, task: Task, items_by_type: dict[str, list[str]], shown_columns: list[str]
) -> pd.DataFrame:
    size = task.set_size
    attributes = [attribute.name for attribute in s.attributes]
    streams = {
        (kind, name): item_sets(
            len(items), size, s.trials_per_attribute, random.Random(f"{s.seed} {kind} {name}")
        )
        for kind, items in items_by_type.items()
        for name in attributes
    }
    orders, rows = _block_orders(list(items_by_type)), []
    with progress_bar("Designing the trials") as progress:
        for participant in range(1, s.participants + 1):
            rng = random.Random(f"{s.seed} {participant}")
            names = shuffled(attributes, rng)
            trials = [
                [
                    "practice",
                    0,
                    "practice",
                    names[n % len(names)],
                    "",
                    *shuffled(s.practice_items, rng)[:size],
                ]
                for n in range(s.practice_trials)
            ]
            for block, kind in enumerate(orders[(participant - 1) % len(orders)], 1):
                items = items_by_type[kind]
                sets = {
                    name: shuffled(
                        [next(streams[kind, name]) for _ in range(s.trials_per_attribute)], rng
                    )
                    for name in attributes
                }
                own = [
                    ["main", block, kind, name, "", *(items[i] for i in sets[name][turn])]
                    for turn in range(s.trials_per_attribute)
                    for name in shuffled(attributes, rng)
                ]
                check = ["attention", block, kind, "attention", *_attention_check(s, task, rng)]
                own.insert(int(len(own) * (0.25 + 0.5 * rng.random())) + 1, check)
                trials += own
            rows += [[participant, number, *trial] for number, trial in enumerate(trials, 1)]
            progress(participant / s.participants)
    columns = ["participant", "trial", "trial_type", "block", "item_type", "attribute", "expected"]
    return pd.DataFrame(rows, columns=columns + shown_columns)


def _attention_check(settings: RatingSettings, task: Task, rng: random.Random) -> list[str]:
    """The answer to ask for, and the words to show."""
    words = shuffled(settings.texts.check_words, rng)[: task.set_size]
    asked = shuffled(list(task.check_values()), rng)[: len(task.answer_columns)]
    return [" ".join(map(str, asked)), *words]
