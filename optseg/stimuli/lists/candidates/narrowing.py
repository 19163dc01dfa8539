"""Narrow a pool by the limits, exclusions and levels that were asked for."""

import numpy as np
import pandas as pd

from optseg.core.errors import OptsegError, counted, listing
from optseg.core.option_names import option
from optseg.files.tables.columns.levels import Factor, parse_contrast, parse_limit, rule_feature
from optseg.stimuli.lists.candidates.default_limits import UserRule, apply_default_limits
from optseg.stimuli.lists.candidates.excluded import exclude_listed_items
from optseg.stimuli.lists.candidates.inputs import Inputs
from optseg.stimuli.lists.candidates.pool import Pool
from optseg.stimuli.lists.candidates.strongest_cues import STRENGTH
from optseg.stimuli.lists.spec import ListsSpec

MAX_CONDITIONS = 64


def narrow_pool(pool: Pool, spec: ListsSpec, inputs: Inputs) -> None:
    """Drop from the pool the items that fail a limit, are excluded or are in no contrast's level.

    The pool's `limits` and `factors` are filled in on the way.
    """
    limits = [
        UserRule(pool.items.resolve(rule_feature(text, option("where"))), text, parse_limit)
        for text in spec.where
    ]
    contrasts = [
        UserRule(pool.items.resolve(rule_feature(text, option("contrast"))), text, parse_contrast)
        for text in spec.contrast
    ]
    _refuse_features_with_two_roles(pool, [rule.feature for rule in contrasts])
    if inputs.cues is not None and all(rule.feature != STRENGTH for rule in limits + contrasts):
        limits.append(UserRule(STRENGTH, inputs.cues.default_strength_rule(), parse_limit))
    if inputs.items is None:
        apply_default_limits(pool, spec, inputs, limits + contrasts)
    for rule in limits:
        limit = rule.parse(_values_for_parsing(pool, rule.feature))
        pool.limits.append(limit)
        _keep_items_in_levels(pool, limit)
    for table in inputs.exclude:
        exclude_listed_items(pool, table)
    if spec.rejected:
        pool.keep_only(~pool.ids.isin(spec.rejected), "not rejected")
    for rule in contrasts:
        contrast = rule.parse(_values_for_parsing(pool, rule.feature))
        pool.factors.append(contrast)
        if np.prod([len(factor.levels) for factor in pool.factors]) > MAX_CONDITIONS:
            raise OptsegError(f"The contrasts make more than {MAX_CONDITIONS} conditions.")
        _keep_items_in_levels(pool, contrast)
    if len(set(pool.condition_names)) < len(pool.condition_names):
        raise OptsegError("Two conditions would have the same name. Give the levels other names.")


def _refuse_features_with_two_roles(pool: Pool, contrasted: list[str]) -> None:
    """Refuse a feature that is named more than once among `match`, `contrast` and `span`."""
    roles = [(feature, option("match")) for feature in pool.weights]
    roles += [(feature, option("contrast")) for feature in contrasted]
    if pool.span:
        roles.append((pool.span, option("span")))
    first_role: dict[str, str] = {}
    for feature, role in roles:
        if feature in first_role:
            raise OptsegError(
                f'"{feature}" is in both {first_role[feature]} and {role}. Name it once: a feature '
                "that is contrasted or spanned is matched between lists in any case."
            )
        first_role[feature] = role


def _values_for_parsing(pool: Pool, name: str) -> pd.Series:
    """Return the values against which a rule on a feature is read, which are those of all items.

    So a category that earlier limits have removed is no typing error. Only a built-in numeric
    feature is measured for the remaining candidates alone.
    """
    feature = pool.items.built_in_feature(name)
    if feature and not feature.categorical:
        return pool.values(name)
    return pool.items.values(name)


def _keep_items_in_levels(pool: Pool, factor: Factor) -> None:
    """Drop the candidates that lack a value of the factor's feature, or are in no level of it."""
    values = pool.values(factor.feature)
    pool.drop_missing(factor.feature, values.isna().to_numpy())
    pool.keep_only(factor.level_codes(values.dropna()) >= 0, str(factor))


def drop_unreadable_pictures(pool: Pool) -> None:
    """Drop, with a note, the pictures that cannot be read, since one would stop the experiment."""
    if pool.items.pictures is None:
        return
    faults = pool.items.pictures.faults(pool.rows)
    if not len(faults):
        return
    if len(faults) == len(pool.rows):
        raise OptsegError(f"No picture can be used: {listing(faults)}.")
    pool.notes.append(f"{counted(len(faults), 'picture')} left out: {listing(faults, 20)}.")
    pool.keep_only(~pool.rows.isin(faults.index), "a picture that can be read")
    pool.left_out[-1] = faults  # each picture's fault says more than the requirement does
