"""Which raters agree with no one, and which form a group with another view."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import aslinearoperator, eigsh
from scipy.special import stdtrit

from optseg.stats.ratings import by_rater

ALONE, REVERSED, OTHERWISE = "agrees with no one", "reversed the scale", "thinks otherwise"
LEAST_ANSWERS, LEAST_RATERS = 8, 5  # with fewer, nobody is judged
HONEST_LOST = 0.004  # the chance that an honest rater looks too unlike the others


class Verdicts(NamedTuple):
    """One of each for each rater."""

    agreement: np.ndarray
    flagged: np.ndarray  # to be left out
    verdict: np.ndarray  # why, or empty


class Comparison(NamedTuple):
    """Of each rater's answers with the mean of a group's other members."""

    r: np.ndarray
    n: np.ndarray  # the cells that they share
    covariance: np.ndarray
    signal: np.ndarray  # how far those cells truly differ


@dataclass(frozen=True)
class Answers:
    """One for each rater and cell, which is an item on one attribute.

    A value is a rating, or +1, -1 or 0 for being the best, the worst or neither. Each rater's are
    centred and scaled, so that it does not matter which part of the scale they use.
    """

    rater: np.ndarray
    cell: np.ndarray
    value: np.ndarray
    n_raters: int

    @classmethod
    def of(cls, rater: np.ndarray, cell: np.ndarray, value: np.ndarray) -> "Answers":
        pair, cell, rater = by_rater(cell, rater)
        value = np.bincount(pair, value) / np.bincount(pair)
        centred = value - (np.bincount(rater, value) / np.bincount(rater))[rater]
        sd = np.sqrt(np.bincount(rater, centred**2) / np.bincount(rater))
        return cls(rater, cell, centred / np.where(sd > 1e-9, sd, np.inf)[rater], rater.max() + 1)

    def part(self, kept: np.ndarray) -> "Answers":
        return Answers(self.rater[kept], self.cell[kept], self.value[kept], self.n_raters)

    def beside(self, group: np.ndarray) -> Comparison:
        inside = group[self.rater].astype(float)
        count, total, squares = (
            np.bincount(self.cell, inside * self.value**power)[self.cell]
            - inside * self.value**power
            for power in (0, 1, 2)
        )
        has = count > 0
        rater, own, others = self.rater[has], self.value[has], total[has] / count[has]
        n = np.bincount(rater, minlength=self.n_raters)

        def mean(values: np.ndarray) -> np.ndarray:
            return np.bincount(rater, values, self.n_raters) / np.maximum(n, 1)

        noise = (squares[has] / count[has] - others**2) / np.maximum(count[has] - 1, 1)
        own, others = own - mean(own)[rater], others - mean(others)[rater]
        covariance, spread = mean(own * others), mean(others**2)
        r = covariance / np.sqrt(mean(own**2) * spread + 1e-18)
        signal = np.sqrt(np.maximum(spread - mean(noise), 0))
        return Comparison(r, n, covariance, signal)


def _fisher(found: Comparison) -> tuple[np.ndarray, np.ndarray]:
    """Fisher's z, and its standard error."""
    return np.arctanh(found.r.clip(-0.99, 0.99)), (found.n.clip(4) - 3.0) ** -0.5


def _honest(z: np.ndarray, error: np.ndarray) -> tuple[float, float, float]:
    """The mean and SD of honest raters' true agreement, and their number.

    It is a mixture, by EM, with raters who answer at random and raters who answer in reverse.
    """
    centre, sd, shares = float(np.quantile(z, 0.6)), float(z.std()), np.array([0.8, 0.15, 0.05])
    for _ in range(60):
        wide = np.hypot(sd, error)
        means, sds = np.array([[centre], [0], [-centre]]), np.array([wide, error, wide])
        fits = shares[:, None] * np.exp(-(((z - means) / sds) ** 2) / 2) / sds
        fits = (fits + [[1e-300], [0], [0]]) / (fits.sum(axis=0) + 1e-300)
        # A few imagined honest raters keep a small study from finding a mixture in its noise.
        shares = (fits.sum(axis=1) + [5, 0, 0]) / (len(z) + 5)
        centre = float(np.average(z, weights=fits[0] / wide**2 + 1e-12))
        excess = np.average((z - centre) ** 2 - error**2, weights=fits[0] / wide**4 + 1e-12)
        sd = max(float(np.sqrt(max(excess, 0))), 0.12 * abs(centre))
    return centre, sd, float(fits[0].sum())


