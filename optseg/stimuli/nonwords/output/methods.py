"""The methods paragraph for a paper on nonwords. Its wording is in methods.txt.j2."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from optseg import __version__
from optseg.core.errors import listing
from optseg.features.descriptions import feature_citation
from optseg.files.report.prose import render_text
from optseg.stimuli.lists.quality.balance import describe_mean_gap
from optseg.stimuli.nonwords.balance import ENDING_FEATURE_PREFIX
from optseg.stimuli.nonwords.item import MATCHED_FEATURES
from optseg.stimuli.nonwords.output.paper import measured_features
from optseg.stimuli.nonwords.screens.pronouncer import Pronouncer
from optseg.stimuli.nonwords.spec import NonwordsSpec
from optseg.stimuli.prose_names import ESPEAK_CITATION


@dataclass(frozen=True)
class MethodsFacts:
    """All that the methods paragraph says of a set of nonwords."""

    n_nonwords: int
    version: str
    seed: int | None
    are_blends: bool
    are_pseudohomophones: bool
    language_name: str | None  # None for a user's lexicon that names no language
    are_words_random: bool
    are_syllables_equal: bool  # in every pair of a word and its nonword
    n_lexicon_words: int
    lexicon_citation: str
    n_cells: int
    difference_in_means: str | None  # such as "differed by at most 0.05 SD"; None if undefined
    difference_in_endings: str | None  # likewise; None if no ending is common
    n_failing_screens: int  # that were kept from an earlier set
    names_failing_screens: str
    synthesiser: str | None  # with its citation; None if the nonwords were not pronounced
    n_rejected: int  # by the user


def methods_facts(
    spec: NonwordsSpec,
    table: pd.DataFrame,
    balance: pd.DataFrame,
    pronouncer: Pronouncer,
    failed_screens: dict[str, str],
) -> MethodsFacts:
    """Collect the facts of the methods paragraph, from nonwords.csv and balance.csv."""
    language = pronouncer.language
    largest_gap = balance["gap"][balance["feature"].isin(MATCHED_FEATURES)].max()
    ending_gaps = balance["gap"][balance["feature"].str.startswith(ENDING_FEATURE_PREFIX)]
    has_gap = np.isfinite(largest_gap)
    has_ending_gap = has_gap and len(ending_gaps) > 0
    return MethodsFacts(
        n_nonwords=len(table),
        version=__version__,
        seed=spec.seed,
        are_blends=spec.blend,
        are_pseudohomophones=spec.pseudohomophones,
        language_name=None if language.code == "und" else language.name,
        are_words_random=spec.count is not None,
        are_syllables_equal=bool(table["syllables"].eq(table["word_syllables"]).all()),
        n_lexicon_words=len(language.lexicon),
        lexicon_citation=feature_citation(measured_features(pronouncer)["old20"]),
        n_cells=balance["cell"].nunique(),
        difference_in_means=describe_mean_gap(largest_gap) if has_gap else None,
        difference_in_endings=describe_mean_gap(ending_gaps.max()) if has_ending_gap else None,
        n_failing_screens=len(failed_screens),
        names_failing_screens=listing(failed_screens, 30),
        synthesiser=ESPEAK_CITATION if pronouncer.voice_language else None,
        n_rejected=len(spec.rejected),
    )


def methods_paragraph(facts: MethodsFacts) -> str:
    """Return the paragraph that tells a paper's readers how the nonwords were made."""
    (paragraph,) = render_text("stimuli/nonwords/output/methods.txt.j2", facts=facts)
    return paragraph
