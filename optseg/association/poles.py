"""An item's delta: its mean cosine to the high pole's words, less that to the low pole's."""

from pathlib import Path

import numpy as np
import pandas as pd
import tomlkit
from pydantic import BaseModel, ConfigDict, Field, RootModel
from scipy.stats import pearsonr

from optseg.errors import listing
from optseg.output import PathLike
from optseg.toml_files import read_toml, toml_path
from optseg.vectors.load import Vectors, unit_length


class Poles(BaseModel):
    model_config = ConfigDict(extra="forbid")

    high: list[str] = Field(min_length=1)
    low: list[str] = Field(min_length=1)


def read_poles(
    file: PathLike | None, language: str, attributes: list[str], notes: list[str]
) -> dict[str, Poles]:
    """The defaults, with the user's in place of those of the same name."""
    defaults = tomlkit.parse(Path(__file__).with_suffix(".toml").read_text("utf-8")).unwrap()
    poles = {name: Poles(**own) for name, own in defaults[language].items()}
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
    scores: np.ndarray, embedded: np.ndarray, toward: np.ndarray, layers: list[int]
) -> pd.DataFrame:
    rows = []
    for layer, deltas in zip(
        layers, np.einsum("lwd,ld->lw", unit_length(embedded), toward), strict=True
    ):
        found = pearsonr(deltas.astype(float), scores)
        rows.append((layer, found.statistic, *found.confidence_interval(), len(scores)))
    return pd.DataFrame(rows, columns=["layer", "r", "low", "high", "n"])
