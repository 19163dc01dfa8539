"""What differs between earlier lists and those that were made from them."""

import numpy as np
import pandas as pd

from optseg.core.errors import counted, listing
from optseg.core.spelling import option
from optseg.files.tables import Table
from optseg.stimuli.lists.approved import why_left_out, with_reasons
from optseg.stimuli.lists.pool import Pool
from optseg.stimuli.lists.rematch import USUAL_SHARE
from optseg.stimuli.lists.spec import ListsSpec

COLUMNS = ["change", "old_item", "new_item", "condition", "old_list", "new_list", "reason"]
FOR_THE_MATCH, FOR_ROOM = "for a closer match", "for an approved item"
MOST_NAMED = 20


def _places(pool: Pool, spec: ListsSpec, table: pd.DataFrame) -> pd.DataFrame:
    """By id, each item's list, condition and set of partners."""
    places = pd.DataFrame({"list": pd.to_numeric(table["list"].astype(str).str.replace(",", "."))})
    places["condition"] = table["condition"] if pool.factors and "condition" in table else ""
    places["yoke"] = table["yoke"].astype(str) if spec.yoke else ""
    return places.set_axis(table[pool.items.id].astype(str))


def changes_of(pool: Pool, spec: ListsSpec, previous: Table, items: pd.DataFrame) -> pd.DataFrame:
    """A row for each item that went, with the one that took its place, and for each move."""
    named = [name for name in (pool.items.id, "list", "condition", "yoke") if previous.find(name)]
    old = _places(pool, spec, pd.DataFrame({n: previous.text(previous.column(n)) for n in named}))
    now = _places(pool, spec, items)
    stayed = old.index[old.index.isin(now.index)]
    # Sets of partners are numbered anew, so an old set is known by a member that stayed.
    renumbered = dict(zip(old["yoke"][stayed], now["yoke"][stayed], strict=True))
    old["yoke"] = old["yoke"].map(renumbered).fillna("none")
    went, came = old.drop(stayed), now.drop(stayed)
    reasons = why_left_out(pool, list(went.index))
    successor: dict[str, str] = {}
    for shared in (["condition", "yoke", "list"], ["condition", "list"], ["condition"]):
        for key, group in went.drop(list(successor)).groupby(shared, sort=False):
            free = came.drop(list(successor.values()))
            successor |= zip(
                group.index, free.index[(free[shared] == list(key)).all(axis=1)], strict=False
            )
    rows: list[tuple] = []
    for id in went.index:
        new = successor.get(id, "")
        reason = "rejected" if id in spec.rejected else reasons.get(id)
        reason = reason or (FOR_ROOM if new in pool.approved else FOR_THE_MATCH)
        lists = old["list"][id], now["list"].get(new)
        rows.append(
            ("replaced" if new else "removed", id, new, old["condition"][id], *lists, reason)
        )
    for id in came.index.difference(list(successor.values()), sort=False):
        rows.append(
            ("added", "", id, now["condition"][id], None, now["list"][id], "to fill a list")
        )
    for id in stayed[old["list"][stayed] != now["list"][stayed]]:
        lists = old["list"][id], now["list"][id]
        rows.append(("moved", id, id, now["condition"][id], *lists, FOR_THE_MATCH))
    table = pd.DataFrame(rows, columns=COLUMNS).astype({"old_list": "Int64", "new_list": "Int64"})
    return table if pool.factors else table.drop(columns="condition")


def change_notes(pool: Pool, spec: ListsSpec, changes: pd.DataFrame, before: int) -> list[str]:
    """`before` is the number of items in the earlier lists."""
    if changes.empty:
        return [f"All {counted(before, pool.noun)} stay where they were."]
    went = changes[changes["change"].isin(["replaced", "removed"])]
    moves, kept = int((changes["change"] == "moved").sum()), before - len(went)
    first = f"Kept {kept:,} of the {before:,} earlier {pool.noun}s ({100 * kept // before}%)"
    first += f", of which {moves:,} moved to another list" * bool(moves)
    notes = [f"{first}. changes.csv lists every change."]
    if len(pairs := went[went["change"] == "replaced"]):
        named = pairs["new_item"] + " in place of " + pairs["old_item"]
        if spec.n_lists > 1:
            named += " (list " + pairs["new_list"].astype(str) + ")"
        notes.append(f"New: {listing(named, MOST_NAMED)}.")
    reasons = went["reason"].set_axis(went["old_item"])
    if len(forced := reasons[~reasons.isin([FOR_THE_MATCH, FOR_ROOM, "rejected"])]):
        notes.append(f"{counted(len(forced), pool.noun)} had to go: {with_reasons(forced)}.")
    chosen = int(np.sum(reasons == FOR_THE_MATCH))
    if len(went) > USUAL_SHARE * before and (chosen or len(forced)):
        why = (
            f"With fewer new {pool.noun}s, no good match was found. To hold on to some, name them "
            f"in {option('keep')}."
        )
        notes.append(
            f"{1 - USUAL_SHARE:.0%} could not be kept. {why if chosen else 'Too many had to go.'}"
        )
    return notes
