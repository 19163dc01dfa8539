"""What a score may be predicted from: letters, sounds or an embedding."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer

from optseg.analysis.associations.items.sample import Sample
from optseg.analysis.associations.predictors.sound_features import FEATURE_SCALES, sound_features
from optseg.core.errors import counted, listing
from optseg.models.vectors import Vectors
from optseg.models.vectors.load import unit_length
from optseg.phonology.ipa import Word

NGRAM_MODEL_NAME = "character n-grams"
SOUND_MODEL_NAME = "sound features"
ONLY_LAYER = ""  # the name of the one layer of n-grams and of sound features
MAX_NGRAMS = 1000


@dataclass(frozen=True)
class Model:
    """One way to turn items into numbers, with those numbers for all items, scored or new."""

    name: str
    layers: dict[str, Any]  # for each layer, a dense or sparse matrix of items x features
    covers_item: np.ndarray  # for each item, whether the model has values for it
    feature_names: list[str] = field(default_factory=list)  # empty where they mean nothing
    feature_scales: np.ndarray | float = 1.0  # the SD that each dense feature is given
    vectors: Vectors | None = None

    def feature_matrix(
        self, layer: str, sample: Sample, item_rows: np.ndarray | None = None
    ) -> np.ndarray:
        """Return a layer's values as items x features, for the sample's items or for `item_rows`.

        The sample's items decide which n-grams are used, and the mean and SD by which any other
        features are standardised. Their scores play no part.
        """
        matrix = self.layers[layer]
        values = matrix[sample.item_rows if item_rows is None else item_rows]
        if sparse.issparse(matrix):
            return values[:, self.used_features(layer, sample)].toarray()
        reference = matrix[sample.item_rows]
        mean = reference.mean(axis=0, dtype=float)
        sd = reference.std(axis=0, dtype=float)
        z_scores = (values - mean) / np.where(sd > 1e-9, sd, np.inf)
        return (z_scores * self.feature_scales).astype(np.float32)

    def used_features(self, layer: str, sample: Sample) -> np.ndarray:
        """Return the positions of a layer's features that `feature_matrix` has for this sample."""
        matrix = self.layers[layer]
        if sparse.issparse(matrix):
            return _most_widespread_ngrams(matrix[sample.item_rows], sample)
        return np.arange(matrix.shape[1])


def _most_widespread_ngrams(counts: sparse.csr_matrix, sample: Sample) -> np.ndarray:
    """Return the columns of `counts`, as items x n-grams, that occur in the most families.

    An n-gram that a single family has can predict no other, so it is left out. At least one column
    is returned, and at most `MAX_NGRAMS`.
    """
    rows = np.arange(counts.shape[0])
    membership = sparse.csr_matrix((np.ones(len(rows)), (sample.family_numbers, rows)))
    n_families = (membership @ counts).getnnz(axis=0)
    commonest = np.argsort(-n_families, kind="stable")[:MAX_NGRAMS]
    n_shared = np.count_nonzero(n_families[commonest] > 1)
    return commonest[: max(1, n_shared)]


def ngram_model(texts: Sequence[str]) -> Model:
    """Return the model whose features count the sequences of one to three letters in each text."""
    counter = CountVectorizer(analyzer="char_wb", ngram_range=(1, 3), dtype=np.float32)
    counts = counter.fit_transform(texts)
    names = [name.replace(" ", "#") for name in counter.get_feature_names_out()]
    return Model(NGRAM_MODEL_NAME, {ONLY_LAYER: counts}, np.ones(len(texts), bool), names)


def sound_model(texts: Sequence[str], sounds: Sequence[Word], notes: list[str]) -> Model:
    """Return the model of phonetic features, and note the items that have no sounds."""
    has_sounds = np.array([bool(word) for word in sounds])
    problem = f"The model of {SOUND_MODEL_NAME} has no pronunciation"
    _note_uncovered_items(texts, has_sounds, problem, notes)
    layers = {ONLY_LAYER: sound_features(sounds)}
    scales = np.array(list(FEATURE_SCALES.values()))
    return Model(SOUND_MODEL_NAME, layers, has_sounds, list(FEATURE_SCALES), scales)


def embedding_model(texts: Sequence[str], vectors: Vectors, notes: list[str]) -> Model:
    """Return the model of each text's vector in each layer, and note the items that have none."""
    positions, distinct_texts = pd.factorize(np.array(texts, object))
    embeddings = vectors.embed(list(distinct_texts))[:, positions]
    has_vector = ~np.isnan(unit_length(embeddings[-1])).any(axis=1)
    _note_uncovered_items(texts, has_vector, f"{vectors.name} has no vector", notes)
    layers = dict(zip(map(str, vectors.layers), embeddings, strict=True))
    return Model(vectors.name, layers, has_vector, vectors=vectors)


def _note_uncovered_items(
    texts: Sequence[str], is_covered: np.ndarray, problem: str, notes: list[str]
) -> None:
    """Add a note that starts with `problem` and lists the texts that a model must leave out."""
    uncovered = list(dict.fromkeys(np.array(texts, object)[~is_covered]))
    if uncovered:
        count = counted(len(uncovered), "item")
        notes.append(f"{problem} for {count}, left out: {listing(uncovered, 20)}.")
