"""What a power analysis found for each number of items, and the sentence that says so."""

import math
from dataclasses import dataclass

import pandas as pd

from optseg.analysis.power.simulation.curves import SampleSize
from optseg.analysis.power.simulation.model import TERM_LABELS, limiting_terms
from optseg.analysis.power.simulation.runs import Simulation
from optseg.analysis.power.simulation.variance_shares import Shares
from optseg.core.errors import listing

_TERM_MEANINGS = {
    "noise": "how much responses vary from trial to trial",
    "item": "how much items differ",
    "participant": "how much participants differ",
    "item_slope": "how much the effect differs between items",
    "participant_slope": "how much the effect differs between participants",
}


@dataclass(frozen=True)
class Shortfall:
    """Why a target power is out of reach, and how near a study can come."""

    best_power: float
    max_tried: int | None  # the sample that has `best_power`; None if power levels off there
    cause: str  # a sentence that names the assumptions to blame; "" if none stands out
    needs_more_items: bool


@dataclass(frozen=True)
class Answer:
    """The figures to report for one number of items.

    They are those of the smallest sample that reaches the target, or else of the largest sample.
    """

    n_items: int
    n_participants: int
    analysis: str
    power: float
    power_low: float
    power_high: float
    false_positive_rate: float
    holds_alpha: bool
    target: float | None  # None if no sample size was searched for
    shortfall: Shortfall | None  # None unless the target is out of reach


def collect_answers(
    headline: pd.DataFrame,
    samples: list[SampleSize],
    target: float | None,
    simulation: Simulation,
    shares: Shares | None,
) -> list[Answer]:
    """Return an answer for each number of items in `headline`, the rows of the main analysis."""
    sample_of_items = {sample.items: sample for sample in samples}
    answers = []
    for n_items, rows in headline.groupby("items"):
        sample = sample_of_items.get(n_items)
        n_participants = rows["participants"].max()
        shortfall = None
        if sample is not None and sample.participants is not None:
            n_participants = sample.participants
        elif sample is not None:
            shortfall = _explain_shortfall(sample, simulation, shares)
        row = rows[rows["participants"] == n_participants].iloc[0]
        answer = Answer(
            n_items=row["items"],
            n_participants=row["participants"],
            analysis=row["analysis"],
            power=row["power"],
            power_low=row["power_low"],
            power_high=row["power_high"],
            false_positive_rate=row["false_positive_rate"],
            holds_alpha=row["holds_alpha"],
            target=None if sample is None else target,
            shortfall=shortfall,
        )
        answers.append(answer)
    return answers


def _explain_shortfall(
    sample: SampleSize, simulation: Simulation, shares: Shares | None
) -> Shortfall:
    """Name the assumptions that put the target out of reach, after a search that failed."""
    model = simulation.model
    if model.coefficient == 0:
        return Shortfall(sample.power, sample.max_tried, "The effect is 0.", needs_more_items=False)
    terms = limiting_terms(model, simulation.design, sample.items, sample.max_tried or math.inf)
    assumptions = []
    for term in terms:
        if shares is None:
            size = f"SD of {model.sd(term):.3g}"
        else:
            size = f"share of {shares.percentages[term]}"
        assumptions.append(f"the assumed {size} for {TERM_LABELS[term]} ({_TERM_MEANINGS[term]})")
    cause = f"This is because of {listing(assumptions)}." if terms else ""
    needs_more_items = not terms or not all(term.startswith("participant") for term in terms)
    return Shortfall(sample.power, sample.max_tried, cause, needs_more_items)


def conclusion_text(answer: Answer) -> str:
    """Write an answer for the terminal and the top of the report, with advice if it falls short."""
    opening = f"With {answer.n_items:,} items,"
    rate = f"{answer.false_positive_rate:.3f}"
    if not answer.holds_alpha:
        return f"{opening} false positives are {rate}, so no power is claimed."
    people = f"{answer.n_participants:,} participants"
    figures = (
        f"a power of {answer.power:.2f} (95% interval {answer.power_low:.2f} to "
        f"{answer.power_high:.2f}; false positives {rate}; analysis {answer.analysis})"
    )
    if answer.target is None:
        return f"{opening} {people} give {figures}."
    shortfall = answer.shortfall
    if shortfall is None:
        return (
            f"{opening} the smallest sample that reaches {answer.target:g} is {people}, with "
            f"{figures}."
        )
    explanation = f" {shortfall.cause}" if shortfall.cause else ""
    if shortfall.needs_more_items:
        explanation += " Use more items."
    if shortfall.max_tried is not None:
        return (
            f"{opening} even {shortfall.max_tried:,} participants give only "
            f"{shortfall.best_power:.2f}.{explanation}"
        )
    return (
        f"{opening} no number of participants reaches a power of {answer.target:g}: it levels off "
        f"at {shortfall.best_power:.2f}.{explanation} {people} give {figures}."
    )
