"""The fitter against likelihoods that are written out in full, on simulated data."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from messages import mentions
from scipy import linalg, optimize, stats
from scipy.special import expit

from optseg import fit_mixed
from optseg.stats.mixed import equations, logistic, search

RANDOM = [
    "(1 | a)",
    "(1 + x | a) + (1 | b)",
    "(1 + x || a) + (1 + z | b)",
    "(1 + x + z | b) + (0 + x | a) + (1 | c)",
    "(1 | a / c) + (1 + x | b)",
]


def trials_of(seed, n=150):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(
        {name: rng.integers(k, size=n) for name, k in zip("abc", (9, 14, 4), strict=True)}
    )
    table = table.assign(x=rng.normal(3, 2, n), z=rng.integers(2, size=n))
    latent = 0.2 * table["x"] + rng.normal(size=9)[table["a"]] * rng.choice([0, 0.8])
    latent += rng.normal(0, 0.7, 14)[table["b"]] + rng.normal(0, 0.3, 9)[table["a"]] * (
        table["x"] - 3
    )
    answers = np.digitize(latent + rng.logistic(size=n), [-1, 0.5, 2])
    return table.assign(y=latent + rng.normal(size=n), ordinal=answers, binomial=answers > 1)


def random_columns(fit, covariances):
    """Z times a root of the random effects' covariance."""
    parts = []
    for term, covariance in zip(fit.model.random, covariances, strict=True):
        values, axes = np.linalg.eigh(covariance)
        own = term.matrix.values @ (axes * np.sqrt(values.clip(0)))
        parts += [
            own * (term.grouping.codes == at)[:, None] for at in range(len(term.grouping.levels))
        ]
    return np.hstack(parts)


def restricted(fit, covariances, noise):
    X, y, Z = fit.model.fixed.values, fit.model.response, random_columns(fit, covariances)
    inverse = np.linalg.inv(V := Z @ Z.T + noise * np.eye(len(y)))
    covariance = np.linalg.inv(X.T @ inverse @ X)
    left = y - X @ (estimates := covariance @ X.T @ inverse @ y)
    deviance = np.linalg.slogdet(V)[1] - np.linalg.slogdet(covariance)[1] + left @ inverse @ left
    return -(deviance + (len(y) - X.shape[1]) * np.log(2 * np.pi)) / 2, estimates, covariance


def laplace(fit, covariances, estimates, answers):
    Z, cuts = random_columns(fit, covariances), answers.max()
    if fit.family == "binomial":
        fixed, edges = fit.model.fixed.values @ estimates, np.array([-np.inf, 0, np.inf])
    else:
        fixed = fit.model.fixed.values[:, 1:] @ estimates[cuts:]
        edges = np.r_[-np.inf, estimates[:cuts], np.inf]
    u = np.zeros(Z.shape[1])
    for _ in range(20):
        low, high = (expit(edges[answers + end] - fixed - Z @ u) for end in (0, 1))
        precision = Z.T * (low * (1 - low) + high * (1 - high)) @ Z + np.eye(len(u))
        u += np.linalg.solve(precision, Z.T @ (high + low - 1) - u)
    return np.log(high - low).sum() - u @ u / 2 - np.linalg.slogdet(precision)[1] / 2


def nudged(covariances, rng):
    for own in covariances:
        root = linalg.sqrtm(own + 1e-14 * np.eye(len(own))).real + rng.normal(0, 0.01, own.shape)
        yield root @ root.T


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("random", RANDOM)
def test_reml_is_at_the_top_of_its_likelihood(random, seed):
    fit, rng = fit_mixed(trials_of(seed), f"y ~ x * z + {random}"), np.random.default_rng(0)
    covariances, noise = [own for _, own in fit.covariances()], fit.solution.residual_variance
    likelihood, estimates, covariance = restricted(fit, covariances, noise)
    assert fit.converged and fit.log_likelihood == pytest.approx(likelihood, abs=1e-6)
    assert fit.effects["estimate"].to_numpy() == pytest.approx(estimates, abs=1e-4)
    assert fit.effects["se"].to_numpy() == pytest.approx(covariance.diagonal() ** 0.5, rel=1e-3)
    for _ in range(20):
        assert restricted(fit, list(nudged(covariances, rng)), noise)[0] < likelihood + 1e-7


@pytest.mark.parametrize("family", ["binomial", "ordinal"])
@pytest.mark.parametrize("random", RANDOM)
def test_laplace_is_at_the_top_of_its_likelihood(random, family):
    trials, rng = trials_of(len(random)), np.random.default_rng(0)
    fit = fit_mixed(trials, f"{family} ~ x + z + {random}", family)
    covariances, answers = [own for _, own in fit.covariances()], trials[family].to_numpy(int)
    estimates = fit.effects["estimate"].to_numpy()
    likelihood = laplace(fit, covariances, estimates, answers)
    assert fit.converged and fit.log_likelihood == pytest.approx(likelihood, abs=1e-6)
    for _ in range(10):
        near = estimates + rng.normal(0, 0.003, len(estimates))
        assert laplace(fit, covariances, near, answers) < likelihood
        assert laplace(fit, list(nudged(covariances, rng)), estimates, answers) < likelihood + 1e-7


