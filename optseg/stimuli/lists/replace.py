"""Make lists again from their recipe, whole or with a few items replaced."""

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from optseg import __version__
from optseg.core.arguments import PathLike, several, split_commas
from optseg.core.errors import OptsegError, listing
from optseg.files.settings import toml_path
from optseg.files.tables import read_table
from optseg.languages.norms import folded, look_up
from optseg.stimuli.lists.make import build
from optseg.stimuli.lists.recipe import data_of, fingerprint, machine, read_recipe
from optseg.stimuli.lists.result import Lists


def remake_lists(recipe: PathLike) -> Lists:
    """The lists that a recipe.toml describes. Warns if they are not the ones it recorded."""
    stored, inputs = read_recipe(recipe)
    lists = build(stored.settings, inputs)
    data = data_of(lists.pool, inputs)
    changes = [f"the data for {k} changed" for k, v in stored.data.items() if data.get(k) != v]
    if stored.fingerprint == fingerprint(lists.items):
        but = f", although {listing(changes)}" if changes else ""
        lists.notes.append(f"These are the same lists as the recipe records{but}.")
    elif stored.fingerprint:
        if stored.version != __version__:
            changes.append(f"it was made with optseg {stored.version}, and this is {__version__}")
        if stored.machine != machine():
            changes.append(f"it was made on {stored.machine}, and this is {machine()}")
        why = "; ".join(changes) or "its settings were edited, or this processor rounds differently"
        lists.warnings.append(
            f"These are different lists from those that the recipe records: {why}. "
            "The original lists are in the items.csv that was saved with the recipe."
        )
    return lists


def replace_items(
    folder: PathLike, rejected: str | Sequence[str], *, seed: int | None = None
) -> Lists:
    """Refill the lists saved in `folder`, with all but the `rejected` items kept where they are."""
    stored, inputs = read_recipe(folder)
    home = toml_path(folder, "recipe.toml").parent
    previous, inputs = read_table(home), replace(inputs, files=[*inputs.files, home / "items.csv"])
    ids = previous.text(previous.columns[0])
    # A sentence may hold commas of its own.
    whole = set(ids.map(folded))
    given = [str(text).strip() for text in several(rejected)]
    names = [n for text in given for n in ([text] if folded(text) in whole else split_commas(text))]
    if not names:
        raise OptsegError("Name the items to replace, such as --replace word,word.")
    found = look_up(ids.set_axis(ids), names)
    if absent := [f'"{name}"' for name, id in zip(names, found.isna(), strict=True) if id]:
        raise OptsegError(f"The lists in {folder} do not hold {listing(absent, last='or')}.")
    if not stored.settings.sizes:
        raise OptsegError(
            "These lists hold every item, so none is left to refill them. "
            "Make them again with --exclude FILE, which names the items to leave out."
        )
    settings = stored.settings.model_copy(
        update={"rejected": list(dict.fromkeys([*stored.settings.rejected, *found]))}
        | {"open_ends_unlimited": False}
        | ({} if seed is None else {"seed": seed})
    )
    lists = build(settings, replace(inputs, previous=previous))
    if stored.fingerprint not in (
        "",
        fingerprint(pd.DataFrame({c: previous.text(c) for c in previous.columns})),
    ):
        lists.notes.append("items.csv was edited after it was saved, and is used as it now stands.")
    new = lists.items[~lists.items.iloc[:, 0].isin(ids)]
    added = [f"{id} (list {number})" for id, number in new.iloc[:, :2].to_numpy().tolist()]
    lists.notes.append(f"In place of {listing(found.unique(), 30)}: {listing(added, 30)}.")
    return lists
