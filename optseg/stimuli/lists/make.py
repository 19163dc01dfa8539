"""Make matched lists."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from optseg.core.progress import compile_notice, progress_bar
from optseg.engine.annealing.start import Infeasible
from optseg.files.tables import Table
from optseg.stimuli.lists.assignment.changes import changes_table, notes_on_changes
from optseg.stimuli.lists.assignment.constraints import (
    build_problem,
    earlier_lists,
    fixed_lists,
    handle_missing_values,
    refuse_required_non_candidates,
    refuse_too_few_candidates,
)
from optseg.stimuli.lists.assignment.infeasible import explain_infeasible
from optseg.stimuli.lists.assignment.rematch import assign_or_rematch
from optseg.stimuli.lists.assignment.size_advice import error_with_size_advice
from optseg.stimuli.lists.assignment.yoke import assign_yoked
from optseg.stimuli.lists.build_result import lists_from_labels
from optseg.stimuli.lists.candidates.approved import read_approved_ids, refuse_approved_without_room
from optseg.stimuli.lists.candidates.checks import (
    note_doubtful_spellings,
    refuse_empty_or_repeated_ids,
    refuse_unmatchable_features,
)
from optseg.stimuli.lists.candidates.first_names import first_names_table
from optseg.stimuli.lists.candidates.inputs import Inputs, read_inputs
from optseg.stimuli.lists.candidates.narrowing import drop_unreadable_pictures, narrow_pool
from optseg.stimuli.lists.candidates.pool import Pool, UnfillableLists, open_pool
from optseg.stimuli.lists.candidates.sound_alikes import (
    require_pronunciations,
    sound_distance_limit,
)
from optseg.stimuli.lists.result import Lists
from optseg.stimuli.lists.spec import ListsSpec


def make_lists(spec: ListsSpec) -> Lists:
    """Read the files that the spec names, and make matched lists from them."""
    return make_lists_from_inputs(spec, read_inputs(spec))


def make_lists_from_inputs(
    spec: ListsSpec, inputs: Inputs, newly_approved: Sequence[Table] = ()
) -> Lists:
    """Make matched lists from tables that are read already.

    `newly_approved` are those of the `keep` tables that override an earlier rejection. If the lists
    cannot be filled, the error advises a size that works, where there is one.
    """
    pool, fixed = find_candidates(spec, inputs, newly_approved)
    try:
        labels, partners = _fill_lists(pool, spec, inputs, fixed)
    except UnfillableLists as error:
        measured_inputs = replace(inputs, measured_items=pool.items)
        candidates_for = partial(
            find_candidates, inputs=measured_inputs, newly_approved=newly_approved
        )
        with compile_notice():
            raise error_with_size_advice(error, pool, spec, candidates_for) from None
    lists = lists_from_labels(pool, spec, inputs, labels, partners)
    if inputs.previous is not None:
        lists.changes = changes_table(pool, spec, inputs.previous, lists.items)
        lists.notes += notes_on_changes(pool, spec, lists.changes, len(inputs.previous.cells))
    return lists


def find_candidates(
    spec: ListsSpec, inputs: Inputs, newly_approved: Sequence[Table] = ()
) -> tuple[Pool, pd.Series]:
    """Return the pool of items that meet the spec's rules, and the lists of the fixed items.

    Those lists are by row, and count from 0. `newly_approved` are those of the `keep` tables that
    override an earlier rejection.
    """
    if spec.pool == "names":
        inputs = replace(inputs, items=first_names_table(inputs.measuring.language))
    pool = open_pool(spec, inputs)
    pool.items.filter_norms(spec.where)
    pool.approved = read_approved_ids(pool, spec, inputs, newly_approved)
    drop_unreadable_pictures(pool)
    narrow_pool(pool, spec, inputs)
    refuse_empty_or_repeated_ids(pool)
    pool.earlier_lists = earlier_lists(pool, spec, inputs)
    is_refill = inputs.previous is not None and not spec.rematch
    fixed = pool.earlier_lists if is_refill else fixed_lists(pool, spec)
    if len(pool.rows):
        refuse_unmatchable_features(pool)
        note_doubtful_spellings(pool)
    for rule in spec.apart + spec.one_per:
        if sound_distance_limit(pool, rule) is not None:
            require_pronunciations(pool, rule)
    handle_missing_values(pool, spec, fixed)
    refuse_required_non_candidates(pool, fixed)
    return pool, fixed


def _fill_lists(
    pool: Pool, spec: ListsSpec, inputs: Inputs, fixed: pd.Series
) -> tuple[np.ndarray, np.ndarray | None]:
    """Return each candidate's list or -1, and the sets of partners if the lists are yoked.

    Raise `UnfillableLists` if the sizes and rules cannot be met.
    """
    refuse_too_few_candidates(pool, spec)
    with compile_notice():
        problem = build_problem(pool, spec, fixed)
    refuse_approved_without_room(pool, problem)
    rng = np.random.default_rng(spec.seed)
    try:
        with compile_notice(), progress_bar("Matching") as progress:
            if spec.yoke:
                return assign_yoked(pool, spec, inputs, problem, rng, progress)
            positions = np.arange(len(pool.rows))
            return assign_or_rematch(pool, spec, problem, positions, rng, progress), None
    except Infeasible as error:
        raise explain_infeasible(error, pool, spec, problem) from None
