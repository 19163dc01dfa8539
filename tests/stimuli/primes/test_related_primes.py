"""Related primes from association norms or vectors, and their controls."""

from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from messages import facts, mentions

import optseg
from optseg import OptsegError
from optseg.languages import language_pack
from optseg.models.vectors import load_vectors

TARGETS = (
    "doctor bread king river chair moon apple horse winter money school flower knife ocean "
    "music shirt table window lion church coffee pencil rain train"
).split()


@pytest.fixture(scope="module")
def usf(data):
    return data / "priming/usf_association.csv.gz"


def check_controls(table):
    related, control = (table[table["prime_type"] == kind] for kind in ("related", "control"))
    for number in table["list"].unique():
        primes = [sorted(own["prime"][own["list"] == number]) for own in (related, control)]
        assert primes[0] == primes[1]
    for prime, target in control[["prime", "target"]].values:
        assert prime[0] != target[0] and prime[-2:] != target[-2:]
    return related, control


def test_related_primes_are_cues_and_controls_are_not(usf, check_rotation, tmp_path):
    nonwords = "blorf snarp trindle mave plome glimp frasket zoble".split()
    made = optseg.make_primes([*TARGETS, *nonwords, "avocado"], associations=usf, seed=1)
    check_rotation(made.table, ["lexicality"])
    related, control = check_controls(made.table)
    norms = pd.read_csv(usf, keep_default_na=False)
    strength = {(a.lower(), b.lower()): x for a, b, x in norms[["cue", "target", "fsg"]].values}
    words = related.query("lexicality == 'word'")
    expected = [float(strength[a, b]) for a, b in words[["prime", "target"]].values]
    assert words["prime_strength"].tolist() == expected and np.mean(expected) > 0.4
    for prime, target in control[["prime", "target"]].values:
        assert (prime, target) not in strength and (target, prime) not in strength
    assert set(made.table["prime"]) <= language_pack("en").real_words()  # before the nonwords too
    assert made.left_out["target"].tolist() == ["avocado"]
    folder = made.save(tmp_path / "first")
    assert optseg.repeat(folder).table.equals(made.table)

    prime, target = control[["prime", "target"]].values[0]
    second = optseg.replace_primes(folder, f"{prime}:{target}")
    assert second.side_by_side()["related"].equals(made.side_by_side()["related"])
    assert second.side_by_side()["control"][target] != prime
    check_controls(second.table)


@pytest.mark.slow
def test_shared_cues_are_divided_for_the_greatest_total_strength():
    targets, cues = TARGETS[:4], ["nurse", "butter", "queen", "stream", "castle"]
    strengths = np.random.default_rng(0).uniform(0.1, 0.9, (4, 5)).round(3)
    rows = [(c, t, strengths[i, j]) for i, t in enumerate(targets) for j, c in enumerate(cues)]
    norms = pd.DataFrame(rows, columns=["said", "answer", "share"])
    made = optseg.make_primes(
        targets, kinds="related,unrelated", associations=norms, seed=1,
        columns="cue=said,response=answer,strength=share",
    )  # fmt: skip
    best = max(strengths[range(4), order].sum() for order in permutations(range(5), 4))
    related = made.table.query("prime_type == 'related'")
    assert related["prime_strength"].sum() == pytest.approx(best)
    assert not made.side_by_side()["unrelated"].isin(cues).any()


@pytest.mark.slow
def test_unfit_and_weak_cues_are_passed_over():
    rows = [
        *[(cue, "ball", 0.9) for cue in ("football", "dog", "dogs", "shit", "tennis court")],
        ("bounce", "ball", 0.2),
        ("leash", "dog", 0.3),
        ("orchard", "apple", 0.02),
        ("cider", "apple", None),
    ]
    norms = pd.DataFrame(rows, columns=["cue", "response", "strength"])
    made = optseg.make_primes(
        ["ball", "dog", "apple"], kinds="related,unrelated", associations=norms, min_strength=0.1
    )
    assert made.side_by_side()["related"].to_dict() == {"ball": "bounce", "dog": "leash"}
    assert made.left_out["reason"].tolist() == ["no related prime: none is as strong as 0.1"]
    assert mentions(made.notes[0], "empty cell", 10)


def test_raw_answers_are_counted():
    rows = [
        ("bounce", "ball"),
        *[("bounce", "jump")] * 3,
        *[("throw", "ball")] * 3,
        ("throw", "up"),
    ]
    norms = pd.DataFrame(rows, columns=["cue", "response"])
    first = optseg.make_primes(["ball"], kinds="related,unrelated", associations=norms).table.loc[0]
    assert (first["prime"], first["prime_strength"]) == ("throw", 0.75)


def test_vectors_give_near_words_and_far_controls(data, check_rotation, tmp_path):
    file = data / "norms/glove.6B.50d.subset.txt.gz"
    made = optseg.make_primes(TARGETS, vectors=file, seed=1)
    check_rotation(made.table)
    related, control = check_controls(made.table)
    vectors = load_vectors(file)
    primes, targets = (vectors.unit_vectors(list(made.table[name])) for name in ("prime", "target"))
    assert made.table["prime_cosine"].to_numpy() == pytest.approx(
        (primes * targets).sum(1), abs=1e-3
    )
    assert related["prime_cosine"].min() > 0.55 and control["prime_cosine"].mean() < 0.25
    assert "nearest words" in (made.save(tmp_path / "near") / "report.html").read_text("utf-8")


def test_too_few_targets_for_a_control_are_refused(usf):
    with pytest.raises(OptsegError, match=facts("no control", "1 word")):
        optseg.make_primes(TARGETS[:3], associations=usf, seed=1)
