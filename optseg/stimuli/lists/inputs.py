"""The tables that a spec names, once they are read."""

from dataclasses import dataclass, field, replace

from optseg.core.arguments import folder_of
from optseg.features.items import Items
from optseg.features.measuring import Measuring, measuring_of, with_remembered
from optseg.files import manifest
from optseg.files.recipe import read_recipe
from optseg.files.tables import Reader, Table
from optseg.stimuli.lists.associations import Cues, strongest_cues
from optseg.stimuli.lists.spec import ListsSpec


@dataclass(frozen=True)
class Inputs:
    reader: Reader = field(default_factory=Reader)
    measuring: Measuring = Measuring()
    items: Table | None = None
    norms: list[Table] = field(default_factory=list)
    exclude: list[Table] = field(default_factory=list)
    chosen: tuple[str, ...] = ()  # words of saved lists, which today's built-in pool may lack
    previous: Table | None = None
    keep: list[Table] = field(default_factory=list)
    opened: Items | None = None  # the items of an earlier pool, with all that was measured of them
    cues: Cues | None = None  # from association norms; their table is the last of `norms`


def read_inputs(spec: ListsSpec) -> Inputs:
    reader = Reader(spec := with_remembered(spec, spec.items))
    items = None if spec.items is None else reader.read(spec.items, spec.names)
    norms = reader.read_all(spec.norms, spec.names)
    inputs = Inputs(
        reader,
        measuring_of(spec, reader, [] if items is None else [items, *norms]),
        items=items,
        norms=norms,
        exclude=reader.read_all(spec.exclude),
        previous=None if spec.previous is None else reader.read(spec.previous),
        keep=reader.read_all(spec.keep),
    )
    if spec.associations is not None:
        associations = reader.read(spec.associations, spec.columns.values())
        id = "word" if items is None else Items.from_table(items, spec.id, may_be_empty=True).id
        others = norms if items is None else [items, *norms]
        cues = strongest_cues(associations, spec.columns, inputs.measuring.language_of(id), others)
        inputs = replace(inputs, norms=[*norms, cues.norms], cues=cues)
    reader.files()  # refuses a wrong sheet before the long work
    return inputs


def saved_spec(source: object) -> ListsSpec | None:
    """What made the lists in a folder. None for anything but a folder of lists that optseg made."""
    folder = folder_of(getattr(source, "loaded_from", None) or source)
    if not (folder and manifest.kind_of(folder) == "lists" and (folder / "recipe.toml").is_file()):
        return None
    spec = read_recipe(folder)[1]
    return spec if isinstance(spec, ListsSpec) else None
