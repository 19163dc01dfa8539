"""The window, which takes seconds to import and needs an extra."""

from collections.abc import Mapping
from contextlib import AbstractContextManager
from pathlib import Path

from optseg.core.errors import require
from optseg.core.progress import say
from optseg.experiment.settings import Window
from optseg.experiment.timeline import Runner


def open_runner(
    wanted: Window, pictures: Mapping[str, Path], small: bool
) -> AbstractContextManager[Runner]:
    require("psychopy", "Running a study", "lab")
    say("Starting PsychoPy.")
    from optseg.experiment.runners.window import open_window

    return open_window(wanted, pictures, small)
