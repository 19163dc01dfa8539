"""One module a task, named after it. Each has its subclass of `Task` or `TimedTask` as `TASK`."""

from optseg.experiment.task_classes import all_tasks  # noqa: F401
