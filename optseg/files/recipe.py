"""recipe.toml: all that is needed to run a step again."""

import os
import platform
import re
from collections.abc import Callable, Collection
from dataclasses import dataclass, field, replace
from functools import cache, partial
from importlib.metadata import version
from pathlib import Path, PureWindowsPath
from typing import Any

import tomlkit
from pydantic import BaseModel, ConfigDict

from optseg import __version__
from optseg.core.arguments import PathLike, as_list
from optseg.core.errors import OptsegError, unknown_name_error
from optseg.core.spec import Option, Spec
from optseg.core.step import step_of, steps
from optseg.files import manifest, upgrade
from optseg.files.folders import portable_path
from optseg.files.settings import parse_toml, read_toml_text, toml_path
from optseg.files.tables import Reader, ReadOptions, Table, read_stored_copy, read_table, store_copy

RECIPE_FORMAT = 1


class Recipe(BaseModel):
    """The contents of a recipe.toml."""

    model_config = ConfigDict(extra="forbid")

    format: int
    step: str = "make_lists"  # In 0.1.0 and 0.2.0, only this step had recipes, which named none.
    version: str = ""  # This is optseg's.
    machine: str = ""
    fingerprint: str = ""  # This is a short hash of the result.
    settings: dict[str, Any] = {}
    files: dict[str, str | list[str]] = {}  # These are paths from the recipe's folder, by option.
    data: dict[str, str] = {}  # This has the hash or version of each set of data.


@cache
def describe_machine() -> str:
    """Return the system, the processor, and the versions of the libraries that affect results."""
    libraries = ", ".join(f"{name} {version(name)}" for name in ("numpy", "numba", "scipy", "nltk"))
    return f"{platform.system()} {platform.machine()}, {libraries}"


def write_recipe(
    reader: Reader,
    folder: Path,
    final_folder: PathLike,
    fingerprint: str = "",
    data_versions: dict[str, str] | None = None,
    existing_copies: dict[str, str] | None = None,
) -> None:
    """Write the recipe of the run that `reader` served, with copies of its input tables.

    `folder` is being filled, and will become `final_folder`, from which the recipe's paths start.
    `data_versions` are by default the hashes of the tables that were read. `existing_copies` has
    the paths of inputs that the folder holds already, by the field of the spec.
    """
    step = step_of(reader.spec)
    recorder = _InputRecorder(reader, folder, Path(final_folder), existing_copies or {})
    settings, files = _settings_and_files(reader.spec, recorder)
    if reader.picture_folder is not None:
        files["pictures"] = portable_path(Path(final_folder), reader.picture_folder)
    _drop_options_that_copies_ignore(settings, recorder.uncopied_tables())
    recipe = Recipe(
        format=RECIPE_FORMAT,
        step=step.name,
        version=__version__,
        machine=describe_machine(),
        fingerprint=fingerprint,
        settings=settings,
        files=files,
        data=data_versions or reader.input_hashes(),
    )
    document = tomlkit.document()
    document.add(
        tomlkit.comment(f"The recipe for `optseg {step.command}`, or for optseg.repeat in Python.")
    )
    document.update({key: value for key, value in recipe.model_dump().items() if value})
    (folder / "recipe.toml").write_bytes(tomlkit.dumps(document).encode())


