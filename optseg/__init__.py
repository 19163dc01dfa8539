"""A toolkit for psycholinguists: matched stimuli, power, experiments and scores."""

from pkgutil import resolve_name
from typing import Any

from optseg.core import registry

__version__ = "0.4.0.dev0"

_CLASSES_AND_FUNCTIONS = registry.RESULT_CLASSES | registry.OTHER_PUBLIC_NAMES
__all__ = [*registry.STEPS, *_CLASSES_AND_FUNCTIONS]


def __getattr__(name: str) -> Any:
    """Import a public name when it is first used, so that `import optseg` stays quick."""
    if name in registry.STEPS:
        return resolve_name("optseg.core.step:public_function")(name)
    if name in _CLASSES_AND_FUNCTIONS:
        return resolve_name(_CLASSES_AND_FUNCTIONS[name])
    raise AttributeError(f"module 'optseg' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
