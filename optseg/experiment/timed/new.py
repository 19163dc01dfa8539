"""The files of a new timed study."""

from pathlib import Path
from typing import Any

import pandas as pd
import tomlkit

from optseg.core.errors import OptsegError
from optseg.core.spelling import option
from optseg.experiment.spare import SPARE, drawn_spare, lists_like, own_spare
from optseg.experiment.spec import NewSpec
from optseg.experiment.timed.items import read_items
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
    task = kind(**kind.settled(spec.task_settings(kind), columns))
    items = task.rotated(read_items(table, spec.id, task.answer), spec.seed)
    answers = task.answers(items)
    task = task.model_copy(update={"keys": list(task.keys_for(answers, False))})
    each = len(items) // (items["group"].nunique() if "group" in items else 1)
    size = BLOCK if spec.break_every is None else spec.break_every
    fillers = FILLERS * block_count(each, size) * min(len(answers), 2)
    like = lists_like(spec, list(items["item"].unique()))
    is_text = Items.from_table(table, spec.id).pictures is None
    wanted = PRACTICE_TRIALS + fillers

    spare, given = None, own_spare(spec, reader)
    if given is not None and (spec.practice is not None or (is_text and task.answer is None)):
        spare = _given_spare(
            given, task, items, folder, None if spec.practice is not None else wanted + 2 * FILLERS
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
            f"There is no practice, and blocks start without fillers. For those, give some spare "
            f"items with {option('practice')}."
        )
    else:
        if task.answer is None:
            spare = spare.drop(columns="expected", errors="ignore")
        elif "expected" in spare:  # in turns, so that the practice has as many of each
            spare = spare.iloc[spare.groupby("expected").cumcount().argsort(kind="stable")]
        write_table(spare, folder / SPARE)

    own = kind.texts[spec.language]
    is_visible = "prime" in items and not getattr(task, "mask_ms", 0)
    language = by_column(like.language).get("", "")
    return {
        "task_settings": [
            (name, value, kind.model_fields[name].description)
            for name, value in task
            if value is not None
        ],
        "spare": spare is not None and SPARE,
        "practice_trials": 0 if spare is None else min(PRACTICE_TRIALS, len(spare) * 3 // 4),
        "break_every": size,
        "font": MASKED_FONT if getattr(task, "mask_ms", 0) else "Arial",
        "language": code_of(language) or spec.language,
        "t": texts | texts["timed"],
        "instructions": own["instructions"] + f"\n{own.get('two_strings', '')}\n" * is_visible,
        "labels": {answer: answer for answer in answers} | own.get("labels", {}),
        "more": own.get("more", {}),
        "key": lambda name: tomlkit.key(name).as_string(),
    }


def _given_spare(
    table: Table, task: TimedTask, items: pd.DataFrame, folder: Path, most: int | None
) -> pd.DataFrame:
    spare = read_items(table, None, task.answer)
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
    if (pictures := Items.from_table(table, None).pictures) is not None:
        pictures.refuse_faults()
        spare[FILE_COLUMN] = ("spare/" + pictures.copy(spare.index, folder / "spare")).to_numpy()
    return spare
