"""Pun detection, location and false flags.

python benchmarks/puns.py            # the model that comes with optseg
python benchmarks/puns.py spinn 1 2  # new models too: on SPINN's split, and on other folds
"""

import sys

import numpy as np
import pandas as pd
from common import ROOT, cpu_timed, need, show, training_script

from optseg.puns.model import PunModel, shipped, tokens_of

recipe = training_script("puns")


def figures(model: PunModel, detection: list, location: list) -> dict[str, float]:
    def judge(examples: list):
        return model.judge([" ".join(one.tokens) for one in examples])

    flagged = judge(detection).probability >= 0.5
    is_pun = np.array([one.place != recipe.NONE for one in detection])
    puns = [one for one in location if one.place >= 0]
    plain = need("puns/plain_sentences.txt").read_text("utf-8").splitlines()
    ordinary, seconds = cpu_timed(model.judge, plain)
    new = pd.read_csv(ROOT / "benchmarks/new_puns.csv")
    pun, control = (model.judge(list(new[column])).probability for column in ("pun", "control"))
    return {
        "sentences": len(detection),
        "F1": 2 * (flagged & is_pun).sum() / (flagged.sum() + is_pun.sum()),
        "accuracy": np.mean(flagged == is_pun),
        "recall": flagged[is_pun].mean(),
        "location": np.mean(judge(puns).place == [one.place for one in puns]),
        "plain flagged": np.mean(ordinary.probability >= 0.5),
        "new puns flagged": np.mean(pun >= 0.5),
        "controls flagged": np.mean(control >= 0.5),
        "pun above control": np.mean(pun > control),
        "sentences / CPU s": len(plain) / seconds,
    }


def spinn(part: str) -> tuple[list, list]:
    def rows(task: str) -> list[tuple[str, int]]:
        lines = need(f"puns/spinn/{part}1{task}.tsv").read_text("utf-8").splitlines()[1:]
        return [(text, int(label)) for text, label in (line.rsplit("\t", 1) for line in lines)]

    places = {0: recipe.NONE, 1: recipe.SOMEWHERE}
    detection = [
        recipe.Example(tokens_of(text), places[label]) for text, label in rows("detection")
    ]
    return detection, [recipe.located(text.split(), number) for text, number in rows("location")]


def main(more: list[str]) -> None:
    folder = need("puns")
    test = recipe.semeval_fold(folder, 0)[1]
    show("The model that comes with optseg", [figures(shipped(), test, test)])
    for name in more:
        if name == "spinn":
            tests = spinn("test")
            held_out = {one.key for test in tests for one in test}
            parts = [*spinn("train"), *spinn("validation")]
            examples = [one for part in parts for one in part if one.key not in held_out]
        else:
            examples, test = recipe.semeval_fold(folder, int(name))
            tests = test, test
        show(f"Trained anew: {name}", [figures(PunModel(recipe.train(examples)), *tests)])


if __name__ == "__main__":
    main(sys.argv[1:])
