"""Results are written whole or not at all, and never over anything that is the user's own."""

import os
import re
import shutil
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import Any

from optseg.core.arguments import PathLike
from optseg.core.errors import OptsegError, listing
from optseg.core.spelling import option
from optseg.files import manifest
from optseg.files.disk import new_scratch, patiently, sha256_of

# What a run may or may not write, so that an earlier one's could pass for this one's.
_OPTIONAL = re.compile(
    r"conditions/(list|group)_\d+\.xlsx|participant-\d+_s\w{8}\.csv"
    r"|(items|left_out|shortfall|raters|predictions|counts)\.csv"
)


def check_free(folder: PathLike, overwrite: bool) -> Path:
    """Call this before long work too, so that a taken name is refused at once."""
    path = Path(folder).expanduser()
    blocking = next((p for p in (path, *path.parents) if p.exists()), None)
    if blocking is not None and not blocking.is_dir():
        raise OptsegError(f"{blocking} is a file, and a folder is needed. Choose another name.")
    if path.exists() and any(path.iterdir()) and not overwrite:
        raise OptsegError(
            f"{path} is not empty. Choose another name, or add {option('overwrite', True)}."
        )
    return path


def check_file_free(file: PathLike, overwrite: bool, inputs: Iterable[Path] = ()) -> Path:
    path = Path(file).expanduser()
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
    with _staged(path.parent, path, path.name) as (new, moves):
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
    with _staged(path if path.exists() else path.parent, path, "new") as (new, moves):
        new.mkdir()
        yield new
        files = manifest.hashes(new, (file for file in new.rglob("*") if file.is_file()))
        # An input that lies where its copy would go is still the user's own file.
        ours = getattr(manifest.read_manifest(path), "files", {})
        theirs = _among([path / name for name in files.keys() - ours], inputs := list(inputs))
        listed = {name: hash for name, hash in files.items() if path / name not in theirs}
        manifest.write_manifest(new, manifest.Manifest(kind, listed, said or {}))
        if not path.exists():
            moves.append((new, path))
            return
        names = [*files, manifest.NAME]
        if folders := [name for name in names if (path / name).is_dir()]:
            raise OptsegError(f"{path / folders[0]} is a folder, and the result needs that name.")
        clashing = [name for name in names if (path / name).is_file()]
        stale, left = _earlier_files(path, set(files), earlier is not None)
        read = _among([path / name for name in clashing + stale], inputs)
        for name in clashing:
            if path / name in read and sha256_of(path / name) != files.get(name):
                raise _own_input(Path(folder, name))
        going = [name for name in clashing + stale if path / name not in read]
        moves += [(path / name, new.with_name("old") / name) for name in going]
        moves += [(new / name, path / name) for name in names if path / name not in read]
    if left:
        warnings.warn(
            f"{folder} still holds {listing(left)}, which are no part of this result. They may be "
            "your own work, so they were not deleted.",
            stacklevel=4,
        )


def _earlier_files(folder: Path, fresh: set[str], is_result: bool) -> tuple[list[str], list[str]]:
    """Of an earlier result's files that this run does not write: those to remove, and to keep."""
    if (earlier := manifest.read_manifest(folder)) is None:
        present = [*folder.glob("*"), *folder.glob("conditions/*")] if is_result else []
        names = {file.relative_to(folder).as_posix() for file in present} - fresh
        return [], sorted(filter(_OPTIONAL.fullmatch, names))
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


@contextmanager
def _staged(parent: Path, final: Path, name: str) -> Iterator[tuple[Path, list[tuple[Path, Path]]]]:
    """Yields where to build a result, and a list to fill with the moves that put it in place.

    All the moves happen or none: on Windows, a file that is open in Excel cannot be moved.
    """
    scratch, is_needed = new_scratch(parent), False
    moves: list[tuple[Path, Path]] = []
    done: list[tuple[Path, Path]] = []
    try:
        yield scratch / name, moves
        is_needed = True  # from here on it holds finished work, and may hold the earlier files
        try:
            for source, target in moves:
                _move(source, target)
                done.append((source, target))
        except BaseException as error:
            for source, target in reversed(done):
                _move(target, source)
            if not isinstance(error, OSError):
                is_needed = False
                raise
            kept = _kept_beside(scratch / name, final)
            is_needed = kept is None
            raise OptsegError(
                f"{final} could not be written ({error.strerror or 'it is in use'}). If one of its "
                f"files is open in another program, close it. The finished result is kept in "
                f"{kept or scratch / name}."
            ) from error
        is_needed = False
    finally:
        if not is_needed:
            shutil.rmtree(scratch, ignore_errors=True)


def _move(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    patiently(lambda: source.replace(target))


def _kept_beside(work: Path, final: Path) -> Path | None:
    """A copy, since a file that another program holds can still be read."""
    stem, suffix = (final.stem, final.suffix) if work.is_file() else (final.name, "")
    names = (final.parent / f"{stem}-{number}{suffix}" for number in count(2))
    kept = next(path for path in names if not path.exists())
    with suppress(OSError):
        return Path(shutil.copyfile(work, kept) if work.is_file() else shutil.copytree(work, kept))
    return None
