"""The result of `screen_puns`: its table, the meaning of its columns, its summary and report."""

from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import pandas as pd

from optseg.core.errors import counted
from optseg.features.descriptions import source_credit
from optseg.files.codebook import INPUT_SOURCE, Meanings
from optseg.files.report.page import render_page
from optseg.files.result import Result
from optseg.stimuli.puns.constants import MIN_FLAGGED_PROBABILITY, MIN_PROBABILITY_FOR_SENSES

MAX_SENTENCES_IN_SUMMARY = 10
MAX_SENTENCES_IN_REPORT = 3000

# For the codebook: each column's meaning, its unit and its source.
_COLUMNS: Meanings = {
    "sentence": ("The sentence", "text", INPUT_SOURCE),
    "probability": ("The probability that it holds a pun", "0 to 1", source_credit("puns")),
    "word": ("The word that is likeliest to be the pun", "text", source_credit("puns")),
    "sense_1": (
        f"One of the word's two senses, if the probability is {MIN_PROBABILITY_FOR_SENSES} or more",
        "text",
        source_credit("wordnet"),
    ),
    "sense_2": ("The other of those senses", "text", source_credit("wordnet")),
}


class _MarkedSentence(NamedTuple):
    """A sentence that is cut around its likeliest pun word, so that the word can be marked."""

    before: str
    word: str
    after: str
    probability: float
    senses: list[str]  # two, each as "name: definition" or else empty


@dataclass(repr=False, eq=False)
class Puns(Result):
    """Screened sentences.

    Attributes
    ----------
    table : DataFrame
        One row a sentence, in their own order: `sentence`, `probability`, `word`, `sense_1`,
        `sense_2`, and then your own columns.
    flagged : DataFrame
        The rows with a probability of 0.5 or more, the likeliest first.

    Examples
    --------
    >>> len(optseg.screen_puns(["The train leaves at six."]).flagged)
    0
    """

    kind = "puns"  # A saved folder names its kind, by which `load` finds this class.
    tables: ClassVar = {"table": "puns.csv"}  # The base class saves and loads these attributes.
    columns: ClassVar = {"puns.csv": _COLUMNS}
    plural_noun = "probabilities"  # as in "These are the same probabilities as the recipe records."

    table: pd.DataFrame
    word_spans: list[tuple[int, int]]  # where each row's `word` starts and ends in its sentence
    pun_share: float  # The probabilities hold among sentences of which this share are puns.

    @property
    def flagged(self) -> pd.DataFrame:
        """Return the sentences with a probability of 0.5 or more, the likeliest first."""
        rows = self._rows_by_probability()
        return rows[rows["probability"] >= MIN_FLAGGED_PROBABILITY]

    @property
    def headline(self) -> str:
        """Return a sentence that says how many of the sentences are flagged."""
        return f"{len(self.flagged):,} of {counted(len(self.table), 'sentence')} may hold a pun."

    @property
    def caution(self) -> str:
        """Return a paragraph on how far the probabilities can be trusted."""
        return (
            f"The probabilities hold for a set in which about {self.pun_share:.0%} of the "
            "sentences are puns. Where puns are rarer, the true chance is lower. The model flags "
            "some ordinary sentences and misses some puns, so read them yourself. Nothing has "
            "been left out."
        )

    def make_summary(self) -> str:
        """Return the text for the terminal: the headline, the likeliest puns and the caution."""
        sentences = self._mark_words(self.flagged.head(MAX_SENTENCES_IN_SUMMARY))
        lines = [
            f"{sentence.probability:.2f}  {sentence.before}*{sentence.word}*{sentence.after}"
            for sentence in sentences
        ]
        return "\n".join([self.headline, *lines, self.caution])

    def make_report(self) -> str:
        """Return the page report.html, which lists the sentences with the likeliest puns first."""
        return render_page(
            "stimuli/puns/report.html",
            headline=self.headline,
            caution=self.caution,
            sentences=self._mark_words(self._rows_by_probability().head(MAX_SENTENCES_IN_REPORT)),
            n_screened=len(self.table),
            min_flagged_probability=MIN_FLAGGED_PROBABILITY,
            min_probability_for_senses=MIN_PROBABILITY_FOR_SENSES,
            notes=self.notes,
            warnings=self.warnings,
        )

    def _rows_by_probability(self) -> pd.DataFrame:
        """Return the table with the likeliest puns first."""
        return self.table.sort_values("probability", ascending=False, kind="stable")

    def _mark_words(self, rows: pd.DataFrame) -> list[_MarkedSentence]:
        """Return the sentence in each of these rows of the table, cut around its pun word."""
        sentences = []
        for row in rows.itertuples():
            start, end = self.word_spans[row.Index]
            sentences.append(
                _MarkedSentence(
                    before=row.sentence[:start],
                    word=row.sentence[start:end],
                    after=row.sentence[end:],
                    probability=row.probability,
                    senses=[row.sense_1, row.sense_2],
                )
            )
        return sentences
