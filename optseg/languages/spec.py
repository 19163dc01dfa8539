"""The options that say which language items are in. Several steps share them."""

from collections.abc import Mapping
from typing import Annotated, Any

from optseg.core.arguments import join_commas, split_commas
from optseg.core.errors import OptsegError
from optseg.core.spec import Takes, reading, setting
from optseg.languages import code_of


def by_column(given: Any, within: str = "") -> dict[str, str]:
    """ "es,gloss=English" as {"": "es", "gloss": "en"}. A name without a pack stays as it is."""
    parts = [f"{c}={n}" for c, n in given.items()] if isinstance(given, Mapping) else given
    found: dict[str, str] = {}
    for part in split_commas(parts):
        column, _, name = (piece.strip() for piece in part.rpartition("="))
        if not name or column in found:
            raise OptsegError(
                f'In {within}, "{part}" does not fit. Give one language, such as es, or one for '
                "each column, such as word_a=en,word_b=nl."
            )
        found[column] = code_of(name) or name
    return found


def spelled(languages: Mapping[str, str]) -> str:
    return join_commas(f"{column}={name}" if column else name for column, name in languages.items())


def _one(given: Any, within: str) -> str | None:
    languages = by_column(given, within)
    if set(languages) - {""}:
        raise OptsegError(f"Here {within} takes one language, such as es.")
    return languages.get("")


OneLanguage = Annotated[str | None, reading(_one), Takes("str", str, "LANGUAGE")]
Languages = Annotated[
    str | None,
    reading(lambda given, within: spelled(by_column(given, within)) or None),
    Takes("str | Mapping[str, str]", str, "LANGUAGE"),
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
