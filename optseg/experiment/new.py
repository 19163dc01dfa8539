"""A new study folder. rating/ and timed/ each have a template and what fills it."""

import warnings
from importlib import import_module
from pathlib import Path
from typing import Any

import tomlkit
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from optseg.core.errors import OptsegError
from optseg.core.spelling import command, option
from optseg.experiment import locks
from optseg.experiment.columns import write_study_codebook
from optseg.experiment.design import load_design
from optseg.experiment.item_language import ItemLanguage, check_languages, stated_language
from optseg.experiment.spec import NewSpec
from optseg.experiment.study import load_study
from optseg.experiment.tasks import all_tasks
from optseg.experiment.texts import WORKED, text_languages, usual_texts
from optseg.features.items import Items
from optseg.features.pictures.column import holds_files, passed_over
from optseg.features.pictures.copies import FILE_COLUMN
from optseg.files.folders import result_folder
from optseg.files.listings import paths_in
from optseg.files.manifest import Manifest, write_manifest
from optseg.files.recipe import write_recipe
from optseg.files.tables import Reader, write_table
from optseg.files.tables.write import copy_bytes
from optseg.languages import pack

_TEMPLATES = Environment(
    loader=FileSystemLoader(WORKED), undefined=StrictUndefined, keep_trailing_newline=True
)


def write_study(spec: NewSpec) -> Path:
    check_languages(spec)
    folder, kind, reader = spec.folder, all_tasks()[spec.task], Reader(spec)
    if folder.is_dir() and paths_in(folder):
        raise OptsegError(f"{folder} is not empty. Choose another name.")
    example = WORKED / f"items_{spec.item_language or spec.language or 'en'}.csv"
    if spec.items is None and not example.is_file():
        raise OptsegError(f"The example items are English or Dutch. Give {option('items')}.")
    if spec.items is None and kind.kind != "rating":
        raise OptsegError(f"The task {spec.task} needs {option('items')}.")
    table = reader.read(example if spec.items is None else spec.items, [spec.id])
    module = import_module(f"optseg.experiment.{kind.kind}.new")
    if kind.kind == "timed":
        table = module.table_to_keep(spec, kind, table)
    own = Items.from_table(table, spec.id)
    pictures = own.need_pictures("A study") if holds_files(table, own.id) else own.pictures
    if pictures is not None:
        pictures.refuse_faults()
    name = "items" + "".join(Path(table.filename).suffixes[-1 - table.filename.endswith(".gz") :])
    name = name if pictures is None else "items.csv"
    stated = stated_language(spec, own.id)
    language, remarks = _text_language(spec, stated)
    texts = usual_texts(language)
    # The recipe holds a copy of the items, which lacks their folder's language.
    item_language = stated.code or (spec.language if spec.language != language else None)
    reader.spec = spec.but(language=language, item_language=item_language)
    notes = remarks + table.notes + passed_over(table, own.id, pictures)
    with result_folder(folder, False, "study", reader.files()) as new:
        # Without a manifest, its items would be read as in a folder from 0.2.0.
        write_manifest(new, Manifest("study", {}))
        fills = module.fills_of(spec, kind, table, texts, reader, new, notes)
        if spec.practice is not None and (practice := reader.table_of(spec.practice)):
            notes += [note for note in practice.notes if note not in notes]
        if pictures is None:
            (new / name).write_bytes(copy_bytes(table))
        else:
            copies = pictures.copy(table.cells.index, new).to_numpy()
            write_table(table.tidy().assign(**{FILE_COLUMN: copies}), new / name)
        fills = {"task": spec.task, "seed": spec.seed, "items": name, "id": spec.id} | fills
        text = _study_file(kind.kind, fills | {"pictures": pictures and FILE_COLUMN})
        (new / "study.toml").write_bytes(text.encode())
        (new / "run.py").write_bytes((WORKED / "run.py.txt").read_bytes())
        held = {"items": name}
        if spare := fills.get("spare"):  # so that the recipe gives the same study anywhere
            held["practice"], reader.spec = spare, reader.spec.but(practice=new / spare)
        write_recipe(reader, new, folder, held=held)
        load_design(study := load_study(new))
        write_study_codebook(study, table, name)
        with locks.study_lock(new):  # makes its file, so that a refused change adds none later
            pass
    for note in notes:
        warnings.warn(note, stacklevel=4)
    return folder


def _text_language(spec: NewSpec, of_items: ItemLanguage) -> tuple[str, list[str]]:
    """Return the language of the texts, with notes unless it is English by right."""
    wanted = spec.language or (of_items.code if of_items.name else "en")
    how = f"`{command('set_study', spec.folder, text='NAME=TEXT')}` or study.toml"
    if wanted is None or wanted not in text_languages():
        name = pack(wanted).name if wanted else of_items.name
        return "en", [f"optseg has no texts in {name}. Translate the English ones with {how}."]
    if wanted == "en":
        return "en", []
    notes = [f"The texts are model-written. Have a native speaker check them, and use {how}."]
    if spec.task not in usual_texts(wanted).get("tasks", {}):
        notes.append("This task's own texts are in English.")
    return wanted, notes


def _study_file(kind: str, fills: dict[str, Any]) -> str:
    template = _TEMPLATES.get_template(f"{kind}.toml.jinja")
    return template.render(toml=lambda value: tomlkit.item(value).as_string(), **fills)
