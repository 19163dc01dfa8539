"""Lists that are given association norms hold words whose related primes are strong."""

import pandas as pd
import pytest
from messages import facts, mentions

import optseg
from optseg import OptsegError

ROWS = [
    ("football", "ball", 0.9),  # which holds its target
    ("bounce", "ball", 0.2),
    ("impatience", "patient", 0.5),  # which is of its target's family
    ("clinic", "patient", 0.15),
    ("kitten", "cat", 0.7),
    ("litter", "kitten", 0.3),
    ("meow", "kitten", 0.2),
    ("loaf", "bread", 0.5),
    ("loaf", "meat", 0.3),
    ("orchard", "apple", 0.02),
]
NORMS = pd.DataFrame(ROWS, columns=["cue", "response", "strength"])
WORDS = "ball patient cat kitten bread meat apple window".split()


def choose(**options):
    usual = {"items": WORDS, "associations": NORMS, "n_lists": 1, "method": "random", "seed": 1}
    return optseg.make_lists(**usual | options)


def test_a_words_strength_is_that_of_its_strongest_usable_cue():
    lists = choose()
    assert lists.items[["word", "strongest_cue", "cue_strength"]].values.tolist() == [
        ["ball", "bounce", 0.2],
        ["patient", "clinic", 0.15],
        ["cat", "kitten", 0.7],
        ["kitten", "litter", 0.3],
        ["bread", "loaf", 0.5],
        ["meat", "loaf", 0.3],
    ]
    assert lists.left_out["word"].tolist() == ["apple", "window"]
    assert choose(where="cue_strength=..0.1").items["word"].tolist() == ["apple"]


@pytest.mark.parametrize("seed", range(5))
def test_no_chosen_word_takes_anothers_cue(seed):
    words = set(choose(size=4, seed=seed).items["word"])
    assert len(words & {"cat", "kitten"}) == len(words & {"bread", "meat"}) == 1


def test_words_that_the_user_keeps_may_share_a_cue():
    assert {"bread", "meat"} < set(choose(size=5, keep=["bread", "meat"]).items["word"])


def test_the_folder_is_repeated_and_refilled(tmp_path):
    norms = NORMS.set_axis(["said", "answer", "share"], axis=1)
    first = choose(size=3, associations=norms, columns="cue=said,response=answer,strength=share")
    folder = first.save(tmp_path / "first")
    assert optseg.repeat(folder).items.equals(first.items)
    second = optseg.replace_items(folder, first.items["word"][0])
    assert len(second.items) == 3 and second.items["cue_strength"].min() >= 0.1


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"size": 5}, facts("strongest cue", "`size`")),
        ({"associations": NORMS.assign(strength=NORMS["strength"] * 100)}, "not proportions"),
        ({"associations": NORMS[:1]}, "No cue in"),
        ({"associations": None, "columns": "cue=said"}, "`columns` goes with `associations`"),
        ({"items": pd.DataFrame({"word": WORDS, "cue_strength": 1})}, "such a column already"),
    ],
)
def test_refusals(options, message):
    with pytest.raises(OptsegError, match=message):
        choose(**options)


@pytest.mark.slow
def test_primes_point_to_lists_if_many_words_lack_a_strong_one():
    options = {"kinds": "related,unrelated", "associations": NORMS, "seed": 1}
    made = optseg.make_primes(["ball", "cat", "apple", "window"], **options)
    assert mentions(made.warnings[-1], 2, "4 words", "related prime", "weak")
    assert not optseg.make_primes(["ball", "cat"], **options).warnings


def test_primes_are_the_cues_that_the_lists_name(data):
    norms = data / "priming/usf_association.csv.gz"
    lists = optseg.make_lists(
        size=40, contrast="frequency=low:..3.3,high:4.3..", match="letters,old20",
        where="letters=5..8", associations=norms, effort=0.05, seed=1,
    )  # fmt: skip
    table = optseg.make_primes(lists, associations=norms, seed=1).table
    related = table[table["prime_type"] == "related"]
    assert len(related) == 80 and related["prime_strength"].min() >= 0.1
    assert related["prime_strength"].tolist() == related["cue_strength"].tolist()


def test_a_replaced_cue_is_named_and_no_column_describes_it(tmp_path):
    lists = choose(items=["kitten", "ball", "patient", "bread"])
    norms = NORMS.replace("meow", "puppy")
    options = {"kinds": "related,unrelated", "match": "cue_strength", "seed": 1}
    first = optseg.make_primes(lists, associations=norms, **options)
    assert not first.warnings
    second = optseg.replace_primes(first.save(tmp_path / "first"), "litter")
    (warning,) = second.warnings
    assert "puppy:kitten (strength 0.2, where litter had 0.3)" in warning
    assert "refill their lists" in warning
    kitten = second.table[second.table["target"] == "kitten"]
    assert kitten[["strongest_cue", "cue_strength"]].values.tolist() == [["puppy", 0.2]] * 2
    means = second.balance.set_index("feature").filter(like="mean_")
    assert means.loc["cue_strength"].tolist() == means.loc["prime_strength"].tolist()
    assert optseg.repeat(second.save(tmp_path / "second")).warnings == [warning]
