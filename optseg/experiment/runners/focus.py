"""How often, and for how long, another window took over."""

import time


class Focus:
    def __init__(self) -> None:
        self._lost, self._away = 0, 0.0
        self._since: float | None = None

    def leave(self) -> None:
        if self._since is None:
            self._lost, self._since = self._lost + 1, time.perf_counter()

    def come_back(self) -> None:
        if self._since is not None:
            self._away, self._since = self._away + time.perf_counter() - self._since, None

    def take(self) -> tuple[int, float]:
        """The losses and their seconds since the last call. One that goes on counts again."""
        is_away = self._since is not None
        self.come_back()
        taken, self._lost, self._away = (self._lost, self._away), 0, 0.0
        if is_away:
            self.leave()
        return taken
