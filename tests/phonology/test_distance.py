import random
from functools import cache
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from messages import facts

from optseg import OptsegError, annotate, make_lists, replace_items
from optseg.features.transcriptions import standard_sounds
from optseg.languages import language_pack
from optseg.phonology.distance import alignment, close_pairs, sound_distances, substitution_costs


@cache
def by_recursion(a, b):
    if not (a and b):
        return len(a) + len(b)
    swap = by_recursion(a[1:], b[1:]) + substitution_costs(a[:1], b[:1]).item()
    return min(swap, 1 + by_recursion(a[1:], b), 1 + by_recursion(a, b[1:]))


def test_distances_alignments_and_the_pruned_search_agree_with_brute_force():
    rng = random.Random(0)
    words = [tuple(rng.choices("pbtsaoe", k=rng.randint(1, 5))) for _ in range(30)]
    places = list(combinations(range(30), 2))
    a, b = ([words[pair[side]] for pair in places] for side in (0, 1))
    exact = np.array([by_recursion(x, y) / max(len(x), len(y)) for x, y in zip(a, b, strict=True)])
    np.testing.assert_allclose(sound_distances(a, b), exact, atol=1e-12)
    np.testing.assert_allclose(sound_distances(b, a), exact, atol=1e-12)
    for limit in (0, 0.3, 0.5):
        close = {pair for pair, apart in zip(places, exact, strict=True) if apart <= limit + 1e-9}
        assert {(j, i) for i, j in close_pairs(words, None, limit)} == close
    for x, y in zip(a[:40], b, strict=False):
        total = sum(
            1 if "-" in c else substitution_costs(c[:1], c[1:]).item() for c in alignment(x, y)
        )
        assert total == pytest.approx(by_recursion(x, y))


def test_the_feature_of_pairs():
    table = pd.DataFrame({"prime": "pat", "target": ["pat", "bat", "mat", "moon", "/pæt/", "???"]})
    with pytest.warns(UserWarning, match="1 item has no sound_distance"):
        found = annotate(table, "sound_distance,spelling_overlap")
    apart = found["sound_distance"]
    assert 0 == apart[0] == apart[4] < apart[1] < apart[2] < apart[3] <= 1
    assert found["spelling_overlap"][1] == 0.6667
    own = pd.DataFrame({"n": ["a", "b"], "l1_ipa": ["pat", "pat"], "l2_ipa": ["pat", "p@t"]})
    assert annotate(own[:1], "sound_distance", pair="l1_ipa,l2_ipa").iat[0, -1] == 0
    with pytest.raises(OptsegError, match='Row 3, "l2_ipa".*"@"'):
        annotate(own, "sound_distance", pair="l1_ipa,l2_ipa")
    with pytest.raises(OptsegError, match="pair="):
        annotate(own, "sound_distance")


def test_annotate_marks_the_sounds_that_it_guessed():
    table = pd.DataFrame({"prime": ["nyte", "cat", "brane"], "target": ["night", "/kæt/", "brayn"]})
    with pytest.warns(UserWarning, match=facts("3 words", "guessed")):
        found = annotate(table, "sound_distance")
    assert found["sound_distance"].tolist() == [0, 0, 0]
    assert found["guessed_sounds"].tolist() == ["nyte", "", "brane, brayn"]
    assert "guessed_sounds" not in annotate(table[1:2], "sound_distance")
    dutch = pd.DataFrame({"prime": ["hond"], "target": ["hont"]})
    with pytest.warns(UserWarning, match=facts("guessed", "espeak")):
        assert annotate(dutch, "sound_distance", language="nl")["sound_distance"][0] == 0


def test_lists_guess_no_sounds_since_they_would_not_say_so():
    with pytest.raises(OptsegError, match="no pronunciation.*nyte"):
        make_lists(["night", "nyte", "cat", "dog"], match="letters", apart="sound")


def closest(words):
    return sound_distances(
        *zip(*combinations(standard_sounds(list(words), language_pack("en")), 2), strict=True)
    ).min()


@pytest.mark.slow
@pytest.mark.parametrize(
    "design", [{}, {"contrast": "pos=noun,verb", "yoke": True}, {"method": "random"}]
)
def test_similar_sounding_words_never_share_a_list(design, tmp_path):
    asked = {
        "size": 15,
        "n_lists": 2,
        "match": "frequency",
        "where": "phonemes=3",
        "seed": 1,
    } | design
    assert closest(make_lists(**asked, effort=0.1).items.query("list == 1")["word"]) <= 0.4
    lists = make_lists(**asked, apart="sound:0.4", effort=0.1)
    again = replace_items(lists.save(tmp_path / "l"), lists.items["word"][:3])
    assert all(x.items.groupby("list")["word"].agg(closest).min() > 0.4 for x in (lists, again))


def test_a_diphthong_is_one_sound_and_a_tables_own_ipa_comes_first():
    assert max(closest(pair) for pair in (["bite", "bet"], ["house", "hiss"])) <= 1 / 3
    table = pd.DataFrame(
        {
            "prime": "die",
            "target": ["sie", "Knie"],
            "prime_ipa": "diː",
            "IPA_target": ["diː", "kniː"],
        }
    )
    assert annotate(table, "sound_distance")["sound_distance"][0] == 0
    with pytest.raises(OptsegError, match="prime_ipa.sound or IPA_target.sound"):
        make_lists(table, id="target", match="letters", apart="sound")
    assert len(make_lists(table, id="target", match="letters", apart="prime.sound").items) == 2


def test_a_chain_of_likeness_is_no_group_and_a_clique_is_refused():
    chain = pd.DataFrame({"name": list("abcd"), "ipa": ["pat", "pak", "mak", "mik"], "x": range(4)})
    lists = make_lists(chain, match="x", apart="sound", seed=1).items
    assert set(lists.groupby("list")["name"].agg("".join)) == {"ac", "bd"}
    with pytest.raises(OptsegError, match='apart="sound" cannot hold'):
        make_lists(["cat", "bat", "hat", "window"], match="letters", apart="sound")
    with pytest.raises(OptsegError, match="no pronunciation: zzqx"):
        make_lists(["cat", "zzqx"], match="letters", apart="sound")
