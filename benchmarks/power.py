"""Simulated power against Westfall's table, against R's lmerTest, and with real item effects.

python benchmarks/power.py
python benchmarks/power.py shares  # only the variance shares of reaction times

lmerTest and Dask are used where they are installed.
"""

import subprocess
import sys
import tempfile
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import joblib
import numpy as np
import pandas as pd
import peers
from common import cpu_timed, in_new_process, need, show, training_script

import optseg
from optseg.analysis.power.simulation.analyses import p_values
from optseg.analysis.power.simulation.designs import BLOCKS_OF_DESIGN, Design
from optseg.analysis.power.simulation.draw import draw_effects, draw_trials, margins_of
from optseg.analysis.power.simulation.model import WESTFALL_SHARES, ResponseModel
from optseg.analysis.power.simulation.runs import Simulation, Stimuli
from optseg.engine.sizes import even_sizes
from optseg.files.tables import read_table

_LMER = """
suppressMessages(library(lmerTest)); arguments <- commandArgs(TRUE)
d <- read.csv(arguments[1]); Y <- matrix(readBin(arguments[2], "double", 1e8), nrow(d))
d$participant <- factor(d$participant); d$item <- factor(d$item)
seconds <- system.time(p <- apply(Y, 2, function(y) {
  d$response <- y
  fit <- suppressWarnings(suppressMessages(do.call(lmer, list(as.formula(arguments[3]), d))))
  coef(summary(fit))["condition", "Pr(>|t|)"]
}))
cat(seconds[["user.self"]] + seconds[["sys.self"]], p)
"""


def westfall() -> None:
    rows = []
    table = pd.read_csv(need("lists/westfall_power.csv"))
    designs = dict(zip(table["design"].unique(), BLOCKS_OF_DESIGN, strict=True))
    for row in table.itertuples():
        sizes = {"participants": row.p, "n_items": row.q, "runs": 20_000, "seed": 1}
        found = optseg.simulate_power(design=designs[row.design], d=row.d, **sizes).headline.iloc[0]
        rows.append(
            {"design": designs[row.design], "size": f"{row.p} x {row.q}", "formula": row.power}
            | {"simulated": found["power"], "difference": found["power"] - row.power}
            | {"false positives": found["false_positive_rate"]}
        )
    show("Westfall, Kenny & Judd's table", rows)


def reaction_times() -> None:
    """The shares in each data set, and how far the answer depends on which ones are pooled."""
    recipe, folder = training_script("shares"), need("trials")
    fits = {name: recipe.shares_in(own) for name, own in recipe.experiments(folder).items()}
    check = {"masked priming (not pooled)": recipe.shares_in(recipe.masked_priming(folder))}
    table = pd.concat(fits | check, names=["data", "factor"]).round(3).reset_index()
    show("Variance shares; empty where the design cannot tell", table.to_dict("records"))

    def answer(shares: Any) -> dict[str, Any]:
        options = {"design": "counterbalanced", "d": 0.11, "n_items": 120, "target": 0.8}
        power = optseg.simulate_power(**options, shares=shares, participants=20, seed=1)
        return {"participants": power.samples[0].participants, "power": power.samples[0].power}

    choices = {"westfall": "westfall", "reaction-times": "reaction-times"}
    for name in fits:
        choices[f"without {name}"] = recipe.pooled([fits[own] for own in fits if own != name])
    for name, fit in (fits | check).items():
        if fit["item_slope"].notna().all():
            choices[f"{name} alone"] = recipe.pooled([fit])
    rows = [{"shares": name} | answer(shares) for name, shares in choices.items()]
    show("For a power of .8: counterbalanced, d = .11, 120 items", rows)


def against_lmertest(name: str, p: int, q: int, d: float, runs: int) -> dict[str, Any]:
    """Both tests on the same trials. d is set so that about half of the decisions are yes."""
    design, rng = Design((name,)), np.random.default_rng(1)
    model = ResponseModel(d / 2, {term: share**0.5 for term, share in WESTFALL_SHARES.items()})
    explained = [np.zeros((runs, size)) for size in even_sizes(q, design.n_sets)]
    effects = draw_effects(model, even_sizes(p, design.n_groups), explained, rng)
    trials = [draw_trials(model, effects, block, rng)[1] for block in design.blocks]
    ours, our_seconds = cpu_timed(
        lambda: p_values("mixed", design, list(map(margins_of, trials, design.blocks)), [])
    )
    layout = []
    for block, part in zip(design.blocks, trials, strict=True):
        shown, person, item = np.indices(part.shape[1:]).reshape(3, -1)
        columns = {"participant": person + p * block.group, "item": item + q * block.item_set}
        layout.append(pd.DataFrame(columns | {"condition": np.array(block.codes)[shown]}))
    slopes = {"participant": design.varies_within_participants, "item": design.varies_within_items}
    terms = [f"(1 + condition || {u})" if has else f"(1 | {u})" for u, has in slopes.items()]
    terms += ["(1 | participant:item)"] * (name == "crossed")
    with tempfile.TemporaryDirectory() as folder:
        script, table, responses = (Path(folder, file) for file in ("fit.R", "d.csv", "y.bin"))
        script.write_text(_LMER)
        pd.concat(layout).to_csv(table, index=False)
        np.hstack([part.reshape(runs, -1) for part in trials]).astype(float).tofile(responses)
        formula = " + ".join(["response ~ condition", *terms])
        printed = subprocess.check_output(["Rscript", script, table, responses, formula])
    seconds, *theirs = map(float, printed.split())
    return {"design": name, "size": f"{p} x {q}", "data sets": runs} | {
        "significant": np.mean(ours < 0.05),
        "same decision": np.mean((ours < 0.05) == (np.array(theirs) < 0.05)),
        "our fits / s": runs / our_seconds,
        "lmerTest's": runs / seconds,
        "ratio": seconds / our_seconds,
    }


