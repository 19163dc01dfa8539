import os
import signal
import subprocess
import sys
import threading
import time
from itertools import combinations

import numpy as np
import pytest
from scipy.spatial.distance import pdist, squareform
from scipy.stats import ks_2samp, zscore

from optseg import Cancelled, OptsegError, anticluster, listening
from optseg.engine.gaps import feature_gaps, mean_cosine_distance


def partitions(items, sizes):
    if not sizes:
        yield []
        return
    for first in combinations(items, sizes[0]):
        for rest in partitions([item for item in items if item not in first], sizes[1:]):
            yield [list(first), *rest]


def loss_function(X, objective):
    z = zscore(X, ddof=1)
    table = squareform(pdist(z))
    columns = np.hstack([z, zscore(z**2, ddof=1)]) if objective == "kplus" else z

    def loss(groups):
        within = [table[pair] for group in groups for pair in combinations(group, 2)]
        if objective in ("diversity", "dispersion"):
            return -sum(within) if objective == "diversity" else -min(within)
        return sum(len(group) * (columns[group].mean(axis=0) ** 2).sum() for group in groups)

    return loss


@pytest.mark.slow
@pytest.mark.parametrize("objective", ["variance", "kplus", "diversity", "dispersion"])
@pytest.mark.parametrize("sizes", [[6, 6], [3, 3, 3], [2, 3, 5], [4, 8]])
def test_it_finds_the_optimum_that_exhaustive_search_finds(objective, sizes):
    X = np.random.default_rng(len(objective) + sum(sizes)).standard_normal((sum(sizes), 2))
    loss = loss_function(X, objective)
    labels = anticluster(X, sizes, objective, seed=1)
    assert np.bincount(labels).tolist() == sizes
    found = loss([np.flatnonzero(labels == k) for k in range(len(sizes))])
    assert found == pytest.approx(min(map(loss, partitions(range(len(X)), sizes))), abs=1e-5)


@pytest.mark.slow
def test_the_default_matches_means_sds_shapes_and_correlations_at_once():
    rng = np.random.default_rng(0)
    X = np.column_stack([rng.normal(size=300), rng.lognormal(size=300), rng.poisson(3, 300)])
    X[:, 0] += X[:, 2] / 2
    labels = anticluster(X, 3, seed=1, effort=0.3)
    for column in X.T:
        found = feature_gaps([column[labels == k] for k in range(3)], column.std(ddof=1))
        assert found.mean_gap < 0.01 and found.sd_gap < 0.1 and found.ks_gap < 0.061
    assert np.ptp([np.corrcoef(X[labels == k].T)[0, 2] for k in range(3)]) < 0.05


def test_a_large_pool_is_balanced_even_at_a_low_effort():
    X = np.random.default_rng(0).standard_normal((60_000, 5))
    labels = anticluster(X, 200, "kplus", effort=0.1, seed=1)
    assert np.ptp(np.bincount(labels, X[:, 0]) / 300) < 0.01  # random lists give 0.3


@pytest.mark.slow
def test_a_table_of_distances_gives_what_its_points_give():
    X = np.random.default_rng(0).standard_normal((12, 2)) * [1, 50]
    from_points = anticluster(X, 3, "diversity", standardise=False, seed=1)
    from_table = anticluster(squareform(pdist(X)), 3, "diversity", metric="precomputed", seed=2)
    assert (
        np.equal.outer(from_points, from_points) == np.equal.outer(from_table, from_table)
    ).all()


@pytest.mark.parametrize("objective", ["distribution", "kplus", "diversity", "dispersion"])
@pytest.mark.parametrize(
    ("X", "k"),
    [(np.ones((9, 2)), 2), ([1, 2, 3], 3), ([1, 2, 3], 1), ([5], 1), ([0, 0, 0, 1, 1e150], 2)],
)
def test_degenerate_pools_are_still_split_evenly(X, k, objective):
    counts = np.bincount(anticluster(X, k, objective, seed=1))
    assert len(counts) == k and counts.sum() == len(X) and np.ptp(counts) <= 1


