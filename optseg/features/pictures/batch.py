"""Measure many pictures: side by side, and each file's content only once."""

import warnings
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import pandas as pd
from PIL import Image

from optseg.core.progress import progress_bar
from optseg.features.pictures import UNITS, measures
from optseg.files import resources
from optseg.files.disk import sha256_of
from optseg.files.pictures.read import Colour, Unreadable, check_file, on_background, read_picture

Result = TypeVar("Result")
MOST_THREADS = 8  # a large photograph takes some hundreds of MB


def each(task: str, function: Callable[[Any], Result], things: Iterable[Any]) -> list[Result]:
    """Threads will do, because Pillow and numpy release Python's lock."""
    from joblib import Parallel, cpu_count, delayed

    things, results = list(things), []
    run = Parallel(min(MOST_THREADS, cpu_count()), prefer="threads", return_as="generator")
    with progress_bar(task) as progress, warnings.catch_warnings():
        warnings.simplefilter("ignore", Image.DecompressionBombWarning)  # our limit is lower
        # A cancelled step stops the threads here, and joblib would warn of their unused work.
        warnings.filterwarnings("ignore", r"\d+ tasks ", UserWarning)
        with closing(run(map(delayed(function), things))) as finished:
            for result in finished:
                results.append(result)
                progress(len(results) / len(things))
    return results


def measure_files(paths: Sequence[Path], background: Colour | None) -> pd.DataFrame:
    """A row for each file: its measures and `sha256`, or else a `fault`."""

    def compute(path: Path) -> resources.Arrays:
        picture = read_picture(path)
        if (area := measures.area(picture)) == 0:
            raise Unreadable(path, "is wholly transparent")
        found = measures.measure(on_background(picture, background)) | {"area": area}
        return {"values": np.array([found[name] for name in UNITS])}

    def row(path: Path) -> dict[str, Any]:
        try:
            check_file(path)
            sha256 = sha256_of(path)
            key = f"{measures.VERSION} {background} {sha256}"
            values = resources.cached("picture", key, lambda: compute(path))["values"]
        except Unreadable as error:
            return {"fault": error.reason}
        except OSError as error:
            return {"fault": f"cannot be opened ({error.strerror})"}
        return dict(zip(UNITS, values, strict=True)) | {"sha256": sha256}

    rows = each("Measuring pictures", row, paths)
    return pd.DataFrame(rows, columns=[*UNITS, "sha256", "fault"])
