"""The progress of long work. It goes to the terminal, or to a listener, which may cancel it."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from optseg.core.slow_imports import numba_events, tqdm

Progress = Callable[[float], None]  # is told the share of the work that is done
Listener = Callable[[str, float | None], object]
_listener: ContextVar[Listener | None] = ContextVar("listener", default=None)


class Cancelled(BaseException):
    """Raise this in a listener to stop the step that is running. Nothing is left half written.

    Like KeyboardInterrupt, it passes through code that catches every Exception.

    Examples
    --------
    >>> def stop(task, share):
    ...     raise optseg.Cancelled
    >>> try:
    ...     with optseg.listening(stop):
    ...         optseg.anticluster(range(40), 2)
    ... except optseg.Cancelled:
    ...     print("stopped")
    stopped
    """


@contextmanager
def listening(listener: Listener) -> Iterator[None]:
    """Within a `with` block, send the progress of long work to a function, not to the terminal.

    Parameters
    ----------
    listener : function of (str, float or None)
        Is told what is being done, and the share of it that is done. The share is None for a wait
        of unknown length. To stop the work, raise `optseg.Cancelled`.

    Examples
    --------
    >>> heard = []
    >>> with optseg.listening(lambda task, share: heard.append((task, share))):
    ...     labels = optseg.anticluster(range(40), 2)
    >>> ("Matching", 1.0) in heard
    True
    """
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


def announce(text: str) -> None:
    """Tell the user what is being done, before a wait whose progress cannot be measured."""
    if (listener := _listener.get()) is not None:
        listener(text, None)
    elif sys.stderr is not None:
        print(text, file=sys.stderr, flush=True)


def partial_progress(progress: Progress, start: float, stop: float) -> Progress:
    """Return a progress function for one stage, which fills the whole from `start` to `stop`."""
    return lambda share: progress(start + share * (stop - start))


@contextmanager
def progress_bar(task: str) -> Iterator[Progress]:
    """Show a task's progress, and yield a function to call with the share that is done.

    Any thread may call it. If there is a listener, that is told in place of the terminal.
    """
    if (listener := _listener.get()) is not None:

        def tell_listener(share: float) -> None:
            """Tell the listener the task, and the share of it that is done, up to 1."""
            listener(task, min(1.0, float(share)))

        tell_listener(0)
        yield tell_listener
        tell_listener(1)
        return

    with tqdm.tqdm(
        total=1.0,
        desc=task,
        delay=3,  # short work shows no bar
        leave=False,
        ascii=True,
        # A log file gets a line now and then, and a terminal a moving bar.
        mininterval=0.2 if sys.stderr and sys.stderr.isatty() else 5,
        disable=sys.stderr is None,
        bar_format="{desc} {percentage:3.0f}% |{bar:30}| {elapsed}",
    ) as bar:
        yield lambda share: bar.update(max(0.0, min(1.0, share) - bar.n))


@contextmanager
def compile_notice() -> Iterator[None]:
    """Tell the user, once, if numba has to compile code within this block."""

    # This is public: see "Event API" in numba's manual.
    class Notice(numba_events.Listener):  # type: ignore[name-defined]
        was_shown = False

        def on_start(self, event: object) -> None:
            """Show the notice when numba starts to compile its first function."""
            if not self.was_shown:
                announce("Compiling. This happens on the first run only.")
            self.was_shown = True

        def on_end(self, event: object) -> None:
            """Do nothing when a function has been compiled. numba requires this method."""

    with numba_events.install_listener("numba:compile", Notice()):
        yield
