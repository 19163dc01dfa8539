"""Power beside the models that `analyse` fits, and the samples that small pilots recommend.

python benchmarks/pilots.py [pilots | accuracy | lost]

All data are simulated.
"""

import sys
from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
from common import show
from joblib import Parallel, delayed

from optseg.analysis.effects.estimates.tables import effects_table
from optseg.analysis.effects.models.outcomes import split_into_outcomes
from optseg.analysis.effects.models.predictors import Predictors, make_predictor
from optseg.analysis.power.simulation.analyses import p_values
from optseg.analysis.power.simulation.curves import find_smallest_sample
from optseg.analysis.power.simulation.designs import BLOCKS_OF_DESIGN, Design
from optseg.analysis.power.simulation.draw import draw_effects, draw_trials, margins_of
from optseg.analysis.power.simulation.model import ResponseModel
from optseg.analysis.power.simulation.runs import Simulation, featureless_stimuli
from optseg.analysis.power.sources.pilot_fit import fit_pilot
from optseg.analysis.power.sources.pilot_trials import PilotTrials
from optseg.engine.sizes import even_sizes
from optseg.stats.mixed.families import SeparationError

TIMES = {"noise": 150, "participant": 100, "item": 50}
# The design, the effect in ms, the SDs of the participants' and items' slopes, and the items.
PLANS = [
    ("counterbalanced", 21, 6, 21, 80),
    ("counterbalanced", 24, 15, 15, 80),
    ("counterbalanced", 30, 20, 20, 80),
    ("counterbalanced", 30, 30, 15, 80),
    ("counterbalanced", 90, 87, 87, 80),
    ("items-within", 40, 15, 0, 120),
    ("participants-within", 80, 0, 15, 80),
]


def studies(design, model, people, items, runs, rng):
    """The layout of a study, with each run's responses, and each block's part of those."""
    explained = [np.zeros((runs, size)) for size in even_sizes(items, design.n_sets)]
    effects = draw_effects(model, even_sizes(people, design.n_groups), explained, rng)
    parts, layout = [draw_trials(model, effects, b, rng)[1] for b in design.blocks], []
    for block, part in zip(design.blocks, parts, strict=True):
        shown, person, item = np.indices(part.shape[1:]).reshape(3, -1)
        columns = {
            "participant": person + people * block.group,
            "item": item + items * block.item_set,
        }
        layout.append(
            pd.DataFrame(columns | {"condition": np.array(block.codes)[shown].astype(str)})
        )
    responses = np.hstack([part.reshape(runs, -1) for part in parts]).astype(float)
    return pd.concat(layout, ignore_index=True), responses, parts


def from_pilots(name, effect, of_people, of_items, items, runs=200):
    design = Design((name,))
    truth = ResponseModel(
        effect / 2, TIMES | {"participant_slope": of_people, "item_slope": of_items}
    )
    stimuli, rng = featureless_stimuli(items, design), np.random.default_rng(1)

    @cache
    def true_power(people):
        return (
            Simulation(design, truth, 4000, 0.05, 0).count_rejections(stimuli, people)["mixed"][1]
            / 4000
        )

    found = {"as estimated": [], "cautious": []}
    layout, responses, _ = studies(design, truth, 12, 40, runs, rng)
    for seed, response in enumerate(responses):
        pilot = fit_pilot(PilotTrials(layout.assign(response=response), ["condition"]))
        plain = pilot.estimated_sds(term := tuple(pilot.factors), design)
        for how, sds in zip(
            found, [plain, plain | pilot.cautious_sds(term, design, effect / 2)], strict=True
        ):
            simulation = Simulation(design, replace(truth, sds=sds), 400, 0.05, seed)
            found[how].append(find_smallest_sample(simulation, stimuli, "mixed", 0.8).participants)
    row = {"design": name, "effect": effect, "slopes": f"{of_people}, {of_items}", "items": items}
    for how, sizes in found.items():
        # "Use more items" is no recommendation of too small a sample, but it counts as a huge one.
        enough = np.mean([size is None or true_power(min(size, 400)) >= 0.7 for size in sizes])
        median = np.median([size or np.inf for size in sizes])
        row |= {f"{how}: .70 or more": enough, f"{how}: median": median}
    return row | {"ratio": row["cautious: median"] / row["as estimated: median"]}


def by_analyse(trials):
    factor, trials["condition"] = make_predictor("condition", trials["condition"], 1, True)
    (outcome,) = split_into_outcomes(
        trials.join(factor.encode_values(trials["condition"])), Predictors([factor])
    )
    try:
        outcome.fit_models()
    except SeparationError:
        return np.nan
    return effects_table(outcome)["p"].iloc[0]


def for_accuracy(name, baseline, runs=200):
    design, sds = Design((name,)), {"participant": 0.7, "item": 0.8}
    sds |= {"participant_slope": 0.15, "item_slope": 0.15}
    size = {"crossed": 0.1, "counterbalanced": 0.12, "items-within": 0.26}.get(name, 0.33)
    model = ResponseModel(size * (1.35 if baseline > 0.9 and size < 0.2 else 1), sds, baseline)
    layout, responses, parts = studies(design, model, 32, 60, runs, np.random.default_rng(1))
    short = p_values("mixed", design, list(map(margins_of, parts, design.blocks)), []) < 0.05
    full = (
        np.array([by_analyse(layout.assign(correct=own.astype(int))) for own in responses]) < 0.05
    )
    row = {"design": name, "baseline": baseline, "shortcut": short.mean(), "logistic": full.mean()}
    return row | {"same decision": (short == full).mean()}


def with_losses(name, lost=0.3, runs=500):
    design, rng = Design((name,)), np.random.default_rng(1)
    sds = TIMES | {"participant_slope": 8, "item_slope": 8}
    model = ResponseModel({"crossed": 11, "counterbalanced": 15}.get(name, 26), sds)
    layout, responses, _ = studies(design, model, 24, 40, runs, rng)
    kept = (layout.assign(rating=own)[rng.random(len(own)) > lost].copy() for own in responses)
    row = {
        "design": name,
        "trials deleted, and analysed": np.mean([by_analyse(t) < 0.05 for t in kept]),
    }
    for share in (lost, 0):
        simulation = Simulation(design, replace(model, lost=share), 20_000, 0.05, 0)
        row[f"lost = {share}"] = (
            simulation.count_rejections(featureless_stimuli(40, design), 24)["mixed"][1] / 20_000
        )
    return row


if __name__ == "__main__":
    parts = {
        "pilots": ("Samples for a power of .80, from pilots of 12 x 40", from_pilots, PLANS),
        "accuracy": (
            "Power for accuracy, 32 x 60",
            for_accuracy,
            [(d, b) for d in BLOCKS_OF_DESIGN for b in (0.75, 0.93)],
        ),
        "lost": (
            "Power with lost trials, 24 x 40",
            with_losses,
            [(d,) for d in list(BLOCKS_OF_DESIGN)[:3]],
        ),
    }
    for title, run, cases in map(parts.get, sys.argv[1:] or parts):
        show(title, Parallel(-1)(delayed(run)(*case) for case in cases))
