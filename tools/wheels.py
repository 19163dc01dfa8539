"""Print the table in docs/install.md: on which systems and Pythons optseg needs no compiler.

    python tools/wheels.py

It asks uv which versions an installation would choose, and then whether each has a wheel. Asking
for wheels only would not do, since uv would then go back to versions that no user gets.
"""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import product
from pathlib import Path

import tomli

PROJECT = Path(__file__).resolve().parents[1] / "pyproject.toml"
SYSTEMS = {
    "Windows, x64": "x86_64-pc-windows-msvc",
    "Windows on Arm": "aarch64-pc-windows-msvc",
    "Mac, Apple processor": "aarch64-apple-darwin",
    "Mac, Intel processor": "x86_64-apple-darwin",
    "Linux, x64": "x86_64-unknown-linux-gnu",
    "Linux on Arm": "aarch64-unknown-linux-gnu",
}
PYTHONS = [f"3.{minor}" for minor in range(10, 16)]
EXTRAS = ["", "lab", "models"]
PSYCHOPY_PYTHONS = PYTHONS[:3]  # it declares an upper limit, which pip obeys and uv ignores
PURE_PYTHON = {"esprima", "moviepy", "pyparallel"}  # these need no compiler, even without a wheel


def obstacles(system: str, extra: str, python: str) -> list[str]:
    """Return the packages that keep this installation from working."""
    if extra == "lab" and python not in PSYCHOPY_PYTHONS:
        return ["psychopy"]
    command = [sys.executable, "-m", "uv", "pip", "compile", "--quiet", str(PROJECT)]
    command += ["--format=pylock.toml", f"--python-platform={SYSTEMS[system]}"]
    command += [f"--python-version={python}"]
    if extra:
        command.append(f"--extra={extra}")
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode:
        return [" ".join(done.stderr.split())]
    return [
        f"{package['name']} {package['version']}"
        for package in tomli.loads(done.stdout)["packages"]
        if not package.get("wheels") and package["name"] not in PURE_PYTHON
    ]


def main() -> None:
    cases = list(product(SYSTEMS, EXTRAS, PYTHONS))
    with ThreadPoolExecutor(4) as pool:
        found = dict(zip(cases, pool.map(lambda case: obstacles(*case), cases), strict=True))
    print("| System | optseg | With `lab` | With `models` |\n|---|---|---|---|")
    for system in SYSTEMS:
        cells = [
            ", ".join(python for python in PYTHONS if not found[system, extra, python]) or "none"
            for extra in EXTRAS
        ]
        print("|", " | ".join([system, *cells]), "|")
    print()
    for (system, extra, python), packages in found.items():
        if packages:
            print(f"{system}, {extra or 'core'}, {python}: {', '.join(packages)}")


if __name__ == "__main__":
    main()
