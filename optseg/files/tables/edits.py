"""Edits that a user made in a result folder, and that the next step would otherwise miss."""

from pathlib import Path

from optseg.core.errors import OptsegError, listing
from optseg.core.option_names import command
from optseg.files import manifest
from optseg.files.tables.parsing.parse import parse_table
from optseg.files.tables.read_options import ReadOptions
from optseg.files.tables.table import Table

_KINDS_WITH_STIMULI = ("lists", "nonwords", "primes")


def edited_files(folder: Path) -> list[str]:
    """Return the files of items in a result folder that have changed since they were saved."""
    saved = manifest.read_manifest(folder)
    if saved is None:
        return []
    paths = [folder / file for file in saved.files if _is_file_of_items(file)]
    hashes = manifest.file_hashes(folder, filter(Path.is_file, paths))
    return [file for file, digest in hashes.items() if digest != saved.files[file]]


def notes_on_edits(folder: Path, table: Table) -> list[str]:
    """Return notes on the edited files of a folder of stimuli, of which only `table` is read.

    Refuse a folder whose nonwords.csv was edited so that it disagrees with its items.csv.
    """
    if manifest.folder_kind(folder) not in _KINDS_WITH_STIMULI or table.path is None:
        return []
    name = table.path.name
    edited = edited_files(folder)
    if name == "items.csv" and "nonwords.csv" in edited:
        _refuse_differing_nonwords(folder, table)
    notes = []
    if name in edited:
        notes.append(
            f"{name} in {folder.name} was edited after it was saved, and is used as it now stands. "
            "If you changed an item, the values in its row still describe the earlier one."
        )
    if unread := [file for file in edited if file != name]:
        notes.append(
            f"Edits to {listing(unread, 5)} in {folder.name} have no effect here, since only "
            f"{name} is read."
        )
    return notes


def _is_file_of_items(file: str) -> bool:
    """Return whether a path within a result folder is that of a table of stimuli."""
    return file in ("items.csv", "nonwords.csv", "primes.csv") or file.startswith("conditions/")


def _refuse_differing_nonwords(folder: Path, items: Table) -> None:
    """Refuse a folder whose nonwords.csv lists other nonwords than its table of items does."""
    name = "nonwords.csv"
    nonwords = parse_table(
        name, name, (folder / name).read_bytes(), ReadOptions(is_written_by_optseg=True)
    )
    if not (nonwords.find_column("nonword") and items.find_column("lexicality")):
        return
    is_nonword = items.text(items.require_column("lexicality")) == "nonword"
    in_items = set(items.text(items.find_column("word") or items.columns[0])[is_nonword])
    in_nonwords = set(nonwords.text(nonwords.require_column("nonword")))
    if differing := sorted(in_items ^ in_nonwords):
        raise OptsegError(
            f"{name} in {folder} was edited, and now differs from items.csv in "
            f"{listing(differing, 10)}. To use your nonwords, first make a new folder with: "
            f"{command('replace_nonwords', folder=folder)}"
        )
