"""What a folder holds, without the files that Windows and macOS put there by themselves."""

from collections.abc import Iterable
from pathlib import Path

_SYSTEM_NAMES = {".ds_store", "desktop.ini", "thumbs.db", "__macosx"}


def is_system_file(name: str) -> bool:
    """Return whether the system made this file. A Mac puts `._a.csv` beside `a.csv` on a stick."""
    return name.lower() in _SYSTEM_NAMES or name.startswith("._")


def paths_in(folder: Path, pattern: str | None = None) -> list[Path]:
    """Return what is in a folder, or what matches a glob pattern, in one order on all systems."""
    found: Iterable[Path] = folder.iterdir() if pattern is None else folder.glob(pattern)
    kept = [path for path in found if not any(map(is_system_file, path.relative_to(folder).parts))]
    return sorted(kept, key=lambda path: path.parts)  # on Windows, paths sort without their case
