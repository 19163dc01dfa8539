"""Splitting the targets into lists that are matched within each cell of the design."""

from dataclasses import replace

import numpy as np
import pandas as pd

from optseg.core.errors import counted
from optseg.core.progress import compile_notice, progress_bar
from optseg.engine.annealing.start import nearest_start
from optseg.engine.gaps import sample_sd
from optseg.engine.loss.columns import SPLITTING_COSTS, assemble_columns, feature_block
from optseg.engine.methods import matching
from optseg.engine.problem import Problem
from optseg.files.report.decimals import decimals_for
from optseg.files.tables import Table
from optseg.files.tables.names import in_natural_order
from optseg.stimuli.letters import packed_lower_case
from optseg.stimuli.levels import item_levels
from optseg.stimuli.primes.pool import PrimePool
from optseg.stimuli.primes.targets import Targets

_SEARCH_EFFORT = 0.05  # Lists of one cell are short, and a longer search finds no better ones.


def assign_lists(
    pool: PrimePool, features: pd.DataFrame, previous: Table | None
) -> tuple[pd.Series, list[str]]:
    """Return the list, from 1, of each target that has a row in `features`, and notes on that.

    There is a list for each kind of prime. The user's own lists stay if they fit, and else those
    of the `previous` primes. Otherwise the targets are split anew, matched on `features`.
    """
    targets = pool.targets
    rows = features.index
    n_lists = len(pool.spec.kinds)
    cells = targets.cells[rows]
    earlier_lists = pd.Series(np.nan, rows)
    if previous is not None:
        earlier_lists = _earlier_values(previous, "list", targets)[rows].astype(float)
    categories = [targets.is_word[rows], targets.conditions[rows]]
    notes = []
    if column := targets.table.find_column("list"):
        user_lists = item_levels(targets.table, column).values[rows]
        if _can_be_rotated(user_lists, cells, n_lists) and not pool.spec.match:
            lists = _number_lists(user_lists)
            is_unchanged = (earlier_lists.isna() | (earlier_lists == lists)).all()
            if previous is None or is_unchanged or _has_user_regrouped(previous, targets, column):
                note = f"The targets were in {counted(n_lists, 'list')} already, and stay in those."
                return lists, [note] if n_lists > 1 else []
        if user_lists.nunique() > 1:
            categories.append(user_lists)
            notes.append(
                f"The targets' {user_lists.nunique()} lists are pooled, and split into {n_lists} "
                "that are matched and even within each cell."
            )
    if previous is not None and earlier_lists.notna().all():
        are_same_targets = len(rows) == previous.text("target").nunique()
        if are_same_targets or _can_be_rotated(earlier_lists, cells, n_lists):
            return earlier_lists.astype(int), []
    rng = pool.rng_for("lists")
    lists = _split_into_matched_lists(features, cells, categories, n_lists, rng, earlier_lists)
    return lists, notes


def _earlier_values(previous: Table, column: str, targets: Targets) -> pd.Series:
    """Return what a column of the earlier primes holds for each target, or NaN for a new one."""
    forms = [packed_lower_case(text, targets.items.language) for text in previous.text("target")]
    return targets.forms.map(dict(zip(forms, previous.text(column), strict=True)))


def _has_user_regrouped(previous: Table, targets: Targets, column: str) -> bool:
    """Return whether the user has moved targets between their lists since the earlier primes."""
    earlier_column = previous.find_column(f"{column}_original") or "list"
    earlier_lists = _earlier_values(previous, earlier_column, targets).dropna()
    return bool((earlier_lists != targets.table.text(column)[earlier_lists.index]).any())


def _can_be_rotated(lists: pd.Series, cells: pd.Series, n_lists: int) -> bool:
    """Return whether the targets are in `n_lists` lists, whose sizes in a cell differ by 1 or 0."""
    if lists.isna().any() or lists.nunique() != n_lists:
        return False
    sizes = pd.crosstab(cells, lists)
    return bool((sizes.max(axis=1) - sizes.min(axis=1)).max() <= 1)


def _number_lists(lists: pd.Series) -> pd.Series:
    """Return the lists' names as numbers from 1, in their natural order."""
    names = in_natural_order(lists.unique())
    return lists.map({name: number for number, name in enumerate(names, 1)})


def _split_into_matched_lists(
    features: pd.DataFrame,
    cells: pd.Series,
    categories: list[pd.Series],
    n_lists: int,
    rng: np.random.Generator,
    earlier_lists: pd.Series,
) -> pd.Series:
    """Return each target's list, from 1, so that within a cell the lists are alike in `features`.

    `categories` are spread evenly, like the features of text. `earlier_lists` has each target's
    earlier list, or NaN. As few move as leaves the lists even.
    """
    cell_numbers = pd.factorize(cells)[0]
    numeric = features.select_dtypes("number").astype(float)
    categorical = [*categories, *(features[name] for name in features if name not in numeric)]
    category_codes = [pd.factorize(values, use_na_sentinel=False)[0] for values in categorical]
    varying_codes = [codes for codes in category_codes if codes.any()]
    problem = Problem(cell_numbers, n_lists, categories=varying_codes)
    # Each is taken from its cell's mean, so that a contrast between cells counts as much as any
    # other feature.
    deviations = (numeric - numeric.groupby(cell_numbers).transform("mean")).to_numpy()
    deviations = deviations[:, [sample_sd(values) > 1e-9 for values in deviations.T]]
    with compile_notice(), progress_bar("Matching") as progress:
        if earlier_lists.notna().any():
            earlier = earlier_lists.fillna(0).to_numpy(np.int64) - 1  # from 0, and -1 if new
            start = nearest_start(problem, earlier, rng)
            problem = replace(problem, fixed=np.where(start == earlier, earlier, -1), start=start)
            if (start != earlier).sum() < 2:  # Then there is nothing to swap.
                return pd.Series(start + 1, cells.index)
        if n_lists == 1 or not deviations.size:
            return pd.Series(matching.random_lists(problem, rng) + 1, cells.index)
        # With each cell as its own group, no list is compared with one of another cell.
        groups = np.arange(problem.n_conditions)
        blocks = [
            replace(feature_block(values, "distribution", 1, SPLITTING_COSTS), group=groups)
            for values in deviations.T
        ]
        columns = assemble_columns(blocks, cell_numbers, None)
        lists = matching.match_columns(
            problem, columns, deviations, "distribution", _SEARCH_EFFORT, rng, progress
        )
    return pd.Series(lists + 1, cells.index)


def list_balance_table(features: pd.DataFrame, cells: pd.Series, lists: pd.Series) -> pd.DataFrame:
    """Return each list's mean, and their range in SDs of all targets, for each cell and feature."""
    list_numbers = range(1, lists.max() + 1)
    numeric = features.select_dtypes("number").astype(float)
    rows = []
    for cell, cell_features in numeric.groupby(cells, sort=False):
        for name, values in cell_features.dropna(axis=1, how="all").items():
            means = values.groupby(lists).mean().reindex(list_numbers)
            sd = sample_sd(features[name].to_numpy(float)) or 1
            gap = (means.max() - means.min()) / sd
            decimals = max(4, decimals_for(features[name]) + 2)
            rows.append((cell, name, len(values), *means.round(decimals), round(gap, 4)))
    columns = ["cell", "feature", "n", *(f"mean_{number}" for number in list_numbers), "gap"]
    return pd.DataFrame(rows, columns=columns)
