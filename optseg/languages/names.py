"""The bundled first names. They are outside the packs, because no nonword may be any of them."""

from functools import cache

import numpy as np
import pandas as pd

from optseg.files.resources import BUNDLED


@cache
def faker_dutch() -> pd.DataFrame:
    lines = (BUNDLED / "first_names_nl.txt").read_text("utf-8").splitlines()
    return pd.DataFrame({"name": list(dict.fromkeys(filter(None, map(str.strip, lines))))})


@cache
def us_census() -> pd.DataFrame:
    """With `gender`, and `percent` of the US population in 1990."""
    female, male = (
        pd.read_csv(
            BUNDLED / f"us_census_1990_{sex}.txt", sep=r"\s+", header=None, keep_default_na=False
        ).set_index(0)[1]
        for sex in ("female", "male")
    )
    both = pd.DataFrame({"female": female, "male": male}).fillna(0)
    share = both["female"] / both.sum(axis=1)
    table = pd.DataFrame({"name": both.index.str.title()})
    table["gender"] = np.select([share >= 0.9, share <= 0.1], ["female", "male"], "either")
    return table.assign(percent=both.mean(axis=1).round(4).to_numpy())
