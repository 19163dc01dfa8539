"""Gaps on the features that are at hand and were not matched: the confounds that are left."""

from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from optseg.core.arguments import join_commas
from optseg.core.errors import OptsegError
from optseg.core.spelling import options
from optseg.engine.gaps import spread
from optseg.features import norms
from optseg.features.items import Items
from optseg.features.pictures.copies import FILE_COLUMN
from optseg.files import resources
from optseg.files.tables import name_key
from optseg.stimuli.lists.balance import MISSING, Comparison, balance_table
from optseg.stimuli.lists.pool import FREQUENCIES, Pool, are_categories
from optseg.stimuli.lists.shortfalls import LARGE_SHARE
from optseg.stimuli.lists.spec import ListsSpec

LARGE_GAP = 0.2  # Cohen's "small" effect
# A feature whose ranks agree this well with a contrasted one is that feature on another scale.
SAME_RANKS = 0.98
# Neighbourhoods and pictures are slow to measure. Lists without a contrast are screened first,
# with the SD of a sample and a margin for its error.
MOST_ITEMS, MOST_CANDIDATES, POOL_SAMPLE, MARGIN = 3000, 40_000, 200, 0.8
_SLOW = {"neighbours", "old20", "pld20"}
_FREQUENCY_SCALES = FREQUENCIES | {"contextual_diversity"}
_BOOKKEEPING = {"list", "condition", "yoke", FILE_COLUMN}


@dataclass
class Unmatched:
    """Between conditions if there is a contrast, and otherwise between lists."""

    comparison: Comparison
    large: pd.DataFrame  # rows of a balance table, the largest gaps first
    checked: list[str]
    unchecked: list[str] = field(default_factory=list)  # too slow, or too few items have a value
    rescalings: list[str] = field(default_factory=list)  # of a contrasted feature
    match: str = ""  # the options that would close the gaps
    scarce: list[str] = field(default_factory=list)  # too few candidates have a value to match on

    @property
    def features(self) -> list[str]:
        return list(self.large["feature"].unique())

    @property
    def rows(self) -> list[dict]:
        return self.large.to_dict("records")


def find_unmatched(pool: Pool, cells: Comparison, spec: ListsSpec | None) -> Unmatched | None:
    """None if there is nothing to compare."""
    groups = replace(cells, levels={}, span=None, directions=None)
    if pool.factors:
        condition = np.where(cells.cell < 0, -1, cells.condition)
        groups = replace(groups, cell=condition, names=pool.condition_names)
    if len(groups.names) < 2 or not (names := _at_hand(pool, groups, spec)):
        return None
    measured = {name: _measure(pool, groups, name) for name in names}
    values = pd.DataFrame({n: v for n, v in measured.items() if v is not None}, pool.rows)
    rescalings = _rescalings(pool, values)
    values = values.drop(columns=rescalings)
    groups = replace(groups, values=values.dropna(axis=1, how="all"))
    table = balance_table(groups)
    is_category = (table["category"] != "") & (table["category"] != MISSING)
    large = table[
        (table["mean_gap"] > LARGE_GAP) | is_category & (table["difference"] > LARGE_SHARE)
    ]
    large = large.sort_values("mean_gap", ascending=False, kind="stable", ignore_index=True)
    unchecked = [name for name, column in measured.items() if column is None]
    found = Unmatched(groups, large, list(values), unchecked, rescalings)
    if spec is not None and len(large):
        found.match, found.scarce = _closing(pool, spec, values[found.features], cells)
    return found


def _at_hand(pool: Pool, groups: Comparison, spec: ListsSpec | None) -> list[str]:
    items = pool.items
    used = {items.id, *pool.weights, *(factor.feature for factor in pool.factors), pool.span}
    # Columns that arrange the lists differ between them by design.
    arranging = [*spec.together, spec.fixed or ""] if spec else []
    if any(factor.feature == "cognate" for factor in pool.factors):  # these make a pair a cognate
        arranging += ["probability", "spelling_overlap", "sound_overlap"]
    passed = _BOOKKEEPING | {name_key(name) for name in [*arranging, *pool.grouping]}
    keys = {norms.keys_of(table, items.id).name for table in items.norms}
    columns = [
        column
        for table in items.tables
        for column in table.columns
        if column not in keys and name_key(column) not in passed
        if not (table.values(column).dtype == float and _is_numbering(table.values(column)))
    ]
    shadowed = {name_key(column) for table in items.tables for column in table.columns}
    built_in = [name for name in _built_in(pool, groups) if name not in shadowed]
    return [name for name in dict.fromkeys(columns + built_in) if name not in used]


def _is_numbering(values: pd.Series) -> bool:
    return len(values) > 2 and bool((values.diff().iloc[1:] == 1).all())


