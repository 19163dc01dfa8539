"""The methods paragraph of lists, with their true numbers."""

from dataclasses import dataclass
from typing import NamedTuple

from optseg import __version__
from optseg.features.descriptions import MODEL_LABELLED_CREDIT, column_of_dotted_name
from optseg.features.sources import SOURCES
from optseg.files.report.prose import render_text
from optseg.stimuli.lists.candidates.pool import Pool
from optseg.stimuli.lists.paper_text.citations import (
    Citations,
    FeatureMention,
    SourceUse,
    references_cited_in,
)
from optseg.stimuli.lists.paper_text.design import DesignFacts, design_facts
from optseg.stimuli.lists.paper_text.outcome import OutcomeFacts, outcome_facts
from optseg.stimuli.lists.paper_text.wording import Wording
from optseg.stimuli.lists.quality.balance import format_gap, format_value
from optseg.stimuli.lists.quality.findings import Findings
from optseg.stimuli.lists.spec import ListsSpec
from optseg.stimuli.prose_names import capitalise_first

_NEIGHBOURHOOD_FEATURES = ("neighbours", "old20", "pld20", "bigram_frequency")


class MethodsText(NamedTuple):
    """The methods paragraph, and what a paper must cite with it."""

    paragraph: str
    references: list[str]
    uncited_files: list[str]  # the user's norms, which only the user can cite


@dataclass(frozen=True)
class SearchFacts:
    """How the items were assigned."""

    method: str
    objective: str
    seed: int
    weights: list[tuple[str, float]]  # each feature in words, if its weight is not 1


@dataclass(frozen=True)
class MeasurementFact:
    """One thing that a reader must know of how a feature was measured."""

    kind: str  # "language", "espeak" or "lexicon"
    language: str  # its name, or "" if that is not known
    column: str = ""  # for "language": such as "The prime", or "" for the items themselves
    n_words: int = 0  # for "lexicon": its size


@dataclass(frozen=True)
class MethodsFacts:
    """Everything that methods.txt.j2 says."""

    version: str
    noun: str
    n_cells: int
    cell_sizes: list[int]  # each different size once
    design: DesignFacts | None  # None for lists that were made elsewhere, as `search` is
    search: SearchFacts | None
    features: list[FeatureMention]
    has_pictures: bool
    background: str | None  # the colour on which pictures were measured
    outcome: OutcomeFacts
    measurement: list[MeasurementFact]
    sources: list[SourceUse]


def write_methods(findings: Findings) -> MethodsText:
    """Return the methods paragraph of finished lists, with its references and any uncited files."""
    citations = Citations(findings, Wording(findings.pool, findings.comparison))
    (paragraph,) = render_text(
        "stimuli/lists/paper_text/methods.txt.j2",
        facts=_methods_facts(findings, citations),
        word_screen=MODEL_LABELLED_CREDIT,
        format_gap=format_gap,
        format_value=format_value,
        capitalise=capitalise_first,
    )
    uncited_files = list(citations.uncited_files)
    if findings.inputs.cues is not None:
        uncited_files.append(findings.inputs.cues.norms.name)
    return MethodsText(
        paragraph, references_cited_in(paragraph), list(dict.fromkeys(uncited_files))
    )


def _methods_facts(findings: Findings, citations: Citations) -> MethodsFacts:
    """Collect the facts of the methods paragraph, and mention each feature to `citations`."""
    pool = findings.pool
    spec = findings.spec
    # These follow the order of the text, because a feature has its unit at its first mention.
    design = None if spec is None else design_facts(findings, spec, citations)
    features = [citations.mention(name) for name in pool.weights]
    if pool.vectors is not None:
        n_dimensions = pool.items.unit_vectors(pool.vectors, pool.rows[:1]).shape[1]
        source = pool.vectors.name
        if source == "glove":
            source = f"GloVe, {SOURCES['glove'].citation}"
        features.append(FeatureMention("meaning", f"{n_dimensions}-dimensional vectors; {source}"))
    outcome = outcome_facts(findings, citations)
    return MethodsFacts(
        version=__version__,
        noun=pool.noun,
        n_cells=len(findings.comparison.names),
        cell_sizes=list(dict.fromkeys(findings.comparison.cell_sizes)),
        design=design,
        search=None if spec is None else _search_facts(pool, spec, citations.wording),
        features=features,
        has_pictures=pool.items.pictures is not None,
        background=pool.items.measurement_options.background,
        outcome=outcome,
        measurement=_measurement_facts(pool, citations.mentioned_features, citations.wording),
        sources=citations.sources_used(),
    )


def _search_facts(pool: Pool, spec: ListsSpec, wording: Wording) -> SearchFacts:
    """Return the method, objective and seed of the search, and any weights other than 1."""
    weights = [
        (wording.feature_name(name), weight) for name, weight in pool.weights.items() if weight != 1
    ]
    if pool.meaning_weight != 1:
        weights.append(("meaning", pool.meaning_weight))
    return SearchFacts(spec.method, spec.objective, spec.seed, weights)


def _measurement_facts(pool: Pool, features: list[str], wording: Wording) -> list[MeasurementFact]:
    """Return, each once, the languages, pronunciations and lexicons behind these features."""
    items = pool.items
    facts = []
    for name in features:
        feature = items.built_in_feature(name)
        if feature is None or not feature.needs_language:
            continue
        column = column_of_dotted_name(name, feature) or items.id
        language = items.measurement_options.language_of(column)
        is_language_known = language.code != "und"
        if not pool.is_built_in and is_language_known:
            column_name = ""
            if items.measurement_options.column_languages:
                column_name = capitalise_first(wording.word_column_name(column))
            if language.name not in column_name:  # as it is in "The Spanish word"
                facts.append(MeasurementFact("language", language.name, column=column_name))
        if "espeak" in feature.sources:
            facts.append(MeasurementFact("espeak", language.name))
        if feature.name in _NEIGHBOURHOOD_FEATURES:
            language_name = language.name if is_language_known else ""
            facts.append(MeasurementFact("lexicon", language_name, n_words=len(language.lexicon)))
    return list(dict.fromkeys(facts))
