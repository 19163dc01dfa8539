"""The words and nonwords of one language that a study does not show.

All forms are in lower case, and packed: one character a letter.
"""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
import pandas as pd

import optseg
from optseg.experiment.items.language import ItemLanguage
from optseg.experiment.timed.spare.symbols import count_symbols
from optseg.features.families import word_families
from optseg.features.items import Items
from optseg.features.measurement_options import MeasurementOptions
from optseg.files.tables import read_table
from optseg.languages.user_lexicon import choose_language
from optseg.languages.wordfreq_lists import wordfreq_zipf
from optseg.stimuli.letters import (
    WORD_PATTERN,
    compose_characters,
    packed_lower_case,
    unpack_letters,
)
from optseg.stimuli.lists.candidates.inputs import Inputs
from optseg.stimuli.lists.candidates.narrowing import narrow_pool
from optseg.stimuli.lists.candidates.pool import open_pool
from optseg.stimuli.lists.spec import ListsSpec
from optseg.stimuli.nonwords.screens.spelling_screen import SpellingScreen

_MAX_CANDIDATES = 200
_MIN_VALENCE = 3  # from 1 to 9. Words such as cancer would colour the trials after them.
_COMMON_ZIPF = 3.5
_NONWORDS_PER_TEXT = 3  # so that there is a choice for each that is needed


