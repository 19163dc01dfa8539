"""Turn an assignment of the candidates into the result: its table of items, balance and notes."""

import numpy as np
import pandas as pd

from optseg.features.pictures.column import notes_on_uncopied_pictures
from optseg.files.tables.names import renames_for_clashing_columns
from optseg.files.tables.table import as_integers_if_whole
from optseg.stimuli.lists.candidates.inputs import Inputs
from optseg.stimuli.lists.candidates.pool import Pool
from optseg.stimuli.lists.candidates.sound_alikes import sound_distance_limit
from optseg.stimuli.lists.candidates.strongest_cues import CUE
from optseg.stimuli.lists.export.conditions_files import psychopy_notes
from optseg.stimuli.lists.quality.balance import balance_table
from optseg.stimuli.lists.quality.comparison import Comparison, build_comparison
from optseg.stimuli.lists.quality.extremes import (
    add_extremes_columns,
    find_extremes,
    notes_on_avoided_extremes,
)
from optseg.stimuli.lists.quality.shortfalls import find_mismatches, find_poor_overlaps
from optseg.stimuli.lists.result import Lists
from optseg.stimuli.lists.spec import ListsSpec


def lists_from_labels(
    pool: Pool, spec: ListsSpec, inputs: Inputs, labels: np.ndarray, partners: np.ndarray | None
) -> Lists:
    """Return finished lists, given each candidate's list or -1, and any sets of yoked partners."""
    comparison = build_comparison(pool, spec.n_lists, labels)
    if spec.method == "optimise" and spec.objective == "distribution":
        pool.notes += notes_on_avoided_extremes(comparison, pool.ids)
    items = _item_table(pool, spec, labels, partners)
    pictures = pool.items.pictures
    # The conditions files name the copies of pictures, whatever the paths were.
    pool.notes += psychopy_notes(items.assign(**{pictures.column: ""}) if pictures else items)
    pool.notes += psychopy_notes(pd.DataFrame({"treatment": spec.rotate}, dtype=object))
    if pictures:
        pool.notes += pictures.notes(pool.rows[labels >= 0])
    if pool.items.table:
        pool.notes += notes_on_uncopied_pictures(pool.items.table, pool.items.id, pictures)
    return measure_lists(items, pool, comparison, spec, inputs)


def measure_lists(
    items: pd.DataFrame,
    pool: Pool,
    comparison: Comparison,
    spec: ListsSpec | None,
    inputs: Inputs,
) -> Lists:
    """Return the result for a table of `items`, with its balance and all that it falls short in.

    `spec` is None for lists that were made elsewhere.
    """
    balance = balance_table(comparison)
    extremes = find_extremes(comparison, balance, pool.ids)
    shortfalls = find_mismatches(
        comparison, balance, extremes, pool.ids, can_exclude=spec is not None
    )
    if pool.factors:
        shortfalls += find_poor_overlaps(comparison)
    pool.notes += pool.items.language_notes
    reader = inputs.reader
    if pool.items.pictures is not None:
        reader.other_input_files += list(pool.items.pictures.paths)
        reader.picture_folder = inputs.items.folder if inputs.items else None
    return Lists(
        items=items,
        balance=add_extremes_columns(balance, extremes),
        pool=pool,
        comparison=comparison,
        inputs=inputs,
        spec=spec,
        shortfalls=shortfalls,
        extremes=extremes,
        with_map=reader.spec.map,
        reader=reader,
        notes=pool.notes,
    )


def _item_table(
    pool: Pool, spec: ListsSpec, labels: np.ndarray, partners: np.ndarray | None
) -> pd.DataFrame:
    """Return items.csv: each chosen item's id, its place in the design, and its features.

    The features' sources, and a note on any column that had to be renamed, go into the pool.
    """
    design = _design_columns(pool, labels, partners)
    features = _features_to_show(pool, spec)
    pool.sources = pool.defining_sources | pool.items.sources(features)
    frame = pool.items.frame(features, design.index)
    for name in set(pool.weights) - {pool.items.id}:
        values = pool.values(name)
        if values.dtype == float:  # matched numbers stay numbers, even if they look like codes
            frame[name] = as_integers_if_whole(values[design.index])
    reserved_names = set(design.columns)
    if spec.rotate:
        reserved_names.add("treatment")
    new_names = renames_for_clashing_columns(frame.columns, reserved_names)
    pool.notes += [f'Your column "{old}" is kept as "{new}".' for old, new in new_names.items()]
    frame = frame.rename(columns=new_names)
    return pd.concat([frame.iloc[:, :1], design, frame.iloc[:, 1:]], axis=1).reset_index(drop=True)


def _design_columns(pool: Pool, labels: np.ndarray, partners: np.ndarray | None) -> pd.DataFrame:
    """Return the chosen items' list, condition, levels and yoke, by row of the pool.

    The rows are sorted by list, then by yoke, and then by condition.
    """
    condition = pool.conditions()
    design = pd.DataFrame({"list": labels + 1}, pool.rows)
    if pool.factors:
        design["condition"] = np.array(pool.condition_names, object)[condition]
    if len(pool.factors) > 1:
        for factor, levels in pool.factors_with_levels():
            level_names = np.array([level.name for level in factor.levels], object)
            design[f"{factor.feature}_level"] = level_names[levels[condition]]
    yoke = np.zeros(len(labels), np.int64)
    if partners is not None:
        partners = partners[np.lexsort((partners[:, 0], labels[partners[:, 0]]))]
        yoke[partners] = 1 + np.arange(len(partners))[:, None]
        design["yoke"] = yoke
    order = np.lexsort((condition, yoke, labels))
    return design.iloc[order[labels[order] >= 0]]


def _features_to_show(pool: Pool, spec: ListsSpec) -> list[str]:
    """Return every feature and column that the design uses, in the order of items.csv."""
    features = [*pool.weights, *(factor.feature for factor in pool.factors + pool.limits)]
    for rule in [*spec.tolerance, *spec.together, *spec.apart, *spec.one_per]:
        if sound_distance_limit(pool, rule) is None:
            features.append(pool.items.resolve(rule))
    if pool.span:
        features.append(pool.span)
    if spec.associations is not None:
        features.append(CUE)
    return features
