"""report.html for scores."""

import numpy as np

from optseg.analysis.scores.result import Scores
from optseg.files.report.page import render
from optseg.files.report.plots import COLOURS, drawing, image, shortened

MOST_SCALES, MOST_DRAWN, ENDS, MOST_RATERS = 24, 300, 8, 15
_APART = " Scores of different item types cannot be compared."
_METHODS = {
    "best-worst": "Scores are from a rank-ordered logit with a normal prior whose scale was "
    "estimated, fitted for each attribute and item type. They are centred, in log-odds. Their 95% "
    "intervals are from the Laplace approximation, allowing for raters who saw an item more than "
    f"once.{_APART}",
    "counts": "A score is (times best - times worst) / appearances, with a 95% t interval."
    + _APART,
    "rating": "A score is the item's mean rating. Where the raters are known, it allows for each "
    "one's bias, in a mixed model with random raters (REML). Its 95% interval follows the item's "
    "own spread, and stays on the scale.",
    "means": "A score is the item's plain mean rating, with a 95% t interval cut off at the ends "
    "of the scale.",
}


def report_page(scores: Scores) -> str:
    groups = list(
        scores.table.dropna(subset="score").groupby(["attribute", "item_type"], sort=False)
    )
    scales = [
        (f"{a}: {kind}", rows.sort_values("score")) for (a, kind), rows in groups[:MOST_SCALES]
    ]
    columns = min(3, len(scales))
    rows_of_panels = -(-len(scales) // columns)
    with drawing(max(6, 3.2 * columns), 2.2 * rows_of_panels) as figure:
        for place, (title, rows) in enumerate(scales, 1):
            axes = figure.add_subplot(rows_of_panels, columns, place)
            ranks = np.arange(0, len(rows), 1 + len(rows) // MOST_DRAWN)
            some = rows.iloc[ranks]
            axes.vlines(ranks + 1, some["low"], some["high"], color=COLOURS[5], lw=0.8)
            axes.plot(ranks + 1, some["score"], ".", color=COLOURS[0], ms=2.5)
            axes.set(title=shortened(title), xlabel="items, ranked", ylabel="score")
        ranked = image(figure)
    return render(
        "analysis/scores/report.html",
        scores=scores,
        keeps_flagged=scores.reader.spec.keep_flagged,
        warnings=scores.warnings,
        notes=scores.notes,
        method=_METHODS.get(scores.reader.spec.method)
        or _METHODS["best-worst" if scores.usage is None else "rating"],
        ranked=ranked,
        more=len(groups) - len(scales),
        ends=[(title, rows[::-1][:ENDS], rows[:ENDS]) for title, rows in scales],
        excluded=scores.exclusions["reason"].value_counts(),
        raters=None
        if scores.raters is None
        else scores.raters.head(MOST_RATERS + scores.raters["flagged"].sum()),
    )
