"""On simulated studies: how often intervals hold the truth, and which raters are left out.

python benchmarks/intervals.py [ratings] [best-worst] [raters]
"""

import sys
from itertools import product

import numpy as np
import pandas as pd
from common import show
from scipy.stats import norm

from optseg.stats import best_worst, raters, ratings

SCALES = {"Likert": (1, 7), "slider": (0, 100)}


def by_thirds(runs: list[tuple[np.ndarray, ratings.Estimates, np.ndarray]]) -> dict[str, float]:
    """Of runs with the truth, its estimates, and how far raters truly disagree on each item."""
    covered = [
        ((found.low <= truth) & (truth <= found.high))[np.argsort(disagreement)]
        for truth, found, disagreement in runs
    ]
    thirds = np.array_split(np.mean(covered, axis=0), 3)
    return dict(zip(["agreed", "middling", "disputed"], map(np.mean, thirds), strict=True))


def rating_study(rng, ends, n_items, n_raters, per_item, bias_sd=0.6, centre=0.0):
    """Items' SDs vary sixfold. The truth is the mean of what all people would answer."""
    mean, sd = rng.normal(centre, 1.2, n_items), np.exp(rng.uniform(-1.1, 0.7, n_items))
    item = np.repeat(np.arange(n_items), per_item)
    rater = rng.random((n_items, n_raters)).argsort(axis=1)[:, :per_item].ravel()

    def answered(felt):
        return np.rint(ends[0] + np.clip(0.5 + felt / 6, 0, 1) * (ends[1] - ends[0]))

    values = answered(rng.normal(mean[item], sd[item]) + rng.normal(0, bias_sd, n_raters)[rater])
    everyone = norm.ppf((np.arange(999) + 0.5) / 999)[:, None]
    population = answered(mean + everyone * np.hypot(sd, bias_sd))
    rater = np.unique(rater, return_inverse=True)[1]
    return (
        population.mean(axis=0),
        ratings.bias_corrected_means(item, rater, values, ends),
        population.std(axis=0),
    )


def choice_study(rng, n_items, n_raters, repeats, taste_sd):
    """Each rater has a taste of their own. The truth is the fit to 100 times as many raters."""
    mean, sd = rng.normal(0, 1, n_items), taste_sd * rng.uniform(0.3, 1.7, n_items)

    def choices(n_raters, repeats):
        shown = rng.random((n_raters * repeats, n_items)).argsort(axis=1).reshape(-1, 4)
        rater = np.repeat(np.arange(n_raters), repeats * n_items // 4)
        felt = rng.normal(mean, sd, (n_raters, n_items))[rater[:, None], shown]
        order = np.argsort(-felt - rng.gumbel(size=shown.shape), axis=1)
        return np.take_along_axis(shown, order, axis=1), n_items, rater

    truth = best_worst.fit_scores(*choices(100 * n_raters, 1)[:2]).score
    return [(truth, best_worst.fit_scores(*choices(n_raters, repeats)), sd) for _ in range(8)]


def panel(rng, kinds, n_items, per_rater, noise):
    """Likert ratings by honest, random, reversed and other-minded raters, who differ in care."""
    views = {"honest": (truth := rng.normal(size=n_items)), "reversed": -truth}
    views["other"] = rng.normal(size=n_items)
    rows = []
    for rater, kind in enumerate(kinds):
        items = rng.permutation(n_items)[:per_rater]
        felt = rng.normal(views.get(kind, truth)[items], noise * rng.lognormal(0, 0.25))
        values = np.clip(np.rint(4 + rng.normal(0, 0.5) + rng.uniform(0.7, 1.4) * felt), 1, 7)
        values = rng.integers(1, 8, per_rater) if kind == "random" else values
        rows.append(np.column_stack([np.full(per_rater, rater), items, values]))
    rater, item, values = np.concatenate(rows).T
    answers = raters.Answers.from_values(rater.astype(int), item.astype(int), values)
    return pd.DataFrame(raters.judge_raters(answers)._asdict())


def screening(rng, counts, *design):
    kinds = np.repeat(list(counts), list(counts.values()))
    runs = [panel(rng, kinds, *design) for _ in range(max(20, 3000 // len(kinds)))]
    flagged, verdict = (
        np.array([run[column] for run in runs]) for column in ("flagged", "verdict")
    )
    row = {"raters": ", ".join(f"{count} {kind}" for kind, count in counts.items())}
    row |= dict(zip(["items", "each rates", "noise"], design, strict=True))
    row["sincere, lost"] = flagged[:, kinds != "random"].mean()
    row["honest, called a group"] = ((verdict != "") & ~flagged)[:, kinds == "honest"].mean()
    for kind, name in [
        ("random", raters.AGREES_WITH_NO_ONE),
        ("reversed", raters.REVERSED_SCALE),
        ("other", raters.THINKS_OTHERWISE),
    ]:
        row[f"{kind}, named"] = (
            (verdict[:, kinds == kind] == name).mean() if kind in counts else np.nan
        )
    return row


if __name__ == "__main__":
    rng, parts = np.random.default_rng(1), sys.argv[1:] or ["ratings", "best-worst", "raters"]
    if "ratings" in parts:
        cases = product(SCALES, [(30, 6), (60, 12), (20, 20), (100, 40)], [0.0, 0.6], [0.0, 1.5])
        show("Ratings: coverage in thirds of 120 items, over 60 studies", [
            dict(zip(["scale", "raters", "per item", "bias", "centre"], [name, *case], strict=True))
            | by_thirds([rating_study(rng, SCALES[name], 120, *case) for _ in range(60)])
            for name, *case in ((name, *sizes, *rest) for name, sizes, *rest in cases)
        ])  # fmt: skip
    if "best-worst" in parts:
        show("Best-worst: coverage in thirds of 40 items, over 64 studies", [
            {"raters": n, "times each sees an item": repeats, "taste SD": sd}
            | by_thirds([run for _ in range(8) for run in choice_study(rng, 40, n, repeats, sd)])
            for n, repeats, sd in product([10, 30], [1, 3, 8], [0.0, 1.0])
        ])  # fmt: skip
    if "raters" in parts:
        panels = [{"honest": 60}, {"honest": 12}, {"honest": 44, "random": 16}]
        panels += [{"honest": 50, "reversed": 10}, {"honest": 45, "other": 15}]
        panels += [{"honest": 35, "other": 25}, {"honest": 40, "other": 12, "random": 8}]
        designs = [(80, 80, 0.8), (200, 60, 1.0), (20, 20, 1.0), (100, 100, 3.0)]
        show("Raters", [screening(rng, counts, *design) for design in designs for counts in panels])
