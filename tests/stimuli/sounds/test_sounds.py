import runpy

import numpy as np
import pandas as pd
import pytest
from messages import mentions
from scipy.stats import spearmanr

import optseg
from optseg import OptsegError, compare_sounds, sound_changes, train_sounds
from optseg.phonology import confusion
from optseg.phonology.ipa import split_sounds
from optseg.phonology.networks import bundled_network, read_network
from optseg.stimuli.sounds.training_data import pmi_of_counts

VOICELESS, VOICED = "p t k f s ʃ x θ q c ʈ ɸ χ ʂ ɕ".split(), "b d ɡ v z ʒ ɣ ð ɢ ɟ ɖ β ʁ ʐ ʑ".split()


@pytest.fixture
def counts():
    """Simulated: a sound mostly gains or loses its voice."""
    sounds = VOICELESS + VOICED
    table = np.random.default_rng(0).uniform(0, 1, (30, 30)) + 100 * np.roll(np.eye(30), 15, 1)
    return pd.DataFrame(table, sounds, sounds).round(2)


@pytest.mark.slow
def test_the_shipped_models(run):
    table = bundled_network("correspondence").score_matrix(*[[*"pbkaiʘ-", "ⁿdʷ"]] * 2)
    np.testing.assert_allclose(table, table.T, atol=1e-5)
    assert table[0, 1] > 1 > 0 > table[0, 2] > table[0, 3]
    every = sound_changes("k", top=5000)
    assert every["probability"].sum() == pytest.approx(1) and "k" not in set(every["becomes"])
    assert {"ɡ", "x", "-"} < set(every["becomes"][:6])
    lenition = compare_sounds("s", "h").table.iloc[0]
    assert lenition["a_to_b"] > lenition["b_to_a"]
    assert confusion.confusability("f", "θ") > confusion.confusability("f", "v")
    assert "voiced velar stop" in run("sounds compare g k")[1]
    assert "k:b æ:æ t:t" in run("sounds compare cat bat")[1]
    assert "c:b a:a t:t" in run("sounds compare /cat/ /bat/")[1]
    assert "nothing" in run("sounds compare k -")[1] and "%" in run("sounds changes ai")[1]
    assert run("sounds changes kat") == (1, 'Error: "kat" is not one sound.')


@pytest.mark.parametrize(
    ("a", "b", "guessed"),
    [
        ("night", "nyte", ["nyte"]),
        ("phoan", "foan", ["phoan", "foan"]),
        ("/naɪt/", "NYTE", ["NYTE"]),
        ("bake", "bayk", ["bayk"]),
        ("rainbow", "raynbo", ["raynbo"]),
        ("night", "knight", []),
    ],
)
def test_spellings_of_the_same_sounds(a, b, guessed):
    found = compare_sounds(a, b)
    assert (found.sound_distance, found.guessed) == (0, guessed)
    assert ("guessed" in repr(found)) == bool(guessed)


@pytest.mark.parametrize(
    "pair",
    ["p,b", "ba,pa", "fa,va", "aba,apa", "pata,bada", "/hant/,/hænd/", "ha:nt,hant", "k a t,b a t"],
)
def test_ipa_is_not_taken_for_spelling(pair):
    found = compare_sounds(*pair.split(","))
    assert [found.a, found.b] == list(map(split_sounds, pair.split(","))) and not found.guessed


def test_a_capital_asks_for_english_spelling():
    assert compare_sounds("Fa", "va").guessed == ["Fa", "va"]


@pytest.mark.slow
def test_a_change_that_was_learned_extends_to_an_unseen_sound(counts, run, tmp_path):
    counts.loc["+"], counts.loc["Q"] = 3.0, 1.0
    counts.drop("s").to_csv(tmp_path / "counts.tsv", sep="\t")
    assert "--exclude Q" in run("sounds train counts.tsv --out m")[1]
    code, printed = run("sounds train counts.tsv --exclude Q,g --epochs 25 --seed 1 --out m")
    assert code == 0 and '"+" are left out' in printed and "Warning" not in printed
    assert (
        sound_changes("s", model="m")["becomes"][0] == "z" and "ɡ" not in read_network("m").targets
    )
    assert "<img" in (tmp_path / "m/report.html").read_text("utf-8")
    assert "one correspondence network" in run("cognates counts.tsv --model m --out c")[1]


