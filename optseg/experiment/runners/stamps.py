"""When a key was pressed, on the clock that flips are timed by."""

import math
import time
from typing import Any

X_KEY_EVENTS, X_WRAP = (2, 3), 2**32 / 1000  # its clock counts milliseconds in 32 bits


class Stamps:
    """X11 stamps each key itself, so a busy moment of ours adds nothing to its time.

    Elsewhere pyglet passes on no stamp, and a key is timed as it arrives.
    """

    def __init__(self, handle: Any) -> None:
        self._stamp: float | None = None
        self._ahead = math.inf  # of our clock: the least that was seen, as no key arrives early
        for name in ("dispatch_platform_event", "dispatch_platform_event_view"):
            if hasattr(handle, name) and hasattr(handle, "_x_display"):
                setattr(handle, name, self._noting(getattr(handle, name)))

    def _noting(self, dispatch: Any) -> Any:
        def noting(event: Any) -> None:
            if event.type in X_KEY_EVENTS and event.xkey.time:
                ahead = time.perf_counter() - (stamp := event.xkey.time / 1000)
                has_wrapped = ahead > self._ahead + X_WRAP / 2
                self._ahead = ahead if has_wrapped else min(self._ahead, ahead)
                self._stamp = stamp + self._ahead + 0.0005  # the middle of its millisecond
            try:
                dispatch(event)
            finally:
                self._stamp = None

        return noting

    def of_event(self) -> float:
        """Of the one that is being handled."""
        return time.perf_counter() if self._stamp is None else self._stamp