@dataclass
class _InputRecorder:
    """Gives each input of a run its path in the recipe, and copies it if it needs a copy."""

    reader: Reader
    folder: Path
    final_folder: Path
    existing_copies: dict[str, str]
    copied_tables: list[Table] = field(default_factory=list)

    def record(self, option: Option, source: Any) -> str:
        """Return what the recipe stores for one input: the path to it, or to a new copy of it.

        A name that is no file, such as that of a model on the hub, is stored as it is.
        """
        storage = option.input_type.file_in_recipe
        is_result_of_lists = getattr(type(source), "kind", None) == "lists"
        if storage == "path" and is_result_of_lists:
            return self._save_nested_result(source)
        if isinstance(source, str | os.PathLike) and storage != "copy":
            if _exists_ignoring_layer(Path(source)):
                return portable_path(self.final_folder, source)
            return str(source)
        table = self.reader.table_read_from(source) or read_table(source)
        self.copied_tables.append(table)
        return self.existing_copies.get(option.field) or store_copy(table, self.folder)

    def uncopied_tables(self) -> list[Table]:
        """Return the tables that were read, and that a repeat will read from their own files."""
        copied_ids = set(map(id, self.copied_tables))
        return [table for table in self.reader.tables if id(table) not in copied_ids]

    def _save_nested_result(self, result: Any) -> str:
        """Save lists that were given as an object in `inputs`, and return the path to them.

        Their table alone would not say how they were matched.
        """
        name = f"inputs/{result.kind}"
        nested_folder = self.folder / name
        nested_folder.mkdir(parents=True)
        result.write(nested_folder)
        final_folder = self.final_folder / name
        write_recipe(
            result.reader, nested_folder, final_folder, result.fingerprint(), result.data_versions()
        )
        manifest.write_manifest(nested_folder, manifest.Manifest(result.kind, {}))
        return name


def _settings_and_files(
    spec: Spec, recorder: _InputRecorder
) -> tuple[dict[str, Any], dict[str, Any]]:
    """Return a recipe's `settings` and `files`: the spec's options that have a value, by name.

    Options that are None, False or empty are left out, and so are those that are not recorded.
    """
    settings: dict[str, Any] = {}
    files: dict[str, Any] = {}
    for option in spec.options():
        value = getattr(spec, option.field)
        is_empty = value is None or value is False or (isinstance(value, list | dict) and not value)
        if is_empty or not option.is_recorded:
            continue
        is_path = isinstance(value, str | os.PathLike)
        if option.input_type.file_in_recipe == "private" and not is_path:
            files[option.name] = ""  # Responses are never copied, so a repeat asks for them.
        elif option.input_type.file_in_recipe:
            files[option.name] = _convert_each(recorder.record, option, value)
        else:
            settings[option.name] = value
    return settings, files


def _drop_options_that_copies_ignore(
    settings: dict[str, Any], uncopied_tables: list[Table]
) -> None:
    """Keep `sheet` and `encoding` in a recipe's settings only for tables that were not copied.

    A copy holds only the sheet that was read, and is in UTF-8.
    """
    sheets = [table.sheet for table in uncopied_tables if table.sheet]
    named_sheets = settings.pop("sheet", None)
    if named_sheets and sheets:
        settings["sheet"] = list(dict.fromkeys(sheets))
    if not any(table.encoding and table.path for table in uncopied_tables):
        settings.pop("encoding", None)


def _convert_each(convert: Callable[[Option, Any], Any], option: Option, value: Any) -> Any:
    """Convert an option's value, or each of its values if the option takes several."""
    if isinstance(value, list) and option.input_type.multiple:
        return [convert(option, element) for element in value]
    return convert(option, value)


def _exists_ignoring_layer(path: Path) -> bool:
    """Return whether a path exists. A model's folder may be followed by a layer, as in bert@8."""
    return Path(re.sub(r"@\d+$", "", str(path))).expanduser().exists()


def read_recipe(source: PathLike, **unrecorded: Any) -> tuple[Recipe, Spec]:
    """Return the recipe in a file or a result folder, and the checked spec that repeats its step.

    `unrecorded` adds or replaces fields of the spec, such as responses that no recipe keeps.
    """
    path = recipe_path(source)
    recipe = open_recipe(path)
    return recipe, _spec_from_recipe(recipe, path, unrecorded)