def speed() -> None:
    rows = []
    for outcome, more in [("continuous", ""), ("accuracy", "baseline=0.8, ")]:
        for runs in (10_000, 100_000):
            program = (
                "import time; from optseg import simulate_power; start = time.perf_counter();"
                f"simulate_power(design='counterbalanced', d=0.3, outcome='{outcome}', {more}"
                f"participants=40, n_items=200, runs={runs}); print(time.perf_counter() - start)"
            )
            _, memory, seconds = in_new_process("-c", program)
            rows.append({"outcome": outcome, "studies": runs, "s": float(seconds), "MB": memory})
    show("40 x 200 counterbalanced, with and without the effect, every analysis", rows)


def real_item_effects(runs: int = 2000) -> None:
    """Each word's effect is its mean lexical decision time. Every run has new lists."""
    match = ["frequency", "phonemes", "arousal"]
    elp = read_table(need("norms/ELP_Items.csv.gz")).typed_frame()[["Word", "I_Mean_RT"]]
    default = optseg.make_lists(size=1, match=match, method="random").pool.ids
    pool = optseg.annotate(elp[elp["Word"].isin(default)].dropna(), match)
    covariates = ((pool[match] - pool[match].mean()) / pool[match].std()).to_numpy(float)
    effects = pool["I_Mean_RT"].to_numpy(float) - pool["I_Mean_RT"].mean()
    model = ResponseModel(10, {"noise": 150, "participant_slope": 10})
    simulation = Simulation(Design(("items-within",)), model, 1, 0.05, 0)
    columns = {}
    for method in ("random", "optimise"):
        total: Any = 0
        for seed in range(runs // 10):  # ten pairs of lists at a time
            options = {"n_lists": 20, "size": 100, "match": match, "effort": 0.05, "seed": seed}
            items = optseg.make_lists(pool, method=method, **options).items
            lists = pd.Index(pool["Word"]).get_indexer(items["Word"]).reshape(10, 2, 100)
            for number, pair in enumerate(lists):
                stimuli = Stimuli(method, list(pair), effects, covariates)
                one = replace(simulation, seed=10 * seed + number)
                total = total + pd.DataFrame(one.count_rejections(stimuli, 40)) / runs
        columns[method] = total.apply(lambda rates: "{:.3f} / {:.2f}".format(*rates))
    table = pd.DataFrame(columns).set_axis(["random lists", "matched lists"], axis=1)
    title = f"False positives / power, with real item effects ({len(pool):,} words, {runs:,} runs)"
    show(title, table.reset_index(names="analysis").to_dict("records"))


def on_dask() -> None:
    from distributed import Client

    options = {"design": "counterbalanced", "d": 0.5, "participants": "10..60", "n_items": "20,40"}
    here = optseg.simulate_power(**options, seed=1).table
    cluster = {"n_workers": 2, "host": "127.0.0.1", "dashboard_address": None}
    with Client(**cluster) as client, joblib.parallel_config(backend="dask"):
        client.get_task_stream()
        there = optseg.simulate_power(**options, seed=1).table
        tasks = len(client.get_task_stream())
    show("A local Dask cluster", [{"tasks run there": tasks, "same numbers": here.equals(there)}])


if __name__ == "__main__":
    reaction_times()
    if sys.argv[1:] == ["shares"]:
        sys.exit()
    westfall()
    speed()
    if find_spec("distributed"):
        on_dask()
    real_item_effects()
    if peers.has_r_package("lmerTest"):
        cases = [("counterbalanced", 40, 200, 0.22, 400)]
        cases += [(name, 20, 24, 0.55, 400) for name in BLOCKS_OF_DESIGN]
        show("Against lmerTest", [against_lmertest(*case) for case in cases])
