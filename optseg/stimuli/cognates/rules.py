"""Correspondence rules as a linguist would write them, after Blaschke & Korniyenko."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence

import pandas as pd

from optseg.phonology.features import feature
from optseg.phonology.ipa import GAP, description, written
from optseg.stimuli.cognates.contexts import EDGE, Columns, sites_of
from optseg.stimuli.cognates.environments import CLASSES, Condition, Environment, environments

_COLUMNS = ["rule", "source", "target", "environment", "count", "of", "examples"]
_MANNERS = {"stop", "affricate", "fricative", "nasal", "tap", "trill", "approximant"}
_VOICES = {"voiced", "voiceless"}
_LENGTH, _SHORT = str.maketrans("", "", "ːˑ"), "[short]"


def _source(found: Environment) -> str:
    """A bare letter covers its long form too, unless the rule singles one out."""
    forms = sorted({site.near(0) for site in found.cases})
    letter = forms[0].translate(_LENGTH)
    is_singled_out = any(condition.step == 0 for condition in found.conditions)
    return letter if len(forms) > 1 else forms[0] + _SHORT * (is_singled_out and forms[0] == letter)


def _around(found: Environment) -> tuple[Condition, ...]:
    return tuple(condition for condition in found.conditions if condition.step)


def _change(found: Environment) -> Hashable:
    """The same for b : p and d : t; and for p : f and t : s, although f has another place."""
    if found.partner == GAP:
        return GAP
    before = set(description(_source(found).removesuffix(_SHORT)).split())
    after = set(description(found.partner).split())
    if before & _MANNERS != after & _MANNERS:
        before, after = before & (_MANNERS | _VOICES), after & (_MANNERS | _VOICES)
    return frozenset(before - after), frozenset(after - before)


def _in_words(conditions: Sequence[Condition]) -> str:
    if [condition.what for condition in conditions] == ["V", "V"]:
        return "between vowels"
    phrases = []
    for step, what in conditions:
        edge, side = ("start", "after") if step < 0 else ("end", "before")
        name = CLASSES[what][0] if what in CLASSES else what
        phrases.append(f"at the {edge} of a word" if what == EDGE else f"{side} {name}")
    return " and ".join(phrases)


def _rows(
    group: list[Environment], has_others: bool, words: Sequence[tuple[str, str]]
) -> Iterator[list[object]]:
    """One for each sound, with its own counts, under the rule that they share."""
    sources = [written((_source(found),)) for found in group]
    targets = [written((found.partner,)).replace(GAP, "∅") for found in group]
    sides = dict(around := _around(group[0]))
    place = f" / {sides.get(-1, '')} _ {sides.get(1, '')}".replace("  ", " ").rstrip()
    rule = f"{' '.join(sources)} : {' '.join(targets[: 1 if targets[0] == '∅' else None])}"
    where = _in_words(around) or "otherwise" * (has_others and not group[0].conditions)
    for found, source, target in zip(group, sources, targets, strict=True):
        examples = list(dict.fromkeys(" : ".join(words[hit.pair]) for hit in found.hits))[:3]
        counts = len(found.hits), len(found.cases)
        yield [rule + place * bool(around), source, target, where, *counts, ", ".join(examples)]


def rule_table(alignments: Sequence[Columns], words: Sequence[tuple[str, str]]) -> pd.DataFrame:
    """The rules from the first side to the second. `words` are the pairs as they are spelled."""
    by_letter = defaultdict(list)
    for site in sites_of(alignments):
        by_letter[site.near(0).translate(_LENGTH)].append(site)
    # Sounds that differ from their partners in one same way, and in one place, share a rule.
    groups: dict[Hashable, list[Environment]] = defaultdict(list)
    has_others: dict[Hashable, bool] = {}
    for letter in sorted(by_letter, key=lambda s: (feature(s, "vowel"), -len(by_letter[s]), s)):
        own = environments(letter, by_letter[letter])
        for number, found in enumerate(own):
            key = (_around(found), _change(found)) if _around(found) else (letter, number)
            groups[key].append(found)
            has_others[key] = any(other.conditions for other in own)
    rows = [row for key, group in groups.items() for row in _rows(group, has_others[key], words)]
    return pd.DataFrame(rows, columns=_COLUMNS).astype({"count": int, "of": int})
