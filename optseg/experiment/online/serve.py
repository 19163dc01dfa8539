"""`optseg study serve`: start the server, say how the study goes, and stop it cleanly."""

import gc
import signal
import socket
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import uvicorn

from optseg.core.errors import counted, listing
from optseg.core.option_names import option
from optseg.core.progress import announce
from optseg.experiment.default_texts import default_texts_by_skip_label, read_default_texts
from optseg.experiment.design import load_design
from optseg.experiment.online.admission import Admission
from optseg.experiment.online.server import study_application
from optseg.experiment.online.sessions import Sessions
from optseg.experiment.participants import upkeep, visits
from optseg.experiment.spec import ServeSpec
from optseg.experiment.storage import locks, markers, recording, responses
from optseg.experiment.study import Study, load_study
from optseg.experiment.uncounted import notes_on_uncounted_files
from optseg.files.disk import scratch_folder
from optseg.files.network import EVENT_LOOP, listening_socket
from optseg.files.settings import toml_path

REPORT_INTERVAL_SECONDS = 1


def serve_study(spec: ServeSpec) -> str:
    """Serve a study to browsers until it is interrupted, and return a line on how far it got."""
    with (
        listening_socket(spec.host, spec.port) as listener,
        running_server(spec, listener) as (admission, warnings),
    ):
        _announce_start(spec, admission)
        if threading.current_thread() is threading.main_thread():
            # A service manager stops it with this signal.
            signal.signal(signal.SIGTERM, signal.default_int_handler)
        with _short_pauses(), suppress(KeyboardInterrupt):
            _report_forever(admission, warnings)
    return f"{_progress_sentence(admission)} The answers are in {admission.sessions.data}."


@contextmanager
def open_admission(folder: Path, pilot: bool, warn: Callable[[str], None]) -> Iterator[Admission]:
    """Hold a study for a server, yield its Admission, and finish the response files afterwards."""
    study_folder = toml_path(folder, "study.toml").parent
    data = study_folder / ("pilot" if pilot else "data")
    with ExitStack() as stack:
        temporary = Path(tempfile.gettempdir())
        picture_folder = stack.enter_context(scratch_folder(temporary, private=True))
        with locks.study_lock(study_folder):
            study = load_study(folder)
            design, stored_responses = load_design(study, upkeep.tidy_study(study_folder))
            stack.enter_context(recording.writer_lock(data, locks.ONLINE))
            notes = notes_on_uncounted_files(study, stored_responses)
            for note in notes + _notes_on_untranslated_texts(study):
                announce(f"Note: {note}")
            if pilot:
                stored_responses = responses.read_responses(data, "pilot")
            sessions = Sessions(design, data, stored_responses, picture_folder)
            admission = Admission(sessions, stored_responses, warn)
            visits.write_visits(data, visits.read_visits(data))  # this drops a torn last line
        try:
            yield admission
        finally:
            admission.close()


@contextmanager
def running_server(
    spec: ServeSpec, listener: socket.socket
) -> Iterator[tuple[Admission, list[str]]]:
    """Run the server in a thread, and yield its Admission and a list that gains its warnings."""
    warnings: list[str] = []
    with open_admission(spec.folder, spec.pilot, warnings.append) as admission:
        config = uvicorn.Config(
            study_application(admission, warnings.append),
            loop=EVENT_LOOP,
            ws="none",
            timeout_graceful_shutdown=5,
            access_log=False,  # it would hold addresses and ids
            log_level="error",
            server_header=False,
        )
        server = uvicorn.Server(config)
        stopping = threading.Event()

        def keep_records() -> None:
            """Update the roster and look for edits to the study each second, until it stops."""
            while not stopping.wait(REPORT_INTERVAL_SECONDS):
                admission.update_records()
                admission.warn_of_edits()

        threads = [
            threading.Thread(target=server.run, args=([listener],)),
            threading.Thread(target=keep_records),
        ]
        for thread in threads:
            thread.start()
        try:
            yield admission, warnings
        finally:
            server.should_exit = True
            stopping.set()
            for thread in threads:
                thread.join()


def _notes_on_untranslated_texts(study: Study) -> list[str]:
    """Return a note if the user translated the study's texts but left the browser's in English."""
    texts = study.settings.texts
    english = read_default_texts("en")
    is_other_built_in_language = default_texts_by_skip_label(texts.skip) is not english
    is_english = texts.next in (english["next"], english["timed"]["next"])
    if is_other_built_in_language or is_english:
        return []
    names = [name for name, text in texts.online if text in (None, english["online"][name])]
    if not names:
        return []
    return [
        f"These texts are in English: {listing(names, 20)}. Translate them under [texts.online]."
    ]


def _announce_start(spec: ServeSpec, admission: Admission) -> None:
    """Tell the researcher the study's address, who can open it, and how to stop the server."""
    host = socket.gethostname() if spec.host in ("0.0.0.0", "::") else spec.host
    if ":" in host:  # an IPv6 address
        host = f"[{host}]"
    address = f"http://{host}:{spec.port}/"
    if id_parameter := admission.study.settings.online.id:
        address += f"?{id_parameter}=..."
    announce(f"The {'pilot' if spec.pilot else 'study'} is at {address}")
    if spec.host == ServeSpec.model_fields["host"].default:
        announce(f"Only this computer can open it. For a network, use {option('host', '0.0.0.0')}.")
    if admission.is_real and markers.is_closed(admission.folder):
        announce("The study is closed, so only people who have begun can go on.")
    announce("Ctrl+C stops the server. Participants can go on when you start it again.")


@contextmanager
def _short_pauses() -> Iterator[None]:
    """Make Python switch threads more often, and keep its garbage collector off existing objects.

    Otherwise building a script, or collecting garbage, would hold up other people's trials.
    """
    usual_interval = sys.getswitchinterval()
    sys.setswitchinterval(0.0005)
    gc.freeze()
    try:
        yield
    finally:
        gc.unfreeze()
        sys.setswitchinterval(usual_interval)


def _progress_sentence(admission: Admission) -> str:
    """Return a sentence that says how many participants, or pilots, are complete."""
    if not admission.is_real:
        n_complete = sum(person.is_complete for person in admission.sessions.people())
        return f"{counted(n_complete, 'pilot')} complete."
    n_planned = admission.study.settings.participants
    return f"Complete: {len(admission.complete_numbers())} of {n_planned}."


def _report_forever(admission: Admission, warnings: list[str]) -> None:
    """Tell the researcher of each new warning, and whenever someone begins or finishes."""
    last_counts = None
    shown_warnings: set[str] = set()
    never_set = threading.Event()
    while not never_set.wait(REPORT_INTERVAL_SECONDS):
        while warnings:
            warning = warnings.pop(0)
            if warning not in shown_warnings:
                announce(f"Warning: {warning}")
                shown_warnings.add(warning)
        people = admission.sessions.people()
        counts = (len(people), sum(person.is_complete for person in people))
        if last_counts is not None and counts != last_counts:
            line = f"{_progress_sentence(admission)} Begun online: {len(people)}."
            if admission.is_full():
                line += " The study is full, and takes nobody new."
            announce(line)
        last_counts = counts
