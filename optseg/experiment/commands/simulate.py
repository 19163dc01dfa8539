"""`optseg study simulate`: made-up responses in the real format, to try an analysis with."""

import warnings
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import ClassVar

import numpy as np
import pandas as pd

from optseg.core.errors import OptsegError, counted
from optseg.core.option_names import option
from optseg.core.progress import progress_bar
from optseg.experiment.commands import codebook
from optseg.experiment.design import Design, load_design
from optseg.experiment.session import PYTHON_AND_SYSTEM, Session
from optseg.experiment.spec import SimulateSpec
from optseg.experiment.storage import responses
from optseg.experiment.study import Simulator, Study, load_study
from optseg.files.codebook import ColumnDescription, write_codebook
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
        """Read the simulated response files into one table, with a row for each trial."""
        assert self.loaded_from is not None  # Only `load` makes a `Simulated`.
        simulated = responses.read_responses(self.loaded_from, "simulated")
        if simulated.damaged:
            raise OptsegError(next(iter(simulated.damaged.values())))
        if not simulated.raters:
            raise OptsegError(f"{self.loaded_from} holds no simulated responses.")
        rows = pd.concat([rater.rows for rater in simulated.raters], ignore_index=True)
        return read_table(rows).typed_frame().reset_index(drop=True)


def simulate_responses(spec: SimulateSpec) -> Path:
    """Write made-up responses and their true values into simulated/, and return that folder."""
    study = load_study(spec.folder)
    out = study.folder / "simulated"
    if out.exists() and not spec.overwrite:
        raise OptsegError(
            f"{out} exists already. Add {option('overwrite', True)} to simulate again."
        )
    n_planned = study.settings.participants
    n_people = spec.participants or n_planned
    if n_people > n_planned:
        raise OptsegError(
            f"{option('participants')} is {n_people}, and the study has trials for 1 to "
            f"{n_planned} participants."
        )
    if "seed" not in spec.model_fields_set:
        warnings.warn(f"Simulated with seed {spec.seed}.", stacklevel=4)
    design, _ = load_design(study)
    rng = np.random.default_rng(spec.seed)
    summary = f"Made-up responses of {counted(n_people, 'participant')}, with seed {spec.seed}."
    manifest_fields = {"summary": summary, "seed": spec.seed}
    simulator = study.simulator(spec.effect, rng)
    with (
        result_folder(out, spec.overwrite, "simulated", details=manifest_fields) as new_folder,
        progress_bar("Simulating") as progress,
    ):
        for number in range(1, n_people + 1):
            rater_id = f"s{rng.integers(2**32):08x}"
            content = _simulate_response_file(design, simulator, number, rater_id)
            (new_folder / responses.file_name(number, rater_id)).write_bytes(content)
            progress(number / n_people)
        for name, table in simulator.truth.items():
            write_table(table, new_folder / name)
        write_codebook(new_folder, partial(_describe_simulated_column, study))
        recorded_spec = spec.with_changes(folder=study.folder, participants=n_people)
        write_recipe(
            Reader(recorded_spec), new_folder, out, data_versions={"design": study.fingerprint}
        )
    return out


def _simulate_response_file(
    design: Design, simulator: Simulator, participant: int, rater_id: str
) -> bytes:
    """Make up one person's answers to a participant's trials, and return them as a CSV file."""
    trials = design.trials(participant)
    session = Session(design.study, trials, participant, rater_id, "simulated", "simulated")
    rows = [
        session.response_row(trial, answers, None, f"simulated {PYTHON_AND_SYSTEM}")
        for trial, answers in zip(trials, simulator.answers(trials), strict=True)
    ]
    return responses.csv_file_bytes([design.study.columns, *(row.values() for row in rows)])


def _describe_simulated_column(
    study: Study, file_name: str, column: str
) -> ColumnDescription | None:
    """Return the codebook's entry for a column, with "simulated" as the source of any answer."""
    entry = codebook.describe_column(study, file_name, column)
    if entry is not None and entry.source == codebook.FROM_PARTICIPANT:
        return entry._replace(source="simulated")
    return entry
