"""A step's options, declared once. Its function, command, recipe and reference come from them.

A field's type is what the step works with. `InputType` says what else a user may give for it.
"""

import codecs
import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar, get_args, get_origin

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError
from pydantic.fields import FieldInfo

from optseg.core import arguments
from optseg.core.errors import OptsegError, check_seed, unknown_name_error
from optseg.core.option_names import option

SomeSpec = TypeVar("SomeSpec", bound="Spec")


@dataclass(frozen=True)
class InputType:
    """What a user may give for a field, and how the help and the recipe treat it."""

    in_python: str  # its type in Python, as editors show it
    in_terminal: type = str  # its type in the terminal
    placeholder: str = ""  # what stands for its value in the help, such as FILE
    # Whether the terminal takes several values, as "a,b" or by repeating the option.
    multiple: Literal["", "commas", "repeats"] = ""
    # If the value is a file, a recipe keeps a copy of it or only its path. A table that has no
    # path is copied in both cases, but never if it is "private".
    file_in_recipe: Literal["", "copy", "path", "private"] = ""


def setting(
    default: Any,
    help: str,
    placeholder: str = "",
    *,
    name: str = "",
    argument: bool = False,
    recorded: bool = True,
    **limits: Any,
) -> Any:
    """Declare a field of a spec. With `...` as its default, the field is required.

    A field without `help` stands only in recipes. `placeholder` stands for its value in the help.
    `name` is its name in the terminal and the recipe, where that differs. An `argument` is given
    without a name in the terminal. A field that only says where the result goes is not `recorded`
    in the recipe. `limits` are pydantic's, such as ge=1, or the `examples` that a form offers.
    """
    return Field(
        default,
        description=help,
        title=placeholder,
        serialization_alias=name or None,
        json_schema_extra={"argument": argument, "recorded": recorded},
        **limits,
    )


def read_with(read: Callable[[Any, str], Any]) -> BeforeValidator:
    """Return a validator that converts a field's value with `read(value, option_name)`."""
    return BeforeValidator(lambda value, info: read(value, option(info.field_name)))


def _source(value: Any) -> Any:
    """Return the folder of a result that was loaded from one, and any other value as it is."""
    return getattr(value, "loaded_from", None) or value


def _sources(value: Any) -> list[Any]:
    """Return one value or several as a list, with each loaded result replaced by its folder."""
    return [_source(entry) for entry in arguments.as_list(value)]


def _path(value: Any) -> Any:
    """Return a text, path or loaded result as a Path with ~ expanded, and else the value itself."""
    source = _source(value)
    if isinstance(source, str | os.PathLike):
        return Path(source).expanduser()
    return source


def _encoding(name: Any, option_name: str) -> str | None:
    """Return Python's own name for a text encoding, and refuse one that it does not know."""
    if name is None:
        return None
    try:
        "a".encode(str(name))  # which refuses codecs that are not for text, such as zip
    except (LookupError, ValueError):
        raise OptsegError(
            f'{option_name} is "{name}", which is not a known encoding. Usual ones are cp1252 '
            "(Western Europe), cp1250 (Central Europe), cp1251 (Cyrillic) and mac-roman."
        ) from None
    return codecs.lookup(str(name)).name


_TEXTS = "str | Sequence[str]"
_TABLES = "TableLike | Sequence[TableLike]"
Names = Annotated[
    list[str], BeforeValidator(arguments.split_commas), InputType(_TEXTS, str, "A,B", "commas")
]
Values = Annotated[
    list[str],
    BeforeValidator(arguments.split_commas),
    InputType("str | float | Sequence[str | float]", str, "N,N", "commas"),
]
Texts = Annotated[
    list[str], BeforeValidator(arguments.as_list), InputType(_TEXTS, multiple="repeats")
]
Rules = Annotated[
    list[str],
    BeforeValidator(arguments.as_rules),
    InputType(f"{_TEXTS} | Mapping[str, Any]", str, "RULE", "repeats"),
]
NamedTexts = Annotated[
    dict[str, str],
    read_with(arguments.read_named_texts),
    InputType(f"{_TEXTS} | Mapping[str, str]", str, "A=X,B=Y", "commas"),
]
NamedNumbers = Annotated[
    dict[str, float],
    read_with(arguments.read_named_numbers),
    InputType(f"{_TEXTS} | Mapping[str, float]", str, "A=X,B=X", "commas"),
]
Encoding = Annotated[str | None, read_with(_encoding)]
# Stimuli are copied into the result. Responses are not, since a person may withdraw theirs.
CopiedTable = Annotated[
    Any, BeforeValidator(_source), InputType("TableLike", Path, "FILE", file_in_recipe="copy")
]
CopiedTables = Annotated[
    list[Any], BeforeValidator(_sources), InputType(_TABLES, Path, "FILE", "repeats", "copy")
]
OneTable = Annotated[
    Any, BeforeValidator(_source), InputType("TableLike", Path, "FILE", file_in_recipe="path")
]
Tables = Annotated[
    list[Any], BeforeValidator(_sources), InputType(_TABLES, Path, "FILE", "repeats", "path")
]
# A recipe copies any other DataFrame, since it has no path.
Responses = Annotated[
    Any, BeforeValidator(_source), InputType("TableLike", Path, "FILE", file_in_recipe="private")
]
# A folder or a file. A result that was loaded stands for its folder.
_PATH_INPUT = InputType("PathLike | Result", Path, "DIR", file_in_recipe="path")
PathOption = Annotated[Path, BeforeValidator(_path), _PATH_INPUT]
OptionalPathOption = Annotated[Path | None, BeforeValidator(_path), _PATH_INPUT]
# A file, a folder, or the name of something to download.
ModelSource = Annotated[
    Any, BeforeValidator(_source), InputType("PathLike", str, "FILE|MODEL", file_in_recipe="path")
]
ModelSources = Annotated[
    list[Any],
    BeforeValidator(_sources),
    InputType("PathLike | Sequence[PathLike]", str, "FILE|MODEL", "repeats", "path"),
]
Seed = Annotated[int, BeforeValidator(check_seed), InputType("int", int, "N")]

