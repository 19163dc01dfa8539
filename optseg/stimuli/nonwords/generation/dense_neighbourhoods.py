"""Spellings with many orthographic neighbours, which chance seldom finds."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from optseg.features.neighbourhood import N_CLOSEST
from optseg.stimuli.letters import one_letter_deletions
from optseg.stimuli.nonwords.item import Item
from optseg.stimuli.nonwords.spelling.letter_model import LetterModel

MIN_NEIGHBOURS = 3
MAX_LETTERS = 9
_BLANK = "\0"


def has_dense_neighbourhood(word: Item) -> bool:
    """Return whether a word is short, and has so many neighbours that its match must be sought."""
    return word.neighbours >= MIN_NEIGHBOURS and len(word.form) <= MAX_LETTERS


class DenseSpellings:
    """Spellings of one length that fill a blank which several words fill, such as ?atch."""

    def __init__(self, length: int, lexicon: Sequence[str], letter_model: LetterModel) -> None:
        """List the spellings that the lexicon lacks, and estimate their neighbours and OLD20."""
        words = dict.fromkeys([word for word in lexicon if len(word) == length])
        frames = Counter(
            [f"{word[:i]}{_BLANK}{word[i + 1 :]}" for word in words for i in range(length)]
        )
        neighbours = _count_neighbours(frames, letter_model)
        forms = [
            form
            for form, count in neighbours.items()
            if count >= MIN_NEIGHBOURS
            and form not in words
            # A long word's own forms differ in their last letter, so another one there is a slip.
            and (length < 6 or 2 * frames[form[:-1] + _BLANK] < count)
            and letter_model.has_all_trigrams_of(form)
        ]
        self._forms = np.array(forms, str)
        self._neighbours = np.array([neighbours[form] for form in forms])
        # OLD20 also counts the words that have a letter more or less, as a word's own forms do.
        one_edit_away = self._neighbours + _count_longer_and_shorter(forms, length, lexicon)
        self._old20 = np.maximum(1, 2 - one_edit_away / N_CLOSEST)

    def draw_most_similar(self, word: Item, count: int, rng: np.random.Generator) -> list[str]:
        """Return the `count` spellings most like the word in neighbours and OLD20, with noise."""
        neighbours, old20, _ = word.features
        costs = np.abs(np.log(self._neighbours / neighbours)) + 5 * np.abs(self._old20 - old20)
        # Any ending may serve its cell, so the word's own only helps.
        costs -= sum(np.char.endswith(self._forms, word.form[-n:]) for n in (1, 2)) / 2
        noise = rng.random(len(costs)) / 2
        return self._forms[np.argsort(costs + noise)[:count]].tolist()


def _count_neighbours(frames: Counter[str], letter_model: LetterModel) -> dict[str, int]:
    """Return each spelling that fills a frame of several words, with how many words those have.

    `frames` counts the words that fit each spelling with one blank.
    """
    neighbours: dict[str, int] = {}
    for frame, n_words in frames.items():
        if n_words > 1:
            head, _, tail = frame.partition(_BLANK)
            for letter in letter_model.letters_between(head[-1:] or "^", tail[:1] or "$"):
                form = head + letter + tail
                neighbours[form] = neighbours.get(form, 0) + n_words
    return neighbours


def _count_longer_and_shorter(forms: list[str], length: int, lexicon: Sequence[str]) -> list[int]:
    """Return for each form of this length how many words are it with a letter added or deleted."""
    shorter_words = {word for word in lexicon if len(word) == length - 1}
    longer_words = {word for word in lexicon if len(word) == length + 1}
    deletions = Counter(
        [
            word[:i] + word[i + 1 :]
            for i in range(length + 1)
            for word in longer_words
            if word[i] != word[i + 1 : i + 2]  # Either of two doubled letters gives the same.
        ]
    )
    return [deletions[form] + len(shorter_words & one_letter_deletions(form)) for form in forms]
