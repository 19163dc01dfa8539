"""recipe.toml: all that is needed to make the same lists again."""

import hashlib
import platform
from functools import partial
from importlib.metadata import version
from pathlib import Path

import pandas as pd
import tomlkit
from pydantic import BaseModel, ConfigDict

from optseg import __version__
from optseg.core.arguments import PathLike
from optseg.core.errors import OptsegError
from optseg.features.sources import identities
from optseg.files.folders import path_from
from optseg.files.settings import read_toml, toml_path
from optseg.files.tables import Hints, Table, keep_copy, read_kept
from optseg.files.tables.write import copy_hash
from optseg.models import pretrained
from optseg.models.vectors import is_name
from optseg.stimuli.lists.pool import Pool
from optseg.stimuli.lists.settings import Inputs, Settings

FORMAT = 1


class Files(BaseModel):
    """Paths from the recipe's folder."""

    model_config = ConfigDict(extra="forbid")

    items: str | None = None
    norms: list[str] = []
    exclude: list[str] = []
    previous: str | None = None
    vectors: str | None = None
    pictures: str | None = None  # the folder where the paths in `items` start


class Recipe(BaseModel):
    model_config = ConfigDict(extra="forbid")

    format: int
    version: str = ""
    machine: str = ""
    fingerprint: str = ""
    settings: Settings
    files: Files = Files()
    data: dict[str, str] = {}  # the hash or version of each set of data


def machine() -> str:
    libraries = ", ".join(f"{name} {version(name)}" for name in ("numpy", "numba", "scipy", "nltk"))
    return f"{platform.system()} {platform.machine()}, {libraries}"


def fingerprint(items: pd.DataFrame) -> str:
    """The same for the same items in the same lists and conditions."""
    columns = [items.columns[0], "list", *(["condition"] if "condition" in items else [])]
    lines = sorted("\t".join(map(str, row)) for row in items[columns].to_numpy().tolist())
    return hashlib.sha256("\n".join(lines).encode()).hexdigest()[:16]


def data_of(pool: Pool, inputs: Inputs) -> dict[str, str]:
    tables = {"items": inputs.items, "previous": inputs.previous}
    tables |= {f"norms-{n}": table for n, table in enumerate(inputs.norms, 1)}
    tables |= {f"exclude-{n}": table for n, table in enumerate(inputs.exclude, 1)}
    hashes = {role: copy_hash(table) for role, table in tables.items() if table is not None}
    if pool.vectors is not None:
        hashes["vectors"] = pool.vectors.sha256
    if pool.items.pictures is not None:
        hashes["pictures"] = pool.items.pictures.sha256()
    hashes |= {Path(name).name: pretrained.identity(name) for name in pool.items.models_used}
    return identities(pool.sources) | hashes


def write_recipe(
    settings: Settings, inputs: Inputs, pool: Pool, mark: str, folder: Path, final: Path
) -> None:
    """Write into `folder`, which will become `final`. Only tables are small enough to copy."""

    copy = partial(keep_copy, folder=folder)
    vectors = None
    if (source := inputs.vectors) is not None:
        vectors = str(source) if is_name(source) else path_from(final, source)
    files = Files(
        items=copy(inputs.items) if inputs.items else None,
        norms=[copy(table) for table in inputs.norms],
        exclude=[copy(table) for table in inputs.exclude],
        previous=copy(inputs.previous) if inputs.previous else None,
        vectors=vectors,
        pictures=path_from(final, inputs.items.folder)
        if inputs.items and pool.items.pictures
        else None,
    )
    chosen = settings.model_dump(exclude_defaults=True)
    # Spelled out, because they decide the result.
    chosen |= settings.model_dump(include={"language", "method", "objective", "effort"})
    document = tomlkit.document()
    document.add(tomlkit.comment("To make these lists again: optseg lists --recipe THIS --out DIR"))
    document.update(format=FORMAT, version=__version__, machine=machine(), fingerprint=mark)
    tables = {"settings": chosen, "files": files.model_dump(exclude_defaults=True)}
    document.update({k: v for k, v in (tables | {"data": data_of(pool, inputs)}).items() if v})
    (folder / "recipe.toml").write_bytes(tomlkit.dumps(document).encode())


def read_recipe(source: PathLike) -> tuple[Recipe, Inputs]:
    if (Path(source).expanduser() / "nonwords.csv").is_file():
        raise OptsegError(
            f"{source} holds nonwords. To replace some, use `optseg nonwords --from`."
        )
    path = toml_path(source, "recipe.toml")
    recipe = read_toml(path, Recipe, FORMAT)
    is_older = recipe.version in ("0.1.0", "0.2.0")
    if is_older and recipe.files.items is None:
        recipe.settings = recipe.settings.model_copy(update={"open_ends_unlimited": True})
    hints = Hints(columns=tuple(filter(None, recipe.settings.names)), is_older=is_older)
    read = [path]

    def table(name: str) -> Table:
        read.append(path.parent / name)
        return read_kept(path.parent, name, hints)

    files = recipe.files
    vectors, items = files.vectors, table(files.items) if files.items else None
    if items is not None and files.pictures is not None:
        items.folder = (path.parent / files.pictures).resolve()
        if not items.folder.is_dir():
            raise OptsegError(
                f"The pictures were in {items.folder}, which is gone. Put them back, or give their "
                f"folder as `pictures` in {path}."
            )
    return recipe, Inputs(
        items=items,
        norms=[table(name) for name in files.norms],
        exclude=[table(name) for name in files.exclude],
        previous=table(files.previous) if files.previous else None,
        vectors=vectors
        if vectors is None or is_name(vectors, path.parent)
        else (path.parent / vectors).resolve(),
        files=read,
    )
