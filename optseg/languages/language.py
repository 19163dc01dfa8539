"""What a language's pack holds. Only its code and name are needed: all else has a default."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice

import numpy as np
import pandas as pd
import regex

from optseg.core.errors import listing
from optseg.core.slow_imports import wordfreq
from optseg.languages import foreign_words
from optseg.languages.families import FamilyRules
from optseg.languages.norms import Norm
from optseg.languages.offensive import OffensiveWords
from optseg.languages.stem_rules import general_family_rules
from optseg.languages.table import NEIGHBOURHOOD_FEATURES, SENTENCE_FEATURES, SOUND_FEATURES
from optseg.languages.wordfreq_lists import wordfreq_keys, wordfreq_zipf
from optseg.phonology import counts
from optseg.phonology.espeak import ESPEAK_TO_IPA_RULES, Rules
from optseg.phonology.ipa import Word

# This is about the size of the English Lexicon Project's lexicon, so that values are on its scale.
LEXICON_SIZE = 40_000
Lexicon = tuple[str, ...]  # words in lower case
SPELLING_FEATURES = ("letters", "estimated_syllables", *NEIGHBOURHOOD_FEATURES)
DEFAULT_FEATURES = (
    "frequency",
    "wordfreq",
    *SPELLING_FEATURES,
    *SOUND_FEATURES,
    *SENTENCE_FEATURES,
)
# The vowels of the Latin, Cyrillic and Greek alphabets, each with all of its accented forms.
VOWEL_LETTERS = "".join(
    letter
    for letter in map(chr, [*range(0x61, 0x500), *range(0x1E00, 0x1F00)])
    if letter.islower() and letter != "й"
    if unicodedata.normalize("NFD", letter)[0] in "aeiouyæøœıəǝɛɔɨʉɩɪʊаеиоуыэюяієәөүұαεηιουω"
)


@dataclass(frozen=True)
class WordPool:
    """The words from which lists are chosen when the user gives no items."""

    title: str
    words: pd.Series
    unsuitable_description: str  # a phrase for what `Language.is_unsuitable` takes out
    # Rules such as "lg10wf=1.5..5.5". Each end gives way to one that the user states.
    limits: list[str]


@dataclass(frozen=True)
class PronouncingDictionary:
    """The pronunciations of a language's words, and functions that read its phonetic alphabet."""

    source: str  # a key of `SOURCES` in features/sources.py
    entries: Callable[[], pd.Series]  # each word's phonemes, between spaces
    # These two take an entry. They are None if optseg does not know the phonetic alphabet.
    as_ipa: Callable[[str], Word] | None
    count_syllables: Callable[[str], int] | None
    one_letter_per_phoneme: Callable[[pd.Series], list[str]]  # for edit distances over phonemes


