"""Measure the balance of lists that were made elsewhere."""

from pathlib import Path

import numpy as np
import pandas as pd

from optseg.core.arguments import folder_of, split_commas
from optseg.core.errors import OptsegError
from optseg.core.option_names import option, options
from optseg.features.measurement_options import read_measurement_options, with_inherited_language
from optseg.files import manifest
from optseg.files.tables import Reader, Table, TableLike, read_table
from optseg.files.tables.names import in_natural_order
from optseg.stimuli.lists.build_result import measure_lists
from optseg.stimuli.lists.candidates.checks import (
    note_doubtful_spellings,
    refuse_empty_or_repeated_ids,
    refuse_unmatchable_features,
)
from optseg.stimuli.lists.candidates.inputs import Inputs
from optseg.stimuli.lists.candidates.narrowing import drop_unreadable_pictures, narrow_pool
from optseg.stimuli.lists.candidates.pool import Pool, open_pool
from optseg.stimuli.lists.quality.comparison import Comparison
from optseg.stimuli.lists.result import Lists
from optseg.stimuli.lists.spec import MAX_LISTS, CheckSpec, ListsSpec


def check_lists(spec: CheckSpec) -> Lists:
    """Read lists that already exist, and return them with their balance on the spec's features."""
    spec = with_inherited_language(spec, spec.items)
    spec = spec.with_changes(scales=spec.scales or _recorded_pool_sds(spec.items))
    pool, inputs = _open_pool_of_lists(spec)
    list_of_item = _list_of_each_item(pool)
    refuse_empty_or_repeated_ids(pool, within=list_of_item)
    names = in_natural_order(list_of_item.unique())
    if not 2 <= len(names) <= min(MAX_LISTS, len(list_of_item) - 1):
        raise OptsegError(
            f"{option('by')} should mark from 2 to {MAX_LISTS:,} lists of several items, and "
            f"it has {len(names):,} different values for {len(list_of_item):,} items."
        )
    refuse_unmatchable_features(pool)
    for name, is_missing in pool.missing_values().items():
        if is_missing.any():
            pool.notes.append(pool.items.describe_missing_values(name, pool.rows[is_missing]))
    comparison = Comparison(
        values=pd.DataFrame({name: pool.values(name) for name in pool.weights}, pool.rows),
        cell=pd.Index(names).get_indexer(list_of_item),
        names=names,
        condition=np.zeros(len(list_of_item), np.int64),
        unit_vectors=pool.unit_vectors(),
        recorded_sds=spec.scales,
    )
    note_doubtful_spellings(pool)
    pool.sources = pool.items.sources(list(pool.weights))
    items = pool.items.frame(list(pool.weights), pool.items.ids.index).reset_index(drop=True)
    return measure_lists(items, pool, comparison, None, inputs)


def _open_pool_of_lists(spec: CheckSpec) -> tuple[Pool, Inputs]:
    """Read the spec's tables. Return the usable items that meet its rules, and those tables."""
    by = split_commas(spec.by[0]) if len(spec.by) == 1 else spec.by
    reader = Reader(spec)
    wanted_columns = [spec.id, *(by or ["list"]), *spec.match]
    table = reader.read(spec.items, wanted_columns)
    if spec.by and table.find_column(spec.by[0]):  # a column's name may hold a comma
        by = spec.by
    list_columns = _list_columns(table, by)
    if not (spec.match or spec.vectors):
        example = options(by="list", match="frequency")
        raise OptsegError(f"Name the lists' column and the features: {example}.")
    id_column = spec.id
    if id_column is None and table.columns[0] in list_columns:
        id_column = next((name for name in table.columns if name not in list_columns), None)

    # The pool is opened as for new lists, of which nothing more is asked.
    shared_options = {name: value for name, value in spec if name in ListsSpec.model_fields}
    lists_spec = ListsSpec.model_construct(**shared_options).with_changes(id=id_column)
    norms = reader.read_all(spec.norms, wanted_columns)
    inputs = Inputs(reader, read_measurement_options(spec, reader, [table, *norms]), table, norms)
    reader.checked_input_files()  # refuses a wrong sheet
    pool = open_pool(lists_spec, inputs)
    pool.list_columns = list_columns
    pool.items.filter_norms(lists_spec.where)
    drop_unreadable_pictures(pool)
    narrow_pool(pool, lists_spec, inputs)
    return pool, inputs


def _list_columns(table: Table, by: list[str]) -> list[str]:
    """Return the table's columns that `by` names. Without any, use "list", or else "category"."""
    default = "list"
    if table.find_column("category") and not table.find_column("list"):
        default = "category"
    return [table.require_column(name) for name in by or [default]]


def _list_of_each_item(pool: Pool) -> pd.Series:
    """Return the name of each item's list, after dropping from the pool the items that have none.

    The values of several columns are joined by underscores.
    """
    for column in pool.list_columns:
        pool.drop_missing(column, pool.values(column, as_text=True).isna().to_numpy())
    texts = [pool.values(column, as_text=True) for column in pool.list_columns]
    return pd.Series(["_".join(parts) for parts in zip(*texts, strict=True)], pool.rows, object)


def _recorded_pool_sds(items: TableLike) -> dict[str, float]:
    """Return each feature's SD among the candidates, if `items` is a folder of optseg's lists.

    With those as the unit, a gap stays the number that it was when the lists were made.
    """
    folder = folder_of(items)
    if folder is None or manifest.folder_kind(folder) != "lists":
        return {}
    sds: dict[str, float] = {}
    for path in filter(Path.is_file, [folder / "confounds.csv", folder / "balance.csv"]):
        table = read_table(path)
        if table.find_column("feature") and table.find_column("pool_sd"):
            sds |= table.values("pool_sd").set_axis(table.text("feature")).dropna().to_dict()
    return sds
