"""Judge pairs of translations without any labels.

Each pair is aligned by sound and by spelling. What sets translations apart from words paired at
random gives each a probability. The likely cognates give the next round's correspondences.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from optseg.core.progress import Progress
from optseg.phonology.align import Coded, best_alignments, columns_of
from optseg.phonology.ipa import Word
from optseg.phonology.networks import Network
from optseg.phonology.spelling import letters_of

ROUNDS, FOLDS, RANDOM_PAIRS = 4, 10, 10_000
GAPS = 0.1  # the share of a word's sounds that have no partner, before any evidence
OUTER = (-1.5, -0.7)  # the log odds of a sound in a prefix, and in a suffix
PRIOR = 20  # the prior counts as this many sightings of each sound


@dataclass(frozen=True)
class Channel:
    """The two languages' words in sounds or in letters, and how those tend to correspond."""

    a: Coded
    b: Coded
    affinity: np.ndarray  # log odds, up to a constant for each row and column

    def scores(self, counts: np.ndarray) -> np.ndarray:
        """The log odds of each column in cognates against unrelated words."""
        in_a, in_b = (_shares(side) for side in (self.a, self.b))
        joint = np.outer(in_a, in_b) * np.exp(self.affinity[1:, 1:])
        for _ in range(3):  # toward each language's own frequencies
            joint *= (in_a / joint.sum(axis=1))[:, None]
            joint *= in_b / joint.sum(axis=0)
        usual = np.block([[0, GAPS * in_b], [GAPS * in_a[:, None], (1 - GAPS) * joint]])
        # Each sound's partners, seen from either language: its counts, smoothed by the prior.
        views = []
        for axis, others in ((1, np.r_[1, in_b][None]), (0, np.r_[1, in_a][:, None])):
            smoothed = counts + PRIOR * usual / usual.sum(axis, keepdims=True) + 1e-12
            views.append(np.log(smoothed / smoothed.sum(axis, keepdims=True) / others))
        scores = (views[0] + views[1]) / 2
        scores[:, 0], scores[0] = views[0][:, 0], views[1][0]
        return scores


def _shares(words: Coded) -> np.ndarray:
    counts = np.bincount(words.codes.ravel(), minlength=len(words.symbols))[1:]
    return counts / counts.sum()


def _by_sound(a: Sequence[Word], b: Sequence[Word], network: Network) -> Channel:
    x, y = Coded.of(a), Coded.of(b)
    return Channel(x, y, network.table(x.symbols, y.symbols))


def _by_spelling(a: Sequence[str], b: Sequence[str]) -> Channel:
    x, y = (Coded.of([letters_of(word) or "?" for word in words]) for words in (a, b))
    same = np.equal.outer(np.array(x.symbols), np.array(y.symbols))
    vowels = [np.isin(side.symbols, list("aeiouyæøœıаеиоуыэюяіє")) for side in (x, y)]
    return Channel(x, y, 3 * same + 2 * np.equal.outer(*vowels))


def _probabilities(real: np.ndarray, random: np.ndarray) -> np.ndarray:
    """Translations are a mixture of cognates and of pairs like the random ones. The cognates'
    density is taken to be that of random pairs, tilted by an exponential of the evidence."""
    evidence, is_real = np.vstack([real, random]), np.arange(len(real) + len(random)) < len(real)
    # Hardly any cognate scores among the lower nine tenths of random pairs (Storey's estimate).
    lower = np.mean(real.sum(axis=1) <= np.quantile(random.sum(axis=1), 0.9))
    unrelated = np.log(np.clip(lower / 0.9, 0.02, 0.99))

    def tilt(values: np.ndarray) -> np.ndarray:
        return values[0] + evidence @ values[1:]

    def loss(values: np.ndarray) -> float:
        odds = np.logaddexp(unrelated, tilt(values)) + np.log(len(real) / len(random))
        return np.logaddexp(0, np.where(is_real, -odds, odds)).sum() + (values[1:] ** 2).sum()

    # With few cognates the loss is flat far out, so a second search starts low.
    starts = [np.r_[level, np.full(real.shape[1], 1 / real.shape[1])] for level in (-1, -5)]
    bounds = [(-8, 5), *[(0.1, 3)] * real.shape[1]]
    best = min((minimize(loss, start, bounds=bounds) for start in starts), key=lambda fit: fit.fun)
    return expit(tilt(best.x)[is_real] - unrelated)


def judge(
    sounds: tuple[Sequence[Word], Sequence[Word]],
    spellings: tuple[Sequence[str], Sequence[str]] | None,
    concepts: np.ndarray,
    network: Network,
    progress: Progress,
) -> tuple[np.ndarray, list[list[tuple[str, str]]]]:
    """For pairs of translations with numbered concepts: each one's probability and alignment."""
    channels = [_by_sound(*sounds, network), *([_by_spelling(*spellings)] if spellings else [])]
    count = len(concepts)
    random = np.random.default_rng(0).integers(count, size=(RANDOM_PAIRS, 2))
    random = random[concepts[random[:, 0]] != concepts[random[:, 1]]]
    pairs = np.vstack([np.repeat(np.arange(count), 2).reshape(-1, 2), random])
    # A pair is judged by what other concepts' pairs taught, or it would vouch for itself.
    fold = concepts[pairs[:, 0]] % FOLDS
    probability, evidence = np.zeros(count), np.zeros((len(pairs), len(channels)))
    paths = [best_alignments(c.a, c.b, pairs[:count], c.affinity)[1] for c in channels]
    for done in range(ROUNDS):
        for at, (channel, path) in enumerate(zip(channels, paths, strict=True)):
            counts = np.zeros((FOLDS, *channel.affinity.shape))
            np.add.at(counts, (fold[:count, None], *path.T.swapaxes(1, 2)), probability[:, None])
            counts[:, 0, 0] = 0
            for number in np.unique(fold):
                scores, own = channel.scores(counts.sum(axis=0) - counts[number]), fold == number
                evidence[own, at], found = best_alignments(
                    channel.a, channel.b, pairs[own], scores, OUTER
                )
                path[own[:count]] = found[: own[:count].sum()]
            # Or long words would decide the scale, since scores spread with length.
            length = channel.a.lengths[pairs[:, 0]] + channel.b.lengths[pairs[:, 1]]
            evidence[:, at] /= np.sqrt(length / 8)
        if spellings is not None:  # where a spelling is missing, the sounds stand in
            a, b = (np.array([bool(word) for word in side]) for side in spellings)
            evidence[:, 1] = np.where(
                a[pairs[:, 0]] & b[pairs[:, 1]], evidence[:, 1], evidence[:, 0]
            )
        probability = _probabilities(evidence[:count], evidence[count:])
        progress((done + 1) / ROUNDS)
    return probability, [columns_of(channels[0].a, channels[0].b, path) for path in paths[0]]
