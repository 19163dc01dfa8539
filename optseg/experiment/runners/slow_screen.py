"""Keeping a timed task from starting on a screen that refreshes too slowly."""

from optseg.core.progress import say
from optseg.experiment.runners.frames import SLOWEST_RATE
from optseg.experiment.runners.window import Window
from optseg.experiment.screens import choice_screen
from optseg.experiment.study import Study
from optseg.experiment.wording import texts_of


def wait_for_fast_screen(study: Study, window: Window) -> None:
    """Ask for a faster screen and measure again, for as long as the screen is under 50 Hz.

    Escape raises `Stopped`, as on any screen.
    """
    if window.frame_rate < SLOWEST_RATE:
        window.measure_rate()  # A busy moment must not pass for a slow screen.
    while window.frame_rate < SLOWEST_RATE:
        facts = f"This screen shows {window.frame_rate:g} frames a second. Escape stops."
        say(f"Warning: {facts}")
        text = f"{texts_of(study)['online.slow_screen']}\n\nExperimenter: {facts}"
        window.show(choice_screen(study.settings, text, [study.settings.texts.next]))
        window.measure_rate()
