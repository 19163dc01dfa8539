"""Keeping a timed task from starting on a screen that refreshes too slowly."""

from optseg.core.progress import announce
from optseg.experiment.editable_texts import texts_by_name
from optseg.experiment.runners.frames import MIN_FRAME_RATE_HZ
from optseg.experiment.runners.window import Window
from optseg.experiment.screens import choice_screen
from optseg.experiment.study import Study


def wait_for_fast_screen(study: Study, window: Window) -> None:
    """Ask for a faster screen and measure again, for as long as the screen is under 50 Hz.

    Escape raises `Stopped`, as on any screen.
    """
    if window.frame_rate < MIN_FRAME_RATE_HZ:
        window.measure_rate()  # A busy moment must not pass for a slow screen.
    while window.frame_rate < MIN_FRAME_RATE_HZ:
        facts = f"This screen shows {window.frame_rate:g} frames a second. Escape stops."
        announce(f"Warning: {facts}")
        text = f"{texts_by_name(study)['online.slow_screen']}\n\nExperimenter: {facts}"
        window.show(choice_screen(study.settings, text, [study.settings.texts.next]))
        window.measure_rate()
