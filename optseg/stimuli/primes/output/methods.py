"""The methods paragraph for a paper on primes. Its wording is in methods.txt.j2."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from optseg import __version__
from optseg.core.errors import listing
from optseg.features.sources import SOURCES
from optseg.files.report.prose import render_text
from optseg.stimuli.lists.quality.balance import describe_mean_gap
from optseg.stimuli.primes.output.messages import frequency_gaps, has_unrelated_nonwords
from optseg.stimuli.primes.output.table import kinds_in, spread_over_rows
from optseg.stimuli.primes.pool import PrimePool
from optseg.stimuli.primes.semantic_links import SemanticLinks
from optseg.stimuli.primes.targets import Targets
from optseg.stimuli.prose_names import column_in_prose, feature_in_prose

_PAIR_FEATURES_IN_PROSE = {
    # Where the targets have a listed cue, that column describes the prime in use.
    "cue_strength": "forward association strength",
    "prime_strength": "forward association strength",
    "prime_cosine": "similarity to the related prime",
}


@dataclass(frozen=True)
class RelatedFacts:
    """Where the related primes came from, and their forward strengths or cosines."""

    mean: float
    lowest: float
    highest: float
    vectors_name: str | None = None  # None if they came from association norms
    vectors_citation: str | None = None  # only for GloVe


@dataclass(frozen=True)
class MethodsFacts:
    """All that the methods paragraph says of a set of primes."""

    kinds: list[str]
    n_words: int
    n_nonwords: int
    version: str
    seed: int | None
    has_vowel_letters: bool  # whether the language's letters are told apart as vowels or consonants
    has_unrelated_nonwords: bool
    mean_frequency_gap: float | None  # between words and their unrelated word primes, if any
    related: RelatedFacts | None
    matched_features: str  # as a phrase
    difference_in_means: str | None  # between lists, such as "differed by at most 0.05 SD"
    n_cells: int
    n_left_out: int
    n_rejected: int  # by the user


def methods_facts(
    pool: PrimePool,
    links: SemanticLinks,
    table: pd.DataFrame,
    balance: pd.DataFrame,
    n_left_out: int,
) -> MethodsFacts:
    """Collect the facts of the methods paragraph, from primes.csv and balance.csv."""
    targets = pool.targets
    kinds = kinds_in(table)
    n_targets = spread_over_rows(targets.lexicality, table, targets).value_counts() // len(kinds)
    gaps = frequency_gaps(pool, table)
    features = dict.fromkeys(
        _matched_feature_in_prose(name, targets) for name in balance["feature"]
    )
    difference_in_means = None
    if len(kinds) > 1 and len(balance) > 0:
        difference_in_means = describe_mean_gap(balance["gap"].max())
    return MethodsFacts(
        kinds=kinds,
        n_words=n_targets.get("word", 0),
        n_nonwords=n_targets.get("nonword", 0),
        version=__version__,
        seed=pool.spec.seed,
        has_vowel_letters="estimated_syllables" not in pool.language.lacks,
        has_unrelated_nonwords=has_unrelated_nonwords(table),
        mean_frequency_gap=gaps.mean() if len(gaps) else None,
        related=_related_facts(links, table) if "related" in kinds else None,
        matched_features=listing(features, 99),
        difference_in_means=difference_in_means,
        n_cells=balance["cell"].nunique(),
        n_left_out=n_left_out,
        n_rejected=len(pool.spec.rejected),
    )


def methods_paragraph(facts: MethodsFacts) -> str:
    """Return the paragraph that tells a paper's readers how the primes were chosen and rotated."""
    (paragraph,) = render_text("stimuli/primes/output/methods.txt.j2", facts=facts)
    return paragraph


def _related_facts(links: SemanticLinks, table: pd.DataFrame) -> RelatedFacts:
    """Return the related primes' strengths if they came from norms, and else their cosines."""
    related = table[table["prime_type"] == "related"]
    if "prime_strength" in related or links.vectors is None:
        strengths = related["prime_strength"]
        return RelatedFacts(strengths.mean(), strengths.min(), strengths.max())
    cosines = related["prime_cosine"]
    name = links.vectors.name
    citation = SOURCES["glove"].citation if name == "glove" else None
    return RelatedFacts(cosines.mean(), cosines.min(), cosines.max(), Path(name).name, citation)


def _matched_feature_in_prose(name: str, targets: Targets) -> str:
    """Return the words for a feature of the targets or their related primes, as a paper has it."""
    if name in _PAIR_FEATURES_IN_PROSE:
        return _PAIR_FEATURES_IN_PROSE[name]
    column, _, feature = name.rpartition(".")
    if feature not in targets.items.catalogue:
        return column_in_prose(name)
    if column:
        return f"{feature_in_prose(feature)} ({column_in_prose(column)})"
    return feature_in_prose(feature)
