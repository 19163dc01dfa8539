"""The lists' balance in a few lines, for the terminal."""

import numpy as np
import pandas as pd

from optseg.errors import remarks
from optseg.lists.balance import GAPS, Comparison
from optseg.lists.pool import Pool

MOST_CELLS_SHOWN, MOST_ROWS_SHOWN = 4, 30


def figure(value: float, digits: int = 2) -> str:
    if np.isnan(value):
        return ""
    return (
        f"{value:.{digits}g}" if 0 < abs(value) < 0.005 and digits == 2 else f"{value:.{digits}f}"
    )


def cell_figures(row: dict, comparison: Comparison) -> list[str]:
    """Each cell's mean (SD), count of a category, or mean cosine distance."""
    means = [row[f"mean_{name}"] for name in comparison.names]
    if row["category"]:
        sizes = np.bincount(comparison.cell[comparison.cell >= 0])
        return [str(round(share * size)) for share, size in zip(means, sizes, strict=True)]
    if row["role"] == "meaning":
        return [figure(mean, 4) for mean in means]
    sds = [figure(row[f"sd_{name}"]) for name in comparison.names]
    return [figure(mean) + f" ({sd})" * bool(sd) for mean, sd in zip(means, sds, strict=True)]


def row_label(row: dict) -> str:
    if row["category"]:
        return f"{row['feature']}: {row['category']}"
    tags = {"contrast": " (contrast)", "span": " (span)", "meaning": " (cosine distance)"}
    return row["feature"] + tags.get(row["role"], "")


def candidates(pool: Pool, comparison: Comparison) -> list[tuple[str, int]]:
    counts = np.bincount(comparison.condition).tolist()
    return list(zip(pool.condition_names, counts, strict=True)) if pool.factors else []


def summary(
    pool: Pool, comparison: Comparison, balance: pd.DataFrame, warnings: list[str], seed: int | None
) -> str:
    shown = len(comparison.names) if len(comparison.names) <= MOST_CELLS_SHOWN else 0
    headers = [comparison.label(cell) for cell in range(shown)] + ["mean gap", "SD gap", "KS gap"]
    sizes = [str(len(own)) for own in comparison.members()]
    rows = [[f"{pool.noun}s", *sizes[:shown], "", "", ""]] * bool(shown)
    for row in balance.head(MOST_ROWS_SHOWN).to_dict("records"):
        cells, gaps = cell_figures(row, comparison), [figure(row[gap], 3) for gap in GAPS]
        if not shown and not any(gaps):
            ordered = sorted(cells, key=lambda text: float(text.split()[0]) if text else 0)
            gaps[0] = " to ".join(dict.fromkeys([ordered[0], ordered[-1]]))
        rows.append([row_label(row), *cells[:shown], *gaps])
    table = [["", *headers], *rows]
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    lines = [
        "  ".join([label.ljust(widths[0]), *map(str.rjust, cells, widths[1:])]).rstrip()
        for label, *cells in table
    ]
    if len(balance) > MOST_ROWS_SHOWN:
        lines.append(f"... and {len(balance) - MOST_ROWS_SHOWN} more rows in balance.csv")
    sized = "" if shown else f"{len(sizes)} lists of {' or '.join(sorted(set(sizes), key=int))}. "
    lines.append(
        f"{sized}Mean (SD); gaps in SDs of the pool." + f" Seed {seed}." * (seed is not None)
    )
    counts = [f"{count:>9,}  candidates for {name}" for name, count in candidates(pool, comparison)]
    blocks = [[pool.history(), *counts], lines, remarks(pool.notes, warnings)]
    return "\n\n".join("\n".join(block) for block in blocks if block)
