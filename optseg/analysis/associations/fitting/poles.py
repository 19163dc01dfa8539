"""Correlations of the scores with the items' nearness to an attribute's two poles.

An item's "delta" is its mean cosine to the high pole's words, less that to the low pole's.
"""

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, RootModel

from optseg.analysis.associations.fitting.cross_validation import PredictionTask
from optseg.analysis.associations.fitting.inference import (
    PermutationTest,
    correlation_with_interval,
    partial_correlations,
    permute_scores,
)
from optseg.core.arguments import PathLike
from optseg.core.errors import listing
from optseg.core.option_names import option
from optseg.files.settings import read_toml, toml_path
from optseg.languages import language_pack
from optseg.models.vectors.load import Vectors, unit_length


class Poles(BaseModel):
    """Words for the two ends of an attribute, such as "big" and "small" for size."""

    model_config = ConfigDict(extra="forbid")

    high: list[str] = Field(min_length=1)
    low: list[str] = Field(min_length=1)


def read_poles(
    file: PathLike | None, language: str, attributes: list[str], notes: list[str]
) -> dict[str, Poles]:
    """Return poles by their attribute's lower-case name: the language's, overridden by the file's.

    A note names any poles in the file that belong to none of `attributes`.
    """
    defaults = language_pack(language).poles.items()
    poles = {name: Poles(high=high.split(), low=low.split()) for name, (high, low) in defaults}
    if "good" in poles:
        poles["bad"] = Poles(high=poles["good"].low, low=poles["good"].high)
    if file is None:
        return poles
    user_poles = read_toml(toml_path(file, "poles.toml"), RootModel[dict[str, Poles]], 1).root
    attribute_keys = {name.casefold() for name in attributes}
    if unused := [name for name in user_poles if name.casefold() not in attribute_keys]:
        notes.append(
            f"The poles for {listing(unused)} are unused. There are: {listing(attributes)}."
        )
    return poles | {name.casefold(): words for name, words in user_poles.items()}


def _pole_centre(words: list[str], vectors: Vectors, notes: list[str]) -> np.ndarray | None:
    """Return the mean of the words' unit vectors, as layers x dimensions, or None if none has one.

    A note names the words that have no vector.
    """
    unit_vectors = unit_length(vectors.embed(words))
    is_missing = np.isnan(unit_vectors).any(axis=(0, 2))
    if is_missing.any():
        names = listing(np.array(words)[is_missing], 20)
        problem = f"{vectors.name} has no vector for these pole words: {names}."
        if is_missing.all():
            notes.append(f"{problem} That pole is empty, so it has no correlation.")
            return None
        notes.append(f"{problem} They are left out.")
    return unit_vectors[:, ~is_missing].mean(axis=1)


def correlate_with_poles(
    task: PredictionTask, poles_of_attribute: dict[str, Poles], seed: int, notes: list[str]
) -> list[PermutationTest]:
    """Return a two-sided test of the scores' correlation with the deltas, by attribute and layer.

    There are none for a model that is not an embedding, or for an attribute without usable poles.
    """
    sample = task.sample
    vectors = task.model.vectors
    if vectors is None:
        return []
    embeddings = np.array([layer[sample.item_rows] for layer in task.model.layers.values()])
    unit_vectors = unit_length(embeddings)
    scores = sample.residualise(sample.scores)
    tests = []
    for index, permuted in enumerate(permute_scores(sample, seed)):
        attribute = sample.attributes[index]
        poles = poles_of_attribute.get(attribute.casefold())
        if poles is None:
            notes.append(
                f'"{attribute}" has no poles, so no correlation. Add them to {option("poles")}.'
            )
            continue
        high = _pole_centre(poles.high, vectors, notes)
        low = _pole_centre(poles.low, vectors, notes)
        if high is None or low is None:
            continue
        deltas = np.einsum("lwd,ld->wl", unit_vectors, high - low).astype(float)  # items x layers
        correlations = partial_correlations(deltas, permuted, sample)
        by_layer = zip(vectors.layers, sample.residualise(deltas).T, correlations, strict=True)
        for layer, layer_deltas, rs in by_layer:
            figures = correlation_with_interval(scores[:, index], layer_deltas, sample, rs[1:])
            row = task.key_cells(index) | {"layer": layer} | figures | task.count_cells
            tests.append(PermutationTest(row, abs(rs)))
    return tests