def _outsiders(answers: Answers, group: np.ndarray) -> np.ndarray:
    """Members who agree with the rest no more than by chance, and far less than is usual."""
    outside = np.zeros(len(group), bool)
    for _ in range(3):  # without the outsiders, the others' mean is a sharper test
        found = answers.beside(group & ~outside)
        if (judged := group & (found.n >= LEAST_ANSWERS)).sum() < LEAST_RATERS:
            break
        z, error = _fisher(found)
        centre, sd, count = _honest(z[judged], error[judged])
        if centre * np.sqrt(count) < 4 * np.median(error[judged]):  # there is nothing to agree with
            break
        # Someone whose items hardly differ cannot be expected to agree as much.
        signal = found.signal
        expected = centre * np.minimum(1, signal / max(0.8 * np.median(signal[judged]), 1e-9))
        margin = stdtrit(max(count - 1, 1), 1 - HONEST_LOST) * np.hypot(sd, error)
        is_chance = z < np.maximum(2.6 * error, centre / 5)
        outside = judged & is_chance & (z < expected - margin)
    return outside


def _agree(answers: Answers, group: np.ndarray) -> bool:
    """Whether the group's members agree with each other by clearly more than chance."""
    found = answers.beside(group)
    z, error = (part[group & (found.n >= 4)] for part in _fisher(found))
    # Each pair of members counts in the agreement of both.
    return len(z) > 1 and (z / error).sum() / np.sqrt(2 * len(z)) > 3


def _likeness(answers: Answers, first: np.ndarray, second: np.ndarray) -> float:
    """The correlation between two groups' views, were both measured without noise."""
    with_first, with_second = (answers.beside(group).covariance for group in (first, second))
    within = with_first[first].mean(), with_second[second].mean()
    return with_first[second].mean() / np.sqrt(np.prod(within)) if min(within) > 0 else 1.0


def _other_camp(answers: Answers, group: np.ndarray) -> np.ndarray:
    """The smaller of two camps within the group, if it has them.

    Half of the cells divide the raters, and the other half test that, so noise makes no camps.
    """
    none, members = np.zeros(len(group), bool), np.flatnonzero(group)
    if len(members) < 2 * LEAST_RATERS:
        return none
    half = np.random.default_rng(0).random(answers.cell.max() + 1)[answers.cell] < 0.5
    known, test = (answers.part(group[answers.rater] & side) for side in (half, ~half))
    if not (known.value.any() and test.value.any()):
        return none
    means = np.bincount(known.cell, known.value) / np.maximum(np.bincount(known.cell), 1)
    places = np.searchsorted(members, known.rater), known.cell
    residuals = sparse.csr_matrix(
        (known.value - means[known.cell], places), (len(members), len(means))
    )
    if not residuals.count_nonzero():
        return none
    # How alike each two raters are, without a table of all the pairs.
    each, own = aslinearoperator(residuals), np.asarray(residuals.power(2).sum(axis=1)).ravel()
    alike = each @ each.T - aslinearoperator(sparse.diags(own))
    axis = eigsh(alike, 1, which="LA", v0=np.cos(np.arange(len(members))), tol=1e-4)[1][:, 0]
    # The cut along that axis that leaves the most variance between the two sides.
    order, sizes = np.argsort(axis), np.arange(1, len(axis))
    between = np.cumsum(axis[order] - axis.mean())[:-1] ** 2 / (sizes * sizes[::-1])
    camp = none.copy()
    camp[members[min(np.split(order, [between.argmax() + 1]), key=len)]] = True
    if camp.sum() < 3 or not _agree(test, camp) or _likeness(test, group & ~camp, camp) > 0.5:
        return none
    gain = (test.beside(camp).covariance - test.beside(group & ~camp).covariance)[camp]
    if not gain.mean() > 3 * gain.std(ddof=1) / np.sqrt(len(gain)):
        return none
    camp = group & (answers.beside(camp).r > answers.beside(group & ~camp).r)
    return min(camp, group & ~camp, key=np.sum)


def judge(answers: Answers, is_binary: bool = False) -> Verdicts:
    everyone = np.ones(answers.n_raters, bool)
    if is_binary:  # always being right is no sign of carelessness
        everyone = np.bincount(answers.rater, answers.value**2) > 0
    alone = _outsiders(answers, everyone)
    main, groups = everyone & ~alone, []
    while _agree(answers, alone) and (still := _outsiders(answers, alone)).sum() < alone.sum():
        groups.append(alone & ~still)
        alone = still
    if (camp := _other_camp(answers, main)).any():
        main, groups = main & ~camp, [*groups, camp]
    found = answers.beside(main)
    z, error = _fisher(found)
    verdict = np.where(alone, np.where(z < -3.5 * error, REVERSED, ALONE), "").astype(object)
    for group in groups:
        is_reversed = _likeness(answers, main, group) < -0.5
        verdict[group] = np.where((z < -3.5 * error) | is_reversed, REVERSED, OTHERWISE)[group]
    return Verdicts(np.where(found.n > 1, found.r, np.nan).round(3), alone, verdict)
