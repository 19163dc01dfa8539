import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from optseg.files import cache


def test_runs_that_need_the_same_arrays_compute_them_once(empty_cache):
    calls = []

    def compute():
        calls.append(time.sleep(0.1))
        return {"values": np.arange(3)}

    with ThreadPoolExecutor(3) as pool:
        found = list(pool.map(lambda _: cache.cached_arrays("some", "key", compute), range(3)))
    assert len(calls) == 1 and [own["values"].tolist() for own in found] == [[0, 1, 2]] * 3
    assert [file.suffix for file in (empty_cache / "computed").iterdir()] == [".npz"]


def test_a_cache_that_cannot_be_written_only_costs_time(empty_cache):
    empty_cache.touch()
    assert cache.cached_arrays("some", "key", lambda: {"values": np.ones(1)})["values"] == 1
