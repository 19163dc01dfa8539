"""German. The word lists in `words.toml` are model-labelled."""

import re
from collections.abc import Sequence
from functools import cache, cached_property
from pathlib import Path

import numpy as np
import pandas as pd
import tomli

from optseg.files.cache import Arrays, pack_texts, unpack_texts
from optseg.languages import foreign_words
from optseg.languages.families import FamilyRules
from optseg.languages.lemmatised import Entry, LemmatisedLanguage, has_inflections_in_use
from optseg.languages.offensive import read_offensive_words
from optseg.languages.packs.de import spelling
from optseg.languages.packs.de.readings import Corpus, Reading, entries_by_case
from optseg.languages.table import fields_of
from optseg.languages.word_lookup import strip_punctuation
from optseg.languages.wordfreq_lists import wordfreq_keys, wordfreq_zipf

_WORD_LISTS = tomli.loads(Path(__file__).with_name("words.toml").read_text("utf-8"))
_ORDINARY_WORDS = frozenset(_WORD_LISTS["kept"].split())  # which the rules would leave out
_NAMES = frozenset(_WORD_LISTS["names"].split())
_GERMAN_TOKEN = re.compile("[a-zäöüé]+")
# These rewrite espeak's own symbols as dictionaries of German write them.
_ESPEAK_CORRECTIONS = (
    ("ˈɜ", "ˈɛ ʁ"),
    ("ɜ", "ɐ"),
    ("ʊɐ", "ʊ ʁ"),
    ("[rɾ]", "ʁ"),
    ("ɑ(?!\u0303)", "a"),
    ("ɔø", "ɔʏ"),
    ("t s", "ts"),
    ("(?<!a )p f|p f(?= [əɐ]|$)", "pf"),  # but for ab-fahren
    ("(?<!ɛ n )t ʃ(?! ˌ?a f t| [tp] )", "tʃ"),  # but for ent-scheiden, Bot-schaft and Haupt-stadt
    ("(?<=[^ʁ] )ɪ (?=[ˈˌ]?[aeoəɛɔʊ])", "j "),  # Familie
)
_ENDINGS = "e en n s es er ern em t st et est te ten test tet end ende ere ste in innen ung chen"


