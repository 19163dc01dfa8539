"""espeak's transcriptions as sounds, and its English in the symbols of CMUdict."""

import re

from optseg.errors import OptsegError
from optseg.phonology.ipa import Word, split

# espeak writes finer detail than CMUdict does. Left in, it would tell homophones apart.
_AS_CMUDICT = [
    ("[ːʲ\u0303]", ""),
    ("(?<![ˈˌ])ʌ", "ə"),
    ("(?<![ˈˌ])ɜ", "ɚ"),
    ("ɜ", "ɝ"),
    ("r", "ɹ"),
    ("(?<=[ɚɝɹ]) ɹ", ""),  # the r that links to a vowel
    ("[ɾʔ]", "t"),
    ("(.)\u0329", r"ə\1"),
    (r"^(\S+ )?ᵻ", r"\1ɪ"),  # in prefixes: be-, de-, re-
    ("ᵻ(?= [zd]$)", "ɪ"),  # in -es and -ed
    ("[ɐᵻ]", "ə"),
    ("o(?!ʊ)", "ɔ"),
    ("a(?![ɪʊ])", "æ"),
    ("e(?!ɪ)", "ɛ"),
    ("[xç]", "k"),
    ("ɬ", "l"),
]
# What is not IPA in its other languages: digits for tones, and marks of its own alphabet.
_AS_IPA = [(r'[\d?^"`.]', ""), ("(?<=[ptksɕʃ])h", "ʰ"), ("^ *ʲ", "j")]


def from_espeak(reading: str, language: str) -> Word:
    """`reading` has spaces between its sounds. One that is not IPA gives no sounds.

    >>> from_espeak("b ˈʌ ɾ ɚ", "en")
    ('b', 'ʌ', 't', 'ə˞')
    """
    for pattern, replacement in _AS_CMUDICT if language == "en" else _AS_IPA:
        reading = re.sub(pattern, replacement, reading)
    try:
        return split(reading, spaced=True)
    except OptsegError:
        return ()
