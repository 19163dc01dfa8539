"""Binary models that are still packed. Their first bytes tell, so gigabytes need not be read."""

import re
from pathlib import Path

from optseg.core.errors import OptsegError
from optseg.models.vectors.binary import FASTTEXT_MAGIC
from optseg.models.vectors.text import OPENERS, opened, zip_member

_PACKINGS = {
    b"\x1f\x8b": ".gz", b"BZh": ".bz2", b"\xfd7zXZ": ".xz", b"PK\x03\x04": ".zip",
    b"7z\xbc\xaf": ".7z", b"Rar!\x1a": ".rar", b"\x28\xb5\x2f\xfd": ".zst",
}  # fmt: skip
# word2vec's first line has two counts. Control characters after it are parts of binary numbers.
_WORD2VEC = re.compile(rb"\d+ \d+\s.*[\x00-\x08]", re.DOTALL)
_HOW = "Unpack it first (on Windows, 7-Zip can)"


def refuse_packed(path: Path) -> None:
    """Text vectors are read while they are packed. Binary models and tar archives are not."""
    suffix = path.suffix.lower()
    with path.open("rb") as file:
        head = file.read(4096)
    if suffix in (*OPENERS, ".zip"):
        inner = Path(zip_member(path)).name if suffix == ".zip" else path.stem
        with opened(path) as stream:
            head = stream.read(4096)
        is_bin = inner.lower().endswith(".bin")
        if is_bin or head.startswith(FASTTEXT_MAGIC) or _WORD2VEC.match(head):
            then = f"name {inner}" if is_bin else "give the unpacked file a name that ends in .bin"
            raise OptsegError(f"{path.name} is a packed binary model. {_HOW}, and then {then}.")
    packing = next((end for magic, end in _PACKINGS.items() if head.startswith(magic)), None)
    if packing or head[257:263] in (b"ustar\0", b"ustar "):
        raise OptsegError(
            f"{path.name} is a packed file ({packing or '.tar'}). {_HOW}, and then name the file "
            "of vectors that it holds."
        )
