"""The step `simulate_power`: from its options to a power analysis."""

import math
from copy import copy
from dataclasses import replace

import pandas as pd

from optseg.analysis.power.result import Power, headline_analysis
from optseg.analysis.power.simulation import curves
from optseg.analysis.power.simulation.designs import (
    BLOCKS_OF_DESIGN,
    Design,
    parse_design,
    parse_test,
)
from optseg.analysis.power.simulation.model import (
    LOGISTIC_SD,
    ResponseModel,
    check_sds,
    effect_notes,
    sd_option,
)
from optseg.analysis.power.simulation.runs import Simulation, Stimuli, featureless_stimuli
from optseg.analysis.power.simulation.variance_shares import (
    PILOT,
    REACTION_TIMES,
    Shares,
    parse_shares,
)
from optseg.analysis.power.sources.timed_study import restate_timed_study
from optseg.analysis.power.spec import PowerSpec
from optseg.core.arguments import folder_of, read_sample_sizes
from optseg.core.errors import OptsegError, listing
from optseg.core.option_names import option
from optseg.core.slow_imports import power_pilot_model, power_user_lists
from optseg.files.tables import Reader

MAX_ITEMS = 10_000
ITEM_COUNTS_PER_RANGE = 4
DEFAULT_RUNS = 5000
DEFAULT_RUNS_FOR_ACCURACY = 2000


def plan_sample_size(spec: PowerSpec) -> Power:
    """Work out the design, the model and the items that the options give, and simulate power."""
    notes: list[str] = []
    reader = Reader(spec)
    study = None
    if _is_study_folder(spec.lists):
        study = restate_timed_study(spec, notes)
        spec = study.spec
    elif isinstance(spec.effect, str):
        raise OptsegError(f"{option('effect')} must be a number, unless you name a timed study.")

    lists = None
    if spec.lists is not None:
        lists = power_user_lists.read_user_lists(spec.lists, reader)
    pilot = None
    if spec.pilot_data is not None:
        pilot = power_pilot_model.read_and_fit_pilot(spec, reader, notes)
    reader.checked_input_files()  # refuses a wrong sheet before the long work

    list_factors = lists.factor_names if lists else []
    pilot_designs = pilot.factor_designs if pilot else {}
    design = _choose_design(spec, list_factors, pilot_designs, notes)
    if study is not None:
        design = replace(design, factor_names=(study.factor_name,), round_size=study.round_size)

    if pilot is None:
        shares = _assumed_shares(spec)
        model = _model_from_options(spec, design, shares, notes)
    else:
        model, shares = power_pilot_model.model_from_pilot(spec, design, pilot, notes)

    item_counts = read_sample_sizes(
        spec.n_items, option("n_items"), design.n_sets, MAX_ITEMS, ITEM_COUNTS_PER_RANGE
    )
    if lists is None:
        stimuli_by_size = _stimuli_without_lists(spec, item_counts, design)
    else:
        stimuli_by_size = power_user_lists.stimuli_for_sizes(
            lists, item_counts, design, spec.slopes, notes
        )

    default_runs = DEFAULT_RUNS_FOR_ACCURACY if spec.is_accuracy else DEFAULT_RUNS
    simulation = Simulation(design, model, spec.runs or default_runs, spec.alpha, spec.seed)
    return _run_simulation(spec, simulation, stimuli_by_size, shares, reader, notes)


def _is_study_folder(source: object) -> bool:
    """Return whether the source is the path of a folder that has a study.toml."""
    folder = folder_of(source)
    return folder is not None and (folder / "study.toml").is_file()