@pytest.mark.slow
@pytest.mark.parametrize("activation", ["relu", "tanh", "logistic"])
def test_scores_in_both_orders_are_held_out_together(counts, activation, tmp_path):
    scores = np.log(counts + 1).stack().rename_axis(["source", "target"]).reset_index(name="score")
    options = {"width": 24, "depth": 1, "epochs": 30, "patience": 0, "l2": 0.001}
    model = train_sounds(scores, activation=activation, seed=1, **options)
    assert len(model.held_out) == 88 and len(model.history) == 30 and model.figures["r"] > 0.4
    stored = read_network(model.save(tmp_path))
    assert stored.weights[0].shape[1] == 24 and len(stored.weights) == 2
    assert (
        stored.score_matrix(["p"], ["b", "x"]).tolist()
        == model.network.score_matrix(["p"], ["b", "x"]).tolist()
    )


@pytest.mark.slow
def test_a_saved_network_loads_and_repeats(counts, run, tmp_path):
    counts["-"] = 2.0
    model = train_sounds(counts, width=8, epochs=3)
    with pytest.raises(OptsegError, match="Save it first"):
        sound_changes("k", model=model)
    loaded = optseg.load(model.save("m"))
    assert (repr(loaded), loaded.seed, loaded.counts) == (repr(model), model.seed, None)
    assert loaded.held_out.values.tolist() == model.held_out.round(6).values.tolist()
    assert sound_changes("k", model=loaded).equals(sound_changes("k", model="m"))
    code, printed = run("sounds train --recipe m --out again")
    assert code == 0 and mentions(printed, "same predictions", "recipe records.")
    assert "<code>--model</code>" in (tmp_path / "again/report.html").read_text("utf-8")
    for name in ("optseg.json", "recipe.toml"):  # as 0.2.0 left it
        (tmp_path / "m" / name).unlink()
    assert np.array_equal(optseg.load("m").network.weights[0], model.network.weights[0])


def test_a_listener_stops_the_training(counts, run, tmp_path):
    def listener(task, share):
        if share:
            raise optseg.Cancelled

    counts.to_csv("counts.csv")
    with pytest.raises(optseg.Cancelled), optseg.listening(listener):
        run("sounds train counts.csv --epochs 5000 --patience 0 --out m")
    assert [path.name for path in tmp_path.iterdir()] == ["counts.csv"]


def test_pmi_of_counts():
    rows = [("p", "p", 3000), ("p", "b", 1500), ("b", "p", 500), ("a", "a", 5000)]
    found = pmi_of_counts(pd.DataFrame(rows, columns=["source", "target", "value"]))
    pmi = found.set_index(["source", "target"])["value"]
    assert (
        pmi["b", "p"] == pytest.approx(np.log(0.1 / (0.1 * 0.4)), abs=1e-3) and pmi["a", "p"] < -5
    )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"width": 0}, "`width` is 0"),
        ({"activation": "rleu"}, "relu"),
        ({"exclude": "ʘ"}, "do not count"),
    ],
)
def test_refusals(counts, options, message):
    with pytest.raises(OptsegError, match=message):
        train_sounds(counts, **options)


def test_real_scores_counts_and_confusions(data, root):
    recipe, folder = runpy.run_path(str(root / "training/sounds.py")), data / "sounds"
    assert train_sounds(recipe["pmi_scores"](folder), epochs=25, seed=2).figures["r"] >= 0.72
    change = train_sounds(recipe["transitions"](folder)[0], epochs=3, seed=2).figures
    assert change["error"] < change["baseline"] - 0.5
    pairs = recipe["confusions"](folder)["consonants"]
    ends = pairs[["source", "target"]]
    weights = (
        confusion.fit_weights("consonants", pairs[~ends.isin(pair).any(axis=1)])
        for pair in ends.to_numpy()
    )
    found = [
        confusion.similarity(*pair, "consonants", own)
        for pair, own in zip(ends.to_numpy(), weights, strict=True)
    ]
    assert spearmanr(found, pairs["value"])[0] >= 0.7


def test_counts_from_a_cldf_folder(data, tmp_path):
    folder = data / "sounds/cognates_gold/kesslersignificance_cldf"
    model = train_sounds(folder, kind="change", languages="English,German", epochs=5, seed=1)
    counts = model.counts.set_index(["source", "target"])["count"]
    assert counts["θ"].idxmax() == "d" and (model.save(tmp_path) / "counts.csv").exists()
    assert len(optseg.load(tmp_path).counts) == len(counts)
    assert "the same predictions" in optseg.repeat(tmp_path).notes[-1]
    with pytest.raises(OptsegError, match="ancestor first"):
        train_sounds(folder, kind="change")
