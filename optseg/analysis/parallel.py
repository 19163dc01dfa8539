"""Tasks on all cores, which stop when their listener cancels them."""

import os
from collections.abc import Iterable
from typing import Any

from joblib import Parallel

from optseg.core.progress import Progress

# joblib fails if the path of its temporary folder is not ASCII, as under C:\Users\Zoë. Without
# `max_nbytes` it writes no arrays to that folder, so any plain path will do.
_UNUSED_FOLDER = os.environ.get("SYSTEMROOT", os.sep)


def run_in_parallel(
    tasks: Iterable[Any], n_tasks: int, progress: Progress, prefer: str | None = None
) -> list[Any]:
    """Run joblib's delayed calls on all cores, and return their results in the calls' order.

    `progress` is told the share that is done after each result, and may cancel the rest. `prefer`
    is "threads" to use those in place of processes.
    """
    parallel = Parallel(
        n_jobs=-1, prefer=prefer, return_as="generator", max_nbytes=None, temp_folder=_UNUSED_FOLDER
    )
    running = parallel(tasks)
    results = []
    try:
        for result in running:
            results.append(result)
            progress(len(results) / n_tasks)
    except BaseException as error:
        running.throw(error)  # Otherwise joblib would go on with the tasks that are waiting.
    return results
