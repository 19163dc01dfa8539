"""From a model's matrices to its solution, for each kind of response.

    y, X, beta   (n,), (n, p), (p,)   the response, the fixed effects' matrix, and their values

The fitters work on whitened columns of X (see `ModelMatrix`). Each family turns their estimates
back into those of the user's columns.
"""

from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from optseg.core.errors import OptsegError, listing, quoted
from optseg.stats.mixed.binary_answers import BinaryAnswers, NoFiniteOptimum
from optseg.stats.mixed.cross_products import RandomEffectsMatrix
from optseg.stats.mixed.gaussian import fit_reml
from optseg.stats.mixed.logistic import fit_laplace
from optseg.stats.mixed.matrices import INTERCEPT, Model, ModelMatrix
from optseg.stats.mixed.search import StartingValues
from optseg.stats.mixed.solution import Solution
from optseg.stats.mixed.variables import Categories, categories_of

MAX_DENSE_EFFECTS = 6000  # of all grouping factors but the largest, together
MAX_CROSS_BLOCK_ENTRIES = 100_000_000  # the largest factor's effects times those of the others
MAX_EFFECTS_PER_LEVEL = 32
MAX_ORDINAL_LEVELS = 50
# The labels that have an order of their own. Any others must be given one.
_ORDERED_LABELS = [
    "no,perhaps,maybe,yes",
    "none,very low,low,mid,medium,moderate,high,very high",
    "never,rarely,seldom,sometimes,often,very often,always",
    "strongly disagree,disagree,somewhat disagree,neutral,neither agree nor disagree,"
    "somewhat agree,agree,strongly agree",
]


class SeparationError(OptsegError):
    """Some terms predict the answers perfectly, or all answers are the same."""


class FamilyFit(NamedTuple):
    """What fitting a model of any family gives."""

    solution: Solution
    columns: ModelMatrix  # one for each estimate, so with an ordinal model's thresholds
    notes: list[str]


def _random_effects_matrix(
    model: Model, rows: np.ndarray | slice = slice(None)
) -> RandomEffectsMatrix:
    """Return Z for these rows of the model, with whitened columns. Refuse one that is too large."""
    _refuse_too_many_random_effects(model)
    factors = model.terms_by_factor
    return RandomEffectsMatrix(
        model.layout,
        level_codes=[terms[0].grouping.codes[rows] for terms in factors],
        factor_columns=[
            np.hstack([term.matrix.whitened_values() for term in terms])[rows] for terms in factors
        ],
    )


def _refuse_too_many_random_effects(model: Model) -> None:
    """Refuse a model whose random effects would take too much memory or time to fit."""
    layout = model.layout
    if (
        layout.n_later_effects > MAX_DENSE_EFFECTS
        or layout.n_first_effects * layout.n_later_effects > MAX_CROSS_BLOCK_ENTRIES
        or max(layout.factor_widths) > MAX_EFFECTS_PER_LEVEL
    ):
        factors = zip(model.terms_by_factor, layout.n_levels, layout.factor_widths, strict=True)
        sizes = (
            f'{n_levels:,} levels of "{terms[0].name}" with {width} each'
            for terms, n_levels, width in factors
        )
        raise OptsegError(
            f"The model has too many random effects: {listing(sizes)}. A level can have "
            f"{MAX_EFFECTS_PER_LEVEL}, and all factors but the largest {MAX_DENSE_EFFECTS:,} "
            "together, or fewer if the largest is very large. Leave out some slopes."
        )


