"""The built-in pool's own limits, and where the user's ranges take their place."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pandas as pd

from optseg.core.errors import OptsegError, counted, listing
from optseg.core.spelling import option
from optseg.features.items import Items
from optseg.files.tables.levels import Factor, Level, feature_of, parse_limit
from optseg.languages import pack
from optseg.stimuli.lists.inputs import Inputs
from optseg.stimuli.lists.pool import FREQUENCIES, Pool
from optseg.stimuli.lists.spec import ListsSpec

# A limit or a contrast: its feature, its text, and the function that reads it.
Rule = tuple[str, str, Callable[[str, str, pd.Series], Factor]]


def apply_defaults(pool: Pool, spec: ListsSpec, inputs: Inputs, rules: list[Rule]) -> None:
    # The pool's own definition, which no table of the user's norms may change.
    built_in = Items("word", pool.items.ids, pool.items.measuring)
    language = pack(spec.language)
    words = language.pool()
    for default in words.limits:
        name = feature_of(default, option("where"))
        scales = FREQUENCIES if name in FREQUENCIES else {name}
        own = [rule for rule in rules if rule[0].lower() in scales]
        values = built_in.values(name, pool.rows)
        limit = parse_limit(default, name, values)
        if not own:
            pool.keep(limit.codes(values) >= 0, f"{limit} (default)")
        elif limit.is_numeric:
            ranges = [parse(rule, feature, pool.values(feature)) for feature, rule, parse in own]
            _keep_open_ends(pool, limit, values, ranges, _earlier(pool, spec, inputs))
        pool.origin |= built_in.sources([name])
    suitable = [not language.is_unsuitable(word) for word in pool.ids]
    pool.keep(np.array(suitable, bool), f"no {words.screened} (default)")
    pool.notes += language.pool_notes


def _earlier(pool: Pool, spec: ListsSpec, inputs: Inputs) -> pd.Series:
    """The words that stay in lists that are being refilled."""
    table = inputs.previous
    kept = [] if table is None else table.text(table.column(pool.items.id))
    return pool.ids.isin(kept) & ~pool.ids.isin(spec.rejected)


def _keep_open_ends(
    pool: Pool, default: Factor, values: pd.Series, ranges: list[Factor], earlier: pd.Series
) -> None:
    """Each end of the default holds for a word, unless a range with that word states the end."""
    limit = default.levels[0]
    held = [
        (factor.feature, level, level.holds(pool.values(factor.feature)))
        for factor in ranges
        for level in factor.levels
    ]
    above, below = values >= limit.low, values <= limit.high
    for _, level, inside in held:
        above |= inside & np.isfinite(level.low)
        below |= inside & np.isfinite(level.high)
    # An end that some rule states in all of its ranges is no longer the default's.
    if any(all(np.isfinite(level.low) for level in factor.levels) for factor in ranges):
        limit, above = replace(limit, low=-np.inf), above | True
    if any(all(np.isfinite(level.high) for level in factor.levels) for factor in ranges):
        limit, below = replace(limit, high=np.inf), below | True
    if limit.low == -np.inf and limit.high == np.inf:
        return
    step, allowed = f"{default.feature} {limit}", above & below
    for feature, level, inside in held:
        if inside.any() and not (inside & (allowed | earlier)).any():
            raise _beyond(step, feature, level, pool.values(feature)[inside])
    if (allowed & ~limit.holds(values)).any():
        step += ", except in a range with an end of its own"
    if (spared := earlier & ~allowed).any():
        pool.notes.append(
            f"The pool now has {step}, and new words come from there. The earlier lists hold "
            f"{counted(int(spared.sum()), 'word')} outside it, which stay: "
            f"{listing(pool.ids[spared], 30)}."
        )
        step += f", except for {counted(int(spared.sum()), 'word')} chosen earlier"
    pool.keep(allowed | earlier, f"{step} (default)")


def _beyond(step: str, feature: str, level: Level, values: pd.Series) -> OptsegError:
    low = level.low if np.isfinite(level.low) else np.floor(values.min())
    high = level.high if np.isfinite(level.high) else np.ceil(values.max())
    return OptsegError(
        f"No word in the built-in pool has {feature} {level}. The pool has {step}, and a range "
        f"with an open end stops there. To go beyond that, give both ends, as in "
        f"{low:g}..{high:g}. Then read the lists closely: many rare entries are not words."
    )