@pytest.mark.parametrize(
    ("arguments", "options", "message"),
    [
        (([1, np.nan, 3], 2), {}, r"X\[1, 0\] is nan"),
        ((["a", "b"], 2), {}, "numbers only"),
        (([1, 2], 3), {}, "from 1 to 2 groups"),
        (([1, 2, 3], [1, 1]), {}, "add up to the 3 items"),
        (([1, 2], 2, "kpluss"), {}, 'Did you mean "kplus"'),
        (([1, 2], 2), {"effort": 0}, "above 0"),
        (([1, 2], 2), {"seed": -1}, "whole number"),
        ((np.eye(2), 2), {"metric": "precomputed"}, "needs features"),
        ((np.eye(2), 2, "diversity"), {"metric": "precomputed"}, "similarities"),
        (([[0, 1], [2, 0]], 2, "diversity"), {"metric": "precomputed"}, "symmetric"),
        ((np.arange(10_001), 2, "diversity"), {}, "at most 10,000"),
    ],
)
def test_bad_input_is_explained(arguments, options, message):
    with pytest.raises(OptsegError, match=message):
        anticluster(*arguments, **options)


def test_gaps_agree_with_scipy():
    rng = np.random.default_rng(1)
    lists = [rng.integers(0, 9, size).astype(float) for size in (20, 31, 50)]
    found = feature_gaps(lists, 2.0)
    assert found.ks_gap == pytest.approx(
        max(ks_2samp(*p).statistic for p in combinations(lists, 2))
    )
    assert found.sd_gap == pytest.approx(np.ptp([np.std(v, ddof=1) for v in lists]) / 2)
    vectors = rng.standard_normal((30, 5))
    unit = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    assert mean_cosine_distance(unit) == pytest.approx(pdist(vectors, "cosine").mean())


@pytest.mark.slow
def test_threads_and_processor_do_not_change_the_result(tmp_path):
    program = (
        "import os, numpy, optseg\n"
        "if 'ONE' in os.environ and hasattr(os, 'sched_setaffinity'):\n"
        "    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})\n"
        "X = numpy.random.default_rng(0).standard_normal((150, 3))\n"
        "print(*optseg.anticluster(X, 3, seed=4, effort=0.4))"
    )
    plain = {"ONE": "1", "NUMBA_CPU_NAME": "generic", "NUMBA_CACHE_DIR": str(tmp_path)}
    plain |= {"NUMBA_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}
    first, second = (
        subprocess.run([sys.executable, "-c", program], env=os.environ | more, capture_output=True)
        for more in ({"OMP_NUM_THREADS": "4"}, plain)
    )
    assert len(first.stdout.split()) == 150 and first.stdout == second.stdout
    assert second.stderr.count(b"Compiling") == 1


@pytest.mark.slow
@pytest.mark.skipif(os.name == "nt", reason="needs POSIX signals")
def test_a_long_run_shows_progress_and_ctrl_c_ends_it():
    anticluster(np.arange(9), 2)  # compiles
    program = (
        "import signal, optseg; signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        "optseg.anticluster(range(400), 4, effort=5000)"
    )
    with subprocess.Popen([sys.executable, "-c", program], stderr=subprocess.PIPE) as child:
        try:
            assert b"Matching" in child.stderr.read(30)
            child.send_signal(signal.SIGINT)
            assert b"KeyboardInterrupt" in child.communicate(timeout=60)[1]
        finally:
            child.kill()


@pytest.mark.parametrize("objective", ["distribution", "diversity", "dispersion"])
def test_a_listener_stops_a_long_search_and_its_threads(objective):
    X = np.random.default_rng(0).normal(size=(400, 3))
    anticluster(X[:9], 2, objective)  # compiles
    before, heard = set(threading.enumerate()), []

    def listener(task, share):
        heard.append((time.monotonic(), set(threading.enumerate()) - before))
        if len(heard) == 4:
            raise Cancelled

    with pytest.raises(Cancelled), listening(listener):
        anticluster(X, 4, objective, effort=5000, seed=1)
    when, workers = heard[-1]
    assert len(heard) == 4 and time.monotonic() - when < 2
    assert workers and not any(worker.is_alive() for worker in workers)
