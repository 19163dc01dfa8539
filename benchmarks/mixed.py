"""The fitter's speed beside lme4, ordinal and PyPI's glmm, and its memory on a large study.

OMP_NUM_THREADS=1 RAYON_NUM_THREADS=1 python benchmarks/mixed.py [NAME_PART ...]

The peers are used where they are installed. R runs with its default settings, and its times include
the tests of the effects, as ours do. All times are the processor's, without starting up
or reading the data.
"""

import subprocess
import sys
import tempfile
import time
import warnings
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pandas as pd
import peers
from common import ROOT, in_new_process, need, show

import optseg
from optseg.stats.mixed.formula import parse_formula
from optseg.stats.mixed.matrices import build_model

MODELS = ROOT / "tests" / "stats" / "mixed"
PATIENCE = 600  # seconds
SLOPES = "~ c + (1 + c | participant) + (1 + c | item)"
SIMULATED = [
    ("40 x 200, linear", "simulated", "gaussian", f"rt {SLOPES}"),
    ("40 x 200, logistic", "simulated", "binomial", f"correct {SLOPES}"),
    ("40 x 200, ordinal", "simulated", "ordinal", "rating ~ c + (1 | participant) + (1 | item)"),
]


def simulated(people, items, each):
    """Each person sees `each` of the items, with two counterbalanced factors."""
    rng = np.random.default_rng(0)
    p = np.repeat(np.arange(people), each)
    i = np.concatenate([rng.permutation(items)[:each] for _ in range(people)])
    c, d = (p + i) % 2 - 0.5, (p // 2 + i // 2) % 2 - 0.5
    latent = 0.3 * c
    for units, count in ((p, people), (i, items)):
        latent += rng.normal(0, 0.7, count)[units] + c * rng.normal(0, 0.4, count)[units]
    chance = latent + rng.logistic(size=len(p))
    return pd.DataFrame(
        {"participant": p, "item": i, "c": c, "d": d, "rt": latent + rng.normal(size=len(p))}
        | {"correct": (chance > -1.5).astype(int), "rating": np.digitize(chance, [-2, -1, 0, 1])}
    )


def fastest(fit, *arguments):
    """The best of several runs, or one if it is slow."""
    times = []
    while len(times) < 7 and sum(times) < 2:
        start = time.process_time()
        fit(*arguments)
        times.append(time.process_time() - start)
    return min(times)


def ours(table, formula, family):
    return optseg.fit_mixed(table, formula, family).effects


def with_glmm(table, formula, family):
    """It has no ordinal family, no || and few functions, so it gets ready-made columns.

    Its time depends on the order of the random terms, and it gets the better one.
    """
    if not find_spec("glmm") or family == "ordinal" or "||" in formula:
        return np.nan
    import glmm

    model, columns = build_model(table, parse_formula(formula)), {}
    columns["y"] = getattr(model.response, "codes", model.response).astype(float)

    def terms(matrix):
        names = []
        for values in matrix.values.T[1:]:  # the first is the intercept, or else stands for it
            same = (name for name, own in columns.items() if np.array_equal(own, values))
            names.append(next(same, f"x{len(columns)}"))
            columns[names[-1]] = values
        return " + ".join(["1", *names])

    fixed, random = terms(model.fixed), []
    for at, term in enumerate(model.random):
        random.append(f"({terms(term.matrix)} | g{at})")
        columns[f"g{at}"] = np.array(term.grouping.levels, object)[term.grouping.codes]
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return min(
            fastest(glmm.fit, pd.DataFrame(columns), " + ".join([f"y ~ {fixed}", *own]), family)
            for own in (random, random[::-1])
        )


def with_r(model, folder):
    """A fit that takes longer than PATIENCE is stopped, and counts as that."""
    if not (peers.has_r_package("lmerTest") and peers.has_r_package("ordinal")):
        return np.nan
    # The first fit of a session loads code, so a small one goes before.
    first = pd.DataFrame(
        [("first", "wine", "gaussian", "response ~ (1 | judge)")], columns=model.columns
    )
    pd.concat([first, model]).to_csv(folder / "m.csv", index=False)
    script = [MODELS / "record.R", folder / "m.csv", folder, folder / "r.csv", "default"]
    try:
        subprocess.run(["Rscript", *script], check=True, capture_output=True, timeout=PATIENCE)
    except subprocess.TimeoutExpired:
        return float(PATIENCE)
    return pd.read_csv(folder / "r.csv")["seconds"].iloc[-1]


def speed(parts):
    models = pd.read_csv(MODELS / "models.csv")
    models = pd.concat([pd.DataFrame(SIMULATED, columns=models.columns), models])
    models, rows = models[models["name"].str.contains("|".join(parts))], []
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for data in {"wine", *models["data"]}:
            table = (
                simulated(40, 200, 200)
                if data == "simulated"
                else pd.read_csv(need(f"trials/{data}.csv.gz"))
            )
            table.to_csv(folder / f"{data}.csv.gz", index=False)
        for model in models.itertuples():
            arguments = pd.read_csv(folder / f"{model.data}.csv.gz"), model.formula, model.family
            in_r = with_r(models[models["name"] == model.name], folder)
            own, theirs = fastest(ours, *arguments), with_glmm(*arguments)
            rows.append(
                {"model": model.name, "optseg": own, "R": in_r, "glmm": theirs}
                | {"R / optseg": in_r / own, "glmm / optseg": theirs / own}
            )
    show("Seconds", rows)
    ratios = np.log(pd.DataFrame(rows)[["R / optseg", "glmm / optseg"]])
    show("Geometric means", [np.exp(ratios.mean()).to_dict()])


def large():
    rows = []
    for formula, family in [
        (f"rt {SLOPES}", "gaussian"),
        (f"correct {SLOPES}", "binomial"),
        ("rt ~ c * d + (1 + c * d | participant) + (1 + c * d | item)", "gaussian"),
    ]:
        program = (
            f"import sys; sys.path.insert(0, {str(Path(__file__).parent)!r}); import mixed;"
            "table = mixed.simulated(500, 2000, 200);"
            f"print(mixed.fastest(mixed.ours, table, {formula!r}, {family!r}))"
        )
        _, memory, seconds = in_new_process("-c", program)
        rows.append({"formula": formula.replace("|", r"\|"), "s": float(seconds), "MB": memory})
    show("100,000 trials by 500 people on 2,000 items", rows)


if __name__ == "__main__":
    if sys.argv[1:] != ["large"]:
        speed(sys.argv[1:])
    if sys.argv[1:] in ([], ["large"]):
        large()
