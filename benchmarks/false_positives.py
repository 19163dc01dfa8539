"""How often `analyse` finds an effect that is not there, in simulated studies of each design.

python benchmarks/false_positives.py [RUNS [OUTCOME ...]]

In brackets is the rate that z and chi-squared tests of the same models would have.
"""

import sys

import numpy as np
import pandas as pd
from common import show
from joblib import Parallel, delayed

from optseg.analysis.effects.estimates.tables import term_test
from optseg.analysis.effects.models.code_order import with_ordered_codes
from optseg.analysis.effects.models.outcomes import split_into_outcomes
from optseg.analysis.effects.models.predictors import Predictors, code_products, make_predictor
from optseg.analysis.power.simulation.designs import BLOCKS_OF_DESIGN
from optseg.analysis.power.simulation.variance_shares import parse_shares
from optseg.stats.mixed.families import SeparationError

SIZE, LARGE_SIZE = (24, 24), (18, 54)  # participants and items; the second is for 3 x 3 x 2
DESIGNS = [*BLOCKS_OF_DESIGN, "2 x 2", "three levels", "3 x 3 x 2"]
SHARES = ["westfall", "reaction-times"]


def layout(design, people, items):
    p, i = np.indices((people, items)).reshape(2, -1)
    if design == "2 x 2":  # one factor between items, and one counterbalanced
        return p, i, {"a": i % 2, "b": (p + i // 2) % 2}
    if design == "three levels":
        return p, i, {"a": (p + i) % 3}
    if design == "3 x 3 x 2":
        return p, i, {"a": (p + i) % 3, "b": (p + i) // 3 % 3, "c": (p + i) // 9 % 2}
    groups, sets = (1 + max(pair[side] for pair in BLOCKS_OF_DESIGN[design]) for side in (0, 1))
    rows = [
        (person, item, code > 0)
        for person, item in zip(p, i, strict=True)
        for code in BLOCKS_OF_DESIGN[design].get((person % groups, item % sets), ())
    ]
    p, i, a = np.array(rows).T
    return p, i, {"a": a}


def p_values(design, shares, outcome, runs):
    size = SIZE
    if design == "3 x 3 x 2":  # each of whose studies has seven tests
        size, runs = LARGE_SIZE, runs // 7
    p, i, levels = layout(design, *size)
    trials, factors = pd.DataFrame({"participant": p, "item": i}), []
    for name, codes in levels.items():
        factor, trials[name] = make_predictor(name, pd.Series(codes).astype(str), 1, True)
        trials, factors = trials.join(factor.encode_values(trials[name])), [*factors, factor]
    products = [own for term in Predictors(factors).terms for own in code_products(term)]
    codes = [(2 * trials[list(product)]).prod(axis=1).to_numpy() for product in products]
    sd = {term: np.sqrt(share) for term, share in parse_shares(shares).by_term.items()}
    rng, found = np.random.default_rng([*size, DESIGNS.index(design)]), []
    for _ in range(runs):
        value = sd["participant_item"] * rng.normal(size=size)[p, i]
        for name, units, count in (("participant", p, size[0]), ("item", i, size[1])):
            value += sd[name] * rng.normal(size=count)[units]
            for code in codes:
                value += (
                    sd[f"{name}_slope"] / np.sqrt(len(codes)) * code * rng.normal(size=count)[units]
                )
        latent = value * np.pi / np.sqrt(3) / sd["noise"] + rng.logistic(size=len(p))
        answers = {
            "rt": {"rt": np.exp(6.4 + 0.25 * (value + sd["noise"] * rng.normal(size=len(p))))},
            "accuracy": {"correct": (latent > -2).astype(int)},
            "rating": {"rating": np.digitize(latent, [-3, -1, 1, 3]) + 1.0},
        }
        ordered, table = with_ordered_codes(Predictors(factors), trials.assign(**answers[outcome]))
        (own,) = split_into_outcomes(table, ordered)
        try:
            own.fit_models()
        except SeparationError:
            continue
        for term in own.predictors.terms:
            plain = own.solution_for_weights(own.term_weights(term)).with_known_variances()
            found.append([term_test(own, term)["p"], plain.joint_test()["p"]])
    return np.array(found)


if __name__ == "__main__":
    runs = int(sys.argv[1]) if len(sys.argv) > 1 else 1000
    for outcome in sys.argv[2:] or ["rt", "accuracy", "rating"]:
        cases = [(design, shares) for design in DESIGNS for shares in SHARES]
        found = Parallel(-1)(delayed(p_values)(*case, outcome, runs) for case in cases)
        rows = {design: {"design": design} for design in DESIGNS}
        for (design, shares), p in zip(cases, found, strict=True):
            rows[design][shares] = "{:.3f} ({:.3f})".format(*(p < 0.05).mean(axis=0))
        show(f"False positives for {outcome}, in {runs:,} studies a cell", list(rows.values()))
        every = np.concatenate(found)[:, 0]
        print(f"\nIn all: {(every < 0.05).mean():.4f}, of {len(every):,} tests.", end=" ")
        print(f"Without a p value: {np.isnan(every).sum()}.")
