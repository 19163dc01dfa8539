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
from optseg.core.option_names import option
from optseg.files import manifest, upgrade
from optseg.files.disk import delete_file, sha256_of
from optseg.files.listings import paths_in
from optseg.files.staging import Move, staging_area, undo_interrupted_moves
from optseg.files.windows.names import why_windows_refuses

IS_WINDOWS = sys.platform == "win32"


def check_folder_free(folder: PathLike, overwrite: bool) -> Path:
    """Return the path of a folder that a result may be saved in, or refuse it.

    It must be new or empty, unless `overwrite` is true. Call this before long work too, so that a
    taken name is refused at once.
    """
    path = Path(folder).expanduser()
    _refuse_name_on_windows(path)
    nearest_existing = next((place for place in (path, *path.parents) if place.exists()), None)
    if nearest_existing is not None and not nearest_existing.is_dir():
        raise OptsegError(
            f"{nearest_existing} is a file, and a folder is needed. Choose another name."
        )
    undo_interrupted_moves(path)
    if path.exists() and paths_in(path) and not overwrite:
        raise OptsegError(
            f"{path} is not empty. Choose another name, or add {option('overwrite', True)}."
        )
    return path


def check_file_free(file: PathLike, overwrite: bool, inputs: Iterable[Path] = ()) -> Path:
    """Return the path of a file that may be written, or refuse it.

    It must be new, unless `overwrite` is true. A folder, or one of `inputs`, is always refused.
    """
    path = Path(file).expanduser()
    _refuse_name_on_windows(path)
    if _files_among([path], inputs):
        raise _replaces_input_error(path)
    if path.is_dir() or (path.exists() and not overwrite):
        raise OptsegError(
            f"{path} exists already. Choose another name, or add {option('overwrite', True)}."
        )
    return path


def _refuse_name_on_windows(path: Path) -> None:
    """On Windows, refuse a path with a part that cannot be a name there."""
    if not IS_WINDOWS:
        return
    for name in path.relative_to(path.anchor).parts:
        if name != ".." and (reason := why_windows_refuses(name)):
            raise OptsegError(
                f'"{name}" cannot be a name on Windows, which {reason}. Choose another name.'
            )


def portable_path(folder: Path, target: PathLike) -> str:
    """Return the path from a folder to a target, with forward slashes. On another drive it is full.

    A relative path survives moving the whole project, and names nobody's home folder.
    """
    start = folder.expanduser().resolve()
    end = Path(target).expanduser().resolve()
    if end.drive != start.drive:
        return end.as_posix()
    return Path(os.path.relpath(end, start)).as_posix()


@contextmanager
def result_file(path: Path) -> Iterator[Path]:
    """Yield a temporary path to write, whose file then takes the place of `path`.

    If another program holds `path`, the file is kept under a free name, and an error says which.
    """
    with staging_area(path.parent, path, path.name) as (new_file, moves):
        yield new_file
        moves.append((new_file, path))


@contextmanager
def result_folder(
    folder: PathLike,
    overwrite: bool,
    kind: str,
    inputs: Iterable[Path] = (),
    details: dict[str, Any] | None = None,
) -> Iterator[Path]:
    """Yield an empty folder to fill, whose files then appear in `folder` together.

    They get a manifest with `kind` and `details`. Overwriting replaces the files of the same names,
    and removes those that the earlier manifest lists and nobody has changed. It touches none of
    `inputs`, the files that this run read.
    """
    path = check_folder_free(folder, overwrite).resolve()
    earlier_kind = manifest.folder_kind(path)
    if earlier_kind not in (None, kind):
        raise OptsegError(
            f"{folder} holds another kind of result ({earlier_kind}), which overwriting would "
            "damage. Choose another folder."
        )
    stage_parent = path if path.exists() else path.parent
    with staging_area(stage_parent, path, "new") as (new_folder, moves):
        new_folder.mkdir()
        yield new_folder
        inputs = list(inputs)
        delete_file(new_folder / manifest.MANIFEST_FILE)
        new_files = (file for file in paths_in(new_folder, "**/*") if file.is_file())
        hashes = manifest.file_hashes(new_folder, new_files)
        listed_hashes = _hashes_to_list(path, hashes, inputs)
        manifest.write_manifest(new_folder, manifest.Manifest(kind, listed_hashes, details or {}))
        if not path.exists():
            moves.append((new_folder, path))
            return
        outdated, left_behind = _leftover_files(path, set(hashes))
        moves += _overwriting_moves(new_folder, Path(folder), hashes, outdated, inputs)
    if left_behind:
        warnings.warn(
            f"{folder} still holds {listing(left_behind)}, which are no part of this result. They "
            "may be your own work, so they were not deleted.",
            stacklevel=4,
        )


