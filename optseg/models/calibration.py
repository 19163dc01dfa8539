"""From the pun model's score to a probability. The order of the sentences never changes."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, log_expit, logit

SURE = 0.9
# Of the plain sentences that the fit sees. The promise is 1%, and prose of other kinds than the
# model was trained on is flagged about twice as often, so this leaves room.
SURE_BUT_PLAIN = 0.003


@dataclass(frozen=True)
class Calibration:
    """Straight lines between knots, from scores to log-odds."""

    scores: np.ndarray
    log_odds: np.ndarray
    pun_share: float  # the probabilities hold among sentences of which this share are puns

    def probability(self, scores: np.ndarray) -> np.ndarray:
        return expit(_between(scores, self.scores, self.log_odds))


def _between(scores: np.ndarray, knots: np.ndarray, log_odds: np.ndarray) -> np.ndarray:
    # Beyond the outer knots the slope is 1, so that no scores are tied there.
    return scores + np.interp(scores, knots, log_odds - knots)


def calibrate(puns: np.ndarray, plain: np.ndarray) -> Calibration:
    """From the scores of sentences that the model never trained on.

    Two knots are set: a score of 0 stays at one half, so the same sentences are flagged, and
    `SURE` starts where few plain sentences are left. The outer two, and the share of puns at
    which all this is truest, are fitted by maximum likelihood.
    """
    both = np.r_[puns, plain]
    knots = np.array([both.min(), 0, np.quantile(plain, 1 - SURE_BUT_PLAIN), both.max()])
    if not (np.diff(knots) > 0).all():
        raise ValueError(f"The knots {knots} do not rise, so this model cannot be calibrated.")

    def log_odds(fitted: np.ndarray) -> np.ndarray:
        return np.array([-np.exp(fitted[0]), 0, logit(SURE), logit(SURE) + np.exp(fitted[1])])

    def loss(fitted: np.ndarray) -> float:
        """Both kinds weigh the same, so the odds are those of a set with half puns."""
        yes, no = (_between(own, knots, log_odds(fitted)) - fitted[2] for own in (puns, plain))
        return -log_expit(yes).mean() - log_expit(-no).mean()

    best = minimize(loss, np.zeros(3)).x
    return Calibration(knots, log_odds(best), float(expit(best[2])))
