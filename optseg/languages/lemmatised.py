"""A language whose words are those of wordfreq's list that simplemma's dictionary knows."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from importlib.metadata import version
from typing import NamedTuple

import numpy as np
import pandas as pd

from optseg import __version__
from optseg.core.slow_imports import simplemma_strategies
from optseg.files.cache import Arrays, cached_arrays, pack_texts, unpack_texts
from optseg.languages import foreign_words
from optseg.languages.families import FamilyRules
from optseg.languages.language import Language, Lexicon, WordPool
from optseg.languages.norms import Norm
from optseg.languages.word_lookup import look_up
from optseg.languages.wordfreq_lists import wordfreq_key, wordfreq_keys


class Entry(NamedTuple):
    """The word that one of wordfreq's lower-case tokens stands for."""

    word: str  # with a capital, if it has one
    base: str  # its base form, or lemma


def has_inflections_in_use(vocabulary: pd.DataFrame) -> np.ndarray:
    """Return, for each row, whether its base has an inflected form that is not far rarer.

    Function words, abbreviations and most foreign words have none.
    """
    inflections = vocabulary[vocabulary.index != vocabulary["base"]]
    top_zipf_of_base = inflections["zipf"].groupby(inflections["base"]).max()
    return (vocabulary["base"].map(top_zipf_of_base) > vocabulary["zipf"] - 2.2).to_numpy()


