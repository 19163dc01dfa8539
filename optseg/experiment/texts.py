"""The texts that a new study starts with. worked/texts has a file for each language."""

from functools import cache
from pathlib import Path
from typing import Any

WORKED = Path(__file__).parent / "worked"


def text_languages() -> list[str]:
    return sorted(path.stem for path in (WORKED / "texts").glob("*.toml"))


@cache
def usual_texts(language: str) -> dict[str, Any]:
    import tomli  # late, since the specs need only the languages

    return tomli.loads((WORKED / "texts" / f"{language}.toml").read_text("utf-8"))


def usual_texts_like(skip: str) -> dict[str, Any]:
    """Those in the language of a study's button `skip`, or else in English."""
    every = map(usual_texts, ["en", *text_languages()])
    return next((own for own in every if own["skip"] == skip), usual_texts("en"))
