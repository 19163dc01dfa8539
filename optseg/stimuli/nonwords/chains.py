"""New spellings from the segments of real words, after Wuggy (Keuleers & Brysbaert, 2010).

A word is a chain of alternating consonant clusters and vowels. A nonword is another path through
the lexicon's chains, whose segments are as long as the word's and follow each other about as often.
"""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import pairwise

import numpy as np
from rapidfuzz.distance import Levenshtein

from optseg.languages import pack
from optseg.stimuli.nonwords.letters import length, letters_of, packed

# Latin, Cyrillic and Greek, without their accents.
_VOWELS = "aeiouyæøœıəǝɛɔɨʉɩɪʊаеиоуыэюяієәөүұαεηιουω"
Place = tuple[int, int]  # a link's distance from the word's start and its end, both capped


@cache
def _kind(letter: str) -> str:
    if letter in "yjqй":  # these depend on their neighbours
        return letter
    return "V" if unicodedata.normalize("NFD", letter)[0] in _VOWELS else "C"


def segments(word: str, language: str) -> list[str]:
    """ "street" is str, ee, t. The first and the last segment are consonants, and may be empty."""
    letters = letters_of(word)
    kinds = "".join(map(_kind, letters))
    kinds = re.sub("(?<=q)V(?=[Vy])", "C", kinds)
    if pairs := pack(language).vowel_pairs:
        plain = packed(word)
        kinds = "".join("V" if plain[i - 1 : i + 1] in pairs else k for i, k in enumerate(kinds))
    kinds = re.sub("^y(?=V)|(?<=V)y(?=V)", "C", kinds).replace("y", "V")
    edges = [0, *(edge for run in re.finditer("V+", kinds) for edge in run.span()), len(kinds)]
    return ["".join(letters[start:stop]) for start, stop in pairwise(edges)]


def _places(parts: list[str]) -> list[Place]:
    """One for each link. The ending's place tells whether the word ends in a vowel."""
    last = len(parts) - 2
    return [
        (min(i, 2 + i % 2), -1 if last - i in (1, 2) and not parts[-1] else min(last - i, 3))
        for i in range(last + 1)
    ]


def grams(word: str, n: int) -> list[str]:
    padded = f"^{packed(word)}$"
    return [padded[i : i + n] for i in range(len(padded) - n + 1)]


@dataclass
class Chains:
    language: str
    links: dict[Place, Counter[tuple[str, str]]]
    grams: Counter[str]  # runs of three and four letters
    _tables: dict = field(default_factory=dict)

    def _table(self, place: Place, lengths: tuple[int, int] | None) -> tuple[np.ndarray, ...]:
        """The links at a place, as arrays: from, to, log count."""
        if (place, lengths) not in self._tables:
            found = [
                (a, b, np.log(count))
                for (a, b), count in self.links[place].items()
                if lengths in (None, (length(a), length(b)))
            ]
            before, after, counts = zip(*found, strict=True) if found else ((), (), ())
            self._tables[place, lengths] = (
                np.array(before, str),
                np.array(after, str),
                np.array(counts),
            )
        return self._tables[place, lengths]

    def log_counts(self, word: str) -> np.ndarray:
        """How often each of the word's links occurs in the lexicon."""
        parts = segments(word, self.language)
        links = zip(_places(parts), pairwise(parts), strict=True)
        return np.log([max(1, self.links[place][link]) for place, link in links])

    def sample(
        self, word: str, count: int, slack: float, same_lengths: bool, rng: np.random.Generator
    ) -> list[str]:
        """Paths whose links' log counts are within about `slack` of the word's own."""
        parts = segments(word, self.language)
        steps, onward = [], None
        links = zip(_places(parts), pairwise(parts), self.log_counts(word), strict=True)
        # Backwards first, so that no path runs into a dead end.
        for place, (a, b), own in reversed(list(links)):
            lengths = (length(a), length(b)) if same_lengths else None
            before, after, counts = self._table(place, lengths)
            # Rare links far outnumber common ones, and would crowd them out.
            weights = np.exp(-0.5 * ((counts - own) / slack) ** 2 + 0.4 * counts)
            if onward is not None:
                weights = weights * [onward.get(segment, 0) for segment in after.tolist()]
            if not weights.any():
                return []
            starts, which = np.unique(before, return_inverse=True)
            totals = np.bincount(which, weights)
            onward = dict(zip(starts.tolist(), totals / totals.max(), strict=True))
            order = np.argsort(which, kind="stable")
            shares = np.cumsum(weights[order] / np.maximum(totals, 1e-300)[which[order]])
            steps.append((starts, totals, np.cumsum(totals > 0) - 1, shares, after[order]))
        starts, totals, *_ = steps[-1]
        spelled = current = rng.choice(starts, count, p=totals / totals.sum())
        for starts, _, offset, shares, after in reversed(steps):
            draws = offset[np.searchsorted(starts, current)] + rng.uniform(1e-9, 1 - 1e-9, count)
            current = after[np.searchsorted(shares, draws)]
            spelled = np.char.add(spelled, current)
        return list(dict.fromkeys(spelled.tolist()))


def learn(words: Sequence[str], language: str) -> Chains:
    links: dict[Place, Counter[tuple[str, str]]] = defaultdict(Counter)
    for word in words:
        parts = segments(word, language)
        for place, link in zip(_places(parts), pairwise(parts), strict=True):
            links[place][link] += 1
    return Chains(language, links, Counter(g for w in words for n in (3, 4) for g in grams(w, n)))


def blends(
    word: str, others: Sequence[str], count: int, language: str, rng: np.random.Generator
) -> list[str]:
    """The word's start with another word's end, joined where one's consonants meet the other's
    vowel, as in "brunch"."""

    def joints(spelling: str, least: int) -> list[tuple[str, str]]:
        parts = segments(spelling, language)
        cuts = [("".join(parts[:at]), "".join(parts[at:])) for at in range(1, len(parts), 2)]
        return [(head, tail) for head, tail in cuts if length(head) >= least and length(tail) >= 3]

    heads, found, size = [head for head, _ in joints(word, 3)], [], length(word)
    for other in (others[index] for index in rng.integers(len(others), size=count)):
        tails = [tail for _, tail in joints(other, 2)]
        found += [head + tail for head in heads for tail in tails if length(head + tail) == size]
    # Any closer, and it would look like a misspelling.
    return [b for b in dict.fromkeys(found) if Levenshtein.distance(packed(b), packed(word)) > 2]
