"""The facts for outcome.txt.j2: what was measured in the lists, good and bad."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from optseg.engine.gaps import Gaps
from optseg.files.tables.columns.levels import Factor
from optseg.stimuli.lists.paper_text.citations import Citations, FeatureMention
from optseg.stimuli.lists.paper_text.wording import Wording, quote_if_several_words
from optseg.stimuli.lists.quality.balance import (
    GAP_COLUMNS,
    MISSING_CATEGORY,
    BalanceRow,
    correlation_ranges,
)
from optseg.stimuli.lists.quality.findings import Findings
from optseg.stimuli.lists.quality.shortfalls import LARGE_MEAN_GAP, Shortfall
from optseg.stimuli.prose_names import level_in_prose

# Correlations that differ by more than this between lists are not called alike.
LARGE_CORRELATION_GAP = 0.2


class LevelMean(NamedTuple):
    """The chosen items' values of a contrasted feature, in one of its levels."""

    level: str
    mean: float
    sd: float | None  # None for a single item


class ContrastMeans(NamedTuple):
    """How far apart the levels of a numeric contrast are."""

    feature: str
    levels: list[LevelMean]


@dataclass(frozen=True)
class Correlations:
    """How much the correlations between pairs of features differ between cells."""

    n_pairs: int
    n_large_gaps: int
    large_gap: float  # the bound above which a gap is large
    # The pair with the widest gap: its features, and its lowest and highest r in any cell.
    first: str
    second: str
    lowest: float
    highest: float


@dataclass(frozen=True)
class BalanceFacts:
    """How well two or more cells match."""

    has_gaps_in_sds: bool
    is_unit_the_candidates_sd: bool  # or else the SD of all listed items
    matched_features: list[str]  # the numeric ones that no later sentence has to qualify
    worst_gaps: Gaps  # among those features
    share_gap: float | None  # the largest of any category, if there are any
    cosine_gap: float | None
    correlations: Correlations | None


@dataclass(frozen=True)
class WordedShortfall:
    """A shortfall, with the words that its sentence needs."""

    shortfall: Shortfall
    feature: str
    category: str  # "" for missing values, and for a numeric feature
    has_large_mean_gap: bool
    cell_means: str  # the lowest and the highest, if the gap between them is large


class Confound(NamedTuple):
    """An unmatched feature in which the conditions differ."""

    feature: FeatureMention
    category: str  # the one whose share differs most, or "" for a numeric feature
    mean_gap: float
    condition_means: str  # the lowest and the highest mean or share


@dataclass(frozen=True)
class OutcomeFacts:
    """Everything that outcome.txt.j2 says."""

    groups: str  # what is compared: "lists", "conditions" or "lists and conditions"
    contrasts: list[ContrastMeans]
    balance: BalanceFacts | None  # None for a single cell
    span: str
    span_correlation: float | None  # the strongest of any feature, without its sign
    shortfalls: list[WordedShortfall]
    confounds: list[Confound]


def outcome_facts(findings: Findings, citations: Citations) -> OutcomeFacts:
    """Collect how far the contrasts' levels differ, and how well the rest was matched."""
    pool = findings.pool
    wording = citations.wording
    n_cells = len(findings.comparison.names)
    if not pool.factors:
        groups = "lists"
    elif n_cells > len(pool.condition_names):
        groups = "lists and conditions"
    else:
        groups = "conditions"
    span_correlation = np.nan
    if pool.span:
        span_correlation = findings.balance["span_correlation"].astype(float).abs().max()
    numeric_factors = [factor for factor in pool.factors if factor.is_numeric]
    return OutcomeFacts(
        groups=groups,
        contrasts=[_contrast_means(findings, factor, wording) for factor in numeric_factors],
        balance=_balance_facts(findings, wording) if n_cells > 1 else None,
        span=wording.feature_name(pool.span) if pool.span else "",
        span_correlation=span_correlation if np.isfinite(span_correlation) else None,
        shortfalls=[_word_shortfall(shortfall, wording) for shortfall in findings.shortfalls],
        confounds=_confounds(findings, citations),
    )