def _hashes_to_list(folder: Path, hashes: dict[str, str], inputs: list[Path]) -> dict[str, str]:
    """Return those hashes of a new result's files that belong in the manifest of `folder`.

    An input that lies where its copy would go is still the user's own file, and is left out. So
    are hidden files, which a copy of the folder may lack.
    """
    unlisted_names = hashes.keys() - manifest.listed_files(folder)
    user_files = _files_among([folder / name for name in unlisted_names], inputs)
    return {
        name: digest
        for name, digest in hashes.items()
        if folder / name not in user_files and not name.startswith(".")
    }


def _leftover_files(folder: Path, new_names: set[str]) -> tuple[list[str], list[str]]:
    """Return an earlier result's files that this run does not write: to remove, and to keep.

    Only a file that has not changed since the manifest listed it is to be removed.
    """
    earlier = manifest.read_manifest(folder)
    if earlier is None:
        return [], sorted(upgrade.optional_result_files(folder) - new_names)
    unchanged = []
    changed = []
    for name in sorted(earlier.files.keys() - new_names):
        path = folder / name
        if not (path.is_file() and path.resolve().is_relative_to(folder)):
            continue
        if sha256_of(path) == earlier.files[name]:
            unchanged.append(name)
        else:
            changed.append(name)
    return unchanged, changed


def _overwriting_moves(
    new_folder: Path, folder: Path, hashes: dict[str, str], outdated: list[str], inputs: list[Path]
) -> list[Move]:
    """Return the moves that put the files of `new_folder` into an existing `folder`.

    `hashes` has the new files by name. The files that they replace, and the `outdated` ones, move
    out of the way first. Any of `inputs` stays in place, and is refused if the new file differs.
    """
    target = folder.expanduser().resolve()
    # The manifest leaves first and arrives last, so a folder that has one is whole.
    new_names = [*hashes, manifest.MANIFEST_FILE]
    for name in new_names:
        if (target / name).is_dir():
            raise OptsegError(f"{target / name} is a folder, and the result needs that name.")
    replaced = [name for name in new_names if (target / name).is_file()]
    protected = _files_among([target / name for name in replaced + outdated], inputs)
    for name in replaced:
        if target / name in protected and sha256_of(target / name) != hashes.get(name):
            raise _replaces_input_error(folder / name)
    old_folder = new_folder.with_name("old")
    moves_out = [
        (target / name, old_folder / name)
        for name in [*reversed(replaced), *outdated]
        if target / name not in protected
    ]
    moves_in = [
        (new_folder / name, target / name) for name in new_names if target / name not in protected
    ]
    return moves_out + moves_in


def _files_among(files: list[Path], inputs: Iterable[Path]) -> set[Path]:
    """Return the `files` that exist, and are the same file on the disk as one of `inputs`."""
    input_identities = {_file_identity(path) for path in inputs if path.exists()}
    return {file for file in files if file.exists() and _file_identity(file) in input_identities}


def _file_identity(path: Path) -> object:
    """Return a value that is equal for all of a file's names, which links and letter case give."""
    status = path.stat()
    return (status.st_dev, status.st_ino) if status.st_ino else path.resolve()


def _replaces_input_error(path: Path) -> OptsegError:
    """Return the error for a result that would replace one of its own inputs."""
    return OptsegError(
        f"{path} is one of this run's inputs, and the result would replace it. Nothing was "
        "changed. Choose another name."
    )
