"""Which words are of one family, as "teach", "taught" and "teacher" are."""

from collections.abc import Sequence
from importlib.metadata import version

import numpy as np

from optseg import __version__
from optseg.files.cache import Arrays, cached_arrays
from optseg.languages.families import build_families
from optseg.languages.language import Language

_MIN_WORDS_TO_CACHE = 3000


def word_families(words: Sequence[str], language: Language) -> np.ndarray:
    """Return a name for each word's family, by the language's rules. Relatives get the same name.

    The results for a long list are kept in optseg's cache.
    """

    def compute() -> Arrays:
        """Return the families' names as an entry for the cache."""
        rules = language.family_rules(list(map(language.lower, words)))
        return {"stems": np.array(build_families(rules), str)}

    if len(words) < _MIN_WORDS_TO_CACHE:
        return compute()["stems"]
    key = ascii((language.code, version("nltk"), __version__, words))
    return cached_arrays("families", key, compute)["stems"]
