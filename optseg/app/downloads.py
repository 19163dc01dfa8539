"""The project's files, as a browser gets them. None of them can run a script that it holds."""

import io
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from fastapi import APIRouter, HTTPException, Response
from fastapi.responses import FileResponse

from optseg.app import project
from optseg.core.errors import OptsegError
from optseg.experiment.online.script import PLAYER_FOLDER
from optseg.experiment.online.server import MEDIA_TYPES
from optseg.experiment.timeline import BACKGROUND_COLOUR
from optseg.files.pictures.read import parse_background_colour, read_picture
from optseg.files.report.page import CONTENT_SECURITY_POLICY

THUMBNAIL_PIXELS = 160
PREVIEW_PICTURE_PIXELS = 900


@dataclass(frozen=True)
class ScreenPreview:
    """One screen of a study, as the editor shows it."""

    content: dict[str, Any]  # the JSON that player/preview.js draws
    pictures: list[Path]  # the study's pictures, which a screen names by their position


router = APIRouter()
previews: dict[str, ScreenPreview] = {}  # by the key of the page that shows it


def _existing_file(name: str) -> Path:
    """Return the path of a file in the project, and answer 404 for any other name."""
    try:
        path = project.path_of(name)
    except OptsegError:
        raise HTTPException(404) from None
    if not path.is_file():
        raise HTTPException(404)
    return path


def _jpeg_response(path: Path, max_pixels: int) -> Response:
    """Return a picture as a JPEG with no side over `max_pixels`, or answer 404 if it is none."""
    try:
        picture = read_picture(path, parse_background_colour(BACKGROUND_COLOUR)).convert("RGB")
    except OptsegError:
        raise HTTPException(404) from None
    picture.thumbnail((max_pixels, max_pixels))
    content = io.BytesIO()
    picture.save(content, "JPEG", quality=88)
    return Response(content.getvalue(), media_type="image/jpeg")


@router.get("/file")
def serve_file(name: str) -> Response:
    """Send a file of the project: an HTML page to show in a sandbox, and any other to download."""
    path = _existing_file(name)
    headers = {
        "Content-Security-Policy": f"{CONTENT_SECURITY_POLICY}; sandbox allow-scripts allow-modals",
        "X-Content-Type-Options": "nosniff",
        "Cache-Control": "no-cache",
    }
    if path.suffix == ".html":
        return FileResponse(path, 200, headers, "text/html")
    return FileResponse(path, 200, headers, "application/octet-stream", filename=path.name)


@router.get("/thumbnail")
def serve_thumbnail(name: str) -> Response:
    """Send a small JPEG copy of a picture in the project."""
    return _jpeg_response(_existing_file(name), THUMBNAIL_PIXELS)


@router.get("/preview/{key}/pictures/{position}")
def serve_preview_picture(key: str, position: int) -> Response:
    """Send one of the pictures of a study that is being previewed, by its position."""
    if key not in previews or position not in range(len(previews[key].pictures)):
        raise HTTPException(404)
    return _jpeg_response(previews[key].pictures[position], PREVIEW_PICTURE_PIXELS)


@router.get("/preview/{key}/{name}")
def serve_preview_file(key: str, name: str) -> Any:
    """Send a part of a screen's preview: the screen as JSON, the page, or a file of the player."""
    if name == "screen.json" and key in previews:
        return previews[key].content
    if name == "index.html":
        page = (PLAYER_FOLDER / name).read_text("utf-8").replace("server.js", "preview.js")
        return Response(page, media_type="text/html")
    if name not in (path.name for path in PLAYER_FOLDER.iterdir() if path.suffix in MEDIA_TYPES):
        raise HTTPException(404)
    return FileResponse(PLAYER_FOLDER / name, media_type=MEDIA_TYPES[Path(name).suffix])
