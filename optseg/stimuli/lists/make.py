"""Make matched lists."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from optseg.core.progress import compile_notice, progress_bar
from optseg.engine.start import Infeasible
from optseg.files.tables import Table
from optseg.stimuli.lists import approved, design
from optseg.stimuli.lists.changes import change_notes, changes_of
from optseg.stimuli.lists.inputs import Inputs, read_inputs
from optseg.stimuli.lists.names import name_pool
from optseg.stimuli.lists.narrow import drop_unreadable, narrow
from optseg.stimuli.lists.pool import (
    Pool,
    Unfilled,
    check_features,
    check_ids,
    note_levels,
    open_pool,
)
from optseg.stimuli.lists.rematch import choose
from optseg.stimuli.lists.result import Lists, lists_of
from optseg.stimuli.lists.size_advice import with_advice
from optseg.stimuli.lists.sounds import need_sounds, sound_limit
from optseg.stimuli.lists.spec import ListsSpec
from optseg.stimuli.lists.yoke import assign_yoked


def candidates(
    spec: ListsSpec, inputs: Inputs, newly_approved: Sequence[Table] = ()
) -> tuple[Pool, pd.Series]:
    """The items to choose from, and the lists of those that are fixed."""
    if spec.pool == "names":
        inputs = replace(inputs, items=name_pool(inputs.measuring.language))
    pool = open_pool(spec, inputs)
    pool.items.pick_norms(spec.where)
    pool.approved = approved.approved_ids(pool, spec, inputs, newly_approved)
    drop_unreadable(pool)
    narrow(pool, spec, inputs)
    check_ids(pool)
    pool.earlier = design.earlier_lists(pool, spec, inputs)
    is_refill = inputs.previous is not None and not spec.rematch
    fixed = pool.earlier if is_refill else design.fixed_lists(pool, spec)
    if len(pool.rows):
        check_features(pool)
        note_levels(pool)
    for rule in spec.apart + spec.one_per:
        if sound_limit(pool, rule) is not None:
            need_sounds(pool, rule)
    design.settle_candidates(pool, spec, fixed)
    return pool, fixed


def make_lists(spec: ListsSpec) -> Lists:
    """Read the files that the spec names, and make matched lists from them."""
    return build(spec, read_inputs(spec))


def build(spec: ListsSpec, inputs: Inputs, newly_approved: Sequence[Table] = ()) -> Lists:
    pool, fixed = candidates(spec, inputs, newly_approved)
    try:
        labels, partners = _fill(pool, spec, inputs, fixed)
    except Unfilled as error:
        measured = replace(inputs, opened=pool.items)
        resized = partial(candidates, inputs=measured, newly_approved=newly_approved)
        with compile_notice():
            raise with_advice(error, pool, spec, resized) from None
    lists = lists_of(pool, spec, inputs, labels, partners)
    if inputs.previous is not None:
        lists.changes = changes_of(pool, spec, inputs.previous, lists.items)
        lists.notes += change_notes(pool, spec, lists.changes, len(inputs.previous.cells))
    return lists


def _fill(
    pool: Pool, spec: ListsSpec, inputs: Inputs, fixed: pd.Series
) -> tuple[np.ndarray, np.ndarray | None]:
    """Return each candidate's list, and the sets of partners if the lists are yoked."""
    design.check_counts(pool, spec)
    with compile_notice():
        problem = design.problem_of(pool, spec, fixed)
    approved.check_room(pool, problem)
    rng, partners = np.random.default_rng(spec.seed), None
    try:
        with compile_notice(), progress_bar("Matching") as progress:
            if spec.yoke:
                labels, partners = assign_yoked(pool, spec, inputs, problem, rng, progress)
            else:
                labels = choose(pool, spec, problem, np.arange(len(pool.rows)), rng, progress)
    except Infeasible as error:
        raise design.refusal(error, pool, spec, problem) from None
    return labels, partners
