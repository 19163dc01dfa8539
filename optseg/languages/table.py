"""wordfreq's languages. A row is a whole pack, unless a module with the same code adds to it.

Each row gives the English name, other names that users may type, and any field of `Language` that
is not the default. This file imports nothing, because the commands' help reads it.
"""

from typing import Any

SOUNDS = ("phonemes", "syllables", "pld20", "ipa")
SPELLING = ("neighbours", "old20", "bigram_frequency")


def _lacks(reason: str, *features: str) -> dict[str, str]:
    return dict.fromkeys(features, reason)


_NO_VOWELS = _lacks(
    "its script leaves most vowels unwritten, so a word's sounds do not follow from its spelling",
    *("estimated_syllables", "nonwords", *SOUNDS),
)
_SYLLABIC = _lacks(
    "its script joins vowels to consonants as signs, and this needs a letter for each vowel",
    *("estimated_syllables", "nonwords"),
)
_CHARACTERS = _lacks(
    "it is written in characters, each a syllable or more, and this is a measure of letters",
    *("estimated_syllables", "nonwords", *SPELLING),
)
_UNSPACED = _CHARACTERS | _lacks(
    "a character can be read in several ways, which espeak cannot tell apart", *SOUNDS
)
_UNSPACED |= _lacks("no spaces divide its words", "words", "mean_frequency", "lowest_frequency")
_BENGALI = _SYLLABIC | _lacks("espeak drops some of its syllables", *SOUNDS)
_KOREAN = _CHARACTERS | _lacks("espeak misreads many of its consonants", *SOUNDS)
_KOREAN |= _lacks(
    "wordfreq counts its stems and endings apart", "mean_frequency", "lowest_frequency"
)


def _row(name: str, others: str, **fields: Any) -> dict[str, Any]:
    return {"name": name, "others": others.split(), **fields}


