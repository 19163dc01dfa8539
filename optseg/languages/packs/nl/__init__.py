"""Dutch. The lists of words are model-labelled, and the rules model-written."""

import re
import unicodedata
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd
import tomli

from optseg.core.errors import OptsegError
from optseg.files import resources
from optseg.languages import names
from optseg.languages.language import DEFAULT_FEATURES
from optseg.languages.lemmatised import Entry, LemmatisedLanguage
from optseg.languages.norms import (
    LOG_COUNT_UNIT,
    LOG_FILMS_UNIT,
    ZIPF_UNIT,
    Norm,
    load_downloaded_norms,
)
from optseg.languages.offensive import read_offensive_words
from optseg.languages.packs.nl.base_forms import BaseFormChooser, stems_without_en
from optseg.languages.table import fields_of
from optseg.phonology.espeak import ESPEAK_TO_IPA_RULES, Rules

_WORD_LISTS = tomli.loads(Path(__file__).with_name("words.toml").read_text("utf-8"))
_ORDINARY_WORDS = frozenset(_WORD_LISTS["ordinary"].split())  # which the rules would leave out
_BASE_OF_LISTED_FORM = dict(pair.split(">") for pair in _WORD_LISTS["forms"].split())
_AFFIX = re.compile(
    "^(?:on(?!der|t)|her)(?=.{4})|(?<=.{4})(?:er|ster|aar|e?loos|schap|achtig|zaam|vol|e?nis|erij)$"
)
_NOUN_OR_ADJECTIVE_ENDING = "...(?:heid|ing|tie|teit|isme|schap|nis|baar|loos|zaam)$"
_ESPEAK_RULES: Rules = (
    # These rewrite espeak's own symbols as dictionaries of Dutch write them.
    ("ɾ", "r"),
    ("ɵ", "ʏ"),
    ("ɪː", "eː"),
    ("ɔː", "oː"),
    ("ɛɪ", "ɛi"),
    ("ʌʊ|ɔ w", "ɑu"),
    ("eʊ", "eːu"),
    ("yʊ", "yu"),
    ("tʲ", "t j"),
    ("ɲ", "n j"),
    ("([td])([ʃʒ])", r"\1 \2"),
    # The diphthongs of haai, mooi, groei and nieuw.
    ("(aː|oː|u) j", r"\1i"),
    ("([iy]) w", r"\1u"),
    # A consonant is never long, even where two parts of a word meet.
    (r"\b([ptkfsmnlr]) \1\b", r"\1"),
    ("f v", "f"),
    ("n t s(?= ˌ?i$)", "n s"),
    ("d(?= [sh])", "t"),  # the first part of doodslag ends as dood does
    *ESPEAK_TO_IPA_RULES,
)

_SYLLABLE_NUCLEUS = re.compile(
    r"[aeiouë]?ij|eau|aai|ooi|oei|eeu|ieu(?!m)|aa|[eë]e|oo|uu|[iï]e|oe|eu|ui|[eë]i|ou|au"
    r"|(?<=[^aeiou])(?:ai|oi)|[aeo]y(?![aeiou])|ea(?=[dkms])|oa(?=[cdt])"
    r"|(?<![aeiou])y(?![aeiou])|[aeiouäëïöü]"
)
_ENDINGS = "s e en n t d te de ten den end ende er ere st ste je tje pje etje jes tjes ing"
_POLES = {
    "feminine": (
        "vrouwelijk vrouw vrouwen meisje dame moeder dochter zus",
        "mannelijk man mannen jongen heer vader zoon broer",
    ),
    "good": (
        "goed aardig prettig positief deugdzaam uitstekend prachtig fijn",
        "slecht wreed akelig negatief kwaadaardig vreselijk afschuwelijk gemeen",
    ),
    "trustworthy": (
        "betrouwbaar eerlijk oprecht loyaal trouw integer geloofwaardig",
        "onbetrouwbaar oneerlijk vals verraderlijk ontrouw corrupt bedrieglijk",
    ),
    "smart": (
        "slim intelligent verstandig wijs briljant schrander geniaal",
        "dom stom dwaas onwetend onnozel stompzinnig idioot",
    ),
}
_PART_OF_SPEECH_OF_TAG = {
    "N": "noun", "WW": "verb", "ADJ": "adjective", "BW": "adverb", "VNW": "pronoun",
    "VZ": "preposition", "VG": "conjunction", "LID": "article", "TW": "number",
    "TSW": "interjection", "SPEC": "special", "LET": "punctuation",
}  # fmt: skip
_SUBTLEX = ("subtlex-nl",)


def _subtlex_nl() -> pd.DataFrame:
    """Return SUBTLEX-NL by word, with `lg10wf`, `zipf`, `lg10cd` and `pos`, after any download."""
    try:
        table = load_downloaded_norms("subtlex-nl")
    except OptsegError as error:
        hint = 'The feature "wordfreq" gives Dutch frequencies with no download.'
        raise OptsegError(f"{error}\n{hint}") from error
    lg10wf = np.log10(table["FREQcount"] + 1)
    tags = table["dominant.pos"].astype(object)
    return table.assign(
        lg10wf=lg10wf,
        # Millions of tokens plus millions of types, as in van Heuven et al. (2014).
        zipf=lg10wf - np.log10(43.8 + 0.44) + 3,
        lg10cd=np.log10(table["CDcount"] + 1),
        pos=tags.map(lambda tag: _PART_OF_SPEECH_OF_TAG.get(tag, tag or None)),
    )


