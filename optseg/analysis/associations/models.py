"""What a score may be predicted from: letters, sounds or an embedding."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer

from optseg.analysis.associations.sample import Sample
from optseg.analysis.associations.sounds import FEATURES, sound_features
from optseg.core.errors import counted, listing
from optseg.models.vectors import Vectors
from optseg.models.vectors.load import unit_length
from optseg.phonology.ipa import Word

NGRAMS, SOUNDS = "character n-grams", "sound features"
MOST_NGRAMS = 1000


@dataclass(frozen=True)
class Model:
    name: str
    layers: dict[str, Any]  # items x features, for all items; the one layer of most models is ""
    has: np.ndarray  # which items it can read
    names: list[str] = field(default_factory=list)  # of the features, where they mean something
    emphasis: np.ndarray | float = 1.0
    vectors: Vectors | None = None

    def features(
        self, layer: str, sample: Sample, places: np.ndarray | None = None
    ) -> tuple[np.ndarray, np.ndarray]:
        """The values of the sample's items, or of those at `places`; and which features they are.
        The sample's items decide which are used and on what scale, and their scores play no part.
        """
        table = self.layers[layer]
        own, wanted = table[sample.places], table[sample.places if places is None else places]
        if sparse.issparse(table):
            used = _widespread(own, sample)
            return wanted[:, used].toarray(), used
        mean, sd = own.mean(axis=0, dtype=float), own.std(axis=0, dtype=float)
        scaled = (wanted - mean) / np.where(sd > 1e-9, sd, np.inf) * self.emphasis
        return scaled.astype(np.float32), np.arange(table.shape[1])


def _widespread(counts: sparse.csr_matrix, sample: Sample) -> np.ndarray:
    """The n-grams of the most families. One that a single family has can predict no other."""
    rows = np.arange(counts.shape[0])
    membership = sparse.csr_matrix((np.ones(len(rows)), (sample.family_numbers, rows)))
    families = (membership @ counts).getnnz(axis=0)
    commonest = np.argsort(-families, kind="stable")[:MOST_NGRAMS]
    return commonest[: max(1, np.count_nonzero(families[commonest] > 1))]


def ngram_model(texts: Sequence[str]) -> Model:
    counter = CountVectorizer(analyzer="char_wb", ngram_range=(1, 3), dtype=np.float32)
    counts = counter.fit_transform(texts)
    names = [name.replace(" ", "#") for name in counter.get_feature_names_out()]
    return Model(NGRAMS, {"": counts}, np.ones(len(texts), bool), names)


def sound_model(texts: Sequence[str], sounds: Sequence[Word], notes: list[str]) -> Model:
    has = np.array([bool(word) for word in sounds])
    notes += _absent(texts, has, f"The model of {SOUNDS} has no pronunciation")
    emphasis = np.array(list(FEATURES.values()))
    return Model(SOUNDS, {"": sound_features(sounds)}, has, list(FEATURES), emphasis)


def embedding_model(texts: Sequence[str], vectors: Vectors, notes: list[str]) -> Model:
    rows, distinct = pd.factorize(np.array(texts, object))
    embedded = vectors.embed(list(distinct))[:, rows]
    has = ~np.isnan(unit_length(embedded[-1])).any(axis=1)
    notes += _absent(texts, has, f"{vectors.name} has no vector")
    layers = dict(zip(map(str, vectors.layers), embedded, strict=True))
    return Model(vectors.name, layers, has, vectors=vectors)


def _absent(texts: Sequence[str], has: np.ndarray, start: str) -> list[str]:
    absent = list(dict.fromkeys(np.array(texts, object)[~has]))
    note = f"{start} for {counted(len(absent), 'item')}, left out: {listing(absent, 20)}."
    return [note] if absent else []
