"""Read a versioned TOML file, such as a recipe or a study, into a checked model."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import tomli
from pydantic import BaseModel, ValidationError

from optseg import __version__
from optseg.core.arguments import PathLike
from optseg.core.errors import OptsegError
from optseg.files import upgrade
from optseg.files.tables.formats.text_encodings import decode_stored_file

Model = TypeVar("Model", bound=BaseModel)


def toml_path(source: PathLike, usual_name: str) -> Path:
    """Return `source` if it is a file, or the file `usual_name` in it if it is a folder.

    Refuse a path where there is no such file.
    """
    path = Path(source).expanduser()
    if path.is_dir():
        path = path / usual_name
    if not path.is_file():
        raise OptsegError(f"There is no {usual_name} at {source}.")
    return path


def read_toml_text(path: Path) -> str:
    """Return the text of a file of settings in any usual encoding, with line feeds as line ends."""
    encodings = upgrade.folder_reading_rules(path.parent).encodings
    text = decode_stored_file(path.name, path.read_bytes(), encodings).text
    return "\n".join(text.splitlines()) + "\n"


def read_toml(path: Path, model: type[Model], newest_format: int) -> Model:
    """Read a TOML file into a model. Refuse wrong settings, and a `format` that is too new."""
    return parse_toml(path, read_toml_text(path), model, newest_format)


def parse_toml(
    path: Path,
    text: str,
    model: type[Model],
    newest_format: int,
    convert: Callable[[dict[str, Any]], dict[str, Any]] = dict,
) -> Model:
    """Parse TOML text into a model. Refuse wrong settings, and a `format` that is too new.

    `path` serves only to name the file in messages. `convert` may change the parsed values before
    they are checked.
    """
    try:
        values = tomli.loads(text)
    except tomli.TOMLDecodeError as error:
        raise OptsegError(f"{path} is not valid TOML: {error}") from error
    if isinstance(values.get("format"), int) and values["format"] > newest_format:
        raise OptsegError(f"{path} comes from a newer optseg than {__version__}. Upgrade optseg.")
    try:
        return model.model_validate(convert(values))
    except ValidationError as error:
        raise OptsegError(f"In {path}, {_describe_faults(error)}") from error


def _describe_faults(error: ValidationError) -> str:
    """Return a sentence for each of the first five faults that pydantic found in the settings."""
    sentences = []
    for fault in error.errors()[:5]:
        # A user counts the entries of a list from 1.
        name = ".".join(str(part + 1 if isinstance(part, int) else part) for part in fault["loc"])
        if fault["type"] == "missing":
            sentences.append(f'"{name}" is missing.')
        elif fault["type"] == "extra_forbidden":
            sentences.append(f'"{name}" is not a known setting.')
        else:
            reason = fault["msg"].replace("Input", "It")
            sentences.append(f'"{name}" is {fault["input"]!r}. {reason}.')
    return " ".join(sentences)
