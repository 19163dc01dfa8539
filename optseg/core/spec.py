"""A step's options, declared once. Its function, command, recipe and reference come from them.

A field's type is what the step works with. `Takes` says what else a user may give for it.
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
from optseg.core.errors import OptsegError, check_seed, unknown
from optseg.core.spelling import option

Own = TypeVar("Own", bound="Spec")


@dataclass(frozen=True)
class Takes:
    accepts: str  # its type in Python, as editors show it
    typed: type = str  # and in the terminal
    shown: str = ""  # what stands for its value in the help
    many: Literal["", "commas", "repeats"] = ""  # how the terminal gives several
    file: Literal["", "copy", "path", "private"] = ""  # what a recipe keeps of it


def setting(
    default: Any,
    help: str,
    shown: str = "",
    *,
    name: str = "",
    argument: bool = False,
    recorded: bool = True,
    **limits: Any,
) -> Any:
    """A field of a spec. Without `help`, only recipes have it. `...` is no default.

    `name` is for the terminal and the recipe, where it differs. An `argument` needs no name there.
    What only says where the result goes is not `recorded`. `limits` are pydantic's, such as ge=1,
    or the `examples` that a form offers.
    """
    more: Any = {"argument": argument, "recorded": recorded}
    return Field(
        default, description=help, title=shown, serialization_alias=name or None,
        json_schema_extra=more, **limits,
    )  # fmt: skip


def reading(read: Callable[[Any, str], Any]) -> BeforeValidator:
    """`read` gets what was given, and the option's name for its messages."""
    return BeforeValidator(lambda given, about: read(given, option(about.field_name)))


def _source(given: Any) -> Any:
    """A result that was loaded stands for its folder."""
    return getattr(given, "loaded_from", None) or given


def _sources(given: Any) -> list[Any]:
    return [_source(one) for one in arguments.several(given)]


def _path(given: Any) -> Any:
    return (
        Path(given).expanduser()
        if isinstance(given := _source(given), str | os.PathLike)
        else given
    )


def _encoding(given: Any, within: str) -> str | None:
    """Return Python's own name for a text encoding."""
    if given is None:
        return None
    try:
        "a".encode(str(given))  # which refuses codecs that are not for text, such as zip
    except (LookupError, ValueError):
        raise OptsegError(
            f'{within} is "{given}", which is not a known encoding. Usual ones are cp1252 (Western '
            "Europe), cp1250 (Central Europe), cp1251 (Cyrillic) and mac-roman."
        ) from None
    return codecs.lookup(str(given)).name


