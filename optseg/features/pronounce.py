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

import regex

from optseg import __version__
from optseg.core.errors import OptsegError
from optseg.core.progress import progress_bar
from optseg.files import resources
from optseg.files.ascii_paths import places_for_copies, under_ascii_path
from optseg.languages import norms
from optseg.languages.language import Language
from optseg.phonology.espeak import Rules, from_espeak
from optseg.phonology.ipa import Word

_OTHER_LANGUAGE = re.compile(r"\([\w-]+\)")  # as espeak marks a loan word: (en)...(nl)
_OTHER_SCRIPT = regex.compile(r"[\p{L}--\p{Latin}]", regex.V1)


def pronounce(texts: Sequence[str], language: Language) -> list[tuple[Word, bool]]:
    """Each text's sounds, which are empty if it has none, and whether any of them were guessed.

    >>> from optseg.languages import pack
    >>> pronounce(["night", "nyte", "?"], pack("en"))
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


def guess(words: Sequence[str], language: Language) -> list[Word]:
    """espeak's reading of each word, whether or not a dictionary has it."""
    if len(words) < 2000:
        return _read(words, language)

    def read_all() -> resources.Arrays:
        found: list[Word] = []
        with progress_bar(f"Pronouncing {language.name} words (once)") as progress:
            for start in range(0, len(words), 5000):
                found += _read(words[start : start + 5000], language)
                progress(start / len(words))
        return {"sounds": resources.as_array(map(" ".join, found))}

    made_by = [language.voice, __version__, version("espeakng-loader"), _rules(language)]
    key = "\n".join([re.sub(r" at 0x\w+", "", str(made_by)), *words])
    stored = resources.as_texts(resources.cached("sounds", key, read_all)["sounds"])
    return [tuple(sounds.split()) for sounds in stored]


def _rules(language: Language) -> Rules:
    return (*language.mended, *language.espeak_rules)


def _read(words: Sequence[str], language: Language) -> list[Word]:
    if not words:
        return []
    from phonemizer.separator import Separator

    if language.voice is None or "ipa" in language.lacks:
        why = language.lacks.get("ipa", "espeak has no voice for it")
        raise OptsegError(
            f"Sounds cannot be told from spelling in {language.name}: {why}. Give them in IPA."
        )
    # espeak spells out some words in capitals, and reads an accent apart from its letter.
    spelled = [
        unicodedata.normalize("NFC", norms.folded(language.lower(norms.bare(w)))) for w in words
    ]
    readings = _espeak(language.voice).phonemize(
        spelled, Separator(phone=" ", word="\t"), strip=True
    )
    is_latin = language.scripts[0] == "Latin"
    return [
        # In a script that is not the language's, espeak says the names of the letters.
        ()
        if _OTHER_SCRIPT.search(word) and (is_latin or _OTHER_LANGUAGE.search(reading))
        else from_espeak(_OTHER_LANGUAGE.sub("", reading), _rules(language))
        for word, reading in zip(spelled, readings, strict=True)
    ]


def in_dictionary(words: Sequence[str], language: Language) -> dict[str, Word]:
    """The sounds of those words that the language's dictionary has."""
    if not words or (dictionary := language.dictionary) is None or dictionary.as_ipa is None:
        return {}
    found = norms.look_up(dictionary.entries(), words).dropna()
    return {words[at]: dictionary.as_ipa(entry) for at, entry in found.items()}


@cache
def _espeak_data() -> Path:
    import espeakng_loader

    folder = Path(espeakng_loader.get_data_path())
    if sys.platform == "win32":  # where espeak ends the process under a path such as C:\Users\Zoë
        return under_ascii_path(folder, places_for_copies())
    return folder


@cache
def _espeak(voice: str) -> Any:
    import espeakng_loader
    from phonemizer.backend import EspeakBackend
    from phonemizer.backend.espeak.wrapper import EspeakWrapper

    EspeakWrapper.set_library(espeakng_loader.get_library_path())
    EspeakWrapper.set_data_path(str(_espeak_data()))
    quiet = logging.Logger("espeak", logging.ERROR)  # it warns of every loan word
    try:
        return EspeakBackend(voice, with_stress=True, language_switch="keep-flags", logger=quiet)
    except RuntimeError as error:
        raise OptsegError(
            f"espeak, which guesses sounds from spelling, did not start: {error}."
        ) from error
