"""What `optseg.fit_mixed` returns: a fitted model, with its tables and warnings.

theta holds the lower triangle of each random term's covariance matrix. Those matrices are
(width, width), are for the term's whitened columns, and are relative to the residual variance.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from optseg.core.errors import counted, listing, note_and_warning_lines, quoted
from optseg.stats.mixed.covariance import symmetric_matrix
from optseg.stats.mixed.matrices import INTERCEPT, Model, ModelMatrix, RandomEffectsTerm
from optseg.stats.mixed.solution import Solution

SINGULAR_RELATIVE_SD = 1e-4  # An SD below this share of the residual SD counts as 0, as in lme4.


@dataclass(repr=False, eq=False)
class MixedFit:
    """A fitted mixed model. Printing it shows its tables.

    Attributes
    ----------
    effects : DataFrame
        For each `term`: its `estimate`, `se`, `df`, `statistic` (t, or z with infinite `df`), `p`,
        and the ends of a 95% interval, `low` and `high`. An ordinal model's thresholds come first.
    variances : DataFrame
        The `variance` and `sd` of each `term` of each `group`. A row that names an `other` term
        has their covariance as its `variance`, and their `correlation`.
    joint_tests : DataFrame
        F or chi-squared for each `term` that has several columns, with `df_terms` and `df`.
    log_likelihood : float
        Restricted (REML) for the gaussian family, and Laplace's approximation for the others.
    converged, singular : bool
        A fit that did not converge has no p values or intervals.
    notes, warnings : list of str
        What you should know about the fit, and what may make it unfit for use.

    Examples
    --------
    >>> import pandas as pd
    >>> data = pd.DataFrame({"y": [1, 2, 5, 6, 9, 11], "person": list("aabbcc")})
    >>> optseg.fit_mixed(data, "y ~ 1 + (1 | person)").variances["sd"].round(2).tolist()
    [4.19, 1.0]
    """

    formula: str
    family: str
    model: Model
    columns: ModelMatrix  # one for each estimate, so with an ordinal model's thresholds
    solution: Solution
    notes: list[str]

    @property
    def log_likelihood(self) -> float:
        """Return the log-likelihood: REML's in a linear model, and otherwise Laplace's."""
        return -float(self.solution.deviance) / 2

    @property
    def converged(self) -> bool:
        """Return whether the search reached an optimum."""
        return bool(self.solution.converged)

    @property
    def singular(self) -> bool:
        """Return whether any random term has a variance of 0, or a perfect correlation."""
        return bool(self.singular_terms)

    @property
    def _solution_for_tests(self) -> Solution:
        """Return the solution that gives lmerTest's t tests, or the z tests of glmer and clmm."""
        if self.family == "gaussian":
            return self.solution
        return self.solution.with_known_variances()

    @cached_property
    def effects(self) -> pd.DataFrame:
        """Return the table of fixed effects, each with its test and 95% interval."""
        return pd.DataFrame({"term": self.columns.names, **self._solution_for_tests.tests()})

    @cached_property
    def joint_tests(self) -> pd.DataFrame:
        """Return a table with an F or chi-squared test of each term that has several columns."""
        term_of_column = np.array(self.columns.terms)
        rows = []
        for term in dict.fromkeys(self.columns.terms):
            selector = np.eye(len(term_of_column))[term_of_column == term]
            if term != INTERCEPT and len(selector) > 1:
                test = self._solution_for_tests.linear_combinations(selector).joint_test()
                rows.append({"term": term, "df_terms": len(selector), **test})
        return pd.DataFrame(rows, columns=["term", "df_terms", "df", "statistic", "p"])

    @cached_property
    def _theta_slices(self) -> dict[RandomEffectsTerm, slice]:
        """Return each random term's slice of theta."""
        model = self.model
        terms = zip(model.terms_in_theta_order, model.layout.term_slices_and_widths, strict=True)
        return {term: theta_slice for term, (theta_slice, _) in terms}

    @cached_property
    def relative_covariances(self) -> list[tuple[RandomEffectsTerm, np.ndarray]]:
        """Return each random term with its covariance matrix, as the search had that matrix.

        So it is for the term's whitened columns, and relative to the residual variance.
        """
        return [
            (term, symmetric_matrix(self.solution.theta[self._theta_slices[term]], term.width))
            for term in self.model.random
        ]

    def deviance_with_variance(
        self, terms: list[RandomEffectsTerm], relative_variance: float
    ) -> float:
        """Return the deviance, up to a constant, if each of these random terms had this variance.

        Each term must have one column. The variance is relative to the residual variance. The other
        terms keep their fitted covariances.
        """
        theta = self.solution.theta.copy()
        for term in terms:
            theta[self._theta_slices[term]] = relative_variance * term.matrix.qr_factor[0, 0] ** 2
        return self.solution.deviance_at(theta)

    @cached_property
    def singular_terms(self) -> list[RandomEffectsTerm]:
        """Return the random terms that have a variance of about 0, or a perfect correlation."""
        return [
            term
            for term, covariance in self.relative_covariances
            if np.linalg.eigvalsh(covariance)[0] < SINGULAR_RELATIVE_SD**2
        ]

    def covariances(self) -> Iterator[tuple[RandomEffectsTerm, np.ndarray]]:
        """Yield each random term with its covariance matrix in the data's units.

        A matrix whose variances are all negligible becomes exactly 0.
        """
        for term, relative in self.relative_covariances:
            if np.trace(relative) < SINGULAR_RELATIVE_SD**2:
                relative = 0 * relative
            whitening = term.matrix.whitening
            yield term, self.solution.residual_variance * whitening @ relative @ whitening.T

    @cached_property
    def variances(self) -> pd.DataFrame:
        """Return the table of the random effects' variances and covariances.

        A linear model's residual variance is the last row.
        """
        rows: list[tuple[Any, ...]] = []
        for term, covariance in self.covariances():
            names = term.matrix.names
            sds = np.sqrt(covariance.diagonal())
            for name, sd in zip(names, sds, strict=True):
                rows.append((term.name, name, "", sd**2, sd, np.nan))
            for i, j in zip(*np.triu_indices(len(covariance), 1), strict=True):
                sd_product = sds[i] * sds[j]
                correlation = np.nan
                if sd_product != 0:
                    correlation = np.clip(covariance[i, j] / sd_product, -1, 1)
                rows.append((term.name, names[i], names[j], covariance[i, j], np.nan, correlation))
        if self.family == "gaussian":
            variance = self.solution.residual_variance
            rows.append(("Residual", "", "", variance, variance**0.5, np.nan))
        return pd.DataFrame(rows, columns="group term other variance sd correlation".split())

    @cached_property
    def warnings(self) -> list[str]:
        """Return warnings if the fit did not converge, is singular, or has an impossible slope."""
        warnings = []
        if not self.converged:
            warnings.append(
                "The fit did not converge, so it has no p values or intervals, and its estimates "
                "may be wrong. Try fewer random slopes."
            )
        if self.singular:
            groups = listing(dict.fromkeys(quoted(term.name) for term in self.singular_terms))
            warnings.append(
                f"The fit is singular: among the random effects of {groups}, a variance is "
                "estimated as zero, or one effect follows wholly from the others, as with a "
                "correlation of 1. The data cannot show that much variation. A simpler model may "
                "fit as well."
            )
        for term in self.model.random:
            if names := _slopes_constant_within_levels(term):
                warnings.append(
                    f'{listing(map(quoted, names))} never varies within one "{term.name}", so the '
                    "data cannot estimate a random slope for it there. Leave that slope out."
                )
        return warnings

    def __repr__(self) -> str:
        """Return the formula and a line about the data, then the tables, notes and warnings."""
        group_sizes = {term.name: f"{term.n_levels:,} of {term.name}" for term in self.model.random}
        kind = "Restricted log-likelihood" if self.family == "gaussian" else "Log-likelihood"
        rows = counted(self.model.is_complete_row.sum(), "row")
        heading = (
            f"{self.formula}\n{self.family.capitalize()}, on {rows} with "
            f"{listing(group_sizes.values())}. {kind}: {self.log_likelihood:,.2f}."
        )
        tables = [
            table.to_string(index=False, na_rep="", float_format="{:.4g}".format)
            for table in (self.effects, self.joint_tests, self.variances)
            if len(table)
        ]
        footer = "\n".join(note_and_warning_lines(self.notes, self.warnings))
        return "\n\n".join([heading, *tables, footer]).rstrip()


def _slopes_constant_within_levels(term: RandomEffectsTerm) -> list[str]:
    """Return the names of a random term's slopes whose column never varies within a level.

    Such a slope cannot be told from the intercept. A term without an intercept gives no names.
    """
    if INTERCEPT not in term.matrix.names:
        return []
    codes, values = term.grouping.codes, term.matrix.values
    one_row_per_level = np.empty((term.n_levels, term.width))
    one_row_per_level[codes] = values
    is_constant = (one_row_per_level[codes] == values).all(axis=0)
    # The first constant column is the intercept.
    return [term.matrix.names[column] for column in np.flatnonzero(is_constant)[1:]]
