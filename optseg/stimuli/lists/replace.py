"""Make lists again from their recipe, whole or with a few changes."""

import pandas as pd

from optseg.core.arguments import PathLike, folder_of, split_commas
from optseg.core.errors import OptsegError, listing
from optseg.core.spelling import command, option
from optseg.files import manifest
from optseg.files.recipe import Recipe, read_recipe
from optseg.files.result import repeat
from optseg.files.settings import toml_path
from optseg.files.tables import name_key, read_table
from optseg.languages.norms import folded, look_up
from optseg.stimuli.lists.inputs import read_inputs
from optseg.stimuli.lists.make import build
from optseg.stimuli.lists.refusals import refuse_contradictions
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
    stored, earlier = _recipe_of_lists(asked.folder)
    if asked.still_kept is not None:
        earlier = earlier.but(keep=asked.still_kept)
    path = toml_path(asked.folder, "recipe.toml")
    previous = read_table(path.parent)
    rejected = _rejected(asked, previous.text(previous.columns[0]))
    adds_control = bool(asked.match or asked.vectors)
    rematch = adds_control or bool(asked.where or asked.norms or asked.exclude or asked.keep)
    if not (rejected or rematch):
        raise OptsegError(
            f"Name the items to replace, such as {option('rejected', 'word,word')}, or a control "
            f"to add, such as {option('match', 'letters')}."
        )
    if rejected and not earlier.sizes:
        raise OptsegError(
            "These lists hold every item, so none is left to refill them. "
            f"To leave items out, name them in {option('exclude')}."
        )
    spec = earlier.but(
        previous=previous,
        rejected=list(dict.fromkeys([*earlier.rejected, *rejected])),
        rematch=rematch,
        match=_with_controls(earlier.match, asked.match),
        vectors=asked.vectors or earlier.vectors,
        where=list(dict.fromkeys(earlier.where + asked.where)),
        norms=asked.norms + earlier.norms,  # the first table that has a column is the one used
        exclude=earlier.exclude + asked.exclude,
        keep=earlier.keep + asked.keep,
        method="optimise" if adds_control else earlier.method,
        sheet=earlier.sheet + asked.sheet,
        encoding=asked.encoding,
        seed=earlier.seed if asked.seed is None else asked.seed,
        map=asked.map,
    )
    refuse_contradictions(spec)
    inputs = read_inputs(spec)
    lists = build(spec, inputs, newly_approved=inputs.keep[len(earlier.keep) :])
    lists.reader.also_read.append(path)
    if stored.fingerprint not in (
        "",
        assignment_hash(pd.DataFrame({c: previous.text(c) for c in previous.columns})),
    ):
        lists.notes.append("items.csv was edited after it was saved, and is used as it now stands.")
    if spec.method != earlier.method:
        lists.notes.append(
            f"The earlier lists were made by {option('method', earlier.method)}, which cannot add "
            "a control. These were made by the default method."
        )
    return lists


def _rejected(asked: ReplaceSpec, ids: pd.Series) -> list[str]:
    """The items to replace, as the lists spell them."""
    # A sentence may hold commas of its own.
    whole = set(ids.map(folded))
    given = [text.strip() for text in asked.rejected]
    names = [n for text in given for n in ([text] if folded(text) in whole else split_commas(text))]
    found = look_up(ids.set_axis(ids), names)
    if absent := [f'"{name}"' for name, id in zip(names, found.isna(), strict=True) if id]:
        raise OptsegError(
            f"The lists in {asked.folder} do not hold {listing(absent, last='or')}. Put commas "
            "between several items."
        )
    return found.tolist()


def _with_controls(match: dict[str, float], added: dict[str, float | None]) -> dict[str, float]:
    spelled, weights = {name_key(name): name for name in match}, dict(match)
    for name, weight in added.items():
        name = spelled.get(name_key(name), name)
        weights[name] = weights.get(name, 1) if weight is None else weight
    return weights
