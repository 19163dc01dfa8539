"""Copies of a study's pictures that every browser shows as the window does."""

import hashlib
import io
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from optseg.core.progress import progress_bar
from optseg.experiment.study import Study
from optseg.experiment.timeline import PAPER
from optseg.files.pictures.read import colour_of, read_picture

LARGEST = (1600, 1200)  # a picture fills at most 0.9 x 0.6 of the screen's height
MOST_LOSSLESS_BYTES = 200_000


def write_pictures(study: Study, folder: Path) -> dict[str, str]:
    """Each item's file in the folder. It has no metadata, and its name tells nothing."""

    def write(path: Path) -> str:
        content, ending = for_browsers(path)
        name = hashlib.sha256(content).hexdigest()[:24] + ending
        (folder / name).write_bytes(content)
        return name

    names = {}
    if study.pictures:
        folder.mkdir(parents=True, exist_ok=True)
        with progress_bar("Preparing the pictures") as progress, ThreadPoolExecutor(4) as pool:
            written = pool.map(write, study.pictures.values())
            for item, name in zip(study.pictures, written, strict=True):
                names[item] = name
                progress(len(names) / len(study.pictures))
    return names


def for_browsers(path: Path) -> tuple[bytes, str]:
    """Drawings keep every pixel. A photograph would be too slow to load that way."""
    picture = read_picture(path, colour_of(PAPER)).convert("RGB")
    picture.thumbnail(LARGEST)
    picture.save(exact := io.BytesIO(), "PNG", compress_level=3)
    if exact.tell() <= MOST_LOSSLESS_BYTES:
        return exact.getvalue(), ".png"
    picture.save(small := io.BytesIO(), "JPEG", quality=92, subsampling=0)
    return small.getvalue(), ".jpg"
