"""Which language and script some words are in. Names and nonwords are in no language."""

import unicodedata
from collections import Counter
from collections.abc import Sequence
from itertools import compress

import numpy as np
import regex

from optseg.languages.foreign_words import common_words
from optseg.languages.language import Language
from optseg.languages.table import LANGUAGES
from optseg.languages.word_lookup import look_up
from optseg.languages.wordfreq_lists import wordfreq_key

SAMPLE_TEXTS = 400
MAX_SAMPLE_WORDS = 800
COMMON_ZIPF = 3  # `common_words` has the words from this value up.
_RARE_ZIPF = 1.5  # This stands for the value of any other word.
_VOWEL_AND_CONSONANT_SETS = ("aeiou", "bdfgklmnprstv", "аеиоу", "бвгдклмнпрст")
_WORD = regex.compile(r"\p{L}[\p{L}\p{M}]*")


def sample_words(texts: Sequence[str]) -> list[str]:
    """Return up to 800 different words from texts that are spread evenly over the whole list."""
    step = max(1, len(texts) // SAMPLE_TEXTS)
    words = _WORD.findall(" ".join(texts[::step]))
    return list(dict.fromkeys(words))[:MAX_SAMPLE_WORDS]


def script_of(word: str) -> str:
    """Return the script of a word's first character, such as "Latin", "Cyrillic" or "Han"."""
    name = unicodedata.name(word[0], "?").replace("-", " ").split()[0].title()
    return "Han" if name in ("Cjk", "Ideographic") else name


def scripts_of(texts: Sequence[str]) -> list[str]:
    """Return the scripts in which at least a twentieth of the words start, the commonest first."""
    counts = Counter(map(script_of, sample_words(texts)))
    return [script for script, count in counts.most_common() if 20 * count >= counts.total()]


def identify_language(
    texts: Sequence[str], expected: Language | None = None, are_words: bool = False
) -> str | None:
    """Return the code of the language that these texts are clearly in, or else None.

    If a language is `expected`, another is returned only if many of the words are ten times as
    frequent there. Short nonwords are often words of some language by chance, so less evidence
    is needed if the texts are known to be words (`are_words`).
    """
    words = sample_words(texts)
    code = _likeliest_language(words) if words else None
    if code is None:
        return None
    if expected is not None and expected.code == code:
        return code
    zipf_of = common_words(code)
    keys = [wordfreq_key(word, code) for word in words]
    zipf = np.array([zipf_of.get(key, 0) for key in keys])
    expected_zipf = np.zeros(len(words)) if expected is None else zipf_values(words, expected)
    speaks_for = zipf >= np.maximum(COMMON_ZIPF, expected_zipf + 1)
    speaks_against = (expected_zipf >= COMMON_ZIPF) & (expected_zipf > zipf + 0.5)
    if speaks_for.sum() < max(3, 2 * speaks_against.sum(), len(words) / 4):
        return None
    if are_words and speaks_for.mean() >= 2 / 3:
        return code
    chances = [_chance_of_being_a_word(key, zipf_of) for key in compress(keys, speaks_for)]
    # These are the log odds that half of the words are this language's, against none.
    log_odds = len(words) * np.log(0.5) - np.log(chances).sum()
    return code if log_odds > np.log(100 * len(LANGUAGES)) else None


def zipf_values(words: Sequence[str], language: Language) -> np.ndarray:
    """Return each word's Zipf value in the language, with 0 for one that it lacks."""
    keys = [wordfreq_key(word, language.code) for word in words]
    return np.nan_to_num(look_up(language.zipf(), keys).to_numpy(float))


def _likeliest_language(words: Sequence[str]) -> str | None:
    """Return the code of the language in which the words are most frequent.

    Only languages with the words' script count, and if there is none the result is None. Every
    corpus holds some English, so it is not enough that a language has the words.
    """
    script = scripts_of(words)[0]
    total_zipf = {}
    for code, row in LANGUAGES.items():
        if script in row.get("scripts", ["Latin"]):
            zipf_of = common_words(code)
            keys = (wordfreq_key(word, code) for word in words)
            total_zipf[code] = sum(zipf_of.get(key, _RARE_ZIPF) for key in keys)
    return max(total_zipf, key=total_zipf.__getitem__, default=None)


def _chance_of_being_a_word(word: str, zipf_of: dict[str, float]) -> float:
    """Estimate the chance that a string like this word is about as frequent a word, at most 0.5.

    Similar strings have one vowel or one consonant changed. A third of all strings like "bala" are
    words of Indonesian, and hardly any like "ventana" are Spanish.
    """
    similar: set[str] = set()
    for position, letter in enumerate(word):
        substitutes = next((s for s in _VOWEL_AND_CONSONANT_SETS if letter in s), letter)
        similar.update(word[:position] + new + word[position + 1 :] for new in substitutes)
    n_frequent = sum(zipf_of.get(string, 0) >= zipf_of[word] - 0.5 for string in similar)
    min_strings = 4 ** min(len(word), 3) // 4
    return n_frequent / max(len(similar), 2 * n_frequent, min_strings)
