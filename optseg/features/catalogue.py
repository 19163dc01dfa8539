"""The one table of built-in features."""

from collections.abc import Callable, Sequence, Sized
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import Any

import numpy as np
import pandas as pd

from optseg import wordnet
from optseg.errors import OptsegError, check_choice
from optseg.features import form, norms, sentences, surprisal
from optseg.pictures import UNITS
from optseg.puns import BASE_MODEL
from optseg.resources import RESOURCES

LANGUAGES = {"en": "English", "nl": "Dutch"}


# Names that stand for several features, or for another spelling.
GROUPS = {
    "colour": ["colour_l", "colour_a", "colour_b"],
    "color": ["colour_l", "colour_a", "colour_b"],
    "colorfulness": ["colourfulness"],
}


@dataclass(frozen=True)
class Measuring:
    """The options that change what a feature measures."""

    language: str = "en"
    background: str | None = None
    language_model: str | None = None
    pair: tuple[str, ...] = ()


@dataclass(frozen=True)
class Feature:
    name: str
    unit: str
    sources: tuple[str, ...]  # keys of `sources.SOURCES`
    # A value for each text, or NaN. Features of pictures and of pairs are not of one text.
    function: Callable[[Sequence[str]], Any] | None
    categorical: bool = False
    vocabulary: Callable[[], Sized] | None = None  # the words it covers; None for any spelling
    kind: str = "word"  # or sentence, picture or pair
    model: str | None = None  # the pretrained model that it needs

    @property
    def download(self) -> str | None:
        return next((source for source in self.sources if source in RESOURCES), None)


def _norm(
    name: str, unit: str, sources: tuple[str, ...], table: Callable[[], pd.DataFrame], column: str
) -> Feature:
    """A feature that is looked up in a published table."""
    return Feature(
        name,
        unit,
        sources,
        lambda words: norms.look_up(table()[column], words),
        categorical=name == "pos",
        vocabulary=lambda: table()[column].dropna(),
    )


def _zipf(items: Sequence[str], language: str) -> np.ndarray:
    """wordfreq's own value, which splits "t-shirt" into words. Its 0 means an unknown word."""
    from wordfreq import zipf_frequency

    return np.array([zipf_frequency(item, language) or np.nan for item in items], float)


def _wordfreq(language: str) -> Feature:
    listed = partial(norms.wordfreq_zipf, language)
    zipf = partial(_zipf, language=language)
    return Feature("wordfreq", _ZIPF, ("wordfreq",), zipf, vocabulary=listed)


_DUTCH_POS = {
    "N": "noun", "WW": "verb", "ADJ": "adjective", "BW": "adverb", "VNW": "pronoun",
    "VZ": "preposition", "VG": "conjunction", "LID": "article", "TW": "number",
    "TSW": "interjection", "SPEC": "special", "LET": "punctuation",
}  # fmt: skip


def _subtlex_nl() -> pd.DataFrame:
    try:
        table = norms.downloaded("subtlex-nl")
    except OptsegError as error:
        hint = 'The feature "wordfreq" gives Dutch frequencies with no download.'
        raise OptsegError(f"{error}\n{hint}") from error
    lg10wf = np.log10(table["FREQcount"] + 1)
    return table.assign(
        lg10wf=lg10wf,
        # Millions of tokens plus millions of types, as in van Heuven et al. (2014).
        zipf=lg10wf - np.log10(43.8 + 0.44) + 3,
        lg10cd=np.log10(table["CDcount"] + 1),
        pos=table["dominant.pos"].astype(object).map(lambda tag: _DUTCH_POS.get(tag, tag or None)),
    )


@lru_cache(1)
def _neighbourhoods(words: tuple[str, ...], language: str) -> np.ndarray:
    """One pass gives both `old20` and `neighbours`, which are often asked for in turn."""
    return form.neighbourhoods(words, form.lexicon(language))


def _estimated(name: str, language: str) -> Feature:
    estimate = partial(form.estimated_syllables, language=language)
    return Feature(name, "count, estimated from spelling", (), estimate)


def _spelling(language: str, lexicon: tuple[str, ...]) -> list[Feature]:
    return [
        Feature("letters", "count", (), form.letters),
        _estimated("estimated_syllables", language),
        Feature(
            "neighbours",
            "words that differ by one letter",
            lexicon,
            lambda words: _neighbourhoods(tuple(words), language)[1],
        ),
        Feature(
            "old20",
            "mean edits to the 20 closest words",
            (*lexicon, "old20"),
            lambda words: _neighbourhoods(tuple(words), language)[0],
        ),
        Feature(
            "bigram_frequency",
            "mean count of its letter pairs",
            lexicon,
            lambda words: form.bigram_frequency(words, form.lexicon(language)),
        ),
    ]