def refuse_missing_inputs(source: PathLike, replaced_fields: Collection[str] = ()) -> None:
    """Refuse a recipe if an input that it keeps only by path is no longer there.

    `source` is a recipe that `read_recipe` accepts, or its folder. `replaced_fields` are the fields
    of the spec that the caller gives anew. `read_recipe` does not check this, since a step that
    only wants an earlier step's settings does not need its files.
    """
    path = recipe_path(source)
    recipe = open_recipe(path)
    for option in steps()[recipe.step].spec.options():
        if option.input_type.file_in_recipe == "copy" or option.field in replaced_fields:
            continue
        for name in as_list(recipe.files.get(option.name)):
            input_path = path.parent / name
            if _is_path(option, name) and not _exists_ignoring_layer(input_path):
                raise OptsegError(
                    f'The recipe {path} names "{name}" as its `{option.name}`, and there is '
                    f"nothing at {input_path.resolve()}. That input is not copied into a result, "
                    "so the path breaks if one of them is moved. Put the input there, or write its "
                    "present path in the recipe, with forward slashes."
                )


def _is_path(option: Option, name: str) -> bool:
    """Return whether an input's name in a recipe is surely a path, and not the name of a model."""
    may_name_model = option.input_type.in_terminal is str
    # PureWindowsPath knows the full paths of every system.
    return not may_name_model or name.startswith(".") or bool(PureWindowsPath(name).anchor)


def recipe_path(source: PathLike) -> Path:
    """Return the recipe's file, given that file or its result folder. Refuse if there is none."""
    return toml_path(source, upgrade.recipe_filename(Path(source).expanduser()))


def open_recipe(path: Path) -> Recipe:
    """Return the recipe in a file of any release, in today's form."""
    convert = partial(upgrade.upgrade_recipe, path.name)
    return parse_toml(path, read_toml_text(path), Recipe, RECIPE_FORMAT, convert)


def find_recipe(folder: Path) -> Recipe | None:
    """Return the contents of a folder's recipe.toml, or None if it has no such file."""
    path = folder / "recipe.toml"
    return open_recipe(path) if path.is_file() else None


def _spec_from_recipe(recipe: Recipe, path: Path, unrecorded: dict[str, Any]) -> Spec:
    """Return the checked spec for the recipe in the file `path`, with the `unrecorded` fields."""
    all_steps = steps()
    if recipe.step not in all_steps:
        raise unknown_name_error(f"step, as {path} has it, named", recipe.step, all_steps)
    spec_class = all_steps[recipe.step].spec
    option_by_name = {option.name: option for option in spec_class.options()}
    files = {name: file for name, file in recipe.files.items() if name != "pictures"}
    values = {}
    for name, value in (recipe.settings | files).items():
        option = option_by_name.get(name)
        if option is None:
            raise OptsegError(f'In {path}, "{name}" is not a known setting.')
        if not option.input_type.file_in_recipe:
            values[option.field] = value
            continue
        if not value and option.field not in unrecorded:
            raise OptsegError(
                f"{path} was made from a DataFrame of responses, which a result never keeps. Give "
                f"it again in Python: optseg.repeat(recipe, {option.field}=table)"
            )
        values[option.field] = _convert_each(partial(_resolve_input, recipe, path), option, value)
    return spec_class.from_values(values | unrecorded)


def _resolve_input(recipe: Recipe, path: Path, option: Option, name: str) -> Table | Path | str:
    """Return the value for the spec of an input that the recipe in the file `path` calls `name`.

    That is mostly its path. It stays a name if it is no file, as for a model on the hub. A copy is
    read here if its path would not be enough: it needs other rules, or a folder of pictures.
    """
    folder = path.parent
    if option.input_type.file_in_recipe != "copy":
        if option.input_type.in_terminal is str and not _exists_ignoring_layer(folder / name):
            return name
        return (folder / name).resolve()

    rules = upgrade.release_reading_rules(recipe.version)
    table = None if rules is None else read_stored_copy(folder, name, ReadOptions(rules=rules))
    pictures = recipe.files.get("pictures")
    if not (pictures and option.is_argument):
        return table or folder / name
    picture_folder = (folder / str(pictures)).resolve()
    if not picture_folder.is_dir():
        raise OptsegError(
            f"The pictures were in {picture_folder}, which is gone. Put them back, or give their "
            f"folder as `pictures` in {path}."
        )
    return replace(table or read_table(folder / name), folder=picture_folder)
