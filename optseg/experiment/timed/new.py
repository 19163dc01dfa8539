"""The files of a new timed study."""

import re
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import tomlkit

from optseg.core import numbers
from optseg.core.errors import OptsegError, listing, quoted
from optseg.core.spelling import option
from optseg.experiment.spare import SPARE, drawn_spare, lists_like, own_spare
from optseg.experiment.spec import KEY, NewSpec
from optseg.experiment.timed.items import conditions_of, read_items, shown_column
from optseg.experiment.timed.order import FILLERS, block_count
from optseg.experiment.timed.task import TimedTask
from optseg.features.items import Items
from optseg.features.pictures.copies import FILE_COLUMN
from optseg.files.tables import Reader, Table, name_key, write_table
from optseg.files.tables.table import label_key
from optseg.languages import code_of
from optseg.languages.spec import by_column

PRACTICE_TRIALS, BLOCK, MASKED_FONT = 12, 100, "Courier New"


def fills_of(
    spec: NewSpec,
    kind: type[TimedTask],
    table: Table,
    texts: dict[str, Any],
    reader: Reader,
    folder: Path,
    notes: list[str],
) -> dict[str, Any]:
    """For the template of study.toml. The spare items are written into `folder`."""
    columns = {name_key(name): name for name in table.columns}
    id, settings = spec.id or shown_column(table), spec.task_settings(kind)
    task = kind(**kind.settled(settings, columns))
    items = task.rotated(read_items(table, id, task.answer, task.conditions), spec.seed)
    task = _with_keys(task, answers := task.answers(items))
    if task.case == "lower" and "case" not in settings and not items["item"].str.islower().all():
        task = task.model_copy(update={"case": "upper"})  # a German noun is misspelt in lower case
    notes += _design_notes(task, items, table, id)
    each = len(items) // (items["group"].nunique() if "group" in items else 1)
    size = BLOCK if spec.break_every is None else spec.break_every
    fillers = FILLERS * block_count(each, size) * min(len(answers), 2)
    like = lists_like(spec, list(items["item"].unique()))
    is_text = Items.from_table(table, id).pictures is None
    wanted = PRACTICE_TRIALS + fillers

    spare, given = None, own_spare(spec, reader, not is_text)
    if given is not None and (spec.practice is not None or task.answer is None):
        spare = _given_spare(
            given,
            id,
            task,
            items,
            folder,
            None if spec.practice is not None else wanted + 2 * FILLERS,
        )
    elif is_text and (counts := task.spare_words(wanted)):
        try:
            spare = drawn_spare(like, items, counts, "prime" in items)
            notes.append(
                f"optseg chose {len(spare)} spare items for the practice and as fillers. Read them "
                f"in {SPARE}, or give your own with {option('practice')}."
            )
        except OptsegError as error:
            raise OptsegError(
                f"optseg could not choose practice items: {error} Give your own with "
                f"{option('practice')}."
            ) from error
    if spare is None:
        notes.append(
            f"There is no practice, and blocks start without fillers. For those, make the study "
            f"with spare items in {option('practice')}."
        )
    else:
        if task.answer is None:
            spare = spare.drop(columns="expected", errors="ignore")
        elif "expected" in spare:  # in turns, so that the practice has as many of each
            spare = spare.iloc[spare.groupby("expected").cumcount().argsort(kind="stable")]
        if (FILE_COLUMN in spare) == is_text:
            raise OptsegError(
                f"The items and {option('practice')} must both be words, or both pictures."
            )
        if "prime" in items and "prime" not in spare:
            spare["prime"] = np.roll(spare["item"], 1) if is_text else "xxxx"
        write_table(spare, folder / SPARE)

    own = texts.get("tasks", {}).get(spec.task, kind.texts)
    is_visible = "prime" in items and not getattr(task, "mask_ms", 0)
    language = by_column(like.language).get("", "")
    return {
        "task_settings": [
            (name, value, kind.model_fields[name].description)
            for name, value in task
            if value is not None
        ],
        "id": id,
        "spare": spare is not None and SPARE,
        "practice_trials": 0 if spare is None else min(PRACTICE_TRIALS, len(spare) * 3 // 4),
        "break_every": size,
        "font": MASKED_FONT if getattr(task, "mask_ms", 0) else "Arial",
        "language": code_of(language) or spec.language,
        "t": texts | texts["timed"],
        "instructions": own["instructions"] + f"\n{texts['timed']['two_strings']}\n" * is_visible,
        "labels": {answer: answer for answer in answers} | own.get("labels", {}),
        "more": own.get("more", {}),
        "key": lambda name: tomlkit.key(name).as_string(),
    }


def _with_keys(task: TimedTask, answers: list[str]) -> TimedTask:
    """An answer such as 3 or left is its own key, for everyone."""
    named = [answer.lower() for answer in answers]
    if all(re.fullmatch(KEY, name) for name in named) and set(task.keys or named) == set(named):
        return task.model_copy(update={"keys": named, "rotate_keys": False})
    return task.model_copy(update={"keys": list(task.keys_for(answers, 0))})


def _design_notes(task: TimedTask, items: pd.DataFrame, table: Table, id: str) -> list[str]:
    """How the table was understood, so that a slip shows before anyone is run."""
    first, names = items.iloc[0], conditions_of(items, task.conditions)
    prime = f' after the prime "{first["prime"]}"' if "prime" in items else ""
    answer = f', and its right answer is "{first["expected"]}"' * bool(task.answer)
    notes = [f'The items are in "{id}". One trial shows "{first["item"]}"{prime}{answer}.']
    known = {*map(name_key, [*items, id, task.answer or "", "list"])}
    others = [
        name
        for name in table.columns
        if name_key(name) not in {*known, "prime_lexicality"}  # which `primes` adds
        and 1 < table.text(name).nunique() <= min(6, len(items) / 4)
        and not table.text(name).map(numbers.is_number).any()
    ]
    said = (
        f"The conditions are in {listing(map(quoted, names))}."
        if names
        else "There are no conditions."
    )
    likely = listing(map(quoted, others), last="or")
    hint = f" If {likely} holds one, name it with {option('conditions')}."
    notes.append(said + hint * bool(others))
    share = items["expected"].value_counts(normalize=True).max()
    if share > (task.max_run - 1) / task.max_run:
        notes.append(
            f"{share:.0%} of the trials have one answer. With at most {task.max_run} in a row, "
            f"people can foresee the other. Give {option('max_run', 3 * task.max_run)}, or "
            "balance the items."
        )
    if "prime" in items and not items["item"].str.upper().ne(items["item"].str.lower()).any():
        notes.append(
            "This script has no capitals, so an identity prime looks just like its target."
        )
    return notes


def _given_spare(
    table: Table, id: str, task: TimedTask, items: pd.DataFrame, folder: Path, most: int | None
) -> pd.DataFrame:
    spare = read_items(table, id := table.find(id) or shown_column(table), task.answer)
    if task.answer is not None:
        known = {label_key(answer): answer for answer in task.answers(items)}
        is_known = spare["expected"].map(label_key).isin(known)
        # As the task reads its own items, which may know other spellings of an answer.
        spare = (
            spare.assign(expected=spare["expected"].map(label_key).map(known))
            if is_known.all()
            else task.rotated(spare, 0)
        )
    spare = spare.drop_duplicates("item")
    spare = spare if most is None else spare.sample(min(most, len(spare)), random_state=0)
    spare = spare[[name for name in ("item", "prime", "expected") if name in spare]]
    if (pictures := Items.from_table(table, id).pictures) is not None:
        pictures.refuse_faults()
        spare[FILE_COLUMN] = ("spare/" + pictures.copy(spare.index, folder / "spare")).to_numpy()
    return spare