def _senses(words: Sequence[str]) -> list[float]:
    return [len(found) or np.nan for found in wordnet.senses(words)]


def _pun_probability(texts: Sequence[str]) -> np.ndarray:
    from optseg.puns.model import shipped

    return shipped().judge(texts).probability


_sentence, _mean = partial(Feature, kind="sentence"), sentences.mean_rating


def _of_sentences(language: str, norms: tuple[str, ...]) -> list[Feature]:
    zipf = partial(sentences.frequency, language=language)
    return [
        _sentence("words", "count", (), sentences.word_counts),
        _sentence("mean_frequency", "mean Zipf of its words", norms, partial(zipf, how="mean")),
        _sentence("lowest_frequency", "Zipf of its rarest word", norms, partial(zipf, how="min")),
    ]


_ZIPF, _COUNT, _FILMS = "Zipf: log10 per billion words", "log10(count + 1)", "log10(films + 1)"
_US, _NL, _LEXICON = ("subtlex-us",), ("subtlex-nl",), ("subtlex-us", "cmudict")
_AFFECT, _POS = ("warriner",), "dominant part of speech"
_spoken = partial(Feature, vocabulary=norms.pronunciations)
_ENGLISH = [
    _norm("frequency", _ZIPF, _US, norms.subtlex_us, "Zipf-value"),
    _norm("lg10wf", _COUNT, _US, norms.subtlex_us, "Lg10WF"),
    _norm("contextual_diversity", _FILMS, _US, norms.subtlex_us, "Lg10CD"),
    _norm("pos", _POS, (*_US, "subtlex-pos"), norms.subtlex_us, "pos"),
    _spoken("phonemes", "count", ("cmudict",), form.phonemes),
    _spoken("syllables", "count", ("cmudict",), sentences.syllables),
    *_spelling("en", _LEXICON),
    _spoken("pld20", "mean edits to the 20 closest in sound", (*_LEXICON, "old20"), form.pld20),
    _norm("valence", "1 unhappy to 9 happy", _AFFECT, norms.warriner, "V.Mean.Sum"),
    _norm("arousal", "1 calm to 9 excited", _AFFECT, norms.warriner, "A.Mean.Sum"),
    _norm("dominance", "1 controlled to 9 in control", _AFFECT, norms.warriner, "D.Mean.Sum"),
    *(
        _norm(name, unit, (name,), partial(norms.downloaded, name), column)
        for name, unit, column in [
            ("concreteness", "1 abstract to 5 concrete", "Conc.M"),
            ("aoa", "age of acquisition in years", "Rating.Mean"),
        ]
    ),
    _wordfreq("en"),
    Feature("senses", "count, in all parts of speech", ("wordnet",), _senses),
    *_of_sentences("en", _US),
    *(
        _sentence(f"mean_{name}", "over its rated words", _AFFECT, partial(_mean, column=column))
        for name, column in [("valence", "V.Mean.Sum"), ("arousal", "A.Mean.Sum")]
    ),
    _sentence("affect_coverage", "share of words rated", _AFFECT, sentences.affect_coverage),
    _sentence("pun_probability", "0 to 1", ("puns",), _pun_probability, model=BASE_MODEL),
]
_DUTCH = [
    _wordfreq("nl"),
    _estimated("syllables", "nl"),
    *_spelling("nl", ("wordfreq",)),
    _norm("frequency", _ZIPF, _NL, _subtlex_nl, "zipf"),
    _norm("lg10wf", _COUNT, _NL, _subtlex_nl, "lg10wf"),
    _norm("contextual_diversity", _FILMS, _NL, _subtlex_nl, "lg10cd"),
    _norm("pos", _POS, _NL, _subtlex_nl, "pos"),
    *_of_sentences("nl", ("wordfreq",)),
]
_PICTURES = [
    Feature(name, unit, (name,) * (name == "colourfulness"), None, kind="picture")
    for name, unit in UNITS.items()
]
_PAIRS = [
    Feature("sound_distance", "0 the same to 1 unlike", (), None, kind="pair"),
    Feature("spelling_overlap", "0 unlike to 1 the same", (), None, kind="pair"),
]


def features_of(language: str, language_model: str | None = None) -> dict[str, Feature]:
    check_choice("language", language, list(LANGUAGES))
    features = [*(_ENGLISH if language == "en" else _DUTCH)]
    if model := language_model or (surprisal.DEFAULT_MODEL if language == "en" else None):
        bits = partial(surprisal.surprisal, name=model)
        features.append(_sentence("surprisal", "bits per word", (), bits, model=model))
    return {feature.name: feature for feature in features + _PICTURES + _PAIRS}
