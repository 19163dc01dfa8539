"""An outcome's effects, means and pairwise contrasts, as tables."""

from itertools import combinations, product

import numpy as np
import pandas as pd

from optseg.analysis.effects.models.outcomes import Outcome, cells_of
from optseg.analysis.effects.models.predictors import Predictor, Term, term_name
from optseg.core.errors import listing
from optseg.files.report.apa_table import ApaTable, Measure, means_table
from optseg.stats.mixed.matrices import INTERCEPT
from optseg.stats.mixed.result import MixedFit

TEST_COLUMNS = ["estimate", "se", "df", "statistic", "p", "low", "high"]
MS_COLUMNS = ["estimate_ms", "low_ms", "high_ms"]
MAX_PAIRED_LEVELS = 4  # of a factor whose pairs of levels the summary and the paper spell out
_APA_COLUMN_TITLES = {"rt": "Response time (ms)", "accuracy": "Accuracy (%)", "rating": "Rating"}


def term_test(outcome: Outcome, term: Term) -> dict[str, float]:
    """Return a term's t test with its estimate, or the joint test of its several estimates.

    The keys are columns of effects.csv, such as "statistic", "df" and "p".
    """
    weights = outcome.term_weights(term)
    if len(weights) > 1:
        return {"df_terms": len(weights), **outcome.joint_test(weights)}
    tests = outcome.solution_for_weights(weights).tests()
    return {"df_terms": 1} | {name: values[0] for name, values in tests.items()}


def effects_table(outcome: Outcome) -> pd.DataFrame:
    """Return a row with the test of each factor, interaction and covariate, if there is a model."""
    terms = outcome.predictors.tested_terms if outcome.selection else []
    rows = []
    for term in terms:
        test = term_test(outcome, term)
        row = {"term": term_name(term), "contrast": "any difference", **test}
        if test["df_terms"] == 1:
            row["contrast"] = _contrast_label(term)
            if outcome.name == "rt":
                row |= _effect_in_ms(outcome, term, test)
        rows.append(row)
    return pd.DataFrame(rows, columns=["term", "contrast", *TEST_COLUMNS, *MS_COLUMNS, "df_terms"])


def difference_label(level: str, subtracted_level: str) -> str:
    """Return a label such as "high - low". A level that starts with a sign gets brackets."""
    names = [f"({name})" if name[0] in "+-−" else name for name in (level, subtracted_level)]
    return " - ".join(names)


def _contrast_label(term: Term) -> str:
    """Say what a term's single estimate is, as in "b - a", "per unit" or "(b - a) x (d - c)"."""
    labels = []
    for predictor in term:
        if predictor.levels:
            labels.append(difference_label(predictor.levels[1], predictor.levels[0]))
        elif predictor.unit == 1:
            labels.append("per unit")
        else:
            labels.append(f"per SD of {predictor.unit:.3g}")
    if len(labels) == 1:
        return labels[0]
    return " x ".join(f"({label})" for label in labels)


def _effect_in_ms(outcome: Outcome, term: Term, test: dict[str, float]) -> dict[str, float]:
    """Convert an effect on log times into a difference in ms between the model's typical times.

    An interaction has no interval, as in ms it is another hypothesis than on the log scale. One
    with a continuous factor gives nothing.
    """
    if len(term) == 1:
        intercept = outcome.fit.solution.estimates[outcome.fit.columns.names.index(INTERCEPT)]
        typical_ms = np.exp(intercept)
        return {
            f"{name}_ms": 2 * typical_ms * np.sinh(test[name] / 2)
            for name in ("estimate", "low", "high")
        }
    if not all(factor.levels for factor in term):
        return {}
    cell_signs = [np.prod(signs) for signs in product([-1, 1], repeat=len(term))]
    cell_means = outcome.model_means(outcome.cell_weights(list(term)))["estimate"]
    return {"estimate_ms": cell_signs @ cell_means}


def condition_means_table(outcome: Outcome) -> pd.DataFrame:
    """Return a row for each condition, with the model's mean and the participants' plain means.

    The model's columns are NaN if the outcome has no model.
    """
    factors = outcome.predictors.categorical
    names = outcome.predictors.categorical_names
    cells = cells_of(factors)
    if outcome.selection:
        model_means = outcome.model_means(outcome.cell_weights(factors))
    else:
        model_means = dict.fromkeys(["estimate", "low", "high"], np.full(len(cells), np.nan))
    people = outcome.participant_means
    # Without factors, all the participants' means are in one group.
    keys = list(map(people.index.get_level_values, names)) if names else np.zeros(len(people))
    plain_means = people.groupby(keys).agg(
        mean=("mean", "mean"), sd=("mean", "std"), participants=("n", "size"), trials=("n", "sum")
    )
    if len(names) == 1:
        plain_means = plain_means.reindex(factors[0].levels)
    elif names:
        plain_means = plain_means.reindex(cells)
    levels = pd.DataFrame(cells, columns=names)
    return pd.concat(
        [levels, pd.DataFrame(model_means), plain_means.reset_index(drop=True)], axis=1
    )


