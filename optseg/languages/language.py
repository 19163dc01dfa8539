"""What a pack holds. Only its code and name are needed: all else has a default."""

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
from optseg.languages import intruders
from optseg.languages.norms import Norm, wordfreq_keys, wordfreq_zipf
from optseg.languages.offensive import Offensive
from optseg.phonology import counts
from optseg.phonology.espeak import AS_IPA, Rules
from optseg.phonology.ipa import Word

# About the size of the English Lexicon Project's lexicon, so that values are on its scale.
LEXICON_SIZE = 40_000
Lexicon = tuple[str, ...]
OF_SPELLING = ("letters", "estimated_syllables", "neighbours", "old20", "bigram_frequency")
OF_SOUNDS = ("phonemes", "syllables", "pld20", "ipa")
OF_SENTENCES = ("words", "mean_frequency", "lowest_frequency")
USUAL = ("frequency", "wordfreq", *OF_SPELLING, *OF_SOUNDS, *OF_SENTENCES)
# In the Latin, Cyrillic and Greek alphabets, each with all of its accented forms.
VOWELS = "".join(
    letter
    for letter in map(chr, [*range(0x61, 0x500), *range(0x1E00, 0x1F00)])
    if letter.islower() and letter != "й"
    if unicodedata.normalize("NFD", letter)[0] in "aeiouyæøœıəǝɛɔɨʉɩɪʊаеиоуыэюяієәөүұαεηιουω"
)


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
    as_ipa: Callable[[str], Word] | None  # these two are None for an unknown phonetic alphabet
    syllables: Callable[[str], int] | None
    one_letter_each: Callable[[pd.Series], list[str]]  # for edit distances over phonemes


