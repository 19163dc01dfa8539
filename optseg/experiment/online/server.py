"""The study's web addresses. The server has no others."""

import asyncio
import gzip
import hashlib
import json
import re
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from fastapi import FastAPI, HTTPException, Request, Response
from fastapi.responses import FileResponse, JSONResponse

from optseg.core.errors import OptsegError
from optseg.experiment.online.admission import Admission
from optseg.experiment.online.request_limits import (
    Arrival,
    Departure,
    Rate,
    RateLimiter,
    TrialBatch,
    read_body,
    read_token,
)
from optseg.experiment.online.script import PLAYER_FOLDER, index_page, public_screens
from optseg.experiment.online.sessions import OnlineParticipant, Sessions, VisitorRefused
from optseg.experiment.online.trial_records import InvalidRecord, MissingTrials
from optseg.experiment.storage.locks import StudyBusy

NEWCOMER_RATE = Rate(per_second=50, at_once=2000)  # of all newcomers together
TRIAL_RATE = Rate(per_second=20, at_once=200)  # of each participant
SCRIPT_RATE = Rate(per_second=0.2, at_once=20)  # of each participant
HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' blob: data:; base-uri 'none'; "
    "form-action 'none'; frame-ancestors 'none'",
    # With these two, browsers give the page their finest clock.
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Embedder-Policy": "require-corp",
    "Referrer-Policy": "no-referrer",  # the link holds an id
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}
# These are not taken from `mimetypes`, which on Windows may call a script plain text.
MEDIA_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript"}


def study_application(admission: Admission, warn: Callable[[str], None]) -> FastAPI:
    """Return the web application that serves a study. `warn` is told of any problem."""
    app = FastAPI(openapi_url=None)
    first_screens = public_screens(admission.sessions.study, admission.sessions.mode)
    version = hashlib.sha256(json.dumps(first_screens).encode()).hexdigest()[:16]
    _add_participant_routes(app, admission, version)
    _add_file_routes(app, admission.sessions, first_screens | {"version": version})
    _add_error_handlers(app, warn)
    return app


async def _run_in(pool: ThreadPoolExecutor, function: Callable[..., Any], *arguments: Any) -> Any:
    """Call a function in one of the pool's threads, and wait for what it returns."""
    return await asyncio.get_running_loop().run_in_executor(pool, function, *arguments)


def _add_participant_routes(app: FastAPI, admission: Admission, version: str) -> None:
    """Add the addresses at which a browser enters, joins, sends trials, finishes and leaves.

    `version` is a hash of the first screens, which include the consent form.
    """
    sessions = admission.sessions
    newcomer_limiter = RateLimiter(NEWCOMER_RATE)
    limiters: dict[tuple[str, Rate], RateLimiter] = {}  # by rater and kind of request
    storing_pool = ThreadPoolExecutor(8)
    admission_pool = ThreadPoolExecutor(1)  # it may have to wait for the study's lock
    script_pool = ThreadPoolExecutor(1)
    script_lock = asyncio.Lock()

    def authenticate(request: Request, rate: Rate) -> OnlineParticipant:
        """Return the participant who sent a request. Refuse a stranger, or too many requests."""
        token = read_token(request)
        person = sessions.person(token)
        if person is None:
            newcomer_limiter.count_request()
            admission.refuse_withdrawn(token)
            raise HTTPException(401, "The token is unknown.")
        limiters.setdefault((person.visit.rater, rate), RateLimiter(rate)).count_request()
        return person

    async def script_response(request: Request) -> Response:
        """Answer with the sender's script, which is compressed if their browser takes gzip."""
        person = authenticate(request, SCRIPT_RATE)
        # Scripts are built one by one, and for half of the time at most, so that a rush of
        # newcomers cannot hold up the trials of those who are at work.
        async with script_lock:
            start = time.perf_counter()
            content = await _run_in(script_pool, sessions.script_json, person)
            await asyncio.sleep(time.perf_counter() - start)
        headers = {}
        if "gzip" in request.headers.get("accept-encoding", ""):
            content = await _run_in(storing_pool, gzip.compress, content, 3)
            headers["Content-Encoding"] = "gzip"
        return Response(content, 200, headers, "application/json")

    @app.post("/api/trials")
    async def store_trials(request: Request) -> Response:
        """Store the trials that a participant sends, and answer with how many are on the drive."""
        person = authenticate(request, TRIAL_RATE)
        batch = await read_body(request, TrialBatch)
        was_complete = person.is_complete
        n_stored = await _run_in(storing_pool, sessions.store, person, batch.records, batch.sent)
        if person.is_complete and not was_complete:
            await _run_in(admission_pool, admission.update_records)
        return JSONResponse({"done": n_stored})

    @app.post("/api/enter")
    async def enter(request: Request) -> Response:
        """Send a returning participant their script, and a newcomer null if they could join."""
        token = read_token(request)
        person = sessions.person(token)
        if person is not None:
            arrival = await read_body(request, Arrival)
            admission.remember_id(person, arrival.id)
            return await script_response(request)
        newcomer_limiter.count_request()
        arrival = await read_body(request, Arrival)
        await _run_in(admission_pool, admission.check_can_join, token, arrival.id)
        return JSONResponse(None)

    @app.post("/api/join")
    async def join(request: Request) -> Response:
        """Give someone who has consented a participant number, and send them their script."""
        token = read_token(request)
        newcomer_limiter.count_request()
        arrival = await read_body(request, Arrival)
        # Their page is older than a restart, so they agreed to another form, or to a pilot.
        if arrival.front not in (None, version) and sessions.person(token) is None:
            raise VisitorRefused("problem")
        await _run_in(admission_pool, admission.join, token, arrival.id)
        return await script_response(request)

    @app.post("/api/finish")
    async def finish(request: Request) -> Response:
        """Send the completion code and link to a participant whose trials have all arrived."""
        person = authenticate(request, TRIAL_RATE)
        arrival = await read_body(request, Arrival)
        admission.remember_id(person, arrival.id)
        return JSONResponse(await _run_in(admission_pool, admission.finish, person))

    @app.post("/api/leave")
    async def leave(request: Request) -> Response:
        """Send the code and link for someone who declined, or who is not eligible."""
        newcomer_limiter.count_request()
        departure = await read_body(request, Departure)
        reply = await _run_in(admission_pool, admission.leave, departure.id, departure.ending)
        return JSONResponse(reply)


