"""anticlust and ABA, where they are installed: R's package, and `aba.py` on PYTHONPATH."""

import shutil
import subprocess
import tempfile
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from common import cpu_timed

_R = """
arguments <- commandArgs(TRUE)
X <- as.matrix(read.csv(arguments[1], header = FALSE)); K <- as.integer(arguments[2])
suppressMessages(library(anticlust)); set.seed(as.integer(arguments[3]))
seconds <- system.time(labels <- eval(parse(text = arguments[4])))
cat(seconds[["user.self"]] + seconds[["sys.self"]], labels - 1)
"""


@cache
def has_r_package(name: str) -> bool:
    probe = ["Rscript", "-e", f"library({name})"]
    return (
        bool(shutil.which(probe[0])) and not subprocess.run(probe, capture_output=True).returncode
    )


def has_aba() -> bool:
    return find_spec("aba") is not None


def anticlust_call(method: str, repetitions: int, partners: str) -> str:
    """The R call behind a row of peer_results.csv, for X that holds the k-plus columns."""
    if method != "fast":
        reps = "" if repetitions == 1 else f", repetitions = {repetitions}"
        return f"anticlustering(X, K, objective = 'variance', method = '{method}'{reps})"
    near = {"all": "", "nn10": ", k_neighbours = 10"}[partners]
    once = f"fast_anticlustering(X, sample(rep_len(1:K, nrow(X))){near})"
    return (
        f"{{runs <- replicate({repetitions}, {once}, simplify = FALSE); "
        "runs[[which.max(sapply(runs, variance_objective, x = X))]]}"
    )


def run_anticlust(table: np.ndarray, k: int, call: str, seed: int) -> tuple[np.ndarray, float]:
    with tempfile.TemporaryDirectory() as folder:
        data, script = Path(folder, "x.csv"), Path(folder, "run.R")
        np.savetxt(data, table, delimiter=",")
        script.write_text(_R)
        command = ["Rscript", str(script), str(data), str(k), str(seed), call]
        seconds, *labels = subprocess.check_output(command).split()
    return np.array(labels, int), float(seconds)


def run_aba(table: np.ndarray, k: int) -> tuple[np.ndarray, float]:
    import aba

    labels, seconds = cpu_timed(aba.run_aba, table, k)
    return np.asarray(labels, int), seconds
