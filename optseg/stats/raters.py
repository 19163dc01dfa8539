"""Which raters agree with no one, and which form a group with another view.

Throughout, a group of raters is an array with True for each of its members.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import aslinearoperator, eigsh
from scipy.special import stdtrit

from optseg.stats.ratings import item_rater_pairs

AGREES_WITH_NO_ONE = "agrees with no one"
REVERSED_SCALE = "reversed the scale"
THINKS_OTHERWISE = "thinks otherwise"
# With fewer answers or raters than these, nobody is judged.
MIN_ANSWERS = 8
MIN_RATERS = 5
FALSE_FLAG_RATE = 0.004  # the chance that an honest rater looks too unlike the others


class Verdicts(NamedTuple):
    """The judgement of each rater. The fields become columns of raters.csv."""

    agreement: np.ndarray  # the correlation with the main group's mean
    flagged: np.ndarray  # whether the rater is to be left out
    verdict: np.ndarray  # how the rater disagrees, or ""


class Comparison(NamedTuple):
    """How each rater's answers compare with the mean of a group's other members."""

    r: np.ndarray
    n_shared_cells: np.ndarray
    covariance: np.ndarray
    true_sd: np.ndarray  # how far the shared cells differ, without the noise in their means


class _HonestRaters(NamedTuple):
    """The distribution of honest raters' true agreement, as Fisher's z, and their number."""

    mean: float
    sd: float
    n_raters: float


@dataclass(frozen=True)
class Answers:
    """One value for each rater and cell that they answered. A cell is an item on one attribute.

    A value is a rating, or +1, -1 or 0 for being the best, the worst or neither. Each rater's are
    centred and scaled, so that it does not matter which part of the scale they use.
    """

    rater: np.ndarray
    cell: np.ndarray
    value: np.ndarray
    n_raters: int

    @classmethod
    def from_values(cls, rater: np.ndarray, cell: np.ndarray, value: np.ndarray) -> "Answers":
        """Make answers from raw values: average a rater's repeats, then standardise each rater.

        A rater who always gave the same value gets zeros.
        """
        pairs = item_rater_pairs(cell, rater)
        rater = pairs.rater
        value = pairs.means(value)
        n_cells = np.bincount(rater)
        centred = value - (np.bincount(rater, value) / n_cells)[rater]
        sd = np.sqrt(np.bincount(rater, centred**2) / n_cells)
        standardised = centred / np.where(sd > 1e-9, sd, np.inf)[rater]
        return cls(rater, pairs.item, standardised, rater.max() + 1)

    def subset(self, is_kept: np.ndarray) -> "Answers":
        """Return the answers for which `is_kept` holds. The raters keep their numbers."""
        return Answers(self.rater[is_kept], self.cell[is_kept], self.value[is_kept], self.n_raters)

    def compare_with(self, group: np.ndarray) -> Comparison:
        """Compare every rater's answers with the mean answers of those who are True in `group`.

        A member's own answers are no part of the mean with which they are compared.
        """
        membership = group[self.rater].astype(float)

        def sum_over_other_members(power: int) -> np.ndarray:
            """Return, for each answer, the sum of this power of the others' values in its cell."""
            terms = membership * self.value**power
            return np.bincount(self.cell, terms)[self.cell] - terms

        counts, sums, squares = map(sum_over_other_members, (0, 1, 2))
        is_shared = counts > 0
        counts = counts[is_shared]
        rater = self.rater[is_shared]
        n_shared_cells = np.bincount(rater, minlength=self.n_raters)

        def rater_means(values: np.ndarray) -> np.ndarray:
            """Return each rater's mean of values that stand for the shared answers."""
            return np.bincount(rater, values, self.n_raters) / np.maximum(n_shared_cells, 1)

        values = self.value[is_shared]
        group_means = sums[is_shared] / counts
        noise = (squares[is_shared] / counts - group_means**2) / np.maximum(counts - 1, 1)
        values = values - rater_means(values)[rater]
        group_means = group_means - rater_means(group_means)[rater]
        covariance = rater_means(values * group_means)
        group_variance = rater_means(group_means**2)
        r = covariance / np.sqrt(rater_means(values**2) * group_variance + 1e-18)
        true_sd = np.sqrt(np.maximum(group_variance - rater_means(noise), 0))
        return Comparison(r, n_shared_cells, covariance, true_sd)


