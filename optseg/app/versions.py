"""Which results are versions of each other, and which were made from which.

A recipe has the hash of each table that was read, so it tells which folder a replacement started
from. A new design reads no earlier table, so the app records its origin in version.json.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from pydantic import BaseModel, ValidationError

from optseg.app import project
from optseg.core.errors import OptsegError
from optseg.files.disk import sha256_of, write_durably
from optseg.files.manifest import read_manifest
from optseg.files.recipe import FORMAT, Recipe, recipe_in

RECORD = "version.json"
# The kinds of result that have versions, each with its main table first.
TABLES = {
    "lists": ["items.csv"],
    "nonwords": ["nonwords.csv", "items.csv"],
    "primes": ["primes.csv"],
}


class Origin(BaseModel):
    """The content of version.json."""

    format: int = 1
    number: int
    earlier_folder: str
    earlier_table: str  # its hash, which still finds the folder after a renaming
    table: str = ""  # the hash of this folder's table, since another result may replace it


@dataclass(eq=False)
class Version:
    entry: project.Entry
    hashes: list[str]
    recipe: Recipe
    origin: Origin | None
    earlier: "Version | None" = None

    @property
    def name(self) -> str:
        return self.entry.name

    @property
    def earlier_table(self) -> str:
        return self.origin.earlier_table if self.origin else self.recipe.data.get("previous", "")

    @property
    def number(self) -> int:
        if self.origin is not None:
            return self.origin.number
        if self.earlier is not None:
            return max(_split_name(self.name)[1], self.earlier.number + 1)
        return max(_split_name(self.name)[1], 2) if self.earlier_table else 1

    def ancestry(self) -> Iterator["Version"]:
        """Yield this version, and then each that it came from."""
        version: Version | None = self
        while version is not None:
            yield version
            version = version.earlier


def _split_name(name: str) -> tuple[str, int]:
    """Return "lists" and 2 for "lists-v2"."""
    found = re.fullmatch(r"(.+)-v(\d+)", name)
    return (found[1], int(found[2])) if found else (name, 1)


def _hashes(path: Path, kind: str) -> list[str]:
    """Return the hashes of a result's tables as they were saved, and then as they are."""
    manifest = read_manifest(path)
    saved = [manifest.files[name] for name in TABLES[kind] if manifest and name in manifest.files]
    return saved + [sha256_of(path / name) for name in TABLES[kind] if (path / name).is_file()]


def identity_of(folder: str) -> str:
    """Return a hash that changes when another result replaces the one in this folder."""
    kind = project.kind_of(folder)
    return next(iter(_hashes(project.path_of(folder), kind)), "") if kind in TABLES else ""


def _read(entry: project.Entry) -> Version:
    """A file that is missing or damaged links nothing. The result's page says what is wrong."""
    version, path = Version(entry, [], Recipe(format=FORMAT), None), project.path_of(entry.name)
    if entry.kind not in TABLES:
        return version
    with suppress(OptsegError, OSError):
        version.hashes = _hashes(path, entry.kind)
        version.recipe = recipe_in(path) or version.recipe
    with suppress(ValidationError, OSError):
        origin = Origin.model_validate_json((path / RECORD).read_bytes())
        if origin.table in version.hashes:
            version.origin = origin
    return version


def _follows_in_0_3(version: Version, other: Version) -> bool:
    """A new design in 0.3.0 recorded no origin, but it took over the earlier name and seed."""
    (stem, number), (other_stem, other_number) = map(_split_name, (version.name, other.name))
    return (
        (version.entry.kind, version.recipe.version) == ("lists", "0.3.0")
        and stem == other_stem
        and number > other_number
        and version.recipe.settings.get("seed") == other.recipe.settings.get("seed")
    )


def _earlier_of(version: Version, results: list[Version]) -> Version | None:
    same_kind = [result for result in results if result.entry.kind == version.entry.kind]
    if version.earlier_table:
        found = [other for other in same_kind if version.earlier_table in other.hashes]
    else:
        found = [other for other in same_kind if _follows_in_0_3(version, other)]

    def preference(other: Version) -> tuple[bool, bool, int, str]:
        """Copies have the same table, and only then does a name decide."""
        stem, number = _split_name(other.name)
        is_named = version.origin is not None and version.origin.earlier_folder == other.name
        return not is_named, stem != _split_name(version.name)[0], number, other.name

    found = [other for other in found if version not in other.ancestry()]
    return min(found, key=preference, default=None)


def families() -> list[list[Version]]:
    """Return the project's results, newest first, each as its versions from first to last."""
    results = [_read(entry) for entry in project.entries() if entry.is_result]
    for version in reversed(results):
        version.earlier = _earlier_of(version, results)
    grouped: dict[str, list[Version]] = {}
    for version in results:
        *_, first = version.ancestry()
        # Versions stay together when the one that they came from is gone.
        grouped.setdefault(first.earlier_table or first.name, []).append(version)
    return [
        sorted(family, key=lambda version: (version.number, version.entry.changed))
        for family in grouped.values()
    ]


def family_of(folder: str, among: list[list[Version]]) -> list[Version]:
    return next((family for family in among if any(v.name == folder for v in family)), [])


def _next_number(folder: str) -> int:
    return max((version.number for version in family_of(folder, families())), default=1) + 1


def next_name(folder: str) -> str:
    """Return a free name for a new version of a result."""
    names = (f"{_split_name(folder)[0]}-v{number}" for number in count(_next_number(folder)))
    return next(name for name in names if not project.path_of(name).exists())


def origin_after(folder: str) -> Origin:
    """Return what the next version of a result should record."""
    return Origin(
        number=_next_number(folder), earlier_folder=folder, earlier_table=identity_of(folder)
    )


def write_origin(folder: str, origin: Origin) -> None:
    record = origin.model_copy(update={"table": identity_of(folder)})
    write_durably(project.path_of(folder) / RECORD, record.model_dump_json(indent=2).encode())
