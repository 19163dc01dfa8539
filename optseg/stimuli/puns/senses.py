"""The two WordNet senses of a word that its sentence best supports."""

from collections.abc import Sequence
from itertools import chain
from typing import Any

import numpy as np

from optseg.models import wordnet
from optseg.models.vectors import load_vectors
from optseg.stimuli.puns import SENSE_MODEL

_COMMON = set(
    """a an the and or but so if of to in on at by for from with as is are was were be been it its
    he she they we you i his her their our your my him them me us that this not no has have had do
    did does said when who what there""".split()
)


def candidates(tokens: list[str], place: int) -> list[Any]:
    """The senses of the word, of phrases that hold it, and of an adverb's adjective."""
    if (word := tokens[place].removesuffix("'s")) in _COMMON:  # to WordNet, "me" is Maine
        return []
    ends = [
        (a, b) for a in range(max(0, place - 2), place + 1) for b in range(place + 1, place + 4)
    ]
    phrases = [" ".join(tokens[a:b]) for a, b in ends if b - a > 1]
    # WordNet inflects only a phrase's end, and "took off" is inflected at its start.
    verb = wordnet.wordnet().morphy(word, "v") or word
    phrases += [f"{verb} {token}" for token in tokens[place + 1 : place + 3]]
    own, *within = wordnet.senses([word, *phrases])
    adverbs = [lemma for sense in own if sense.pos() == "r" for lemma in sense.lemmas()]
    stems = [
        stem.name() for lemma in adverbs if lemma.name() == word for stem in lemma.pertainyms()
    ]
    return list(dict.fromkeys(chain(own, *within, *wordnet.senses(stems))))


def _gloss(sense: Any) -> str:
    names = ", ".join(sense.lemma_names()[:3]).replace("_", " ")
    return "; ".join([f"{names}: {sense.definition()}", *sense.examples()[:2]])


def _uses(sense: Any, word: str) -> int:
    """How often WordNet's tagged texts have the word in this sense."""
    return sum(lemma.count() for lemma in sense.lemmas() if lemma.name()[:3] == word[:3])


def two_senses(sentences: Sequence[list[str]], places: Sequence[int]) -> list[list[Any]]:
    """The first fits the words around it. The second is unlike it, and another word evokes it."""
    if not sentences:
        return []
    cases = []
    for tokens, at in zip(sentences, places, strict=True):
        senses, around = candidates(tokens, at), " ".join(tokens[max(0, at - 3) : at + 4])
        words = (token.removesuffix("'s") for token in tokens if token != tokens[at])
        cues = [word for word in words if word[0].isalpha() and word not in _COMMON] or [around]
        cases.append((tokens[at], senses, [*map(_gloss, senses), around, *cues]))
    vectors = load_vectors(SENSE_MODEL)
    vectors.directions([text for *_, texts in cases for text in texts])  # faster all at once
    found = []
    for word, senses, texts in cases:
        if len(senses) > 1:
            glosses, context = np.split(np.nan_to_num(vectors.directions(texts)), [len(senses)])
            fits = glosses @ context.T
            plain = fits[:, 0] + 0.02 * np.log1p([_uses(sense, word) for sense in senses])
            pairs = plain[:, None] + 2 * fits[:, 1:].max(axis=1) - 0.6 * glosses @ glosses.T
            np.fill_diagonal(pairs, -np.inf)
            senses = [senses[at] for at in np.unravel_index(pairs.argmax(), pairs.shape)]
        found.append(senses)
    return found
