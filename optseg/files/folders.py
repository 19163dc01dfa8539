"""Results are written whole or not at all, and never over anything that is the user's own."""

import os
import sys
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from optseg.core.arguments import PathLike
from optseg.core.errors import OptsegError, listing
from optseg.core.spelling import option
from optseg.files import manifest, upgrade
from optseg.files.disk import delete_file, sha256_of
from optseg.files.listings import paths_in
from optseg.files.staging import staged, undo_interrupted_moves
from optseg.files.windows_names import why_windows_refuses

IS_WINDOWS = sys.platform == "win32"


def _check_name(path: Path) -> None:
    if not IS_WINDOWS:
        return
    for name in path.relative_to(path.anchor).parts:
        if name != ".." and (reason := why_windows_refuses(name)):
            raise OptsegError(
                f'"{name}" cannot be a name on Windows, which {reason}. Choose another name.'
            )


def check_free(folder: PathLike, overwrite: bool) -> Path:
    """Call this before long work too, so that a taken name is refused at once."""
    path = Path(folder).expanduser()
    _check_name(path)
    blocking = next((p for p in (path, *path.parents) if p.exists()), None)
    if blocking is not None and not blocking.is_dir():
        raise OptsegError(f"{blocking} is a file, and a folder is needed. Choose another name.")
    undo_interrupted_moves(path)
    if path.exists() and paths_in(path) and not overwrite:
        raise OptsegError(
            f"{path} is not empty. Choose another name, or add {option('overwrite', True)}."
        )
    return path


def check_file_free(file: PathLike, overwrite: bool, inputs: Iterable[Path] = ()) -> Path:
    path = Path(file).expanduser()
    _check_name(path)
    if _among([path], inputs):
        raise _own_input(path)
    if path.is_dir() or (path.exists() and not overwrite):
        raise OptsegError(
            f"{path} exists already. Choose another name, or add {option('overwrite', True)}."
        )
    return path


def path_from(folder: Path, target: PathLike) -> str:
    """A relative path survives moving the whole project, and names nobody's home folder."""
    path, home = Path(target).expanduser().resolve(), folder.expanduser().resolve()
    return Path(os.path.relpath(path, home) if path.drive == home.drive else path).as_posix()


@contextmanager
def result_file(path: Path) -> Iterator[Path]:
    """Yields a path to write, which then takes the place of `path`."""
    with staged(path.parent, path, path.name) as (new, moves):
        yield new
        moves.append((new, path))


@contextmanager
def result_folder(
    folder: PathLike,
    overwrite: bool,
    kind: str,
    inputs: Iterable[Path] = (),
    said: dict[str, Any] | None = None,
) -> Iterator[Path]:
    """Yields an empty folder to fill, whose files then appear in `folder` together.

    Overwriting replaces the files of the same names, and removes those that the earlier manifest
    lists and nobody has changed. It touches none of `inputs`, the files that this run read.
    """
    path = check_free(folder, overwrite).resolve()
    if (earlier := manifest.kind_of(path)) not in (None, kind):
        raise OptsegError(
            f"{folder} holds another kind of result ({earlier}), which overwriting would damage. "
            "Choose another folder."
        )
    with staged(path if path.exists() else path.parent, path, "new") as (new, moves):
        new.mkdir()
        yield new
        delete_file(new / manifest.NAME)
        files = manifest.hashes(new, (file for file in paths_in(new, "**/*") if file.is_file()))
        # An input that lies where its copy would go is still the user's own file.
        ours = getattr(manifest.read_manifest(path), "files", {})
        theirs = _among([path / name for name in files.keys() - ours], inputs := list(inputs))
        listed = {
            name: hash
            for name, hash in files.items()
            if path / name not in theirs
            and not name.startswith(".")  # copies may lack hidden files
        }
        manifest.write_manifest(new, manifest.Manifest(kind, listed, said or {}))
        if not path.exists():
            moves.append((new, path))
            return
        # The manifest leaves first and arrives last, so a folder that has one is whole.
        names = [*files, manifest.NAME]
        if folders := [name for name in names if (path / name).is_dir()]:
            raise OptsegError(f"{path / folders[0]} is a folder, and the result needs that name.")
        clashing = [name for name in names if (path / name).is_file()]
        stale, left = _earlier_files(path, set(files))
        read = _among([path / name for name in clashing + stale], inputs)
        for name in clashing:
            if path / name in read and sha256_of(path / name) != files.get(name):
                raise _own_input(Path(folder, name))
        going = [name for name in clashing[::-1] + stale if path / name not in read]
        moves += [(path / name, new.with_name("old") / name) for name in going]
        moves += [(new / name, path / name) for name in names if path / name not in read]
    if left:
        warnings.warn(
            f"{folder} still holds {listing(left)}, which are no part of this result. They may be "
            "your own work, so they were not deleted.",
            stacklevel=4,
        )


def _earlier_files(folder: Path, fresh: set[str]) -> tuple[list[str], list[str]]:
    """Of an earlier result's files that this run does not write: those to remove, and to keep."""
    if (earlier := manifest.read_manifest(folder)) is None:
        return [], sorted(upgrade.optional_result_files(folder) - fresh)
    listed = [
        name
        for name in sorted(earlier.files.keys() - fresh)
        if (folder / name).is_file() and (folder / name).resolve().is_relative_to(folder)
    ]
    unchanged = {name: sha256_of(folder / name) == earlier.files[name] for name in listed}
    return [n for n in listed if unchanged[n]], [n for n in listed if not unchanged[n]]


def _among(files: list[Path], others: Iterable[Path]) -> set[Path]:
    """By identity on the disk, since links and letter case give one file several names."""

    def identity(path: Path) -> object:
        status = path.stat()
        return (status.st_dev, status.st_ino) if status.st_ino else path.resolve()

    known = {identity(path) for path in others if path.exists()}
    return {file for file in files if file.exists() and identity(file) in known}


def _own_input(path: Path) -> OptsegError:
    return OptsegError(
        f"{path} is one of this run's inputs, and the result would replace it. Nothing was "
        "changed. Choose another name."
    )
