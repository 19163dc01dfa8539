"""The texts that a new study starts with. worked/texts has a file for each language."""

from functools import cache
from pathlib import Path
from typing import Any

import tomli

# It has the templates of a new study's files, the default texts and the example items.
TEMPLATE_FOLDER = Path(__file__).parent / "worked"


def text_languages() -> list[str]:
    """Return the sorted codes of the languages in which optseg has texts for participants."""
    return sorted(path.stem for path in (TEMPLATE_FOLDER / "texts").glob("*.toml"))


@cache
def read_default_texts(language: str) -> dict[str, Any]:
    """Return the default texts for participants in a language, such as "nl", by their names."""
    return tomli.loads((TEMPLATE_FOLDER / "texts" / f"{language}.toml").read_text("utf-8"))


def default_texts_by_skip_label(skip_label: str) -> dict[str, Any]:
    """Return the default texts of the language whose Skip button has this label, or else English.

    A study does not record the language of its texts, so it is recognised by `texts.skip`.
    """
    for language in ["en", *text_languages()]:
        if read_default_texts(language)["skip"] == skip_label:
            return read_default_texts(language)
    return read_default_texts("en")
