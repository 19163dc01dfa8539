"""How many decimals a feature's values deserve."""

import numpy as np
import pandas as pd


def decimals_for(values: pd.Series) -> int:
    """Two, as journals ask. Fewer for a large SD, and enough to show two digits of a small one."""
    size = values.std() if values.nunique() > 1 else values.abs().max()
    if not 0 < size < np.inf:
        return 2
    return 0 if size >= 100 else 1 if size >= 10 else max(2, 1 - int(np.floor(np.log10(size))))
