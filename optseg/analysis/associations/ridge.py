"""Ridge regression. One factorisation serves every penalty, attribute and permutation."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import eigh

from optseg.analysis.associations.sample import Sample

# In units of the features' total variance, where 3 suits features that explain a quarter of the
# scores' variance, and 1,000 next to none of it.
PENALTIES = np.geomspace(1e-2, 1e3, 11)
# Large penalties start ahead. With equal chances, r2 on 24 items of noise is -.08 and not -.02.
PRIOR = np.sqrt(PENALTIES)
# The permutation test uses one penalty, which suits an effect that is only just detectable. Its
# predictions are then linear in the scores, so that all permutations are one product of matrices.
TEST_PENALTY = 3.0


@dataclass(frozen=True)
class Fitted:
    weights: np.ndarray  # features x attributes
    inner_mse: np.ndarray  # for each attribute
    spread: np.ndarray  # the root mean square of the inner held-out predictions


class Ridge:
    """Of what the controls leave of the scores, on what they leave of the features."""

    def __init__(self, features: np.ndarray, sample: Sample) -> None:
        self.sample = sample
        left = sample.beyond_controls(features)
        # Several times as fast as an SVD, and exact enough beside the smallest penalty.
        is_wide = left.shape[0] < left.shape[1]
        values, vectors = eigh(left @ left.T if is_wide else left.T @ left, driver="evd")
        kept = values > max(1e-6 * values[-1], 1e-6)
        self.values, vectors = values[kept], vectors[:, kept]
        other = (left.T if is_wide else left) @ vectors / np.sqrt(self.values)
        self.u, self.v = (vectors, other) if is_wide else (other, vectors)
        self.unit = float(self.values.sum()) / len(left)

    def fit(self) -> Fitted:
        """Each penalty counts by how well it predicts a family that is left out. Picking the one
        best penalty would follow the noise in a small sample."""
        scores = self.sample.beyond_controls(self.sample.scores)
        along = self.u.T @ scores.astype(np.float32)
        shares = (self.values / (self.values + self.unit * PENALTIES[:, None])).astype(np.float32)
        shares = np.vstack([shares, np.zeros_like(shares[0])])  # the last is the controls alone
        errors = self._family_left_out(scores - self.u @ (shares[:, :, None] * along), shares)
        errors, baseline = errors[:-1], errors[-1]
        mse = (errors**2).mean(axis=1) + 1e-30
        trust = PRIOR[:, None] * (mse.min(axis=0) / mse) ** (self.sample.n_families / 2)
        trust /= trust.sum(axis=0)
        error = np.einsum("pia,pa->ia", errors, trust)
        shrunk = shares[:-1].T @ trust.astype(np.float32) * along
        weights = self.v @ (shrunk / np.sqrt(self.values)[:, None])
        spread = np.sqrt(((baseline - error) ** 2).mean(axis=0))
        return Fitted(weights, (error**2).mean(axis=0), spread)

    def _family_left_out(self, residuals: np.ndarray, shares: np.ndarray) -> np.ndarray:
        """Penalties x items x attributes: each family's errors had it not been trained on. They
        are its residuals, divided by one less its block of the hat matrix."""
        errors, sample = np.empty_like(residuals), self.sample
        for members in sample.families_by_size:
            u, size = self.u[members], members.shape[1]
            hat = sample.controls[members] @ sample.control_solver.T[members].swapaxes(1, 2)
            # Where a control singles out a family, its residual is 0 and must not be divided by 0.
            values, axes = np.linalg.eigh(np.eye(size) - hat)
            rest = axes * np.where(values < 1e-6, 1, values)[:, None] @ axes.swapaxes(1, 2)
            if size == 1:
                leverage = shares @ (u[:, 0] ** 2).T
                rows = members[:, 0]
                errors[:, rows] = residuals[:, rows] / (rest[:, 0] - leverage[:, :, None])
                continue
            for at, share in enumerate(shares):
                block = rest - (u * share) @ u.swapaxes(1, 2)
                errors[at, members] = np.linalg.solve(block, residuals[at, members])
        return errors

    def at_test_penalty(self, new: np.ndarray, scores: np.ndarray) -> np.ndarray:
        """Predictions for `new`, from each of many columns of training scores at once."""
        factor = np.sqrt(self.values) / (self.values + np.float32(self.unit * TEST_PENALTY))
        return np.linalg.multi_dot([new, self.v * factor, self.u.T, scores])