def fit_gaussian(model: Model, start: StartingValues | None) -> FamilyFit:
    """Fit a linear mixed model by REML.

    Refuse a response that is not one number a row or that the model predicts perfectly, and a
    random term with as many effects as there are rows.
    """
    y, fixed, name = model.response, model.fixed, model.response_name
    if isinstance(y, Categories) or y.ndim > 1:
        contents = f", and it holds {listing(y.levels, 5)}" if isinstance(y, Categories) else ""
        raise OptsegError(
            f'A gaussian model needs one number a row in "{name}"{contents}. For two categories '
            "use the family binomial, and for ordered ones ordinal."
        )
    for term in model.random:
        if term.n_effects >= len(y):
            raise OptsegError(
                f"The data cannot estimate the {term.n_effects:,} random effects of "
                f'"{term.name}" from {len(y):,} rows, since they cannot be told from noise. Leave '
                "out its slopes, or the whole term."
            )
    X = fixed.whitened_values()
    ols_residuals = y - X @ (X.T @ y / len(y))
    no_noise = f'"{name}" has no noise: the terms of the model predict it perfectly.'
    if np.abs(ols_residuals).max() <= 1e-12 * np.abs(y).max():
        raise OptsegError(no_noise if np.ptp(y) else f'"{name}" has the same value in every row.')
    solution = fit_reml(y, X, _random_effects_matrix(model), start)
    if solution.residual_variance < 1e-7 * ols_residuals.var():
        raise OptsegError(no_noise)
    # The REML criterion depends on the scale of X, so the whitening is undone in that too.
    deviance = solution.deviance + 2 * np.log(fixed.qr_factor.diagonal()).sum()
    solution = replace(solution.linear_combinations(fixed.whitening), deviance=deviance)
    return FamilyFit(solution, fixed, [])


def _response_categories(model: Model) -> Categories:
    """Return the response as categories. Raise SeparationError if there is only one."""
    response = categories_of(model.response)
    if len(response.levels) < 2:
        raise SeparationError(
            f'"{model.response_name}" is {response.levels[0]} in every row, so there is nothing '
            "to explain."
        )
    return response


def fit_binomial(model: Model, start: StartingValues | None) -> FamilyFit:
    """Fit a logistic mixed model of the response's second level. Refuse more than two levels."""
    response = _response_categories(model)
    name, fixed = model.response_name, model.fixed
    if len(response.levels) > 2:
        raise OptsegError(
            f'A binomial model needs two values in "{name}", such as 0 and 1, and it has '
            f"{listing(response.levels, 6)}."
        )
    p = len(fixed.names)
    answers = BinaryAnswers(
        signs=2.0 * response.codes - 1,
        X=fixed.whitened_values(),
        gap_matrix=np.zeros((0, p)),
        gap_counts=np.zeros(0),
        trial_indices=np.arange(len(response.codes)),
    )
    random_matrix = _random_effects_matrix(model)
    solution = _fit_binary_answers(name, fixed, answers, random_matrix, np.zeros(p), start)
    no, yes = response.levels
    notes = []
    if yes not in ("1", "True"):
        notes.append(f'The estimates are log-odds that "{name}" is {yes} and not {no}.')
    return FamilyFit(solution, fixed, notes)


def fit_ordinal(model: Model, start: StartingValues | None) -> FamilyFit:
    """Fit a cumulative logit mixed model, whose thresholds take the place of the intercept."""
    name, fixed = model.response_name, model.fixed
    response = order_response_levels(_response_categories(model), name)
    codes = response.codes
    n_thresholds = len(response.levels) - 1
    if INTERCEPT not in fixed.names:
        raise OptsegError("An ordinal model needs its intercept, which its thresholds stand for.")
    # This comes before the thresholds are added, so that a refusal names the formula's own terms.
    fixed.refuse_redundant_columns()

    # Each answer becomes a "no" at the threshold above it, and a "yes" at the one below it.
    no_rows = np.flatnonzero(codes < n_thresholds)
    yes_rows = np.flatnonzero(codes > 0)
    rows = np.r_[no_rows, yes_rows]
    threshold_of_row = np.r_[codes[no_rows], codes[yes_rows] - 1]
    threshold_names = [f"{low}|{high}" for low, high in pairwise(response.levels)]
    columns = ModelMatrix(
        np.hstack([-np.eye(n_thresholds)[threshold_of_row], fixed.values[rows, 1:]]),
        names=threshold_names + fixed.names[1:],
        terms=[INTERCEPT] * n_thresholds + fixed.terms[1:],
    )
    counts = np.bincount(codes)
    answers = BinaryAnswers(
        signs=np.where(np.arange(len(rows)) < len(no_rows), -1.0, 1.0),
        X=columns.whitened_values(),
        gap_matrix=np.diff(columns.whitening[:n_thresholds], axis=0),
        gap_counts=counts[1:-1],
        trial_indices=rows,
    )
    n_below = counts.cumsum()[:-1]
    initial_beta = columns.qr_factor[:, :n_thresholds] @ np.log(n_below / (len(codes) - n_below))
    random_matrix = _random_effects_matrix(model, rows)
    solution = _fit_binary_answers(name, columns, answers, random_matrix, initial_beta, start)

    # A trial's linear predictor is that of either of its binary answers, without the threshold.
    eta = np.empty(len(codes))
    eta[rows] = solution.linear_predictor + solution.estimates[threshold_of_row]
    notes = []
    if not response.is_ordered:
        notes.append(f'The order of "{name}" is {" < ".join(response.levels)}.')
    return FamilyFit(replace(solution, linear_predictor=eta), columns, notes)


