"""How often, and for how long, another window took over."""

import time


class FocusCounter:
    """Counts the window's losses of focus, and the time that they last."""

    def __init__(self) -> None:
        self._n_losses = 0
        self._seconds_away = 0.0
        self._lost_at: float | None = None  # None while the window has the focus

    def lose_focus(self) -> None:
        """Count a loss of focus and start timing it, unless one is going on already."""
        if self._lost_at is None:
            self._n_losses += 1
            self._lost_at = time.perf_counter()

    def regain_focus(self) -> None:
        """End any loss of focus that is going on, and add its time to the total."""
        if self._lost_at is not None:
            self._seconds_away = self._seconds_away + time.perf_counter() - self._lost_at
            self._lost_at = None

    def read_and_reset(self) -> tuple[int, float]:
        """Return the losses and their seconds since the last call. One that goes on counts anew."""
        is_away = self._lost_at is not None
        self.regain_focus()
        totals = self._n_losses, self._seconds_away
        self._n_losses = 0
        self._seconds_away = 0.0
        if is_away:
            self.lose_focus()
        return totals
