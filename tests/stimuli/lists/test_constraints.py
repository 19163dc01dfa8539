"""Any mix of constraints is met exactly or refused, and a refusal is true."""

from itertools import product

import numpy as np
import pandas as pd
import pytest

from optseg import OptsegError, make_lists

pytestmark = pytest.mark.slow


def random_request(seed, n):
    rng = np.random.default_rng(seed)

    def codes(per_value, filled):
        values = rng.permutation(n) // per_value
        return [f"v{value}" if rng.random() < filled else "" for value in values]

    k = int(rng.integers(1, 4) if n > 10 else 2)
    table = pd.DataFrame({
        "item": [f"i{number}" for number in range(n)],
        "x": np.where(rng.random(n) < 0.05 * (n > 10), np.nan, rng.normal(size=n)),
        "y": rng.integers(0, 5, n),
        "kind": rng.choice(list("pqr"), n),
        "side": rng.permutation(n) % 2,
        "together": codes(rng.integers(2, 4), rng.choice([0.4, 1])),
        "apart": codes(rng.integers(2, 4), 0.7),
        "one_per": codes(2, 0.8),
        "fixed": [str(rng.integers(k) + 1) * (rng.random() < 0.02 + 1 / n) for _ in range(n)],
    })  # fmt: skip
    options = {"n_lists": k, "match": ["x", "y", "kind"][: rng.integers(1, 4)]}
    options |= {name: name for name in ("together", "apart", "fixed") if rng.random() < 0.45}
    if rng.random() < 0.4:
        options |= {"contrast": "side=0,1", "yoke": bool(rng.random() < 0.6)}
        options |= {"tolerance": "y=1"} if options["yoke"] and rng.random() < 0.4 else {}
    if rng.random() < 0.65:
        options["sizes"] = rng.integers(1, max(3, n // 8), k).tolist()
        options |= {"one_per": "one_per"} if rng.random() < 0.4 else {}
    options["objective"] = rng.choice(["distribution"] * 3 + ["kplus", "diversity", "dispersion"])
    return table, options


def broken_rule(table, options, labels):
    """`labels` holds each item's list from 1, or 0."""
    k = options["n_lists"]
    side = table["side"].to_numpy() * ("contrast" in options)
    counts = np.zeros((side.max() + 1, k + 1), int)
    np.add.at(counts, (side, labels), 1)
    if "sizes" in options:
        if (counts[:, 1:] != options["sizes"]).any():
            return "sizes"
    elif (
        counts[:, 0].any() or max(*np.ptp(counts[:, 1:], axis=1), np.ptp(counts[:, 1:].sum(0))) > 1
    ):
        return "sizes"
    if options.get("yoke") and (counts[0, 1:] != counts[1, 1:]).any():
        return "yoke"
    for rule in {"together", "apart", "one_per", "fixed"} & set(options):
        column = table[rule].to_numpy()
        for value in set(column) - {""}:
            own = labels[column == value]
            if {
                "together": lambda own=own: len(set(own)) > 1,
                "apart": lambda own=own: len(set(own[own > 0])) < (own > 0).sum(),
                "one_per": lambda own=own: (own > 0).sum() > 1,
                "fixed": lambda own=own, value=value: (own != int(value)).any(),
            }[rule]():
                return rule
    return None


def attempt(table, options, seed):
    """The lists after checking them, or None if they were refused."""
    try:
        lists = make_lists(table, **options, effort=0.002, seed=seed)
    except OptsegError:
        return None
    items = lists.items
    assert sorted([*items["item"], *lists.left_out["item"]]) == sorted(table["item"])
    labels = table["item"].map(items.set_index("item")["list"]).fillna(0).to_numpy(int)
    assert broken_rule(table, options, labels) is None
    if options.get("yoke"):
        sets = items.groupby("yoke")
        assert (sets.size() == 2).all() and (sets["side"].nunique() == 2).all()
        assert (sets["list"].nunique() == 1).all()
        assert "tolerance" not in options or (sets["y"].agg(np.ptp) <= 1).all()
    return lists


@pytest.mark.parametrize("first", range(0, 200, 50))
def test_any_mix_is_met_or_refused(first):
    results = [attempt(*random_request(seed, 60), seed) for seed in range(first, first + 50)]
    assert sum(lists is not None for lists in results) >= 25


def test_a_refusal_means_that_brute_force_finds_nothing():
    every_assignment = np.array(list(product(range(3), repeat=8)))
    refused = 0
    for seed in range(120):
        table, options = random_request(seed, 8)
        options.pop("tolerance", None)
        if attempt(table, options, seed) is None:
            refused += 1
            per_list = 2 if "contrast" in options else 1
            total = per_list * sum(options["sizes"]) if "sizes" in options else 8
            possible = every_assignment[(every_assignment > 0).sum(axis=1) == total]
            assert all(broken_rule(table, options, labels) for labels in possible), (seed, options)
    assert 15 < refused < 100
