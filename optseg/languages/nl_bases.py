"""Dutch base forms. simplemma gives a spelling one reading, and often a rare one: it takes kaart
for a form of kaarten, and lopen for the plural of loop. Frequencies show the usual reading."""

import re
from collections import defaultdict
from collections.abc import Mapping

_FEMININE = re.compile("(?:in|ster|es|e|er)$")
_FINITE = re.compile("(?:[td]|[td]en?)$")


def stems_of(word: str) -> list[str]:
    """What a word in -en may be without it.

    >>> stems_of("huizen")[0], stems_of("katten")[0], stems_of("lopen")[0]
    ('huis', 'kat', 'loop')
    """
    stem = word[:-2]
    if stem[-2:-1] == stem[-1:]:
        return [stem[:-1]]
    stem = re.sub("z$", "s", re.sub("v$", "f", stem))
    return [re.sub("(?<![aeiou])([aeou])([^aeiouw])$", r"\1\1\2", stem), stem]


class BaseForms:
    def __init__(self, forms: Mapping[str, str], zipf: Mapping[str, float]) -> None:
        self.forms, self.zipf = forms, defaultdict(float, zipf)
        self.in_use: dict[str, list[str]] = defaultdict(list)
        for word in zipf:
            if (base := forms.get(word, word).replace("_", "")) != word:
                self.in_use[base].append(word)

    def of(self, word: str) -> str:
        """`word` must be one of simplemma's forms."""
        *first, base = self.forms[word].split("_")  # it marks the parts of some compounds
        if first and word.endswith(base):
            return word
        base = "".join([*first, base])
        if word.endswith("en") and len(word) > 4 and (base == word or len(base) < len(word)):
            return self._infinitive_or_plural(word, base)
        if not base.endswith("en"):
            # It files kapper under kapster, and even kat under kater.
            is_misfiled = len(base) >= len(word) and _FEMININE.search(base)
            return word if is_misfiled else self._noun(word, base)
        if word in stems_of(base):
            is_noun = self.zipf[word] > self._as_verb(base, word) + 0.3
            return word if is_noun else base
        return base

    def _noun(self, word: str, base: str) -> str:
        """`base`, unless the word is mostly the stem of a verb, as kijk is."""
        verb = self.forms.get(word + "t", "") if base == word else ""
        is_stem = word in stems_of(verb) and self.zipf[word + "t"] > self.zipf[word]
        return verb if is_stem else base

    def _infinitive_or_plural(self, word: str, base: str) -> str:
        singular = max(stems_of(word), key=self.zipf.__getitem__)
        if self._as_verb(word, singular) > self.zipf[word] - 0.7:
            return word
        is_plural = base == word and singular in self.forms
        return singular if is_plural and self.zipf[singular] > self.zipf[word] - 0.3 else base

    def _as_verb(self, infinitive: str, stem: str) -> float:
        """The Zipf value of its most frequent form that can only be a verb's."""
        forms = (own for own in self.in_use[infinitive] if own != stem)
        finite = (own for own in forms if _FINITE.search(own) or own.startswith("ge"))
        return max((self.zipf[own] for own in finite), default=0.0)
