"""The model to simulate from, when a pilot gives the SDs."""

import math
from dataclasses import replace

from optseg.analysis.effects.models.predictors import Term
from optseg.analysis.power.simulation.designs import Design
from optseg.analysis.power.simulation.model import (
    LOGISTIC_SD,
    ResponseModel,
    check_sds,
    effect_notes,
)
from optseg.analysis.power.simulation.variance_shares import Shares, pilot_shares
from optseg.analysis.power.sources.pilot_fit import PilotFit, fit_pilot
from optseg.analysis.power.sources.pilot_trials import PilotTrials, read_pilot
from optseg.analysis.power.spec import PowerSpec
from optseg.core.errors import OptsegError, listing
from optseg.core.option_names import option
from optseg.files.tables import Reader

MAX_EFFECT_IN_SDS = 10  # No effect that needs a plan is this large.


def read_and_fit_pilot(spec: PowerSpec, reader: Reader, notes: list[str]) -> PilotFit:
    """Read `spec.pilot_data`, and fit a mixed model to the outcome that is being planned for."""
    family = "binomial" if spec.is_accuracy else "gaussian"
    return fit_pilot(read_pilot(spec, reader, notes), family)


def model_from_pilot(
    spec: PowerSpec, design: Design, pilot: PilotFit, notes: list[str]
) -> tuple[ResponseModel, Shares | None]:
    """Return the model to simulate, with the pilot's cautious SDs wherever the user gave none.

    The second value is those SDs as shares of the variance, or None if the effect is not a d.
    """
    tested = pilot.tested_term(spec.test, design)
    estimated_sds = pilot.estimated_sds(tested, design)
    sds = estimated_sds | spec.sds
    check_sds(sds, design, spec.is_accuracy, is_from_pilot=True)

    logistic_noise = {"noise": LOGISTIC_SD} if spec.is_accuracy else {}
    if spec.d is None:
        effect_size = float(spec.effect or 0)
        if not spec.is_accuracy:
            _check_unit_of_effect(abs(effect_size), pilot.trials, math.hypot(*sds.values()))
    else:
        effect_size = spec.d * math.hypot(*(sds | logistic_noise).values())
    coefficient = effect_size / 2 ** len(design.tested_factors)
    cautious_sds = {
        term: sd
        for term, sd in pilot.cautious_sds(tested, design, coefficient).items()
        if term not in spec.sds
    }

    baseline = spec.baseline
    if baseline is None and spec.is_accuracy:
        baseline = pilot.baseline
    lost_share = pilot.trials.lost_share if spec.lost is None else spec.lost
    usable_share = (1 - lost_share) * _compared_share(spec, design, tested, notes)
    model = ResponseModel(coefficient, sds, baseline, 1 - usable_share)
    notes += _pilot_notes(spec, pilot.trials, estimated_sds, cautious_sds)
    notes += effect_notes(model, effect_size, is_raw=spec.d is None)

    model = replace(model, sds=sds | cautious_sds)
    if spec.d is None:
        return model, None
    return model, pilot_shares(model.sds | logistic_noise)


def _check_unit_of_effect(size: float, trials: PilotTrials, total_sd: float) -> None:
    """Refuse an effect whose absolute size cannot be in the unit of the pilot's responses."""
    if size == 0:
        return
    if trials.is_in_ms and size < 1:
        raise OptsegError(f"{option('effect')} is in milliseconds, whatever unit your pilot has.")
    if size > MAX_EFFECT_IN_SDS * total_sd:
        raise OptsegError(
            f"An effect of {size:g} is {size / total_sd:.0f} times the SD of the pilot's "
            "responses, so they seem to be in another unit. If they are times, name their column "
            "rt. Otherwise, give the effect in their unit."
        )


def _compared_share(spec: PowerSpec, design: Design, tested: Term, notes: list[str]) -> float:
    """Return the share of a planned study's trials that lie in the two compared conditions.

    It is below 1 only for a factor of over two levels, in the pilot's counterbalanced design.
    """
    n_levels = max(len(factor.levels) for factor in tested)
    if n_levels <= 2 or (len(tested) == 1 and len(design.factor_designs) > 1):
        return 1.0
    names = listing([factor.name for factor in tested])
    opening = f'The effect is a difference between two of the {n_levels} levels of "{names}".'
    if not spec.design and design.factor_designs == ("counterbalanced",):
        notes.append(f"{opening} Only their share of each person's trials counts for it.")
        return 2 / n_levels
    notes.append(
        f"{opening} The numbers of participants and items are for a study of only those two."
    )
    return 1.0


def _pilot_notes(
    spec: PowerSpec,
    trials: PilotTrials,
    estimated_sds: dict[str, float],
    cautious_sds: dict[str, float],
) -> list[str]:
    """Return the notes that tell the user what was taken from the pilot."""
    table = trials.table
    notes = [
        f"The SDs were estimated from {len(table):,} trials of {table['participant'].nunique()} "
        f"participants and {table['item'].nunique()} items in {trials.description}: "
        f"{_list_sds(estimated_sds)}."
    ]
    if cautious_sds:
        notes.append(
            "A pilot's SDs are uncertain, and mostly too small. The simulation allows for that in "
            f"the terms that limit power: {_list_sds(cautious_sds)}. An SD that you give is used "
            "as it is."
        )
    if spec.lost is None and trials.lost_share:
        notes.append(
            f"As in the pilot, {trials.lost_share:.1%} of trials are lost. See {option('lost')}."
        )
    if spec.slopes and not trials.covariates:
        notes.append(
            f"The pilot's item SD holds its features' effects, and {option('slopes')} adds more."
        )
    return notes


def _list_sds(sds: dict[str, float]) -> str:
    """Write SDs as in "item 41.2 and noise 150"."""
    return listing(f"{term} {sd:.3g}" for term, sd in sds.items())
