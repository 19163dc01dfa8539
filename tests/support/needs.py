"""A pytest plugin with a marker for each thing that a test may need besides optseg itself.

A test skips where its need is not met, except in CI. Most needs also make a test `slow`.
"""

import os
import shutil
import subprocess
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
DATA = Path(os.environ.get("OPTSEG_TEST_DATA", ROOT.parent / "shared" / "data"))


@dataclass(frozen=True)
class Need:
    description: str
    is_met: Callable[[], object] | None = None  # None leaves the skipping to the test's fixtures
    fixtures: tuple[str, ...] = ()  # a test that takes one of these gets the marker


def find_chromium():
    return shutil.which("chromium") or shutil.which("chromium-browser")


def has_browser():
    return find_chromium() and find_spec("playwright")


def has_display():
    return shutil.which("Xvfb") and shutil.which("xdotool") and find_spec("psychopy")


def has_models_extra():
    return all(map(find_spec, ("gensim", "sentence_transformers", "torch", "transformers")))


def has_r():
    if not shutil.which("Rscript"):
        return False
    command = ["Rscript", "-e", 'find.package("lmerTest"); find.package("ordinal")']
    return subprocess.run(command, capture_output=True).returncode == 0


NEEDS = {
    "browser": Need("Chromium and playwright", has_browser, ("browser",)),
    "data": Need("the research data, which OPTSEG_TEST_DATA names", DATA.is_dir, ("data",)),
    "display": Need("Xvfb, xdotool and the lab extra", has_display),
    "hub": Need("the models extra and the Hugging Face hub", has_models_extra, ("hub",)),
    "installs": Need("a cache of packages for uv"),
    "lab": Need("the lab extra", lambda: find_spec("psychopy")),
    "models": Need("the models extra", has_models_extra),
    "other_browsers": Need("Firefox or WebKitGTK, and its driver"),
    "other_pythons": Need(
        "the Pythons that .ci/pythons installs, in the folder that OPTSEG_TEST_PYTHONS names",
        lambda: os.environ.get("OPTSEG_TEST_PYTHONS"),
    ),
    "r": Need("R, with lmerTest and ordinal", has_r, ("in_r",)),
    "wine": Need("Windows Python under Wine"),
}


@cache
def is_met(name):
    check = NEEDS[name].is_met
    return check is None or bool(check())


def needs_of(item):
    return [marker.name for marker in item.iter_markers() if marker.name in NEEDS]


def pytest_configure(config):
    config.addinivalue_line("markers", "slow: takes long, or has one of the needs")
    for name, need in NEEDS.items():
        config.addinivalue_line("markers", f"{name}: needs {need.description}")


def pytest_itemcollected(item):
    for name, need in NEEDS.items():
        if set(need.fixtures) & set(item.fixturenames):
            item.add_marker(name)
    if needs_of(item):
        item.add_marker("slow")


@pytest.hookimpl(tryfirst=True)  # before the test's fixtures
def pytest_runtest_setup(item):
    for name in needs_of(item):
        if not is_met(name):
            pytest.skip(f"needs {NEEDS[name].description}")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome, report.longrepr = "failed", f"Nothing may skip in CI: {report.longrepr}"
    return report
