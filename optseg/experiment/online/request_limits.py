"""What a browser may send to the study's server, and the limits on its size and rate."""

import asyncio
import time
from dataclasses import dataclass, field
from typing import Annotated, Literal, NamedTuple, TypeVar

from fastapi import HTTPException, Request
from pydantic import Field, StringConstraints, ValidationError
from starlette.requests import ClientDisconnect

from optseg.experiment.online.trial_records import BrowserTimestamp, StrictModel, TrialRecord

MAX_BODY_BYTES = 256_000
MAX_RECORDS = 50  # in one request
BODY_TIMEOUT_SECONDS = 30
TOKEN_LENGTH = 64

PlatformId = Annotated[
    str, StringConstraints(pattern=r"^[^\p{C}{}%]{0,100}$", strip_whitespace=True)
]
Body = TypeVar("Body", bound=StrictModel)


class Arrival(StrictModel):
    """The body of a request to enter, join or finish."""

    id: PlatformId = ""
    front: str | None = None  # the version of the first screens that they were shown


class Departure(StrictModel):
    """The body of a request from someone who will not take part."""

    id: PlatformId
    ending: Literal["declined", "ineligible"]


class TrialBatch(StrictModel):
    """The body of a request that brings answers."""

    records: list[TrialRecord] = Field(max_length=MAX_RECORDS)
    sent: BrowserTimestamp | None = None


class Rate(NamedTuple):
    """How many requests may come each second in the long run, and how many at once."""

    per_second: float
    at_once: int


@dataclass
class RateLimiter:
    """Holds one source of requests to a rate, as a leaky bucket does."""

    rate: Rate
    n_recent: float = 0  # rises by 1 with each request, and falls steadily at the allowed rate
    updated_at: float = field(default_factory=time.monotonic)

    def count_request(self) -> None:
        """Count one more request, or refuse it with the status 429 if too many have come."""
        now = time.monotonic()
        self.n_recent = max(0, self.n_recent - (now - self.updated_at) * self.rate.per_second)
        self.updated_at = now
        if self.n_recent + 1 > self.rate.at_once:
            raise HTTPException(429, "Too many requests.", {"Retry-After": "1"})
        self.n_recent += 1


def read_token(request: Request) -> str:
    """Return the secret token from a request's headers, or refuse the request if it has none.

    The browser draws its token, so that it still has it if the reply to its first request is lost.
    """
    token = request.headers.get("optseg-token", "")
    if len(token) != TOKEN_LENGTH or not token.isalnum():
        raise HTTPException(401, "The token is missing.")
    return token


async def read_body(request: Request, body_type: type[Body]) -> Body:
    """Return a request's JSON as `body_type`. Refuse one that is too long, too slow or invalid."""
    try:
        content = await asyncio.wait_for(_read_bytes(request), BODY_TIMEOUT_SECONDS)
        return body_type.model_validate_json(content)
    except (asyncio.TimeoutError, ClientDisconnect):
        raise HTTPException(408, "The request did not arrive whole.") from None
    except ValidationError as error:
        raise HTTPException(422, error.errors()[0]["msg"]) from None


async def _read_bytes(request: Request) -> bytes:
    """Return a request's body, and refuse it as soon as it passes MAX_BODY_BYTES."""
    content = b""
    async for chunk in request.stream():
        content += chunk
        if len(content) > MAX_BODY_BYTES:
            raise HTTPException(413, f"A request may have {MAX_BODY_BYTES:,} bytes.")
    return content
