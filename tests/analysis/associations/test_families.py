import numpy as np
import pandas as pd
import pytest

from optseg import OptsegError, associate
from optseg.analysis.associations.items.families import find_families


def families_of(texts, language="en"):
    return find_families(texts, [()] * len(texts), language)


@pytest.mark.slow
def test_variants_of_a_name_predict_nothing(samples):
    found = associate(samples / "name-variants.csv", attributes="warm", seed=1)
    assert found.regression["r2"].abs().max() < 0.05 and found.regression["p"].min() > 0.05
    folds = found.held_out.groupby(found.held_out["item"].str.replace("(a|ie|o)$", "", regex=True))
    assert len(folds) == 60 and (folds["fold"].nunique() == 1).all()
    apart = associate(samples / "name-variants.csv", groups="item", seed=1)
    assert apart.regression["r2"][0] > 0.7


@pytest.mark.parametrize(
    "kind", ["names with endings", "prefixed forms", "spelling variants", "English inflections"]
)
def test_relatives_stay_together(simulate, kind):
    rng = np.random.default_rng(0)
    items = pd.Series(simulate.FAMILIES[kind](rng, 240)).explode().drop_duplicates()
    found = pd.Series(families_of(list(items)), items.index)
    assert found.groupby(level=0).nunique().max() == 1 and found.nunique() >= 30


def test_french_inflections_predict_nothing(simulate, data):
    def make(rng):
        return simulate.noise_table(rng, simulate.FAMILIES["French inflections"](rng, 240))

    assert simulate.repeated(make, 4, language="fr")["r2"].mean() < 0.05


@pytest.mark.parametrize(
    "relatives",
    [
        "happy unhappy happily",
        "Zoë ZOE",
        "книга книги книгой",
        "machen gemacht macht",
        "run running",
    ],
)
def test_a_lone_family_is_found_among_other_words(relatives):
    others, texts = "table window garden pencil cat bat face01 face02".split(), relatives.split()
    found = families_of(texts + others)
    assert set(found[: len(texts)]) == {0} and found.max() == len(others)


def test_names_that_sound_the_same_are_relatives(simulate):
    rng = np.random.default_rng(0)
    names = ["Sean", "Shawn", *simulate.made_up(rng, 24, "CVCVC")]
    found = associate(pd.DataFrame({"item": names, "x": rng.normal(size=26)}), seed=1)
    assert ["Sean", "Shawn"] in found.relatives


@pytest.mark.parametrize("count", [100, 400, 2000])
def test_short_nonwords_do_not_chain(simulate, count):
    found = families_of(simulate.made_up(np.random.default_rng(0), count, "CVCV"))
    assert np.bincount(found).max() <= 5 and found.max() > 0.8 * count


def test_short_variants_are_found_when_they_are_more_than_chance(simulate):
    starts = simulate.made_up(np.random.default_rng(0), 50, "CVC")
    found = families_of([start + vowel for start in starts for vowel in "aio"]).reshape(50, 3)
    assert (found == found[:, :1]).all() and found.max() >= 25


@pytest.mark.slow
def test_families_cost_a_true_effect_little(simulate):
    def make(rng):
        return simulate.voicing_table(rng, simulate.made_up(rng, 200, "CVCV", "bdgptkmn"), 0.25)

    found, apart = (
        simulate.repeated(make, 3),
        simulate.repeated(make, 3, groups="item"),
    )
    assert found["r2"].mean() > apart["r2"].mean() - 0.03 and found["p"].max() < 0.01


def test_the_users_own_groups(simulate, run):
    rng = np.random.default_rng(0)
    table = simulate.noise_table(rng, simulate.unrelated(rng, 40))
    table.assign(root=[np.nan, *np.arange(39) // 3], few=["a", "b"] * 20).to_csv(
        "t.csv", index=False
    )
    code, printed = run("associate t.csv --groups root --out a")
    held_out = pd.read_csv("a/held_out.csv")
    assert code == 0 and f"its own family: {table['item'][0]}" in printed
    assert set(held_out["attribute"]) == {"score0"} and held_out["family"].nunique() == 14
    assert held_out.groupby("family")["fold"].nunique().max() == 1
    with pytest.raises(OptsegError, match="fewer than 4 families"):
        associate("t.csv", groups="few")
