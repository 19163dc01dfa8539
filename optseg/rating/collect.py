"""Bring back the responses that copies of a study gathered on other machines."""

import hashlib
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from optseg.arguments import several
from optseg.errors import OptsegError
from optseg.output import PathLike
from optseg.rating import responses
from optseg.rating.design import check_fingerprints, check_trials, load_design
from optseg.rating.study import load_study


def collect_study(folder: PathLike, copies: PathLike | Sequence[PathLike]) -> pd.DataFrame:
    """Keep the longest copy of each rater's file. Returns what became of each. The copies are
    only read, and nothing is written unless all of them fit this study."""
    study = load_study(folder)
    design, raters = load_design(study)
    arriving = []
    for copy in map(Path, several(copies)):
        found = responses.read_raters(copy / "data" if (copy / "data").is_dir() else copy)
        if not found and not (copy / "study.toml").is_file():
            raise OptsegError(f"{copy} is not a copy of a study, and holds no responses.")
        arriving += found
    check_fingerprints(study, arriving)
    check_trials(design, arriving)

    data, held, outcomes = study.folder / "data", {rater.id: rater for rater in raters}, []
    for rater in arriving:
        own = held.get(rater.id)
        path = own.path if own else data / responses.file_name(rater.participant, rater.id)
        outcome = "new" if own is None else "longer" if len(rater.rows) > len(own.rows) else "known"
        with responses.sole_writer(data, rater.participant):
            shorter, longer = sorted([own or rater, rater], key=lambda r: (len(r.rows), r is own))
            if not longer.continues(shorter):  # resumed on two machines: neither may be lost
                content = responses.file_bytes(shorter.rows)
                name = f"{path.stem}_{hashlib.sha256(content).hexdigest()[:6]}.csv"
                responses.replace_durably(study.folder / "conflicts" / name, content)
                outcome = "conflict"
            if longer is rater:
                responses.replace_durably(path, responses.file_bytes(rater.rows))
                held[rater.id] = responses.Rater(path, rater.rows)
        outcomes.append((rater.participant, rater.id, len(rater.rows), outcome))
    return pd.DataFrame(outcomes, columns=["participant", "rater", "trials", "outcome"])
