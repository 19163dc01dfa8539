"""The end of the methods paragraph: what was measured in the lists, good and bad."""

from collections.abc import Callable

import numpy as np

from optseg.core.errors import listing
from optseg.stimuli.lists.balance import GAPS, correlation_ranges, figure, gap_text
from optseg.stimuli.lists.result import Lists

# Correlations that differ by more than this between lists are not called alike.
LARGE_CORRELATION_GAP = 0.2


def outcome(lists: Lists, cited: Callable[[str], str]) -> list[str]:
    """`cited` gives a feature's name with its source."""
    sentences = _contrasts(lists)
    if len(lists.comparison.names) > 1:
        sentences += _matches(lists) + _others(lists) + _correlations(lists)
    if lists.pool.span and np.isfinite(
        r := lists.balance["span_correlation"].astype(float).abs().max()
    ):
        sentences.append(f"No feature correlated with {lists.pool.span} above |r| = {gap_text(r)}.")
    subject = f"The {_groups(lists)} "
    sentences += [own.sentence.replace("They ", subject, 1) for own in lists.shortfalls]
    return sentences + _confounds(lists, cited)


def _groups(lists: Lists) -> str:
    if not lists.pool.factors:
        return "lists"
    has_lists = len(lists.comparison.names) > len(lists.pool.condition_names)
    return "lists and conditions" if has_lists else "conditions"


def _contrasts(lists: Lists) -> list[str]:
    """How far apart the levels are."""
    pool, chosen, sentences = lists.pool, lists.comparison.cell >= 0, []
    for factor in (factor for factor in pool.factors if factor.is_numeric):
        values = pool.values(factor.feature)[chosen]
        levels = [
            f"{figure(own.mean())}{f' (SD = {figure(own.std())})' * (len(own) > 1)} for "
            + factor.levels[code].name
            for code, own in values.groupby(factor.codes(values))
        ]
        sentences.append(f"Mean {factor.feature} was {listing(levels, 99)}.")
    return sentences


def _matches(lists: Lists) -> list[str]:
    """The numeric features that no later sentence has to qualify."""
    balance, comparison = lists.balance, lists.comparison
    numeric = balance[(balance["role"] != "contrast") & balance["ks_gap"].notna()]
    good = numeric[~numeric["feature"].isin([own.feature for own in lists.shortfalls])]
    unit = "the candidates" if lists.spec or comparison.scales else "all items"
    is_used = len(numeric) or lists.confounded or lists.shortfalls
    sentences = [f"Differences are given in SDs of {unit}."] * bool(is_used)
    if len(good):
        worst = good[GAPS].astype(float).max()
        sentences.append(
            f"Between {_groups(lists)}, for {listing(good['feature'], 99)}, means differed by at "
            f"most {gap_text(worst['mean_gap'])} SD and SDs by at most {gap_text(worst['sd_gap'])} "
            f"SD, and the largest Kolmogorov-Smirnov distance was {gap_text(worst['ks_gap'])}."
        )
    return sentences


def _others(lists: Lists) -> list[str]:
    balance, sentences = lists.balance, []
    if len(shares := balance.loc[balance["category"] != "", "difference"]):
        sentences.append(
            f"The share of any category, or of missing values, differed by at most "
            f"{gap_text(100 * shares.max(), 1)} percentage points."
        )
    if len(meaning := balance.loc[balance["role"] == "meaning", "difference"].dropna()):
        sentences.append(
            f"Mean pairwise cosine distances differed by at most {gap_text(meaning.max(), 4)}."
        )
    return sentences


def _correlations(lists: Lists) -> list[str]:
    table = correlation_ranges(lists.comparison)
    if table.empty:
        return []
    wide = table[table["gap"] > LARGE_CORRELATION_GAP]
    if wide.empty:
        return [
            f"Correlations between features differed by at most {gap_text(table['gap'].max())}."
        ]
    widest = wide.iloc[0]
    how_many = (
        f"For {len(wide)} of the {len(table)} pairs of features, correlations differed by more "
        f"than {LARGE_CORRELATION_GAP} between {_groups(lists)}; at the widest,"
        if len(table) > 1
        else f"The features' correlation differed between {_groups(lists)}:"
    )
    return [
        f"{how_many} that of {widest['first']} with {widest['second']} ranged from "
        f"r = {widest['lowest']:.2f} to r = {widest['highest']:.2f}."
    ]


def _confounds(lists: Lists, cited: Callable[[str], str]) -> list[str]:
    if (found := lists.confounded) is None:
        return []
    parts = []
    for name in found.features:
        row = max(
            (own for own in found.rows if own["feature"] == name), key=lambda own: own["difference"]
        )
        size = (
            f'in the share of "{row["category"]}"'
            if row["category"]
            else f"by {gap_text(row['mean_gap'])} SD"
        )
        parts.append(f"{cited(name)}, {size} ({found.comparison.ends(row)})")
    parts[-1] = "and " * (len(parts) > 1) + parts[-1]
    sentences = [
        f"The conditions also differed in features that were not matched: {'; '.join(parts)}."
    ]
    if found.match:
        sentences.append(
            f"Controlling for these would need a new selection (optseg's {found.match})."
        )
    return sentences
