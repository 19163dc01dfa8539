"""One file over HTTP, continued from wherever an earlier try stopped.

pooch cannot resume, and huggingface_hub deletes its partial file when it is interrupted.
"""

import re
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from optseg.core.progress import Progress, progress_bar
from optseg.core.slow_imports import requests, urllib3
from optseg.files.disk import delete_file, retry_while_locked

TIMEOUT_SECONDS = 30
PAUSE_SECONDS = 1.0  # The pause before a try grows by this much with each try that got no further.
MAX_FRUITLESS_TRIES = 3
_BLOCK_BYTES = 1 << 20

Response = Any  # This is `requests.Response`. requests is imported only for a download.


def download(
    url: str, partial_file: Path, has_right_hash: Callable[[Path], bool], name: str
) -> None:
    """Download a file to `partial_file`, or as much of it as is not there yet.

    What has arrived is kept if the connection fails or a listener cancels. It is deleted if it is
    complete and has the wrong hash. The progress is shown under `name`.
    """
    is_resumed = _file_size(partial_file) > 0
    if is_resumed and has_right_hash(partial_file):
        return
    # What an earlier run left may be damaged, so then there is a second go, from the start.
    for _ in range(2 if is_resumed else 1):
        with progress_bar(f"Downloading {name}") as progress:
            _append_with_retries(url, partial_file, progress)
        if has_right_hash(partial_file):
            return
        delete_file(partial_file)
    raise ValueError("the file's SHA256 hash is not the expected one")


def failure_reason(error: Exception) -> str:
    """Return a clause that says why a download failed, without the details of the libraries."""
    if isinstance(error, requests.exceptions.SSLError):
        return "the connection is not secure, perhaps because this network wants you to log in"
    if isinstance(error, requests.HTTPError) and error.response is not None:
        return f"the server answered with error {error.response.status_code}"
    if isinstance(error, (*_connection_errors(), requests.RequestException)):
        return "the server could not be reached, or the connection broke"
    if isinstance(error, OSError):
        return f"the file could not be saved ({error.strerror or error})"
    return str(error).strip().partition("\n")[0][:200]


def _connection_errors() -> tuple[type[Exception], ...]:
    """Return the kinds of exception which mean that a connection failed or broke."""
    return requests.ConnectionError, requests.Timeout, urllib3.exceptions.HTTPError


def _file_size(path: Path) -> int:
    """Return a file's number of bytes, or 0 if it does not exist."""
    return path.stat().st_size if path.exists() else 0


def _append_with_retries(url: str, partial_file: Path, progress: Progress) -> None:
    """Append the rest of a file, and reconnect after each break while the tries get further."""
    initial_size = _file_size(partial_file)
    largest_size = initial_size
    n_fruitless_tries = 0
    while True:
        try:
            _append_rest(url, partial_file, progress)
            return
        except _connection_errors():
            size = _file_size(partial_file)
            n_fruitless_tries = 0 if size > largest_size else n_fruitless_tries + 1
            largest_size = max(largest_size, size)
            # Someone who is offline should hear so at once.
            if largest_size == initial_size or n_fruitless_tries == MAX_FRUITLESS_TRIES:
                raise
            time.sleep(PAUSE_SECONDS * n_fruitless_tries)


def _append_rest(url: str, partial_file: Path, progress: Progress) -> None:
    """Make one request for the bytes that `partial_file` lacks, and append them as they arrive."""
    size = _file_size(partial_file)
    with _request_from(url, size) as response:
        if size and response.status_code == 416:  # Nothing lies beyond, so the hash decides.
            return
        response.raise_for_status()
        if size and response.headers.get("Content-Type", "").startswith("text/html"):
            # A network's login page must not take the place of what has come already.
            raise ValueError("a web page came instead of the file")
        # A server may ignore the range, and send all of the file.
        sent_range = re.match(r"bytes (\d+)-\d+/(\d+)?", response.headers.get("Content-Range", ""))
        if sent_range:
            start = int(sent_range[1])
            total_size = int(sent_range[2] or 0)
        else:
            start = 0
            total_size = int(response.headers.get("Content-Length") or 0)
        _write_body(response, partial_file, start, total_size, progress)
        if sent_range and _file_size(partial_file) < total_size:
            raise requests.ConnectionError("the server sent only a part of the file")


def _request_from(url: str, start: int) -> Response:
    """Ask for a file from the byte `start` on, or for all of it if the server refuses ranges."""
    # Positions in a compressed answer would not be positions in the file.
    headers = {"Accept-Encoding": "identity"}
    if start:
        headers["Range"] = f"bytes={start}-"
    response = requests.get(url, headers=headers, stream=True, timeout=TIMEOUT_SECONDS)
    if start and response.status_code in (400, 501):
        response.close()
        return _request_from(url, 0)
    return response


def _write_body(
    response: Response, partial_file: Path, start: int, total_size: int, progress: Progress
) -> None:
    """Write an answer's body into a file from the byte `start` on, and report each block.

    `total_size` is that of the whole file. It is 0 if the server did not say, and then the progress
    stays at 0, which still lets a listener cancel.
    """
    size = start
    with retry_while_locked(lambda: partial_file.open("ab")) as file:
        file.truncate(start)
        # read1 hands over whatever has come, so a break loses none of it.
        while block := response.raw.read1(_BLOCK_BYTES, decode_content=True):
            file.write(block)
            file.flush()
            size += len(block)
            progress(size / total_size if total_size else 0.0)
