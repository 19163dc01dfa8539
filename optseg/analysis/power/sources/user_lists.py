"""The user's lists as the items of a simulated study, beside random lists from their pool."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from optseg.analysis.power.simulation.designs import BETWEEN_ITEMS, Design
from optseg.analysis.power.simulation.runs import Stimuli
from optseg.core.errors import OptsegError, listing
from optseg.core.option_names import option
from optseg.features.items import Items
from optseg.files.recipe import refuse_missing_inputs
from optseg.files.tables import Reader, Table, TableLike
from optseg.files.tables.names import in_natural_order
from optseg.stimuli.lists.candidates.inputs import Inputs, read_inputs, read_saved_spec
from optseg.stimuli.lists.candidates.pool import FREQUENCY_FEATURES, Pool
from optseg.stimuli.lists.make import find_candidates, make_lists_from_inputs
from optseg.stimuli.lists.result import Lists
from optseg.stimuli.lists.roles import ColumnRoles, column_roles
from optseg.stimuli.lists.spec import ListsSpec


@dataclass(frozen=True)
class UserLists:
    """The lists that a plan is for, with the pool that their items came from."""

    table: Table  # a row for each item
    pool: Pool  # without a recipe, this holds only the table's items
    recipe: ListsSpec | None = None  # None unless optseg made the lists
    inputs: Inputs = Inputs()
    # These are the roles of the columns of items that a later step has passed on, such as nonwords.
    roles: ColumnRoles = ColumnRoles({}, [])

    @property
    def factor_names(self) -> list[str]:
        """Return the features in which the lists' conditions differ by design."""
        return [factor.feature for factor in self.pool.factors] or list(self.roles.contrasts)

    def with_n_items(self, n_items: int) -> "UserLists":
        """Return the lists that the same recipe gives for another total number of items.

        If these lists already have that number, return them. Refuse if they cannot be made again.
        """
        if n_items == len(self.table.cells):
            return self
        if self.recipe is None or not self.recipe.sizes or self.inputs.previous:
            raise OptsegError(
                f"These lists have {len(self.table.cells):,} items. Other {option('n_items')} "
                f"need lists that optseg chose with {option('size')}, so that it can choose again."
            )
        n_cells = self.recipe.n_lists * len(self.pool.condition_names)
        if n_items % n_cells:
            raise OptsegError(
                f"To fill these lists, {option('n_items')} must be a multiple of {n_cells}."
            )
        sizes = [n_items // n_cells] * self.recipe.n_lists
        new_lists = make_lists_from_inputs(
            self.recipe.model_copy(update={"sizes": sizes}), self.inputs
        )
        return read_user_lists(new_lists, Reader())


def read_user_lists(source: Lists | TableLike, reader: Reader) -> UserLists:
    """Read lists from a result, a saved folder or a plain table, with their recipe if any."""
    table = reader.read(source.items if isinstance(source, Lists) else source, ["list"])
    if isinstance(source, Lists) and source.spec is not None:
        return UserLists(table, source.pool, source.spec, source.inputs)
    recipe = read_saved_spec(source)
    if recipe is not None:
        refuse_missing_inputs(getattr(source, "loaded_from", None) or str(source))
        inputs = read_inputs(recipe)
        with_chosen_items = replace(inputs, chosen=tuple(table.text(table.columns[0])))
        return UserLists(table, find_candidates(recipe, with_chosen_items)[0], recipe, inputs)
    roles = column_roles(table, source)
    table, notes = _without_nonwords(table)
    grouping_columns = {table.find_column("list"), table.find_column("condition")}
    id_column = next((column for column in table.columns if column not in grouping_columns), None)
    items = Items.from_table(table, id_column)
    pool = Pool(items, items.ids.index, {}, [], notes=table.notes + notes)
    return UserLists(table, pool, roles=roles)


def _without_nonwords(table: Table) -> tuple[Table, list[str]]:
    """Drop the nonwords from a table of words and their nonwords, and return it with a note.

    A nonword is filed under its word's condition, but cannot carry that condition's effect. Any
    other table is returned as it is, with no note.
    """
    column = table.find_column("lexicality")
    if column is None or not table.find_column("template") or not table.find_column("condition"):
        return table, []
    is_word = table.text(column) != "nonword"
    note = f"The {(~is_word).sum():,} nonwords are fillers here: only the words count as items."
    return replace(table, cells=table.cells[is_word]), [note]


def stimuli_for_sizes(
    lists: UserLists,
    item_counts: list[int],
    design: Design,
    slopes: dict[str, float],
    notes: list[str],
) -> list[list[Stimuli]]:
    """Return, for each number of items, the user's lists and random lists of that size.

    If `item_counts` is empty, only the size that the lists have is used.
    """
    if lists.recipe is None:
        notes += lists.pool.notes
    lists_of_each_size = [lists.with_n_items(count) for count in item_counts] or [lists]
    if any(resized is not lists for resized in lists_of_each_size):
        notes.append("Lists of other sizes than yours were made afresh from their recipe.")
    if not slopes:
        notes.append(
            f"Without {option('slopes')}, no feature affects the response, so there is no bias for "
            "matching to remove. Random lists can still have less power in mixed+covariates, where "
            "a feature that differs between the conditions takes up part of the effect."
        )
    return [fixed_and_random_stimuli(resized, design, slopes) for resized in lists_of_each_size]


def fixed_and_random_stimuli(
    lists: UserLists, design: Design, slopes: dict[str, float]
) -> list[Stimuli]:
    """Return two kinds of stimuli: the user's lists, and lists drawn afresh from the same pool.

    `slopes` says what one unit of each feature adds to a response.
    """
    pool = lists.pool
    rows = _pool_rows(lists)
    slopes = {pool.items.resolve(name): slope for name, slope in slopes.items()}
    feature_effects = np.zeros(len(pool.rows))
    for name, slope in slopes.items():
        values = _values_for_slope(pool, name, rows)
        feature_effects += slope * (values - np.nanmean(values))

    covariate_names = tuple(pool.weights or dict.fromkeys([*lists.roles.matched, *slopes]))
    covariates = _standardised_features(pool, covariate_names)
    set_numbers = _assign_item_sets(lists, design, rows)
    sets = [rows[set_numbers == number] for number in range(design.n_sets)]
    is_matched = lists.recipe.method != "random" if lists.recipe else bool(lists.roles.matched)
    kind = "matched" if is_matched else "own"
    fixed = Stimuli(kind, sets, feature_effects, covariates, covariate_names)
    # An item that lacks a feature with a slope is in no condition's stratum, so it is never drawn.
    strata = np.where(np.isnan(feature_effects), -1, pool.conditions())
    return [fixed, replace(fixed, name="random", strata=strata)]


def _pool_rows(lists: UserLists) -> np.ndarray:
    """Return the position in the pool of each item of the lists. Refuse items that it lacks."""
    if lists.recipe is None:
        return np.arange(len(lists.pool.rows))
    ids = lists.table.text(lists.table.columns[0])
    rows = pd.Index(lists.pool.ids).get_indexer(ids)
    if (rows < 0).any():
        raise OptsegError(f"The recipe's pool does not hold {listing(ids[rows < 0])}.")
    return rows


def _standardised_features(pool: Pool, names: tuple[str, ...]) -> np.ndarray:
    """Return z scores as pool items x features, with categories as dummies and 0 where missing."""
    features = pd.DataFrame({name: pool.values(name) for name in names}, pool.rows)
    if names:
        features = pd.get_dummies(features, drop_first=True).astype(float)
    return ((features - features.mean()) / features.std()).fillna(0).to_numpy(float)


def _values_for_slope(pool: Pool, feature: str, used_rows: np.ndarray) -> np.ndarray:
    """Return a feature's values for the whole pool, and refuse a feature that can have no slope.

    It must be a number, must not be contrasted, and must be known for all of `used_rows`.
    """
    contrasted = {factor.feature for factor in pool.factors}
    if feature in contrasted or (feature in FREQUENCY_FEATURES and contrasted & FREQUENCY_FEATURES):
        raise OptsegError(
            f"The conditions differ in {feature} by design, so a slope on it would count the "
            f"effect twice. Leave it out of {option('slopes')}: {option('effect')} or "
            f"{option('d')} is its effect."
        )
    values = pool.values(feature)
    if values.dtype != float:
        raise OptsegError(f'{option("slopes")} needs numbers, and "{feature}" holds categories.')
    is_missing = values.iloc[used_rows].isna()
    if is_missing.any():
        problem = pool.items.describe_missing_values(feature, is_missing.index[is_missing])
        raise OptsegError(f"{problem} Its slope needs one.")
    return values.to_numpy()


def _level_numbers(table: Table, column: str) -> np.ndarray:
    """Number a column's levels from 0 in natural order, and return each row's number.

    Refuse an empty cell.
    """
    values = table.categories(column)
    if values.isna().any():
        row = values.isna().idxmax()
        raise OptsegError(
            f'{table.name}, row {row}: "{column}" is empty. Fill it in, or delete the row.'
        )
    return pd.Index(in_natural_order(values.unique())).get_indexer(values)


def _contrast_levels(lists: UserLists, rows: np.ndarray) -> list[np.ndarray]:
    """Return, for each contrast in the lists, the number of each item's level."""
    if lists.recipe is not None:
        return list(lists.pool.level_table[lists.pool.conditions()[rows]].T)
    columns = [column for column in lists.table.columns if column.endswith("_level")]
    if len(columns) <= 1:
        condition = lists.table.find_column("condition")
        columns = [condition] if condition else []
    return [_level_numbers(lists.table, column) for column in columns]


def _check_contrasts_fit(lists: UserLists, contrasts: list[np.ndarray], design: Design) -> None:
    """Refuse lists with more contrasts, or levels, than the design's factors between items have."""
    n_between_items = sum(name in BETWEEN_ITEMS for name in design.factor_designs)
    have_two_levels = all(levels.max() == 1 for levels in contrasts)
    if n_between_items == 0 or (len(contrasts) <= n_between_items and have_two_levels):
        return
    shape = " x ".join(str(levels.max() + 1) for levels in contrasts)
    remedy = "Each factor must have two levels."
    if shape == "2 x 2":
        tests = listing([*lists.factor_names[:2], "interaction"], conjunction="or")
        remedy = f"Use one that has both between items, and give {tests} as {option('test')}."
    raise OptsegError(f"These lists' {shape} conditions do not fit the design {design}. {remedy}")


def _assign_item_sets(lists: UserLists, design: Design, rows: np.ndarray) -> np.ndarray:
    """Return the number of the design's set that each item of the lists belongs to.

    A factor between items takes the lists' next contrast. Any other factor that needs two sets
    takes half of the lists for each.
    """
    contrasts = _contrast_levels(lists, rows)
    _check_contrasts_fit(lists, contrasts, design)
    levels_by_factor = []
    n_list_groups = 1  # into how many the earlier factors have divided the lists
    for name, n_sets in zip(design.factor_designs, design.sets_per_factor, strict=True):
        if n_sets == 1:
            levels_by_factor.append(np.zeros(len(rows), np.int64))
        elif name in BETWEEN_ITEMS and contrasts:
            levels_by_factor.append(contrasts.pop(0))
        else:
            list_numbers = _level_numbers(lists.table, lists.table.require_column("list"))
            n_lists = len(np.unique(list_numbers))
            if n_lists % (2 * n_list_groups):
                raise OptsegError(
                    f"The design {design} needs a multiple of {2 * n_list_groups} lists, and "
                    f"there {'is' if n_lists == 1 else 'are'} {n_lists}."
                )
            levels_by_factor.append(list_numbers // n_list_groups % 2)
            n_list_groups *= 2
    return np.asarray(np.ravel_multi_index(levels_by_factor, design.sets_per_factor))
