"""Copies of a study's pictures that every browser shows as the window does."""

import hashlib
import io
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from optseg.core.progress import progress_bar
from optseg.experiment.study import Study
from optseg.experiment.timeline import BACKGROUND_COLOUR
from optseg.files.pictures.read import parse_background_colour, read_picture

MAX_SIZE_PX = (1600, 1200)  # a picture fills at most 0.9 x 0.6 of the screen's height
MAX_LOSSLESS_BYTES = 200_000


def write_pictures(study: Study, folder: Path) -> dict[str, str]:
    """Write a copy of each of the study's pictures into the folder, and return its name by item.

    A copy has no metadata, and its name tells nothing about what it shows.
    """

    def write_copy(path: Path) -> str:
        """Write one picture's copy under the hash of its content, and return that name."""
        content, suffix = _encode_for_browsers(path)
        name = hashlib.sha256(content).hexdigest()[:24] + suffix
        (folder / name).write_bytes(content)
        return name

    names = {}
    if study.pictures:
        folder.mkdir(parents=True, exist_ok=True)
        with progress_bar("Preparing the pictures") as progress, ThreadPoolExecutor(4) as pool:
            written = pool.map(write_copy, study.pictures.values())
            for item, name in zip(study.pictures, written, strict=True):
                names[item] = name
                progress(len(names) / len(study.pictures))
    return names


def _encode_for_browsers(path: Path) -> tuple[bytes, str]:
    """Return a picture, shrunk to fit a screen, as the bytes and suffix of a PNG or JPEG file.

    A drawing keeps every pixel, as a PNG. A photograph would be too slow to load that way.
    """
    picture = read_picture(path, parse_background_colour(BACKGROUND_COLOUR)).convert("RGB")
    picture.thumbnail(MAX_SIZE_PX)
    png = io.BytesIO()
    picture.save(png, "PNG", compress_level=3)
    if png.tell() <= MAX_LOSSLESS_BYTES:
        return png.getvalue(), ".png"
    jpeg = io.BytesIO()
    picture.save(jpeg, "JPEG", quality=92, subsampling=0)
    return jpeg.getvalue(), ".jpg"
