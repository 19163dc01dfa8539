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
    # How often a made-up string of that length is a common word of any one language.
    by_chance = np.array([{1: 1, 2: 1, 3: 0.5, 4: 0.25, 5: 0.06}.get(len(w), 0.01) for w in words])
    best, most, script = None, np.log(100 * len(LANGUAGES)), scripts_of(words)[0]
    for code, row in LANGUAGES.items():
        if script not in row.get("scripts", ["Latin"]):
            continue
        common = common_words(code)
        zipf = np.array([common.get(wordfreq_key(word, code), 0) for word in words])
        hits, against = zipf >= np.maximum(3, own + 1), (own >= 3) & (own > zipf + 0.5)
        chance = np.minimum(0.5, by_chance * 10 ** (-0.5 * np.maximum(0, zipf - 3)))
        # The log odds that half of the words are this language's, against none.
        evidence = np.log(
            np.where(hits, 0.5 / chance, 0.5 / (1 - np.minimum(0.5, by_chance)))
        ).sum()
        if evidence > most and hits.sum() >= max(3, 2 * against.sum(), len(words) / 4):
            best, most = code, evidence
    return best
