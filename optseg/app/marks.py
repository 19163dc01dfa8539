"""The items that are pinned, struck out or rejected in one version of a result."""

import re
from dataclasses import dataclass

from pydantic import BaseModel, ValidationError

from optseg.app import project
from optseg.app.versions import main_table_hash
from optseg.core.arguments import as_list
from optseg.core.errors import OptsegError
from optseg.files.disk import write_durably
from optseg.files.recipe import find_recipe
from optseg.files.tables import read_table

MARKS_FILE = "marks.json"


class Marks(BaseModel):
    """The content of marks.json. A struck item is still in the result, until it is replaced."""

    format: int = 1
    table: str = ""  # the hash of the result's table, since another result may replace it
    pinned: list[str] = []
    struck: list[str] = []

    def mark_of(self, item: str) -> str | None:
        """Return "pinned" or "struck", or None for an item that has no mark."""
        if item in self.pinned:
            return "pinned"
        return "struck" if item in self.struck else None


@dataclass(frozen=True)
class FilesAndItems:
    """What a recipe has for `keep` or `exclude`: the user's files, and items given one by one."""

    files: list[str]  # named from the project
    items: list[str]


def files_and_items(folder: str, option_name: str) -> FilesAndItems:
    """Return what a result's recipe has for the option "keep" or "exclude"."""
    recipe = find_recipe(project.path_of(folder))
    files = []
    items: list[str] = []
    for name in as_list(recipe.files.get(option_name) if recipe else None):
        path = project.path_of(f"{folder}/{name}")
        # A recipe keeps a list of items as a table with this name and this one column.
        may_be_list = re.fullmatch(r"inputs/_*table\.csv", name) and path.is_file()
        table = read_table(path) if may_be_list else None
        if table is not None and table.columns == ["word"]:
            items.extend(table.text("word"))
        else:
            files.append(path.relative_to(project.root()).as_posix())
    return FilesAndItems(files, items)


def rejected_items(folder: str) -> list[str]:
    """Return the items that were replaced on the way to a version, and never come back."""
    recipe = find_recipe(project.path_of(folder))
    return list(recipe.settings.get("rejected", [])) if recipe else []


def banned_items(folder: str) -> list[str]:
    """Return the items that a version may not hold: rejected ones, and ones excluded by name."""
    return [*rejected_items(folder), *files_and_items(folder, "exclude").items]


def read_marks(folder: str) -> Marks:
    """Return a version's pinned and struck items from its marks.json, and refuse a damaged file.

    Without a marks.json for its present table, a version has the pins that it was made with.
    """
    path = project.path_of(folder) / MARKS_FILE
    table_hash = main_table_hash(folder)
    if path.is_file():
        try:
            marks = Marks.model_validate_json(path.read_bytes())
        except ValidationError as error:
            raise OptsegError(
                f"{path} is damaged. Delete it, and then pin and strike out the items again."
            ) from error
        if marks.table == table_hash:
            return marks
    banned = set(banned_items(folder))
    kept = dict.fromkeys(files_and_items(folder, "keep").items)
    return Marks(table=table_hash, pinned=[item for item in kept if item not in banned])


def write_marks(folder: str, pinned: list[str], struck: list[str]) -> None:
    """Save a version's pinned and struck items as its marks.json."""
    marks = Marks(table=main_table_hash(folder), pinned=pinned, struck=struck)
    write_durably(project.path_of(folder) / MARKS_FILE, marks.model_dump_json(indent=2).encode())


def toggle_mark(folder: str, item: str, mark: str) -> None:
    """Give an item the mark "pinned" or "struck", or take that mark away if it has it, and save."""
    marks = read_marks(folder)
    items_with_mark = {"pinned": marks.pinned, "struck": marks.struck}
    old_mark = marks.mark_of(item)
    if old_mark is not None:
        items_with_mark[old_mark].remove(item)
    if old_mark != mark:
        items_with_mark[mark].append(item)
    write_marks(folder, marks.pinned, marks.struck)