def _contrast_means(findings: Findings, factor: Factor, wording: Wording) -> ContrastMeans:
    """Return the chosen items' mean and SD in each level of a numeric contrast."""
    values = findings.pool.values(factor.feature)[findings.comparison.is_chosen]
    levels = []
    for number, level_values in values.groupby(factor.level_codes(values)):
        name = quote_if_several_words(wording.level_name(factor, factor.levels[number]))
        sd = level_values.std() if len(level_values) > 1 else None
        levels.append(LevelMean(name, level_values.mean(), sd))
    return ContrastMeans(wording.feature_name(factor.feature), levels)


def _balance_facts(findings: Findings, wording: Wording) -> BalanceFacts:
    """Return the largest gaps among the well-matched features, categories and cosine distances."""
    balance = findings.balance
    numeric = balance[(balance["role"] != "contrast") & balance["ks_gap"].notna()]
    poorly_matched = [fault.feature for fault in findings.shortfalls if fault.is_about_gaps]
    matched = numeric[~numeric["feature"].isin(poorly_matched)]
    share_gaps = balance.loc[balance["category"] != "", "difference"]
    cosine_gaps = balance.loc[balance["role"] == "meaning", "difference"].dropna()
    return BalanceFacts(
        has_gaps_in_sds=bool(len(numeric) or findings.confounds or findings.shortfalls),
        is_unit_the_candidates_sd=bool(findings.spec or findings.comparison.recorded_sds),
        matched_features=[wording.feature_name(name) for name in matched["feature"]],
        worst_gaps=Gaps(*matched[GAP_COLUMNS].astype(float).max()),
        share_gap=share_gaps.max() if len(share_gaps) else None,
        cosine_gap=cosine_gaps.max() if len(cosine_gaps) else None,
        correlations=_correlations(findings, wording),
    )


def _correlations(findings: Findings, wording: Wording) -> Correlations | None:
    """Return how the features' correlations differ between cells, or None if there are none."""
    table = correlation_ranges(findings.comparison)
    if table.empty:
        return None
    widest = table.iloc[0]
    return Correlations(
        n_pairs=len(table),
        n_large_gaps=int((table["gap"] > LARGE_CORRELATION_GAP).sum()),
        large_gap=LARGE_CORRELATION_GAP,
        first=wording.feature_name(widest["first"]),
        second=wording.feature_name(widest["second"]),
        lowest=widest["lowest"],
        highest=widest["highest"],
    )


def _word_shortfall(shortfall: Shortfall, wording: Wording) -> WordedShortfall:
    """Return a shortfall with the names of its feature, category and cells in words."""
    row = shortfall.row
    feature = wording.feature_name(shortfall.feature)
    category = ""
    if shortfall.kind == "uneven_category" and row["category"] != MISSING_CATEGORY:
        category = level_in_prose(row["category"], feature)
    has_large_mean_gap = shortfall.kind == "large_gaps" and row["mean_gap"] > LARGE_MEAN_GAP
    cell_means = ""
    if has_large_mean_gap and row["role"] != "contrast":
        cell_means = wording.lowest_and_highest(row)
    return WordedShortfall(shortfall, feature, category, has_large_mean_gap, cell_means)


def _confounds(findings: Findings, citations: Citations) -> list[Confound]:
    """Return each unmatched feature in which the conditions differ much, with its largest gap."""
    gaps = findings.confounds
    if gaps is None:
        return []
    wording = Wording(findings.pool, gaps.comparison)
    confounds = []
    for name in gaps.features:
        rows: list[BalanceRow] = [row for row in gaps.rows if row["feature"] == name]
        widest = max(rows, key=lambda row: row["difference"])
        feature = citations.mention(name)
        category = level_in_prose(widest["category"], feature.name)
        means = wording.lowest_and_highest(widest)
        confounds.append(Confound(feature, category, widest["mean_gap"], means))
    return confounds
