"""A formula and a table, as the matrices of a model. Factors are coded as R codes them.

    n   the number of rows that have all their values
    p   the number of columns of a model matrix, which is (n, p)

A model has one matrix for the fixed effects, X, and one for each random term, which Bates et al.
(2015) call the raw random-effects model matrix.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from optseg.core.errors import OptsegError, listing, quoted, unknown_name_error
from optseg.stats.mixed.covariance import RandomEffectsLayout
from optseg.stats.mixed.formula import Formula, RandomTerm, Term
from optseg.stats.mixed.variables import Categories, Values, categories_of, numbers_or_categories

INTERCEPT = "(Intercept)"
MAX_COLUMNS = 300


@dataclass(frozen=True)
class ModelMatrix:
    """The columns of a model's fixed effects, or of one random term.

    The search works on whitened columns, which are orthogonal and have a mean square of 1, so that
    neither the units nor the centring of a column matter.
    """

    values: np.ndarray  # (n, p)
    names: list[str]  # of each column, such as "prime[unrelated]"
    terms: list[str]  # the term that each column belongs to, such as "prime"

    @cached_property
    def qr_factor(self) -> np.ndarray:
        """Return the upper triangular (p, p) matrix R, so that `values` = `whitened_values()` @ R.

        Refuse a column that follows from the earlier ones, since its effect cannot be estimated.
        """
        n, p = self.values.shape
        if p > 1:
            R = np.asarray(np.linalg.qr(self.values, mode="r"))
        else:
            R = np.linalg.norm(self.values, axis=0)[:, None]
        R = np.vstack([R, np.zeros((max(p - n, 0), p))])
        is_independent = np.abs(R.diagonal()) > 1e-7 * np.linalg.norm(R, axis=0)
        if not is_independent.all():
            raise self._redundant_column_error(int(is_independent.argmin()), R)
        return R * np.sign(R.diagonal())[:, None] / np.sqrt(n)

    @cached_property
    def whitening(self) -> np.ndarray:
        """Return the (p, p) matrix that whitens the columns, which is the inverse of `qr_factor`.

        It also turns the coefficients of the whitened columns into those of the original ones.
        """
        return np.linalg.inv(self.qr_factor)

    def whitened_values(self) -> np.ndarray:
        """Return the columns after making them orthogonal, each with a mean square of 1."""
        return self.values @ self.whitening

    def refuse_redundant_columns(self) -> None:
        """Refuse a column that follows from the earlier ones, whose effect cannot be estimated."""
        _ = self.qr_factor  # Working the factor out is what finds such a column.

    def _redundant_column_error(self, column: int, R: np.ndarray) -> OptsegError:
        """Return the error that says why a column cannot be estimated, given the QR factor."""
        term = self.terms[column]
        is_interaction = ":" in term
        norms = np.linalg.norm(R, axis=0)
        contributions = np.linalg.solve(R[:column, :column], R[:column, column]) * norms[:column]
        source_columns = np.flatnonzero(np.abs(contributions) > 1e-6 * norms[column])
        source_terms = dict.fromkeys(self.terms[source] for source in source_columns)
        other_terms = [quoted(name) for name in source_terms if name not in (INTERCEPT, term)]
        if not norms[column] and is_interaction:
            cause = f"no row has the combination {self.names[column]}"
        elif not other_terms:
            cause = "it has the same value in every row"
        else:
            cause = f"it follows from {listing(other_terms)}"
            if is_interaction:
                cause += ", or a combination of its levels has no rows"
        return OptsegError(f'The data cannot estimate "{term}", because {cause}.')


@dataclass(frozen=True, eq=False)
class RandomEffectsTerm:
    """One (... | factor) of a formula, with its data."""

    name: str  # of the grouping factor
    grouping: Categories  # each row's level of the grouping factor
    matrix: ModelMatrix  # the columns whose effects vary between those levels

    @property
    def width(self) -> int:
        """Return the number of the term's columns, and so of random effects for each level."""
        return len(self.matrix.names)

    @property
    def n_levels(self) -> int:
        """Return the number of levels of the term's grouping factor."""
        return len(self.grouping.levels)

    @property
    def n_effects(self) -> int:
        """Return the number of the term's random effects, for all levels together."""
        return self.n_levels * self.width


