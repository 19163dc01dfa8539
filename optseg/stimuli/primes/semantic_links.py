"""Which words are linked in meaning, by association norms or by vectors."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from optseg.models.vectors import Vectors
from optseg.stimuli.primes.pool import PrimePool

LINKED_SHARE = 0.05  # This share of all words, the nearest to a target, counts as linked to it.


@dataclass
class SemanticLinks:
    """The user's association norms and vectors. With neither source, no link is known."""

    pool: PrimePool
    associations: pd.DataFrame | None  # `cue`, `response` and `strength`
    vectors: Vectors | None

    def cosines(self, targets: Sequence[str], primes: Sequence[str]) -> np.ndarray:
        """Return the cosines as targets x primes, with NaN where a word has no vector."""
        return self._unit_vectors(targets) @ self._unit_vectors(primes).T

    def relatedness_costs(self, targets: Sequence[str], primes: Sequence[str]) -> np.ndarray:
        """Return the costs, as targets x primes, of pairs that should be unrelated in meaning.

        A link costs infinity. Each source adds from 0 to 1 for a hint of one.
        """
        costs = np.zeros((len(targets), len(primes)))
        if self.associations is not None:
            words, graph = self._association_graph
            prime_nodes = words.get_indexer(primes)
            target_associates = graph[words.get_indexer(targets)]
            # Two words that share an associate, as lion and stripes do, prime each other weakly.
            n_shared = (target_associates @ graph[prime_nodes].T).toarray()
            costs += n_shared / (1 + n_shared)
            costs[target_associates[:, prime_nodes].toarray() > 0] = np.inf
        if self.vectors is not None and costs.size:
            cosines = np.nan_to_num(self.cosines(targets, primes), nan=-1)
            with_all_words = self.cosines(targets, list(self.pool.words["form"]))
            has_vector = ~np.isnan(with_all_words).all(axis=0)
            with_all_words = np.nan_to_num(with_all_words[:, has_vector], nan=1)
            if with_all_words.size:
                quantiles = [0.5, 1 - LINKED_SHARE]
                median, threshold = np.quantile(with_all_words, quantiles, axis=1, keepdims=True)
                costs += np.clip((cosines - median) / (threshold - median + 1e-6), 0, 1)
                costs[cosines > threshold] = np.inf
        return costs

    def measure_pairs(self, targets: Sequence[str], primes: Sequence[str]) -> dict[str, np.ndarray]:
        """Return the forward "strength" and the "cosine" of each target with the prime beside it.

        A key is absent without its source, and a value is NaN if the source lacks the word. But
        a target that nobody gave to a known cue has a strength of 0.
        """
        measures = {}
        if self.associations is not None:
            rows = self.associations[self.associations["cue"].isin(primes)]
            strengths = rows.set_index(["cue", "response"])["strength"]
            strengths = strengths.reindex(pd.MultiIndex.from_arrays([primes, targets])).to_numpy()
            is_cue = pd.Index(primes).isin(rows["cue"].unique())
            measures["strength"] = np.where(np.isnan(strengths) & is_cue, 0, strengths)
        if self.vectors is not None:
            products = self._unit_vectors(targets) * self._unit_vectors(primes)
            measures["cosine"] = products.sum(axis=1)
        return {name: values.astype(float).round(4) for name, values in measures.items()}

    @cached_property
    def cues_of_targets(self) -> set[str]:
        """Return every cue that brings one of the targets to mind."""
        if self.associations is None:
            return set()
        is_target = self.associations["response"].isin(self.pool.targets.forms)
        return set(self.associations["cue"][is_target])

    def _unit_vectors(self, forms: Sequence[str]) -> np.ndarray:
        """Return each form's vector at unit length, or a row of NaN if it has none."""
        assert self.vectors is not None
        return self.vectors.unit_vectors(self.pool.as_written(forms))

    @cached_property
    def _association_graph(self) -> tuple[pd.Index, csr_array]:
        """Return the norms' words, and a matrix with 1 for two that are linked in either direction.

        Its last row and column are empty. They serve all other words, whose index is -1.
        """
        assert self.associations is not None
        nodes, words = pd.factorize(self.associations[["cue", "response"]].to_numpy().ravel())
        cues, responses = nodes[::2], nodes[1::2]
        size = len(words) + 1
        links = csr_array((np.ones(len(cues)), (cues, responses)), (size, size))
        return pd.Index(words, dtype=object), ((links + links.T) > 0).astype(float)
