"""The words and nonwords of one language that a study does not show.

All forms are in lower case, and packed: one character a letter.
"""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
import pandas as pd

import optseg
from optseg.experiment.item_language import ItemLanguage
from optseg.experiment.timed.spare.symbols import symbols_in
from optseg.features.items import Items
from optseg.features.measuring import Measuring
from optseg.features.stems import stems
from optseg.files.tables import read_table
from optseg.languages.norms import wordfreq_zipf
from optseg.languages.own import language_for
from optseg.stimuli.lists.inputs import Inputs
from optseg.stimuli.lists.narrow import narrow
from optseg.stimuli.lists.pool import open_pool
from optseg.stimuli.lists.spec import ListsSpec
from optseg.stimuli.nonwords.letters import WORD, composed, unpacked
from optseg.stimuli.nonwords.sieve import Sieve
from optseg.stimuli.primes.targets import form_of

_MOST_CANDIDATES = 200
_LEAST_VALENCE = 3  # from 1 to 9. Words such as cancer would colour the trials after them.
_COMMON_ZIPF = 3.5
_NONWORDS_EACH = 3  # so that there is a choice for each that is needed


class Vocabulary:
    def __init__(self, source: ItemLanguage, shown: Sequence[str], seed: int) -> None:
        """`shown` are the study's own texts, which are never offered."""
        lexicon = None if source.lexicon is None else read_table(source.lexicon)
        self.source, self.language = source, language_for(source.name, lexicon)
        self.seed, self.rng = seed, np.random.default_rng(seed)
        self._shown = sorted({self.form(text) for text in shown if text})
        self.taken = set(self._shown)
        self._nonwords: dict[bool, list[str]] = {False: [], True: []}  # True is pseudohomophones

    def form(self, text: str) -> str:
        return form_of(text, self.language)

    def cased_like(self, model: str, form: str) -> str:
        """Return the form as text, with the capitals of `model`."""
        text = unpacked(form)
        capitals = len(text) if model.isupper() else int(model[:1].isupper())
        return composed(self.language.upper(text[:capitals]) + text[capitals:])

    @cached_property
    def _lexicon(self) -> set[str]:
        words = set(self.language.lexicon)
        if self.source.lexicon is None:  # a built-in one lacks words that are mostly names: hunter
            zipf = wordfreq_zipf(self.language.code)
            words.update(word for word in zipf.index[zipf >= _COMMON_ZIPF] if len(word) > 4)
        return words

    @cached_property
    def _sieve(self) -> Sieve:
        return Sieve([self.language], [])

    def is_word(self, text: str) -> bool:
        if symbols_in(self.form(text)):
            return False
        return all(map(self._lexicon.__contains__, WORD.findall(self.language.lower(text))))

    def is_familiar(self, text: str) -> bool:
        """Return whether the text is a word, and no rarer than the rarest in the pool."""
        return self.is_word(text) and self._frequencies([text])[0] >= self.words["frequency"].min()

    def is_usable(self, form: str) -> bool:
        return not (form in self.taken or self._sieve.is_offensive(form))

    def is_new_nonword(self, form: str) -> bool:
        is_real = self._sieve.is_word(form) or self._sieve.is_stray(form)
        return not is_real and self.is_usable(form)

    def _values(self, feature: str, texts: Sequence[str]) -> np.ndarray:
        """Return the texts' values, with NaN where the language or the word has none."""
        ids = pd.Series(texts, dtype=object)
        items = Items("word", ids, Measuring(self.language), is_checked=True)
        if feature not in items.catalogue:
            return np.full(len(texts), np.nan)
        return items.values(feature).to_numpy(float)

    def _frequencies(self, texts: Sequence[str]) -> np.ndarray:
        return np.nan_to_num(self._values("frequency", texts))

    @cached_property
    def words(self) -> pd.DataFrame:
        """The built-in pool without the families of the study's words, indexed by form."""
        spec = ListsSpec.of({"match": "letters", "size": 1})  # nothing is chosen
        inputs = Inputs(measuring=Measuring(self.language))
        narrow(pool := open_pool(spec, inputs), spec, inputs)
        texts = list(filter(WORD.fullmatch, pool.ids))
        forms = list(map(self.form, texts))
        families = stems(list(map(unpacked, forms + self._shown)), self.language)
        used = set(families[len(forms) :])
        words = pd.DataFrame(
            {
                "letters": list(map(len, forms)),
                "has_capital": [text[0].isupper() for text in texts],
                "frequency": self._frequencies(texts),
            },
            pd.Index(forms, dtype=object),
        )
        is_relative = np.array([family in used for family in families[: len(forms)]], bool)
        words = words[~is_relative & ~(self._values("valence", texts) < _LEAST_VALENCE)]
        words = words[~words.index.duplicated()].sort_values("frequency", kind="stable")
        return words.assign(rank=np.arange(len(words)) / max(1, len(words)))

    def free_words(self) -> list[str]:
        return [form for form in self.words.index.tolist() if form not in self.taken]

    def words_like(self, text: str) -> list[str]:
        """Return unused words, with the nearest in length and then in frequency first."""
        words, frequency = self.words, self._frequencies([text])[0]
        # Ranks suit a lexicon of counts as well as one of logarithms.
        ends = [words["frequency"].searchsorted(frequency, side) for side in ("left", "right")]
        rank = np.mean(ends) / max(1, len(words))
        has_capital = self.language.as_written([self.language.lower(text)])[0][:1].isupper()
        costs = 2 * (words["letters"] - len(self.form(text))).abs() + (words["rank"] - rank).abs()
        costs += (words["has_capital"] != has_capital) + self.rng.random(len(words)) / 10
        nearest = costs.sort_values(kind="stable").index.tolist()
        return [form for form in nearest if form not in self.taken][:_MOST_CANDIDATES]

    def make_nonwords(self, texts: Sequence[str], pseudohomophones: bool = False) -> None:
        """Make the nonwords that `nonwords_like` offers, at the lengths of these texts."""
        templates: list[str] = []
        for text in texts:
            gaps = (self.words["letters"] - len(self.form(text))).abs()
            nearest = (gaps + self.rng.random(len(gaps))).drop(templates).nsmallest(_NONWORDS_EACH)
            templates += nearest.index.tolist()
        if not templates:
            return
        made = optseg.make_nonwords(
            list(map(unpacked, templates)),
            language=self.source.name,
            lexicon=self.source.lexicon,
            not_in=list(self.source.also_known),
            pseudohomophones=pseudohomophones,
            cross_language=True,
            seed=self.seed,
        )
        if pseudohomophones:  # a word and its homophone would prime each other
            made.table = made.table[~made.table["sounds_like"].map(self.form).isin(self.taken)]
            self.taken.update(map(self.form, made.table["sounds_like"]))
        self._nonwords[pseudohomophones] += map(self.form, made.table["nonword"])

    def nonwords_like(self, text: str, pseudohomophones: bool = False) -> list[str]:
        """Return unused nonwords, with the nearest in length first."""
        free = [form for form in self._nonwords[pseudohomophones] if form not in self.taken]
        letters = len(self.form(text))
        return sorted(free, key=lambda form: abs(len(form) - letters))

    def like(self, text: str, is_word: bool, pseudohomophones: bool = False) -> list[str]:
        return self.words_like(text) if is_word else self.nonwords_like(text, pseudohomophones)
