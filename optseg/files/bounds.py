"""The app keeps to its project, whatever path a table, a recipe or a link in it may name."""

from pathlib import Path

from optseg.core.errors import OptsegError

_allowed: list[Path] = []


def keep_within(project: Path) -> None:
    """For the rest of this process. optseg's own data and downloads can still be read."""
    from optseg.files.resources import cache_folder

    _allowed[:] = [own.resolve() for own in (project, Path(__file__).parents[1], cache_folder())]


def within_bounds(path: Path) -> Path:
    if _allowed and not any(map(path.resolve().is_relative_to, _allowed)):
        raise OptsegError(
            f"{path.name} is outside the project, and the app reads only what is in it. Drop a "
            "copy in, or start the app on a folder that holds both."
        )
    return path
