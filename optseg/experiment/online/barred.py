"""The ids and browsers that may not take part again, because they withdrew or were not eligible.

online/barred.json has only salted hashes, so it names nobody and leads to no response file. Only
the holder of the study's lock writes it.
"""

import hashlib
import secrets
from collections.abc import Iterable
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, Field, ValidationError

from optseg.core.errors import OptsegError
from optseg.experiment.locks import ONLINE
from optseg.experiment.online.visits import private_file
from optseg.files.disk import patiently, write_durably

NAME = "barred.json"
MOST_INELIGIBLE = 20_000  # anyone can say that an id is not eligible, so the file needs a limit
Reason = Literal["ineligible", "withdrawn"]


class Full(OptsegError):
    """The file has reached its limit."""


class _Stored(BaseModel):
    format: Literal[1] = 1
    salt: str = Field(default_factory=lambda: secrets.token_hex(16))
    reasons: dict[str, Reason] = {}

    def hash_of(self, name: str) -> str:
        return hashlib.sha256(f"{self.salt} {name.casefold()}".encode()).hexdigest()[:32]


def _read(folder: Path) -> _Stored:
    path = folder / ONLINE / NAME
    if not path.exists():
        return _Stored()
    try:
        return _Stored.model_validate_json(patiently(path.read_bytes))
    except ValidationError as error:
        raise OptsegError(
            f"{path} is damaged, or comes from a newer optseg. Restore it from a backup."
        ) from error


def reason_for(folder: Path, *names: str) -> Reason | None:
    """Return why one of those ids, or hashes of a browser's token, is barred."""
    stored = _read(folder)
    reasons = (stored.reasons.get(stored.hash_of(name)) for name in names if name)
    return next(filter(None, reasons), None)


def bar(folder: Path, names: Iterable[str], reason: Reason) -> None:
    stored = _read(folder)
    if reason == "ineligible" and len(stored.reasons) >= MOST_INELIGIBLE:
        raise Full(f"{MOST_INELIGIBLE:,} ids were not eligible, and no more can be remembered.")
    reasons = {stored.hash_of(name): reason for name in names if name} | stored.reasons
    if reasons != stored.reasons:
        stored.reasons = dict(sorted(reasons.items()))  # so that the order tells nothing
        content = stored.model_dump_json(indent=1).encode() + b"\n"
        write_durably(private_file(folder, NAME), content, private=True)