def judge_raters(answers: Answers, is_binary: bool = False) -> Verdicts:
    """Return each rater's agreement with the main group, and a verdict on those who disagree.

    Raters who agree with no one are flagged. Those who form a group with another view get a
    verdict, but no flag. `is_binary` says that the answers have only two values.
    """
    is_judged = np.ones(answers.n_raters, bool)
    if is_binary:  # Always being right is no sign of carelessness.
        is_judged = np.bincount(answers.rater, answers.value**2) > 0
    is_alone = _outsiders(answers, is_judged)
    main_group = is_judged & ~is_alone
    minorities = []
    # Outsiders who agree with each other are a group, and not alone.
    while _has_agreement(answers, is_alone):
        is_still_alone = _outsiders(answers, is_alone)
        if is_still_alone.sum() >= is_alone.sum():
            break
        minorities.append(is_alone & ~is_still_alone)
        is_alone = is_still_alone
    camp = _minority_camp(answers, main_group)
    if camp.any():
        main_group = main_group & ~camp
        minorities.append(camp)

    comparison = answers.compare_with(main_group)
    z, error = _fisher_z(comparison)
    is_negative = z < -3.5 * error
    verdict_if_alone = np.where(is_negative, REVERSED_SCALE, AGREES_WITH_NO_ONE)
    verdict = np.where(is_alone, verdict_if_alone, "").astype(object)
    for group in minorities:
        is_reversed = _correlation_of_groups(answers, main_group, group) < -0.5
        verdict_if_member = np.where(is_negative | is_reversed, REVERSED_SCALE, THINKS_OTHERWISE)
        verdict[group] = verdict_if_member[group]
    agreement = np.where(comparison.n_shared_cells > 1, comparison.r, np.nan).round(3)
    return Verdicts(agreement, is_alone, verdict)


def _fisher_z(comparison: Comparison) -> tuple[np.ndarray, np.ndarray]:
    """Return Fisher's z of each rater's correlation, and its standard error."""
    z = np.arctanh(comparison.r.clip(-0.99, 0.99))
    return z, (comparison.n_shared_cells.clip(4) - 3.0) ** -0.5


def _estimate_honest_raters(z: np.ndarray, error: np.ndarray) -> _HonestRaters:
    """Estimate how well honest raters agree, from each rater's Fisher's z and its standard error.

    This fits a mixture by EM, of honest raters, raters who answer at random, and raters who answer
    in reverse.
    """
    mean = float(np.quantile(z, 0.6))
    sd = float(z.std())
    shares = np.array([0.8, 0.15, 0.05])
    for _ in range(60):
        observed_sd = np.hypot(sd, error)
        means = np.array([[mean], [0], [-mean]])
        sds = np.array([observed_sd, error, observed_sd])
        densities = shares[:, None] * np.exp(-(((z - means) / sds) ** 2) / 2) / sds
        memberships = (densities + [[1e-300], [0], [0]]) / (densities.sum(axis=0) + 1e-300)
        honesty = memberships[0]
        # A few imagined honest raters keep a small study from finding a mixture in its noise.
        shares = (memberships.sum(axis=1) + [5, 0, 0]) / (len(z) + 5)
        mean = float(np.average(z, weights=honesty / observed_sd**2 + 1e-12))
        variance = np.average((z - mean) ** 2 - error**2, weights=honesty / observed_sd**4 + 1e-12)
        sd = max(float(np.sqrt(max(variance, 0))), 0.12 * abs(mean))
    return _HonestRaters(mean, sd, float(honesty.sum()))


def _outsiders(answers: Answers, group: np.ndarray) -> np.ndarray:
    """Mark the members who agree with the rest no more than by chance, and far less than usual."""
    is_outsider = np.zeros(len(group), bool)
    for _ in range(3):  # Without the outsiders, the others' mean is a sharper test.
        comparison = answers.compare_with(group & ~is_outsider)
        is_judged = group & (comparison.n_shared_cells >= MIN_ANSWERS)
        if is_judged.sum() < MIN_RATERS:
            break
        z, error = _fisher_z(comparison)
        honest = _estimate_honest_raters(z[is_judged], error[is_judged])
        if honest.mean * np.sqrt(honest.n_raters) < 4 * np.median(error[is_judged]):
            break  # There is no common view to agree with.
        # Someone whose items hardly differ cannot be expected to agree as much.
        usual_sd = max(0.8 * np.median(comparison.true_sd[is_judged]), 1e-9)
        expected = honest.mean * np.minimum(1, comparison.true_sd / usual_sd)
        critical_t = stdtrit(max(honest.n_raters - 1, 1), 1 - FALSE_FLAG_RATE)
        margin = critical_t * np.hypot(honest.sd, error)
        is_at_chance = z < np.maximum(2.6 * error, honest.mean / 5)
        is_outsider = is_judged & is_at_chance & (z < expected - margin)
    return is_outsider


