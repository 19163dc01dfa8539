"""Signs of life during long work. They go to stderr, and short work shows none."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from tqdm import tqdm

Progress = Callable[[float], None]  # is told the share of the work that is done


def say(text: str) -> None:
    """Before a wait that no bar can follow."""
    if sys.stderr is not None:
        print(text, file=sys.stderr, flush=True)


def part(progress: Progress, start: float, stop: float) -> Progress:
    """Progress through one stretch of the whole."""
    return lambda share: progress(start + share * (stop - start))


@contextmanager
def progress_bar(task: str) -> Iterator[Progress]:
    """Yields a function to call with the share of the task that is done."""
    with tqdm(
        total=1.0,
        desc=task,
        delay=3,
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
    """Say so, once, if numba finds no compiled copy of its code."""
    from numba.core import event

    class Notice(event.Listener):
        said = False

        def on_start(self, _: object) -> None:
            if not self.said:
                say("Compiling. This happens on the first run only.")
            self.said = True

        def on_end(self, _: object) -> None:
            pass

    with event.install_listener("numba:compile", Notice()):
        yield
