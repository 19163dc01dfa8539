"""Scores against published values and simulated truth, and associations on real data.

python benchmarks/scoring.py [--associations]
"""

import sys
import tempfile
import time

import numpy as np
import pandas as pd
from common import in_new_process, need, show

import optseg
from optseg.scoring.best_worst import fit

BERT = "google-bert/bert-base-multilingual-cased"


def coverage(sd: float) -> dict[str, float]:
    rng, covered, scale = np.random.default_rng(2), [], []
    for _ in range(100):
        truth = rng.normal(0, sd, 200)
        shown = np.concatenate([rng.permutation(200) for _ in range(32)]).reshape(-1, 4)
        order = np.argsort(-truth[shown] - rng.gumbel(size=shown.shape), axis=1)
        scores, errors = fit(np.take_along_axis(shown, order, axis=1), 200)
        covered.append(np.abs(scores - truth + truth.mean()) < 1.96 * errors)
        scale.append(np.polyfit(scores, truth, 1)[0])
    return {"true SD": sd, "covered": np.mean(covered), "slope of truth on scores": np.mean(scale)}


def scores() -> None:
    show("100 simulated studies of 200 items and 1,600 trials", [coverage(sd) for sd in (0.5, 1.0)])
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


def associations() -> None:
    names = pd.read_csv(need("ratings/character_names/ratings_published.csv"))
    names = names.query("attribute == 'gender'").rename(columns={"rating.mean": "feminine"})
    dutch = pd.read_csv(next(need("ratings/dutch_norms").glob("Vankr*")), sep="\t")
    dutch = (-dutch.groupby("DUTCH")["DUTCH_GENDER_MEAN"].mean()).rename("feminine").reset_index()
    fasttext = need("ratings/character_names/names_fasttext_lexical.vec")
    with tempfile.TemporaryDirectory() as folder:
        worked = optseg.score(optseg.simulate_study(optseg.new_study(folder, seed=1), seed=1))
    for title, table, options in [
        ("Character names", names[["name", "feminine"]], {"vectors": [fasttext, BERT]}),
        ("Dutch gender norms", dutch, {"vectors": BERT, "language": "nl"}),
        ("The worked study, simulated", worked, {"vectors": BERT}),
    ]:
        start = time.perf_counter()
        found = optseg.associate(table, seed=1, **options)
        means = found.headline.groupby(["model", "regressor"], sort=False)[["n", "r", "r2"]].mean()
        show(
            f"{title} ({time.perf_counter() - start:.0f} s)", means.reset_index().to_dict("records")
        )
        poles = found.correlations.sort_values("r").groupby("model").nth([0, -1])
        show("Its least and most correlated layers", poles.to_dict("records"))


if __name__ == "__main__":
    associations() if "--associations" in sys.argv else scores()
