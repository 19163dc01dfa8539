"""American English. The pole words are model-labelled."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import cache, partial

import pandas as pd
import regex

from optseg.core.slow_imports import simplemma_strategies
from optseg.languages import names
from optseg.languages.families import FamilyRules
from optseg.languages.language import SPELLING_FEATURES, Language, PronouncingDictionary, WordPool
from optseg.languages.norms import (
    LOG_COUNT_UNIT,
    LOG_FILMS_UNIT,
    ZIPF_UNIT,
    Norm,
    load_downloaded_norms,
)
from optseg.languages.offensive import read_offensive_words
from optseg.languages.packs.en import excluded_entries, published, screens, spelling
from optseg.languages.packs.en.derivation import root_word
from optseg.languages.packs.en.published import pronunciations, subtlex_us, warriner
from optseg.languages.table import SENTENCE_FEATURES
from optseg.languages.word_lookup import look_up
from optseg.languages.wordfreq_lists import wordfreq_zipf
from optseg.phonology import counts
from optseg.phonology.english import ESPEAK_TO_CMUDICT_RULES, from_arpabet
from optseg.phonology.ipa import VOWELS, Word, with_diphthongs


class English(Language):
    """American English, whose words and counts are those of SUBTLEX-US."""

    def zipf(self) -> pd.Series:
        """Return the Zipf value of every word in SUBTLEX-US, indexed by word."""
        return subtlex_us()["Zipf-value"]

    def words_by_frequency(self) -> pd.Index:
        """Return the words of SUBTLEX-US that CMUdict has, without names, the commonest first."""
        # CMUdict leaves out the typing errors in subtitles.
        table = subtlex_us()
        words = table[table.index.isin(pronunciations().index) & (table["pos"] != "name")]
        return words.sort_values("Lg10WF", ascending=False, kind="stable").index

    def pool(self) -> WordPool:
        """Return SUBTLEX-US as the pool, limited by default to well-known plain nouns and verbs."""
        # Rare words that fewer people know are often called nonwords in a speeded task.
        limits = ["pos=noun,verb", "lg10wf=1.5..5.5", "phonemes=2..15", "prevalence=0.98.."]
        limits += [f"{name}=no" for name in ("inflected", "homograph", "name_like", "sensitive")]
        words = pd.Series(subtlex_us().index, dtype=object)
        unsuitable = "contraction, auxiliary, abbreviation, profanity or slur"
        return WordPool("SUBTLEX-US", words, unsuitable, limits)

    def native_words(self) -> Iterable[str]:
        """Return the words that nonwords imitate: those well known, uninflected and not names."""
        table = screens.screening_table()
        is_plain = (table[["inflected", "name_like"]] == "no").all(axis=1)
        is_well_known = table["prevalence"] >= published.MIN_KNOWN_PREVALENCE
        suitable = set(table.index[is_plain & is_well_known].tolist())
        return [word for word in self.lexicon if word in suitable]

    def dictionary_words(self) -> list[str]:
        """Return the words of CMUdict, Warriner's norms, the prevalence norms and simplemma."""
        return _dictionary_words()

    def web_only_spellings(self) -> frozenset[str]:
        """Return wordfreq's rarest spellings of 4 to 6 letters that no other source has."""
        zipf = wordfreq_zipf("en")
        rare = {word for word in zipf.index[zipf < 2].tolist() if 4 <= len(word) <= 6}
        attested = [*self.zipf().index, *names.us_first_names()["name"], *self.dictionary_words()]
        without_punctuation = re.sub("['-]", "", "\n".join(attested).lower()).splitlines()
        return frozenset(rare - set(without_punctuation))

    def is_fragment(self, word: str) -> bool:
        """Return whether an entry is listed as no use, or is too short to be a proper word."""
        is_too_short = len(word) < 3 and word not in excluded_entries.TWO_LETTER_WORDS
        return is_too_short or word in excluded_entries.EXCLUDED_ENTRIES

    def estimate_syllables(self, word: str) -> int:
        """Estimate an English word's number of syllables from its spelling."""
        return spelling.estimate_syllables(word)

    def count_syllables(self, sounds: Word) -> int:
        """Count the syllables in an English word's IPA sounds, whose diphthongs are unmarked."""
        return sum(counts.count_syllables(phoneme) > 0 for phoneme in with_diphthongs(sounds))

    @property
    def families_depend_on_word_list(self) -> bool:
        """Return False: an English word's family follows from that word alone."""
        return False

    def family_rules(self, words: Sequence[str]) -> FamilyRules:
        """Return rules that file each lower-case word under the word that it goes back to."""
        return FamilyRules([(root_word(word),) for word in words])

    def possible_bases(self, stem: str, ending: str) -> Iterable[str]:
        """Yield words that could become `stem` before `ending`: bake (bak-ing), wife (wiv-es)."""
        if ending[0] in "eiy":
            yield stem + "e"
        if stem[-1] in "iv":
            yield from (stem[:-1] + last_letters for last_letters in ("y", "f", "fe"))

    def spell_as_in_norms(self, text: str) -> str:
        """Return the text without accents, since the norms have "cafe" and "naive"."""
        return regex.sub(r"\p{M}", "", unicodedata.normalize("NFD", text))

    def forms_for_affect_norms(self, tokens: list[str]) -> list[str]:
        """Return, for each word of running text, the form to look up in Warriner's norms."""
        words = [token.removesuffix("'s") for token in tokens]
        rated_words = set(warriner().index.str.lower())
        parts_of_speech = look_up(subtlex_us()["pos"], words)
        return [
            _rated_form(word, rated_words, part_of_speech)
            for word, part_of_speech in zip(words, parts_of_speech, strict=True)
        ]


