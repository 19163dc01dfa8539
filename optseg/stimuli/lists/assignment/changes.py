"""What differs between earlier lists and those that were made from them."""

from typing import NamedTuple

import pandas as pd

from optseg.core.errors import counted, listing
from optseg.core.option_names import option
from optseg.files.tables import Table
from optseg.stimuli.lists.assignment.rematch import USUAL_SHARE_OF_NEW_ITEMS
from optseg.stimuli.lists.candidates.approved import list_ids_with_reasons, reasons_left_out
from optseg.stimuli.lists.candidates.pool import Pool
from optseg.stimuli.lists.spec import ListsSpec

REASON_CLOSER_MATCH = "for a closer match"
REASON_APPROVED_ITEM = "for an approved item"
MAX_REPLACEMENTS_NAMED = 20


class _Change(NamedTuple):
    """A row of changes.csv."""

    change: str  # "replaced", "removed", "added" or "moved"
    old_item: str
    new_item: str
    condition: str
    old_list: float | None
    new_list: float | None
    reason: str


def changes_table(
    pool: Pool, spec: ListsSpec, previous: Table, items: pd.DataFrame
) -> pd.DataFrame:
    """Return changes.csv: a row for each item that was replaced, removed, added or moved.

    `previous` and `items` are the item tables of the earlier lists and of the new ones.
    """
    names = [
        name for name in (pool.items.id, "list", "condition", "yoke") if previous.find_column(name)
    ]
    previous_items = pd.DataFrame(
        {name: previous.text(previous.require_column(name)) for name in names}
    )
    old = _places_by_id(pool, spec, previous_items)
    new = _places_by_id(pool, spec, items)
    kept_ids = old.index[old.index.isin(new.index)]
    # Sets of partners are numbered anew, so an old set is known by a member that stayed.
    new_yoke_of_old = dict(zip(old["yoke"][kept_ids], new["yoke"][kept_ids], strict=True))
    old["yoke"] = old["yoke"].map(new_yoke_of_old).fillna("none")
    dropped = old.drop(kept_ids)
    added = new.drop(kept_ids)
    successors = _find_successors(dropped, added)
    reasons = reasons_left_out(pool, list(dropped.index))

    changes = []
    for old_id in dropped.index:
        new_id = successors.get(old_id, "")
        reason = "rejected" if old_id in spec.rejected else reasons.get(old_id)
        if not reason:
            reason = REASON_APPROVED_ITEM if new_id in pool.approved else REASON_CLOSER_MATCH
        kind = "replaced" if new_id else "removed"
        lists = old["list"][old_id], new["list"].get(new_id)
        changes.append(_Change(kind, old_id, new_id, old["condition"][old_id], *lists, reason))
    for new_id in added.index.difference(list(successors.values()), sort=False):
        condition = new["condition"][new_id]
        new_list = new["list"][new_id]
        changes.append(_Change("added", "", new_id, condition, None, new_list, "to fill a list"))
    for item_id in kept_ids[old["list"][kept_ids] != new["list"][kept_ids]]:
        condition = new["condition"][item_id]
        lists = old["list"][item_id], new["list"][item_id]
        changes.append(_Change("moved", item_id, item_id, condition, *lists, REASON_CLOSER_MATCH))
    table = pd.DataFrame(changes, columns=list(_Change._fields))
    table = table.astype({"old_list": "Int64", "new_list": "Int64"})
    return table if pool.factors else table.drop(columns="condition")


def _places_by_id(pool: Pool, spec: ListsSpec, items: pd.DataFrame) -> pd.DataFrame:
    """Return each item's list, condition and yoke, by id. What the design lacks is ""."""
    list_numbers = pd.to_numeric(items["list"].astype(str).str.replace(",", "."))
    places = pd.DataFrame({"list": list_numbers})
    places["condition"] = items["condition"] if pool.factors and "condition" in items else ""
    places["yoke"] = items["yoke"].astype(str) if spec.yoke else ""
    return places.set_axis(items[pool.items.id].astype(str))


def _find_successors(dropped: pd.DataFrame, added: pd.DataFrame) -> dict[str, str]:
    """Return, by the id of a dropped item, the added item of its condition that took its place.

    One of the same yoke and list is preferred, and then one of the same list.
    """
    successors: dict[str, str] = {}
    for shared in (["condition", "yoke", "list"], ["condition", "list"], ["condition"]):
        for place, group in dropped.drop(list(successors)).groupby(shared, sort=False):
            unpaired = added.drop(list(successors.values()))
            in_same_place = unpaired.index[(unpaired[shared] == list(place)).all(axis=1)]
            successors.update(zip(group.index, in_same_place, strict=False))
    return successors


def notes_on_changes(
    pool: Pool, spec: ListsSpec, changes: pd.DataFrame, n_earlier_items: int
) -> list[str]:
    """Return notes on how many earlier items were kept, which are new, and why others went."""
    if changes.empty:
        return [f"All {counted(n_earlier_items, pool.noun)} stay where they were."]
    dropped = changes[changes["change"].isin(["replaced", "removed"])]
    n_kept = n_earlier_items - len(dropped)
    n_moved = int((changes["change"] == "moved").sum())
    percent_kept = 100 * n_kept // n_earlier_items
    overview = f"Kept {n_kept:,} of the {n_earlier_items:,} earlier {pool.noun}s ({percent_kept}%)"
    if n_moved:
        overview += f", of which {n_moved:,} moved to another list"
    notes = [f"{overview}. changes.csv lists every change."]

    replaced = dropped[dropped["change"] == "replaced"]
    if len(replaced):
        replacements = replaced["new_item"] + " in place of " + replaced["old_item"]
        if spec.n_lists > 1:
            replacements += " (list " + replaced["new_list"].astype(str) + ")"
        notes.append(f"New: {listing(replacements, MAX_REPLACEMENTS_NAMED)}.")

    reasons = dropped["reason"].set_axis(dropped["old_item"])
    forced = reasons[~reasons.isin([REASON_CLOSER_MATCH, REASON_APPROVED_ITEM, "rejected"])]
    if len(forced):
        count = counted(len(forced), pool.noun)
        notes.append(f"{count} had to go: {list_ids_with_reasons(forced)}.")

    if len(dropped) > USUAL_SHARE_OF_NEW_ITEMS * n_earlier_items:
        too_few_kept = f"Fewer than {1 - USUAL_SHARE_OF_NEW_ITEMS:.0%} were kept."
        if (reasons == REASON_CLOSER_MATCH).any():
            notes.append(
                f"{too_few_kept} No good match was found that kept more. To hold on "
                f"to some {pool.noun}s, name them in {option('keep')}."
            )
        elif len(forced):
            notes.append(f"{too_few_kept} Too many had to go.")
    return notes
