"""The user's own lists as the items of a simulated study, beside random ones from their pool."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from optseg.analysis.power.designs import BETWEEN_ITEMS, Design
from optseg.analysis.power.runs import Stimuli
from optseg.core.errors import OptsegError, listing
from optseg.core.spelling import option
from optseg.features.items import Items
from optseg.files.tables import Reader, Table, TableLike
from optseg.files.tables.table import in_natural_order
from optseg.stimuli.lists.inputs import Inputs, read_inputs, saved_spec
from optseg.stimuli.lists.make import build, candidates
from optseg.stimuli.lists.pool import FREQUENCIES, Pool
from optseg.stimuli.lists.result import Lists
from optseg.stimuli.lists.roles import Roles, roles_of
from optseg.stimuli.lists.spec import ListsSpec


@dataclass(frozen=True)
class OwnLists:
    table: Table
    pool: Pool
    settings: ListsSpec | None = None
    inputs: Inputs = Inputs()
    roles: Roles = Roles({}, [])  # of items that a later step has passed on, such as nonwords

    @property
    def factors(self) -> list[str]:
        return [factor.feature for factor in self.pool.factors] or list(self.roles.contrasts)

    def resized(self, n_items: int) -> "OwnLists":
        """The lists that the same recipe gives for another number of items."""
        if n_items == len(self.table.cells):
            return self
        if self.settings is None or not self.settings.sizes or self.inputs.previous:
            raise OptsegError(
                f"These lists have {len(self.table.cells):,} items. Other {option('n_items')} "
                f"need lists that optseg chose with {option('size')}, so that it can choose again."
            )
        cells = self.settings.n_lists * len(self.pool.condition_names)
        if n_items % cells:
            raise OptsegError(
                f"To fill these lists, {option('n_items')} must be a multiple of {cells}."
            )
        sizes = {"sizes": [n_items // cells] * self.settings.n_lists}
        return own_lists(build(self.settings.model_copy(update=sizes), self.inputs), Reader())


def own_lists(source: Lists | TableLike, reader: Reader) -> OwnLists:
    table = reader.read(source.items if isinstance(source, Lists) else source, ["list"])
    if isinstance(source, Lists) and source.spec is not None:
        return OwnLists(table, source.pool, source.spec, source.inputs)
    if (spec := saved_spec(source)) is not None:
        inputs = read_inputs(spec)
        held = replace(inputs, chosen=tuple(table.text(table.columns[0])))
        return OwnLists(table, candidates(spec, held)[0], spec, inputs)
    roles = roles_of(table, source)
    table, notes = _without_nonwords(table)
    grouping = {table.find("list"), table.find("condition")}
    id = next((column for column in table.columns if column not in grouping), None)
    items = Items.from_table(table, id)
    pool = Pool(items, items.ids.index, {}, [], notes=table.notes + notes)
    return OwnLists(table, pool, roles=roles)


def _without_nonwords(table: Table) -> tuple[Table, list[str]]:
    """A nonword is filed under its word's condition, but cannot carry that condition's effect."""
    column = table.find("lexicality")
    if column is None or not table.find("template") or not table.find("condition"):
        return table, []
    is_word = table.text(column) != "nonword"
    note = f"The {(~is_word).sum():,} nonwords are fillers here: only the words count as items."
    return replace(table, cells=table.cells[is_word]), [note]


def stimuli_of(own: OwnLists, design: Design, slopes: dict[str, float]) -> list[Stimuli]:
    pool = own.pool
    if own.settings is None:
        rows = np.arange(len(pool.rows))
    else:
        ids = own.table.text(own.table.columns[0])
        if ((rows := pd.Index(pool.ids).get_indexer(ids)) < 0).any():
            raise OptsegError(f"The recipe's pool does not hold {listing(ids[rows < 0])}.")
    slopes = {pool.items.resolve(name): slope for name, slope in slopes.items()}
    explained = np.zeros(len(pool.rows))
    for name, slope in slopes.items():
        values = _sloped(pool, name, rows)
        explained += slope * (values - np.nanmean(values))

    names = tuple(pool.weights or dict.fromkeys([*own.roles.matched, *slopes]))
    features = pd.DataFrame({name: pool.values(name) for name in names}, pool.rows)
    features = pd.get_dummies(features, drop_first=True).astype(float) if names else features
    covariates = ((features - features.mean()) / features.std()).fillna(0).to_numpy(float)
    number = _item_sets(own, design, rows)
    sets = [rows[number == each] for each in range(design.n_sets)]
    is_matched = own.settings.method != "random" if own.settings else bool(own.roles.matched)
    fixed = Stimuli("matched" if is_matched else "own", sets, explained, covariates, names)
    strata = np.where(np.isnan(explained), -1, pool.conditions())
    return [fixed, replace(fixed, name="random", strata=strata)]


def _sloped(pool: Pool, name: str, rows: np.ndarray) -> np.ndarray:
    contrasted = {factor.feature for factor in pool.factors}
    if name in contrasted or (name in FREQUENCIES and contrasted & FREQUENCIES):
        raise OptsegError(
            f"The conditions differ in {name} by design, so a slope on it would count the effect "
            f"twice. Leave it out of {option('slopes')}: {option('effect')} or {option('d')} is "
            "its effect."
        )
    values = pool.values(name)
    if values.dtype != float:
        raise OptsegError(f'{option("slopes")} needs numbers, and "{name}" holds categories.')
    if (absent := values.iloc[rows].isna()).any():
        raise OptsegError(pool.items.lacking(name, absent.index[absent]) + " Its slope needs one.")
    return values.to_numpy()


def _codes(table: Table, column: str) -> np.ndarray:
    if (values := table.categories(column)).isna().any():
        row = values.isna().idxmax()
        raise OptsegError(
            f'{table.name}, row {row}: "{column}" is empty. Fill it in, or delete the row.'
        )
    return pd.Index(in_natural_order(values.unique())).get_indexer(values)


def _item_sets(own: OwnLists, design: Design, rows: np.ndarray) -> np.ndarray:
    """A factor between items takes the lists' next contrast, and any other divides the lists."""
    pool, table = own.pool, own.table
    contrasts = list(pool.level_table[pool.conditions()[rows]].T)
    if own.settings is None:
        levels = [column for column in table.columns if column.endswith("_level")]
        columns = levels if len(levels) > 1 else filter(None, [table.find("condition")])
        contrasts = [_codes(table, column) for column in columns]
    between = sum(name in BETWEEN_ITEMS for name in design.factors)
    if between and (len(contrasts) > between or any(codes.max() != 1 for codes in contrasts)):
        shape = " x ".join(str(codes.max() + 1) for codes in contrasts)
        cure = "Each factor must have two levels."
        if shape == "2 x 2":
            cure = (
                "Use one that has both between items, and give "
                f"{listing([*own.factors[:2], 'interaction'], last='or')} as {option('test')}."
            )
        raise OptsegError(f"These lists' {shape} conditions do not fit the design {design}. {cure}")
    places, divisor = [], 1
    for name, split in zip(design.factors, design.splits(1), strict=True):
        if split == 1 or (name in BETWEEN_ITEMS and contrasts):
            places.append(contrasts.pop(0) if split > 1 else np.zeros(len(rows), np.int64))
            continue
        lists = _codes(table, table.column("list"))
        names = np.unique(lists)
        if len(names) % (2 * divisor):
            raise OptsegError(
                f"The design {design} needs a multiple of {2 * divisor} lists, and there "
                f"{'is' if len(names) == 1 else 'are'} {len(names)}."
            )
        places.append(lists // divisor % 2)
        divisor *= 2
    return np.asarray(np.ravel_multi_index(places, design.splits(1)))
