"""How far scores and raters can be trusted.

Both work on observations: an item with a value, which is its rating, or +1, -1 or 0 for being the
best, the worst or neither in a trial.
"""

import numpy as np
import pandas as pd

SPLITS = 50


def split_half(
    item: np.ndarray, values: np.ndarray, unit: np.ndarray, rng: np.random.Generator
) -> float:
    """The correlation between two random halves of the units (raters, or else trials), averaged
    over splits and stepped up to the whole by Spearman and Brown's formula."""
    found, n_units = [], unit.max() + 1
    for _ in range(SPLITS):
        key = 2 * item + (rng.permutation(n_units) % 2)[unit]
        sums, counts = (
            np.bincount(key, w, 2 * item.max() + 2).reshape(-1, 2) for w in (values, None)
        )
        both = (counts > 0).all(axis=1)
        halves = sums[both] / counts[both]
        if len(halves) > 3 and (np.ptp(halves, axis=0) > 0).all():
            found.append(np.corrcoef(halves.T)[0, 1])
    if not found:
        return np.nan
    return float(2 * np.mean(found) / (1 + np.mean(found))) if np.mean(found) > 0 else 0.0


def beside_others(item: np.ndarray, values: np.ndarray, rater: np.ndarray) -> pd.DataFrame:
    """Each observation, and the item's mean among all other raters: both in SDs of the values."""
    frame = pd.DataFrame(
        {"item": item, "rater": rater, "own": (values - values.mean()) / (values.std() or 1)}
    )
    everyone, mine = frame.groupby("item")["own"], frame.groupby(["item", "rater"])["own"]
    others = everyone.transform("size") - mine.transform("size")
    frame["others"] = (everyone.transform("sum") - mine.transform("sum")) / others.where(others > 0)
    return frame[["own", "others"]]


def rater_table(observations: pd.DataFrame, trials: pd.Series) -> pd.DataFrame:
    """A rater agrees with no one if chance explains their agreement, and it is far below usual."""
    both = observations.dropna()
    by_rater = both.groupby("participant")
    own, others = (both[c] - by_rater[c].transform("mean") for c in ("own", "others"))
    sums = (
        pd.DataFrame({"xy": own * others, "xx": own**2, "yy": others**2})
        .groupby(both["participant"])
        .sum()
    )
    agreement = (sums["xy"] / np.sqrt(sums["xx"] * sums["yy"])).fillna(0)
    n = by_rater.size()
    flagged = (agreement * np.sqrt(n) < 2.33) & (agreement < agreement.median() / 3) & (n >= 8)
    table = pd.DataFrame({"trials": trials, "agreement": agreement.round(3)})
    table["flagged"] = flagged.reindex(table.index, fill_value=False)
    return (
        table.rename_axis("participant").reset_index().sort_values("agreement", ignore_index=True)
    )
