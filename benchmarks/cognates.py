"""Cognate detection against experts, beside LingPy if it is installed; and predicted forms.

python benchmarks/cognates.py
"""

import ast
import logging
import tempfile
from importlib.util import find_spec
from itertools import combinations

import numpy as np
import pandas as pd
from common import in_new_process, need, show
from rapidfuzz.distance import Levenshtein

import optseg
from optseg.phonology import ipa
from optseg.stimuli.cognates.predict import predict_words

GOLD = {"Kessler": "kessler.tsv", "IE-CoR": "iecor_subset.tsv"}
# LingPy's methods, at the thresholds of List, Greenhill & Gray (2017).
LINGPY = {"sca": 0.45, "lexstat": 0.6, "edit-dist": 0.75}
BRANCHES = [
    ["English", "German", "Dutch", "Swedish", "Danish", "Icelandic"],
    ["French", "Spanish", "Italian", "Portuguese", "Romanian"],
    ["Russian", "Polish", "Czech", "Bulgarian", "Ukrainian"],
]


def f_score(found: np.ndarray, gold: np.ndarray) -> float:
    return 2 * (found & gold).sum() / (found.sum() + gold.sum())


def lingpy_sets(words: pd.DataFrame) -> dict[str, list[int]]:
    from lingpy import LexStat

    rows = {0: ["doculect", "concept", "ipa", "tokens"]}
    for number, word in enumerate(words.itertuples(), 1):
        rows[number] = [
            word.language,
            word.concept,
            word.segments.replace(" ", ""),
            word.segments.split(),
        ]
    lexstat = LexStat(rows)
    lexstat.get_scorer(runs=1000)
    for method, threshold in LINGPY.items():
        lexstat.cluster(method=method, threshold=threshold, ref=method[:3] + "_set")
    return {m: [lexstat[n + 1, m[:3] + "_set"] for n in range(len(words))] for m in LINGPY}


def detection(table: pd.DataFrame, a: str, b: str) -> dict[str, float]:
    words = table[table["language"].isin([a, b])]
    words = words.drop_duplicates(["language", "concept", "orthography"])
    peers = lingpy_sets(words) if find_spec("lingpy") else {}
    words = words.assign(**peers)
    pairs = words[words["language"] == a].merge(words[words["language"] == b], on="concept")
    gold = (pairs["cognate_set_x"] == pairs["cognate_set_y"]).to_numpy()
    scores = {}
    for name, more in (("optseg", ["orthography"]), ("optseg, no spelling", [])):
        found = optseg.find_cognates(
            words[["language", "concept", "segments", *more]], [a, b]
        ).pairs
        flags = found.set_index(["concept", "ipa_a", "ipa_b"])["cognate"].to_dict()
        sounds = (
            pairs[f"segments_{s}"].map(lambda t: ipa.join_sounds(ipa.split_sounds(t, True)))
            for s in "xy"
        )
        scores[name] = f_score(
            np.array([flags[key] for key in zip(pairs["concept"], *sounds, strict=True)]), gold
        )
    for method in peers:
        scores[f"LingPy {method}"] = f_score(
            (pairs[f"{method}_x"] == pairs[f"{method}_y"]).to_numpy(), gold
        )
    return scores


def detections() -> None:
    logging.disable(logging.WARNING)
    tables = {
        name: pd.read_csv(need(f"sounds/cognates_gold/{file}"), sep="\t", keep_default_na=False)
        for name, file in GOLD.items()
    }
    within = [pair for branch in BRANCHES for pair in combinations(branch, 2)]
    across = [pair for n in range(3) for pair in combinations([b[n] for b in BRANCHES], 2)]
    cases = [(name, "English and German", [("English", "German")]) for name in GOLD]
    cases += [("IE-CoR", "within a branch", within), ("IE-CoR", "across branches", across)]
    rows = []
    for name, title, pairs in cases:
        means = pd.DataFrame([detection(tables[name], *pair) for pair in pairs]).mean()
        rows.append({"data": name, "languages": title, "pairs": len(pairs)} | means.to_dict())
    show("Pairwise F", rows)


_ORDERS = {
    "place": "bilabial labiodental dental alveolar postalveolar retroflex alveolo-palatal palatal "
    "velar uvular pharyngeal glottal",
    "vertical": "close near-close close-mid mid open-mid near-open open",
    "horizontal": "front near-front central near-back back",
}


