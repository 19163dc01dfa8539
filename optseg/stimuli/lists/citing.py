"""The parts of the methods paragraph that say where the words and their values come from."""

from dataclasses import dataclass, field

import pandas as pd

from optseg.features.described import JUDGED, citation, measure, measured_in, unit_in_words
from optseg.features.sources import SOURCES
from optseg.stimuli.lists.result import Lists

_NEIGHBOURHOODS = ("neighbours", "old20", "pld20", "bigram_frequency")


@dataclass
class Citing:
    """Gives a feature's name, with its unit and its source at the first mention."""

    lists: Lists
    named: list[str] = field(default_factory=list)

    def __call__(self, name: str, limit: str = "") -> str:
        if name in self.named:
            return name + limit
        self.named.append(name)
        column = self.lists.describe("items.csv", name)
        own = measure(self.lists.pool.items, name, pd.Series(dtype=float), column)
        return _with(name + limit, own.unit, own.cited)

    def limits(self) -> list[str]:
        """The user's own."""
        limits = self.lists.pool.limits
        return [self(own.feature, str(own).removeprefix(own.feature)) for own in limits]

    def built_in_pool(self) -> list[str]:
        pool = self.lists.pool
        items, limits = pool.items, []
        for step in (step for step, _ in pool.steps if step.endswith(" (default)")):
            limit = step.removesuffix(" (default)")
            # The pool is defined by built-in features, even where the user's norms have the name.
            if feature := items.catalogue.get(name := limit.split()[0]):
                self.named += [name] * (items.built_in(name) is not None)
                limit = _with(limit, unit_in_words(feature), citation(feature))
            limits.append(limit)
        cited = "; ".join(SOURCES[name].cited for name in items.language.pool_sources)
        sentences = [
            f"The candidates were the {pool.steps[0][0]} ({cited}).",
            f"We required {'; '.join(limits + self.limits())}; and a value for every feature used.",
        ]
        stems = pool.values("stem")
        # Words that the user kept may be relatives, and some languages have no rules for families.
        if stems[self.lists.comparison.cell >= 0].is_unique and not stems.is_unique:
            sentences.append("No two chosen words were of one family.")
        if items.language.offensive.words or getattr(items.language, "not_stimuli", ""):
            sentences.append(f"Words were screened with {JUDGED}.")
        return sentences

    def pronunciations(self) -> str:
        """The source of the sounds that a rule on sound distance compared."""
        used = (name for name in ("espeak", "cmudict", "lexicon") if name in self.lists.pool.origin)
        return next((f" (pronunciations: {SOURCES[name].cited})" for name in used), "")

    def measurement(self) -> list[str]:
        """What a reader must know of the features that were named so far."""
        items, sentences = self.lists.pool.items, []
        for name in self.named:
            if (feature := items.built_in(name)) is None or not feature.needs_language:
                continue
            column = measured_in(name, feature) or items.id
            language = items.measuring.language_of(column)
            if items.table is not None and language.code != "und":
                what = f'The column "{column}" was' if items.measuring.of_columns else "Items were"
                sentences.append(f"{what} measured as {language.name}.")
            if "espeak" in feature.sources:
                sentences.append(
                    f"{language.name} pronunciations were generated from spelling by eSpeak NG."
                )
            if feature.name in _NEIGHBOURHOODS:
                words = f"{len(language.lexicon):,}" + f" {language.name}" * (
                    language.code != "und"
                )
                sentences.append(f"Similarity to other words was measured against {words} words.")
        return list(dict.fromkeys(sentences))


def _with(name: str, *about: str) -> str:
    return name + f" ({'; '.join(filter(None, about))})" * any(about)


def references_in(paragraph: str) -> list[str]:
    return sorted(own.reference for own in SOURCES.values() if own.cited in paragraph)
