"""The study's web addresses, and the limits on what they take. There are no others."""

import asyncio
import gzip
import hashlib
import json
import re
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Annotated, Any, Literal, TypeVar

from fastapi import FastAPI, HTTPException, Request, Response
from fastapi.responses import FileResponse, JSONResponse
from pydantic import Field, StringConstraints, ValidationError
from starlette.requests import ClientDisconnect

from optseg.core.errors import OptsegError
from optseg.experiment.locks import Busy
from optseg.experiment.online.admission import Admission
from optseg.experiment.online.answers import Clock, Misfit, MissingTrials, Record, Strict
from optseg.experiment.online.script import PLAYER, first_page, front
from optseg.experiment.online.sessions import Person, Refused

MOST_BYTES, MOST_RECORDS, PATIENCE = 256_000, 50, 30
# Requests a second, and how many may come at once: of all newcomers, and of one participant.
NEWCOMERS, TRIALS, SCRIPTS = (50, 2000), (20, 200), (0.2, 20)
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
# Not from `mimetypes`, which on Windows may call a script plain text.
TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript"}
Id = Annotated[str, StringConstraints(pattern=r"^[^\p{C}{}%]{0,100}$", strip_whitespace=True)]
Body = TypeVar("Body", bound=Strict)


class Arrival(Strict):
    id: Id = ""
    front: str | None = None  # the version of the first screens that they were shown


class Departure(Strict):
    id: Id
    ending: Literal["declined", "ineligible"]


class Trials(Strict):
    records: list[Record] = Field(max_length=MOST_RECORDS)
    sent: Clock | None = None


@dataclass
class Allowance:
    per_second: float
    at_once: int
    used: float = 0
    since: float = field(default_factory=time.monotonic)

    def spend(self) -> None:
        now = time.monotonic()
        self.used, self.since = max(0, self.used - (now - self.since) * self.per_second), now
        if self.used + 1 > self.at_once:
            raise HTTPException(429, "Too many requests.", {"Retry-After": "1"})
        self.used += 1


def _token(request: Request) -> str:
    """The browser draws it, so that it still has it if the reply to its first request is lost."""
    token = request.headers.get("optseg-token", "")
    if len(token) != 64 or not token.isalnum():
        raise HTTPException(401, "The token is missing.")
    return token


async def _body(request: Request, kind: type[Body]) -> Body:
    async def read() -> bytes:
        content = b""
        async for chunk in request.stream():
            if len(content := content + chunk) > MOST_BYTES:
                raise HTTPException(413, f"A request may have {MOST_BYTES:,} bytes.")
        return content

    try:
        return kind.model_validate_json(await asyncio.wait_for(read(), PATIENCE))
    except (asyncio.TimeoutError, ClientDisconnect):
        raise HTTPException(408, "The request did not arrive whole.") from None
    except ValidationError as error:
        raise HTTPException(422, error.errors()[0]["msg"]) from None


def _headers(completion_link: str | None) -> dict[str, str]:
    """Let the page reach the completion link's host too, where it claims SONA's credit."""
    if not (origin := re.match(r"https?://[A-Za-z0-9.:-]+(?=/)", completion_link or "")):
        return HEADERS
    policy = f"{HEADERS['Content-Security-Policy']}; connect-src 'self' {origin[0]}"
    return HEADERS | {"Content-Security-Policy": policy}


