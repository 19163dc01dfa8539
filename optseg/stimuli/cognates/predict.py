"""A word's likely form in the other language, from a forest over each sound and its neighbours."""

from collections.abc import Sequence
from itertools import dropwhile
from pathlib import Path

import numpy as np
import pandas as pd

from optseg.core.arguments import PathLike, split_commas
from optseg.core.errors import OptsegError
from optseg.core.option_names import option
from optseg.core.slow_imports import sklearn_ensemble
from optseg.files.tables import Reader, Table
from optseg.files.tables.read import TABLE_EXTENSIONS
from optseg.phonology.distance import sound_distances
from optseg.phonology.features import FEATURE_NAMES, feature_value, feature_vectors
from optseg.phonology.ipa import GAP, Word, join_sounds, split_sounds
from optseg.stimuli.cognates.sites import WORD_EDGE, Alignment, Site, sites_of

MIN_COGNATES = 20
MAX_TRAINING_SITES = 30_000
_BROAD_FEATURES = ("gap", "vowel", "sonority", "place", "backness")  # for sounds two places away


def read_words_to_predict(source: PathLike | Sequence[str]) -> tuple[list[str], list[Path]]:
    """Return the words in IPA that the user typed or put in a file, and any file that was read."""
    reader = Reader()
    if isinstance(source, Path) or str(source).lower().endswith((".txt", *TABLE_EXTENSIONS)):
        source = _transcriptions_in(reader.read(str(source), ["ipa", "segments"]))
    words = split_commas(source)
    if not words or not all(map(split_sounds, words)):
        example = option("predict", "hand,wɔːtə")
        raise OptsegError(f"Give the words to predict in IPA, such as {example}.")
    return words, reader.checked_input_files()


def _transcriptions_in(table: Table) -> list[str]:
    """Return the texts in a table's column "ipa" or "segments", or else in its only column."""
    if column := table.find_column("ipa") or table.find_column("segments"):
        return list(table.text(column))
    if len(table.columns) > 1:
        raise OptsegError(f'{table.name} needs a column "ipa", with the words to predict.')
    # A lone column may have a heading or not, whatever the kind of file.
    cells = [table.columns[0], *table.text(table.columns[0])]
    return list(dropwhile(lambda cell: cell.lower() in ("word", "ipa", "segments"), cells))


def prediction_table(alignments: Sequence[Alignment], words: Sequence[str]) -> pd.DataFrame:
    """Return each word (`ipa_a`) with the form (`ipa_b`) that the aligned cognates predict."""
    if len(alignments) < MIN_COGNATES:
        raise OptsegError(
            f"Predicting needs {MIN_COGNATES} cognates, and there are {len(alignments)}."
        )
    sounds = [split_sounds(word) for word in words]
    predictions = predict_words(alignments, sounds)
    return pd.DataFrame(
        {"ipa_a": list(map(join_sounds, sounds)), "ipa_b": list(map(join_sounds, predictions))}
    )


def predict_words(alignments: Sequence[Alignment], words: Sequence[Word]) -> list[Word]:
    """Return the likely sounds in the second language of each word of the first.

    It learns from the aligned cognates. A sound that none of them has is kept as it is, and every
    other sound that comes out was seen in the second language.
    """
    training_sites = sites_of(alignments)[:MAX_TRAINING_SITES]
    new_sites = [
        Site(word, position, word_number=number)
        for number, word in enumerate(words)
        for position in range(len(word))
    ]
    outcomes = _predict_outcomes(training_sites, new_sites)
    seen_sounds = {site.sound for site in training_sites}
    predictions: list[Word] = [()] * len(words)
    for site, outcome in zip(new_sites, outcomes, strict=True):
        predictions[site.word_number] += outcome if site.sound in seen_sounds else (site.sound,)
    return predictions


def _predict_outcomes(training_sites: list[Site], new_sites: list[Site]) -> list[Word]:
    """Return for each new site the outcome that a forest expects to be least far from the truth."""
    outcomes = sorted({site.outcome for site in training_sites})
    label_of_outcome = {outcome: label for label, outcome in enumerate(outcomes)}
    labels = np.array([label_of_outcome[site.outcome] for site in training_sites])
    # Rare outcomes are mostly another affix or a misjudged pair.
    label_counts = np.bincount(labels)
    is_common = label_counts[labels] >= min(2, label_counts.max())
    forest = sklearn_ensemble.ExtraTreesClassifier(
        100, min_samples_leaf=3, max_features=0.5, random_state=0
    )
    forest.fit(_predictors(training_sites)[is_common], labels[is_common])
    outcomes = [outcomes[label] for label in forest.classes_]
    expected_losses = forest.predict_proba(_predictors(new_sites)) @ _loss_matrix(outcomes)
    return [outcomes[best] for best in expected_losses.argmin(axis=1)]


def _loss_matrix(outcomes: list[Word]) -> np.ndarray:
    """Return the sound distance between each two outcomes, times the length of the longer."""
    firsts = [outcome for outcome in outcomes for _ in outcomes]
    seconds = outcomes * len(outcomes)
    longer_lengths = np.array([max(len(a), len(b)) for a, b in zip(firsts, seconds, strict=True)])
    losses = np.nan_to_num(sound_distances(firsts, seconds), nan=1) * longer_lengths
    return losses.reshape(len(outcomes), -1)


def _predictors(sites: list[Site]) -> np.ndarray:
    """Return a row for each site: the features of its sound and its neighbours, and its place."""

    def features_at(offset: int) -> np.ndarray:
        """Return the features of the sound so many places from each site, or those of a gap."""
        sounds = (site.sound_at(offset) for site in sites)
        return feature_vectors(GAP if sound == WORD_EDGE else sound for sound in sounds)

    broad = [FEATURE_NAMES.index(name) for name in _BROAD_FEATURES]
    positions = np.array([_position_in_word(site) for site in sites])
    # The sound itself stands several times, so that the trees ask about it more often.
    blocks = [features_at(0)] * 3
    blocks += [features_at(-1), features_at(1), features_at(-2)[:, broad], features_at(2)[:, broad]]
    return np.hstack([*blocks, positions, positions])


def _position_in_word(site: Site) -> list[float]:
    """Return a site's distance from its word's start and end in sounds, and then in vowels."""
    vowels = [feature_value(sound, "vowel") for sound in site.word]
    return [
        site.position,
        len(site.word) - site.position,
        sum(vowels[: site.position]),
        sum(vowels[site.position + 1 :]),
    ]
