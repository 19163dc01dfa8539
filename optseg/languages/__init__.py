"""One pack a language: a module here that is named by the language's code, and sets `PACK`.

A pack is imported only when it is asked for. `language.py` lists what it can hold.
"""

import pkgutil
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING

from optseg.core.errors import check_choice

if TYPE_CHECKING:
    from optseg.languages.language import Language


def language_codes() -> list[str]:
    """The codes of the languages that have a pack. No pack is loaded to find them.

    >>> "nl" in language_codes()
    True
    """
    # ISO 639 codes have two or three letters, and the shared modules have longer names.
    return sorted(module.name for module in pkgutil.iter_modules(__path__) if len(module.name) <= 3)


@cache
def pack(code: str) -> "Language":
    """The pack of the language with this code.

    >>> pack("nl").name
    'Dutch'
    """
    check_choice("language", code, language_codes())
    return import_module(f"{__name__}.{code}").PACK


@cache
def pack_or_default(code: str) -> "Language":
    """For the steps that also serve languages without a pack."""
    from optseg.languages.language import Language

    return pack(code) if code in language_codes() else Language(code, code)
