"""Gaps on the features that are at hand and were not matched: the confounds that are left."""

from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from optseg.core.arguments import join_commas
from optseg.core.errors import OptsegError
from optseg.core.option_names import options
from optseg.engine.gaps import sample_sd
from optseg.features import norms
from optseg.features.items import Items
from optseg.features.pictures.copies import PICTURE_FILE_COLUMN
from optseg.files import resources
from optseg.files.tables import name_key
from optseg.stimuli.lists.candidates.checks import are_categories
from optseg.stimuli.lists.candidates.pool import FREQUENCY_FEATURES, Pool
from optseg.stimuli.lists.quality.balance import MISSING_CATEGORY, BalanceRow, balance_table
from optseg.stimuli.lists.quality.comparison import Comparison
from optseg.stimuli.lists.quality.shortfalls import LARGE_SHARE_GAP
from optseg.stimuli.lists.spec import ListsSpec

LARGE_UNMATCHED_GAP = 0.2  # Cohen's "small" effect
# A feature whose ranks agree this well with a contrasted one is that feature on another scale.
MIN_RANK_CORRELATION_OF_RESCALING = 0.98
# Neighbourhoods and pictures are slow to measure, so they are left out beyond these sizes.
MAX_CHOSEN_ITEMS = 3000
MAX_CANDIDATES = 40_000
# Lists without a contrast are screened first, with the SD of a sample and a margin for its error.
SCREENING_SAMPLE_SIZE = 200
SCREENING_MARGIN = 0.8
_SLOW_FEATURES = {"neighbours", "old20", "pld20"}
_FREQUENCY_SCALES = FREQUENCY_FEATURES | {"contextual_diversity"}
_DESIGN_COLUMNS = {"list", "condition", "yoke", PICTURE_FILE_COLUMN}


@dataclass
class UnmatchedGaps:
    """The gaps on other features: between conditions if there is a contrast, or between lists."""

    comparison: Comparison
    large_gaps: pd.DataFrame  # rows of a balance table, the largest gaps first
    checked: list[str]
    unchecked: list[str] = field(default_factory=list)  # too slow, or too few items have a value
    rescalings: list[str] = field(default_factory=list)  # of a contrasted feature
    suggested_options: str = ""  # that would close the gaps
    # The features with large gaps of which too few candidates have a value to match on.
    scarce_features: list[str] = field(default_factory=list)

    @property
    def features(self) -> list[str]:
        """Return the names of the features that have a large gap, the largest first."""
        return list(self.large_gaps["feature"].unique())

    @property
    def rows(self) -> list[BalanceRow]:
        """Return the rows of `large_gaps`, each as a dictionary."""
        return self.large_gaps.to_dict("records")


def find_unmatched_gaps(
    pool: Pool, cells: Comparison, spec: ListsSpec | None
) -> UnmatchedGaps | None:
    """Compare the conditions, or else the lists, on every available feature that was not matched.

    Return None if there is nothing to compare. With a `spec`, also suggest how to close the gaps.
    """
    groups = replace(cells, levels={}, span=None, unit_vectors=None)
    if pool.factors:
        condition = np.where(cells.is_chosen, cells.condition, -1)
        groups = replace(groups, cell=condition, names=pool.condition_names)
    if len(groups.names) < 2:
        return None
    names = _features_to_check(pool, groups, spec)
    if not names:
        return None
    measured = {name: _values_to_compare(pool, groups, name) for name in names}
    unchecked = [name for name in names if measured[name] is None]
    usable = {name: column for name, column in measured.items() if column is not None}
    values = pd.DataFrame(usable, pool.rows)
    rescalings = _rescalings_of_contrasts(pool, values)
    values = values.drop(columns=rescalings)
    groups = replace(groups, values=values.dropna(axis=1, how="all"))
    table = balance_table(groups)
    is_category = (table["category"] != "") & (table["category"] != MISSING_CATEGORY)
    has_large_share_gap = is_category & (table["difference"] > LARGE_SHARE_GAP)
    large_gaps = table[(table["mean_gap"] > LARGE_UNMATCHED_GAP) | has_large_share_gap]
    large_gaps = large_gaps.sort_values(
        "mean_gap", ascending=False, kind="stable", ignore_index=True
    )
    gaps = UnmatchedGaps(groups, large_gaps, list(values), unchecked, rescalings)
    if spec is not None and len(large_gaps):
        gaps.suggested_options, gaps.scarce_features = _suggest_options(
            pool, spec, values[gaps.features], cells.condition
        )
    return gaps


