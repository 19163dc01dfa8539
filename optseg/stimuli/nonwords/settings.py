"""nonwords.toml: what decided a folder's nonwords, so that some can be replaced later."""

from dataclasses import dataclass, field
from pathlib import Path

import tomlkit
from pydantic import BaseModel, ConfigDict

from optseg.core.arguments import PathLike
from optseg.core.errors import OptsegError
from optseg.files.settings import read_toml
from optseg.files.tables import Table, keep_copy, read_kept

FORMAT = 1


class Settings(BaseModel):
    """Its names and defaults are the file's format."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    format: int = FORMAT
    seed: int
    per_word: int = 1
    count: int | None = None
    letters: str | None = None
    language: str | None = None  # None, with a lexicon, counts syllables as runs of vowels
    not_in: list[str] = []
    blend: bool = False
    id: str | None = None
    rotate: list[str] = []
    rejected: list[str] = []
    words: str | None = None  # paths from this file
    lexicon: str | None = None


@dataclass(frozen=True)
class Request:
    settings: Settings
    words: Table | None
    lexicon: Table | None
    files: list[Path] = field(default_factory=list)  # all that was read


def write_request(request: Request, folder: Path) -> None:
    tables = {"words": request.words, "lexicon": request.lexicon}
    files = {name: table and keep_copy(table, folder) for name, table in tables.items()}
    values = request.settings.model_copy(update=files).model_dump(exclude_none=True)
    (folder / "nonwords.toml").write_bytes(tomlkit.dumps(values).encode())


def read_request(folder: PathLike) -> Request:
    path = Path(folder).expanduser() / "nonwords.toml"
    if not path.is_file():
        raise OptsegError(f"{folder} has no nonwords.toml. Name a folder from `optseg nonwords`.")
    settings = read_toml(path, Settings, FORMAT)
    words, lexicon = (
        None if name is None else read_kept(path.parent, name)
        for name in (settings.words, settings.lexicon)
    )
    copies = [path.parent / name for name in (settings.words, settings.lexicon) if name]
    return Request(settings, words, lexicon, [path, *copies])
