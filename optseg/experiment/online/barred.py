"""The ids and browsers that may not take part again, because they withdrew or were not eligible.

online/barred/ has a file for each, named by a salted hash. So it names nobody and leads to no
response file, and an older backup that is copied over the study takes nothing away. Only the holder
of the study's lock writes there.
"""

import hashlib
import json
import re
import secrets
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, get_args

from optseg.core.errors import OptsegError
from optseg.experiment.locks import ONLINE
from optseg.experiment.online.visits import private_file
from optseg.files.disk import delete_durably, write_durably

NAME, FORMAT = "barred", 1
MOST_INELIGIBLE = 20_000  # anyone can say that an id is not eligible, so the folder needs a limit
Reason = Literal["withdrawn", "ineligible"]
_BROWSER = "browser"  # stands in place of the reason, since only a withdrawal bars a browser
_FILE_NAME = re.compile(r"[0-9a-f]{16}-[0-9a-f]{24}-[a-z]+\.json")


class Full(OptsegError):
    """The folder has reached its limit."""


@dataclass(frozen=True)
class Barred:
    file_names: frozenset[str]
    salts: frozenset[str]  # there are several if copies of a study were put together

    def has(self, text: str, kind: str) -> bool:
        return any(_file_name(salt, text, kind) in self.file_names for salt in self.salts)

    def reason_for(self, id: str) -> Reason | None:
        return next((reason for reason in get_args(Reason) if self.has(id, reason)), None)

    def has_browser(self, token_hash: str) -> bool:
        return self.has(token_hash, _BROWSER)


def _file_name(salt: str, text: str, kind: str) -> str:
    digest = hashlib.sha256(f"{salt} {text.casefold()}".encode()).hexdigest()
    return f"{salt}-{digest[:24]}-{kind}.json"


def read_barred(folder: Path) -> Barred:
    paths = (folder / ONLINE / NAME).glob("*.json")
    names = frozenset(path.name for path in paths if _FILE_NAME.fullmatch(path.name))
    return Barred(names, frozenset(name[:16] for name in names))


def _add(folder: Path, barred: Barred, texts: Iterable[str], kind: str) -> None:
    salt = min(barred.salts, default=secrets.token_hex(8))
    for text in texts:
        if text and not barred.has(text, kind):
            (path := private_file(folder, NAME)).mkdir(mode=0o700, exist_ok=True)
            content = json.dumps({"format": FORMAT}).encode() + b"\n"
            write_durably(path / _file_name(salt, text, kind), content, private=True)


def bar_ids(folder: Path, ids: Iterable[str], reason: Reason) -> None:
    barred = read_barred(folder)
    if reason == "ineligible" and len(barred.file_names) >= MOST_INELIGIBLE:
        raise Full(f"{MOST_INELIGIBLE:,} ids were not eligible, and no more can be remembered.")
    _add(folder, barred, ids, reason)


def bar_browsers(folder: Path, token_hashes: Iterable[str]) -> None:
    _add(folder, read_barred(folder), token_hashes, _BROWSER)


def forget_ids(folder: Path) -> None:
    """Delete the hashes of ids. A browser's token is random, so its hash says nothing and stays."""
    for name in read_barred(folder).file_names:
        if not name.endswith(f"-{_BROWSER}.json"):
            delete_durably(folder / ONLINE / NAME / name)
