"""recipe.toml: all that is needed to run a step again."""

import os
import platform
import re
from dataclasses import replace
from functools import cache, partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

import tomlkit
from pydantic import BaseModel, ConfigDict

from optseg import __version__
from optseg.core.arguments import PathLike
from optseg.core.errors import OptsegError, unknown
from optseg.core.spec import Option, Spec
from optseg.core.step import step_of, steps
from optseg.files import manifest, upgrade
from optseg.files.folders import path_from
from optseg.files.settings import parse_toml, toml_path, toml_text
from optseg.files.tables import Hints, Reader, Table, keep_copy, read_kept, read_table
from optseg.files.upgrade import NONWORDS, OlderNonwords  # noqa: F401

FORMAT = 1


class Recipe(BaseModel):
    model_config = ConfigDict(extra="forbid")

    format: int
    step: str = "make_lists"  # the only one that had recipes in 0.1.0 and 0.2.0
    version: str = ""
    machine: str = ""
    fingerprint: str = ""  # of the result
    settings: dict[str, Any] = {}
    files: dict[str, str | list[str]] = {}  # paths from the recipe's folder
    data: dict[str, str] = {}  # the hash or version of each set of data


@cache
def machine() -> str:
    libraries = ", ".join(f"{name} {version(name)}" for name in ("numpy", "numba", "scipy", "nltk"))
    return f"{platform.system()} {platform.machine()}, {libraries}"


def _each(value: Any, option: Option, change: Any) -> Any:
    return (
        [change(one) for one in value]
        if isinstance(value, list) and option.takes.many
        else change(value)
    )


def _exists(path: Path) -> bool:
    """A model's folder may be followed by @ and a layer."""
    return Path(re.sub(r"@\d+$", "", str(path))).expanduser().exists()


def write_recipe(
    reader: Reader,
    folder: Path,
    final: PathLike,
    fingerprint: str = "",
    data: Any = None,
    held: dict[str, str] | None = None,
) -> None:
    """Write into `folder`, which will become `final`. `held` names its own copies, by field."""
    spec, copied = reader.spec, []
    settings: dict[str, Any] = {}
    files: dict[str, Any] = {}

    def kept(source: Any, option: Option) -> str:
        if option.takes.file == "path" and getattr(type(source), "kind", None) == "lists":
            return _keep_whole(source, folder, final)
        if isinstance(source, str | os.PathLike) and option.takes.file != "copy":
            return path_from(Path(final), source) if _exists(Path(source)) else str(source)
        copied.append(table := reader.table_of(source) or read_table(source))
        return (held or {}).get(option.field) or keep_copy(table, folder)

    for option in spec.options():
        value = getattr(spec, option.field)
        is_empty = value is None or value is False or (isinstance(value, list | dict) and not value)
        if is_empty or not option.is_recorded:
            continue
        if option.takes.file == "private" and not isinstance(value, str | os.PathLike):
            files[option.name] = ""  # so that repeating it asks for them
        elif option.takes.file:
            files[option.name] = _each(value, option, lambda one, own=option: kept(one, own))
        else:
            settings[option.name] = value
    if reader.picture_folder is not None:
        files["pictures"] = path_from(Path(final), reader.picture_folder)
    # A copy holds only the sheet that was read.
    sheets = [t.sheet for t in reader.tables if t.sheet and id(t) not in map(id, copied)]
    if settings.pop("sheet", None) and sheets:
        settings["sheet"] = list(dict.fromkeys(sheets))
    if not any(t.encoding and t.path and id(t) not in map(id, copied) for t in reader.tables):
        settings.pop("encoding", None)  # the copies are in UTF-8
    recipe = Recipe(
        format=FORMAT, step=step_of(spec).name, version=__version__, machine=machine(),
        fingerprint=fingerprint, settings=settings, files=files, data=data or reader.hashes(),
    )  # fmt: skip
    document, words = tomlkit.document(), step_of(spec).command
    document.add(
        tomlkit.comment(f"The recipe for `optseg {words}`, or for optseg.repeat in Python.")
    )
    document.update({key: value for key, value in recipe.model_dump().items() if value})
    (folder / "recipe.toml").write_bytes(tomlkit.dumps(document).encode())


def _keep_whole(result: Any, folder: Path, final: PathLike) -> str:
    """Lists that were never saved. Their table alone would not say how they were matched."""
    (own := folder / (name := f"inputs/{result.kind}")).mkdir(parents=True)
    result.write(own)
    write_recipe(result.reader, own, Path(final, name), result.fingerprint(), result.data())
    manifest.write_manifest(own, manifest.Manifest(result.kind, {}))
    return name


def read_recipe(source: PathLike, **unrecorded: Any) -> tuple[Recipe, Spec]:
    path = recipe_path(source)
    recipe = open_recipe(path)
    return recipe, spec_of(recipe, path, **unrecorded)


def recipe_path(source: PathLike) -> Path:
    return toml_path(source, upgrade.recipe_filename(Path(source).expanduser()))


def open_recipe(path: Path) -> Recipe:
    """Return the recipe in a file of any release, in today's form."""
    convert = partial(upgrade.upgrade_recipe, path.name)
    return parse_toml(path, toml_text(path), Recipe, FORMAT, convert)


def recipe_in(folder: Path) -> Recipe | None:
    path = folder / "recipe.toml"
    return open_recipe(path) if path.is_file() else None


def spec_of(recipe: Recipe, path: Path, **unrecorded: Any) -> Spec:
    """`path` is the recipe's file."""
    if recipe.step not in (known := steps()):
        raise unknown(f"step, as {path} has it, named", recipe.step, known)
    kind, home, files = known[recipe.step].spec, path.parent, dict(recipe.files)
    options, pictures = (
        {option.name: option for option in kind.options()},
        files.pop("pictures", ""),
    )
    rules = upgrade.release_reading_rules(recipe.version)

    def found(name: str, option: Option) -> Table | Path | str:
        if option.takes.file != "copy":
            is_name = option.takes.typed is str and not _exists(home / name)
            return name if is_name else (home / name).resolve()
        table = read_kept(home, name, Hints(rules=rules)) if rules else None
        if not (pictures and option.is_argument):
            return table or home / name
        if not (folder := (home / str(pictures)).resolve()).is_dir():
            raise OptsegError(
                f"The pictures were in {folder}, which is gone. Put them back, or give their "
                f"folder as `pictures` in {path}."
            )
        return replace(table or read_table(home / name), folder=folder)

    values = {}
    for name, value in (recipe.settings | files).items():
        if (option := options.get(name)) is None:
            raise OptsegError(f'In {path}, "{name}" is not a known setting.')
        if (is_file := option.takes.file) and not value and option.field not in unrecorded:
            raise OptsegError(
                f"{path} was made from a DataFrame of responses, which a result never keeps. Give "
                f"it again in Python: optseg.repeat(recipe, {option.field}=table)"
            )
        values[option.field] = (
            _each(value, option, lambda n, own=option: found(n, own)) if is_file else value
        )
    return kind.of(values | unrecorded)
