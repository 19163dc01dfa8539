"""Cognates, and the folder that holds them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import ClassVar

import pandas as pd

from optseg.core.arguments import PathLike
from optseg.core.errors import counted
from optseg.files.codebook import INPUT, Column, Meanings
from optseg.files.result import Result
from optseg.files.tables import write_table
from optseg.phonology.ipa import sound
from optseg.stimuli.cognates.contexts import Columns
from optseg.stimuli.cognates.predict import LEAST_COGNATES, prediction_table, words_to_predict
from optseg.stimuli.cognates.wordlist import hashes_of

MOST_RULES_PRINTED, MOST_PAIRS_SHOWN = 20, 3000
_PAIRS: Meanings = {
    "pair": "The pair's id",
    "concept": ("What both words mean", "text", INPUT),
    "concept_*": ("What the word means in language {}", "text", INPUT),
    "word_*": ("The word in language {}", "text", INPUT),
    "ipa_*": ("Its sounds in language {}", "IPA", INPUT),
    "phonemes_*": ("Its length in phonemes in language {}", "count"),
    "spelling_overlap": ("1 less the edit distance per letter of the longer word", "0 to 1"),
    "sound_overlap": ("1 less the distance between the two words' sounds", "0 to 1"),
    "alignment": ("Which sounds correspond. ∅ stands for none", "IPA"),
    "probability": ("The probability that the words are cognates", "0 to 1"),
    "cognate": ("Whether that probability is above 0.5", "true or false"),
}
_ITEMS: Meanings = {
    **_PAIRS,
    "cognate": ("True for a cognate that looks alike, and false for a control", "true or false"),
}
_RULES: Meanings = {
    "from": ("The language of the source sound", "text", INPUT),
    "to": ("The language of the target sound", "text", INPUT),
    "rule": "The correspondence, which several sounds may share. # is a word's edge",
    "source": ("The sound in the first of these languages", "IPA"),
    "target": ("What corresponds to it in the second. ∅ stands for none", "IPA"),
    "environment": "Where in a word the rule applies",
    "count": ("How often the rule holds among the likely cognates", "count"),
    "of": ("How often the source sound occurs in that environment", "count"),
    "examples": "Pairs of words that show it",
}
_PREDICTIONS: Meanings = {
    "ipa_a": ("A word of language a", "IPA", "the words that you asked about"),
    "ipa_b": ("Its predicted form in language b", "IPA"),
}


def _columns(alignment: str) -> Columns:
    """As pairs.csv spells them out."""
    ends = (column.split(":") for column in alignment.split())
    return [(sound(a), sound(b)) for a, b in ends]


def _with_flags(pairs: pd.DataFrame) -> pd.DataFrame:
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
        "items.csv": _ITEMS,
        "rules.csv": _RULES,
        "predictions.csv": _PREDICTIONS,
        "*": _PAIRS,
    }
    plural = "pairs"

    languages: tuple[str, str]
    pairs: pd.DataFrame
    items: pd.DataFrame
    false_friends: pd.DataFrame
    rules: pd.DataFrame
    predictions: pd.DataFrame | None
    alignments: list[Columns]  # of the cognates

    @classmethod
    def from_folder(cls, folder: Path, kind: str) -> Result:
        result = super().from_folder(folder, kind)
        pairs, rules = (vars(result)[name] for name in ("pairs", "rules"))
        if pairs is not None and {"alignment", "cognate"} <= set(pairs):
            spelled = pairs["alignment"][pairs["cognate"].eq(True)]
            vars(result).update(alignments=list(map(_columns, spelled)))
        # Only the rules name the languages, and unrelated ones may have none.
        is_named = rules is not None and len(rules)
        vars(result).update(languages=tuple(rules.iloc[0, :2]) if is_named else ("a", "b"))
        return result

    def predict(self, words: PathLike | Sequence[str]) -> pd.DataFrame:
        """The form in the second language (`ipa_b`) of each word of the first (`ipa_a`).

        `words` are in IPA. They may be in a file: one word a line, or a table with `ipa`.
        """
        asked, files = words_to_predict(words)
        if self.loaded_from is None:
            self.reader.also_read += files
        return prediction_table(self.alignments, asked)

    @cached_property
    def warnings(self) -> list[str]:
        if len(self.alignments) >= max(LEAST_COGNATES, 0.3 * len(self.pairs)):
            return []
        return [
            "Few pairs look related, or the list is short. Then many of those that do are chance, "
            "and true cognates are missed."
        ]

    @property
    def headline(self) -> str:
        return (
            f"{len(self.alignments):,} of {counted(len(self.pairs), 'pair')} of translations are "
            f"likely cognates. Possible false friends: {len(self.false_friends):,}."
        )

    @property
    def for_experiments(self) -> str:
        cognates = int(self.items["cognate"].sum())
        return (
            f"For an experiment, items.csv has {counted(cognates, 'cognate')} with a similar form, "
            f"and {counted(len(self.items) - cognates, 'control')}. Later steps take only these. "
            "A pair is no control if either word looks like any word of the other language."
        )

    def summary(self) -> str:
        a, b = self.languages
        rules = self.rules[self.rules["from"] == a]
        differing = rules[rules["source"].str.removesuffix("[short]") != rules["target"]]
        shown = differing.nlargest(MOST_RULES_PRINTED, "count") if len(differing) else differing
        lines = [
            f"  {a} {rule.source} : {b} {rule.target} {rule.environment}".removesuffix(
                "otherwise"
            ).rstrip()
            + f"  ({rule.count} of {rule.of}; {rule.examples.split(', ')[0]})"
            for rule in shown.sort_index().itertuples()
        ]
        heading = ["\nThe commonest differences:"] * bool(lines)
        if self.predictions is not None:
            lines += ["", self.predictions.to_string(index=False)]
        return "\n".join([self.headline, self.for_experiments, *heading, *lines])

    def write(self, folder: Path) -> None:
        super().write(folder)
        for name in ("pairs", "items"):
            write_table(_with_flags(getattr(self, name)), folder / self.tables[name])

    def as_table(self) -> pd.DataFrame:
        """Return the pairs that suit an experiment, or all if the folder has no such table."""
        return _with_flags(self.pairs if self.items is None else self.items)

    def describe(self, file: str, column: str) -> Column | None:
        found = super().describe(file, column)
        if found is None or column[-2:] not in ("_a", "_b"):
            return found
        language = self.languages["ab".index(column[-1])]
        return found._replace(meaning=found.meaning.replace(f"language {column[-1]}", language))

    def data(self) -> dict[str, str]:
        return hashes_of(self.reader)

    def report(self) -> str:
        from optseg.files.report.page import render

        values = {"notes": self.notes, "warnings": self.warnings, "most": MOST_PAIRS_SHOWN}
        return render("stimuli/cognates/report.html", found=self, **values)
