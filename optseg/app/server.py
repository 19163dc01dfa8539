"""The app's server. All of it lies under a secret path, which no other user or page can guess.

A cookie would not do, since a browser sends it to every port of this machine.
"""

import secrets
import threading
import webbrowser
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import uvicorn
from fastapi import FastAPI, Response
from fastapi.responses import PlainTextResponse, RedirectResponse
from nicegui import app, ui

from optseg.app import downloads, project, uploads
from optseg.app.builder.page import show_builder_page
from optseg.app.jobs import jobs
from optseg.app.pages.form import show_form_page
from optseg.app.pages.home import show_home_page
from optseg.app.pages.result import show_result_page
from optseg.app.pages.study import show_study_page
from optseg.app.spec import AppSpec
from optseg.core.progress import announce
from optseg.files.allowed_paths import restrict_reading_to
from optseg.files.network import EVENT_LOOP, listening_socket

# A page's parameters come from the query of its address.
PAGES: dict[str, Callable[..., Any]] = {
    "/": show_home_page,
    "/lists": show_builder_page,
    "/new": show_form_page,
    "/result": show_result_page,
    "/study": show_study_page,
}
ICON = (
    '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 8 8" fill="#0072b2">'
    '<path d="M0 4h2v4H0zM3 1h2v7H3zM6 4h2v4H6z"/></svg>'
)


def open_app(spec: AppSpec) -> str:
    """Serve the app until it is stopped, and return a last message for the terminal."""
    _serve(spec.folder or Path(), spec.port or 0, opens_browser=not spec.no_browser)
    return f"The app has stopped. Your work is in {spec.folder or Path.cwd()}."


def _serve(folder: Path, port: int, opens_browser: bool) -> None:
    """Serve a project to this machine until Ctrl+C, and then stop its jobs. Port 0 is any port."""
    with listening_socket("127.0.0.1", port) as listener:
        folder.mkdir(parents=True, exist_ok=True)
        project.open_project(folder)
        restrict_reading_to(folder)
        token = secrets.token_urlsafe(24)
        # Other users can read a browser's command line, so the link that it gets works only once.
        one_time_path = f"open/{secrets.token_urlsafe(24)}"
        application = _build_application(token, one_time_path)
        origin = f"http://127.0.0.1:{listener.getsockname()[1]}"
        jobs.warm_up()
        announce(f"optseg is at {origin}/{token}/\nLeave this window open. Ctrl+C stops it.")
        if opens_browser:
            link = f"{origin}/{one_time_path}"
            threading.Thread(target=webbrowser.open, args=[link], daemon=True).start()
        config = uvicorn.Config(
            application,
            loop=EVENT_LOOP,
            log_level="error",
            access_log=False,
            timeout_graceful_shutdown=2,
        )
        try:
            with suppress(KeyboardInterrupt):
                uvicorn.Server(config).run([listener])
        finally:
            jobs.close()


def _build_application(token: str, one_time_path: str) -> FastAPI:
    """Return the web application, which has the app under /`token`/ and refuses other paths.

    The first request for `one_time_path` is sent on to the app.
    """
    for path, show_page in PAGES.items():
        ui.page(path, response_timeout=30)(show_page)
    app.include_router(downloads.router)
    app.include_router(uploads.router)
    application = FastAPI(openapi_url=None)
    ui.run_with(
        application,
        mount_path=f"/{token}",
        title=f"{project.root().name} · optseg",
        favicon=ICON,
        language="en-US",
        reconnect_timeout=30,
        show_welcome_message=False,
    )
    unused_paths = {one_time_path}

    @application.get("/{path:path}")
    def redirect_or_refuse(path: str) -> Response:
        """Send the bare token, or the one-time path's first use, to the app. Refuse all else."""
        if path != token:
            try:
                unused_paths.remove(path)
            except KeyError:
                message = "Open the whole address that optseg printed when it started."
                return PlainTextResponse(message, 403)
        return RedirectResponse(f"/{token}/")

    return application
