"""An item's delta: its mean cosine to the high pole's words, less that to the low pole's."""

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, RootModel

from optseg.analysis.associations.inference import (
    Tested,
    correlations_with,
    permuted_scores,
    with_interval,
)
from optseg.analysis.associations.validate import Task
from optseg.core.arguments import PathLike
from optseg.core.errors import listing
from optseg.core.spelling import option
from optseg.files.settings import read_toml, toml_path
from optseg.languages import pack
from optseg.models.vectors.load import Vectors, unit_length


class Poles(BaseModel):
    model_config = ConfigDict(extra="forbid")

    high: list[str] = Field(min_length=1)
    low: list[str] = Field(min_length=1)


def read_poles(
    file: PathLike | None, language: str, attributes: list[str], notes: list[str]
) -> dict[str, Poles]:
    """The defaults, with the user's in place of those of the same name."""
    defaults = pack(language).poles.items()
    poles = {name: Poles(high=high.split(), low=low.split()) for name, (high, low) in defaults}
    if "good" in poles:
        poles["bad"] = Poles(high=poles["good"].low, low=poles["good"].high)
    if file is not None:
        own = read_toml(toml_path(file, "poles.toml"), RootModel[dict[str, Poles]], 1).root
        if unused := [name for name in own if name.casefold() not in map(str.casefold, attributes)]:
            notes.append(
                f"The poles for {listing(unused)} are unused. There are: {listing(attributes)}."
            )
        poles |= {name.casefold(): words for name, words in own.items()}
    return poles


def direction(poles: Poles, vectors: Vectors, notes: list[str]) -> np.ndarray | None:
    """Layers x dimensions: a unit vector's product with this is its delta."""
    centres = []
    for words in (poles.high, poles.low):
        units = unit_length(vectors.embed(words))
        absent = np.isnan(units).any(axis=(0, 2))
        if absent.any():
            names = listing(np.array(words)[absent], 20)
            end = (
                "That pole is empty, so it has no correlation."
                if absent.all()
                else "They are left out."
            )
            notes.append(f"{vectors.name} has no vector for these pole words: {names}. {end}")
        centres.append(None if absent.all() else units[:, ~absent].mean(axis=1))
    high, low = centres
    return None if high is None or low is None else high - low


def correlations(
    task: Task, by_name: dict[str, Poles], seed: int, notes: list[str]
) -> list[Tested]:
    """Of the scores with the deltas, for each attribute and layer. The tests are two-sided."""
    sample, model, tests = task.sample, task.model, []
    if model.vectors is None:
        return []
    units = unit_length(np.array([layer[sample.places] for layer in model.layers.values()]))
    scores = sample.beyond_controls(sample.scores)
    for at, permuted in enumerate(permuted_scores(sample, seed)):
        if (attribute := sample.attributes[at]).casefold() not in by_name:
            notes.append(
                f'"{attribute}" has no poles, so no correlation. Add them to {option("poles")}.'
            )
        elif (toward := direction(by_name[attribute.casefold()], model.vectors, notes)) is not None:
            deltas = np.einsum("lwd,ld->wl", units, toward).astype(float)
            found = correlations_with(deltas, permuted, sample)
            for layer, delta, r in zip(
                model.vectors.layers, sample.beyond_controls(deltas).T, found, strict=True
            ):
                fit = with_interval(scores[:, at], delta, sample, r[1:])
                tests.append(Tested(task.named(at) | {"layer": layer} | fit | task.counts, abs(r)))
    return tests
