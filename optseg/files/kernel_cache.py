"""Where numba keeps the code that it has compiled.

By default it writes beside the source, inside the installed package. pip does not remove those
files with the package, and Python then takes the folder that is left for an empty package.
"""

import hashlib
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from optseg.core.slow_imports import numba
from optseg.files.cache import cache_folder
from optseg.files.disk import scratch_folder

# numba has one setting for the whole process, and the app imports modules in several threads.
_SETTING_LOCK = threading.RLock()


@contextmanager
def kernel_cache(*source_files: str) -> Iterator[bool]:
    """Have numba keep the functions that are decorated in this block in the user's cache.

    Each content of `source_files` has its own folder, so code that was compiled from other
    sources is never loaded. Yields whether that folder can be written. If it cannot, the caller
    must not ask for caching, or numba would write beside the source after all.
    """
    digest = hashlib.sha256(b"".join(Path(file).read_bytes() for file in source_files))
    root = Path(os.environ.get("NUMBA_CACHE_DIR") or cache_folder() / "kernels")
    folder = root.absolute() / digest.hexdigest()[:12]
    with _SETTING_LOCK:
        previous_folder = numba.config.CACHE_DIR
        numba.config.CACHE_DIR = str(folder)
        try:
            yield _is_writable(folder)
        finally:
            numba.config.CACHE_DIR = previous_folder


def _is_writable(folder: Path) -> bool:
    """Make a folder if it is missing, and return whether anything can be written in it."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with scratch_folder(folder):
            return True
    except OSError:
        return False
