"""Refusal of archives that must be unpacked first. Only their first bytes are read to tell."""

import re
from pathlib import Path

from optseg.core.errors import OptsegError
from optseg.models.vectors.binary import FASTTEXT_MAGIC
from optseg.models.vectors.text import DECOMPRESSORS, open_decompressed, zip_member

_HEAD_BYTES = 4096
_SUFFIX_OF_MAGIC_BYTES = {
    b"\x1f\x8b": ".gz", b"BZh": ".bz2", b"\xfd7zXZ": ".xz", b"PK\x03\x04": ".zip",
    b"7z\xbc\xaf": ".7z", b"Rar!\x1a": ".rar", b"\x28\xb5\x2f\xfd": ".zst",
}  # fmt: skip
# word2vec's first line has two counts. Control characters after it are parts of binary numbers.
_BINARY_WORD2VEC = re.compile(rb"\d+ \d+\s.*[\x00-\x08]", re.DOTALL)
_UNPACK_IT = "Unpack it first (on Windows, 7-Zip can)"


def refuse_packed(path: Path) -> None:
    """Refuse a compressed binary model, or an archive that optseg cannot read, such as a .tar.

    Text vectors in a .gz, .bz2, .xz or .zip file pass, since they are read while packed.
    """
    suffix = path.suffix.lower()
    with path.open("rb") as file:
        head = file.read(_HEAD_BYTES)
    if suffix in (*DECOMPRESSORS, ".zip"):
        inner_name = Path(zip_member(path)).name if suffix == ".zip" else path.stem
        with open_decompressed(path) as stream:
            head = stream.read(_HEAD_BYTES)
        refusal = f"{path.name} is a packed binary model. {_UNPACK_IT}, and then"
        if inner_name.lower().endswith(".bin"):
            raise OptsegError(f"{refusal} name {inner_name}.")
        if head.startswith(FASTTEXT_MAGIC) or _BINARY_WORD2VEC.match(head):
            raise OptsegError(f"{refusal} give the unpacked file a name that ends in .bin.")
    if archive_type := _archive_type(head):
        raise OptsegError(
            f"{path.name} is a packed file ({archive_type}). {_UNPACK_IT}, and then name the file "
            "of vectors that it holds."
        )


def _archive_type(head: bytes) -> str | None:
    """Return the kind of archive that starts with these bytes, such as ".zip", or else None."""
    for magic_bytes, suffix in _SUFFIX_OF_MAGIC_BYTES.items():
        if head.startswith(magic_bytes):
            return suffix
    return ".tar" if head[257:263] in (b"ustar\0", b"ustar ") else None
