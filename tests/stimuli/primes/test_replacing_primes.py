"""A replacement changes only the primes of what the user named, or says why it changed more."""

import pandas as pd
import pytest
from messages import facts, mentions

import optseg
from optseg import OptsegError

KINDS = "identity,transposed,substituted,unrelated"
WORDS = "garden window basket pencil market silver doctor winter kitchen monster husband planet"
NONWORDS = (
    "snarvo plimbet dravish gontle murbick trandel fospit belmock quisten harvip lomter vuspan"
)
CUES = dict(
    pair.split(":")
    for pair in """garden:hose window:pane basket:wicker pencil:eraser market:flea silver:gold
    doctor:nurse winter:sled kitchen:stove monster:beast husband:wife planet:orbit
    mountain:climb hospital:clinic""".split()
)
NORMS = pd.DataFrame({"cue": CUES.values(), "response": CUES.keys(), "strength": 0.4})


def items(**replaced):
    texts = [replaced.get(text, text) for text in f"{WORDS} {NONWORDS}".split()]
    return pd.DataFrame({"target": texts, "lexicality": ["word"] * 12 + ["nonword"] * 12})


def differences(first, second):
    """Return the rows of both tables' targets whose prime, group or list differs."""
    both = first.table.merge(second.table, on=["target", "prime_type"], suffixes=("", "_new"))
    is_changed = [both[name] != both[f"{name}_new"] for name in ("prime", "group", "list")]
    return both[pd.concat(is_changed, axis=1).any(axis=1)]


@pytest.fixture(scope="module")
def first():
    made = optseg.make_primes(items(), kinds=KINDS, seed=1)
    assert made.left_out.empty
    return made


@pytest.fixture
def folder(first, tmp_path):
    return first.save(tmp_path / "first")


@pytest.mark.slow
def test_new_targets_take_the_places_of_the_old(first, folder, run, check_rotation):
    new = items(garden="mountain", doctor="hospital", snarvo="frindolp")
    new.to_csv("new.csv", index=False)
    code, printed = run("primes new.csv --from first --out second")
    assert code == 0 and "New targets: mountain, hospital and frindolp." in printed
    second = optseg.load("second")
    assert differences(first, second).empty and set(second.table["target"]) == set(new["target"])
    check_rotation(second.table, ["lexicality"])
    assert "same primes" in optseg.repeat("second").notes[-1]


def test_only_the_control_that_was_the_old_words_prime_changes(tmp_path, check_rotation):
    first = optseg.make_primes(items(), associations=NORMS, seed=1)
    new = items(garden="mountain", snarvo="frindolp")
    second = optseg.replace_primes(first.save(tmp_path / "first"), targets=new)
    (changed,) = differences(first, second).itertuples()
    assert (changed.prime_type, changed.prime, changed.prime_new) == ("control", "hose", "climb")
    assert "had to change too" in second.notes[-2] and changed.target in second.notes[-2]
    check_rotation(second.table, ["lexicality"])


@pytest.mark.slow
def test_as_few_targets_move_as_keeps_the_lists_even(first, folder, check_rotation):
    gone = first.table.query("list == 1 and lexicality == 'word'")["target"].unique()[:2]
    second = optseg.replace_primes(folder, targets=items()[~items()["target"].isin(gone)])
    changed = differences(first, second)
    (moved,) = changed["target"].unique()
    assert changed["prime"].equals(changed["prime_new"].rename("prime"))
    assert "another list" in second.notes[-2] and moved in second.notes[-2]
    check_rotation(second.table, ["lexicality"])


@pytest.mark.slow
def test_targets_follow_the_users_own_lists(tmp_path):
    table = items()[:12].assign(list=[1, 2] * 6)
    first = optseg.make_primes(table, seed=1)
    table.loc[:1, "list"] = [2, 1]
    second = optseg.replace_primes(first.save(tmp_path / "first"), targets=table)
    assert second.table["prime"].equals(first.table["prime"])
    assert "garden (1 to 2) and window (2 to 1)" in second.notes[-2]


@pytest.mark.slow
def test_a_prime_that_becomes_a_target_is_replaced(first, folder):
    prime = first.side_by_side()["unrelated"]["window"]
    second = optseg.replace_primes(folder, targets=items(garden=prime))
    assert differences(first, second)["prime"].tolist() == [prime]
    assert f"no prime may be a target: {prime} by" in second.notes[-2]


@pytest.mark.slow
def test_a_new_transposed_prime_brings_its_substituted_one(first, folder):
    second = optseg.replace_primes(folder, first.side_by_side()["transposed"]["husband"])
    changed = differences(first, second)
    assert changed["prime_type"].tolist() == ["transposed", "substituted"]
    assert "the same two letters" in second.notes[-2]


@pytest.mark.slow
def test_doubtful_primes_stay_and_are_listed(first, folder):
    table = pd.read_csv(folder / "primes.csv").set_index(["target", "prime_type"])
    doubtful = {
        ("snarvo", "unrelated"): "amoney",
        ("market", "substituted"): "mallet",
        ("window", "unrelated"): "gardens",
    }
    table.loc[list(doubtful), "prime"] = list(doubtful.values())
    table.to_csv(folder / "primes.csv")
    rejected = table["prime"]["planet", "unrelated"]
    second = optseg.replace_primes(folder, rejected)
    assert differences(optseg.load(folder), second)["prime"].tolist() == [rejected]
    assert set(second.failed_screens) == set(doubtful.values())
    assert mentions(second.warnings[-1], "amoney", "letter added")


def test_something_must_be_named(folder):
    with pytest.raises(OptsegError, match=facts("replace", "new targets")):
        optseg.replace_primes(folder)
