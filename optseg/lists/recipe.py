"""recipe.toml: all that is needed to make the same lists again."""

import hashlib
import os
import platform
from importlib.metadata import version
from pathlib import Path

import pandas as pd
import tomlkit
from pydantic import BaseModel, ConfigDict

from optseg import __version__
from optseg.features.sources import identities
from optseg.lists.pool import Pool
from optseg.lists.settings import Inputs, Settings
from optseg.output import PathLike
from optseg.tables import Table, read_table
from optseg.toml_files import read_toml, toml_path
from optseg.vectors import is_name

FORMAT = 1


class Files(BaseModel):
    """Paths from the recipe's folder."""

    model_config = ConfigDict(extra="forbid")

    items: str | None = None
    norms: list[str] = []
    exclude: list[str] = []
    previous: str | None = None
    vectors: str | None = None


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
    hashes = {role: table.sha256 for role, table in tables.items() if table is not None}
    vectors = {} if pool.vectors is None else {"vectors": pool.vectors.sha256}
    return identities(pool.sources) | hashes | vectors


def write_recipe(
    settings: Settings, inputs: Inputs, pool: Pool, mark: str, folder: Path, final: Path
) -> None:
    """Write into `folder`, which will become `final`. Tables are copied; vectors are too large."""

    def copy(table: Table) -> str:
        path = folder / "inputs" / table.filename
        while path.exists():
            path = path.with_name("_" + path.name)
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(table.raw)
        return f"inputs/{path.name}"

    files = Files(
        items=copy(inputs.items) if inputs.items else None,
        norms=[copy(table) for table in inputs.norms],
        exclude=[copy(table) for table in inputs.exclude],
        previous=copy(inputs.previous) if inputs.previous else None,
        vectors=None if inputs.vectors is None else _vectors_path(inputs.vectors, final),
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


def _vectors_path(vectors: PathLike, folder: Path) -> str:
    if is_name(vectors):
        return str(vectors)
    path, home = Path(vectors).expanduser().resolve(), folder.expanduser().resolve()
    # A relative path survives moving the whole project, and names nobody's home folder.
    return Path(os.path.relpath(path, home) if path.drive == home.drive else path).as_posix()


def read_recipe(source: PathLike) -> tuple[Recipe, Inputs]:
    path = toml_path(source, "recipe.toml")
    recipe = read_toml(path, Recipe, FORMAT)

    def table(name: str) -> Table:
        return read_table(path.parent / name)

    files = recipe.files
    vectors = files.vectors
    return recipe, Inputs(
        items=table(files.items) if files.items else None,
        norms=[table(name) for name in files.norms],
        exclude=[table(name) for name in files.exclude],
        previous=table(files.previous) if files.previous else None,
        vectors=vectors
        if vectors is None or is_name(vectors, path.parent)
        else (path.parent / vectors).resolve(),
    )
