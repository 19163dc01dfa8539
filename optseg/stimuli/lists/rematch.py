"""Match earlier lists on a changed design, with few new items and then with few moves."""

from collections.abc import Callable
from dataclasses import replace
from itertools import count

import numpy as np
import pandas as pd

from optseg.core.progress import Progress, part
from optseg.engine.problem import UNCHOSEN, Allowance, Problem
from optseg.engine.start import nearest_start
from optseg.stimuli.lists import shortfalls
from optseg.stimuli.lists.assign import assign
from optseg.stimuli.lists.balance import GAPS, balance_table
from optseg.stimuli.lists.pool import MEANING, Pool
from optseg.stimuli.lists.result import comparison_of
from optseg.stimuli.lists.spec import ListsSpec

# Up to this share of new items is spent on a close match. More are spent only to avoid a warning.
USUAL_SHARE = 0.1
# By how much each gap of a close match may exceed that of fresh lists. The gaps in counts, KS and
# share, get at least one item. "region" is the distance between the lists' mean vectors.
MARGINS = {
    "mean_gap": 0.02, "sd_gap": 0.04, "ks_gap": 0.05, "share": 0.0, "span_correlation": 0.02,
    "cosine": 0.002, "region": 0.02,
}  # fmt: skip
WARNED = {
    "mean_gap": shortfalls.LARGE_MEAN_GAP,
    "sd_gap": shortfalls.LARGE_SD_GAP,
    "ks_gap": shortfalls.LARGE_KS_GAP,
    "share": shortfalls.LARGE_SHARE,
    "span_correlation": shortfalls.LARGE_SPAN_CORRELATION,
    "cosine": 0.01,
    "region": np.inf,
}
UNAIMED = {"distribution": [], "kplus": ["ks_gap"]}  # the other objectives match means at most
# Each try's share of the usual search, and about how many tries there are.
EFFORT, TRIES = 0.4, 12
# Before more than the usual share is spent, the features that fall short get this much more weight.
STRESS, STRESSED_TRIES = 3, 4


def choose(
    pool: Pool,
    spec: ListsSpec,
    problem: Problem,
    used: np.ndarray,
    rng: np.random.Generator,
    progress: Progress,
    copies: int = 0,
) -> np.ndarray:
    """As `assign`, but near the earlier lists if there are any. `used` ends in `copies`."""
    if not spec.rematch:
        return assign(pool, spec, problem, used, rng, progress)
    earlier = pool.earlier.reindex(pool.rows, fill_value=UNCHOSEN).to_numpy()[used]
    originals, start = np.arange(len(used) - copies), np.full(len(used), UNCHOSEN)
    start[originals] = nearest_start(problem.of(originals), earlier[originals], rng)
    if spec.method != "optimise":
        return start
    elsewhere = (earlier[:, None] >= 0) & (earlier[:, None] != np.arange(spec.n_lists))
    new = Allowance("new", np.outer(earlier < 0, np.ones(spec.n_lists, np.int8)), 0)
    moved = Allowance("moved", elsewhere.astype(np.int8), 0)
    turns, weights = count(), dict(pool.weights)

    def attempt(effort: float, *limits: Allowance) -> np.ndarray:
        turn = next(turns)
        stretch = part(progress, *(1 - (1 - 2 / TRIES) ** at for at in (turn, turn + 1)))
        limited = replace(problem, allowances=[*problem.allowances, *limits], start=start)
        shorter = spec.but(effort=spec.effort * effort)
        return assign(replace(pool, weights=weights), shorter, limited, used, rng, stretch)

    def gaps(labels: np.ndarray) -> pd.Series:
        whole = np.full(len(pool.rows), UNCHOSEN)
        whole[used[labels >= 0]] = labels[labels >= 0]
        return _gaps(pool, spec, whole)

    def within(limits: pd.Series) -> Callable[[np.ndarray], bool]:
        return lambda labels: not (gaps(labels) > limits + 1e-6).any()

    def with_new(most: int) -> np.ndarray:
        return attempt(EFFORT, replace(new, most=most))

    fresh = attempt(1)
    margins = _margins(found := gaps(fresh), int(problem.cell_sizes.min()))
    limits = found + margins
    unwarned = np.maximum(limits, [WARNED[kind] for kind, _ in limits.index])
    if within(limits)(start):
        return start
    least = new.spent(start)
    usual = max(least, int(USUAL_SHARE * problem.n_chosen))
    best = fresh if new.spent(fresh) <= least else with_new(usual)
    for _ in range(STRESSED_TRIES):
        if not (short := {name for _, name in limits.index[gaps(best) > unwarned]} & set(weights)):
            break
        weights |= {name: STRESS * weights[name] for name in short}
        best = with_new(usual)
    if within(limits)(best):
        best = _fewest(new, least, best, with_new, within(limits))
    else:
        if not within(unwarned)(best):
            weights |= pool.weights
            best = _fewest(new, usual + 1, fresh, with_new, within(unwarned))
        limits = np.minimum(unwarned, np.maximum(limits, gaps(best) + margins / 2))

    def with_moves(most: int) -> np.ndarray:
        return attempt(EFFORT, replace(new, most=new.spent(best)), replace(moved, most=most))

    return _fewest(moved, moved.spent(start), best, with_moves, within(limits))


def _fewest(
    allowance: Allowance,
    least: int,
    best: np.ndarray,
    attempt: Callable[[int], np.ndarray],
    is_good: Callable[[np.ndarray], bool],
) -> np.ndarray:
    """Bisect for the good labels that spend least. `best` is good, and `least` may be too."""
    while least < (most := allowance.spent(best)):
        # The answer is usually far nearer to the low end.
        middle = min((least + most - 1) // 2, int(np.sqrt((least + 1) * most)))
        if is_good(tried := attempt(middle)):
            best = tried
        else:
            least = middle + 1
    return best


def _gaps(pool: Pool, spec: ListsSpec, labels: np.ndarray) -> pd.Series:
    """Every gap that the search aims at, by its kind and its feature."""
    comparison = comparison_of(pool, spec, labels)
    aimed = [gap for gap in GAPS if gap not in UNAIMED.get(spec.objective, GAPS[1:])]
    found = {("share", name): 0.0 for name in comparison.values}
    for row in balance_table(comparison).to_dict("records"):
        name = row["feature"]
        if row["category"]:
            found["share", name] = max(found["share", name], row["difference"])
        elif row["role"] == MEANING:
            found["cosine", name] = row["difference"]
        else:
            found |= {
                (gap, name): abs(row[gap]) for gap in row if gap in [*aimed, "span_correlation"]
            }
    if (directions := comparison.directions) is not None:
        centres = np.array([np.nan_to_num(directions[m]).mean(0) for m in comparison.members()])
        found["region", MEANING] = np.linalg.norm(centres - centres.mean(0), axis=1).max()
    return pd.Series(found)


def _margins(gaps: pd.Series, smallest: int) -> pd.Series:
    """Where even fresh lists are far apart, their gaps vary by more from run to run."""
    counted = {"ks_gap": 1 / smallest, "share": 1 / smallest}
    fixed = [max(MARGINS[kind], counted.get(kind, 0)) for kind, _ in gaps.index]
    return np.maximum(0.2 * gaps, fixed)
