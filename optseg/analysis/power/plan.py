"""From a request to a power analysis."""

import math
from copy import copy
from dataclasses import replace
from typing import TYPE_CHECKING

import pandas as pd

from optseg.analysis.power import curves
from optseg.analysis.power.designs import TESTS, Design, design_of
from optseg.analysis.power.model import LOGISTIC_SD, Model, check_sds, effect_notes, option_for
from optseg.analysis.power.result import Power, headline_analysis
from optseg.analysis.power.runs import Simulation, Stimuli, featureless
from optseg.analysis.power.shares import PILOT, REACTION_TIMES, Shares, pilot_shares, shares_of
from optseg.analysis.power.spec import PowerSpec
from optseg.core.arguments import sizes_of
from optseg.core.errors import OptsegError, listing
from optseg.core.spelling import option
from optseg.files.tables import Reader, name_key

if TYPE_CHECKING:
    from optseg.analysis.power.stimuli import OwnLists

MOST_ITEMS = 10_000


def plan(spec: PowerSpec) -> Power:
    notes: list[str] = []
    own, reader, test, accuracy = None, Reader(spec), spec.test, spec.is_accuracy
    if spec.lists is not None:
        from optseg.analysis.power.stimuli import own_lists

        own = own_lists(spec.lists, reader)
        # A contrast of the lists may be tested by its name.
        test = dict(zip(map(name_key, own.factors), TESTS, strict=False)).get(
            name_key(test or ""), test
        )
    layout = design_of(spec.design, test)
    sds = _pilot_sds(spec, reader, notes) | spec.sds
    reader.files()  # refuses a wrong sheet before the long work
    assumed = _assumed_shares(spec, sds)
    model = _model(spec, layout, sds, assumed, notes)
    runs = spec.runs or (2000 if accuracy else 5000)
    simulation = Simulation(layout, model, runs, spec.alpha, spec.seed)
    stimuli = _stimuli(spec, own, layout, notes)
    for first, *_ in stimuli:
        _check_items(first, layout)

    most = curves.MOST_FOR_ACCURACY if accuracy else curves.MOST_PARTICIPANTS
    asked = spec.participants or ["10..100:10"]
    people = sizes_of(asked, option("participants"), layout.n_groups, most, 11 if accuracy else 26)
    table = curves.grid(simulation, [each for kinds in stimuli for each in kinds], people)
    analysis = headline_analysis(table)
    table, samples = _with_target(table, simulation, stimuli, analysis, spec.target)
    power = Power(
        table if assumed is None else table.assign(shares=assumed.name),
        simulation,
        analysis,
        stimuli[0][0].features,
        samples,
        assumed,
        reader=reader,
        notes=notes,
    )
    if assumed is not None and assumed.name not in (REACTION_TIMES, PILOT) and not accuracy:
        power.for_reaction_times = _for_reaction_times(power, stimuli, max(people))
    return power


def _pilot_sds(spec: PowerSpec, reader: Reader, notes: list[str]) -> dict[str, float]:
    if spec.pilot_data is None:
        return {}
    from optseg.analysis.power.pilot import COLUMNS, read_pilot

    named = spec.pilot_columns
    roles = [name for role, usual in COLUMNS.items() for name in (named.get(role), *usual)]
    pilot = read_pilot(trials := reader.read(spec.pilot_data, roles), named)
    notes += [*trials.notes, pilot.note]
    if spec.slopes:
        notes.append(
            f"The pilot's item SD holds its features' effects, and {option('slopes')} adds more."
        )
    return pilot.sds


def _model(
    spec: PowerSpec, layout: Design, sds: dict[str, float], assumed: Shares | None, notes: list[str]
) -> Model:
    size, has_pilot = spec.effect or 0.0, spec.pilot_data is not None
    if spec.d is not None and assumed is not None:
        from_pilot = spec.d * math.hypot(*sds.values()), sds
        size, sds = from_pilot if has_pilot else _scaled(spec.d, assumed, spec.is_accuracy)
    check_sds(sds, layout, spec.is_accuracy, ", which the pilot cannot tell" * has_pilot)
    model = Model(size / 2 ** len(layout.tested), sds, spec.baseline)
    notes += effect_notes(model, size, is_raw=spec.d is None)
    return model


def _stimuli(
    spec: PowerSpec, own: "OwnLists | None", layout: Design, notes: list[str]
) -> list[list[Stimuli]]:
    """For each number of items, each kind of list."""
    counts = sizes_of(spec.n_items, option("n_items"), layout.n_sets, MOST_ITEMS, 4)
    slopes = option("slopes")
    if own is None:
        if spec.slopes:
            raise OptsegError(f"{slopes} needs items that have features: name a folder of lists.")
        if not counts:
            raise OptsegError(
                f"Give the number of items, such as {option('n_items', '20,40')}, or name a "
                "folder of lists."
            )
        return [[featureless(count, layout)] for count in counts]
    from optseg.analysis.power.stimuli import stimuli_of

    notes += own.pool.notes if own.settings is None else []
    sized = [own.resized(count) for count in counts] or [own]
    if any(each is not own for each in sized):
        notes.append("Lists of other sizes than yours were made afresh from their recipe.")
    if not spec.slopes:
        notes.append(f"Without {slopes} no feature affects the response, so matching buys nothing.")
    return [stimuli_of(each, layout, spec.slopes) for each in sized]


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
    if power.spec.d is None or power.analysis is None:
        return None
    shares, own = shares_of(REACTION_TIMES), [kinds[:1] for kinds in stimuli]
    model = replace(power.simulation.model, sds=_scaled(power.spec.d, shares, False)[1])
    simulation = replace(power.simulation, model=model)
    table = curves.grid(simulation, [kinds[0] for kinds in own], [largest])
    table, samples = _with_target(table, simulation, own, power.analysis, power.spec.target)
    table = table.assign(shares=shares.name)
    reader = copy(power.reader)
    reader.spec = power.spec.but(shares=shares.name, participants=[str(largest)])
    return replace(
        power, table=table, simulation=simulation, samples=samples, shares=shares, reader=reader
    )


def _assumed_shares(spec: PowerSpec, sds: dict[str, float]) -> Shares | None:
    """None for a raw effect, which has SDs in their place."""
    if spec.d is None:
        return None
    if spec.pilot_data is not None:
        return pilot_shares(sds)
    if sds:
        raise OptsegError(
            f"{option('d')} is standardised, so it cannot go with {listing(map(option_for, sds))}. "
            f"Use {option('shares')} with it, or use {option('effect')}."
        )
    shares = shares_of(spec.shares)
    if spec.is_accuracy and shares.name == REACTION_TIMES:
        raise OptsegError(
            f"The shares of reaction times say nothing about accuracy. Leave {option('shares')} "
            "out, or give your own six."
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
