"""The data sets that optseg downloads on first use, and where it keeps them."""

import os
import shutil
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from zipfile import BadZipFile

from filelock import FileLock, Timeout

from optseg.core.errors import OptsegError, unknown_name_error
from optseg.core.progress import announce
from optseg.core.slow_imports import hub_constants, huggingface_hub, nltk
from optseg.files.cache import cache_folder
from optseg.files.disk import delete_file, move, sha256_of, writing_atomically
from optseg.files.download import download, failure_reason

BUNDLED_DATA = Path(__file__).parents[1] / "data"


@dataclass(frozen=True)
class Resource:
    """A file that optseg can download, with what the user is told about it."""

    name: str  # This is typed in `optseg data fetch NAME`.
    title: str
    licence: str
    url: str
    sha256: str
    filename: str
    hub: tuple[str, str] | None = None  # This is the Hugging Face repository and revision of `url`.
    bundled_alternative: str = ""  # This names a bundled feature that measures the same.


_SPRINGER_URL = "https://static-content.springer.com/esm/art%3A10.3758%2Fs13428-013-"
_GLOVE_ON_HUB = "stanfordnlp/glove", "1db2080b2d94def6e5b0386a523102f9d8849e9d"
RESOURCES = {
    resource.name: resource
    for resource in [
        Resource(
            "concreteness",
            "Concreteness ratings (Brysbaert, Warriner & Kuperman, 2014)",
            "CC BY-NC-ND 3.0",
            _SPRINGER_URL + "0403-5/MediaObjects/13428_2013_403_MOESM1_ESM.xlsx",
            "1673ead761e28833a40e82c0d20f10782955ced9366d600eafeefee0f2254545",
            "concreteness.xlsx",
            bundled_alternative="glasgow_concreteness",
        ),
        Resource(
            "aoa",
            "Age-of-acquisition ratings (Kuperman et al., 2012)",
            "CC BY-NC-ND 3.0",
            _SPRINGER_URL + "0348-8/MediaObjects/13428_2013_348_MOESM1_ESM.xlsx",
            "3f69a1332359de1cd4a7ccd3c4c3c2e39b388eeb171d6e90544709c3dc1a8a6e",
            "aoa.xlsx",
            bundled_alternative="glasgow_aoa",
        ),
        Resource(
            "subtlex-nl",
            "SUBTLEX-NL (Keuleers, Brysbaert & New, 2010)",
            "CC BY-NC-SA 4.0",
            "https://osf.io/download/e8y5b/",
            "74a67cf88cf8f4245701e679b13e28ccdc45b836a131e72f34e377a8200129bc",
            "subtlex-nl.xlsx",
        ),
        Resource(
            "glove",
            "GloVe 6B word vectors (Pennington et al., 2014), 862 MB",
            "public domain",
            "https://huggingface.co/{}/resolve/{}/glove.6B.zip".format(*_GLOVE_ON_HUB),
            "6471382cdd837544bf3ac72497a38715e845897d265b2b424b4761832009c837",
            "glove.6B.zip",
            hub=_GLOVE_ON_HUB,
        ),
        Resource(
            "wordnet",
            "WordNet 3.0 (Miller, 1995), as nltk packs it",
            "Princeton's WordNet licence",
            "https://raw.githubusercontent.com/nltk/nltk_data/"
            "96f9b3252457a2b97e52aec64c3dfceeb5c312d5/packages/corpora/wordnet.zip",
            "cbda5ea6eef7f36a97a43d4a75f85e07fccbb4f23657d27b4ccbc93e2646ab59",
            "wordnet.zip",
        ),
    ]
}


def find_resource(name: str) -> Resource:
    """Return the resource of that name, in any letter case. Refuse an unknown name."""
    if name.lower() not in RESOURCES:
        raise unknown_name_error("resource", name, RESOURCES)
    return RESOURCES[name.lower()]


def download_location(name: str) -> Path:
    """Return where the cache keeps a resource's file, whether it has been downloaded or not."""
    return cache_folder() / "downloads" / find_resource(name).filename


