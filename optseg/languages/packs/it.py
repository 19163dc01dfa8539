"""Italian. The rules are model-written."""

import re

from optseg.languages.lemmatised import LemmatisedLanguage
from optseg.languages.offensive import read_offensive_words
from optseg.languages.table import fields_of
from optseg.phonology.espeak import ESPEAK_TO_IPA_RULES, Rules

_ESPEAK_RULES: Rules = (
    ("ɪ", "i"),
    ("ʊ", "u"),
    ("(?<=[aeɛioɔu])ː", ""),  # a vowel's length follows from its syllable
    ("ɾ", "r"),
    # espeak writes some long consonants twice (bello), and some once (gatto). Each is one phoneme.
    (r"(?<!\S)([^\saeɛioɔuˈˌ]+) \1(?!\S)", r"\1ː"),
    ("ss", "sː"),
    # An unstressed i or u beside a vowel is a glide: azione, buono, causa.
    ("(?<!ˈ)ˌ?i (?=[ˈˌ]?[aeɛoɔu])", "j "),
    ("(?<!ˈ)ˌ?u (?=[ˈˌ]?[aeɛoɔi])", "w "),
    ("(?<=[aeɛoɔu]) ([iu])(?= |$)", r"\1"),
    *ESPEAK_TO_IPA_RULES,
)
_SYLLABLE_NUCLEUS = re.compile("[iu]*[aeoàèéòó][iu]?(?![aeoàèéòó])|[iu]*[aeoàèéòóìù]|[iuy]+")
_ENDINGS = """a e i o are ere ire ato ata ati ate uto uta uti ute ito ita iti ite ando endo iamo ete
    ano ono ava eva iva avo evo ivo ò erà irà erò irò mente issimo issima"""


class Italian(LemmatisedLanguage):
    """Italian, with its own rules for counting syllables."""

    def estimate_syllables(self, word: str) -> int:
        """Estimate an Italian word's number of syllables from its spelling."""
        return len(_SYLLABLE_NUCLEUS.findall(word.lower()))


PACK = Italian(
    **fields_of("it"),
    offensive=read_offensive_words("it"),
    espeak_rules=_ESPEAK_RULES,
    prefixes="ri dis in pre".split(),
    endings=_ENDINGS.split(),
)