def _add_file_routes(app: FastAPI, sessions: Sessions, first_screens: dict[str, Any]) -> None:
    """Add the addresses that need no token: the first screens, the pictures and the player."""
    player_files = {
        path.name: path for path in PLAYER_FOLDER.iterdir() if path.suffix in MEDIA_TYPES
    }
    picture_names = set(sessions.pictures.values())
    headers = _page_headers(sessions.study.settings.online.completion_link)
    first_screens_json = json.dumps(first_screens)
    page = index_page(first_screens["texts"])

    @app.get("/api/front")
    async def send_first_screens() -> Response:
        """Send what anyone may see before they join, such as the consent form, as JSON."""
        return Response(first_screens_json, 200, HEADERS, "application/json")

    @app.get("/pictures/{name}")
    async def send_picture(name: str) -> Response:
        """Send the copy of one of the study's pictures, which the browser may keep for a day."""
        if name not in picture_names:
            raise HTTPException(404)
        return FileResponse(
            sessions.picture_folder / name, 200, {"Cache-Control": "max-age=86400, immutable"}
        )

    @app.get("/")
    @app.get("/index.html")
    async def send_index_page() -> Response:
        """Send the page that starts the player."""
        return Response(page, 200, headers, MEDIA_TYPES[".html"])

    @app.get("/{name}")
    async def send_player_file(name: str) -> Response:
        """Send one of the player's scripts or style sheets."""
        if name not in player_files:
            raise HTTPException(404)
        path = player_files[name]
        return FileResponse(path, 200, headers, MEDIA_TYPES[path.suffix])


def _page_headers(completion_link: str | None) -> dict[str, str]:
    """Return the page's headers, which let it claim SONA's credit at the completion link."""
    origin = re.match(r"https?://[A-Za-z0-9.:-]+(?=/)", completion_link or "")
    if origin is None:
        return HEADERS
    policy = f"{HEADERS['Content-Security-Policy']}; connect-src 'self' {origin[0]}"
    return HEADERS | {"Content-Security-Policy": policy}


def _add_error_handlers(app: FastAPI, warn: Callable[[str], None]) -> None:
    """Turn each of optseg's errors into the status and JSON that the player expects for it."""

    @app.exception_handler(VisitorRefused)
    async def on_refusal(request: Request, error: VisitorRefused) -> Response:
        """Tell a visitor who is turned away which text explains why."""
        return JSONResponse({"refused": str(error)}, 403)

    @app.exception_handler(InvalidRecord)
    async def on_invalid_record(request: Request, error: InvalidRecord) -> Response:
        """Tell the browser why its record does not fit the design."""
        return JSONResponse({"detail": str(error)}, 422)

    @app.exception_handler(MissingTrials)
    async def on_missing_trials(request: Request, error: MissingTrials) -> Response:
        """Warn the researcher of a gap in the trials, and tell the browser how many are stored."""
        warn(
            "A browser has sent trials that this folder lacks. If this is an older copy of the "
            "study, serve the newest one instead, or collect that one later."
        )
        return JSONResponse({"detail": str(error), "done": error.n_stored}, 422)

    @app.exception_handler(StudyBusy)
    async def on_locked_study(request: Request, error: StudyBusy) -> Response:
        """Tell the browser to try again, since another program holds the study's lock."""
        return JSONResponse({"detail": "The study is being changed. Try again."}, 503)

    @app.exception_handler(OptsegError)
    @app.exception_handler(OSError)
    async def on_failure_to_save(request: Request, error: Exception) -> Response:
        """Warn the researcher that answers cannot be saved, and tell the browser to try again."""
        warn(f"Answers cannot be saved, and wait in the browsers: {error.__cause__ or error}")
        return JSONResponse({"detail": "It could not be saved. Try again."}, 503)
