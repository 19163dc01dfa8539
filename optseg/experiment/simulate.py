"""Made-up responses in the real format, to try an analysis before anyone is tested."""

import warnings
from pathlib import Path

import numpy as np
import pandas as pd

from optseg.core.arguments import PathLike
from optseg.core.errors import OptsegError, check_seed
from optseg.core.progress import progress_bar
from optseg.experiment import responses
from optseg.experiment.design import load_design
from optseg.experiment.session import Session
from optseg.experiment.study import load_study
from optseg.experiment.timeline import Answer
from optseg.files.folders import result_folder
from optseg.files.tables import write_table

RATER_SD = 0.5  # of raters' biases, in SDs of the noise


def simulate_study(
    folder: PathLike,
    participants: int | None = None,
    *,
    seed: int | None = None,
    overwrite: bool = False,
) -> Path:
    """Write simulated raters to the study's folder `simulated`, with the scores behind them.

    Each item has a normal true score on each attribute. The study's task turns those, a
    rater's bias and noise into answers.
    """
    study = load_study(folder)
    s, out = study.settings, study.folder / "simulated"
    if out.exists() and not overwrite:
        raise OptsegError(f"{out} exists already. Add --overwrite to simulate again.")
    count = s.participants if participants is None else participants
    if not 1 <= count <= s.participants:
        raise OptsegError(f"The study has trials for 1 to {s.participants} participants.")
    if seed is None:
        warnings.warn(f"Simulated with seed {(seed := check_seed(None))}.", stacklevel=2)
    design, rng = load_design(study)[0], np.random.default_rng(check_seed(seed))
    keys = [
        (i, kind, a.name) for kind, own in study.items.items() for a in s.attributes for i in own
    ]
    truth = dict(zip(keys, rng.standard_normal(len(keys)).round(4), strict=True))
    with (
        result_folder(out, overwrite, "simulated") as new,
        progress_bar("Simulating") as progress,
    ):
        for number in range(1, count + 1):
            rater, bias, rows = f"s{rng.integers(2**32):08x}", rng.normal(0, RATER_SD, 1), []
            session = Session(study, design.trials(number), number, rater, "simulated", "simulated")
            for trial in session.trials:
                scores = np.array(
                    [truth.get((i, trial.item_type, trial.attribute), 0) for i in trial.items]
                )
                given = study.task.simulate(scores[None], bias, rng)[0]
                values = trial.expected or tuple(given.tolist())
                rt = rng.lognormal(np.log(7), 0.3)
                rows.append(session.row(trial, Answer(values, rt, rt / 2), None, "simulated"))
            table = pd.DataFrame(rows, dtype=object)
            (new / responses.file_name(number, rater)).write_bytes(responses.file_bytes(table))
            progress(number / count)
        table = pd.DataFrame(keys, columns=["item", "item_type", "attribute"])
        write_table(table.assign(true_score=list(truth.values())), new / "true_scores.csv")
    return out
