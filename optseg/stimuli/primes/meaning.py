"""Which words are linked in meaning, by association norms or by vectors."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from optseg.models.vectors import Vectors
from optseg.stimuli.primes.stock import Stock

NEAR = 0.05  # this share of all words, the nearest to a target, counts as linked to it


@dataclass
class Meaning:
    """Each table is targets x primes. With neither source, no link is known."""

    stock: Stock
    associations: pd.DataFrame | None
    vectors: Vectors | None

    def cosines(self, targets: Sequence[str], primes: Sequence[str]) -> np.ndarray:
        """NaN where a word has no vector."""
        return self.directions(targets) @ self.directions(primes).T

    def directions(self, forms: Sequence[str]) -> np.ndarray:
        assert self.vectors is not None
        return self.vectors.directions(self.stock.as_written(forms))

    def costs(self, targets: Sequence[str], primes: Sequence[str]) -> np.ndarray:
        """For pairs that should be unrelated: infinite for a link, and from 0 to 1 for a hint."""
        costs = np.zeros((len(targets), len(primes)))
        if self.associations is not None:
            (own, theirs), names = map(self._links, (targets, primes)), self._graph[0]
            # Two words that share an associate, as lion and stripes do, prime each other weakly.
            shared = (own @ theirs.T).toarray()
            costs += shared / (1 + shared)
            costs[own[:, names.get_indexer(primes)].toarray() > 0] = np.inf
        if self.vectors is not None and costs.size:
            cosines = np.nan_to_num(self.cosines(targets, primes), nan=-1)
            usual = self.cosines(targets, list(self.stock.words["form"]))
            usual = np.nan_to_num(usual[:, ~np.isnan(usual).all(axis=0)], nan=1)
            if usual.size:
                middle, near = np.quantile(usual, [0.5, 1 - NEAR], axis=1, keepdims=True)
                costs += np.clip((cosines - middle) / (near - middle + 1e-6), 0, 1)
                costs[cosines > near] = np.inf
        return costs

    @cached_property
    def cues_of_targets(self) -> set[str]:
        """Return every cue that brings one of the targets to mind."""
        if (pairs := self.associations) is None:
            return set()
        return set(pairs["cue"][pairs["response"].isin(self.stock.targets.forms)])

    @cached_property
    def _graph(self) -> tuple[pd.Index, csr_array]:
        """The words, and their links in either direction. An empty last row is for other words."""
        assert self.associations is not None
        codes, names = pd.factorize(self.associations[["cue", "response"]].to_numpy().ravel())
        size = len(names) + 1
        links = csr_array((np.ones(len(codes) // 2), (codes[::2], codes[1::2])), (size, size))
        return pd.Index(names, dtype=object), ((links + links.T) > 0).astype(float)

    def _links(self, forms: Sequence[str]) -> csr_array:
        names, links = self._graph
        return links[names.get_indexer(forms)]

    def of_pairs(self, targets: Sequence[str], primes: Sequence[str]) -> dict[str, np.ndarray]:
        """For each pair in turn, its forward `strength` and its `cosine`, as far as known."""
        found = {}
        if self.associations is not None:
            cued = self.associations[self.associations["cue"].isin(primes)]
            known = cued.set_index(["cue", "response"])["strength"]
            strength = known.reindex(pd.MultiIndex.from_arrays([primes, targets])).to_numpy()
            # A response that nobody gave to a cue has a strength of 0.
            is_cue = pd.Index(primes).isin(cued["cue"].unique())
            found["strength"] = np.where(np.isnan(strength) & is_cue, 0, strength)
        if self.vectors is not None:
            found["cosine"] = (self.directions(targets) * self.directions(primes)).sum(axis=1)
        return {name: values.astype(float).round(4) for name, values in found.items()}
