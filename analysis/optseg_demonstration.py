"""The OptSeg demonstration (GitHub msieg/OptSeg_Reproducible), on simulated data.

    python analysis/optseg_demonstration.py OUT [--vectors glove|FILE] [--draws 10] [--no-map]

An imagined fMRI study of the left inferior frontal gyrus. A word's response is
1.5 - lg10wf + phonemes + arousal, less its list's mean pairwise cosine distance. Participants see
two lists of 100 words, counterbalanced, and one list comes with pictures, which add 0.05.

Each trial is drawn around its list's mean with the list's standard error as its SD. That noise is
unrealistically small, so the powers here show how the methods differ and plan no real study.
"""

import argparse
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from scipy import stats

import optseg

FEATURES = ["lg10wf", "phonemes", "arousal"]
PICTURES, SIZE, RUNS = 0.05, 100, 200
STUDIES = [("random", 20), ("random", 100), ("greedy", 20), ("optimise", 20)]


def list_responses(lists: optseg.Lists) -> np.ndarray:
    """Lists x (mean, standard error) of the words' responses."""
    items = lists.items
    by_list = (1.5 - items["lg10wf"] + items["phonemes"] + items["arousal"]).groupby(items["list"])
    meaning = lists.balance[lists.balance["role"] == "meaning"].filter(regex=r"^mean_\d")
    return np.column_stack([by_list.mean() - meaning.sum().to_numpy(), by_list.sem()])


def simulate(
    pair: np.ndarray, participants: int, effect: float, rng: np.random.Generator
) -> np.ndarray:
    """Each participant's mean response, as runs x participants x (words alone, with pictures)."""
    seen = pair[(np.arange(participants)[:, None] + [0, 1]) % 2]
    # The mean of a list's trials, each of which has the list's standard error as its SD.
    return rng.normal(seen[..., 0] + [0, effect], seen[..., 1] / SIZE**0.5, (RUNS, participants, 2))


def analyse(means: np.ndarray) -> dict[str, float]:
    difference = means[..., 1] - means[..., 0]
    # With the group as a factor, the effect is the mean of the two groups' mean differences.
    by_group = stats.ttest_ind(difference[:, ::2], -difference[:, 1::2], axis=1)
    return {
        "standard_error": stats.sem(means, axis=1).mean(),
        "power": (stats.ttest_1samp(difference, 0, axis=1).pvalue < 0.05).mean(),
        "power_with_list_group": (by_group.pvalue < 0.05).mean(),
    }


def plot(examples: dict[str, np.ndarray], names: list[str], title: str, path: Path) -> None:
    figure = Figure((9, 3), layout="constrained")
    panels = figure.subplots(1, len(examples), sharey=True)
    for axes, (study, means) in zip(panels, examples.items(), strict=True):
        centred = means - means.mean()
        axes.errorbar(names, centred.mean(axis=0), stats.sem(centred), fmt="o", capsize=4)
        axes.set(title=study, xlim=(-0.6, 1.6))
    panels[0].set_ylabel("response - mean, with SE")
    figure.suptitle(title)
    figure.savefig(path, dpi=90)


def main(out: Path, vectors: str | None, draws: int, with_map: bool) -> pd.DataFrame:
    rng, pairs = np.random.default_rng(1), {}
    shared = {"size": SIZE, "match": FEATURES, "vectors": vectors}
    for method in ("random", "greedy", "optimise"):
        made = [optseg.make_lists(**shared, method=method, seed=seed) for seed in range(draws)]
        # The feature table, the distributions and the semantic map of each method's first lists.
        made[0].save(out / method, map=with_map)
        pairs[method] = [list_responses(lists) for lists in made]
    # Random lists vary the most, so take many more pairs of them.
    many = list_responses(optseg.make_lists(**shared, n_lists=40, method="random", seed=1))
    pairs["random"] = [np.array(pair) for pair in combinations(many, 2)]

    rows, baselines, conditions = [], {}, {}
    for method, participants in STUDIES:
        runs = [analyse(simulate(pair, participants, PICTURES, rng)) for pair in pairs[method]]
        rows.append({"lists": method, "participants": participants, **pd.DataFrame(runs).mean()})
        typical = pairs[method][np.argsort([run["standard_error"] for run in runs])[len(runs) // 2]]
        name = f"{method}, {participants} people"
        baselines[name] = simulate(typical, participants, 0, rng)[0]
        conditions[name] = simulate(typical, participants, PICTURES, rng)[0]
    plot(
        baselines, ["words", "words again"], "Simulated baseline: no pictures", out / "baseline.png"
    )
    plot(conditions, ["words", "pictures"], "Simulated conditions", out / "conditions.png")
    table = pd.DataFrame(rows).round(4)
    table.to_csv(out / "demonstration.csv", index=False)
    return table


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    parser.add_argument("--vectors")
    parser.add_argument("--draws", type=int, default=10)
    parser.add_argument("--no-map", action="store_true")
    asked = parser.parse_args()
    print(main(asked.out, asked.vectors, asked.draws, not asked.no_map).to_string(index=False))
    print("Simulated data, with unrealistically little trial noise.")
