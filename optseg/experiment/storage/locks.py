"""The locks that give a study one owner at a time.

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

LOCKS_FOLDER = ".locks"
# The machine of those who take part through optseg's own server, and the folder of their ids.
ONLINE = "online"
# A server holds this run lock while it lets nobody in, after an edit.
OUTDATED_SERVER_LOCK = "outdated-server"
WAIT_SECONDS = 120  # `collect` can have the lock for a minute.
_STUDY_LOCK = "study"
_RUN_LOCK_FILES = "*-*.lock"  # Only the name of a run lock has a hyphen.
_SERVER_DESCRIPTIONS = {
    f"data-{ONLINE}": "is being served",
    f"pilot-{ONLINE}": "is being served as a pilot",
}


class AlreadyRunning(OptsegError):
    """A server or a window has the study, or has this participant."""


class StudyBusy(OptsegError):
    """Another program did not release the study's lock in time."""


class FolderUnwritable(OptsegError):
    """The study's folder is read-only, full or gone."""


def unwritable_error(folder: Path, cause: OSError) -> FolderUnwritable:
    """Return the error that tells the user that nothing can be saved in a folder, and why."""
    return FolderUnwritable(
        f"Files cannot be saved in {folder} ({cause.strerror}). Free some space, or copy the "
        "study to a folder that can be written."
    )


class FolderWatch:
    """Notices that a study's folder was moved, renamed or replaced while it runs."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._identity = folder.stat()

    def refuse_if_moved(self) -> None:
        """Raise `FolderUnwritable` if the path no longer leads to the folder that was there."""
        if not (self.folder.is_dir() and os.path.samestat(self._identity, self.folder.stat())):
            raise FolderUnwritable(
                f"The study's folder is no longer at {self.folder}. Earlier answers are safe in "
                "it. Move it back, or start again from its new place."
            )


def _file_lock(folder: Path, name: str, wait_seconds: float) -> FileLock:
    """Return the study's lock of this name, not yet acquired."""
    path = folder / LOCKS_FOLDER / f"{name}.lock"
    # Anyone may write it, since the members of a lab may share a study under their own accounts.
    return FileLock(path, timeout=wait_seconds, mode=0o666, thread_local=False)


@contextmanager
def _hold_lock(
    folder: Path, name: str, wait_seconds: float, refusal: OptsegError
) -> Iterator[None]:
    """Hold the study's lock of this name for the block. Raise `refusal` if it stays taken."""
    lock = _file_lock(folder, name, wait_seconds)
    try:
        # This fails if the study was moved, where FileLock would make its folder again.
        (folder / LOCKS_FOLDER).mkdir(exist_ok=True)
        lock.acquire(poll_interval=0.005)
    except Timeout as error:
        raise refusal from error
    except OSError as error:
        raise unwritable_error(folder, error) from error
    try:
        yield
    finally:
        lock.release()


@contextmanager
def study_lock(folder: Path, wait_seconds: float = WAIT_SECONDS) -> Iterator[None]:
    """Keep every other program from changing the study, or from starting to run it.

    Raise `StudyBusy` if another program still has the lock after `wait_seconds`.
    """
    refusal = StudyBusy(f"Another program is changing {folder}. Try again when it has finished.")
    with _hold_lock(folder, _STUDY_LOCK, wait_seconds, refusal):
        yield


@contextmanager
def run_lock(folder: Path, name: str) -> Iterator[None]:
    """Hold a lock that shows other programs that a server or a window is running.

    The name is like data-7 or pilot-online. Raise `AlreadyRunning` if another run holds it.
    """
    if name in _SERVER_DESCRIPTIONS:
        message = f"{folder} {_SERVER_DESCRIPTIONS[name]}. Stop that server first."
    else:
        message = f"Participant {name.partition('-')[2]} is running in another window."
    try:
        # It waits a little, since `held_run_locks` takes each lock for a moment to test it.
        with _hold_lock(folder, name, 0.25, AlreadyRunning(message)):
            yield
    finally:
        with suppress(OptsegError), study_lock(folder, wait_seconds=0):
            remove_idle_locks(folder, held_run_locks(folder))


def held_run_locks(folder: Path) -> set[str]:
    """Return the names of a study's run locks that some program holds, such as "data-7"."""
    held_locks = set()
    for path in paths_in(folder / LOCKS_FOLDER, _RUN_LOCK_FILES):
        try:
            with _file_lock(folder, path.stem, 0):
                pass
        except Timeout:
            held_locks.add(path.stem)
        except OSError:
            continue  # The folder is read-only, so nothing can run in it.
    return held_locks


def numbers_in_windows(folder: Path) -> set[int]:
    """Return the numbers of the participants who are being run in a lab window, pilots aside."""
    numbers = (name.removeprefix("data-") for name in held_run_locks(folder))
    return {int(number) for number in numbers if number.isdecimal()}


def describe_runs(held_locks: set[str]) -> str:
    """Return what the held run locks say of the study, such as "is being served", or else ""."""
    for name, description in _SERVER_DESCRIPTIONS.items():
        if name in held_locks:
            return description
    if held_locks:
        return "is open in a lab window"
    return ""


def refuse_while_running(folder: Path) -> None:
    """Refuse to change a study that a server or a window has, since those would not follow."""
    if description := describe_runs(held_run_locks(folder)):
        raise AlreadyRunning(
            f"{folder} {description}, so nothing was changed. Stop it, make the change, and "
            "start it again. Participants can then go on where they were."
        )


def remove_idle_locks(folder: Path, held_locks: set[str]) -> None:
    """Delete the files of run locks that nobody holds. The caller has the study's lock."""
    for path in paths_in(folder / LOCKS_FOLDER, _RUN_LOCK_FILES):
        if path.stem not in held_locks:
            with suppress(OSError):  # A file that stays only costs `held_run_locks` a moment.
                delete_file(path, wait=False)
