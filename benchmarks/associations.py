"""Associations on simulated scores, whose truth is known, and on real ratings.

python benchmarks/associations.py [noise] [leaks] [power] [kinds] [speed] [real] [--old FOLDER]

With no part named, all but `real` run, which needs multilingual BERT. `--old` is a checkout of
0.2.0, whose time is then measured beside this one's.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable
from functools import cache, partial
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from common import ROOT, need, show

import optseg
from optseg.features import orthography
from optseg.languages import language_pack

BERT = "google-bert/bert-base-multilingual-cased"
CONSONANTS, VOWELS, VOICED = "bdgvzptkfsmnlr", "aeiou", "bdgvz"
Rng = np.random.Generator
Families = list[list[str]]


def made_up(rng: Rng, count: int, shape: str, consonants: str = CONSONANTS) -> list[str]:
    found: dict[str, None] = {}
    while len(found) < count:
        found["".join(rng.choice(list(consonants if s == "C" else VOWELS)) for s in shape)] = None
    return list(found)


def real_words(rng: Rng, count: int) -> list[str]:
    return rng.choice(language_pack("en").lexicon[:20_000], count, replace=False).tolist()


def unrelated(rng: Rng, count: int) -> Families:
    return [[word] for word in made_up(rng, count, "CVCVC")]


def suffixed(rng: Rng, count: int) -> Families:
    return [[s + end for end in ("", "a", "ie", "o")] for s in made_up(rng, count // 4, "CVCVC")]


def uneven(rng: Rng, count: int) -> Families:
    endings = ["", "a", "ie", "o", "ette", "kin", "us", "en"]
    stems = made_up(rng, count // 4, "CVCVC")
    return [[stem + end for end in endings[: rng.integers(1, 8)]] for stem in stems]


def prefixed(rng: Rng, count: int) -> Families:
    """The bare stem is not among the items."""
    starts = ("over", "under", "re", "mis")
    return [[start + stem for start in starts] for stem in made_up(rng, count // 4, "CVCC")]


def respelled(rng: Rng, count: int) -> Families:
    """Each of a family's forms has one letter changed from a name that is not among the items."""

    def variant(name: str) -> str:
        at = rng.integers(len(name))
        return name[:at] + rng.choice(list(VOWELS if at % 2 else CONSONANTS)) + name[at + 1 :]

    return [[variant(name) for _ in range(4)] for name in made_up(rng, count // 4, "CVCVCVC")]


@cache
def _english_paradigms() -> Families:
    known = set(words := language_pack("en").lexicon)
    forms = ([w, w + "s", *(w.removesuffix("e") + end for end in ("ed", "ing"))] for w in words)
    return [own for own in forms if known.issuperset(own)]


@cache
def _french_paradigms() -> Families:
    table = pd.read_csv(need("languages/lexique383.csv.gz"), keep_default_na=False)
    paradigms = table[table["ortho"].str.isalpha()].groupby("lemme")["ortho"].unique()
    return [list(own) for own in paradigms if len(own) > 1]


def inflected(paradigms: Callable[[], Families], rng: Rng, count: int) -> Families:
    found: Families = []
    for at in rng.permutation(len(paradigms())):
        if sum(map(len, found)) >= count:
            break
        found.append(paradigms()[at])
    return found


FAMILIES = {
    "names with endings": suffixed,
    "prefixed forms": prefixed,
    "spelling variants": respelled,
    "English inflections": partial(inflected, _english_paradigms),
    "French inflections": partial(inflected, _french_paradigms),
}


def noise_table(rng: Rng, families: Families, attributes: int = 1) -> pd.DataFrame:
    """Scores that have nothing to do with letters. A family shares 90% of their variance."""
    table = pd.DataFrame({"item": families}).explode("item").drop_duplicates()
    shared = rng.normal(0, 0.9**0.5, (len(families), attributes))[table.index]
    scores = pd.DataFrame(shared + rng.normal(0, 0.1**0.5, shared.shape)).add_prefix("score")
    return table.reset_index(drop=True).join(scores)


def voicing_table(rng: Rng, words: list[str], share: float) -> pd.DataFrame:
    """Voiced obstruents explain `share` of the scores' variance."""
    voiced = np.array([sum(map(word.count, VOICED)) for word in words])
    signal = (voiced - voiced.mean()) / voiced.std() * share**0.5
    noise = rng.normal(0, (1 - share) ** 0.5, len(words))
    return pd.DataFrame({"item": words, "heavy": signal + noise})


def mixed_table(rng: Rng, count: int) -> pd.DataFrame:
    """Words score two SDs above nonwords, and within each kind the scores are noise."""
    items = real_words(rng, count // 2) + made_up(rng, count // 2, "CVCVC")
    table = pd.DataFrame({"item": items, "lexicality": np.repeat(["word", "nonword"], count // 2)})
    table["good"] = 2.0 * (table["lexicality"] == "word") + rng.normal(size=len(table))
    return table.drop_duplicates("item")


def repeated(make: Callable[[Rng], pd.DataFrame], runs: int, **options: Any) -> pd.DataFrame:
    """The rows of regression.csv for `runs` simulated data sets."""
    tables = (make(np.random.default_rng(run)) for run in range(runs))
    found = [optseg.associate(t, seed=run, **options).regression for run, t in enumerate(tables)]
    return pd.concat(found, keys=range(runs), names=["run", "row"])


def on_noise(rows: pd.DataFrame) -> dict[str, float]:
    return {
        "mean r": rows["r"].mean(),
        "mean r2": rows["r2"].mean(),
        "intervals with 0": ((rows["low"] < 0) & (rows["high"] > 0)).mean(),
        "sets with any p < .05": (rows["p"].groupby("run").min() < 0.05).mean(),
    }


def noise() -> None:
    rows = []
    for make, count, runs in [
        (unrelated, 24, 300), (suffixed, 24, 300), (unrelated, 100, 200), (uneven, 100, 200),
    ]:  # fmt: skip
        found = repeated(lambda rng, m=make, n=count: noise_table(rng, m(rng, n), 3), runs)
        rows.append({"items": f"{count} {make.__name__}", "sets": runs} | on_noise(found))
    show("Simulated noise, with 3 attributes and 2 models a set", rows)


def _by_model(rows: pd.DataFrame, column: str) -> str:
    return " / ".join(f"{value:.2f}" for value in rows.groupby("model")[column].mean())


def leaks() -> None:
    rows = []
    for name, make in FAMILIES.items():
        simulate = lambda rng, make=make: noise_table(rng, make(rng, 240))  # noqa: E731
        language = "fr" if "French" in name else "en"
        apart = repeated(simulate, 5, groups="item", language=language)
        found = repeated(simulate, 60, language=language)
        r2 = {"r2, no families": _by_model(apart, "r2"), "r2": _by_model(found, "r2")}
        rows.append({"items": name} | r2 | on_noise(found))
    show("240 items whose simulated scores follow their family (n-grams / sounds)", rows)


def power() -> None:
    rows = []
    crossed = list(map("".join, product("bdgptk", "aiu", "bdgptk", "aiu")))
    for name, words, share in [
        ("60 CVCV", lambda rng: made_up(rng, 60, "CVCV"), 0.3),
        ("200 CVCV of 8 consonants", lambda rng: made_up(rng, 200, "CVCV", "bdgptkmn"), 0.08),
        ("all 324 CVCV of 6 consonants", lambda rng: crossed, 0.05),
        ("300 English words", lambda rng: real_words(rng, 300), 0.15),
    ]:
        simulate = lambda rng, w=words, s=share: voicing_table(rng, w(rng), s)  # noqa: E731
        row: dict[str, Any] = {"items": name, "true r2": share}
        for label, groups in {"": None, ", no families": "item"}.items():
            found = repeated(simulate, 40, groups=groups)
            row[f"r2{label}"] = _by_model(found, "r2")
            row[f"power{label}"] = (found["p"].groupby("run").min() < 0.05).mean()
            if groups is None:
                usual = found.groupby("model")["r"].transform("mean")
                row["intervals with the mean r"] = usual.between(found["low"], found["high"]).mean()
                row["families"] = found["families"].mean()
        rows.append(row)
    show("A simulated effect of voicing, in 40 sets (n-grams / sounds)", rows)


def kinds() -> None:
    def unmarked(rng: Rng) -> pd.DataFrame:
        return mixed_table(rng, 200).drop(columns="lexicality")

    def by_length(rng: Rng) -> pd.DataFrame:
        words = real_words(rng, 200)
        return pd.DataFrame(
            {"item": words, "big": orthography.count_letters(words) + rng.normal(0, 2, 200)}
        )

    cases = {
        "words and nonwords, marked": repeated(partial(mixed_table, count=200), 60),
        "words and nonwords, not marked": repeated(unmarked, 60),
        "scores that follow length, with --control letters": repeated(
            by_length, 60, control="letters"
        ),
    }
    show("Simulated confounds", [{"items": n} | on_noise(rows) for n, rows in cases.items()])


_TIMED = """
import sys, time, optseg
associate, start = optseg.associate, time.process_time()
associate(sys.argv[1], seed=1)
print(time.process_time() - start)
"""


def _cpu_seconds(checkout: Path, file: Path) -> float:
    """In a new process, so that loading the dictionaries counts."""
    settings = os.environ | {"PYTHONPATH": str(checkout.resolve()), "OMP_NUM_THREADS": "1"}
    command = [sys.executable, "-c", _TIMED, str(file)]
    return float(subprocess.check_output(command, env=settings, cwd=file.parent))


def speed(old: Path | None, counts: Iterable[int] = (300, 1000, 3000, 10_000)) -> None:
    rng, rows = np.random.default_rng(0), []
    with tempfile.TemporaryDirectory() as folder:
        for count in counts:
            file = Path(folder, "scores.csv")
            voicing_table(rng, real_words(rng, count), 0.2).to_csv(file, index=False)
            now = _cpu_seconds(ROOT, file)
            before = _cpu_seconds(old, file) if old and count <= 3000 else np.nan
            rows.append({"items": count, "CPU s": now, "0.2.0": before, "ratio": before / now})
    show("Both models and their permutations, on one thread", rows)


def real() -> None:
    names = pd.read_csv(need("ratings/character_names/ratings_published.csv"))
    names = names.query("attribute == 'gender'").rename(columns={"rating.mean": "feminine"})
    dutch = pd.read_csv(next(need("ratings/dutch_norms").glob("Vankr*")), sep="\t")
    dutch = (-dutch.groupby("DUTCH")["DUTCH_GENDER_MEAN"].mean()).rename("feminine").reset_index()
    census = language_pack("en").first_names().query("gender != 'either'").nlargest(1000, "percent")
    census = pd.DataFrame({"name": census["name"], "female": (census["gender"] == "female") * 1})
    fasttext = need("ratings/character_names/names_fasttext_lexical.vec")
    for title, table, options in [
        ("Character names", names[["name", "feminine"]], {"vectors": [fasttext, BERT]}),
        ("Dutch gender norms", dutch, {"vectors": BERT, "language": "nl"}),
        ("The 1,000 commonest US first names", census, {}),
    ]:
        found = optseg.associate(table, grid="none", seed=1, **options)
        columns = ["model", "regressor", "n", "families", "r", "low", "high", "p", "r2"]
        show(title, found.headline[columns].to_dict("records"))
        if len(poles := found.correlations.sort_values("r").groupby("model").nth([0, -1])):
            show("Its least and most correlated layers", poles.to_dict("records"))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("parts", nargs="*", default=["noise", "leaks", "power", "kinds", "speed"])
    parser.add_argument("--old", type=Path)
    asked = parser.parse_args()
    parts = {"noise": noise, "leaks": leaks, "power": power, "kinds": kinds, "real": real}
    for name in asked.parts:
        (parts | {"speed": partial(speed, asked.old)})[name]()
