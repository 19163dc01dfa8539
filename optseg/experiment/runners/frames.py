"""Durations in whole frames, on any window that can flip."""

import math
import statistics
import time
from collections.abc import Callable
from itertools import pairwise

from optseg.core.errors import listing
from optseg.experiment.timeline import Runner

UNSYNCHRONISED = "unsynchronised"  # among the versions in a response file
USUAL_RATE, FASTEST_RATE, MEASURED_FRAMES = 60.0, 520, 40
# In Hz. On a slower screen, a timed task shows the text `slow_screen` and measures again. The
# limit is meant to be 50 Hz, and a true 50 Hz screen may be measured as a little less.
SLOWEST_RATE = 49.0


def frames_for(ms: float, rate: float) -> int:
    """Return the nearest whole number of frames. A half is rounded up.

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


def timing_doubts(durations: dict[str, int], runner: Runner) -> list[str]:
    """What the experimenter must know before anyone is run."""
    rate, doubts = runner.frame_rate, []
    shown = {name: frames_for(ms, rate) * 1000 / rate for name, ms in durations.items()}
    if off := [name for name, ms in durations.items() if abs(shown[name] - ms) > max(1, ms / 50)]:
        said = listing(f"{name} = {durations[name]} will last {shown[name]:.1f} ms" for name in off)
        doubts.append(f"This screen shows {rate:g} frames a second, so {said}.")
    if not runner.is_synchronised:
        doubts.append(
            "The window does not follow the screen's refresh, so short durations cannot be "
            "trusted. Use full screen, and turn on vertical sync in the graphics settings."
        )
    return doubts


class Frames:
    """A window's flips. If those do not wait for the screen, they are paced by the clock."""

    def __init__(self, flip: Callable[[], object]) -> None:
        self._flip, self.is_synchronised, self.dropped, self.last = flip, True, 0, 0.0
        self.rate = USUAL_RATE
        times = [self.flip() for _ in range(MEASURED_FRAMES)]
        gaps = [b - a for a, b in pairwise(times[5:])]
        low, middle, high = statistics.quantiles(gaps)
        # A short wait costs nothing if the flip waits for the screen anyway.
        waited = []
        for _ in range(7):
            time.sleep(middle / 2)
            waited.append(-self.last + self.flip())
        is_steady = high - low < middle / 8 and statistics.median(waited) < 1.2 * middle
        self.is_synchronised = is_steady and middle > 1 / FASTEST_RATE
        if self.is_synchronised:
            self.rate = round(
                1 / statistics.mean(g for g in gaps if abs(g - middle) < middle / 4), 1
            )

    def flip(self) -> float:
        """Returns the time at which the new frame appeared."""
        if not self.is_synchronised:
            now = time.perf_counter()
            time.sleep(math.ceil(now * self.rate) / self.rate - now)
        self._flip()
        before, self.last = self.last, time.perf_counter()
        self.dropped += max(0, round((self.last - before) * self.rate) - 1)
        return self.last

    def due(self, onset: float, ms: float) -> float:
        """When to flip, for the next frame to come that long after the onset."""
        return onset + (frames_for(ms, self.rate) - 0.6) / self.rate

    def hold(self, draw: Callable[[], object], onset: float, ms: float) -> None:
        """Keep up a stage, so that the next flip ends it. A dropped frame does not lengthen it."""
        while self.last + 1 / self.rate < self.due(onset, ms):
            draw()
            self.flip()
