"""An item's own variance, steadied by the other items' (after Smyth, 2004)."""

import numpy as np

# Borrowing as much as Smyth does gives intervals that are right on average, but too narrow for the
# items that raters truly dispute.
BORROWED, MOST_BORROWED = 0.25, 10.0


def moderated(squares: np.ndarray, df: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """From each item's sum of squares and degrees of freedom: its variance, and that one's df.

    The less the items' true variances seem to differ, the more each borrows from the rest.
    """
    usual, has = squares.sum() / df.sum(), df > 0
    own = squares[has] / df[has] / usual
    # A variance from normal data varies by 2 / df of its square. Any more is true difference.
    excess = np.average(own**2 / (1 + 2 / df[has]), weights=df[has]) - 1
    borrowed = min(BORROWED * 2 / max(excess, 1e-9), MOST_BORROWED, df.sum() / 4)
    return (squares + borrowed * usual) / (df + borrowed), df + borrowed
