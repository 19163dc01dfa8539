"""The pictures in a folder, as rows of a table."""

import os
import re
import unicodedata
import zipfile
from collections import Counter
from pathlib import Path, PurePosixPath

from optseg.core.errors import OptsegError, counted, listing
from optseg.files import manifest, resources
from optseg.files.allowed_paths import require_allowed_path
from optseg.files.listings import is_system_file

EXTENSIONS = (".png", ".jpg", ".jpeg", ".jfif", ".gif", ".bmp", ".tif", ".tiff", ".webp")
MAX_FILES = 200_000
_FILES_OF_RESULTS = {"recipe.toml", "study.toml", manifest.MANIFEST_FILE}
_SYNSET_ID = re.compile(r"n\d{8}")  # ImageNet names its folders by WordNet's ids.


def is_picture(name: str) -> bool:
    """Return whether a file's name has the extension of a picture format that optseg reads."""
    return name.lower().endswith(EXTENSIONS)


def list_pictures(folder: Path) -> tuple[dict[str, list[str]], list[str]]:
    """Return the columns of a table of a folder's pictures, and notes on what was passed over.

    The column "picture" has their sorted paths from the folder. If any lie in subfolders, the
    column "category" has each one's subfolder.
    """
    files, skipped_folders = _walk_visible_files(folder)
    pictures = sorted(filter(is_picture, files))
    other_files = sorted(file for file in files if not is_picture(file))
    notes = []
    if other_files:
        notes.append(
            f"Passed over {counted(len(other_files), 'file')} of other kinds than PNG, JPEG, GIF, "
            f"BMP, TIFF and WebP: {listing(other_files)}."
        )
    if skipped_folders:
        notes.append(
            f"Passed over optseg's own folders, and second links: {listing(skipped_folders)}."
        )
    columns = {"picture": pictures}
    parent_names = [PurePosixPath(picture).parent.parts for picture in pictures]
    if any(parent_names):
        word_by_id = _words_for_synsets({name for names in parent_names for name in names}, notes)
        columns["category"] = [
            "/".join(word_by_id.get(name, name) for name in names) for names in parent_names
        ]
    return columns, notes


def _walk_visible_files(folder: Path) -> tuple[list[str], list[str]]:
    """Return the visible files at any depth, and the skipped subfolders, as paths from a folder.

    A subfolder is skipped if it is a result or a study, or a link to a place already visited.
    """
    files = []
    skipped_folders = []
    visited: set[Path] = set()
    for place, subfolders, names in os.walk(folder, onerror=_raise_error, followlinks=True):
        relative_place = Path(place).relative_to(folder)
        real_place = require_allowed_path(Path(place).resolve())
        is_nested_result = bool(visited) and not _FILES_OF_RESULTS.isdisjoint(names)
        if real_place in visited or is_nested_result:
            skipped_folders.append(relative_place.as_posix())
            subfolders.clear()
            continue
        visited.add(real_place)
        subfolders[:] = sorted(filter(_is_visible, subfolders))  # os.walk enters only these.
        files += [(relative_place / name).as_posix() for name in names if _is_visible(name)]
        if len(files) > MAX_FILES:
            raise OptsegError(f"{folder} holds more than {MAX_FILES:,} files. Name a subfolder.")
    return files, skipped_folders


def _raise_error(error: OSError) -> None:
    """Raise the error of a folder that cannot be listed, which os.walk would ignore."""
    raise error


def _is_visible(name: str) -> bool:
    """Return whether a name is neither hidden by a dot, nor that of one of the system's files."""
    return not name.startswith(".") and not is_system_file(name)


def _words_for_synsets(folder_names: set[str], notes: list[str]) -> dict[str, str]:
    """Return the word for each folder name that is a WordNet id, such as "tench" for n01440764.

    If neither optseg nor nltk has WordNet, there are no words, and a note is added to `notes`.
    """
    synset_ids = sorted(filter(_SYNSET_ID.fullmatch, folder_names))
    if not synset_ids:
        return {}
    wordnet_path = resources.local_wordnet_file()
    if wordnet_path is None:
        notes.append(
            f"To see categories such as {synset_ids[0]} in words, run: optseg data fetch wordnet"
        )
        return {}
    with zipfile.ZipFile(wordnet_path) as archive:
        nouns = archive.read("wordnet/data.noun")
    word_by_id = {synset_id: _first_word_of_synset(synset_id, nouns) for synset_id in synset_ids}
    # A word that two folders would share keeps its id, since ImageNet has two cranes.
    counts = Counter([*word_by_id.values(), *(folder_names - set(synset_ids))])
    return {
        synset_id: word if counts[word] == 1 else f"{word} ({synset_id})"
        for synset_id, word in word_by_id.items()
    }


def _first_word_of_synset(synset_id: str, nouns: bytes) -> str:
    """Return a synset's first word from WordNet's data.noun, or the id itself if it is unknown."""
    # The number in the id is the byte at which the synset's line starts.
    offset = int(synset_id[1:])
    fields = nouns[offset : offset + 200].decode().split()
    if fields[:1] != [synset_id[1:]]:
        return synset_id
    return fields[4].replace("_", " ")


def locate_picture(folder: Path, name: str) -> Path:
    """Return the path of a picture that a table names, from `folder`. The file may not exist.

    The table may come from Windows, with backslashes, and the file from a Mac, which stores accents
    apart from their letters. A path outside the app's project is refused.
    """
    name = name.replace("\\", "/")
    path = folder / Path(name).expanduser()
    decomposed_path = folder / unicodedata.normalize("NFD", name)
    return require_allowed_path(next(filter(os.path.isfile, (path, decomposed_path)), path))
