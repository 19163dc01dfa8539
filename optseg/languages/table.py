"""wordfreq's languages. A row is a whole pack, unless a module with the same code adds to it.

Each row gives the English name, other names that users may type, and any field of `Language` that
is not the default. This file imports nothing, because the commands' help reads it.
"""

from typing import Any

SOUND_FEATURES = ("phonemes", "syllables", "pld20", "ipa")
NEIGHBOURHOOD_FEATURES = ("neighbours", "old20", "bigram_frequency")
SENTENCE_FEATURES = ("words", "mean_frequency", "lowest_frequency")
_NEEDING_VOWEL_LETTERS = ("estimated_syllables", "nonwords")


def _lacks(reason: str, *features: str) -> dict[str, str]:
    """Return a value for `Language.lacks` that gives one reason for all of these features."""
    return dict.fromkeys(features, reason)


_ABJAD_LACKS = _lacks(
    "its script leaves most vowels unwritten, so a word's sounds do not follow from its spelling",
    *_NEEDING_VOWEL_LETTERS,
    *SOUND_FEATURES,
)
_ABUGIDA_LACKS = _lacks(
    "its script joins vowels to consonants as signs, and this needs a letter for each vowel",
    *_NEEDING_VOWEL_LETTERS,
)
_CHARACTER_SCRIPT_LACKS = _lacks(
    "it is written in characters, each a syllable or more, and this is a measure of letters",
    *_NEEDING_VOWEL_LETTERS,
    *NEIGHBOURHOOD_FEATURES,
)
_HAN_LACKS = (
    _CHARACTER_SCRIPT_LACKS
    | _lacks(
        "a character can be read in several ways, which espeak cannot tell apart", *SOUND_FEATURES
    )
    | _lacks("no spaces divide its words", *SENTENCE_FEATURES)
)
_BENGALI_LACKS = _ABUGIDA_LACKS | _lacks("espeak drops some of its syllables", *SOUND_FEATURES)
_KOREAN_LACKS = (
    _CHARACTER_SCRIPT_LACKS
    | _lacks("espeak misreads many of its consonants", *SOUND_FEATURES)
    | _lacks("wordfreq counts its stems and endings apart", "mean_frequency", "lowest_frequency")
)


def _row(name: str, other_names: str, **fields: Any) -> dict[str, Any]:
    """Return a row of `LANGUAGES`. `other_names` has spaces between its names and codes."""
    return {"name": name, "other_names": other_names.split(), **fields}


