"""Lists from the built-in pools."""

import numpy as np
import pandas as pd
import pytest
from messages import facts
from scipy.spatial.distance import pdist
from scipy.stats import ks_2samp

from optseg import OptsegError, annotate, make_lists
from optseg.features.families import word_families
from optseg.languages import language_pack
from optseg.models.vectors import load_vectors

MATCH = ["frequency", "phonemes", "arousal"]


@pytest.fixture(scope="module")
def lists():
    return make_lists(n_lists=2, size=100, match=MATCH, seed=1)


def test_two_lists_match_and_are_typical_of_the_pool(lists):
    assert list(lists.items) == ["word", "list", *MATCH]
    first, second = (part for _, part in lists.items.groupby("list"))
    assert len(first) == len(second) == 100 and lists.warnings == []
    for row in lists.balance.itertuples():
        a, b, pool = first[row.feature], second[row.feature], lists.comparison.values[row.feature]
        assert row.mean_gap == pytest.approx(abs(a.mean() - b.mean()) / pool.std(), abs=1e-6)
        assert row.sd_gap == pytest.approx(abs(a.std() - b.std()) / pool.std(), abs=1e-6)
        assert row.ks_gap == pytest.approx(ks_2samp(a, b).statistic)
        assert row.mean_gap <= 0.005 and row.sd_gap <= 0.01 and row.ks_gap <= 0.04
        assert 0.9 < lists.items[row.feature].std() / pool.std() < 1.1
    assert np.abs(first[MATCH].corr() - second[MATCH].corr()).max().max() < 0.02


def test_the_default_pool(lists):
    pool = set(lists.pool.ids)
    assert 6500 < len(pool) < 7000
    assert {"church", "poverty", "failure"} <= pool and not {"don", "have", "shit"} & pool
    assert {"rose", "teacher", "news", "avenue"} <= pool
    assert not {"heads", "leaker", "wound", "earl", "jerk", "christmas", "ran", "demo"} & pool
    table = annotate(sorted(pool), "pos,lg10wf,prevalence")
    assert table["prevalence"].min() == 0.98
    assert set(table["pos"]) == {"noun", "verb"} and table["lg10wf"].between(1.5, 5.5).all()


def test_people_recognise_the_rare_words(data):
    options = {"usecols": ["Word", "I_Mean_Accuracy"], "keep_default_na": False, "na_values": "#"}
    elp = pd.read_csv(data / "norms/ELP_Items.csv.gz", **options)
    accuracy = elp.drop_duplicates("Word").set_index("Word")["I_Mean_Accuracy"]
    for seed in range(3):
        rare = make_lists(
            size=100, match="letters", where="frequency=..3.2", effort=0.01, seed=seed
        )
        assert (accuracy.reindex(rare.items["word"]).dropna() < 0.7).mean() <= 0.04
    assert (accuracy.reindex(rare.pool.ids).dropna() < 0.7).mean() < 0.025


def test_no_two_words_are_of_one_family():
    words = set(make_lists(size=2000, match="frequency", effort=0.01, seed=1).items["word"])
    assert len(set(word_families(sorted(words), language_pack("en")))) == 4000
    assert not {word + "ship" for word in words} & words


@pytest.mark.parametrize(
    ("rules", "word"),
    [
        ({"where": "prevalence=0.8.."}, "bard"),
        ({"where": "inflected=yes,no"}, "heads"),
        ({"where": {"inflected": True}}, "walked"),
        ({"where": "homograph=1"}, "wound"),
        ({"where": "name_like=yes,no"}, "frisbee"),
        ({"contrast": "sensitive"}, "jerk"),
        ({"contrast": "pos=noun,name"}, "london"),
    ],
)
def test_each_default_can_be_lifted(lists, rules, word):
    pool = set(
        make_lists(size=5, match="letters", method="random", seed=1, **rules).pool.ids.str.lower()
    )
    assert word in pool and word not in set(lists.pool.ids) and "shit" not in pool


@pytest.mark.slow
def test_the_seed_decides_the_words(lists):
    assert make_lists(size=100, match=MATCH, seed=1).items.equals(lists.items)
    drawn = make_lists(size=100, match=MATCH)
    assert len(set(drawn.items["word"]) & set(lists.items["word"])) < 25
    assert make_lists(size=100, match=MATCH, seed=drawn.seed).items.equals(drawn.items)


@pytest.mark.slow
def test_where_replaces_the_default_and_exclude_removes():
    options = {"size": 5, "match": "letters", "method": "random", "seed": 1}
    where = {"frequency": (2, 2.5), "pos": "adjective", "letters": (5, 6)}
    lists = make_lists(where=where, **options)
    assert lists.items["frequency"].between(2, 2.5).all()
    assert set(lists.items["pos"]) == {"adjective"}
    assert set(lists.comparison.values["letters"]) == {5, 6}
    fewer = make_lists(where=where, exclude=list(lists.items["word"].str.upper()), **options)
    assert set(lists.pool.ids) - set(fewer.pool.ids) == set(lists.items["word"])


