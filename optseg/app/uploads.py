"""Files that the user drops in. They are copied to the project's folder `files`."""

import filecmp
import os
from pathlib import Path, PurePosixPath

from fastapi import APIRouter, HTTPException, Request

from optseg.app import project
from optseg.core.errors import OptsegError
from optseg.experiment.locks import ONLINE
from optseg.files.disk import delete_folder, discard_folder, move
from optseg.files.listings import paths_in

MOST_BYTES = 8_000_000_000  # a file of vectors may be this large
router = APIRouter()


def _waiting(batch: int) -> Path:
    return project.path_of(f"files/.drop-{batch}")


@router.put("/drop/{batch}")
async def receive(batch: int, name: str, request: Request) -> None:
    path = Path(os.path.normpath((home := _waiting(batch)) / name))
    if home not in path.parents or "\0" in name:
        raise HTTPException(400, "That is no name for a file.")
    if int(request.headers.get("content-length", MOST_BYTES + 1)) > MOST_BYTES:
        discard_folder(home)
        raise HTTPException(413, f"A file may have {MOST_BYTES // 10**9} GB.")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("wb") as file:
            async for chunk in request.stream():
                file.write(chunk)
    except OSError as error:
        discard_folder(home)
        raise HTTPException(507, f"{name} could not be copied ({error.strerror}).") from error


def settle(batch: int, keeps_ids: bool = True) -> str:
    """Return the name that the file has now. Several files become a folder. Nothing is replaced.

    A study that is dropped only to be collected must not bring its participants' ids along.
    """
    home = _waiting(batch)
    if not home.is_dir():
        raise OptsegError("No file arrived.")
    if not keeps_ids:
        _delete_ids(home)
    dropped = paths_in(home)
    source = dropped[0] if len(dropped) == 1 else home
    wanted = PurePosixPath("files", source.name if source != home else "dropped")
    earlier = project.path_of(name := str(wanted))
    if not (source.is_file() and earlier.is_file() and filecmp.cmp(source, earlier, False)):
        ending = "".join(wanted.suffixes[-1 - name.endswith(".gz") :]) * source.is_file()
        name = project.free_name(name.removesuffix(ending), ending)
        move(source, project.path_of(name))
    discard_folder(home)
    return name


def _delete_ids(home: Path) -> None:
    for settings in list(home.rglob("study.toml")):
        if (ids := settings.with_name(ONLINE)).is_dir():
            try:
                delete_folder(ids)
            except OSError as error:
                raise OptsegError(
                    f"Another program is using {ids}, which holds participants' ids. Delete that "
                    "folder, and drop the study again."
                ) from error
