"""Compiled Jinja templates, kept in optseg's cache. Compiling a report's takes about 50 ms."""

from contextlib import suppress
from pathlib import Path

from jinja2.bccache import Bucket, BytecodeCache

from optseg import __version__
from optseg.files.cache import cache_folder
from optseg.files.disk import writing_atomically


class TemplateCache(BytecodeCache):
    """Keeps a file for each template. Jinja checks it against the template's source and Python.

    Jinja's own FileSystemBytecodeCache fails where its folder cannot be written. Here that only
    costs time.
    """

    def load_bytecode(self, bucket: Bucket) -> None:
        """Fill the bucket with its template's compiled code, if that has been stored."""
        with suppress(OSError):
            bucket.bytecode_from_string(_path_of(bucket).read_bytes())

    def dump_bytecode(self, bucket: Bucket) -> None:
        """Store the code of a template that Jinja has just compiled."""
        with suppress(OSError), writing_atomically(_path_of(bucket)) as temporary_path:
            temporary_path.write_bytes(bucket.bytecode_to_string())


def _path_of(bucket: Bucket) -> Path:
    """Return the file for a template's code. Another release may compile it with other settings."""
    return cache_folder() / "templates" / f"{__version__}-{bucket.key}"
