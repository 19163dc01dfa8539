"""The built-in pool's own limits, and where the user's ranges take their place."""

import hashlib
from collections.abc import Callable
from dataclasses import replace
from functools import cache, lru_cache

import numpy as np
import pandas as pd

from optseg.core.errors import OptsegError, counted, listing
from optseg.core.spelling import option
from optseg.files.tables.levels import Factor, Level, feature_of, parse_limit
from optseg.languages.language import Language
from optseg.stimuli.lists.inputs import Inputs
from optseg.stimuli.lists.pool import FREQUENCIES, Pool, built_in_items, word_pool
from optseg.stimuli.lists.spec import ListsSpec

# A limit or a contrast: its feature, its text, and the function that reads it.
Rule = tuple[str, str, Callable[[str, str, pd.Series], Factor]]
# The usual limits in words, as the terminal and the methods paragraph give them.
_PLAINLY = {
    "inflected=no": "no inflected form",
    "homograph=no": "no homograph",
    "name_like=no": "no name-like word",
    "sensitive=no": "no sensitive (insulting, sexual or coarse) word",
}
_AGAINST_NAMES = {"prevalence", "name_like"}


def apply_defaults(pool: Pool, spec: ListsSpec, inputs: Inputs, rules: list[Rule]) -> None:
    # The pool's own definition, which no table of the user's norms may change.
    built_in = built_in_items(pool.items.measuring, [])
    language = pool.items.language
    words, earlier, spared = word_pool(language), _earlier(pool, spec, inputs), pd.Index([], int)
    is_earlier = earlier.to_numpy()  # the built-in pool's rows count from 0

    def keep(allowed: pd.Series, step: str) -> None:
        nonlocal spared
        if (outside := is_earlier[pool.rows] & ~np.asarray(allowed)).any():
            spared = spared.union(pool.rows[outside])
            step += f", except for {counted(int(outside.sum()), 'word')} chosen earlier"
        pool.keep(np.asarray(allowed) | outside, f"{step} (default)")

    for default in words.limits:
        name = feature_of(default, option("where"))
        scales = FREQUENCIES if name in FREQUENCIES else {name}
        own = [rule for rule in rules if rule[0].lower() in scales]
        values = built_in.values(name, pool.rows)
        limit = parse_limit(default, name, values)
        if not own:
            allowed = pd.Series(limit.codes(values) >= 0, pool.rows)
            step = _PLAINLY.get(default, str(limit))
            if name in _AGAINST_NAMES and (names := _names_asked_for(pool, rules)).any():
                allowed, step = allowed | names, f"{step}, except for names"
            keep(allowed, step)
        elif limit.is_numeric:
            ranges = [parse(rule, feature, pool.values(feature)) for feature, rule, parse in own]
            if left := _open_ends(pool, limit, values, ranges, earlier[pool.rows]):
                keep(*left)
        pool.origin |= built_in.sources([name])
    keep(~pool.ids.map(_is_unsuitable(language)).astype(bool), f"no {words.screened}")
    if len(spared):
        is_approved = pool.items.ids[spared].isin(pool.approved).all()
        stay = "may stay" if spec.rematch and not is_approved else "stay"
        holder = f"{option('keep')} names" if is_approved else "The earlier lists hold"
        pool.notes.append(
            f"{holder} {counted(len(spared), 'word')} outside today's built-in pool, "
            f"which {stay}: {listing(pool.items.ids[spared], 30)}. New words come from the pool."
        )
    if not language.offensive.words:
        pool.notes.append(
            f"optseg has no screen for offensive words in {language.name}. Read the lists."
        )


@lru_cache(3)
def _is_unsuitable(language: Language) -> Callable[[str], bool]:
    return cache(language.is_unsuitable)


def pool_identity(pool: Pool) -> str:
    """A hash of the built-in pool's words and limits, whatever the user's rules."""
    words = word_pool(pool.items.language)
    text = "\n".join([*words.limits, words.screened, *words.words.tolist()])
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def _names_asked_for(pool: Pool, rules: list[Rule]) -> pd.Series:
    """Names have no prevalence, so a rule such as pos=noun,name would find none."""
    for feature, rule, parse in rules:
        if feature == "pos":
            levels = parse(rule, feature, pool.items.values(feature)).levels
            if any("name" in level.categories for level in levels):
                return pool.values(feature) == "name"
    return pd.Series(False, pool.rows)


def _earlier(pool: Pool, spec: ListsSpec, inputs: Inputs) -> pd.Series:
    """The words that were chosen before or approved, which stay whatever the pool now is."""
    table = inputs.previous
    kept = [] if table is None else table.text(table.column(pool.items.id))
    if not (words := [*kept, *inputs.chosen, *pool.approved]):
        return pd.Series(False, pool.rows)
    return pool.ids.isin(words) & ~pool.ids.isin(spec.rejected)


def _open_ends(
    pool: Pool, default: Factor, values: pd.Series, ranges: list[Factor], earlier: pd.Series
) -> tuple[pd.Series, str] | None:
    """The words that the default still allows, and its text. None if no end of it is left.

    Each end of the default holds for a word, unless a range with that word states the end.
    """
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
        return None
    step, allowed = f"{default.feature} {limit}", above & below
    for feature, level, inside in held:
        if inside.any() and not (inside & (allowed | earlier)).any():
            raise _beyond(step, feature, level, pool.values(feature)[inside])
    if (allowed & ~limit.holds(values)).any():
        step += ", except in a range with an end of its own"
    return allowed, step


def _beyond(step: str, feature: str, level: Level, values: pd.Series) -> OptsegError:
    low = level.low if np.isfinite(level.low) else np.floor(values.min())
    high = level.high if np.isfinite(level.high) else np.ceil(values.max())
    return OptsegError(
        f"No word in the built-in pool has {feature} {level}. The pool has {step}, and a range "
        f"with an open end stops there. To go beyond that, give both ends, as in "
        f"{low:g}..{high:g}. Then read the lists closely: many rare entries are not words."
    )
