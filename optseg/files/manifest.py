"""optseg.json: what kind of result a folder is, and which of its files optseg wrote."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from optseg import __version__
from optseg.core.errors import OptsegError, listing
from optseg.files import upgrade
from optseg.files.disk import sha256_of, whole_file
from optseg.files.staging import undo_interrupted_moves

NAME, FORMAT = "optseg.json", 1


@dataclass(frozen=True)
class Manifest:
    kind: str
    files: dict[str, str]  # the SHA-256 hash of each path from the folder
    said: dict[str, Any] = field(default_factory=dict)  # the summary, notes, warnings and seed


def read_manifest(folder: Path) -> Manifest | None:
    path = folder / NAME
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
    stored = {"format": FORMAT, "kind": manifest.kind, "version": __version__}
    stored |= {"said": manifest.said} if manifest.said else {}
    text = json.dumps(stored | {"files": dict(sorted(manifest.files.items()))}, indent=2)
    with whole_file(folder / NAME) as partial:
        partial.write_bytes(text.encode() + b"\n")


def hashes(folder: Path, files: Iterable[Path]) -> dict[str, str]:
    return {file.relative_to(folder).as_posix(): sha256_of(file) for file in files}


def amend_manifest(folder: Path, files: Iterable[Path]) -> None:
    """Record files that were written again. An older folder stays without a manifest."""
    if (manifest := read_manifest(folder)) is not None:
        write_manifest(folder, replace(manifest, files=manifest.files | hashes(folder, files)))


def missing_note(folder: Path, among: Iterable[str] | None = None) -> str:
    """Say which of the files that optseg saved are gone, and what to do. Empty if none is."""
    saved = manifest.files if (manifest := read_manifest(folder)) else {}
    names = saved if among is None else [name for name in among if name in saved]
    if not (missing := [name for name in names if not (folder / name).is_file()]):
        return ""
    verb = "is" if len(missing) == 1 else "are"
    return f"{listing(missing, 5)} {verb} missing from {folder}. {remedy(missing)}"


def remedy(names: list[str]) -> str:
    """Say how to get these files of a result back."""
    put_back = f"Put {'it' if len(names) == 1 else 'them'} back from a copy"
    if any(name == "recipe.toml" or name.startswith("inputs/") for name in names):
        return f"{put_back}, or make a new result."
    return f"{put_back}, or make the result again from its recipe."


def kind_of(folder: Path) -> str | None:
    """None for a folder that is not optseg's."""
    if (manifest := read_manifest(folder)) is not None:
        return manifest.kind
    return upgrade.kind_from_files(folder)
