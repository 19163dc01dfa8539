"""Sounds from spelling: a dictionary's where there is one, and espeak's guess for all else."""

import logging
import re
import sys
import unicodedata
from collections.abc import Sequence
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

import espeakng_loader
import regex

from optseg import __version__
from optseg.core.errors import OptsegError
from optseg.core.progress import progress_bar
from optseg.core.slow_imports import espeak_wrapper, phonemizer_backend, phonemizer_separator
from optseg.files.cache import Arrays, cached_arrays, pack_texts, unpack_texts
from optseg.files.windows.ascii_paths import ensure_ascii_path, folders_for_copies
from optseg.languages.language import Language
from optseg.languages.word_lookup import fold_spelling, look_up, strip_punctuation
from optseg.phonology.espeak import Rules, from_espeak
from optseg.phonology.ipa import Word

_LANGUAGE_SWITCH = re.compile(r"\([\w-]+\)")  # as espeak marks a loan word: (en)...(nl)
_NON_LATIN_LETTER = regex.compile(r"[\p{L}--\p{Latin}]", regex.V1)
_MIN_WORDS_TO_CACHE = 2000
_WORDS_PER_BATCH = 5000


def pronounce(texts: Sequence[str], language: Language) -> list[tuple[Word, bool]]:
    """Return each text's IPA sounds, and whether espeak had to guess any of them.

    A text has no sounds if one of its words cannot be pronounced.

    >>> from optseg.languages import language_pack
    >>> pronounce(["night", "nyte", "?"], language_pack("en"))
    [(('n', 'a', 'ɪ', 't'), False), (('n', 'a', 'ɪ', 't'), True), ((), False)]
    """
    phrases = [[word for word in text.split() if any(map(str.isalnum, word))] for text in texts]
    words = list(dict.fromkeys(word for phrase in phrases for word in phrase))
    dictionary_entries = dictionary_sounds(words, language)
    unlisted = [word for word in words if word not in dictionary_entries]
    guesses = dict(zip(unlisted, guess_sounds(unlisted, language), strict=True))
    sounds_of = dictionary_entries | guesses
    pronunciations: list[tuple[Word, bool]] = []
    for phrase in phrases:
        is_guessed = any(word not in dictionary_entries for word in phrase)
        sounds = phrase_sounds([sounds_of[word] for word in phrase])
        pronunciations.append((sounds, is_guessed) if sounds else ((), False))
    return pronunciations


def phrase_sounds(words: list[Word]) -> Word:
    """Return the sounds of several words in a row, or none at all if any word has none."""
    return sum(words, ()) if all(words) else ()


def dictionary_sounds(words: Sequence[str], language: Language) -> dict[str, Word]:
    """Return the IPA sounds of each of these words that the language's dictionary has.

    The result is empty if the language has no dictionary, or one in an unknown alphabet.
    """
    dictionary = language.dictionary
    if not words or dictionary is None or dictionary.as_ipa is None:
        return {}
    entries = look_up(dictionary.entries(), words).dropna()
    return {words[row]: dictionary.as_ipa(entry) for row, entry in entries.items()}


def guess_sounds(words: Sequence[str], language: Language) -> list[Word]:
    """Return espeak's IPA sounds for each word, whether or not a dictionary has it.

    A word that espeak cannot read has no sounds. The results for a long list are cached on disk.
    """
    if len(words) < _MIN_WORDS_TO_CACHE:
        return _run_espeak(words, language)

    def pronounce_all() -> Arrays:
        """Return all the words' sounds, with spaces between them, as an entry for the cache."""
        pronunciations: list[Word] = []
        with progress_bar(f"Pronouncing {language.name} words (once)") as progress:
            for start in range(0, len(words), _WORDS_PER_BATCH):
                pronunciations += _run_espeak(words[start : start + _WORDS_PER_BATCH], language)
                progress(start / len(words))
        return {"sounds": pack_texts(map(" ".join, pronunciations))}

    settings = [language.voice, __version__, version("espeakng-loader"), _espeak_rules(language)]
    # A rule may be a function, whose address differs in each run.
    key = "\n".join([re.sub(r" at 0x\w+", "", str(settings)), *words])
    texts = unpack_texts(cached_arrays("sounds", key, pronounce_all)["sounds"])
    return [tuple(text.split()) for text in texts]


def _espeak_rules(language: Language) -> Rules:
    """Return all of a language's rules for rewriting espeak's output, in the order of their use."""
    return (*language.espeak_corrections, *language.espeak_rules)


def _run_espeak(words: Sequence[str], language: Language) -> list[Word]:
    """Return espeak's sounds for each word, or none for a word in another script.

    Refuse a language that espeak cannot read.
    """
    if not words:
        return []
    if language.voice is None or "ipa" in language.lacks:
        reason = language.lacks.get("ipa", "espeak has no voice for it")
        raise OptsegError(
            f"Sounds cannot be told from spelling in {language.name}: {reason}. Give them in IPA."
        )
    # espeak spells out some words in capitals, and reads an accent apart from its letter.
    lower_case = [fold_spelling(language.lower(strip_punctuation(word))) for word in words]
    spellings = [unicodedata.normalize("NFC", word) for word in lower_case]
    separator = phonemizer_separator.Separator(phone=" ", word="\t")
    readings = _start_espeak(language.voice).phonemize(spellings, separator, strip=True)

    rules = _espeak_rules(language)
    is_latin = language.scripts[0] == "Latin"
    pronunciations: list[Word] = []
    for spelling, reading in zip(spellings, readings, strict=True):
        # In a script that is not the language's, espeak says the names of the letters.
        if _NON_LATIN_LETTER.search(spelling) and (is_latin or _LANGUAGE_SWITCH.search(reading)):
            pronunciations.append(())
        else:
            pronunciations.append(from_espeak(_LANGUAGE_SWITCH.sub("", reading), rules))
    return pronunciations


@cache
def _espeak_data_folder() -> Path:
    """Return the folder of espeak's data, on Windows under a path that has only ASCII letters."""
    folder = Path(espeakng_loader.get_data_path())
    if sys.platform == "win32":  # There espeak ends the process under a path such as C:\Users\Zoë.
        return ensure_ascii_path(folder, folders_for_copies())
    return folder


@cache
def _start_espeak(voice: str) -> Any:
    """Start the bundled espeak with a voice such as "en-us", once for each voice."""
    espeak_wrapper.EspeakWrapper.set_library(espeakng_loader.get_library_path())
    espeak_wrapper.EspeakWrapper.set_data_path(str(_espeak_data_folder()))
    quiet = logging.Logger("espeak", logging.ERROR)  # It would warn of every loan word.
    try:
        return phonemizer_backend.EspeakBackend(
            voice, with_stress=True, language_switch="keep-flags", logger=quiet
        )
    except RuntimeError as error:
        raise OptsegError(
            f"espeak, which guesses sounds from spelling, did not start: {error}."
        ) from error
