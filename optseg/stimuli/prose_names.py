"""The names of columns and of levels, as they read in a sentence of a paper."""

import re

from optseg.features.descriptions import feature_label

ESPEAK_CITATION = "eSpeak NG (through phonemizer; Bernard & Titeux, 2021)"
# Built-in features whose heading in a table does not read well in a sentence.
_FEATURES_IN_PROSE = {
    "letters": "number of letters",
    "phonemes": "number of phonemes",
    "syllables": "number of syllables",
    "estimated_syllables": "estimated number of syllables",
    "words": "number of words",
    "neighbours": "number of orthographic neighbours",
    "senses": "number of senses",
    "glasgow_concreteness": "Glasgow concreteness",
    "glasgow_aoa": "Glasgow age of acquisition",
    "glasgow_valence": "Glasgow valence",
    "glasgow_arousal": "Glasgow arousal",
    "glasgow_dominance": "Glasgow dominance",
    "mean_frequency": "mean word frequency",
    "lowest_frequency": "lowest word frequency",
}
_ABBREVIATIONS = {
    "fsg": "forward association strength",
    "bsg": "backward association strength",
    "aoa": "age of acquisition",
    "freq": "frequency",
    "old20": "OLD20",
    "pld20": "PLD20",
}
_YES = ("true", "yes")
_NO = ("false", "no")


def feature_in_prose(name: str) -> str:
    """Return a built-in feature as words: "old20" is "OLD20", and "pos" is "part of speech"."""
    if name in _FEATURES_IN_PROSE:
        return _FEATURES_IN_PROSE[name]
    label = feature_label(name)
    return label if label.isupper() else label[0].lower() + label[1:]


def column_in_prose(name: str) -> str:
    """Return a user's column as words, with the field's usual abbreviations spelled out."""
    words = re.split(r"[_ ]+|(?<=\D)\.(?=\D)", name)
    return " ".join(_ABBREVIATIONS.get(word.lower(), word) for word in words).strip()


def is_yes_or_no(level: str) -> bool:
    """Return whether a level is called yes, no, true or false, in any case."""
    return level.lower() in _YES + _NO


def level_in_prose(level: str, factor: str) -> str:
    """Return a level as words. True and False of "animate" are "animate" and "not animate"."""
    if not is_yes_or_no(level):
        return level.replace("_", " ")
    quality = re.sub(r"^is ", "", factor, flags=re.IGNORECASE)
    return quality if level.lower() in _YES else f"not {quality}"


def capitalise_first(text: str) -> str:
    """Return the text with its first letter in upper case, and the other letters as they are."""
    return text[:1].upper() + text[1:]
