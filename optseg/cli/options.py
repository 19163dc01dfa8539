"""Options that several commands share, so that one idea has one name."""

from pathlib import Path
from typing import Annotated, Any

import typer

from optseg.core.errors import OptsegError, listing


def option(metavar: str, help: str, *names: str) -> Any:
    return typer.Option(*names, metavar=metavar, help=help, show_default=False)


def commas(repeated: list[str] | None) -> str | None:
    """`--match a --match b` means `--match a,b`."""
    return ",".join(repeated) if repeated else None


def refuse_others(context: typer.Context, why: str, allowed: set[str]) -> None:
    """An option that would be ignored is refused instead."""
    given = [
        parameter.opts[0] if parameter.name != "items" else "a file of items"
        for parameter in context.command.params
        if parameter.name not in {"out", "map", "overwrite", *allowed}
        and getattr(context.get_parameter_source(parameter.name or ""), "name", "") == "COMMANDLINE"
    ]
    if given:
        raise OptsegError(f"{why}. Leave out {listing(given)}.")


def show_saved(result: object, out: Path) -> None:
    print(f"{result}\n\nSaved in {out}. Open {out / 'report.html'} in a browser.")


Items = Annotated[Path, typer.Argument(help="A table or text file, or a folder of pictures.")]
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
Vectors = Annotated[str | None, option("glove|FILE|MODEL", "Embeddings, to match on meaning.")]
Background = Annotated[
    str | None, option("COLOUR", "Measure pictures on this colour. Default: opaque pixels only.")
]
LanguageModel = Annotated[
    str | None, option("MODEL", "For surprisal. Default: distilbert/distilgpt2.")
]
Pair = Annotated[str | None, option("A,B", "The columns that sound_distance compares.")]
Sheet = Annotated[
    list[str] | None,
    option("NAME", "A workbook's sheet. Default: the one with the columns asked for. Repeatable."),
]
Where = Annotated[
    list[str] | None, option("RULE", "Keep rows such as frequency=3..5 or pos=noun. Repeatable.")
]
Map = Annotated[bool, typer.Option("--map", help="Add a UMAP map to the report (a minute).")]
