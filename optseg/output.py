"""Results are written whole or not at all, and never over earlier ones unless asked."""

import os
import secrets
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from optseg.errors import OptsegError

PathLike = str | os.PathLike[str]
# Each kind of result is known by one of its files.
_MARKS = {"recipe.toml", "balance.csv", "nonwords.csv", "power.csv", "study.toml"}
_MARKS |= {"scores.csv", "reliability.csv", "regression.csv", "true_scores.csv"}
_MARKS |= {"puns.csv", "pairs.csv", "model.npz"}


def check_free(folder: PathLike, overwrite: bool) -> Path:
    """Call this before long work too, so that a taken name is refused at once."""
    path = Path(folder).expanduser()
    blocking = next((p for p in (path, *path.parents) if p.exists()), None)
    if blocking is not None and not blocking.is_dir():
        raise OptsegError(f"{blocking} is a file, and a folder is needed. Choose another name.")
    if path.exists() and any(path.iterdir()) and not overwrite:
        raise OptsegError(f"{path} is not empty. Choose another name, or add --overwrite.")
    return path


def check_file_free(file: PathLike, overwrite: bool) -> Path:
    path = Path(file).expanduser()
    if path.is_dir() or (path.exists() and not overwrite):
        raise OptsegError(f"{path} exists already. Choose another name, or add --overwrite.")
    return path


def path_from(folder: Path, target: PathLike) -> str:
    """A relative path survives moving the whole project, and names nobody's home folder."""
    path, home = Path(target).expanduser().resolve(), folder.expanduser().resolve()
    return Path(os.path.relpath(path, home) if path.drive == home.drive else path).as_posix()


@contextmanager
def scratch_folder(parent: Path) -> Iterator[Path]:
    # Not tempfile's: its folders are private, and the result would be too.
    path = parent / f".optseg-{secrets.token_hex(4)}"
    path.mkdir(parents=True)
    try:
        yield path
    finally:
        shutil.rmtree(path, ignore_errors=True)


@contextmanager
def whole_file(path: Path) -> Iterator[Path]:
    """Yields a path to write, which takes the place of `path` once it is complete."""
    with scratch_folder(path.parent) as scratch:
        yield scratch / path.name
        (scratch / path.name).replace(path)


@contextmanager
def result_folder(folder: PathLike, overwrite: bool, owned: Sequence[str]) -> Iterator[Path]:
    """Yields an empty folder to fill, whose files then appear in `folder` together.

    Overwriting removes the files that match the patterns in `owned`, and leaves all others.
    """
    path = check_free(folder, overwrite).resolve()
    with scratch_folder(path if path.exists() else path.parent) as scratch:
        new, old = scratch / "new", scratch / "old"
        new.mkdir()
        yield new
        if not path.exists():
            new.rename(path)
            return
        marks = {name for name in _MARKS if (path / name).exists()}
        if others := sorted(name for name in marks if not (new / name).exists()):
            raise OptsegError(
                f"{folder} holds another kind of result ({others[0]}), which --overwrite would "
                "damage. Choose another folder."
            )
        owned = owned if marks else []  # without a mark, an items.csv is the user's own
        fresh = [file.relative_to(new) for file in new.rglob("*") if file.is_file()]
        stale = {file.relative_to(path) for pattern in owned for file in path.glob(pattern)}
        stale |= {name for name in fresh if (path / name).exists()}
        moves = [(path / name, old / name) for name in stale if (path / name).is_file()]
        _move_all(moves + [(new / name, path / name) for name in fresh])


def _move_all(moves: list[tuple[Path, Path]]) -> None:
    """All of them or none: on Windows, a file that is open in Excel cannot be moved."""
    done = []
    try:
        for source, target in moves:
            target.parent.mkdir(parents=True, exist_ok=True)
            source.rename(target)
            done.append((source, target))
    except BaseException:
        for source, target in reversed(done):
            target.rename(source)
        raise
