"""One module a task, named after it. Each has its subclass of `Task` or `TimedTask` as `TASK`."""

import pkgutil
from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from optseg.experiment.settings import AnyTask


def task_names() -> list[str]:
    """In alphabetical order. No task is loaded for this."""
    found = (module.name for module in pkgutil.iter_modules(__path__))
    return sorted(name.replace("_", "-") for name in found if not name.startswith("_"))


def all_tasks() -> dict[str, type["AnyTask"]]:
    """By name, with those that have a place first."""
    found = {n: import_module(f"{__name__}.{n.replace('-', '_')}").TASK for n in task_names()}
    return dict(sorted(found.items(), key=lambda own: own[1].place or float("inf")))
