"""A power analysis, its conclusions, and the folder that holds them."""

import math
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import ClassVar

import pandas as pd

from optseg.analysis.power.answers import collect_answers, conclusion_text
from optseg.analysis.power.preregistration import PowerFacts, Scenario
from optseg.analysis.power.report import advice_on_reaction_times, report_page
from optseg.analysis.power.simulation.curves import SampleSize
from optseg.analysis.power.simulation.runs import Simulation
from optseg.analysis.power.simulation.variance_shares import Shares
from optseg.analysis.power.spec import PowerSpec
from optseg.core.errors import OptsegError, listing
from optseg.core.option_names import option
from optseg.files.result import Result

# With fewer degrees of freedom for items, the mixed test's false-positive rate strays from alpha.
MIN_ITEM_DF = 10
MAX_SAMPLE_SIZES_SHOWN = 6


def _rows_of_user_lists(table: pd.DataFrame) -> pd.DataFrame:
    """Return the rows of power.csv for its first kind of lists, which is the user's if any is."""
    return table[table["lists"] == table["lists"].iloc[0]]


def headline_analysis(table: pd.DataFrame) -> str | None:
    """Return the name of the mixed analysis to plan with, or None if none holds its alpha.

    An analysis qualifies if it holds its alpha on the user's lists at half or more of the sample
    sizes, with some number of items. The one with covariates is preferred.
    """
    user_rows = _rows_of_user_lists(table)
    for analysis in ("mixed+covariates", "mixed"):
        rows = user_rows[user_rows["analysis"] == analysis]
        if (rows.groupby("items")["holds_alpha"].mean() >= 0.5).any():
            return analysis
    return None


