"""The app's server. All of it lies under a secret path, which no other user or page can guess.

A cookie would not do, since a browser sends it to every port of this machine.
"""

import secrets
import threading
import webbrowser
from contextlib import suppress
from pathlib import Path

import uvicorn
from fastapi import FastAPI, Response
from fastapi.responses import PlainTextResponse, RedirectResponse
from nicegui import app, ui

from optseg.app import downloads, project, uploads
from optseg.app.builder import page as builder
from optseg.app.jobs import jobs
from optseg.app.pages import form, home, result, study
from optseg.app.spec import AppSpec
from optseg.core.progress import say
from optseg.files.bounds import keep_within
from optseg.files.network import EVENT_LOOP, listening_socket

PAGES = {"/": home, "/lists": builder, "/new": form, "/result": result, "/study": study}
ICON = (
    '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 8 8" fill="#0072b2">'
    '<path d="M0 4h2v4H0zM3 1h2v7H3zM6 4h2v4H6z"/></svg>'
)


def serve(folder: Path, port: int, opens_browser: bool) -> None:
    with listening_socket("127.0.0.1", port) as listener:
        folder.mkdir(parents=True, exist_ok=True)
        project.open_project(folder)
        keep_within(folder)
        token, tickets = secrets.token_urlsafe(24), [secrets.token_urlsafe(24)]
        outer = _application(token, tickets)
        origin = f"http://127.0.0.1:{listener.getsockname()[1]}"
        jobs.warm_up()
        say(f"optseg is at {origin}/{token}/\nLeave this window open. Ctrl+C stops it.")
        if opens_browser:  # other users can read a browser's command line, so this link works once
            link = f"{origin}/open/{tickets[0]}"
            threading.Thread(target=webbrowser.open, args=[link], daemon=True).start()
        config = uvicorn.Config(
            outer, loop=EVENT_LOOP, log_level="error", access_log=False, timeout_graceful_shutdown=2
        )
        try:
            with suppress(KeyboardInterrupt):
                uvicorn.Server(config).run([listener])
        finally:
            jobs.close()


def _application(token: str, tickets: list[str]) -> FastAPI:
    for path, module in PAGES.items():
        ui.page(path, response_timeout=30)(module.page)
    app.include_router(downloads.router)
    app.include_router(uploads.router)
    outer = FastAPI(openapi_url=None)
    ui.run_with(
        outer,
        mount_path=f"/{token}",
        title=f"{project.root().name} · optseg",
        favicon=ICON,
        language="en-US",
        reconnect_timeout=30,
        show_welcome_message=False,
    )

    @outer.get("/{path:path}")
    def refuse(path: str) -> Response:
        if path == token or (tickets and path == f"open/{tickets[0]}" and tickets.pop()):
            return RedirectResponse(f"/{token}/")
        return PlainTextResponse("Open the whole address that optseg printed when it started.", 403)

    return outer


def open_app(spec: AppSpec) -> str:
    """Serve the app until it is stopped, and return a last message for the terminal."""
    serve(spec.folder or Path(), spec.port or 0, not spec.no_browser)
    return f"The app has stopped. Your work is in {spec.folder or Path.cwd()}."
