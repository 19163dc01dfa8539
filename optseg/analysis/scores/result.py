"""Scores, and the folder that holds them."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import ClassVar

import pandas as pd

from optseg.analysis.responses.read import combined_hash
from optseg.analysis.responses.trials import NON_REAL_MODES, non_real_data_warnings
from optseg.analysis.scores.report import ReportContents, report_page
from optseg.core.errors import counted, listing
from optseg.core.option_names import option
from optseg.experiment.rating.study import CARRIED_COLUMNS
from optseg.files.codebook import ColumnDescription, Meanings
from optseg.files.result import Result
from optseg.files.tables import write_table
from optseg.stats.raters import REVERSED_SCALE

LOW_RELIABILITY = 0.7  # A lower one gives a warning.
_RESPONSES = "the responses"  # as the source of a column
_SCORE_UNIT = "that of the score"
_MEANINGS: Meanings = {
    "item": ("The item", "text", _RESPONSES),
    "item_type": ("The kind of item. Each kind is scored by itself", "text", _RESPONSES),
    "attribute": ("What the item was rated on", "text", _RESPONSES),
    "low": ("The lower end of the score's 95% interval", _SCORE_UNIT),
    "high": ("The upper end of the score's 95% interval", _SCORE_UNIT),
    "n": ("How often the item appeared", "count"),
    "sd": ("The SD of its ratings. In best-worst, of +1, 0 and -1", "that of the answers"),
    "unknown": ("The share of its trials on which the rater did not know the item", "0 to 1"),
    "mode": "Marks pilot or simulated responses",
    "items": ("The number of items", "count"),
    "trials": ("The number of trials", "count"),
    "split_half": ("Split-half reliability, with the Spearman-Brown correction", "r"),
    "file": ("The file that holds the row", "text", _RESPONSES),
    "row": ("The row's place in that file", "number"),
    "participant": ("The rater", "text", _RESPONSES),
    "reason": "Why the row did not count",
    "agreement": ("The correlation of their answers with the other raters' mean", "r"),
    "flagged": ("Whether they are marked to be left out", "true or false"),
    "verdict": "How they disagree with the others, if they do",
    **dict.fromkeys(CARRIED_COLUMNS, ("Your own column", "as in your file", "the items")),
}


@dataclass(repr=False, eq=False)
class Scores(Result):
    """A score for each item and attribute.

    Attributes
    ----------
    table : DataFrame
        One row for each item and attribute: `item`, `item_type`, `attribute`, `score`, `low` and
        `high` (a 95% interval), `n` and `sd`. The items' `lexicality`, `kind`, `type` and `ipa`
        follow, if they have those.
    wide : DataFrame
        One row an item and one column an attribute, ready for `make_lists`.
    reliability : DataFrame
        One row for each `attribute` and `item_type`, with its `items`, `trials` and `split_half`.
    exclusions : DataFrame
        The `file`, `row`, `participant` and `reason` of each row that did not count.
    raters : DataFrame or None
        Each `participant`'s `trials`, `agreement` with the others, whether they are `flagged`, and
        the `verdict`. None unless every trial names its rater.
    usage : Series or None
        How often each point of a rating scale was used. None for best-worst, and after `load`.
    mode : str
        "pilot" or "simulated" for such responses. Otherwise "real", or empty.

    Examples
    --------
    >>> import pandas as pd
    >>> ratings = pd.DataFrame({"item": ["a", "b"], "attribute": "vivid", "rating": [2, 6]})
    >>> list(optseg.score(ratings).wide)
    ['item', 'item_type', 'vivid']
    """

    kind = "scores"
    tables: ClassVar = {
        "table": "scores.csv",
        "wide": "scores_wide.csv",
        "reliability": "reliability.csv",
        "exclusions": "exclusions.csv",
        "raters": "raters.csv",
    }
    columns: ClassVar = {"*": _MEANINGS}
    plural_noun = "scores"

    table: pd.DataFrame
    reliability: pd.DataFrame
    raters: pd.DataFrame | None
    exclusions: pd.DataFrame
    usage: pd.Series | None
    mode: str
    is_rated: bool  # on a scale, and not by best-worst choices

    @cached_property
    def wide(self) -> pd.DataFrame:
        """The scores with a row for each item, and a column for each attribute."""
        keys = ["item_type", "item"]
        item_columns = self._item_columns()
        scores = self.table.pivot(index=keys, columns="attribute", values="score")
        scores = scores.rename(columns={name: f"{name}_score" for name in item_columns})
        # The items' columns are joined after the pivot, since they may have blanks.
        items = self.table[item_columns].drop_duplicates(keys).sort_values(keys, ignore_index=True)
        return items.join(scores, on=keys).rename_axis(columns=None)

    def _item_columns(self) -> list[str]:
        """Return the names of the table's columns that describe an item, such as its type."""
        return [name for name in ("item", "item_type", *CARRIED_COLUMNS) if name in self.table]

    def as_table(self) -> pd.DataFrame:
        """Return the wide table, which is what a later step takes."""
        return self.wide

    @cached_property
    def warnings(self) -> list[str]:
        """Warnings of made-up data, low reliability, unrated items and raters who disagree."""
        warnings = non_real_data_warnings(self.mode)
        unreliable = self.reliability[~(self.reliability["split_half"] >= LOW_RELIABILITY)]
        if len(unreliable):
            scales = [f"{row.attribute} ({row.item_type})" for row in unreliable.itertuples()]
            warnings.append(
                f"Split-half reliability is below {LOW_RELIABILITY}, or unknown, for "
                f"{listing(scales, 12)}."
            )
        unrated = self.table["item"][self.table["n"] == 0].unique()
        if len(unrated):
            warnings.append(
                f"Nobody rated {counted(len(unrated), 'item')} on one or more attributes, so those "
                f"scores are empty: {listing(unrated)}."
            )
        if self.raters is not None:
            warnings += _rater_warnings(self.raters, self.reader.spec.keep_flagged)
        return warnings

    @property
    def n_raters(self) -> int:
        """The number of raters whose answers count, or 0 if the responses do not name them."""
        if self.raters is None:
            return 0
        return int((~self.raters["flagged"] | self.reader.spec.keep_flagged).sum())

    def make_summary(self) -> str:
        """Return the text for the terminal: the counts of rows, the reliability and the usage."""
        counts = self.exclusions["reason"].value_counts()
        lines = [f"{count:>9,}  rows left out: {reason}" for reason, count in counts.items()]
        lines.append(f"{self.reliability['trials'].sum():>9,}  trials scored")
        if self.raters is not None:
            lines[-1] += f", from {counted(self.n_raters, 'rater')}"
        lines += ["", self.reliability.to_string(index=False, max_rows=40, na_rep="unknown"), ""]
        if self.usage is not None:
            usage = self.usage.to_frame("times used").T.rename_axis(columns="rating")
            lines += [usage.to_string(), ""]
        return "\n".join(lines)

    def make_report(self) -> str:
        """Return the HTML of report.html."""
        contents = ReportContents(
            table=self.table,
            reliability=self.reliability,
            raters=self.raters,
            usage=self.usage,
            exclusion_counts=self.exclusions["reason"].value_counts(),
            n_raters=self.n_raters,
            mode=self.mode,
            method=self.reader.spec.method,
            is_rated=self.is_rated,
            keeps_flagged=self.reader.spec.keep_flagged,
            notes=self.notes,
            warnings=self.warnings,
        )
        return report_page(contents)

    def describe_column(self, file: str, column: str) -> ColumnDescription | None:
        """Return the codebook's entry for a column of a saved file, which may hold scores."""
        if file == self.tables["wide"] and column not in self._item_columns():
            meaning = f'The item\'s score on "{column}"'
        elif column == "score":
            meaning = "The item's score on the attribute"
        else:
            return super().describe_column(file, column)
        if self.mode in NON_REAL_MODES:
            meaning += f", from {self.mode} responses"
        if self.is_rated:
            return ColumnDescription(meaning, "points of the rating scale")
        if self.reader.spec.method == "counts":
            return ColumnDescription(meaning, "(best - worst) / appearances")
        return ColumnDescription(meaning, "centred log-odds")

    def write(self, folder: Path) -> None:
        """Write the tables. Scores from pilot or simulated responses get a column that says so."""
        super().write(folder)
        if self.mode in NON_REAL_MODES:  # Such a file must not pass for a finding.
            write_table(self.table.assign(mode=self.mode), folder / self.tables["table"])

    def data_versions(self) -> dict[str, str]:
        """Return one hash of all the files of responses, for the recipe."""
        return {"responses": combined_hash(self.reader.tables)}

    @classmethod
    def from_folder(cls, folder: Path, kind: str) -> "Scores":
        """Load saved scores, and take their `mode` out of the table's column of that name."""
        result = super().from_folder(folder, kind)
        result.usage = None
        result.mode = ""
        if result.table is not None and "mode" in result.table:  # scores.csv may be missing.
            result.mode = result.table.pop("mode").iloc[0]
        return result


def _rater_warnings(raters: pd.DataFrame, keeps_flagged: bool) -> list[str]:
    """Return a warning for each set of raters who have the same verdict and the same flag."""
    fate_of_flagged = f"They are left out; {option('keep_flagged', True)} keeps them."
    if keeps_flagged:
        fate_of_flagged = "They still count."
    warnings = []
    disagreeing = raters[raters["verdict"] != ""]
    for (is_flagged, verdict), group in disagreeing.groupby(["flagged", "verdict"]):
        how_many = counted(len(group), "rater")
        names = listing(group["participant"], 30)
        if is_flagged:
            fault = (
                "seemed to reverse the scale" if verdict == REVERSED_SCALE else "agreed with no one"
            )
            warnings.append(f"{how_many} {fault}: {names}. {fate_of_flagged}")
        else:
            view = "may have reversed the scale" if verdict == REVERSED_SCALE else "think otherwise"
            warnings.append(
                f"A group of {how_many} agree with each other, but not with the rest, and {view}: "
                f"{names}. They count. If you know that they misunderstood, add "
                f"{option('leave_out')} with their ids."
            )
    return warnings
