"""A word's likely form in the other language, from a forest over each sound and its neighbours."""

from collections.abc import Sequence
from itertools import dropwhile
from pathlib import Path

import numpy as np
import pandas as pd

from optseg.core.arguments import PathLike, split_commas
from optseg.core.errors import OptsegError
from optseg.core.spelling import option
from optseg.files.tables import Reader, Table
from optseg.files.tables.read import ENDINGS
from optseg.phonology.distance import distances
from optseg.phonology.features import NAMES, feature, vectors
from optseg.phonology.ipa import GAP, Word, split, written
from optseg.stimuli.cognates.contexts import EDGE, Columns, Site, sites_of

LEAST_COGNATES, MOST_SITES = 20, 30_000


def _transcriptions(table: Table) -> list[str]:
    if column := table.find("ipa") or table.find("segments"):
        return list(table.text(column))
    if len(table.columns) > 1:
        raise OptsegError(f'{table.name} needs a column "ipa", with the words to predict.')
    # A lone column may have a heading or not, whatever the kind of file.
    cells = [table.columns[0], *table.text(table.columns[0])]
    return list(dropwhile(lambda cell: cell.lower() in ("word", "ipa", "segments"), cells))


def words_to_predict(given: PathLike | Sequence[str]) -> tuple[list[str], list[Path]]:
    """The words in IPA, and any file that held them."""
    reader = Reader()
    if isinstance(given, Path) or str(given).lower().endswith((".txt", *ENDINGS)):
        given = _transcriptions(reader.read(str(given), ["ipa", "segments"]))
    if not (words := split_commas(given)) or not all(map(split, words)):
        example = option("predict", "hand,wɔːtə")
        raise OptsegError(f"Give the words to predict in IPA, such as {example}.")
    return words, reader.files()


def prediction_table(alignments: Sequence[Columns], words: Sequence[str]) -> pd.DataFrame:
    if len(alignments) < LEAST_COGNATES:
        raise OptsegError(
            f"Predicting needs {LEAST_COGNATES} cognates, and there are {len(alignments)}."
        )
    sounds = [split(word) for word in words]
    predicted = map(written, predict_words(alignments, sounds))
    return pd.DataFrame({"ipa_a": list(map(written, sounds)), "ipa_b": list(predicted)})


def _inputs(sites: list[Site]) -> np.ndarray:
    def near(step: int) -> np.ndarray:
        return vectors(GAP if (sound := site.near(step)) == EDGE else sound for site in sites)

    def place(site: Site) -> list[float]:
        vowels = [feature(sound, "vowel") for sound in site.word]
        return [
            site.at,
            len(site.word) - site.at,
            sum(vowels[: site.at]),
            sum(vowels[site.at + 1 :]),
        ]

    # The sound itself stands several times, so that the trees ask about it more often.
    broad = [NAMES.index(name) for name in ("gap", "vowel", "sonority", "place", "backness")]
    blocks = [*[near(0)] * 3, near(-1), near(1), near(-2)[:, broad], near(2)[:, broad]]
    return np.hstack([*blocks, *[np.array([place(site) for site in sites])] * 2])


def predict_words(alignments: Sequence[Columns], words: Sequence[Word]) -> list[Word]:
    """Every sound that comes out was seen in the other language, or is kept from the word."""
    from sklearn.ensemble import ExtraTreesClassifier

    known = sites_of(alignments)[:MOST_SITES]
    asked = [Site(word, at, pair=n) for n, word in enumerate(words) for at in range(len(word))]
    outcomes = sorted({site.outcome for site in known})
    number = {outcome: n for n, outcome in enumerate(outcomes)}
    # Rare outcomes are mostly another affix or a misjudged pair.
    labels = np.array([number[site.outcome] for site in known])
    usual = np.bincount(labels)[labels] >= min(2, np.bincount(labels).max())
    forest = ExtraTreesClassifier(100, min_samples_leaf=3, max_features=0.5, random_state=0)
    forest.fit(_inputs(known)[usual], labels[usual])
    outcomes = [outcomes[label] for label in forest.classes_]

    # Of the outcomes, take the one that is expected to be least far from the truth.
    xs, ys = [x for x in outcomes for _ in outcomes], outcomes * len(outcomes)
    longer = np.array([max(len(x), len(y)) for x, y in zip(xs, ys, strict=True)])
    loss = (np.nan_to_num(distances(xs, ys), nan=1) * longer).reshape(len(outcomes), -1)
    best = (forest.predict_proba(_inputs(asked)) @ loss).argmin(axis=1)
    seen = {site.near(0) for site in known}
    predicted: list[Word] = [()] * len(words)
    for site, choice in zip(asked, best, strict=True):
        predicted[site.pair] += outcomes[choice] if site.near(0) in seen else (site.near(0),)
    return predicted
