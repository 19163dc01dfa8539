"""Every size that a refusal advises can be made."""

import re

import numpy as np
import pandas as pd
import pytest
from messages import facts

from optseg import OptsegError, make_lists, replace_items

QUICK = {"effort": 0.001}


def advised(items=None, **options):
    """Return the size that the refusal names, or None if there is no refusal or no size."""
    try:
        make_lists(items, **options, **QUICK)
    except OptsegError as error:
        found = re.search(r"`size` to (\d+)(?![,.]\d)", str(error))
        return found and int(found[1])
    return None


def random_design(rng):
    """Return simulated items, and constraints of every kind."""
    n = int(rng.integers(20, 150))
    ids = [f"i{number}" for number in range(n)]
    items = pd.DataFrame(
        {
            "item": ids,
            "x": np.where(rng.random(n) < rng.choice([0, 0.15]), np.nan, rng.normal(size=n)),
            "length": rng.integers(3, 12, n),
            "kind": rng.choice(list("abc")[: rng.integers(2, 4)], n),
            "family": rng.integers(0, n // rng.integers(1, 4), n),
            "topic": rng.integers(0, n // 3, n),
            "pair": np.arange(n) // rng.integers(2, 4),
            "home": np.where(np.arange(n) < 2, "1", ""),
        }
    )
    choices = {
        "contrast": ("kind", 0.5),
        "one_per": ("family", 0.4),
        "apart": ("topic", 0.3),
        "together": ("pair", 0.25),
        "fixed": ("home", 0.2),
        "exclude": (ids[-5:], 0.3),
        "keep": (ids[4 : 4 + rng.integers(1, 8)], 0.3),
    }
    options = {name: value for name, (value, chance) in choices.items() if rng.random() < chance}
    if "contrast" in options and rng.random() < 0.5:
        options |= {"yoke": True, "tolerance": {"length": 0} if rng.random() < 0.6 else {}}
    elif not options.keys() & {"contrast", "apart", "together"} and rng.random() < 0.5:
        options["method"] = "greedy"
    return items, options | {"match": "x", "n_lists": int(rng.integers(1, 4))}


@pytest.mark.slow
def test_every_size_that_is_advised_works():
    n_advised = 0
    for seed in range(60):
        rng = np.random.default_rng(seed)
        items, options = random_design(rng)
        asked = int(rng.choice([1, len(items) // 3, len(items) + 1], p=[0.1, 0.3, 0.6]))
        if size := advised(items, size=asked, seed=seed, **options):
            n_advised += 1
            lists = make_lists(items, size=size, seed=seed + 100, **options, **QUICK)
            cells = lists.items.filter(["list", "condition"]).value_counts()
            assert set(cells) == {size}, seed
    assert n_advised >= 35


@pytest.mark.slow
@pytest.mark.parametrize(
    "options",
    [
        {"where": "letters=9..10"},
        {"contrast": "pos=noun,verb", "where": "letters=4..7"},
        {"contrast": "valence=low:..3,high:7..", "yoke": True, "tolerance": "letters=0"},
        {"where": "letters=3", "apart": "sound"},
    ],
)
def test_the_size_for_built_in_words_allows_for_their_families(options):
    options = options | {"match": "frequency,arousal"}
    size = advised(size=5000, seed=1, **options)
    assert size >= 20 and len(make_lists(size=size, seed=2, **options, **QUICK).items) >= size


@pytest.mark.slow
def test_the_size_is_about_the_largest_and_can_be_typed():
    items = pd.DataFrame({"item": range(3000), "x": range(3000), "f": np.arange(3000) % 2100})
    assert 1000 <= advised(items, size=2000, match="x", one_per="f") <= 1050
    assert advised(items, sizes=[2000, 1500], match="x") == 1500


def test_a_size_that_is_too_small_is_raised(simulated):
    assert advised(simulated, size=2, match="rt", keep=list(simulated["item"][:9])) == 5


@pytest.mark.slow
def test_lists_that_are_refilled_are_advised_no_size(simulated, tmp_path):
    lists = make_lists(simulated, size=59, match="rt", **QUICK)
    with pytest.raises(OptsegError, match=facts("add items", "another size")):
        replace_items(lists.save(tmp_path / "l"), list(lists.items["item"][:3]))
