"""Gaps on the bundled features that nobody asked to match: the confounds that are left."""

from dataclasses import replace

import numpy as np
import pandas as pd

from optseg.features.items import Items
from optseg.lists.balance import MISSING, Comparison, balance_table
from optseg.lists.pool import Pool

# Cohen's "small" effect, and for categories a difference in shares.
LARGE_GAP, LARGE_SHARE = 0.2, 0.1
MOST_ITEMS, POOL_SAMPLE = 3000, 200
_KNOWN = {"en": "frequency", "nl": "wordfreq"}
# Other scales of what "frequency" measures.
_SAME_AS_FREQUENCY = {"en": {"lg10wf", "wordfreq"}, "nl": set()}


def unmatched_balance(pool: Pool, comparison: Comparison) -> pd.DataFrame | None:
    """The balance table of those features, or None where none applies to the items."""
    language = pool.items.language
    chosen = np.flatnonzero(comparison.cell >= 0)
    if len(comparison.names) < 2 or len(chosen) > MOST_ITEMS:
        return None
    # The pool's SD comes from a sample, because neighbourhoods are slow to measure.
    sample = np.random.default_rng(0).permutation(len(pool.rows))[:POOL_SAMPLE]
    rows = np.union1d(chosen, sample)
    items, kind = Items(pool.items.id, pool.ids.iloc[rows], pool.items.measuring), pool.items.kind
    items.pictures = pool.items.pictures
    kinds = {"picture"} if items.pictures else set()
    if kind == "sentence" or items.values(_KNOWN[language]).notna().mean() >= 0.5:
        kinds.add(kind)
    if not kinds:
        return None
    used = [*pool.weights, *(factor.feature for factor in pool.factors), pool.span or ""]
    skipped = {name for name in used if pool.items.built_in(name)}
    skipped |= {"frequency"} if "lg10wf" in skipped else set()
    skipped |= _SAME_AS_FREQUENCY[language] | {"estimated_syllables"}
    values = pd.DataFrame(
        {
            name: items.values(name)
            for name, feature in items.catalogue.items()
            if feature.kind in kinds or ("sentence" in kinds and name in ("letters", "syllables"))
            if name not in skipped and not (feature.download or feature.model)
        }
    )
    values = values.loc[:, values[comparison.cell[rows] >= 0].notna().mean() >= 0.5]
    if values.columns.empty:
        return None
    part = replace(
        comparison, values=values, cell=comparison.cell[rows], levels={}, span=None, directions=None
    )
    table = balance_table(part)
    table = table[table["category"] != MISSING]
    pool_sd = table["feature"].map(values.select_dtypes(float)[np.isin(rows, sample)].std())
    for gap in ("mean_gap", "sd_gap"):
        table[gap] *= table["pool_sd"] / pool_sd.where(pool_sd > 0)
    is_category = table["category"] != ""
    large = (table["mean_gap"] > LARGE_GAP) | (is_category & (table["difference"] > LARGE_SHARE))
    return table.assign(large=large)
