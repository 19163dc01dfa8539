"""An analysis, and the folder that holds it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import ClassVar

import pandas as pd

from optseg.analysis.effects.estimates.design_notes import model_warnings
from optseg.analysis.effects.estimates.individual_effects import (
    IndividualEffects,
    individual_effects,
)
from optseg.analysis.effects.estimates.robustness import robustness_table
from optseg.analysis.effects.estimates.signal_detection import d_prime_table, mean_d_primes
from optseg.analysis.effects.estimates.tables import (
    apa_means_table,
    condition_means_table,
    contrasts_table,
    effects_table,
    models_table,
)
from optseg.analysis.effects.models.outcomes import Outcome
from optseg.analysis.effects.output.codebook import COLUMN_MEANINGS, describe_predictor_column
from optseg.analysis.effects.output.r_script import r_script
from optseg.analysis.effects.output.report import ReportContents, report_page
from optseg.analysis.effects.output.summary import summarise_custom_fit, summarise_outcome
from optseg.analysis.effects.paper_text.sample import Sample
from optseg.analysis.effects.paper_text.sections import (
    collect_paper_facts,
    custom_formula_sections,
    paper_sections,
)
from optseg.analysis.responses.read import combined_hash
from optseg.analysis.responses.trials import non_real_data_warnings
from optseg.core.errors import counted
from optseg.files.codebook import ColumnDescription
from optseg.files.report.apa_table import ApaTable
from optseg.files.result import Result
from optseg.stats.mixed.result import MixedFit


@dataclass(repr=False, eq=False)
class Analysis(Result):
    """The effects in a study, and all that they rest on.

    Attributes
    ----------
    effects : DataFrame
        For each `outcome` and `term`: the `estimate`, `se`, `df`, `statistic`, `p`, and a 95%
        interval from `low` to `high`. Times also have `estimate_ms`. A term with several columns
        has only a joint test.
    means : DataFrame or None
        For each condition, the model's `estimate` with its interval, and the `mean` and `sd` of
        the participants' means. None with your own formula.
    contrasts : DataFrame or None
        Each factor's pairs of levels, overall and `within` the levels of the other factors.
    robustness : DataFrame or None
        Each effect again, for each other `choice` of exclusions, scale and random effects, and
        whether that gives the `same_conclusion`.
    participant_effects : DataFrame or None
        Each participant's own `effect` for each contrast.
    reliability : DataFrame or None
        The split-half `reliability` of those effects.
    losses : DataFrame or None
        How many trials each `reason` took from each condition.
    paper : dict
        The paragraphs of a paper's Participants, Procedure, Analysis and Results.
    d_prime : DataFrame or None
        For recognition: each participant's `hit_rate`, `false_alarm_rate`, `d_prime` and
        `criterion`, in each condition.
    variances : DataFrame or None
        The random effects of the models that are reported.
    models : DataFrame or None
        Each `formula` that was fitted, and which is `reported`.
    trials : DataFrame
        Those that counted, with times in ms.
    exclusions : DataFrame
        The `file`, `row` and `reason` of every other row.

    Examples
    --------
    >>> import pandas as pd
    >>> rows = pd.DataFrame({"y": [1, 3, 4, 7, 9, 10], "x": [0, 1] * 3, "person": list("aabbcc")})
    >>> optseg.analyse(rows, formula="y ~ x + (1 | person)").effects["term"].tolist()
    ['(Intercept)', 'x']
    """

    kind = "analysis"
    tables: ClassVar = {
        name: f"{name}.csv"
        for name in """effects means contrasts robustness participant_effects reliability d_prime
        variances models trials exclusions losses""".split()
    }
    columns: ClassVar = COLUMN_MEANINGS
    plural_noun = "effects"

    trials: pd.DataFrame
    exclusions: pd.DataFrame
    outcomes: list[Outcome] = field(default_factory=list)
    custom_fit: MixedFit | None = None  # the user's own model, in place of outcomes
    losses: pd.DataFrame | None = None
    sample: Sample | None = None
    data_warnings: list[str] = field(default_factory=list)  # all but those about a fitted model
    mode: str = ""  # pilot or simulated, for such responses

    @property
    def modelled_outcomes(self) -> list[Outcome]:
        """The outcomes for which a model could be fitted."""
        return [outcome for outcome in self.outcomes if outcome.selection]

    @property
    def fits(self) -> dict[str, MixedFit]:
        """The reported models, by their outcome's label, or the user's own by its response."""
        if self.custom_fit is not None:
            return {self.custom_fit.model.response_name: self.custom_fit}
        return {outcome.label: outcome.fit for outcome in self.modelled_outcomes}

    @cached_property
    def effects(self) -> pd.DataFrame:
        """The test of each term, for each outcome."""
        if self.custom_fit is None:
            return self._table_of_all_outcomes(effects_table)
        rows = self.custom_fit.effects.assign(df_terms=1).to_dict("records")
        rows += self.custom_fit.joint_tests.to_dict("records")
        return self._stack([pd.DataFrame(rows)], outcomes=[])

    @cached_property
    def means(self) -> pd.DataFrame | None:
        """The model's mean and the participants' plain mean in each condition."""
        return self._table_of_all_outcomes(condition_means_table)

    @cached_property
    def contrasts(self) -> pd.DataFrame | None:
        """The test of each pair of a factor's levels."""
        return self._table_of_all_outcomes(contrasts_table)

    @cached_property
    def robustness(self) -> pd.DataFrame | None:
        """Each test again, under other choices of exclusions, scale and random effects."""
        return self._table_of_all_outcomes(robustness_table) if self.modelled_outcomes else None

    @cached_property
    def _individual_effects(self) -> IndividualEffects | None:
        """The participants' effects and their reliabilities, if any factor varies within people."""
        by_outcome = [individual_effects(outcome) for outcome in self.outcomes]
        if not any(len(tables.effects) for tables in by_outcome):
            return None
        return IndividualEffects(
            effects=self._stack([tables.effects for tables in by_outcome], self.outcomes),
            reliability=self._stack([tables.reliability for tables in by_outcome], self.outcomes),
        )

    @cached_property
    def participant_effects(self) -> pd.DataFrame | None:
        """Each participant's own effect for each contrast, if any factor varies within people."""
        return None if self._individual_effects is None else self._individual_effects.effects

    @cached_property
    def reliability(self) -> pd.DataFrame | None:
        """The split-half reliability of the participants' own effects, if they have any."""
        return None if self._individual_effects is None else self._individual_effects.reliability

    @cached_property
    def d_prime(self) -> pd.DataFrame | None:
        """Each participant's d′ and criterion in each condition, for a recognition test."""
        return d_prime_table(self.trials, self.outcomes[0].predictors) if self.outcomes else None

    @property
    def _mean_d_primes(self) -> pd.DataFrame | None:
        """The mean d′ over participants in each condition, for a recognition test."""
        return None if self.d_prime is None else mean_d_primes(self.d_prime)

    @cached_property
    def variances(self) -> pd.DataFrame | None:
        """The variances and correlations of the reported models' random effects."""
        tables = [fit.variances for fit in self.fits.values()]
        return self._stack(tables, self.modelled_outcomes) if tables else None

    @cached_property
    def models(self) -> pd.DataFrame | None:
        """A row for each model that was fitted, whether or not it is reported."""
        if self.custom_fit is not None:
            return self._stack([models_table([self.custom_fit], self.custom_fit)], outcomes=[])
        tables = [
            models_table([attempt.fit for attempt in outcome.selection.attempts], outcome.fit)
            for outcome in self.outcomes
            if outcome.selection
        ]
        return self._stack(tables, self.modelled_outcomes) if tables else None

    @cached_property
    def paper(self) -> dict[str, list[str]]:
        """The paragraphs for a paper, by the title of their section. Empty without any model."""
        if self.custom_fit is not None:
            return custom_formula_sections(self.custom_fit, self.effects)
        if self.sample is None or not self.modelled_outcomes:
            return {}
        facts = collect_paper_facts(self.sample, self.outcomes, self.trials, self._mean_d_primes)
        return paper_sections(facts)

    @cached_property
    def warnings(self) -> list[str]:
        """All the warnings about the data and the models, each once."""
        warnings = non_real_data_warnings(self.mode) + self.data_warnings
        if self.custom_fit is not None:
            warnings += self.custom_fit.warnings
        for outcome in self.modelled_outcomes:
            warnings += model_warnings(outcome)
        return list(dict.fromkeys(warnings))

    def make_summary(self) -> str:
        """Return the text for the terminal: the counts of rows, then each model and its tests."""
        counts = self.exclusions["reason"].value_counts()
        lines = [f"{count:>9,}  rows left out: {reason}" for reason, count in counts.items()]
        lines.append(f"{len(self.trials):>9,}  trials analysed")
        if self.outcomes:
            lines[-1] += f", from {counted(self.trials['participant'].nunique(), 'participant')}"
        blocks = ["\n".join(lines)]
        if self.custom_fit is not None:
            blocks.append(summarise_custom_fit(self.custom_fit, self.effects))
        blocks += [summarise_outcome(outcome) for outcome in self.modelled_outcomes]
        if not self.fits and self.means is not None:
            means = self.means.dropna(axis=1, how="all").round(3)
            blocks.append(means.to_string(index=False, na_rep=""))
        d_primes = self._mean_d_primes
        if d_primes is not None:
            table = d_primes.to_string(index=False, na_rep="")
            blocks.append(f"Recognition, as means of the participants:\n{table}")
        return "\n\n".join(blocks)

    def make_report(self) -> str:
        """Return the HTML of report.html."""
        contents = ReportContents(
            outcomes=self.outcomes,
            custom_fit=self.custom_fit,
            effects=self.effects,
            reliability=self.reliability,
            mean_d_primes=self._mean_d_primes,
            losses=self.losses,
            exclusion_counts=self.exclusions["reason"].value_counts(),
            n_trials=len(self.trials),
            paper=self.paper,
            is_procedure_known=self.sample is not None and bool(self.sample.procedure),
            mode=self.mode,
            notes=self.notes,
            warnings=self.warnings,
        )
        return report_page(contents)

    def apa_table(self) -> ApaTable | None:
        """Return a paper's table of means and SDs by condition, or None with a custom formula."""
        return apa_means_table(self.outcomes) if self.outcomes else None

    def describe_column(self, file: str, column: str) -> ColumnDescription | None:
        """Return the codebook's entry for a column of a saved file, which may be a predictor's."""
        is_formula_column = self.custom_fit is not None and column in self.trials.columns[2:]
        if is_formula_column and file == "trials.csv":
            return ColumnDescription(
                f'Your own column "{column}"', "as in your file", "the responses"
            )
        if column != "attribute" and any(column in outcome.part for outcome in self.outcomes):
            return ColumnDescription(
                "The part of the trial, such as a word's place", "text", "the responses"
            )
        if self.outcomes:
            entry = describe_predictor_column(self.outcomes[0].predictors, file, column)
            if entry:
                return entry
        return super().describe_column(file, column)

    def write(self, folder: Path) -> None:
        """Write the tables, and analysis.R if there is any model."""
        super().write(folder)
        if self.fits:
            (folder / "analysis.R").write_bytes(r_script(self.outcomes, self.custom_fit).encode())

    def data_versions(self) -> dict[str, str]:
        """Return one hash of all the tables that were read, for the recipe."""
        return {"responses": combined_hash(self.reader.tables)}

    def _table_of_all_outcomes(
        self, make_table: Callable[[Outcome], pd.DataFrame]
    ) -> pd.DataFrame | None:
        """Return `make_table` of every outcome as one table, or None for the user's own formula."""
        if not self.outcomes:
            return None
        tables = [outcome.cached_table(make_table) for outcome in self.outcomes]
        return self._stack(tables, self.outcomes)

    def _stack(self, tables: list[pd.DataFrame], outcomes: list[Outcome]) -> pd.DataFrame:
        """Stack a table for each of the `outcomes` into one, with numbers rounded to seven digits.

        The first columns name each row's outcome and part. Without `outcomes`, the one table is
        that of the user's own model. Pilot or simulated responses get a last column that says so.
        """
        if outcomes:
            labels_by_table = [{"outcome": outcome.name, **outcome.part} for outcome in outcomes]
        else:
            labels_by_table = [{"outcome": response} for response in self.fits]
        part_columns = [column for outcome in self.outcomes for column in outcome.part]
        blank_labels = dict.fromkeys(["outcome", *part_columns], "")
        rows = [
            blank_labels | labels | row
            for labels, table in zip(labels_by_table, tables, strict=True)
            for row in table.to_dict("records")
        ]
        stacked = pd.DataFrame(rows, columns=[*blank_labels, *tables[0]])
        for column in stacked.select_dtypes(float):
            stacked[column] = stacked[column].map(lambda number: float(f"{number:.7g}"))
        return stacked.assign(mode=self.mode) if self.mode else stacked
