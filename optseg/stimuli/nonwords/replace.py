"""Replace some nonwords, and keep the rest, which someone has read already."""

from dataclasses import replace
from pathlib import Path

import pandas as pd

from optseg.core.errors import OptsegError, listing
from optseg.core.spelling import command, option
from optseg.files.recipe import NONWORDS, Recipe, read_recipe, recipe_path
from optseg.files.tables import Reader, Table, read_table
from optseg.files.tables.edits import edited_files
from optseg.stimuli.nonwords.letters import composed
from optseg.stimuli.nonwords.make import build, pairs_in, words_and_design
from optseg.stimuli.nonwords.result import GENERATOR, Nonwords
from optseg.stimuli.nonwords.spec import NonwordsSpec, ReplaceSpec


def replace_some(asked: ReplaceSpec) -> Nonwords:
    """The result's recipe holds the earlier nonwords, so it repeats without their folder."""
    folder = asked.folder
    recipe, spec = _settings_in(folder)
    previous = _previous(folder)
    names = _named(asked, pairs_in(previous))
    if asked.words is not None and spec.words is None:
        raise OptsegError(
            f"The nonwords in {folder} were made with {option('count')}, not for words."
        )
    spec = spec.but(
        words=spec.words if asked.words is None else asked.words,
        sheet=asked.sheet,
        encoding=asked.encoding,
        seed=spec.seed if asked.seed is None else asked.seed,
        rejected=list(dict.fromkeys(spec.rejected + names)),
        previous=previous,
    )
    reader = Reader(spec)
    reader.also_read.append(recipe_path(folder))
    words, design = None, None
    if spec.words is not None:
        words, design = words_and_design(spec.words, reader, spec.id)
    made = build(spec.but(rotate=design.rotate) if design else spec, reader, words)
    if recipe.data.get("generator") != GENERATOR:
        made.notes.insert(
            0,
            "The way in which optseg makes nonwords has changed since this folder was made. Its "
            "nonwords stay, except for those that you named.",
        )
    return made


def _previous(folder: Path) -> Table:
    """Return the folder's nonwords, with an empty one for each word that has none."""
    table = read_table(folder / "nonwords.csv")
    if (folder / "shortfall.csv").is_file():
        short = read_table(folder / "shortfall.csv").texts()
        without = short.loc[short["made"] == "0", ["word"]]
        table = read_table(pd.concat([table.texts(), without], ignore_index=True))
    return replace(table, filename="previous.csv")


def _settings_in(folder: Path) -> tuple[Recipe, NonwordsSpec]:
    has_recipe = any((folder / name).is_file() for name in ("recipe.toml", NONWORDS))
    if has_recipe and (folder / "nonwords.csv").is_file():
        recipe, spec = read_recipe(folder)
        if isinstance(spec, NonwordsSpec):
            return recipe, spec
    raise OptsegError(
        f"{folder} has no recipe for nonwords. Name a folder from `{command('make_nonwords')}`."
    )


def _named(asked: ReplaceSpec, pairs: list[tuple[str, str]]) -> list[str]:
    """The nonwords to replace, as the folder spells them."""
    is_edited = "nonwords.csv" in edited_files(asked.folder)
    if not (asked.rejected or is_edited) and asked.words is None:
        raise OptsegError(
            f"Name the nonwords to replace, as in {option('rejected', 'a,b')}, or give new words."
        )
    names = [composed(name.lower()) for name in asked.rejected]
    nonwords = {composed(nonword.lower()): nonword for _, nonword in pairs if nonword}
    if absent := [name for name in names if name not in nonwords]:
        hint = f" To replace a word, refill its lists, and give those here as {option('words')}."
        hint *= any(word.lower() in absent for word, _ in pairs)
        raise OptsegError(f"{asked.folder} has no nonword {listing(absent, last='or')}.{hint}")
    return [nonwords[name] for name in names]