@cache
def _dictionary_words() -> list[str]:
    """Return the words of CMUdict, Warriner's norms, the prevalence norms and simplemma."""
    from_norms = [*pronunciations().index, *warriner().index, *published.prevalence().index]
    return [*from_norms, *simplemma_strategies.DefaultDictionaryFactory().get_dictionary("en")]


def _rated_form(word: str, rated_words: set[str], part_of_speech: object) -> str:
    """Return the form in which to look a word up, or "" for an auxiliary or part of a contraction.

    Warriner's norms hold base forms, so a noun or verb that they lack may shed a regular ending.
    """
    if word in excluded_entries.AUXILIARIES or word in excluded_entries.CONTRACTION_PARTS - {"won"}:
        return ""
    if word in rated_words or part_of_speech not in ("noun", "verb"):
        return word
    bases = (re.sub(ending, base_ending, word) for ending, base_ending in spelling.INFLECTIONS)
    return next((base for base in bases if len(base) > 1 and base in rated_words), word)


def _downloaded_norm(name: str, unit: str, column: str) -> Norm:
    """Define a feature that is a column of the download with the same name."""
    return Norm(name, unit, (name,), partial(load_downloaded_norms, name), column)


def _screening_norm(name: str, meaning: str) -> Norm:
    """Define a yes-or-no feature that is a column of the screening table."""
    unit = f"yes or no: {meaning}"
    return Norm(name, unit, _SUBTLEX, screens.screening_table, name, categorical=True)


_SUBTLEX = ("subtlex-us",)
_WARRINER = ("warriner",)
_FEATURES: list[Norm | str] = [
    Norm("frequency", ZIPF_UNIT, _SUBTLEX, subtlex_us, "Zipf-value"),
    Norm("lg10wf", LOG_COUNT_UNIT, _SUBTLEX, subtlex_us, "Lg10WF"),
    Norm("contextual_diversity", LOG_FILMS_UNIT, _SUBTLEX, subtlex_us, "Lg10CD"),
    Norm(
        "pos",
        "dominant part of speech",
        (*_SUBTLEX, "subtlex-pos"),
        subtlex_us,
        "pos",
        categorical=True,
    ),
    "phonemes",
    "syllables",
    *SPELLING_FEATURES,
    "pld20",
    "ipa",
    Norm("valence", "1 unhappy to 9 happy", _WARRINER, warriner, "V.Mean.Sum"),
    Norm("arousal", "1 calm to 9 excited", _WARRINER, warriner, "A.Mean.Sum"),
    Norm("dominance", "1 controlled to 9 in control", _WARRINER, warriner, "D.Mean.Sum"),
    _downloaded_norm("concreteness", "1 abstract to 5 concrete", "Conc.M"),
    _downloaded_norm("aoa", "age of acquisition in years", "Rating.Mean"),
    *(
        Norm(name, unit, ("glasgow",), published.glasgow, column)
        for name, (column, unit) in published.GLASGOW_SCALES.items()
    ),
    Norm(
        "prevalence",
        "share of people who know it",
        ("prevalence",),
        screens.screening_table,
        "prevalence",
    ),
    _screening_norm("inflected", "a form of another word"),
    _screening_norm("homograph", "two pronunciations"),
    _screening_norm("name_like", "a name, or mostly capitalised"),
    _screening_norm("sensitive", "insulting, sexual or coarse"),
    "wordfreq",
    "senses",
    *SENTENCE_FEATURES,
    "mean_valence",
    "mean_arousal",
    "affect_coverage",
    "pun_probability",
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
    offensive=read_offensive_words("en"),
    first_names=names.us_first_names,
    names_source="the 1990 US Census",
    poles=_POLES,
    dictionary=PronouncingDictionary(
        "cmudict",
        pronunciations,
        from_arpabet,
        published.count_arpabet_syllables,
        published.one_letter_per_arpabet_symbol,
    ),
    voice="en-us",  # as in CMUdict
    espeak_rules=ESPEAK_TO_CMUDICT_RULES,
    # Readers weaken vowels after the first syllable, and may or may not voice a last s.
    mergers=[(f"([{VOWELS}][^{VOWELS}]+)[ɪæɛɑ]", r"\1ə"), ("z$", "s")],
    prefixes="un re dis mis pre".split(),
    endings="s es ed ing er ers est ly y ness ings".split(),
)