def _choose_design(
    spec: PowerSpec, list_factors: list[str], pilot_designs: dict[str, str], notes: list[str]
) -> Design:
    """Return the design that the options name, or else the one that the lists or the pilot have.

    `list_factors` names the contrasts of the user's lists, and `pilot_designs` has the design of
    each of the pilot's factors. Either is empty if there is no such source.
    """
    factor_names = list_factors or list(pilot_designs)
    if len(factor_names) > 2:  # the simulation has two, and the effects of the rest cancel
        tested = [factor_names[position] for position in parse_test(spec.test, factor_names) or ()]
        untested = [name for name in factor_names if name not in tested]
        factor_names = [*tested, *untested][:2]
    factor_designs = spec.design
    if not factor_designs:
        if list_factors:
            factor_designs = ["items-within"] * len(factor_names)
        elif pilot_designs:
            factor_designs = [pilot_designs[name] for name in factor_names]
        else:
            raise OptsegError(
                f"{option('design')} is needed: {listing(BLOCKS_OF_DESIGN, conjunction='or')}."
            )
        notes.append(
            f"The design is taken to be {' x '.join(factor_designs)}. See {option('design')}."
        )
    return parse_design(factor_designs, spec.test, factor_names)


def _assumed_shares(spec: PowerSpec) -> Shares | None:
    """Return the variance shares for an effect given as d, or None for a raw effect with SDs."""
    if spec.d is None:
        return None
    if spec.sds:
        sd_options = listing(map(sd_option, spec.sds))
        raise OptsegError(
            f"{option('d')} is standardised, so it cannot go with {sd_options}. "
            f"Use {option('shares')} with it, or use {option('effect')}."
        )
    shares = parse_shares(spec.shares)
    if spec.is_accuracy and shares.name == REACTION_TIMES:
        raise OptsegError(
            f"The shares of reaction times say nothing about accuracy. Leave {option('shares')} "
            "out, or give your own six."
        )
    return shares


def _model_from_options(
    spec: PowerSpec, design: Design, shares: Shares | None, notes: list[str]
) -> ResponseModel:
    """Return the model to simulate when there is no pilot: from d and shares, or from raw SDs."""
    if spec.d is not None and shares is not None:
        effect_size, sds = _effect_and_sds(spec.d, shares, spec.is_accuracy)
    else:
        effect_size = float(spec.effect or 0)
        sds = spec.sds
    check_sds(sds, design, spec.is_accuracy)
    coefficient = effect_size / 2 ** len(design.tested_factors)
    model = ResponseModel(coefficient, sds, spec.baseline, spec.lost or 0.0)
    notes += effect_notes(model, effect_size, is_raw=spec.d is None)
    return model


def _effect_and_sds(d: float, shares: Shares, is_accuracy: bool) -> tuple[float, dict[str, float]]:
    """Turn d and variance shares into an effect and SDs on one scale.

    The total SD is 1, except for accuracy, where the scale is the logit's.
    """
    if not is_accuracy:
        return d, {term: math.sqrt(share) for term, share in shares.by_term.items()}
    # On the logit scale, the noise's share is the variance of the logistic distribution.
    total_sd = LOGISTIC_SD / math.sqrt(shares.by_term["noise"])
    sds = {term: total_sd * math.sqrt(share) for term, share in shares.by_term.items()}
    del sds["noise"]
    return d * total_sd, sds


def _stimuli_without_lists(
    spec: PowerSpec, item_counts: list[int], design: Design
) -> list[list[Stimuli]]:
    """Return one set of featureless stimuli for each number of items. Refuse slopes."""
    if spec.slopes:
        raise OptsegError(
            f"{option('slopes')} needs items that have features: name a folder of lists."
        )
    if not item_counts:
        raise OptsegError(
            f"Give the number of items, such as {option('n_items', '20,40')}, or name a "
            "folder of lists."
        )
    return [[featureless_stimuli(count, design)] for count in item_counts]


