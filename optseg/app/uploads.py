"""Files that the user drops in. They are copied to the project's folder `files`.

The files of one drop are a "batch", to which widgets/drop.js gives a random number.
"""

import filecmp
import os
from pathlib import Path, PurePosixPath

from fastapi import APIRouter, HTTPException, Request

from optseg.app import project
from optseg.core.errors import OptsegError
from optseg.experiment.storage.locks import ONLINE
from optseg.files.disk import delete_folder, discard_folder, move
from optseg.files.listings import paths_in

MAX_BYTES = 8_000_000_000  # a file of vectors may be this large
router = APIRouter()


def _staging_folder(batch: int) -> Path:
    """Return the hidden folder in which a batch's files wait until all have arrived."""
    return project.path_of(f"files/.drop-{batch}")


@router.put("/drop/{batch}")
async def receive_file(batch: int, name: str, request: Request) -> None:
    """Write a request's body to the batch's staging folder, under the relative path `name`.

    A file that is too large, or cannot be written, discards the whole batch.
    """
    staging = _staging_folder(batch)
    path = Path(os.path.normpath(staging / name))
    if staging not in path.parents or "\0" in name:
        raise HTTPException(400, "That is not a valid name for a file.")
    if int(request.headers.get("content-length", MAX_BYTES + 1)) > MAX_BYTES:
        discard_folder(staging)
        raise HTTPException(413, f"A file may have at most {MAX_BYTES // 10**9} GB.")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("wb") as file:
            async for chunk in request.stream():
                file.write(chunk)
    except OSError as error:
        discard_folder(staging)
        raise HTTPException(507, f"{name} could not be copied ({error.strerror}).") from error


def finish_upload(batch: int, keeps_ids: bool = True) -> str:
    """Move a batch of dropped files into `files`, and return its name in the project.

    Several files become a folder. Nothing is replaced, and a file that is already there is not
    copied again. Without `keeps_ids`, any study in the batch loses its participants' ids: one that
    is dropped only to be collected must not bring them along.
    """
    staging = _staging_folder(batch)
    if not staging.is_dir():
        raise OptsegError("No file arrived.")
    if not keeps_ids:
        _delete_participant_ids(staging)
    dropped = paths_in(staging)
    if len(dropped) == 1:
        source = dropped[0]
        name = f"files/{source.name}"
    else:
        source = staging
        name = "files/dropped"
    existing = project.path_of(name)
    is_copy = source.is_file() and existing.is_file() and filecmp.cmp(source, existing, False)
    if not is_copy:
        ending = _file_ending(name) if source.is_file() else ""
        name = project.free_name(name.removesuffix(ending), ending)
        move(source, project.path_of(name))
    discard_folder(staging)
    return name


def _file_ending(name: str) -> str:
    """Return a file's last suffix, or for a compressed file its last two, such as ".csv.gz"."""
    n_suffixes = 2 if name.endswith(".gz") else 1
    return "".join(PurePosixPath(name).suffixes[-n_suffixes:])


def _delete_participant_ids(folder: Path) -> None:
    """Delete the folder with online participants' ids from every study within `folder`."""
    for settings_file in list(folder.rglob("study.toml")):
        ids_folder = settings_file.with_name(ONLINE)
        if not ids_folder.is_dir():
            continue
        try:
            delete_folder(ids_folder)
        except OSError as error:
            raise OptsegError(
                f"Another program is using {ids_folder}, which holds participants' ids. Delete "
                "that folder, and drop the study again."
            ) from error
