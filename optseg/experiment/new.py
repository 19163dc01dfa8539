"""A new study folder: the worked study, or the same around the user's own items."""

import warnings
from pathlib import Path

import tomlkit
from jinja2 import StrictUndefined, Template

from optseg.core.errors import OptsegError, listing
from optseg.experiment.columns import write_study_codebook
from optseg.experiment.design import load_design
from optseg.experiment.spec import NewSpec
from optseg.experiment.study import items_by_type, load_study
from optseg.experiment.tasks import all_tasks
from optseg.features.items import Items
from optseg.features.pictures.column import holds_files, passed_over
from optseg.features.pictures.copies import FILE_COLUMN
from optseg.files.folders import result_folder
from optseg.files.recipe import write_recipe
from optseg.files.tables import Reader, write_table
from optseg.files.tables.write import copy_bytes

WORKED = Path(__file__).parent / "worked"


def write_study(spec: NewSpec) -> Path:
    folder, language, items, id, task = spec.folder, spec.language, spec.items, spec.id, spec.task
    tasks, reader = all_tasks(), Reader(spec)
    if folder.is_dir() and any(folder.iterdir()):
        raise OptsegError(f"{folder} is not empty. Choose another name.")
    table = reader.read(WORKED / f"items_{language}.csv" if items is None else items, [id])
    files, blocks_by = reader.files(), table.find_first(["item_type"])
    by_type = items_by_type(table, id, blocks_by)
    size = tasks[task].set_size
    if (fewest := min(map(len, by_type.values()))) < size:
        needed = ("one item", "two items", "three items", "four items")[size - 1]
        raise OptsegError(f"{task.capitalize()} needs {needed} of each type, and one has {fewest}.")
    texts = tomlkit.parse((WORKED / "texts.toml").read_text("utf-8")).unwrap()[language]
    wording, own = texts.pop("pictures"), Items.from_table(table, id)
    written = {name: kind for name, kind in tasks.items() if kind.place or name == task}
    task_texts = {name: kind.texts[language] for name, kind in written.items()}
    pictures = own.need_pictures("A study") if holds_files(table, own.id) else own.pictures
    if pictures is not None:
        pictures.refuse_faults()
        texts |= wording
        for name, kind in written.items():
            task_texts[name] = task_texts[name] | kind.picture_texts.get(language, {})
    rated = {item.casefold() for own in by_type.values() for item in own}
    practice = [item for item in texts["practice_items"] if item.casefold() not in rated]
    name = "items" + "".join(Path(table.filename).suffixes[-1 - table.filename.endswith(".gz") :])
    name = name if pictures is None else "items.csv"
    study_file = Template(
        (WORKED / "study.toml.jinja").read_text("utf-8"),
        undefined=StrictUndefined,
        keep_trailing_newline=True,
    ).render(
        toml=lambda value: tomlkit.item(value).as_string(),
        task=task,
        task_names=listing(written, last="or"),
        task_settings={key: value for kind in written.values() for key, value in kind()},
        task_texts=task_texts,
        seed=spec.seed,
        items=name,
        id=id,
        pictures=pictures and FILE_COLUMN,
        blocks_by=blocks_by,
        trials=min(tasks[task].usual_trials, fewest // size),
        practice=practice,
        practice_trials=5 * (len(practice) >= size),
        t=texts,
        is_worked=items is None and tasks[task].limits_times,
    )
    with result_folder(folder, False, "study", files) as new:
        if pictures is None:
            (new / name).write_bytes(copy_bytes(table))
        else:
            copies = pictures.copy(table.cells.index, new).to_numpy()
            write_table(table.tidy().assign(**{FILE_COLUMN: copies}), new / name)
        (new / "study.toml").write_bytes(study_file.encode())
        (new / "run.py").write_bytes((WORKED / "run.py.txt").read_bytes())
        write_recipe(reader, new, folder, held={"items": name})
        load_design(study := load_study(new))
        write_study_codebook(study, table, name)
    for note in table.notes + passed_over(table, own.id, pictures):
        warnings.warn(note, stacklevel=4)
    return folder
