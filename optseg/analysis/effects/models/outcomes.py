"""A model for each outcome: times, accuracy, and the ratings of each attribute.

Throughout, `weights` is a matrix with a column for each of a model's fixed estimates. Each of its
rows stands for one weighted sum of them, such as the mean of a condition, or a contrast.
"""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import product

import numpy as np
import pandas as pd
from scipy.special import expit

from optseg.analysis.effects.models.predictors import Predictor, Predictors, Term, code_products
from optseg.analysis.effects.models.random_structure import RandomStructure, maximal_structure
from optseg.analysis.effects.models.slope_selection import Attempt, Selection, select_slopes
from optseg.files.tables.names import in_natural_order
from optseg.stats.mixed.matrices import INTERCEPT
from optseg.stats.mixed.result import MixedFit
from optseg.stats.mixed.solution import Solution

COLUMN_OF_OUTCOME = {"rt": "rt", "accuracy": "correct", "rating": "rating"}
MAX_ORDINAL_POINTS = 11  # Ratings with more different values are taken as continuous.


@dataclass
class Outcome:
    """One dependent variable, with its trials and, once it is fitted, its model."""

    name: str  # rt, accuracy or rating
    trials: pd.DataFrame
    predictors: Predictors
    unscreened: pd.DataFrame  # with the trials that the rules on times and accuracy left out
    # What it is limited to, by column: its attribute, or its word's position in a sentence.
    part: dict[str, str] = field(default_factory=dict)
    selection: Selection | None = None  # None if it has no model
    is_of_whole_trial: bool = False  # so that its `part` only stands for all the others
    _tables: dict[object, pd.DataFrame] = field(default_factory=dict, init=False)

    def cached_table(self, make_table: Callable[["Outcome"], pd.DataFrame]) -> pd.DataFrame:
        """Return `make_table(self)`, worked out once for the files, the report and the text."""
        if make_table not in self._tables:
            self._tables[make_table] = make_table(self)
        return self._tables[make_table]

    @property
    def part_label(self) -> str:
        """The attribute or position that the outcome is limited to, such as "region 3", or ""."""
        if self.is_of_whole_trial:
            return ""
        labels = [
            level if column == "attribute" else f"{column} {level}"
            for column, level in self.part.items()
        ]
        return ", ".join(labels)

    @property
    def label(self) -> str:
        """The outcome's name with its part, if it has one, such as "rt (region 3)"."""
        return f"{self.name} ({self.part_label})" if self.part_label else self.name

    @cached_property
    def values(self) -> pd.Series:
        """Each trial's time in ms, correctness as 1 or 0, or rating."""
        return self.trials[COLUMN_OF_OUTCOME[self.name]]

    @cached_property
    def family(self) -> str:
        """The kind of model: binomial for accuracy, ordinal for a short scale, or else gaussian."""
        if self.name == "rating" and self.values.nunique() <= MAX_ORDINAL_POINTS:
            return "ordinal"
        return "binomial" if self.name == "accuracy" else "gaussian"

    @property
    def _chosen_attempt(self) -> Attempt:
        """The structure and fit of the reported model. The outcome must have a model."""
        assert self.selection is not None
        return self.selection.chosen

    @property
    def fit(self) -> MixedFit:
        """The fit of the reported model."""
        return self._chosen_attempt.fit

    @property
    def structure(self) -> RandomStructure:
        """The random effects of the reported model."""
        return self._chosen_attempt.structure

    def fit_models(self) -> None:
        """Fit models with more and more random slopes, and store the choice as `selection`.

        Times are fitted as their logs.
        """
        self.predictors.check_cells(self.trials, f"trials for {self.name}")
        response = "log(rt)" if self.name == "rt" else COLUMN_OF_OUTCOME[self.name]
        allowed = maximal_structure(self.trials, self.predictors, self.family)
        self.selection = select_slopes(self.trials, response, self.predictors, allowed, self.family)

    def with_fit(self, fit: MixedFit) -> "Outcome":
        """Return a copy whose tests and means come from another fit of the same fixed effects."""
        assert self.selection is not None
        chosen = replace(self.selection.chosen, fit=fit)
        return replace(self, selection=replace(self.selection, chosen=chosen))

    @cached_property
    def _codes_by_estimate(self) -> list[list[str]]:
        """The codes that each fixed estimate multiplies. An intercept or a threshold has none."""
        columns = zip(self.fit.columns.names, self.fit.columns.terms, strict=True)
        return [[] if term == INTERCEPT else name.split(":") for name, term in columns]

    def term_weights(self, term: Term) -> np.ndarray:
        """Return a row of weights for each of a term's estimates, with 1 for it and else 0."""
        code_sets = [set(codes) for codes in self._codes_by_estimate]
        places = [code_sets.index(set(codes)) for codes in code_products(term)]
        return np.eye(len(code_sets))[places]

    def cell_weights(
        self, factors: list[Predictor], raised_factor: Predictor | None = None
    ) -> np.ndarray:
        """Return a row for each cell of the factors, with the weights that give the cell's mean.

        The rows follow `cells_of(factors)`. A mean is over the other factors' levels, with the
        covariates at their own means. A continuous `raised_factor` lies one unit above its mean.
        """
        codings = [dict(zip(factor.levels, factor.coding, strict=True)) for factor in factors]
        rows = []
        for cell in cells_of(factors):
            code_values: dict[str, float] = {}
            for factor, coding, level in zip(factors, codings, cell, strict=True):
                code_values.update(zip(factor.codes, coding[level], strict=True))
            if raised_factor:
                code_values[raised_factor.codes[0]] = 1
            row = [
                np.prod([code_values.get(code, 0) for code in codes])
                for codes in self._codes_by_estimate
            ]
            rows.append(row)
        weights = np.array(rows)
        if self.family == "ordinal":
            n_thresholds = self.values.nunique() - 1
            weights[:, :n_thresholds] = 0
        return weights

    @cached_property
    def _solution(self) -> Solution:
        """The reported model's solution, set to give Satterthwaite's df in every family.

        z tests find too much in small studies. Near a ceiling the approximation of the df is poor,
        so they are kept within what the design allows.
        """
        if self.family == "gaussian":
            return self.fit.solution
        min_levels = min(len(term.grouping.levels) for term in self.fit.model.random)
        residual_df = int(self.fit.model.is_complete_row.sum()) - len(self._codes_by_estimate)
        df_limits = max(min_levels - 2, 1), max(residual_df, min_levels)
        return replace(self.fit.solution, df_limits=df_limits)

    def solution_for_weights(self, weights: np.ndarray) -> Solution:
        """Return a solution whose estimates are weighted sums of the model's, one for each row."""
        return self._solution.linear_combinations(weights)

    def joint_test(self, weights: np.ndarray) -> dict[str, float]:
        """Test whether several weighted sums of the estimates, one for each row, are all zero.

        Their errors add up in this, so a logit model's variances are corrected as REML would.
        """
        solution = self._solution
        if self.family != "gaussian":
            solution = solution.with_reml_covariance()
        return solution.linear_combinations(weights).joint_test()

    def model_means(self, weights: np.ndarray) -> dict[str, np.ndarray]:
        """Return the mean for each row of weights: its "estimate", and 95% ends "low" and "high".

        They are for a typical participant and item, in ms, proportion correct or points.
        """
        if self.family == "ordinal":
            return self._mean_ordinal_ratings(weights)
        back_transform = {"rt": np.exp, "accuracy": expit}.get(self.name, np.positive)
        tests = self.solution_for_weights(weights).tests()
        return {name: back_transform(tests[name]) for name in ("estimate", "low", "high")}

    def _mean_ordinal_ratings(self, weights: np.ndarray) -> dict[str, np.ndarray]:
        """Return the expected rating for each row of weights, with a delta-method interval."""
        points = np.unique(self.values)
        n_thresholds = len(points) - 1
        estimates = self.fit.solution.estimates
        p_above = expit((weights @ estimates)[:, None] - estimates[:n_thresholds])
        mean = points[0] + p_above @ np.diff(points)
        slopes = p_above * (1 - p_above) * np.diff(points)
        gradients = weights * slopes.sum(axis=1, keepdims=True)
        gradients[:, :n_thresholds] = -slopes
        tests = self.solution_for_weights(gradients).tests()
        means = {"estimate": mean}
        for end in ("low", "high"):
            means[end] = (mean + tests[end] - tests["estimate"]).clip(points[0], points[-1])
        return means

    @cached_property
    def participant_means(self) -> pd.DataFrame:
        """Each participant's `mean` in each condition, and their number `n` of trials."""
        keys = [self.trials[name] for name in ["participant", *self.predictors.categorical_names]]
        return self.values.groupby(keys).agg(mean="mean", n="size")


