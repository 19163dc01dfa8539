"""Work that runs in other processes, and outlives the page that started it.

worker.py is the other end of the pipes.
"""

import json
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from optseg.app import project
from optseg.core.spec import Spec
from optseg.core.step import steps

# These have people's answers to put away when they are stopped, and their process is not reused.
LIVE_STEPS = ("run_study", "serve_study", "study_timing")
# How long a process that was told to stop has before it is killed.
SECONDS_TO_STOP = 2
SECONDS_TO_STOP_LIVE_STEP = 60
_STOP_LINE = ""


@dataclass(frozen=True)
class StepRequest:
    """One step for the worker to run, with its options and the place to save its result."""

    step: str
    values: dict[str, Any]  # the options by spec field, with files named from the project
    out: str = ""  # for a result that is saved
    overwrite: bool = False
    earlier: str = ""  # the result of which this is a new version
    pinned: list[str] = field(default_factory=list)  # the items that stay pinned in it

    def spec(self) -> Spec:
        """Check the values, and return them as the step's spec."""
        return steps()[self.step].spec.from_values(with_paths(self.step, self.values, Path))


def with_paths(step: str, values: dict[str, Any], path_of: Callable[[str], Path]) -> dict[str, Any]:
    """Return a step's options with a path for each name of a file, as the terminal gives them.

    A step would take a list of texts for the items themselves. A list within a list stays that.
    """

    def path_if_text(value: Any) -> Any:
        """Return the path for a text, and any other value as it is."""
        return path_of(value) if isinstance(value, str) else value

    converted = dict(values)
    for option in steps()[step].options:
        value = values.get(option.field)
        if option.input_type.in_terminal is not Path or not value:
            continue
        if option.input_type.multiple and isinstance(value, list):
            converted[option.field] = [path_if_text(entry) for entry in value]
        else:
            converted[option.field] = path_if_text(value)
    return converted


@dataclass
class Job:
    """Requests that a worker is running or has run. Its events set the fields of the same name."""

    title: str
    page: str  # the address of the page that started it
    is_live: bool  # whether it is one of `LIVE_STEPS`
    worker: "subprocess.Popen[str]"
    state: str = "running"  # or stopping; and then done, failed or cancelled
    task: str = "Starting"  # what it is doing
    fraction_done: float | None = None  # of that task; None if the task has no measure
    messages: list[str] = field(default_factory=list)  # the tasks so far that had no measure
    notes: list[str] = field(default_factory=list)
    # The outcome is a saved folder, a text (which for a failure is the error), or a table's rows.
    folder: str = ""
    text: str = ""
    table: list[dict[str, Any]] | None = None

    @property
    def is_running(self) -> bool:
        """Return whether the job has not ended yet, even if it has been told to stop."""
        return self.state in ("running", "stopping")

    def cancel(self) -> None:
        """Tell the job's worker to stop, and kill it if it has not stopped after a while."""
        if self.state != "running":
            return
        self.state = "stopping"
        _send_line(self.worker, _STOP_LINE)
        seconds = SECONDS_TO_STOP_LIVE_STEP if self.is_live else SECONDS_TO_STOP
        timer = threading.Timer(seconds, self.worker.kill)
        timer.daemon = True
        timer.start()


def _send_line(worker: "subprocess.Popen[str]", line: str) -> None:
    """Write a line to a worker's input. Do nothing if the worker has ended."""
    with suppress(OSError, ValueError):  # the thread that reads its events notices that
        print(line, file=worker.stdin, flush=True)


def _start_worker() -> "subprocess.Popen[str]":
    """Start a worker process for the open project, with pipes for its requests and its events."""
    command = [sys.executable, "-m", "optseg.app.worker", str(project.root())]
    # It is not started in the project, whose .py files would then be imported.
    above_package = Path(__file__).parents[2]
    return subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, cwd=above_package
    )


class Jobs:
    """The latest job of each form. One process waits, with what earlier jobs have loaded."""

    def __init__(self) -> None:
        self.latest: dict[str, Job] = {}  # by the key of the form
        self._idle_workers: list[subprocess.Popen[str]] = []

    def warm_up(self) -> None:
        """Start a worker for the next job, unless one is already waiting."""
        self._idle_workers = [worker for worker in self._idle_workers if worker.poll() is None]
        if not self._idle_workers:
            self._idle_workers.append(_start_worker())

    def running(self) -> list[Job]:
        """Return the jobs that have not ended yet."""
        return [job for job in self.latest.values() if job.is_running]

    def start(self, key: str, title: str, page: str, requests: list[StepRequest]) -> None:
        """Have a worker run the requests in order, unless the job with this key is still running.

        `page` is the address that the job's link in the header leads to.
        """
        if key in self.latest and self.latest[key].is_running:
            return
        self.warm_up()
        job = Job(title, page, requests[0].step in LIVE_STEPS, self._idle_workers.pop())
        self.latest[key] = job
        _send_line(job.worker, json.dumps([asdict(request) for request in requests]))
        threading.Thread(target=self._read_events, args=[job], daemon=True).start()

    def _read_events(self, job: Job) -> None:
        """Update a job from its worker's events, until the job ends or the worker dies."""
        for event in map(json.loads, job.worker.stdout or []):
            if "state" in event:
                self._finish(job, event)
                return
            if "note" in event:
                if event["note"] not in job.notes:
                    job.notes.append(event["note"])
                continue
            if event["fraction_done"] is None:
                job.messages.append(event["task"])
            job.task = event["task"]
            job.fraction_done = event["fraction_done"]
        job.worker.wait()
        job.text = "The work stopped unexpectedly. The computer may have run out of memory."
        job.state = "cancelled" if job.state == "stopping" else "failed"

    def _finish(self, job: Job, last_event: dict[str, Any]) -> None:
        """Record a job's outcome, and keep its worker for the next job or else stop that worker."""
        can_reuse_worker = job.state == "running" and not job.is_live and not self._idle_workers
        # The worker must be waiting before anyone can see that the job is done.
        if can_reuse_worker:
            self._idle_workers.append(job.worker)
        job.folder = last_event.get("folder", "")
        job.text = last_event.get("text", "")
        job.table = last_event.get("table")
        job.state = last_event["state"]  # last, since a page then reads the outcome at once
        if not can_reuse_worker:
            _send_line(job.worker, _STOP_LINE)

    def close(self) -> None:
        """Kill the idle workers, cancel the running jobs, and wait until those have ended."""
        for worker in self._idle_workers:
            worker.kill()
        running_jobs = self.running()
        for job in running_jobs:
            job.cancel()
        for job in running_jobs:
            job.worker.wait()


jobs = Jobs()
