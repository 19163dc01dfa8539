"""Timed tasks: the error of response times in a real window, and the speed of ordering trials.

python benchmarks/timing.py [keys | order]

`keys` needs Xvfb, libXtst and PsychoPy. `order` uses python-pseudorandom if it is installed.
"""

import ctypes
import random
import runpy
import sys
import tempfile
import time
import warnings
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pandas as pd
from common import ROOT, cpu_timed, show

import optseg
from optseg.experiment.storage.responses import read_raters
from optseg.experiment.timed.items import as_items
from optseg.experiment.timed.order import ordered


def items(count):
    n = np.arange(count)
    table = {"item": [f"item{own}" for own in n], "prime": [f"prime{own}" for own in n]}
    kinds = {
        "lexicality": np.where(n % 2, "word", "nonword"),
        "prime_type": (n // 2 % 4).astype(str),
    }
    return pd.DataFrame(table | kinds)


def presser(display):
    """Presses and releases a key with no time between, and returns when that was."""
    x11, test = ctypes.CDLL("libX11.so.6"), ctypes.CDLL("libXtst.so.6")
    x11.XOpenDisplay.restype = ctypes.c_void_p
    server = ctypes.c_void_p(x11.XOpenDisplay(display.encode()))

    def press(key):
        code = x11.XKeysymToKeycode(server, ord(key)) & 0xFF
        for is_down in (1, 0):
            test.XTestFakeKeyEvent(server, code, is_down, 0)
        sent = time.perf_counter()  # the same clock in every process, on Linux
        x11.XFlush(server)
        return sent

    return press


def keys(count=200):
    tests = runpy.run_path(str(ROOT / "tests/experiment/runners/test_timed_window.py"))
    rng, true = np.random.default_rng(0), []
    with tempfile.TemporaryDirectory() as home:
        spare = items(count + 2)[count:]
        options = {"items": items(count), "practice": spare, "mask_ms": 100, "interval_ms": 100}
        study = optseg.new_study(Path(home, "s"), task="lexical-decision", break_every=0, **options)
        answers = pd.read_csv(study / "design.csv").query("participant == 1")["expected_key"]
        with tests["WINDOW"]["opened"]((1024, 768), home) as lab:
            lab.start("study", "run", study, "--participant", 1)
            tests["until_the_keys"](lab)
            press, due = presser(lab.env["DISPLAY"]), iter(answers)
            while words := lab.app.stdout.readline().decode().split():
                if words[:2] == ["showing", "choice"]:
                    lab.keys("Return")
                elif words[:2] == ["showing", "timed"]:
                    time.sleep(rng.uniform(0.1, 0.3))
                    true.append(press(next(due)) - float(words[2]))
        rows = read_raters(study / "data")[0].rows
    errors = 1000 * (pd.to_numeric(rows["rt"]) - true)
    row = {"presses": len(true), "lost": int(errors.isna().sum()), "mean error (ms)": errors.mean()}
    show("Injected keys", [row | {"SD": errors.std(), "largest": errors.abs().max()}])


def with_pseudorandom(table):
    from datamatrix import convert
    from pseudorandom import Enforce, MaxRep

    matrix = convert.from_pandas(table)
    wishes = Enforce(matrix)
    for name in ("lexicality", "prime_type"):
        wishes.add_constraint(MaxRep, cols=[matrix[name]], maxrep=3)
    return cpu_timed(wishes.enforce)[1]


def order():
    table, names, rng = items(480), ["lexicality", "prime_type"], random.Random(0)
    own = as_items(table, ["item", *names], names)
    row = {"optseg": np.median([cpu_timed(ordered, own, 3, 4, rng)[1] for _ in range(101)])}
    if find_spec("pseudorandom"):
        row["pseudorandom"] = np.median([with_pseudorandom(table) for _ in range(11)])
        row["ratio"] = row["pseudorandom"] / row["optseg"]
    show("Seconds to order 480 trials", [row])
    rows = []
    for task, more in [
        ("best-worst", {}),
        ("categorisation", {"items": items(200), "answer": "lexicality"}),
    ]:
        for people in (100, 1000):
            with tempfile.TemporaryDirectory() as home:
                study = optseg.new_study(Path(home, "s"), task=task, seed=1, **more)
                optseg.set_study(study, participants=people)
                seconds = cpu_timed(optseg.simulate_study, study, seed=1)[1]
            rows.append({"task": task, "participants": people, "seconds": seconds})
    show("study simulate, with about 200 trials each", rows)


if __name__ == "__main__":
    warnings.simplefilter("ignore", UserWarning)
    for name in sys.argv[1:] or ["keys", "order"]:
        {"keys": keys, "order": order}[name]()
