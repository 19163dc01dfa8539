"""Data, figures and printing for the benchmarks. Gaps are computed here afresh, with scipy."""

import os
import runpy
import subprocess
import sys
import time
from collections.abc import Callable
from itertools import combinations
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import ks_2samp

ROOT = Path(__file__).resolve().parents[1]
DATA = Path(os.environ.get("OPTSEG_TEST_DATA", ROOT.parent / "shared" / "data"))
os.environ.setdefault("NLTK_DATA", str(DATA / "nltk_data"))
# A process inherits its parent's peak memory, so a small one has to stand in between.
_MEASURE = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run([sys.executable, *sys.argv[1:]], check=True)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1000)
"""


def need(name: str) -> Path:
    if not (DATA / name).exists():
        sys.exit(f"{DATA / name} is missing. Set OPTSEG_TEST_DATA to the folder of research data.")
    return DATA / name


def training_script(name: str) -> SimpleNamespace:
    """The functions of a script in training/, so that a benchmark reads the data as it does."""
    return SimpleNamespace(**runpy.run_path(str(ROOT / "training" / f"{name}.py")))


def worst_gaps(values: np.ndarray, labels: np.ndarray, pool_sd: np.ndarray) -> np.ndarray:
    """The mean, SD and KS gaps of the worst column."""
    lists = [values[labels == label] for label in np.unique(labels)]
    means = np.ptp([part.mean(axis=0) for part in lists], axis=0) / pool_sd
    sds = np.ptp([part.std(axis=0, ddof=1) for part in lists], axis=0) / pool_sd
    ks = max(ks_2samp(a, b, method="asymp").statistic.max() for a, b in combinations(lists, 2))
    return np.array([means.max(), sds.max(), ks])


def cpu_timed(function: Callable[..., Any], *arguments: Any, **options: Any) -> tuple[Any, float]:
    start = time.process_time()
    return function(*arguments, **options), time.process_time() - start


def in_new_process(*arguments: str) -> tuple[float, float, str]:
    """Run Python, on Linux. Returns the wall time, the peak memory in MB and the output."""
    output = subprocess.check_output([sys.executable, "-c", _MEASURE, *arguments], text=True)
    text, seconds, memory = output.rsplit(maxsplit=2)
    return float(seconds), float(memory), text


def show(title: str, rows: list[dict[str, Any]]) -> None:
    """Print a Markdown table."""

    def cell(value: Any) -> str:
        if isinstance(value, float):
            return "" if np.isnan(value) else f"{value:,.0f}" if value >= 1000 else f"{value:.3g}"
        return str(value)

    table = pd.DataFrame(rows, dtype=object)
    print(f"\n### {title}\n\n| {' | '.join(table.columns)} |\n|{'---|' * len(table.columns)}")
    for row in table.to_numpy():
        print(f"| {' | '.join(map(cell, row))} |", flush=True)
