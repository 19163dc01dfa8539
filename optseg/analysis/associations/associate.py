"""The step `associate`: relating scores to spelling, sounds and embeddings."""

from dataclasses import replace

import numpy as np
import pandas as pd

from optseg.analysis.associations.fitting.cross_validation import (
    CrossValidation,
    PredictionTask,
    cross_validate,
)
from optseg.analysis.associations.fitting.inference import table_with_p_values
from optseg.analysis.associations.fitting.network import SETTING_CHOICES
from optseg.analysis.associations.fitting.poles import correlate_with_poles, read_poles
from optseg.analysis.associations.fitting.predict import predict_items
from optseg.analysis.associations.fitting.weights import strongest_features
from optseg.analysis.associations.items.controls import MIN_ITEMS, split_into_samples
from optseg.analysis.associations.items.families import families_from_groups, find_families
from optseg.analysis.associations.items.read import add_sounds, read_new_items, read_scores
from optseg.analysis.associations.items.sample import Sample
from optseg.analysis.associations.predictors.models import (
    Model,
    embedding_model,
    ngram_model,
    sound_model,
)
from optseg.analysis.associations.result import Associations
from optseg.analysis.associations.spec import AssociationsSpec
from optseg.analysis.associations.tables import KEY_COLUMNS
from optseg.core.arguments import PathLike
from optseg.core.errors import OptsegError, counted, listing
from optseg.core.option_names import option
from optseg.core.progress import partial_progress, progress_bar
from optseg.files.tables import Reader
from optseg.files.tables.names import renames_for_clashing_columns
from optseg.languages import language_pack
from optseg.models.vectors import Vectors, load_vectors
from optseg.phonology.ipa import join_sounds

MIN_FAMILIES = 4
_ITEM_COLUMNS = ["item", "item_type", "family", "ipa", "ipa_source"]
_TEST_COLUMNS = ["r", "low", "high", "p", "p_uncorrected"]
_COUNT_COLUMNS = ["n", "families"]
_CORRELATION_COLUMNS = [*KEY_COLUMNS, "layer", *_TEST_COLUMNS, *_COUNT_COLUMNS]
_REGRESSION_COLUMNS = [
    *KEY_COLUMNS, "layer", "regressor", *_TEST_COLUMNS, "r2", "mse", *_COUNT_COLUMNS
]  # fmt: skip
_GRID_COLUMNS = [*KEY_COLUMNS, "fold", "layer", *SETTING_CHOICES, "inner_mse", "chosen"]


def find_associations(spec: AssociationsSpec) -> Associations:
    """Read the scores, and test how well spelling, sounds and any embeddings predict them."""
    spec = spec.with_changes(language=language_pack(spec.language).code)
    notes: list[str] = []
    reader = Reader(spec)
    seed = spec.seed % 2**32  # scikit-learn takes no larger one
    scored = read_scores(reader, spec, notes)
    poles = read_poles(spec.poles, spec.language, list(scored.scores.columns), notes)
    if spec.poles is not None and not spec.vectors:
        raise OptsegError(
            f"{option('poles')} compares embeddings, so it needs {option('vectors')}."
        )
    item_tables = [scored.items]
    if spec.predict is not None:
        item_tables.append(read_new_items(reader.read(spec.predict), notes))
    reader.checked_input_files()  # refuses a wrong sheet before the long work

    # The models cover the scored items, and after them the new ones.
    all_items = add_sounds(pd.concat(item_tables, ignore_index=True), spec.language, notes)
    models = _build_models(all_items, spec.vectors, notes)
    n_scored = len(scored.items)
    items = _add_families(all_items[:n_scored], spec.groups, spec.language, notes)
    samples, control_names = split_into_samples(
        items, scored.scores, scored.controls, spec.language, notes
    )
    tasks = [task for sample in samples for task in _prediction_tasks(sample, models, notes)]
    pole_tests = [test for task in tasks for test in correlate_with_poles(task, poles, seed, notes)]
    tasks = _drop_small_tasks(tasks, notes)
    if not tasks:
        last_notes = list(dict.fromkeys(notes))[-3:]
        raise OptsegError(f"Nothing can be predicted. {' '.join(last_notes)}")

    validation = _cross_validate_all(tasks, spec.grid, seed)
    regression = table_with_p_values(validation.tests, _REGRESSION_COLUMNS).round(5)
    held_out = items[["item", "family"]].join(pd.concat(validation.held_out), how="right")
    predictions = None
    if spec.predict is not None:
        new_texts = all_items["item"][n_scored:]
        predictions = predict_items(tasks, regression, new_texts, spec.grid, seed)
    return Associations(
        correlations=table_with_p_values(pole_tests, _CORRELATION_COLUMNS).round(4),
        regression=regression,
        weights=strongest_features(tasks, regression, seed).round(5),
        held_out=held_out.reset_index(drop=True).round(5),
        items=_items_table(items, scored.controls),
        grid=pd.DataFrame(validation.grid_rows, columns=_GRID_COLUMNS).round(5),
        predictions=predictions,
        controls=control_names,
        mode=scored.mode,
        control_columns=scored.control_columns,
        notes=list(dict.fromkeys(notes)),
        reader=reader,
    )


