"""Made-up responses in the real format, to try an analysis before anyone is tested."""

import warnings
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import ClassVar

import numpy as np
import pandas as pd

from optseg.core.errors import OptsegError, counted
from optseg.core.progress import progress_bar
from optseg.core.spelling import option
from optseg.experiment import columns, responses
from optseg.experiment.design import load_design
from optseg.experiment.session import SYSTEM, Session
from optseg.experiment.spec import SimulateSpec
from optseg.experiment.study import Study, load_study
from optseg.files.codebook import Column, write_codebook
from optseg.files.folders import result_folder
from optseg.files.recipe import write_recipe
from optseg.files.result import Result
from optseg.files.tables import Reader, read_table, write_table


@dataclass(repr=False, eq=False)
class Simulated(Result):
    """Made-up responses, as `load` opens the folder that `simulate_study` wrote.

    Attributes
    ----------
    true_scores : DataFrame
        What the answers were made from: `item`, `item_type`, `attribute` and `true_score`.
        None for a timed task.
    responses : DataFrame
        One row a trial, for all participants, with the columns of a real response file.

    Examples
    --------
    >>> study = optseg.new_study("study", items=["blick", "florp"], task="likert")
    >>> simulated = optseg.load(optseg.simulate_study(study, 3, seed=1))
    >>> len(simulated.true_scores), simulated.responses["participant"].nunique()
    (8, 3)
    """

    kind = "simulated"
    tables: ClassVar = {"true_scores": "true_scores.csv"}

    true_scores: pd.DataFrame

    @cached_property
    def responses(self) -> pd.DataFrame:
        assert self.loaded_from is not None  # only `load` makes one
        found = responses.read_responses(self.loaded_from, "simulated")
        if found.damaged or not found.raters:
            none = f"{self.loaded_from} holds no simulated responses."
            raise OptsegError(next(iter(found.damaged.values()), none))
        rows = pd.concat([rater.rows for rater in found.raters], ignore_index=True)
        return read_table(rows).tidy().reset_index(drop=True)


def _describe(study: Study, file: str, name: str) -> Column | None:
    found = columns.describe(study, file, name)
    is_answer = found is not None and found.source == columns.PERSON
    return found._replace(source="simulated") if found and is_answer else found


def simulate(spec: SimulateSpec) -> Path:
    study = load_study(spec.folder)
    s, out = study.settings, study.folder / "simulated"
    if out.exists() and not spec.overwrite:
        again = option("overwrite", True)
        raise OptsegError(f"{out} exists already. Add {again} to simulate again.")
    if (count := spec.participants or s.participants) > s.participants:
        raise OptsegError(
            f"{option('participants')} is {count}, and the study has trials for 1 to "
            f"{s.participants} participants."
        )
    if "seed" not in spec.model_fields_set:
        warnings.warn(f"Simulated with seed {spec.seed}.", stacklevel=4)
    design, rng = load_design(study)[0], np.random.default_rng(spec.seed)
    summary = f"Made-up responses of {counted(count, 'participant')}, with seed {spec.seed}."
    said = {"summary": summary, "seed": spec.seed}
    simulator = study.simulator(spec.effect, rng)
    with (
        result_folder(out, spec.overwrite, "simulated", said=said) as new,
        progress_bar("Simulating") as progress,
    ):
        for number in range(1, count + 1):
            rater, trials = f"s{rng.integers(2**32):08x}", design.trials(number)
            session = Session(study, trials, number, rater, "simulated", "simulated")
            pairs = zip(trials, simulator.answers(trials), strict=True)
            rows = [session.row(*pair, None, f"simulated {SYSTEM}") for pair in pairs]
            content = responses.lines_bytes([study.columns, *(row.values() for row in rows)])
            (new / responses.file_name(number, rater)).write_bytes(content)
            progress(number / count)
        for name, table in simulator.truth.items():
            write_table(table, new / name)
        write_codebook(new, partial(_describe, study))
        recorded = spec.but(folder=study.folder, participants=count)
        write_recipe(Reader(recorded), new, out, data={"design": study.fingerprint})
    return out
