"""From a request to a power analysis."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import pandas as pd

from optseg.analysis.power import curves
from optseg.analysis.power.designs import TESTS, Design, design_of
from optseg.analysis.power.model import (
    LOGISTIC_SD,
    OUTCOMES,
    SHARES,
    Model,
    check_sds,
    effect_notes,
    option_for,
)
from optseg.analysis.power.result import Power, headline_analysis
from optseg.analysis.power.runs import Simulation, Stimuli, featureless
from optseg.analysis.power.shares import PILOT, REACTION_TIMES, Shares, pilot_shares, shares_of
from optseg.core.arguments import Sizes, named_numbers, named_texts, sizes_of, split_commas
from optseg.core.errors import OptsegError, check_choice, check_seed, listing
from optseg.files.tables import Reader, Sheets, TableLike, name_key

if TYPE_CHECKING:
    from optseg.stimuli.lists.result import Lists

MOST_ITEMS, MOST_RUNS = 10_000, 1_000_000


def simulate_power(
    lists: "Lists | TableLike | None" = None,
    *,
    design: str | Sequence[str],
    test: str | None = None,
    d: float | None = None,
    effect: float | None = None,
    participants: Sizes = None,
    n_items: Sizes = None,
    slopes: str | Mapping[str, float] | None = None,
    shares: str | Mapping[str, float] | None = None,
    noise_sd: float | None = None,
    item_sd: float | None = None,
    participant_sd: float | None = None,
    participant_item_sd: float | None = None,
    item_slope_sd: float | None = None,
    participant_slope_sd: float | None = None,
    pilot_data: TableLike | None = None,
    pilot_columns: str | Mapping[str, str] | None = None,
    outcome: str = "continuous",
    baseline: float | None = None,
    target: float | None = None,
    alpha: float = 0.05,
    runs: int | None = None,
    sheet: Sheets = None,
    seed: int | None = None,
) -> Power:
    """Simulate a study with random participants and items (Westfall, Kenny & Judd, 2014).

    The arguments are `optseg power`'s options. `lists` is a result of `make_lists`, its folder,
    or a table with a `list` column. `shares` is "westfall", "reaction-times" or six numbers.

    >>> power = simulate_power(design="crossed", d=0.5, participants=20, n_items=16, seed=1)
    >>> round(float(power.headline["power"].iloc[0]), 1)
    0.6
    """
    check_choice("outcome", outcome, OUTCOMES)
    accuracy, notes = outcome == "accuracy", []
    runs = runs if runs is not None else 2000 if accuracy else 5000
    if pilot_data is not None and (accuracy or shares):
        raise OptsegError("--pilot-data is for continuous outcomes, and replaces --shares.")
    _check_numbers(d, effect, alpha, target, runs, baseline, accuracy)
    own, reader = None, Reader(sheet)
    if lists is not None:
        from optseg.analysis.power import stimuli as from_lists

        own = from_lists.own_lists(lists, reader)
        # A contrast of the lists may be tested by its name.
        test = dict(zip(map(name_key, own.factors), TESTS, strict=False)).get(
            name_key(test or ""), test
        )
    layout = design_of(split_commas(design), test)

    given = [
        noise_sd,
        item_sd,
        participant_sd,
        participant_item_sd,
        item_slope_sd,
        participant_slope_sd,
    ]
    sds = {term: sd for term, sd in zip(SHARES, given, strict=True) if sd is not None}
    if pilot_data is not None:
        from optseg.analysis.power.pilot import COLUMNS, read_pilot

        named = named_texts(pilot_columns, "--pilot-columns")
        roles = [name for role, usual in COLUMNS.items() for name in (named.get(role), *usual)]
        pilot = read_pilot(trials := reader.read(pilot_data, roles), named)
        sds, notes = pilot.sds | sds, [*trials.notes, pilot.note]
        if slopes:
            notes.append("The pilot's item SD holds its features' effects, and --slopes adds more.")
    files = reader.files()
    assumed = _assumed_shares(d, shares, sds, pilot_data is not None, accuracy)
    size = effect or 0.0
    if d is not None and assumed is not None:
        from_pilot = d * math.hypot(*sds.values()), sds
        size, sds = from_pilot if pilot_data is not None else _scaled(d, assumed, accuracy)
    check_sds(sds, layout, accuracy, ", which the pilot cannot tell" * (pilot_data is not None))
    model = Model(size / 2 ** len(layout.tested), sds, baseline)
    notes += effect_notes(model, size, is_raw=d is None)
    simulation = Simulation(layout, model, runs, alpha, check_seed(seed))

    feature_slopes = named_numbers(slopes, "--slopes")
    counts = sizes_of(n_items, "--n-items", layout.n_sets, MOST_ITEMS, 4)
    if own is not None:
        notes += own.pool.notes if own.settings is None else []
        sized = [own.resized(count) for count in counts] or [own]
        stimuli = [from_lists.stimuli_of(each, layout, feature_slopes) for each in sized]
        if any(each is not own for each in sized):
            notes.append("Lists of other sizes than yours were made afresh from their recipe.")
        if not feature_slopes:
            notes.append(
                "Without --slopes no feature affects the response, so matching buys nothing."
            )
    elif feature_slopes or not counts:
        raise OptsegError(
            "--slopes needs items that have features: name a folder of lists."
            if feature_slopes
            else "Give the number of items, such as --n-items 20,40, or name a folder of lists."
        )
    else:
        stimuli = [[featureless(count, layout)] for count in counts]
    for first, *_ in stimuli:
        _check_items(first, layout)

    most = curves.MOST_FOR_ACCURACY if accuracy else curves.MOST_PARTICIPANTS
    asked = "10..100:10" if participants is None else participants
    people = sizes_of(asked, "--participants", layout.n_groups, most, 11 if accuracy else 26)
    table = curves.grid(simulation, [each for kinds in stimuli for each in kinds], people)
    analysis = headline_analysis(table)
    table, samples = _with_target(table, simulation, stimuli, analysis, target)
    power = Power(
        table if assumed is None else table.assign(shares=assumed.name),
        simulation,
        analysis,
        d,
        feature_slopes,
        stimuli[0][0].features,
        target,
        samples,
        notes,
        files,
        assumed,
    )
    if assumed is not None and assumed.name not in (REACTION_TIMES, PILOT) and not accuracy:
        power.for_reaction_times = _for_reaction_times(power, stimuli, max(people))
    return power


def _with_target(
    table: pd.DataFrame,
    simulation: Simulation,
    stimuli: list[list[Stimuli]],
    analysis: str | None,
    target: float | None,
) -> tuple[pd.DataFrame, list[curves.Sample]]:
    """The smallest sample for each number of items, and the table with rows for those samples."""
    samples, people = [], set(table["participants"])
    if target is not None and analysis is not None:
        for kinds in stimuli:
            samples.append(sample := curves.smallest_sample(simulation, kinds[0], analysis, target))
            if sample.participants is not None and sample.participants not in people:
                table = pd.concat([table, curves.grid(simulation, kinds, [sample.participants])])
    table = table.sort_values(["items", "participants"], kind="stable")
    return table.reset_index(drop=True), samples


def _for_reaction_times(power: Power, stimuli: list[list[Stimuli]], largest: int) -> Power | None:
    """The same question under the other shares, simulated only as far as its answer needs."""
    if power.d is None or power.analysis is None:
        return None
    shares, own = shares_of(REACTION_TIMES), [kinds[:1] for kinds in stimuli]
    model = replace(power.simulation.model, sds=_scaled(power.d, shares, False)[1])
    simulation = replace(power.simulation, model=model)
    table = curves.grid(simulation, [kinds[0] for kinds in own], [largest])
    table, samples = _with_target(table, simulation, own, power.analysis, power.target)
    table = table.assign(shares=shares.name)
    return replace(power, table=table, simulation=simulation, samples=samples, shares=shares)


def _check_numbers(
    d: float | None,
    effect: float | None,
    alpha: float,
    target: float | None,
    runs: int,
    baseline: float | None,
    accuracy: bool,
) -> None:
    if (d is None) == (effect is None):
        raise OptsegError("Give either --d (standardised) or --effect (in the response's units).")
    if not math.isfinite(d or effect or 0):
        raise OptsegError("The effect must be a finite number.")
    if accuracy != (baseline is not None):
        raise OptsegError(
            "--outcome accuracy and --baseline go together. The baseline is the proportion "
            "correct of a typical participant on a typical item, such as 0.8."
        )
    for name, value, top in [
        ("--alpha", alpha, 0.5),
        ("--target", target, 1),
        ("--baseline", baseline, 1),
    ]:
        if value is not None and not 0 < value < top:
            raise OptsegError(f"{name} is {value:g}. It must be above 0 and below {top}.")
    if not 100 <= runs <= MOST_RUNS:
        raise OptsegError(f"--runs is {runs:,}. It must be from 100 to {MOST_RUNS:,}.")


def _assumed_shares(
    d: float | None,
    given: str | Mapping[str, float] | None,
    sds: dict[str, float],
    from_pilot: bool,
    accuracy: bool,
) -> Shares | None:
    """None for a raw effect, which has SDs in their place."""
    if accuracy and "noise" in sds:
        raise OptsegError("Accuracy has no --noise-sd: its noise is the chance in each answer.")
    if d is None:
        if given:
            raise OptsegError("--shares goes with --d. With --effect, give SDs such as --noise-sd.")
        return None
    if from_pilot:
        return pilot_shares(sds)
    if sds:
        raise OptsegError(
            f"--d is standardised, so it cannot go with {listing(map(option_for, sds))}. "
            "Use --shares with it, or use --effect."
        )
    shares = shares_of(given)
    if accuracy and shares.name == REACTION_TIMES:
        raise OptsegError(
            "The shares of reaction times say nothing about accuracy. Leave --shares out, or give "
            "your own six."
        )
    return shares


def _scaled(d: float, assumed: Shares, accuracy: bool) -> tuple[float, dict[str, float]]:
    """The effect and the SDs, on one scale."""
    shares = assumed.of
    # On the logit scale, the noise's share is the variance of the logistic distribution.
    total = LOGISTIC_SD / math.sqrt(shares["noise"]) if accuracy else 1
    terms = [term for term in shares if term != "noise" or not accuracy]
    return d * total, {term: total * math.sqrt(shares[term]) for term in terms}


def _check_items(stimuli: Stimuli, design: Design) -> None:
    spare = stimuli.n_items - design.n_sets - stimuli.covariates.shape[1]
    if min(map(len, stimuli.sets)) < 2 or spare < 1:
        raise OptsegError(
            f"{stimuli.n_items} items are too few. The design {design} needs two in each of its "
            f"{design.n_sets} sets, and one more for each matched feature."
        )
