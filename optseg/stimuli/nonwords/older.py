"""nonwords.toml, which held a folder's settings before every result had a recipe."""

from pathlib import Path

from pydantic import BaseModel, ConfigDict

from optseg.files.settings import read_toml
from optseg.files.tables import read_kept
from optseg.stimuli.nonwords.spec import NonwordsSpec

NAME, FORMAT = "nonwords.toml", 1


class Stored(BaseModel):
    model_config = ConfigDict(extra="allow")  # the spec checks the rest

    format: int = FORMAT
    seed: int
    words: str | None = None  # paths from this file
    lexicon: str | None = None


def read_stored(folder: Path) -> Stored:
    return read_toml(folder / NAME, Stored, FORMAT)


def read_spec(folder: Path) -> NonwordsSpec:
    values = read_stored(folder).model_dump(exclude={"format"})
    tables = {key: read_kept(folder, values[key]) for key in ("words", "lexicon") if values[key]}
    return NonwordsSpec.of(values | tables)
