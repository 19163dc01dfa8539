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
from optseg.languages.language import USUAL
from optseg.languages.lemmatised import Lemmatised
from optseg.languages.nl_bases import BaseForms, stems_of
from optseg.languages.norms import LOG_COUNT, LOG_FILMS, ZIPF, Norm, downloaded
from optseg.languages.offensive import offensive_in
from optseg.languages.table import fields_of
from optseg.phonology.espeak import AS_IPA, Rules

_LABELS = tomli.loads(Path(__file__).with_name("words_nl.toml").read_text("utf-8"))
_ORDINARY = frozenset(_LABELS["ordinary"].split())
_FORMS = dict(pair.split(">") for pair in _LABELS["forms"].split())
_AFFIX = re.compile(
    "^(?:on(?!der|t)|her)(?=.{4})|(?<=.{4})(?:er|ster|aar|e?loos|schap|achtig|zaam|vol|e?nis|erij)$"
)
_DERIVED = "...(?:heid|ing|tie|teit|isme|schap|nis|baar|loos|zaam)$"
_ESPEAK: Rules = (
    # Its own symbols, as dictionaries of Dutch write them.
    *(("ɾ", "r"), ("ɵ", "ʏ"), ("ɪː", "eː"), ("ɔː", "oː"), ("ɛɪ", "ɛi"), ("ʌʊ|ɔ w", "ɑu")),
    *(("eʊ", "eːu"), ("yʊ", "yu"), ("tʲ", "t j"), ("ɲ", "n j"), ("([td])([ʃʒ])", r"\1 \2")),
    # The diphthongs of haai, mooi, groei and nieuw.
    *(("(aː|oː|u) j", r"\1i"), ("([iy]) w", r"\1u")),
    # A consonant is never long, even where two parts of a word meet.
    *((r"\b([ptkfsmnlr]) \1\b", r"\1"), ("f v", "f"), ("n t s(?= ˌ?i$)", "n s")),
    ("d(?= [sh])", "t"),  # the first part of doodslag ends as dood does
    *AS_IPA,
)

_NUCLEUS = re.compile(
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
_POS = {
    "N": "noun", "WW": "verb", "ADJ": "adjective", "BW": "adverb", "VNW": "pronoun",
    "VZ": "preposition", "VG": "conjunction", "LID": "article", "TW": "number",
    "TSW": "interjection", "SPEC": "special", "LET": "punctuation",
}  # fmt: skip


def _subtlex_nl() -> pd.DataFrame:
    try:
        table = downloaded("subtlex-nl")
    except OptsegError as error:
        hint = 'The feature "wordfreq" gives Dutch frequencies with no download.'
        raise OptsegError(f"{error}\n{hint}") from error
    lg10wf = np.log10(table["FREQcount"] + 1)
    return table.assign(
        lg10wf=lg10wf,
        # Millions of tokens plus millions of types, as in van Heuven et al. (2014).
        zipf=lg10wf - np.log10(43.8 + 0.44) + 3,
        lg10cd=np.log10(table["CDcount"] + 1),
        pos=table["dominant.pos"].astype(object).map(lambda tag: _POS.get(tag, tag or None)),
    )


class Dutch(Lemmatised):
    @cached_property
    def _bases(self) -> BaseForms:
        return BaseForms(self.forms, self.zipf().to_dict())

    def entry(self, token: str) -> tuple[str, str] | None:
        if token in _ORDINARY:
            return token, token
        if token in _FORMS:
            return token, _FORMS[token]
        found = super().entry(token)
        return found if not found or self.is_name(*found) else (token, self._bases.of(token))

    def plain_words(self) -> pd.DataFrame:
        table = self.vocabulary
        is_plain = table.index.isin(super().plain_words().index) | table.index.isin(_ORDINARY)
        # These are nouns and adjectives by their endings, whether or not they have other forms.
        is_derived = table.index.str.contains(_DERIVED) & ~table["name"] & ~table["foreign"]
        return table[is_plain | is_derived & ~table.index.isin(self.not_stimuli.split())]

    def offered(self) -> list[Norm | str]:
        # With no download, `frequency` is wordfreq's, as in the other languages.
        subtitles = [Norm("frequency", ZIPF, _NL, _subtlex_nl, "zipf")]
        return [*subtitles * bool(resources.present("subtlex-nl")), *super().offered()]

    def notes_on(self, feature: str) -> list[str]:
        note = (
            "Dutch frequency is wordfreq's, because SUBTLEX-NL is not on this computer. To use "
            "that instead, run `optseg data fetch subtlex-nl` first."
        )
        return [note] * (feature == "frequency" and not resources.present("subtlex-nl"))

    def estimate_syllables(self, word: str) -> int:
        # A diaeresis starts a new syllable, and other accents do not.
        bare = re.sub("[\u0300-\u0302]", "", unicodedata.normalize("NFD", word.lower()))
        return len(_NUCLEUS.findall(unicodedata.normalize("NFC", bare).replace("qu", "kw")))

    def parent_of(self, word: str) -> str:
        """Snowball takes off no prefix, and misses the suffixes of werker and werkloos."""
        if len(rest := _AFFIX.sub("", word, count=1)) < 3 or rest == word:
            return word
        parents = (rest + "en", rest, *stems_of(rest + "en"))
        return next((own for own in parents if self.zipf().get(own, 0) >= 3.3), word)

    def respelled(self, stem: str, ending: str) -> Iterable[str]:
        # boom, bomen; huis, huizen; and a verb's forms beside its infinitive.
        voiceless = stem[:-1] + {"v": "f", "z": "s"}.get(stem[-1], stem[-1])
        yield from (voiceless, voiceless[:-1] + voiceless[-2:], stem + "en", stem + stem[-1] + "en")
        yield re.sub(r"([aeou])\1(.)$", r"\1\2en", stem)


_NL = ("subtlex-nl",)
PACK = Dutch(
    **fields_of("nl"),
    features=[
        *USUAL,
        Norm("lg10wf", LOG_COUNT, _NL, _subtlex_nl, "lg10wf"),
        Norm("contextual_diversity", LOG_FILMS, _NL, _subtlex_nl, "lg10cd"),
        Norm("pos", "dominant part of speech", _NL, _subtlex_nl, "pos", True),
    ],
    offensive=offensive_in("nl"),
    not_stimuli=_LABELS["not_stimuli"],
    homographs=_LABELS["homographs"],
    espeak_rules=_ESPEAK,
    first_names=names.faker_dutch,
    names_source="Faker's Dutch list",
    poles=_POLES,
    vowel_pairs=["ij"],
    prefixes="ge be ver ont her on".split(),
    endings=_ENDINGS.split(),
    has_circumfixes=True,  # participles
)
