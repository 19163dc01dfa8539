"""What a pack holds. Only its code and name are needed: all else has a default."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import pandas as pd

from optseg.languages.norms import Norm, look_up, wordfreq_zipf
from optseg.languages.offensive import Offensive
from optseg.phonology.espeak import AS_IPA
from optseg.phonology.ipa import Word

# About the size of the English Lexicon Project's lexicon, so that values are on its scale.
LEXICON_SIZE = 40_000
Lexicon = tuple[str, ...]
OF_SPELLING = ("letters", "estimated_syllables", "neighbours", "old20", "bigram_frequency")
OF_SENTENCES = ("words", "mean_frequency", "lowest_frequency")


@dataclass(frozen=True)
class WordPool:
    title: str
    words: pd.Series
    screened: str  # what `Language.is_unsuitable` takes out
    limits: list[str]  # each end gives way to one that the user states for its feature


@dataclass(frozen=True)
class Dictionary:
    """A pronouncing dictionary."""

    source: str
    entries: Callable[[], pd.Series]  # each word's phonemes, between spaces
    as_ipa: Callable[[str], Word]
    syllables: Callable[[str], int]
    one_letter_each: Callable[[pd.Series], list[str]]  # for edit distances over phonemes


@dataclass(frozen=True, eq=False)
class Language:
    """A pack gives its data as fields. For rules of its own, it overrides methods in a subclass."""

    code: str  # as wordfreq has it
    name: str  # in English, as nltk's Snowball stemmer has it
    # In the order shown: published norms, and names from `features/catalogue.py`.
    features: Sequence[Norm | str] = ("wordfreq", "syllables", *OF_SPELLING, *OF_SENTENCES)
    frequency: str = "wordfreq"  # the feature that gives `zipf`, with no download
    frequency_source: str = "wordfreq"
    unseen_zipf: float = 1.0  # for a word that `zipf` lacks
    language_model: str | None = None  # for surprisal
    pool_notes: Sequence[str] = ()
    offensive: Offensive = Offensive()
    first_names: Callable[[], pd.DataFrame] | None = None  # with a column `name`
    names_source: str = ""
    poles: Mapping[str, tuple[str, str]] = field(default_factory=dict)  # high words, low words
    vowels: str = "aeiouy"
    dictionary: Dictionary | None = None
    voice: str | None = None  # espeak's, where that is not the code
    espeak_rules: Sequence[tuple[str, str]] = AS_IPA
    # The rest is for nonwords.
    vowel_pairs: Sequence[str] = ()  # whose second letter is otherwise a consonant
    prefixes: Sequence[str] = ()
    endings: Sequence[str] = ()
    has_circumfixes: bool = False  # a prefix and an ending together make one form
    sound_rules: str = ""  # pattern>sound, in order: see `nonwords/sounds.py`

    def zipf(self) -> pd.Series:
        return wordfreq_zipf(self.code)

    def by_frequency(self) -> pd.Index:
        """The words that `lexicon` starts from, the most frequent first."""
        return self.zipf().index

    @cached_property
    def lexicon(self) -> Lexicon:
        """The most frequent words, against which neighbourhoods are measured."""
        return tuple(word for word in self.by_frequency().tolist() if word.isalpha())[:LEXICON_SIZE]

    def pool(self) -> WordPool:
        """The words that lists are chosen from."""
        # wordfreq has no parts of speech. Names and English words are as frequent in English.
        words = pd.Series(self.lexicon, dtype=object)
        kept = ~(look_up(wordfreq_zipf("en"), words) > look_up(self.zipf(), words) - 0.7)
        title = f"wordfreq's {self.name} list, less English words"
        if self.first_names:
            kept &= ~words.isin(self.first_names()["name"].str.lower())
            title += " and common first names"
        screened = "profanity, slur, or word without a vowel or under three letters"
        return WordPool(title, words[kept].reset_index(drop=True), screened, ["wordfreq=2.8..6"])

    def native_words(self) -> Iterable[str]:
        """The words whose spelling nonwords imitate."""
        return self.pool().words

    def sure_words(self, on_the_web: list[str]) -> list[str]:
        """Words that are so surely real that no nonword may look like a form of one."""
        return on_the_web[:100_000]

    def other_words(self) -> list[str]:
        """What the language's other sources take for a word."""
        return []

    def is_scrap(self, word: str) -> bool:
        return len(word) < 3

    def is_unsuitable(self, word: str) -> bool:
        """Whether nobody would want the word among their stimuli unasked."""
        has_vowel = re.search(f"[{self.vowels}]", word)
        return not has_vowel or word in self.offensive or self.is_scrap(word)

    def estimate_syllables(self, word: str) -> int:
        """From spelling alone. 0 for a word without a vowel."""
        return len(re.findall(f"[{self.vowels}]+", word.lower()))

    def stemmers(self) -> list[Callable[[str], str]]:
        """Two words share a stem if any of these says so."""
        from nltk.stem import SnowballStemmer

        name = self.name.lower()
        return [SnowballStemmer(name).stem if name in SnowballStemmer.languages else str]

    def respelled(self, stem: str, ending: str) -> Iterable[str]:
        """Other words that could have become `stem` when they took `ending`."""
        return ()

    def as_listed(self, text: str) -> str:
        """Running text, spelled as the norms spell it."""
        return text

    def rated_forms(self, tokens: list[str]) -> list[str]:
        """For each word of running text, the form to look up in norms of affect."""
        return tokens
