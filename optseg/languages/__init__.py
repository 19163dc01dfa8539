"""One pack a language: a row of `table.py`, or a module that is named by its code and sets `PACK`.

A pack is imported only when it is asked for. `language.py` lists what it can hold.
"""

import pkgutil
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING

from optseg.core.errors import OptsegError, unknown
from optseg.core.spelling import option
from optseg.languages.table import LANGUAGES, fields_of

if TYPE_CHECKING:
    from optseg.languages.language import Language


def _modules() -> set[str]:
    found = (module.name for module in pkgutil.iter_modules(__path__))
    return {name for name in found if len(name) == 2 or name in LANGUAGES}


def language_codes() -> list[str]:
    """The codes of the languages that have a pack. No pack is loaded to find them.

    >>> "nl" in language_codes()
    True
    """
    return sorted(_modules() | set(LANGUAGES))


def code_of(name: str) -> str | None:
    """The code of a language that has a pack, from any of its names.

    >>> code_of("Spanish"), code_of("deu"), code_of("Klingon")
    ('es', 'de', None)
    """
    key = name.strip().casefold()
    for code, row in LANGUAGES.items():
        if key in map(str.casefold, (code, row["name"], *row["others"])):
            return code
    return key if key in _modules() else None


def no_such_language(name: str) -> OptsegError:
    names = [row["name"] for row in LANGUAGES.values()]
    hint = str(unknown("language", name, [*names, *LANGUAGES])).partition(" Choose from")[0]
    return OptsegError(
        f"In {option('language')}: {hint} Choose from: {', '.join(language_codes())}. For any "
        f"other language, give a list of its words as {option('lexicon')}."
    )


@cache
def pack(name: str) -> "Language":
    """The pack of the language with this code or name.

    >>> pack("nl").name
    'Dutch'
    """
    if (code := code_of(name)) is None:
        raise no_such_language(name)
    if code != name:
        return pack(code)
    if code in _modules():
        return import_module(f"{__name__}.{code}").PACK
    from optseg.languages.language import Language
    from optseg.languages.lemmatised import Lemmatised

    fields = fields_of(code)
    return (Lemmatised if fields["lemmas"] else Language)(**fields)
