"""Put the candidates into lists, by the method and objective that were asked for."""

from dataclasses import replace

import numpy as np
import pandas as pd

from optseg.core.errors import OptsegError
from optseg.core.option_names import option
from optseg.core.progress import Progress, partial_progress
from optseg.engine.annealing.start import random_lists
from optseg.engine.loss.columns import (
    WITHIN_LEVEL_COSTS,
    Block,
    assemble_columns,
    extreme_item_blocks,
    feature_block,
    feature_blocks,
    log_block,
)
from optseg.engine.loss.long_tails import find_long_tail
from optseg.engine.loss.span import even_coverage_weights, span_blocks
from optseg.engine.methods.distances import (
    DISTANCE_OBJECTIVES,
    distance_table,
    maximise_distances,
    refuse_too_many_pairs,
)
from optseg.engine.methods.early_stopping import StoppingRule, WithinLevels, make_stopping_rule
from optseg.engine.methods.greedy import MAX_GREEDY_ITEMS, assign_greedily, make_distance_function
from optseg.engine.methods.matching import default_steps, match_columns, worst_gaps_scorer
from optseg.engine.methods.meaning import even_out_cosines, meaning_blocks
from optseg.engine.problem import Columns, Problem
from optseg.stimuli.lists.candidates.pool import Pool
from optseg.stimuli.lists.spec import ListsSpec

_MAX_DUMMIES_PER_FEATURE = 12


def assign_to_lists(
    pool: Pool,
    spec: ListsSpec,
    problem: Problem,
    positions: np.ndarray,
    rng: np.random.Generator,
    progress: Progress,
) -> np.ndarray:
    """Return the list of each item of `problem`, or -1, by the spec's method and objective.

    `positions` says which of the pool's candidates each item of the problem is.
    """
    unit_vectors = pool.unit_vectors()
    if unit_vectors is not None:
        unit_vectors = np.nan_to_num(unit_vectors)
    if spec.method == "random":
        return random_lists(problem, rng)
    if spec.method == "greedy":
        return _assign_by_greedy_method(pool, problem, unit_vectors, rng, progress)
    if spec.objective in DISTANCE_OBJECTIVES:
        refuse_too_many_pairs(problem.n_items, spec.objective)
        points = pool.weighted_z_scores()
        if unit_vectors is not None:
            points = np.column_stack([points, unit_vectors * np.sqrt(pool.meaning_weight)])
        distances = distance_table(points[positions])
        return maximise_distances(problem, distances, spec.objective, spec.effort, rng, progress)
    return _assign_by_matching(pool, spec, problem, positions, unit_vectors, rng, progress)


def _assign_by_matching(
    pool: Pool,
    spec: ListsSpec,
    problem: Problem,
    positions: np.ndarray,
    unit_vectors: np.ndarray | None,
    rng: np.random.Generator,
    progress: Progress,
) -> np.ndarray:
    """Return each item's list, or -1, under the objective distribution, kplus or variance.

    The problem's items are the pool's candidates at the indices `positions`. `unit_vectors` are
    their word vectors, if meaning is to be matched too.
    """
    objective = spec.objective
    columns = _columns_to_match(pool, problem, objective, unit_vectors).subset(positions)
    features, weights = pool.numeric_features()
    features = features[positions]
    scorer = None
    may_stop = None
    # Meaning and a span have no gaps of the usual kinds, and so get the whole search. So does a
    # rematch, which spends the search on making fewer changes.
    if objective == "distribution" and pool.span is None:
        if problem.n_chosen < problem.n_items and len(weights):
            scorer = worst_gaps_scorer(problem, features, weights)
        if unit_vectors is None and not spec.rematch:
            may_stop = _stopping_rule(pool, problem, positions, spec.effort)
    first_progress = partial_progress(progress, 0, 1 if unit_vectors is None else 0.8)
    labels = match_columns(
        problem, columns, features, objective, spec.effort, rng, first_progress, scorer, may_stop
    )
    if unit_vectors is None:
        return labels
    return even_out_cosines(
        problem,
        columns,
        labels,
        unit_vectors[positions],
        weight=pool.meaning_weight,
        steps=spec.effort * default_steps(problem, columns, objective) / 4,
        rng=rng,
        progress=partial_progress(progress, 0.8, 1),
    )


