"""Which words are of one family, as "teach", "taught" and "teacher" are."""

from collections.abc import Iterator, Sequence
from importlib.metadata import version

import numpy as np
from rapidfuzz.distance import Prefix

from optseg import __version__
from optseg.files import resources
from optseg.languages.language import Language
from optseg.languages.lemmatised import Lemmatised
from optseg.languages.norms import look_up

# Stems are relatives if they start with this many letters in common, and have few left over.
SHARED, LEFT_OVER = 6, 4
MOST_STEMS = 4  # in one family, so that a chain of likenesses cannot join unrelated words


def stems(words: Sequence[str], language: Language) -> np.ndarray:
    """A name for each word's family: by the language's own rules, or else by general ones."""

    def compute() -> resources.Arrays:
        lower = list(map(language.lower, words))
        return {"stems": np.array(language.families(lower) or _by_likeness(lower, language), str)}

    if len(words) < 3000:
        return compute()["stems"]
    key = ascii((language.code, version("nltk"), __version__, words))
    return resources.cached("families", key, compute)["stems"]


def _by_likeness(words: list[str], language: Language) -> list[str]:
    from nltk.stem import SnowballStemmer
    from scipy.cluster.hierarchy import DisjointSet

    name, bases = language.name.lower(), words
    stem = SnowballStemmer(name).stem if name in SnowballStemmer.languages else str
    if isinstance(language, Lemmatised):
        found = look_up(language.vocabulary["base"], words)
        bases = [b.lower() if isinstance(b, str) else w for w, b in zip(words, found, strict=True)]
    stem_of = {base: stem(base) for base in bases}
    families = DisjointSet(stem_of.values())
    for a, b in _alike(sorted(families)):
        if families.subset_size(a) + families.subset_size(b) <= MOST_STEMS:
            families.merge(a, b)
    for base, own in stem_of.items():
        if (parent := language.parent_of(base)) != base:
            families.add(stem(parent))
            families.merge(own, stem(parent))
    return [families[stem_of[base]] for base in bases]


def _alike(ordered: list[str]) -> Iterator[tuple[str, str]]:
    """Pairs with a long beginning in common, the most alike first."""
    pairs = []
    for at, a in enumerate(ordered):
        for b in ordered[at + 1 : at + 1 + MOST_STEMS]:
            if a[:SHARED] != b[:SHARED]:
                break
            shared = Prefix.similarity(a, b)
            left = len(a) + len(b) - 2 * shared
            # Where both stems go on, the beginning may be little more than a prefix: "weiter-".
            if left <= (LEFT_OVER if shared == len(a) else min(LEFT_OVER, shared - SHARED + 1)):
                pairs.append((left, -shared, a, b))
    return (pair[2:] for pair in sorted(pairs))