# Options that several steps share, so that one idea has one name and one help.
SEED = setting(
    None, "The same seed gives the same result. Default: a new one.", validate_default=True
)
ID = setting(None, "The column that names the items. Default: the first.", "COLUMN")
OVERWRITE = setting(False, "Replace earlier output.", recorded=False)
ENCODING = setting(
    None, "The encoding of text files that are not in UTF-8, such as cp1252. Default: detected."
)
SHEET = setting(
    [], "A workbook's sheet. Default: the one that has the columns that you ask for.", "NAME"
)


@dataclass(frozen=True)
class Option:
    """One field of a spec, with what the terminal, the app and the reference need to offer it."""

    field: str  # its name in Python
    info: FieldInfo

    @property
    def name(self) -> str:
        """Return the option's name in the terminal and in recipes."""
        return self.info.serialization_alias or self.field

    @property
    def is_argument(self) -> bool:
        """Return whether the terminal takes the value by its position, without a name."""
        return self._has_mark("argument")

    @property
    def is_recorded(self) -> bool:
        """Return whether a recipe stores the option's value."""
        return self._has_mark("recorded")

    @property
    def choices(self) -> tuple[str, ...]:
        """Return the values that a Literal type allows, or none if the type is not a Literal."""
        for field_type in self._types:
            if get_origin(field_type) is Literal:
                return get_args(field_type)
        return ()

    @property
    def input_type(self) -> InputType:
        """Return what a user may give: as the field declares it, or else as its type implies."""
        if declared := [mark for mark in self.info.metadata if isinstance(mark, InputType)]:
            return declared[-1]
        for plain_type, placeholder in ((bool, "NAME"), (int, "N"), (float, "X")):
            if plain_type in self._types:
                return InputType(plain_type.__name__, plain_type, placeholder)
        return InputType("str", str, "NAME")

    def read_typed(self, text: str) -> str | float:
        """Return the number that was typed for a numeric option, and any other text as it is."""
        if self.input_type.in_terminal is int:
            return arguments.read_whole_number(text, option(self.field))
        if self.input_type.in_terminal is float:
            return arguments.read_number(text, option(self.field))
        return text

    @property
    def default(self) -> Any:
        """Return the option's default, with None in place of an empty list or dictionary."""
        return None if self.info.default in ([], {}) else self.info.default

    @property
    def help(self) -> str:
        """Return the option's description, followed by its choices and default if it has any."""
        text = self.info.description or ""
        if self.choices:
            text += f" One of: {', '.join(self.choices)}."
        if not self.info.is_required() and self.default not in (None, False):
            text += f" Default: {self.default}."
        return text

    @property
    def _types(self) -> tuple[Any, ...]:
        """Return the field's type and its parts, such as `int | None`, `int` and `None`."""
        return (self.info.annotation, *get_args(self.info.annotation))

    def _has_mark(self, name: str) -> bool:
        """Return whether `setting` declared the field with this keyword as true."""
        marks = self.info.json_schema_extra
        return isinstance(marks, dict) and bool(marks[name])


class Spec(BaseModel):
    """The base of the classes that declare a step's options. An instance holds checked values."""

    model_config = ConfigDict(
        extra="forbid", frozen=True, coerce_numbers_to_str=True, defer_build=True
    )

    @classmethod
    def options(cls) -> list[Option]:
        """Return every field, in the order of its declaration."""
        return [Option(field, info) for field, info in cls.model_fields.items()]

    @classmethod
    def from_values(cls: type[SomeSpec], values: Mapping[str, Any]) -> SomeSpec:
        """Check a user's values and return them as a spec. None stands for the default.

        A bad value raises an OptsegError that names its option as the user would write it.
        """
        fields = {name: value for name, value in values.items() if value is not None}
        for declared in cls.options():
            value = fields.get(declared.field)
            if isinstance(value, str):
                fields[declared.field] = declared.read_typed(value)
        try:
            return cls(**fields)
        except ValidationError as error:
            raise cls._user_error(error.errors()[0]) from None

    @classmethod
    def _user_error(cls, details: Any) -> OptsegError:
        """Return an error in the user's terms for one entry of a pydantic ValidationError."""
        cause = details.get("ctx", {}).get("error")
        if isinstance(cause, OptsegError):
            return cause
        field = details["loc"][0]
        value = details["input"]
        if field not in cls.model_fields:
            return unknown_name_error(
                "setting", field, (declared.name for declared in cls.options())
            )
        declared = Option(field, cls.model_fields[field])
        if details["type"] == "missing":
            return OptsegError(f"{option(field)} is needed. {declared.help}")
        if declared.choices:
            choice_error = unknown_name_error(declared.name, value, declared.choices)
            return OptsegError(f"In {option(field)}: {choice_error}")
        rule = details["msg"].replace("Input", "It").replace("valid integer", "whole number")
        return OptsegError(f"{option(field)} is {value!r}. {rule.partition(', ')[0]}.")

    def with_changes(self: SomeSpec, **changes: Any) -> SomeSpec:
        """Return a copy with other values for some fields. The new values are not checked."""
        return self.model_copy(update=changes)
