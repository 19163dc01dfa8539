"""The default search on long-tailed features. All pools but SUBTLEX's counts are simulated.

python benchmarks/skewed.py [SEEDS]
"""

import sys
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from common import ROOT, cpu_timed, show, worst_gaps

import optseg
from optseg.languages.packs.en.published import subtlex_us

Draw = Callable[[np.random.Generator, int], np.ndarray]
TARGET, KS_TARGET = 0.006, 0.06


def per_million(rng: np.random.Generator, n: int) -> np.ndarray:
    counts = 10 ** subtlex_us()["Lg10WF"].to_numpy() - 1
    return rng.choice(counts[counts >= 20], n, replace=False) / 51


POOLS: dict[str, Draw] = {
    "SUBTLEX-US counts": per_million,
    "log-normal, sigma 1.5": lambda rng, n: rng.lognormal(0, 1.5, n),
    "Pareto, alpha 1.1": lambda rng, n: rng.pareto(1.1, n),
    "left-skewed": lambda rng, n: -rng.lognormal(0, 1, n),
    "70% zeros": lambda rng, n: rng.lognormal(0, 1.5, n) * (rng.random(n) < 0.3),
}


def pool_of(name: str, seed: int, n: int) -> pd.DataFrame:
    if name not in POOLS:
        return pd.read_csv(ROOT / "tests" / "samples" / name)
    rng = np.random.default_rng(seed)
    columns = {"per_million": POOLS[name](rng, n), "length": rng.binomial(12, 0.5, n) + 2}
    return pd.DataFrame({"word": [f"w{number}" for number in range(n)]} | columns)


def four_lists(name: str, seeds: range, size: int | None) -> dict[str, Any]:
    rows, match = [], ["per_million", "length"]
    for seed in seeds:
        pool = pool_of(name, seed, 2000 if size else 400)
        lists = optseg.make_lists(pool, n_lists=4, size=size, match=match, seed=seed)
        named = [word for own in lists.extremes for word in own.values.index]
        items, rest = lists.items, lists.items[~lists.items["word"].isin(named)]
        ks = worst_gaps(items[match].to_numpy(float), items["list"].to_numpy(), np.ones(2))[2]
        # The chosen items' own SD is stricter than the pool's, which extreme items inflate.
        values = rest[["per_million"]].to_numpy(float)
        mean, sd, _ = worst_gaps(values, rest["list"].to_numpy(), values.std(axis=0, ddof=1))
        rows.append({"KS gap": ks, "items named": len(named), "mean gap": mean, "SD gap": sd})
        rows[-1]["SD gap"] = np.nan if "Equal SDs would need" in repr(lists) else sd
    return (
        {"pool": name}
        | (table := pd.DataFrame(rows)).max().to_dict()
        | {"runs with an item named for the SD alone": int(table["SD gap"].isna().sum())}
    )


def least_sd_gap(values: np.ndarray, k: int) -> float:
    """A lower bound on the SD gap of any split that meets the targets for means and shapes.

    One list has the largest value. The KS target keeps each of its other values near the pool's
    value of the same rank, and it can do no better than to take the nearest to the mean.
    """
    z, size = np.sort(values - values.mean()) / values.std(ddof=1), len(values) // k
    ranks, slack = np.arange(size - 1) * k, int(np.ceil(KS_TARGET * len(z) * (k - 1) / k))
    low, high = (z[np.clip(ranks + shift, 0, len(z) - 1)] for shift in (k - 1 - slack, slack))
    squares = z[-1] ** 2 + (np.clip(0, low, high) ** 2).sum()
    widest, others = squares - size * TARGET**2, (len(z) - 1 - squares) / (k - 1)
    return float(max(0, np.sqrt(widest / (size - 1)) - np.sqrt(max(0, others) / (size - 1))))


def log_normal(sigma: float, n_features: int, seeds: range) -> dict[str, Any]:
    rows = []
    for seed in seeds:
        X = np.random.default_rng(seed).lognormal(0, sigma, (2000, n_features))
        labels, seconds = cpu_timed(optseg.anticluster, X, 8, seed=seed)
        for column in X.T:
            gaps = worst_gaps(column[:, None], labels, column.std(ddof=1))
            rows.append([*gaps, least_sd_gap(column, 8) > TARGET, seconds])
    table = pd.DataFrame(rows, columns=["mean", "sd", "ks", "impossible", "seconds"])
    reached = (table["mean"] <= TARGET) & (table["sd"] <= TARGET) & (table["ks"] < KS_TARGET)
    return {
        "sigma": sigma,
        "features": n_features,
        "reached": int(reached.sum()),
        "proved impossible": int(table["impossible"].sum()),
        "missed": int((~reached & ~table["impossible"]).sum()),
        "worst mean gap": table["mean"].max(),
        "worst SD gap, where not impossible": table["sd"][~table["impossible"]].max(),
        "worst KS gap": table["ks"].max(),
        "CPU s": table["seconds"].median(),
    }


def main() -> None:
    seeds = range(101, 101 + (int(sys.argv[1]) if len(sys.argv) > 1 else 5))
    worst = f"(worst of {len(seeds)}; skewed mean and SD gaps without the items named)"
    rows = [four_lists(name, seeds, None) for name in ["heavy-tail.csv", *POOLS]]
    show(f"400 items split into 4 lists {worst}", rows)
    show(f"4 x 100 chosen from 2,000 {worst}", [four_lists(name, seeds, 100) for name in POOLS])
    designs = [(0.5, 1), (0.5, 5), (0.75, 3), (0.75, 5), (1, 1), (1, 3), (1.5, 1)]
    rows = [log_normal(sigma, n_features, seeds) for sigma, n_features in designs]
    show(f"2,000 log-normal items in 8 lists: the features of {len(seeds)} pools", rows)


if __name__ == "__main__":
    main()
