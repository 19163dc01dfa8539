"""Which language some words are in. Names and nonwords are in none."""

import unicodedata
from collections import Counter
from collections.abc import Sequence

import numpy as np
import regex

from optseg.languages.intruders import common_words
from optseg.languages.norms import wordfreq_key
from optseg.languages.table import LANGUAGES

MOST_WORDS = 400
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


def language_of(texts: Sequence[str], unlike: Sequence[float] | None = None) -> str | None:
    """The code of the language that has far more of these words than chance would give it.

    `unlike` are the Zipf values of `sample_of(texts)` in the language that they were taken for.
    Then a word counts for another language only if it is ten times as frequent there.
    """
    if not (words := sample_of(texts)):
        return None
    own = np.zeros(len(words)) if unlike is None else np.nan_to_num(np.array(unlike, float))
    best, most, script = None, np.log(100 * len(LANGUAGES)), scripts_of(words)[0]
    for code, row in LANGUAGES.items():
        if script not in row.get("scripts", ["Latin"]):
            continue
        common, keys = common_words(code), [wordfreq_key(word, code) for word in words]
        zipf = np.array([common.get(key, 0) for key in keys])
        hits, against = zipf >= np.maximum(3, own + 1), (own >= 3) & (own > zipf + 0.5)
        if hits.sum() < max(3, 2 * against.sum(), len(words) / 4):
            continue
        chances = [_chance(key, common) for key, hit in zip(keys, hits, strict=True) if hit]
        # The log odds that half of the words are this language's, against none.
        if (evidence := len(words) * np.log(0.5) - np.log(chances).sum()) > most:
            best, most = code, evidence
    return best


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
