"""Ridge regression. One factorisation serves every penalty, attribute and permutation."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import eigh

from optseg.analysis.associations.items.sample import Sample

# In units of the features' total variance, where 3 suits features that explain a quarter of the
# scores' variance, and 1,000 next to none of it.
PENALTIES = np.geomspace(1e-2, 1e3, 11)
# Large penalties start ahead. With equal chances, r2 on 24 items of noise is -.08 and not -.02.
PENALTY_PRIOR = np.sqrt(PENALTIES)
# The permutation test uses one penalty, which suits an effect that is only just detectable. Its
# predictions are then linear in the scores, so that all permutations are one product of matrices.
TEST_PENALTY = 3.0


@dataclass(frozen=True)
class RidgeFit:
    """A ridge regression's weights, and how it did on the families that it left out in turn."""

    weights: np.ndarray  # features x attributes
    inner_mse: np.ndarray  # for each attribute
    inner_rms: np.ndarray  # for each attribute, the root mean square of those predictions


class Ridge:
    """A regression of the scores on the features, both with the sample's controls taken out.

    Those features are factorised as u diag(sqrt(eigenvalues)) v'.
    """

    def __init__(self, features: np.ndarray, sample: Sample) -> None:
        """Factorise the features, which have a row for each of the sample's items."""
        self.sample = sample
        residuals = sample.residualise(features)
        # This is several times as fast as an SVD, and exact enough beside the smallest penalty.
        is_wide = residuals.shape[0] < residuals.shape[1]
        gram_matrix = residuals @ residuals.T if is_wide else residuals.T @ residuals
        eigenvalues, eigenvectors = eigh(gram_matrix, driver="evd")
        is_kept = eigenvalues > max(1e-6 * eigenvalues[-1], 1e-6)
        self.eigenvalues = eigenvalues[is_kept]
        if is_wide:
            self.u = eigenvectors[:, is_kept]
            self.v = residuals.T @ self.u / np.sqrt(self.eigenvalues)
        else:
            self.v = eigenvectors[:, is_kept]
            self.u = residuals @ self.v / np.sqrt(self.eigenvalues)
        self.total_variance = float(self.eigenvalues.sum()) / len(residuals)

    def fit(self) -> RidgeFit:
        """Fit the sample's scores, by averaging the fits of all penalties.

        Each penalty counts by how well it predicts a family that is left out. Picking the one best
        penalty would follow the noise in a small sample.
        """
        scores = self.sample.residualise(self.sample.scores)
        projections = self.u.T @ scores.astype(np.float32)
        penalties = self.total_variance * PENALTIES[:, None]
        shrinkage = (self.eigenvalues / (self.eigenvalues + penalties)).astype(np.float32)
        # A last row of zeros stands for the baseline, which has the controls alone.
        shrinkage = np.vstack([shrinkage, np.zeros_like(shrinkage[0])])
        residuals = scores - self.u @ (shrinkage[:, :, None] * projections)
        all_errors = self._leave_family_out_errors(residuals, shrinkage)
        errors = all_errors[:-1]
        baseline_errors = all_errors[-1]

        mse = (errors**2).mean(axis=1) + 1e-30
        likelihood = (mse.min(axis=0) / mse) ** (self.sample.n_families / 2)
        penalty_weights = PENALTY_PRIOR[:, None] * likelihood
        penalty_weights /= penalty_weights.sum(axis=0)

        averaged_errors = np.einsum("pia,pa->ia", errors, penalty_weights)
        shrunk_projections = shrinkage[:-1].T @ penalty_weights.astype(np.float32) * projections
        return RidgeFit(
            weights=self.v @ (shrunk_projections / np.sqrt(self.eigenvalues)[:, None]),
            inner_mse=(averaged_errors**2).mean(axis=0),
            inner_rms=np.sqrt(((baseline_errors - averaged_errors) ** 2).mean(axis=0)),
        )

    def _leave_family_out_errors(self, residuals: np.ndarray, shrinkage: np.ndarray) -> np.ndarray:
        """Return the errors that each family would have, had the model not been trained on it.

        They are its residuals, divided by one less its block of the hat matrix. The result and
        `residuals` are penalties x items x attributes, and `shrinkage` is penalties x eigenvalues.
        """
        errors = np.empty_like(residuals)
        for families in self.sample.families_by_size:
            u = self.u[families]
            control_complement = self._identity_minus_control_hat(families)
            if families.shape[1] == 1:  # then a division does, for all penalties at once
                leverage = shrinkage @ (u[:, 0] ** 2).T
                rows = families[:, 0]
                divisor = control_complement[:, 0] - leverage[:, :, None]
                errors[:, rows] = residuals[:, rows] / divisor
                continue
            for penalty, factors in enumerate(shrinkage):
                complement = control_complement - (u * factors) @ u.swapaxes(1, 2)
                errors[penalty, families] = np.linalg.solve(
                    complement, residuals[penalty, families]
                )
        return errors

    def _identity_minus_control_hat(self, families: np.ndarray) -> np.ndarray:
        """Return each family's block of I - H, where H is the hat matrix of the controls alone.

        `families` is families x members, and the result is families x members x members.
        """
        sample = self.sample
        hat = sample.controls[families] @ sample.control_pseudoinverse.T[families].swapaxes(1, 2)
        eigenvalues, eigenvectors = np.linalg.eigh(np.eye(families.shape[1]) - hat)
        # Where a control singles out a family, its residual is 0 and must not be divided by 0.
        eigenvalues = np.where(eigenvalues < 1e-6, 1, eigenvalues)
        return eigenvectors * eigenvalues[:, None] @ eigenvectors.swapaxes(1, 2)

    def predict_at_test_penalty(
        self, new_features: np.ndarray, training_scores: np.ndarray
    ) -> np.ndarray:
        """Predict new items at `TEST_PENALTY`, once for each column of `training_scores`."""
        penalty = np.float32(self.total_variance * TEST_PENALTY)
        factors = np.sqrt(self.eigenvalues) / (self.eigenvalues + penalty)
        return np.linalg.multi_dot([new_features, self.v * factors, self.u.T, training_scores])