def application(admission: Admission, warn: Callable[[str], None]) -> FastAPI:
    app, sessions = FastAPI(openapi_url=None), admission.sessions
    newcomers, allowances = Allowance(*NEWCOMERS), dict[tuple[str, object], Allowance]()
    # Scripts are built one by one, and for half of the time at most, so that a rush of newcomers
    # cannot hold up the trials of those who are at work.
    storing, building, turn = ThreadPoolExecutor(8), ThreadPoolExecutor(1), asyncio.Lock()
    admitting = ThreadPoolExecutor(1)  # it may have to wait for the study's lock
    files = {path.name: path for path in PLAYER.iterdir() if path.suffix in TYPES}
    shown, first = set(sessions.pictures.values()), front(sessions.study, sessions.mode)
    version = hashlib.sha256(json.dumps(first).encode()).hexdigest()[:16]
    headers = _headers(sessions.study.settings.online.completion_link)
    entrance = json.dumps(first | {"version": version})
    page = first_page(first["texts"])

    async def on(pool: ThreadPoolExecutor, work: Callable[..., Any], *arguments: Any) -> Any:
        return await asyncio.get_running_loop().run_in_executor(pool, work, *arguments)

    def known(request: Request, rate: tuple[float, int]) -> Person:
        if (person := sessions.person(token := _token(request))) is None:
            newcomers.spend()
            admission.refuse_withdrawn(token)
            raise HTTPException(401, "The token is unknown.")
        allowances.setdefault((person.visit.rater, rate), Allowance(*rate)).spend()
        return person

    async def place(request: Request) -> Response:
        person = known(request, SCRIPTS)
        is_packed = "gzip" in request.headers.get("accept-encoding", "")
        async with turn:
            began = time.perf_counter()
            content = await on(building, sessions.screens, person)
            await asyncio.sleep(time.perf_counter() - began)
        content = await on(storing, gzip.compress, content, 3) if is_packed else content
        packing = {"Content-Encoding": "gzip"} if is_packed else {}
        return Response(content, 200, packing, "application/json")

    @app.post("/api/trials")
    async def trials(request: Request) -> Response:
        person, given = known(request, TRIALS), await _body(request, Trials)
        was_complete = person.is_complete
        done = await on(storing, sessions.store, person, given.records, given.sent)
        if person.is_complete and not was_complete:
            await on(admitting, admission.update_records)
        return JSONResponse({"done": done})

    @app.post("/api/enter")
    async def enter(request: Request) -> Response:
        if (person := sessions.person(token := _token(request))) is not None:
            admission.remember_id(person, (await _body(request, Arrival)).id)
            return await place(request)
        newcomers.spend()
        await on(admitting, admission.check_room, token, (await _body(request, Arrival)).id)
        return JSONResponse(None)

    @app.post("/api/join")
    async def join(request: Request) -> Response:
        token = _token(request)
        newcomers.spend()
        arrival = await _body(request, Arrival)
        # Their page is older than a restart, so they agreed to another form, or to a pilot.
        if arrival.front not in (None, version) and sessions.person(token) is None:
            raise Refused("problem")
        await on(admitting, admission.join, token, arrival.id)
        return await place(request)

    @app.post("/api/finish")
    async def finish(request: Request) -> Response:
        person = known(request, TRIALS)
        admission.remember_id(person, (await _body(request, Arrival)).id)
        return JSONResponse(await on(admitting, admission.finish, person))

    @app.post("/api/leave")
    async def leave(request: Request) -> Response:
        newcomers.spend()
        departure = await _body(request, Departure)
        return JSONResponse(await on(admitting, admission.leave, departure.id, departure.ending))

    @app.get("/api/front")
    async def first_screens() -> Response:
        return Response(entrance, 200, HEADERS, "application/json")

    @app.get("/pictures/{name}")
    async def picture(name: str) -> Response:
        if name not in shown:
            raise HTTPException(404)
        return FileResponse(
            sessions.picture_folder / name, 200, {"Cache-Control": "max-age=86400, immutable"}
        )

    @app.get("/")
    @app.get("/index.html")
    async def index() -> Response:
        return Response(page, 200, headers, TYPES[".html"])

    @app.get("/{name}")
    async def player(name: str) -> Response:
        if (path := files.get(name)) is None:
            raise HTTPException(404)
        return FileResponse(path, 200, headers, TYPES[path.suffix])

    @app.exception_handler(Refused)
    async def refused(_: Request, error: Refused) -> Response:
        return JSONResponse({"refused": str(error)}, 403)

    @app.exception_handler(Misfit)
    async def misfit(_: Request, error: Misfit) -> Response:
        return JSONResponse({"detail": str(error)}, 422)

    @app.exception_handler(MissingTrials)
    async def missing_trials(_: Request, error: MissingTrials) -> Response:
        warn(
            "A browser has sent trials that this folder lacks. If this is an older copy of the "
            "study, serve the newest one instead, or collect that one later."
        )
        return JSONResponse({"detail": str(error), "done": error.done}, 422)

    @app.exception_handler(Busy)
    async def busy(_: Request, error: Busy) -> Response:
        return JSONResponse({"detail": "The study is being changed. Try again."}, 503)

    @app.exception_handler(OptsegError)
    @app.exception_handler(OSError)
    async def unsaved(_: Request, error: Exception) -> Response:
        warn(f"Answers cannot be saved, and wait in the browsers: {error.__cause__ or error}")
        return JSONResponse({"detail": "It could not be saved. Try again."}, 503)

    return app
