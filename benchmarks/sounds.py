"""The sound models on held-out data, guessed pronunciations, and the speed of word distances.

python benchmarks/sounds.py
"""

import time

import numpy as np
from common import cpu_timed, need, show, training_script
from scipy.stats import spearmanr

import optseg
from optseg.features.pronounce import guess_sounds
from optseg.languages.packs.en.published import pronunciations, subtlex_us
from optseg.phonology import confusion, distance, ipa
from optseg.phonology.english import from_arpabet
from optseg.phonology.networks import bundled_network

recipe = training_script("sounds")
FOLDER = need("sounds")


def networks() -> None:
    rows = []
    for data in (recipe.pmi_scores(FOLDER), recipe.transitions(FOLDER)):
        for seed in (2, 3, 4):
            model = optseg.train_sounds(data, seed=seed)
            rows.append({"network": model.network.kind, "seed": seed} | model.figures)
    show("Held out: pairs in both orders, or source sounds", rows)


def confusions() -> None:
    rows = []
    for kind, pairs in recipe.confusions(FOLDER).items():
        ends = pairs[["source", "target"]]
        held_out, history = [], []
        for a, b in ends.to_numpy():
            weights = confusion.fit_weights(kind, pairs[~ends.isin([a, b]).any(axis=1)])
            held_out.append(confusion.similarity(a, b, kind, weights))
            history.append(bundled_network("correspondence").score_matrix([a], [b]).item())
        scores = {"confusability": held_out, "correspondence": history}
        rows.append(
            {"sounds": kind} | {k: spearmanr(v, pairs["value"])[0] for k, v in scores.items()}
        )
    show("Spearman's r with listeners' confusions, both sounds held out", rows)


def guesses() -> None:
    rows, entries = [], pronunciations()[pronunciations().index.str.isalpha()]
    common = entries[entries.index.isin(subtlex_us().index)]
    for name, own in {
        "all, with names": entries,
        "also in SUBTLEX-US": common,
        "of those, one syllable": common[common.str.count(r"\d") == 1],
    }.items():
        guessed, seconds = cpu_timed(guess_sounds, list(own.index), "en")
        apart = distance.sound_distances(list(map(from_arpabet, own)), guessed)
        rows.append(
            {"CMUdict's words": name, "words": len(own), "same sounds": np.mean(apart == 0)}
            | {"mean distance": np.nanmean(apart), "words / CPU s": len(own) / seconds}
        )
    show("espeak's guesses against CMUdict", rows)


def speed() -> None:
    words = [
        ipa.join_sounds(from_arpabet(text))
        for text in pronunciations().sample(20_000, random_state=0)
    ]
    a, b = np.random.default_rng(0).choice(np.array(words, object), (2, 500_000))
    distance.sound_distances([("a",)], [("a",)])
    ipa.split_sounds.cache_clear()
    start = time.perf_counter()
    distance.sound_distances(
        [ipa.split_sounds(word) for word in a], [ipa.split_sounds(word) for word in b]
    )
    show("From IPA text to distances", [{"pairs / s": len(a) / (time.perf_counter() - start)}])


if __name__ == "__main__":
    guesses()
    speed()
    confusions()
    networks()
