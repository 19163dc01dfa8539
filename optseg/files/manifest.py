"""optseg.json: what kind of result a folder is, and which of its files optseg wrote."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from optseg import __version__
from optseg.core.errors import OptsegError, listing
from optseg.files import upgrade
from optseg.files.disk import sha256_of, writing_atomically
from optseg.files.staging import undo_interrupted_moves

MANIFEST_FILE = "optseg.json"
FORMAT = 1


@dataclass(frozen=True)
class Manifest:
    """The contents of a result folder's optseg.json."""

    kind: str  # An example is "lists".
    files: dict[str, str]  # This has each file's SHA-256 hash, by its path from the folder.
    # These are the result's "summary", "notes", "warnings" and "seed". Their key is "said".
    details: dict[str, Any] = field(default_factory=dict)


def read_manifest(folder: Path) -> Manifest | None:
    """Return a folder's manifest, or None if it has none. Refuse a damaged or too new one.

    If it is missing because an overwrite was interrupted, the earlier result is put back first.
    """
    path = folder / MANIFEST_FILE
    if not path.is_file():
        undo_interrupted_moves(folder)
    if not path.is_file():
        return None
    try:
        stored = json.loads(path.read_bytes())
        if stored["format"] <= FORMAT:
            return Manifest(str(stored["kind"]), dict(stored["files"]), stored.get("said", {}))
    except (ValueError, KeyError, TypeError) as error:
        raise OptsegError(
            f"{path} is damaged. Delete it: the folder's other files still open without it."
        ) from error
    raise OptsegError(f"{path} comes from a newer optseg than {__version__}. Upgrade optseg.")


def write_manifest(folder: Path, manifest: Manifest) -> None:
    """Write a folder's optseg.json, whole or not at all."""
    stored: dict[str, Any] = {"format": FORMAT, "kind": manifest.kind, "version": __version__}
    if manifest.details:
        stored["said"] = manifest.details
    stored["files"] = dict(sorted(manifest.files.items()))
    with writing_atomically(folder / MANIFEST_FILE) as temporary_path:
        temporary_path.write_bytes(json.dumps(stored, indent=2).encode() + b"\n")


def amend_manifest(folder: Path, files: Iterable[Path]) -> None:
    """Record the hashes of files that were written again. A folder without a manifest gets none."""
    manifest = read_manifest(folder)
    if manifest is not None:
        hashes = manifest.files | file_hashes(folder, files)
        write_manifest(folder, replace(manifest, files=hashes))


def file_hashes(folder: Path, files: Iterable[Path]) -> dict[str, str]:
    """Return the SHA-256 hash of each file, by its path from the folder."""
    return {file.relative_to(folder).as_posix(): sha256_of(file) for file in files}


def folder_kind(folder: Path) -> str | None:
    """Return the kind of result that a folder holds, such as "lists" or "study", or else None."""
    manifest = read_manifest(folder)
    if manifest is None:
        return upgrade.kind_from_files(folder)
    return manifest.kind


def listed_files(folder: Path) -> dict[str, str]:
    """Return the hashes in a folder's manifest by path. A folder without a manifest has none."""
    manifest = read_manifest(folder)
    return {} if manifest is None else manifest.files


def missing_files_message(folder: Path, among: Iterable[str] | None = None) -> str:
    """Return a message that names the saved files that are gone from a folder, or "" if none is.

    `among` limits the search to some paths from the folder.
    """
    saved_files = listed_files(folder)
    names = saved_files if among is None else [name for name in among if name in saved_files]
    missing = [name for name in names if not (folder / name).is_file()]
    if not missing:
        return ""
    verb = "is" if len(missing) == 1 else "are"
    return f"{listing(missing, 5)} {verb} missing from {folder}. {recovery_advice(missing)}"


def recovery_advice(names: list[str]) -> str:
    """Return a sentence that says how to get these files of a result back."""
    put_back = f"Put {'it' if len(names) == 1 else 'them'} back from a copy"
    is_needed_to_repeat = any(name == "recipe.toml" or name.startswith("inputs/") for name in names)
    if is_needed_to_repeat:
        return f"{put_back}, or make a new result."
    return f"{put_back}, or make the result again from its recipe."
