"""The items that are pinned, struck out or rejected in one version of a result."""

import re
from dataclasses import dataclass

from pydantic import BaseModel, ValidationError

from optseg.app import project
from optseg.app.versions import identity_of
from optseg.core.arguments import several
from optseg.core.errors import OptsegError
from optseg.files.disk import write_durably
from optseg.files.recipe import recipe_in
from optseg.files.tables import read_table

RECORD = "marks.json"


class Marks(BaseModel):
    """The content of marks.json. A struck item is still in the result, until it is replaced."""

    format: int = 1
    table: str = ""  # the hash of the result's table, since another result may replace it
    pinned: list[str] = []
    struck: list[str] = []

    def of(self, item: str) -> str | None:
        if item in self.pinned:
            return "pinned"
        return "struck" if item in self.struck else None


@dataclass(frozen=True)
class Named:
    """What a recipe has for `keep` or `exclude`: the user's files, and items given one by one."""

    files: list[str]
    items: list[str]


def named_in(folder: str, field: str) -> Named:
    recipe, named = recipe_in(project.path_of(folder)), Named([], [])
    for name in several(recipe.files.get(field) if recipe else None):
        path = project.path_of(f"{folder}/{name}")
        # A recipe keeps a list of items as a table with this name and this one column.
        may_be_list = re.fullmatch(r"inputs/_*table\.csv", name) and path.is_file()
        if may_be_list and (table := read_table(path)).columns == ["word"]:
            named.items.extend(table.text("word"))
        else:
            named.files.append(path.relative_to(project.root()).as_posix())
    return named


def rejected_in(folder: str) -> list[str]:
    """Return the items that were replaced on the way to this version, and never come back."""
    recipe = recipe_in(project.path_of(folder))
    return list(recipe.settings.get("rejected", [])) if recipe else []


def read_marks(folder: str) -> Marks:
    """A version that has no marks of its own has the pins that it was made with."""
    path, identity = project.path_of(folder) / RECORD, identity_of(folder)
    if path.is_file():
        try:
            marks = Marks.model_validate_json(path.read_bytes())
        except ValidationError as error:
            raise OptsegError(
                f"{path} is damaged. Delete it, and then pin and strike out the items again."
            ) from error
        if marks.table == identity:
            return marks
    gone = {*rejected_in(folder), *named_in(folder, "exclude").items}
    kept = dict.fromkeys(named_in(folder, "keep").items)
    return Marks(table=identity, pinned=[item for item in kept if item not in gone])


def write_marks(folder: str, pinned: list[str], struck: list[str]) -> None:
    marks = Marks(table=identity_of(folder), pinned=pinned, struck=struck)
    write_durably(project.path_of(folder) / RECORD, marks.model_dump_json(indent=2).encode())


def toggle_mark(folder: str, item: str, wanted: str) -> None:
    """Give an item the mark "pinned" or "struck", or take that mark away if it has it."""
    marks = read_marks(folder)
    lists = {"pinned": marks.pinned, "struck": marks.struck}
    if (present := marks.of(item)) is not None:
        lists[present].remove(item)
    if present != wanted:
        lists[wanted].append(item)
    write_marks(folder, marks.pinned, marks.struck)