@dataclass(frozen=True, eq=False)
class Language:
    """A language's pack. Its data are fields. For rules of its own, it overrides the methods."""

    code: str  # as wordfreq has it
    name: str  # in English, as nltk's Snowball stemmer has it
    # In the order shown: published norms, and names from `features/catalogue.py`.
    features: Sequence[Norm | str] = DEFAULT_FEATURES
    # The reason for each feature that it cannot have. The key "nonwords" stands for that step.
    lacks: Mapping[str, str] = field(default_factory=dict)
    scripts: Sequence[str] = ("Latin",)  # as Unicode names them
    simplemma_code: str | None = None
    frequency: str = "frequency"  # the feature that shows whether items are its words
    frequency_source: str = "wordfreq"
    unseen_zipf: float = 1.0  # for a word that `zipf` lacks
    language_model: str | None = None  # for surprisal
    lexicon_size: int = LEXICON_SIZE
    offensive: OffensiveWords = OffensiveWords()
    first_names: Callable[[], pd.DataFrame] | None = None  # with a column `name`
    names_source: str = ""
    # For each scale of meaning, such as "good": the words at its high end, and at its low end.
    poles: Mapping[str, tuple[str, str]] = field(default_factory=dict)
    extra_vowels: str = ""  # letters, besides `VOWEL_LETTERS`
    not_vowels: str = ""  # letters of `VOWEL_LETTERS` that are consonants here
    has_diphthongs: bool = True  # If not, each vowel letter is a syllable.
    syllabic_consonants: str = ""  # These can be a word's only vowel, as in Czech vlk.
    diphthong_is_one: bool = False  # whether it is one phoneme, by the language's own convention
    dictionary: PronouncingDictionary | None = None
    voice: str | None = None  # espeak's
    espeak_corrections: Sequence[tuple[str, str]] = ()  # rules that come before `espeak_rules`
    espeak_rules: Rules = ESPEAK_TO_IPA_RULES
    # The rest is for nonwords.
    vowel_pairs: Sequence[str] = ()  # whose second letter is otherwise a consonant
    mergers: Sequence[tuple[str, str]] = ()  # sounds, as patterns, that many say as another
    prefixes: Sequence[str] = ()
    endings: Sequence[str] = ()
    has_circumfixes: bool = False  # a prefix and an ending together make one form

    @cached_property
    def vowels(self) -> str:
        """Return the language's vowel letters, in lower case, as one text."""
        letters = VOWEL_LETTERS + self.extra_vowels
        return "".join(letter for letter in letters if letter not in self.not_vowels)

    @cached_property
    def _nucleus_letters(self) -> frozenset[str]:
        """Return the letters that can carry a syllable: vowels and syllabic consonants."""
        return frozenset(self.vowels + self.syllabic_consonants)

    @cached_property
    def has_letters(self) -> bool:
        """Return whether the language is written in letters, not Chinese or Korean characters."""
        return not {"Han", "Hangul"} & set(self.scripts)

    @cached_property
    def word_pattern(self) -> regex.Pattern:
        """Return a pattern for a word that has only letters and marks of the language's scripts."""
        letters = "".join(rf"\p{{Script_Extensions={script}}}" for script in self.scripts)
        return regex.compile(rf"(?=\p{{L}})[[{letters}]&&[\p{{L}}\p{{M}}]]+", regex.V1)

    def available_features(self) -> list[Norm | str]:
        """Return the language's features, as far as they are at hand and suit its script."""
        return [
            feature
            for feature in self.features
            if isinstance(feature, Norm) or feature not in self.lacks
        ]

    def notes_on(self, feature: str) -> list[str]:
        """Return the notes that a user of this feature must be shown. By default there are none."""
        return []

    def lower(self, word: str) -> str:
        """Return a word in lower case, with the dotted and dotless i kept apart in Turkish."""
        if self.code == "tr":
            word = word.replace("I", "ı").replace("İ", "i")
        return word.lower()

    def upper(self, word: str) -> str:
        """Return a word in capitals, with as many letters as before: ß becomes ẞ, and not SS."""
        if self.code == "tr":
            word = word.replace("i", "İ")
        return word.replace("ß", "ẞ").upper()

    def zipf(self) -> pd.Series:
        """Return the Zipf value of every word in the language's main corpus, indexed by word."""
        return wordfreq_zipf(self.code)

    def wordfreq_values(self, items: Sequence[str]) -> np.ndarray:
        """Return wordfreq's Zipf value for each item, or NaN for an unknown word.

        wordfreq splits an item such as "t-shirt" into words, and combines their values.
        """
        keys = pd.Index(wordfreq_keys(items, self.code), dtype=object)
        values = wordfreq_zipf(self.code).reindex(keys).to_numpy().copy()
        if self.has_letters:  # Other scripts need a program that finds the borders of words.
            for row, item in enumerate(items):
                if not item.isalpha():
                    values[row] = wordfreq.zipf_frequency(item, self.code) or np.nan
        return values

    def words_by_frequency(self) -> pd.Index:
        """Return the words that `lexicon` is chosen from, in lower case, the commonest first."""
        return self.zipf().index

    @cached_property
    def lexicon(self) -> Lexicon:
        """Return the most frequent words, against which neighbourhoods are measured."""
        return self._choose_lexicon()

    def _choose_lexicon(self) -> Lexicon:
        """Return the `lexicon_size` most frequent words that have only the language's letters."""
        words = filter(self.word_pattern.fullmatch, self.words_by_frequency().tolist())
        return tuple(islice(words, self.lexicon_size))

    @property
    def lexicon_sources(self) -> tuple[str, ...]:
        """Return the keys of the works to cite for `lexicon`."""
        if self.dictionary is None:
            return (self.frequency_source,)
        return self.frequency_source, self.dictionary.source

    @property
    def pool_sources(self) -> tuple[str, ...]:
        """Return the keys of the works to cite for the words of `pool`."""
        return tuple(source for source in self.lexicon_sources if source != "cmudict")

    def real_words(self) -> frozenset[str]:
        """Return the set of lower-case spellings that any source takes for a word or a name."""
        return frozenset(self.known_spellings())

    def known_spellings(self) -> list[str]:
        """List all that any source takes for a word or a name, in lower case, with repeats."""
        # Nearly any three letters occur somewhere on the web, so those must be frequent to count.
        zipf = wordfreq_zipf(self.code)
        from_wordfreq = zipf.index[(zipf >= 3) | (zipf.index.str.len() > 3)].tolist()
        from_corpus = self.zipf().index.tolist() if self.frequency_source != "wordfreq" else []
        names = self.first_names()["name"].tolist() if self.first_names else []
        mixed_case = from_corpus + names + self.dictionary_words()
        return [*from_wordfreq, *self.lexicon, *self.lower("\n".join(mixed_case)).splitlines()]

    def web_only_spellings(self) -> frozenset[str]:
        """Return the spellings of `real_words` that are only surnames and slips from the web.

        A pack can tell them only if its dictionaries hold nearly every word, so by default there
        are none.
        """
        return frozenset()

    def pool(self) -> WordPool:
        """Return the words that lists are chosen from when the user gives no items."""
        words = pd.Series(self.lexicon, dtype=object)
        if self.scripts[0] == "Latin":
            words = words[~foreign_words.are_foreign(list(words), self.code)].reset_index(drop=True)
        title = f"wordfreq's {self.name} list"
        return WordPool(title, words, self.describe_unsuitable_words(), ["wordfreq=2.8..6"])

    @cached_property
    def _pool_spelling_of(self) -> dict[str, str]:
        """Return the pool's spelling of each lower-case word. Of two spellings, the first wins."""
        words = self.pool().words.tolist()[::-1]
        return dict(zip(map(self.lower, words), words, strict=True))

    def restore_capitals(self, words: Iterable[str]) -> list[str]:
        """Give lower-case words the capital that they have in the pool, as German nouns do."""
        return [self._pool_spelling_of.get(word, word) for word in words]

    def describe_unsuitable_words(self) -> str:
        """Return a phrase for what `is_unsuitable` takes out, as in "profanity, slur or ..."."""
        kinds = ["profanity", "slur"] if self.offensive.words else []
        kinds.append("word under three letters" if self.has_letters else "single character")
        return listing(kinds, conjunction="or")

    def native_words(self) -> Iterable[str]:
        """Return the words whose spelling nonwords imitate."""
        return self.lexicon

    def dictionary_words(self) -> list[str]:
        """Return the words of the language's dictionaries and norms. By default there are none."""
        return []

    def is_fragment(self, word: str) -> bool:
        """Return whether an entry is no proper word to show: by default, if it is very short."""
        return len(word) < (3 if self.has_letters else 2)

    def is_unsuitable(self, word: str) -> bool:
        """Return whether a word is left out of pools: it is offensive, a fragment or vowelless."""
        writes_vowels = "estimated_syllables" not in self.lacks
        if writes_vowels and self._nucleus_letters.isdisjoint(word.lower()):
            return True
        return word in self.offensive or self.is_fragment(word)

    def estimate_syllables(self, word: str) -> int:
        """Estimate a word's number of syllables from its spelling. It is 0 without a vowel."""
        nucleus = f"[{self.vowels}]+" if self.has_diphthongs else f"[{self.vowels}]"
        return len(re.findall(nucleus, self.lower(word)))

    def count_syllables(self, sounds: Word) -> int:
        """Count the syllables in a word's IPA sounds."""
        return counts.count_syllables(" ".join(sounds))

    @property
    def families_depend_on_word_list(self) -> bool:
        """Return whether a word's family depends on which other words are asked about."""
        return True

    def family_rules(self, words: Sequence[str]) -> FamilyRules:
        """Return the rules by which `build_families` groups these lower-case words."""
        return general_family_rules(words, self.name, self.parent_of)

    def parent_of(self, word: str) -> str:
        """Return the word that this one is derived from, or itself if the pack cannot tell."""
        return word

    def possible_bases(self, stem: str, ending: str) -> Iterable[str]:
        """Return other words that could have become `stem` when they took `ending`.

        An example is "bake", for "bak" and "ing". By default there are none.
        """
        return ()

    def spell_as_in_norms(self, text: str) -> str:
        """Return running text as the language's norms spell it. By default it is unchanged."""
        return text

    def forms_for_affect_norms(self, tokens: list[str]) -> list[str]:
        """Return, for each word of running text, the form to look up in norms of affect."""
        return tokens
