"""The sizes and constraints of a design, as the engine's problem, and why one cannot be met."""

import numpy as np
import pandas as pd

from optseg.core.errors import OptsegError, counted, listing
from optseg.core.spelling import option
from optseg.engine.problem import Allowance, Conflict, Problem
from optseg.engine.start import Infeasible, usable_items
from optseg.stimuli.lists import associations
from optseg.stimuli.lists.approved import check_candidates
from optseg.stimuli.lists.inputs import Inputs
from optseg.stimuli.lists.pool import Pool, Unfilled, drop_absent
from optseg.stimuli.lists.sounds import sound_conflict, sound_limit
from optseg.stimuli.lists.spec import ListsSpec

STEMS = "the rule that no two words share a stem"


def earlier_lists(pool: Pool, spec: ListsSpec, inputs: Inputs) -> pd.Series:
    """The list, from 0, of each item of the earlier lists that was not rejected."""
    if (table := inputs.previous) is None:
        return pd.Series([], dtype=np.int64)
    ids, column = pool.items.ids, table.column("list")
    earlier = table.text(column).set_axis(table.text(table.column(pool.items.id)))
    earlier = earlier.drop(spec.rejected, errors="ignore")
    if len(strange := earlier.index[~earlier.index.isin(ids) | earlier.index.duplicated()]):
        raise OptsegError(f"{table.name} has items that are new or doubled: {listing(strange)}.")
    return _list_numbers(pool, spec, ids.map(earlier).dropna(), column)


def fixed_lists(pool: Pool, spec: ListsSpec) -> pd.Series:
    """The list, from 0, of each item that the user has given one."""
    if spec.fixed is None:
        return pd.Series([], dtype=np.int64)
    column = pool.items.resolve(spec.fixed)
    text = pool.items.values(column, as_text=True).dropna()
    return _list_numbers(pool, spec, text[~pool.items.ids[text.index].isin(spec.rejected)], column)


def _list_numbers(pool: Pool, spec: ListsSpec, text: pd.Series, column: str) -> pd.Series:
    ids = pool.items.ids
    # A row that `where` left out may have a candidate's id.
    text = text[text.index.isin(pool.rows) | ~ids[text.index].isin(pool.ids)]
    lists = pd.to_numeric(text.astype(str).str.replace(",", "."), errors="coerce")
    if (wrong := ~lists.isin(range(1, spec.n_lists + 1))).any():
        row = wrong.idxmax()
        raise OptsegError(
            f'"{column}" holds "{text[row]}" for "{ids[row]}". It must be a list\'s number, from 1 '
            f"to {spec.n_lists}, or be empty for an item that is free."
        )
    return lists.astype(np.int64) - 1


def settle_candidates(pool: Pool, spec: ListsSpec, fixed: pd.Series) -> None:
    """Deal with missing values."""
    needed = sum(spec.sizes) * len(pool.condition_names)
    selecting = bool(spec.sizes) and (pool.items.table is None or needed < len(pool.rows))
    before = pool.rows
    unit = merged([np.full(len(before), -1), *(_codes(pool, n) for n in spec.together)])
    held = np.isin(unit, unit[before.isin(fixed.index)])
    for name, absent in pool.absent().items():
        if selecting:
            drop_absent(pool, name, pool.rows.isin(before[absent & ~held]))
        elif absent.any():
            lacking = pool.items.lacking(name, before[absent])
            pool.notes.append(f"{lacking} They stay, spread evenly over the lists.")
    if (broken := np.isin(unit, unit[~before.isin(pool.rows)])[before.isin(pool.rows)]).any():
        pool.keep(~broken, f"a value of every feature for its whole {option('together')} group")
    if len(lost := fixed.index.difference(pool.rows)):
        reason = pd.concat(pool.left_out)[lost[0]]
        raise OptsegError(
            f'"{pool.items.ids[lost[0]]}" is fixed in a list, but is not among the candidates '
            f"({reason}). Free it, or lift that limit."
        )
    check_candidates(pool)


