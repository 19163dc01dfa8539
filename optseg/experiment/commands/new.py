"""`optseg study new`: write a new study folder.

worked/ has a template of study.toml for each kind of study. The values that fill it come from
rating/new.py or timed/new.py.
"""

import warnings
from importlib import import_module
from pathlib import Path
from typing import Any

import tomlkit
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from optseg.core.errors import OptsegError
from optseg.core.option_names import command, option
from optseg.experiment.commands.codebook import write_study_codebook
from optseg.experiment.default_texts import TEMPLATE_FOLDER, read_default_texts, text_languages
from optseg.experiment.design import load_design
from optseg.experiment.items.language import ItemLanguage, refuse_unknown_languages, stated_language
from optseg.experiment.spec import NewSpec
from optseg.experiment.storage import locks
from optseg.experiment.study import load_study
from optseg.experiment.task_classes import all_tasks
from optseg.features.items import Items
from optseg.features.pictures.column import Pictures, has_picture_names, notes_on_uncopied_pictures
from optseg.features.pictures.copies import PICTURE_FILE_COLUMN
from optseg.files.folders import result_folder
from optseg.files.listings import paths_in
from optseg.files.manifest import Manifest, write_manifest
from optseg.files.recipe import write_recipe
from optseg.files.tables import Reader, Table, write_table
from optseg.files.tables.write import stored_copy_bytes
from optseg.languages import language_pack

_TEMPLATES = Environment(
    loader=FileSystemLoader(TEMPLATE_FOLDER), undefined=StrictUndefined, keep_trailing_newline=True
)


def write_study(spec: NewSpec) -> Path:
    """Write a whole new study, with its settings, items, design and recipe. Return its folder."""
    refuse_unknown_languages(spec)
    task_class = all_tasks()[spec.task]
    reader = Reader(spec)
    if spec.folder.is_dir() and paths_in(spec.folder):
        raise OptsegError(f"{spec.folder} is not empty. Choose another name.")
    table = _read_items(spec, reader, task_class.kind)
    kind_module = import_module(f"optseg.experiment.{task_class.kind}.new")
    if task_class.kind == "timed":
        table = kind_module.table_to_keep(spec, task_class, table)
    items = Items.from_table(table, spec.id)
    if has_picture_names(table, items.id):
        pictures: Pictures | None = items.require_pictures("A study")
    else:
        pictures = items.pictures
    if pictures is not None:
        pictures.refuse_faults()

    item_language = stated_language(spec, items.id)
    text_language, language_notes = _choose_text_language(spec, item_language)
    # The recipe holds a copy of the items, which lacks their folder's language.
    recorded_language = item_language.code
    if not recorded_language and spec.language != text_language:
        recorded_language = spec.language
    reader.spec = spec.with_changes(language=text_language, item_language=recorded_language)
    notes = language_notes + table.notes + notes_on_uncopied_pictures(table, items.id, pictures)

    with result_folder(spec.folder, False, "study", reader.checked_input_files()) as new_folder:
        # Without a manifest, its items would be read as in a folder from 0.2.0.
        write_manifest(new_folder, Manifest("study", {}))
        texts = read_default_texts(text_language)
        kind_values = kind_module.fills_of(
            spec, task_class, table, texts, reader, new_folder, notes
        )
        practice_table = None if spec.practice is None else reader.table_read_from(spec.practice)
        if practice_table:
            notes += [note for note in practice_table.notes if note not in notes]
        items_file_name = _copy_items(table, pictures, new_folder)
        template_values = {
            "task": spec.task,
            "seed": spec.seed,
            "items": items_file_name,
            "id": spec.id,
            **kind_values,
            "pictures": PICTURE_FILE_COLUMN if pictures else None,
        }
        study_toml = _render_study_toml(task_class.kind, template_values)
        (new_folder / "study.toml").write_bytes(study_toml.encode())
        (new_folder / "run.py").write_bytes((TEMPLATE_FOLDER / "run.py.txt").read_bytes())
        copied_inputs = {"items": items_file_name}
        # With the spare items in it, the recipe gives the same study anywhere.
        if spare_file_name := kind_values.get("spare"):
            copied_inputs["practice"] = spare_file_name
            reader.spec = reader.spec.with_changes(practice=new_folder / spare_file_name)
        write_recipe(reader, new_folder, spec.folder, existing_copies=copied_inputs)
        study = load_study(new_folder)
        load_design(study)
        write_study_codebook(study, table, items_file_name)
        # This makes the lock's file, so that a refused change adds none later.
        with locks.study_lock(new_folder):
            pass
    for note in notes:
        warnings.warn(note, stacklevel=4)
    return spec.folder


def _read_items(spec: NewSpec, reader: Reader, task_kind: str) -> Table:
    """Read the user's items, or else the example items, which suit only a rating task."""
    if spec.items is not None:
        return reader.read(spec.items, [spec.id])
    example = TEMPLATE_FOLDER / f"items_{spec.item_language or spec.language or 'en'}.csv"
    if not example.is_file():
        raise OptsegError(f"The example items are English or Dutch. Give {option('items')}.")
    if task_kind != "rating":
        raise OptsegError(f"The task {spec.task} needs {option('items')}.")
    return reader.read(example, [spec.id])


def _copy_items(table: Table, pictures: Pictures | None, folder: Path) -> str:
    """Copy the items and any pictures into a study's folder, and return the table's file name.

    Without pictures, the table keeps its format, as in items.xlsx or items.csv.gz.
    """
    if pictures is not None:
        picture_files = pictures.copy(table.cells.index, folder).to_numpy()
        items = table.typed_frame().assign(**{PICTURE_FILE_COLUMN: picture_files})
        write_table(items, folder / "items.csv")
        return "items.csv"
    n_suffixes = 2 if table.filename.endswith(".gz") else 1
    file_name = "items" + "".join(Path(table.filename).suffixes[-n_suffixes:])
    (folder / file_name).write_bytes(stored_copy_bytes(table))
    return file_name


def _choose_text_language(spec: NewSpec, item_language: ItemLanguage) -> tuple[str, list[str]]:
    """Return the code of the language for the participants' texts, and notes for the user.

    It is the study's language, or else the items'. English stands in if optseg has no such texts.
    """
    wanted = spec.language or (item_language.code if item_language.name else "en")
    editors = f"`{command('set_study', spec.folder, text='NAME=TEXT')}` or study.toml"
    if wanted is None or wanted not in text_languages():
        name = language_pack(wanted).name if wanted else item_language.name
        return "en", [f"optseg has no texts in {name}. Translate the English ones with {editors}."]
    if wanted == "en":
        return "en", []
    notes = [f"The texts are model-written. Have a native speaker check them, and use {editors}."]
    if spec.task not in read_default_texts(wanted).get("tasks", {}):
        notes.append("This task's own texts are in English.")
    return wanted, notes


def _render_study_toml(task_kind: str, template_values: dict[str, Any]) -> str:
    """Return the text of a new study.toml, from the template for "rating" or "timed" tasks."""
    template = _TEMPLATES.get_template(f"{task_kind}.toml.jinja")
    return template.render(toml=lambda value: tomlkit.item(value).as_string(), **template_values)