def _features_in_design(pool: Pool) -> set[str]:
    """Return the names of the features that are matched, contrasted or spanned."""
    return {*pool.matched_and_spanned, *(factor.feature for factor in pool.factors)}


def _features_to_check(pool: Pool, groups: Comparison, spec: ListsSpec | None) -> list[str]:
    """Return the user's columns, and then the built-in features, that the design does not use."""
    items = pool.items
    # Columns that arrange the lists differ between them by design.
    arranging = list(pool.list_columns)
    if spec:
        arranging += [*spec.together, spec.fixed or ""]
    if any(factor.feature == "cognate" for factor in pool.factors):  # these make a pair a cognate
        arranging += ["probability", "spelling_overlap", "sound_overlap"]
    skipped = _DESIGN_COLUMNS | {name_key(name) for name in arranging}
    key_columns = {norms.words_of_norms(table, items.id).name for table in items.norms}
    columns = [
        column
        for table in items.tables
        for column in table.columns
        if column not in key_columns and name_key(column) not in skipped
        if not _is_row_numbering(table.values(column))
    ]
    all_columns = {name_key(column) for table in items.tables for column in table.columns}
    built_in = [
        name for name in _suitable_built_in_features(pool, groups) if name not in all_columns
    ]
    in_use = {items.id, *_features_in_design(pool)}
    return [name for name in dict.fromkeys(columns + built_in) if name not in in_use]


def _is_row_numbering(values: pd.Series) -> bool:
    """Return whether a column of three or more numbers only counts up by one from row to row."""
    return values.dtype == float and len(values) > 2 and bool((values.diff().iloc[1:] == 1).all())


def _suitable_built_in_features(pool: Pool, groups: Comparison) -> list[str]:
    """Return the built-in features that suit the items, and need no new download or model."""
    items = pool.items
    chosen_ids = pool.ids[groups.is_chosen].head(MAX_CHOSEN_ITEMS)
    chosen = Items(items.id, chosen_ids, items.measurement_options, is_language_checked=True)
    kinds = {"picture"} if items.pictures else set()
    spelling_features = []
    if items.kind == "sentence":
        kinds.add("sentence")
        spelling_features = ["letters", "syllables"]
    elif items.kind == "word" and chosen.ids.map(str.isalpha).mean() >= 0.5:
        spelling_features = ["letters"]
        if chosen.values(items.language.frequency).notna().mean() >= 0.5:
            kinds.add("word")
    skipped = _features_not_worth_checking(pool)
    names = []
    for name, feature in items.catalogue.items():
        suits_items = feature.kind in kinds or name in spelling_features
        if not suits_items or name in skipped or feature.model:
            continue
        # Only a contrast is worth the time to read downloads.
        if not feature.download or (pool.factors and resources.downloaded_file(feature.download)):
            names.append(name)
    # One set of ratings of each thing will do.
    second_ratings = {f"glasgow_{name}" for name in [*names, *pool.weights]}
    return [name for name in names if name not in second_ratings]


def _features_not_worth_checking(pool: Pool) -> set[str]:
    """Return the built-in features that would only repeat another one, or that are too slow."""
    items = pool.items
    skipped = {"estimated_syllables", "lg10wf", "ipa"}
    if pool.is_built_in:
        skipped.add("prevalence")  # the pool holds it near 1
    if items.language.dictionary is None:
        skipped.add("pld20")  # every word would have to be transcribed, which is slow
    # One scale of frequency will do.
    if "lg10wf" in pool.weights:
        skipped.add("frequency")
    frequency = items.catalogue.get(items.language.frequency)
    if frequency is not None and frequency.sources == ("wordfreq",):
        skipped.add("wordfreq")
        if "wordfreq" in _features_in_design(pool):
            skipped.add("frequency")
    if not pool.factors:
        skipped.add("wordfreq")
    return skipped


def _values_to_compare(pool: Pool, groups: Comparison, name: str) -> pd.Series | None:
    """Return the candidates' values of an unmatched feature, or None if they are unusable or slow.

    If screening shows that the gap is small, they are not measured, and are all NaN.
    """
    feature = pool.items.built_in_feature(name)
    is_chosen = groups.is_chosen
    is_slow = feature is not None and (name in _SLOW_FEATURES or feature.kind == "picture")
    has_long_lists = not pool.factors and is_chosen.sum() > MAX_CHOSEN_ITEMS
    if is_slow and (len(pool.rows) > MAX_CANDIDATES or has_long_lists):
        return None
    try:
        is_screened = feature is not None and not feature.categorical and not pool.factors
        if is_screened and _is_gap_clearly_small(pool, groups, name):
            return pd.Series(np.nan, pool.rows)
        values = pool.values(name)
    except OptsegError:  # a column that cannot be read or joined must not cost the lists
        return None
    has_value = values[is_chosen].notna()
    if has_value.mean() < 0.5 or not has_value.groupby(groups.cell[is_chosen]).any().all():
        return None
    return values if values.dtype == float or are_categories(values.dropna()) else None


