"""The speed of making lists, beside an older optseg and beside each peer that is installed.

python benchmarks/speed_targets.py FOLDER_OF_AN_OLDER_OPTSEG [PART ...]

The parts are first, command, again, lexsync, aba and anticlust. The two sides take turns, so
that a busy machine slows both. Figures are medians, and gaps the worst of all runs.
"""

import compileall
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import peers
from anticlustering import GROUPS, best_of_anticlust, data_set, kplus_columns, kplus_loss, ours
from common import ROOT, cpu_timed, need, show
from word_lists import CONTRASTS, MAIN, figures, lexsync_runs

import optseg

COMMAND = "-m optseg lists --lists 2 --size 100 --match frequency,phonemes,arousal".split()
GAPS = ["mean_gap", "sd_gap", "ks_gap"]
LOWEST_EFFORT, LOW_EFFORTS = 1e-5, (0.0003, 0.003, 0.03)
# Each line that it reads is a seed. It answers with the times and the gaps.
_AGAIN = f"""
import json, sys, time, optseg
for seed in sys.stdin:
    wall, cpu = time.perf_counter(), time.process_time()
    lists = optseg.make_lists(**{MAIN}, seed=int(seed))
    times = time.perf_counter() - wall, time.process_time() - cpu
    print(json.dumps([*times, *lists.balance[{GAPS}].max()]), flush=True)
"""
Rows = Iterator[dict[str, Any]]


def environment(source: Path, cache: Path) -> dict[str, str]:
    caches = ("OPTSEG_CACHE", "NUMBA_CACHE_DIR", "MPLCONFIGDIR")
    return os.environ | {"PYTHONPATH": str(source)} | {name: str(cache / name) for name in caches}


def command(source: Path, cache: Path, seed: int) -> list[float]:
    """Wall and CPU seconds, and the three gaps."""
    with tempfile.TemporaryDirectory() as folder:
        words = [sys.executable, *COMMAND, "--seed", str(seed), "--out", "lists"]
        before = os.times()
        env = environment(source, cache)
        subprocess.run(words, cwd=folder, env=env, check=True, capture_output=True)
        spent = np.subtract(os.times(), before)
        gaps = pd.read_csv(Path(folder, "lists", "balance.csv"))[GAPS].max()
    return [spent[4], spent[2] + spent[3], *gaps]


def in_turns(work: str, runs: list[Callable[[int], list[float]]], seeds: int) -> dict[str, Any]:
    """`runs` are the older version's, and then this one's."""
    found = np.array([[run(seed) for run in runs] for seed in range(1, seeds + 1)])
    row: dict[str, Any] = {"work": work, "runs": seeds}
    for at, clock in enumerate(["wall", "CPU"]):
        row[f"older, {clock} s"], row[f"now, {clock} s"] = np.median(found[:, :, at], axis=0)
        row[f"{clock} ratio"] = np.median(found[:, 1, at] / found[:, 0, at])
    row["worst CPU ratio"] = (found[:, 1, 1] / found[:, 0, 1]).max()
    return row | dict(zip(GAPS, found[:, 1, 2:].max(axis=0), strict=True))


def beside_older(older: Path, parts: list[str], scratch: Path) -> Rows:
    sides = [(older, scratch / "older"), (ROOT, scratch / "now")]
    for source, _ in sides:
        compileall.compile_dir(source / "optseg", quiet=2)  # as pip does

    def first(source: Path, cache: Path, seed: int) -> list[float]:
        return command(source, cache.with_name(cache.name + str(seed) * (seed > 1)), seed)

    if "first" in parts:
        yield in_turns("The very first run", [partial(first, *side) for side in sides], 3)
    else:
        [command(*side, 1) for side in sides]
    if "command" in parts:
        yield in_turns("The command", [partial(command, *side) for side in sides], 5)
    if "again" in parts:
        pipes: dict[str, Any] = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        program = [sys.executable, "-c", _AGAIN]
        with (
            subprocess.Popen(program, cwd=scratch, env=environment(*sides[0]), **pipes) as old,
            subprocess.Popen(program, cwd=scratch, env=environment(*sides[1]), **pipes) as new,
        ):
            runs: list[Any] = [partial(ask, child) for child in (old, new)]
            [run(0) for run in runs]
            yield in_turns("`make_lists` again", runs, 10)


