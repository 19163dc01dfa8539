"""Train the sound models that come with optseg, into optseg/data.

python training/sounds.py DATA/sounds
"""

import json
import sys
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd

import optseg
from optseg.files.resources import BUNDLED_DATA
from optseg.phonology.confusion import fit_weights
from optseg.phonology.ipa import normalise_sound


def pmi_scores(folder: Path) -> list[Path]:
    return [folder / "fpsc" / name for name in ("train-data.txt", "gap-train-data.txt")]


def transitions(folder: Path) -> list[Path]:
    return sorted(folder.glob("fpsc/transitions-*.tsv.gz"))


def confusions(folder: Path) -> dict[str, pd.DataFrame]:
    """Each pair's similarity, by Shepard's formula. Miller & Nicely's come in that form."""
    found = {}
    for kind, name in [("consonants", "miller*"), ("vowels", "hillenbrand*")]:
        table = pd.read_csv(next(folder.glob(f"perception/{name}")), sep="\t", index_col=0)
        values, sounds = table.to_numpy(float), [normalise_sound(symbol) for symbol in table.index]
        if kind == "vowels":  # counts, of which many are 0
            values = (values + values.T + 1) / np.add.outer(np.diag(values), np.diag(values))
        rows = [
            (sounds[i], sounds[j], values[i, j]) for i, j in combinations(range(len(sounds)), 2)
        ]
        found[kind] = pd.DataFrame(rows, columns=["source", "target", "value"])
    return found


def main(folder: Path) -> None:
    for data in (pmi_scores(folder), transitions(folder)):
        print(model := optseg.train_sounds(data, seed=1))
        model.network.save(BUNDLED_DATA / f"sound_{model.network.kind}.npz")
    weights = {kind: fit_weights(kind, pairs) for kind, pairs in confusions(folder).items()}
    rounded = {kind: {k: round(v, 4) for k, v in own.items()} for kind, own in weights.items()}
    (BUNDLED_DATA / "sound_confusion.json").write_text(
        json.dumps(rounded, indent=2) + "\n", "ascii"
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
