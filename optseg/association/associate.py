"""Relate scores to spelling and embeddings."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from optseg.arguments import several, split_commas
from optseg.association import poles as pole
from optseg.association.inputs import embedded_items, new_items, read_scores
from optseg.association.predict import predict_items
from optseg.association.regressors import GRIDS
from optseg.association.result import Associations
from optseg.association.validate import (
    BASELINE,
    FOLDS,
    KEYS,
    Task,
    cross_validate,
)
from optseg.errors import OptsegError, check_choice, check_seed
from optseg.features.catalogue import LANGUAGES
from optseg.output import PathLike
from optseg.scoring.result import Scores
from optseg.tables import Reader, Sheets, TableLike
from optseg.vectors import Vectors, load_vectors

LEAST_ITEMS = 2 * FOLDS


def associate(
    scores: Scores | TableLike,
    *,
    vectors: PathLike | Sequence[PathLike] | None = None,
    poles: PathLike | None = None,
    language: str = "en",
    attributes: str | Sequence[str] | None = None,
    id: str | None = None,
    predict: TableLike | None = None,
    grid: str = "default",
    sheet: Sheets = None,
    seed: int | None = None,
) -> Associations:
    """Correlate and regress scores, or any table of norms. The arguments are the command's."""
    check_choice("language", language, list(LANGUAGES))
    check_choice("grid", grid, list(GRIDS))
    notes: list[str] = []
    seed = check_seed(seed)
    reader = Reader(sheet)
    table, mode = read_scores(reader, scores, id, split_commas(attributes), notes)
    by_name = pole.read_poles(poles, language, list(table["attribute"].unique()), notes)
    if poles is not None and not several(vectors):
        raise OptsegError("--poles compares embeddings, so it needs --vectors.")
    new = None if predict is None else new_items(reader.read(predict), notes)
    files = reader.files()
    models = [load_vectors(source) for source in several(vectors)]
    if any(model.of_pictures for model in models):
        raise OptsegError("associate reads text, so --vectors cannot be a model of pictures.")
    if len({model.name for model in models}) < len(models):
        raise OptsegError("Two of --vectors have the same name. Rename one.")

    tasks, correlations = _tasks(table, models, by_name, notes)
    if not tasks:
        raise OptsegError(f"Nothing can be predicted. {' '.join(notes[-3:])}")

    regression, searched = cross_validate(tasks, grid, seed % 2**32)
    columns = [*KEYS, "layer", "r", "low", "high", "n"]
    return Associations(
        correlations=pd.concat(correlations)[columns].round(4)
        if correlations
        else pd.DataFrame(columns=columns),
        regression=regression,
        grid=searched,
        predictions=None
        if new is None
        else predict_items(tasks, regression, models, new, grid, seed % 2**32, notes),
        mode=mode,
        seed=seed,
        notes=list(dict.fromkeys(notes)),
        files=files,
    )


def _tasks(
    table: pd.DataFrame, models: list[Vectors], by_name: dict[str, pole.Poles], notes: list[str]
) -> tuple[list[Task], list[pd.DataFrame]]:
    """For each scale and model: what to regress, and the correlations with the poles."""
    words = pd.Index(table["item"].unique())
    tasks, correlations = [], []
    for model in [None, *models]:
        embedded, has = (
            (None, np.ones(len(words), bool))
            if model is None
            else embedded_items(model, words, notes)
        )
        for (attribute, item_type), rows in table.groupby(["attribute", "item_type"], sort=False):
            places = words.get_indexer(rows["item"])
            places, values = places[has[places]], rows["score"].to_numpy(float)[has[places]]
            name, label = model.name if model else BASELINE, f"{attribute} ({item_type})"
            own = words.to_numpy(object)[places]
            if len(values) < 4 or np.ptp(values) == 0:
                notes.append(f"{label} is left out for {name}: too few scored items remain.")
                continue
            if model is None or embedded is None:
                task = Task(attribute, item_type, name, own, [], values, own)
            else:
                task = Task(
                    attribute, item_type, name, embedded[:, places], model.layers, values, own
                )
                if attribute.casefold() not in by_name:
                    notes.append(
                        f'"{attribute}" has no poles, so no correlation. Give them in --poles.'
                    )
                elif (
                    toward := pole.direction(by_name[attribute.casefold()], model, notes)
                ) is not None:
                    found = pole.correlations(values, task.inputs, toward, model.layers)
                    correlations.append(
                        found.assign(attribute=attribute, item_type=item_type, model=name)
                    )
            if len(values) < LEAST_ITEMS:
                notes.append(
                    f"{label} has {len(values)} items for {name}; regression needs {LEAST_ITEMS}."
                )
            else:
                tasks.append(task)
    return tasks, correlations
