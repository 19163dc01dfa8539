"""Relate scores to spelling and embeddings."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

from optseg.arguments import several, split_commas
from optseg.association import poles as pole
from optseg.association.regressors import GRIDS
from optseg.association.result import Associations, headline_of
from optseg.association.validate import BASELINE, FOLDS, Task, accuracy, fit_and_predict
from optseg.errors import OptsegError, check_choice, check_seed, counted, listing, unknown
from optseg.features.catalogue import LANGUAGES
from optseg.features.items import Items
from optseg.output import PathLike
from optseg.progress import progress_bar
from optseg.scoring.result import Scores
from optseg.tables import TableLike, name_key, read_table
from optseg.vectors import Vectors, load_vectors
from optseg.vectors.load import unit_length

LEAST_ITEMS, MOST_ITEMS = 2 * FOLDS, 20_000
_KEYS = ["attribute", "item_type", "model"]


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
    seed: int | None = None,
) -> Associations:
    """Correlate and regress scores, or any table of norms. The arguments are the command's."""
    check_choice("language", language, list(LANGUAGES))
    check_choice("grid", grid, list(GRIDS))
    notes: list[str] = []
    seed = check_seed(seed)
    table, mode = _scores(scores, id, split_commas(attributes), notes)
    by_name = pole.read_poles(poles, language)
    new = None if predict is None else Items.from_table(read_table(predict), None, language, []).ids
    models = [load_vectors(source) for source in several(vectors)]
    if len({model.name for model in models}) < len(models):
        raise OptsegError("Two of --vectors have the same name. Rename one.")

    words = pd.Index(table["item"].unique())
    tasks, correlations = [], []
    for model in [None, *models]:
        embedded, has = (
            (None, np.ones(len(words), bool)) if model is None else _embedded(model, words, notes)
        )
        for (attribute, item_type), rows in table.groupby(["attribute", "item_type"], sort=False):
            places = words.get_indexer(rows["item"])
            places, values = places[has[places]], rows["score"].to_numpy(float)[has[places]]
            name, label = model.name if model else BASELINE, f"{attribute} ({item_type})"
            if len(values) < 4 or np.ptp(values) == 0:
                notes.append(f"{label} is left out for {name}: too few different scores remain.")
                continue
            if model is None or embedded is None:
                task = Task(attribute, item_type, name, words.to_numpy(object)[places], [], values)
            else:
                task = Task(attribute, item_type, name, embedded[:, places], model.layers, values)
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
    if not tasks:
        raise OptsegError(f"Nothing can be predicted. {' '.join(notes[-3:])}")

    regression, searched = _cross_validate(tasks, grid, seed % 2**32)
    columns = [*_KEYS, "layer", "r", "low", "high", "n"]
    return Associations(
        correlations=pd.concat(correlations)[columns].round(4)
        if correlations
        else pd.DataFrame(columns=columns),
        regression=regression,
        grid=searched,
        predictions=None
        if new is None
        else _predict(tasks, regression, models, new, grid, seed % 2**32, notes),
        mode=mode,
        seed=seed,
        notes=list(dict.fromkeys(notes)),
    )


def _scores(
    source: Scores | TableLike, id: str | None, wanted: list[str], notes: list[str]
) -> tuple[pd.DataFrame, str]:
    """Long scores, and whether they are real, pilot or simulated if that is known."""
    if isinstance(source, Scores):
        source = source.table.assign(mode=source.mode)
    elif isinstance(source, str | Path) and (Path(source) / "scores.csv").is_file():
        source = Path(source) / "scores.csv"
    table = read_table(source)
    ids = Items.from_table(table, id or table.find("item"), "en", [])

    def text(name: str, default: str) -> pd.Series | str:
        return table.categories(column).fillna(default) if (column := table.find(name)) else default

    frame = pd.DataFrame({"item": ids.ids, "item_type": text("item_type", "item")})
    if table.find("attribute") and (column := table.find("score")):
        frame = frame.assign(attribute=text("attribute", "score"), score=table.values(column))
        for name in wanted:
            if name_key(name) not in set(frame["attribute"].map(name_key)):
                raise unknown("attribute", name, frame["attribute"])
        frame = (
            frame[frame["attribute"].map(name_key).isin(map(name_key, wanted))] if wanted else frame
        )
    else:
        numeric = [c for c in table.tidy().select_dtypes("number") if c != ids.id]
        columns = [table.column(name) for name in wanted] or numeric
        if not columns or (not wanted and len(columns) > 6):
            raise OptsegError(
                f"Name the columns of {table.name} to predict with --attributes: "
                f"{listing(numeric, 20, 'or')}."
            )
        frame = pd.concat(frame.assign(attribute=c, score=table.values(c)) for c in columns)
    if frame["score"].dtype != float:
        raise OptsegError(f"The scores in {table.name} must be numbers.")
    if absent := int(frame["score"].isna().sum()):
        notes.append(f"{counted(absent, 'empty score')} in {table.name} left out.")
    frame = frame.dropna(subset="score")
    # An item in two rows would be in the training set and the test set at once.
    if len(doubled := frame[frame.duplicated(["item", "item_type", "attribute"], keep=False)]):
        first = doubled[doubled["item"] == doubled["item"].iloc[0]]
        raise OptsegError(
            f'{table.name}, rows {listing(first.index.unique())}: "{first["item"].iloc[0]}" has '
            "more than one score. Keep one, or name the items' column with --id."
        )
    if frame["item"].nunique() > MOST_ITEMS:
        raise OptsegError(f"{table.name} has more than {MOST_ITEMS:,} items. Take a sample.")
    modes = text("mode", "")
    return frame, modes if isinstance(modes, str) else modes.iloc[0]


