"""When a key was pressed, on the clock that flips are timed by."""

import math
import time
from typing import Any

_X11_KEY_EVENTS = (2, 3)  # press and release
_X11_CLOCK_WRAP_SECONDS = 2**32 / 1000  # Its clock counts milliseconds in 32 bits.


class EventClock:
    """Tells the time of the event that a pyglet window is handling.

    X11 stamps each key itself, so a busy moment of ours adds nothing to its time. Elsewhere pyglet
    passes on no stamp, and a key is timed as it arrives.
    """

    def __init__(self, pyglet_window: Any) -> None:
        self._event_time: float | None = None
        # How far our clock is ahead of X11's: the least that was seen, as no key arrives early.
        self._clock_offset = math.inf
        for name in ("dispatch_platform_event", "dispatch_platform_event_view"):
            if hasattr(pyglet_window, name) and hasattr(pyglet_window, "_x_display"):
                setattr(pyglet_window, name, self._wrap_dispatch(getattr(pyglet_window, name)))

    def _wrap_dispatch(self, dispatch: Any) -> Any:
        """Return pyglet's dispatcher of X11 events, wrapped so that it notes each key's time."""

        def dispatch_with_time(event: Any) -> None:
            """Dispatch an event. Meanwhile, `event_time` gives a key's stamp on our clock."""
            if event.type in _X11_KEY_EVENTS and event.xkey.time:
                stamp = event.xkey.time / 1000
                offset = time.perf_counter() - stamp
                has_wrapped = offset > self._clock_offset + _X11_CLOCK_WRAP_SECONDS / 2
                self._clock_offset = offset if has_wrapped else min(self._clock_offset, offset)
                # The key is taken to be in the middle of its millisecond.
                self._event_time = stamp + self._clock_offset + 0.0005
            try:
                dispatch(event)
            finally:
                self._event_time = None

        return dispatch_with_time

    def event_time(self) -> float:
        """Return when the event that is being handled happened, as `time.perf_counter` counts."""
        return time.perf_counter() if self._event_time is None else self._event_time
