"""How many decimals a feature's values deserve."""

import numpy as np
import pandas as pd


def decimals_for(values: pd.Series) -> int:
    """Return how many decimals suit some values, going by their SD, as in `decimals_for_sd`.

    If the values do not vary, their size takes the place of the SD.
    """
    spread = values.std() if values.nunique() > 1 else values.abs().max()
    return decimals_for_sd(spread)


def decimals_for_sd(sd: float) -> int:
    """Return how many decimals suit values with this SD, which is two as a rule, as journals ask.

    An SD of 10 or more gets one, 100 or more none, and a small SD enough to show two of its digits.
    """
    if not 0 < sd < np.inf:
        return 2
    if sd >= 100:
        return 0
    if sd >= 10:
        return 1
    return max(2, 1 - int(np.floor(np.log10(sd))))


def round_for_display(values: pd.Series) -> pd.Series:
    """Round to three decimals or more, and leave a small number three significant digits."""
    decimals = max(3, decimals_for(values[np.isfinite(values)]))

    def round_value(value: float) -> float:
        """Round a value to `decimals`, or to three significant digits if that keeps more."""
        is_small = abs(value) < 10.0 ** (2 - decimals)
        return float(f"{value:.3g}") if is_small else round(value, decimals)

    return values.map(round_value, na_action="ignore")


def number_text(value: float, decimals: int) -> str:
    """Return a number as text with these decimals, or two significant digits if those give 0."""
    text = f"{value:.{decimals}f}"
    is_rounded_to_zero = value != 0 and float(text) == 0
    return f"{value:.2g}" if is_rounded_to_zero else text
