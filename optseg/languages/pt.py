"""Portuguese, as it is spoken in Brazil. The rules are model-written."""

import re

from optseg.languages.lemmatised import Lemmatised
from optseg.languages.offensive import offensive_in
from optseg.languages.table import fields_of
from optseg.phonology.espeak import AS_IPA, Rules

_ESPEAK: Rules = (
    ("ɾ ə", "ɾ"),  # espeak puts a vowel after an r that ends a syllable: carta
    ("æ", "ɐ"),
    ("(?<=\u0303) [yj]", "ɪ\u0303"),  # mãe, põe
    ("y", "i"),
    ("r", "ɾ"),
    ("l j", "ʎ"),
    # An m or n that ends a syllable only makes its vowel nasal: tempo, bem.
    ("eɪ [mnŋ](?=( s)?$)", "e\u0303ɪ\u0303"),
    ("(?:(e)ɪ|([aɐeiouʊ])\u0303?) [mnŋ](?= [^aɐeɛiɪoɔuʊjwˈˌ]|$)", "\\1\\2\u0303"),
    *AS_IPA,
)
_NUCLEUS = re.compile(
    "ão|ãe|õe|iu$|[aeouáéóâêô][iu](?!nh|[lmnrz](?![aeiouáéíóúãõ])|u$)|[aeiouáéíóúâêôãõà]"
)
_ENDINGS = """s es a as o os e am em ar er ir ado ada ados adas ido ida idos idas ando endo indo
    amos emos imos ava avam ia iam ei ou eu iu aram eram iram ará erá irá mente"""


class Portuguese(Lemmatised):
    def estimate_syllables(self, word: str) -> int:
        # The u of quase is no vowel, nor is the last i of história.
        spoken = re.sub("(?<=[qg])u(?=[aeioáéíóâêôãõ])", "", word.lower())
        return len(_NUCLEUS.findall(re.sub("([áéíóúâêô].+)[iu](?=[aeo]s?$)", r"\1", spoken)))


PACK = Portuguese(
    **fields_of("pt"),
    offensive=offensive_in("pt"),
    espeak_rules=_ESPEAK,
    prefixes="des re in pre".split(),
    endings=_ENDINGS.split(),
)
