"""Splitting the items into samples, and deciding what is held constant in each."""

from collections import defaultdict

import numpy as np
import pandas as pd

from optseg.analysis.associations.items.kinds import (
    guess_lexicality,
    has_lexicality_labels,
    has_words_and_nonwords,
)
from optseg.analysis.associations.items.sample import N_FOLDS, Sample
from optseg.core.errors import counted, listing
from optseg.core.option_names import option

MIN_ITEMS = 2 * N_FOLDS
KIND_CONTROL = "kind of item"
LEXICALITY_CONTROL = "word or nonword (guessed)"


def split_into_samples(
    items: pd.DataFrame,
    scores: pd.DataFrame,
    controls: pd.DataFrame,
    language: str,
    notes: list[str],
) -> tuple[list[Sample], list[str]]:
    """Return a sample for each kind and each set of scored items, and the names of all controls.

    The three tables have the same rows. Besides the user's controls, a sample that mixes kinds, or
    words and nonwords, is controlled for that.
    """
    lexicality = None
    if not has_lexicality_labels(items["item_type"]):
        lexicality = pd.Series(guess_lexicality(list(items["item"]), language), items.index)
    samples = []
    control_names: list[str] = []
    item_sets = _attributes_by_item_set(items["item_type"], scores, notes)
    for (kind, scored_rows), attributes in item_sets.items():
        used = _drop_missing_controls(controls.loc[list(scored_rows)], items["item"], kind, notes)
        if used.index.empty:
            continue
        if items["item_type"][used.index].nunique() > 1:
            used[KIND_CONTROL] = items["item_type"]
        if lexicality is not None and has_words_and_nonwords(lexicality[used.index]):
            used[LEXICALITY_CONTROL] = lexicality
            notes.append(
                f'Some items are not in the word list of the language "{language}", and others '
                "are, so being a word is controlled. A column named lexicality would give each "
                f"kind its own rows; {option('language')} names another language."
            )
        rows = used.index.to_numpy()
        values = scores.loc[rows, attributes].to_numpy(float)
        families = items["family"][rows].to_numpy()
        samples.append(Sample(kind, attributes, rows, values, families, _control_matrix(used)))
        control_names += list(used.columns)
    return samples, list(dict.fromkeys(control_names))


def _attributes_by_item_set(
    kinds: pd.Series, scores: pd.DataFrame, notes: list[str]
) -> dict[tuple[str, tuple[int, ...]], list[str]]:
    """Group the attributes by (kind, rows of the items of that kind that have a score).

    Kinds that are too small alone are pooled under one label.
    """
    attributes_of_set = defaultdict(list)
    for attribute, column in scores.items():
        labels = kinds[column.index[column.notna()]]
        sizes = labels.value_counts(sort=False)
        small_kinds = sorted(sizes.index[sizes < MIN_ITEMS])
        if len(small_kinds) > 1:
            if len(small_kinds) <= 3:
                pooled_label = " + ".join(small_kinds)
            else:
                pooled_label = f"{len(small_kinds)} small kinds"
            labels = labels.mask(labels.isin(small_kinds), pooled_label)
            notes.append(
                f"{listing(small_kinds)} have fewer than {MIN_ITEMS} items each, so they are "
                "analysed together, with the kind controlled."
            )
        for kind, members in labels.groupby(labels, sort=False):
            attributes_of_set[kind, tuple(members.index)].append(attribute)
    return attributes_of_set


def _drop_missing_controls(
    controls: pd.DataFrame, texts: pd.Series, kind: str, notes: list[str]
) -> pd.DataFrame:
    """Drop the items that lack a value for a control, and the controls that no item has.

    If most items lack a control, as nonwords lack a frequency, they stay, since the control is
    then not one for items like these. A note tells of each case.
    """
    is_kept = pd.Series(True, controls.index)
    for name, values in controls.items():
        is_missing = values.isna()
        if is_missing.all():
            notes.append(
                f'No item of the kind "{kind}" has a {name}, so it is not controlled there.'
            )
        elif is_missing.any():
            if is_missing.mean() > 0.5:
                outcome = "kept, with no control for it"
            else:
                outcome = "left out"
                is_kept &= ~is_missing
            count = counted(int(is_missing.sum()), "item")
            names = listing(texts[is_missing.index[is_missing]], 20)
            notes.append(
                f'There is no {name} for {count} of the kind "{kind}", {outcome}: {names}.'
            )
    return controls[is_kept].dropna(axis=1, how="all")


def _control_matrix(controls: pd.DataFrame) -> np.ndarray:
    """Return the controls as items x columns for a regression: ones, and then z scores.

    A numeric control gives its values and a marker of missing ones, and any other gives a dummy
    for each category. Columns that do not vary are left out.
    """
    candidates = []
    for _, values in controls.items():
        if pd.api.types.is_numeric_dtype(values):
            candidates += [values.fillna(values.mean()), values.isna()]
        else:
            candidates += [values == category for category in values.dropna().unique()]
    columns = [candidate.to_numpy(float) for candidate in candidates]
    z_scores = [(column - column.mean()) / column.std() for column in columns if np.ptp(column) > 0]
    return np.column_stack([np.ones(len(controls)), *z_scores])
