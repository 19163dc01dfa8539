"""Which results are versions of each other. All the versions of one result are its "history".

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
from optseg.files.recipe import RECIPE_FORMAT, Recipe, find_recipe

VERSION_FILE = "version.json"
# The kinds of result that have versions, each with its main table first.
TABLES_OF_KIND = {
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
    """A result in the project, with what links it to the version before it."""

    entry: project.Entry
    hashes: list[str]  # of its tables
    recipe: Recipe
    origin: Origin | None
    earlier: "Version | None" = None

    @property
    def name(self) -> str:
        """Return the name of the result's folder in the project."""
        return self.entry.name

    @property
    def earlier_table_hash(self) -> str:
        """Return the hash of the table that this version came from, or "" if none is recorded."""
        return self.origin.earlier_table if self.origin else self.recipe.data.get("previous", "")

    @property
    def number(self) -> int:
        """Return the version's number, from 1: as recorded, or else by its name and its parent."""
        if self.origin is not None:
            return self.origin.number
        _, number_in_name = _split_version_name(self.name)
        if self.earlier is not None:
            return max(number_in_name, self.earlier.number + 1)
        return max(number_in_name, 2) if self.earlier_table_hash else 1

    def ancestry(self) -> Iterator["Version"]:
        """Yield this version, and then each that it came from, back to the first."""
        version: Version | None = self
        while version is not None:
            yield version
            version = version.earlier


def _split_version_name(name: str) -> tuple[str, int]:
    """Return a name's stem and version number: ("lists", 2) for "lists-v2", and 1 for "lists"."""
    match = re.fullmatch(r"(.+)-v(\d+)", name)
    return (match[1], int(match[2])) if match else (name, 1)


def _table_hashes(path: Path, kind: str) -> list[str]:
    """Return the hashes of a result's tables as they were saved, and then as they are."""
    manifest = read_manifest(path)
    tables = TABLES_OF_KIND[kind]
    as_saved = [manifest.files[name] for name in tables if manifest and name in manifest.files]
    at_present = [sha256_of(path / name) for name in tables if (path / name).is_file()]
    return as_saved + at_present


def main_table_hash(folder: str) -> str:
    """Return the hash of a result's main table as it was saved, or "" if it has no versions.

    The hash changes when another result replaces the one in this folder.
    """
    kind = project.kind_of(folder)
    if kind not in TABLES_OF_KIND:
        return ""
    hashes = _table_hashes(project.path_of(folder), kind)
    return hashes[0] if hashes else ""


def _read_version(entry: project.Entry) -> Version:
    """Read a result's hashes, recipe and origin, without yet linking it to an earlier version.

    A file that is missing or damaged links nothing. The result's page says what is wrong.
    """
    version = Version(entry, [], Recipe(format=RECIPE_FORMAT), None)
    path = project.path_of(entry.name)
    if entry.kind not in TABLES_OF_KIND:
        return version
    with suppress(OptsegError, OSError):
        version.hashes = _table_hashes(path, entry.kind)
        version.recipe = find_recipe(path) or version.recipe
    with suppress(ValidationError, OSError):
        origin = Origin.model_validate_json((path / VERSION_FILE).read_bytes())
        if origin.table in version.hashes:
            version.origin = origin
    return version


def _is_redesign_from_0_3(version: Version, candidate: Version) -> bool:
    """Return whether `version` is lists that optseg 0.3.0 made as a new design of `candidate`.

    That release recorded no origin, but a new design took over the earlier name and seed.
    """
    stem, number = _split_version_name(version.name)
    candidate_stem, candidate_number = _split_version_name(candidate.name)
    return (
        version.entry.kind == "lists"
        and version.recipe.version == "0.3.0"
        and stem == candidate_stem
        and number > candidate_number
        and version.recipe.settings.get("seed") == candidate.recipe.settings.get("seed")
    )


def _find_earlier_version(version: Version, results: list[Version]) -> Version | None:
    """Return the one of `results` that a version was directly made from, or None."""
    same_kind = [result for result in results if result.entry.kind == version.entry.kind]
    if version.earlier_table_hash:
        candidates = [result for result in same_kind if version.earlier_table_hash in result.hashes]
    else:
        candidates = [result for result in same_kind if _is_redesign_from_0_3(version, result)]
    # A version must not become an ancestor of itself.
    candidates = [result for result in candidates if version not in result.ancestry()]
    version_stem, _ = _split_version_name(version.name)

    def rank(candidate: Version) -> tuple[bool, bool, int, str]:
        """Order copies that have the same table: the recorded folder first, then by name."""
        stem, number = _split_version_name(candidate.name)
        is_recorded = version.origin is not None and version.origin.earlier_folder == candidate.name
        return not is_recorded, stem != version_stem, number, candidate.name

    return min(candidates, key=rank, default=None)


def read_histories() -> list[list[Version]]:
    """Return the project's results, newest first, each as its versions from first to last."""
    results = [_read_version(entry) for entry in project.entries() if entry.is_result]
    for version in reversed(results):
        version.earlier = _find_earlier_version(version, results)
    histories: dict[str, list[Version]] = {}
    for version in results:
        *_, first = version.ancestry()
        # Versions stay together when the one that they came from is gone.
        histories.setdefault(first.earlier_table_hash or first.name, []).append(version)
    return [
        sorted(history, key=lambda version: (version.number, version.entry.modified_time))
        for history in histories.values()
    ]


def history_of(folder: str, histories: list[list[Version]]) -> list[Version]:
    """Return the one of `histories` that has this folder, or an empty list if none has."""
    for history in histories:
        if any(version.name == folder for version in history):
            return history
    return []


def _next_version_number(folder: str) -> int:
    """Return one more than the highest number among all versions of a result."""
    history = history_of(folder, read_histories())
    return max((version.number for version in history), default=1) + 1


def next_version_name(folder: str) -> str:
    """Return a free name for a new version of a result, such as "lists-v3"."""
    stem, _ = _split_version_name(folder)
    names = (f"{stem}-v{number}" for number in count(_next_version_number(folder)))
    return next(name for name in names if not project.path_of(name).exists())


def next_origin(folder: str) -> Origin:
    """Return what the next version of a result should record in its version.json."""
    return Origin(
        number=_next_version_number(folder),
        earlier_folder=folder,
        earlier_table=main_table_hash(folder),
    )


def write_origin(folder: str, origin: Origin) -> None:
    """Save an origin as a new version's version.json, with the hash of that version's table."""
    record = origin.model_copy(update={"table": main_table_hash(folder)})
    write_durably(project.path_of(folder) / VERSION_FILE, record.model_dump_json(indent=2).encode())
