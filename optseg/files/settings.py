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
from optseg.files.tables.encodings import decode

Model = TypeVar("Model", bound=BaseModel)


def explain(error: ValidationError) -> str:
    sentences = []
    for fault in error.errors()[:5]:
        name = ".".join(str(part + 1 if isinstance(part, int) else part) for part in fault["loc"])
        known = {"missing": "missing", "extra_forbidden": "not a known setting"}
        reason = f"{fault['input']!r}. {fault['msg'].replace('Input', 'It')}"
        sentences.append(f'"{name}" is {known.get(fault["type"], reason)}.')
    return " ".join(sentences)


def toml_path(source: PathLike, usual_name: str) -> Path:
    path = Path(source).expanduser()
    path = path / usual_name if path.is_dir() else path
    if not path.is_file():
        raise OptsegError(f"There is no {usual_name} at {source}.")
    return path


def toml_text(path: Path) -> str:
    encodings = upgrade.folder_reading_rules(path.parent).encodings
    return "\n".join(decode(path.name, path.read_bytes(), encodings)[0].splitlines()) + "\n"


def read_toml(path: Path, model: type[Model], newest_format: int) -> Model:
    return parse_toml(path, toml_text(path), model, newest_format)


def parse_toml(
    path: Path,
    text: str,
    model: type[Model],
    newest_format: int,
    convert: Callable[[dict[str, Any]], dict[str, Any]] = dict,
) -> Model:
    try:
        values = tomli.loads(text)
    except tomli.TOMLDecodeError as error:
        raise OptsegError(f"{path} is not valid TOML: {error}") from error
    if isinstance(values.get("format"), int) and values["format"] > newest_format:
        raise OptsegError(f"{path} comes from a newer optseg than {__version__}. Upgrade optseg.")
    try:
        return model.model_validate(convert(values))
    except ValidationError as error:
        raise OptsegError(f"In {path}, {explain(error)}") from error
