"""Durations in whole frames, on any window that can flip."""

import math
import statistics
import time
from collections.abc import Callable
from itertools import pairwise

from optseg.core.errors import listing
from optseg.experiment.timeline import Runner

UNSYNCHRONISED = "unsynchronised"  # among the versions in a response file
_ASSUMED_RATE_HZ = 60.0  # of a window that does not follow the screen
_MAX_FRAME_RATE_HZ = 520  # Flips that are faster than this do not wait for a screen.
_N_MEASURED_FRAMES = 40
# On a slower screen, a timed task shows the text `slow_screen` and measures again. The limit
# is meant to be 50 Hz, and a true 50 Hz screen may be measured as a little less.
MIN_FRAME_RATE_HZ = 49.0


def frames_for(ms: float, rate: float) -> int:
    """Return the whole number of frames at `rate` Hz that is nearest to a duration.

    A half is rounded up, and any duration but 0 gets at least one frame.

    50 ms is 4.5 frames at 90 Hz, which may be measured as 89.9 or 90.1. So that this error does not
    choose between 4 and 5, halves are found at the nearest whole rate. The browser's `framesFor`
    follows the same rule.
    """
    if not ms:
        return 0
    at_whole_rate = ms * int(rate + 0.5) / 1000
    if at_whole_rate % 1 == 0.5:
        return int(at_whole_rate + 0.5)
    return max(1, int(ms * rate / 1000 + 0.5))


def timing_warnings(durations: dict[str, int], runner: Runner) -> list[str]:
    """Return warnings for the experimenter, if this screen cannot show the durations exactly.

    `durations` are in ms, by name. One is named if it would be off by over 1 ms and over 2%.
    """
    rate = runner.frame_rate
    inexact = []
    for name, ms in durations.items():
        shown_ms = frames_for(ms, rate) * 1000 / rate
        if abs(shown_ms - ms) > max(1, ms / 50):
            inexact.append(f"{name} = {ms} will last {shown_ms:.1f} ms")
    messages = []
    if inexact:
        messages.append(f"This screen shows {rate:g} frames a second, so {listing(inexact)}.")
    if not runner.is_synchronised:
        messages.append(
            "The window does not follow the screen's refresh, so short durations cannot be "
            "trusted. Use full screen, and turn on vertical sync in the graphics settings."
        )
    return messages


class FrameClock:
    """Flips a window, and times the frames. Making one measures the screen's refresh rate.

    If the window's flips do not wait for the screen, they are paced by the clock.
    """

    def __init__(self, flip: Callable[[], object]) -> None:
        self._flip_window = flip
        self.is_synchronised = True
        self.rate = _ASSUMED_RATE_HZ
        self.n_dropped = 0
        self._last_flip = 0.0
        self._measure_rate()

    def _measure_rate(self) -> None:
        """Time a series of flips, and set `is_synchronised` and, if the flips are, `rate`."""
        times = [self.flip() for _ in range(_N_MEASURED_FRAMES)]
        gaps = [later - earlier for earlier, later in pairwise(times[5:])]
        lower_quartile, median, upper_quartile = statistics.quantiles(gaps)
        # A short wait costs nothing if the flip waits for the screen anyway.
        gaps_after_sleep = []
        for _ in range(7):
            time.sleep(median / 2)
            previous_flip = self._last_flip
            gaps_after_sleep.append(self.flip() - previous_flip)
        is_steady = upper_quartile - lower_quartile < median / 8
        waits_for_screen = statistics.median(gaps_after_sleep) < 1.2 * median
        self.is_synchronised = is_steady and waits_for_screen and median > 1 / _MAX_FRAME_RATE_HZ
        if self.is_synchronised:
            typical_gaps = [gap for gap in gaps if abs(gap - median) < median / 4]
            self.rate = round(1 / statistics.mean(typical_gaps), 1)

    def flip(self) -> float:
        """Show the next frame, count any that were dropped, and return when the frame appeared."""
        if not self.is_synchronised:
            now = time.perf_counter()
            time.sleep(math.ceil(now * self.rate) / self.rate - now)
        self._flip_window()
        previous_flip = self._last_flip
        self._last_flip = time.perf_counter()
        self.n_dropped += max(0, round((self._last_flip - previous_flip) * self.rate) - 1)
        return self._last_flip

    def time_to_flip(self, onset: float, ms: float) -> float:
        """Return when to flip for the next frame to appear `ms` after `onset`, in whole frames."""
        return onset + (frames_for(ms, self.rate) - 0.6) / self.rate

    def hold(self, draw: Callable[[], object], onset: float, ms: float) -> None:
        """Draw and flip frame after frame, until the next flip would come `ms` after `onset`.

        The caller's next flip then ends the stage. A dropped frame does not lengthen it.
        """
        while self._last_flip + 1 / self.rate < self.time_to_flip(onset, ms):
            draw()
            self.flip()
