"""Each item's variance, shrunk towards that of the other items (after Smyth, 2004)."""

import numpy as np

# The share of Smyth's prior degrees of freedom that is used. Borrowing as much as he does gives
# intervals that are right on average, but too narrow for the items that raters truly dispute.
PRIOR_DF_SHARE = 0.25
MAX_PRIOR_DF = 10.0


def moderated_variances(
    sums_of_squares: np.ndarray, df: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return each item's variance, shrunk towards the pooled one, and its degrees of freedom.

    Both arguments have a value for each item. The less the items' true variances seem to differ,
    the more each borrows from the rest.
    """
    pooled_variance = sums_of_squares.sum() / df.sum()
    has_df = df > 0
    relative_variances = sums_of_squares[has_df] / df[has_df] / pooled_variance
    # A variance from normal data varies by 2 / df of its square. Any more is true difference.
    excess = np.average(relative_variances**2 / (1 + 2 / df[has_df]), weights=df[has_df]) - 1
    prior_df = min(PRIOR_DF_SHARE * 2 / max(excess, 1e-9), MAX_PRIOR_DF, df.sum() / 4)
    return (sums_of_squares + prior_df * pooled_variance) / (df + prior_df), df + prior_df
