"""The process that runs steps. It reads requests, and writes events, as lines of JSON.

An event holds fields of a `Job` in jobs.py, or a "note". One with a "state" ends the job.
"""

import _thread
import gc
import json
import os
import queue
import signal
import sys
import threading
from contextlib import suppress
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, TextIO

from optseg.core import registry
from optseg.files.allowed_paths import restrict_reading_to

# This is named like a step in the registry, because it loads libraries such as pandas. They must
# not be imported until `main` has taken over the standard streams.
_RUN_REQUESTS = "optseg.app.run_requests:run_requests"


def _take_over_streams() -> tuple[TextIO, TextIO]:
    """Return private copies of stdin and stdout, and put the standard ones out of reach.

    Libraries may print, and on Windows some hang at import while stdin is being read. So from here
    on stdin is empty, and stdout goes to stderr.
    """
    request_stream = os.fdopen(os.dup(0), encoding="ascii")
    event_stream = os.fdopen(os.dup(1), "w", buffering=1, encoding="ascii")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    return request_stream, event_stream


def _queue_jobs(request_stream: TextIO, waiting_jobs: "queue.Queue[Any]") -> None:
    """Put each line's requests in the queue, until an empty line or the end of the app.

    Then queue None, and interrupt the main thread, which stops any work.
    """
    for line in request_stream:
        if not line.strip():
            break
        waiting_jobs.put(json.loads(line))
    waiting_jobs.put(None)
    _thread.interrupt_main()


def main(project_folder: str) -> None:
    """Run the jobs that the app sends, one at a time and within the project, until told to stop."""
    request_stream, event_stream = _take_over_streams()
    os.chdir(project_folder)
    restrict_reading_to(Path())
    gc.set_threshold(100_000)
    signal.signal(signal.SIGINT, signal.default_int_handler)

    def send_event(**event: Any) -> None:
        """Write one event to the app."""
        print(json.dumps(event), file=event_stream)

    waiting_jobs: queue.Queue[Any] = queue.Queue()
    reader = threading.Thread(target=_queue_jobs, args=(request_stream, waiting_jobs), daemon=True)
    with suppress(KeyboardInterrupt, BrokenPipeError):
        reader.start()
        run_requests = resolve_name(_RUN_REQUESTS)
        # The usual first step is loaded while the user fills in its form.
        resolve_name(registry.STEPS["make_lists"].function)
        while requests := waiting_jobs.get():
            run_requests(requests, send_event)


if __name__ == "__main__":
    main(sys.argv[1])
