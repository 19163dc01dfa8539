"""Files that appear whole, stay through a power cut, and wait for another program's lock.

Every rename and delete of optseg is made here, so that all of them wait. A caller that cannot
spare five seconds gives `wait=False`, and then there is only one try.
"""

import errno
import hashlib
import os
import secrets
import shutil
import stat
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from typing import TypeVar

if sys.platform == "darwin":
    import fcntl

Value = TypeVar("Value")
# Windows' indexer, virus scanners and sync tools hold a new file for a moment.
RETRY_PAUSES_SECONDS = (0.02, 0.05, 0.1, 0.2, 0.4, 0.8, 1.5, 2.0)


def sha256_of(path: Path) -> str:
    """Return the SHA-256 hash of a file's contents, in hexadecimal."""
    digest = hashlib.sha256()
    with path.open("rb") as stream:
        while block := stream.read(1 << 20):
            digest.update(block)
    return digest.hexdigest()


def retry_while_locked(action: Callable[[], Value], wait: bool = True) -> Value:
    """Call `action` and return its value, trying again for five seconds after a PermissionError.

    That error means that another program holds the file. With `wait=False`, there is one try.
    """
    for pause in RETRY_PAUSES_SECONDS if wait else ():
        with suppress(PermissionError):
            return action()
        time.sleep(pause)
    return action()


def move(source: Path, target: Path, wait: bool = True) -> None:
    """Rename a file or a folder. A file that has the new name is replaced."""
    retry_while_locked(lambda: source.replace(target), wait)


def delete_file(path: Path, wait: bool = True) -> None:
    """Delete a file if it is there."""
    retry_while_locked(lambda: path.unlink(missing_ok=True), wait)


def delete_folder(path: Path, wait: bool = True) -> None:
    """Delete a folder if it is there, with all that it holds."""

    def try_to_delete() -> None:
        """Delete all that can be deleted, and raise a PermissionError if anything stays."""
        shutil.rmtree(path, ignore_errors=True)  # One held file must not keep the others.
        if path.exists():
            _make_writable(path)
            shutil.rmtree(path, ignore_errors=True)
        if path.exists():
            raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), str(path))

    retry_while_locked(try_to_delete, wait)


def discard_folder(path: Path, wait: bool = True) -> None:
    """Delete a folder of temporary files if possible. Finished work does not fail if some stay."""
    with suppress(OSError):
        delete_folder(path, wait)


def _make_writable(folder: Path) -> None:
    """Remove the read-only marks in a folder, since Windows deletes nothing that has one."""
    if folder.is_symlink():
        return
    for path in [folder, *folder.rglob("*")]:
        with suppress(OSError):
            if not path.is_symlink():
                path.chmod(path.stat().st_mode | stat.S_IWUSR)


def flush_to_drive(descriptor: int) -> None:
    """Wait until what was written to an open file is on the drive itself."""
    if sys.platform == "darwin":  # There, fsync leaves the data in the drive's own cache.
        with suppress(OSError):  # Network drives refuse, and then fsync is all there is.
            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
            return
    os.fsync(descriptor)


def flush_folder(folder: Path) -> None:
    """Put a folder's list of names on the drive, so that a new file is found after a power cut.

    Windows and some network drives refuse, which is ignored.
    """
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            flush_to_drive(descriptor)
        finally:
            os.close(descriptor)


@contextmanager
def scratch_folder(parent: Path, private: bool = False, wait: bool = True) -> Iterator[Path]:
    """Yield a new hidden folder in `parent`, and delete it afterwards.

    Only its owner can open a `private` one.
    """
    # tempfile's folders are always private, and on Windows so is what is made in them.
    path = parent / f".optseg-{secrets.token_hex(4)}"
    path.mkdir(mode=0o700 if private else 0o777)
    try:
        yield path
    finally:
        discard_folder(path, wait)


def remove_scratch_folders(parent: Path) -> None:
    """Delete the scratch folders of killed programs. Nobody may be writing in `parent`."""
    for path in parent.glob(".optseg-????????"):
        discard_folder(path)


@contextmanager
def _replacing(path: Path, wait: bool, private: bool = False) -> Iterator[Path]:
    """Yield a temporary path to write, and then move that file to `path`.

    It keeps the permissions of the file that it replaces, unless it is `private`.
    """
    with scratch_folder(path.parent, private, wait) as scratch:
        temporary_path = scratch / path.name
        yield temporary_path
        if private:
            temporary_path.chmod(0o600)
        elif os.name == "posix":
            with suppress(OSError):  # There may be no earlier file, or no permissions on the drive.
                shutil.copymode(path, temporary_path)
        move(temporary_path, path, wait)


def writing_atomically(path: Path, wait: bool = True) -> AbstractContextManager[Path]:
    """Yield a temporary path to write, whose file replaces `path` if the block ends well."""
    path.parent.mkdir(parents=True, exist_ok=True)
    return _replacing(path, wait)


def write_durably(path: Path, content: bytes, wait: bool = True, private: bool = False) -> None:
    """Replace a file, and return once it is on the drive. Only its owner can read a `private` one.

    Its folder must exist, so that a study which was moved is never made again in its old place.
    """
    with _replacing(path, wait, private) as temporary_path, temporary_path.open("wb") as file:
        file.write(content)
        file.flush()
        flush_to_drive(file.fileno())
    flush_folder(path.parent)


def delete_durably(path: Path) -> None:
    """Delete a file if it is there, so that it stays deleted after a power cut."""
    delete_file(path)
    flush_folder(path.parent)


def append_durably(path: Path, content: bytes) -> None:
    """Append bytes to a file, and return once they are on the drive. A failure appends nothing."""
    with retry_while_locked(lambda: path.open("ab", buffering=0)) as file:
        start = file.tell()
        try:
            while content:
                n_written = file.write(content)
                content = content[n_written:]
            flush_to_drive(file.fileno())
        except OSError:
            with suppress(OSError):
                file.truncate(start)
            raise
