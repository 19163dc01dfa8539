"""The window, which takes seconds to import and needs an extra."""

from collections.abc import Mapping
from contextlib import AbstractContextManager
from pathlib import Path
from typing import TYPE_CHECKING

from optseg.core.errors import require
from optseg.core.progress import say
from optseg.experiment import settings

if TYPE_CHECKING:
    from optseg.experiment.runners.window import Window


def open_runner(
    wanted: settings.Window, pictures: Mapping[str, Path], small: bool
) -> AbstractContextManager["Window"]:
    require("psychopy", "Running a study", "lab")
    say("Starting PsychoPy.")
    from optseg.experiment.runners.window import open_window

    return open_window(wanted, pictures, small)