# Corrections to espeak's readings, which have spaces between sounds and stress before vowels.
# Where it writes a consonant twice, that is one long consonant.
_LONG_CONSONANTS = [(r"(?<!\S)([pbtdkɡfvszʃʒmnlrjŋɲ]ʲ?) \1(?!\S)", r"\1ː")]
_DANISH = [("[ʔ?]", ""), ("ɒɒ", "ɒː")]  # stød is no phoneme of its own
_GREEK = [("(?<![ˈˌ])i (?=[ˈˌ]?[aeou])", "j ")]
_ICELANDIC = [("ə (?=r)", ""), *_LONG_CONSONANTS]
_LITHUANIAN = [
    ("l\u0329", "l"),
    ("(?<=[ae])ː? (?:j [ˈˌ]?ɪ|i)(?= [^ˈˌaeiouɪ]|$)", "i"),
    ("(?<=e) u", "u"),
]
_RUSSIAN = [(r" ɪ\^", "ʲ")]
_SERBIAN = [("(?<![aeiouɑæɛɪʊ] )[ˈˌ]?r(?= [^ˈˌaeiouɑæɛɪʊ]|$)", "r\u0329")]
_SLOVAK = [("(?<=i) [ˈˌ]?(?=[aeu](?!ː))|(?<=u) [ˈˌ]?(?=o)", "")]
_UKRAINIAN = [(r"(?<=[szdtnl])\u032a? j(?= )", "ʲ"), *_LONG_CONSONANTS]
LANGUAGES = {
    "ar": _row("Arabic", "ara arb العربية", scripts=["Arabic"], lacks=_ABJAD_LACKS),
    "bg": _row(
        "Bulgarian", "bul български", scripts=["Cyrillic"], extra_vowels="ъ", has_diphthongs=False
    ),
    "bn": _row(
        "Bengali", "ben Bangla বাংলা", scripts=["Bengali"], lacks=_BENGALI_LACKS, simplemma_code=None
    ),
    "ca": _row("Catalan", "cat català", not_vowels="y"),
    "cs": _row("Czech", "ces cze čeština", syllabic_consonants="rl", diphthong_is_one=True),
    "da": _row("Danish", "dan dansk", espeak_corrections=_DANISH),
    "de": _row("German", "deu ger Deutsch", diphthong_is_one=True),
    "el": _row("Greek", "ell gre ελληνικά", scripts=["Greek"], espeak_corrections=_GREEK),
    "en": _row("English", "eng"),
    "es": _row("Spanish", "spa español castellano"),
    "fa": _row("Persian", "fas per pes Farsi فارسی", scripts=["Arabic"], lacks=_ABJAD_LACKS),
    "fi": _row("Finnish", "fin suomi", espeak_corrections=_LONG_CONSONANTS),
    "fil": _row(
        "Filipino",
        "tl tgl Tagalog",
        simplemma_code="tl",
        lacks=_lacks("espeak cannot read it", *SOUND_FEATURES),
    ),
    "fr": _row("French", "fra fre français", voice="fr-fr"),
    "he": _row("Hebrew", "heb עברית", scripts=["Hebrew"], lacks=_ABJAD_LACKS),
    "hi": _row("Hindi", "hin हिन्दी", scripts=["Devanagari"], lacks=_ABUGIDA_LACKS),
    "hu": _row(
        "Hungarian",
        "hun magyar",
        espeak_corrections=_LONG_CONSONANTS,
        not_vowels="y",
        has_diphthongs=False,
    ),
    "id": _row("Indonesian", "ind Indonesia", not_vowels="y", has_diphthongs=False),
    "is": _row(
        "Icelandic", "isl ice íslenska", espeak_corrections=_ICELANDIC, diphthong_is_one=True
    ),
    "it": _row("Italian", "ita italiano"),
    "ja": _row(
        "Japanese",
        "jpn 日本語",
        scripts=["Han", "Hiragana", "Katakana"],
        lacks=_HAN_LACKS,
        simplemma_code=None,
    ),
    "ko": _row(
        "Korean", "kor 한국어", scripts=["Hangul"], lacks=_KOREAN_LACKS, simplemma_code=None
    ),
    "lt": _row("Lithuanian", "lit lietuvių", espeak_corrections=_LITHUANIAN),
    "lv": _row("Latvian", "lav lvs latviešu"),
    "mk": _row(
        "Macedonian",
        "mkd mac македонски",
        scripts=["Cyrillic"],
        syllabic_consonants="р",
        has_diphthongs=False,
    ),
    "ms": _row(
        "Malay",
        "msa may zsm Melayu",
        espeak_corrections=[("ɾ ?r", "r")],
        not_vowels="y",
        has_diphthongs=False,
    ),
    "nb": _row(
        "Norwegian",
        "no nor nob norsk bokmål",
        espeak_corrections=_LONG_CONSONANTS,
        diphthong_is_one=True,
    ),
    "nl": _row("Dutch", "nld dut Nederlands", diphthong_is_one=True),
    "pl": _row("Polish", "pol polski"),
    "pt": _row("Portuguese", "por português", voice="pt-br"),
    "ro": _row("Romanian", "ron rum română"),
    "ru": _row(
        "Russian",
        "rus русский",
        scripts=["Cyrillic"],
        espeak_corrections=_RUSSIAN,
        has_diphthongs=False,
    ),
    "sh": _row(
        "Serbo-Croatian",
        "hr sr bs hbs hrv srp bos Croatian Serbian Bosnian hrvatski srpski",
        simplemma_code="hbs",
        voice="hr",
        syllabic_consonants="r",
        espeak_corrections=_SERBIAN,
        has_diphthongs=False,
    ),
    "sk": _row(
        "Slovak",
        "slk slo slovenčina",
        syllabic_consonants="rŕlĺ",
        espeak_corrections=_SLOVAK,
        diphthong_is_one=True,
    ),
    "sl": _row(
        "Slovenian", "slv Slovene slovenščina", syllabic_consonants="r", has_diphthongs=False
    ),
    "sv": _row("Swedish", "swe svenska", espeak_corrections=_LONG_CONSONANTS),
    "ta": _row("Tamil", "tam தமிழ்", scripts=["Tamil"], lacks=_ABUGIDA_LACKS, simplemma_code=None),
    "tr": _row(
        "Turkish",
        "tur Türkçe",
        espeak_corrections=_LONG_CONSONANTS,
        not_vowels="y",
        has_diphthongs=False,
    ),
    "uk": _row(
        "Ukrainian",
        "ukr українська",
        scripts=["Cyrillic"],
        espeak_corrections=_UKRAINIAN,
        has_diphthongs=False,
    ),
    "ur": _row("Urdu", "urd اردو", scripts=["Arabic"], lacks=_ABJAD_LACKS, simplemma_code=None),
    "vi": _row(
        "Vietnamese",
        "vie",
        espeak_corrections=[("ɜ", "")],
        simplemma_code=None,
        diphthong_is_one=True,
    ),
    "zh": _row(
        "Chinese",
        "zho chi cmn Mandarin 中文",
        scripts=["Han"],
        lacks=_HAN_LACKS,
        simplemma_code=None,
    ),
}


def fields_of(code: str) -> dict[str, Any]:
    """Return a language's row as keyword arguments for `Language`.

    Unless the row says otherwise, simplemma and espeak know the language by the same code.
    """
    row = {"code": code, "simplemma_code": code, "voice": code} | LANGUAGES[code]
    return {field: value for field, value in row.items() if field != "other_names"}
