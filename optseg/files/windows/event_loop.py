"""An event loop for Windows that goes on listening when a connection drops as it is accepted.

Python's usual loop there closes the listening socket instead (CPython bug 93821). Its
other loop can't serve a class, since it fails at 512 sockets.
"""

import asyncio
import socket
import sys
from collections.abc import Awaitable, Callable
from typing import Any, TypeVar

Connection = TypeVar("Connection")
PAUSE_SECONDS = 0.005  # An error that lasts must not keep a core busy.


async def accept_next(
    accept: Callable[[socket.socket], Awaitable[Connection]], listener: socket.socket
) -> Connection:
    """Return the next connection that is still there once it has been accepted.

    An error of `accept` is raised only if the listening socket itself has been closed.
    """
    while True:
        try:
            return await accept(listener)
        except OSError:
            if listener.fileno() == -1:
                raise
        await asyncio.sleep(PAUSE_SECONDS)


def report_unless_dropped(loop: asyncio.AbstractEventLoop, context: dict[str, Any]) -> None:
    """Print asyncio's errors, except those that only say that a browser went away."""
    error = context.get("exception")
    is_failed_accept = isinstance(error, OSError) and "accept_coro" in repr(context.get("future"))
    if not (is_failed_accept or isinstance(error, ConnectionError)):
        loop.default_exception_handler(context)


if sys.platform == "win32":

    class _PersistentProactor(asyncio.IocpProactor):
        """Windows' usual proactor, except that it skips connections that drop at once."""

        def accept(self, listener: socket.socket) -> "asyncio.Future[Any]":
            """Return a future for the next connection that has not dropped."""
            return asyncio.ensure_future(accept_next(super().accept, listener))

    def new_loop() -> asyncio.AbstractEventLoop:
        """Return an event loop that goes on listening after a dropped connection."""
        loop = asyncio.ProactorEventLoop(_PersistentProactor())
        loop.set_exception_handler(report_unless_dropped)
        return loop
