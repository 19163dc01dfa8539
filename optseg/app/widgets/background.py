"""Short work that a page does itself, without freezing. Long work is a job."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Any, TypeVar

from nicegui import run, ui

from optseg.app.labels import LabelStyle
from optseg.core.option_names import using_option_style
from optseg.core.progress import listening

Value = TypeVar("Value")


async def run_in_thread(function: Callable[..., Value], *arguments: Any) -> Value:
    """Call a function in a thread, so that the page stays alive, and return its result.

    Its messages name options in the app's words, and its progress is not shown.
    """

    def call() -> tuple[Value]:
        """Return the function's result in a tuple, so that None can only mean a cancellation."""
        with using_option_style(LabelStyle()), listening(lambda *_: None):
            return (function(*arguments),)

    outcome = await run.io_bound(call)
    # Python 3.10 gets NiceGUI 3, which returns None for work that was cancelled, as by Ctrl+C.
    if outcome is None:
        raise asyncio.CancelledError
    return outcome[0]


class Debouncer:
    """Runs an update once more after the last request, however many came while it was at work."""

    def __init__(self, update: Callable[[], Awaitable[None]], quiet_seconds: float = 0) -> None:
        """Prepare to run `update` in the present part of the page.

        With `quiet_seconds`, it waits until that long has passed without a new request.
        """
        self._update = update
        self._quiet_seconds = quiet_seconds
        self._slot = ui.context.slot
        self._is_requested = False
        self._task: asyncio.Task[None] | None = None

    def request(self, *_: object) -> None:
        """Ask for the update to run soon. Arguments are ignored, so that this can be a handler."""
        self._is_requested = True
        if self._task is None or self._task.done():
            self._task = asyncio.create_task(self._run_while_requested())

    async def _run_while_requested(self) -> None:
        """Wait and run the update, again and again, until no new request has come meanwhile."""
        while self._is_requested:
            self._is_requested = False
            await asyncio.sleep(self._quiet_seconds)
            if self._is_requested and self._quiet_seconds:
                continue
            with self._slot:
                await self._update()
