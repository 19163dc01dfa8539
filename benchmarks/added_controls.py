"""Add a control to finished lists: how many items stay, the gaps beside fresh lists, and time.

python benchmarks/added_controls.py [SEEDS]

It needs the norms aoa and concreteness: see `optseg data`.
"""

import sys
import tempfile
from typing import Any

import numpy as np
import pandas as pd
from common import cpu_timed, need, show, worst_gaps

import optseg

FACTORIAL = {
    "size": 40,
    "contrast": ["frequency=low:..3.3,high:4.3..", "neighbours=sparse:..2,dense:6.."],
}
FOUR = ["letters", "aoa", "concreteness", "bigram_frequency"]
VALENCE = {"size": 40, "contrast": "valence=negative:..3.5,positive:6.5.."}
YOKED = VALENCE | {"yoke": True, "tolerance": "letters=0"}
# Each design's options, what it matched, and the controls to add, one at a time.
DESIGNS: dict[str, tuple[dict[str, Any], list[str], list[str]]] = {
    "Frequency x neighbours, 4 x 40": (FACTORIAL, FOUR, ["phonemes", "valence", "old20"]),
    "The same, on three features": (
        FACTORIAL,
        ["letters", "aoa", "bigram_frequency"],
        ["concreteness"],
    ),
    "Valence, 2 x 40": (VALENCE, ["frequency", "letters"], ["concreteness", "arousal", "pos"]),
    "Valence, yoked, 2 x 40": (YOKED, ["frequency", "letters"], ["concreteness", "arousal"]),
    "Two lists of 100": ({"size": 100}, ["frequency", "phonemes", "arousal"], ["valence"]),
    "Span of arousal, 100": ({"size": 100, "span": "arousal"}, ["frequency"], ["concreteness"]),
    "OASIS, 900 in 9 lists": (
        {"items": "lists/oasis.csv", "n_lists": 9},
        ["beauty_mean", "Valence_mean"],
        ["Arousal_mean"],
    ),
}


def gaps_of(lists: Any, match: list[str]) -> np.ndarray:
    """The worst mean, SD and KS gap; for one list, the worst correlation with its span."""
    items, balance = lists.items, lists.balance.dropna(subset="pool_sd").set_index("feature")
    numeric = [name for name in match if name in balance.index]
    if lists.spec.span:
        return np.array(
            [items[numeric].corrwith(items[lists.spec.span]).abs().max(), np.nan, np.nan]
        )
    groups = items["condition" if "condition" in items else "list"].to_numpy()
    return worst_gaps(
        items[numeric].to_numpy(float), groups, balance["pool_sd"][numeric].to_numpy()
    )


def one_run(options: dict[str, Any], match: list[str], added: str, folder: str) -> dict[str, Any]:
    before = optseg.load(folder).items
    after, seconds = cpu_timed(optseg.replace_items, folder, match=added)
    fresh, fresh_seconds = cpu_timed(optseg.make_lists, match=[*match, added], **options)
    id = before.columns[0]
    places = [table.set_index(table[id].astype(str))["list"] for table in (before, after.items)]
    stayed = places[0].index.intersection(places[1].index)
    gaps = zip(*(gaps_of(lists, [*match, added]) for lists in (after, fresh)), strict=True)
    return {
        "kept %": 100 * len(stayed) / len(before),
        "without a value %": 100
        * after.changes["reason"].str.startswith("no value").sum()
        / len(before),
        "fresh keeps %": 100 * before[id].astype(str).isin(fresh.items[id].astype(str)).mean(),
        "moved %": 100 * (places[0][stayed] != places[1][stayed]).mean(),
        **{
            f"{whose}{kind} gap": gap
            for kind, both in zip(["mean", "SD", "KS"], gaps, strict=True)
            for whose, gap in zip(["", "fresh "], both, strict=True)
        },
        "CPU s": seconds,
        "fresh CPU s": fresh_seconds,
    }


def main(seeds: int) -> None:
    rows = []
    for name, (options, match, controls) in DESIGNS.items():
        options = options | ({"items": need(options["items"])} if "items" in options else {})
        for seed in range(1, seeds + 1):
            with tempfile.TemporaryDirectory() as folder:
                optseg.make_lists(match=match, seed=seed, **options).save(folder)
                for added in controls:
                    found = one_run(options | {"seed": seed}, match, added, folder)
                    rows.append({"design": name, "added": added} | found)
                    print(f"{name} + {added}: {found['kept %']:.0f}% kept", file=sys.stderr)
    means = pd.DataFrame(rows).groupby(["design", "added"], sort=False, as_index=False).mean()
    show(f"One control added: means of {seeds} seeds", means.to_dict("records"))


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 3)