def downloaded_file(name: str) -> Path | None:
    """Return the path of a resource's file if it has been downloaded, and otherwise None."""
    path = download_location(name)
    # Unlike Path.is_file, this raises no error for a cache that may not be read.
    return path if os.path.isfile(path) else None  # noqa: PTH113


def local_wordnet_file() -> Path | None:
    """Return the path of wordnet.zip if optseg or nltk has one, and otherwise None.

    nltk takes over a second to import. So its file is copied to optseg's downloads, where later
    runs find it without asking nltk.
    """
    if downloaded := downloaded_file("wordnet"):
        return downloaded
    try:
        nltk_file = Path(nltk.data.find("corpora/wordnet.zip").zipfile.filename)
    except (LookupError, BadZipFile):  # nltk has no copy, or a damaged one.
        return None
    with suppress(OSError):  # A cache that cannot be written only costs time.
        add_local_copy("wordnet", nltk_file)
    return nltk_file


def fetch_resource(name: str) -> Path:
    """Return the path of a resource's file, and download it first if it is not there."""
    wanted = find_resource(name)
    path = download_location(name)
    if downloaded_file(name) is None:
        try:
            _download_resource(wanted, path)
        except Exception as error:  # The network and the disk raise many kinds, to the same effect.
            raise OptsegError(_failure_message(wanted, error)) from error
    return path


def add_local_copy(name: str, file: Path) -> None:
    """Copy a file that the user got by hand into the cache as a resource, without checking it."""
    with writing_atomically(download_location(name)) as temporary_path:
        shutil.copyfile(file, temporary_path)
    with suppress(OSError):
        delete_file(_partial_path(find_resource(name)))


def _download_resource(wanted: Resource, path: Path) -> None:
    """Download a resource to `path`, or wait for another run that is doing so."""
    partial_file = _partial_path(wanted)
    for folder in (partial_file.parent, path.parent):
        folder.mkdir(parents=True, exist_ok=True)
    # Two runs must not write to one partial file.
    lock = FileLock(partial_file.with_suffix(".lock"))
    try:
        acquired_lock = lock.acquire(timeout=0)
    except Timeout:
        announce(f"Waiting for another run of optseg, which is downloading {wanted.name}.")
        acquired_lock = lock.acquire()
    with acquired_lock:
        if path.is_file():
            return
        announce(f"Downloading {wanted.title}.")
        url = _download_url(wanted)
        download(url, partial_file, lambda file: sha256_of(file) == wanted.sha256, path.name)
        move(partial_file, path)


def _partial_path(wanted: Resource) -> Path:
    """Return where an unfinished download of a resource is kept."""
    return cache_folder() / "partial" / f"{wanted.filename}.part"


def _download_url(wanted: Resource) -> str:
    """Return a resource's address. For the Hugging Face hub, it is a mirror's if one is set.

    Raise a ValueError for a file on the hub if HF_HUB_OFFLINE is set.
    """
    if wanted.hub is None:
        return wanted.url
    if hub_constants.HF_HUB_OFFLINE:
        raise ValueError("HF_HUB_OFFLINE is set")
    repository, revision = wanted.hub
    return huggingface_hub.hf_hub_url(repository, wanted.filename, revision=revision)


def _failure_message(wanted: Resource, error: Exception) -> str:
    """Return a message on why a download failed, what was kept, and other ways to get the data."""
    sentences = [f"Could not download {wanted.title}: {failure_reason(error)}."]
    partial_file = _partial_path(wanted)
    n_bytes = partial_file.stat().st_size if partial_file.is_file() else 0
    if n_bytes:
        sentences.append(
            f"The first {n_bytes / 1e6:,.1f} MB are kept, and the next try continues from there."
        )
    sentences.append("Check your connection, and try again.")
    if wanted.bundled_alternative:
        sentences.append(
            f"Or use {wanted.bundled_alternative}, which needs no download, but has fewer words "
            "and a scale of 1 to 7."
        )
    sentences.append(
        f"In the terminal, run `optseg data fetch {wanted.name}`, or get {wanted.url} in a browser "
        f"and run `optseg data add {wanted.name} FILE`."
    )
    return " ".join(sentences)
