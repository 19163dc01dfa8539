"""Work that runs in other processes, and outlives the page that started it."""

import json
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from optseg.app import project
from optseg.core.spec import Spec
from optseg.core.step import steps

# These have people's answers to put away when they are stopped, and their process is not reused.
LIVE = ("run_study", "serve_study", "study_timing")
PATIENCE, LIVE_PATIENCE = 2, 60  # seconds before a process that was told to stop is killed


@dataclass(frozen=True)
class Request:
    step: str
    values: dict[str, Any]
    out: str = ""  # for a result that is saved
    overwrite: bool = False
    earlier: str = ""  # the result of which this is a new version
    pinned: list[str] = field(default_factory=list)  # the items that stay pinned in it

    def spec(self) -> Spec:
        return steps()[self.step].spec.of(with_paths(self.step, self.values, Path))


def with_paths(step: str, values: dict[str, Any], path_of: Callable[[str], Path]) -> dict[str, Any]:
    """Return the values with a path for each name of a file, as the terminal gives them.

    A step would take a list of texts for the items themselves. A list within a list stays that.
    """

    def converted(given: Any) -> Any:
        return path_of(given) if isinstance(given, str) else given

    found = dict(values)
    for option in steps()[step].options:
        if option.takes.typed is Path and (given := values.get(option.field)):
            is_many = option.takes.many and isinstance(given, list)
            found[option.field] = list(map(converted, given)) if is_many else converted(given)
    return found


@dataclass
class Job:
    title: str
    page: str  # the address of the page that started it
    is_live: bool
    worker: "subprocess.Popen[str]"
    state: str = "running"  # or stopping; and then done, failed or cancelled
    task: str = "Starting"
    share: float | None = None
    said: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    folder: str = ""
    text: str = ""
    table: list[dict[str, Any]] | None = None

    @property
    def is_running(self) -> bool:
        return self.state in ("running", "stopping")

    def cancel(self) -> None:
        if self.state == "running":
            self.state = "stopping"
            _tell(self.worker, "")
            timer = threading.Timer(LIVE_PATIENCE if self.is_live else PATIENCE, self.worker.kill)
            timer.daemon = True
            timer.start()


def _tell(worker: "subprocess.Popen[str]", line: str) -> None:
    with suppress(OSError, ValueError):  # it has ended, which its reader notices
        print(line, file=worker.stdin, flush=True)


def _new_worker() -> "subprocess.Popen[str]":
    # Not started in the project, whose own .py files would then be imported.
    command = [sys.executable, "-m", "optseg.app.worker", str(project.root())]
    pipe, home = subprocess.PIPE, Path(__file__).parents[2]
    return subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True, cwd=home)


class Jobs:
    """The latest job of each form. One process waits, with what earlier jobs have loaded."""

    def __init__(self) -> None:
        self.latest: dict[str, Job] = {}
        self._idle: list[subprocess.Popen[str]] = []

    def warm_up(self) -> None:
        self._idle = [own for own in self._idle if own.poll() is None] or [_new_worker()]

    def running(self) -> list[Job]:
        return [job for job in self.latest.values() if job.is_running]

    def start(self, key: str, title: str, page: str, requests: list[Request]) -> None:
        if key in self.latest and self.latest[key].is_running:
            return
        self.warm_up()
        job = self.latest[key] = Job(title, page, requests[0].step in LIVE, self._idle.pop())
        _tell(job.worker, json.dumps(list(map(vars, requests))))
        threading.Thread(target=self._follow, args=[job], daemon=True).start()

    def _follow(self, job: Job) -> None:
        for event in map(json.loads, job.worker.stdout or []):
            if "note" in event:
                job.notes += [event["note"]] * (event["note"] not in job.notes)
                continue
            if event.get("share", 0) is None:
                job.said.append(event["task"])
            is_fit = job.state == "running" and not job.is_live and not self._idle
            if "state" in event and is_fit:
                self._idle.append(job.worker)
            vars(job).update(event)
            if "state" in event:
                return None if is_fit else _tell(job.worker, "")
        job.worker.wait()
        job.text = "The work stopped unexpectedly. The computer may have run out of memory."
        job.state = "cancelled" if job.state == "stopping" else "failed"

    def close(self) -> None:
        for worker in self._idle:
            worker.kill()
        for job in (running := self.running()):
            job.cancel()
        for job in running:
            job.worker.wait()


jobs = Jobs()
