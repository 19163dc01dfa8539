"""What the rules for leaving out times do to false positives and to power, on real times.

    python benchmarks/slow_times.py [RUNS]

Each study draws 24 people and 24 of each one's times from real data, and deals them at random into
two conditions. So the times have their real skew and their real pauses. An effect is then added
to one condition: to all its times, or to a tenth of them as an exponential delay, which puts it in
the tail.
"""

import sys

import numpy as np
import pandas as pd
from common import need, show
from joblib import Parallel, delayed

from optseg import fit_mixed
from optseg.analysis.effects.screening.time_limits import default_time_limits

PEOPLE = TRIALS = 24
SOURCES = {
    "reading": ("reading/grodner_gibson_words.csv.gz", "subject", "rawRT", 1),
    "lexical decision": ("trials/angele_masked_priming_trials.csv.gz", "participant", "rt", 1000),
    "Stroop": ("conflict/hedge_stroop.csv.gz", "participant", "rt", 1),
}


def within_sds(trials, keys):
    times = trials.groupby(keys)["rt"]
    return (trials["rt"] - times.transform("mean")).abs() <= 2.5 * times.transform("std")


RULES = {
    "optseg": lambda t: t["rt"].between(*default_time_limits(t["rt"])),
    "none": lambda t: t["rt"] > 0,
    "200 ms to 5 medians": lambda t: t["rt"].between(200, 5 * t["rt"].median()),
    "2.5 SD, by person": lambda t: within_sds(t, "participant"),
    "2.5 SD, by person and condition": lambda t: within_sds(t, ["participant", "slow"]),
}


def with_effect(kind, times, is_slow, spread, rng):
    """`spread` is the SD of log times within a person."""
    if kind == "shift":
        return times * np.exp(0.2 * spread * is_slow)
    if kind == "tail":
        is_hit = is_slow & (rng.random(len(times)) < 0.1)
        return times + is_hit * rng.exponential(6 * spread * np.median(times), len(times))
    return times


def shares_significant(source, kind, runs):
    file, person, column, unit = SOURCES[source]
    data = pd.read_csv(need(file)).query(f"{column} > 0")
    pools = [own.to_numpy() * unit for _, own in data.groupby(person)[column]]
    pools = [own for own in pools if len(own) >= TRIALS]
    spread = np.sqrt(np.mean([np.log(own).var() for own in pools]))
    rng, found = np.random.default_rng(0), []
    people, place = np.indices((PEOPLE, TRIALS)).reshape(2, -1)
    for _ in range(runs):
        drawn = rng.choice(len(pools), PEOPLE, replace=False)
        times = np.concatenate([rng.choice(pools[at], TRIALS, replace=False) for at in drawn])
        times = with_effect(kind, times, place % 2 == 1, spread, rng)
        trials = pd.DataFrame({"participant": people, "slow": place % 2, "rt": times})
        # Nobody has an effect of their own here, so random intercepts are the right model.
        fits = [
            fit_mixed(trials[rule(trials)], "log(rt) ~ slow + (1 | participant)")
            for rule in RULES.values()
        ]
        found.append([fit.effects["p"].iloc[1] < 0.05 for fit in fits])
    return {"times": source, "effect": kind} | dict(zip(RULES, np.mean(found, axis=0), strict=True))


if __name__ == "__main__":
    runs = int(sys.argv[1]) if len(sys.argv) > 1 else 2000
    cases = [(source, kind) for kind in ("none", "shift", "tail") for source in SOURCES]
    rows = Parallel(-1)(delayed(shares_significant)(*case, runs) for case in cases)
    show(f"The share of {runs:,} studies with p < .05", rows)
