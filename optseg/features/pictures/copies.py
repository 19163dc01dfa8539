"""Copies of pictures: files for an experiment, and thumbnails for a report."""

import base64
import io
import re
import shutil
from collections.abc import Sequence
from pathlib import Path, PureWindowsPath

from optseg.features.pictures.batch import map_in_threads
from optseg.files.pictures.read import Colour, needs_converting, read_picture

# In the tables that optseg writes, this column has each copy's path from the table's folder.
PICTURE_FILE_COLUMN = "picture_file"


def names_for_copies(names: Sequence[str], paths: Sequence[Path]) -> list[str]:
    """Return a path such as "pictures/animals/cat.png" for the copy of each picture.

    `names` are as the table has them, and `paths` are the files. Different files get paths that
    differ in more than case, and a file that occurs twice gets one path.
    """
    copy_of_file: dict[Path, str] = {}
    taken = set()
    folder_spellings: dict[str, str] = {}
    for name, path in zip(names, paths, strict=True):
        if path in copy_of_file:
            continue
        copy_name = _with_folders_spelled_once(_safe_relative_path(name), folder_spellings)
        if needs_converting(path):
            copy_name += ".png"
        stem, _, extension = copy_name.rpartition(".")
        while f"{stem}.{extension}".casefold() in taken:
            stem += "_"
        taken.add(f"{stem}.{extension}".casefold())
        copy_of_file[path] = f"pictures/{stem}.{extension}"
    return [copy_of_file[path] for path in paths]


def _safe_relative_path(name: str) -> str:
    """Return a picture's name as a path that stays within its folder, and that any system allows.

    A name that leads outside the table's folder keeps only its file name. The folders that optseg
    itself puts in front, conditions/ and pictures/, are dropped.
    """
    path = PureWindowsPath(name)
    leads_outside = path.anchor or ".." in path.parts or path.parts[0] == "~"
    parts = path.parts[-1:] if leads_outside else path.parts
    # Windows forbids most of these signs in a name, and PsychoJS takes brackets for a list.
    safe_path = re.sub(r'[<>:"|?*\[\]]', "_", "/".join(parts))
    return safe_path.removeprefix("conditions/").removeprefix("pictures/")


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
    """Copy each picture to its target. One that PsychoPy would show wrongly is converted."""
    original_of_target = dict(zip(targets, paths, strict=True))

    def copy_to(target: Path) -> None:
        """Write one target from its original, and make its folder if need be."""
        original = original_of_target[target]
        target.parent.mkdir(parents=True, exist_ok=True)
        if needs_converting(original):
            read_picture(original).save(target, compress_level=3)
        else:
            shutil.copyfile(original, target)

    map_in_threads("Copying pictures", copy_to, original_of_target)


def thumbnails(paths: Sequence[Path], background: Colour | None) -> list[str]:
    """Return each picture, shrunk to 128 pixels at most, as a data URL for an HTML page."""

    def thumbnail(path: Path) -> str:
        """Return one picture as the data URL of a small WebP image."""
        picture = read_picture(path, background)
        picture.thumbnail((128, 128))
        stream = io.BytesIO()
        picture.save(stream, "WEBP", quality=75)
        return "data:image/webp;base64," + base64.b64encode(stream.getvalue()).decode()

    return map_in_threads("Drawing the contact sheets", thumbnail, paths)