class German(LemmatisedLanguage):
    """German, in which nouns have capitals that wordfreq's list does not show."""

    def entry(self, token: str) -> Entry | None:
        """Return a token's entry as a lower-case word, or else as a capitalised one, or None."""
        lower_case, capitalised = entries_by_case(token, self.base_of_form)
        return lower_case or capitalised

    def _build_vocabulary(self) -> Arrays:
        """Compute the arrays of `vocabulary`, with each token read as its likeliest word.

        The extra column `shared` marks a word that shares much of its count with another.
        """
        zipf_of = {
            token: zipf for token, zipf in self.zipf().items() if _GERMAN_TOKEN.fullmatch(token)
        }
        corpus = Corpus(zipf_of, dict(wordfreq_zipf("en").items()), self.base_of_form)
        listed_words = [*_WORD_LISTS["not_stimuli"]["function_words"].split(), *_ORDINARY_WORDS]
        listed_spelling_of = {word.casefold(): word for word in listed_words}
        tokens = list(corpus.entries)
        readings = []
        for token in tokens:
            reading = corpus.reading(token, listed_spelling_of.get(token))
            if reading.word in _ORDINARY_WORDS:
                reading = Reading(reading.word, base=reading.word)
            readings.append(reading)

        @cache
        def is_name(base: str) -> bool:
            """Return whether a base is listed as a name, or has a capital without being a noun."""
            return base in _NAMES or (base[0].isupper() and not corpus.is_noun(base))

        bases = [reading.base for reading in readings]
        is_ordinary = np.array([base in _ORDINARY_WORDS for base in bases])
        is_inflectable = np.array([corpus.has_german_forms(base) for base in bases])
        seems_foreign = foreign_words.are_foreign(tokens, self.code)
        return {
            "word": pack_texts(reading.word for reading in readings),
            "base": pack_texts(bases),
            "zipf": np.array([zipf_of[token] for token in tokens]),
            "name": np.array([is_name(base) for base in bases]) & ~is_ordinary,
            "shared": np.array([reading.shares_count for reading in readings]),
            "foreign": seems_foreign & ~is_inflectable & ~is_ordinary,
        }

    @cached_property
    def _vocabulary_by_token(self) -> pd.DataFrame:
        """Return the vocabulary indexed as wordfreq spells it: in lower case, with ss for ß."""
        return self.vocabulary.set_axis(self.vocabulary.index.str.casefold())

    @cached_property
    def _base_of_form_with_eszett(self) -> dict[str, str]:
        """Return simplemma's base form of each word with ß, which is far sooner read than all."""

        def compute() -> Arrays:
            """Return each such word and its base, with a tab between them, for the cache."""
            words = [word for word in self.base_of_form if "ß" in word]
            return {"pairs": pack_texts(f"{w}\t{self.base_of_form[w]}" for w in words)}

        pairs = unpack_texts(self._cached_arrays("sharp-forms", compute)["pairs"])
        return dict(pair.split("\t") for pair in pairs)

    def base_forms(self, words: Sequence[str]) -> pd.Series:
        """Return each word's base form, or NaN for an unknown word.

        A word's case counts only where it tells two common words apart, as in Fragen and fragen.
        """
        stripped_words = list(map(strip_punctuation, words))
        tokens = wordfreq_keys(stripped_words, self.code)
        table = self._vocabulary_by_token.reindex(pd.Index(tokens, dtype=object))
        bases = table["base"].reset_index(drop=True)
        is_shared_or_unlisted = table["shared"].ne(False)
        for row in np.flatnonzero(is_shared_or_unlisted):
            lower_case, capitalised = entries_by_case(tokens[row], self.base_of_form)
            if stripped_words[row].istitle():
                entry = capitalised or lower_case
            else:
                entry = lower_case or capitalised
            bases[row] = entry.base if entry else np.nan
        for row, word in enumerate(words):
            if "ß" in word and "ß" not in str(bases[row]):  # Maße has the token of Masse.
                bases[row] = self._base_of_form_with_eszett.get(word, bases[row])
        return bases

    @cached_property
    def _lower_case_base_of(self) -> dict[str, str]:
        """Return the base form of each word of the vocabulary, both in lower case."""
        words = self.vocabulary.index.str.lower().tolist()
        return dict(zip(words, self.vocabulary["base"].str.lower().tolist(), strict=True))

    @cached_property
    def _common_words(self) -> set[str]:
        """Return the words from Zipf 3 up that are not names, in lower case."""
        table = self.vocabulary
        return set(table.index[(table["zipf"] >= 3) & ~table["name"]].str.lower().tolist())

    def family_rules(self, words: Sequence[str]) -> FamilyRules:
        """Return rules that file each lower-case word under the root of its base form."""
        bases = [self._lower_case_base_of.get(word, word) for word in words]
        root_of = {base: spelling.strip_affixes(base, self._common_words) for base in set(bases)}
        return FamilyRules([(root_of[base],) for base in bases])

    def content_words(self) -> pd.DataFrame:
        """Return the vocabulary's rows for nouns, verbs and adjectives with counts of their own."""
        table = self.vocabulary
        # Function words and adverbs have no other form that is in use. Mass nouns need none.
        is_noun = np.array([base[0].isupper() for base in table["base"].tolist()])
        is_content = has_inflections_in_use(table) | is_noun | table.index.isin(_ORDINARY_WORDS)
        return table[is_content & ~table["shared"] & ~self._are_no_stimuli()]

    def estimate_syllables(self, word: str) -> int:
        """Estimate a German word's number of syllables from its spelling."""
        return spelling.estimate_syllables(word)


PACK = German(
    **fields_of("de"),
    not_stimuli=" ".join(_WORD_LISTS["not_stimuli"].values()),
    homographs=_WORD_LISTS["homographs"],
    offensive=read_offensive_words("de"),
    espeak_corrections=_ESPEAK_CORRECTIONS,
    mergers=[("^p\u0361f", "f")],
    prefixes="ge be ver er ent zer un an ab auf aus ein vor zu".split(),
    endings=_ENDINGS.split(),
    has_circumfixes=True,  # participles
)