def check_counts(pool: Pool, spec: ListsSpec) -> None:
    counts = np.bincount(pool.conditions(), minlength=len(pool.condition_names))
    needed, short = sum(spec.sizes) or spec.n_lists, int(counts.argmin())
    if counts[short] >= needed:
        return
    levels = zip(pool.factors, pool.level_table[short], strict=True)
    asked = [*map(str, pool.limits), *(f"{f.feature} {f.levels[level]}" for f, level in levels)]
    are = f"have {listing(asked)}" if asked else "can be used"
    where = f' for condition "{pool.condition_names[short]}"' if pool.factors else ""
    more = "add items" if pool.items.table is not None else f"widen the pool with {option('where')}"
    has_range = any(factor.is_numeric for factor in (*pool.limits, *pool.factors))
    cures = ["widen the range" if has_range else more]
    if 0 < counts[short] < spec.n_lists and spec.previous is None:
        cures.insert(0, "ask for fewer lists")
    raise Unfilled(
        f"Only {counted(counts[short], pool.noun)} {are}, and {needed:,} are needed{where}.",
        *cures,
        details=f"\n{pool.history()}",
    )


def _codes(pool: Pool, name: str) -> np.ndarray:
    """A number for each value of a column, and -1 where it is empty."""
    return pd.factorize(pool.values(pool.items.resolve(name), as_text=True))[0]


def merged(groupings: list[np.ndarray]) -> np.ndarray:
    """Units in which items are joined by any chain of shared codes."""
    if all((codes < 0).all() for codes in groupings):
        return np.arange(len(groupings[0]))
    from scipy.sparse import coo_matrix
    from scipy.sparse.csgraph import connected_components

    n, links = len(groupings[0]), []
    for codes in groupings:
        _, first, which = np.unique(codes, return_index=True, return_inverse=True)
        links.append(np.where(codes < 0, np.arange(n), first[which]))
    edges = np.tile(np.arange(n), len(links)), np.concatenate(links)
    graph = coo_matrix((np.ones(len(edges[0])), edges), shape=(n, n))
    return connected_components(graph, directed=False)[1].astype(np.int64)


def _conflict(pool: Pool, field: str, rule: str, across_lists: bool) -> Conflict:
    if (limit := sound_limit(pool, rule)) is not None:
        return sound_conflict(pool, option(field, rule), rule, limit, across_lists)
    return Conflict(option(field, rule), _codes(pool, rule), across_lists)


def _families(pool: Pool) -> Conflict:
    """Two words of one family may both be chosen only if the user has had or approved both."""
    codes = _codes(pool, "stem")
    spared = [pool.ids.isin(pool.approved).to_numpy(), pool.rows.isin(pool.earlier.index)]
    doubled = [pd.Index(codes[own])[pd.Index(codes[own]).duplicated()] for own in spared]
    if not len(kin := np.flatnonzero(np.isin(codes, np.concatenate(doubled)) & (codes >= 0))):
        return Conflict(STEMS, codes, True)
    from scipy.sparse import csr_matrix

    clash = (codes[kin, None] == codes[kin]) & ~np.eye(len(kin), dtype=bool)
    for own in spared:
        clash &= ~np.outer(own[kin], own[kin])
    ends = tuple(kin[end] for end in clash.nonzero())
    links = csr_matrix((np.ones(clash.sum(), bool), ends), shape=(len(codes), len(codes)))
    codes[kin] = -1
    return Conflict(STEMS, codes, True, links)


def problem_of(pool: Pool, spec: ListsSpec, fixed: pd.Series) -> Problem:
    conflicts = [_conflict(pool, "apart", rule, False) for rule in spec.apart]
    conflicts += [_conflict(pool, "one_per", rule, True) for rule in spec.one_per]
    if pool.items.table is None:
        conflicts.append(_families(pool))
    if spec.associations is not None and spec.sizes:
        is_settled = pool.rows.isin([*fixed.index, *pool.earlier.index])
        is_settled |= pool.ids.isin(pool.approved).to_numpy()
        conflicts.append(associations.cue_conflict(pool.items, pool.rows, is_settled))
    together = [_codes(pool, name) for name in spec.together]
    categories = [
        pd.factorize(values, use_na_sentinel=False)[0]
        for values in map(pool.values, pool.weights)
        if values.dtype != float
    ]
    categories += [
        absent.astype(np.int64)
        for name, absent in pool.absent().items()
        if absent.any() and (name == "vector" or pool.values(name).dtype == float)
    ]
    approved = Allowance.needing(
        option("keep"), pool.ids.isin(pool.approved).to_numpy(), spec.n_lists
    )
    return Problem(
        condition=pool.conditions(),
        n_lists=spec.n_lists,
        sizes=np.array(spec.sizes) if spec.sizes else None,
        conflicts=conflicts,
        unit=merged(together) if together else None,
        fixed=fixed.reindex(pool.rows, fill_value=-1).to_numpy() if len(fixed) else None,
        categories=categories,
        allowances=[approved] * bool(pool.approved),
    )


