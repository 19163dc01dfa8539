"""How spellings sound, and whether a real word sounds the same, as "brain" does for "brane"."""

import re
from collections.abc import Sequence
from functools import cached_property
from operator import itemgetter

from optseg.features.pronounce import guess, in_dictionary
from optseg.files import resources
from optseg.languages.language import Language
from optseg.languages.norms import wordfreq_zipf
from optseg.languages.own import Own
from optseg.phonology.espeak import rewritten
from optseg.phonology.ipa import Word
from optseg.stimuli.nonwords.letters import packed, unpacked
from optseg.stimuli.nonwords.stored import stored

# Differences that a reader may not make in a new word, or that espeak guesses badly.
_BLURRED = str.maketrans("ɛɔɑœʌɐɜ", "eooøəəə", "ːˑ\u032f")
_DOUBLED = re.compile(r"(.)\1")
_FAMILIAR = 2.8  # the Zipf value from which a name or a loan counts as a word
_AT_ONCE = 1000  # `guess` would keep the sounds of more on disk


def _blurred(sounds: str, speaker: Language) -> str:
    return _DOUBLED.sub(itemgetter(1), rewritten(sounds, speaker.mergers).translate(_BLURRED))


def _can_speak(language: Language | None) -> bool:
    return language is not None and language.voice is not None and "ipa" not in language.lacks


class Ear:
    """Takes packed spellings. Without a voice it hears nothing, and estimates syllables."""

    def __init__(self, language: Language) -> None:
        self.language = language
        # A user's lexicon borrows the voice of the language that it was recognised as.
        known = language.like if isinstance(language, Own) else language
        self.speaker = known if _can_speak(known) else None
        self.counts_syllables = self.speaker is not None and _can_speak(language)

    def read(self, forms: Sequence[str]) -> tuple[list[str], list[int]]:
        """Each one's sounds, which are empty if they are unknown, and its syllables."""
        words = list(map(unpacked, forms))
        heard: list[Word] = []
        for start in range(0, len(words), _AT_ONCE):
            some = words[start : start + _AT_ONCE]
            heard += guess(some, self.speaker) if self.speaker else [()] * len(some)
        if not self.counts_syllables:
            return list(map("".join, heard)), list(map(self.language.estimate_syllables, words))
        return list(map("".join, heard)), list(map(self.language.count_syllables, heard))

    def read_words(self, forms: Sequence[str]) -> tuple[list[str], list[int]]:
        """As `read`, but from the language's dictionary where that has the word."""
        words = list(map(unpacked, forms))
        known = in_dictionary(words, self.language) if self.counts_syllables else {}
        count = self.language.count_syllables
        found = {packed(word): ("".join(own), count(own)) for word, own in known.items()}
        others = [form for form in forms if form not in found]
        found.update(zip(others, zip(*self.read(others), strict=True), strict=True))
        return [found[form][0] for form in forms], [found[form][1] for form in forms]

    @cached_property
    def readings(self) -> list[tuple[str, str]]:
        """Real words with their sounds. A word's first entry is its best."""
        words, sounds = (self._texts(name) for name in ("words", "sounds"))
        return list(zip(words, sounds, strict=True))

    def blurred(self, sounds: str) -> str:
        return _blurred(sounds, self.speaker or self.language)

    def hears_a_word(self, sounds: str) -> bool:
        return bool(sounds) and self.blurred(sounds) in self._heard

    @cached_property
    def _heard(self) -> set[str]:
        """The blurred sounds of real words."""
        return set(self._texts("blurred"))

    def _texts(self, name: str) -> list[str]:
        return [text for arrays in self._lexicons for text in resources.as_texts(arrays[name])]

    @cached_property
    def _lexicons(self) -> list[resources.Arrays]:
        if (speaker := self.speaker) is None:
            return []
        found = [stored("homophones", speaker, lambda: _read_all(speaker, speaker))]
        return found if self.language is speaker else [*found, _read_all(self.language, speaker)]


def _read_all(language: Language, speaker: Language) -> resources.Arrays:
    pairs = _readings(language.lexicon, language, speaker)
    others = _readings(_names_and_loans(speaker), speaker, speaker) if language is speaker else []
    distinct = {sounds for _, sounds in pairs + others}
    return {
        "words": resources.as_array(word for word, _ in pairs),
        "sounds": resources.as_array(sounds for _, sounds in pairs),
        "blurred": resources.as_array({_blurred(sounds, speaker) for sounds in distinct}),
    }


def _readings(words: Sequence[str], language: Language, speaker: Language) -> list[tuple[str, str]]:
    # Both readings count, since espeak may misread a word and a nonword alike, or only the word.
    pairs = [
        *in_dictionary(words, language).items(),
        *zip(words, guess(words, speaker), strict=True),
    ]
    return [(word, "".join(sounds)) for word, sounds in pairs]


def _names_and_loans(language: Language) -> list[str]:
    zipf, listed = wordfreq_zipf(language.code), set(language.lexicon)
    words = filter(language.word_pattern.fullmatch, zipf.index[zipf >= _FAMILIAR].tolist())
    return [word for word in words if word not in listed]
