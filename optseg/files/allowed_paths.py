"""The app reads only within its project, whatever path a table, a recipe or a link may name."""

from pathlib import Path

import optseg
from optseg.core.errors import OptsegError
from optseg.files.cache import cache_folder

_allowed: list[Path] = []  # While this is empty, every path is allowed.


def restrict_reading_to(project: Path) -> None:
    """Allow the rest of this process to read only in a project, and in optseg's data and cache."""
    package_folder = Path(optseg.__file__).parent
    _allowed[:] = [folder.resolve() for folder in (project, package_folder, cache_folder())]


def require_allowed_path(path: Path) -> Path:
    """Return a path as it is, or refuse it if it leads outside the app's project.

    Outside the app, where `restrict_reading_to` was never called, every path is allowed.
    """
    if _allowed and not any(map(path.resolve().is_relative_to, _allowed)):
        raise OptsegError(
            f"{path.name} is outside the project, and the app reads only what is in it. Drop a "
            "copy in, or start the app on a folder that holds both."
        )
    return path
