"""Declaring a command to Typer, with a parameter for each option of its steps."""

import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer

from optseg.cli.command_options import options_of, takes_one_value
from optseg.cli.flags import flag
from optseg.core.registry import terminal_function
from optseg.core.spec import Option
from optseg.core.step import Step

# A parameter needs a prefix, since an option may be named like a keyword of Python: "from".
_PREFIX = "option_"


def command_function(command_steps: list[Step]) -> Callable[..., None]:
    """Return the function from which Typer makes one command for these steps.

    The first step is the usual one, and gives the command its help.
    """
    usual_step = command_steps[0]

    def command(
        out: Any = None, overwrite: bool = False, recipe: Any = None, **keywords: Any
    ) -> None:
        """Run the command with the values that Typer has parsed."""
        typed_values = {name.removeprefix(_PREFIX): value for name, value in keywords.items()}
        terminal_function("run_command")(command_steps, typed_values, out, overwrite, recipe)

    parameters = [_option_parameter(option) for option in options_of(command_steps).values()]
    if usual_step.has_recipe:
        recipe = typer.Option(
            metavar="FILE", help="Run a recipe.toml again, in place of other options."
        )
        parameters.append(_parameter("recipe", list[Path] | None, recipe))
    if usual_step.is_saved:
        out = typer.Option(metavar="DIR", help="The folder to write.")
        overwrite = typer.Option("--overwrite", help="Replace earlier output.")
        parameters.append(_parameter("out", list[Path], out, default=inspect.Parameter.empty))
        parameters.append(_parameter("overwrite", bool, overwrite, default=False))
    command.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    command.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    command.__doc__ = usual_step.summary
    return command


def _option_parameter(option: Option) -> inspect.Parameter:
    """Return the parameter that declares an option to Typer.

    Its default is None, for an option that was not given. The spec has the defaults and the checks.
    """
    input_type = option.input_type
    value_type: Any = input_type.in_terminal
    if value_type in (int, float):
        value_type = str  # the spec reads numbers, also those with a decimal comma
    if input_type.multiple or takes_one_value(option):
        value_type = list[value_type]
    if option.is_argument:
        declared = typer.Argument(metavar=option.name.upper(), help=option.help, show_default=False)
    else:
        help_text = option.help
        if input_type.multiple == "repeats":
            help_text += " Repeatable."
        placeholder = None if value_type is bool else option.info.title or input_type.placeholder
        declared = typer.Option(
            flag(option), metavar=placeholder, help=help_text, show_default=False
        )
    return _parameter(_PREFIX + option.name, value_type | None, declared)


def _parameter(name: str, value_type: Any, declared: Any, default: Any = None) -> inspect.Parameter:
    """Return a keyword parameter that is annotated with a typer.Option or typer.Argument."""
    return inspect.Parameter(
        name,
        inspect.Parameter.KEYWORD_ONLY,
        default=default,
        annotation=Annotated[value_type, declared],
    )
