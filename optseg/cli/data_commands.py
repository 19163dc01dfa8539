from pathlib import Path
from typing import Annotated

import typer

from optseg.core.errors import OptsegError
from optseg.files.disk import sha256_of

app = typer.Typer(rich_markup_mode=None)
Name = Annotated[str, typer.Argument(help="concreteness, aoa, subtlex-nl, glove or wordnet.")]


@app.callback(invoke_without_command=True)
def data(context: typer.Context) -> None:
    """Show, fetch or add the downloadable data."""
    if context.invoked_subcommand is not None:
        return
    from optseg.files.resources import RESOURCES, cache_folder, present

    print("Bundled: SUBTLEX-US (CC BY-NC-SA 4.0), Warriner's norms (CC BY-NC-ND 3.0), CMUdict")
    print(f"and wordfreq. Downloads are kept in {cache_folder()}\n")
    for name, resource in RESOURCES.items():
        state = "here" if present(name) else "not here"
        print(f"{name:<13} {state:<9} {resource.title}; {resource.licence}")
    print("\nTo download one now:      optseg data fetch NAME")
    print("To use a copy of your own: optseg data add NAME FILE")


@app.command()
def fetch(names: Annotated[list[str], typer.Argument(help="As `optseg data` lists them.")]) -> None:
    """Download ahead of time, for a machine that will be offline."""
    from optseg.files import resources

    for resource in [resources.resource(name) for name in names]:
        print(f"{resource.name} is in {resources.fetch(resource.name)}")


@app.command()
def add(name: Name, file: Path) -> None:
    """Take a copy that you got by hand."""
    from optseg.files import resources
    from optseg.languages.norms import read_download
    from optseg.models import wordnet
    from optseg.models.vectors.text import GLOVE_MEMBER, zip_member

    resource = resources.resource(name)
    if not file.is_file():
        raise OptsegError(f"There is no file {file}.")
    if resource.name == "wordnet":
        wordnet.reader(file)
    elif resource.name != "glove":
        read_download(resource.name, file)
    elif zip_member(file) != GLOVE_MEMBER:
        raise OptsegError(
            f"{file.name} has no {GLOVE_MEMBER}. Use other vectors as --vectors FILE."
        )
    resources.add(resource.name, file)
    print(f"Added {resource.title}.")
    if sha256_of(file) != resource.sha256:
        print("Note: this is another edition than optseg downloads. Recipes record its hash.")
