"""The names of the tasks. The help lists them, so finding them must import nothing heavy."""

import pkgutil
from importlib import import_module

TASKS_PACKAGE = "optseg.experiment.tasks"


def task_names() -> list[str]:
    """Return the name of every task, such as "best-worst", in alphabetical order.

    The names come from the files in tasks/, and no task is imported.
    """
    modules = pkgutil.iter_modules(import_module(TASKS_PACKAGE).__path__)
    return sorted(
        module.name.replace("_", "-") for module in modules if not module.name.startswith("_")
    )
