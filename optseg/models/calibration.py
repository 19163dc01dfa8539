"""Conversion of the pun model's score to a probability, which keeps the order of the sentences."""

from dataclasses import dataclass

import numpy as np
import scipy

SURE_PUN_PROBABILITY = 0.9
# This share of the plain sentences that the fit sees may reach `SURE_PUN_PROBABILITY`. The promise
# is 1%, and prose of other kinds than the model was trained on is flagged about twice as often, so
# this leaves room.
SURE_FALSE_ALARM_RATE = 0.003


@dataclass(frozen=True)
class Calibration:
    """A function from the model's scores to log-odds, made of straight lines between knots."""

    scores: np.ndarray  # at the knots, rising
    log_odds: np.ndarray  # at the knots
    pun_share: float  # the probabilities hold among sentences of which this share are puns

    def probability(self, scores: np.ndarray) -> np.ndarray:
        """Return the probability of a pun for each of the model's scores."""
        return scipy.special.expit(_interpolate_log_odds(scores, self.scores, self.log_odds))


def _interpolate_log_odds(
    scores: np.ndarray, knot_scores: np.ndarray, knot_log_odds: np.ndarray
) -> np.ndarray:
    """Return the log-odds of each score, on straight lines between the knots.

    Beyond the outer knots the slope is 1, so that no scores are tied there.
    """
    return scores + np.interp(scores, knot_scores, knot_log_odds - knot_scores)


def calibrate(pun_scores: np.ndarray, plain_scores: np.ndarray) -> Calibration:
    """Fit a calibration to the scores of puns and plain sentences that the model never trained on.

    Two knots are set: a score of 0 stays at one half, so the same sentences are flagged, and
    `SURE_PUN_PROBABILITY` starts where few plain sentences are left. The outer two, and the share
    of puns at which all this is truest, are fitted by maximum likelihood.
    """
    all_scores = np.r_[pun_scores, plain_scores]
    sure_score = np.quantile(plain_scores, 1 - SURE_FALSE_ALARM_RATE)
    knots = np.array([all_scores.min(), 0, sure_score, all_scores.max()])
    if not (np.diff(knots) > 0).all():
        raise ValueError(f"The knots {knots} do not rise, so this model cannot be calibrated.")
    sure_log_odds = scipy.special.logit(SURE_PUN_PROBABILITY)

    def knot_log_odds(parameters: np.ndarray) -> np.ndarray:
        """Return the four knots' log-odds. Parameters 0 and 1 are the logs of the outer steps."""
        lowest = -np.exp(parameters[0])
        highest = sure_log_odds + np.exp(parameters[1])
        return np.array([lowest, 0, sure_log_odds, highest])

    def negative_log_likelihood(parameters: np.ndarray) -> float:
        """Return the loss to minimise. Parameter 2 is the log-odds of the share of puns."""
        # Both kinds weigh the same, so these odds are those of a set with half puns.
        log_odds = knot_log_odds(parameters)
        of_puns = _interpolate_log_odds(pun_scores, knots, log_odds) - parameters[2]
        of_plain = _interpolate_log_odds(plain_scores, knots, log_odds) - parameters[2]
        return -scipy.special.log_expit(of_puns).mean() - scipy.special.log_expit(-of_plain).mean()

    best = scipy.optimize.minimize(negative_log_likelihood, np.zeros(3)).x
    return Calibration(knots, knot_log_odds(best), float(scipy.special.expit(best[2])))
