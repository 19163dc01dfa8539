"""Scores against published values, and the time that they take.

python benchmarks/scoring.py
"""

import tempfile

import pandas as pd
from common import in_new_process, need, show

import optseg


def scores() -> None:
    ruddit = need("ratings/ruddit/annotations.csv")
    counted = optseg.score(ruddit, method="counts", keep_malformed=True).table.set_index("item")
    published = pd.read_csv(need("ratings/ruddit/scores_published.csv"), index_col=0)
    hollis = optseg.score(need("ratings/hollis_aoa/trials.csv")).table
    aoa = (
        pd.read_excel(next(need("norms").glob("AoA*.xlsx"))).groupby("Word")["Rating.Mean"].first()
    )
    differences = counted["score"] - published["offensiveness_score"]
    show("Published values", [{
        "Ruddit, largest difference": differences.abs().max(),
        "Hollis with Kuperman, r": hollis["score"].corr(hollis["item"].map(aoa)),
    }])  # fmt: skip
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        simulated = optseg.simulate_study(optseg.new_study(f"{folder}/study", seed=1), seed=1)
        for name, source in {"worked study": simulated, "Ruddit": ruddit}.items():
            command = "-m", "optseg", "score", str(source), "--out", f"{folder}/{name}"
            rows.append(
                dict(zip(["data", "s", "MB"], [name, *in_new_process(*command)[:2]], strict=True))
            )
    show("The whole command", rows)


if __name__ == "__main__":
    scores()
