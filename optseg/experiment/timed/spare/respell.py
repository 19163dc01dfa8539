"""Primes that share letters with a new target as a real prime does with its own."""

from collections.abc import Sequence

import numpy as np
from rapidfuzz.distance import OSA, Levenshtein, Postfix, Prefix
from rapidfuzz.process import cdist

from optseg.experiment.timed.spare.real_trials import overlap_in_form
from optseg.experiment.timed.spare.vocabulary import Vocabulary
from optseg.stimuli.nonwords.letters import WORD, unpacked

_TRIES = 10  # at new letters, for each target


def letter_sources(target: str, prime: str) -> list[int | None]:
    """Return the place in the target of each of the prime's letters, or None for a new letter."""
    sources: list[int | None] = [None] * len(prime)
    if len(target) == len(prime):
        sources = [at if letter == target[at] else None for at, letter in enumerate(prime)]
    else:
        for start, at, size in Levenshtein.opcodes(target, prime).as_matching_blocks():
            sources[at : at + size] = range(start, start + size)
    for at, letter in enumerate(prime):
        if sources[at] is None:
            moved = (i for i, other in enumerate(target) if other == letter and i not in sources)
            sources[at] = next(moved, None)
    return sources


def cut_or_extended(real: tuple[str, str], target: str) -> str | None:
    """Give the target the real prime's affixes, or keep as much of its start or end.

    Return None if the `real` prime was not made from its target in one of these ways.
    """
    real_target, real_prime = real
    if real_target in real_prime:
        return real_prime.replace(real_target, target, 1)
    if len(real_prime) < len(target) and real_target.startswith(real_prime):
        return target[: len(real_prime)]
    if len(real_prime) < len(target) and real_target.endswith(real_prime):
        return target[-len(real_prime) :]
    return None


def nonword_prime(real: tuple[str, str], target: str, vocabulary: Vocabulary) -> str | None:
    """Move, drop, add and replace the target's letters as in the `real` target and prime."""
    real_target, real_prime = real
    sources = letter_sources(*real)
    models, vowels = list(real_prime), vocabulary.language.vowels
    # Where the real prime has a consonant for a consonant, or a vowel for a vowel, so has this one.
    if len(real_target) == len(real_prime):
        for at in range(min(len(target), len(real_prime))):
            if models[at].isalpha() and (models[at] in vowels) == (real_target[at] in vowels):
                models[at] = target[at]
    for _ in range(_TRIES):
        prime = "".join(
            _new_letter(letter, target, vocabulary) if at is None else target[at : at + 1]
            for letter, at in zip(models, sources, strict=True)
        )
        prime += target[len(real_target) :]
        if prime != target and overlap_in_form(target, prime) and vocabulary.is_new_nonword(prime):
            return prime
    return None


def letter_string(real_prime: str, target: str, vocabulary: Vocabulary) -> str | None:
    """Return random letters that the target lacks, with the real prime's pattern of vowels."""
    made = ("".join(_new_letter(c, target, vocabulary) for c in real_prime) for _ in range(_TRIES))
    return next(filter(vocabulary.is_new_nonword, made), None)


def _new_letter(letter: str, target: str, vocabulary: Vocabulary) -> str:
    """Return a vowel for a vowel and a consonant for a consonant, which the target lacks."""
    if not WORD.fullmatch(unpacked(letter)):  # a digit or a symbol stays as it is
        return letter
    vowels = vocabulary.language.vowels
    # They come from inside the commonest words, so that each is as usual as it is there.
    letters = "".join(word[1:-1] for word in vocabulary.words.index[-200:])
    alike = [new for new in letters if (new in vowels) == (letter in vowels) and new not in target]
    return str(vocabulary.rng.choice(alike or [letter]))


def word_prime(
    real: tuple[str, str], targets: Sequence[str], words: Sequence[str]
) -> tuple[str, str] | None:
    """Return the target and the word that overlap most nearly as the `real` pair does."""
    if not (targets and words):
        return None
    distances = cdist(targets, words, scorer=OSA.distance)
    near = np.argwhere((distances > 0) & (distances <= OSA.distance(*real) + 1))
    pairs = [(targets[row], words[column]) for row, column in near]
    pairs = [pair for pair in pairs if overlap_in_form(*pair)]
    wanted = _overlap(*real)

    def cost(pair: tuple[str, str]) -> float:
        gaps = (abs(a - b) for a, b in zip(_overlap(*pair), wanted, strict=True))
        has_other_ending = _ending(*pair) != _ending(*real)  # as teacher has, before teach
        return sum(gaps) + has_other_ending / 2

    return min(pairs, key=cost, default=None)


def _overlap(target: str, prime: str) -> tuple[int, ...]:
    """Return measures of a pair, each multiplied by how much it matters."""
    return (
        3 * OSA.distance(target, prime),
        3 * (len(prime) - len(target)),
        2 * len(target),
        Prefix.similarity(target, prime),
        Postfix.similarity(target, prime),
    )


def _ending(target: str, prime: str) -> str:
    return prime[Prefix.similarity(target, prime) :]
