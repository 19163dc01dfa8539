"""What optseg knows of each language, and the look-up of a language by its code or name.

A language's data and rules are its pack. That is a module in `packs/`, which is named by the
language's code and sets `PACK`, or else just its row in `table.py`. `language.py` lists what a pack
can hold. The commands' help reads this file, so a pack is imported only when it is asked for.
"""

import pkgutil
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING

from optseg.core.errors import OptsegError, unknown_name_error
from optseg.core.option_names import option
from optseg.languages.table import LANGUAGES

if TYPE_CHECKING:  # Importing it would load pandas.
    from optseg.languages.language import Language

PACKS_PACKAGE = "optseg.languages.packs"


def _codes_with_a_module() -> set[str]:
    """Return the codes of the languages whose pack is a module, without importing any."""
    modules = pkgutil.iter_modules(import_module(PACKS_PACKAGE).__path__)
    return {module.name for module in modules if len(module.name) == 2 or module.name in LANGUAGES}


def language_codes() -> list[str]:
    """Return the sorted codes of the languages that have a pack, without loading any.

    >>> "nl" in language_codes()
    True
    """
    return sorted(_codes_with_a_module() | set(LANGUAGES))


def language_code_of(name: str) -> str | None:
    """Return a language's code from any of its names or codes, or None if it has no pack.

    >>> language_code_of("Spanish"), language_code_of("deu"), language_code_of("Klingon")
    ('es', 'de', None)
    """
    key = name.strip().casefold()
    for code, row in LANGUAGES.items():
        if key in map(str.casefold, (code, row["name"], *row["other_names"])):
            return code
    return key if key in _codes_with_a_module() else None


def _unknown_language_error(name: str) -> OptsegError:
    """Return the error for a language without a pack, with a likely correction and the codes."""
    english_names = [row["name"] for row in LANGUAGES.values()]
    full_message = str(unknown_name_error("language", name, [*english_names, *LANGUAGES]))
    suggestion = full_message.partition(" Choose from")[0]
    return OptsegError(
        f"In {option('language')}: {suggestion} Choose from: {', '.join(language_codes())}. For "
        f"any other language, give a list of its words as {option('lexicon')}."
    )


@cache
def language_pack(name: str) -> "Language":
    """Load the pack of the language with this code or name. Refuse a language that has none.

    >>> language_pack("nl").name
    'Dutch'
    """
    code = language_code_of(name)
    if code is None:
        raise _unknown_language_error(name)
    if code != name:
        return language_pack(code)  # All of a language's names then share one cached pack.
    if code in _codes_with_a_module():
        return import_module(f"{PACKS_PACKAGE}.{code}").PACK
    return import_module(f"{PACKS_PACKAGE}.default").default_pack(code)
