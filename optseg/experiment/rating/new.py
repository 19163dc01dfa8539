"""The settings of a new rating study."""

from pathlib import Path
from typing import Any

import pandas as pd

from optseg.core.errors import OptsegError, listing
from optseg.core.option_names import option
from optseg.experiment.default_texts import read_default_texts, text_languages
from optseg.experiment.items.spare import SPARE_FILE, read_users_spare_items
from optseg.experiment.rating.study import items_by_type
from optseg.experiment.rating.task import Task
from optseg.experiment.spec import NewSpec
from optseg.experiment.task_classes import tasks_of_kind
from optseg.features.items import Items
from optseg.features.pictures.copies import PICTURE_FILE_COLUMN
from optseg.files.tables import Reader, Table, write_table
from optseg.stimuli.levels import item_levels

PRACTICE_TRIALS, MOST_PRACTICE_ITEMS = 5, 8


def fills_of(
    spec: NewSpec,
    kind: type[Task],
    table: Table,
    texts: dict[str, Any],
    reader: Reader,
    folder: Path,
    notes: list[str],
) -> dict[str, Any]:
    """For the template of study.toml. Any pictures for practice are copied into `folder`."""
    settings = spec.task_settings(kind)
    task, blocks_by = spec.task, table.find_first_column(["item_type"])
    by_type, size = items_by_type(table, spec.id, blocks_by), kind.set_size
    if blocks_by is not None:
        notes += item_levels(table, blocks_by).notes
    if (fewest := min(map(len, by_type.values()))) < size:
        needed = ("one item", "two items", "three items", "four items")[size - 1]
        raise OptsegError(f"{task.capitalize()} needs {needed} of each type, and one has {fewest}.")
    written = {
        name: own
        for name, own in tasks_of_kind("rating").items()
        if own.template_position or name == task
    }
    english = {name: own.texts | {"pictures": own.picture_texts} for name, own in written.items()}
    task_texts = {name: texts.get("tasks", {}).get(name, own) for name, own in english.items()}
    if has_pictures := Items.from_table(table, spec.id).pictures is not None:
        texts = texts | texts["pictures"]
        task_texts = {name: own | own["pictures"] for name, own in task_texts.items()}
    rated = {item.casefold() for own in by_type.values() for item in own}
    practice, item_language = texts["practice_items"], reader.spec.item_language
    if item_language in text_languages() and not has_pictures:
        practice = read_default_texts(item_language)["practice_items"]
    spare = read_users_spare_items(spec, reader, Items.from_table(table, spec.id).id, has_pictures)
    if spare is not None and (spec.practice is not None or len(spare.cells) >= size):
        given = Items.from_table(spare, spec.id and spare.find_column(spec.id))
        ids = given.ids[~given.ids.str.casefold().isin(rated)].drop_duplicates()
        if len(ids) < size:
            raise OptsegError(
                f"{option('practice')} needs {size} or more items that are not rated."
            )
        ids = ids.sample(min(len(ids), MOST_PRACTICE_ITEMS), random_state=0).sort_index()
        practice = list(
            ids
            if given.pictures is None
            else "spare/" + given.pictures.copy(ids.index, folder / "spare")
        )
        files = {} if given.pictures is None else {PICTURE_FILE_COLUMN: practice}
        write_table(pd.DataFrame({"item": list(ids), **files}), folder / SPARE_FILE)
    practice = [item for item in practice if item.casefold() not in rated]
    return {
        "spare": (folder / SPARE_FILE).is_file() and SPARE_FILE,
        "task_names": listing(written, conjunction="or"),
        "task_settings": {key: value for own in written.values() for key, value in own()}
        | settings,
        "task_texts": task_texts,
        "blocks_by": blocks_by,
        "trials": min(kind.default_trials, fewest // size),
        "break_every": spec.break_every or 0,
        "practice": practice,
        "practice_trials": PRACTICE_TRIALS * (len(practice) >= size),
        "t": texts,
        "font": "Arial",
        "is_worked": spec.items is None and kind.limits_times,
    }
