"""How well nonwords match their words, whether a classifier can tell them apart, and their speed.

python benchmarks/nonwords.py [usual] [cells] [classifier] [speed]

For the comparison with Wuggy, set WUGGY_PYTHON to a Python that has wuggy and its English plugin.
"""

import os
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from common import show
from rapidfuzz.distance import OSA
from rapidfuzz.process import cdist
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold, StratifiedKFold, cross_val_score
from wordfreq import zipf_frequency

import optseg

FEATURES = ["neighbours", "old20", "bigram_frequency"]
LANGUAGES, SEEDS = ("en", "es", "fr", "de"), (1, 2)
CONTRASTS = ["frequency=low:..3.3,high:4.3..", "neighbours=sparse:..2,dense:6.."]
WUGGY = os.environ.get("WUGGY_PYTHON")
_WUGGY_KNOWS = """
import sys, wuggy
generator = wuggy.WuggyGenerator()
generator.load("orthographic_english")
words = list(filter(generator.lookup_reference_segments, open(sys.argv[1]).read().split()))
"""
_WUGGY_MAKES = """
for made in generator.generate_classic(words, int(sys.argv[2])):
    print(made["word"], made["pseudoword"])
"""


def random_words(language: str, size: int, seed: int) -> list[str]:
    options = {"n_lists": 1, "size": size, "where": "letters=4..12", "method": "random"}
    words = optseg.make_lists(language=language, seed=seed, **options).items["word"]
    return list(words.sample(frac=1, random_state=seed))


def aucs(pairs: pd.DataFrame) -> dict[str, float]:
    """Logistic regression on the counts of runs of 1 to 3 letters, in five folds.

    A pair shares its ending, so with its two items in different folds the AUC comes out lower.
    """
    counts = CountVectorizer(analyzer="char_wb", ngram_range=(1, 3))
    grams = counts.fit_transform([*pairs["word"], *pairs["nonword"]])
    is_word, pair = np.repeat([1, 0], len(pairs)), np.tile(np.arange(len(pairs)), 2)
    folds = {
        "AUC, pairs kept together": GroupKFold().split(grams, is_word, pair),
        "AUC, random folds": StratifiedKFold(shuffle=True, random_state=0).split(grams, is_word),
    }
    model = LogisticRegression(solver="liblinear")
    return {
        name: cross_val_score(model, grams, is_word, cv=own, scoring="roc_auc").mean()
        for name, own in folds.items()
    }


def gaps(pairs: pd.DataFrame, language: str) -> dict[str, float]:
    """Measured afresh: the worst cell's gap, in SDs of all the words."""
    words, nonwords = (
        optseg.annotate(list(pairs[name]), FEATURES, language=language)[FEATURES]
        for name in ("word", "nonword")
    )
    cells = pairs["condition"].to_numpy() if "condition" in pairs else np.zeros(len(pairs))
    return ((nonwords - words).groupby(cells).mean().abs().max() / words.std()).to_dict()


def twins(pairs: pd.DataFrame) -> int:
    nonwords = list(pairs["nonword"].str.lower())
    return int(((cdist(nonwords, nonwords, scorer=OSA.distance) < 2).sum(axis=1) > 1).sum())


def with_added_letter(pairs: pd.DataFrame, language: str) -> int:
    """Count the nonwords that are one letter more than a word with a Zipf value of 4 or more."""
    return sum(
        any(zipf_frequency(text[:at] + text[at + 1 :], language) >= 4 for at in range(len(text)))
        for text in pairs["nonword"]
        if len(text) > 3
    )


def usual() -> None:
    rows = []
    for language in LANGUAGES:
        for seed in range(11, 16):
            lists = optseg.make_lists(
                language=language, size=40, contrast=CONTRASTS[0], match="letters,old20",
                where="letters=5..8", effort=0.2, seed=seed,
            )  # fmt: skip
            table = optseg.make_nonwords(lists, seed=seed).table
            rows.append(
                {"language": language, "seed": seed, "made": len(table)}
                | gaps(table, language)
                | {"a word and a letter": with_added_letter(table, language)}
            )
    show("Low and high frequency, 40 words of 5 to 8 letters each: the worst cell's gap", rows)


def cells() -> None:
    rows = []
    for language in LANGUAGES:
        for seed in SEEDS:
            design = {"size": 40, "contrast": CONTRASTS, "match": "letters,bigram_frequency"}
            lists = optseg.make_lists(language=language, seed=seed, effort=0.2, **design)
            for is_allowed in (False, True):
                made = optseg.make_nonwords(lists, allow_added_letter=is_allowed, seed=seed)
                ends = made.balance["gap"][made.balance["feature"].str.startswith("ends in")]
                rows.append(
                    {"language": language, "seed": seed, "added letter": is_allowed}
                    | {"made": len(made.table), **gaps(made.table, language)}
                    | {"endings within .1": f"{(ends <= 0.1).sum()} of {len(ends)}"}
                    | {"with a twin": twins(made.table), **aucs(made.table)}
                )
    show("Frequency x neighbours, 40 words a cell: the worst cell's gap", rows)


def classifier() -> None:
    rows = []
    for language in LANGUAGES:
        for size in (300, 1000):
            words = random_words(language, size, 2)
            table = optseg.make_nonwords(words, language=language, seed=2).table
            row = {"language": language, "words": size, "made": len(table)}
            rows.append(row | gaps(table, language) | aucs(table))
    show("Random words of 4 to 12 letters", rows)


def timed(*command: str) -> tuple[float, str]:
    """Seconds of processor time, with start-up, and the output."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    output = subprocess.check_output(command, text=True, stderr=subprocess.DEVNULL)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime, output


def speed() -> None:
    """Each is a new process. optseg's also saves its folder, with the report."""
    with tempfile.TemporaryDirectory() as folder:
        file, out = Path(folder, "words.txt"), Path(folder, "out")
        words = random_words("en", 1100, 1)
        if WUGGY:  # it takes only words of its own lexicon
            file.write_text("\n".join(words))
            words = timed(WUGGY, "-c", _WUGGY_KNOWS + "print(*words)", str(file))[1].split()
        file.write_text("\n".join(words[:1000]))

        def ours(per_word: int) -> tuple[float, pd.DataFrame]:
            options = ["--per-word", str(per_word), "--seed", "1", "--out", str(out), "--overwrite"]
            seconds = timed(sys.executable, "-m", "optseg", "nonwords", str(file), *options)[0]
            return seconds, pd.read_csv(out / "nonwords.csv", keep_default_na=False)

        ours(1)  # a first run fills the cache
        runs = {"optseg": ours(1)}
        if WUGGY:
            seconds, text = timed(WUGGY, "-c", _WUGGY_KNOWS + _WUGGY_MAKES, str(file), "1")
            pairs = pd.DataFrame(map(str.split, text.splitlines()), columns=["word", "nonword"])
            runs |= {"Wuggy": (seconds, pairs), "optseg, again": ours(1)}
        rows = [
            {"": name, "s": seconds, "made": len(pairs), "with a twin": twins(pairs)}
            | gaps(pairs, "en")
            | aucs(pairs)
            for name, (seconds, pairs) in runs.items()
        ]
        show("One nonword for each of 1,000 English words", rows)
        seconds, pairs = ours(10)
        show("Ten for each", [{"": "optseg", "s": seconds, "made": len(pairs)}])


if __name__ == "__main__":
    for part in (usual, cells, classifier, speed):
        if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
            part()
