"""optseg's search beside anticlust and ABA, by CPU time and as the median of three seeds.

python benchmarks/anticlustering.py [PLOT.png]

A peer that is not installed is shown with its recorded quality, and with no time.
"""

import sys
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import peers
from common import cpu_timed, in_new_process, need, show, worst_gaps
from scipy.stats import zscore

import optseg

SEEDS = (1, 2, 3)
EFFORTS = (1e-5, 0.01, 0.03, 0.1, 0.3, 1, 3)
GROUPS = {
    "schaper": 3,
    "n200": 2,
    "brunel": 4,
    "oasis": 9,
    "n1000": 10,
    "n10000": 20,
    "n100000": 50,
}
Run = Callable[[int], tuple[np.ndarray, float]]  # seed -> labels, CPU seconds
Curve = list[tuple[float, float]]  # loss and CPU seconds at each effort


def data_set(name: str) -> np.ndarray:
    if name == "schaper":
        columns = ["rating_consistent", "rating_inconsistent", "syllables", "frequency"]
        return pd.read_csv(need("lists/schaper2019.csv"))[columns].to_numpy(float)
    if name == "brunel":
        return pd.read_csv(need("lists/brunel2025.csv")).iloc[:, -3:].to_numpy(float)
    if name == "oasis":
        columns = ["beauty_mean", "Valence_mean", "Arousal_mean"]
        return pd.read_csv(need("lists/oasis.csv"))[columns].to_numpy(float)
    n = int(name[1:])
    return np.random.default_rng(n).standard_normal((n, 4 if n == 200 else 5))


def kplus_columns(X: np.ndarray) -> np.ndarray:
    z = zscore(X, ddof=1)
    return np.hstack([z, zscore(z**2, ddof=1)])


def kplus_loss(columns: np.ndarray, labels: np.ndarray) -> float:
    return sum((np.bincount(labels, c) ** 2 / np.bincount(labels)).sum() for c in columns.T)


def best_of_anticlust(recorded: pd.DataFrame) -> pd.Series:
    return recorded[recorded["tool"].str.startswith("anticlust")].sort_values("ssb_kplus").iloc[0]


def median_of(run: Run, score: Callable[[np.ndarray], Any]) -> tuple[Any, float]:
    labels, seconds = zip(*map(run, SEEDS), strict=True)
    return np.median([score(each) for each in labels], axis=0), float(np.median(seconds))


def ours(X: np.ndarray, k: int, objective: str, **options: Any) -> Run:
    return lambda seed: cpu_timed(optseg.anticluster, X, k, objective, seed=seed, **options)


def default_gaps(name: str, recorded: pd.DataFrame) -> dict[str, Any]:
    X, k = data_set(name), GROUPS[name]
    gaps, seconds = median_of(
        ours(X, k, "distribution"), lambda labels: worst_gaps(X, labels, X.std(axis=0, ddof=1))
    )
    theirs = recorded[recorded["tool"].str.startswith("anticlust")]
    best = theirs.sort_values(["ks_gap", "sd_gap"]).iloc[0]
    return (
        {"data, K": f"{name}, {k}"}
        | dict(zip(["mean gap", "SD gap", "KS gap"], gaps, strict=True))
        | {"CPU s": seconds}
        | {"anticlust's best KS gap (SD gap then)": f"{best['ks_gap']:.3f} ({best['sd_gap']:.3f})"}
        | {"its best mean gap": theirs["mean_gap"].min(), "its best SD gap": theirs["sd_gap"].min()}
    )


def kplus(name: str, recorded: pd.DataFrame) -> tuple[dict[str, Any], Curve]:
    X, k = data_set(name), GROUPS[name]
    columns = kplus_columns(X)
    loss = partial(kplus_loss, columns)
    curve = [median_of(ours(X, k, "kplus", effort=effort), loss) for effort in EFFORTS]
    row: dict[str, Any] = {"data, K": f"{name}, {k}"}
    row["loss"], row["CPU s"] = curve[EFFORTS.index(1)]
    best = best_of_anticlust(recorded)
    row |= {"anticlust's best method": f"{best['method']} x {best['reps']}"}
    row |= {"its recorded loss": best["ssb_kplus"]}
    if peers.has_r_package("anticlust"):
        call = peers.anticlust_call(best["method"], best["reps"], best["partners"])
        here = median_of(lambda seed: peers.run_anticlust(columns, k, call, seed), loss)
        row["its loss here"], row["its CPU s"] = here
        row["its time / ours"] = here[1] / row["CPU s"]
    row["ABA's loss"] = recorded[recorded["tool"] == "ABA"]["ssb_kplus"].min()
    if peers.has_aba():
        row["ABA's loss"], row["ABA's CPU s"] = median_of(lambda _: peers.run_aba(columns, k), loss)
    return row, curve


