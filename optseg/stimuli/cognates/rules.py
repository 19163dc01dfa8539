"""Correspondence rules as a linguist would write them, after Blaschke & Korniyenko."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence

import pandas as pd

from optseg.phonology.features import feature_value
from optseg.phonology.ipa import GAP, describe_sound, join_sounds
from optseg.stimuli.cognates.environments import (
    SOUND_CLASSES,
    Conditions,
    Environment,
    find_environments,
)
from optseg.stimuli.cognates.sites import WORD_EDGE, Alignment, sites_of

_COLUMNS = ["rule", "source", "target", "environment", "count", "of", "examples"]
_MANNERS = {"stop", "affricate", "fricative", "nasal", "tap", "trill", "approximant"}
_VOICINGS = {"voiced", "voiceless"}
_DELETE_LENGTH_MARKS = str.maketrans("", "", "ːˑ")
_SHORT_MARK = "[short]"
_MAX_EXAMPLES = 3


def rule_table(
    alignments: Sequence[Alignment], spellings: Sequence[tuple[str, str]]
) -> pd.DataFrame:
    """Return the rules by which the first words' sounds correspond to the second words'.

    `spellings` has the two words of each alignment, for the examples.
    """
    sites_by_sound = defaultdict(list)
    for site in sites_of(alignments):
        sites_by_sound[site.sound.translate(_DELETE_LENGTH_MARKS)].append(site)

    def consonants_then_commonest(sound: str) -> tuple[float, int, str]:
        return feature_value(sound, "vowel"), -len(sites_by_sound[sound]), sound

    # Sounds that differ from their partners in one same way, and in one place, share a rule.
    groups: dict[Hashable, list[Environment]] = defaultdict(list)
    has_conditional_rules: dict[Hashable, bool] = {}
    for sound in sorted(sites_by_sound, key=consonants_then_commonest):
        environments = find_environments(sound, sites_by_sound[sound])
        for number, environment in enumerate(environments):
            context = _conditions_on_neighbours(environment)
            key = (context, _feature_change(environment)) if context else (sound, number)
            groups[key].append(environment)
            has_conditional_rules[key] = any(other.conditions for other in environments)
    rows = [
        row
        for key, group in groups.items()
        for row in _rows_of_rule(group, has_conditional_rules[key], spellings)
    ]
    return pd.DataFrame(rows, columns=_COLUMNS).astype({"count": int, "of": int})


def _rows_of_rule(
    group: list[Environment], has_conditional_rules: bool, spellings: Sequence[tuple[str, str]]
) -> Iterator[list[object]]:
    """Yield a row of the table for each of the sounds that share a rule, with its own counts.

    If the sound `has_conditional_rules`, its rule without conditions is said to hold "otherwise".
    """
    sources = [join_sounds((_source_sound(environment),)) for environment in group]
    targets = [join_sounds((environment.partner,)).replace(GAP, "∅") for environment in group]
    context = _conditions_on_neighbours(group[0])
    rule = _rule_notation(sources, targets, context)
    where = _context_in_words(context)
    if has_conditional_rules and not group[0].conditions:
        where = "otherwise"
    for environment, source, target in zip(group, sources, targets, strict=True):
        hits = environment.hits
        pairs = dict.fromkeys(" : ".join(spellings[hit.word_number]) for hit in hits)
        examples = ", ".join(list(pairs)[:_MAX_EXAMPLES])
        yield [rule, source, target, where, len(hits), len(environment.cases), examples]


def _rule_notation(sources: list[str], targets: list[str], context: Conditions) -> str:
    """Return a rule as a linguist writes it, such as "b d : p t / _ #"."""
    if targets[0] == "∅":
        targets = ["∅"]
    rule = f"{' '.join(sources)} : {' '.join(targets)}"
    if not context:
        return rule
    notation_at = {condition.offset: condition.notation for condition in context}
    parts = [rule, "/", notation_at.get(-1), "_", notation_at.get(1)]
    return " ".join(part for part in parts if part)


def _context_in_words(context: Conditions) -> str:
    """Return conditions on a sound's neighbours as a phrase, such as "before a front vowel"."""
    if [condition.notation for condition in context] == ["V", "V"]:
        return "between vowels"
    phrases = []
    for offset, notation in context:
        if notation == WORD_EDGE:
            phrases.append("at the start of a word" if offset < 0 else "at the end of a word")
            continue
        name = SOUND_CLASSES[notation].description if notation in SOUND_CLASSES else notation
        phrases.append(f"after {name}" if offset < 0 else f"before {name}")
    return " and ".join(phrases)


def _source_sound(environment: Environment) -> str:
    """Return the sound that an environment is about, as its rule writes it.

    A sound without a length mark covers its long form too. If the rule singles out the short
    form, that is marked.
    """
    variants = sorted({site.sound for site in environment.cases})
    base_sound = variants[0].translate(_DELETE_LENGTH_MARKS)
    if len(variants) > 1:
        return base_sound
    is_singled_out = any(condition.offset == 0 for condition in environment.conditions)
    if is_singled_out and variants[0] == base_sound:
        return base_sound + _SHORT_MARK
    return variants[0]


def _conditions_on_neighbours(environment: Environment) -> Conditions:
    """Return an environment's conditions on the sounds before and after, not the sound itself."""
    return tuple(condition for condition in environment.conditions if condition.offset != 0)


def _feature_change(environment: Environment) -> Hashable:
    """Return the features that the sound loses and those that it gains, or GAP if it is lost.

    It is the same for b : p and d : t. It is also the same for p : f and t : s, although f has
    another place, because the place is ignored when the manner changes.
    """
    if environment.partner == GAP:
        return GAP
    before = set(describe_sound(_source_sound(environment).removesuffix(_SHORT_MARK)).split())
    after = set(describe_sound(environment.partner).split())
    if before & _MANNERS != after & _MANNERS:
        before &= _MANNERS | _VOICINGS
        after &= _MANNERS | _VOICINGS
    return frozenset(before - after), frozenset(after - before)
