import numpy as np
import pandas as pd
import pytest
from messages import facts, mentions

from optseg import OptsegError, check_lists, make_lists

QUICK = {"effort": 0.05, "seed": 1}


@pytest.mark.parametrize(
    "objective", ["distribution", "kplus", "variance", "diversity", "dispersion"]
)
def test_a_split_keeps_every_item_and_column_and_spreads_categories(simulated, objective):
    lists = make_lists(simulated, n_lists=7, match="rating,room", objective=objective, **QUICK)
    back = lists.items.drop(columns="list").set_index("item").loc[simulated["item"]].reset_index()
    pd.testing.assert_frame_equal(back, simulated, check_dtype=False)
    assert np.ptp(lists.items["list"].value_counts()) == 1
    assert (
        np.ptp(pd.crosstab(lists.items["room"], lists.items["list"]).to_numpy(), axis=1).max() <= 1
    )


@pytest.mark.slow
def test_unequal_lists_match_as_well_as_equal_ones(simulated):
    lists = make_lists(simulated, sizes="30,30,60", match="rating,length,room", seed=1)
    assert lists.items["list"].value_counts().sort_index().tolist() == [30, 30, 60]
    assert lists.balance.set_index("feature").at["rating", "mean_gap"] < 0.01
    counts = pd.crosstab(lists.items["room"], lists.items["list"]).to_numpy()
    assert np.abs(counts - counts.sum(axis=1, keepdims=True) * [0.25, 0.25, 0.5]).max() < 1


@pytest.mark.slow
def test_a_weight_buys_a_closer_match():
    table = pd.DataFrame(np.random.default_rng(0).standard_normal((24, 8))).add_prefix("f")
    table.insert(0, "item", range(24))
    gaps = [
        make_lists(
            table, n_lists=4, match=dict.fromkeys(table.columns[1:], 1) | {"f0": w}, **QUICK
        ).balance["mean_gap"][0]
        for w in (0.01, 100)
    ]
    assert gaps[1] < gaps[0] / 5


def test_a_split_balances_missing_values_and_the_rest(simulated):
    simulated.loc[simulated["rating"].nlargest(12).index, "rating"] = np.nan
    lists = make_lists(simulated, n_lists=3, match="rating,rt", **QUICK)
    by_list = lists.items.groupby("list")["rating"]
    assert by_list.count().tolist() == [36] * 3 and np.ptp(by_list.mean()) < 0.01
    assert len(lists.items) == 120 and "12 items have no rating" in lists.notes[0]


def test_a_selection_names_the_items_that_lack_a_feature():
    words = ["cat", "dog", "house", "blick", "tree", "river", "xqz"]
    lists = make_lists(words, size=2, match="frequency", **QUICK)
    assert mentions(lists.notes, "2 items", "frequency", "blick", "xqz", "left out")
    reasons = lists.left_out.set_index("word")["left_out"]
    assert len(reasons) == 3 and "frequency" in reasons["blick"]


def test_an_own_column_comes_before_a_built_in_feature_and_is_never_overwritten():
    table = pd.DataFrame({"w": list("abcd"), "Frequency": [1, 2, 3, 4], "List": list("wxyz")})
    items = make_lists(table, match="frequency", objective="variance", **QUICK).items
    assert list(items) == ["w", "list", "Frequency", "List_original"]
    assert items.groupby("list")["Frequency"].sum().tolist() == [5, 5]


def test_gaps_between_levels_stay_empty(simulated):
    contrast = {"rating": {"low": (None, 4.5), "high": (5.5, None)}}
    lists = make_lists(simulated, n_lists=2, contrast=contrast, match="rt", **QUICK)
    between = simulated["rating"].between(4.5, 5.5, inclusive="neither")
    assert set(lists.left_out["item"]) == set(simulated["item"][between])
    means = lists.items.groupby(["condition", "list"])["rating"].mean()
    assert np.ptp(means["low"]) < 0.03 and np.ptp(means["high"]) < 0.03


