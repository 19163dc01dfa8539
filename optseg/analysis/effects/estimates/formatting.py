"""Estimates and tests as text, for tables and for sentences.

A `row` is one of a table of effects or contrasts.
"""

import re
from typing import NamedTuple

import numpy as np
import pandas as pd

from optseg.files.report.prose import format_number


class _EstimateTexts(NamedTuple):
    """An estimate, its standard error and its interval as text. One that is NaN is ""."""

    estimate: str
    se: str
    low: str
    high: str


def format_p(p: float) -> str:
    """Return a p value in APA style, such as ".042" or "< .001". NaN gives ""."""
    if np.isnan(p):
        return ""
    if p < 0.001:
        return "< .001"
    if p > 0.999:
        return "> .999"
    return f"{p:.3f}".lstrip("0")


def format_p_equation(p: float) -> str:
    """Return a text such as "p = .042" or "p < .001"."""
    text = format_p(p)
    return f"p {text}" if text.startswith(("<", ">")) else f"p = {text}"


def format_effects_table(effects: pd.DataFrame) -> pd.DataFrame:
    """Return a table of effects or contrasts as text for a reader, without its empty columns."""
    rows = []
    for _, row in effects.iterrows():
        texts = _format_estimate(row)
        ms = row.get("estimate_ms", np.nan)
        labels = {
            name: row[name] for name in ("term", "choice", "within", "contrast") if name in row
        }
        numbers = {
            "ms": "" if np.isnan(ms) else format_number(ms, 1),
            "estimate": texts.estimate,
            "SE": texts.se,
            "95% interval": f"{texts.low} to {texts.high}" if texts.low else "",
            "test": _format_statistic(row),
            "p": format_p(row["p"]),
            "Holm's p": format_p(row.get("p_holm", np.nan)),
        }
        rows.append(labels | numbers)
    return without_blank_columns(pd.DataFrame(rows))


def without_blank_columns(table: pd.DataFrame) -> pd.DataFrame:
    """Return the table without the columns in which every cell is ""."""
    return table.loc[:, (table != "").any()]


def format_test(row: pd.Series, p: float) -> str:
    """Return a row's test with this p value as a paper gives it: "t(39) = 2.10, p = .042"."""
    statistic = _format_statistic(row).replace("chi-squared", "χ²")
    return _with_minus_signs(f"{statistic}, {format_p_equation(p)}")


def format_estimate_and_test(row: pd.Series) -> str:
    """Return an effect as a paper gives it: its estimate, SE and interval if any, then its test."""
    texts = _format_estimate(row)
    parts = []
    if texts.estimate:
        parts.append(f"b = {texts.estimate}, SE = {texts.se}")
    if texts.low:
        parts.append(f"95% CI [{texts.low}, {texts.high}]")
    return _with_minus_signs(", ".join([*parts, format_test(row, row["p"])]))


def _format_estimate(row: pd.Series) -> _EstimateTexts:
    """Write a row's estimate, SE and interval with the decimals that show two digits of the SE."""
    decimals = 2
    if row["se"] > 0:
        decimals = int(np.clip(1 - np.floor(np.log10(row["se"])), 0, 8))
    values = (row["estimate"], row["se"], row["low"], row["high"])
    return _EstimateTexts(*(_format_without_false_zero(value, decimals) for value in values))


def _format_without_false_zero(value: float, decimals: int) -> str:
    """Write a number with these decimals, or with one significant digit if it would read as zero.

    That matters at the end of an interval, for example. NaN gives "".
    """
    if np.isnan(value):
        return ""
    if value == 0 or round(value, decimals) != 0:
        return f"{value:.{decimals}f}"
    if abs(value) < 1e-8:  # This is a rounding error.
        return "0"
    return np.format_float_positional(value, 1, fractional=False)


def _format_statistic(row: pd.Series) -> str:
    """Return a row's t, F, z or chi-squared with its degrees of freedom: "F(2, 31.5) = 4.20"."""
    df_terms = int(row.get("df_terms", 1))
    if np.isinf(row["df"]):
        name = f"chi-squared({df_terms})" if df_terms > 1 else "z"
    else:
        df = f"{row['df']:.1f}".removesuffix(".0")
        name = f"F({df_terms}, {df})" if df_terms > 1 else f"t({df})"
    return f"{name} = {format_number(row['statistic'], 2)}"


def _with_minus_signs(text: str) -> str:
    """Replace each hyphen before a digit by a typographic minus sign."""
    return re.sub(r"-(?=\d)", "−", text)
