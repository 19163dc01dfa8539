"""A step is a function of a spec. Users get it with the spec's fields as its arguments."""

import inspect
import textwrap
from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from typing import Any

import optseg
from optseg.core.spec import Option, Spec


@dataclass(frozen=True)
class Step:
    name: str
    spec: type[Spec]
    run: Callable[[Any], Any]
    command: str  # in the terminal, such as "study new"
    summary: str
    returns: str  # the name of its result's type

    @property
    def is_saved(self) -> bool:
        """Whether it returns a Result, which the terminal then saves."""
        return self.returns in optseg._KINDS.values() and not self.command.startswith("study")

    @property
    def has_recipe(self) -> bool:
        return self.is_saved or "seed" in self.spec.model_fields

    @property
    def options(self) -> list[Option]:
        """Those that a user may give."""
        return [option for option in self.spec.options() if option.info.description]


def step(command: str, positional: int = 1) -> Callable[[Callable[[Any], Any]], Callable[..., Any]]:
    """The first `positional` fields need no keyword. The docstring gains their descriptions."""

    def decorate(run: Callable[[Any], Any]) -> Callable[..., Any]:
        text, spec = inspect.cleandoc(run.__doc__ or ""), run.__annotations__["spec"]
        spec.step, returns = run.__name__, run.__annotations__["return"]
        returns = str(getattr(returns, "__name__", returns))
        own = Step(run.__name__, spec, run, command, text.partition("\n")[0], returns)
        parameters = [_parameter(option, at < positional) for at, option in enumerate(own.options)]
        signature = inspect.Signature(parameters, return_annotation=returns)

        @wraps(run, assigned=("__module__", "__name__", "__qualname__"))
        def public(*arguments: Any, **options: Any) -> Any:
            return run(spec.of(signature.bind(*arguments, **options).arguments))

        lines = [
            f"{parameter.name} : {parameter.annotation}\n"
            + textwrap.fill(option.help, 92, initial_indent="    ", subsequent_indent="    ")
            for parameter, option in zip(parameters, own.options, strict=True)
        ]
        section = "\n".join(["Parameters", "----------", *lines])
        public.__doc__ = text.replace("Returns\n---", f"{section}\n\nReturns\n---", 1)
        vars(public).update(__signature__=signature, step=own)
        return public

    return decorate


def _parameter(option: Option, is_positional: bool) -> inspect.Parameter:
    given = inspect.Parameter
    default = given.empty if option.info.is_required() else option.default
    return given(
        option.field,
        given.POSITIONAL_OR_KEYWORD if is_positional else given.KEYWORD_ONLY,
        default=default,
        annotation=option.takes.accepts + " | None" * (default is None),
    )


def steps() -> dict[str, Step]:
    """All of them. Their modules import nothing heavy until they run."""
    return {name: getattr(optseg, name).step for name in optseg._STEPS}
