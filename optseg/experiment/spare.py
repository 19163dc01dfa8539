"""Items for practice and fillers: those that the user gives, or that their lists left over."""

from dataclasses import replace

from optseg.core.arguments import folder_of
from optseg.experiment.spec import NewSpec
from optseg.files import manifest
from optseg.files.pictures.folder import is_picture, locate
from optseg.files.recipe import recipe_in
from optseg.files.tables import Hints, Reader, Table, read_table
from optseg.stimuli.lists.inputs import saved_spec
from optseg.stimuli.lists.spec import ListsSpec

SPARE, LEFT_OUT, MOST_PICTURES = "spare.csv", "left_out.csv", 60


def own_spare(spec: NewSpec, reader: Reader, id: str, are_pictures: bool) -> Table | None:
    """Return the items that were given, or else those of the user's own pool that no list took.

    `id` is the column that the study shows. Only the lists' own id is known of what they left over.
    """
    if spec.practice is not None:
        return reader.read(spec.practice)
    folder = folder_of(spec.items)
    if not (folder and manifest.kind_of(folder) == "lists" and (folder / LEFT_OUT).is_file()):
        return None
    table = read_table(folder / LEFT_OUT, Hints(is_ours=True))
    if "left_out" not in table.cells or not (rows := table.text("left_out") == "not chosen").any():
        return None
    table = replace(table, cells=table.cells[rows], original=None)
    if not are_pictures:
        return table if table.find(id) else None
    # Only the chosen pictures were copied. The others may still be where the lists found them.
    home = (
        folder / str(recipe.files.get("pictures", "")) if (recipe := recipe_in(folder)) else folder
    )
    cells = table.cells.sample(min(len(table.cells), MOST_PICTURES), random_state=0).sort_index()
    is_there = all(
        is_picture(name) and locate(home, name).is_file() for name in map(str, cells.iloc[:, 0])
    )
    return replace(table, cells=cells, folder=home) if is_there else None


def ruled_out(source: object) -> list[str]:
    """Return the words that the user excluded from their lists, or rejected in them."""
    spec = saved_spec(source) or getattr(source, "spec", None)
    if not isinstance(spec, ListsSpec):
        return []
    words = list(spec.rejected)
    for table in Reader(spec).read_all(spec.exclude):
        named = table.find("word")
        for column in [named] if named else table.columns:
            words += [column, *table.text(column)]
    return words