def ask(child: Any, seed: int) -> list[float]:
    print(seed, file=child.stdin, flush=True)
    return json.loads(child.stdout.readline())


def beside_lexsync() -> Rows:
    """lexsync is handed its candidates, so optseg's matching is also timed apart from the rest."""
    heard: list[float] = []

    def listener(task: str, _: float | None) -> None:
        heard.extend([time.process_time()] * (task == "Matching"))

    def run(options: dict[str, Any], effort: float, seed: int) -> pd.DataFrame:
        with optseg.listening(listener):
            return optseg.make_lists(**options, effort=effort, seed=seed).items

    for task, options in CONTRASTS.items():
        pool, theirs = lexsync_runs(options)
        rows = []
        for seed in range(6):  # the first only warms up
            runs = {f"optseg, effort {e}": partial(run, options, e, seed) for e in LOW_EFFORTS}
            for method, call in (runs | {f"lexsync, {m}": f for m, f in theirs.items()}).items():
                heard.clear()
                chosen, seconds = cpu_timed(call)
                times = {"matching, CPU s": heard[-1] - heard[0] if heard else seconds}
                row = {"task": task, "method": method} | times | {"whole call": seconds}
                rows += [row | figures(chosen, pool, options["match"])] * (seed > 0)
        medians = pd.DataFrame(rows).groupby(["task", "method"], sort=False).median()
        yield from medians.reset_index().to_dict("records")


def beside_peer(name: str, k: int, effort: float, theirs: Callable[..., Any], seeds: int) -> dict:
    X = data_set(name)
    columns = kplus_columns(X)
    runs = [ours(X, k, "kplus", effort=effort), partial(theirs, columns, k)]
    runs[0](0)
    found = [[run(seed) for run in runs] for seed in range(1, seeds + 1)]
    table = np.array([[(kplus_loss(columns, labels), s) for labels, s in own] for own in found])
    (loss, seconds), (its_loss, its_seconds) = np.median(table, axis=0)
    row = {"data, K": f"{name}, {k}", "loss": loss, "its loss": its_loss, "CPU s": seconds}
    return row | {"its CPU s": its_seconds, "its time / ours": its_seconds / seconds}


def beside_aba() -> Rows:
    small = [(1000, 4), (1000, 10), (1000, 25), (1000, 100), (2000, 40), (5000, 8), (5000, 250)]
    for n, k in [*small, (10_000, 20), (100_000, 50)]:
        yield beside_peer(f"n{n}", k, LOWEST_EFFORT, lambda c, k, _: peers.run_aba(c, k), 9)


def beside_anticlust() -> Rows:
    recorded = dict(list(pd.read_csv(need("lists/peer_results.csv")).groupby("data")))
    for name in ("brunel", "oasis", "n1000", "n10000", "n100000"):
        best = best_of_anticlust(recorded[name])
        call = peers.anticlust_call(best["method"], best["reps"], best["partners"])
        yield beside_peer(
            name, GROUPS[name], 1, lambda c, k, seed, r=call: peers.run_anticlust(c, k, r, seed), 1
        )


def main() -> None:
    if len(sys.argv) < 2 or not Path(sys.argv[1], "optseg").is_dir():
        sys.exit(__doc__)
    parts = sys.argv[2:] or ["first", "command", "again", "lexsync", "aba", "anticlust"]
    if {"first", "command", "again"} & set(parts):
        with tempfile.TemporaryDirectory() as scratch:
            rows = beside_older(Path(sys.argv[1]).resolve(), parts, Path(scratch))
            show("Beside the older optseg", list(rows))
    if "lexsync" in parts and find_spec("lexsync"):
        show("Beside lexsync (medians of 5)", list(beside_lexsync()))
    if "aba" in parts and peers.has_aba():
        show("Beside ABA, at the lowest effort (medians of 9)", list(beside_aba()))
    if "anticlust" in parts and peers.has_r_package("anticlust"):
        show("Beside anticlust's best method (one run)", list(beside_anticlust()))


if __name__ == "__main__":
    main()
