"""The step `replace_nonwords`: replace some, and keep the rest, which someone has read already."""

from dataclasses import replace
from pathlib import Path

import pandas as pd

from optseg.core.errors import OptsegError, listing
from optseg.core.option_names import command, option
from optseg.files.recipe import Recipe, read_recipe, recipe_path
from optseg.files.tables import Reader, Table, read_table
from optseg.files.tables.edits import edited_files
from optseg.files.upgrade import NONWORDS_SETTINGS_FILE
from optseg.stimuli.letters import compose_characters
from optseg.stimuli.nonwords.make import build_nonwords, read_words, word_nonword_pairs
from optseg.stimuli.nonwords.result import GENERATOR_VERSION, Nonwords
from optseg.stimuli.nonwords.spec import NonwordsSpec, ReplaceNonwordsSpec


def replace_nonwords(request: ReplaceNonwordsSpec) -> Nonwords:
    """Return a folder's nonwords with new ones for those that are rejected, and for new words.

    The result's recipe holds the earlier nonwords, so it repeats without their folder.
    """
    folder = request.folder
    recipe, spec = _read_nonwords_recipe(folder)
    previous = _read_previous_nonwords(folder)
    rejected = _nonwords_to_replace(request, word_nonword_pairs(previous))
    if request.words is not None and spec.words is None:
        raise OptsegError(
            f"The nonwords in {folder} were made with {option('count')}, not for words."
        )
    spec = spec.with_changes(
        words=spec.words if request.words is None else request.words,
        sheet=request.sheet,
        encoding=request.encoding,
        seed=spec.seed if request.seed is None else request.seed,
        rejected=list(dict.fromkeys(spec.rejected + rejected)),
        previous=previous,
    )
    reader = Reader(spec)
    reader.other_input_files.append(recipe_path(folder))
    words, lists_spec = read_words(spec.words, reader, spec.id)
    if lists_spec:
        spec = spec.with_changes(rotate=lists_spec.rotate)
    result = build_nonwords(spec, reader, words)
    if recipe.data.get("generator") != GENERATOR_VERSION:
        result.notes.insert(
            0,
            "The way in which optseg makes nonwords has changed since this folder was made. Its "
            "nonwords stay, except for those that you named.",
        )
    return result


def _read_previous_nonwords(folder: Path) -> Table:
    """Return the folder's nonwords, with an empty one for each word that has none."""
    table = read_table(folder / "nonwords.csv")
    if (folder / "shortfall.csv").is_file():
        shortfall = read_table(folder / "shortfall.csv").texts()
        words_without = shortfall.loc[shortfall["made"] == "0", ["word"]]
        table = read_table(pd.concat([table.texts(), words_without], ignore_index=True))
    return replace(table, filename="previous.csv")


def _read_nonwords_recipe(folder: Path) -> tuple[Recipe, NonwordsSpec]:
    """Return a folder's recipe and spec, and refuse a folder that holds no nonwords."""
    has_recipe = any((folder / name).is_file() for name in ("recipe.toml", NONWORDS_SETTINGS_FILE))
    if has_recipe and (folder / "nonwords.csv").is_file():
        recipe, spec = read_recipe(folder)
        if isinstance(spec, NonwordsSpec):
            return recipe, spec
    raise OptsegError(
        f"{folder} has no recipe for nonwords. Name a folder from `{command('make_nonwords')}`."
    )


def _nonwords_to_replace(request: ReplaceNonwordsSpec, pairs: list[tuple[str, str]]) -> list[str]:
    """Return the rejected nonwords as the folder's (word, nonword) `pairs` spell them.

    It refuses a name that the folder lacks, and a request that would change nothing.
    """
    is_edited = "nonwords.csv" in edited_files(request.folder)
    if not (request.rejected or is_edited) and request.words is None:
        raise OptsegError(
            f"Name the nonwords to replace, as in {option('rejected', 'a,b')}, or give new words."
        )
    names = [compose_characters(name.lower()) for name in request.rejected]
    nonword_by_name = {
        compose_characters(nonword.lower()): nonword for _, nonword in pairs if nonword
    }
    if absent := [name for name in names if name not in nonword_by_name]:
        message = f"{request.folder} has no nonword {listing(absent, conjunction='or')}."
        if any(word.lower() in absent for word, _ in pairs):
            message += (
                f" To replace a word, refill its lists, and give those here as {option('words')}."
            )
        raise OptsegError(message)
    return [nonword_by_name[name] for name in names]