def order_response_levels(response: Categories, name: str) -> Categories:
    """Return an ordinal response with its levels from low to high. `name` is for the messages.

    Familiar labels, such as never, sometimes and often, are put in order. Levels stay as they are
    if they have an order already, are only two, or all start with a digit. Any others are refused,
    and so are more than MAX_ORDINAL_LEVELS.
    """
    if len(response.levels) > MAX_ORDINAL_LEVELS:
        raise OptsegError(
            f'"{name}" has {len(response.levels):,} values, and an ordinal model takes '
            f"{MAX_ORDINAL_LEVELS} at most. Use the family gaussian."
        )
    labels = [level.casefold() for level in response.levels]
    if response.is_ordered or len(labels) == 2 or all(label[0].isdigit() for label in labels):
        return response
    for scale_text in _ORDERED_LABELS:
        scale = scale_text.split(",")
        if set(labels) <= set(scale):
            order = np.argsort([scale.index(label) for label in labels])
            new_codes = np.argsort(order)[response.codes]
            return Categories(new_codes, [response.levels[code] for code in order])
    raise OptsegError(
        f'"{name}" holds {listing(map(quoted, response.levels))}, whose order is not known. Give '
        "the answers as numbers, or in Python as an ordered Categorical."
    )


def _fit_binary_answers(
    response_name: str,
    columns: ModelMatrix,
    answers: BinaryAnswers,
    random_matrix: RandomEffectsMatrix,
    initial_beta: np.ndarray,
    start: StartingValues | None,
) -> Solution:
    """Fit a logistic mixed model, and return the estimates for `columns` as the user has them.

    `initial_beta` is for the whitened columns, and `start.beta` for the user's. If some terms
    predict the answers perfectly, raise a SeparationError that names them.
    """
    if start is not None:
        # The earlier model's rows may lack a point of the scale, and then have fewer thresholds.
        has_same_columns = len(start.beta) == len(initial_beta)
        beta = columns.qr_factor @ start.beta if has_same_columns else initial_beta
        start = replace(start, beta=beta)
    try:
        solution = fit_laplace(answers, random_matrix, initial_beta, start)
    except NoFiniteOptimum as error:
        growth = np.abs(columns.whitening @ error.args[0]) * columns.values.std(axis=0)
        separating_terms = dict.fromkeys(
            quoted(term)
            for term, is_growing in zip(columns.terms, growth > 0.02 * growth.max(), strict=True)
            if is_growing and term != INTERCEPT
        )
        raise SeparationError(
            f"There is perfect separation: for some values of {listing(separating_terms)}, "
            f'"{response_name}" is always the same, or always at one end. The effect would be '
            "infinite. Leave out the term, or merge or leave out such conditions."
        ) from None
    return solution.linear_combinations(columns.whitening)


FITTER_BY_FAMILY = {"gaussian": fit_gaussian, "binomial": fit_binomial, "ordinal": fit_ordinal}
