"""Options that several commands share, so that one idea has one name."""

from pathlib import Path
from typing import Annotated, Any

import typer


def option(metavar: str, help: str, *names: str) -> Any:
    return typer.Option(*names, metavar=metavar, help=help, show_default=False)


def commas(repeated: list[str] | None) -> str | None:
    """`--match a --match b` means `--match a,b`."""
    return ",".join(repeated) if repeated else None


def show_saved(result: object, out: Path) -> None:
    print(f"{result}\n\nSaved in {out}. Open {out / 'report.html'} in a browser.")


Items = Annotated[Path, typer.Argument(help="A CSV, TSV, xlsx or text file of items.")]
Out = Annotated[Path, option("DIR", "The folder to write.")]
Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace earlier output.")]
Seed = Annotated[
    int | None, option("N", "The same seed gives the same result. Default: a new one.")
]
Id = Annotated[
    str | None, option("COLUMN", "The column that names the items. Default: the first.", "--id")
]
Language = Annotated[str, option("en|nl", "The language of the built-in features. Default: en.")]
Norms = Annotated[list[Path] | None, option("FILE", "A table of norms to join. Repeatable.")]
Match = Annotated[list[str] | None, option("A,B:2", "Features or columns, with optional weights.")]
Vectors = Annotated[str | None, option("glove|FILE", "Word vectors, to match on meaning.")]
Map = Annotated[bool, typer.Option("--map", help="Add a UMAP map to the report (a minute).")]
