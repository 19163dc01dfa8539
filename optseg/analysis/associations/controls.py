"""Split the items into samples, and say what is held constant in each."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np
import pandas as pd

from optseg.analysis.associations.kinds import guessed_lexicality, is_mixed, marks_lexicality
from optseg.analysis.associations.sample import FOLDS, Sample
from optseg.core.errors import counted, listing
from optseg.core.spelling import option

LEAST_ITEMS = 2 * FOLDS
KIND, LEXICALITY = "kind of item", "word or nonword (guessed)"


def samples_of(
    items: pd.DataFrame,
    scores: pd.DataFrame,
    controls: pd.DataFrame,
    language: str,
    notes: list[str],
) -> Iterator[tuple[Sample, list[str]]]:
    """A sample for each kind and set of scored items, and the names of its controls."""
    lexicality = None
    if not marks_lexicality(items["item_type"]):
        lexicality = pd.Series(guessed_lexicality(list(items["item"]), language), items.index)
    for (label, places), attributes in _sets(items["item_type"], scores, notes).items():
        own = _complete(controls.loc[list(places)], items["item"], label, notes)
        if own.index.empty:
            continue
        if items["item_type"][own.index].nunique() > 1:
            own[KIND] = items["item_type"]
        if lexicality is not None and is_mixed(lexicality[own.index]):
            own[LEXICALITY] = lexicality
            notes.append(
                f'Some items are not in the word list of the language "{language}", and others '
                "are, so being a word is controlled. A column named lexicality would give each "
                f"kind its own rows; {option('language')} names another language."
            )
        rows = own.index.to_numpy()
        values = scores.loc[rows, attributes].to_numpy(float)
        families = items["family"][rows].to_numpy()
        yield Sample(label, attributes, rows, values, families, _columns(own)), list(own.columns)


def _sets(
    kinds: pd.Series, scores: pd.DataFrame, notes: list[str]
) -> dict[tuple[str, tuple[int, ...]], list[str]]:
    """The attributes of each kind and set of items. Kinds that are too small alone are pooled."""
    found = defaultdict(list)
    for attribute, column in scores.items():
        labels = kinds[column.index[column.notna()]]
        sizes = labels.value_counts(sort=False)
        if len(small := sorted(sizes.index[sizes < LEAST_ITEMS])) > 1:
            pooled = " + ".join(small) if len(small) <= 3 else f"{len(small)} small kinds"
            labels = labels.mask(labels.isin(small), pooled)
            notes.append(
                f"{listing(small)} have fewer than {LEAST_ITEMS} items each, so they are analysed "
                "together, with the kind controlled."
            )
        for label, own in labels.groupby(labels, sort=False):
            found[label, tuple(own.index)].append(attribute)
    return found


def _complete(
    controls: pd.DataFrame, texts: pd.Series, label: str, notes: list[str]
) -> pd.DataFrame:
    """Without the items that lack a control. If most lack it, as nonwords lack a frequency, they
    stay, since the control is then not one for items like these."""
    kept = pd.Series(True, controls.index)
    for name, values in controls.items():
        absent = values.isna()
        if absent.all():
            notes.append(
                f'No item of the kind "{label}" has a {name}, so it is not controlled there.'
            )
        elif absent.any():
            stay = absent.mean() > 0.5
            fate = "kept, with no control for it" if stay else "left out"
            count = counted(int(absent.sum()), "item")
            names = listing(texts[absent.index[absent]], 20)
            notes.append(f'There is no {name} for {count} of the kind "{label}", {fate}: {names}.')
            kept &= stay | ~absent
    return controls[kept].dropna(axis=1, how="all")


def _columns(controls: pd.DataFrame) -> np.ndarray:
    """Ones, and then centred columns: one for each number, each category and each lack of one."""
    parts = []
    for _, values in controls.items():
        if pd.api.types.is_numeric_dtype(values):
            parts += [values.fillna(values.mean()), values.isna()]
        else:
            parts += [values == category for category in values.dropna().unique()]
    columns = [own for part in parts if np.ptp(own := part.to_numpy(float)) > 0]
    scaled = [(own - own.mean()) / own.std() for own in columns]
    return np.column_stack([np.ones(len(controls)), *scaled])
