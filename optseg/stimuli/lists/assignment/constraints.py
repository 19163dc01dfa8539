"""The sizes and constraints of a design, turned into the engine's problem."""

import numpy as np
import pandas as pd
import scipy

from optseg.core.errors import OptsegError, listing, only_counted
from optseg.core.option_names import option
from optseg.engine.problem import Allowance, Conflict, Problem
from optseg.stimuli.lists.candidates.approved import refuse_approved_non_candidates
from optseg.stimuli.lists.candidates.inputs import Inputs
from optseg.stimuli.lists.candidates.pool import Pool, UnfillableLists, format_steps
from optseg.stimuli.lists.candidates.sound_alikes import sound_conflict, sound_distance_limit
from optseg.stimuli.lists.candidates.strongest_cues import cue_conflict
from optseg.stimuli.lists.spec import ListsSpec

UNIQUE_STEM_RULE = "the rule that no two words share a stem"


def earlier_lists(pool: Pool, spec: ListsSpec, inputs: Inputs) -> pd.Series:
    """Return, by row, the list (from 0) of each item of the earlier lists that was not rejected."""
    table = inputs.previous
    if table is None:
        return pd.Series([], dtype=np.int64)
    ids = pool.items.ids
    column = table.require_column("list")
    list_by_id = table.text(column).set_axis(table.text(table.require_column(pool.items.id)))
    list_by_id = list_by_id.drop(spec.rejected, errors="ignore")
    bad_ids = list_by_id.index[~list_by_id.index.isin(ids) | list_by_id.index.duplicated()]
    if len(bad_ids):
        raise OptsegError(f"{table.name} has items that are new or doubled: {listing(bad_ids)}.")
    return _parse_list_numbers(pool, spec, ids.map(list_by_id).dropna(), column)


def fixed_lists(pool: Pool, spec: ListsSpec) -> pd.Series:
    """Return, by row, the list (from 0) of each item that has one in the user's column `fixed`."""
    if spec.fixed is None:
        return pd.Series([], dtype=np.int64)
    column = pool.items.resolve(spec.fixed)
    texts = pool.items.values(column, as_text=True).dropna()
    is_rejected = pool.items.ids[texts.index].isin(spec.rejected)
    return _parse_list_numbers(pool, spec, texts[~is_rejected], column)


def _parse_list_numbers(pool: Pool, spec: ListsSpec, texts: pd.Series, column: str) -> pd.Series:
    """Turn the texts of `column`, by row, into lists counted from 0. Refuse any other text."""
    ids = pool.items.ids
    # A row that `where` left out may have a candidate's id.
    texts = texts[texts.index.isin(pool.rows) | ~ids[texts.index].isin(pool.ids)]
    numbers = pd.to_numeric(texts.astype(str).str.replace(",", "."), errors="coerce")
    is_invalid = ~numbers.isin(range(1, spec.n_lists + 1))
    if is_invalid.any():
        row = is_invalid.idxmax()
        raise OptsegError(
            f'"{column}" holds "{texts[row]}" for "{ids[row]}". It must be a list\'s number, from '
            f"1 to {spec.n_lists}, or be empty for an item that is free."
        )
    return numbers.astype(np.int64) - 1


def handle_missing_values(pool: Pool, spec: ListsSpec, fixed: pd.Series) -> None:
    """Drop the candidates that lack a value if there is a choice, and otherwise note them.

    A fixed item stays, with its `together` group. Another group goes whole if one member goes.
    """
    n_needed = sum(spec.sizes) * len(pool.condition_names)
    is_selecting = bool(spec.sizes) and (pool.is_built_in or n_needed < len(pool.rows))
    rows = pool.rows
    groupings = [_value_codes(pool, name) for name in spec.together]
    unit = merge_into_units([np.full(len(rows), -1), *groupings])
    is_fixed = np.isin(unit, unit[rows.isin(fixed.index)])
    for name, is_missing in pool.missing_values().items():
        if is_selecting:
            pool.drop_missing(name, pool.rows.isin(rows[is_missing & ~is_fixed]))
        elif is_missing.any():
            lacking = pool.items.describe_missing_values(name, rows[is_missing])
            pool.notes.append(f"{lacking} They stay, spread evenly over the lists.")
    is_kept = rows.isin(pool.rows)
    has_lost_a_member = np.isin(unit[is_kept], unit[~is_kept])
    if has_lost_a_member.any():
        requirement = f"a value of every feature for its whole {option('together')} group"
        pool.keep_only(~has_lost_a_member, requirement)


def refuse_required_non_candidates(pool: Pool, fixed: pd.Series) -> None:
    """Refuse fixed or approved items that the design's rules have removed from the candidates."""
    lost_rows = fixed.index.difference(pool.rows)
    if len(lost_rows):
        reason = pd.concat(pool.left_out)[lost_rows[0]]
        raise OptsegError(
            f'"{pool.items.ids[lost_rows[0]]}" is fixed in a list, but is not among the candidates '
            f"({reason}). Free it, or lift that limit."
        )
    refuse_approved_non_candidates(pool)


