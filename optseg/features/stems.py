"""Which words are forms of one another."""

from collections.abc import Sequence
from importlib.metadata import version

import numpy as np

from optseg import __version__
from optseg.files import resources
from optseg.languages.language import Language


def stems(words: Sequence[str], language: Language) -> np.ndarray:
    """Each word's stem. Words share one if any of the language's stemmers says so."""

    def compute() -> resources.Arrays:
        from scipy.cluster.hierarchy import DisjointSet

        stemmers = language.stemmers()
        found = [[stemmer(word.lower()) for stemmer in stemmers] for word in words]
        families = DisjointSet(stem for row in found for stem in row)
        for first, *others in found:
            for other in others:
                families.merge(first, other)
        return {"stems": np.array([families[row[0]] for row in found], str)}

    if len(words) < 3000:
        return compute()["stems"]
    key = ascii((language.code, version("nltk"), __version__, words))
    return resources.cached("stems", key, compute)["stems"]
