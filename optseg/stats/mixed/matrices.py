"""A formula and a table, as the matrices of a model. Factors are coded as R codes them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from optseg.core.errors import OptsegError, listing, quoted, unknown
from optseg.stats.mixed.formula import Formula, RandomTerm, Term
from optseg.stats.mixed.variables import Categories, Values, categories_of, values_of

INTERCEPT, MOST_COLUMNS = "(Intercept)", 300


@dataclass(frozen=True)
class Matrix:
    values: np.ndarray
    names: list[str]
    terms: list[str]  # that each column belongs to

    @cached_property
    def root(self) -> np.ndarray:
        """Upper triangular. Times its inverse, the columns are orthogonal, with mean squares of 1.

        The search works on those, so that neither the units nor the centring of a column matter.
        """
        n, p = self.values.shape
        root = (
            np.linalg.qr(self.values, mode="r")
            if p > 1
            else np.linalg.norm(self.values, axis=0)[:, None]
        )
        root = np.vstack([root, np.zeros((max(p - n, 0), p))])
        if not (is_new := np.abs(root.diagonal()) > 1e-7 * np.linalg.norm(root, axis=0)).all():
            raise self._redundant(int(is_new.argmin()), root)
        return root * np.sign(root.diagonal())[:, None] / np.sqrt(n)

    @cached_property
    def unmixing(self) -> np.ndarray:
        return np.linalg.inv(self.root)

    def whitened(self) -> np.ndarray:
        return self.values @ self.unmixing

    def _redundant(self, at: int, root: np.ndarray) -> OptsegError:
        sizes = np.linalg.norm(root, axis=0)
        shares = np.linalg.solve(root[:at, :at], root[:at, at]) * sizes[:at]
        others = {self.terms[own]: 0 for own in np.flatnonzero(np.abs(shares) > 1e-6 * sizes[at])}
        named = [quoted(term) for term in others if term not in (INTERCEPT, self.terms[at])]
        if not sizes[at] and ":" in self.terms[at]:
            why = f"no row has the combination {self.names[at]}"
        elif not named:
            why = "it has the same value in every row"
        else:
            why = f"it follows from {listing(named)}"
            why += ", or a combination of its levels has no rows" * (":" in self.terms[at])
        return OptsegError(f'The data cannot estimate "{self.terms[at]}", because {why}.')


@dataclass(frozen=True, eq=False)
class Grouped:
    """One (... | factor) of a formula."""

    name: str
    levels: Categories
    matrix: Matrix


@dataclass(frozen=True)
class Model:
    response_name: str
    response: Values
    fixed: Matrix
    random: list[Grouped]
    rows: np.ndarray  # whether each row of the table has all its values
    columns: dict[str, Values]  # of the table, as they were read


def model_of(data: pd.DataFrame, formula: Formula) -> Model:
    columns = {name: values_of(_column(data, name)) for name in formula.columns}
    rows = np.ones(len(data), bool)
    for own in columns.values():
        rows &= own.codes >= 0 if isinstance(own, Categories) else ~np.isnan(own)
    if not rows.any():
        raise OptsegError(f"No row has a value for all of {listing(map(quoted, columns), 30)}.")
    values: dict[str, Values] = {}
    for label, variable in formula.variables.items():
        own = variable.values(columns)
        values[label] = own = own.of(rows) if isinstance(own, Categories) else own[rows]
        if not isinstance(own, Categories) and not np.isfinite(own).all():
            bad = np.flatnonzero(rows)[~np.isfinite(own).reshape(len(own), -1).all(axis=1)]
            raise OptsegError(
                f'"{label}" is infinite or undefined in {len(bad):,} of the rows, starting with '
                f"row {data.index[bad[0]]}. Leave those out, or mend their values."
            )
    n = int(rows.sum())
    random = [_grouped(term, values, n) for term in formula.random]
    fixed = _matrix(formula.fixed, values, n)
    return Model(formula.response, values[formula.response], fixed, random, rows, columns)


def _column(data: pd.DataFrame, name: str) -> pd.Series:
    if name not in data.columns:
        raise unknown("column", name, map(str, data.columns))
    if isinstance(column := data[name], pd.DataFrame):
        raise OptsegError(f'Two columns are named "{name}". Rename one.')
    return column


def _grouped(term: RandomTerm, values: dict[str, Values], n: int) -> Grouped:
    levels, *others = (categories_of(values[label]) for label in term.group)
    for other in others:
        width = len(other.levels)
        found, codes = np.unique(levels.codes * width + other.codes, return_inverse=True)
        names = [f"{levels.levels[own // width]}:{other.levels[own % width]}" for own in found]
        levels = Categories(codes, names)
    name = ":".join(term.group)
    _check_levels(name, levels)
    return Grouped(name, levels, _matrix(term.terms, values, n))


def _check_levels(label: str, own: Categories) -> None:
    if len(own.levels) < 2:
        raise OptsegError(
            f'"{label}" has only one level, "{own.levels[0]}", in the rows that are analysed. '
            "A factor needs two or more."
        )


def _matrix(terms: list[Term], values: dict[str, Values], n: int) -> Matrix:
    parts = [np.empty((n, 0))]
    names: list[str] = []
    owners: list[str] = []
    # Without an intercept, the first factor has a column for each of its levels.
    needs_all = () not in terms
    for at, term in enumerate(terms):
        part, labels = np.ones((n, 1)), [""]
        for label in term:
            own, rest = values[label], set(term) - {label}
            is_contrast = not rest or any(rest <= set(earlier) for earlier in terms[:at])
            if isinstance(own, Categories):
                _check_levels(label, own)
                first, needs_all = int(is_contrast and not needs_all), False
                tags = [f"{label}[{level}]" for level in own.levels[first:]]
            else:
                own = own.reshape(n, -1)
                tags = [f"{label}[{k + 1}]" for k in range(own.shape[1])]
                tags = tags if len(tags) > 1 else [label]
            if len(names) + len(labels) * len(tags) > MOST_COLUMNS:
                raise _too_wide(label, own)
            if isinstance(own, Categories):
                own = own.codes[:, None] == np.arange(first, len(own.levels))
            part = (own[:, :, None] * part[:, None]).reshape(n, -1)
            labels = [f"{old}:{new}" if old else new for new in tags for old in labels]
        parts.append(part)
        names += [label or INTERCEPT for label in labels]
        owners += [":".join(term) or INTERCEPT] * len(labels)
    return Matrix(np.hstack(parts), names, owners)


def _too_wide(label: str, own: Values) -> OptsegError:
    text = f"A model can have {MOST_COLUMNS} columns at most, and this one has more."
    if isinstance(own, Categories) and len(own.levels) > 20:
        text += (
            f' "{label}" has {len(own.levels):,} levels, such as {listing(own.levels[-3:])}. If it '
            "should hold numbers, one of its cells is text."
        )
    return OptsegError(text)
