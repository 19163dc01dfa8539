"""The `optseg` command. A step imports what it needs only when it runs, to keep --help quick."""

import atexit
import gc
import io
import os
import sys
import warnings
from typing import Annotated

import typer

from optseg import __version__
from optseg.cli import data_commands
from optseg.cli.commands import command_function
from optseg.cli.flags import TerminalStyle
from optseg.cli.windows_paths import refuse_joined_options
from optseg.core.errors import OptsegError, describe_os_error
from optseg.core.option_names import using_option_style
from optseg.core.step import Step, steps

_GROUP_HELP = {
    "study": "Make and run an experiment.",
    "sounds": "See how alike sounds are, and how they change.",
}


def _show_version(is_requested: bool) -> None:
    """Print optseg's version and exit, if --version was given."""
    if is_requested:
        print(f"optseg {__version__}")
        raise typer.Exit


def _global_options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    """Declare the options that stand before any command. Their callbacks do the work."""


def steps_by_command() -> dict[str, list[Step]]:
    """Return the steps behind each command, by the command's words, such as "study new"."""
    grouped: dict[str, list[Step]] = {}
    for step in steps().values():
        grouped.setdefault(step.command, []).append(step)
    return grouped


def typer_application() -> typer.Typer:
    """Return the Typer application with every command of optseg."""
    app = typer.Typer(
        help="Build matched stimuli, plan a study, collect responses and analyse them.",
        callback=_global_options,
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    )
    groups = {"": app}
    for name, help_text in _GROUP_HELP.items():
        groups[name] = typer.Typer(help=help_text, no_args_is_help=True, rich_markup_mode=None)
        app.add_typer(groups[name], name=name)
    for words, command_steps in steps_by_command().items():
        group, _, name = words.rpartition(" ")
        groups[group].command(name)(command_function(command_steps))
    app.command()(data_commands.features)
    app.add_typer(data_commands.data_group, name="data")
    return app


def _allow_all_letters() -> None:
    """Let items in any script be printed, also to a file or to another program."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # Windows would use a code page such as cp1252 there, which lacks IPA and most scripts.
            if sys.platform == "win32" and not os.environ.get("PYTHONIOENCODING"):
                stream.reconfigure(encoding="utf-8")
            stream.reconfigure(errors="backslashreplace")


def main(arguments: list[str] | None = None) -> None:
    """Run a command line, by default this program's. An error ends it with a plain message."""
    # With the default, Python spends a tenth of its time searching word lists for garbage.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)  # or it searches them all once more, on the way out
    _allow_all_letters()
    try:
        with warnings.catch_warnings(), using_option_style(TerminalStyle([])):
            warnings.simplefilter("default", UserWarning)
            warnings.showwarning = lambda text, *_, **__: print(f"Note: {text}", file=sys.stderr)
            if sys.platform == "win32":
                refuse_joined_options(sys.argv[1:] if arguments is None else arguments)
            typer_application()(arguments, prog_name="optseg", windows_expand_args=False)
    except OptsegError as error:
        sys.exit(f"Error: {error}")
    except OSError as error:
        sys.exit(f"Error: {describe_os_error(error, 'the output')}")
    except MemoryError:
        sys.exit("Error: there is not enough memory for this. Use fewer items or features.")
