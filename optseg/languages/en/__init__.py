"""American English. The pole words are model-labelled."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import cache, partial

import pandas as pd
import regex

from optseg.languages import names
from optseg.languages.en import published, scraps, screens, spelling
from optseg.languages.en.families import head_of
from optseg.languages.en.published import pronunciations, subtlex_us, warriner
from optseg.languages.language import OF_SENTENCES, OF_SPELLING, Dictionary, Language, WordPool
from optseg.languages.norms import (
    LOG_COUNT,
    LOG_FILMS,
    ZIPF,
    Norm,
    downloaded,
    look_up,
    wordfreq_zipf,
)
from optseg.languages.offensive import offensive_in
from optseg.phonology import counts
from optseg.phonology.english import AS_CMUDICT, from_arpabet
from optseg.phonology.ipa import VOWELS, Word, with_diphthongs


class English(Language):
    def zipf(self) -> pd.Series:
        return subtlex_us()["Zipf-value"]

    def by_frequency(self) -> pd.Index:
        # CMUdict leaves out the typing errors in subtitles.
        table = subtlex_us()
        known = table[table.index.isin(pronunciations().index) & (table["pos"] != "name")]
        return known.sort_values("Lg10WF", ascending=False, kind="stable").index

    def pool(self) -> WordPool:
        # Rare words that fewer people know are often called nonwords in a speeded task.
        limits = ["pos=noun,verb", "lg10wf=1.5..5.5", "phonemes=2..15", "prevalence=0.98.."]
        limits += [f"{name}=no" for name in ("inflected", "homograph", "name_like", "sensitive")]
        screened = "contraction, auxiliary, abbreviation, profanity or slur"
        return WordPool("SUBTLEX-US", pd.Series(subtlex_us().index, dtype=object), screened, limits)

    def native_words(self) -> Iterable[str]:
        table = screens.table()
        is_plain = (table[["inflected", "name_like"]] == "no").all(axis=1)
        plain = set(table.index[is_plain & (table["prevalence"] >= 0.8)].tolist())
        return [word for word in self.lexicon if word in plain]

    def other_words(self) -> list[str]:
        return _other_words()

    def strays(self) -> frozenset[str]:
        zipf = wordfreq_zipf("en")
        rare = {word for word in zipf.index[zipf < 2].tolist() if 3 < len(word) < 7}
        listed = [*self.zipf().index, *names.us_census()["name"], *self.other_words()]
        return frozenset(rare - set(re.sub("['-]", "", "\n".join(listed).lower()).splitlines()))

    def is_scrap(self, word: str) -> bool:
        is_short = len(word) < 3 and word not in scraps.TWO_LETTER_WORDS
        return is_short or word in scraps.SCRAPS

    def estimate_syllables(self, word: str) -> int:
        return spelling.estimate_syllables(word)

    def count_syllables(self, sounds: Word) -> int:
        # Its transcriptions leave diphthongs unmarked.
        return sum(counts.syllables(part) > 0 for part in with_diphthongs(sounds))

    @property
    def families_need_all(self) -> bool:
        return False

    def families(self, words: Sequence[str]) -> list[str]:
        return list(map(head_of, words))

    def respelled(self, stem: str, ending: str) -> Iterable[str]:
        if ending[0] in "eiy":
            yield stem + "e"
        if stem[-1] in "iv":
            yield from (stem[:-1] + last for last in ("y", "f", "fe"))

    def as_listed(self, text: str) -> str:
        return regex.sub(r"\p{M}", "", unicodedata.normalize("NFD", text))  # "cafe" and "naive"

    def rated_forms(self, tokens: list[str]) -> list[str]:
        words, rated = [t.removesuffix("'s") for t in tokens], set(warriner().index.str.lower())
        parts = look_up(subtlex_us()["pos"], words)
        return [_rated_form(word, rated, pos) for word, pos in zip(words, parts, strict=True)]


@cache
def _other_words() -> list[str]:
    from simplemma.strategies import DefaultDictionaryFactory

    normed = [*pronunciations().index, *warriner().index, *published.prevalence().index]
    return [*normed, *DefaultDictionaryFactory().get_dictionary("en")]


def _rated_form(word: str, rated: set[str], pos: object) -> str:
    """Warriner's norms hold base forms, so a noun or verb may shed a regular ending."""
    if word in scraps.AUXILIARIES or word in scraps.PIECES - {"won"}:
        return ""
    if word in rated or pos not in ("noun", "verb"):
        return word
    bases = (re.sub(ending, base, word) for ending, base in spelling.INFLECTIONS)
    return next((base for base in bases if len(base) > 1 and base in rated), word)


