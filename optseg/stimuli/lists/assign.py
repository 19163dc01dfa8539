"""Put the candidates into lists, by the method and objective that were asked for."""

from dataclasses import replace

import numpy as np
import pandas as pd

from optseg.core.errors import OptsegError
from optseg.core.progress import Progress, part
from optseg.core.spelling import option
from optseg.engine import greedy, objectives
from optseg.engine.columns import (
    WITHIN_LEVEL,
    Block,
    assemble,
    extreme_blocks,
    feature_block,
    feature_blocks,
    log_block,
    z_scores,
)
from optseg.engine.enough import Enough, WithinLevels, close_enough
from optseg.engine.meaning import even_out_cosines, meaning_blocks
from optseg.engine.problem import Problem
from optseg.engine.span import even_weights, span_blocks
from optseg.engine.tails import tail_of
from optseg.stimuli.lists.pool import Pool
from optseg.stimuli.lists.spec import ListsSpec


def numeric_features(pool: Pool) -> tuple[np.ndarray, np.ndarray]:
    """The matched features that are numbers, as items x features, and their weights."""
    names = [name for name in pool.weights if pool.values(name).dtype == float]
    features = np.array([pool.values(name) for name in names]).reshape(len(names), len(pool.rows))
    return features.T, np.array([pool.weights[name] for name in names])


def standardised(pool: Pool) -> np.ndarray:
    """Items x features, in which squared distances honour the weights."""
    features, weights = numeric_features(pool)
    z = np.array([z_scores(column) for column in features.T]).reshape(features.T.shape)
    return z.T * np.sqrt(weights)


def assign(
    pool: Pool,
    spec: ListsSpec,
    problem: Problem,
    used: np.ndarray,
    rng: np.random.Generator,
    progress: Progress,
) -> np.ndarray:
    """Labels for `problem`, whose items are the candidates numbered in `used`."""
    objective, effort = spec.objective, spec.effort
    directions = pool.directions()
    directions = None if directions is None else np.nan_to_num(directions)
    if spec.method == "random":
        return objectives.random_lists(problem, rng)
    if spec.method == "greedy":
        return _greedy(pool, problem, directions, rng, progress)
    if objective in objectives.ON_DISTANCES:
        objectives.check_pairwise(problem.n_items, objective)
        points = standardised(pool)
        if directions is not None:
            points = np.column_stack([points, directions * np.sqrt(pool.meaning_weight)])
        distances = objectives.distance_table(points[used])
        return objectives.spread_out(problem, distances, objective, effort, rng, progress)

    selecting = problem.n_chosen < problem.n_items
    blocks = [] if directions is None else meaning_blocks(directions, pool.meaning_weight)
    features, weights = numeric_features(pool)
    blocks += feature_blocks(features, weights, objective, problem.cell_sizes, selecting)
    blocks += _factor_blocks(pool, objective, problem.cell_sizes)
    typical = np.ones(len(pool.rows))
    if pool.span is not None:
        spanned = pool.values(pool.span).to_numpy()
        typical = even_weights(spanned, problem.n_chosen)
        blocks += span_blocks(spanned, typical, _regressors(pool))
    columns = assemble(blocks, pool.conditions(), typical if selecting else None).of(used)
    judge = None
    if selecting and objective == "distribution" and len(weights) and pool.span is None:
        judge = objectives.worst_gaps_judge(problem, features[used], weights)
    # Meaning and a span have no gaps of these kinds, and so get the whole search.
    may_stop = objective == "distribution" and directions is None and pool.span is None
    may_stop &= not spec.rematch  # it spends the search on making fewer changes
    is_enough = _enough(pool, problem, used, effort) if may_stop else None
    first = part(progress, 0, 1 if directions is None else 0.8)
    labels = objectives.match_columns(
        problem, columns, features[used], objective, effort, rng, first, judge, is_enough
    )
    if directions is None:
        return labels
    last = part(progress, 0.8, 1)
    steps = effort * objectives.column_steps(problem, columns, objective) / 4
    weight = pool.meaning_weight
    return even_out_cosines(problem, columns, labels, directions[used], weight, steps, rng, last)


def _enough(pool: Pool, problem: Problem, used: np.ndarray, effort: float) -> Enough:
    features, weights = numeric_features(pool)
    factors = [
        WithinLevels(pool.values(factor.feature).to_numpy()[used], levels)
        for factor, levels in zip(pool.factors, pool.level_table.T, strict=True)
        if factor.is_numeric
    ]
    return close_enough(problem, features[used], max(1, effort) * np.maximum(1, weights), factors)


def _factor_blocks(pool: Pool, objective: str, sizes: np.ndarray) -> list[Block]:
    """A numeric factor is matched among the cells that share its level."""
    blocks: list[Block] = []
    condition = pool.conditions()
    for factor, levels in zip(pool.factors, pool.level_table.T, strict=True):
        if not factor.is_numeric:
            continue
        values = pool.values(factor.feature).to_numpy()
        parts = []
        for level in range(len(factor.levels)):
            inside = levels[condition] == level
            cells = sizes.reshape(len(levels), -1)[levels == level].ravel()
            own, tail = np.where(inside, values, np.nan), None
            if objective == "distribution" and len(cells) > 1:
                tail = tail_of(own, cells)
            parts.append(feature_block(own, objective, 1, WITHIN_LEVEL, tail))
            if tail:
                more = [log_block(own, WITHIN_LEVEL.mean), *extreme_blocks(own, tail)]
                blocks += [replace(block, group=levels) for block in more]
        # No two levels are ever compared, so they can share their columns.
        widest = max(parts, key=lambda block: len(block.weights))
        for block in parts:
            if block is not widest:
                widest.values[:, : len(block.weights)] += block.values
        blocks.append(Block(widest.values, widest.weights, levels))
    return blocks


def _regressors(pool: Pool) -> list[np.ndarray]:
    """The matched features as a regression would code them."""
    tables = [pd.get_dummies(pool.values(name).to_frame()) for name in pool.weights]
    return [table[column].to_numpy(float) for table in tables for column in table.columns[:12]]


def _greedy(
    pool: Pool,
    problem: Problem,
    directions: np.ndarray | None,
    rng: np.random.Generator,
    progress: Progress,
) -> np.ndarray:
    features, weights = numeric_features(pool)
    if problem.categories:
        raise OptsegError(
            f"{option('method', 'greedy')} cannot balance categories or missing values. "
            "The default method can."
        )
    if not 2 <= problem.n_items <= greedy.MOST_ITEMS:
        raise OptsegError(
            f"{option('method', 'greedy')} takes 2 to {greedy.MOST_ITEMS:,} candidates, and there "
            f"are {problem.n_items:,}. The default method has no such limit."
        )
    if problem.allowances:  # it cannot move an item, so the approved ones get lists at random
        placed = objectives.random_lists(problem, rng)
        problem = replace(problem, fixed=np.where(problem.needed | problem.held, placed, -1))
    distances = greedy.summed_distances(features, weights, directions, pool.meaning_weight)
    return greedy.greedy(problem, distances, rng, progress)
