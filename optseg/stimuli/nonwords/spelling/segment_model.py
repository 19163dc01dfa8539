"""A word as a chain of consonant clusters and vowels, after Wuggy (Keuleers & Brysbaert, 2010).

A segment is a run of consonants or a run of vowels, and a transition is two segments in a row.
"""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import chain, pairwise

import numpy as np
from rapidfuzz.distance import Levenshtein

from optseg.languages.language import Language
from optseg.stimuli.letters import unpack_letters

LARGE_LEXICON_WORDS = 5000


def _vowel_run_pattern(words: Sequence[str], language: Language) -> re.Pattern[str]:
    """Return a pattern that captures a run of vowels, with the packed vowels of these words too."""
    letters = set("".join(words))
    marked_vowels = [letter for letter in letters if unpack_letters(letter)[0] in language.vowels]
    vowel = f"[{''.join({*language.vowels, *marked_vowels} - {'y'})}]"
    # The u of qu is a consonant, and so is a y that starts a syllable.
    alternatives = [
        *language.vowel_pairs,
        rf"(?!(?<=q)u(?:{vowel}|y)){vowel}",
        rf"y(?!{vowel})",
        rf"(?<=\w)(?<!{vowel})y",
    ]
    return re.compile(f"((?:{'|'.join(alternatives)})+)")


class SegmentModel:
    """How often each segment follows each other one in a language's words."""

    def __init__(self, words: Sequence[str], language: Language) -> None:
        """Count the transitions in these packed words."""
        self._vowel_run = _vowel_run_pattern(words, language)
        self._counts = Counter(chain.from_iterable(map(self._transitions, words)))
        # In a large lexicon, what occurs once is a loan or a slip.
        self._min_count = 2 if len(words) > LARGE_LEXICON_WORDS else 1
        self._splits_by_form: dict[str, list[tuple[str, str]]] = {}

    def segments(self, form: str) -> list[str]:
        """Return the form's runs of consonants and vowels in turn: str, ee, t for "street".

        The first and the last are consonants, and may be empty.
        """
        return self._vowel_run.split(form)

    def skeleton(self, form: str) -> str:
        """Return a C or a V for each letter: CCCVVC for "street"."""
        return "".join(["CV"[i % 2] * len(part) for i, part in enumerate(self.segments(form))])

    def has_usual_transitions(self, form: str) -> bool:
        """Return whether each of the form's transitions occurs in enough words to be no slip."""
        return all(self._counts.get(pair, 0) >= self._min_count for pair in self._transitions(form))

    def oddness(self, form: str) -> float:
        """Return a score that grows with each of the form's transitions that few words have."""
        return sum(
            self._min_count**2 / self._counts.get(pair, 1) for pair in self._transitions(form)
        )

    def transition_frequency(self, form: str) -> float:
        """Return the mean log10 count of the form's transitions, or NaN if it has none."""
        counts = [self._counts.get(pair, 1) for pair in self._transitions(form)]
        return float(np.log10(counts).mean()) if counts else np.nan

    def draw_blends(
        self, form: str, words: Sequence[str], n_draws: int, rng: np.random.Generator
    ) -> list[str]:
        """Return blends of the form's start with the ends of `n_draws` random words.

        Each is as long as the form. It is joined where the form's consonants meet the other
        word's vowel, as in "brunch".
        """
        head_by_tail_length = {
            len(tail): head for head, tail in self._splits_before_vowels(form) if len(head) >= 3
        }
        blends = [
            head_by_tail_length[len(tail)] + tail
            for index in rng.integers(len(words), size=n_draws).tolist()
            for _, tail in self._splits_before_vowels(words[index])
            if len(tail) in head_by_tail_length
        ]
        # Any closer, and it would look like a misspelling.
        return [blend for blend in dict.fromkeys(blends) if Levenshtein.distance(blend, form) > 2]

    def _transitions(self, form: str) -> list[tuple[str, str]]:
        """Return each two segments in a row, with ^ and $ marking the form's start and end."""
        return list(pairwise(self.segments(f"^{form}$")))

    def _splits_before_vowels(self, form: str) -> list[tuple[str, str]]:
        """Return each (head, tail) cut before a run of vowels, with at least 2 and 3 letters."""
        if form not in self._splits_by_form:
            cuts = [vowels.start() for vowels in self._vowel_run.finditer(form)]
            self._splits_by_form[form] = [
                (form[:cut], form[cut:]) for cut in cuts if 2 <= cut <= len(form) - 3
            ]
        return self._splits_by_form[form]
