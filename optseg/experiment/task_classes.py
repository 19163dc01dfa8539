"""Looking up the class of a task by its name, so that a new task needs only its own module."""

import math
from importlib import import_module
from typing import Any

from optseg.experiment.settings import BaseTask
from optseg.experiment.task_names import TASKS_PACKAGE, task_names


def all_tasks() -> dict[str, type[BaseTask]]:
    """Import every task, and return the classes by name.

    Tasks that have a `template_position` come first, in that order. The rest are alphabetical.
    """
    classes = {
        name: import_module(f"{TASKS_PACKAGE}.{name.replace('-', '_')}").TASK
        for name in task_names()
    }
    names = sorted(classes, key=lambda name: classes[name].template_position or math.inf)
    return {name: classes[name] for name in names}


def tasks_of_kind(kind: str) -> dict[str, Any]:
    """Return the classes of the "rating" tasks or of the "timed" tasks, by name."""
    return {name: task for name, task in all_tasks().items() if task.kind == kind}
