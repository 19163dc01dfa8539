"""How many decimals a feature's values deserve."""

import numpy as np
import pandas as pd


def decimals_for(values: pd.Series) -> int:
    """Two, as journals ask. Fewer for a large SD, and enough to show two digits of a small one."""
    size = values.std() if values.nunique() > 1 else values.abs().max()
    return decimals_for_sd(size)


def decimals_for_sd(size: float) -> int:
    if not 0 < size < np.inf:
        return 2
    return 0 if size >= 100 else 1 if size >= 10 else max(2, 1 - int(np.floor(np.log10(size))))


def rounded(values: pd.Series) -> pd.Series:
    """Round to three decimals or more, and leave a small number three significant digits."""
    decimals = max(3, decimals_for(values[np.isfinite(values)]))

    def round_one(value: float) -> float:
        is_small = abs(value) < 10.0 ** (2 - decimals)
        return float(f"{value:.3g}") if is_small else round(value, decimals)

    return values.map(round_one, na_action="ignore")


def number_text(value: float, decimals: int) -> str:
    """Write a number with these decimals, or with two significant digits if those give 0."""
    text = f"{value:.{decimals}f}"
    return f"{value:.2g}" if value and not float(text) else text
