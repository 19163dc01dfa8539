"""Long-tailed features. All pools but heavy-tail.csv are simulated."""

import html
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from messages import mentions
from scipy.stats import ks_2samp

from optseg import anticluster, check_lists, make_lists
from optseg.stimuli.lists.paper_text.methods import write_methods

DRAWS = {
    "pareto": lambda rng, n: rng.pareto(1.1, n),
    "left": lambda rng, n: -rng.lognormal(0, 1.5, n),
    "zeros": lambda rng, n: rng.lognormal(0, 1.5, n) * (rng.random(n) < 0.3),
}


def gaps_of(values, labels):
    lists = [np.asarray(values)[labels == label] for label in np.unique(labels)]
    moments = np.ptp([(own.mean(), own.std(ddof=1)) for own in lists], axis=0)
    ks = max(ks_2samp(a, b, method="asymp").statistic for a, b in combinations(lists, 2))
    return *(moments / np.std(values, ddof=1)), round(ks, 9)


@pytest.mark.slow
def test_raw_counts_match_in_shape_and_the_extreme_words_are_named(samples, tmp_path):
    lists = make_lists(samples / "heavy-tail.csv", n_lists=4, match="per_million,length", seed=1)
    items, row = lists.items.set_index("word"), lists.balance.iloc[0]
    named = row["extreme_items"].split("; ")
    assert named[:2] == ["be", "think"] and items.at["be", "list"] != items.at["think", "list"]
    rest = items.drop(named)
    whole, without = (gaps_of(own["per_million"], own["list"]) for own in (items, rest))
    assert whole[2] <= 0.05 and max(without[:2]) < 0.05
    assert (row["mean_gap"], row["mean_gap_without"]) == pytest.approx(
        (whole[0], without[0]), abs=1e-6
    )
    page = html.unescape((lists.save(tmp_path) / "report.html").read_text("utf-8"))
    before, methods = page.split("<h2>Methods")
    assert all('"be" (5,747)' in text for text in (repr(lists), before, methods))


@pytest.mark.slow
@pytest.mark.parametrize("size", [None, 100])
@pytest.mark.parametrize("kind", DRAWS)
def test_long_tails_match_in_shape_under_a_constraint(kind, size):
    rng, n = np.random.default_rng(3), 1200 if size else 400
    pool = pd.DataFrame({"item": [f"i{i}" for i in range(n)], "x": DRAWS[kind](rng, n)})
    pool["family"] = np.arange(n) // 2
    items = make_lists(pool, n_lists=4, size=size, match="x", apart="family", seed=1).items
    mean_gap, _, ks_gap = gaps_of(items["x"], items["list"])
    assert ks_gap <= 0.05 and not items.duplicated(["list", "family"]).any()
    assert size is None or mean_gap < 0.05


@pytest.mark.slow
def test_items_that_belong_together_stay_together(samples):
    pool = pd.read_csv(samples / "heavy-tail.csv").assign(pair=np.arange(400) // 2)
    lists = make_lists(pool, n_lists=2, match="per_million", together="pair", effort=0.2, seed=1)
    assert (lists.items.groupby("pair")["list"].nunique() == 1).all()
    assert lists.balance["ks_gap"][0] <= 0.05


@pytest.mark.slow
def test_log_normal_items_match_in_mean_sd_and_shape():
    X = np.random.default_rng(0).lognormal(0, 0.75, (2000, 3))
    labels = anticluster(X, 8, seed=1)
    assert (np.max([gaps_of(column, labels) for column in X.T], 0) < [0.006, 0.006, 0.06]).all()


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize(
    ("typical", "n_items", "n_lists"), [(60, 360, 3), (3, 360, 3), (60, 600, 5)]
)
def test_raw_counts_match_in_the_means_of_their_logs(typical, n_items, n_lists, seed):
    counts = np.floor(typical * np.random.default_rng(seed).lognormal(0, 1.7, n_items))
    pool = pd.DataFrame({"item": [f"i{i}" for i in range(n_items)], "count": counts})
    items = make_lists(pool, n_lists=n_lists, match="count", effort=0.3, seed=seed).items
    log_gap, _, ks_gap = gaps_of(np.log1p(items["count"].to_numpy(float)), items["list"])
    assert log_gap <= 0.05 and ks_gap <= 0.05


def test_the_paragraph_quotes_an_extreme_sentence_unchanged():
    sentences = [f"They saw it {number} times." for number in range(60)]
    table = pd.DataFrame({"sentence": sentences, "count": np.r_[900, np.linspace(0, 2, 59)]})
    lists = make_lists(table, match="count", effort=0.001, seed=1)
    assert '"They saw it 0 times." (900)' in write_methods(lists.findings()).paragraph


def test_only_a_step_that_has_exclude_advises_it():
    items = pd.DataFrame({"item": [f"i{i}" for i in range(40)], "x": [*range(39), 1000]})
    lists = make_lists(items, match="x", effort=0.01, seed=1)
    assert mentions(lists.warnings, "extreme", "`exclude`")
    warnings = check_lists(lists.items, match="x").warnings
    assert mentions(warnings, "extreme", "`where`") and not mentions(warnings, "exclude")
