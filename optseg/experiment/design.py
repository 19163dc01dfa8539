"""Every participant's trials. They are made once, and kept in design.csv."""

import hashlib
import json
import random
from dataclasses import dataclass
from itertools import permutations

import pandas as pd

from optseg.core.errors import OptsegError, listing
from optseg.core.progress import progress_bar
from optseg.experiment.ordering import item_sets, shuffled
from optseg.experiment.responses import Rater, Responses, read_responses
from optseg.experiment.study import Study
from optseg.files.disk import whole_file
from optseg.files.manifest import amend_manifest
from optseg.files.tables import Hints, read_table
from optseg.files.tables.write import csv_bytes

FORMAT = 1


@dataclass(frozen=True)
class Trial:
    number: int
    trial_type: str  # practice, main or attention
    block: int  # from 1; 0 is the practice
    item_type: str
    attribute: str
    items: tuple[str, ...]
    expected: tuple[int, ...] = ()  # the answer that an attention check asks for


def _block_orders(types: list[str]) -> list[list[str]]:
    """Latin squares, one after another, so that any first few participants are balanced too."""
    rests = permutations(types[1:]) if len(types) <= 5 else [tuple(types[1:]), tuple(types[:0:-1])]
    bases = [[types[0], *rest] for rest in rests]
    return [base[turn:] + base[:turn] for base in bases for turn in range(len(types))]


def make_design(study: Study) -> pd.DataFrame:
    s, size = study.settings, study.task.set_size
    attributes = [attribute.name for attribute in s.attributes]
    streams = {
        (kind, name): item_sets(
            len(items), size, s.trials_per_attribute, random.Random(f"{s.seed} {kind} {name}")
        )
        for kind, items in study.items.items()
        for name in attributes
    }
    orders, rows = _block_orders(list(study.items)), []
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
                items = study.items[kind]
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
                check = ["attention", block, kind, "attention", *_attention_check(study, rng)]
                own.insert(int(len(own) * (0.25 + 0.5 * rng.random())) + 1, check)
                trials += own
            rows += [[participant, number, *trial] for number, trial in enumerate(trials, 1)]
            progress(participant / s.participants)
    columns = ["participant", "trial", "trial_type", "block", "item_type", "attribute", "expected"]
    return pd.DataFrame(rows, columns=columns + study.shown_columns)


def _attention_check(study: Study, rng: random.Random) -> list[str]:
    """The answer to ask for, and the words to show."""
    task = study.task
    words = shuffled(study.settings.texts.check_words, rng)[: task.set_size]
    asked = shuffled(list(task.check_values()), rng)[: len(task.answer_columns)]
    return [" ".join(map(str, asked)), *words]


@dataclass(frozen=True)
class Design:
    study: Study
    table: pd.DataFrame  # as text

    def trials(self, participant: int) -> list[Trial]:
        rows = self.table[self.table["participant"] == str(participant)].to_numpy().tolist()
        return [
            Trial(
                int(n),
                kind,
                int(block),
                item_type,
                attribute,
                tuple(items),
                tuple(map(int, asked.split())),
            )
            for _, n, kind, block, item_type, attribute, asked, *items in rows
        ]


def load_design(study: Study) -> tuple[Design, Responses]:
    """The design, and the responses so far."""
    found = read_responses(study.folder / "data")
    design = stored_design(study, found.raters)
    return design, set_apart_misfits(design, found)


def stored_design(study: Study, raters: list[Rater]) -> Design:
    """design.csv if it is still this study's, or else a new one. `raters` must fit the study."""
    path, seal_path = study.folder / "design.csv", study.folder / "design.json"

    def seal(content: bytes) -> str:
        # Line ends aside, because git and some sync tools change them.
        digest = hashlib.sha256(content.replace(b"\r", b"")).hexdigest()
        state = {"format": FORMAT, "design": study.fingerprint, "sha256": digest}
        return json.dumps(state | {"participants": study.settings.participants})

    sealed = seal_path.read_text("latin-1").strip() if seal_path.exists() else ""
    check_unchanged(study, raters, is_sealed=study.fingerprint in sealed)
    if path.exists() and sealed == seal(path.read_bytes()):
        return Design(study, read_table(path, Hints(is_ours=True)).cells)
    content = csv_bytes(table := make_design(study).astype(str))
    for file, data in [(path, content), (seal_path, seal(content).encode() + b"\n")]:
        with whole_file(file) as partial:
            partial.write_bytes(data)
    amend_manifest(study.folder, [path, seal_path])
    return Design(study, table)


def check_unchanged(study: Study, raters: list[Rater], is_sealed: bool = False) -> None:
    """If the design or any rater has the study's fingerprint, other fingerprints are strays."""
    own = [rater for rater in raters if rater.design == study.fingerprint]
    if raters and not (own or is_sealed):
        raise OptsegError(
            "The items, pictures, attributes, questions, task, trial numbers or seed have changed "
            f"since {listing((rater.path.name for rater in raters), 3)} was collected, so new "
            "responses would not be comparable. Undo the change, or start another study folder."
        )
    if (last := max((rater.participant for rater in own), default=0)) > study.settings.participants:
        raise OptsegError(
            f"Participant {last} has been run, and `participants` was lowered to "
            f"{study.settings.participants}. Raise it again."
        )


def set_apart_misfits(design: Design, found: Responses) -> Responses:
    """A file that does not hold its participant's trials counts as damaged."""
    columns = ["trial", "attribute", *design.study.shown_columns]
    planned, fitting = dict(list(design.table.groupby("participant"))), []
    for rater in found.raters:
        due = planned.get(str(rater.participant), design.table[:0])[columns][: len(rater.rows)]
        if rater.design != design.study.fingerprint:
            found.damaged[rater.path] = f"{rater.path} comes from another study."
        elif due.to_numpy().tolist() != rater.rows.reindex(columns=columns).to_numpy().tolist():
            found.damaged[rater.path] = (
                f"{rater.path} does not hold the trials that the design gives participant "
                f"{rater.participant}. A spreadsheet may have changed its items."
            )
        else:
            fitting.append(rater)
    found.raters = fitting
    return found
