"""Tasks on all cores, which stop when their listener cancels them."""

from collections.abc import Iterable
from typing import Any

from joblib import Parallel

from optseg.core.progress import Progress


def results_of(
    tasks: Iterable[Any], count: int, progress: Progress, prefer: str | None = None
) -> list[Any]:
    """Of `count` of joblib's delayed calls, in their order."""
    running, results = Parallel(-1, prefer=prefer, return_as="generator")(tasks), []
    try:
        for result in running:
            results.append(result)
            progress(len(results) / count)
    except BaseException as error:
        running.throw(error)  # or joblib would go on with the tasks that are waiting
    return results