_TEXTS, _TABLES = "str | Sequence[str]", "TableLike | Sequence[TableLike]"
Names = Annotated[
    list[str], BeforeValidator(arguments.split_commas), Takes(_TEXTS, str, "A,B", "commas")
]
Values = Annotated[
    list[str],
    BeforeValidator(arguments.split_commas),
    Takes("str | float | Sequence[str | float]", str, "N,N", "commas"),
]
Texts = Annotated[list[str], BeforeValidator(arguments.several), Takes(_TEXTS, many="repeats")]
Rules = Annotated[
    list[str],
    BeforeValidator(arguments.as_rules),
    Takes(f"{_TEXTS} | Mapping[str, Any]", str, "RULE", "repeats"),
]
NamedTexts = Annotated[
    dict[str, str],
    reading(arguments.named_texts),
    Takes(f"{_TEXTS} | Mapping[str, str]", str, "A=X,B=Y", "commas"),
]
NamedNumbers = Annotated[
    dict[str, float],
    reading(arguments.named_numbers),
    Takes(f"{_TEXTS} | Mapping[str, float]", str, "A=X,B=X", "commas"),
]
Encoding = Annotated[str | None, reading(_encoding)]
# Stimuli are copied into the result. Responses are not, since a person may withdraw theirs.
CopiedTable = Annotated[Any, BeforeValidator(_source), Takes("TableLike", Path, "FILE", "", "copy")]
CopiedTables = Annotated[
    list[Any], BeforeValidator(_sources), Takes(_TABLES, Path, "FILE", "repeats", "copy")
]
OneTable = Annotated[Any, BeforeValidator(_source), Takes("TableLike", Path, "FILE", "", "path")]
Tables = Annotated[
    list[Any], BeforeValidator(_sources), Takes(_TABLES, Path, "FILE", "repeats", "path")
]
# A recipe copies any other DataFrame, since it has no path.
Responses = Annotated[
    Any, BeforeValidator(_source), Takes("TableLike", Path, "FILE", "", "private")
]
_PATH = BeforeValidator(_path), Takes("PathLike | Result", Path, "DIR", "", "path")
Place = Annotated[Path, _PATH[0], _PATH[1]]
OptionalPlace = Annotated[Path | None, _PATH[0], _PATH[1]]
# A file, a folder, or the name of something to download.
Model = Annotated[Any, BeforeValidator(_source), Takes("PathLike", str, "FILE|MODEL", "", "path")]
Models = Annotated[
    list[Any],
    BeforeValidator(_sources),
    Takes("PathLike | Sequence[PathLike]", str, "FILE|MODEL", "repeats", "path"),
]
Seed = Annotated[int, BeforeValidator(check_seed), Takes("int", int, "N")]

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
    """One field of a spec, as the faces need it."""

    field: str
    info: FieldInfo

    @property
    def name(self) -> str:
        return self.info.serialization_alias or self.field

    @property
    def is_argument(self) -> bool:
        return isinstance(more := self.info.json_schema_extra, dict) and bool(more["argument"])

    @property
    def is_recorded(self) -> bool:
        return isinstance(more := self.info.json_schema_extra, dict) and bool(more["recorded"])

    @property
    def choices(self) -> tuple[str, ...]:
        kinds = (self.info.annotation, *get_args(self.info.annotation))
        return next((get_args(kind) for kind in kinds if get_origin(kind) is Literal), ())

    @property
    def takes(self) -> Takes:
        if own := [mark for mark in self.info.metadata if isinstance(mark, Takes)]:
            return own[-1]
        kinds = (self.info.annotation, *get_args(self.info.annotation))
        plain = next((kind for kind in (bool, int, float) if kind in kinds), str)
        return Takes(plain.__name__, plain, {int: "N", float: "X"}.get(plain, "NAME"))

    def read_typed(self, text: str) -> str | float:
        """Return the number that was typed for a numeric option, and any other text as it is."""
        if self.takes.typed is int:
            return arguments.whole_number(text, option(self.field))
        if self.takes.typed is float:
            return arguments.number(text, option(self.field))
        return text

    @property
    def default(self) -> Any:
        """None for any that is empty."""
        return None if self.info.default in ([], {}) else self.info.default

    @property
    def help(self) -> str:
        """With the choices and the default."""
        text = self.info.description or ""
        text += f" One of: {', '.join(self.choices)}." * bool(self.choices)
        has_default = not self.info.is_required() and self.default not in (None, False)
        return text + f" Default: {self.default}." * has_default


class Spec(BaseModel):
    model_config = ConfigDict(
        extra="forbid", frozen=True, coerce_numbers_to_str=True, defer_build=True
    )

    @classmethod
    def options(cls) -> list[Option]:
        return [Option(field, info) for field, info in cls.model_fields.items()]

    @classmethod
    def of(cls: type[Own], values: Mapping[str, Any]) -> Own:
        """Checked, with an error that names the options. None stands for the default."""
        given = {name: value for name, value in values.items() if value is not None}
        for about in cls.options():
            if isinstance(text := given.get(about.field), str):
                given[about.field] = about.read_typed(text)
        try:
            return cls(**given)
        except ValidationError as error:
            raise cls._refusal(error.errors()[0]) from None

    @classmethod
    def _refusal(cls, fault: Any) -> OptsegError:
        if isinstance(own := fault.get("ctx", {}).get("error"), OptsegError):
            return own
        field, given = fault["loc"][0], fault["input"]
        if field not in cls.model_fields:
            return unknown("setting", field, (own.name for own in cls.options()))
        about = Option(field, cls.model_fields[field])
        if fault["type"] == "missing":
            return OptsegError(f"{option(field)} is needed. {about.help}")
        if about.choices:
            return OptsegError(f"In {option(field)}: {unknown(about.name, given, about.choices)}")
        rule = fault["msg"].replace("Input", "It").replace("valid integer", "whole number")
        return OptsegError(f"{option(field)} is {given!r}. {rule.partition(', ')[0]}.")

    def but(self: Own, **changes: Any) -> Own:
        return self.model_copy(update=changes)
