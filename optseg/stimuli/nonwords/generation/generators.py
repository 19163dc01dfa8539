"""Where candidates come from: new spellings, blends, or other spellings of real words."""

from collections import defaultdict
from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from optseg.languages.language import LEXICON_SIZE, Language, Lexicon
from optseg.stimuli.letters import pack_letters, unpack_letters
from optseg.stimuli.nonwords.generation.dense_neighbourhoods import (
    DenseSpellings,
    has_dense_neighbourhood,
)
from optseg.stimuli.nonwords.item import Item
from optseg.stimuli.nonwords.screens.familiar_words import N_COMMON_WORDS, packed_lexicon
from optseg.stimuli.nonwords.screens.pronouncer import Pronouncer
from optseg.stimuli.nonwords.spelling.inflection import InflectedEndings
from optseg.stimuli.nonwords.spelling.letter_model import LetterModel
from optseg.stimuli.nonwords.spelling.respelling_rules import learn_rules, respellings
from optseg.stimuli.nonwords.spelling.segment_model import SegmentModel

Quotas = Mapping[Item, int]  # for each word, how many candidates are to pass the screens
Proposals = dict[Item, list[str]]  # for each word, forms of its length, in the order to try
# A new spelling keeps so many of its word's last letters. Each later round adds the next number.
_KEPT_ENDING_LENGTHS = (2, 3, 1, 4, 0)


class SpellingModels(NamedTuple):
    """All that is learnt of one language's spelling."""

    lexicon: Lexicon  # all its words, packed
    model_words: Lexicon  # the packed words that nonwords imitate
    segments: SegmentModel
    letters: LetterModel
    endings: InflectedEndings
    dense_spellings: dict[int, DenseSpellings]  # by length, added when they are first needed


def spelling_models(language: Language, presented_forms: list[str]) -> SpellingModels:
    """Return models of the language's plain words, and of inflected ones if many presented are."""
    plain_words = _plain_words(language)
    n_inflected = sum(unpack_letters(form) not in plain_words for form in presented_forms)
    return _learn_spelling(language, n_inflected > len(presented_forms) / 4)


@lru_cache(4)
def _plain_words(language: Language) -> dict[str, None]:
    """Return the words whose spelling nonwords usually imitate, as an ordered set."""
    return dict.fromkeys(language.native_words())


@lru_cache(4)  # Primes, replacements and the app all come back to the same language.
def _learn_spelling(language: Language, with_inflected_words: bool) -> SpellingModels:
    """Learn a language's spelling from its words of three letters or more that are no compounds."""
    words = _plain_words(language)
    if with_inflected_words:
        words = words | dict.fromkeys(language.lexicon[: 2 * N_COMMON_WORDS])
    # The joints of compounds would teach runs of letters that no single word has.
    parts = {word for word in language.lexicon[:N_COMMON_WORDS] if len(word) > 2}
    compounds = {
        word
        for word in words
        for cut in range(3, len(word) - 3)
        if word[:cut] in parts and word[cut:] in parts
    }
    model_words = tuple(
        pack_letters(word) for word in words if len(word) > 2 and word not in compounds
    )
    lexicon = packed_lexicon(language)
    letters, endings, dense_spellings = _learn_from_words(model_words, lexicon)
    return SpellingModels(
        lexicon=lexicon,
        model_words=model_words,
        segments=SegmentModel(model_words, language),
        letters=letters,
        endings=endings,
        dense_spellings=dense_spellings,
    )


@lru_cache(4)
def _learn_from_words(
    model_words: Lexicon, lexicon: Lexicon
) -> tuple[LetterModel, InflectedEndings, dict[int, DenseSpellings]]:
    """Return the `letters`, `endings` and `dense_spellings` of `SpellingModels` for these words.

    They are cached by the words, because a user's lexicon is a new `Language` each time it is read.
    """
    return LetterModel(model_words), InflectedEndings(lexicon[:LEXICON_SIZE], model_words), {}


