"""`optseg study serve`: start the server, say how the study goes, and stop it cleanly."""

import gc
import signal
import socket
import sys
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import uvicorn

from optseg.core.errors import counted, listing
from optseg.core.progress import say
from optseg.core.spelling import option
from optseg.experiment import record, responses
from optseg.experiment.design import load_design
from optseg.experiment.online.desk import Desk
from optseg.experiment.online.pictures import write_pictures
from optseg.experiment.online.server import application
from optseg.experiment.spec import ServeSpec
from optseg.experiment.status import uncounted
from optseg.experiment.study import Study, load_study
from optseg.experiment.texts import usual_texts, usual_texts_like
from optseg.files.network import listening_socket

REPORT_SECONDS = 1


@contextmanager
def serving(spec: ServeSpec, listener: socket.socket) -> Iterator[tuple[Desk, list[str]]]:
    """While the server runs in a thread. The list gains its warnings."""
    study = load_study(spec.folder)
    data = study.folder / ("pilot" if spec.pilot else "data")
    with record.sole_writer(data, responses.ONLINE), tempfile.TemporaryDirectory() as copies:
        design, found = load_design(study)
        for note in uncounted(study, found) + _untranslated(study):
            say(f"Note: {note}")
        found = responses.read_responses(data, "pilot") if spec.pilot else found
        desk, warnings = Desk(design, data, found, write_pictures(study, Path(copies))), list[str]()
        app = application(desk, Path(copies), warnings.append)
        # No access log, since that would hold addresses and ids.
        quiet = {"access_log": False, "log_level": "error", "server_header": False}
        config = uvicorn.Config(app, ws="none", timeout_graceful_shutdown=5, **quiet)  # type: ignore[arg-type]
        server = uvicorn.Server(config)
        (thread := threading.Thread(target=server.run, args=([listener],))).start()
        try:
            yield desk, warnings
        finally:
            server.should_exit = True
            thread.join()
            desk.close()


def _untranslated(study: Study) -> list[str]:
    texts = study.settings.texts
    english = usual_texts("en")
    if usual_texts_like(texts.skip) is not english or texts.next in (
        english["next"],
        english["timed"]["next"],
    ):
        return []
    names = [name for name, text in texts.online if text in (None, english["online"][name])]
    said = f"These texts are in English: {listing(names, 20)}. Translate them under [texts.online]."
    return [said] * bool(names)


def serve(spec: ServeSpec) -> str:
    with listening_socket(spec.host, spec.port) as listener, serving(spec, listener) as running:
        desk, warnings = running
        is_open = spec.host in ("0.0.0.0", "::")
        name = socket.gethostname() if is_open else spec.host
        address = f"http://{f'[{name}]' if ':' in name else name}:{spec.port}/"
        id = desk.study.settings.online.id
        say(f"The {'pilot' if spec.pilot else 'study'} is at {address}{f'?{id}=...' * bool(id)}")
        if spec.host == ServeSpec.model_fields["host"].default:
            say(f"Only this computer can open it. For a network, use {option('host', '0.0.0.0')}.")
        say("Ctrl+C stops the server. Participants can go on when you start it again.")
        if threading.current_thread() is threading.main_thread():  # as a service manager stops it
            signal.signal(signal.SIGTERM, signal.default_int_handler)
        with _responsive(), suppress(KeyboardInterrupt):
            _report(desk, warnings)
    return f"{_progress(desk)} The answers are in {desk.data}."


@contextmanager
def _responsive() -> Iterator[None]:
    """Keep building a script, or collecting garbage, from holding up other people's trials."""
    usual = sys.getswitchinterval()
    sys.setswitchinterval(0.0005)
    gc.freeze()
    try:
        yield
    finally:
        gc.unfreeze()
        sys.setswitchinterval(usual)


def _progress(desk: Desk) -> str:
    done = desk.count_complete()
    if desk.mode == "pilot":
        return f"{counted(sum(p.is_complete for p in desk.people.values()), 'pilot')} complete."
    return f"Complete: {done} of {desk.study.settings.participants}."


def _report(desk: Desk, warnings: list[str]) -> None:
    said, warned, never = None, set[str](), threading.Event()
    while not never.wait(REPORT_SECONDS):
        for warning in set(warnings) - warned:
            say(f"Warning: {warning}")
        warned |= set(warnings)
        warnings.clear()
        people = list(desk.people.values())
        if (state := (len(people), sum(person.is_complete for person in people))) != said:
            desk.write_ids()
            if said is not None:
                full = " The study is full, and takes nobody new." * desk.is_full()
                say(f"{_progress(desk)} Begun online: {state[0]}.{full}")
            said = state