@dataclass(frozen=True, eq=False)
class Language:
    """A pack gives its data as fields. For rules of its own, it overrides methods in a subclass."""

    code: str  # as wordfreq has it
    name: str  # in English, as nltk's Snowball stemmer has it
    # In the order shown: published norms, and names from `features/catalogue.py`.
    features: Sequence[Norm | str] = USUAL
    lacks: Mapping[str, str] = field(default_factory=dict)  # features, or "nonwords"; and why
    scripts: Sequence[str] = ("Latin",)  # as Unicode names them
    lemmas: str | None = None  # simplemma's code
    frequency: str = "frequency"  # the feature that shows whether items are its words
    frequency_source: str = "wordfreq"
    unseen_zipf: float = 1.0  # for a word that `zipf` lacks
    language_model: str | None = None  # for surprisal
    lexicon_size: int = LEXICON_SIZE
    offensive: Offensive = Offensive()
    first_names: Callable[[], pd.DataFrame] | None = None  # with a column `name`
    names_source: str = ""
    poles: Mapping[str, tuple[str, str]] = field(default_factory=dict)  # high words, low words
    more_vowels: str = ""  # letters, besides `VOWELS`
    not_vowels: str = ""
    has_diphthongs: bool = True  # if not, each vowel letter is a syllable
    syllabic: str = ""  # consonants that can be a word's only vowel, as in Czech vlk
    diphthong_is_one: bool = False  # phoneme, by the language's own convention
    dictionary: Dictionary | None = None
    voice: str | None = None  # espeak's
    espeak_rules: Rules = AS_IPA
    mended: Sequence[tuple[str, str]] = ()  # more rules, which come before those
    # The rest is for nonwords.
    vowel_pairs: Sequence[str] = ()  # whose second letter is otherwise a consonant
    mergers: Sequence[tuple[str, str]] = ()  # sounds, as patterns, that many say as another
    prefixes: Sequence[str] = ()
    endings: Sequence[str] = ()
    has_circumfixes: bool = False  # a prefix and an ending together make one form

    @cached_property
    def vowels(self) -> str:
        return "".join(own for own in VOWELS + self.more_vowels if own not in self.not_vowels)

    @cached_property
    def _nuclei(self) -> frozenset[str]:
        return frozenset(self.vowels + self.syllabic)

    @cached_property
    def has_letters(self) -> bool:
        return not {"Han", "Hangul"} & set(self.scripts)

    @cached_property
    def word_pattern(self) -> regex.Pattern:
        letters = "".join(rf"\p{{Script_Extensions={script}}}" for script in self.scripts)
        return regex.compile(rf"(?=\p{{L}})[[{letters}]&&[\p{{L}}\p{{M}}]]+", regex.V1)

    def offered(self) -> list[Norm | str]:
        """Its features, as far as they are at hand and make sense in its script."""
        return [own for own in self.features if isinstance(own, Norm) or own not in self.lacks]

    def notes_on(self, feature: str) -> list[str]:
        """What a user of this feature must be told."""
        return []

    def lower(self, word: str) -> str:
        return (
            word.replace("I", "ı").replace("İ", "i").lower() if self.code == "tr" else word.lower()
        )

    def upper(self, word: str) -> str:
        """With as many letters as before."""
        return (word.replace("i", "İ") if self.code == "tr" else word).replace("ß", "ẞ").upper()

    def zipf(self) -> pd.Series:
        return wordfreq_zipf(self.code)

    def wordfreq(self, items: Sequence[str]) -> np.ndarray:
        """wordfreq's own value, which splits "t-shirt" into words. NaN for an unknown word."""
        from wordfreq import zipf_frequency

        listed = wordfreq_zipf(self.code)
        keys = pd.Index(wordfreq_keys(items, self.code), dtype=object)
        values = listed.reindex(keys).to_numpy().copy()
        if self.has_letters:  # the others need a program that finds the borders of words
            for at, item in enumerate(items):
                if not item.isalpha():
                    values[at] = zipf_frequency(item, self.code) or np.nan
        return values

    def by_frequency(self) -> pd.Index:
        """The words that `lexicon` starts from, in lower case, the most frequent first."""
        return self.zipf().index

    @cached_property
    def lexicon(self) -> Lexicon:
        """The most frequent words, against which neighbourhoods are measured."""
        return self._most_frequent()

    def _most_frequent(self) -> Lexicon:
        words = filter(self.word_pattern.fullmatch, self.by_frequency().tolist())
        return tuple(islice(words, self.lexicon_size))

    @property
    def lexicon_sources(self) -> tuple[str, ...]:
        return (self.frequency_source, *([self.dictionary.source] if self.dictionary else []))

    @property
    def pool_sources(self) -> tuple[str, ...]:
        return tuple(own for own in self.lexicon_sources if own != "cmudict")

    def real_words(self) -> frozenset[str]:
        return frozenset(self.known_spellings())

    def known_spellings(self) -> list[str]:
        """All that any source takes for a word or a name, in lower case, and some of it twice."""
        # Nearly any three letters occur somewhere on the web, so those must be frequent to count.
        zipf = wordfreq_zipf(self.code)
        listed = zipf.index[(zipf >= 3) | (zipf.index.str.len() > 3)].tolist()
        names = self.first_names()["name"].tolist() if self.first_names else []
        others = self.zipf().index.tolist() if self.frequency_source != "wordfreq" else []
        lower = self.lower("\n".join(others + names + self.other_words())).splitlines()
        return [*listed, *self.lexicon, *lower]

    def strays(self) -> frozenset[str]:
        """Those of `real_words` that are only surnames and slips from the web. A pack can tell
        them only if its dictionaries hold nearly every word."""
        return frozenset()

    def pool(self) -> WordPool:
        """The words that lists are chosen from."""
        words = pd.Series(self.lexicon, dtype=object)
        if self.scripts[0] == "Latin":
            words = words[~intruders.are_foreign(list(words), self.code)].reset_index(drop=True)
        return WordPool(f"wordfreq's {self.name} list", words, self.screened, ["wordfreq=2.8..6"])

    @cached_property
    def _written(self) -> dict[str, str]:
        words = self.pool().words.tolist()[::-1]
        return dict(zip(map(self.lower, words), words, strict=True))

    def as_written(self, words: Iterable[str]) -> list[str]:
        """Words in lower case, with a capital where the language gives them one."""
        return [self._written.get(word, word) for word in words]

    @property
    def screened(self) -> str:
        """What `is_unsuitable` takes out."""
        rude = ["profanity", "slur"] * bool(self.offensive.words)
        short = "word under three letters" if self.has_letters else "single character"
        return listing([*rude, short], last="or")

    def native_words(self) -> Iterable[str]:
        """The words whose spelling nonwords imitate."""
        return self.lexicon

    def other_words(self) -> list[str]:
        """What the language's other sources take for a word."""
        return []

    def is_scrap(self, word: str) -> bool:
        return len(word) < (3 if self.has_letters else 2)

    def is_unsuitable(self, word: str) -> bool:
        """Whether nobody would want the word among their stimuli unasked."""
        writes_vowels = "estimated_syllables" not in self.lacks
        has_vowel = not writes_vowels or not self._nuclei.isdisjoint(word.lower())
        return not has_vowel or word in self.offensive or self.is_scrap(word)

    def estimate_syllables(self, word: str) -> int:
        """From spelling alone. 0 for a word without a vowel."""
        return len(re.findall(f"[{self.vowels}]{'+' * self.has_diphthongs}", self.lower(word)))

    def count_syllables(self, sounds: Word) -> int:
        return counts.syllables(" ".join(sounds))

    @property
    def families_need_all(self) -> bool:
        """Whether a word's family depends on which other words are asked about."""
        return True

    def families(self, words: Sequence[str]) -> list[str] | None:
        """The word that heads each one's family. None leaves it to `features/stems.py`."""
        return None

    def parent_of(self, word: str) -> str:
        """For `features/stems.py`: the word that this one is derived from, or else itself."""
        return word

    def respelled(self, stem: str, ending: str) -> Iterable[str]:
        """Other words that could have become `stem` when they took `ending`."""
        return ()

    def as_listed(self, text: str) -> str:
        """Running text, spelled as the norms spell it."""
        return text

    def rated_forms(self, tokens: list[str]) -> list[str]:
        """For each word of running text, the form to look up in norms of affect."""
        return tokens
