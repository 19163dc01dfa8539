"""Estimating which pairs of translations are cognates, without any labels.

Each pair is aligned by sound and by spelling. What sets translations apart from words paired at
random gives each a probability. The likely cognates give the next round's correspondences.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from optseg.core.progress import Progress
from optseg.phonology.align import EncodedWords, aligned_symbols, best_alignments
from optseg.phonology.ipa import Word
from optseg.phonology.networks import Network
from optseg.phonology.spelling import letters_of
from optseg.stimuli.cognates.sites import Alignment

N_ROUNDS = 4
N_FOLDS = 10
N_RANDOM_PAIRS = 10_000
PRIOR_GAP_SHARE = 0.1  # the share of a word's sounds that have no partner, before any evidence
AFFIX_LOG_ODDS = (-1.5, -0.7)  # of a sound in a prefix, and of one in a suffix
PRIOR_SIGHTINGS = 20  # The prior counts as this many sightings of each sound.
_VOWEL_LETTERS = list("aeiouyæøœıаеиоуыэюяіє")


@dataclass(frozen=True)
class Channel:
    """The two languages' words in sounds or in letters, and how those tend to correspond.

    Each matrix has a row for each symbol of `words_a`, and a column for each one of `words_b`.
    Row 0 and column 0 are for the gap.
    """

    words_a: EncodedWords
    words_b: EncodedWords
    affinity: np.ndarray  # log odds, up to a constant for each row and column

    def log_odds(self, counts: np.ndarray) -> np.ndarray:
        """Return the log odds that two symbols are aligned in cognates, against unrelated words.

        `counts` says how often each two have been aligned in likely cognates so far.
        """
        shares_a = _symbol_shares(self.words_a)
        shares_b = _symbol_shares(self.words_b)
        prior = self._prior(shares_a, shares_b)

        def seen_from_one_language(axis: int, chance: np.ndarray) -> np.ndarray:
            """Return the log of each symbol's smoothed shares of partners, over those by chance."""
            smoothed = counts + PRIOR_SIGHTINGS * prior / prior.sum(axis, keepdims=True) + 1e-12
            return np.log(smoothed / smoothed.sum(axis, keepdims=True) / chance)

        from_a = seen_from_one_language(1, np.r_[1, shares_b][None])
        from_b = seen_from_one_language(0, np.r_[1, shares_a][:, None])
        log_odds = (from_a + from_b) / 2
        # A gap can be seen only from the language that has the sound.
        log_odds[:, 0] = from_a[:, 0]
        log_odds[0] = from_b[0]
        return log_odds

    def _prior(self, shares_a: np.ndarray, shares_b: np.ndarray) -> np.ndarray:
        """Return how often each two symbols are expected to be aligned, before any evidence."""
        joint = np.outer(shares_a, shares_b) * np.exp(self.affinity[1:, 1:])
        for _ in range(3):  # This brings the margins toward each language's own frequencies.
            joint *= (shares_a / joint.sum(axis=1))[:, None]
            joint *= shares_b / joint.sum(axis=0)
        return np.block(
            [
                [0, PRIOR_GAP_SHARE * shares_b],
                [PRIOR_GAP_SHARE * shares_a[:, None], (1 - PRIOR_GAP_SHARE) * joint],
            ]
        )


def estimate_cognacy(
    sounds: tuple[Sequence[Word], Sequence[Word]],
    spellings: tuple[Sequence[str], Sequence[str]] | None,
    concepts: np.ndarray,
    network: Network,
    progress: Progress,
) -> tuple[np.ndarray, list[Alignment]]:
    """Return the probability that each pair of translations is cognate, and its aligned sounds.

    `sounds` and `spellings` have each language's side of the pairs. A missing spelling is "", and
    with None, only the sounds count. `concepts` has a number for each pair's meaning.
    """
    sound_channel = _sound_channel(*sounds, network)
    channels = [sound_channel]
    if spellings is not None:
        channels.append(_spelling_channel(*spellings))
    n_translations = len(concepts)
    pairs = _translations_and_random_pairs(concepts)
    # A pair is judged by what other concepts' pairs taught, or it would vouch for itself.
    folds = concepts[pairs[:, 0]] % N_FOLDS
    translations = pairs[:n_translations]
    paths_by_channel = [
        best_alignments(channel.words_a, channel.words_b, translations, channel.affinity)[1]
        for channel in channels
    ]
    probability = np.zeros(n_translations)
    evidence = np.zeros((len(pairs), len(channels)))
    for round_number in range(1, N_ROUNDS + 1):
        for column, (channel, paths) in enumerate(zip(channels, paths_by_channel, strict=True)):
            evidence[:, column] = _realign(channel, pairs, folds, paths, probability)
        if spellings is not None:  # Where a spelling is missing, the sounds stand in.
            has_a, has_b = (np.array([bool(word) for word in side]) for side in spellings)
            has_both = has_a[pairs[:, 0]] & has_b[pairs[:, 1]]
            evidence[:, 1] = np.where(has_both, evidence[:, 1], evidence[:, 0])
        probability = _cognate_probabilities(evidence[:n_translations], evidence[n_translations:])
        progress(round_number / N_ROUNDS)
    alignments = [
        aligned_symbols(sound_channel.words_a, sound_channel.words_b, path)
        for path in paths_by_channel[0]
    ]
    return probability, alignments


