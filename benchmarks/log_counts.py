"""How far apart the means of logarithms are, in lists that were matched on raw counts.

python benchmarks/log_counts.py [SEEDS]
"""

import sys
from typing import Any

import numpy as np
import pandas as pd
from common import cpu_timed, show, worst_gaps
from skewed import per_million

import optseg

COUNTS = {
    "SUBTLEX-US": lambda rng, n: (51 * per_million(rng, n)).round(),
    "simulated, a third zeros": lambda rng, n: np.floor(rng.lognormal(1, 2, n)),
}
DESIGNS = [(360, 3), (120, 2), (120, 4), (1000, 5)]


def gaps_of(values: pd.Series, labels: pd.Series) -> np.ndarray:
    return worst_gaps(values.to_numpy(float)[:, None], labels.to_numpy(), np.array(values.std()))


def measure(name: str, n_items: int, n_lists: int, seeds: range) -> dict[str, Any]:
    rows = []
    for seed in seeds:
        rng = np.random.default_rng(seed)
        columns = {"count": COUNTS[name](rng, n_items), "length": rng.binomial(12, 0.5, n_items)}
        pool = pd.DataFrame({"word": [f"w{number}" for number in range(n_items)]} | columns)
        lists, seconds = cpu_timed(
            optseg.make_lists, pool, n_lists=n_lists, match="count,length", seed=seed
        )
        items = lists.items
        named = [word for extremes in lists.extremes for word in extremes.values.index]
        usual = items[~items["word"].isin(named)]
        log_gap = gaps_of(np.log1p(items["count"]), items["list"])[0]
        mean_gap, sd_gap, _ = gaps_of(usual["count"], usual["list"])
        ks_gap = max(gaps_of(items[column], items["list"])[2] for column in columns)
        rows.append([log_gap, mean_gap, sd_gap, ks_gap, seconds])
    table = pd.DataFrame(rows, columns=["log gap", "mean gap", "SD gap", "KS gap", "CPU s"])
    design = {"counts": name, "items": n_items, "lists": n_lists}
    return design | {"worst log gap": table["log gap"].max()} | table.median().to_dict()


if __name__ == "__main__":
    seeds = range(101, 101 + (int(sys.argv[1]) if len(sys.argv) > 1 else 10))
    rows = [measure(name, *design, seeds) for design in DESIGNS for name in COUNTS]
    show(f"Medians of {len(seeds)} pools; mean and SD gaps without the extreme items", rows)
