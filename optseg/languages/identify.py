"""Which language some words are in. Names and nonwords are in none."""

import unicodedata
from collections import Counter
from collections.abc import Sequence

import numpy as np
import regex

from optseg.languages.intruders import common_words
from optseg.languages.language import Language
from optseg.languages.norms import look_up, wordfreq_key
from optseg.languages.table import LANGUAGES

MOST_WORDS = 400
COMMON_ZIPF = 3  # `common_words` has the words from this value up
_RARE_ZIPF = 1.5  # stands for the value of any other word
_KINDS = ("aeiou", "bdfgklmnprstv", "аеиоу", "бвгдклмнпрст")
_WORD = regex.compile(r"\p{L}[\p{L}\p{M}]*")


def sample_of(texts: Sequence[str]) -> list[str]:
    """Their different words, spread over the whole list."""
    spread = texts[:: max(1, len(texts) // MOST_WORDS)]
    return list(dict.fromkeys(_WORD.findall(" ".join(spread))))[: 2 * MOST_WORDS]


def script_of(word: str) -> str:
    name = unicodedata.name(word[0], "?").replace("-", " ").split()[0].title()
    return {"Cjk": "Han", "Ideographic": "Han"}.get(name, name)


def scripts_of(texts: Sequence[str]) -> list[str]:
    """Those that a twentieth of the words start in, the commonest first."""
    found = Counter(map(script_of, sample_of(texts)))
    return [script for script, count in found.most_common() if 20 * count >= found.total()]


def language_of(
    texts: Sequence[str], expected: Language | None = None, are_words: bool = False
) -> str | None:
    """Return the code of the language that these texts are clearly in, or else None.

    If a language is `expected`, another is returned only if many of the words are ten times as
    frequent there. Short nonwords are often words of some language by chance, so less evidence
    is needed if the texts are known to be words (`are_words`).
    """
    if not (words := sample_of(texts)) or (code := _likeliest_language(words)) is None:
        return None
    if expected is not None and expected.code == code:
        return code
    common, keys = common_words(code), [wordfreq_key(word, code) for word in words]
    zipf = np.array([common.get(key, 0) for key in keys])
    as_expected = np.zeros(len(words)) if expected is None else zipf_values(words, expected)
    hits = zipf >= np.maximum(COMMON_ZIPF, as_expected + 1)
    against = (as_expected >= COMMON_ZIPF) & (as_expected > zipf + 0.5)
    if hits.sum() < max(3, 2 * against.sum(), len(words) / 4):
        return None
    if are_words and hits.mean() >= 2 / 3:
        return code
    chances = [_chance(key, common) for key, hit in zip(keys, hits, strict=True) if hit]
    # The log odds that half of the words are this language's, against none.
    evidence = len(words) * np.log(0.5) - np.log(chances).sum()
    return code if evidence > np.log(100 * len(LANGUAGES)) else None


def zipf_values(words: Sequence[str], language: Language) -> np.ndarray:
    """Return each word's Zipf value in the language, with 0 for one that it lacks."""
    keys = [wordfreq_key(word, language.code) for word in words]
    return np.nan_to_num(look_up(language.zipf(), keys).to_numpy(float))


def _likeliest_language(words: Sequence[str]) -> str | None:
    """Return the language of their script in which the words are most frequent.

    Every corpus holds some English, so it is not enough that a language has the words.
    """
    script, totals = scripts_of(words)[0], {}
    for code, row in LANGUAGES.items():
        if script in row.get("scripts", ["Latin"]):
            common = common_words(code)
            totals[code] = sum(common.get(wordfreq_key(word, code), _RARE_ZIPF) for word in words)
    return max(totals, key=totals.__getitem__, default=None)


def _chance(word: str, common: dict[str, float]) -> float:
    """That a string like this one is as frequent a word. A third of all strings like "bala" are
    words of Indonesian, and hardly any like "ventana" are Spanish."""
    like = [
        word[:at] + other + word[at + 1 :]
        for at, letter in enumerate(word)
        for other in next((kind for kind in _KINDS if letter in kind), letter)
    ]
    found = sum(common.get(other, 0) >= common[word] - 0.5 for other in set(like))
    return found / max(len(set(like)), 2 * found, 4 ** min(len(word), 3) // 4)
