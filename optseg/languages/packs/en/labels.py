"""The model-labelled lists of words in labels.toml."""

from functools import cache
from pathlib import Path

import tomli


@cache
def _read_lists() -> dict[str, str]:
    """Return each list in labels.toml by its name, as one text with spaces between its entries."""
    return tomli.loads(Path(__file__).with_name("labels.toml").read_text("utf-8"))


@cache
def listed_words(list_name: str) -> frozenset[str]:
    """Return the words of one list in labels.toml, such as "homographs"."""
    return frozenset(_read_lists()[list_name].split())


@cache
def base_of_listed_form(list_name: str) -> dict[str, str]:
    """Return the base of each form in a list whose entries are like "sing:sang,sung"."""
    entries = (entry.split(":") for entry in _read_lists()[list_name].split())
    return {form: base for base, forms in entries for form in forms.split(",")}