@dataclass(frozen=True, eq=False)
class LemmatisedLanguage(Language):
    """A language for which simplemma gives the base form of each word."""

    # About the size of Lexique. With only the top 40,000, OLD20 agrees far less with its values.
    lexicon_size: int = 150_000
    not_stimuli: str = ""  # words, between spaces, that the pool's rules let through
    homographs: str = ""  # spellings of two words that sound different, if the pack knows them

    @cached_property
    def base_of_form(self) -> Mapping[str, str]:
        """Return simplemma's base form for every form that it knows. This takes seconds to read."""
        return simplemma_strategies.DefaultDictionaryFactory().get_dictionary(
            str(self.simplemma_code)
        )

    def possible_spellings(self, token: str) -> list[str]:
        """Return the spellings that one of wordfreq's tokens may stand for, the likeliest first."""
        if token.endswith("σ"):  # wordfreq does not use the Greek final sigma.
            token = token[:-1] + "ς"
        return [token, token.capitalize()]

    def entry(self, token: str) -> Entry | None:
        """Return the spelling and base form of a token of wordfreq's, or None if it is unknown."""
        for word in self.possible_spellings(token):
            if base := self.base_of_form.get(word):
                return Entry(word, base)
        return None

    def is_name(self, entry: Entry) -> bool:
        """Return whether an entry is a name, which shows in a capital on it or on its base."""
        return entry.word[0].isupper() or entry.base[0].isupper()

    def is_also_name(self, word: str) -> bool:
        """Return whether the word is a name too, as Spanish rosa is, and so shares its count."""
        return self.base_of_form.get(word.capitalize(), "")[:1].isupper()

    @cached_property
    def vocabulary(self) -> pd.DataFrame:
        """Return a row for each word that both wordfreq and simplemma have, the commonest first.

        The index is the word, and the columns are `base`, `zipf`, `name` and `foreign`. The last
        two are flags, and `foreign` also marks the words that are names as well.
        """
        arrays = self._cached_arrays("words", self._build_vocabulary)
        words = unpack_texts(arrays.pop("word"))
        bases = unpack_texts(arrays.pop("base"))
        table = pd.DataFrame(arrays, pd.Index(words, dtype=object))
        return table.assign(base=pd.Series(bases, table.index, object))

    def _cached_arrays(self, name: str, compute: Callable[[], Arrays]) -> Arrays:
        """Return the arrays of `compute`, cached for this language until a version changes."""
        key = f"{__version__} {version('wordfreq')} {version('simplemma')} {self.not_stimuli}"
        return cached_arrays(f"{name}-{self.code}", key, compute)

    def _build_vocabulary(self) -> Arrays:
        """Compute the words and the columns of `vocabulary`, as arrays for the cache."""
        zipf = self.zipf()
        entry_of_token = {}
        for token in filter(self.word_pattern.fullmatch, zipf.index.tolist()):
            if entry := self.entry(token):
                entry_of_token[token] = entry
        tokens = list(entry_of_token)
        entries = entry_of_token.values()
        is_foreign = np.array([self.is_also_name(entry.word) for entry in entries])
        if self.scripts[0] == "Latin":
            is_foreign |= foreign_words.are_foreign(tokens, self.code)
        return {
            "word": pack_texts(entry.word for entry in entries),
            "base": pack_texts(entry.base for entry in entries),
            "zipf": zipf[pd.Index(tokens, dtype=object)].to_numpy(),
            "name": np.array([self.is_name(entry) for entry in entries]),
            "foreign": is_foreign,
        }

    def words_by_frequency(self) -> pd.Index:
        """Return the vocabulary without its names, in lower case, the commonest first."""
        words = self.vocabulary.index[~self.vocabulary["name"]]
        return pd.Index(dict.fromkeys(map(self.lower, words.tolist())), dtype=object)

    @cached_property
    def lexicon(self) -> Lexicon:
        """Return the most frequent words, for neighbourhoods. They are kept in optseg's cache."""
        arrays = self._cached_arrays(
            f"lexicon-{self.lexicon_size}",
            lambda: {"words": pack_texts(self._choose_lexicon())},
        )
        return tuple(unpack_texts(arrays["words"]))

    @property
    def lexicon_sources(self) -> tuple[str, ...]:
        """Return the keys of the works to cite for `lexicon`."""
        return ("wordfreq", "simplemma")

    def dictionary_words(self) -> list[str]:
        """Return every form that simplemma knows."""
        return list(self.base_of_form)

    def base_forms(self, words: Sequence[str]) -> pd.Series:
        """Return each word's base form, or NaN for an unknown word."""
        bases = look_up(self.vocabulary["base"], words)
        for row in bases.index[bases.isna()]:  # simplemma may know a word too rare for wordfreq.
            if entry := self.entry(wordfreq_key(words[row], self.code)):
                bases[row] = entry.base
        return bases

    def family_rules(self, words: Sequence[str]) -> FamilyRules:
        """Return the general rules for families, applied to the base forms of these words."""
        listed_bases = look_up(self.vocabulary["base"], words)
        bases = [
            base.lower() if isinstance(base, str) else word
            for word, base in zip(words, listed_bases, strict=True)
        ]
        return super().family_rules(bases)

    def are_homographs(self, words: Sequence[str]) -> list[bool]:
        """Return whether each word is on the pack's list of spellings with two pronunciations."""
        homographs = set(self.lower(self.homographs).split())
        return [self.lower(word) in homographs for word in words]

    def are_inflected(self, words: Sequence[str]) -> Sequence[bool | None]:
        """Return whether each word differs from its base form, or None for an unknown word."""
        word_keys = wordfreq_keys(words, self.code)
        base_keys = wordfreq_keys(self.base_forms(words).fillna("").tolist(), self.code)
        return [
            word != base if base else None for word, base in zip(word_keys, base_keys, strict=True)
        ]

    def available_features(self) -> list[Norm | str]:
        """Return the usual features, `inflected`, and `homograph` if the pack lists any."""
        features = [*super().available_features(), "inflected"]
        if self.homographs:
            features.append("homograph")
        return features

    def content_words(self) -> pd.DataFrame:
        """Return the vocabulary's rows for nouns, verbs and adjectives, as far as they can be told.

        Names, foreign words and the pack's `not_stimuli` are left out.
        """
        table = self.vocabulary
        is_content = has_inflections_in_use(table)
        is_common_base = (table.index == table["base"]) & (table["zipf"] >= 4)
        if is_content[is_common_base].mean() < 0.5:  # This language hardly inflects.
            is_content = np.ones(len(table), bool)
        return table[is_content & ~self._are_no_stimuli()]

    def _are_no_stimuli(self) -> pd.Series:
        """Mark the vocabulary's names and foreign words, and all forms of any excluded word.

        Excluded words are the pack's `not_stimuli`, its first names, and foreign base forms.
        """
        table = self.vocabulary
        is_foreign_base = (table.index == table["base"]) & table["foreign"]
        excluded = {*self.not_stimuli.split(), *table.index[is_foreign_base]}
        if self.first_names:
            excluded |= set(self.first_names()["name"].str.lower())
        is_excluded = table.index.isin(excluded) | table["base"].isin(excluded)
        return is_excluded | table["name"] | table["foreign"]

    @cached_property
    def _content_word_lists(self) -> dict[str, list[str]]:
        """Return "all" content words, and the "native" ones: lower-case bases from Zipf 2 up."""

        def compute() -> Arrays:
            """Return the two lists as arrays for the cache."""
            table = self.content_words()
            is_native = (table.index == table["base"]) & (table["zipf"] >= 2)
            native = map(self.lower, table.index[is_native])
            return {"all": pack_texts(table.index), "native": pack_texts(native)}

        arrays = self._cached_arrays("plain-words", compute)
        return {name: unpack_texts(array) for name, array in arrays.items()}

    def pool(self) -> WordPool:
        """Return the content words as the pool, limited by default to fairly common base forms."""
        title = f"wordfreq's {self.name} list and simplemma's, less names and foreign words"
        words = pd.Series(self._content_word_lists["all"], dtype=object)
        limits = ["wordfreq=2.8..6", "inflected=no"]
        if self.homographs:
            limits.append("homograph=no")
        return WordPool(title, words, self.describe_unsuitable_words(), limits)

    def native_words(self) -> Iterable[str]:
        """Return the words whose spelling nonwords imitate: the base forms of content words."""
        return self._content_word_lists["native"]