def _is_gap_clearly_small(pool: Pool, groups: Comparison, name: str) -> bool:
    """Return whether a feature's mean gap is well below large, by the SD of a random sample."""
    sample = np.random.default_rng(0).permutation(len(pool.rows))[:SCREENING_SAMPLE_SIZE]
    positions = np.union1d(np.flatnonzero(groups.is_chosen), sample)
    values = pool.items.values(name, pool.rows[positions])
    cell = groups.cell[positions]
    means = values[cell >= 0].groupby(cell[cell >= 0]).mean().to_numpy()
    estimated_pool_sd = sample_sd(values[np.isin(positions, sample)].to_numpy())
    return bool(np.ptp(means) <= SCREENING_MARGIN * LARGE_UNMATCHED_GAP * estimated_pool_sd)


def _rescalings_of_contrasts(pool: Pool, values: pd.DataFrame) -> list[str]:
    """Return the columns of `values` that only restate a contrasted feature on another scale."""
    all_rescalings = []
    for factor in pool.factors:
        contrasted = pool.values(factor.feature)
        levels = pd.Series(factor.level_codes(contrasted), pool.rows)
        rescalings = [name for name in values if _is_rescaling(values[name], contrasted, levels)]
        if {name_key(name) for name in [factor.feature, *rescalings]} & _FREQUENCY_SCALES:
            rescalings += [name for name in values if name_key(name) in _FREQUENCY_SCALES]
        all_rescalings += rescalings
    return list(dict.fromkeys(all_rescalings))


def _is_rescaling(values: pd.Series, contrasted: pd.Series, levels: pd.Series) -> bool:
    """Return whether `values` only rename a contrast's `levels`, or rank as `contrasted` does."""
    has_value = values.notna()
    values, contrasted, levels = values[has_value], contrasted[has_value], levels[has_value]
    if values.nunique() < 2 or contrasted.nunique() < 2:
        return False
    if values.nunique() == levels.nunique() == values.groupby(levels).nunique().sum():
        return True
    if not values.dtype == contrasted.dtype == float:
        return False
    return abs(values.rank().corr(contrasted.rank())) >= MIN_RANK_CORRELATION_OF_RESCALING


def _suggest_options(
    pool: Pool, spec: ListsSpec, values: pd.DataFrame, condition: np.ndarray
) -> tuple[str, list[str]]:
    """Return the options that would match the features in `values` too, and any that they omit.

    A feature is omitted if too few candidates have a value of it. If all are, the options are "".
    `condition` is each candidate's.
    """
    condition_sizes = np.bincount(condition)
    n_per_condition = sum(spec.sizes)
    size_option = {}
    if pool.factors and (not n_per_condition or n_per_condition >= condition_sizes.max()):
        # Conditions that take all of their items have no choice to make.
        size = max(1, condition_sizes.min() // 2 // spec.n_lists)
        n_per_condition = size * spec.n_lists
        size_option = {"size": int(size)}
    uses_every_item = n_per_condition in (0, len(condition))
    # No two words of the built-in pool may share a stem.
    families = pool.values("stem") if pool.is_built_in else pool.ids
    is_usable = np.ones(len(condition), bool)
    scarce = []
    for name in sorted(values, key=lambda name: values[name].isna().sum()):
        is_left = is_usable & values[name].notna().to_numpy()
        counts = families[is_left].drop_duplicates().groupby(pd.Series(condition, pool.rows)).size()
        fills_lists = len(counts) == len(condition_sizes) and counts.min() >= n_per_condition
        # Norms that cover few of the candidates must leave the matching a real choice.
        leaves_choice = 2 * is_left.sum() >= is_usable.sum() or counts.min() >= 3 * n_per_condition
        if (fills_lists and leaves_choice) or (is_left == is_usable).all() or uses_every_item:
            is_usable = is_left
        else:
            scarce.append(name)
    added = [name for name in values if name not in scarce]
    if not added:
        return "", scarce
    matched = [name if weight == 1 else f"{name}:{weight:g}" for name, weight in spec.match.items()]
    return options(match=join_commas(matched + added), **size_option), scarce
