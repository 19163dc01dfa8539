"""Other ways to spell real words, from which pseudohomophones are picked.

The rules are learnt from the language's homophones: "brake" and "break" show that -ake may be -eak.
A rule only proposes. espeak then says whether the new spelling sounds the same.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import permutations

from rapidfuzz.distance import Postfix, Prefix

MOST_RULES, LONGEST_PART = 600, 4
Rules = dict[str, list[str]]


def learn_rules(readings: Iterable[tuple[str, str]]) -> Rules:
    """From pairs of a packed spelling and its sounds."""
    alike: dict[str, dict[str, None]] = defaultdict(dict)
    for form, sounds in readings:
        if sounds and len(form) > 2:
            alike[sounds][f"^{form}$"] = None
    counts = Counter(
        _difference(a, b) for group in alike.values() for a, b in permutations(group, 2)
    )
    rules: Rules = defaultdict(list)
    for (old, new), _ in counts.most_common(MOST_RULES):
        if max(len(old), len(new)) <= LONGEST_PART:
            rules[old].append(new)
    return dict(rules)


def _difference(a: str, b: str) -> tuple[str, str]:
    start = Prefix.similarity(a, b)
    end = Postfix.similarity(a[start:], b[start:])
    if start + end == min(len(a), len(b)):  # letters are added: say after what
        start -= 1
    return a[start : len(a) - end], b[start : len(b) - end]


def respellings(form: str, rules: Rules) -> Iterator[str]:
    """With one rule applied."""
    padded = f"^{form}$"
    for start in range(len(padded)):
        for stop in range(start + 1, min(start + LONGEST_PART, len(padded)) + 1):
            for new in rules.get(padded[start:stop], ()):
                yield (padded[:start] + new + padded[stop:])[1:-1]