def _translations_and_random_pairs(concepts: np.ndarray) -> np.ndarray:
    """Return rows of two words' numbers: each translation, then random pairs of other meanings."""
    n_translations = len(concepts)
    translations = np.repeat(np.arange(n_translations), 2).reshape(-1, 2)
    random_pairs = np.random.default_rng(0).integers(n_translations, size=(N_RANDOM_PAIRS, 2))
    differ_in_meaning = concepts[random_pairs[:, 0]] != concepts[random_pairs[:, 1]]
    return np.vstack([translations, random_pairs[differ_in_meaning]])


def _realign(
    channel: Channel,
    pairs: np.ndarray,
    folds: np.ndarray,
    paths: np.ndarray,
    probability: np.ndarray,
) -> np.ndarray:
    """Align each pair by the correspondences in the other folds, and return its score.

    `paths` and `probability` are those of the translations, which are the first of the `pairs`.
    `paths` is translations x columns x 2 symbol codes, and is overwritten with the new alignments.
    """
    n_translations = len(probability)
    counts = np.zeros((N_FOLDS, *channel.affinity.shape))
    cells = folds[:n_translations, None], paths[:, :, 0], paths[:, :, 1]
    np.add.at(counts, cells, probability[:, None])
    counts[:, 0, 0] = 0  # Columns of two gaps only pad the paths.
    scores = np.zeros(len(pairs))
    for fold in np.unique(folds):
        log_odds = channel.log_odds(counts.sum(axis=0) - counts[fold])
        is_in_fold = folds == fold
        scores[is_in_fold], new_paths = best_alignments(
            channel.words_a, channel.words_b, pairs[is_in_fold], log_odds, AFFIX_LOG_ODDS
        )
        translations_in_fold = is_in_fold[:n_translations]
        paths[translations_in_fold] = new_paths[: translations_in_fold.sum()]
    # Scores spread with length, so without this, long words would decide the scale.
    lengths = channel.words_a.lengths[pairs[:, 0]] + channel.words_b.lengths[pairs[:, 1]]
    return scores / np.sqrt(lengths / 8)


def _symbol_shares(words: EncodedWords) -> np.ndarray:
    """Return each symbol's share of all the symbols in these words, leaving out the gap."""
    counts = np.bincount(words.codes.ravel(), minlength=len(words.symbols))[1:]
    return counts / counts.sum()


def _sound_channel(words_a: Sequence[Word], words_b: Sequence[Word], network: Network) -> Channel:
    """Return the channel of the words' sounds, whose affinities come from the network."""
    coded_a = EncodedWords.from_words(words_a)
    coded_b = EncodedWords.from_words(words_b)
    return Channel(coded_a, coded_b, network.score_matrix(coded_a.symbols, coded_b.symbols))


def _spelling_channel(words_a: Sequence[str], words_b: Sequence[str]) -> Channel:
    """Return the channel of the words' letters, which favours the same letter, or the same kind."""
    coded_a = EncodedWords.from_words([letters_of(word) or "?" for word in words_a])
    coded_b = EncodedWords.from_words([letters_of(word) or "?" for word in words_b])
    is_same_letter = np.equal.outer(np.array(coded_a.symbols), np.array(coded_b.symbols))
    is_same_kind = np.equal.outer(
        np.isin(coded_a.symbols, _VOWEL_LETTERS), np.isin(coded_b.symbols, _VOWEL_LETTERS)
    )
    return Channel(coded_a, coded_b, 3 * is_same_letter + 2 * is_same_kind)


def _cognate_probabilities(translations: np.ndarray, random_pairs: np.ndarray) -> np.ndarray:
    """Return each translation's probability of being cognate, from scores of pairs x channels.

    Translations are a mixture of cognates and of pairs like the random ones. The cognates' density
    is taken to be that of random pairs, tilted by an exponential of the scores.
    """
    n_translations, n_channels = translations.shape
    evidence = np.vstack([translations, random_pairs])
    is_translation = np.arange(len(evidence)) < n_translations
    # Hardly any cognate scores among the lower nine tenths of random pairs (Storey's estimate).
    low_share = np.mean(translations.sum(axis=1) <= np.quantile(random_pairs.sum(axis=1), 0.9))
    log_unrelated_share = np.log(np.clip(low_share / 0.9, 0.02, 0.99))

    def log_tilt(parameters: np.ndarray) -> np.ndarray:
        """Return each pair's log tilt, for an intercept and a slope for each channel."""
        return parameters[0] + evidence @ parameters[1:]

    def loss(parameters: np.ndarray) -> float:
        """Return the logistic loss of telling translations from random pairs, with a penalty."""
        log_density_ratio = np.logaddexp(log_unrelated_share, log_tilt(parameters))
        log_odds = log_density_ratio + np.log(n_translations / len(random_pairs))
        misfit = np.logaddexp(0, np.where(is_translation, -log_odds, log_odds)).sum()
        return misfit + (parameters[1:] ** 2).sum()

    # With few cognates the loss is flat far out, so a second search starts low.
    starts = [np.r_[intercept, np.full(n_channels, 1 / n_channels)] for intercept in (-1, -5)]
    bounds = [(-8, 5), *[(0.1, 3)] * n_channels]
    fits = [minimize(loss, start, bounds=bounds) for start in starts]
    best_fit = min(fits, key=lambda fit: fit.fun)
    return expit(log_tilt(best_fit.x)[is_translation] - log_unrelated_share)
