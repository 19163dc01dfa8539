"""Factors and covariates, coded as columns of numbers that sum to zero."""

import re
from dataclasses import dataclass, field
from itertools import combinations, product

import numpy as np
import pandas as pd
from scipy.linalg import helmert

from optseg.core.errors import OptsegError, listing, quoted
from optseg.core.option_names import option
from optseg.stats.mixed.variables import categories_of

MAX_LEVELS = 12  # of one factor
MAX_CONDITIONS = 64  # of all factors together


@dataclass(frozen=True)
class Predictor:
    """A factor or a covariate, and how its values become the numeric columns of a model."""

    name: str
    codes: list[str]  # the names of its columns in a model, which R can read too
    levels: list[str] = field(default_factory=list)  # empty for a continuous predictor
    # A continuous predictor is coded as (value - centre) / unit.
    centre: float = 0.0
    unit: float = 1.0
    coding_order: list[str] = field(default_factory=list)  # of the levels, if not as in `levels`

    @property
    def coding(self) -> np.ndarray:
        """The Helmert codes, as levels x codes.

        Two levels get -.5 and .5, so the estimate is their difference. The codes of more levels are
        orthogonal, so that their slopes can be uncorrelated.
        """
        # Adding zero turns -0.0 into 0.0.
        contrasts = (-helmert(len(self.levels)).T / np.sqrt(2)).round(8) + 0.0
        order = self.coding_order or self.levels
        return contrasts[[order.index(level) for level in self.levels]]

    def label_values(self, values: pd.Series) -> pd.Series:
        """Return each raw value as the name of its level, or as missing if it is none of them.

        The values of a continuous predictor stay as they are.
        """
        if not self.levels:
            return values
        categories = categories_of(values)
        # A missing value has the code -1, and so gets the last label.
        names = np.array([*categories.levels, None], object)
        labels = pd.Series(names[categories.codes], values.index)
        return labels.where(labels.isin(self.levels))

    def encode_values(self, values: pd.Series) -> pd.DataFrame:
        """Return the model's numeric columns for these values, which are levels or else numbers."""
        if self.levels:
            columns = self.coding[pd.Index(self.levels).get_indexer(values)]
        else:
            columns = ((values.to_numpy(float) - self.centre) / self.unit).round(8)
        return pd.DataFrame(columns, values.index, self.codes)


Term = tuple[Predictor, ...]  # one predictor, or the interaction of several


@dataclass(frozen=True)
class Predictors:
    """A model's fixed effects: factors with all their interactions, and covariates without any."""

    factors: list[Predictor]
    covariates: list[Predictor] = field(default_factory=list)

    @property
    def factors_and_covariates(self) -> list[Predictor]:
        return [*self.factors, *self.covariates]

    @property
    def categorical(self) -> list[Predictor]:
        """The factors that have levels, and so are not continuous."""
        return [factor for factor in self.factors if factor.levels]

    @property
    def categorical_names(self) -> list[str]:
        """The names of the factors that have levels."""
        return [factor.name for factor in self.categorical]

    @property
    def terms(self) -> list[Term]:
        """The factors and all their interactions, from the simplest."""
        sizes = range(1, len(self.factors) + 1)
        return [term for size in sizes for term in combinations(self.factors, size)]

    @property
    def tested_terms(self) -> list[Term]:
        """The factors, their interactions, and then the covariates."""
        return [*self.terms, *((covariate,) for covariate in self.covariates)]

    @property
    def fixed_effects_formula(self) -> str:
        """The fixed effects as part of a formula, such as "a_code * (b_code1 + b_code2) + x_z"."""
        factor_parts = []
        for factor in self.factors:
            codes = " + ".join(factor.codes)
            factor_parts.append(f"({codes})" if len(factor.codes) > 1 else codes)
        covariate_codes = [code for covariate in self.covariates for code in covariate.codes]
        return " + ".join([" * ".join(factor_parts), *covariate_codes])

    def check_cells(self, trials: pd.DataFrame, trials_description: str) -> None:
        """Refuse factors that make too many conditions, or a condition without any of the trials.

        The message calls the trials by `trials_description`, such as "trials that count".
        """
        n_conditions = np.prod([len(factor.codes) + 1 for factor in self.factors], dtype=float)
        if n_conditions > MAX_CONDITIONS:
            raise OptsegError(
                f"The factors make {n_conditions:,.0f} conditions, and {MAX_CONDITIONS} is the "
                f"most. Name fewer in {option('factors')}."
            )
        names = self.categorical_names
        if not names:
            return
        filled_cells = set(trials[names].drop_duplicates().itertuples(index=False, name=None))
        for cell in product(*(factor.levels for factor in self.categorical)):
            if cell not in filled_cells:
                levels = [f'{name} "{level}"' for name, level in zip(names, cell, strict=True)]
                raise OptsegError(
                    f'The data cannot estimate "{":".join(names)}", because none of the '
                    f"{trials_description} has {listing(levels)}. Leave out a factor, or keep only "
                    f"some levels with {option('where')}."
                )


def make_predictor(
    name: str, values: pd.Series, number: int, is_factor: bool, is_linear: bool = False
) -> tuple[Predictor, pd.Series]:
    """Make a factor or covariate from a column, and return it with its values as levels or numbers.

    Numbers are continuous in a covariate, which is standardised. In a factor they are levels,
    unless they are many or `is_linear`, and then they are centred. If R could not read the `name`,
    the codes are named after the `number`, as in "predictor2_code".
    """
    stem = name if re.fullmatch(r"[A-Za-z][A-Za-z0-9_]*", name) else f"predictor{number}"
    if is_linear and values.dtype != float:
        raise OptsegError(
            f'{option("linear")} needs numbers, and "{name}" holds '
            f"{listing(map(quoted, values.unique()), 4)}."
        )
    max_numeric_levels = MAX_LEVELS if is_factor and not is_linear else 1
    if values.dtype == float and values.nunique() > max_numeric_levels:
        mean = float(values.mean())
        if is_factor:
            return Predictor(name, [f"{stem}_centred"], centre=mean), values
        return Predictor(name, [f"{stem}_z"], centre=mean, unit=float(values.std())), values
    levels = categories_of(values).levels
    if len(levels) < 2:
        raise OptsegError(
            f'"{name}" has only one level, "{levels[0]}", in the trials that count. A factor needs '
            "two or more."
        )
    if len(levels) > MAX_LEVELS:
        raise OptsegError(
            f'"{name}" has {len(levels):,} levels, such as {listing(map(quoted, levels), 4)}. A '
            f"factor can have {MAX_LEVELS} at most."
        )
    codes = [f"{stem}_code"]
    if len(levels) > 2:
        codes = [f"{stem}_code{n}" for n in range(1, len(levels))]
    predictor = Predictor(name, codes, levels)
    return predictor, predictor.label_values(values)


def term_name(term: Term) -> str:
    """Return a term's name as R writes it, such as "frequency:prime"."""
    return ":".join(predictor.name for predictor in term)


def code_products(term: Term) -> list[tuple[str, ...]]:
    """Return, for each of a term's columns in a model, the names of the codes whose product it is.

    For a 2 x 3 interaction, that is [("a_code", "b_code1"), ("a_code", "b_code2")].
    """
    return list(product(*(predictor.codes for predictor in term)))
