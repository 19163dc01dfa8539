"""Keep track of the features that a methods paragraph mentions, and of the sources to cite."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

import pandas as pd

from optseg.features.descriptions import feature_citation, journal_measure, unit_in_words
from optseg.features.sources import SOURCES
from optseg.stimuli.lists.paper_text.wording import Wording
from optseg.stimuli.lists.quality.findings import Findings
from optseg.stimuli.prose_names import ESPEAK_CITATION, feature_in_prose

# The sources whose title in a codebook would not do in a sentence.
_TITLES_IN_PROSE = {
    "subtlex-pos": "the parts of speech in SUBTLEX-US",
    "glasgow": "the Glasgow Norms",
    "old20": "the Levenshtein distance to the 20 closest words",
    "colourfulness": "a published formula",
}


class FeatureMention(NamedTuple):
    """A feature as one place in the paragraph names it."""

    name: str  # in words
    unit: str  # to follow in brackets; "" after the first mention, or if it says nothing new


class SourceUse(NamedTuple):
    """A source, and what the lists relied on it for."""

    title: str  # with its citation, unless the paragraph has given that already
    features: list[str]  # in words


@dataclass
class Citations:
    """Collects the features that a paragraph mentions, so that each unit and source comes once."""

    findings: Findings
    wording: Wording
    mentioned_features: list[str] = field(default_factory=list)
    features_by_source: dict[str, list[str]] = field(default_factory=dict)
    uncited_files: list[str] = field(default_factory=list)  # norms that only the user can cite

    def mention(self, feature: str) -> FeatureMention:
        """Return a feature's name in words. The first time, add its unit and record its source."""
        name = self.wording.feature_name(feature)
        if feature in self.mentioned_features:
            return FeatureMention(name, "")
        self.mentioned_features.append(feature)
        column = self.findings.describe_column(feature)
        description = journal_measure(
            self.findings.pool.items, feature, pd.Series(dtype=float), column
        )
        if description.citation.startswith("from "):
            self.uncited_files.append(description.citation.removeprefix("from "))
        else:
            self._record_sources(name, description.citation)
        return FeatureMention(name, _unit_for_brackets(description.unit))

    def mention_built_in(self, feature: str) -> FeatureMention:
        """Return the name and unit of a feature that defines the pool, and record its source.

        The pool is defined by built-in features, even where the user's norms have the same name.
        """
        items = self.findings.pool.items
        if items.built_in_feature(feature) is not None:
            self.mentioned_features.append(feature)
        name = feature_in_prose(feature)
        self._record_sources(name, feature_citation(items.catalogue[feature]))
        return FeatureMention(name, _unit_for_brackets(unit_in_words(items.catalogue[feature])))

    def record_pronunciation_source(self) -> None:
        """Record the source of the pronunciations that a rule on sound distance compared."""
        for source in ("espeak", "cmudict", "lexicon"):
            if source in self.findings.pool.defining_sources:
                self._record_sources("sound distance", SOURCES[source].citation)
                return

    def _record_sources(self, feature_name: str, citations: str) -> None:
        """Enter a feature under each of SOURCES that `citations` cites.

        If it cites none of them, `citations` is the name of a model, and is itself the source.
        """
        sources = [key for key, source in SOURCES.items() if source.citation in citations]
        if citations and not sources:
            sources = [citations]
        for source in sources:
            self.features_by_source.setdefault(source, []).append(feature_name)

    def sources_used(self) -> list[SourceUse]:
        """Return each source of the features mentioned so far, in the order of first mention."""
        return [
            SourceUse(self._source_title(key), list(dict.fromkeys(features)))
            for key, features in self.features_by_source.items()
        ]

    def _source_title(self, key: str) -> str:
        """Return a source's title, with its citation unless the sentence on the pool has that."""
        if key not in SOURCES:
            return key
        source = SOURCES[key]
        if key in ("lexicon", "puns"):
            return source.citation
        pool = self.findings.pool
        is_cited_already = pool.is_built_in and key in pool.items.language.pool_sources
        if key == "espeak":
            return "eSpeak NG" if is_cited_already else ESPEAK_CITATION
        title = _TITLES_IN_PROSE.get(key, source.title)
        return title if is_cited_already else f"{title} ({source.citation})"


def _unit_for_brackets(unit: str) -> str:
    """Reword a unit to stand in brackets after a feature's name, or return "" if redundant."""
    if unit.startswith("count in ") or unit.endswith("part of speech"):
        return ""
    unit = re.sub(r'as in the column "(.*?)" of \S+', "as in our lexicon", unit)
    return unit.replace("(", "[").replace(")", "]")


def references_cited_in(paragraph: str) -> list[str]:
    """Return the full reference of each source that a paragraph cites, in alphabetical order."""
    paragraph = paragraph.replace(ESPEAK_CITATION, SOURCES["espeak"].citation)
    return sorted(source.reference for source in SOURCES.values() if source.citation in paragraph)
