"""What the fitting, the result and the report agree on about the tables of associations."""

import pandas as pd

KEY_COLUMNS = ["attribute", "item_type", "model"]
BEST_LAYER = "best"  # chosen within each fold, from its training items
ALPHA = 0.05


def headline_rows(regression: pd.DataFrame) -> pd.DataFrame:
    """Return the regression's rows without those for single layers of a model that has several.

    Picking the best of those afterwards would flatter the model.
    """
    is_best_layer = regression["layer"] == BEST_LAYER
    has_layers = regression["model"].isin(regression["model"][is_best_layer])
    rows = regression[is_best_layer | ~has_layers]
    return rows.sort_values(["attribute", "item_type"], kind="stable")


def format_two_decimals(value: float) -> str:
    """Write a number with two decimals, and never as -0.00."""
    return f"{round(value, 2) + 0:.2f}"  # adding 0 turns -0.0 into 0.0