def _columns_to_match(
    pool: Pool, problem: Problem, objective: str, unit_vectors: np.ndarray | None
) -> Columns:
    """Return the search's objective for all candidates: meaning, features, contrasts and span."""
    is_selecting = problem.n_chosen < problem.n_items
    blocks = [] if unit_vectors is None else meaning_blocks(unit_vectors, pool.meaning_weight)
    features, weights = pool.numeric_features()
    blocks += feature_blocks(features, weights, objective, problem.cell_sizes, is_selecting)
    blocks += _contrast_blocks(pool, objective, problem.cell_sizes)
    pool_weights = np.ones(len(pool.rows))
    if pool.span is not None:
        span_values = pool.values(pool.span).to_numpy()
        pool_weights = even_coverage_weights(span_values, problem.n_chosen)
        blocks += span_blocks(span_values, pool_weights, _regressors(pool))
    return assemble_columns(blocks, pool.conditions(), pool_weights if is_selecting else None)


def _stopping_rule(
    pool: Pool, problem: Problem, positions: np.ndarray, effort: float
) -> StoppingRule:
    """Return the test of whether a search may stop. More effort or weight makes it stricter."""
    features, weights = pool.numeric_features()
    factors = [
        WithinLevels(pool.values(factor.feature).to_numpy()[positions], levels)
        for factor, levels in pool.factors_with_levels()
        if factor.is_numeric
    ]
    strictness = max(1, effort) * np.maximum(1, weights)
    return make_stopping_rule(problem, features[positions], strictness, factors)


def _contrast_blocks(pool: Pool, objective: str, cell_sizes: np.ndarray) -> list[Block]:
    """Return the blocks that match each numeric contrast among the cells that share a level."""
    blocks: list[Block] = []
    condition = pool.conditions()
    for factor, levels in pool.factors_with_levels():
        if not factor.is_numeric:
            continue
        all_values = pool.values(factor.feature).to_numpy()
        level_blocks = []
        for level in range(len(factor.levels)):
            values = np.where(levels[condition] == level, all_values, np.nan)
            sizes = cell_sizes.reshape(len(levels), -1)[levels == level].ravel()
            tail = None
            if objective == "distribution" and len(sizes) > 1:
                tail = find_long_tail(values, sizes)
            level_blocks.append(feature_block(values, objective, 1, WITHIN_LEVEL_COSTS, tail))
            if tail:
                tail_blocks = [log_block(values, WITHIN_LEVEL_COSTS.mean)]
                tail_blocks += extreme_item_blocks(values, tail)
                blocks += [replace(block, group=levels) for block in tail_blocks]
        # No two levels are ever compared, so they can share their columns.
        widest = max(level_blocks, key=lambda block: len(block.weights))
        for block in level_blocks:
            if block is not widest:
                widest.values[:, : len(block.weights)] += block.values
        blocks.append(Block(widest.values, widest.weights, levels))
    return blocks


def _regressors(pool: Pool) -> list[np.ndarray]:
    """Return the matched features as a regression would code them, with dummies for categories."""
    regressors = []
    for name in pool.weights:
        coded = pd.get_dummies(pool.values(name).to_frame())
        columns = coded.columns[:_MAX_DUMMIES_PER_FEATURE]
        regressors += [coded[column].to_numpy(float) for column in columns]
    return regressors


def _assign_by_greedy_method(
    pool: Pool,
    problem: Problem,
    unit_vectors: np.ndarray | None,
    rng: np.random.Generator,
    progress: Progress,
) -> np.ndarray:
    """Return each candidate's list, or -1, by the greedy method. Refuse what that cannot do."""
    if problem.categories:
        raise OptsegError(
            f"{option('method', 'greedy')} cannot balance categories or missing values. "
            "The default method can."
        )
    if not 2 <= problem.n_items <= MAX_GREEDY_ITEMS:
        raise OptsegError(
            f"{option('method', 'greedy')} takes 2 to {MAX_GREEDY_ITEMS:,} candidates, and there "
            f"are {problem.n_items:,}. The default method has no such limit."
        )
    if problem.allowances:
        # This method cannot move an item, so the approved ones get lists at random.
        random_labels = random_lists(problem, rng)
        is_required = problem.must_be_chosen | problem.is_fixed
        problem = replace(problem, fixed=np.where(is_required, random_labels, -1))
    features, weights = pool.numeric_features()
    distances_from = make_distance_function(features, weights, unit_vectors, pool.meaning_weight)
    return assign_greedily(problem, distances_from, rng, progress)
