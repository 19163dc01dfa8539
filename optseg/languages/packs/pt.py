"""Portuguese, as it is spoken in Brazil. The rules are model-written."""

import re

from optseg.languages.lemmatised import LemmatisedLanguage
from optseg.languages.offensive import read_offensive_words
from optseg.languages.table import fields_of
from optseg.phonology.espeak import ESPEAK_TO_IPA_RULES, Rules

_ESPEAK_RULES: Rules = (
    ("ɾ ə", "ɾ"),  # espeak puts a vowel after an r that ends a syllable: carta
    ("æ", "ɐ"),
    ("(?<=\u0303) [yj]", "ɪ\u0303"),  # mãe, põe
    ("y", "i"),
    ("r", "ɾ"),
    ("l j", "ʎ"),
    # An m or n that ends a syllable only makes its vowel nasal: tempo, bem.
    ("eɪ [mnŋ](?=( s)?$)", "e\u0303ɪ\u0303"),
    ("(?:(e)ɪ|([aɐeiouʊ])\u0303?) [mnŋ](?= [^aɐeɛiɪoɔuʊjwˈˌ]|$)", "\\1\\2\u0303"),
    *ESPEAK_TO_IPA_RULES,
)
_SYLLABLE_NUCLEUS = re.compile(
    "ão|ãe|õe|iu$|[aeouáéóâêô][iu](?!nh|[lmnrz](?![aeiouáéíóúãõ])|u$)|[aeiouáéíóúâêôãõà]"
)
_ENDINGS = """s es a as o os e am em ar er ir ado ada ados adas ido ida idos idas ando endo indo
    amos emos imos ava avam ia iam ei ou eu iu aram eram iram ará erá irá mente"""


class Portuguese(LemmatisedLanguage):
    """Portuguese, with its own rules for counting syllables."""

    def estimate_syllables(self, word: str) -> int:
        """Estimate a Portuguese word's number of syllables from its spelling."""
        # The u of quase is no vowel, nor is the last i of história.
        spoken = re.sub("(?<=[qg])u(?=[aeioáéíóâêôãõ])", "", word.lower())
        spoken = re.sub("([áéíóúâêô].+)[iu](?=[aeo]s?$)", r"\1", spoken)
        return len(_SYLLABLE_NUCLEUS.findall(spoken))


PACK = Portuguese(
    **fields_of("pt"),
    offensive=read_offensive_words("pt"),
    espeak_rules=_ESPEAK_RULES,
    prefixes="des re in pre".split(),
    endings=_ENDINGS.split(),
)