def _download(name: str, unit: str, column: str) -> Norm:
    return Norm(name, unit, (name,), partial(downloaded, name), column)


def _screen(name: str, meaning: str) -> Norm:
    return Norm(name, f"yes or no: {meaning}", _US, screens.table, name, True)


_US, _AFFECT = ("subtlex-us",), ("warriner",)
_FEATURES: list[Norm | str] = [
    Norm("frequency", ZIPF, _US, subtlex_us, "Zipf-value"),
    Norm("lg10wf", LOG_COUNT, _US, subtlex_us, "Lg10WF"),
    Norm("contextual_diversity", LOG_FILMS, _US, subtlex_us, "Lg10CD"),
    Norm("pos", "dominant part of speech", (*_US, "subtlex-pos"), subtlex_us, "pos", True),
    *("phonemes", "syllables", *OF_SPELLING, "pld20", "ipa"),
    Norm("valence", "1 unhappy to 9 happy", _AFFECT, warriner, "V.Mean.Sum"),
    Norm("arousal", "1 calm to 9 excited", _AFFECT, warriner, "A.Mean.Sum"),
    Norm("dominance", "1 controlled to 9 in control", _AFFECT, warriner, "D.Mean.Sum"),
    _download("concreteness", "1 abstract to 5 concrete", "Conc.M"),
    _download("aoa", "age of acquisition in years", "Rating.Mean"),
    *(
        Norm(name, unit, ("glasgow",), published.glasgow, column)
        for name, (column, unit) in published.GLASGOW.items()
    ),
    Norm("prevalence", "share of people who know it", ("prevalence",), screens.table, "prevalence"),
    _screen("inflected", "a form of another word"),
    _screen("homograph", "two pronunciations"),
    _screen("name_like", "a name, or mostly capitalised"),
    _screen("sensitive", "insulting, sexual or coarse"),
    *("wordfreq", "senses", *OF_SENTENCES),
    *("mean_valence", "mean_arousal", "affect_coverage", "pun_probability"),
]
_POLES = {
    "feminine": (
        "feminine female woman women girl lady mother daughter sister",
        "masculine male man men boy gentleman father son brother",
    ),
    "good": (
        "good kind pleasant positive virtuous excellent wonderful nice",
        "bad cruel unpleasant negative evil terrible awful nasty",
    ),
    "trustworthy": (
        "trustworthy reliable honest sincere loyal dependable faithful",
        "untrustworthy unreliable dishonest deceitful disloyal treacherous shady",
    ),
    "smart": (
        "smart intelligent clever wise brilliant bright genius",
        "stupid dumb foolish ignorant silly dim idiot",
    ),
}
PACK = English(
    "en",
    "English",
    features=_FEATURES,
    frequency="frequency",
    frequency_source="subtlex-us",
    unseen_zipf=1.29,  # that of a count of zero (van Heuven et al., 2014)
    language_model="distilbert/distilgpt2",
    offensive=offensive_in("en"),
    first_names=names.us_census,
    names_source="the 1990 US Census",
    poles=_POLES,
    dictionary=Dictionary(
        "cmudict", pronunciations, from_arpabet, published.syllables, published.one_letter_each
    ),
    voice="en-us",  # as in CMUdict
    espeak_rules=AS_CMUDICT,
    # Readers weaken vowels after the first syllable, and may or may not voice a last s.
    mergers=[(f"([{VOWELS}][^{VOWELS}]+)[ɪæɛɑ]", r"\1ə"), ("z$", "s")],
    prefixes="un re dis mis pre".split(),
    endings="s es ed ing er ers est ly y ness ings".split(),
)
