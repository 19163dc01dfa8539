"""The work of `optseg data add`, which takes a user's copy of a data set in place of a download."""

from pathlib import Path

from optseg.core.errors import OptsegError
from optseg.files import resources
from optseg.files.disk import sha256_of
from optseg.languages.norms import read_norms_file
from optseg.models import wordnet
from optseg.models.vectors.text import GLOVE_MEMBER, zip_member


def add_download(name: str, file: Path) -> None:
    """Check that a file is the named data set, and copy it to where downloads are kept."""
    resource = resources.find_resource(name)
    if not file.is_file():
        raise OptsegError(f"There is no file {file}.")
    _check_readable(resource.name, file)
    resources.add_local_copy(resource.name, file)
    print(f"Added {resource.title}.")
    if sha256_of(file) != resource.sha256:
        print("Note: this is another edition than optseg downloads. Recipes record its hash.")


def _check_readable(name: str, file: Path) -> None:
    """Refuse a file that cannot be read as the named data set."""
    if name == "wordnet":
        wordnet.open_wordnet(file)
    elif name == "glove":
        if zip_member(file) != GLOVE_MEMBER:
            raise OptsegError(
                f"{file.name} has no {GLOVE_MEMBER}. Use other vectors as --vectors FILE."
            )
    else:
        read_norms_file(name, file)