def test_yoked_partners_are_close(simulated):
    options = {"contrast": "room=kitchen,bath", "match": "rating", "size": 10, "yoke": True}
    items = make_lists(simulated, **options, **QUICK).items
    partners = items.pivot(index="yoke", columns="condition", values="rating")
    assert partners.shape == (10, 2) and (partners["kitchen"] - partners["bath"]).abs().max() < 0.25


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"id": "room"}, r'repeats "\w+" \(rows 2, '),
        ({"match": "item"}, facts('"item"', "numbers", "categories")),
        ({"match": "frequency"}, facts("no item", "frequency")),
        ({"size": 61}, "Only 120 items can be used, and 122 are needed. Lower `size` to 60"),
        (
            {"apart": "room"},
            r"apart=\"room\".*share.* \d+ lists",
        ),
        ({"size": 2, "one_per": "room"}, 'one_per="room" cannot hold. It leaves 3 of the 4'),
        ({"n_lists": 4, "together": "room"}, 'together="room" cannot hold.*holds only 30'),
        ({"fixed": "length"}, "must be a list's number, from 1 to 2"),
        (
            {"size": 2, "together": "pair", "apart": ["item", "pair"]},
            'apart="pair" and together="pair" cannot both hold',
        ),
        (
            {"size": 20, "contrast": "room=kitchen,bath", "yoke": True, "tolerance": "rt=0"},
            "within `tolerance`",
        ),
    ],
)
def test_refusals_name_what_binds(simulated, options, message):
    simulated["pair"] = np.arange(120) // 2
    with pytest.raises(OptsegError, match=message):
        make_lists(simulated, **{"match": "rating"} | options, **QUICK)


def test_a_category_typed_in_another_case_is_the_same_category(simulated):
    simulated.loc[::7, "room"] = simulated["room"].str.upper()
    balance = make_lists(simulated, match="room", **QUICK).balance
    assert list(balance["category"]) == ["bath", "garden", "kitchen"]


def test_a_row_of_totals_is_no_item_but_the_word_total_is():
    table = pd.DataFrame({"word": ["a", "b", "c", "Total"], "x": [1, 2, 4, 7]})
    with pytest.raises(OptsegError, match='row 5: "Total" sums up'):
        make_lists(table, match="x")
    assert len(make_lists(table.replace(7, 5), match="x", **QUICK).items) == 4


def test_check_gives_the_balance_of_published_lists(data, tmp_path):
    path = data / "lists/schaper2019.csv"
    lists = check_lists(path, by="list", match="rating_consistent,frequency,room", id="item")
    table = pd.read_csv(path)
    expected = np.ptp(table.groupby("list")["frequency"].mean()) / table["frequency"].std()
    assert lists.balance["mean_gap"][1] == pytest.approx(expected, abs=1e-6)
    lists.save(tmp_path / "out")
    assert {p.name for p in (tmp_path / "out").iterdir()} == {
        "optseg.json",
        "recipe.toml",
        "inputs",
        "items.csv",
        "balance.csv",
        "codebook.csv",
        "table.docx",
        "table.xlsx",
        "report.html",
    }


def test_check_calls_out_a_confound(simulated):
    simulated["half"] = np.where(simulated["rating"] > 5, "A", "B")
    assert "Not matched on rating" in check_lists(simulated, by="half", match="rating").warnings[0]


@pytest.mark.parametrize("n_lists", [3, 3.0, "3", np.int64(3)])
def test_the_number_of_lists_may_be_typed_any_way(simulated, n_lists):
    lists = make_lists(simulated, n_lists=n_lists, size=5, match="rating", effort=0.01)
    assert lists.items["list"].value_counts().tolist() == [5, 5, 5]
    with pytest.raises(OptsegError, match="whole number"):
        make_lists(simulated, n_lists=2.5, size=5, match="rating")
