"""The `optseg` command. Each command imports its step only when it runs, to keep --help quick."""

import io
import sys
import warnings
from typing import Annotated

import typer

from optseg import __version__
from optseg.cli import annotate, associate, check, cognates, data, features, lists, nonwords, power, puns, score, sounds, study, train_vectors
from optseg.core.errors import OptsegError

app = typer.Typer(
    help="Build matched stimuli, plan a study, collect ratings and score them.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
for command in (
    lists.lists,
    check.check,
    nonwords.nonwords,
    power.power,
    score.score,
    associate.associate,
    train_vectors.train_vectors,
    puns.puns,
    cognates.cognates,
    annotate.annotate,
    features.features,
):
    app.command()(command)
app.add_typer(study.app, name="study")
app.add_typer(sounds.app, name="sounds")
app.add_typer(data.app, name="data")


def _show_version(asked: bool) -> None:
    if asked:
        print(f"optseg {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    pass


def main(arguments: list[str] | None = None) -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # a cp1252 console cannot show every item
            stream.reconfigure(errors="backslashreplace")
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("default", UserWarning)
            warnings.showwarning = lambda text, *_, **__: print(f"Note: {text}", file=sys.stderr)
            app(arguments, prog_name="optseg")
    except OptsegError as error:
        sys.exit(f"Error: {error}")
    except OSError as error:
        hint = " If it is open in another program, close it." * isinstance(error, PermissionError)
        sys.exit(f"Error: {error.strerror or error}: {error.filename or 'the output'}.{hint}")
    except MemoryError:
        sys.exit("Error: there is not enough memory for this. Use fewer items or features.")
