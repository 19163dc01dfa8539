"""A study has one owner at a time.

Whatever changes a study, or gives out a participant number, first takes `study_lock`. That lock is
held briefly. A server or a window also holds a `run_lock` for as long as it runs, and takes that
one only while it has the study's lock. So the holder of the study's lock knows what is running,
and that nothing else will start. The system releases both when a program is killed.
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from optseg.core.errors import OptsegError
from optseg.files.disk import delete_file
from optseg.files.listings import paths_in

LOCKS = ".locks"
ONLINE = "online"  # the machine of those who take part through optseg's own server
OUTDATED = "outdated-server"  # a server holds this run lock while it lets nobody in, after an edit
WAIT_SECONDS = 120  # `collect` can have the lock for a minute
_STUDY = "study"
_SERVERS = {f"data-{ONLINE}": "is being served", f"pilot-{ONLINE}": "is being served as a pilot"}


class Running(OptsegError):
    """A server or a window has the study, or has this participant."""


class Busy(OptsegError):
    """Another program did not release the study's lock in time."""


class Unwritable(OptsegError):
    """The study's folder is read-only, full or gone."""


def unwritable(folder: Path, error: OSError) -> Unwritable:
    return Unwritable(
        f"Files cannot be saved in {folder} ({error.strerror}). Free some space, or copy the "
        "study to a folder that can be written."
    )


class FolderWatch:
    """Notices that a study's folder was moved, renamed or replaced while it runs."""

    def __init__(self, folder: Path) -> None:
        self.folder, self._identity = folder, folder.stat()

    def check(self) -> None:
        if not (self.folder.is_dir() and os.path.samestat(self._identity, self.folder.stat())):
            raise Unwritable(
                f"The study's folder is no longer at {self.folder}. Earlier answers are safe in "
                "it. Move it back, or start again from its new place."
            )


def _lock(folder: Path, name: str, wait: float) -> FileLock:
    # The members of a lab may share a study under accounts of their own.
    return FileLock(folder / LOCKS / f"{name}.lock", timeout=wait, mode=0o666, thread_local=False)


@contextmanager
def _holding(folder: Path, name: str, wait: float, refusal: OptsegError) -> Iterator[None]:
    lock = _lock(folder, name, wait)
    try:
        (folder / LOCKS).mkdir(exist_ok=True)  # FileLock would make a moved study's folder again
        lock.acquire(poll_interval=0.005)
    except Timeout as error:
        raise refusal from error
    except OSError as error:
        raise unwritable(folder, error) from error
    try:
        yield
    finally:
        lock.release()


@contextmanager
def study_lock(folder: Path, wait: float = WAIT_SECONDS) -> Iterator[None]:
    """Keep every other program from changing the study, or from starting to run it."""
    refusal = Busy(f"Another program is changing {folder}. Try again when it has finished.")
    with _holding(folder, _STUDY, wait, refusal):
        yield


@contextmanager
def run_lock(folder: Path, name: str) -> Iterator[None]:
    """Show that a server or a window is running. The name is like data-7 or pilot-online."""
    if name in _SERVERS:
        refusal = Running(f"{folder} {_SERVERS[name]}. Stop that server first.")
    else:
        refusal = Running(f"Participant {name.partition('-')[2]} is running in another window.")
    # `running` holds each lock for a moment, to see whether it is free.
    try:
        with _holding(folder, name, 0.25, refusal):
            yield
    finally:
        with suppress(OptsegError), study_lock(folder, wait=0):
            remove_idle_locks(folder, running(folder))


def running(folder: Path) -> set[str]:
    """Return the names of the run locks that are held."""
    held = set()
    for path in paths_in(folder / LOCKS, "*-*.lock"):
        try:
            with _lock(folder, path.stem, 0):
                pass
        except Timeout:
            held.add(path.stem)
        except OSError:
            continue  # the folder is read-only, so nothing can run in it
    return held


def numbers_in_windows(runs: set[str]) -> set[int]:
    """Return the participant numbers that windows have, from the names that `running` gives."""
    numbers = (name.removeprefix("data-") for name in runs)
    return {int(number) for number in numbers if number.isdecimal()}


def describe_runs(runs: set[str]) -> str:
    """Say what is running, as the end of a sentence about the study. Empty if nothing is."""
    for name, description in _SERVERS.items():
        if name in runs:
            return description
    if runs:
        return "is open in a lab window"
    return ""


def refuse_while_running(folder: Path) -> None:
    """Refuse a change that a running server or window would not follow."""
    if description := describe_runs(running(folder)):
        raise Running(
            f"{folder} {description}, so nothing was changed. Stop it, make the change, and "
            "start it again. Participants can then go on where they were."
        )


def remove_idle_locks(folder: Path, runs: set[str]) -> None:
    """Delete the files of run locks that nobody holds. The caller has the study's lock."""
    for path in paths_in(folder / LOCKS, "*-*.lock"):
        if path.stem not in runs:
            with suppress(OSError):  # it only costs `running` a moment
                delete_file(path, wait=False)