_PLAIN: dict[str, Any] = {"lemmas": None}  # simplemma has no dictionary
_ONE: dict[str, Any] = {"diphthong_is_one": True}
_EACH: dict[str, Any] = {"has_diphthongs": False}
_NO_Y: dict[str, Any] = {"not_vowels": "y", **_EACH}
# Corrections to espeak's readings, which have spaces between sounds and stress before vowels.
_LONG = [(r"(?<!\S)([pbtdkɡfvszʃʒmnlrjŋɲ]ʲ?) \1(?!\S)", r"\1ː")]  # one long consonant
_DANISH = [("[ʔ?]", ""), ("ɒɒ", "ɒː")]  # stød is no phoneme of its own
_GREEK = [("(?<![ˈˌ])i (?=[ˈˌ]?[aeou])", "j ")]
_ICELANDIC = [("ə (?=r)", ""), *_LONG]
_LITHUANIAN = [
    ("l\u0329", "l"),
    ("(?<=[ae])ː? (?:j [ˈˌ]?ɪ|i)(?= [^ˈˌaeiouɪ]|$)", "i"),
    ("(?<=e) u", "u"),
]
_RUSSIAN = [(r" ɪ\^", "ʲ")]
_SERBIAN = [("(?<![aeiouɑæɛɪʊ] )[ˈˌ]?r(?= [^ˈˌaeiouɑæɛɪʊ]|$)", "r\u0329")]
_SLOVAK = [("(?<=i) [ˈˌ]?(?=[aeu](?!ː))|(?<=u) [ˈˌ]?(?=o)", "")]
_UKRAINIAN = [(r"(?<=[szdtnl])\u032a? j(?= )", "ʲ"), *_LONG]
LANGUAGES = {
    "ar": _row("Arabic", "ara arb العربية", scripts=["Arabic"], lacks=_NO_VOWELS),
    "bg": _row("Bulgarian", "bul български", scripts=["Cyrillic"], more_vowels="ъ", **_EACH),
    "bn": _row("Bengali", "ben Bangla বাংলা", scripts=["Bengali"], lacks=_BENGALI, **_PLAIN),
    "ca": _row("Catalan", "cat català", not_vowels="y"),
    "cs": _row("Czech", "ces cze čeština", syllabic="rl", **_ONE),
    "da": _row("Danish", "dan dansk", mended=_DANISH),
    "de": _row("German", "deu ger Deutsch", **_ONE),
    "el": _row("Greek", "ell gre ελληνικά", scripts=["Greek"], mended=_GREEK),
    "en": _row("English", "eng"),
    "es": _row("Spanish", "spa español castellano"),
    "fa": _row("Persian", "fas per pes Farsi فارسی", scripts=["Arabic"], lacks=_NO_VOWELS),
    "fi": _row("Finnish", "fin suomi", mended=_LONG),
    "fil": _row(
        "Filipino", "tl tgl Tagalog", lemmas="tl", lacks=_lacks("espeak cannot read it", *SOUNDS)
    ),
    "fr": _row("French", "fra fre français", voice="fr-fr"),
    "he": _row("Hebrew", "heb עברית", scripts=["Hebrew"], lacks=_NO_VOWELS),
    "hi": _row("Hindi", "hin हिन्दी", scripts=["Devanagari"], lacks=_SYLLABIC),
    "hu": _row("Hungarian", "hun magyar", mended=_LONG, **_NO_Y),
    "id": _row("Indonesian", "ind Indonesia", **_NO_Y),
    "is": _row("Icelandic", "isl ice íslenska", mended=_ICELANDIC, **_ONE),
    "it": _row("Italian", "ita italiano"),
    "ja": _row(
        "Japanese", "jpn 日本語", scripts=["Han", "Hiragana", "Katakana"], lacks=_UNSPACED, **_PLAIN
    ),
    "ko": _row("Korean", "kor 한국어", scripts=["Hangul"], lacks=_KOREAN, **_PLAIN),
    "lt": _row("Lithuanian", "lit lietuvių", mended=_LITHUANIAN),
    "lv": _row("Latvian", "lav lvs latviešu"),
    "mk": _row("Macedonian", "mkd mac македонски", scripts=["Cyrillic"], syllabic="р", **_EACH),
    "ms": _row("Malay", "msa may zsm Melayu", mended=[("ɾ ?r", "r")], **_NO_Y),
    "nb": _row("Norwegian", "no nor nob norsk bokmål", mended=_LONG, **_ONE),
    "nl": _row("Dutch", "nld dut Nederlands", **_ONE),
    "pl": _row("Polish", "pol polski"),
    "pt": _row("Portuguese", "por português", voice="pt-br"),
    "ro": _row("Romanian", "ron rum română"),
    "ru": _row("Russian", "rus русский", scripts=["Cyrillic"], mended=_RUSSIAN, **_EACH),
    "sh": _row(
        "Serbo-Croatian",
        "hr sr bs hbs hrv srp bos Croatian Serbian Bosnian hrvatski srpski",
        lemmas="hbs",
        voice="hr",
        syllabic="r",
        mended=_SERBIAN,
        **_EACH,
    ),
    "sk": _row("Slovak", "slk slo slovenčina", syllabic="rŕlĺ", mended=_SLOVAK, **_ONE),
    "sl": _row("Slovenian", "slv Slovene slovenščina", syllabic="r", **_EACH),
    "sv": _row("Swedish", "swe svenska", mended=_LONG),
    "ta": _row("Tamil", "tam தமிழ்", scripts=["Tamil"], lacks=_SYLLABIC, **_PLAIN),
    "tr": _row("Turkish", "tur Türkçe", mended=_LONG, **_NO_Y),
    "uk": _row("Ukrainian", "ukr українська", scripts=["Cyrillic"], mended=_UKRAINIAN, **_EACH),
    "ur": _row("Urdu", "urd اردو", scripts=["Arabic"], lacks=_NO_VOWELS, **_PLAIN),
    "vi": _row("Vietnamese", "vie", mended=[("ɜ", "")], **_PLAIN, **_ONE),
    "zh": _row("Chinese", "zho chi cmn Mandarin 中文", scripts=["Han"], lacks=_UNSPACED, **_PLAIN),
}


def fields_of(code: str) -> dict[str, Any]:
    """A row, as the arguments of `Language`."""
    row = {"code": code, "lemmas": code, "voice": code} | LANGUAGES[code]
    return {field: value for field, value in row.items() if field != "others"}