@dataclass(frozen=True)
class Model:
    """The response and the matrices of a mixed model, for the rows that have all their values."""

    response_name: str
    response: Values
    fixed: ModelMatrix
    random: list[RandomEffectsTerm]  # in the formula's order
    is_complete_row: np.ndarray  # whether each row of the table has all its values
    columns: dict[str, Values]  # the table's columns that the formula uses, with all their rows

    @cached_property
    def terms_by_factor(self) -> list[list[RandomEffectsTerm]]:
        """Return the random terms of each grouping factor, from the one with the most effects."""
        terms_by_name: dict[str, list[RandomEffectsTerm]] = {}
        for term in self.random:
            terms_by_name.setdefault(term.name, []).append(term)
        return sorted(
            terms_by_name.values(), key=lambda terms: -sum(term.n_effects for term in terms)
        )

    @property
    def terms_in_theta_order(self) -> list[RandomEffectsTerm]:
        """Return the random terms in the order in which theta holds their covariances."""
        return [term for terms in self.terms_by_factor for term in terms]

    @cached_property
    def layout(self) -> RandomEffectsLayout:
        """Return the sizes of the random effects, with the factors as in `terms_by_factor`."""
        return RandomEffectsLayout(
            n_levels=[terms[0].n_levels for terms in self.terms_by_factor],
            term_widths=[[term.width for term in terms] for terms in self.terms_by_factor],
        )


def build_model(data: pd.DataFrame, formula: Formula) -> Model:
    """Build the response and the model matrices of a formula, from the rows that lack no value."""
    columns = {name: numbers_or_categories(_find_column(data, name)) for name in formula.columns}
    is_complete = np.ones(len(data), bool)
    for column in columns.values():
        is_complete &= column.codes >= 0 if isinstance(column, Categories) else ~np.isnan(column)
    if not is_complete.any():
        raise OptsegError(f"No row has a value for all of {listing(map(quoted, columns), 30)}.")

    variables: dict[str, Values] = {}
    for label, variable in formula.variables.items():
        values = variable.evaluate(columns)
        if isinstance(values, Categories):
            variables[label] = values.select_rows(is_complete)
        else:
            numbers = values[is_complete]
            _refuse_non_finite(label, numbers, data.index, is_complete)
            variables[label] = numbers
    n = int(is_complete.sum())
    random = [_build_random_term(term, variables, n) for term in formula.random]
    fixed = _build_matrix(formula.fixed, variables, n)
    return Model(formula.response, variables[formula.response], fixed, random, is_complete, columns)


def _find_column(data: pd.DataFrame, name: str) -> pd.Series:
    """Return the column with exactly this name. Refuse a name that is absent or stands twice."""
    if name not in data.columns:
        raise unknown_name_error("column", name, map(str, data.columns))
    column = data[name]
    if isinstance(column, pd.DataFrame):
        raise OptsegError(f'Two columns are named "{name}". Rename one.')
    return column


def _refuse_non_finite(
    label: str, values: np.ndarray, row_labels: pd.Index, is_complete: np.ndarray
) -> None:
    """Refuse a variable that is infinite or NaN somewhere, as log(0) is, and name the first row.

    `values` has only the complete rows. The last two arguments have all rows of the table.
    """
    if np.isfinite(values).all():
        return
    is_finite_row = np.isfinite(values).reshape(len(values), -1).all(axis=1)
    bad_rows = np.flatnonzero(is_complete)[~is_finite_row]
    raise OptsegError(
        f'"{label}" is infinite or undefined in {len(bad_rows):,} of the rows, starting with '
        f"row {row_labels[bad_rows[0]]}. Leave those out, or mend their values."
    )


