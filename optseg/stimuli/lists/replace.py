"""Make lists again from their recipe, whole or with a few items replaced."""

import pandas as pd

from optseg.core.arguments import PathLike, folder_of, split_commas
from optseg.core.errors import OptsegError, listing
from optseg.core.spelling import command, option
from optseg.files import manifest
from optseg.files.recipe import Recipe, read_recipe
from optseg.files.result import repeat
from optseg.files.settings import toml_path
from optseg.files.tables import read_table
from optseg.languages.norms import folded, look_up
from optseg.stimuli.lists.inputs import read_inputs
from optseg.stimuli.lists.make import build
from optseg.stimuli.lists.result import Lists, assignment_hash
from optseg.stimuli.lists.spec import ListsSpec, ReplaceSpec


def remake_lists(recipe: PathLike) -> Lists:
    """Make the lists that a recipe describes. `optseg.repeat` does this for any step.

    Parameters
    ----------
    recipe : path
        A recipe.toml of lists, or the folder that holds it.

    Returns
    -------
    Lists
        With a warning if they are not the lists that the recipe records.

    Examples
    --------
    >>> first = optseg.make_lists(size=10, match="frequency", effort=0.1)
    >>> optseg.remake_lists(first.save("first")).items.equals(first.items)
    True
    """
    _recipe_of_lists(recipe)
    return repeat(recipe)


def _recipe_of_lists(source: PathLike) -> tuple[Recipe, ListsSpec]:
    if (folder := folder_of(source)) and manifest.kind_of(folder) == "nonwords":
        raise OptsegError(
            f"{source} holds nonwords. To replace some, use "
            f"{command('replace_nonwords', folder=source)}."
        )
    stored, spec = read_recipe(source)
    if not isinstance(spec, ListsSpec):
        raise OptsegError(
            f"{source} was made by {command(stored.step)}, and not by {command('make_lists')}."
        )
    return stored, spec


def refill(asked: ReplaceSpec) -> Lists:
    folder = asked.folder
    stored, earlier = _recipe_of_lists(folder)
    path = toml_path(folder, "recipe.toml")
    previous = read_table(path.parent)
    ids = previous.text(previous.columns[0])
    # A sentence may hold commas of its own.
    whole = set(ids.map(folded))
    given = [text.strip() for text in asked.rejected]
    names = [n for text in given for n in ([text] if folded(text) in whole else split_commas(text))]
    if not names:
        raise OptsegError(f"Name the items to replace, such as {option('rejected', 'word,word')}.")
    found = look_up(ids.set_axis(ids), names)
    if absent := [f'"{name}"' for name, id in zip(names, found.isna(), strict=True) if id]:
        raise OptsegError(f"The lists in {folder} do not hold {listing(absent, last='or')}.")
    if not earlier.sizes:
        raise OptsegError(
            "These lists hold every item, so none is left to refill them. "
            f"Make them again with {option('exclude')}, which names the items to leave out."
        )
    spec = earlier.but(
        previous=previous,
        rejected=list(dict.fromkeys([*earlier.rejected, *found])),
        seed=earlier.seed if asked.seed is None else asked.seed,
        map=asked.map,
    )
    lists = build(spec, read_inputs(spec))
    lists.reader.also_read.append(path)
    if stored.fingerprint not in (
        "",
        assignment_hash(pd.DataFrame({c: previous.text(c) for c in previous.columns})),
    ):
        lists.notes.append("items.csv was edited after it was saved, and is used as it now stands.")
    new = lists.items[~lists.items.iloc[:, 0].isin(ids)]
    added = [f"{id} (list {number})" for id, number in new.iloc[:, :2].to_numpy().tolist()]
    lists.notes.append(f"In place of {listing(found.unique(), 30)}: {listing(added, 30)}.")
    return lists
