"""The lists' balance in a few lines for the terminal, and the texts that the page shares."""

import numpy as np

from optseg.core.errors import counted, listing, note_and_warning_lines
from optseg.core.option_names import option
from optseg.files.report.decimals import decimals_for_sd
from optseg.stimuli.lists.candidates.pool import format_steps
from optseg.stimuli.lists.quality.balance import GAP_COLUMNS, BalanceRow, format_gap, format_value
from optseg.stimuli.lists.quality.comparison import Comparison
from optseg.stimuli.lists.quality.findings import Findings
from optseg.stimuli.lists.quality.unmatched import UnmatchedGaps

MAX_CELLS_SHOWN = 4
MAX_ROWS_SHOWN = 30
_ROLE_SUFFIXES = {"contrast": " (contrast)", "span": " (span)", "meaning": " (cosine distance)"}


def format_summary(findings: Findings) -> str:
    """Return the steps that led to the candidates, the balance table and any confounds, as text."""
    blocks = [
        [format_steps(pool_steps(findings))],
        [*_balance_table_lines(findings), _balance_caption(findings)],
    ]
    if findings.confounds:
        warning = note_and_warning_lines([], [confound_warning(findings.confounds)])
        blocks.append(warning + advice_on_closing_gaps(findings.confounds))
    return "\n\n".join("\n".join(lines) for lines in blocks)


def pool_steps(findings: Findings) -> list[tuple[str, int]]:
    """Return each requirement with how many items it left, then each condition's candidates."""
    pool = findings.pool
    steps = list(pool.steps)
    if pool.factors:
        counts = np.bincount(findings.comparison.condition).tolist()
        for name, count in zip(pool.condition_names, counts, strict=True):
            steps.append((f"candidates for {name}", count))
    return steps


def balance_rows(findings: Findings) -> list[BalanceRow]:
    """Return the balance table's rows. A feature with extreme items gets a second, without them.

    That second row has the further key "n_extreme_items".
    """
    rows_without = {
        extremes.feature: extremes.row_without | {"n_extreme_items": len(extremes.values)}
        for extremes in findings.extremes
    }
    rows = []
    for row in findings.balance.to_dict("records"):
        rows.append(row)
        if row["feature"] in rows_without and row["role"] == "matched" and not row["category"]:
            rows.append(rows_without[row["feature"]])
    return rows


def row_label(row: BalanceRow) -> str:
    """Return the heading of a balance row, such as "pos: noun" or "frequency (contrast)"."""
    if row["category"]:
        return f"{row['feature']}: {row['category']}"
    if "n_extreme_items" in row:
        return f"{row['feature']} without {counted(row['n_extreme_items'], 'extreme item')}"
    return row["feature"] + _ROLE_SUFFIXES.get(row["role"], "")


def format_cells(row: BalanceRow, comparison: Comparison) -> list[str]:
    """Write a balance row for each cell: its "mean (SD)", category count or cosine distance."""
    means = [row[f"mean_{name}"] for name in comparison.names]
    if row["category"]:
        shares_and_sizes = zip(means, comparison.cell_sizes, strict=True)
        return [str(round(share * size)) for share, size in shares_and_sizes]
    if row["role"] == "meaning":
        return [format_value(mean, 4) for mean in means]
    decimals = max(2, decimals_for_sd(row["pool_sd"]))
    texts = []
    for name, mean in zip(comparison.names, means, strict=True):
        text = format_value(mean, decimals)
        sd = format_value(row[f"sd_{name}"], decimals)
        texts.append(f"{text} ({sd})" if sd else text)
    return texts


def unit_of_gaps(findings: Findings) -> str:
    """Return whose SD the gaps are measured in, such as "the pool", to follow "in SDs of"."""
    if findings.spec is not None:
        return "the pool"
    if findings.comparison.recorded_sds:
        return "the pool, or else of all these items"
    return "all the items"


def confound_warning(confounds: UnmatchedGaps) -> str:
    """Return a warning that names each unmatched feature in which the conditions differ."""
    largest_gaps: dict[str, str] = {}
    for row in sorted(confounds.rows, key=lambda row: row["difference"]):
        if row["category"]:
            largest_gaps[row["feature"]] = f"{100 * row['difference']:.0f} percentage points"
        else:
            largest_gaps[row["feature"]] = f"{format_gap(row['mean_gap'])} SD"
    differences = [f"{name} ({largest_gaps[name]})" for name in confounds.features]
    return (
        f"The conditions also differ in {listing(differences, 999)}. An effect of the "
        "contrast could be due to a difference that was not matched."
    )


def advice_on_closing_gaps(unmatched: UnmatchedGaps) -> list[str]:
    """Return lines on how to match on the unmatched features. The options get a line, to copy."""
    lines = []
    if unmatched.scarce_features:
        lines.append(
            f"To match on {listing(unmatched.scarce_features, 999)}, lower {option('size')}. "
            "Too few candidates have a value."
        )
    if unmatched.suggested_options:
        lines += ["To close the gaps, make the lists again with:", unmatched.suggested_options]
    return lines


def _balance_table_lines(findings: Findings) -> list[str]:
    """Return the balance table as aligned lines. With over four cells, it has only the gaps."""
    comparison = findings.comparison
    shows_cells = len(comparison.names) <= MAX_CELLS_SHOWN
    gap_headers = ["mean gap", "SD gap", "KS gap"]
    if shows_cells:
        table = [
            ["", *comparison.cell_labels, *gap_headers],
            [f"{findings.pool.noun}s", *map(str, comparison.cell_sizes), "", "", ""],
        ]
    else:
        table = [["", *gap_headers]]
    rows = balance_rows(findings)
    for row in rows[:MAX_ROWS_SHOWN]:
        cells = format_cells(row, comparison)
        gaps = [format_gap(row[gap]) for gap in GAP_COLUMNS]
        if shows_cells:
            table.append([row_label(row), *cells, *gaps])
        elif any(gaps):
            table.append([row_label(row), *gaps])
        else:
            table.append([row_label(row), _format_range(cells), "", ""])
    lines = _align_columns(table)
    if len(rows) > MAX_ROWS_SHOWN:
        lines.append(f"... and {len(rows) - MAX_ROWS_SHOWN} more rows in balance.csv")
    return lines


def _format_range(cells: list[str]) -> str:
    """Write the lowest and highest of texts that start with a number, as "3 to 5" or just "3"."""
    ordered = sorted(cells, key=lambda text: float(text.split()[0]) if text else 0)
    return " to ".join(dict.fromkeys([ordered[0], ordered[-1]]))


def _align_columns(table: list[list[str]]) -> list[str]:
    """Return a table's rows as lines, with the first column aligned left and the others right."""
    label_width, *widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    return [
        "  ".join([label.ljust(label_width), *map(str.rjust, cells, widths)]).rstrip()
        for label, *cells in table
    ]


def _balance_caption(findings: Findings) -> str:
    """Return the line under the balance table: its units, the seed, and any sizes that it omits."""
    sizes = findings.comparison.cell_sizes
    caption = ""
    if len(sizes) > MAX_CELLS_SHOWN:
        caption = f"{len(sizes)} lists of {' or '.join(map(str, sorted(set(sizes))))}. "
    caption += f"Mean (SD); gaps in SDs of {unit_of_gaps(findings)}"
    if findings.extremes:
        caption += " (without extreme items, of the rest)"
    caption += "."
    if findings.seed is not None:
        caption += f" Seed {findings.seed}."
    return caption