@dataclass(repr=False, eq=False)
class Power(Result):
    """A power analysis.

    Attributes
    ----------
    table : DataFrame
        A row for each number of `participants` and `items`, kind of `lists` and `analysis`: `power`
        and `false_positive_rate`, their 95% intervals (`power_low`, `power_high`,
        `false_positive_low`, `false_positive_high`), `holds_alpha`, `runs` and any `shares`.
    sample_size : DataFrame or None
        With a target: for each number of `items`, the fewest `participants` and their `power`.
    headline : DataFrame
        The rows to plan with: those for your own lists, with the analysis that holds its alpha.
    analysis : str or None
        That analysis. None if no mixed analysis holds its alpha.
    conclusions : list of str
        A sentence for each number of items. A loaded result only prints them.
    for_reaction_times : Power or None
        The same question, with variance shares like those of real reaction times. None for a
        loaded result.

    Examples
    --------
    >>> power = optseg.simulate_power(design="crossed", d=0.5, participants=20, n_items=16)
    >>> optseg.load(power.save("power")).headline["analysis"].tolist()
    ['mixed']
    """

    kind = "power"
    tables: ClassVar = {"table": "power.csv", "sample_size": "sample_size.csv"}
    columns: ClassVar = {
        "sample_size.csv": {
            "items": ("The number of items", "count"),
            "participants": ("The fewest who reach the target. Empty if no number does", "count"),
            "power": ("The power there, or else the most that was reached", "0 to 1"),
        },
        "power.csv": {
            "participants": ("The number of participants", "count"),
            "items": ("The number of items", "count"),
            "lists": "Whether the items are your own lists, or are drawn at random",
            "analysis": "The test that each simulated study was given",
            "power": ("The share of simulated studies that found the effect", "0 to 1"),
            "false_positive_rate": ("The same share when there is no effect", "0 to 1"),
            "*_low": ("The lower end of Wilson's 95% interval for {}", "0 to 1"),
            "*_high": ("The upper end of Wilson's 95% interval for {}", "0 to 1"),
            "holds_alpha": ("False if false positives clearly exceed alpha", "true or false"),
            "runs": ("The number of simulated studies", "count"),
            "shares": "The assumed shares of the variance, which the report lists",
        },
    }
    plural_noun = "figures"

    table: pd.DataFrame
    simulation: Simulation
    analysis: str | None
    covariates: tuple[str, ...]
    samples: list[SampleSize]  # with a target, one for each number of items
    shares: Shares | None = None  # what a standardised effect rests on
    for_reaction_times: "Power | None" = None

    @classmethod
    def from_folder(cls, folder: Path, kind: str) -> "Power":
        """Load a saved power analysis, and work out its headline analysis from its table."""
        power = super().from_folder(folder, kind)
        if power.table is not None:
            power.analysis = headline_analysis(power.table)
        return power

    @property
    def spec(self) -> PowerSpec:
        """Return the options as the user gave them."""
        return self.reader.spec

    @cached_property
    def sample_size(self) -> pd.DataFrame | None:
        """Return the fewest participants for each number of items, or None without a target."""
        if self.spec.target is None:
            return None
        rows = [(s.items, s.participants, round(s.power, 5)) for s in self.samples]
        table = pd.DataFrame(rows, columns=["items", "participants", "power"])
        return table.astype({"participants": "Int64"})

    @property
    def headline(self) -> pd.DataFrame:
        """Return the rows for the user's lists under the analysis to plan with."""
        rows = _rows_of_user_lists(self.table)
        return rows[rows["analysis"] == self.analysis]

    @property
    def conclusions(self) -> list[str]:
        """Return a sentence for each number of items, on the target or else the largest sample."""
        if self.loaded_from is not None:
            raise OptsegError("A loaded power analysis only prints its conclusions. Print it.")
        return [conclusion_text(answer) for answer in self._scenario.answers]

    @property
    def _scenario(self) -> Scenario:
        """Return the assumed shares, with the answer for each number of items."""
        answers = collect_answers(
            self.headline, self.samples, self.spec.target, self.simulation, self.shares
        )
        return Scenario(self.shares, answers)

    @property
    def facts(self) -> PowerFacts:
        """Return the record from which the report and its paragraph are written."""
        repeated = self.for_reaction_times
        return PowerFacts(
            spec=self.spec,
            simulation=self.simulation,
            analysis=self.analysis,
            covariates=self.covariates,
            main=self._scenario,
            for_reaction_times=None if repeated is None else repeated._scenario,
        )

    @cached_property
    def warnings(self) -> list[str]:
        """Return warnings about analyses that exceed their alpha, and about too few items."""
        warnings = []
        user_rows = _rows_of_user_lists(self.table)
        for analysis, rows in user_rows.groupby("analysis", sort=False):
            if not rows["holds_alpha"].all():
                warnings.append(
                    f'The analysis "{analysis}" finds an effect that is not there in up to '
                    f"{rows['false_positive_rate'].max():.0%} of studies, against an alpha of "
                    f"{self.simulation.alpha:g}. Where it does, its power means nothing."
                )
        if self.analysis is None:
            warnings.append(
                "No mixed analysis holds its alpha here, so no sample size is given. Match the "
                f"lists on every feature in {option('slopes')}, or use more items."
            )
        min_items = self.simulation.design.n_sets + MIN_ITEM_DF
        if small_counts := [count for count in user_rows["items"].unique() if count < min_items]:
            warnings.append(
                f"{listing(small_counts)} items are too few for a mixed model to be sure of "
                "holding its alpha, because the items' variance is poorly known."
            )
        return warnings

    def make_summary(self) -> str:
        """Return the text for the terminal: a table of some sample sizes, and the conclusions."""
        legend = (
            f"Power (false-positive rate); ! exceeds alpha. {self.simulation.runs:,} runs, "
            f"seed {self.simulation.seed}."
        )
        answer = self.conclusions
        if self.shares is not None:
            answer.insert(0, self.shares.assumption_sentence)
        paragraphs = [[self._summary_table(), legend], answer]
        repeated = self.for_reaction_times
        if repeated is not None and repeated.shares is not None:
            introduction = (
                "Shares like those of real reaction times give the following answer. They are "
                f"{repeated.shares.origin}: {repeated.shares}."
            )
            paragraphs.append([introduction, *repeated.conclusions, advice_on_reaction_times()])
        return "\n\n".join("\n".join(lines) for lines in paragraphs if lines)

    def _summary_table(self) -> str:
        """Write power and false positives as a text table, with a column for each analysis.

        It has evenly spaced sample sizes, the largest, and those that reach the target.
        """
        sizes = self.table["participants"].drop_duplicates().sort_values()
        stride = max(1, math.ceil((len(sizes) - 1) / (MAX_SAMPLE_SIZES_SHOWN - 1)))
        shown_sizes = {*sizes[::stride], sizes.max()}
        shown_sizes |= {sample.participants for sample in self.samples}
        rows = self.table[self.table["participants"].isin(shown_sizes)]
        cells = (
            rows["power"].map("{:.2f}".format)
            + rows["false_positive_rate"].map(" ({:.3f})".format)
            + rows["holds_alpha"].map({True: " ", False: "!"})
        )
        keys = ["lists", "items", "participants"]
        wide = rows.assign(cell=cells).pivot(index=keys, columns="analysis", values="cell")
        wide = wide[rows["analysis"].unique()].rename_axis(index=["lists", "items", "people"])
        return wide.reset_index().to_string(index=False)

    def make_report(self) -> str:
        """Return the HTML of report.html."""
        return report_page(self.facts, self.table, self.notes, self.warnings)
