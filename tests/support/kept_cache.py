"""The folder in which test runs share optseg's cache, for as long as it cannot be stale."""

import hashlib
import shutil
import sys
from importlib.metadata import distributions

# What is cached is computed in these folders of the package. A change elsewhere keeps the cache.
SOURCE_FOLDERS = (
    "core",
    "data",
    "engine",
    "features",
    "files",
    "languages",
    "models",
    "phonology",
    "stimuli/nonwords",
)


def source_key(package):
    """Return a hash of the source, the data and the libraries that cached values come from."""
    libraries = sorted(f"{library.name} {library.version}" for library in distributions())
    digest = hashlib.sha256("\n".join([sys.version, *libraries]).encode())
    for folder in SOURCE_FOLDERS:
        for file in sorted((package / folder).rglob("*")):
            if file.is_file() and file.suffix != ".pyc":
                digest.update(file.name.encode() + hashlib.sha256(file.read_bytes()).digest())
    return digest.hexdigest()[:12]


def kept_cache(package, parent):
    """Return the cache's folder inside `parent`, and delete those of earlier source."""
    for_this_python = parent / sys.implementation.cache_tag
    folder = for_this_python / source_key(package)
    for earlier in for_this_python.glob("*"):
        if earlier != folder:
            shutil.rmtree(earlier, ignore_errors=True)
    folder.mkdir(parents=True, exist_ok=True)
    return folder