class Dutch(LemmatisedLanguage):
    """Dutch, with simplemma's base forms corrected, and SUBTLEX-NL if it has been downloaded."""

    @cached_property
    def _base_form_chooser(self) -> BaseFormChooser:
        """Return the object that corrects simplemma's base forms by their frequencies."""
        return BaseFormChooser(self.base_of_form, self.zipf().to_dict())

    def entry(self, token: str) -> Entry | None:
        """Return a token with its likeliest base form, or None if it is unknown."""
        if token in _ORDINARY_WORDS:
            return Entry(token, token)
        if token in _BASE_OF_LISTED_FORM:
            return Entry(token, _BASE_OF_LISTED_FORM[token])
        entry = super().entry(token)
        if entry is None or self.is_name(entry):
            return entry
        return Entry(token, self._base_form_chooser.base_of(token))

    def content_words(self) -> pd.DataFrame:
        """Return the rows for nouns, verbs and adjectives, with those that only a suffix shows."""
        table = self.vocabulary
        is_content = table.index.isin([*super().content_words().index, *_ORDINARY_WORDS])
        # These are nouns and adjectives by their endings, whether or not they have other forms.
        is_derived = (
            table.index.str.contains(_NOUN_OR_ADJECTIVE_ENDING)
            & ~table["name"]
            & ~table["foreign"]
            & ~table.index.isin(self.not_stimuli.split())
        )
        return table[is_content | is_derived]

    def available_features(self) -> list[Norm | str]:
        """Return the Dutch features, with `frequency` from SUBTLEX-NL if that has been downloaded.

        With no download, `frequency` is wordfreq's, as in the other languages.
        """
        features = super().available_features()
        if resources.downloaded_file("subtlex-nl"):
            return [Norm("frequency", ZIPF_UNIT, _SUBTLEX, _subtlex_nl, "zipf"), *features]
        return features

    def notes_on(self, feature: str) -> list[str]:
        """Return a note that `frequency` is wordfreq's, if SUBTLEX-NL has not been downloaded."""
        if feature != "frequency" or resources.downloaded_file("subtlex-nl"):
            return []
        return [
            "Dutch frequency is wordfreq's, because SUBTLEX-NL is not on this computer. To use "
            "that instead, run `optseg data fetch subtlex-nl` first."
        ]

    def estimate_syllables(self, word: str) -> int:
        """Estimate a Dutch word's number of syllables from its spelling."""
        # A diaeresis starts a new syllable, and other accents do not.
        unaccented = re.sub("[\u0300-\u0302]", "", unicodedata.normalize("NFD", word.lower()))
        spoken = unicodedata.normalize("NFC", unaccented).replace("qu", "kw")
        return len(_SYLLABLE_NUCLEUS.findall(spoken))

    def parent_of(self, word: str) -> str:
        """Return the common word from which an affix derives this one, or else the word itself.

        Snowball takes off no prefix, and misses the suffixes of werker and werkloos.
        """
        rest = _AFFIX.sub("", word, count=1)
        if rest == word or len(rest) < 3:
            return word
        parents = (rest + "en", rest, *stems_without_en(rest + "en"))
        return next((parent for parent in parents if self.zipf().get(parent, 0) >= 3.3), word)

    def possible_bases(self, stem: str, ending: str) -> Iterable[str]:
        """Yield words that could become `stem` before an ending, and infinitives with that stem."""
        voiceless = stem[:-1] + {"v": "f", "z": "s"}.get(stem[-1], stem[-1])
        yield voiceless  # huiz: huis
        yield voiceless[:-1] + voiceless[-2:]  # bom: boom
        yield stem + "en"  # werk: werken
        yield stem + stem[-1] + "en"  # zit: zitten
        yield re.sub(r"([aeou])\1(.)$", r"\1\2en", stem)  # loop: lopen


PACK = Dutch(
    **fields_of("nl"),
    features=[
        *DEFAULT_FEATURES,
        Norm("lg10wf", LOG_COUNT_UNIT, _SUBTLEX, _subtlex_nl, "lg10wf"),
        Norm("contextual_diversity", LOG_FILMS_UNIT, _SUBTLEX, _subtlex_nl, "lg10cd"),
        Norm("pos", "dominant part of speech", _SUBTLEX, _subtlex_nl, "pos", categorical=True),
    ],
    offensive=read_offensive_words("nl"),
    not_stimuli=_WORD_LISTS["not_stimuli"],
    homographs=_WORD_LISTS["homographs"],
    espeak_rules=_ESPEAK_RULES,
    first_names=names.dutch_first_names,
    names_source="Faker's Dutch list",
    poles=_POLES,
    vowel_pairs=["ij"],
    prefixes="ge be ver ont her on".split(),
    endings=_ENDINGS.split(),
    has_circumfixes=True,  # participles
)
