"""A copy of a folder for a C library that opens only short, ASCII paths on Windows."""

import filecmp
import hashlib
import os
import shutil
import tempfile
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from optseg.core.errors import OptsegError
from optseg.files.cache import cache_folder
from optseg.files.disk import writing_atomically

# This leaves room for a file's name in espeak's buffer of 230 characters.
MAX_PATH_CHARACTERS = 180


def folders_for_copies() -> list[Path]:
    """Return the folders that a Windows user can write to. The last ones lack the user's name."""
    shared_folders = [os.environ.get(name) for name in ("PROGRAMDATA", "PUBLIC")]
    return [cache_folder(), Path(tempfile.gettempdir()), *map(Path, filter(None, shared_folders))]


def ensure_ascii_path(folder: Path, places: Iterable[Path]) -> Path:
    """Return the folder if its path is short and in ASCII, or else a copy whose path is.

    The copy is kept up to date in the first of `places` that gives such a path and is writable.
    """
    folder = folder.resolve()
    if _is_short_ascii_path(folder):
        return folder
    # Each installation has its own copy, since another account's can't be changed.
    name = f"optseg-{hashlib.sha256(os.fsencode(folder)).hexdigest()[:12]}"
    for place in places:
        copy = place.resolve() / name / folder.name
        if _is_short_ascii_path(copy):
            with suppress(OSError):
                _update_copy(folder, copy)
                return copy
    raise OptsegError(
        f"Windows cannot use {folder}, since its path is too long or has letters other than A to "
        "Z. Set the environment variable OPTSEG_CACHE to a folder such as C:\\optseg, where optseg "
        "can keep a copy."
    )


def _is_short_ascii_path(path: Path) -> bool:
    return str(path).isascii() and len(str(path)) <= MAX_PATH_CHARACTERS


def _update_copy(folder: Path, copy: Path) -> None:
    """Copy each file that is missing or differs, as after an upgrade or a disk clean-up."""
    copy.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    names = [path.relative_to(folder) for path in folder.rglob("*") if path.is_file()]
    _, different, missing = filecmp.cmpfiles(folder, copy, list(map(str, names)), shallow=False)
    for name in different + missing:
        with writing_atomically(copy / name) as temporary_path:
            shutil.copyfile(folder / name, temporary_path)
