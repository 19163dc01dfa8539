"""`optseg.fit_mixed`, and fitting a similar model from an earlier one's optimum.

theta holds the lower triangle of each random term's covariance matrix, for the term's whitened
columns and relative to the residual variance. beta holds the fixed effects.
"""

import os
from collections.abc import Mapping
from contextlib import AbstractContextManager, nullcontext
from functools import cache
from typing import Any

import numpy as np
import pandas as pd
from threadpoolctl import ThreadpoolController

from optseg.core.errors import OptsegError, check_choice, counted
from optseg.files.tables import read_table
from optseg.stats.mixed.families import FITTER_BY_FAMILY
from optseg.stats.mixed.formula import parse_formula
from optseg.stats.mixed.matrices import Model, RandomEffectsTerm, build_model
from optseg.stats.mixed.result import MixedFit
from optseg.stats.mixed.search import StartingValues

# With no more dense columns than this, a second thread costs more than it gains.
MAX_DENSE_COLUMNS_FOR_ONE_THREAD = 1500
MAX_SLOPES_FOR_EXACT_REFIT = 8
# This is added to each starting variance, since a search that starts at zero is slow to leave it.
STARTING_VARIANCE_OFFSET = 1e-5
# A random effect is known by its grouping factor, and by the columns whose product varies in that.
RandomEffectKey = tuple[str, frozenset[str]]


def fit_mixed(
    data: pd.DataFrame | str | os.PathLike, formula: str, family: str = "gaussian"
) -> MixedFit:
    """Fit a mixed model with crossed or nested random effects.

    Parameters
    ----------
    data : DataFrame or path
        One row a trial. Text and Categorical columns are factors, whose first level is the
        baseline. Rows that lack a value are left out, with a note.
    formula : str
        As in lme4, such as ``rt ~ a * b + (1 + a | participant) + (1 | item)``.
    family : str
        gaussian, binomial (logistic), or ordinal (cumulative logit).

    Returns
    -------
    MixedFit
        With its `effects`, `variances` and `log_likelihood`.

    Examples
    --------
    >>> import pandas as pd
    >>> data = pd.DataFrame({"y": [1, 3, 4, 7, 9, 10], "x": [0, 1] * 3, "person": list("aabbcc")})
    >>> fit = optseg.fit_mixed(data, "y ~ x + (1 | person)")
    >>> fit.effects.set_index("term").loc["x", ["estimate", "df"]].round(2).tolist()
    [2.0, 2.0]
    """
    check_choice("family", family, list(FITTER_BY_FAMILY))
    parsed_formula = parse_formula(formula)
    if isinstance(data, str | os.PathLike):
        data = _read_columns(data, parsed_formula.columns)
    if not isinstance(data, pd.DataFrame):
        raise OptsegError("The data must be a DataFrame, or the path of a table.")
    return _fit_model(build_model(data, parsed_formula), formula, family, start=None)


def _read_columns(path: str | os.PathLike, names: list[str]) -> pd.DataFrame:
    """Read the named columns of a table's file, each as numbers or as categories."""
    table = read_table(path)
    return pd.DataFrame({name: table.values(table.require_column(name)) for name in names})


def refit(
    earlier: MixedFit,
    data: pd.DataFrame,
    formula: str,
    variances: Mapping[RandomEffectKey, float] | None = None,
) -> MixedFit:
    """Fit a model with the same fixed effects as an `earlier` one, starting from its optimum.

    `variances` has the starting variances of any new slopes, for columns with a mean square of 1.
    With more slopes than MAX_SLOPES_FOR_EXACT_REFIT the fit is rough: it stops sooner, and
    approximates its second derivatives.
    """
    model = build_model(data, parse_formula(formula))
    covariances = [
        _starting_covariance(term, earlier, variances or {}) for term in model.terms_in_theta_order
    ]
    theta = np.concatenate([matrix[np.tril_indices(len(matrix))] for matrix in covariances])
    n_slopes = sum(term.width for term in model.random) - len(model.terms_by_factor)
    is_rough = n_slopes > MAX_SLOPES_FOR_EXACT_REFIT
    start = StartingValues(theta, earlier.solution.estimates, is_rough)
    return _fit_model(model, formula, earlier.family, start)


def _starting_covariance(
    term: RandomEffectsTerm, earlier: MixedFit, new_variances: Mapping[RandomEffectKey, float]
) -> np.ndarray:
    """Return the relative covariance matrix from which the search for a random term starts.

    If the earlier fit has the same term, that term's matrix is used. Otherwise the matrix is
    diagonal, with each effect's variance from the earlier fit, from `new_variances`, or else 0.
    STARTING_VARIANCE_OFFSET is added to every variance.
    """
    variances = dict(new_variances)
    for earlier_term, covariance in earlier.relative_covariances:
        if random_effect_keys(earlier_term) == random_effect_keys(term):
            return covariance + STARTING_VARIANCE_OFFSET * np.eye(len(covariance))
        variances.update(zip(random_effect_keys(earlier_term), covariance.diagonal(), strict=True))
    return np.diag(
        [variances.get(effect, 0) + STARTING_VARIANCE_OFFSET for effect in random_effect_keys(term)]
    )


def random_effect_keys(term: RandomEffectsTerm) -> list[RandomEffectKey]:
    """Return a key for each column of a random term, by which other models' terms can be matched.

    The slope of a:b by person gives ("person", {"a", "b"}), and so does that of b:a.
    """
    return [(term.name, frozenset(name.split(":"))) for name in term.matrix.names]


@cache
def _blas_controller() -> ThreadpoolController:
    """Return the controller of the linear algebra libraries' threads, which is made only once."""
    return ThreadpoolController().select(user_api="blas")


def single_blas_thread() -> AbstractContextManager[Any]:
    """Return a context manager within which linear algebra (BLAS) uses a single thread."""
    return _blas_controller().limit(limits=1)


def _fit_model(model: Model, formula: str, family: str, start: StartingValues | None) -> MixedFit:
    """Fit a model whose matrices are built, and note how many rows lacked a value."""
    if not model.fixed.names:
        raise OptsegError("The formula has no fixed effect. Keep at least its intercept.")
    is_small = model.layout.n_later_effects <= MAX_DENSE_COLUMNS_FOR_ONE_THREAD
    with single_blas_thread() if is_small else nullcontext():
        solution, columns, notes = FITTER_BY_FAMILY[family](model, start)
    if n_incomplete := int((~model.is_complete_row).sum()):
        notes.append(f"The fit leaves out {counted(n_incomplete, 'row')} with a missing value.")
    return MixedFit(formula, family, model, columns, solution, notes)
