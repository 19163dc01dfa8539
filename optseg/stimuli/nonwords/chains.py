"""A word as a chain of consonant clusters and vowels, after Wuggy (Keuleers & Brysbaert, 2010).

All spellings here are packed: one character a letter.
"""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import chain, pairwise

import numpy as np
from rapidfuzz.distance import Levenshtein

from optseg.languages.language import Language
from optseg.stimuli.nonwords.letters import unpacked


class Chains:
    """How often each segment follows each other one in a language's words."""

    def __init__(self, words: Sequence[str], language: Language) -> None:
        marked = [x for x in set("".join(words)) if unpacked(x)[0] in language.vowels]
        vowel = f"[{''.join({*language.vowels, *marked} - {'y'})}]"
        pairs = "".join(f"{pair}|" for pair in language.vowel_pairs)
        # The u of qu is a consonant, and so is a y that starts a syllable.
        self._vowels = re.compile(
            rf"((?:{pairs}(?!(?<=q)u(?:{vowel}|y)){vowel}|y(?!{vowel})|(?<=\w)(?<!{vowel})y)+)"
        )
        self._counts = Counter(chain.from_iterable(map(self._links, words)))
        # In a large lexicon, what occurs once is a loan or a slip.
        self._least = 1 + (len(words) > 5000)
        self._cut: dict[str, list[tuple[str, str]]] = {}

    def segments(self, form: str) -> list[str]:
        """ "street" is str, ee, t. The first and the last are consonants, and may be empty."""
        return self._vowels.split(form)

    def skeleton(self, form: str) -> str:
        return "".join(["CV"[at % 2] * len(part) for at, part in enumerate(self.segments(form))])

    def _links(self, form: str) -> list[tuple[str, str]]:
        return list(pairwise(self.segments(f"^{form}$")))

    def is_usual(self, form: str) -> bool:
        links = self._links(form)
        return all(self._counts.get(link, 0) >= self._least for link in links)

    def oddness(self, form: str) -> float:
        """Its links that few words have."""
        return sum(self._least**2 / self._counts.get(link, 1) for link in self._links(form))

    def transition_frequency(self, form: str) -> float:
        """The mean log10 count of its links."""
        counts = [self._counts.get(link, 1) for link in self._links(form)]
        return float(np.log10(counts).mean()) if counts else np.nan

    def _joints(self, form: str) -> list[tuple[str, str]]:
        if form not in self._cut:
            cuts = [vowel.start() for vowel in self._vowels.finditer(form)]
            self._cut[form] = [(form[:at], form[at:]) for at in cuts if 2 <= at <= len(form) - 3]
        return self._cut[form]

    def blends(
        self, form: str, others: Sequence[str], count: int, rng: np.random.Generator
    ) -> list[str]:
        """The word's start with another word's end, joined where one's consonants meet the
        other's vowel, as in "brunch"."""
        # Each head by the length of the tail that it needs.
        heads = {len(form) - len(head): head for head, _ in self._joints(form) if len(head) >= 3}
        joints = (self._joints(others[at]) for at in rng.integers(len(others), size=count).tolist())
        found = [heads[len(tail)] + tail for own in joints for _, tail in own if len(tail) in heads]
        # Any closer, and it would look like a misspelling.
        return [blend for blend in dict.fromkeys(found) if Levenshtein.distance(blend, form) > 2]