def refusal(error: Infeasible, pool: Pool, spec: ListsSpec, problem: Problem) -> Unfilled:
    """Name the constraints that bind and, where one value is to blame, that value."""
    units = [option("together", name) for name in spec.together] + [option("yoke")] * spec.yoke
    fixed = option("fixed", spec.fixed) if spec.fixed else "the items that are kept"
    names = [{"unit": " with ".join(units), "fixed": fixed}.get(r, r) for r in error.rules]
    sizes = listing(dict.fromkeys(spec.sizes)) if spec.sizes else "equal size"
    lists = f"{counted(spec.n_lists, 'list')} of {sizes}"
    lists += " for each condition" * bool(pool.factors)
    relax = "relax one of them" if len(names) > 1 else "drop that constraint"
    if not error.proven:
        return Unfilled(
            f"No way was found to fill {lists} under {listing(names)}, although one may exist.",
            relax,
            f"try another {option('seed')}",
        )
    cause, cure = _cause(error.rules, pool, problem) if len(names) == 1 else ("", "")
    if option("keep") in names:
        cause = f"The items to keep are {listing(pool.approved, 30)}."
    hold = {1: "cannot hold", 2: "cannot both hold"}.get(len(names), "cannot all hold")
    return Unfilled(f"With {lists}, {listing(names)} {hold}. {cause}".strip(), cure or relax)


def _cause(rules: list[str], pool: Pool, problem: Problem) -> tuple[str, str]:
    """Return why one rule cannot hold, and a cure other than dropping it. Either may be empty."""
    room = -(-problem.n_chosen // problem.n_lists)
    room = room if problem.sizes is None else problem.sizes.max() * problem.n_conditions
    if rules == ["fixed"]:
        cells = problem.cells(problem.fixed if problem.fixed is not None else problem.condition)
        fullest = pool.ids[problem.held & (cells == np.bincount(cells[problem.held]).argmax())]
        cause = f"One list or condition has {len(fullest):,} fixed items: {listing(fullest, 60)}."
        return cause, "free some of them"
    if rules == ["unit"] and problem.unit is not None:
        largest = pool.ids[problem.unit == np.bincount(problem.unit).argmax()]
        if len(largest) > room:
            return f"{listing(largest, 3)} belong together, but a list holds only {room:,}.", ""
        return "The groups do not add up to those sizes.", f"choose other {option('sizes')}"
    if rules == [associations.RULE]:
        return "", f"allow weaker cues, as in {option('where', 'cue_strength=0.05..')}"
    conflict = next((c for c in problem.conflicts if c.name == rules[0]), None)
    if conflict is None:
        return "", ""
    if conflict.links is not None and conflict.name != STEMS:
        return "", "lower its distance, as in sound:0.2"
    cure = f"widen the pool with {option('where')}" if conflict.name == STEMS else ""
    copies = np.bincount(conflict.codes[conflict.codes >= 0])
    if problem.n_chosen == problem.n_items and not conflict.across_lists:
        sharing = pool.ids[conflict.codes == copies.argmax()]
        if len(sharing) > problem.n_lists:
            names = listing(sharing, 4)
            return f"{names} share a value, so they need {len(sharing):,} lists or more.", cure
    if (usable := usable_items(conflict.codes, conflict, problem)) < problem.n_chosen:
        return f"It leaves {usable:,} of the {problem.n_chosen:,} that are needed.", cure
    return "", cure
