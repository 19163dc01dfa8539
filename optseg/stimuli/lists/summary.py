"""The lists' balance in a few lines, for the terminal."""

from typing import TYPE_CHECKING

import numpy as np

from optseg.core.errors import counted, listing, remarks
from optseg.core.spelling import option
from optseg.files.report.decimals import decimals_for_sd
from optseg.stimuli.lists.balance import GAPS, Comparison, figure, gap_text
from optseg.stimuli.lists.pool import Pool
from optseg.stimuli.lists.unmatched import Unmatched

if TYPE_CHECKING:
    from optseg.stimuli.lists.result import Lists

MOST_CELLS_SHOWN, MOST_ROWS_SHOWN = 4, 30


def cell_figures(row: dict, comparison: Comparison) -> list[str]:
    """Each cell's mean (SD), count of a category, or mean cosine distance."""
    means = [row[f"mean_{name}"] for name in comparison.names]
    if row["category"]:
        sizes = np.bincount(comparison.cell[comparison.cell >= 0])
        return [str(round(share * size)) for share, size in zip(means, sizes, strict=True)]
    if row["role"] == "meaning":
        return [figure(mean, 4) for mean in means]
    digits = max(2, decimals_for_sd(row["pool_sd"]))
    sds = [figure(row[f"sd_{name}"], digits) for name in comparison.names]
    return [figure(m, digits) + f" ({sd})" * bool(sd) for m, sd in zip(means, sds, strict=True)]


def row_label(row: dict) -> str:
    if row["category"]:
        return f"{row['feature']}: {row['category']}"
    if "left_aside" in row:
        return f"{row['feature']} without {counted(row['left_aside'], 'extreme item')}"
    tags = {"contrast": " (contrast)", "span": " (span)", "meaning": " (cosine distance)"}
    return row["feature"] + tags.get(row["role"], "")


def candidates(pool: Pool, comparison: Comparison) -> list[tuple[str, int]]:
    counts = np.bincount(comparison.condition).tolist()
    return list(zip(pool.condition_names, counts, strict=True)) if pool.factors else []


def balance_rows(lists: "Lists") -> list[dict]:
    """The balance table's rows. A feature with extreme items gets a second one, without them."""
    rest = {own.feature: own.without | {"left_aside": len(own.values)} for own in lists.extremes}
    rows = []
    for row in lists.balance.to_dict("records"):
        is_spoilt = row["feature"] in rest and row["role"] == "matched" and not row["category"]
        rows += [row, rest[row["feature"]]] if is_spoilt else [row]
    return rows


def unit_of_gaps(lists: "Lists") -> str:
    if lists.spec is not None:
        return "the pool"
    return "the pool, or else of all these items" if lists.comparison.scales else "all the items"


def differences(found: Unmatched) -> list[str]:
    """Each feature with a large gap, and the size of that gap."""
    sizes: dict[str, str] = {}
    for row in sorted(found.rows, key=lambda row: row["difference"]):
        points = f"{100 * row['difference']:.0f} percentage points"
        sizes[row["feature"]] = points if row["category"] else f"{gap_text(row['mean_gap'])} SD"
    return [f"{name} ({sizes[name]})" for name in found.features]


def advice(found: Unmatched) -> list[str]:
    """How to close the gaps. The options are a line of their own, to be copied."""
    lines = []
    if found.scarce:
        lines.append(
            f"To match on {listing(found.scarce, 999)}, lower {option('size')}. "
            "Too few candidates have a value."
        )
    if found.match:
        lines += ["To close the gaps, make the lists again with:", found.match]
    return lines


def confound_warning(found: Unmatched) -> str:
    return (
        f"The conditions also differ in {listing(differences(found), 999)}. An effect of the "
        "contrast could be due to a difference that was not matched."
    )


def _aligned(table: list[list[str]]) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    return [
        "  ".join([label.ljust(widths[0]), *map(str.rjust, cells, widths[1:])]).rstrip()
        for label, *cells in table
    ]


def _balance_lines(lists: "Lists") -> list[str]:
    comparison, records = lists.comparison, balance_rows(lists)
    shown = len(comparison.names) if len(comparison.names) <= MOST_CELLS_SHOWN else 0
    headers = [comparison.label(cell) for cell in range(shown)] + ["mean gap", "SD gap", "KS gap"]
    sizes = [str(len(own)) for own in comparison.members()]
    rows = [[f"{lists.pool.noun}s", *sizes[:shown], "", "", ""]] * bool(shown)
    for row in records[:MOST_ROWS_SHOWN]:
        cells, gaps = cell_figures(row, comparison), [gap_text(row[gap]) for gap in GAPS]
        if not shown and not any(gaps):
            ordered = sorted(cells, key=lambda text: float(text.split()[0]) if text else 0)
            gaps[0] = " to ".join(dict.fromkeys([ordered[0], ordered[-1]]))
        rows.append([row_label(row), *cells[:shown], *gaps])
    lines = _aligned([["", *headers], *rows])
    if len(records) > MOST_ROWS_SHOWN:
        lines.append(f"... and {len(records) - MOST_ROWS_SHOWN} more rows in balance.csv")
    sized = "" if shown else f"{len(sizes)} lists of {' or '.join(sorted(set(sizes), key=int))}. "
    rest = " (without extreme items, of the rest)" * bool(lists.extremes)
    seed = f" Seed {lists.seed}." * (lists.seed is not None)
    return [*lines, f"{sized}Mean (SD); gaps in SDs of {unit_of_gaps(lists)}{rest}.{seed}"]


def summary(lists: "Lists") -> str:
    pool, found = lists.pool, lists.confounded
    counts = [f"{n:>9,}  candidates for {name}" for name, n in candidates(pool, lists.comparison)]
    blocks = [[pool.history(), *counts], _balance_lines(lists)]
    blocks += [remarks([], [confound_warning(found)]) + advice(found)] if found else []
    return "\n\n".join("\n".join(block) for block in blocks if block)
