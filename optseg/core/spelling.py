"""How a message names an option or a step. Each face spells them its own way."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar


class Spelling:
    """Python's, which holds unless a face sets its own."""

    separator = ", "

    def option(self, name: str, value: object) -> str:
        if value is None:
            return f"`{name}`"
        is_text = not isinstance(value, bool | int | float)
        return f"{name}={json.dumps(str(value), ensure_ascii=False) if is_text else value}"

    def command(self, step: str, arguments: tuple[object, ...], options: dict[str, object]) -> str:
        parts = [repr(str(argument)) for argument in arguments]
        parts += [self.option(name, value) for name, value in options.items()]
        return f"optseg.{step}({', '.join(parts)})"


_spelling = ContextVar("spelling", default=Spelling())  # noqa: B039 (it has no state)


@contextmanager
def spelled_by(spelling: Spelling) -> Iterator[None]:
    token = _spelling.set(spelling)
    try:
        yield
    finally:
        _spelling.reset(token)


def option(name: str, value: object = None) -> str:
    """A field of a spec, alone or with a value that the user could give it."""
    return _spelling.get().option(name, value)


def options(**values: object) -> str:
    """Several fields with their values, ready to be copied."""
    return _spelling.get().separator.join(option(*pair) for pair in values.items())


def command(step: str, *arguments: object, **options: object) -> str:
    """How to run the step whose public function is named `step`."""
    return _spelling.get().command(step, arguments, options)