class SpellingGenerator:
    """Proposes new spellings, most of which end as their word does. Subclasses propose others."""

    def __init__(self, models: SpellingModels, rng: np.random.Generator) -> None:
        self.models = models
        self.rng = rng

    def propose(self, quotas: Quotas, round_number: int) -> Proposals:
        """Return unscreened spellings for each word, several times as many as its quota.

        Rounds count from 0. Later ones propose more, with more varied endings.
        """
        words_by_length = defaultdict(list)
        for word in quotas:
            words_by_length[len(word.form)].append(word)
        proposals: Proposals = {}
        for length, words in words_by_length.items():
            allowed = _KEPT_ENDING_LENGTHS[: round_number + 1]
            ending_lengths = list(dict.fromkeys(min(n, length - 2) for n in allowed))
            surplus = (6 if length > 5 else 12) * (1 + round_number) / len(ending_lengths)
            requests = [
                (word.form[length - ending_length :], int(surplus * quotas[word]))
                for word in words
                for ending_length in ending_lengths
            ]
            spellings = iter(self.models.letters.draw_spellings(requests, length, self.rng))
            for word in words:
                forms = [form for _ in ending_lengths for form in next(spellings)]
                forms = [forms[index] for index in self.rng.permutation(len(forms))]
                if round_number > 0 and has_dense_neighbourhood(word):
                    count = round_number**2 * quotas[word]  # Most of them prove to be words.
                    dense = self._dense_spellings(length).draw_most_similar(word, count, self.rng)
                    forms = dense + forms
                proposals[word] = forms
        return proposals

    def _dense_spellings(self, length: int) -> DenseSpellings:
        """Return the spellings of this length that have many neighbours, listing them only once."""
        by_length = self.models.dense_spellings
        if length not in by_length:
            by_length[length] = DenseSpellings(length, self.models.lexicon, self.models.letters)
        return by_length[length]


class BlendGenerator(SpellingGenerator):
    """Proposes the start of each word joined to the end of another."""

    def propose(self, quotas: Quotas, round_number: int) -> Proposals:
        """Return unscreened blends for each word. Later rounds try more words as the ending."""
        models = self.models
        proposals = {}
        for word, quota in quotas.items():
            n_draws = 15 * quota * (1 + round_number)
            blends = models.segments.draw_blends(word.form, models.model_words, n_draws, self.rng)
            proposals[word] = list(filter(models.letters.has_all_trigrams_of, blends))
        return proposals


class PseudohomophoneGenerator(SpellingGenerator):
    """Proposes respelled common words: a pseudohomophone works only on those who know its word."""

    def __init__(
        self, models: SpellingModels, rng: np.random.Generator, pronouncer: Pronouncer
    ) -> None:
        """List every respelling of the language's common words."""
        super().__init__(models, rng)
        self.base_words: dict[str, str] = {}  # the word that each respelling was made from
        self.intended_sounds: dict[str, str] = {}  # the sounds of that word
        self._forms_by_length_and_ending: dict[tuple[int, str], list[str]] = defaultdict(list)
        pronunciations = pronouncer.word_pronunciations
        rules = learn_rules((pack_letters(word), sounds) for word, sounds in pronunciations)
        sounds_of = dict(reversed(pronunciations))  # A dictionary's come first, and so they win.
        model_words = set(models.model_words)
        for word in pronouncer.language.lexicon[:N_COMMON_WORDS]:
            base_form = pack_letters(word)
            if base_form not in model_words or not sounds_of.get(word):
                continue
            for form in respellings(base_form, rules):
                if form not in self.base_words and models.letters.has_all_trigrams_of(form):
                    self.base_words[form] = word
                    self.intended_sounds[form] = sounds_of[word]
                    for key in _length_and_endings(form):
                        self._forms_by_length_and_ending[key].append(form)

    def propose(self, quotas: Quotas, round_number: int) -> Proposals:
        """Return random respellings of each word's length, with those that end as it does first."""
        proposals: Proposals = {word: [] for word in quotas}
        for word, quota in quotas.items():
            for key in _length_and_endings(word.form):
                forms = self._forms_by_length_and_ending.get(key, [])
                indices = self.rng.choice(len(forms), min(len(forms), 10 * quota), replace=False)
                proposals[word] += [forms[index] for index in indices]
        return proposals


def _length_and_endings(form: str) -> list[tuple[int, str]]:
    """Return the form's length beside its last two letters, its last letter, and no letter."""
    return [(len(form), form[len(form) - n :]) for n in (2, 1, 0)]
