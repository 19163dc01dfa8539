"""Nonwords' speed, and their likeness to words beside the English Lexicon Project's nonwords.

python benchmarks/nonwords.py
"""

import tempfile
import time

import pandas as pd
from common import in_new_process, need, show

import optseg
from optseg.files.tables import read_table

FEATURES = ["letters", "old20", "neighbours", "bigram_frequency"]


def speed(words: pd.Series) -> None:
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        for count in (200, 1000):
            words[:count].to_csv(f"{folder}/words.txt", index=False, header=False)
            files = [f"{folder}/words.txt", "--out", f"{folder}/{count}"]
            seconds = in_new_process("-m", "optseg", "nonwords", *files, "--per-word", "10")[0]
            made = len(pd.read_csv(f"{folder}/{count}/nonwords.csv"))
            rows.append({"words": count, "nonwords": made, "s a word": seconds / count})
        start = time.perf_counter()
        optseg.new_study(f"{folder}/study")
    show("Ten nonwords a word, the whole command with its start-up", rows)
    show("The worked study's design", [{"s": time.perf_counter() - start}])


def likeness(words: pd.Series) -> None:
    made = optseg.make_nonwords(list(words), seed=1).table
    theirs = read_table(need("norms/ELP_nonwords.csv.gz")).text("Word").str.lower()
    # Theirs at the same lengths, since every other feature follows length.
    by_length = theirs[theirs.str.isalpha()].groupby(theirs.str.len())
    lengths = made["letters"].value_counts().items()
    theirs = pd.concat(
        by_length.get_group(length).sample(n, random_state=1) for length, n in lengths
    )
    rows = []
    for name, items in [("words", made["word"]), ("optseg", made["nonword"]), ("ELP", theirs)]:
        table = optseg.annotate(list(items), FEATURES)
        cells = {f: f"{table[f].mean():.2f} ({table[f].std():.2f})" for f in FEATURES}
        rows.append({"": name, "n": len(items)} | cells)
    pairs = {f: f"r = {made[f].corr(made[f'word_{f}']):.2f}" for f in FEATURES}
    show("Mean (SD)", [*rows, {"": "optseg's with their words", "n": len(made)} | pairs])


if __name__ == "__main__":
    options = {"n_lists": 1, "size": 1000, "where": "letters=4..12", "method": "random", "seed": 1}
    sample = optseg.make_lists(**options).items["word"].sample(frac=1, random_state=1)
    speed(sample)
    likeness(sample)
