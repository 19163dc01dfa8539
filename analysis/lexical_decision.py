"""The worked masked-priming study, from its plan to its results, with SIMULATED people.

    python analysis/lexical_decision.py OUT

Identity primes are made 40 ms faster and rare words 60 ms slower, and the analysis should find
about that, with no interaction. So this is a check of the whole analysis, and no finding.
"""

import shutil
import sys
from pathlib import Path

import optseg

STUDY = Path(__file__).resolve().parents[1] / "experiment" / "lexical-decision"
EFFECTS = ["prime_type=identity:-40", "frequency=low:60"]


def main(out: Path) -> optseg.Analysis:
    study = shutil.copytree(STUDY, out / "study")
    plan = optseg.simulate_power(study, effect="prime_type=identity:-20", target=0.9, seed=1)
    plan.save(out / "plan")
    people = int(plan.sample_size["participants"][0])
    found = optseg.analyse(optseg.simulate_study(study, people, effect=EFFECTS, seed=1))
    found.save(out / "results")
    print(plan, found, sep="\n\n")
    return found


if __name__ == "__main__":
    main(Path(sys.argv[1]))
