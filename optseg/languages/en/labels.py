"""The model-labelled lists of words in labels.toml."""

from functools import cache
from pathlib import Path

import tomli


@cache
def _lists() -> dict[str, str]:
    return tomli.loads(Path(__file__).with_name("labels.toml").read_text("utf-8"))


@cache
def labelled(name: str) -> frozenset[str]:
    return frozenset(_lists()[name].split())


@cache
def bases_in(name: str) -> dict[str, str]:
    """From a list whose entries are "sing:sang,sung", the base of each form."""
    entries = (entry.split(":") for entry in _lists()[name].split())
    return {form: base for base, forms in entries for form in forms.split(",")}
