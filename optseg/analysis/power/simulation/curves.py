"""Power over a grid of sample sizes, and the smallest sample that reaches a target."""

import math
from dataclasses import dataclass, replace

import pandas as pd
from joblib import delayed
from scipy.special import bdtrc, ndtri

from optseg.analysis.parallel import run_in_parallel
from optseg.analysis.power.simulation.runs import Simulation, Stimuli
from optseg.core.progress import progress_bar

MAX_PARTICIPANTS = 10_000
MAX_PARTICIPANTS_FOR_ACCURACY = 1_000


def wilson_interval(count: int, n_runs: int) -> tuple[float, float]:
    """Return Wilson's 95% interval of the proportion `count / n_runs`.

    scipy.stats has it, but takes half a second to import.
    """
    z = float(ndtri(0.975))
    centre = count + z**2 / 2
    half_width = z * math.sqrt(count * (n_runs - count) / n_runs + z**2 / 4)
    denominator = n_runs + z**2
    low = max(0.0, (centre - half_width) / denominator)
    high = min(1.0, (centre + half_width) / denominator)
    return low, high


def _holds_alpha(n_false_positives: int, simulation: Simulation) -> bool:
    """Return False if false positives exceed alpha by over a fifth, and by more than chance."""
    chance_of_so_many = bdtrc(n_false_positives - 1, simulation.runs, 1.2 * simulation.alpha)
    return bool(chance_of_so_many > 0.005)


def _simulate_size(
    simulation: Simulation, stimuli: Stimuli, n_participants: int
) -> list[dict[str, object]]:
    """Simulate one size of study, and return a row of power.csv for each analysis."""
    rows: list[dict[str, object]] = []
    for analysis, counts in simulation.count_rejections(stimuli, n_participants).items():
        n_false_positives, n_hits = counts.tolist()
        power_low, power_high = wilson_interval(n_hits, simulation.runs)
        false_low, false_high = wilson_interval(n_false_positives, simulation.runs)
        rows.append(
            {
                "participants": n_participants,
                "items": stimuli.n_items,
                "lists": stimuli.name,
                "analysis": analysis,
                "power": n_hits / simulation.runs,
                "false_positive_rate": n_false_positives / simulation.runs,
                "power_low": power_low,
                "power_high": power_high,
                "false_positive_low": false_low,
                "false_positive_high": false_high,
                "holds_alpha": _holds_alpha(n_false_positives, simulation),
                "runs": simulation.runs,
            }
        )
    return rows


def simulate_grid(
    simulation: Simulation, all_stimuli: list[Stimuli], sample_sizes: list[int]
) -> pd.DataFrame:
    """Simulate each of the stimuli with each number of participants, and return power.csv's rows.

    The work runs on threads, or on whichever backend `joblib.parallel_config` names.
    """
    tasks = [
        delayed(_simulate_size)(simulation, stimuli, n_participants)
        for stimuli in all_stimuli
        for n_participants in sample_sizes
    ]
    with progress_bar("Simulating") as progress:
        rows_of_tasks = run_in_parallel(tasks, len(tasks), progress, prefer="threads")
    return pd.DataFrame([row for rows in rows_of_tasks for row in rows]).round(5)


@dataclass(frozen=True)
class SampleSize:
    """The outcome of a search for the fewest participants that reach a target power."""

    items: int
    participants: int | None  # None if the target is out of reach
    # The power of that sample. If the target is out of reach, this is the power of `max_tried`, or
    # else the most that any number of participants gives.
    power: float
    max_tried: int | None = None  # the largest sample tried, if it fell short but more might do


def find_smallest_sample(
    simulation: Simulation, stimuli: Stimuli, analysis: str, target: float
) -> SampleSize:
    """Search by bisection for the fewest participants whose power reaches `target`.

    The search goes in steps that keep the groups, and the user's counterbalancing, balanced.
    """
    step = math.lcm(simulation.design.n_groups, simulation.design.round_size)

    def simulate_power(n_steps: int, scenario: Simulation = simulation) -> float:
        """Return the analysis's power with `n_steps * step` participants."""
        _, n_hits = scenario.count_rejections(stimuli, n_steps * step)[analysis]
        return n_hits / scenario.runs

    # Endless participants would average away everything but the items' effects.
    model = simulation.model
    item_sds = {term: model.sd(term) for term in ("item", "item_slope")}
    items_only = replace(simulation, model=replace(model, sds=item_sds, baseline=None))
    ceiling = simulate_power(2, items_only)
    if ceiling < target:
        return SampleSize(stimuli.n_items, None, ceiling)

    max_participants = MAX_PARTICIPANTS if model.baseline is None else MAX_PARTICIPANTS_FOR_ACCURACY
    max_steps = max_participants // step
    low, high = 2, 3
    with progress_bar("Finding the smallest sample") as progress:
        power_at_high = simulate_power(high)
        while power_at_high < target:
            if high == max_steps:
                return SampleSize(stimuli.n_items, None, power_at_high, max_steps * step)
            low, high = high, min(max_steps, 2 * high)
            progress(0.5 * high / max_steps)
            power_at_high = simulate_power(high)
        n_halvings = (high - low).bit_length()
        while high - low > 1:
            middle = (low + high) // 2
            power_at_middle = simulate_power(middle)
            if power_at_middle < target:
                low = middle
            else:
                high = middle
                power_at_high = power_at_middle
            progress(1 - 0.5 * (high - low).bit_length() / n_halvings)
    return SampleSize(stimuli.n_items, high * step, power_at_high)
