"""Measuring many pictures: in parallel, and each file's content only once."""

import warnings
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import pandas as pd
from PIL import Image

from optseg.core.progress import progress_bar
from optseg.core.slow_imports import joblib
from optseg.features.pictures import UNITS, measures
from optseg.files.cache import Arrays, cached_arrays
from optseg.files.disk import sha256_of
from optseg.files.pictures.read import (
    Colour,
    UnreadablePicture,
    check_picture_file,
    lay_on_background,
    read_picture,
)

Output = TypeVar("Output")
MAX_THREADS = 8  # A large photograph takes some hundreds of MB.


def map_in_threads(
    task: str, function: Callable[[Any], Output], inputs: Iterable[Any]
) -> list[Output]:
    """Return the function's result for each input, in order, under a progress bar titled `task`.

    Threads will do for pictures, because Pillow and numpy release Python's lock.
    """
    calls = [joblib.delayed(function)(argument) for argument in inputs]
    n_threads = min(MAX_THREADS, joblib.cpu_count())
    parallel = joblib.Parallel(n_threads, prefer="threads", return_as="generator")
    results = []
    with progress_bar(task) as progress, warnings.catch_warnings():
        warnings.simplefilter("ignore", Image.DecompressionBombWarning)  # Our limit is lower.
        # A cancelled step stops the threads here, and joblib would warn of their unused work.
        warnings.filterwarnings("ignore", r"\d+ tasks ", UserWarning)
        with closing(parallel(calls)) as finished:
            for result in finished:
                results.append(result)
                progress(len(results) / len(calls))
    return results


def measure_files(paths: Sequence[Path], background: Colour | None) -> pd.DataFrame:
    """Return a row for each picture file: its measures and `sha256`, or else a `fault`."""
    rows = map_in_threads("Measuring pictures", lambda path: _row_for_file(path, background), paths)
    return pd.DataFrame(rows, columns=[*UNITS, "sha256", "fault"])


def _row_for_file(path: Path, background: Colour | None) -> dict[str, Any]:
    """Return a file's measures, from the cache if possible, and its `sha256`; or its `fault`."""
    try:
        check_picture_file(path)
        sha256 = sha256_of(path)
        key = f"{measures.VERSION} {background} {sha256}"
        values = cached_arrays("picture", key, lambda: _measure_file(path, background))["values"]
    except UnreadablePicture as error:
        return {"fault": error.reason}
    except OSError as error:
        return {"fault": f"cannot be opened ({error.strerror})"}
    return dict(zip(UNITS, values, strict=True)) | {"sha256": sha256}


def _measure_file(path: Path, background: Colour | None) -> Arrays:
    """Read a picture, and return its measures as `values`, in the order of `UNITS`."""
    picture = read_picture(path)
    area = measures.opaque_area(picture)
    if area == 0:
        raise UnreadablePicture(path, "is wholly transparent")
    values = measures.measure(lay_on_background(picture, background)) | {"area": area}
    return {"values": np.array([values[name] for name in UNITS])}
