"""What a folder holds, without the files that Windows and macOS put there by themselves."""

from collections.abc import Iterable
from pathlib import Path

_SYSTEM_NAMES = {".ds_store", "desktop.ini", "thumbs.db", "__macosx"}


def is_system_file(name: str) -> bool:
    """Return whether a name is one that the system gives its own files, such as Thumbs.db.

    A Mac also puts `._a.csv` beside `a.csv` on a stick.
    """
    return name.lower() in _SYSTEM_NAMES or name.startswith("._")


def paths_in(folder: Path, pattern: str | None = None) -> list[Path]:
    """Return a folder's files and subfolders, or the matches of a glob pattern, in sorted order.

    The system's own files are left out, and the order is the same on all systems.
    """
    paths: Iterable[Path] = folder.iterdir() if pattern is None else folder.glob(pattern)
    user_paths = [
        path for path in paths if not any(map(is_system_file, path.relative_to(folder).parts))
    ]
    # On Windows, paths themselves would sort without their case.
    return sorted(user_paths, key=lambda path: path.parts)
