"""Sounds from spelling: a dictionary's where there is one, and espeak's guess for all else."""

import logging
import re
import unicodedata
from collections.abc import Sequence
from functools import cache
from typing import Any

import regex

from optseg.core.errors import OptsegError
from optseg.languages import norms, pack_or_default
from optseg.phonology.espeak import from_espeak
from optseg.phonology.ipa import Word

# Where espeak's name for a language is not its two-letter code. A pack can name its own.
_VOICES = {"fr": "fr-fr", "no": "nb", "sh": "hr", "zh": "cmn"}
_OTHER_LANGUAGE = re.compile(r"\([\w-]+\)")  # as espeak marks a loan word: (en)...(nl)
_OTHER_SCRIPT = regex.compile(r"[\p{L}--\p{Latin}]", regex.V1)


def pronounce(texts: Sequence[str], language: str) -> list[tuple[Word, bool]]:
    """Each text's sounds, which are empty if it has none, and whether any of them were guessed.

    >>> pronounce(["night", "nyte", "?"], "en")
    [(('n', 'a', 'ɪ', 't'), False), (('n', 'a', 'ɪ', 't'), True), ((), False)]
    """
    phrases = [[word for word in text.split() if any(map(str.isalnum, word))] for text in texts]
    words = list(dict.fromkeys(word for phrase in phrases for word in phrase))
    known = in_dictionary(words, language)
    unknown = [word for word in words if word not in known]
    sounds = known | dict(zip(unknown, guess(unknown, language), strict=True))
    return [
        (sum((sounds[word] for word in phrase), ()), any(word not in known for word in phrase))
        if all(sounds[word] for word in phrase)
        else ((), False)
        for phrase in phrases
    ]


def guess(words: Sequence[str], language: str) -> list[Word]:
    """espeak's reading of each word, whether or not a dictionary has it."""
    if not words:
        return []
    from phonemizer.separator import Separator
    from wordfreq.language_info import get_language_info

    # espeak spells out some words in capitals, and reads an accent apart from its letter.
    spelled = [unicodedata.normalize("NFC", norms.folded(norms.bare(word))) for word in words]
    readings = _espeak(language).phonemize(spelled, Separator(phone=" ", word="\t"), strip=True)
    is_latin = get_language_info(language)["script"] == "Latn"
    return [
        # In a script that is not the language's, espeak says the names of the letters.
        ()
        if _OTHER_SCRIPT.search(word) and (is_latin or _OTHER_LANGUAGE.search(reading))
        else from_espeak(_OTHER_LANGUAGE.sub("", reading), pack_or_default(language).espeak_rules)
        for word, reading in zip(spelled, readings, strict=True)
    ]


def in_dictionary(words: list[str], language: str) -> dict[str, Word]:
    """The sounds of those words that the language's dictionary has."""
    if not words or (dictionary := pack_or_default(language).dictionary) is None:
        return {}
    found = norms.look_up(dictionary.entries(), words).dropna()
    return {words[at]: dictionary.as_ipa(entry) for at, entry in found.items()}


@cache
def _espeak(language: str) -> Any:
    import espeakng_loader
    from phonemizer.backend import EspeakBackend
    from phonemizer.backend.espeak.wrapper import EspeakWrapper

    EspeakWrapper.set_library(espeakng_loader.get_library_path())
    EspeakWrapper.set_data_path(espeakng_loader.get_data_path())
    quiet = logging.Logger("espeak", logging.ERROR)  # it warns of every loan word
    voice = pack_or_default(language).voice or _VOICES.get(language, language)
    try:
        if not EspeakBackend.is_supported_language(voice):
            raise OptsegError(
                f'Sounds cannot be guessed from spelling in the language "{language}". '
                "Give them in IPA."
            )
        return EspeakBackend(voice, with_stress=True, language_switch="keep-flags", logger=quiet)
    except RuntimeError as error:
        raise OptsegError(
            f"espeak, which guesses sounds from spelling, did not start: {error}."
        ) from error
