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
from optseg.files.disk import whole_file
from optseg.files.resources import cache_folder

LONGEST = 180  # characters, which leaves room for a file's name in espeak's buffer of 230


def places_for_copies() -> list[Path]:
    """Return the folders that a Windows user can write to. The last ones lack the user's name."""
    shared = [os.environ.get(name) for name in ("PROGRAMDATA", "PUBLIC")]
    return [cache_folder(), Path(tempfile.gettempdir()), *map(Path, filter(None, shared))]


def under_ascii_path(folder: Path, places: Iterable[Path]) -> Path:
    """Return the folder if its path will do, or else a copy in the first place that will."""
    if _will_do(folder := folder.resolve()):
        return folder
    # Each installation has its own copy, since another account's can't be changed.
    name = f"optseg-{hashlib.sha256(os.fsencode(folder)).hexdigest()[:12]}"
    for place in places:
        if _will_do(copy := place.resolve() / name / folder.name):
            with suppress(OSError):
                _update_copy(folder, copy)
                return copy
    raise OptsegError(
        f"Windows cannot use {folder}, since its path is too long or has letters other than A to "
        "Z. Set the environment variable OPTSEG_CACHE to a folder such as C:\\optseg, where optseg "
        "can keep a copy."
    )


def _will_do(path: Path) -> bool:
    return str(path).isascii() and len(str(path)) <= LONGEST


def _update_copy(folder: Path, copy: Path) -> None:
    """Copy each file that is missing or differs, as after an upgrade or a disk clean-up."""
    copy.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    names = [path.relative_to(folder) for path in folder.rglob("*") if path.is_file()]
    _, different, missing = filecmp.cmpfiles(folder, copy, list(map(str, names)), shallow=False)
    for name in different + missing:
        with whole_file(copy / name) as partial:
            shutil.copyfile(folder / name, partial)
