"""The built-in features. Each language's pack names those that it has, and adds its norms."""

from collections.abc import Callable, Iterator, Sequence, Sized
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import Any

import numpy as np

from optseg.features import orthography, phonological, sentences, surprisal
from optseg.features.pictures import UNITS
from optseg.files.resources import RESOURCES
from optseg.languages.language import Language
from optseg.languages.lemmatised import LemmatisedLanguage
from optseg.languages.norms import ZIPF_UNIT, Norm
from optseg.languages.wordfreq_lists import wordfreq_zipf
from optseg.models import puns, wordnet
from optseg.models.pretrained import PUN_MODEL

# Names that stand for several features, or for another spelling of one.
ALIASES = {
    "colour": ["colour_l", "colour_a", "colour_b"],
    "color": ["colour_l", "colour_a", "colour_b"],
    "colorfulness": ["colourfulness"],
    "characters": ["letters"],
}


@dataclass(frozen=True)
class Feature:
    """Something that optseg can measure or look up about an item."""

    name: str
    unit: str
    sources: tuple[str, ...]  # keys of `sources.SOURCES`
    # Returns a value or NaN for each text. It is None for the features of pictures and of pairs.
    function: Callable[[Sequence[str]], Any] | None
    categorical: bool = False
    vocabulary: Callable[[], Sized] | None = None  # the words it covers; None for any spelling
    kind: str = "word"  # or sentence, picture or pair
    model: str | None = None  # the pretrained model that it needs

    @property
    def needs_language(self) -> bool:
        """Return whether the feature's value depends on the items' language."""
        return self.kind in ("word", "sentence") and self.name not in ("letters", "words")

    @property
    def download(self) -> str | None:
        """Return the name of the download that the feature needs, or None if it needs none."""
        return next((source for source in self.sources if source in RESOURCES), None)


_sentence_feature = partial(Feature, kind="sentence")


def feature_catalogue(language: Language, language_model: str | None = None) -> dict[str, Feature]:
    """Return a language's built-in features by name, with those of pictures and of pairs.

    `surprisal` is among them if `language_model` or the language names a model.
    """
    features = _text_features(language)
    if model := language_model or language.language_model:
        measure = partial(surprisal.surprisal, model_name=model)
        features.append(_sentence_feature("surprisal", "bits per word", (), measure, model=model))
    features += _picture_features()
    features += [
        Feature("sound_distance", "0 the same to 1 unlike", (), None, kind="pair"),
        Feature("spelling_overlap", "0 unlike to 1 the same", (), None, kind="pair"),
    ]
    return {feature.name: feature for feature in features}


def _text_features(language: Language) -> list[Feature]:
    """Return the features of words and sentences that the language's pack names, in its order."""
    listed = language.available_features()
    # Of two features with one name, the later wins: counted syllables replace the estimate, and a
    # pack's norms replace wordfreq.
    defined = _word_features(language) + _sentence_features(language) + _sound_features(language)
    if isinstance(language, LemmatisedLanguage):
        defined += _word_form_features(language)
    for entry in listed:
        if isinstance(entry, Norm):
            defined += _norm_features(language, entry)
    by_name = {feature.name: feature for feature in defined}
    return [by_name[entry.name if isinstance(entry, Norm) else entry] for entry in listed]


def _word_features(language: Language) -> list[Feature]:
    """Define the features of a word's frequency, spelling and senses."""
    sources = language.lexicon_sources
    wordfreq_words = partial(wordfreq_zipf, language.code)
    estimate_syllables = partial(orthography.estimated_syllables, language=language)
    return [
        Feature(
            "frequency",
            ZIPF_UNIT,
            ("wordfreq",),
            language.wordfreq_values,
            vocabulary=wordfreq_words,
        ),
        Feature(
            "wordfreq",
            ZIPF_UNIT,
            ("wordfreq",),
            language.wordfreq_values,
            vocabulary=wordfreq_words,
        ),
        Feature(
            "letters",
            "count" if language.has_letters else "characters",
            (),
            orthography.count_letters,
        ),
        Feature("syllables", "count, estimated from spelling", (), estimate_syllables),
        Feature("estimated_syllables", "count, estimated from spelling", (), estimate_syllables),
        Feature(
            "neighbours",
            "words that differ by one letter",
            sources,
            lambda words: _old20_and_neighbours(tuple(words), language)[1],
        ),
        Feature(
            "old20",
            "mean edits to the 20 closest words",
            (*sources, "old20"),
            lambda words: _old20_and_neighbours(tuple(words), language)[0],
        ),
        Feature(
            "bigram_frequency",
            "mean count of its letter pairs",
            sources,
            lambda words: orthography.bigram_frequency(
                list(map(language.lower, words)), language.lexicon
            ),
        ),
        Feature("senses", "count, in all parts of speech", ("wordnet",), _count_senses),
    ]


