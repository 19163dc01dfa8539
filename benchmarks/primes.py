"""Primes' speed and matching, and how many targets get none.

python benchmarks/primes.py
"""

import tempfile
import time
from pathlib import Path

from common import need, show

import optseg
from optseg.stimuli.primes.output.messages import frequency_gaps

KINDS = "identity,transposed,substituted,unrelated"
RUNS = [(seed, is_chosen) for is_chosen in (False, True) for seed in range(1, 6)]
DESIGN = {
    "contrast": "frequency=low:..3.3,high:4.3..",
    "match": "letters,old20",
    "where": "letters=5..8",
}


def measured(name: str, items: Path, **options: object) -> dict[str, object]:
    start = time.process_time()
    made = optseg.make_primes(items, seed=1, **options)
    made.save(items.parent / "primed", overwrite=True)
    return {
        "primes": name,
        "targets": made.table["target"].nunique() + len(made.left_out),
        "left out": len(made.left_out),
        "processor s": time.process_time() - start,
        "worst gap": made.balance["gap"].max(),
        "frequency gap": frequency_gaps(made.pool, made.table).mean(),
    }


def strengths(norms: Path, seed: int, is_chosen: bool) -> dict[str, object]:
    """Return how strong the words' primes are, with or without giving the norms to `lists`."""
    associations = norms if is_chosen else None
    words = optseg.make_lists(size=40, associations=associations, seed=seed, **DESIGN)
    table = optseg.make_primes(words, associations=norms, seed=seed).table
    related = table[table["prime_type"] == "related"]
    strength = related["prime_strength"]
    return {
        "lists have the norms": is_chosen,
        "seed": seed,
        "no prime, or under .05": len(words.items) - (strength >= 0.05).sum(),
        "weakest": strength.min(),
        "mean": strength.mean(),
        "as lists said": (strength == related["cue_strength"]).sum() if is_chosen else None,
    }


def main() -> None:
    norms, rows = need("priming/usf_association.csv.gz"), []
    with tempfile.TemporaryDirectory() as folder:
        for language, size in [("en", 40), ("en", 120), ("es", 40), ("de", 40)]:
            words = optseg.make_lists(language=language, size=size, seed=1, **DESIGN)
            items = optseg.make_nonwords(words, seed=1).save(f"{folder}/items", overwrite=True)
            rows.append(measured(f"four kinds, {language}", items, kinds=KINDS))
            if language == "en":
                rows.append(measured("related, en", items, associations=norms))
    show("Making and saving primes, with the language loaded", rows)
    show("80 words for related primes", [strengths(norms, *run) for run in RUNS])


if __name__ == "__main__":
    main()
