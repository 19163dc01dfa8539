"""CMUdict's American English in IPA."""

from functools import cache

from optseg.phonology.ipa import Word, split_sounds

# A symbol with 0 is the unstressed vowel, where that has an IPA symbol of its own.
_IPA_OF_ARPABET = dict(
    pair.split("=")
    for pair in """AA=ɑ AE=æ AH=ʌ AH0=ə AO=ɔ AW=aʊ AY=aɪ EH=ɛ ER=ɝ ER0=ɚ EY=eɪ IH=ɪ IY=i OW=oʊ OY=ɔɪ
    UH=ʊ UW=u B=b CH=tʃ D=d DH=ð F=f G=ɡ HH=h JH=dʒ K=k L=l M=m N=n NG=ŋ P=p R=ɹ S=s SH=ʃ T=t TH=θ
    V=v W=w Y=j Z=z ZH=ʒ""".split()
)
# espeak writes finer detail than CMUdict does. Left in, it would tell homophones apart.
ESPEAK_TO_CMUDICT_RULES = (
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
)


@cache
def _sounds_of_symbol(symbol: str) -> Word:
    """Return the IPA sounds of one ARPAbet symbol, such as ("a", "ɪ") for "AY1"."""
    return split_sounds(_IPA_OF_ARPABET.get(symbol) or _IPA_OF_ARPABET[symbol.rstrip("012")])


def from_arpabet(pronunciation: str) -> Word:
    """Return the IPA sounds of a pronunciation in CMUdict's ARPAbet symbols.

    >>> from_arpabet("B AH1 T ER0")
    ('b', 'ʌ', 't', 'ə˞')
    """
    return tuple(sound for symbol in pronunciation.split() for sound in _sounds_of_symbol(symbol))
