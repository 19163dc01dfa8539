"""Build the worked masked-priming study: frequent and rare words, their nonwords, and primes.

python stimuli/lexical_decision.py OUT

The published study, in experiment/lexical-decision, is OUT/study.
"""

import sys
from pathlib import Path

import optseg

SEED = 1


def main(out: Path) -> Path:
    words = optseg.make_lists(
        size=40,
        contrast="frequency=low:..3.3,high:4.3..",
        match="letters,old20,bigram_frequency",
        where="letters=5..8",
        seed=SEED,
    )
    items = optseg.make_nonwords(words.save(out / "words"), seed=SEED).save(out / "items")
    primed = optseg.make_primes(items, kinds="identity,unrelated", seed=SEED).save(out / "primed")
    return optseg.new_study(out / "study", task="lexical-decision", items=primed, seed=SEED)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