class Vocabulary:
    """Offers one language's words and nonwords for spare trials, and knows which are `taken`."""

    def __init__(self, item_language: ItemLanguage, shown_texts: Sequence[str], seed: int) -> None:
        """Start with the texts that the study itself shows as taken, so that none is offered."""
        lexicon = None if item_language.lexicon is None else read_table(item_language.lexicon)
        self.item_language = item_language
        self.language = choose_language(item_language.name, lexicon)
        self.seed = seed
        self.rng = np.random.default_rng(seed)
        self._shown = sorted({self.form(text) for text in shown_texts if text})
        self.taken = set(self._shown)
        self._nonwords: list[str] = []
        self._pseudohomophones: list[str] = []

    def form(self, text: str) -> str:
        """Return a text in lower case, and packed into one character for each letter."""
        return packed_lower_case(text, self.language)

    def cased_like(self, model: str, form: str) -> str:
        """Return a form as text: in capitals, with a first capital or with none, as `model` is."""
        text = unpack_letters(form)
        if model.isupper():
            text = self.language.upper(text)
        elif model[:1].isupper():
            text = self.language.upper(text[:1]) + text[1:]
        return compose_characters(text)

    @cached_property
    def _lexicon(self) -> set[str]:
        """Return the words that count as real in this language."""
        words = set(self.language.lexicon)
        # A built-in lexicon lacks words that are mostly names, such as hunter.
        if self.item_language.lexicon is None:
            zipf = wordfreq_zipf(self.language.code)
            words.update(word for word in zipf.index[zipf >= _COMMON_ZIPF] if len(word) > 4)
        return words

    @cached_property
    def _spelling_screen(self) -> SpellingScreen:
        """Return the screen that finds real and offensive words among made-up forms."""
        return SpellingScreen([self.language], [])

    def is_word(self, text: str) -> bool:
        """Return whether a text has no symbols, and each of its words is in the lexicon."""
        if count_symbols(self.form(text)):
            return False
        return all(
            word in self._lexicon for word in WORD_PATTERN.findall(self.language.lower(text))
        )

    def is_familiar(self, text: str) -> bool:
        """Return whether the text is a word, and no rarer than the rarest in the pool."""
        return self.is_word(text) and self._frequencies([text])[0] >= self.words["frequency"].min()

    def is_usable(self, form: str) -> bool:
        """Return whether a form is neither taken nor offensive."""
        return not (form in self.taken or self._spelling_screen.is_offensive(form))

    def is_new_nonword(self, form: str) -> bool:
        """Return whether a form is no real word, and is neither taken nor offensive."""
        is_real = self._spelling_screen.is_word(form) or self._spelling_screen.is_web_spelling(form)
        return not is_real and self.is_usable(form)

    def _feature_values(self, feature: str, texts: Sequence[str]) -> np.ndarray:
        """Return each text's value of a feature, or NaN if the language or the word has none."""
        ids = pd.Series(texts, dtype=object)
        items = Items("word", ids, MeasurementOptions(self.language), is_language_checked=True)
        if feature not in items.catalogue:
            return np.full(len(texts), np.nan)
        return items.values(feature).to_numpy(float)

    def _frequencies(self, texts: Sequence[str]) -> np.ndarray:
        """Return each text's word frequency, with 0 where that is not known."""
        return np.nan_to_num(self._feature_values("frequency", texts))

    @cached_property
    def words(self) -> pd.DataFrame:
        """Return the words that may be offered, indexed by form, from the rarest to the commonest.

        They are the built-in pool, without unpleasant words and the families of the study's words.
        The columns are `letters`, `has_capital`, `frequency`, and its `rank` from 0 to 1.
        """
        spec = ListsSpec.from_values({"match": "letters", "size": 1})  # nothing is chosen
        inputs = Inputs(measuring=MeasurementOptions(self.language))
        pool = open_pool(spec, inputs)
        narrow_pool(pool, spec, inputs)
        texts = list(filter(WORD_PATTERN.fullmatch, pool.ids))
        forms = list(map(self.form, texts))
        families = word_families(list(map(unpack_letters, forms + self._shown)), self.language)
        shown_families = set(families[len(forms) :])
        words = pd.DataFrame(
            {
                "letters": list(map(len, forms)),
                "has_capital": [text[0].isupper() for text in texts],
                "frequency": self._frequencies(texts),
            },
            pd.Index(forms, dtype=object),
        )
        is_relative = np.array(
            [family in shown_families for family in families[: len(forms)]], bool
        )
        is_unpleasant = self._feature_values("valence", texts) < _MIN_VALENCE
        words = words[~is_relative & ~is_unpleasant]
        words = words[~words.index.duplicated()].sort_values("frequency", kind="stable")
        return words.assign(rank=np.arange(len(words)) / max(1, len(words)))

    def free_words(self) -> list[str]:
        """Return the forms of all words that may be offered and are not yet taken."""
        return [form for form in self.words.index.tolist() if form not in self.taken]

    def words_like(self, text: str) -> list[str]:
        """Return unused words, with the nearest to `text` in length and then frequency first."""
        words = self.words
        frequency = self._frequencies([text])[0]
        # Ranks suit a lexicon of counts as well as one of logarithms.
        ends = [words["frequency"].searchsorted(frequency, side) for side in ("left", "right")]
        rank = np.mean(ends) / max(1, len(words))
        has_capital = self.language.restore_capitals([self.language.lower(text)])[0][:1].isupper()
        length_gaps = (words["letters"] - len(self.form(text))).abs()
        rank_gaps = (words["rank"] - rank).abs()
        case_gaps = (words["has_capital"] != has_capital).astype(int)
        noise = self.rng.random(len(words)) / 10
        costs = 2 * length_gaps + rank_gaps + (case_gaps + noise)
        nearest = costs.sort_values(kind="stable").index.tolist()
        return [form for form in nearest if form not in self.taken][:_MAX_CANDIDATES]

    def make_nonwords(self, texts: Sequence[str], pseudohomophones: bool = False) -> None:
        """Make the nonwords that `nonwords_like` offers, at the lengths of these texts."""
        templates: list[str] = []
        for text in texts:
            gaps = (self.words["letters"] - len(self.form(text))).abs()
            costs = gaps + self.rng.random(len(gaps))
            nearest = costs.drop(templates).nsmallest(_NONWORDS_PER_TEXT)
            templates += nearest.index.tolist()
        if not templates:
            return
        table = optseg.make_nonwords(
            list(map(unpack_letters, templates)),
            language=self.item_language.name,
            lexicon=self.item_language.lexicon,
            not_in=list(self.item_language.other_languages),
            pseudohomophones=pseudohomophones,
            cross_language=True,
            seed=self.seed,
        ).table
        if pseudohomophones:
            # A word and its homophone would prime each other.
            table = table[~table["sounds_like"].map(self.form).isin(self.taken)]
            self.taken.update(map(self.form, table["sounds_like"]))
            self._pseudohomophones += map(self.form, table["nonword"])
        else:
            self._nonwords += map(self.form, table["nonword"])

    def nonwords_like(self, text: str, pseudohomophones: bool = False) -> list[str]:
        """Return the unused nonwords made so far, with the nearest to `text` in length first."""
        nonwords = self._pseudohomophones if pseudohomophones else self._nonwords
        unused = [form for form in nonwords if form not in self.taken]
        n_letters = len(self.form(text))
        return sorted(unused, key=lambda form: abs(len(form) - n_letters))

    def forms_like(self, text: str, is_word: bool, pseudohomophones: bool = False) -> list[str]:
        """Return unused words if `is_word`, and else nonwords, with the most like `text` first."""
        if is_word:
            return self.words_like(text)
        return self.nonwords_like(text, pseudohomophones)
