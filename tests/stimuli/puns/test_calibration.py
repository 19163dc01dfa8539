import numpy as np
import pytest
from scipy.special import expit

from optseg.models.calibration import Calibration, calibrate
from optseg.models.puns import WEIGHTS_PATH


def simulated(n, rng):
    """Scores of puns and of plain sentences, from a model that is three times too sure."""
    return 3 * rng.normal(2, 2, n), 3 * rng.normal(-2, 2, n)


def test_an_overconfident_model_is_calibrated_on_new_sentences():
    rng = np.random.default_rng(0)
    calibration, (puns, plain) = calibrate(*simulated(4000, rng)), simulated(20_000, rng)
    yes, no = calibration.probability(puns), calibration.probability(plain)
    assert np.mean(expit(plain) >= 0.9) > 0.05 and np.mean(no >= 0.9) < 0.01
    assert calibration.pun_share == pytest.approx(0.5, abs=0.08)
    for low, high in [(0, 0.1), (0.1, 0.5), (0.5, 0.9), (0.9, 1)]:
        found, false = (p[(p >= low) & (p < high)] for p in (yes, no))
        said = np.r_[found, false]
        assert len(found) / len(said) == pytest.approx(said.mean(), abs=0.12)


def test_the_shipped_calibration_keeps_the_ranking_and_the_flags():
    with np.load(WEIGHTS_PATH) as stored:
        calibration = Calibration(stored["scores"], stored["log_odds"], stored["pun_share"])
    scores = np.linspace(-10, 10, 2000)
    probability = calibration.probability(scores)
    assert (np.diff(probability) > 0).all() and ((probability >= 0.5) == (scores >= 0)).all()
    assert np.isnan(calibration.probability(np.array([np.nan]))).all()


def test_a_model_that_flags_nothing_is_refused():
    with pytest.raises(ValueError, match="cannot be calibrated"):
        calibrate(np.array([-2.0, -1.0]), np.array([-4.0, -3.0]))
