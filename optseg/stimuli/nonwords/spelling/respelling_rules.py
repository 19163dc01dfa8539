"""Other ways to spell real words, from which pseudohomophones are picked.

The rules are learnt from the language's homophones: "brake" and "break" show that -ake may be -eak.
A rule only proposes. espeak then says whether the new spelling sounds the same.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import permutations

from rapidfuzz.distance import Postfix, Prefix

MAX_RULES = 600
MAX_RULE_LETTERS = 4
# For each run of letters, those that may replace it. ^ and $ are a word's start and end.
RespellingRules = dict[str, list[str]]


def learn_rules(pronunciations: Iterable[tuple[str, str]]) -> RespellingRules:
    """Return the commonest differences in homophones' spellings, from (form, sounds) pairs."""
    homophones: dict[str, dict[str, None]] = defaultdict(dict)  # Each is an ordered set.
    for form, sounds in pronunciations:
        if sounds and len(form) > 2:
            homophones[sounds][f"^{form}$"] = None
    counts = Counter(
        _differing_parts(a, b) for group in homophones.values() for a, b in permutations(group, 2)
    )
    rules: RespellingRules = defaultdict(list)
    for (old, new), _ in counts.most_common(MAX_RULES):
        if max(len(old), len(new)) <= MAX_RULE_LETTERS:
            rules[old].append(new)
    return dict(rules)


def _differing_parts(first: str, second: str) -> tuple[str, str]:
    """Return what is left of two spellings without the start and the end that they share."""
    n_start = Prefix.similarity(first, second)
    n_end = Postfix.similarity(first[n_start:], second[n_start:])
    if n_start + n_end == min(len(first), len(second)):
        n_start -= 1  # Letters are only added, so the rule must say after what.
    return first[n_start : len(first) - n_end], second[n_start : len(second) - n_end]


def respellings(form: str, rules: RespellingRules) -> Iterator[str]:
    """Yield each spelling that comes from applying one rule to the form, in one place."""
    padded = f"^{form}$"
    for start in range(len(padded)):
        for stop in range(start + 1, min(start + MAX_RULE_LETTERS, len(padded)) + 1):
            for replacement in rules.get(padded[start:stop], ()):
                yield (padded[:start] + replacement + padded[stop:])[1:-1]