def their_distance(a: list[str], b: list[str], chart: pd.DataFrame) -> float:
    """Blaschke & Korniyenko's edit cost: the share of features that differ, where near values count
    half. Their code counts an affricate as no different from a nasal; here it differs."""

    def features(sound: str) -> dict[str, str]:
        found = chart.loc["ɫ" if sound.startswith("lˠ") else sound[0]].to_dict()
        marks = {"͡": ("manner", "affricate"), "ʲ": ("secondary", "j"), "̯": ("secondary", "glide")}
        marks |= {"ː": ("length", "long"), "ˑ": ("length", "half")}
        return found | dict(change for mark, change in marks.items() if mark in sound)

    def cost(x: dict[str, str], y: dict[str, str]) -> float:
        if x["sound_type"] != y["sound_type"]:
            return 1
        total = 0.0
        for name in (name for name in x if x[name] != y[name]):
            order, both = _ORDERS.get(name, "").split(), {x[name], y[name]}
            is_near = bool(order) and abs(order.index(x[name]) - order.index(y[name])) < 3
            is_near |= both in ({"affricate", "plosive"}, {"affricate", "fricative"})
            total += 0.5 if is_near else 1
        return total / (6 if x["sound_type"] == "vowel" else 5)

    row, others = np.arange(len(b) + 1.0), list(map(features, b))
    for i, x in enumerate(map(features, a), 1):
        above, row = row, np.r_[i, np.zeros(len(b))]
        for j, y in enumerate(others, 1):
            row[j] = min(above[j - 1] + cost(x, y), above[j] + 1, row[j - 1] + 1)
    return row[-1]


def predictions() -> None:
    folder = need("sounds/northeuralex/blaschke_korniyenko")
    chart = pd.read_csv(
        folder / "ipa.csv", index_col=0, keep_default_na=False, encoding="utf-8-sig"
    )
    rows = []
    for languages in (["deu", "swe"], ["rus", "ukr"]):
        lines = (folder / f"{'-'.join(languages)}-cognates.csv").read_text("utf-8").splitlines()[1:]
        aligned = [
            [
                [ipa.GAP if s == "*" else ipa.normalise_sound(s) for s in word[1:]]
                for word in ast.literal_eval(line)[1:3]
            ]
            for line in lines
        ]
        words = [[tuple(s for s in word if s != ipa.GAP) for word in pair] for pair in aligned]
        cut = round(0.9 * len(words))
        for target, source in ((0, 1), (1, 0)):
            table = pd.DataFrame(
                [
                    (languages[side], n, " ".join(pair[side]))
                    for n, pair in enumerate(words[:cut])
                    for side in (0, 1)
                ],
                columns=["language", "concept", "segments"],
            )
            found = optseg.find_cognates(table, [languages[source], languages[target]])
            given, truth = ([pair[side] for pair in words[cut:]] for side in (source, target))
            # They divide by the length of the alignment, with a word boundary that always matches.
            lengths = np.array([len(pair[0]) + 1 for pair in aligned[cut:]])
            row = {"predicted": languages[target], "words": len(given)}
            # Their trees are told where the answer has an extra sound. A click marks that here.
            told = [[s.replace(ipa.GAP, "ʘ") for s in pair[source]] for pair in aligned]
            columns = [
                list(zip(own, pair[target], strict=True))
                for own, pair in zip(told, aligned, strict=True)
            ]
            methods = {
                "given their gaps": predict_words(columns[:cut], list(map(tuple, told[cut:]))),
                "from the word alone": predict_words(found.alignments, given),
                "copying": given,
            }
            for name, made in methods.items():
                pairs = list(zip(made, truth, strict=True))
                row[f"{name}, features"] = np.mean(
                    [their_distance(*p, chart) for p in pairs] / lengths
                )
                row[f"{name}, segments"] = np.mean(
                    [Levenshtein.normalized_distance(*p) for p in pairs]
                )
            rows.append(row)
    show("Edit distance of predicted words", rows)


def whole_command() -> None:
    with tempfile.TemporaryDirectory() as folder:
        command = ["-m", "optseg", "cognates", str(need("sounds/northeuralex/original_v0.9"))]
        command += ["--languages", "swe,deu", "--overwrite", "--out", folder]
        seconds, memory = np.median([in_new_process(*command)[:2] for _ in range(3)], axis=0)
    show(
        "The whole command, on NorthEuraLex's Swedish and German",
        [{"wall s": seconds, "MB": memory}],
    )


if __name__ == "__main__":
    whole_command()
    predictions()
    detections()