def _build_models(
    items: pd.DataFrame, vector_sources: list[PathLike], notes: list[str]
) -> list[Model]:
    """Return the items' features as n-grams, as sounds, and under each source of vectors."""
    texts = list(items["item"])
    models = [ngram_model(texts), sound_model(texts, list(items["sounds"]), notes)]
    for vectors in _load_text_vectors(vector_sources):
        models.append(embedding_model(texts, vectors, notes))
    return models


def _load_text_vectors(sources: list[PathLike]) -> list[Vectors]:
    """Load each source of vectors. Refuse a picture model, and two sources with one name."""
    all_vectors = [load_vectors(source) for source in sources]
    if any(vectors.reads_pictures for vectors in all_vectors):
        raise OptsegError(f"The items are text, so {option('vectors')} cannot be a picture model.")
    if len({vectors.name for vectors in all_vectors}) < len(all_vectors):
        raise OptsegError(f"Two of {option('vectors')} have the same name. Rename one.")
    return all_vectors


def _add_families(
    items: pd.DataFrame, group_column: str | None, language: str, notes: list[str]
) -> pd.DataFrame:
    """Return the items with a `family` number from 1: by the user's groups, or else by form."""
    texts = list(items["item"])
    if group_column is None:
        return items.assign(family=find_families(texts, list(items["sounds"]), language) + 1)
    ungrouped = items["item"][items["group"] == ""]
    if len(ungrouped):
        notes.append(
            f'"{group_column}" is empty for {counted(len(ungrouped), "item")}, each its own '
            f"family: {listing(ungrouped)}."
        )
    return items.assign(family=families_from_groups(texts, list(items["group"])) + 1)


def _prediction_tasks(
    whole_sample: Sample, models: list[Model], notes: list[str]
) -> list[PredictionTask]:
    """Return a task for each model, with the items that it covers and the attributes that vary.

    A note names each attribute that is left out. A model with none left gets no task.
    """
    tasks = []
    for model in models:
        is_covered = model.covers_item[whole_sample.item_rows]
        if not is_covered.any():
            continue
        sample = whole_sample.subset(is_covered)
        if sample.n_families >= MIN_FAMILIES:
            residual_sds = sample.residualise(sample.scores).std(axis=0)
            is_usable = residual_sds > 1e-9 * np.abs(sample.scores).max(axis=0)
            reason = "no differences between its scores remain"
        else:
            is_usable = np.zeros(len(sample.attributes), bool)
            reason = f"its items form fewer than {MIN_FAMILIES} families"
        attributes = np.array(sample.attributes, object)
        notes += [
            f"{attribute} ({sample.item_type}) is left out for {model.name}: {reason}."
            for attribute in attributes[~is_usable]
        ]
        if is_usable.any():
            sample = replace(
                sample, attributes=list(attributes[is_usable]), scores=sample.scores[:, is_usable]
            )
            tasks.append(PredictionTask(sample, model))
    return tasks


def _drop_small_tasks(tasks: list[PredictionTask], notes: list[str]) -> list[PredictionTask]:
    """Return the tasks that have enough items for a regression, with a note on each other one."""
    large_tasks = []
    for task in tasks:
        sample = task.sample
        n_needed = max(MIN_ITEMS, 2 * np.linalg.matrix_rank(sample.controls))
        if sample.n_items >= n_needed:
            large_tasks.append(task)
            continue
        cause = ", with so many controls" if n_needed > MIN_ITEMS else ""
        notes.append(
            f"{listing(sample.attributes)} ({sample.item_type}): there are {sample.n_items} "
            f"items for {task.model.name}; regression needs {n_needed}{cause}."
        )
    return large_tasks


def _cross_validate_all(tasks: list[PredictionTask], grid: str, seed: int) -> CrossValidation:
    """Cross-validate every task under one progress bar, and return all their rows together."""
    combined = CrossValidation()
    with progress_bar("Cross-validating") as progress:
        for n_done, task in enumerate(tasks):
            task_progress = partial_progress(
                progress, n_done / len(tasks), (n_done + 1) / len(tasks)
            )
            validation = cross_validate(task, grid, seed, task_progress)
            combined.tests += validation.tests
            combined.held_out += validation.held_out
            combined.grid_rows += validation.grid_rows
    return combined


def _items_table(items: pd.DataFrame, controls: pd.DataFrame) -> pd.DataFrame:
    """Return items.csv: each item with its kind, family, IPA and controls."""
    described = items.assign(ipa=items["sounds"].map(join_sounds))[_ITEM_COLUMNS]
    new_names = renames_for_clashing_columns(controls, _ITEM_COLUMNS)
    return described.join(controls.rename(columns=new_names))
