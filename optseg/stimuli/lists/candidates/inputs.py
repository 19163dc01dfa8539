"""The tables that a spec of lists names, once they are read."""

from dataclasses import dataclass, field, replace

from optseg.core.arguments import folder_of
from optseg.features.items import Items
from optseg.features.measurement_options import (
    MeasurementOptions,
    read_measurement_options,
    with_inherited_language,
)
from optseg.files import manifest
from optseg.files.recipe import read_recipe
from optseg.files.tables import Reader, Table
from optseg.stimuli.lists.candidates.strongest_cues import StrongestCues, find_strongest_cues
from optseg.stimuli.lists.spec import ListsSpec


@dataclass(frozen=True)
class Inputs:
    """The tables that lists are made from, and the settings for measuring their items."""

    reader: Reader = field(default_factory=Reader)
    measuring: MeasurementOptions = MeasurementOptions()
    items: Table | None = None  # None stands for the built-in pool
    norms: list[Table] = field(default_factory=list)
    exclude: list[Table] = field(default_factory=list)
    chosen: tuple[str, ...] = ()  # words of saved lists, which today's built-in pool may lack
    previous: Table | None = None  # the items of the lists that are being refilled
    keep: list[Table] = field(default_factory=list)
    measured_items: Items | None = None  # of an earlier pool, so that nothing is measured again
    cues: StrongestCues | None = None  # from association norms; their table is the last of `norms`


def read_inputs(spec: ListsSpec) -> Inputs:
    """Read every table that the spec names: the items, norms, exclusions and so on."""
    spec = with_inherited_language(spec, spec.items)
    reader = Reader(spec)
    items = None if spec.items is None else reader.read(spec.items, spec.named_columns)
    norms = reader.read_all(spec.norms, spec.named_columns)
    inputs = Inputs(
        reader,
        read_measurement_options(spec, reader, [] if items is None else [items, *norms]),
        items=items,
        norms=norms,
        exclude=reader.read_all(spec.exclude),
        previous=None if spec.previous is None else reader.read(spec.previous),
        keep=reader.read_all(spec.keep),
    )
    if spec.associations is not None:
        associations = reader.read(spec.associations, spec.columns.values())
        id_column = "word"
        other_tables = norms
        if items is not None:
            id_column = Items.from_table(items, spec.id, may_be_empty=True).id
            other_tables = [items, *norms]
        language = inputs.measuring.language_of(id_column)
        cues = find_strongest_cues(associations, spec.columns, language, other_tables)
        inputs = replace(inputs, norms=[*norms, cues.norms], cues=cues)
    reader.checked_input_files()  # refuses a wrong sheet before the long work
    return inputs


def read_saved_spec(source: object) -> ListsSpec | None:
    """Return the spec in the recipe of a folder of lists, or of a result loaded from one.

    Return None for any other source.
    """
    folder = folder_of(getattr(source, "loaded_from", None) or source)
    if folder is None or manifest.folder_kind(folder) != "lists":
        return None
    if not (folder / "recipe.toml").is_file():
        return None
    _, spec = read_recipe(folder)
    return spec if isinstance(spec, ListsSpec) else None
