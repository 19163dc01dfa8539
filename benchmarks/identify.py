"""How often the language of a table of items is guessed rightly, wrongly or not at all.

python benchmarks/identify.py

Words are drawn from wordfreq's lists, among those that simplemma has as base forms. English is
expected, as in every step. Where a language is given, it is the words' own, or Dutch for English
words. The nonwords are simulated: each joins halves of two words.
"""

import random
from collections import Counter

from common import show
from simplemma.strategies import DefaultDictionaryFactory

from optseg.languages import identify, language_pack
from optseg.languages.table import fields_of
from optseg.languages.wordfreq_lists import wordfreq_zipf

CODES = "en es fr de nl it pt sv da nb id tr cs ro ca ru uk bg el".split()
BANDS = {"everyday": (4, 6), "mixed": (2.8, 6)}
SIZES, SAMPLES = (5, 10, 40), 10


def base_forms(code: str) -> dict[str, float]:
    forms = DefaultDictionaryFactory(cache_max_size=0).get_dictionary(fields_of(code)["lemmas"])
    zipf = wordfreq_zipf(code)
    return {
        word: value
        for word, value in zipf[zipf >= 2.8].items()
        if len(word) > 2 and (forms.get(word) or forms.get(word.title(), "")).lower() == word
    }


def nonwords(words: list[str], count: int, code: str, rng: random.Random) -> list[str]:
    made: list[str] = []
    while len(made) < count:
        first, second = rng.sample(words, 2)
        joined = first[: len(first) // 2] + second[len(second) // 2 :]
        if joined not in wordfreq_zipf(code).index:
            made.append(joined)
    return made


def guess(texts: list[str], are_words: bool, expected: str = "en") -> str:
    return identify.identify_language(texts, language_pack(expected), are_words) or expected


def outcomes(code: str, rng: random.Random) -> list[tuple[str, int, str, str]]:
    """Return each sample's content and size, the language expected, and the one guessed."""
    known, found = base_forms(code), []
    for low, high in BANDS.values():
        words = [word for word, value in known.items() if low <= value <= high]
        for size in SIZES * SAMPLES * (5 if code == "en" else 1):
            real, made = rng.sample(words, size), nonwords(words, size, code, rng)
            given = "nl" if code == "en" else code
            found += [
                ("marked as words", size, "en", guess(real, True)),
                ("words, not marked", size, "en", guess(real, False)),
                ("with as many nonwords", size, "en", guess(real + made, False)),
                ("nonwords alone", size, "en", guess(made, False)),
                ("words, with a language given", size, given, guess(real, True, given)),
            ]
    return found


def main() -> None:
    rng, counts = random.Random(3), {}
    for code in CODES:
        for content, size, expected, guessed in outcomes(code, rng):
            outcome = "right" if guessed == code else "kept" if guessed == expected else "wrong"
            key = ("English" if code == "en" else "others", content, size)
            counts.setdefault(key, Counter(right=0, wrong=0))[outcome] += 1
    rows = [
        dict(zip(("language", "items", "words"), key, strict=True))
        | {"samples": count.total(), "right": count["right"], "wrong": count["wrong"]}
        for key, count in sorted(counts.items())
    ]
    show("Guessed languages", rows)


if __name__ == "__main__":
    main()
