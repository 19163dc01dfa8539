"""The worked study from SIMULATED responses to the final report.

    python analysis/score_worked_study.py OUT [VECTORS]

The simulated true scores are random numbers, so nothing can predict them: every r2 should be about
zero, and no p should be under .05. That makes this a check of the whole analysis, and no finding
about names.
"""

import sys
from pathlib import Path

import optseg


def main(out: Path, vectors: str | None = None) -> optseg.Associations:
    study = optseg.new_study(out / "study", seed=1)
    scores = optseg.score(optseg.simulate_study(study, seed=1))
    scores.save(out / "scores")
    found = optseg.associate(out / "scores", vectors=vectors, seed=1)
    found.save(out / "associations")
    print(scores, found, sep="\n\n")
    return found


if __name__ == "__main__":
    main(Path(sys.argv[1]), *sys.argv[2:])