def diversity(record: dict[str, Any]) -> dict[str, Any]:
    n, k = record["n"], record["K"]
    i, j, distance = np.loadtxt(need(f"lists/mdgplib/{record['instance']}.txt"), skiprows=1).T
    table = np.zeros((n, n))
    table[i.astype(int), j.astype(int)] = table[j.astype(int), i.astype(int)] = distance

    def short(labels: np.ndarray) -> float:
        return 100 * (1 - table[labels[:, None] == labels].sum() / 2 / record["best_known"])

    def run(effort: float) -> tuple[float, float]:
        return median_of(ours(table, k, "diversity", metric="precomputed", effort=effort), short)

    row: dict[str, Any] = {"instance": record["instance"].removesuffix("_ss_01")}
    row["% below best known"], row["CPU s"] = run(1)
    row["at effort 0.03"], row["CPU s then"] = run(0.03)
    row["three-phase, recorded"] = 100 * (1 - record["anticlust_3phase"] / record["best_known"])
    if peers.has_r_package("anticlust"):
        call = "three_phase_search_anticlustering(as.dist(X), K, nrow(X))"
        here = median_of(lambda seed: peers.run_anticlust(table, k, call, seed), short)
        row["three-phase, here"], row["its CPU s"] = here
    return row


def scaling(objective: str, n: int) -> dict[str, Any]:
    program = (
        "import time, numpy, optseg; optseg.anticluster(range(9), 2, 'kplus');"
        f"X = numpy.random.default_rng({n}).standard_normal(({n}, 5)); start = time.process_time();"
        f"optseg.anticluster(X, 100, '{objective}', seed=1); print(time.process_time() - start)"
    )
    _, memory, seconds = in_new_process("-c", program)
    return {"objective": objective, "items": f"{n:,}", "CPU s": float(seconds), "MB": memory}


def plot(results: list[tuple[dict[str, Any], Curve]], path: str) -> None:
    from matplotlib.figure import Figure
    from matplotlib.ticker import NullFormatter

    figure = Figure((11, 5.2), layout="constrained")
    for place, (row, curve) in enumerate(results, 1):
        axes = figure.add_subplot(2, 4, place, xscale="log", yscale="log", title=row["data, K"])
        losses, seconds = zip(*curve, strict=True)
        axes.plot(seconds, losses, ".-", color="#0072b2", label="optseg, other efforts")
        axes.plot(row["CPU s"], row["loss"], "o", color="#0072b2", label="optseg, default")
        if "its CPU s" in row:
            point = row["its CPU s"], row["its loss here"]
            axes.plot(*point, "s", color="#d55e00", label="anticlust's best method")
        if "ABA's CPU s" in row:
            axes.plot(row["ABA's CPU s"], row["ABA's loss"], "^", color="#009e73", label="ABA")
        axes.xaxis.set_minor_formatter(NullFormatter())
    figure.legend(*axes.get_legend_handles_labels(), loc=(0.79, 0.2), frameon=False)
    figure.supxlabel("CPU seconds")
    figure.supylabel("k-plus loss (lower is better)")
    figure.savefig(path, dpi=90)


def main() -> None:
    recorded = dict(list(pd.read_csv(need("lists/peer_results.csv")).groupby("data")))
    optseg.anticluster(np.arange(9), 2)  # compiles
    show("Default settings", [default_gaps(n, recorded[n]) for n in list(GROUPS)[:-1]])
    results = [kplus(name, recorded[name]) for name in GROUPS]
    show("k-plus loss", [row for row, _ in results])
    records = pd.read_csv(need("lists/mdgplib/best_known.csv")).sort_values("n", kind="stable")
    show("Diversity on MDGPLIB", [diversity(record) for record in records.to_dict("records")])
    sizes = [(o, n) for o in ("distribution", "kplus") for n in (10**4, 10**5, 10**6)]
    show("Five features into 100 lists", [scaling(*size) for size in sizes])
    if len(sys.argv) > 1:
        plot(results, sys.argv[1])


if __name__ == "__main__":
    main()
