"""Dutch. The pole words are model-labelled, and the rules of spelling model-written."""

import re
import unicodedata
from collections.abc import Iterable

import numpy as np
import pandas as pd

from optseg.core.errors import OptsegError
from optseg.files import resources
from optseg.languages import names
from optseg.languages.language import USUAL
from optseg.languages.lemmatised import Lemmatised
from optseg.languages.norms import LOG_COUNT, LOG_FILMS, ZIPF, Norm, downloaded
from optseg.languages.offensive import offensive_in
from optseg.languages.table import fields_of

_NUCLEUS = re.compile(
    r"[aeiouë]?ij|eau|aai|ooi|oei|eeu|ieu(?!m)|aa|[eë]e|oo|uu|[iï]e|oe|eu|ui|[eë]i|ou|au"
    r"|(?<=[^aeiou])(?:ai|oi)|[aeo]y(?![aeiou])|ea(?=[dkms])|oa(?=[cdt])"
    r"|(?<![aeiou])y(?![aeiou])|[aeiouäëïöü]"
)
# Capitals are long vowels.
_SOUND_RULES = r"""
    eau>O ij>ei au>ou ouw>ou sch$>s ch>g c(?=[eiy])>s ck?>k qu>kw x>ks ph>f th>t z>s v>f y>i
    dt$>t d(?=s?$)>t b(?=s?$)>p
    aa|(?<![aeiou])a(?=[^aeiou\n][aeiou]|$)>A oo|(?<![aeiou])o(?=[^aeiou\n][aeiouA]|$)>O
    uu|(?<![aeiou])u(?=[^aeiou\n][aeiouAO]|$)>U ee|(?<![aeiou])e(?=[^aeiou\n][aeiouAOU])>E
    ie|(?<![aeiou])i(?=[^aeiou\n][aeiouAOUE]|$)>I (.)\1>\1
"""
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
    first_names=names.faker_dutch,
    names_source="Faker's Dutch list",
    poles=_POLES,
    vowel_pairs=["ij"],
    prefixes="ge be ver ont her on".split(),
    endings=_ENDINGS.split(),
    has_circumfixes=True,  # participles
    sound_rules=_SOUND_RULES,
)