def _run_simulation(
    spec: PowerSpec,
    simulation: Simulation,
    stimuli_by_size: list[list[Stimuli]],
    shares: Shares | None,
    reader: Reader,
    notes: list[str],
) -> Power:
    """Simulate every size of study that the options ask for, and return the result.

    `stimuli_by_size` has each kind of list for each number of items. The user's kind is first.
    """
    for kinds in stimuli_by_size:
        _refuse_too_few_items(kinds[0], simulation.design)
    sample_sizes = _sample_sizes(spec, simulation.design)
    all_stimuli = [stimuli for kinds in stimuli_by_size for stimuli in kinds]
    table = curves.simulate_grid(simulation, all_stimuli, sample_sizes)
    analysis = headline_analysis(table)
    table, samples = _add_target_samples(table, simulation, stimuli_by_size, analysis, spec.target)
    if shares is not None:
        table = table.assign(shares=shares.name)
    covariates = all_stimuli[0].covariate_names
    power = Power(
        table, simulation, analysis, covariates, samples, shares, reader=reader, notes=notes
    )
    if shares is not None and shares.name not in (REACTION_TIMES, PILOT) and not spec.is_accuracy:
        user_stimuli = [kinds[0] for kinds in stimuli_by_size]
        power.for_reaction_times = _repeat_for_reaction_times(
            power, user_stimuli, max(sample_sizes)
        )
    return power


def _refuse_too_few_items(stimuli: Stimuli, design: Design) -> None:
    """Refuse stimuli with under two items in a set, or with no degree of freedom left for items."""
    item_df = stimuli.n_items - design.n_sets - stimuli.covariates.shape[1]
    if min(map(len, stimuli.sets)) < 2 or item_df < 1:
        raise OptsegError(
            f"{stimuli.n_items} items are too few. The design {design} needs two in each of its "
            f"{design.n_sets} sets, and one more for each matched feature."
        )


def _sample_sizes(spec: PowerSpec, design: Design) -> list[int]:
    """Return the numbers of participants to simulate, from the option or its default."""
    if spec.is_accuracy:
        max_participants = curves.MAX_PARTICIPANTS_FOR_ACCURACY
        sizes_per_range = 11
    else:
        max_participants = curves.MAX_PARTICIPANTS
        sizes_per_range = 26
    values = spec.participants or ["10..100:10"]
    return read_sample_sizes(
        values, option("participants"), design.n_groups, max_participants, sizes_per_range
    )


def _add_target_samples(
    table: pd.DataFrame,
    simulation: Simulation,
    stimuli_by_size: list[list[Stimuli]],
    analysis: str | None,
    target: float | None,
) -> tuple[pd.DataFrame, list[curves.SampleSize]]:
    """Find the smallest sample that reaches the target power, for each number of items.

    Return the table, sorted and with rows added for those samples, and the samples. Without a
    target or an analysis there are none.
    """
    samples = []
    simulated_sizes = set(table["participants"])
    if target is not None and analysis is not None:
        for kinds in stimuli_by_size:
            sample = curves.find_smallest_sample(simulation, kinds[0], analysis, target)
            samples.append(sample)
            if sample.participants is not None and sample.participants not in simulated_sizes:
                new_rows = curves.simulate_grid(simulation, kinds, [sample.participants])
                table = pd.concat([table, new_rows])
    table = table.sort_values(["items", "participants"], kind="stable")
    return table.reset_index(drop=True), samples


def _repeat_for_reaction_times(
    power: Power, user_stimuli: list[Stimuli], n_participants: int
) -> Power | None:
    """Answer the same question with the variance shares of real reaction times.

    Only what the conclusions need is simulated: one sample size, and any search for the target.
    Return None if the effect is not a d, or if no analysis holds its alpha.
    """
    if power.spec.d is None or power.analysis is None:
        return None
    shares = parse_shares(REACTION_TIMES)
    _, sds = _effect_and_sds(power.spec.d, shares, is_accuracy=False)
    simulation = replace(power.simulation, model=replace(power.simulation.model, sds=sds))
    table = curves.simulate_grid(simulation, user_stimuli, [n_participants])
    stimuli_by_size = [[stimuli] for stimuli in user_stimuli]
    table, samples = _add_target_samples(
        table, simulation, stimuli_by_size, power.analysis, power.spec.target
    )
    table = table.assign(shares=shares.name)
    reader = copy(power.reader)
    reader.spec = power.spec.with_changes(shares=shares.name, participants=[str(n_participants)])
    return replace(
        power, table=table, simulation=simulation, samples=samples, shares=shares, reader=reader
    )
