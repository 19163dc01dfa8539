"""Narrow a pool by the limits, exclusions and levels that were asked for."""

import numpy as np
import pandas as pd

from optseg.core.errors import OptsegError, counted, listing
from optseg.core.spelling import option
from optseg.files.tables.levels import Factor, feature_of, parse_contrast, parse_limit
from optseg.stimuli.lists.defaults import Rule, apply_defaults
from optseg.stimuli.lists.excluded import exclude
from optseg.stimuli.lists.inputs import Inputs
from optseg.stimuli.lists.pool import Pool, drop_absent
from optseg.stimuli.lists.spec import ListsSpec

MOST_CONDITIONS = 64


def narrow(pool: Pool, spec: ListsSpec, inputs: Inputs) -> None:
    """Apply the limits, the exclusions and the contrasts' levels."""
    items = pool.items
    where = [(items.resolve(feature_of(rule, option("where"))), rule) for rule in spec.where]
    contrast = [(items.resolve(feature_of(r, option("contrast"))), r) for r in spec.contrast]
    _check_roles(pool, [name for name, _ in contrast])
    if inputs.cues is not None:
        where += inputs.cues.limits([name for name, _ in where + contrast])
    if inputs.items is None:
        rules: list[Rule] = [(name, rule, parse_limit) for name, rule in where]
        rules += [(name, rule, parse_contrast) for name, rule in contrast]
        apply_defaults(pool, spec, inputs, rules)
    for name, rule in where:
        pool.limits.append(limit := parse_limit(rule, name, _all_values(pool, name)))
        _keep_levels(pool, limit)
    for table in inputs.exclude:
        exclude(pool, table)
    if spec.rejected:
        pool.keep(~pool.ids.isin(spec.rejected), "not rejected")
    for name, rule in contrast:
        pool.factors.append(factor := parse_contrast(rule, name, _all_values(pool, name)))
        if np.prod([len(f.levels) for f in pool.factors]) > MOST_CONDITIONS:
            raise OptsegError(f"The contrasts make more than {MOST_CONDITIONS} conditions.")
        _keep_levels(pool, factor)
    if len(set(pool.condition_names)) < len(pool.condition_names):
        raise OptsegError("Two conditions would have the same name. Give the levels other names.")


def _check_roles(pool: Pool, contrasted: list[str]) -> None:
    roles = [(name, option("match")) for name in pool.weights]
    roles += [(name, option("contrast")) for name in contrasted] + [
        (pool.span or "", option("span"))
    ]
    seen: dict[str, str] = {}
    for name, role in roles:
        if name in seen:
            raise OptsegError(
                f'"{name}" is in both {seen[name]} and {role}. Name it once: a feature that is '
                "contrasted or spanned is matched between lists in any case."
            )
        seen[name] = role


def _all_values(pool: Pool, name: str) -> pd.Series:
    """A category that earlier limits have removed is no typing error."""
    feature = pool.items.built_in(name)
    return pool.values(name) if feature and not feature.categorical else pool.items.values(name)


def _keep_levels(pool: Pool, factor: Factor) -> None:
    values = pool.values(factor.feature)
    drop_absent(pool, factor.feature, values.isna().to_numpy())
    pool.keep(factor.codes(values.dropna()) >= 0, str(factor))


def drop_unreadable(pool: Pool) -> None:
    """A picture that cannot be shown would stop the experiment."""
    pictures = pool.items.pictures
    if pictures is None or not len(faults := pictures.faults(pool.rows)):
        return
    if len(faults) == len(pool.rows):
        raise OptsegError(f"No picture can be used: {listing(faults)}.")
    pool.notes.append(f"{counted(len(faults), 'picture')} left out: {listing(faults, 20)}.")
    pool.keep(~pool.rows.isin(faults.index), "a picture that can be read")
    pool.left_out[-1] = faults