def test_logistic_standard_errors_come_from_the_whole_hessian():
    trials = trials_of(1, 300)
    fit = fit_mixed(trials, "binomial ~ x + (1 + z || a) + (1 | b)", "binomial")
    top = np.r_[fit.effects["estimate"], fit.variances["sd"]]

    def likelihood(x):
        return laplace(fit, x[2:, None, None] ** 2, x[:2], trials["binomial"].to_numpy(int))

    hessian = optimize.approx_fprime(
        top, lambda x: optimize.approx_fprime(x, likelihood, 1e-4), 1e-4
    )
    errors = np.linalg.inv(-hessian).diagonal()[:2] ** 0.5
    assert fit.effects["se"].to_numpy() == pytest.approx(errors, rel=0.003)


def test_balanced_data_give_the_tests_of_an_analysis_of_variance():
    rng = np.random.default_rng(2)
    y = rng.normal(size=(12, 3)) + rng.normal(0, 2, (12, 1)) + [0, 0.3, 0.9]
    person, level = np.indices(y.shape).reshape(2, -1)
    trials = pd.DataFrame({"y": y.ravel(), "person": person, "level": level})
    paired = fit_mixed(trials[level < 2], "y ~ level + (1 | person)").effects.iloc[1]
    expected = stats.ttest_rel(y[:, 1], y[:, 0])
    found = paired[["statistic", "df", "p", "low", "high"]].tolist()
    assert found == pytest.approx(
        [expected[0], 11, expected[1], *expected.confidence_interval()], 1e-4
    )
    left = y - y.mean(0) - y.mean(1)[:, None] + y.mean()
    f = 12 * y.mean(0).var(ddof=1) / ((left**2).sum() / 22)
    joint = fit_mixed(trials, "y ~ factor(level) + (1 | person)").joint_tests.iloc[0]
    assert joint[["statistic", "df", "p"]].tolist() == pytest.approx(
        [f, 22, stats.f.sf(f, 2, 22)], 1e-4
    )


@pytest.mark.parametrize("family", ["gaussian", "binomial"])
def test_units_order_and_chunks_change_nothing(family, monkeypatch):
    trials, response = trials_of(4), "y" if family == "gaussian" else family
    formula = f"{response} ~ x + z + (1 + x | a) + (1 + z | b)"
    first = fit_mixed(trials, formula, family).effects
    monkeypatch.setattr(equations, "MAX_CHUNK_NUMBERS", 50)
    other = trials.assign(x=trials["x"] * 1e4 + 1e7, y=trials["y"] + 1e6)[::-1]
    second = fit_mixed(other, formula, family).effects
    for name in ("statistic", "df"):
        assert second[name][1:].tolist() == pytest.approx(first[name][1:].tolist(), rel=2e-3)


def test_a_singular_fit_says_so():
    trials = pd.DataFrame({"y": [1, 3, 3, 1, 2, 2.1], "person": list("aabbcc")})
    fit = fit_mixed(trials, "y ~ 1 + (1 | person)")
    assert fit.singular and fit.variances["sd"][0] == 0 and fit.effects["df"][0] == pytest.approx(5)
    assert mentions(repr(fit), "singular", '"person"')


def test_a_fit_that_did_not_converge_has_no_p_values(monkeypatch):
    monkeypatch.setattr(search, "MAX_STEPS", 1)
    fit = fit_mixed(trials_of(0), "y ~ x + factor(c) + (1 + x | a) + (1 + z | b)")
    assert not fit.converged and "did not converge" in fit.warnings[0]
    assert fit.effects[["p", "low", "high"]].isna().all(axis=None)
    assert fit.joint_tests["p"].isna().all() and fit.effects["estimate"].notna().all()


@pytest.mark.parametrize("rows", [1, 10])
def test_a_poor_approximate_hessian_does_not_reach_the_standard_errors(monkeypatch, rows):
    trials = pd.concat([trials_of(seed, 300) for seed in range(rows)], ignore_index=True)
    formula, minimise = "binomial ~ x + z + (1 | a) + (1 | b)", logistic.minimise
    expected = fit_mixed(trials, formula, "binomial").effects

    def with_wrong_curvature(*arguments, **options):
        best = minimise(*arguments, **options)
        values, axes = np.linalg.eigh(best.hessian)
        return replace(
            best, hessian=best.hessian - 2 * values[2] * np.outer(axes[:, 2], axes[:, 2])
        )

    monkeypatch.setattr(logistic, "minimise", with_wrong_curvature)
    found = fit_mixed(trials, formula, "binomial").effects
    assert found["se"].tolist() == pytest.approx(expected["se"].tolist(), rel=0.002)
