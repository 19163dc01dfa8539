"""Pun detection, location, false flags and calibration.

python benchmarks/puns.py            # the model that comes with optseg
python benchmarks/puns.py spinn 1 2  # new models too: on SPINN's split, and on other folds
"""

import re
import sys
from functools import cache
from itertools import pairwise
from pathlib import Path

import numpy as np
import pandas as pd
from common import ROOT, cpu_timed, need, show, training_script
from scipy.special import logit

from optseg.models.calibration import SURE_PUN_PROBABILITY
from optseg.models.puns import PunModel, PunPredictions, bundled_pun_model, tokens_of

recipe = training_script("puns")


@cache
def judged(model: PunModel, texts: tuple[str, ...]) -> tuple[PunPredictions, float]:
    """With the seconds that it took. Several tables need the same sentences."""
    return cpu_timed(model.predict, texts)


def lines(path: Path) -> tuple[str, ...]:
    return tuple(path.read_text("utf-8").splitlines())


def figures(model: PunModel, detection: list, location: list) -> dict[str, float]:
    def judge(examples: list) -> PunPredictions:
        return judged(model, tuple(one.text for one in examples))[0]

    flagged = judge(detection).probability >= 0.5
    is_pun = np.array([one.place != recipe.NONE for one in detection])
    puns = [one for one in location if one.place >= 0]
    plain = lines(need("puns/plain_sentences.txt"))
    ordinary, seconds = judged(model, plain)
    new = pd.read_csv(ROOT / "benchmarks/new_puns.csv")
    pun, control = (model.predict(list(new[column])).probability for column in ("pun", "control"))
    return {
        "sentences": len(detection),
        "F1": 2 * (flagged & is_pun).sum() / (flagged.sum() + is_pun.sum()),
        "accuracy": np.mean(flagged == is_pun),
        "recall": flagged[is_pun].mean(),
        "location": np.mean(judge(puns).token_index == [one.place for one in puns]),
        "plain flagged": np.mean(ordinary.probability >= 0.5),
        "new puns flagged": np.mean(pun >= 0.5),
        "controls flagged": np.mean(control >= 0.5),
        "pun above control": np.mean(pun > control),
        "sentences / CPU s": len(plain) / seconds,
    }


def news() -> tuple[str, ...]:
    """Sentences of 7 to 20 words from the Lee corpus of news stories, as gensim has it."""
    from gensim.test.utils import datapath

    text = Path(datapath("lee_background.cor")).read_text("utf-8")
    sentences = re.split(r'(?:(?<=[a-z][.?!])|(?<=[a-z][.?!]"))\s+(?=["A-Z])', text)
    return tuple(dict.fromkeys(s.strip() for s in sentences if 7 <= len(s.split()) <= 20))


def calibration(model: PunModel, held_out: list) -> None:
    """On sentences that had no part in the training or in the calibration."""
    new = pd.read_csv(ROOT / "benchmarks/new_puns.csv")
    puns = tuple(one.text for one in recipe.halves(held_out)[1] if one.place != recipe.NONE)
    sets = {
        "Brown Corpus": lines(need("puns/plain_sentences.txt")),
        "news": news(),
        "everyday, model-written": lines(ROOT / "benchmarks/everyday_sentences.txt"),
        "SemEval's puns": puns,
        "model-written puns": tuple(new["pun"]),
        "the same, reworded to lose the pun": tuple(new["control"]),
    }
    found = {name: judged(model, texts)[0].probability for name, texts in sets.items()}
    # This is what the bare model calls .9.
    before = model.calibration.probability(logit(SURE_PUN_PROBABILITY))
    rows = [
        {
            "sentences": name,
            "n": len(p),
            "up to .1": np.mean(p <= 0.1),
            "from .5": np.mean(p >= 0.5),
        }
        | {
            "from .9": np.mean(p >= SURE_PUN_PROBABILITY),
            "from .9, uncalibrated": np.mean(p >= before),
        }
        for name, p in found.items()
    ]
    show("Shares of sentences, by their probability", rows)

    yes, no = found["SemEval's puns"], np.r_[found["Brown Corpus"], found["news"]]
    both, is_pun = np.r_[yes, no], np.repeat([True, False], [len(yes), len(no)])
    stated, rows = model.calibration.pun_share, []
    weights = {s: np.where(is_pun, s / len(yes), (1 - s) / len(no)) for s in (stated, 0.05)}
    for low, high in pairwise([0, 0.1, 0.3, 0.5, 0.7, SURE_PUN_PROBABILITY, 1]):
        inside = (both >= low) & (both < high)
        rows.append(
            {"probability": f"{low} to {high}", "puns": (inside & is_pun).sum()}
            | {"plain": (inside & ~is_pun).sum()}
            | {"mean probability": np.average(both, weights=weights[stated] * inside)}
            | {
                f"are puns, if {share:.0%} of all are": np.average(is_pun, weights=own * inside)
                for share, own in weights.items()
            }
        )
    show("Calibration: SemEval's puns among Brown's and the news' sentences, weighted", rows)


def spinn(part: str) -> tuple[list, list]:
    def rows(task: str) -> list[tuple[str, int]]:
        table = lines(need(f"puns/spinn/{part}1{task}.tsv"))[1:]
        return [(text, int(label)) for text, label in (line.rsplit("\t", 1) for line in table)]

    places = {0: recipe.NONE, 1: recipe.SOMEWHERE}
    detection = [
        recipe.Example(tokens_of(text), places[label]) for text, label in rows("detection")
    ]
    return detection, [recipe.located(text.split(), number) for text, number in rows("location")]


def main(more: list[str]) -> None:
    folder = need("puns")
    test = recipe.semeval_fold(folder, 0)[1]
    show("The model that comes with optseg", [figures(bundled_pun_model(), test, test)])
    calibration(bundled_pun_model(), test)
    for name in more:
        if name == "spinn":
            tests = spinn("test")
            held_out = {one.key for test in tests for one in test}
            parts = [*spinn("train"), *spinn("validation")]
            examples = [one for part in parts for one in part if one.key not in held_out]
        else:
            examples, test = recipe.semeval_fold(folder, int(name))
            tests = test, test
        # These figures are all at one half, which the calibration does not move.
        model = PunModel(recipe.calibrated(recipe.train(examples), tests[0]))
        show(f"Trained anew: {name}", [figures(model, *tests)])


if __name__ == "__main__":
    main(sys.argv[1:])
