"""Paths as they arrive from a terminal on Windows, which expands no wildcards.

Typer's own expansion is turned off, because it changes every argument: it reads words[1].csv as
words1.csv, and stores the text $$$ as $$.
"""

import glob
import re
from pathlib import Path
from typing import Any

from optseg.core.errors import OptsegError

# In "my lists\", Windows takes the backslash to mean that the quotation mark is part of the name.
# The argument then runs on to the end of the line.
_RUNS_ON_INTO_OPTIONS = re.compile(r'[^"=]*"\s+-')


def refuse_joined_options(arguments: list[str]) -> None:
    """Refuse an argument that has swallowed the options after it."""
    for argument in arguments:
        if _RUNS_ON_INTO_OPTIONS.match(argument):
            raise _last_backslash_error(argument)


def with_paths_as_meant(value: Any, takes_many: bool) -> Any:
    """Return an option's value without stray quotation marks, and with its wildcards expanded."""
    if isinstance(value, Path):
        return _only_match(_without_quotation_mark(value))
    if not (isinstance(value, list) and all(isinstance(path, Path) for path in value)):
        return value
    paths = [_without_quotation_mark(path) for path in value]
    if not takes_many:
        return [_only_match(path) for path in paths]
    return [match for path in paths for match in _wildcard_matches(path)]


def output_paths_as_meant(paths: list[Path] | None) -> list[Path]:
    """Return the paths without stray quotation marks. No wildcard chooses what is replaced."""
    return [_without_quotation_mark(path) for path in paths or []]


def _only_match(path: Path) -> Path:
    """Return the one file that a path with wildcards stands for, and refuse several."""
    matches = _wildcard_matches(path)
    if len(matches) > 1:
        raise OptsegError(
            f"{path} stands for {len(matches)} files, and only one can be named here. To read "
            "several files of responses, give the folder that holds them."
        )
    return matches[0]


def _without_quotation_mark(path: Path) -> Path:
    """Return the path without a stray last quotation mark, and refuse one that runs on after it."""
    name, _, rest = str(path).partition('"')
    if rest.strip():
        raise _last_backslash_error(str(path))
    return Path(name)


def _wildcard_matches(path: Path) -> list[Path]:
    """Return the files that * and ? stand for, or the path itself if there are none.

    No name on Windows can hold those two characters.
    """
    if not set(str(path)) & set("*?"):
        return [path]
    pattern = str(path.expanduser()).replace("[", "[[]")
    return [Path(name) for name in sorted(glob.glob(pattern))] or [path]  # noqa: PTH207


def _last_backslash_error(argument: str) -> OptsegError:
    """Return the error for a quoted folder whose last backslash swallowed what came after it."""
    folder = argument.partition('"')[0]
    return OptsegError(
        f'Leave out the last backslash of the folder, and write "{folder}". With that backslash, '
        "Windows takes the rest of the line to be part of its name."
    )
