"""The built-in pool's default limits, and how the user's ranges take their place."""

import hashlib
from collections.abc import Callable
from dataclasses import replace
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np
import pandas as pd

from optseg.core.errors import OptsegError, counted, listing
from optseg.core.option_names import option
from optseg.files.tables.columns.levels import Factor, Level, parse_limit, rule_feature
from optseg.languages.language import Language
from optseg.stimuli.lists.candidates.inputs import Inputs
from optseg.stimuli.lists.candidates.pool import FREQUENCY_FEATURES, Pool, built_in_items, word_pool
from optseg.stimuli.lists.spec import ListsSpec

# The default limits in words, as the terminal and the methods paragraph give them.
_LIMITS_IN_WORDS = {
    "inflected=no": "no inflected form",
    "homograph=no": "no homograph",
    "name_like=no": "no name-like word",
    "sensitive=no": "no sensitive (insulting, sexual or coarse) word",
}
_FEATURES_THAT_EXCLUDE_NAMES = {"prevalence", "name_like"}


class UserRule(NamedTuple):
    """A limit or a contrast, as the user wrote it."""

    feature: str
    text: str  # such as "frequency=3..5"
    parser: Callable[[str, str, pd.Series], Factor]

    def parse(self, values: pd.Series) -> Factor:
        """Return the rule's ranges or categories, given the values of its feature."""
        return self.parser(self.text, self.feature, values)


class _Requirement(NamedTuple):
    """Which candidates a default limit allows, and the limit in words."""

    is_allowed: pd.Series
    text: str


def apply_default_limits(
    pool: Pool, spec: ListsSpec, inputs: Inputs, rules: list[UserRule]
) -> None:
    """Narrow the built-in pool by its default limits, except where the user's `rules` replace them.

    Words that were chosen earlier or approved stay in any case, with a note.
    """
    # The pool's own definition, which no table of the user's norms may change.
    built_in = built_in_items(pool.items.measurement_options, [])
    language = pool.items.language
    words = word_pool(language)
    is_exempt = _is_earlier_or_approved(pool, spec, inputs)
    exempted_rows = pd.Index([], int)
    for default in words.limits:
        feature = rule_feature(default, option("where"))
        values = built_in.values(feature, pool.rows)
        requirement = _default_requirement(pool, default, feature, values, rules, is_exempt)
        if requirement is not None:
            exempted_rows = exempted_rows.union(_require(pool, requirement, is_exempt))
        pool.defining_sources |= built_in.sources([feature])
    is_suitable = ~pool.ids.map(_cached_unsuitability_test(language)).astype(bool)
    screen = _Requirement(is_suitable, f"no {words.unsuitable_description}")
    exempted_rows = exempted_rows.union(_require(pool, screen, is_exempt))
    if len(exempted_rows):
        pool.notes.append(_note_on_exempted_words(pool, spec, pool.items.ids[exempted_rows]))
    if not language.offensive.words:
        pool.notes.append(
            f"optseg has no screen for offensive words in {language.name}. Read the lists."
        )


def _default_requirement(
    pool: Pool,
    default: str,
    feature: str,
    values: pd.Series,
    rules: list[UserRule],
    is_exempt: pd.Series,
) -> _Requirement | None:
    """Return what is left of one default limit, such as "lg10wf=1.5..5.5", beside the user's rules.

    Return None if they replace it wholly. `values` are the candidates' built-in values of
    `feature`. A rule on any scale of frequency counts for all of them.
    """
    limit = parse_limit(default, feature, values)
    same_features = FREQUENCY_FEATURES if feature in FREQUENCY_FEATURES else {feature}
    rules_on_feature = [rule for rule in rules if rule.feature.lower() in same_features]
    if rules_on_feature:
        if not limit.is_numeric:
            return None
        ranges = [rule.parse(pool.values(rule.feature)) for rule in rules_on_feature]
        return _limit_for_open_ends(pool, limit, values, ranges, is_exempt[pool.rows])
    is_allowed = pd.Series(limit.level_codes(values) >= 0, pool.rows)
    text = _LIMITS_IN_WORDS.get(default, str(limit))
    if feature in _FEATURES_THAT_EXCLUDE_NAMES and _asks_for_names(pool, rules):
        is_name = pool.values("pos") == "name"
        if is_name.any():
            return _Requirement(is_allowed | is_name, f"{text}, except for names")
    return _Requirement(is_allowed, text)


