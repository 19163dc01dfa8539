"""The texts that a new study starts with, by language."""

from functools import cache
from pathlib import Path
from typing import Any

import tomlkit

WORKED = Path(__file__).parent / "worked"


@cache
def usual_texts() -> dict[str, Any]:
    return tomlkit.parse((WORKED / "texts.toml").read_text("utf-8")).unwrap()


def usual_texts_like(skip: str) -> dict[str, Any]:
    """Those in the language of a study's button `skip`, or else in English."""
    return next((own for own in usual_texts().values() if own["skip"] == skip), usual_texts()["en"])
