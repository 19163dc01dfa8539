"""The options that say which language items are in. Several steps share them."""

from collections.abc import Mapping
from typing import Annotated, Any

from optseg.core.arguments import join_commas, split_commas
from optseg.core.errors import OptsegError
from optseg.core.spec import InputType, read_with, setting
from optseg.languages import language_code_of


def parse_languages(value: Any, option_name: str = "") -> dict[str, str]:
    """Parse the option `language` into a language code for each column, with "" for all others.

    "es,gloss=English" gives {"": "es", "gloss": "en"}. A name without a pack stays as it is.
    `value` may also be a mapping, or None. `option_name` is for the error message.
    """
    if isinstance(value, Mapping):
        value = [f"{column}={name}" for column, name in value.items()]
    language_of_column: dict[str, str] = {}
    for part in split_commas(value):
        column, _, name = (piece.strip() for piece in part.rpartition("="))
        if not name or column in language_of_column:
            raise OptsegError(
                f'In {option_name}, "{part}" does not fit. Give one language, such as es, or one '
                "for each column, such as word_a=en,word_b=nl."
            )
        language_of_column[column] = language_code_of(name) or name
    return language_of_column


def format_languages(languages: Mapping[str, str]) -> str:
    """Write languages by column as the option's text: {"": "es", "b": "en"} is "es,b=en"."""
    return join_commas(f"{column}={name}" if column else name for column, name in languages.items())


def _read_one_language(value: Any, option_name: str) -> str | None:
    """Return the code or name of the one language in an option. Refuse languages by column."""
    languages = parse_languages(value, option_name)
    if set(languages) - {""}:
        raise OptsegError(f"Here {option_name} takes one language, such as es.")
    return languages.get("")


def _read_languages(value: Any, option_name: str) -> str | None:
    """Return an option's languages as text with codes, such as "es,gloss=en", or None if empty."""
    return format_languages(parse_languages(value, option_name)) or None


OneLanguage = Annotated[
    str | None, read_with(_read_one_language), InputType("str", str, "LANGUAGE")
]
Languages = Annotated[
    str | None, read_with(_read_languages), InputType("str | Mapping[str, str]", str, "LANGUAGE")
]
LANGUAGE = setting(
    None,
    "The items' language, such as es or Spanish; or each column's, such as word_a=en,word_b=nl. "
    "Default: that of the items' folder, or English.",
)
LEXICON = setting(
    None, "Your own list of the language's words, with their frequencies and IPA if you have them."
)
CROSS_LANGUAGE = setting(
    False, "Measure items in a language that is not their own, as for cross-language neighbours."
)
