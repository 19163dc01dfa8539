"""One module a task, named after it. Each has its subclass of `Task` or `TimedTask` as `TASK`."""
