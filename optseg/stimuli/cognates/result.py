"""Cognates, and the folder that holds them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import ClassVar

import pandas as pd

from optseg.core.arguments import PathLike
from optseg.core.errors import counted
from optseg.files.codebook import INPUT_SOURCE, ColumnDescription, Meanings
from optseg.files.report.page import render_page
from optseg.files.result import Result
from optseg.files.tables import write_table
from optseg.phonology.ipa import normalise_sound
from optseg.stimuli.cognates.predict import MIN_COGNATES, prediction_table, read_words_to_predict
from optseg.stimuli.cognates.sites import Alignment
from optseg.stimuli.cognates.wordlist import table_hashes

MAX_RULES_IN_SUMMARY = 20
MAX_ROWS_IN_REPORT = 3000
_MIN_COGNATE_SHARE = 0.3  # of the pairs, below which the result has a warning

_PAIR_COLUMNS: Meanings = {
    "pair": "The pair's id",
    "concept": ("What both words mean", "text", INPUT_SOURCE),
    "concept_*": ("What the word means in language {}", "text", INPUT_SOURCE),
    "word_*": ("The word in language {}", "text", INPUT_SOURCE),
    "ipa_*": ("Its sounds in language {}", "IPA", INPUT_SOURCE),
    "phonemes_*": ("Its length in phonemes in language {}", "count"),
    "spelling_overlap": ("1 less the edit distance per letter of the longer word", "0 to 1"),
    "sound_overlap": ("1 less the distance between the two words' sounds", "0 to 1"),
    "alignment": ("Which sounds correspond. ∅ stands for none", "IPA"),
    "probability": ("The probability that the words are cognates", "0 to 1"),
    "cognate": ("Whether that probability is above 0.5", "true or false"),
}
_ITEM_COLUMNS: Meanings = {
    **_PAIR_COLUMNS,
    "cognate": ("True for a cognate that looks alike, and false for a control", "true or false"),
}
_RULE_COLUMNS: Meanings = {
    "from": ("The language of the source sound", "text", INPUT_SOURCE),
    "to": ("The language of the target sound", "text", INPUT_SOURCE),
    "rule": "The correspondence, which several sounds may share. # is a word's edge",
    "source": ("The sound in the first of these languages", "IPA"),
    "target": ("What corresponds to it in the second. ∅ stands for none", "IPA"),
    "environment": "Where in a word the rule applies",
    "count": ("How often the rule holds among the likely cognates", "count"),
    "of": ("How often the source sound occurs in that environment", "count"),
    "examples": "Pairs of words that show it",
}
_PREDICTION_COLUMNS: Meanings = {
    "ipa_a": ("A word of language a", "IPA", "the words that you asked about"),
    "ipa_b": ("Its predicted form in language b", "IPA"),
}


def _parse_alignment(text: str) -> Alignment:
    """Return the alignment that pairs.csv spells out as "h:h a:æ n:n"."""
    columns = (column.split(":") for column in text.split())
    return [(normalise_sound(a), normalise_sound(b)) for a, b in columns]


def _with_cognate_as_text(pairs: pd.DataFrame) -> pd.DataFrame:
    """Return the pairs with "true" or "false" under `cognate`, as the saved tables have it."""
    return pairs.assign(cognate=pairs["cognate"].map({True: "true", False: "false"}))


@dataclass(repr=False, eq=False)
class Cognates(Result):
    """Two languages' words, compared.

    Attributes
    ----------
    pairs : DataFrame
        One row for each pair of translations: `pair` (an id), `concept`, `word_a`, `word_b`,
        `spelling_overlap`, `sound_overlap`, `alignment`, `probability`, `cognate`, `ipa_a`,
        `ipa_b`, `phonemes_a` and `phonemes_b`.
    items : DataFrame
        The pairs that suit an experiment, with the same columns and `word_a` first. `cognate` is
        true for cognates that look alike, and false for controls. Later steps take this table.
    false_friends : DataFrame
        Words that look or sound alike, and share no concept. It has `concept_a` and `concept_b`,
        and the words, overlaps, IPA and phonemes as in `pairs`.
    rules : DataFrame
        Sound correspondences in both directions: `from`, `to`, `rule`, `source`, `target`,
        `environment`, `count`, `of` and `examples`.
    predictions : DataFrame or None
        The words that `find_cognates` was asked to predict, `ipa_a`, and their forms, `ipa_b`.
    languages : (str, str)
        Those of `word_a` and of `word_b`.

    Examples
    --------
    >>> import pandas as pd
    >>> old = [a + b + c + "a" for a in "ptkmn" for b in "iu" for c in "lsrd"]
    >>> new = [word.replace("p", "f") for word in old]
    >>> words = pd.DataFrame(
    ...     {"language": ["Old"] * 40 + ["New"] * 40, "concept": old * 2, "ipa": old + new}
    ... )
    >>> optseg.find_cognates(words).predict("pise")["ipa_b"].tolist()
    ['fise']
    """

    kind = "cognates"
    tables: ClassVar = {
        name: f"{name}.csv" for name in ("pairs", "items", "false_friends", "rules", "predictions")
    }
    columns: ClassVar = {
        "items.csv": _ITEM_COLUMNS,
        "rules.csv": _RULE_COLUMNS,
        "predictions.csv": _PREDICTION_COLUMNS,
        "*": _PAIR_COLUMNS,
    }
    plural_noun = "pairs"

    languages: tuple[str, str]
    pairs: pd.DataFrame
    items: pd.DataFrame
    false_friends: pd.DataFrame
    rules: pd.DataFrame
    predictions: pd.DataFrame | None
    alignments: list[Alignment]  # of the cognates

    @classmethod
    def from_folder(cls, folder: Path, kind: str) -> "Cognates":
        """Load saved cognates, and recover the alignments and the languages from their tables."""
        result = super().from_folder(folder, kind)
        pairs = result.pairs
        if pairs is not None and {"alignment", "cognate"} <= set(pairs):
            texts = pairs["alignment"][pairs["cognate"].eq(True)]
            result.alignments = list(map(_parse_alignment, texts))
        # Only the rules name the languages, and unrelated ones may have none.
        result.languages = ("a", "b")
        if result.rules is not None and len(result.rules) > 0:
            language_a, language_b = result.rules.iloc[0, :2]  # under "from" and "to"
            result.languages = (language_a, language_b)
        return result

    def predict(self, words: PathLike | Sequence[str]) -> pd.DataFrame:
        """Return the form in the second language (`ipa_b`) of each word of the first (`ipa_a`).

        `words` are in IPA. They may be in a file: one word a line, or a table with `ipa`.
        """
        transcriptions, files = read_words_to_predict(words)
        if self.loaded_from is None:
            self.reader.other_input_files += files
        return prediction_table(self.alignments, transcriptions)

    @cached_property
    def warnings(self) -> list[str]:
        """Return a warning if too few of the pairs are cognates for the judgements to be sound."""
        if len(self.alignments) >= max(MIN_COGNATES, _MIN_COGNATE_SHARE * len(self.pairs)):
            return []
        return [
            "Few pairs look related, or the list is short. Then many of those that do are chance, "
            "and true cognates are missed."
        ]

    @property
    def headline(self) -> str:
        """Return two sentences that count the likely cognates and the false friends."""
        return (
            f"{len(self.alignments):,} of {counted(len(self.pairs), 'pair')} of translations are "
            f"likely cognates. Possible false friends: {len(self.false_friends):,}."
        )

    @property
    def _items_paragraph(self) -> str:
        """Return a paragraph on the cognates and controls that suit an experiment."""
        n_cognates = int(self.items["cognate"].sum())
        n_controls = len(self.items) - n_cognates
        return (
            f"For an experiment, items.csv has {counted(n_cognates, 'cognate')} with a similar "
            f"form, and {counted(n_controls, 'control')}. Later steps take only these. "
            "A pair is no control if either word looks like any word of the other language."
        )

    def make_summary(self) -> str:
        """Return the text for the terminal: the counts, the commonest rules and any predictions."""
        lines = [self.headline, self._items_paragraph]
        if rule_lines := self._commonest_differences():
            lines += ["", "The commonest differences:", *rule_lines]
        if self.predictions is not None:
            lines += ["", self.predictions.to_string(index=False)]
        return "\n".join(lines)

    def _commonest_differences(self) -> list[str]:
        """Return a line for each of the commonest rules by which the second language differs."""
        language_a, language_b = self.languages
        rules = self.rules[self.rules["from"] == language_a]
        differing = rules[rules["source"].str.removesuffix("[short]") != rules["target"]]
        if differing.empty:
            return []
        lines = []
        for rule in differing.nlargest(MAX_RULES_IN_SUMMARY, "count").sort_index().itertuples():
            environment = rule.environment.removesuffix("otherwise")
            statement = f"{language_a} {rule.source} : {language_b} {rule.target} {environment}"
            example = rule.examples.split(", ")[0]
            lines.append(f"  {statement.rstrip()}  ({rule.count} of {rule.of}; {example})")
        return lines

    def write(self, folder: Path) -> None:
        """Write each table as a CSV file, with "true" or "false" under `cognate`."""
        super().write(folder)
        for name in ("pairs", "items"):
            write_table(_with_cognate_as_text(getattr(self, name)), folder / self.tables[name])

    def as_table(self) -> pd.DataFrame:
        """Return the pairs that suit an experiment, or all if the folder has no such table."""
        return _with_cognate_as_text(self.pairs if self.items is None else self.items)

    def describe_column(self, file: str, column: str) -> ColumnDescription | None:
        """Return a column's entry in the codebook, with its language's name for "language a"."""
        entry = super().describe_column(file, column)
        if entry is None or not column.endswith(("_a", "_b")):
            return entry
        side = column[-1]
        language = self.languages["ab".index(side)]
        return entry._replace(meaning=entry.meaning.replace(f"language {side}", language))

    def data_versions(self) -> dict[str, str]:
        """Return a hash of each table that was read, for the recipe."""
        return table_hashes(self.reader)

    def make_report(self) -> str:
        """Return the page report.html, with the rules and the tables of pairs."""
        return render_page(
            "stimuli/cognates/report.html",
            result=self,
            items_paragraph=self._items_paragraph,
            max_rows=MAX_ROWS_IN_REPORT,
            notes=self.notes,
            warnings=self.warnings,
        )