@lru_cache(1)
def _old20_and_neighbours(words: tuple[str, ...], language: Language) -> np.ndarray:
    """Return two rows: the words' OLD20, and their neighbour counts.

    One search gives both, and they are often asked for in turn, so the last result is remembered.
    """
    return orthography.neighbourhoods(list(map(language.lower, words)), language.lexicon)


def _count_senses(words: Sequence[str]) -> list[float]:
    """Return each word's number of senses in WordNet, or NaN if it has none."""
    return [count or np.nan for count in wordnet.sense_counts(words)]


def _word_form_features(language: LemmatisedLanguage) -> list[Feature]:
    """Define the yes-or-no features `inflected` and `homograph`."""
    return [
        Feature(
            "inflected",
            "yes or no: a form of another word",
            ("simplemma",),
            lambda words: _as_yes_or_no(language.are_inflected(words)),
            categorical=True,
        ),
        Feature(
            "homograph",
            "yes or no: two pronunciations",
            (),
            lambda words: _as_yes_or_no(language.are_homographs(words)),
            categorical=True,
        ),
    ]


def _as_yes_or_no(answers: Sequence[bool | None]) -> list[str | None]:
    """Return "yes" for True and "no" for False. None stays None."""
    label_of = {True: "yes", False: "no", None: None}
    return [label_of[answer] for answer in answers]


def _sound_features(language: Language) -> list[Feature]:
    """Define `phonemes` and `pld20`, and if the sounds can be had in IPA, `syllables` and `ipa`."""
    dictionary = language.dictionary
    source = dictionary.source if dictionary else "espeak"
    vocabulary = dictionary.entries if dictionary else None
    features = [
        Feature(
            "phonemes",
            "count",
            (source,),
            partial(phonological.count_phonemes, language=language),
            vocabulary=vocabulary,
        ),
        Feature(
            "pld20",
            "mean edits to the 20 closest in sound",
            tuple(dict.fromkeys([*language.lexicon_sources, source, "old20"])),
            partial(phonological.pld20, language=language),
            vocabulary=vocabulary,
        ),
    ]
    if dictionary is None or dictionary.as_ipa is None:
        if not language.voice:
            return features
        source = "espeak"
        vocabulary = None
    count_syllables = partial(sentences.count_syllables, language=language)
    write_ipa = partial(phonological.ipa_texts, language=language)
    return [
        *features,
        Feature("syllables", "count", (source,), count_syllables, vocabulary=vocabulary),
        Feature(
            "ipa",
            "IPA, without stress",
            (source,),
            write_ipa,
            categorical=True,
            vocabulary=vocabulary,
        ),
    ]


def _sentence_features(language: Language) -> list[Feature]:
    """Define the features of a sentence's length, its words' frequencies, and puns."""
    sources = (language.frequency_source,)
    mean_zipf = partial(sentences.summarise_zipf, language=language, statistic="mean")
    lowest_zipf = partial(sentences.summarise_zipf, language=language, statistic="min")
    return [
        _sentence_feature("words", "count", (), sentences.word_counts),
        _sentence_feature("mean_frequency", "mean Zipf of its words", sources, mean_zipf),
        _sentence_feature("lowest_frequency", "Zipf of its rarest word", sources, lowest_zipf),
        _sentence_feature(
            "pun_probability", "0 to 1", ("puns",), _pun_probabilities, model=PUN_MODEL
        ),
    ]


def _pun_probabilities(texts: Sequence[str]) -> np.ndarray:
    """Return the probability that each text holds a pun, by the bundled pun model."""
    return puns.bundled_pun_model().predict(texts).probability


def _norm_features(language: Language, norm: Norm) -> Iterator[Feature]:
    """Yield a norm as a feature of words, and for valence and arousal also as ones of sentences."""
    yield Feature(
        norm.name, norm.unit, norm.sources, norm.values_of, norm.categorical, norm.all_values
    )
    if norm.name in ("valence", "arousal"):
        mean = partial(sentences.mean_rating, language=language, norm=norm)
        yield _sentence_feature(f"mean_{norm.name}", "over its rated words", norm.sources, mean)
    if norm.name == "valence":
        share = partial(sentences.share_of_words_rated, language=language, norm=norm)
        yield _sentence_feature("affect_coverage", "share of words rated", norm.sources, share)


def _picture_features() -> Iterator[Feature]:
    """Yield the features of pictures. Only colourfulness has a work to cite."""
    for name, unit in UNITS.items():
        sources = ("colourfulness",) if name == "colourfulness" else ()
        yield Feature(name, unit, sources, None, kind="picture")
