"""Looking up a step, and making its public Python function from its spec."""

import inspect
import textwrap
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pkgutil import resolve_name
from typing import Any

from optseg.core import registry
from optseg.core.spec import Option, Spec


@dataclass(frozen=True)
class Step:
    """One thing that optseg does, as Python, the terminal and the app all offer it."""

    name: str  # of its public function, such as "new_study"

    @property
    def command(self) -> str:
        """Return the words that start the step in the terminal, such as "study new"."""
        return registry.STEPS[self.name].command

    @property
    def returns(self) -> str:
        """Return the name of the type of the step's result."""
        return registry.STEPS[self.name].returns

    @property
    def spec(self) -> type[Spec]:
        """Return the class that declares the step's options. It imports nothing heavy."""
        return resolve_name(registry.STEPS[self.name].spec)

    @property
    def docstring(self) -> str:
        """Return the step's help, which is the docstring of its spec."""
        return inspect.cleandoc(self.spec.__doc__ or "")

    @property
    def summary(self) -> str:
        """Return the first line of the step's help."""
        return self.docstring.partition("\n")[0]

    @property
    def is_saved(self) -> bool:
        """Return whether the step gives a Result that the terminal saves as a new folder."""
        return self.returns in registry.RESULT_CLASSES and not self.command.startswith("study")

    @property
    def has_recipe(self) -> bool:
        """Return whether the step writes a recipe, from which it can be repeated."""
        return self.is_saved or "seed" in self.spec.model_fields

    @property
    def options(self) -> list[Option]:
        """Return the options that a user may give. The other fields stand only in recipes."""
        return [option for option in self.spec.options() if option.info.description]

    def run(self, spec: Spec) -> Any:
        """Import the code that does the work, run it on a checked spec, and return its result."""
        return resolve_name(registry.STEPS[self.name].function)(spec)


def steps() -> dict[str, Step]:
    """Return every step, by the name of its public function."""
    return {name: Step(name) for name in registry.STEPS}


def step_of(spec: Spec) -> Step:
    """Return the step whose options this spec holds."""
    place = f"{type(spec).__module__}:{type(spec).__name__}"
    return next(Step(name) for name, entry in registry.STEPS.items() if entry.spec == place)


@cache
def public_function(name: str) -> Callable[..., Any]:
    """Return the function `optseg.NAME`, which takes the fields of its spec as arguments."""
    step = Step(name)
    n_positional = registry.STEPS[name].n_positional
    parameters = [
        _parameter(option, is_positional=position < n_positional)
        for position, option in enumerate(step.options)
    ]
    signature = inspect.Signature(parameters, return_annotation=step.returns)

    def run_step(*arguments: Any, **keywords: Any) -> Any:
        """Check the arguments against the spec, and run the step."""
        values = signature.bind(*arguments, **keywords).arguments
        return step.run(step.spec.from_values(values))

    # With these, help() and pickle take it for a function that is defined in `optseg`.
    run_step.__module__ = "optseg"
    run_step.__name__ = run_step.__qualname__ = name
    run_step.__doc__ = _docstring_with_parameters(step, parameters)
    run_step.__signature__ = signature  # type: ignore[attr-defined]
    return run_step


def _parameter(option: Option, is_positional: bool) -> inspect.Parameter:
    """Return the parameter that stands for an option in the step's Python signature."""
    default = inspect.Parameter.empty if option.info.is_required() else option.default
    annotation = option.input_type.in_python
    if default is None:
        annotation += " | None"
    parameter = inspect.Parameter(
        option.field, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=annotation
    )
    if is_positional:
        return parameter.replace(kind=inspect.Parameter.POSITIONAL_OR_KEYWORD)
    return parameter


def _docstring_with_parameters(step: Step, parameters: list[inspect.Parameter]) -> str:
    """Return the step's docstring with a section "Parameters" before its section "Returns"."""
    lines = ["Parameters", "----------"]
    for parameter, option in zip(parameters, step.options, strict=True):
        lines.append(f"{parameter.name} : {parameter.annotation}")
        lines.append(textwrap.indent(textwrap.fill(option.help, 88), "    "))
    section = "\n".join(lines)
    return step.docstring.replace("Returns\n---", f"{section}\n\nReturns\n---", 1)
