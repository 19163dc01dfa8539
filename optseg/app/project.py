"""The project's folder, and what lies in it. A name is a path from that folder."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, count
from pathlib import Path

from optseg.core.errors import OptsegError
from optseg.files import manifest
from optseg.files.listings import is_system_file
from optseg.files.pictures.folder import is_picture
from optseg.files.tables.read import ENDINGS
from optseg.files.windows_names import why_windows_refuses

DAMAGED = "damaged"  # the kind of a result whose optseg.json cannot be read
DEPTH, MOST_FOLDERS = 3, 2000
_TABLES = (*ENDINGS, ".txt", ".gz", ".vec", ".bin", ".zip", ".jrzip", ".azk", ".zil")
_IBEX_RESULTS = "results"  # the name that Ibex gives its file, with no ending
_NAME = re.compile(r"[^\W_][^\\/\x00-\x1f]{0,79}")
_root: list[Path] = []


@dataclass(frozen=True)
class Entry:
    name: str
    kind: str  # of result; or else table, pictures or tables
    changed: float

    @property
    def is_result(self) -> bool:
        return self.kind not in ("table", "pictures", "tables")


def open_project(folder: Path) -> None:
    _root[:] = [folder.resolve()]


def root() -> Path:
    return _root[0]


def path_of(name: str) -> Path:
    # Before any look at the disk, where a path such as //host/share would reach the network.
    path = Path(os.path.normpath(root() / name.replace("\0", "")))
    if not (path.is_relative_to(root()) and path.resolve().is_relative_to(root())):
        raise OptsegError(f"{name} is not in the project.")
    return path


def kind_of(name: str) -> str | None:
    try:
        return manifest.kind_of(path_of(name))
    except (OptsegError, OSError):
        return None


def entries() -> list[Entry]:
    """The newest first."""
    return sorted(_entries(), key=lambda entry: -entry.changed)


def _is_table(name: str) -> bool:
    return name[0] not in ".~" and (name.lower().endswith(_TABLES) or name == _IBEX_RESULTS)


def _entries() -> Iterator[Entry]:
    for _, (place, folders, files) in zip(range(MOST_FOLDERS), os.walk(root()), strict=False):
        path = Path(place)
        name, changed = path.relative_to(root()).as_posix(), path.stat().st_mtime
        is_deep = len(path.parts) - len(root().parts) >= DEPTH
        folders[:] = [own for own in sorted(folders) if own[0] not in "._" and not is_deep]
        tables = [own for own in files if _is_table(own)]
        kind = kind_of(name)
        if kind is None and manifest.NAME in files:
            kind = DAMAGED
        if kind:
            yield Entry(name, kind, changed)
            if name != ".":
                folders[:] = [own for own in folders if (kind, own) == ("study", "simulated")]
            continue
        if "pyvenv.cfg" in files:
            folders.clear()
            continue
        if name not in (".", "files"):
            inner = (own.name for folder in folders[:3] for own in os.scandir(path / folder))
            if any(is_picture(file) and not is_system_file(file) for file in chain(files, inner)):
                yield Entry(name, "pictures", changed)
            elif len(tables) > 1:
                yield Entry(name, "tables", changed)
        for file in (path / own for own in tables[:200]):
            if file.is_file() and file.resolve().is_relative_to(root()):
                yield Entry(file.relative_to(root()).as_posix(), "table", file.stat().st_mtime)


def free_name(name: str, ending: str = "") -> str:
    names = (f"{name}{f'-{n}' * (n > 1)}{ending}" for n in count(1))
    return next(own for own in names if not path_of(own).exists())


def check_name(name: str) -> str:
    """For something new. Windows would refuse any other."""
    if not _NAME.fullmatch(name := name.strip()) or why_windows_refuses(name):
        raise OptsegError(
            'Give a name that starts with a letter or digit, without \\ / : * ? " < > |'
        )
    return name
