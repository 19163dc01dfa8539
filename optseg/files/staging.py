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

Move = tuple[Path, Path]  # These are the source and the target.
_STAGE_PREFIX = ".optseg-new-"
_PLAN_FILE = "moves.json"
_LOCK_FILE = "moves.lock"


@contextmanager
def staging_area(parent: Path, final: Path, name: str) -> Iterator[tuple[Path, list[Move]]]:
    """Yield a path at which to build a result, and a list to fill with the moves that install it.

    The path is `name` within a new hidden folder in `parent`. After the block, all the moves happen
    or none. On Windows, a file that is open in Excel cannot be moved. Then the result is copied
    beside `final`, where it was meant to go, and an error says so.
    """
    # tempfile's folders are private, and the result would be too.
    stage = parent / f"{_STAGE_PREFIX}{secrets.token_hex(4)}"
    stage.mkdir(parents=True)
    moves: list[Move] = []
    holds_only_copy = False
    try:
        yield stage / name, moves
        try:
            _move_all(stage, moves)
        except OSError as error:
            rescued_copy = _copy_beside(stage / name, final)
            holds_only_copy = rescued_copy is None
            raise OptsegError(
                f"{final} could not be written ({error.strerror or 'it is in use'}). If one of its "
                f"files is open in another program, close it. The finished result is kept in "
                f"{rescued_copy or stage / name}."
            ) from error
    finally:
        # While the plan is there, the stage may hold files of the earlier result.
        if not (holds_only_copy or (stage / _PLAN_FILE).exists()):
            discard_folder(stage)


def undo_interrupted_moves(folder: Path) -> None:
    """Put back the earlier result, if a program was killed while it replaced this folder's."""
    for plan in list(folder.glob(f"{_STAGE_PREFIX}*/{_PLAN_FILE}")):
        # A program that is still moving files has the lock.
        with suppress(OSError, OptsegError):
            with FileLock(plan.with_name(_LOCK_FILE), timeout=0):
                last_source = _read_plan(plan)[-1][0]
                if last_source.exists():  # Otherwise the new result is whole already.
                    _undo_plan(plan)
            discard_folder(plan.parent)


def _move_all(stage: Path, moves: list[Move]) -> None:
    """Make all the moves or none. A plan in `stage` says how to undo them, even after a kill."""
    if len(moves) == 1:  # One rename is whole by itself.
        _move_making_parents(*moves[0])
        return
    names = [[path.relative_to(stage.parent).as_posix() for path in pair] for pair in moves]
    plan = stage / _PLAN_FILE
    with FileLock(stage / _LOCK_FILE):
        try:
            write_durably(plan, json.dumps(names).encode())
            for source, target in moves:
                _move_making_parents(source, target)
            delete_file(plan)
        finally:
            while plan.exists():
                with suppress(KeyboardInterrupt):  # An impatient user presses Ctrl+C again.
                    _undo_plan(plan)


def _read_plan(plan: Path) -> list[Move]:
    """Return the moves in a plan's file. Refuse any that leave the folder around its stage."""
    folder = plan.parent.parent.resolve()
    moves = [(folder / source, folder / target) for source, target in json.loads(plan.read_bytes())]
    # A folder that came from someone else must not be able to move other files.
    if not all(path.parent.resolve().is_relative_to(folder) for pair in moves for path in pair):
        raise OptsegError(f"{plan} names files outside {folder}.")
    return moves


def _undo_plan(plan: Path) -> None:
    """Reverse the moves of a plan that were made, and delete it. This can be stopped and rerun."""
    for source, target in reversed(_read_plan(plan)):
        if target.exists() and not source.exists():
            _move_making_parents(target, source)
    delete_file(plan)


def _move_making_parents(source: Path, target: Path) -> None:
    """Move a file or a folder, after making the folders above its target."""
    target.parent.mkdir(parents=True, exist_ok=True)
    move(source, target)


def _copy_beside(work: Path, final: Path) -> Path | None:
    """Copy a finished file or folder to a free name beside `final`, such as lists-2.

    Return the copy's path, or None if that failed. A file that another program holds cannot be
    moved, but it can still be read.
    """
    is_file = work.is_file()
    stem = final.stem if is_file else final.name
    extension = final.suffix if is_file else ""
    candidates = (final.parent / f"{stem}-{number}{extension}" for number in count(2))
    copy = next(path for path in candidates if not path.exists())
    try:
        if is_file:
            shutil.copyfile(work, copy)
        else:
            shutil.copytree(work, copy)
    except OSError:
        return None
    return copy
