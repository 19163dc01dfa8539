"""Declaring `optseg features` and `optseg data`, the two commands that are not steps.

Typer shows each function's docstring as the command's help.
"""

from pathlib import Path
from typing import Annotated

import typer

from optseg.core.registry import terminal_function

LanguageOption = Annotated[
    str | None, typer.Option(metavar="LANGUAGE", help="A language, such as es or Spanish.")
]
LexiconOption = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Your own list of its words.")
]
DownloadName = Annotated[
    str, typer.Argument(help="concreteness, aoa, subtlex-nl, glove or wordnet.")
]

data_group = typer.Typer(rich_markup_mode=None)


def features(language: LanguageOption = None, lexicon: LexiconOption = None) -> None:
    """List the built-in features and their sources."""
    terminal_function("print_features")(language, lexicon)


@data_group.callback(invoke_without_command=True)
def data(context: typer.Context) -> None:
    """Show, fetch or add the downloadable data."""
    if context.invoked_subcommand is None:
        terminal_function("print_downloads")()


@data_group.command()
def fetch(names: Annotated[list[str], typer.Argument(help="As `optseg data` lists them.")]) -> None:
    """Download ahead of time, for a machine that will be offline."""
    terminal_function("fetch_downloads")(names)


@data_group.command()
def add(name: DownloadName, file: Path) -> None:
    """Take a copy that you got by hand."""
    terminal_function("add_download")(name, file)