def _require(pool: Pool, requirement: _Requirement, is_exempt: pd.Series) -> pd.Index:
    """Keep the candidates that are allowed or exempt. Return the rows that stay only as exempt."""
    is_allowed = np.asarray(requirement.is_allowed)
    # The built-in pool's rows count from 0.
    is_exception = is_exempt.to_numpy()[pool.rows] & ~is_allowed
    exceptions = pool.rows[is_exception]
    text = requirement.text
    if len(exceptions):
        text += f", except for {counted(len(exceptions), 'word')} chosen earlier"
    pool.keep_only(is_allowed | is_exception, f"{text} (default)")
    return exceptions


def _note_on_exempted_words(pool: Pool, spec: ListsSpec, words: pd.Series) -> str:
    """Return the note that earlier or approved `words` stay, though the pool no longer has them."""
    are_all_approved = words.isin(pool.approved).all()
    subject = f"{option('keep')} names" if are_all_approved else "The earlier lists hold"
    verb = "may stay" if spec.rematch and not are_all_approved else "stay"
    return (
        f"{subject} {counted(len(words), 'word')} outside today's built-in pool, "
        f"which {verb}: {listing(words, 30)}. New words come from the pool."
    )


@lru_cache(3)
def _cached_unsuitability_test(language: Language) -> Callable[[str], bool]:
    """Return the language's test for unsuitable words, which remembers its answer for each word."""
    return cache(language.is_unsuitable)


def built_in_pool_hash(language: Language) -> str:
    """Return a hash of the built-in pool's words and default limits, whatever the user's rules."""
    words = word_pool(language)
    text = "\n".join([*words.limits, words.unsuitable_description, *words.words.tolist()])
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def _asks_for_names(pool: Pool, rules: list[UserRule]) -> bool:
    """Return whether a rule such as pos=noun,name asks for names.

    Names have no prevalence, so under the default limits such a rule would find none.
    """
    for rule in rules:
        if rule.feature == "pos":
            levels = rule.parse(pool.items.values("pos")).levels
            if any("name" in level.categories for level in levels):
                return True
    return False


def _is_earlier_or_approved(pool: Pool, spec: ListsSpec, inputs: Inputs) -> pd.Series:
    """Return, by row, whether a word was chosen before or approved, and was not rejected since."""
    words = [*inputs.chosen, *pool.approved]
    if inputs.previous is not None:
        words += list(inputs.previous.text(inputs.previous.require_column(pool.items.id)))
    if not words:
        return pd.Series(False, pool.rows)
    return pool.ids.isin(words) & ~pool.ids.isin(spec.rejected)


def _limit_for_open_ends(
    pool: Pool, default: Factor, values: pd.Series, ranges: list[Factor], is_exempt: pd.Series
) -> _Requirement | None:
    """Return what a default range still requires, where the user's `ranges` leave an end open.

    Each end of the default holds for a word, unless a range with that word states the end. Return
    None if no end of the default is left. Refuse a range that lies wholly outside what is left.
    """
    limit = default.levels[0]
    user_levels = [
        (factor.feature, level, level.contains(pool.values(factor.feature)))
        for factor in ranges
        for level in factor.levels
    ]
    passes_low_end = values >= limit.low
    passes_high_end = values <= limit.high
    for _, level, is_in_level in user_levels:
        if np.isfinite(level.low):
            passes_low_end |= is_in_level
        if np.isfinite(level.high):
            passes_high_end |= is_in_level
    # An end that some rule states in all of its ranges is no longer the default's.
    if any(all(np.isfinite(level.low) for level in factor.levels) for factor in ranges):
        limit = replace(limit, low=-np.inf)
        passes_low_end = pd.Series(True, values.index)
    if any(all(np.isfinite(level.high) for level in factor.levels) for factor in ranges):
        limit = replace(limit, high=np.inf)
        passes_high_end = pd.Series(True, values.index)
    if limit.low == -np.inf and limit.high == np.inf:
        return None
    text = f"{default.feature} {limit}"
    is_allowed = passes_low_end & passes_high_end
    for feature, level, is_in_level in user_levels:
        if is_in_level.any() and not (is_in_level & (is_allowed | is_exempt)).any():
            raise _range_outside_pool_error(text, feature, level, pool.values(feature)[is_in_level])
    if (is_allowed & ~limit.contains(values)).any():
        text += ", except in a range with an end of its own"
    return _Requirement(is_allowed, text)


def _range_outside_pool_error(
    default_limit: str, feature: str, level: Level, values: pd.Series
) -> OptsegError:
    """Return the error for an open range, `level`, whose `values` all fail the default limit."""
    low = level.low if np.isfinite(level.low) else np.floor(values.min())
    high = level.high if np.isfinite(level.high) else np.ceil(values.max())
    return OptsegError(
        f"No word in the built-in pool has {feature} {level}. The pool has {default_limit}, and a "
        "range with an open end stops there. To go beyond that, give both ends, as in "
        f"{low:g}..{high:g}. Then read the lists closely: many rare entries are not words."
    )
