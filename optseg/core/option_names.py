"""How a message names an option or a step. Python, the terminal and the app each do it their way.

The same option is `n_lists` in Python, a flag in the terminal, and a field's label in the app.
"""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar


class OptionStyle:
    """Python's way to write options and steps. The terminal and the app each have a subclass."""

    separator = ", "  # between several options

    def option(self, name: str, value: object) -> str:
        """Return `name` in backticks if the value is None, and otherwise name=value."""
        if value is None:
            return f"`{name}`"
        if isinstance(value, bool | int | float):
            return f"{name}={value}"
        return f"{name}={json.dumps(str(value), ensure_ascii=False)}"

    def command(self, step: str, arguments: tuple[object, ...], options: dict[str, object]) -> str:
        """Return the Python call that runs a step with these arguments and options."""
        parts = [repr(str(argument)) for argument in arguments]
        parts += [self.option(name, value) for name, value in options.items()]
        return f"optseg.{step}({', '.join(parts)})"


_style = ContextVar("option_style", default=OptionStyle())  # noqa: B039 (it has no state)


@contextmanager
def using_option_style(style: OptionStyle) -> Iterator[None]:
    """Write options and steps in this style in every message that is made within the block."""
    token = _style.set(style)
    try:
        yield
    finally:
        _style.reset(token)


def option(name: str, value: object = None) -> str:
    """Return a field of a spec as the user would write it, alone or with a value to give it."""
    return _style.get().option(name, value)


def options(**values: object) -> str:
    """Return several fields with their values as the user would write them, ready to be copied."""
    return _style.get().separator.join(option(name, value) for name, value in values.items())


def command(step: str, *arguments: object, **options: object) -> str:
    """Return what the user would type to run the step whose public function is named `step`."""
    return _style.get().command(step, arguments, options)