def _has_agreement(answers: Answers, group: np.ndarray) -> bool:
    """Return whether the group's members agree with each other by clearly more than chance."""
    comparison = answers.compare_with(group)
    is_counted = group & (comparison.n_shared_cells >= 4)
    z, error = _fisher_z(comparison)
    statistics = z[is_counted] / error[is_counted]
    # Each pair of members counts in the agreement of both.
    return len(statistics) > 1 and statistics.sum() / np.sqrt(2 * len(statistics)) > 3


def _correlation_of_groups(answers: Answers, first: np.ndarray, second: np.ndarray) -> float:
    """Return the correlation between two groups' views, were both measured without noise.

    It is 1 if either group has no common view.
    """
    with_first = answers.compare_with(first).covariance
    with_second = answers.compare_with(second).covariance
    within_groups = with_first[first].mean(), with_second[second].mean()
    if min(within_groups) > 0:
        return with_first[second].mean() / np.sqrt(np.prod(within_groups))
    return 1.0


def _minority_camp(answers: Answers, group: np.ndarray) -> np.ndarray:
    """Mark the smaller of two camps with different views within the group, or else nobody.

    Half of the cells divide the raters, and the other half test that, so noise makes no camps.
    """
    nobody = np.zeros(len(group), bool)
    if group.sum() < 2 * MIN_RATERS:
        return nobody
    is_training = np.random.default_rng(0).random(answers.cell.max() + 1)[answers.cell] < 0.5
    is_of_member = group[answers.rater]
    training = answers.subset(is_of_member & is_training)
    test = answers.subset(is_of_member & ~is_training)
    if not (training.value.any() and test.value.any()):
        return nobody
    camp = _smaller_side_of_best_split(training, group)
    rest = group & ~camp
    if camp.sum() < 3 or not _has_agreement(test, camp):
        return nobody
    if _correlation_of_groups(test, rest, camp) > 0.5:
        return nobody
    gain = (test.compare_with(camp).covariance - test.compare_with(rest).covariance)[camp]
    if not gain.mean() > 3 * gain.std(ddof=1) / np.sqrt(len(gain)):
        return nobody
    camp = group & (answers.compare_with(camp).r > answers.compare_with(rest).r)
    return min(camp, group & ~camp, key=np.sum)


def _smaller_side_of_best_split(answers: Answers, group: np.ndarray) -> np.ndarray:
    """Split a group along the main axis of its disagreement, and mark the smaller side.

    `answers` are the members' only. Nobody is marked if they all gave the same answers.
    """
    is_on_side = np.zeros(len(group), bool)
    members = np.flatnonzero(group)
    cell_sizes = np.maximum(np.bincount(answers.cell), 1)
    cell_means = np.bincount(answers.cell, answers.value) / cell_sizes
    places = np.searchsorted(members, answers.rater), answers.cell
    residuals = sparse.csr_matrix(
        (answers.value - cell_means[answers.cell], places), (len(members), len(cell_means))
    )
    if not residuals.count_nonzero():
        return is_on_side
    # An operator says how alike each two raters are, without a table of all the pairs.
    operator = aslinearoperator(residuals)
    self_similarity = np.asarray(residuals.power(2).sum(axis=1)).ravel()
    similarity = operator @ operator.T - aslinearoperator(sparse.diags(self_similarity))
    start = np.cos(np.arange(len(members)))
    _, eigenvectors = eigsh(similarity, 1, which="LA", v0=start, tol=1e-4)
    axis = eigenvectors[:, 0]
    # The cut along that axis is the one that leaves the most variance between the two sides.
    order = np.argsort(axis)
    sizes = np.arange(1, len(axis))
    variance_between = np.cumsum(axis[order] - axis.mean())[:-1] ** 2 / (sizes * sizes[::-1])
    sides = np.split(order, [variance_between.argmax() + 1])
    is_on_side[members[min(sides, key=len)]] = True
    return is_on_side