def _build_random_term(term: RandomTerm, variables: dict[str, Values], n: int) -> RandomEffectsTerm:
    """Return a random term's grouping factor and model matrix, for `n` rows.

    A grouping such as person:item has a level for each combination that occurs.
    """
    grouping, *later_factors = (categories_of(variables[label]) for label in term.group)
    for factor in later_factors:
        n_levels = len(factor.levels)
        pairs, codes = np.unique(grouping.codes * n_levels + factor.codes, return_inverse=True)
        levels = [
            f"{grouping.levels[pair // n_levels]}:{factor.levels[pair % n_levels]}"
            for pair in pairs
        ]
        grouping = Categories(codes, levels)
    name = ":".join(term.group)
    _refuse_single_level(name, grouping)
    return RandomEffectsTerm(name, grouping, _build_matrix(term.terms, variables, n))


def _refuse_single_level(label: str, factor: Categories) -> None:
    """Refuse a factor that has only one level."""
    if len(factor.levels) < 2:
        raise OptsegError(
            f'"{label}" has only one level, "{factor.levels[0]}", in the rows that are analysed. '
            "A factor needs two or more."
        )


def _build_matrix(terms: list[Term], variables: dict[str, Values], n: int) -> ModelMatrix:
    """Return the model matrix of these terms for `n` rows, with R's treatment coding of factors.

    A factor's first level is the baseline and has no column, if an earlier term covers the rest of
    the factor's term. Refuse more than MAX_COLUMNS columns.
    """
    blocks = [np.empty((n, 0))]
    names: list[str] = []
    term_of_column: list[str] = []
    # Without an intercept, the first factor has a column for each of its levels.
    needs_all_levels = () not in terms
    for position, term in enumerate(terms):
        block = np.ones((n, 1))
        block_names = [""]
        for label in term:
            values = variables[label]
            first_level = 0
            if isinstance(values, Categories):
                _refuse_single_level(label, values)
                rest = set(term) - {label}
                is_covered = not rest or any(rest <= set(earlier) for earlier in terms[:position])
                if is_covered and not needs_all_levels:
                    first_level = 1
                needs_all_levels = False
            variable_names = _column_names(label, values, first_level)
            if len(names) + len(block_names) * len(variable_names) > MAX_COLUMNS:
                raise _too_many_columns_error(label, values)
            if isinstance(values, Categories):
                columns = values.codes[:, None] == np.arange(first_level, len(values.levels))
            else:
                columns = values.reshape(n, -1)
            block = (columns[:, :, None] * block[:, None]).reshape(n, -1)
            block_names = [
                f"{old}:{new}" if old else new for new in variable_names for old in block_names
            ]
        blocks.append(block)
        names += [name or INTERCEPT for name in block_names]
        term_of_column += [":".join(term) or INTERCEPT] * len(block_names)
    return ModelMatrix(np.hstack(blocks), names, term_of_column)


def _column_names(label: str, values: Values, first_level: int) -> list[str]:
    """Return the names of a variable's columns, such as "x", "prime[related]" or "poly(x, 2)[1]".

    A factor's columns start at the level with the index `first_level`.
    """
    if isinstance(values, Categories):
        return [f"{label}[{level}]" for level in values.levels[first_level:]]
    n_columns = values.size // len(values)
    if n_columns > 1:
        return [f"{label}[{number}]" for number in range(1, n_columns + 1)]
    return [label]


def _too_many_columns_error(label: str, values: Values) -> OptsegError:
    """Return the error for a model with too many columns, with a hint for a large factor."""
    message = f"A model can have {MAX_COLUMNS} columns at most, and this one has more."
    if isinstance(values, Categories) and len(values.levels) > 20:
        message += (
            f' "{label}" has {len(values.levels):,} levels, such as {listing(values.levels[-3:])}. '
            "If it should hold numbers, one of its cells is text."
        )
    return OptsegError(message)
