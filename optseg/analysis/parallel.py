"""Tasks on all cores, which stop when their listener cancels them."""

import os
from collections.abc import Iterable
from typing import Any

from joblib import Parallel

from optseg.core.progress import Progress

# joblib fails if the path of its temporary folder is not ASCII, as under C:\Users\Zoë. Without
# `max_nbytes` it writes no arrays to that folder, so any plain path will do.
_UNUSED_FOLDER = os.environ.get("SYSTEMROOT", os.sep)


def results_of(
    tasks: Iterable[Any], count: int, progress: Progress, prefer: str | None = None
) -> list[Any]:
    """Of `count` of joblib's delayed calls, in their order."""
    parallel = Parallel(
        -1, prefer=prefer, return_as="generator", max_nbytes=None, temp_folder=_UNUSED_FOLDER
    )
    running, results = parallel(tasks), []
    try:
        for result in running:
            results.append(result)
            progress(len(results) / count)
    except BaseException as error:
        running.throw(error)  # or joblib would go on with the tasks that are waiting
    return results
