"""The built-in features. Each language's pack names those that it has, and adds its norms."""

from collections.abc import Callable, Iterator, Sequence, Sized
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import Any

import numpy as np

from optseg.features import form, sentences, sound_form, surprisal
from optseg.features.pictures import UNITS
from optseg.files.resources import RESOURCES
from optseg.languages.language import Language
from optseg.languages.lemmatised import Lemmatised
from optseg.languages.norms import ZIPF, Norm, wordfreq_zipf
from optseg.models import wordnet
from optseg.models.pretrained import PUN_MODEL

# Names that stand for several features, or for another spelling.
GROUPS = {
    "colour": ["colour_l", "colour_a", "colour_b"],
    "color": ["colour_l", "colour_a", "colour_b"],
    "colorfulness": ["colourfulness"],
    "characters": ["letters"],
}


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
    def needs_language(self) -> bool:
        return self.kind in ("word", "sentence") and self.name not in ("letters", "words")

    @property
    def download(self) -> str | None:
        return next((source for source in self.sources if source in RESOURCES), None)


@lru_cache(1)
def _neighbourhoods(words: tuple[str, ...], language: Language) -> np.ndarray:
    """One pass gives both `old20` and `neighbours`, which are often asked for in turn."""
    return form.neighbourhoods(list(map(language.lower, words)), language.lexicon)


def _senses(words: Sequence[str]) -> list[float]:
    return [count or np.nan for count in wordnet.sense_counts(words)]


def _pun_probability(texts: Sequence[str]) -> np.ndarray:
    from optseg.models.puns import shipped

    return shipped().judge(texts).probability


_sentence = partial(Feature, kind="sentence")


def _yes_or_no(judge: Callable[[Sequence[str]], Any], words: Sequence[str]) -> list[str | None]:
    return [None if own is None else "yes" if own else "no" for own in judge(words)]


def _of_forms(language: Lemmatised) -> list[Feature]:
    inflected = partial(_yes_or_no, language.inflected)
    homograph = partial(_yes_or_no, language.are_homographs)
    return [
        Feature("inflected", "yes or no: a form of another word", ("simplemma",), inflected, True),
        Feature("homograph", "yes or no: two pronunciations", (), homograph, True),
    ]


def _of_words(language: Language) -> list[Feature]:
    lexicon, listed = language.lexicon_sources, partial(wordfreq_zipf, language.code)
    estimate = partial(form.estimated_syllables, language=language)
    return [
        Feature("frequency", ZIPF, ("wordfreq",), language.wordfreq, vocabulary=listed),
        Feature("wordfreq", ZIPF, ("wordfreq",), language.wordfreq, vocabulary=listed),
        Feature("letters", "count" if language.has_letters else "characters", (), form.letters),
        Feature("syllables", "count, estimated from spelling", (), estimate),
        Feature("estimated_syllables", "count, estimated from spelling", (), estimate),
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
            lambda words: form.bigram_frequency(list(map(language.lower, words)), language.lexicon),
        ),
        Feature("senses", "count, in all parts of speech", ("wordnet",), _senses),
    ]


def _of_sounds(language: Language) -> list[Feature]:
    known, espeak = language.dictionary, partial(Feature, sources=("espeak",))
    spoken = (
        partial(Feature, sources=(known.source,), vocabulary=known.entries) if known else espeak
    )
    in_ipa = spoken if known and known.as_ipa else espeak
    lexicon = tuple(
        dict.fromkeys([*language.lexicon_sources, *spoken.keywords["sources"], "old20"])
    )
    found = [
        spoken("phonemes", "count", function=partial(sound_form.phonemes, language=language)),
        spoken(
            "pld20",
            "mean edits to the 20 closest in sound",
            sources=lexicon,
            function=partial(sound_form.pld20, language=language),
        ),
    ]
    if language.voice or in_ipa is not espeak:
        ipa = partial(sound_form.ipa, language=language)
        found += [
            in_ipa("syllables", "count", function=partial(sentences.syllables, language=language)),
            in_ipa("ipa", "IPA, without stress", function=ipa, categorical=True),
        ]
    return found


def _of_sentences(language: Language) -> list[Feature]:
    zipf, source = partial(sentences.frequency, language=language), (language.frequency_source,)
    return [
        _sentence("words", "count", (), sentences.word_counts),
        _sentence("mean_frequency", "mean Zipf of its words", source, partial(zipf, how="mean")),
        _sentence("lowest_frequency", "Zipf of its rarest word", source, partial(zipf, how="min")),
        _sentence("pun_probability", "0 to 1", ("puns",), _pun_probability, model=PUN_MODEL),
    ]


def _of_norm(language: Language, norm: Norm) -> Iterator[Feature]:
    yield Feature(norm.name, norm.unit, norm.sources, norm.of, norm.categorical, norm.listed)
    if norm.name in ("valence", "arousal"):
        mean = partial(sentences.mean_rating, language=language, norm=norm)
        yield _sentence(f"mean_{norm.name}", "over its rated words", norm.sources, mean)
    if norm.name == "valence":
        share = partial(sentences.coverage, language=language, norm=norm)
        yield _sentence("affect_coverage", "share of words rated", norm.sources, share)


def _named_by(language: Language) -> list[Feature]:
    named = language.offered()
    # The sounds come later, so their syllables take the place of the estimate.
    offered = _of_words(language) + _of_sentences(language) + _of_sounds(language)
    offered += _of_forms(language) if isinstance(language, Lemmatised) else []
    offered += [f for own in named if isinstance(own, Norm) for f in _of_norm(language, own)]
    by_name = {feature.name: feature for feature in offered}
    return [by_name[own.name if isinstance(own, Norm) else own] for own in named]


_PICTURES = [
    Feature(name, unit, (name,) * (name == "colourfulness"), None, kind="picture")
    for name, unit in UNITS.items()
]
_PAIRS = [
    Feature("sound_distance", "0 the same to 1 unlike", (), None, kind="pair"),
    Feature("spelling_overlap", "0 unlike to 1 the same", (), None, kind="pair"),
]


def features_of(language: Language, language_model: str | None = None) -> dict[str, Feature]:
    features = _named_by(language)
    if model := language_model or language.language_model:
        bits = partial(surprisal.surprisal, name=model)
        features.append(_sentence("surprisal", "bits per word", (), bits, model=model))
    return {feature.name: feature for feature in features + _PICTURES + _PAIRS}