def refuse_too_few_candidates(pool: Pool, spec: ListsSpec) -> None:
    """Raise `UnfillableLists` if some condition has fewer candidates than its lists need."""
    counts = pool.condition_sizes()
    smallest = int(counts.argmin())
    n_candidates = counts[smallest]
    n_needed = sum(spec.sizes) or spec.n_lists
    if n_candidates >= n_needed:
        return
    requirements = [str(limit) for limit in pool.limits]
    for factor, level in zip(pool.factors, pool.level_table[smallest], strict=True):
        requirements.append(f"{factor.feature} {factor.levels[level]}")
    has_or_have = "has" if n_candidates == 1 else "have"
    qualify = f"{has_or_have} {listing(requirements)}" if requirements else "can be used"
    needed = "1 is needed" if n_needed == 1 else f"{n_needed:,} are needed"
    where = f' for condition "{pool.condition_names[smallest]}"' if pool.factors else ""
    cures = []
    if 0 < n_candidates < spec.n_lists and spec.previous is None:
        cures.append("ask for fewer lists")
    if any(factor.is_numeric for factor in (*pool.limits, *pool.factors)):
        cures.append("widen the range")
    elif pool.is_built_in:
        cures.append(f"widen the pool with {option('where')}")
    else:
        cures.append("add items")
    raise UnfillableLists(
        f"{only_counted(n_candidates, pool.noun).capitalize()} {qualify}, and {needed}{where}.",
        *cures,
        details=f"\n{format_steps(pool.steps)}",
    )


def _value_codes(pool: Pool, column: str) -> np.ndarray:
    """Return a code for each candidate, equal for equal values of a column, and -1 if empty."""
    return pd.factorize(pool.values(pool.items.resolve(column), as_text=True))[0]


def merge_into_units(groupings: list[np.ndarray]) -> np.ndarray:
    """Return a unit for each item, such that items joined by a chain of shared codes share one.

    Each grouping has a code for each item. A code of -1 joins nothing.
    """
    n_items = len(groupings[0])
    items = np.arange(n_items)
    if all((codes < 0).all() for codes in groupings):
        return items
    first_with_same_code = []
    for codes in groupings:
        _, first_items, code_index = np.unique(codes, return_index=True, return_inverse=True)
        first_with_same_code.append(np.where(codes < 0, items, first_items[code_index]))
    edges = np.tile(items, len(groupings)), np.concatenate(first_with_same_code)
    graph = scipy.sparse.coo_matrix((np.ones(len(edges[0])), edges), shape=(n_items, n_items))
    _, units = scipy.sparse.csgraph.connected_components(graph, directed=False)
    return units.astype(np.int64)


def build_problem(pool: Pool, spec: ListsSpec, fixed: pd.Series) -> Problem:
    """Return the sizes and all the hard rules of a design, for the engine.

    `fixed` has, by row, the list of each item that must stay in one.
    """
    is_approved = pool.ids.isin(pool.approved).to_numpy()
    conflicts = [_conflict(pool, "apart", rule, across_lists=False) for rule in spec.apart]
    conflicts += [_conflict(pool, "one_per", rule, across_lists=True) for rule in spec.one_per]
    if pool.is_built_in:
        conflicts.append(_word_family_conflict(pool, is_approved))
    if spec.associations is not None and spec.sizes:
        is_settled = pool.rows.isin([*fixed.index, *pool.earlier_lists.index]) | is_approved
        conflicts.append(cue_conflict(pool.items, pool.rows, is_settled))
    groupings = [_value_codes(pool, name) for name in spec.together]
    allowances = []
    if pool.approved:
        allowances.append(Allowance.requiring_items(option("keep"), is_approved, spec.n_lists))
    return Problem(
        condition=pool.conditions(),
        n_lists=spec.n_lists,
        sizes=np.array(spec.sizes) if spec.sizes else None,
        conflicts=conflicts,
        unit=merge_into_units(groupings) if groupings else None,
        fixed=fixed.reindex(pool.rows, fill_value=-1).to_numpy() if len(fixed) else None,
        categories=_categories_to_balance(pool),
        allowances=allowances,
    )


def _categories_to_balance(pool: Pool) -> list[np.ndarray]:
    """Return the codes to spread evenly: of each categorical feature, and of missing values."""
    categories = [
        pd.factorize(values, use_na_sentinel=False)[0]
        for values in map(pool.values, pool.weights)
        if values.dtype != float
    ]
    for name, is_missing in pool.missing_values().items():
        if is_missing.any() and (name == "vector" or pool.values(name).dtype == float):
            categories.append(is_missing.astype(np.int64))
    return categories


def _conflict(pool: Pool, option_name: str, rule: str, across_lists: bool) -> Conflict:
    """Return the conflict for one value of `apart` or `one_per`: a column, or a rule on sounds."""
    name = option(option_name, rule)
    max_distance = sound_distance_limit(pool, rule)
    if max_distance is not None:
        return sound_conflict(pool, name, rule, max_distance, across_lists)
    return Conflict(name, _value_codes(pool, rule), across_lists)


def _word_family_conflict(pool: Pool, is_approved: np.ndarray) -> Conflict:
    """Return the rule that no two chosen words share a stem.

    Two relatives may both be chosen if both are approved, or if both were in the earlier lists.
    """
    codes = _value_codes(pool, "stem")
    exempt_groups = [is_approved, pool.rows.isin(pool.earlier_lists.index)]
    shared_stems = [codes[group][pd.Index(codes[group]).duplicated()] for group in exempt_groups]
    relatives = np.flatnonzero(np.isin(codes, np.concatenate(shared_stems)) & (codes >= 0))
    if not len(relatives):
        return Conflict(UNIQUE_STEM_RULE, codes, across_lists=True)
    # A code allows no exceptions, so these families get a link for each pair that clashes.
    is_clash = (codes[relatives, None] == codes[relatives]) & ~np.eye(len(relatives), dtype=bool)
    for group in exempt_groups:
        is_clash &= ~np.outer(group[relatives], group[relatives])
    first, second = is_clash.nonzero()
    entries = np.ones(len(first), bool), (relatives[first], relatives[second])
    links = scipy.sparse.csr_matrix(entries, shape=(len(codes), len(codes)))
    codes[relatives] = -1
    return Conflict(UNIQUE_STEM_RULE, codes, across_lists=True, links=links)
