"""Build a result in a hidden folder, and then move all of its files into place, or none."""

import json
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

from filelock import FileLock

from optseg.core.errors import OptsegError
from optseg.files.disk import delete_file, discard_folder, move, write_durably

Move = tuple[Path, Path]  # the source and the target
_PREFIX, _PLAN, _LOCK = ".optseg-new-", "moves.json", "moves.lock"


@contextmanager
def staged(parent: Path, final: Path, name: str) -> Iterator[tuple[Path, list[Move]]]:
    """Yield where to build a result, and a list to fill with the moves that put it in place.

    All the moves happen or none. On Windows, a file that is open in Excel cannot be moved.
    """
    # Not tempfile's: its folders are private, and the result would be too.
    stage = parent / f"{_PREFIX}{secrets.token_hex(4)}"
    stage.mkdir(parents=True)
    moves: list[Move] = []
    holds_only_copy = False
    try:
        yield stage / name, moves
        try:
            _move_all(stage, moves)
        except OSError as error:
            kept = _kept_beside(stage / name, final)
            holds_only_copy = kept is None
            raise OptsegError(
                f"{final} could not be written ({error.strerror or 'it is in use'}). If one of its "
                f"files is open in another program, close it. The finished result is kept in "
                f"{kept or stage / name}."
            ) from error
    finally:
        # While the plan is there, the stage may hold files of the earlier result.
        if not (holds_only_copy or (stage / _PLAN).exists()):
            discard_folder(stage)


def undo_interrupted_moves(folder: Path) -> None:
    """Put back the earlier result, if a program was killed while it replaced this folder's."""
    for plan in list(folder.glob(f"{_PREFIX}*/{_PLAN}")):
        # A program that is still moving files has the lock.
        with suppress(OSError, OptsegError):
            with FileLock(plan.with_name(_LOCK), timeout=0):
                last_source = _planned_moves(plan)[-1][0]
                if last_source.exists():  # or else the new result is whole already
                    _undo(plan)
            discard_folder(plan.parent)


def _move_all(stage: Path, moves: list[Move]) -> None:
    """Make the moves. A plan on the disk says how to undo them, however this is stopped."""
    if len(moves) == 1:  # one rename is whole by itself
        _move(*moves[0])
        return
    names = [[path.relative_to(stage.parent).as_posix() for path in pair] for pair in moves]
    plan = stage / _PLAN
    with FileLock(stage / _LOCK):
        try:
            write_durably(plan, json.dumps(names).encode())
            for source, target in moves:
                _move(source, target)
            delete_file(plan)
        finally:
            while plan.exists():
                with suppress(KeyboardInterrupt):  # an impatient user presses Ctrl+C again
                    _undo(plan)


def _planned_moves(plan: Path) -> list[Move]:
    folder = plan.parent.parent.resolve()
    moves = [(folder / source, folder / target) for source, target in json.loads(plan.read_bytes())]
    # A folder that came from someone else must not be able to move other files.
    if not all(path.parent.resolve().is_relative_to(folder) for pair in moves for path in pair):
        raise OptsegError(f"{plan} names files outside {folder}.")
    return moves


def _undo(plan: Path) -> None:
    """Reverse those moves of a plan that were made. This can be stopped and started again."""
    for source, target in reversed(_planned_moves(plan)):
        if target.exists() and not source.exists():
            _move(target, source)
    delete_file(plan)


def _move(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    move(source, target)


def _kept_beside(work: Path, final: Path) -> Path | None:
    """Copy finished work to a free name. A file that another program holds can still be read."""
    stem, suffix = (final.stem, final.suffix) if work.is_file() else (final.name, "")
    names = (final.parent / f"{stem}-{number}{suffix}" for number in count(2))
    kept = next(path for path in names if not path.exists())
    with suppress(OSError):
        return Path(shutil.copyfile(work, kept) if work.is_file() else shutil.copytree(work, kept))
    return None
