"""The meanings of the columns in a folder of lists, for its codebook."""

from optseg.features.descriptions import describe_feature, source_credit
from optseg.features.pictures.copies import PICTURE_FILE_COLUMN
from optseg.files.codebook import ColumnDescription, Meanings, declared_description
from optseg.stimuli.lists.candidates.inputs import Inputs
from optseg.stimuli.lists.candidates.pool import Pool
from optseg.stimuli.lists.roles import LEVEL_OF_PREFIX
from optseg.stimuli.lists.spec import ListsSpec

_FEATURE_UNIT = "the feature's own"
_SD_UNIT = "SDs of the feature (pool_sd)"
DESIGN_COLUMNS: Meanings = {
    "list": ("The list that the item is in", "number, from 1"),
    "condition": "The item's condition: its level of each contrast",
    "yoke": ("Items with the same number are partners in different conditions", "number, from 1"),
    "treatment": "How this group of participants sees the item",
    PICTURE_FILE_COLUMN: "Where the copy of the picture is",
}
_FIRST_NAME_COLUMNS = {
    "name": ColumnDescription("A first name"),
    "gender": ColumnDescription(
        "The sex of at least 90% of those who have the name, or else either"
    ),
    "percent": ColumnDescription("How many people have the name", "percent of the population"),
}
_BALANCE_COLUMNS: Meanings = {
    "feature": "The feature that the row compares. The rows for items.csv give its unit",
    "role": "Whether it was matched, a contrast, a span or the items' meaning",
    "category": "For a feature with categories, the one that the row counts",
    "mean_gap": ("The largest difference between two groups' means", _SD_UNIT),
    "sd_gap": ("The largest difference between two groups' SDs", _SD_UNIT),
    "ks_gap": ("The largest Kolmogorov-Smirnov distance between two groups", "0 to 1"),
    "difference": ("The largest difference between two groups' means or shares", _FEATURE_UNIT),
    "pool_mean": ("The mean of all candidates", _FEATURE_UNIT),
    "pool_sd": ("The SD of all candidates, which is the unit of the gaps", _FEATURE_UNIT),
    "span_correlation": ("The strongest correlation with the span in any list", "r"),
    "extreme_items": "The items whose values lie far from all others",
    "*_gap_without": ("{}_gap again, without the extreme items", "as in that column"),
    "pool_sd_without": ("The SD of the candidates, without the extreme items", _FEATURE_UNIT),
    "mean_*": ('The mean, or the share of the category, in group "{}"', _FEATURE_UNIT),
    "sd_*": ('The sample SD in group "{}"', _FEATURE_UNIT),
}
COLUMNS_BY_FILE: dict[str, Meanings] = {
    "balance.csv": _BALANCE_COLUMNS,
    "confounds.csv": _BALANCE_COLUMNS,
    "changes.csv": {
        "change": "Whether an item of the earlier lists was replaced, moved, removed or added",
        "old_item": "The item in the earlier lists",
        "new_item": "The item that took its place. After a move, it is the same item",
        "condition": "The condition of both",
        "old_list": ("The list that the old item was in", "number, from 1"),
        "new_list": ("The list that the new item is in", "number, from 1"),
        "reason": "Why it changed",
    },
    "left_out.csv": {"left_out": "Why the item is in no list"},
}


def describe_item_column(
    name: str, pool: Pool, spec: ListsSpec | None, inputs: Inputs
) -> ColumnDescription | None:
    """Return the codebook's entry for a column of items.csv, or None for a column of the user's."""
    items = pool.items
    if spec is not None:
        design_column = _describe_design_column(name, pool, spec)
        if design_column is not None:
            return design_column
        if spec.pool == "names" and items.is_user_column(name):
            return _FIRST_NAME_COLUMNS[name]._replace(source=items.language.names_source)
    if inputs.cues is not None:
        cue_column = inputs.cues.codebook_entry(name)
        if cue_column is not None:
            return cue_column
    if name == items.id and pool.is_built_in:
        source = "; ".join(map(source_credit, items.language.pool_sources))
        return ColumnDescription(f"One of the {pool.description}", source=source)
    return None if items.is_user_column(name) else describe_feature(items, name)


def _describe_design_column(name: str, pool: Pool, spec: ListsSpec) -> ColumnDescription | None:
    """Return the entry for a column that this design adds, such as "list", or else None."""
    for factor in pool.factors:
        level_column = f"{factor.feature}_level" if len(pool.factors) > 1 else "condition"
        if name == level_column:
            return ColumnDescription(LEVEL_OF_PREFIX + factor.feature)
    is_added = {
        "list": True,
        "condition": bool(pool.factors),
        "yoke": spec.yoke,
        "treatment": bool(spec.rotate),
        PICTURE_FILE_COLUMN: bool(pool.items.pictures),
    }
    return declared_description({"*": DESIGN_COLUMNS}, "", name) if is_added.get(name) else None
