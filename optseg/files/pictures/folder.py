"""The pictures in a folder, as rows of a table."""

import os
import re
import unicodedata
import zipfile
from collections import Counter
from pathlib import Path, PurePosixPath

from optseg.core.errors import OptsegError, counted, listing
from optseg.files import manifest, resources
from optseg.files.bounds import within_bounds
from optseg.files.listings import is_system_file

ENDINGS = (".png", ".jpg", ".jpeg", ".jfif", ".gif", ".bmp", ".tif", ".tiff", ".webp")
MOST_FILES = 200_000
_SYNSET = re.compile(r"n\d{8}")


def is_picture(name: str) -> bool:
    return name.lower().endswith(ENDINGS)


def scan(folder: Path) -> tuple[dict[str, list[str]], list[str]]:
    """The columns `picture` and, with subfolders, `category`; and notes on what was passed over."""

    def refuse(error: OSError) -> None:
        raise error

    names, results = [], []
    seen: set[Path] = set()
    for place, folders, files in os.walk(folder, onerror=refuse, followlinks=True):
        within, real = Path(place).relative_to(folder), within_bounds(Path(place).resolve())
        folders[:] = sorted(filter(_is_visible, folders))
        if real in seen or (seen and {"recipe.toml", "study.toml", manifest.NAME} & set(files)):
            results.append(within.as_posix())
            folders.clear()
            continue
        seen.add(real)
        names += [(within / name).as_posix() for name in files if _is_visible(name)]
        if len(names) > MOST_FILES:
            raise OptsegError(f"{folder} holds more than {MOST_FILES:,} files. Name a subfolder.")
    pictures, notes = sorted(filter(is_picture, names)), []
    if others := sorted(name for name in names if not is_picture(name)):
        notes.append(
            f"Passed over {counted(len(others), 'file')} of other kinds than PNG, JPEG, GIF, BMP, "
            f"TIFF and WebP: {listing(others)}."
        )
    if results:
        notes.append(f"Passed over optseg's own folders, and second links: {listing(results)}.")
    parents = [PurePosixPath(name).parent.parts for name in pictures]
    columns = {"picture": pictures}
    if any(parents):
        words = _synset_words({part for parts in parents for part in parts}, notes)
        columns["category"] = ["/".join(words.get(p, p) for p in parts) for parts in parents]
    return columns, notes


def _is_visible(name: str) -> bool:
    return not name.startswith(".") and not is_system_file(name)


def _synset_words(folders: set[str], notes: list[str]) -> dict[str, str]:
    ids = sorted(filter(_SYNSET.fullmatch, folders))
    if ids and resources.present("wordnet") is None:
        notes.append(f"To see categories such as {ids[0]} in words, run: optseg data fetch wordnet")
        return {}
    words = {}
    if ids:
        with zipfile.ZipFile(resources.fetch("wordnet")) as archive:
            nouns = archive.read("wordnet/data.noun")
        for id in ids:  # the number is where the synset's line starts; n01440764 is "tench"
            fields = nouns[int(id[1:]) :][:200].decode().split()
            words[id] = fields[4].replace("_", " ") if fields[:1] == [id[1:]] else id
    uses = Counter([*words.values(), *(folders - set(ids))])  # ImageNet has two cranes
    return {id: word if uses[word] == 1 else f"{word} ({id})" for id, word in words.items()}


def locate(folder: Path, name: str) -> Path:
    """The file that a table names. The table may come from Windows, and the file from a Mac."""
    path = folder / Path(name.replace("\\", "/")).expanduser()
    decomposed = folder / unicodedata.normalize("NFD", name.replace("\\", "/"))
    return within_bounds(next(filter(os.path.isfile, (path, decomposed)), path))
