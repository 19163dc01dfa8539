"""The project's files, as a browser gets them. None of them can run a script of its own."""

import io
from pathlib import Path
from typing import Any

from fastapi import APIRouter, HTTPException, Response
from fastapi.responses import FileResponse

from optseg.app import project
from optseg.core.errors import OptsegError
from optseg.experiment.online.script import PLAYER
from optseg.experiment.online.server import TYPES
from optseg.experiment.timeline import PAPER
from optseg.files.pictures.read import colour_of, read_picture
from optseg.files.report.page import POLICY

router = APIRouter()
# By the page that shows it: a screen of a study for player/preview.js, and its pictures' files.
previews: dict[str, tuple[dict[str, Any], list[Path]]] = {}


def _file(name: str) -> Path:
    try:
        if (path := project.path_of(name)).is_file():
            return path
    except OptsegError:
        pass
    raise HTTPException(404)


def _picture(path: Path, size: int) -> Response:
    try:
        picture = read_picture(path, colour_of(PAPER)).convert("RGB")
    except OptsegError:
        raise HTTPException(404) from None
    picture.thumbnail((size, size))
    picture.save(content := io.BytesIO(), "JPEG", quality=88)
    return Response(content.getvalue(), media_type="image/jpeg")


@router.get("/file")
def file(name: str) -> Response:
    path = _file(name)
    headers = {"Content-Security-Policy": f"{POLICY}; sandbox allow-scripts allow-modals"}
    headers |= {"X-Content-Type-Options": "nosniff", "Cache-Control": "no-cache"}
    if path.suffix == ".html":
        return FileResponse(path, 200, headers, "text/html")
    return FileResponse(path, 200, headers, "application/octet-stream", filename=path.name)


@router.get("/thumbnail")
def thumbnail(name: str) -> Response:
    return _picture(_file(name), 160)


@router.get("/preview/{key}/pictures/{place}")
def previewed_picture(key: str, place: int) -> Response:
    if key not in previews or place not in range(len(previews[key][1])):
        raise HTTPException(404)
    return _picture(previews[key][1][place], 900)


@router.get("/preview/{key}/{name}")
def preview(key: str, name: str) -> Any:
    if name == "screen.json" and key in previews:
        return previews[key][0]
    if name == "index.html":
        page = (PLAYER / name).read_text("utf-8").replace("server.js", "preview.js")
        return Response(page, media_type="text/html")
    if name not in (path.name for path in PLAYER.iterdir() if path.suffix in TYPES):
        raise HTTPException(404)
    return FileResponse(PLAYER / name, media_type=TYPES[Path(name).suffix])
