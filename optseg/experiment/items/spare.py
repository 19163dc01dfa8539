"""Items for practice and fillers: those that the user gives, or that their lists left over."""

from dataclasses import replace
from pathlib import Path

from optseg.core.arguments import folder_of
from optseg.experiment.spec import NewSpec
from optseg.files import manifest
from optseg.files.pictures.folder import is_picture, locate_picture
from optseg.files.recipe import find_recipe
from optseg.files.tables import Reader, ReadOptions, Table, read_table
from optseg.stimuli.lists.candidates.inputs import read_saved_spec
from optseg.stimuli.lists.spec import ListsSpec

SPARE_FILE = "spare.csv"  # in a study's folder
_LEFT_OUT_FILE = "left_out.csv"  # in a folder of lists
_MAX_SPARE_PICTURES = 60


def read_users_spare_items(
    spec: NewSpec, reader: Reader, id_column: str, are_pictures: bool
) -> Table | None:
    """Return the items given as `practice`, or else those of the user's pool that no list took.

    Return None if there are neither. `id_column` is the column that the study shows. Left-over
    items are known only by the lists' own id, so they are of no use if that is another column.
    """
    if spec.practice is not None:
        return reader.read(spec.practice)
    folder = folder_of(spec.items)
    if folder is None or manifest.folder_kind(folder) != "lists":
        return None
    if not (folder / _LEFT_OUT_FILE).is_file():
        return None
    table = read_table(folder / _LEFT_OUT_FILE, ReadOptions(is_written_by_optseg=True))
    if "left_out" not in table.cells:
        return None
    is_left_over = table.text("left_out") == "not chosen"
    if not is_left_over.any():
        return None
    table = replace(table, cells=table.cells[is_left_over], original_bytes=None)
    if are_pictures:
        return _sample_left_over_pictures(table, folder)
    return table if table.find_column(id_column) else None


def _sample_left_over_pictures(left_over: Table, lists_folder: Path) -> Table | None:
    """Return a fixed sample of the pictures that the lists left over, or None if one is missing.

    Only the chosen pictures were copied. The others may still be where the lists found them.
    """
    picture_folder = lists_folder
    if recipe := find_recipe(lists_folder):
        picture_folder = lists_folder / str(recipe.files.get("pictures", ""))
    n_pictures = min(len(left_over.cells), _MAX_SPARE_PICTURES)
    cells = left_over.cells.sample(n_pictures, random_state=0).sort_index()
    names = map(str, cells.iloc[:, 0])
    if all(is_picture(name) and locate_picture(picture_folder, name).is_file() for name in names):
        return replace(left_over, cells=cells, folder=picture_folder)
    return None


def excluded_words(items: object) -> list[str]:
    """Return the words that the user excluded from their lists, or rejected in them.

    `items` is what was given as the study's items. Anything but lists has no such words.
    """
    spec = read_saved_spec(items) or getattr(items, "spec", None)
    if not isinstance(spec, ListsSpec):
        return []
    words = list(spec.rejected)
    for table in Reader(spec).read_all(spec.exclude):
        word_column = table.find_column("word")
        columns = [word_column] if word_column else table.columns
        for column in columns:
            words += [column, *table.text(column)]
    return words