def cells_of(factors: list[Predictor]) -> list[tuple[str, ...]]:
    """Return every combination of the factors' levels. The last factor changes fastest."""
    return list(product(*(factor.levels for factor in factors)))


def split_into_outcomes(
    trials: pd.DataFrame,
    predictors: Predictors,
    unscreened: pd.DataFrame | None = None,
    position: str = "",
) -> list[Outcome]:
    """Return an unfitted `Outcome` for the trials' times, accuracy and ratings, if they have them.

    Each attribute of the ratings gets its own, and so does each value in the column `position`,
    such as a word's place. `unscreened` also has the trials that the rules left out.
    """
    if unscreened is None:
        unscreened = trials
    is_attribute_a_factor = any(factor.name == "attribute" for factor in predictors.factors)
    outcomes = []
    for name, column in COLUMN_OF_OUTCOME.items():
        if column not in trials:
            continue
        usable = _usable_trials(name, trials)
        usable_unscreened = _usable_trials(name, unscreened)
        part_columns = [position] if position else []
        if name == "rating" and "attribute" in trials and not is_attribute_a_factor:
            part_columns.insert(0, "attribute")
        parts = []
        for levels in product(*(in_natural_order(set(usable[key])) for key in part_columns)):
            part = dict(zip(part_columns, levels, strict=True))
            part_trials = _trials_of_part(usable, part)
            if len(part_trials):
                part_unscreened = _trials_of_part(usable_unscreened, part)
                parts.append(Outcome(name, part_trials, predictors, part_unscreened, part))
        may_be_repeated = name != "rt" and part_columns == [position]
        if may_be_repeated and is_same_in_all_parts(usable, name, predictors.categorical):
            fullest = max(parts, key=lambda outcome: len(outcome.trials))
            parts = [replace(fullest, is_of_whole_trial=True)]
        outcomes += parts
    return outcomes


