"""Transposed and substituted primes, which change the same two inner letters of their target."""

import unicodedata
from collections import Counter
from functools import cache
from itertools import islice, pairwise, product
from math import log10
from typing import NamedTuple

import numpy as np
import pandas as pd
import regex

from optseg.core.errors import listing
from optseg.stimuli.form_overlap import base_letter, without_accents
from optseg.stimuli.letters import WORD_PATTERN, pack_letters, unpack_letters
from optseg.stimuli.primes.pool import PrimePool

_N_COMMON_WORDS = 20_000  # from which letters, bigrams and neighbours are counted
_MAX_LETTERS_PER_CLASS = 24
_SHORTLIST_SIZE = 10  # of substituted primes, whose neighbours are counted
_INDIC_VOWEL = regex.compile(r"\p{Indic_Syllabic_Category=Vowel_Independent}")
# Letters that rise above the line, or hang below it, give a word in lower case its outline.
_LETTER_HEIGHTS = dict.fromkeys("bdfhklt", 1) | dict.fromkeys("gjpqy", -1)
# y is a vowel or a consonant, ß has two capitals, and the others are signs.
_AMBIGUOUS_LETTERS = "yßьъ"
# Two consonants keep the pattern of consonants and vowels, and prime more than vowels.
_COST_BY_N_VOWELS = {0: 0, 1: 1.4, 2: 1.8}


class _LetterClass(NamedTuple):
    """The letters that can be substituted for each other."""

    script: str
    is_vowel: bool


def choose_letter_change_primes(
    pool: PrimePool, targets: pd.Series, kinds: list[str]
) -> tuple[dict[str, pd.Series], dict[int, str]]:
    """Return the targets' primes for each of `kinds`, and by row, why the other targets have none.

    `kinds` has "transposed", "substituted" or both. A target gets all of them or none.
    """
    changer = _LetterChanger(pool)
    kept_by_kind = {kind: pool.kept_primes(kind, targets).to_dict() for kind in kinds}
    primes_by_kind: dict[str, dict[int, str]] = {kind: {} for kind in kinds}
    failures = {}
    for row, target in targets.items():
        kept = {kind: primes[row] for kind, primes in kept_by_kind.items() if row in primes}
        outcome = changer.primes_or_reason(target, kinds, kept)
        if isinstance(outcome, str):
            failures[row] = f"no {kinds[0]} prime: {outcome}"
            continue
        pool.taken.update(outcome.values())
        for kind, prime in outcome.items():
            primes_by_kind[kind][row] = prime
    series = {kind: pd.Series(primes, dtype=object) for kind, primes in primes_by_kind.items()}
    return series, failures


def _transpose(form: str, position: int) -> str:
    """Return the form with the letter at this position and the next one swapped."""
    return form[:position] + form[position + 1] + form[position] + form[position + 2 :]


