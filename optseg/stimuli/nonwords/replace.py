"""Replace some nonwords, and keep the rest, which someone has read already."""

from dataclasses import replace
from pathlib import Path

from optseg.core.errors import OptsegError, listing
from optseg.core.spelling import command, option
from optseg.files.recipe import read_recipe
from optseg.files.tables import Reader, read_table
from optseg.stimuli.nonwords import older
from optseg.stimuli.nonwords.letters import composed
from optseg.stimuli.nonwords.make import build, pairs_in, words_and_design
from optseg.stimuli.nonwords.result import Nonwords
from optseg.stimuli.nonwords.spec import NonwordsSpec, ReplaceSpec


def replace_some(asked: ReplaceSpec) -> Nonwords:
    """The result's recipe holds the earlier nonwords, so it repeats without their folder."""
    folder = asked.folder
    spec, file = _settings_in(folder)
    previous = replace(read_table(folder / "nonwords.csv"), filename="previous.csv")
    names = _named(asked, pairs_in(previous))
    if asked.words is not None and spec.words is None:
        raise OptsegError(
            f"The nonwords in {folder} were made with {option('count')}, not for words."
        )
    spec = spec.but(
        words=spec.words if asked.words is None else asked.words,
        sheet=asked.sheet,
        seed=spec.seed if asked.seed is None else asked.seed,
        rejected=list(dict.fromkeys(spec.rejected + names)),
        previous=previous,
    )
    reader = Reader(spec)
    reader.also_read.append(file)
    if spec.words is None:
        return build(spec, reader, None)
    words, design = words_and_design(spec.words, reader, spec.id)
    return build(spec.but(rotate=design.rotate) if design else spec, reader, words)


def _settings_in(folder: Path) -> tuple[NonwordsSpec, Path]:
    """And the file that holds them."""
    if (file := folder / "recipe.toml").is_file() and (folder / "nonwords.csv").is_file():
        spec = read_recipe(file)[1]
        if isinstance(spec, NonwordsSpec):
            return spec, file
    if (file := folder / older.NAME).is_file():
        return older.read_spec(folder), file
    raise OptsegError(
        f"{folder} has no recipe for nonwords. Name a folder from `{command('make_nonwords')}`."
    )


def _named(asked: ReplaceSpec, pairs: list[tuple[str, str]]) -> list[str]:
    """The nonwords to replace, as the folder spells them."""
    if not asked.rejected and asked.words is None:
        raise OptsegError(
            f"Name the nonwords to replace, as in {option('rejected', 'a,b')}, or give new words."
        )
    names = [composed(name.lower()) for name in asked.rejected]
    nonwords = {composed(nonword.lower()): nonword for _, nonword in pairs}
    if absent := [name for name in names if name not in nonwords]:
        hint = f" To replace a word, refill its lists, and give those here as {option('words')}."
        hint *= any(word.lower() in absent for word, _ in pairs)
        raise OptsegError(f"{asked.folder} has no nonword {listing(absent, last='or')}.{hint}")
    return [nonwords[name] for name in names]
