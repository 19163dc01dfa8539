"""Matched lists from the English pool: gaps, time and memory. Runs lexsync if it is installed.

python benchmarks/word_lists.py
"""

import tempfile
from collections.abc import Callable
from functools import partial
from importlib.util import find_spec
from typing import Any

import numpy as np
import pandas as pd
from common import cpu_timed, in_new_process, need, show, worst_gaps

import optseg

MAIN: dict[str, Any] = {"n_lists": 2, "size": 100, "match": ["frequency", "phonemes", "arousal"]}
CONTRASTS: dict[str, dict[str, Any]] = {
    "Low against high frequency": {
        "size": 100,
        "contrast": "lg10wf=low:..2,high:3..",
        "match": ["phonemes", "arousal"],
    },
    "Arousal x part of speech": {
        "size": 40,
        "contrast": ["arousal=low:..3.5,high:5..", "pos=noun,verb"],
        "match": ["frequency", "phonemes"],
    },
}


def figures(items: pd.DataFrame, pool: pd.DataFrame, match: list[str]) -> dict[str, float]:
    groups = items["condition" if "condition" in items else "list"].to_numpy()
    gaps = worst_gaps(items[match].to_numpy(float), groups, pool[match].std().to_numpy())
    ratios = items[match].std() / pool[match].std()
    return dict(zip(["mean gap", "SD gap", "KS gap"], gaps, strict=True)) | {
        "least SD / pool's": ratios.min(),
        "most SD / pool's": ratios.max(),
    }


def over_seeds(name: str, options: dict[str, Any], seeds: int = 10, **more: Any) -> dict[str, Any]:
    rows = []
    for seed in range(1, seeds + 1):
        lists, seconds = cpu_timed(optseg.make_lists, **options, **more, seed=seed)
        row = figures(lists.items, lists.comparison.values, options["match"])
        if "vectors" in options:
            row["cosine gap"] = lists.balance.set_index("feature").at["meaning", "difference"]
        rows.append(row | {"CPU s": seconds})
    table = pd.DataFrame(rows)
    worst = table.max().to_dict() | {"least SD / pool's": table["least SD / pool's"].min()}
    how, summary = ("median", table.median().to_dict()) if name == "random" else ("worst", worst)
    return {"method": f"{name} ({how} of {seeds})"} | summary | {"CPU s": table["CPU s"].median()}


def lexsync_runs(options: dict[str, Any]) -> tuple[pd.DataFrame, dict[str, Callable[[], Any]]]:
    """The very candidates that optseg has, and a call of each of lexsync's methods on them."""
    from lexsync.matching import match_stimuli

    lists = optseg.make_lists(**options, method="random", seed=1)
    names = lists.pool.condition_names
    pool = lists.comparison.values.assign(word=lists.pool.ids, cell=lists.comparison.condition)
    design = {
        "conditions": [{"name": n, "define_by": {"cell": [i, i]}} for i, n in enumerate(names)],
        "match_on": options["match"],
        "n_per_condition": options["size"],
    }
    pairwise = ["joint", "optimal"] if len(names) == 2 else []
    table, schema = pool.reset_index(names="id"), {"matching": {}}
    return pool, {
        method: partial(match_stimuli, table, design | {"matching": {"method": method}}, schema)
        for method in ["standardised_euclidean", "mahalanobis", *pairwise]
    }


def lexsync_rows(options: dict[str, Any]) -> list[dict[str, Any]]:
    pool, runs = lexsync_runs(options)
    rows = []
    for method, run in runs.items():
        chosen, seconds = cpu_timed(run)
        row = {"method": f"lexsync, {method}"} | figures(chosen, pool, options["match"])
        rows.append(row | {"CPU s": seconds})
    return rows


def whole_command() -> None:
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        main = "lists --lists 2 --size 100 --match frequency,phonemes,arousal --seed 1"
        for name, more in [(main, ["--overwrite", "--out", folder]), ("--help", [])]:
            runs = [in_new_process("-m", "optseg", *name.split(), *more)[:2] for _ in range(5)]
            seconds, memory = np.median(runs, axis=0)
            rows.append({"command": f"`optseg {name}`", "wall s": seconds, "MB": memory})
    show("The whole command, once compiled (median of 5)", rows)


def main() -> None:
    whole_command()
    with_vectors = MAIN | {"vectors": need("norms/glove.6B.50d.subset.txt.gz")}
    for title, options in [("2 x 100", MAIN), ("2 x 100, with 50-dimension GloVe", with_vectors)]:
        baselines = [over_seeds("greedy", options, 3, method="greedy")]
        baselines += [over_seeds("random", options, method="random")]
        show(title, [over_seeds("optseg", options), *baselines])
    for title, options in CONTRASTS.items():
        rows = [over_seeds("optseg", options), over_seeds("optseg --yoke", options, 3, yoke=True)]
        show(title, rows + (lexsync_rows(options) if find_spec("lexsync") else []))


if __name__ == "__main__":
    main()
