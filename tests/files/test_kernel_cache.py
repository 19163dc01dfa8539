"""Compiled code is kept in the user's cache, and never inside the package."""

import os
import shutil
import subprocess
import sys

import pytest

pytestmark = pytest.mark.slow
PROGRAM = """
import numpy
from optseg.engine.loss import long_tails
from optseg.features import edit_index
from optseg.phonology import align
long_tails.items_preventing_equal_means(numpy.exp(numpy.arange(40.0)), numpy.array([20, 20]))
print(len(long_tails._deal_tail.stats.cache_hits), align.least_costs.stats.cache_path)
"""


@pytest.fixture
def site(root, tmp_path):
    unwanted = shutil.ignore_patterns("__pycache__", "data")
    shutil.copytree(root / "optseg", tmp_path / "site" / "optseg", ignore=unwanted)
    return tmp_path / "site"


def run_from(site, cache):
    """Return how many kernels were loaded, and the folder that is meant for those that align."""
    env = {name: value for name, value in os.environ.items() if name != "NUMBA_CACHE_DIR"}
    env |= {"PYTHONPATH": str(site), "OPTSEG_CACHE": str(cache), "PYTHONDONTWRITEBYTECODE": "1"}
    before = set(site.rglob("*"))
    printed = subprocess.check_output([sys.executable, "-c", PROGRAM], cwd=site, env=env, text=True)
    assert set(site.rglob("*")) == before
    return printed.strip().split(" ", 1)


def test_kernels_are_loaded_again_until_a_source_changes(site, tmp_path):
    cache = tmp_path / "cache"
    loaded, folder = run_from(site, cache)
    assert loaded == "0" and folder.startswith(str(cache / "kernels"))
    assert run_from(site, cache)[0] == "1"
    with (site / "optseg/engine/simd.py").open("a") as file:  # numba itself would not notice this
        file.write("# another release\n")
    assert run_from(site, cache)[0] == "0"


def test_a_cache_that_cannot_be_written_only_costs_time(site, tmp_path):
    (tmp_path / "a file").touch()
    assert run_from(site, tmp_path / "a file" / "cache") == ["0", "None"]