def _embedded(model: Vectors, words: pd.Index, notes: list[str]) -> tuple[np.ndarray, np.ndarray]:
    embedded = model.embed(list(words))
    has = ~np.isnan(unit_length(embedded[-1])).any(axis=1)
    if not has.all():
        count = counted(int((~has).sum()), "item")
        notes.append(
            f"{model.name} has no vector for {count}, left out: {listing(words[~has], 20)}."
        )
    return embedded, has


def _cross_validate(tasks: list[Task], grid: str, seed: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    splits = [
        (n, fold, *rows)
        for n, task in enumerate(tasks)
        for fold, rows in enumerate(task.folds(seed), 1)
    ]
    jobs = (
        delayed(fit_and_predict)(
            tasks[n].rows(train),
            tasks[n].scores[train],
            tasks[n].rows(test),
            tasks[n].layers,
            grid,
            seed,
        )
        for n, _, train, test in splits
    )
    is_slow = GRIDS[grid] and any(task.layers for task in tasks)
    predicted: dict[tuple[int, str, str], np.ndarray] = {}
    searched = []
    with progress_bar("Cross-validating") as progress:
        results = Parallel(-1 if is_slow else 1, return_as="generator")(jobs)
        for done, ((n, fold, _, test), (found, search)) in enumerate(
            zip(splits, results, strict=True)
        ):
            for (regressor, layer), values in found.items():
                predicted.setdefault((n, regressor, layer), np.zeros(len(tasks[n].scores)))[
                    test
                ] = values
            searched += [_named(tasks[n]) | {"fold": fold} | row for row in search]
            progress(done / len(splits))
    rows = [
        _named(tasks[n])
        | {"layer": layer, "regressor": regressor}
        | accuracy(tasks[n].scores, values)
        for (n, regressor, layer), values in predicted.items()
    ]
    columns = [*_KEYS, "fold", "layer", *GRIDS["full"][0], "inner_mse", "chosen"]
    return pd.DataFrame(rows).round(5), pd.DataFrame(searched, columns=columns).round(5)


def _named(task: Task) -> dict[str, str]:
    return {key: getattr(task, key) for key in _KEYS}


def _predict(
    tasks: list[Task],
    regression: pd.DataFrame,
    models: list[Vectors],
    new: pd.Series,
    grid: str,
    seed: int,
    notes: list[str],
) -> pd.DataFrame:
    """With each attribute and item type's best regressor, among those that can read the item."""
    words = pd.Index(new.unique())
    inputs = {model.name: _embedded(model, words, notes) for model in models}
    inputs[BASELINE] = words.to_numpy(object), np.ones(len(words), bool)
    by_name = {(task.attribute, task.item_type, task.model): task for task in tasks}
    parts = []
    for _, rows in (
        headline_of(regression).sort_values("r2", ascending=False).groupby(_KEYS[:2], sort=False)
    ):
        waiting = np.ones(len(words), bool)
        for row in rows.itertuples():
            task, (known, has) = by_name[row.attribute, row.item_type, row.model], inputs[row.model]
            if not (todo := waiting & has).any():
                continue
            fresh = known[todo] if row.model == BASELINE else known[:, todo]
            search = grid if row.regressor == "network" else "none"
            found = fit_and_predict(task.inputs, task.scores, fresh, task.layers, search, seed)[0]
            parts.append(pd.DataFrame(
                {"item": words[todo], "attribute": row.attribute, "item_type": row.item_type}
                | {"predicted": found[row.regressor, row.layer], "cv_rmse": row.mse**0.5}
                | {"cv_r2": row.r2, "model": row.model}
                | { "layer": row.layer, "regressor": row.regressor}
            ))  # fmt: skip
            waiting &= ~todo
    return (
        pd.concat(parts)
        .sort_values(["attribute", "item_type"], kind="stable", ignore_index=True)
        .round(5)
    )
