"""Explain a failure to use a saved result by the files that were changed or deleted since."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from zipfile import BadZipFile

from optseg.core.errors import OptsegError, listing
from optseg.files import manifest
from optseg.files.disk import sha256_of

# Code raises these when it meets a file that is missing, cut short, or has other columns.
_ERRORS_FROM_DAMAGE = (
    ValueError, LookupError, TypeError, AttributeError, EOFError, BadZipFile, FileNotFoundError
)  # fmt: skip


@contextmanager
def explaining_damage(folder: Path) -> Iterator[None]:
    """Turn a failure within the block into an error that names a result's changed or lost files.

    If none of the folder's files is to blame, the failure passes through as it is.
    """
    try:
        yield
    except _ERRORS_FROM_DAMAGE as error:
        if message := _damage_message(folder, error):
            raise OptsegError(message) from error
        raise


def _damage_message(folder: Path, error: Exception) -> str:
    """Return a message that blames an error on a folder's changed or missing files.

    It is empty if no file is to blame, or if the error needs no other words.
    """
    is_explained = isinstance(error, OptsegError)
    stored = manifest.read_manifest(folder)
    if stored is None:  # Then there are no hashes to compare with.
        if is_explained:
            return ""
        return f"{folder} cannot be read. If one of its files was changed, put it back from a copy."
    if stored.kind == "study":  # The files of a study are meant to change.
        return ""
    changed = [
        name
        for name, saved_hash in stored.files.items()
        if (folder / name).is_file() and sha256_of(folder / name) != saved_hash
    ]
    if not changed:
        return manifest.missing_files_message(folder)
    verb = "has" if len(changed) == 1 else "have"
    sentences = [
        f"{folder} cannot be read, and {listing(changed, 5)} {verb} changed since it was saved."
    ]
    if is_explained:
        sentences.append(str(error))
    sentences.append(manifest.recovery_advice(changed))
    return " ".join(sentences)
