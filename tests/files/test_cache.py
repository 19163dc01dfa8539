import json
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from optseg.files import resources


def test_runs_that_need_the_same_arrays_compute_them_once(empty_cache):
    calls = []

    def compute():
        calls.append(time.sleep(0.1))
        return {"values": np.arange(3)}

    with ThreadPoolExecutor(3) as pool:
        found = list(pool.map(lambda _: resources.cached("some", "key", compute), range(3)))
    assert len(calls) == 1 and [own["values"].tolist() for own in found] == [[0, 1, 2]] * 3
    assert [file.suffix for file in (empty_cache / "computed").iterdir()] == [".npz"]


def test_a_cache_that_cannot_be_written_only_costs_time(empty_cache):
    empty_cache.touch()
    assert resources.cached("some", "key", lambda: {"values": np.ones(1)})["values"] == 1


@pytest.mark.slow
def test_nltks_folders_are_known_without_importing_it():
    program = """
import json, os, sys
from optseg.files.resources import _nltk_folders
ours, was_loaded = _nltk_folders(), "nltk" in sys.modules
import nltk
print(json.dumps([was_loaded, *(list(map(os.path.normpath, x)) for x in (ours, nltk.data.path))]))
"""
    was_loaded, ours, theirs = json.loads(subprocess.check_output([sys.executable, "-c", program]))
    assert not was_loaded and set(theirs) <= set(ours)