def is_same_in_all_parts(rows: pd.DataFrame, outcome_name: str, factors: list[Predictor]) -> bool:
    """Return whether trials have several rows, which always hold the same value of the outcome.

    That is so if the answer to a question after a sentence stands beside each of its words.
    """
    trial_columns = ["participant", "item", *(factor.name for factor in factors)]
    answers = rows.groupby(trial_columns)[COLUMN_OF_OUTCOME[outcome_name]].agg(["nunique", "size"])
    return bool(answers["nunique"].max() == 1 and answers["size"].max() > 1)


def _usable_trials(outcome_name: str, trials: pd.DataFrame) -> pd.DataFrame:
    """Return the trials with a value of the outcome. A time must be positive, and no error's."""
    rows = trials.dropna(subset=COLUMN_OF_OUTCOME[outcome_name])
    if outcome_name == "accuracy":
        return rows.astype({"correct": int})
    if outcome_name == "rt":
        is_usable = rows["rt"] > 0
        if "correct" in rows:
            is_usable &= ~np.asarray(rows["correct"].isin([0]))
        return rows[is_usable]
    return rows


def _trials_of_part(trials: pd.DataFrame, part: dict[str, str]) -> pd.DataFrame:
    """Return the trials that have the given level in each column of `part`."""
    for column, level in part.items():
        trials = trials[trials[column] == level]
    return trials
