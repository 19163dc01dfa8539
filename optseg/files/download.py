"""One file over HTTP, continued from wherever an earlier try stopped.

pooch cannot resume, and huggingface_hub deletes its partial file when it is interrupted.
"""

import re
import sys
import time
from collections.abc import Callable
from pathlib import Path

import requests
import urllib3
from tqdm import tqdm

from optseg.files.disk import delete_file, patiently

TIMEOUT, PAUSE = 30, 1.0  # seconds
MOST_IDLE_TRIES = 3
_CUT = (requests.ConnectionError, requests.Timeout, urllib3.exceptions.HTTPError)


def download(url: str, partial: Path, is_whole: Callable[[Path], bool], title: str) -> None:
    """Complete `partial`. It is kept if the connection fails, and deleted if it is wrong."""
    had_some = _size(partial) > 0
    if had_some and is_whole(partial):
        return
    # What an earlier run left may be damaged, so then there is a second go, from the start.
    for _ in range(1 + had_some):
        _persist(url, partial, title)
        if is_whole(partial):
            return
        delete_file(partial)
    raise ValueError("the file's SHA256 hash is not the expected one")


def reason_for(error: Exception) -> str:
    """Say why a download failed, without the details of the network's libraries."""
    if isinstance(error, requests.exceptions.SSLError):
        return "the connection is not secure, perhaps because this network wants you to log in"
    if isinstance(error, requests.HTTPError) and error.response is not None:
        return f"the server answered with error {error.response.status_code}"
    if isinstance(error, (*_CUT, requests.RequestException)):
        return "the server could not be reached, or the connection broke"
    if isinstance(error, OSError):
        return f"the file could not be saved ({error.strerror or error})"
    return str(error).strip().partition("\n")[0][:200]


def _size(path: Path) -> int:
    return path.stat().st_size if path.exists() else 0


def _persist(url: str, partial: Path, title: str) -> None:
    """Try again after a cut, for as long as the tries get further."""
    furthest = at_first = _size(partial)
    idle = 0
    while True:
        try:
            return _append(url, partial, title)
        except _CUT:
            idle = 0 if _size(partial) > furthest else idle + 1
            furthest = max(furthest, _size(partial))
            # Someone who is offline should hear so at once.
            if furthest == at_first or idle == MOST_IDLE_TRIES:
                raise
            time.sleep(PAUSE * idle)


def _ask(url: str, start: int) -> requests.Response:
    # Positions in a compressed answer would not be positions in the file.
    headers = {"Accept-Encoding": "identity"} | ({"Range": f"bytes={start}-"} if start else {})
    response = requests.get(url, headers=headers, stream=True, timeout=TIMEOUT)
    if start and response.status_code in (400, 501):  # a server that refuses ranges
        response.close()
        return _ask(url, 0)
    return response


def _append(url: str, partial: Path, title: str) -> None:
    have = _size(partial)
    with _ask(url, have) as response:
        if have and response.status_code == 416:  # nothing lies beyond: the hash decides
            return
        response.raise_for_status()
        if have and response.headers.get("Content-Type", "").startswith("text/html"):
            # A network's login page must not take the place of what has come already.
            raise ValueError("a web page came instead of the file")
        # A server may ignore the range, and send all of the file.
        sent = re.match(r"bytes (\d+)-\d+/(\d+)?", response.headers.get("Content-Range", ""))
        start = int(sent[1]) if sent else 0
        total = int((sent[2] if sent else response.headers.get("Content-Length")) or 0)
        bar = tqdm(
            desc=title, total=total or None, initial=start, unit="B", unit_scale=True,
            ascii=True, leave=False, disable=sys.stderr is None,
        )  # fmt: skip
        with bar, patiently(lambda: partial.open("ab")) as file:
            file.truncate(start)
            # read1 hands over whatever has come, so a cut loses none of it.
            while block := response.raw.read1(1 << 20, decode_content=True):
                file.write(block)
                file.flush()
                bar.update(len(block))
        if sent and _size(partial) < total:
            raise requests.ConnectionError("the server sent only a part of the file")
