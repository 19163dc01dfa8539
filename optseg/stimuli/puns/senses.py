"""The two WordNet senses of a word that its sentence best supports."""

from collections.abc import Sequence
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from optseg.models import wordnet
from optseg.models.vectors import Vectors, load_vectors
from optseg.stimuli.puns.constants import SENSE_MODEL

Sense = Any  # a Synset of nltk, which has no type annotations

_FUNCTION_WORDS = set(
    """a an the and or but so if of to in on at by for from with as is are was were be been it its
    he she they we you i his her their our your my him them me us that this not no has have had do
    did does said when who what there""".split()
)
# The weights in the score of a pair of senses, where the first one's fit to its context has 1.
_USAGE_WEIGHT = 0.02
_CUE_WEIGHT = 2
_SIMILARITY_WEIGHT = 0.6


class _WordInContext(NamedTuple):
    """A possible pun word, with its senses and the parts of its sentence that may evoke them."""

    word: str
    senses: list[Sense]
    context: str  # the word, with up to three tokens on either side
    cues: list[str]  # the sentence's other content words, or else the context

    def texts_to_embed(self) -> list[str]:
        """Return each sense's gloss, then the context, and then the cues."""
        return [*map(_gloss, self.senses), self.context, *self.cues]


def choose_sense_pairs(
    sentences: Sequence[list[str]], word_positions: Sequence[int]
) -> list[list[Sense]]:
    """Return two WordNet senses for one word of each sentence, or fewer if it has no two.

    `sentences` are lists of tokens, and `word_positions` index them. The first sense fits the
    words around the word. The second is unlike the first, and some other word evokes it.
    """
    if not sentences:
        return []
    words = list(map(_word_in_context, sentences, word_positions))
    vectors = load_vectors(SENSE_MODEL)
    # The vectors remember each text, and it is faster to embed them all at once.
    vectors.unit_vectors([text for word in words for text in word.texts_to_embed()])
    return [_best_sense_pair(word, vectors) for word in words]


def _word_in_context(tokens: list[str], position: int) -> _WordInContext:
    """Return the token at this position, with its senses, its context and its sentence's cues."""
    word = tokens[position]
    context = " ".join(tokens[max(0, position - 3) : position + 4])
    other_words = [token.removesuffix("'s") for token in tokens if token != word]
    cues = [other for other in other_words if other[0].isalpha() and other not in _FUNCTION_WORDS]
    return _WordInContext(word, _candidate_senses(tokens, position), context, cues or [context])


def _candidate_senses(tokens: list[str], position: int) -> list[Sense]:
    """Return the senses of a token, of the phrases that hold it, and of an adverb's adjective."""
    word = tokens[position].removesuffix("'s")
    if word in _FUNCTION_WORDS:  # To WordNet, "me" is Maine.
        return []
    phrases = [
        " ".join(tokens[start:end])
        for start in range(max(0, position - 2), position + 1)
        for end in range(position + 1, position + 4)
        if end - start > 1
    ]
    # WordNet inflects only a phrase's end, and "took off" is inflected at its start.
    verb = wordnet.load_wordnet().morphy(word, "v") or word
    phrases += [f"{verb} {particle}" for particle in tokens[position + 1 : position + 3]]
    word_senses, *phrase_senses = wordnet.senses([word, *phrases])
    adverbs = [lemma for sense in word_senses if sense.pos() == "r" for lemma in sense.lemmas()]
    adjectives = [
        adjective.name()
        for adverb in adverbs
        if adverb.name() == word
        for adjective in adverb.pertainyms()
    ]
    return list(dict.fromkeys(chain(word_senses, *phrase_senses, *wordnet.senses(adjectives))))


def _best_sense_pair(word: _WordInContext, vectors: Vectors) -> list[Sense]:
    """Return the two senses that best make the word a pun, or all of them if there are fewer."""
    if len(word.senses) < 2:
        return word.senses
    directions = np.nan_to_num(vectors.unit_vectors(word.texts_to_embed()))
    glosses, context_and_cues = np.split(directions, [len(word.senses)])
    cosines = glosses @ context_and_cues.T
    usage = np.log1p([_count_tagged_uses(sense, word.word) for sense in word.senses])
    fit_as_first = cosines[:, 0] + _USAGE_WEIGHT * usage
    fit_as_second = _CUE_WEIGHT * cosines[:, 1:].max(axis=1)
    scores = fit_as_first[:, None] + fit_as_second - _SIMILARITY_WEIGHT * glosses @ glosses.T
    np.fill_diagonal(scores, -np.inf)
    first, second = np.unravel_index(scores.argmax(), scores.shape)
    return [word.senses[first], word.senses[second]]


def _gloss(sense: Sense) -> str:
    """Return one text with up to three of a sense's words, its definition and two examples."""
    names = ", ".join(sense.lemma_names()[:3]).replace("_", " ")
    return "; ".join([f"{names}: {sense.definition()}", *sense.examples()[:2]])


def _count_tagged_uses(sense: Sense, word: str) -> int:
    """Return how often WordNet's tagged texts have the word in this sense.

    Any lemma with the word's first three letters counts, since the word may be inflected.
    """
    return sum(lemma.count() for lemma in sense.lemmas() if lemma.name()[:3] == word[:3])