def _built_in(pool: Pool, groups: Comparison) -> list[str]:
    """Those that suit the items, and need no download or model."""
    items = pool.items
    chosen = Items(
        items.id, pool.ids[groups.cell >= 0].head(MOST_ITEMS), items.measuring, is_checked=True
    )
    frequency = items.language.frequency
    kinds, spelling = {"picture"} if items.pictures else set(), []
    if items.kind == "sentence":
        kinds, spelling = kinds | {"sentence"}, ["letters", "syllables"]
    elif items.kind == "word" and chosen.ids.map(str.isalpha).mean() >= 0.5:
        spelling = ["letters"]
        if chosen.values(frequency).notna().mean() >= 0.5:
            kinds.add("word")
    # One scale of frequency will do, and only a contrast is worth the time to read downloads.
    skipped = {"estimated_syllables", "lg10wf"} | (
        {"frequency"} if "lg10wf" in pool.weights else set()
    )
    skipped |= {"prevalence"} if items.table is None else set()  # the pool holds it near 1
    skipped |= {"ipa"} | ({"pld20"} if items.language.dictionary is None else set())  # slow
    if frequency in items.catalogue and items.catalogue[frequency].sources == ("wordfreq",):
        used = {*pool.weights, *(factor.feature for factor in pool.factors), pool.span}
        skipped |= {"wordfreq", "frequency"} if "wordfreq" in used else {"wordfreq"}
    skipped |= set() if pool.factors else {"wordfreq"}
    names = [
        name
        for name, feature in items.catalogue.items()
        if (feature.kind in kinds or name in spelling) and name not in skipped and not feature.model
        if not feature.download or (pool.factors and resources.present(feature.download))
    ]
    # One set of ratings of each thing will do, too.
    twins = {f"glasgow_{name}" for name in [*names, *pool.weights]}
    return [name for name in names if name not in twins]


def _measure(pool: Pool, groups: Comparison, name: str) -> pd.Series | None:
    """The candidates' values: all missing if screening shows a small gap, None if unusable."""
    feature, is_chosen = pool.items.built_in(name), groups.cell >= 0
    is_slow = feature is not None and (name in _SLOW or feature.kind == "picture")
    if is_slow and (
        len(pool.rows) > MOST_CANDIDATES or not pool.factors and is_chosen.sum() > MOST_ITEMS
    ):
        return None
    try:
        is_screened = feature is not None and not feature.categorical and not pool.factors
        if is_screened and _is_clearly_small(pool, groups, name):
            return pd.Series(np.nan, pool.rows)
        values = pool.values(name)
    except OptsegError:  # a column that cannot be read or joined must not cost the lists
        return None
    present = values[is_chosen].notna()
    if present.mean() < 0.5 or not present.groupby(groups.cell[is_chosen]).any().all():
        return None
    return values if values.dtype == float or are_categories(values.dropna()) else None


def _is_clearly_small(pool: Pool, groups: Comparison, name: str) -> bool:
    sample = np.random.default_rng(0).permutation(len(pool.rows))[:POOL_SAMPLE]
    rows = np.union1d(np.flatnonzero(groups.cell >= 0), sample)
    values, cell = pool.items.values(name, pool.rows[rows]), groups.cell[rows]
    means = values[cell >= 0].groupby(cell[cell >= 0]).mean().to_numpy()
    return bool(
        np.ptp(means) <= MARGIN * LARGE_GAP * spread(values[np.isin(rows, sample)].to_numpy())
    )


def _rescalings(pool: Pool, values: pd.DataFrame) -> list[str]:
    """The features that only restate a contrasted one."""
    found = []
    for factor in pool.factors:
        contrasted = pool.values(factor.feature)
        level = pd.Series(factor.codes(contrasted), pool.rows)
        same = [name for name in values if _restates(values[name], contrasted, level)]
        if {name_key(name) for name in [factor.feature, *same]} & _FREQUENCY_SCALES:
            same += [name for name in values if name_key(name) in _FREQUENCY_SCALES]
        found += same
    return list(dict.fromkeys(found))


def _restates(values: pd.Series, contrasted: pd.Series, level: pd.Series) -> bool:
    present = values.notna()
    values, contrasted, level = values[present], contrasted[present], level[present]
    if values.nunique() < 2 or contrasted.nunique() < 2:
        return False
    if values.nunique() == level.nunique() == values.groupby(level).nunique().sum():
        return True  # the levels, by other names
    is_numeric = values.dtype == contrasted.dtype == float
    return is_numeric and abs(values.rank().corr(contrasted.rank())) >= SAME_RANKS


def _closing(
    pool: Pool, spec: ListsSpec, values: pd.DataFrame, cells: Comparison
) -> tuple[str, list[str]]:
    """The options to give, and the features that it must do without for want of candidates."""
    condition, size, smaller = cells.condition, sum(spec.sizes), {}
    supply = np.bincount(condition)
    if pool.factors and (not size or size >= supply.max()):
        # Conditions that take all of their items have no choice to make.
        each = max(1, supply.min() // 2 // spec.n_lists)
        size, smaller = each * spec.n_lists, {"size": int(each)}
    usable, added, scarce = np.ones(len(condition), bool), [], []
    # No two words of the built-in pool may share a stem.
    unit = pool.values("stem") if pool.items.table is None else pool.ids
    for name in sorted(values, key=lambda own: values[own].isna().sum()):
        left = usable & values[name].notna().to_numpy()
        counts = unit[left].drop_duplicates().groupby(pd.Series(condition, pool.rows)).size()
        is_enough = len(counts) == len(supply) and counts.min() >= size
        # Norms that cover few of the candidates must leave the matching a real choice.
        is_enough &= 2 * left.sum() >= usable.sum() or counts.min() >= 3 * size
        if is_enough or (left == usable).all() or size in (0, len(condition)):
            usable = left
            added.append(name)
        else:
            scarce.append(name)
    given = [name + f":{weight:g}" * (weight != 1) for name, weight in spec.match.items()]
    names = join_commas(given + [name for name in values if name in added])
    return options(match=names, **smaller) * bool(added), scarce
