"""What the worker process does with a job: it runs the steps, and reports how that went."""

import json
import time
import traceback
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pandas as pd

from optseg.app import marks, project, versions
from optseg.app.jobs import StepRequest
from optseg.app.labels import LabelStyle
from optseg.core.errors import OptsegError, describe_os_error
from optseg.core.option_names import using_option_style
from optseg.core.progress import announce, listening
from optseg.core.spec import Spec
from optseg.core.step import Step, steps
from optseg.files.allowed_paths import require_allowed_path

SendEvent = Callable[..., None]  # takes the event's fields as keywords
MIN_SECONDS_BETWEEN_EVENTS = 0.1
MAX_ROWS_SENT = 1000


def run_requests(requests: list[dict[str, Any]], send_event: SendEvent) -> None:
    """Run requests in order, and send events for their progress and then for the outcome.

    The outcome is the last request's result, or the first error. Each request is the fields of a
    `StepRequest`.
    """
    try:
        with _reporting_to(send_event):
            for fields in requests:
                request = StepRequest(**fields)
                result = _run_request(request)
        send_event(state="done", **_outcome_fields(result, request))
    except OptsegError as error:
        send_event(state="failed", text=str(error))
    except OSError as error:
        send_event(state="failed", text=describe_os_error(error, "a file"))
    except MemoryError:
        send_event(state="failed", text="There is not enough memory. Use fewer items or features.")
    except Exception:
        traceback.print_exc()
        text = "optseg has a fault here. The window in which you started it shows the details."
        send_event(state="failed", text=text)


@contextmanager
def _reporting_to(send_event: SendEvent) -> Iterator[None]:
    """Send the progress and user warnings of the enclosed work as events, in the app's words."""
    last_sent = 0.0

    def send_progress(task: str, fraction_done: float | None) -> None:
        """Send a message or the start of a task at once, and further progress only now and then."""
        nonlocal last_sent
        now = time.monotonic()
        if fraction_done in (None, 0) or now > last_sent + MIN_SECONDS_BETWEEN_EVENTS:
            last_sent = now
            send_event(task=task, fraction_done=fraction_done)

    def send_warning(message: Warning | str, category: type[Warning], *_: Any, **__: Any) -> None:
        """Send a UserWarning as a note, and drop a warning of any other class."""
        if category is UserWarning:
            send_event(note=str(message))

    with listening(send_progress), using_option_style(LabelStyle()), warnings.catch_warnings():
        warnings.simplefilter("always", UserWarning)
        warnings.showwarning = send_warning
        yield


def _run_request(request: StepRequest) -> Any:
    """Run one step. Save a Result and return its folder, or else return what the step gave."""
    project.open_project(Path())
    step = steps()[request.step]
    spec = request.spec()
    _refuse_files_outside_project(step, spec)
    result = step.run(spec)
    if not step.is_saved:
        return result
    announce("Saving")
    origin = versions.next_origin(request.earlier) if request.earlier else None
    folder = result.save(request.out, overwrite=request.overwrite)
    if origin is not None:
        versions.write_origin(request.out, origin)
        marks.write_marks(request.out, request.pinned, [])
    return folder


def _refuse_files_outside_project(step: Step, spec: Spec) -> None:
    """Refuse a spec in which an option for a file or a model has a path outside the project."""
    for option in step.options:
        if option.input_type.file_in_recipe or "MODEL" in (option.info.title or ""):
            value = getattr(spec, option.field)
            for path in value if isinstance(value, list) else [value]:
                if isinstance(path, str | Path):
                    require_allowed_path(Path(path).expanduser())


def _outcome_fields(result: Any, request: StepRequest) -> dict[str, Any]:
    """Return the fields of a `Job` that show a step's result: a folder, a table or a text."""
    if isinstance(result, Path):
        return {"folder": result.as_posix()}
    if isinstance(result, pd.DataFrame):
        rows = result.head(MAX_ROWS_SENT).to_json(orient="records", double_precision=15)
        return {
            "table": json.loads(rows),
            "text": result.attrs.get("verdict", ""),
            "folder": request.values.get("out", ""),
        }
    return {"text": str(result)}