def contrasts_table(outcome: Outcome) -> pd.DataFrame:
    """Return the test of each pair of a factor's levels, overall and in each cell of the others.

    A continuous factor has its slope within each cell.
    """
    columns = ["term", "within", "contrast", *TEST_COLUMNS, "p_holm", "difference"]
    categorical = outcome.predictors.categorical
    if not outcome.selection or not categorical:
        return pd.DataFrame(columns=columns)
    tables = []
    for factor in categorical:
        tables.append(pairwise_tests(outcome, factor, within=[]))
        other_factors = [other for other in categorical if other is not factor]
        if other_factors:
            tables.append(pairwise_tests(outcome, factor, other_factors))
    for factor in outcome.predictors.factors:
        if not factor.levels:
            tables.append(slope_tests(outcome, factor, categorical))
    return pd.concat(tables)[columns]


def pairwise_tests(outcome: Outcome, factor: Predictor, within: list[Predictor]) -> pd.DataFrame:
    """Test each pair of a factor's levels, in each cell of the factors `within`.

    A row has its `second` level minus its `first`. Holm's correction is over all the rows.
    """
    cells = cells_of([*within, factor])
    weights = outcome.cell_weights([*within, factor])
    means = outcome.model_means(weights)["estimate"]
    n_levels = len(factor.levels)
    level_pairs = list(combinations(range(n_levels), 2))
    cell_pairs = [np.add(level_pairs, start) for start in range(0, len(cells), n_levels)]
    first_cells, second_cells = np.vstack(cell_pairs).T
    first_levels = [cells[number][-1] for number in first_cells]
    second_levels = [cells[number][-1] for number in second_cells]
    tests = pd.DataFrame(
        outcome.solution_for_weights(weights[second_cells] - weights[first_cells]).tests()
    )
    return tests.assign(
        term=factor.name,
        within=[_cell_label(within, cells[number][:-1]) for number in first_cells],
        contrast=list(map(difference_label, second_levels, first_levels)),
        first=first_levels,
        second=second_levels,
        p_holm=_holm_corrected(tests["p"]),
        difference=means[second_cells] - means[first_cells],
    )


def slope_tests(outcome: Outcome, factor: Predictor, within: list[Predictor]) -> pd.DataFrame:
    """Test a continuous factor's slope in each cell of the factors `within`, a row for each."""
    weights_at_mean = outcome.cell_weights(within)
    weights_above_mean = outcome.cell_weights(within, raised_factor=factor)
    tests = pd.DataFrame(outcome.solution_for_weights(weights_above_mean - weights_at_mean).tests())
    means = outcome.model_means(weights_at_mean)["estimate"]
    raised_means = outcome.model_means(weights_above_mean)["estimate"]
    return tests.assign(
        term=factor.name,
        within=[_cell_label(within, cell) for cell in cells_of(within)],
        contrast=_contrast_label((factor,)),
        p_holm=_holm_corrected(tests["p"]),
        difference=raised_means - means,
    )


def _cell_label(factors: list[Predictor], levels: tuple[str, ...]) -> str:
    """Return a label such as "prime = related, soa = 50"."""
    pairs = zip(factors, levels, strict=True)
    return ", ".join(f"{factor.name} = {level}" for factor, level in pairs)


def _holm_corrected(p_values: pd.Series) -> pd.Series:
    """Return the p values with Holm's correction for their number, in their own order."""
    ascending = p_values.sort_values()
    corrected = (ascending * np.arange(len(p_values), 0, -1)).cummax().clip(upper=1)
    return corrected.reindex(p_values.index)


def models_table(fits: list[MixedFit], reported: MixedFit) -> pd.DataFrame:
    """Return a row for each fitted model: its formula, its fit, and whether it is reported."""
    rows = [
        {
            "family": fit.family,
            "formula": fit.formula,
            "trials": int(fit.model.is_complete_row.sum()),
            "log_likelihood": fit.log_likelihood,
            "converged": fit.converged,
            "singular": fit.singular,
            "reported": fit is reported,
        }
        for fit in fits
    ]
    return pd.DataFrame(rows)


def title_with_part(outcome: Outcome, title: str) -> str:
    """Return the title, followed by the outcome's attribute or position if it has one."""
    return f"{title}: {outcome.part_label.replace('_', ' ')}" if outcome.part_label else title


def apa_means_table(outcomes: list[Outcome]) -> ApaTable:
    """Return a paper's table: the mean and SD of participants' means, by condition and outcome."""
    predictors = outcomes[0].predictors
    means_by_title = {}
    for outcome in outcomes:
        means = outcome.participant_means["mean"]
        title = title_with_part(outcome, _APA_COLUMN_TITLES[outcome.name])
        means_by_title[title] = means * 100 if outcome.name == "accuracy" else means
    people = pd.DataFrame(means_by_title).reset_index()
    conditions = [", ".join(cell) or "All" for cell in cells_of(predictors.categorical)]
    row_cells = people[predictors.categorical_names].to_numpy()
    row_conditions = [", ".join(cell) or "All" for cell in row_cells]
    factor_titles = [name.replace("_", " ").title() for name in predictors.categorical_names]
    note = "Means and SDs are those of the participants' means, and n counts participants."
    if {"rt", "accuracy"} <= {outcome.name for outcome in outcomes}:
        note += " Times are those of correct responses."
    return means_table(
        f"Means by {listing(factor_titles) or 'Outcome'}",
        pd.Series(pd.Categorical(row_conditions, list(dict.fromkeys(conditions)))),
        [Measure(title, people[title]) for title in means_by_title],
        note,
        "participant",
    )
