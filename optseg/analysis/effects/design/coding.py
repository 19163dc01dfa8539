"""Reading the predictors' values, and coding them as the numeric columns of a model."""

import numpy as np
import pandas as pd

from optseg.analysis.effects.design.predictor_columns import PredictorColumns
from optseg.analysis.effects.design.scope import exclude_rows_without_value
from optseg.analysis.effects.inputs.missing_codes import mask_missing_codes, missing_codes_for
from optseg.analysis.effects.models.predictors import (
    Predictor,
    Predictors,
    code_products,
    make_predictor,
)
from optseg.analysis.responses.screening import ExclusionReasons
from optseg.analysis.responses.sources import ResponseSource
from optseg.core.errors import OptsegError
from optseg.core.option_names import option
from optseg.files.tables import name_key

MAX_LABEL_LIKE_NUMBERS = 6  # A covariate with so few different numbers may hold labels.
MAX_DEFAULT_COVARIATE_LEVELS = 6
MIN_SPARE_ITEMS = 8  # beyond the terms that they have to estimate


def read_predictor_values(
    source: ResponseSource, columns: PredictorColumns, missing: list[str], reasons: ExclusionReasons
) -> pd.DataFrame:
    """Return each trial's value of each factor and covariate, with NaN for the `missing` codes.

    Trials are left out if they lack a factor, or a covariate that the user asked for.
    """
    values_by_name = {}
    for name, column in (columns.factors | columns.covariates).items():
        is_factor = name in columns.factors
        read_column = source.factor_levels if is_factor else source.column_values
        values = read_column(column, reasons.is_included).reindex(reasons.is_included.index)
        codes = missing_codes_for(source, missing, column)
        values_by_name[name] = mask_missing_codes(values, column, codes, source.notes)
        if is_factor or not columns.are_covariates_default:
            exclude_rows_without_value(source, reasons, name, values_by_name[name].isna())
            _refuse_loss_of_levels(values_by_name, columns, reasons, name)
    return pd.DataFrame(values_by_name)


def _refuse_loss_of_levels(
    values_by_name: dict[str, pd.Series],
    columns: PredictorColumns,
    reasons: ExclusionReasons,
    incomplete_name: str,
) -> None:
    """Refuse the predictor `incomplete_name` if its missing values leave a factor one level."""
    rows_before = reasons.is_included | (reasons.texts == f"no value for {incomplete_name}")
    for name, values in values_by_name.items():
        if name not in columns.factors or name == incomplete_name:
            continue
        remaining = values[reasons.is_included]
        if values[rows_before].nunique() > 1 and remaining.nunique() == 1:
            raise OptsegError(
                f'"{incomplete_name}" has values only where "{name}" is "{remaining.iloc[0]}", '
                "so one model cannot have both. Leave one of them out."
            )


def code_predictors(
    source: ResponseSource, columns: PredictorColumns, values: pd.DataFrame
) -> tuple[Predictors, pd.DataFrame]:
    """Make the predictors from the trials that count, and return them with their values and codes.

    A covariate that the user did not ask for is dropped, with a note, if the model cannot have it.
    """
    table = values.copy()
    factors: list[Predictor] = []
    for number, (name, column) in enumerate(columns.factors.items(), 1):
        is_linear = name_key(column) in columns.linear_keys
        factor, table[name] = make_predictor(
            name, table[name], number, is_factor=True, is_linear=is_linear
        )
        factors.append(factor)
        _note_doubtful_levels(source, factor, column, is_numeric=values[name].dtype == float)
    Predictors(factors).check_cells(table, "trials that count")
    codes = pd.concat([factor.encode_values(table[factor.name]) for factor in factors], axis=1)

    covariates = []
    is_default = columns.are_covariates_default
    for number, (name, column) in enumerate(columns.covariates.items(), len(factors) + 1):
        obstacle = _obstacle_in_values(table[name]) if is_default else ""
        if not obstacle:
            is_linear = name_key(column) in columns.linear_keys
            covariate, table[name] = make_predictor(
                name, table[name], number, is_factor=False, is_linear=is_linear
            )
            codes_with_covariate = pd.concat([codes, covariate.encode_values(table[name])], axis=1)
            if is_default:
                obstacle = _obstacle_in_design(source, factors, codes_with_covariate)
            elif not is_linear and not covariate.levels:
                _note_label_like_numbers(source, name, table[name])
        if obstacle:
            source.notes.append(f'"{name}" was matched, but is no covariate here, as {obstacle}.')
            table = table.drop(columns=name)
        else:
            covariates.append(covariate)
            codes = codes_with_covariate
    return Predictors(factors, covariates), pd.concat([table, codes], axis=1)


def code_other_trials(predictors: Predictors, values: pd.DataFrame) -> pd.DataFrame:
    """Return the values and codes of trials under predictors that were made from other trials.

    Trials with a missing value, or with a level that the predictors lack, are dropped.
    """
    all_predictors = predictors.factors_and_covariates
    labels = {
        predictor.name: predictor.label_values(values[predictor.name])
        for predictor in all_predictors
    }
    table = pd.DataFrame(labels).dropna()
    codes = [predictor.encode_values(table[predictor.name]) for predictor in all_predictors]
    return pd.concat([table, *codes], axis=1)


def _note_doubtful_levels(
    source: ResponseSource, factor: Predictor, column: str, is_numeric: bool
) -> None:
    """Add notes if a factor has a level for fillers, or has numbers as three or more levels."""
    filler_levels = [level for level in factor.levels if level.lower().startswith("filler")]
    if filler_levels:
        source.notes.append(
            f'"{filler_levels[0]}" is tested as a level of "{factor.name}". To leave it out, name '
            f"the other levels in {option('where')}."
        )
    if is_numeric and len(factor.levels) > 2:
        source.notes.append(
            f'The numbers of "{factor.name}" are {len(factor.levels)} separate levels. To test a '
            f"straight line over them, add {option('linear', column)}."
        )


def _note_label_like_numbers(source: ResponseSource, name: str, values: pd.Series) -> None:
    """Add a note if a continuous covariate has so few different numbers that they may be labels."""
    if 2 < values.nunique() <= MAX_LABEL_LIKE_NUMBERS:
        source.notes.append(
            f'The {values.nunique()} numbers of "{name}" are taken as a scale. If they are only '
            "labels, write them as text, such as list1."
        )


def _obstacle_in_values(values: pd.Series) -> str:
    """Return a clause that says why a matched feature's values make no covariate, or else ""."""
    if values.isna().any():
        return "some items have no value for it"
    if values.dtype != float and values.nunique() > MAX_DEFAULT_COVARIATE_LEVELS:
        return "it has too many categories"
    if values.nunique() == 1:
        return "it is the same for all items"
    return ""


def _obstacle_in_design(
    source: ResponseSource, factors: list[Predictor], codes: pd.DataFrame
) -> str:
    """Return a clause that says why a model cannot estimate its newest covariate, or else "".

    `codes` has the trials' codes of the factors and of all covariates, including that one.
    """
    n_items = source.trials.get("item", source.trials["row"])[codes.index].nunique()
    codes = codes.drop_duplicates()
    interaction_columns = [
        codes[list(code_names)].prod(axis=1)
        for term in Predictors(factors).terms
        if len(term) > 1
        for code_names in code_products(term)
    ]
    design = np.column_stack([np.ones(len(codes)), codes, *interaction_columns])
    n_columns = design.shape[1]
    if n_items < n_columns + MIN_SPARE_ITEMS:
        return "the items are too few"
    if np.linalg.matrix_rank(design, 1e-5) < n_columns:
        return "it follows from the other terms"
    return ""
