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
from optseg.experiment.participants.visits import private_file
from optseg.experiment.storage.locks import ONLINE
from optseg.files.disk import delete_durably, write_durably

FOLDER_NAME = "barred"
FORMAT = 1
MAX_INELIGIBLE = 20_000  # anyone can say that an id is not eligible, so the folder needs a limit
Reason = Literal["withdrawn", "ineligible"]
_BROWSER = "browser"  # stands in place of the reason, since only a withdrawal bars a browser
_FILE_NAME = re.compile(r"[0-9a-f]{16}-[0-9a-f]{24}-[a-z]+\.json")


class TooManyBarred(OptsegError):
    """The folder of barred ids has reached its limit."""


@dataclass(frozen=True)
class Barred:
    """The files in online/barred/, which can say whether a given id or browser is among them."""

    file_names: frozenset[str]
    salts: frozenset[str]  # there are several if copies of a study were put together

    def has(self, identifier: str, kind: str) -> bool:
        """Return whether an id or token hash is barred. `kind` is a reason, or "browser"."""
        return any(_file_name(salt, identifier, kind) in self.file_names for salt in self.salts)

    def reason_for(self, platform_id: str) -> Reason | None:
        """Return why an id is barred, or None if it is not."""
        return next((reason for reason in get_args(Reason) if self.has(platform_id, reason)), None)

    def has_browser(self, token_hash: str) -> bool:
        """Return whether the browser with this token belongs to someone who withdrew."""
        return self.has(token_hash, _BROWSER)


def _file_name(salt: str, identifier: str, kind: str) -> str:
    """Return the name of the file that bars an id or token hash: the salt, a hash and the kind."""
    digest = hashlib.sha256(f"{salt} {identifier.casefold()}".encode()).hexdigest()
    return f"{salt}-{digest[:24]}-{kind}.json"


def read_barred(folder: Path) -> Barred:
    """Return the record of the ids and browsers that are barred from the study in this folder."""
    paths = (folder / ONLINE / FOLDER_NAME).glob("*.json")
    names = frozenset(path.name for path in paths if _FILE_NAME.fullmatch(path.name))
    return Barred(names, salts=frozenset(name[:16] for name in names))


def _write_files(folder: Path, barred: Barred, identifiers: Iterable[str], kind: str) -> None:
    """Write a private file for each id or token hash that is not yet barred as this kind."""
    salt = min(barred.salts, default=secrets.token_hex(8))
    content = json.dumps({"format": FORMAT}).encode() + b"\n"
    for identifier in identifiers:
        if identifier and not barred.has(identifier, kind):
            barred_folder = private_file(folder, FOLDER_NAME)
            barred_folder.mkdir(mode=0o700, exist_ok=True)
            write_durably(barred_folder / _file_name(salt, identifier, kind), content, private=True)


def bar_ids(folder: Path, platform_ids: Iterable[str], reason: Reason) -> None:
    """Keep these ids from taking part in the study again. Ineligible ones have a limit."""
    barred = read_barred(folder)
    if reason == "ineligible" and len(barred.file_names) >= MAX_INELIGIBLE:
        raise TooManyBarred(
            f"{MAX_INELIGIBLE:,} ids were not eligible, and no more can be remembered."
        )
    _write_files(folder, barred, platform_ids, reason)


def bar_browsers(folder: Path, token_hashes: Iterable[str]) -> None:
    """Keep the browsers with these tokens from taking part in the study again."""
    _write_files(folder, read_barred(folder), token_hashes, _BROWSER)


def forget_ids(folder: Path) -> None:
    """Delete the hashes of ids. A browser's token is random, so its hash says nothing and stays."""
    for name in read_barred(folder).file_names:
        if not name.endswith(f"-{_BROWSER}.json"):
            delete_durably(folder / ONLINE / FOLDER_NAME / name)
