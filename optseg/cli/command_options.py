"""The options of a command, which may stand for several steps, and the values typed for them."""

import sys
from typing import Any

from optseg.cli.flags import flag, flag_or_argument
from optseg.cli.windows_paths import output_paths_as_meant, with_paths_as_meant
from optseg.core.errors import OptsegError, listing
from optseg.core.spec import Option
from optseg.core.step import Step


def options_of(command_steps: list[Step]) -> dict[str, Option]:
    """Return the options of all of a command's steps by name. The first to have a name counts."""
    options: dict[str, Option] = {}
    for step in command_steps:
        for option in step.options:
            options.setdefault(option.name, option)
    return options


def takes_one_value(option: Option) -> bool:
    """Return whether the option is a flag that takes exactly one value.

    Such a flag is declared as repeatable all the same, so that a repeat can be refused. Typer
    would keep the last of several values in silence.
    """
    is_switch = option.input_type.in_terminal is bool
    return not (option.input_type.multiple or option.is_argument or is_switch)


def only_value(flag_name: str, values: list[Any] | None) -> Any:
    """Return the value that a flag was given, or None. Refuse several values that differ."""
    if not values:
        return None
    if len(set(values)) > 1:
        raise OptsegError(
            f"{flag_name} takes one value, and it was given {listing(values)}. Nothing was done. "
            "Give one, or run the command once for each."
        )
    return values[0]


def refuse_options(options: list[Option], reason: str) -> None:
    """Refuse these options, if there are any, since they would otherwise be ignored."""
    if options:
        raise OptsegError(f"{reason}. Leave out {listing(map(flag_or_argument, options))}.")


def values_for_spec(typed_values: dict[str, Any], options: dict[str, Option]) -> dict[str, Any]:
    """Return what Typer parsed in the form that a spec takes, without the options not given."""
    values = {}
    for name, value in typed_values.items():
        if value in (None, []):
            continue
        option = options[name]
        if sys.platform == "win32" and name == "out":
            value = output_paths_as_meant(value)
        elif sys.platform == "win32":
            value = with_paths_as_meant(value, takes_many=bool(option.input_type.multiple))
        if option.input_type.multiple == "commas":
            value = ",".join(value)
        elif takes_one_value(option):
            value = only_value(flag(option), value)
        values[name] = value
    return values
