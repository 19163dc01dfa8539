"""The process that runs steps. It reads requests, and writes events, as lines of JSON."""

import _thread
import gc
import json
import os
import queue
import signal
import sys
import threading
import time
import traceback
import warnings
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TextIO

from optseg.app.words import Labels
from optseg.core.errors import OptsegError, file_fault
from optseg.core.progress import listening, say
from optseg.core.spelling import spelled_by
from optseg.core.step import steps
from optseg.files.bounds import keep_within, within_bounds

Send = Callable[..., None]


def _run(fields: dict[str, Any]) -> Any:
    from optseg.app import marks, project, versions  # not before `main` has set the streams
    from optseg.app.jobs import Request

    project.open_project(Path())
    request = Request(**fields)
    step, spec = steps()[request.step], request.spec()
    for option in step.options:
        if option.takes.file or "MODEL" in (option.info.title or ""):
            given = getattr(spec, option.field)
            for path in given if isinstance(given, list) else [given]:
                if isinstance(path, str | Path):
                    within_bounds(Path(path).expanduser())
    result = step.run(spec)
    if not step.is_saved:
        return result
    say("Saving")
    origin = versions.origin_after(request.earlier) if request.earlier else None
    saved = result.save(request.out, overwrite=request.overwrite)
    if origin is not None:
        versions.write_origin(request.out, origin)
        marks.write_marks(request.out, request.pinned, [])
    return saved


def _work(requests: list[dict[str, Any]], send: Send) -> None:
    last = [0.0]

    def tell(task: str, share: float | None) -> None:
        if share in (None, 0) or time.monotonic() > last[0] + 0.1:
            last[0] = time.monotonic()
            send(task=task, share=share)

    try:
        with listening(tell), spelled_by(Labels()), warnings.catch_warnings():
            warnings.simplefilter("always", UserWarning)
            warnings.showwarning = lambda text, kind, *_, **__: send(
                **{"note": str(text)} if kind is UserWarning else {}
            )
            for request in requests:
                result = _run(request)
        if isinstance(result, Path):
            send(state="done", folder=result.as_posix())
        elif hasattr(result, "head"):  # a DataFrame
            out = requests[-1]["values"].get("out", "")
            table = json.loads(result.head(1000).to_json(orient="records", double_precision=15))
            send(state="done", table=table, text=result.attrs.get("verdict", ""), folder=out)
        else:
            send(state="done", text=str(result))
    except OptsegError as error:
        send(state="failed", text=str(error))
    except OSError as error:
        send(state="failed", text=file_fault(error, "a file"))
    except MemoryError:
        send(state="failed", text="There is not enough memory. Use fewer items or features.")
    except Exception:
        traceback.print_exc()
        text = "optseg has a fault here. The window in which you started it shows the details."
        send(state="failed", text=text)


def _listen(lines: TextIO, waiting: "queue.Queue[Any]") -> None:
    """An empty line, or the end of the app, stops the work."""
    for line in lines:
        if not line.strip():
            break
        waiting.put(json.loads(line))
    waiting.put(None)
    _thread.interrupt_main()


def main(project: str) -> None:
    # Libraries may print, and on Windows some hang at import while stdin is being read.
    lines, events = os.fdopen(os.dup(0), encoding="ascii"), os.fdopen(os.dup(1), "w", 1, "ascii")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    os.chdir(project)
    keep_within(Path())
    gc.set_threshold(100_000)
    signal.signal(signal.SIGINT, signal.default_int_handler)
    waiting: queue.Queue[Any] = queue.Queue()
    with suppress(KeyboardInterrupt, BrokenPipeError):
        threading.Thread(target=_listen, args=(lines, waiting), daemon=True).start()
        import optseg.stimuli.lists.make  # noqa: F401 (while the user fills in the form)

        while requests := waiting.get():
            _work(requests, lambda **event: print(json.dumps(event), file=events))


if __name__ == "__main__":
    main(sys.argv[1])
