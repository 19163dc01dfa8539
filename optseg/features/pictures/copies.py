"""Copies of pictures: files for an experiment, and thumbnails for a report."""

import base64
import io
import re
import shutil
from collections.abc import Sequence
from pathlib import Path, PureWindowsPath

from optseg.features.pictures.batch import each
from optseg.files.pictures.read import Colour, needs_converting, read_picture

FILE_COLUMN = "picture_file"  # in tables that optseg writes: the copy, from the table's folder


def copy_names(names: Sequence[str], paths: Sequence[Path]) -> list[str]:
    """A relative path for each picture that stays within its folder, whatever the case."""
    given: dict[Path, str] = {}
    taken = set()
    folders: dict[str, str] = {}
    for name, path in zip(names, paths, strict=True):
        if path in given:
            continue
        typed = PureWindowsPath(name)
        # Windows forbids those signs in a name, and PsychoJS takes brackets for a list.
        is_outside = typed.anchor or ".." in typed.parts or typed.parts[0] == "~"
        parts = [
            re.sub(r'[<>:"|?*\[\]]', "_", part) for part in typed.parts[-1 if is_outside else 0 :]
        ]
        copy = "/".join(parts).removeprefix("conditions/").removeprefix("pictures/")
        copy = _with_folders_spelled_once(copy, folders)
        stem, _, ending = (copy + ".png" * needs_converting(path)).rpartition(".")
        while f"{stem}.{ending}".casefold() in taken:
            stem += "_"
        taken.add(f"{stem}.{ending}".casefold())
        given[path] = f"pictures/{stem}.{ending}"
    return [given[path] for path in paths]


def _with_folders_spelled_once(name: str, spellings: dict[str, str]) -> str:
    """Return the name with each folder in the capitals that it first had, and remember those.

    On Windows and macOS, img/ and IMG/ are one folder. Linux would find only one of the spellings.
    """
    *parts, file = name.split("/")
    folder = ""
    for part in parts:
        folder = spellings.setdefault(f"{folder}{part}/".casefold(), f"{folder}{part}/")
    return folder + file


def copy_pictures(paths: Sequence[Path], targets: Sequence[Path]) -> None:
    def copy(pair: tuple[Path, Path]) -> None:
        target, path = pair
        target.parent.mkdir(parents=True, exist_ok=True)
        if needs_converting(path):
            read_picture(path).save(target, compress_level=3)
        else:
            shutil.copyfile(path, target)

    each("Copying pictures", copy, dict(zip(targets, paths, strict=True)).items())


def thumbnails(paths: Sequence[Path], background: Colour | None) -> list[str]:
    def thumbnail(path: Path) -> str:
        picture = read_picture(path, background)
        picture.thumbnail((128, 128))
        picture.save(stream := io.BytesIO(), "WEBP", quality=75)
        return "data:image/webp;base64," + base64.b64encode(stream.getvalue()).decode()

    return each("Drawing the contact sheets", thumbnail, paths)
