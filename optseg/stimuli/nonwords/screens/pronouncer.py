"""How spellings sound, and whether a real word sounds the same, as "brain" does for "brane"."""

import re
from collections.abc import Sequence
from functools import cached_property
from operator import itemgetter

from optseg.features.pronounce import dictionary_sounds, guess_sounds
from optseg.files.cache import Arrays, pack_texts, unpack_texts
from optseg.languages.language import Language
from optseg.languages.wordfreq_lists import wordfreq_zipf
from optseg.phonology.espeak import apply_rules
from optseg.phonology.ipa import Word
from optseg.stimuli.letters import pack_letters, unpack_letters
from optseg.stimuli.nonwords.screens.familiar_words import built_in_language
from optseg.stimuli.nonwords.screens.language_cache import load_or_compute

# A reader may not make these differences in a new word, or espeak guesses them badly.
_MERGE_VOWELS = str.maketrans("ɛɔɑœʌɐɜ", "eooøəəə", "ːˑ\u032f")
_DOUBLED_SOUND = re.compile(r"(.)\1")
_MIN_NAME_OR_LOAN_ZIPF = 2.8  # From this frequency on, a name or a loan counts as a word.
_WORDS_PER_BATCH = 1000  # `guess_sounds` would keep the sounds of a larger batch on disk.


class Pronouncer:
    """Pronounces packed forms in one language, and knows how its real words sound.

    Without an espeak voice it gives no sounds, and estimates syllables from the spelling.
    """

    def __init__(self, language: Language) -> None:
        self.language = language
        # A user's lexicon borrows the voice of the language that it was recognised as.
        built_in = built_in_language(language)
        self.voice_language = built_in if _has_voice(built_in) else None
        self.counts_syllables = self.voice_language is not None and _has_voice(language)

    def pronounce(self, forms: Sequence[str]) -> tuple[list[str], list[int]]:
        """Return espeak's sounds for each form, or "" if unknown, and each form's syllables."""
        texts = list(map(unpack_letters, forms))
        transcriptions: list[Word] = []
        for start in range(0, len(texts), _WORDS_PER_BATCH):
            batch = texts[start : start + _WORDS_PER_BATCH]
            if self.voice_language:
                transcriptions += guess_sounds(batch, self.voice_language)
            else:
                transcriptions += [()] * len(batch)
        if self.counts_syllables:
            syllables = list(map(self.language.count_syllables, transcriptions))
        else:
            syllables = list(map(self.language.estimate_syllables, texts))
        return list(map("".join, transcriptions)), syllables

    def pronounce_words(self, forms: Sequence[str]) -> tuple[list[str], list[int]]:
        """Return real words' sounds and syllables, from the dictionary or else from espeak."""
        sounds = {}
        syllables = {}
        if self.counts_syllables:
            entries = dictionary_sounds(list(map(unpack_letters, forms)), self.language)
            for word, transcription in entries.items():
                sounds[pack_letters(word)] = "".join(transcription)
                syllables[pack_letters(word)] = self.language.count_syllables(transcription)
        unlisted = [form for form in forms if form not in sounds]
        guessed_sounds, guessed_syllables = self.pronounce(unlisted)
        sounds.update(zip(unlisted, guessed_sounds, strict=True))
        syllables.update(zip(unlisted, guessed_syllables, strict=True))
        return [sounds[form] for form in forms], [syllables[form] for form in forms]

    def merge_similar_sounds(self, sounds: str) -> str:
        """Return a transcription without differences that readers may not make, as of length."""
        return _merge_similar_sounds(sounds, self.voice_language or self.language)

    def sounds_like_a_word(self, sounds: str) -> bool:
        """Return whether a real word has these sounds, once similar sounds are merged."""
        return bool(sounds) and self.merge_similar_sounds(sounds) in self._merged_word_sounds

    @cached_property
    def word_pronunciations(self) -> list[tuple[str, str]]:
        """Return the lexicon's (word, sounds) pairs. A word's first entry is its best."""
        return list(zip(self._lexicon_column("words"), self._lexicon_column("sounds"), strict=True))

    @cached_property
    def _merged_word_sounds(self) -> set[str]:
        """Return the sounds of all real words, with similar sounds merged."""
        return set(self._lexicon_column("blurred"))

    def _lexicon_column(self, name: str) -> list[str]:
        """Return the texts of one of the arrays of `_pronounce_lexicon`, for all the lexicons."""
        return [text for arrays in self._lexicons for text in unpack_texts(arrays[name])]

    @cached_property
    def _lexicons(self) -> list[Arrays]:
        """Return the pronounced lexicon of the voice's language, and then any of the user's."""
        voice = self.voice_language
        if voice is None:
            return []
        lexicons = [load_or_compute("homophones", voice, lambda: _pronounce_lexicon(voice, voice))]
        if self.language is not voice:
            lexicons.append(_pronounce_lexicon(self.language, voice))
        return lexicons


def _has_voice(language: Language | None) -> bool:
    """Return whether espeak can transcribe the language."""
    return language is not None and language.voice is not None and "ipa" not in language.lacks


def _merge_similar_sounds(sounds: str, language: Language) -> str:
    """Apply the language's mergers, merge similar vowels, and drop length and doubling."""
    merged = apply_rules(sounds, language.mergers).translate(_MERGE_VOWELS)
    return _DOUBLED_SOUND.sub(itemgetter(1), merged)


def _pronounce_lexicon(language: Language, voice_language: Language) -> Arrays:
    """Return a lexicon's "words" beside their "sounds", and its distinct merged sounds, "blurred".

    For a built-in language, "blurred" also has the sounds of familiar names and loans.
    """
    entries = _pronunciations(language.lexicon, language, voice_language)
    distinct = {sounds for _, sounds in entries}
    if language is voice_language:
        loans = _pronunciations(_names_and_loans(language), language, language)
        distinct.update(sounds for _, sounds in loans)
    merged = {_merge_similar_sounds(sounds, voice_language) for sounds in distinct}
    return {
        "words": pack_texts(word for word, _ in entries),
        "sounds": pack_texts(sounds for _, sounds in entries),
        "blurred": pack_texts(merged),
    }


def _pronunciations(
    words: Sequence[str], language: Language, voice_language: Language
) -> list[tuple[str, str]]:
    """Return (word, sounds) for each word that the dictionary has, and then for all by espeak."""
    # Both readings count, since espeak may misread a word and a nonword alike, or only the word.
    entries = [
        *dictionary_sounds(words, language).items(),
        *zip(words, guess_sounds(words, voice_language), strict=True),
    ]
    return [(word, "".join(sounds)) for word, sounds in entries]


def _names_and_loans(language: Language) -> list[str]:
    """Return the familiar words of wordfreq that the language's lexicon lacks."""
    zipf = wordfreq_zipf(language.code)
    frequent = zipf.index[zipf >= _MIN_NAME_OR_LOAN_ZIPF].tolist()
    lexicon = set(language.lexicon)
    return [
        word for word in filter(language.word_pattern.fullmatch, frequent) if word not in lexicon
    ]
