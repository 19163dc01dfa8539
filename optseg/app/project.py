"""The project's folder, and what lies in it. A "name" is a path from that folder, with slashes."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path

from optseg.core.errors import OptsegError
from optseg.files import manifest
from optseg.files.listings import is_system_file
from optseg.files.pictures.folder import is_picture
from optseg.files.tables.read import TABLE_EXTENSIONS
from optseg.files.windows.names import why_windows_refuses

DAMAGED = "damaged"  # the kind of a result whose optseg.json cannot be read
MAX_DEPTH = 3
MAX_FOLDERS = 2000
MAX_TABLES_PER_FOLDER = 200
_TABLE_ENDINGS = (
    *TABLE_EXTENSIONS,
    *(".txt", ".gz", ".vec", ".bin", ".zip", ".jrzip", ".azk", ".zil"),
)
_IBEX_RESULTS = "results"  # the name that Ibex gives its file, with no ending
_VALID_NEW_NAME = re.compile(r"[^\W_][^\\/\x00-\x1f]{0,79}")
_root: Path  # set by `open_project`


@dataclass(frozen=True)
class Entry:
    """A result, a table or a folder of inputs in the project."""

    name: str
    kind: str  # of result, such as "lists"; or else "table", or "pictures" or "tables" for a folder
    modified_time: float

    @property
    def is_result(self) -> bool:
        """Return whether optseg made it, as opposed to a table or folder of the user's."""
        return self.kind not in ("table", "pictures", "tables")


def open_project(folder: Path) -> None:
    """Make a folder the project, which all names in this process then start from."""
    global _root
    _root = folder.resolve()


def root() -> Path:
    """Return the absolute path of the project's folder."""
    return _root


def path_of(name: str) -> Path:
    """Return the absolute path for a name, and refuse a name or a link that leaves the project."""
    path = Path(os.path.normpath(root() / name.replace("\0", "")))
    # The first test needs no look at the disk, where //host/share would reach the network.
    if not (path.is_relative_to(root()) and path.resolve().is_relative_to(root())):
        raise OptsegError(f"{name} is not in the project.")
    return path


def kind_of(name: str) -> str | None:
    """Return the kind of result with this name, such as "lists".

    Return None for what is no result, is damaged, or lies outside the project.
    """
    try:
        return manifest.folder_kind(path_of(name))
    except (OptsegError, OSError):
        return None


def entries() -> list[Entry]:
    """Return the project's results, tables and folders of inputs, the newest first."""
    return sorted(_scan_entries(), key=lambda entry: -entry.modified_time)


def _scan_entries() -> Iterator[Entry]:
    """Walk the project, and yield its results, tables and folders of inputs.

    The walk skips hidden folders, Python environments and the insides of results.
    """
    for folder, subfolders, files in islice(os.walk(root()), MAX_FOLDERS):
        path = Path(folder)
        name = path.relative_to(root()).as_posix()
        # Changing `subfolders` in place tells os.walk which of them to enter.
        subfolders[:] = sorted(child for child in subfolders if child[0] not in "._")
        if len(path.parts) - len(root().parts) >= MAX_DEPTH:
            subfolders.clear()
        kind = kind_of(name)
        if kind is None and manifest.MANIFEST_FILE in files:
            kind = DAMAGED
        if kind:
            yield Entry(name, kind, path.stat().st_mtime)
            if name != ".":
                has_simulation = kind == "study" and "simulated" in subfolders
                subfolders[:] = ["simulated"] if has_simulation else []
        elif "pyvenv.cfg" in files:
            subfolders.clear()
        else:
            yield from _input_entries(path, subfolders, files)


def _input_entries(folder: Path, subfolders: list[str], files: list[str]) -> Iterator[Entry]:
    """Yield a plain folder's tables, and the folder itself if it has pictures or several tables."""
    name = folder.relative_to(root()).as_posix()
    tables = [file for file in files if _is_table(file)]
    if name not in (".", "files"):
        inner_files = (
            file.name for subfolder in subfolders[:3] for file in os.scandir(folder / subfolder)
        )
        if any(is_picture(file) and not is_system_file(file) for file in chain(files, inner_files)):
            yield Entry(name, "pictures", folder.stat().st_mtime)
        elif len(tables) > 1:
            yield Entry(name, "tables", folder.stat().st_mtime)
    for table in tables[:MAX_TABLES_PER_FOLDER]:
        path = folder / table
        if path.is_file() and path.resolve().is_relative_to(root()):
            yield Entry(path.relative_to(root()).as_posix(), "table", path.stat().st_mtime)


def _is_table(file_name: str) -> bool:
    """Return whether a file's name is that of a table, or of other data that a step can read."""
    if file_name[0] in ".~":
        return False
    return file_name.lower().endswith(_TABLE_ENDINGS) or file_name == _IBEX_RESULTS


def free_name(stem: str, ending: str = "") -> str:
    """Return the first name that the project lacks, such as "words.csv" or else "words-2.csv".

    There, `stem` is "words" and `ending` is ".csv".
    """
    name = f"{stem}{ending}"
    number = 1
    while path_of(name).exists():
        number += 1
        name = f"{stem}-{number}{ending}"
    return name


def check_name(name: str) -> str:
    """Return a new file's or folder's name without outer spaces, if every system would take it.

    Refuse any other name, such as one with a slash, or one that Windows reserves.
    """
    name = name.strip()
    if not _VALID_NEW_NAME.fullmatch(name) or why_windows_refuses(name):
        raise OptsegError(
            'Give a name that starts with a letter or digit, without \\ / : * ? " < > |'
        )
    return name
