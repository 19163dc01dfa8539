"""An analysis, and the folder that holds it."""

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import ClassVar

import pandas as pd

from optseg.analysis.effects import meanings, tables, words
from optseg.analysis.effects.detection import d_primes, summary_of
from optseg.analysis.effects.outcomes import Outcome
from optseg.analysis.effects.script import script_of
from optseg.analysis.responses.sources import one_hash
from optseg.analysis.responses.trials import made_up_warnings
from optseg.core.errors import counted
from optseg.files.codebook import Column
from optseg.files.report.journal import JournalTable
from optseg.files.result import Result
from optseg.stats.mixed.fit import MixedFit
from optseg.stats.mixed.matrices import INTERCEPT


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
    d_prime : DataFrame or None
        For recognition: each participant's `hit_rate`, `false_alarm_rate`, `d_prime` and
        `criterion`, in each condition.
    variances : DataFrame or None
        The random effects of the models that are reported.
    models : DataFrame or None
        Each `formula` that was fitted, and why any was given up.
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
        for name in "effects means contrasts d_prime variances models trials exclusions".split()
    }
    columns: ClassVar = meanings.COLUMNS
    plural = "effects"

    trials: pd.DataFrame
    exclusions: pd.DataFrame
    outcomes: list[Outcome] = field(default_factory=list)
    given: MixedFit | None = None  # the user's own model, in place of outcomes
    rules: list[str] = field(default_factory=list)  # what was left out, in words
    doubts: list[str] = field(default_factory=list)  # the warnings from before the fits
    mode: str = ""  # pilot or simulated, for such responses
    procedure: str = ""  # of a timed study, for a paper

    @property
    def fits(self) -> dict[str, MixedFit]:
        if self.given is not None:
            return {self.given.model.response_name: self.given}
        return {outcome.label: outcome.fit for outcome in self.outcomes if outcome.attempts}

    def _stacked(self, parts: list[pd.DataFrame]) -> pd.DataFrame:
        """One table for all outcomes, to seven digits."""
        about = [{"outcome": own.name, "attribute": own.attribute} for own in self.outcomes]
        about = about or [{"outcome": name} for name in self.fits]
        first = ["outcome"] + ["attribute"] * any(own.attribute for own in self.outcomes)
        records = [
            {name: names[name] for name in first} | row
            for names, part in zip(about, parts, strict=True)
            for row in part.to_dict("records")
        ]
        table = pd.DataFrame(records, columns=[*first, *parts[0]])
        for name in table.select_dtypes(float):
            table[name] = table[name].map(lambda number: float(f"{number:.7g}"))
        return table.assign(mode=self.mode) if self.mode else table

    @cached_property
    def effects(self) -> pd.DataFrame:
        if (fit := self.given) is None:
            return self._stacked(list(map(tables.effects_of, self.outcomes)))
        rows = fit.effects.assign(df_terms=1).to_dict("records") + fit.joint_tests.to_dict(
            "records"
        )
        return self._stacked([pd.DataFrame(rows)])

    @cached_property
    def means(self) -> pd.DataFrame | None:
        return self._stacked(list(map(tables.means_of, self.outcomes))) if self.outcomes else None

    @cached_property
    def contrasts(self) -> pd.DataFrame | None:
        parts = list(map(tables.contrasts_of, self.outcomes))
        return self._stacked(parts) if parts else None

    @cached_property
    def d_prime(self) -> pd.DataFrame | None:
        return d_primes(self.trials, self.outcomes[0].predictors) if self.outcomes else None

    @cached_property
    def variances(self) -> pd.DataFrame | None:
        return self._stacked([fit.variances for fit in self.fits.values()]) if self.fits else None

    @cached_property
    def models(self) -> pd.DataFrame | None:
        if not self.fits:
            return None
        tried = [[attempt.fit for attempt in own.attempts] for own in self.outcomes]
        return self._stacked(list(map(tables.models_of, tried or [list(self.fits.values())])))

    @cached_property
    def warnings(self) -> list[str]:
        found = made_up_warnings(self.mode)
        found += self.doubts + (self.given.warnings if self.given else [])
        for outcome in self.outcomes if self.fits else ():
            found += words.doubts_about(outcome)
        return list(dict.fromkeys(found))

    def summary(self) -> str:
        counts = self.exclusions["reason"].value_counts()
        lines = [f"{count:>9,}  rows left out: {reason}" for reason, count in counts.items()]
        lines.append(f"{len(self.trials):>9,}  trials analysed")
        if self.outcomes:
            lines[-1] += f", from {counted(self.trials['participant'].nunique(), 'participant')}"
        for label, (fit, rows) in self.by_outcome().items():
            table = words.effects_shown(rows[rows["term"] != INTERCEPT] if len(rows) > 1 else rows)
            lines += ["", f"{label}: {fit.formula}", table.to_string(index=False)]
            if (pairs := self.pairs(label)) is not None:
                lines.append(words.effects_shown(pairs).to_string(index=False))
        if not self.fits and self.means is not None:
            lines += [
                "",
                self.means.dropna(axis=1, how="all").round(3).to_string(index=False, na_rep=""),
            ]
        if self.d_prime is not None:
            lines += [
                "",
                "Recognition, as means of the participants:",
                summary_of(self.d_prime).to_string(index=False, na_rep=""),
            ]
        return "\n".join(lines)

    def pairs(self, label: str) -> pd.DataFrame | None:
        """An outcome's overall contrasts, for factors whose joint test gives no sizes."""
        outcome = next((own for own in self.outcomes if own.label == label), None)
        return outcome and tables.pairs_of(outcome)

    def by_outcome(self) -> dict[str, tuple[MixedFit, pd.DataFrame]]:
        """Each one's fit, and its rows of `effects`."""
        keys = [name for name in ("outcome", "attribute") if name in self.effects]
        parts = (rows for _, rows in self.effects.groupby(keys, sort=False))
        return {
            name: (fit, rows) for (name, fit), rows in zip(self.fits.items(), parts, strict=True)
        }

    def report(self) -> str:
        from optseg.analysis.effects.report import report_page

        return report_page(self)

    def journal_table(self) -> JournalTable | None:
        return tables.journal_table(self.outcomes) if self.outcomes else None

    def describe(self, file: str, column: str) -> Column | None:
        if self.given is not None and file == "trials.csv" and column in self.trials.columns[2:]:
            return Column(f'Your own column "{column}"', "as in your file", "the responses")
        predictors = self.outcomes[0].predictors if self.outcomes else None
        own = predictors and meanings.of_predictors(predictors, file, column)
        return own or super().describe(file, column)

    def write(self, folder: Path) -> None:
        super().write(folder)
        if self.fits:
            (folder / "analysis.R").write_bytes(script_of(self.outcomes, self.given).encode())

    def data(self) -> dict[str, str]:
        return {"responses": one_hash(self.reader.tables)}
