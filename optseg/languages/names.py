"""The bundled first names. They are outside the packs, because no nonword may be any of them."""

from functools import cache

import numpy as np
import pandas as pd

from optseg.files.resources import BUNDLED_DATA


@cache
def dutch_first_names() -> pd.DataFrame:
    """Return the Dutch first names from the library Faker, in a column `name`."""
    lines = (BUNDLED_DATA / "first_names_nl.txt").read_text("utf-8").splitlines()
    names = [line.strip() for line in lines if line.strip()]
    return pd.DataFrame({"name": list(dict.fromkeys(names))})


@cache
def us_first_names() -> pd.DataFrame:
    """Return the first names of the 1990 US Census: `name`, `gender`, and `percent` of people.

    The gender is "female" or "male" if nine bearers in ten are, and otherwise "either".
    """
    percents = pd.DataFrame({sex: _census_percents(sex) for sex in ("female", "male")}).fillna(0)
    female_share = percents["female"] / percents.sum(axis=1)
    table = pd.DataFrame({"name": percents.index.str.title()})
    table["gender"] = np.select(
        [female_share >= 0.9, female_share <= 0.1], ["female", "male"], "either"
    )
    return table.assign(percent=percents.mean(axis=1).round(4).to_numpy())


def _census_percents(sex: str) -> pd.Series:
    """Return the percentage of "female" or "male" people with each name, by name in capitals."""
    path = BUNDLED_DATA / f"us_census_1990_{sex}.txt"
    return pd.read_csv(path, sep=r"\s+", header=None, keep_default_na=False).set_index(0)[1]