def test_greedy_favours_extreme_words():
    lists = make_lists(size=100, match=MATCH, method="greedy", seed=1)
    assert (lists.items[MATCH].std() / lists.comparison.values.std() > 1.7).all()
    assert lists.balance["mean_gap"].max() < 0.1


@pytest.mark.slow
def test_a_factorial_design_matches_each_factor_within_its_levels():
    contrast = ["arousal=low:..3.5,high:5..", "pos=noun,verb"]
    lists = make_lists(size=40, contrast=contrast, match="frequency,phonemes", seed=1)
    cells = lists.items.groupby("condition")
    assert cells.size().to_dict() == dict.fromkeys(lists.pool.condition_names, 40)
    assert cells["arousal"].max()["low_verb"] <= 3.5 and cells["arousal"].min()["high_noun"] >= 5
    assert (lists.items["pos"] == lists.items["pos_level"]).all()
    arousal = cells["arousal"].mean()
    assert abs(arousal["high_noun"] - arousal["high_verb"]) < 0.02
    assert np.ptp(cells["frequency"].mean()) < 0.005 and lists.warnings == []
    low_verbs = (lists.pool.values("arousal") <= 3.5) & (lists.pool.values("pos") == "verb")
    assert f"{low_verbs.sum()}  candidates for low_verb" in repr(lists)


@pytest.mark.slow
def test_conditions_that_cannot_be_matched_say_so():
    lists = make_lists(
        size=50, contrast="letters=short:..4,long:11..", match="phonemes", effort=0.1
    )
    assert "Not matched on phonemes" in lists.warnings[0] and "Warning: Not" in repr(lists)


@pytest.mark.slow
def test_span_covers_the_range_evenly_and_uncorrelated():
    lists = make_lists(size=120, span="valence", match="frequency,arousal,letters", seed=1)
    items, pool = lists.items, lists.comparison.values
    counts = np.histogram(items["valence"], 6, (pool["valence"].min(), pool["valence"].max()))[0]
    assert counts.min() >= 16 and counts.max() <= 24
    assert items[["frequency", "arousal", "letters"]].corrwith(items["valence"]).abs().max() < 0.02


def test_meaning_is_matched_on_real_vectors(data):
    path = data / "norms/glove.6B.50d.subset.txt.gz"
    lists = make_lists(sizes=[60, 120], match=MATCH, vectors=path, seed=1)
    a, b = (
        load_vectors(path).unit_vectors(list(p["word"])) for _, p in lists.items.groupby("list")
    )
    distances = pdist(a, "cosine").mean(), pdist(b, "cosine").mean()
    assert abs(distances[0] - distances[1]) < 0.0005
    assert lists.balance.iloc[-1][["mean_1", "mean_2"]].tolist() == pytest.approx(
        distances, abs=1e-5
    )
    # Random lists of these sizes have centres about 0.15 apart.
    assert np.linalg.norm(a.mean(axis=0) - b.mean(axis=0)) < 0.07


@pytest.mark.slow
def test_dutch_words():
    lists = make_lists(size=30, language="nl", match="wordfreq,syllables", effort=0.1, seed=1)
    assert lists.balance["mean_gap"].max() < 0.01
    assert "fiets" in set(lists.pool.ids) and not {"the", "kut", "jan"} & set(lists.pool.ids)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"match": "frequncy"}, 'no feature "frequncy". Did you mean "frequency"'),
        ({"where": "arousal=7.."}, r"Only \d+ words have arousal of 7 or more, and 200 are needed"),
        ({"where": "arousal=20.."}, "No words"),
        ({"where": "frequency=5..3"}, "runs backwards"),
        ({"where": "frequency=3-5"}, "Write 3..5"),
        ({"where": "frequency>3"}, facts("range", "frequency=3..5")),
        ({"where": "frequency=3,5..6"}, "decimals with a point"),
        ({"where": "frequency=a..b"}, facts('"a"', "not a number")),
        ({"where": "pos=nuon"}, 'Did you mean "noun"'),
        ({"contrast": "arousal=..4,4.."}, "overlap"),
        ({"contrast": "arousal=..4"}, facts("`contrast`", "levels")),
        ({"contrast": "frequency=..3,4.."}, "both `match` and `contrast`"),
        ({"match": "frequency:0"}, "weight"),
        ({"match": None}, "Name the features"),
        ({"match": "meaning"}, 'vectors="glove"'),
        ({"size": None}, "size=100"),
        ({"size": 0}, "`size` is 0"),
        ({"size": 3000}, facts("share", "stem")),
        ({"n_lists": 0}, "greater than or equal to 1"),
        ({"n_lists": 3, "rotate": "a,b"}, "multiple of 2"),
        ({"yoke": True}, "needs `contrast`"),
    ],
)
def test_impossible_requests_are_explained(options, message):
    with pytest.raises(OptsegError, match=message):
        make_lists(**{"size": 100, "match": "frequency"} | options)
