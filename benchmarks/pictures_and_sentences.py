"""Matched lists of real pictures and of real sentences.

python benchmarks/pictures_and_sentences.py
"""

import os
import tempfile

import numpy as np
import pandas as pd
from common import in_new_process, need, show, worst_gaps

import optseg

PICTURES = {"n_lists": 4, "match": "luminance,contrast,colour"}
SENTENCES = "words,syllables,mean_frequency,lowest_frequency,mean_valence,surprisal"


def over_seeds(items: object, seeds: int, **options: object) -> list[dict[str, object]]:
    rows = []
    for method, summary in (("optimise", "max"), ("random", "median")):
        found = []
        for seed in range(1, seeds + 1):
            lists = optseg.make_lists(items, method=method, seed=seed, **options)
            pool = lists.comparison.values
            gaps = worst_gaps(
                lists.items[pool.columns].to_numpy(float),
                lists.items["list"].to_numpy(),
                pool.std().to_numpy(),
            )
            cosine = lists.balance.loc[lists.balance["role"] == "meaning", "difference"].max()
            found.append([*gaps, cosine])
        figures = pd.DataFrame(found, columns=["mean gap", "SD gap", "KS gap", "cosine gap"]).agg(
            summary
        )
        rows.append({"method": f"{method} ({summary} of {seeds})"} | figures.to_dict())
    return rows


def whole_command() -> None:
    runs = []
    for _ in range(3):
        with tempfile.TemporaryDirectory() as folder:
            os.environ["OPTSEG_CACHE"] = f"{folder}/cache"
            command = f"--lists 4 --match {PICTURES['match']} --seed 1".split()
            runs.append(
                in_new_process(
                    "-m", "optseg", "lists", str(need("images")), *command, "--out", f"{folder}/l"
                )[:2]
            )
    del os.environ["OPTSEG_CACHE"]
    show(
        "The whole command, with no picture cached",
        [dict(zip(["wall s", "MB"], np.median(runs, axis=0), strict=True))],
    )


def main() -> None:
    whole_command()
    show("296 pictures into 4", over_seeds(need("images"), 10, **PICTURES))
    show("With ResNet-50", over_seeds(need("images"), 3, vectors="microsoft/resnet-50", **PICTURES))
    table = optseg.annotate(need("puns/plain_sentences.txt"), SENTENCES).drop_duplicates()
    vectors = "sentence-transformers/all-MiniLM-L6-v2"
    show(
        "4 x 40 of 1,000 sentences",
        over_seeds(table, 3, n_lists=4, size=40, match=SENTENCES, vectors=vectors),
    )


if __name__ == "__main__":
    main()
