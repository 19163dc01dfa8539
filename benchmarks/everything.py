"""The time and peak memory of every step, through every face, at three sizes, in two languages.

    python benchmarks/everything.py --steps score analyse --faces terminal --sizes usual large
    python benchmarks/everything.py --limits

The whole grid is long, so choose a part. Each cell runs on one thread in a new process, on Linux:

    terminal, python   from starting Python until the result is saved
    app                a job in the app's worker, once that has started
    app-again          the same job for the second time in that worker

The exit status is 1 if a step fails, or if input past a limit is not refused for that reason.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
import warnings
from itertools import product
from pathlib import Path

from common import ROOT
from faces import FACES
from workloads import CASES, LEFT_OUT, TOO_MUCH, Inputs

from optseg.cli.flags import flag
from optseg.core.step import steps

SIZES, CAP, QUICK = ["small", "usual", "large"], 2 * 10**9, 10  # bytes; CPU seconds
THREADS = ["OMP_NUM_THREADS", "NUMBA_NUM_THREADS", "LOKY_MAX_CPU_COUNT"]


def step_of(case):
    return case.partition(":")[0]


def typed(name, values, out):
    """The request as the terminal takes it."""
    words = steps()[name].command.split()
    for option in (own for own in steps()[name].options if own.field in values):
        given = values[option.field]
        for value in given if isinstance(given, list) else [given]:
            if option.is_argument:
                words.append(str(value))
            elif value is True:
                words.append(flag(option))
            else:
                words.append(f"{flag(option)}={value}")
    return words + ["--out", out] * bool(out)


def request_of(name, values_of, inputs):
    inputs.scratch = Path(Path(tempfile.mkdtemp(dir="scratch")).resolve().relative_to(Path.cwd()))
    values, step = values_of(inputs), steps().get(name)
    if step and "seed" in step.spec.model_fields:
        values["seed"] = inputs.seed
    return name, values, inputs.out("result") if step and step.is_saved else ""


def measure(case, values_of, inputs, face, empty_cache=False, cap=0):
    Path("scratch").mkdir(exist_ok=True)
    times = 2 if face == "app-again" else 1
    requests = [request_of(step_of(case), values_of, inputs) for _ in range(times)]
    asked = [face, typed(*requests[0]) if face == "terminal" else requests, cap]
    environment = os.environ | dict.fromkeys(THREADS, "1") | {"PYTHONPATH": str(ROOT)}
    environment.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed package has its bytecode
    if empty_cache:
        caches = ["OPTSEG_CACHE", "NUMBA_CACHE_DIR"]
        environment |= {name: str(Path(inputs.out(name)).resolve()) for name in caches}
    command = [sys.executable, str(ROOT / "benchmarks/faces.py"), json.dumps(asked)]
    cost = json.loads(subprocess.check_output(command, env=environment))
    shutil.rmtree("scratch")
    return cost


def row(*cells):
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


def head(*names):
    row(*names, "Wall s", "CPU s", "Peak MB", "Fault")
    print("|---" * (len(names) + 4) + "|")


def figures(cost):
    formats = {"wall": ".2f", "cpu": ".2f", "mb": ".0f"}
    return [format(cost[name], how) if name in cost else "" for name, how in formats.items()]


def chosen(cases, names):
    return [case for case in cases if not names or {case, step_of(case)} & set(names)]


def grid(asked):
    """Yields each cell's fault, if it has one."""
    head("Step", "Language", "Input", "Face")
    for name in chosen(CASES, asked.steps):
        case = CASES[name]
        sizes = dict(zip(SIZES if case.sizes[1:] else ["usual"], case.sizes, strict=True))
        faces = [face for face in asked.faces if step_of(name) in steps() or face == "python"]
        for language, size, face in product(asked.languages, asked.sizes, faces):
            if language in case.languages and size in sizes:
                cost = measure(
                    name,
                    lambda inputs, case=case, n=sizes[size]: case.values(inputs, n),
                    Inputs(language, asked.seed),
                    face,
                    asked.empty_cache,
                )
                row(
                    name,
                    language,
                    f"{sizes[size]:,} {case.unit}",
                    face,
                    *figures(cost),
                    cost["error"] or "",
                )
                yield cost["error"]


def limits(asked):
    head("Past the limit", "Face")
    for name, face in product(chosen(TOO_MUCH, asked.steps), asked.faces):
        reason, values_of = TOO_MUCH[name]
        cost = measure(name, values_of, Inputs("en", asked.seed), face, cap=CAP)
        if reason not in (cost["error"] or ""):
            fault = cost["error"] or "not refused"
        else:
            fault = "slow" * (cost["cpu"] > QUICK)
        row(f"{name} ({reason})", face, *figures(cost), fault)
        yield fault


def main():
    if missing := set(steps()) - set(map(step_of, CASES)) - set(LEFT_OUT):
        sys.exit(f"workloads.py has no case for {', '.join(sorted(missing))}.")
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    names = sorted({*CASES, *TOO_MUCH, *map(step_of, CASES)})
    parser.add_argument("--steps", nargs="+", choices=names, metavar="STEP", help=", ".join(names))
    for name, choices in {"faces": FACES, "sizes": SIZES, "languages": ["en", "es"]}.items():
        parser.add_argument(f"--{name}", nargs="+", choices=choices, default=choices)
    parser.add_argument("--seed", type=int, default=1, help="Another seed draws other inputs.")
    parser.add_argument("--empty-cache", action="store_true", help="As just after installing.")
    parser.add_argument(
        "--limits", action="store_true", help=f"Time refusals, in {CAP / 1e9:g} GB."
    )
    parser.add_argument("--inputs", type=Path, help="A folder that keeps the inputs between runs.")
    asked = parser.parse_args()
    warnings.simplefilter("ignore", UserWarning)
    with tempfile.TemporaryDirectory() as temporary:
        (folder := asked.inputs or Path(temporary)).mkdir(parents=True, exist_ok=True)
        os.chdir(folder)
        faults = list((limits if asked.limits else grid)(asked))
    print("\nLeft out:", "; ".join(f"{name} {why}" for name, why in LEFT_OUT.items()))
    sys.exit(int(any(faults)))


if __name__ == "__main__":
    main()
