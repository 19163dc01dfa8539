"""The scores to predict, and their items' embeddings."""

import numpy as np
import pandas as pd

from optseg.arguments import folder_of
from optseg.errors import OptsegError, counted, listing, unknown
from optseg.features.items import Items
from optseg.scoring.result import Scores
from optseg.tables import Reader, Table, TableLike, name_key
from optseg.vectors import Vectors
from optseg.vectors.load import unit_length

MOST_ITEMS = 20_000


def read_scores(
    reader: Reader, source: Scores | TableLike, id: str | None, wanted: list[str], notes: list[str]
) -> tuple[pd.DataFrame, str]:
    """Long scores, and whether they are real, pilot or simulated if that is known."""
    if isinstance(source, Scores):
        source = source.table.assign(mode=source.mode)
    elif (folder := folder_of(source)) and (folder / "scores.csv").is_file():
        source = folder / "scores.csv"
    table = reader.read(source, [id, *wanted])
    notes += table.notes
    ids = Items.from_table(table, id or table.find("item"))
    if id is None and ids.ids.str.isdecimal().all():
        raise OptsegError(
            f'"{ids.id}" in {table.name} holds only numbers. Name the items\' column with --id.'
        )

    def text(name: str, default: str) -> pd.Series | str:
        return (
            table.categories(column).fillna(default)
            if (column := table.find_first([name]))
            else default
        )

    frame = pd.DataFrame({"item": ids.ids, "item_type": text("item_type", "item")})
    if table.find("attribute") and (column := table.find("score")):
        frame = frame.assign(attribute=text("attribute", "score"), score=table.values(column))
        for name in wanted:
            if name_key(name) not in set(frame["attribute"].map(name_key)):
                raise unknown("attribute", name, frame["attribute"])
        frame = (
            frame[frame["attribute"].map(name_key).isin(map(name_key, wanted))] if wanted else frame
        )
    else:
        numeric = [c for c in table.columns if c != ids.id and _is_mostly_numbers(table, c)]
        columns = [table.column(name) for name in wanted] or numeric
        if not columns or (not wanted and len(columns) > 6):
            raise OptsegError(
                f"Name the columns of {table.name} to predict with --attributes: "
                f"{listing(numeric, 20, 'or')}."
            )
        frame = pd.concat(frame.assign(attribute=c, score=table.values(c)) for c in columns)
    if frame["score"].dtype != float:
        raise OptsegError(f"The scores in {table.name} must be numbers.")
    if absent := int(frame["score"].isna().sum()):
        notes.append(f"{counted(absent, 'empty score')} in {table.name} left out.")
    frame = frame.dropna(subset="score")
    # An item in two rows would be in the training set and the test set at once.
    if len(doubled := frame[frame.duplicated(["item", "item_type", "attribute"], keep=False)]):
        first = doubled[doubled["item"] == doubled["item"].iloc[0]]
        raise OptsegError(
            f'{table.name}, rows {listing(first.index.unique())}: "{first["item"].iloc[0]}" has '
            "more than one score. Keep one, or name the items' column with --id."
        )
    if frame["item"].nunique() > MOST_ITEMS:
        raise OptsegError(f"{table.name} has more than {MOST_ITEMS:,} items. Take a sample.")
    modes = text("mode", "")
    return frame, modes if isinstance(modes, str) else modes.iloc[0]


def _is_mostly_numbers(table: Table, column: str) -> bool:
    reading = table.reading(column)
    return np.isfinite(reading).sum() > np.isinf(reading).sum()


def new_items(table: Table, notes: list[str]) -> pd.Series:
    items = Items.from_table(table, table.find("item") or table.find("word"))
    notes += table.notes
    if items.id.lower() not in ("item", "word"):
        notes.append(f'"{items.id}" is taken as the header of {table.name}, and is not predicted.')
    return items.ids


def embedded_items(
    model: Vectors, words: pd.Index, notes: list[str]
) -> tuple[np.ndarray, np.ndarray]:
    embedded = model.embed(list(words))
    has = ~np.isnan(unit_length(embedded[-1])).any(axis=1)
    if not has.all():
        count = counted(int((~has).sum()), "item")
        notes.append(
            f"{model.name} has no vector for {count}, left out: {listing(words[~has], 20)}."
        )
    return embedded, has
