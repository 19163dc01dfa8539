"""The balance of lists that were made elsewhere."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from optseg.core.arguments import PathLike, as_rules, folder_of, several, split_commas, tables_of
from optseg.core.errors import OptsegError
from optseg.files.tables import Reader, Sheets, TableLike, read_table
from optseg.files.tables.table import in_natural_order
from optseg.stimuli.lists.balance import Comparison
from optseg.stimuli.lists.make import Names, weights_of
from optseg.stimuli.lists.narrow import drop_unreadable, narrow
from optseg.stimuli.lists.pool import check_features, check_ids, drop_absent, open_pool
from optseg.stimuli.lists.result import Lists, measured
from optseg.stimuli.lists.settings import MOST_LISTS, Inputs, settings_of


def check_lists(
    items: TableLike,
    *,
    by: str | Sequence[str] | None = None,
    match: Names | Mapping[str, float] = None,
    id: str | None = None,
    language: str = "en",
    norms: TableLike | Sequence[TableLike] | None = None,
    vectors: PathLike | None = None,
    background: str | None = None,
    language_model: str | None = None,
    pair: Names = None,
    where: Names | Mapping[str, Any] = None,
    sheet: Sheets = None,
) -> Lists:
    """Compare the groups that the column or columns `by` mark, on the features in `match`."""
    reader, asked = Reader(sheet), [id, *(split_commas(by) or ["list"]), *weights_of(match)]
    table = reader.read(items, asked)
    by = by or ("category" if table.find("category") and not table.find("list") else "list")
    grouping = [table.column(n) for n in (several(by) if table.find(str(by)) else split_commas(by))]
    if not (grouping and (match or vectors)):
        raise OptsegError("Name the lists' column and the features: --by list --match frequency.")
    if id is None and table.columns[0] in grouping:
        id = next((column for column in table.columns if column not in grouping), None)
    settings = settings_of(
        seed=0,
        lists=1,
        match=weights_of(match),
        id=id,
        language=language,
        background=background,
        language_model=language_model,
        pair=split_commas(pair),
        where=as_rules(where),
    )
    inputs = Inputs(table, tables_of(norms, reader, asked), vectors=vectors, files=reader.files())
    pool = open_pool(settings, inputs)
    pool.items.pick_norms(settings.where)
    drop_unreadable(pool)
    narrow(pool, settings, inputs)
    for column in grouping:
        drop_absent(pool, column, pool.values(column, as_text=True).isna().to_numpy())
    texts = [pool.values(column, as_text=True) for column in grouping]
    group = pd.Series(["_".join(parts) for parts in zip(*texts, strict=True)], pool.rows, object)
    check_ids(pool, within=group)
    names = in_natural_order(group.unique())
    if not 2 <= len(names) <= min(MOST_LISTS, len(group) - 1):
        raise OptsegError(
            f"--by should mark from 2 to {MOST_LISTS:,} lists of several items, and it has "
            f"{len(names):,} different values for {len(group):,} items."
        )
    check_features(pool)
    for name, absent in pool.absent().items():
        if absent.any():
            pool.notes.append(pool.items.lacking(name, pool.rows[absent]))
    comparison = Comparison(
        values=pd.DataFrame({name: pool.values(name) for name in pool.weights}, pool.rows),
        cell=pd.Index(names).get_indexer(group),
        names=names,
        condition=np.zeros(len(group), np.int64),
        directions=pool.directions(),
        scales=_recorded_scales(items),
    )
    pool.grouping = grouping
    pool.sources = pool.items.sources(list(pool.weights))
    frame = pool.items.frame(list(pool.weights), pool.items.ids.index).reset_index(drop=True)
    return measured(frame, pool, comparison, None, inputs)


def _recorded_scales(items: TableLike) -> dict[str, float]:
    """Lists that optseg chose keep their candidates' SDs, so that a gap stays the same number."""
    if (folder := folder_of(items)) is None or not (folder / "recipe.toml").is_file():
        return {}
    scales: dict[str, float] = {}
    for path in filter(Path.is_file, [folder / "confounds.csv", folder / "balance.csv"]):
        table = read_table(path)
        if table.find("feature") and table.find("pool_sd"):
            scales |= table.values("pool_sd").set_axis(table.text("feature")).dropna().to_dict()
    return scales
