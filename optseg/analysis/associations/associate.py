"""Relate scores to spelling, sounds and embeddings."""

from dataclasses import replace

import numpy as np
import pandas as pd

from optseg.analysis.associations import poles as pole
from optseg.analysis.associations.controls import LEAST_ITEMS, samples_of
from optseg.analysis.associations.families import find_families, given_families
from optseg.analysis.associations.inference import tested_table
from optseg.analysis.associations.inputs import new_items, read_scores, with_sounds
from optseg.analysis.associations.models import Model, embedding_model, ngram_model, sound_model
from optseg.analysis.associations.network import GRIDS
from optseg.analysis.associations.predict import predict_items
from optseg.analysis.associations.result import Associations
from optseg.analysis.associations.sample import Sample
from optseg.analysis.associations.spec import AssociationsSpec
from optseg.analysis.associations.validate import KEYS, Task, Validated, cross_validate
from optseg.analysis.associations.weights import strongest_features
from optseg.core.arguments import PathLike
from optseg.core.errors import OptsegError, counted, listing
from optseg.core.progress import part, progress_bar
from optseg.core.spelling import option
from optseg.files.tables import Reader
from optseg.files.tables.table import kept_as
from optseg.languages import pack
from optseg.models.vectors import Vectors, load_vectors
from optseg.phonology.ipa import written

LEAST_FAMILIES = 4
_ITEMS = ["item", "item_type", "family", "ipa", "ipa_source"]
_TESTED = ["r", "low", "high", "p", "p_uncorrected"]


def find_associations(spec: AssociationsSpec) -> Associations:
    spec = spec.but(language=pack(spec.language).code)
    notes: list[str] = []
    reader, language = Reader(spec), spec.language
    short_seed = spec.seed % 2**32  # scikit-learn takes no larger one
    rated = read_scores(reader, spec, notes)
    by_name = pole.read_poles(spec.poles, language, list(rated.scores.columns), notes)
    if spec.poles is not None and not spec.vectors:
        raise OptsegError(
            f"{option('poles')} compares embeddings, so it needs {option('vectors')}."
        )
    new = [] if spec.predict is None else [new_items(reader.read(spec.predict), notes)]
    reader.files()  # refuses a wrong sheet before the long work

    everything = with_sounds(pd.concat([rated.items, *new], ignore_index=True), language, notes)
    texts = list(everything["item"])
    models = [ngram_model(texts), sound_model(texts, list(everything["sounds"]), notes)]
    models += [embedding_model(texts, own, notes) for own in _loaded(spec.vectors)]
    items = _with_families(everything[: len(rated.items)], spec.groups, language, notes)
    samples = list(samples_of(items, rated.scores, rated.controls, language, notes))
    tasks = [task for sample, _ in samples for task in _tasks(sample, models, notes)]
    correlations = [
        test for task in tasks for test in pole.correlations(task, by_name, short_seed, notes)
    ]
    if not (tasks := [task for task in tasks if _can_regress(task, notes)]):
        raise OptsegError(f"Nothing can be predicted. {' '.join(list(dict.fromkeys(notes))[-3:])}")

    found = _validated(tasks, spec.grid, short_seed)
    columns = [*KEYS, "layer", "regressor", *_TESTED, "r2", "mse", "n", "families"]
    regression = tested_table(found.tests, columns).round(5)
    held_out = items[["item", "family"]].join(pd.concat(found.held_out), how="right")
    searched = [*KEYS, "fold", "layer", *GRIDS["full"][0], "inner_mse", "chosen"]
    items = items.assign(ipa=items["sounds"].map(written))
    return Associations(
        correlations=tested_table(correlations, [*KEYS, "layer", *_TESTED, "n", "families"]).round(
            4
        ),
        regression=regression,
        weights=strongest_features(tasks, regression, short_seed).round(5),
        held_out=held_out.reset_index(drop=True).round(5),
        items=items[_ITEMS].join(rated.controls.rename(columns=kept_as(rated.controls, _ITEMS))),
        grid=pd.DataFrame(found.searched, columns=searched).round(5),
        predictions=predict_items(
            tasks, regression, everything["item"][len(items) :], spec.grid, short_seed
        )
        if new
        else None,
        controls=list(dict.fromkeys(name for _, names in samples for name in names)),
        mode=rated.mode,
        control_columns=rated.control_columns,
        notes=list(dict.fromkeys(notes)),
        reader=reader,
    )


def _loaded(sources: list[PathLike]) -> list[Vectors]:
    loaded = [load_vectors(source) for source in sources]
    if any(own.of_pictures for own in loaded):
        raise OptsegError(f"The items are text, so {option('vectors')} cannot be a picture model.")
    if len({own.name for own in loaded}) < len(loaded):
        raise OptsegError(f"Two of {option('vectors')} have the same name. Rename one.")
    return loaded


def _with_families(
    items: pd.DataFrame, groups: str | None, language: str, notes: list[str]
) -> pd.DataFrame:
    texts = list(items["item"])
    if groups is None:
        return items.assign(family=find_families(texts, list(items["sounds"]), language) + 1)
    if len(alone := items["item"][items["group"] == ""]):
        count = counted(len(alone), "item")
        notes.append(f'"{groups}" is empty for {count}, each its own family: {listing(alone)}.')
    return items.assign(family=given_families(texts, list(items["group"])) + 1)


def _tasks(whole: Sample, models: list[Model], notes: list[str]) -> list[Task]:
    """For each model: the items that it can read, and the attributes that vary among them."""
    tasks = []
    for model in models:
        if not (has := model.has[whole.places]).any():
            continue
        sample = whole.part(has)
        varies = np.zeros(len(sample.attributes), bool)
        if sample.n_families >= LEAST_FAMILIES:
            left = sample.beyond_controls(sample.scores)
            varies = left.std(axis=0) > 1e-9 * np.abs(sample.scores).max(axis=0)
            why = "no differences between its scores remain"
        else:
            why = f"its items form fewer than {LEAST_FAMILIES} families"
        names = np.array(sample.attributes, object)
        notes += [
            f"{name} ({sample.item_type}) is left out for {model.name}: {why}."
            for name in names[~varies]
        ]
        if varies.any():
            sample = replace(
                sample, attributes=list(names[varies]), scores=sample.scores[:, varies]
            )
            tasks.append(Task(sample, model))
    return tasks


def _can_regress(task: Task, notes: list[str]) -> bool:
    sample = task.sample
    least = max(LEAST_ITEMS, 2 * np.linalg.matrix_rank(sample.controls))
    if len(sample.places) < least:
        notes.append(
            f"{listing(sample.attributes)} ({sample.item_type}): there are {len(sample.places)} "
            f"items for {task.model.name}; regression needs {least}"
            f"{', with so many controls' * (least > LEAST_ITEMS)}."
        )
    return len(sample.places) >= least


def _validated(tasks: list[Task], grid: str, seed: int) -> Validated:
    found = Validated()
    with progress_bar("Cross-validating") as progress:
        for done, task in enumerate(tasks):
            share = part(progress, done / len(tasks), (done + 1) / len(tasks))
            own = cross_validate(task, grid, seed, share)
            found.tests += own.tests
            found.held_out += own.held_out
            found.searched += own.searched
    return found
