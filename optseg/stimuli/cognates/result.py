"""Cognates, and the folder that holds them."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import dropwhile
from pathlib import Path

import pandas as pd

from optseg.core.arguments import PathLike, split_commas
from optseg.core.errors import OptsegError, counted, remarks
from optseg.files.folders import result_folder
from optseg.files.tables import Reader, Table, write_table
from optseg.files.tables.read import ENDINGS
from optseg.phonology.ipa import split, written
from optseg.stimuli.cognates.contexts import Columns
from optseg.stimuli.cognates.predict import predict_words

LEAST_COGNATES, MOST_RULES_PRINTED, MOST_PAIRS_SHOWN = 20, 20, 3000


def _transcriptions(table: Table) -> list[str]:
    if column := table.find("ipa") or table.find("segments"):
        return list(table.text(column))
    if len(table.columns) > 1:
        raise OptsegError(f'{table.name} needs a column "ipa", with the words to predict.')
    # A lone column may have a heading or not, whatever the kind of file.
    cells = [table.columns[0], *table.text(table.columns[0])]
    return list(dropwhile(lambda cell: cell.lower() in ("word", "ipa", "segments"), cells))


@dataclass(repr=False)
class Cognates:
    languages: tuple[str, str]
    pairs: pd.DataFrame  # one row for each pair of translations
    false_friends: pd.DataFrame
    rules: pd.DataFrame  # in both directions
    alignments: list[Columns]  # of the cognates
    notes: list[str]
    files: list[Path]  # all that was read

    def as_table(self) -> pd.DataFrame:
        return self.pairs

    def predict(self, words: str | Sequence[str] | Path) -> pd.DataFrame:
        """The form in the second language of each word, given in the first one's IPA.

        `words` may be a file, as for `associate`: one word a line, or a table with `ipa`.
        """
        if isinstance(words, Path) or str(words).lower().endswith((".txt", *ENDINGS)):
            reader = Reader()
            words = _transcriptions(reader.read(str(words), ["ipa", "segments"]))
            self.files += reader.files()
        sounds = [split(text) for text in split_commas(words)]
        if not sounds or not all(sounds):
            raise OptsegError("Give the words to predict in IPA, such as --predict hand,wɔːtə.")
        if len(self.alignments) < LEAST_COGNATES:
            raise OptsegError(
                f"Predicting needs {LEAST_COGNATES} cognates, and there are {len(self.alignments)}."
            )
        predicted = map(written, predict_words(self.alignments, sounds))
        return pd.DataFrame({"ipa_a": list(map(written, sounds)), "ipa_b": list(predicted)})

    @property
    def warnings(self) -> list[str]:
        few = len(self.alignments) < max(LEAST_COGNATES, 0.3 * len(self.pairs))
        text = (
            "Few pairs look related. Then many of those are chance, and true cognates are missed."
        )
        return [text] * few

    @property
    def headline(self) -> str:
        return (
            f"{len(self.alignments):,} of {counted(len(self.pairs), 'pair')} of translations are "
            f"likely cognates. Possible false friends: {len(self.false_friends):,}."
        )

    def __repr__(self) -> str:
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
        ending = remarks(self.notes, self.warnings)
        return "\n".join([self.headline, *heading, *lines, *[""] * bool(ending), *ending])

    def save(
        self, folder: PathLike, *, overwrite: bool = False, predictions: pd.DataFrame | None = None
    ) -> Path:
        from optseg.files.report.page import render

        flags = self.pairs["cognate"].map({True: "true", False: "false"})
        tables = {"pairs": self.pairs.assign(cognate=flags), "rules": self.rules}
        tables |= {"false_friends": self.false_friends, "predictions": predictions}
        with result_folder(folder, overwrite, "cognates", self.files) as new:
            for name, table in tables.items():
                if table is not None:
                    write_table(table, new / f"{name}.csv")
            values = {"notes": self.notes, "warnings": self.warnings, "most": MOST_PAIRS_SHOWN}
            page = render(
                "stimuli/cognates/report.html", found=self, predictions=predictions, **values
            )
            (new / "report.html").write_bytes(page.encode())
        return Path(folder).expanduser()
