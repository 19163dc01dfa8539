"""Make lists again from their recipe, whole or with a few changes."""

import pandas as pd

from optseg.core.arguments import PathLike, folder_of, split_commas
from optseg.core.errors import OptsegError, listing, quoted
from optseg.core.option_names import command, option
from optseg.files import manifest
from optseg.files.recipe import Recipe, read_recipe, refuse_missing_inputs
from optseg.files.result import repeat
from optseg.files.settings import toml_path
from optseg.files.tables import Table, name_key, read_table
from optseg.languages.word_lookup import fold_spelling, look_up
from optseg.stimuli.lists.candidates.inputs import read_inputs
from optseg.stimuli.lists.make import make_lists_from_inputs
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
    _read_recipe_of_lists(recipe)
    return repeat(recipe)


def _read_recipe_of_lists(source: PathLike) -> tuple[Recipe, ListsSpec]:
    """Return the recipe in a file or folder, and its spec. Refuse that of any step but lists."""
    folder = folder_of(source)
    if folder and manifest.folder_kind(folder) == "nonwords":
        raise OptsegError(
            f"{source} holds nonwords. To replace some, use "
            f"{command('replace_nonwords', folder=source)}."
        )
    recipe, spec = read_recipe(source)
    if not isinstance(spec, ListsSpec):
        raise OptsegError(
            f"{source} was made by {command(recipe.step)}, and not by {command('make_lists')}."
        )
    return recipe, spec


def replace_items(request: ReplaceSpec) -> Lists:
    """Return saved lists made again, with rejected items replaced or further controls added.

    As many of the earlier items as possible stay where they were.
    """
    recipe, earlier = _read_recipe_of_lists(request.folder)
    refuse_missing_inputs(request.folder, replaced_fields=["vectors"] if request.vectors else [])
    if request.still_kept is not None:
        earlier = earlier.with_changes(keep=request.still_kept)
    recipe_path = toml_path(request.folder, "recipe.toml")
    previous = read_table(recipe_path.parent)
    spec = _updated_spec(earlier, request, previous)
    inputs = read_inputs(spec)
    lists = make_lists_from_inputs(spec, inputs, newly_approved=inputs.keep[len(earlier.keep) :])
    lists.reader.other_input_files.append(recipe_path)
    previous_items = pd.DataFrame({name: previous.text(name) for name in previous.columns})
    if recipe.fingerprint not in ("", assignment_hash(previous_items)):
        lists.notes.append("items.csv was edited after it was saved, and is used as it now stands.")
    if spec.method != earlier.method:
        lists.notes.append(
            f"The earlier lists were made by {option('method', earlier.method)}, which cannot add "
            "a control. These were made by the default method."
        )
    return lists


def _updated_spec(earlier: ListsSpec, request: ReplaceSpec, previous: Table) -> ListsSpec:
    """Return the earlier lists' spec, with the rejections and rules of `request` added.

    `previous` has the earlier items. Refuse a request that changes nothing, or that cannot be met.
    """
    rejected = _rejected_ids(request, previous.text(previous.columns[0]))
    adds_control = bool(request.match or request.vectors)
    changes_pool = bool(request.where or request.norms or request.exclude or request.keep)
    if not (rejected or adds_control or changes_pool):
        raise OptsegError(
            f"Name the items to replace, such as {option('rejected', 'word,word')}, or a control "
            f"to add, such as {option('match', 'letters')}."
        )
    if rejected and not earlier.sizes:
        raise OptsegError(
            "These lists hold every item, so none is left to refill them. "
            f"To leave items out, name them in {option('exclude')}."
        )
    spec = earlier.with_changes(
        previous=previous,
        rejected=list(dict.fromkeys([*earlier.rejected, *rejected])),
        rematch=adds_control or changes_pool,
        match=_merge_weights(earlier.match, request.match),
        vectors=request.vectors or earlier.vectors,
        where=list(dict.fromkeys(earlier.where + request.where)),
        norms=request.norms + earlier.norms,  # the first table that has a column is the one used
        exclude=earlier.exclude + request.exclude,
        keep=earlier.keep + request.keep,
        method="optimise" if adds_control else earlier.method,
        sheet=earlier.sheet + request.sheet,
        encoding=request.encoding,
        seed=earlier.seed if request.seed is None else request.seed,
        map=request.map,
    )
    spec.refuse_contradictions()
    return spec


def _rejected_ids(request: ReplaceSpec, ids: pd.Series) -> list[str]:
    """Return the items to replace, as the lists' `ids` spell them. Refuse any other name."""
    folded_ids = set(ids.map(fold_spelling))
    names = []
    for text in map(str.strip, request.rejected):
        # A sentence may hold commas of its own.
        names += [text] if fold_spelling(text) in folded_ids else split_commas(text)
    rejected = look_up(ids.set_axis(ids), names)
    unknown = [name for name, item_id in zip(names, rejected, strict=True) if pd.isna(item_id)]
    if unknown:
        raise OptsegError(
            f"The lists in {request.folder} do not hold "
            f"{listing(map(quoted, unknown), conjunction='or')}. Put commas between several items."
        )
    return rejected.tolist()


def _merge_weights(earlier: dict[str, float], added: dict[str, float | None]) -> dict[str, float]:
    """Return the earlier features and the added ones, each with its weight.

    An added weight of None keeps the feature's earlier weight, or is 1 for a new feature.
    """
    earlier_spellings = {name_key(name): name for name in earlier}
    weights = dict(earlier)
    for name, weight in added.items():
        name = earlier_spellings.get(name_key(name), name)
        weights[name] = weights.get(name, 1) if weight is None else weight
    return weights
