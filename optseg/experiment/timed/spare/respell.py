"""Primes that share letters with a new target as a real prime does with its own."""

from collections.abc import Sequence

import numpy as np
from rapidfuzz.distance import OSA, Levenshtein, Postfix, Prefix
from rapidfuzz.process import cdist

from optseg.experiment.timed.spare.real_trials import overlap_in_form
from optseg.experiment.timed.spare.vocabulary import Vocabulary
from optseg.stimuli.letters import WORD_PATTERN, unpack_letters

_N_TRIES = 10  # at drawing new letters, for each target


def cut_or_extend(real_pair: tuple[str, str], target: str) -> str | None:
    """Return a prime for `target` that has a real prime's affixes, or is cut as short as it is.

    `real_pair` is a real target and its prime. Return None if that prime was not made from its
    target by adding to it, or by keeping only its start or end.
    """
    real_target, real_prime = real_pair
    if real_target in real_prime:
        return real_prime.replace(real_target, target, 1)
    if len(real_prime) < len(target) and real_target.startswith(real_prime):
        return target[: len(real_prime)]
    if len(real_prime) < len(target) and real_target.endswith(real_prime):
        return target[-len(real_prime) :]
    return None


def nonword_prime(real_pair: tuple[str, str], target: str, vocabulary: Vocabulary) -> str | None:
    """Return a new nonword that differs from `target` as a real prime does from its target.

    Letters are moved, dropped, added and replaced as in `real_pair`, the real target and prime.
    Return None if no try gives a usable nonword.
    """
    real_target, real_prime = real_pair
    source_positions = _source_positions(real_target, real_prime)
    vowels = vocabulary.language.vowels
    # A new letter is a vowel if its model is one. Where the real prime has a consonant for a
    # consonant, or a vowel for a vowel, so has this one, and the model is the target's letter.
    model_letters = list(real_prime)
    if len(real_target) == len(real_prime):
        for position in range(min(len(target), len(real_prime))):
            letter = real_prime[position]
            if letter.isalpha() and (letter in vowels) == (real_target[position] in vowels):
                model_letters[position] = target[position]
    for _ in range(_N_TRIES):
        prime = ""
        for model_letter, source in zip(model_letters, source_positions, strict=True):
            if source is None:
                prime += _draw_letter(model_letter, target, vocabulary)
            else:
                prime += target[source : source + 1]  # the target may be too short
        prime += target[len(real_target) :]
        if prime != target and overlap_in_form(target, prime) and vocabulary.is_new_nonword(prime):
            return prime
    return None


def _source_positions(target: str, prime: str) -> list[int | None]:
    """Return the position in the target of each of the prime's letters, or None for a new one."""
    sources: list[int | None] = [None] * len(prime)
    if len(target) == len(prime):
        for position, letter in enumerate(prime):
            if letter == target[position]:
                sources[position] = position
    else:
        blocks = Levenshtein.opcodes(target, prime).as_matching_blocks()
        for in_target, in_prime, size in blocks:
            sources[in_prime : in_prime + size] = range(in_target, in_target + size)
    # A letter that has no place yet may have been moved from elsewhere in the target.
    for position, letter in enumerate(prime):
        if sources[position] is None:
            same_letters = [index for index, other in enumerate(target) if other == letter]
            sources[position] = next(
                (index for index in same_letters if index not in sources), None
            )
    return sources


def random_letter_string(real_prime: str, target: str, vocabulary: Vocabulary) -> str | None:
    """Return a new nonword of letters that the target lacks, with vowels where the real prime has.

    Return None if no try gives a usable one.
    """
    for _ in range(_N_TRIES):
        letters = "".join(_draw_letter(letter, target, vocabulary) for letter in real_prime)
        if vocabulary.is_new_nonword(letters):
            return letters
    return None


def _draw_letter(model_letter: str, target: str, vocabulary: Vocabulary) -> str:
    """Draw a letter that the target lacks: a vowel if the model is one, and else a consonant.

    A model that is a digit or a symbol is returned as it is.
    """
    if not WORD_PATTERN.fullmatch(unpack_letters(model_letter)):
        return model_letter
    vowels = vocabulary.language.vowels
    needs_vowel = model_letter in vowels
    # They come from inside the commonest words, so that each is as usual as it is there.
    letters = "".join(word[1:-1] for word in vocabulary.words.index[-200:])
    choices = [
        letter for letter in letters if (letter in vowels) == needs_vowel and letter not in target
    ]
    return str(vocabulary.rng.choice(choices or [model_letter]))


def closest_word_pair(
    real_pair: tuple[str, str], targets: Sequence[str], words: Sequence[str]
) -> tuple[str, str] | None:
    """Return the target and the word that overlap most nearly as a real target and prime do.

    Return None if none of the words is spelled like any of the targets.
    """
    if not (targets and words):
        return None
    distances = cdist(targets, words, scorer=OSA.distance)
    is_near = (distances > 0) & (distances <= OSA.distance(*real_pair) + 1)
    pairs = [(targets[row], words[column]) for row, column in np.argwhere(is_near)]
    pairs = [pair for pair in pairs if overlap_in_form(*pair)]
    real_measures = _weighted_overlap_measures(*real_pair)

    def difference_from_real(pair: tuple[str, str]) -> float:
        """Return how much a target and prime differ from the real pair in how they overlap."""
        measures = _weighted_overlap_measures(*pair)
        difference: float = sum(abs(a - b) for a, b in zip(measures, real_measures, strict=True))
        if _prime_ending(*pair) != _prime_ending(*real_pair):
            difference += 0.5
        return difference

    return min(pairs, key=difference_from_real, default=None)


def _weighted_overlap_measures(target: str, prime: str) -> tuple[int, ...]:
    """Return a pair's edit distance, lengths, and shared start and end, each times its weight."""
    return (
        3 * OSA.distance(target, prime),
        3 * (len(prime) - len(target)),
        2 * len(target),
        Prefix.similarity(target, prime),
        Postfix.similarity(target, prime),
    )


def _prime_ending(target: str, prime: str) -> str:
    """Return the prime's letters after the start that it shares: "er" for teach and teacher."""
    return prime[Prefix.similarity(target, prime) :]
