"""report.html for scores."""

import numpy as np

from optseg import __version__
from optseg.analysis.scores.result import Scores
from optseg.core.errors import counted, listing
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


def _method(scores: Scores) -> str:
    usual = _METHODS["rating" if scores.is_rated else "best-worst"]
    return _METHODS.get(scores.reader.spec.method, usual)


def paragraph(scores: Scores) -> str:
    table, halves = scores.table.dropna(subset="score"), scores.reliability["split_half"].dropna()
    answers = "rating" if scores.is_rated else "best-worst trial"
    who = "" if scores.raters is None else f" from {counted(scores.n_raters, 'rater')}"
    left_out = scores.exclusions["reason"].value_counts()
    reasons = listing((f"{reason}: {count:,}" for reason, count in left_out.items()), 20)
    ends = dict.fromkeys(f"{own:.2f}" for own in halves.agg(["min", "max"]))
    said = [
        f"With optseg {__version__}, we scored {counted(table['item'].nunique(), 'item')} on "
        f"{listing(table['attribute'].unique(), 30)}, using "
        f"{counted(scores.reliability['trials'].sum(), answers)}{who}.",
        f"We left out {counted(left_out.sum(), 'response')} ({reasons})." * bool(reasons),
        f"The median number of responses to an item was {table['n'].median():g}.",
        _method(scores),
        f"Split-half reliability, with the Spearman-Brown correction, was {' to '.join(ends)}."
        * bool(len(halves)),
    ]
    return " ".join(filter(None, said))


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
        method=_method(scores),
        paragraph=paragraph(scores),
        ranked=ranked,
        more=len(groups) - len(scales),
        ends=[(title, rows[::-1][:ENDS], rows[:ENDS]) for title, rows in scales],
        excluded=scores.exclusions["reason"].value_counts(),
        raters=None
        if scores.raters is None
        else scores.raters.head(MOST_RATERS + scores.raters["flagged"].sum()),
    )
