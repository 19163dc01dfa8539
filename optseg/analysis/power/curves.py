"""Power over a grid of sample sizes, and the smallest sample that reaches a target."""

import math
from dataclasses import dataclass, replace

import pandas as pd
from joblib import delayed
from scipy.special import bdtrc, ndtri

from optseg.analysis.parallel import results_of
from optseg.analysis.power.runs import Simulation, Stimuli
from optseg.core.progress import progress_bar

MOST_PARTICIPANTS, MOST_FOR_ACCURACY = 10_000, 1_000


def wilson(count: int, runs: int) -> tuple[float, float]:
    """The 95% interval of a proportion. scipy.stats has it, but takes half a second to import."""
    z = float(ndtri(0.975))
    centre, half = count + z**2 / 2, z * math.sqrt(count * (runs - count) / runs + z**2 / 4)
    return max(0.0, (centre - half) / (runs + z**2)), min(1.0, (centre + half) / (runs + z**2))


def _rows(simulation: Simulation, stimuli: Stimuli, participants: int) -> list[dict[str, object]]:
    rows = []
    for analysis, counts in simulation.rejections(stimuli, participants).items():
        row: dict[str, object] = {"participants": participants, "items": stimuli.n_items}
        row |= {"lists": stimuli.name, "analysis": analysis}
        row |= {"power": counts[1] / simulation.runs}
        row |= {"false_positive_rate": counts[0] / simulation.runs}
        for name, count in (("power", counts[1]), ("false_positive", counts[0])):
            row[f"{name}_low"], row[f"{name}_high"] = wilson(int(count), simulation.runs)
        # Above alpha by more than a fifth, and by more than chance would often put it.
        excess = bdtrc(int(counts[0]) - 1, simulation.runs, 1.2 * simulation.alpha)
        rows.append(row | {"holds_alpha": bool(excess > 0.005), "runs": simulation.runs})
    return rows


def grid(simulation: Simulation, stimuli: list[Stimuli], participants: list[int]) -> pd.DataFrame:
    """Runs on threads, or on whichever backend `joblib.parallel_config` names."""
    tasks = [delayed(_rows)(simulation, each, n) for each in stimuli for n in participants]
    with progress_bar("Simulating") as progress:
        parts = results_of(tasks, len(tasks), progress, prefer="threads")
    return pd.DataFrame([row for part in parts for row in part]).round(5)


@dataclass(frozen=True)
class Sample:
    """The answer to a target, for one number of items."""

    items: int
    participants: int | None  # None if the target is out of reach
    power: float  # there; else the most that any number of participants gives, or the most tried
    tried: int | None = None  # the largest sample tried, if it fell short although more might do


def smallest_sample(
    simulation: Simulation, stimuli: Stimuli, analysis: str, target: float
) -> Sample:
    """Bisection, in steps of one participant for each group."""
    step, model = math.lcm(simulation.design.n_groups, simulation.design.step), simulation.model

    def power(groups_of: int, at: Simulation = simulation) -> float:
        return at.rejections(stimuli, groups_of * step)[analysis][1] / at.runs

    # Endless participants would average away everything but the items' own effects.
    item_sds = {term: model.sd(term) for term in ("item", "item_slope")}
    endless = replace(simulation, model=replace(model, sds=item_sds, baseline=None))
    if (ceiling := power(2, endless)) < target:
        return Sample(stimuli.n_items, None, ceiling)
    most = (MOST_PARTICIPANTS if model.baseline is None else MOST_FOR_ACCURACY) // step
    low, high = 2, 3
    with progress_bar("Finding the smallest sample") as progress:
        while (reached := power(high)) < target:
            if high == most:
                return Sample(stimuli.n_items, None, reached, most * step)
            low, high = high, min(most, 2 * high)
            progress(0.5 * high / most)
        width = high - low
        while high - low > 1:
            if (found := power(middle := (low + high) // 2)) < target:
                low = middle
            else:
                high, reached = middle, found
            progress(1 - 0.5 * (high - low).bit_length() / width.bit_length())
    return Sample(stimuli.n_items, high * step, reached)