class _LetterChanger:
    """Transposes and substitutes letters, guided by the language's common words."""

    def __init__(self, pool: PrimePool) -> None:
        self._pool = pool
        self._class_of = cache(self._classify_letter)
        words = list(map(pack_letters, pool.language.lexicon[:_N_COMMON_WORDS]))
        self._common_words = set(words)
        bigram_counts = Counter(bigram for word in words for bigram in pairwise(word))
        self._log_bigram_counts = {pair: log10(1 + count) for pair, count in bigram_counts.items()}
        self._common_letters: dict[_LetterClass, list[str]] = {}
        inner_counts = Counter("".join(word[1:-1] for word in words))
        for letter, count in inner_counts.most_common():
            letters = self._common_letters.setdefault(self._class_of(letter), [])
            is_usual = count > inner_counts.total() / 2000 and letter not in _AMBIGUOUS_LETTERS
            if is_usual and len(letters) < _MAX_LETTERS_PER_CLASS:
                letters.append(letter)

    def _classify_letter(self, letter: str) -> _LetterClass:
        """Return a packed letter's script, and whether it is a vowel."""
        character = unpack_letters(letter)[0]
        is_vowel = character in self._pool.language.vowels or bool(_INDIC_VOWEL.match(character))
        return _LetterClass(unicodedata.name(character, "").partition(" ")[0], is_vowel)

    def primes_or_reason(
        self, target: str, kinds: list[str], kept: dict[str, str]
    ) -> dict[str, str] | str:
        """Return the target's prime of each kind, or else a text that says why it has none.

        `kept` has its earlier primes that can stay, by kind.
        """
        if len(kept) == len(kinds):
            return kept
        if not WORD_PATTERN.fullmatch(unpack_letters(target)):
            return "it is not one word of letters"
        if len(target) < 4:
            return "it has fewer than two inner letters"
        positions = self._rank_positions(target)
        if kept:  # The other kind changes the same two letters, so those are tried first.
            (prime,) = kept.values()
            positions.sort(key=lambda i: prime[i] == target[i] or prime[i + 1] == target[i + 1])
        reasons = []
        for position in positions:
            transposed = _transpose(target, position)
            needs_screening = "transposed" in kinds and transposed != kept.get("transposed")
            reason = self._pool.why_unusable_for(transposed, target) if needs_screening else None
            if reason:
                reasons.append(f'"{unpack_letters(transposed)}" {reason}')
            elif "substituted" not in kinds:
                return {"transposed": transposed}
            elif substituted := self._best_substitution(target, position):
                primes = {"transposed": transposed, "substituted": substituted}
                return {kind: primes[kind] for kind in kinds}
            else:
                letters = unpack_letters(target[position : position + 2])
                reasons.append(f'no letters can replace "{letters}"')
        return listing(reasons) or "its inner letters are the same"

    def _rank_positions(self, target: str) -> list[int]:
        """Return where each pair of different inner letters starts, the best to change first."""
        noise = self._pool.rng_for(target).random(len(target))

        def cost(position: int) -> float:
            """Return a cost that is low for two plain consonants in the middle of the target."""
            pair = target[position : position + 2]
            distance_from_middle = abs(position + 1 - len(target) / 2)
            n_vowels = sum(self._class_of(letter).is_vowel for letter in pair)
            total = distance_from_middle / 2 + _COST_BY_N_VOWELS[n_vowels]
            if any(letter in _AMBIGUOUS_LETTERS for letter in pair):
                total += 3
            if "q" in target[position - 1 : position + 2]:
                total += 2
            if without_accents(pair) != pair:
                total += 1
            return total + noise[position] / 4

        letters = without_accents(target)
        positions = [i for i in range(1, len(target) - 2) if letters[i] != letters[i + 1]]
        return sorted(positions, key=cost)

    def _best_substitution(self, target: str, position: int) -> str | None:
        """Return the target with two other letters from this position on, or None if none will do.

        It should have the target's outline, and be as wordlike as the transposed prime.
        """
        transposed = _transpose(target, position)
        costs = self._substitution_costs(target, transposed, position)
        usable = (
            form
            for form in sorted(costs, key=costs.__getitem__)
            if self._pool.why_unusable_for(form, target) is None
        )
        n_neighbours = self._count_neighbours(transposed)
        if target in self._common_words:  # That neighbour is the one that is meant.
            n_neighbours -= 1
        return min(
            islice(usable, _SHORTLIST_SIZE),
            key=lambda form: costs[form] + abs(self._count_neighbours(form) - n_neighbours),
            default=None,
        )

    def _substitution_costs(self, target: str, transposed: str, position: int) -> dict[str, float]:
        """Return each possible substituted prime, with the cost of its letters and its bigrams.

        Its three new bigrams should be as frequent as those of the transposed prime.
        """
        rng = self._pool.rng_for(transposed)
        old_pair = target[position : position + 2]
        first_costs, second_costs = (
            self._replacement_costs(letter, old_pair, target, rng) for letter in old_pair
        )
        head = target[:position]
        tail = target[position + 2 :]
        log_counts = self._log_bigram_counts
        transposed_bigrams = pairwise(transposed[position - 1 : position + 3])
        wanted_counts = [log_counts.get(bigram, 0) for bigram in transposed_bigrams]
        costs = {}
        for first, second in product(first_costs, second_costs):
            if base_letter(first) == base_letter(second):
                continue
            bigrams = pairwise(head[-1] + first + second + tail[0])
            gaps = [
                log_counts.get(bigram, 0) - wanted
                for bigram, wanted in zip(bigrams, wanted_counts, strict=True)
            ]
            letter_cost = first_costs[first] + second_costs[second]
            cost = letter_cost + abs(sum(gaps)) + sum(map(abs, gaps)) / 2
            costs[head + first + second + tail] = cost
        return costs

    def _replacement_costs(
        self, letter: str, old_pair: str, target: str, rng: np.random.Generator
    ) -> dict[str, float]:
        """Return each common letter of a letter's class that is not in its pair, with a cost.

        It costs more if the target has it, if it changes the outline, or if it adds an accent.
        """
        pair_letters = without_accents(old_pair)
        target_letters = without_accents(target)
        costs = {}
        for replacement in self._common_letters.get(self._class_of(letter), []):
            if base_letter(replacement) in pair_letters:
                continue
            cost = 0.0
            if base_letter(replacement) in target_letters:
                cost += 3
            if _LETTER_HEIGHTS.get(replacement, 0) != _LETTER_HEIGHTS.get(letter, 0):
                cost += 0.6
            if base_letter(replacement) != replacement and base_letter(letter) == letter:
                cost += 4
            costs[replacement] = cost + rng.random() / 10
        return costs

    def _count_neighbours(self, form: str) -> int:
        """Count the common words one letter or one swap from a prime, which would call them up."""
        frames = [(form[:i], form[i + 1 :]) for i in range(len(form))]
        letters = [letter for group in self._common_letters.values() for letter in group]
        substitutions = [head + letter + tail for head, tail in frames for letter in letters]
        transpositions = [_transpose(form, i) for i in range(len(form) - 1)]
        return len(self._common_words.intersection(substitutions + transpositions))
