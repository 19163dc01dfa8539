"""Explain to the user why the rules of a design cannot hold together."""

import math

import numpy as np

from optseg.core.errors import counted, listing
from optseg.core.option_names import option
from optseg.engine.annealing.start import Infeasible, count_usable_items
from optseg.engine.problem import Conflict, Problem
from optseg.stimuli.lists.assignment.constraints import UNIQUE_STEM_RULE
from optseg.stimuli.lists.candidates.pool import Pool, UnfillableLists
from optseg.stimuli.lists.candidates.strongest_cues import UNIQUE_CUE_RULE
from optseg.stimuli.lists.spec import ListsSpec


def explain_infeasible(
    error: Infeasible, pool: Pool, spec: ListsSpec, problem: Problem
) -> UnfillableLists:
    """Return an error that names the constraints at fault and, if one value is to blame, that."""
    names = [_name_of_rule(rule, spec) for rule in error.rules]
    sizes = listing(dict.fromkeys(spec.sizes)) if spec.sizes else "equal size"
    lists = f"{counted(spec.n_lists, 'list')} of {sizes}"
    if pool.factors:
        lists += " for each condition"
    usual_cure = "relax one of them" if len(names) > 1 else "drop that constraint"
    if not error.is_proven:
        return UnfillableLists(
            f"No way was found to fill {lists} under {listing(names)}, although one may exist.",
            usual_cure,
            f"try another {option('seed')}",
        )
    cause, cure = _cause_and_cure(error.rules[0], pool, problem) if len(names) == 1 else ("", "")
    if option("keep") in names:
        cause = f"The items to keep are {listing(pool.approved, 30)}."
    cannot_hold = {1: "cannot hold", 2: "cannot both hold"}.get(len(names), "cannot all hold")
    message = f"With {lists}, {listing(names)} {cannot_hold}. {cause}".strip()
    return UnfillableLists(message, cure or usual_cure)


def _name_of_rule(rule: str, spec: ListsSpec) -> str:
    """Return the user's options behind the engine's rule "unit" or "fixed", or else `rule`."""
    if rule == "unit":
        unit_options = [option("together", name) for name in spec.together]
        if spec.yoke:
            unit_options.append(option("yoke"))
        return " with ".join(unit_options)
    if rule == "fixed":
        return option("fixed", spec.fixed) if spec.fixed else "the items that are kept"
    return rule


def _cause_and_cure(rule: str, pool: Pool, problem: Problem) -> tuple[str, str]:
    """Return why one rule cannot hold, and a cure other than dropping it. Either may be empty."""
    if rule == "fixed":
        cells = problem.cells_of(problem.fixed if problem.fixed is not None else problem.condition)
        fullest_cell = np.bincount(cells[problem.is_fixed]).argmax()
        ids = pool.ids[problem.is_fixed & (cells == fullest_cell)]
        cause = f"One list or condition has {len(ids):,} fixed items: {listing(ids, 60)}."
        return cause, "free some of them"
    if rule == "unit" and problem.unit is not None:
        if problem.sizes is None:
            room = math.ceil(problem.n_chosen / problem.n_lists)
        else:
            room = problem.sizes.max() * problem.n_conditions
        largest_unit = pool.ids[problem.unit == np.bincount(problem.unit).argmax()]
        if len(largest_unit) > room:
            ids = listing(largest_unit, 3)
            return f"{ids} belong together, but a list holds only {room:,}.", ""
        return "The groups do not add up to those sizes.", f"choose other {option('sizes')}"
    if rule == UNIQUE_CUE_RULE:
        return "", f"allow weaker cues, as in {option('where', 'cue_strength=0.05..')}"
    conflict = next((conflict for conflict in problem.conflicts if conflict.name == rule), None)
    if conflict is None:
        return "", ""
    if rule == UNIQUE_STEM_RULE:
        cure = f"widen the pool with {option('where')}"
        return _why_conflict_fails(conflict, pool, problem), cure
    if conflict.links is not None:
        return "", "lower its distance, as in sound:0.2"
    return _why_conflict_fails(conflict, pool, problem), ""


def _why_conflict_fails(conflict: Conflict, pool: Pool, problem: Problem) -> str:
    """Return a sentence on which items share a value too often, or how few are left, or else ""."""
    if problem.n_chosen == problem.n_items and not conflict.across_lists:
        commonest_code = np.bincount(conflict.codes[conflict.codes >= 0]).argmax()
        ids = pool.ids[conflict.codes == commonest_code]
        if len(ids) > problem.n_lists:
            return f"{listing(ids, 4)} share a value, so they need {len(ids):,} lists or more."
    n_usable = count_usable_items(conflict.codes, conflict, problem)
    if n_usable < problem.n_chosen:
        return f"It leaves {n_usable:,} of the {problem.n_chosen:,} that are needed."
    return ""
