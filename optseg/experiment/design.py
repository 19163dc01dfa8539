"""Every participant's trials. They are made once, and kept in design.csv.

design.json beside it is its seal: it says for which study the file was made, and has its hash.
"""

import hashlib
import json
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from optseg.core.errors import OptsegError, listing
from optseg.core.option_names import command, option
from optseg.experiment.participants import roster
from optseg.experiment.storage.responses import Rater, Responses, column_cells, read_responses
from optseg.experiment.study import Study
from optseg.files.disk import writing_atomically
from optseg.files.manifest import amend_manifest
from optseg.files.tables import ReadOptions, read_table
from optseg.files.tables.write import csv_bytes

FORMAT = 1


@dataclass(frozen=True)
class Design:
    """A study with the trials of all its participants."""

    study: Study
    table: pd.DataFrame  # design.csv, as text

    @cached_property
    def _row_positions(self) -> dict[str, np.ndarray]:
        """Return where each participant's rows are in the table, by their number as text."""
        return self.table.groupby("participant").indices

    def rows_of(self, participant: int) -> pd.DataFrame:
        """Return a participant's rows of design.csv. A number outside the design has no rows."""
        return self.table.iloc[self._row_positions.get(str(participant), [])]

    def trials(self, participant: int) -> list[Any]:
        """Return a participant's trials in order, as the study's subclass of `Trial`."""
        columns = list(self.table)
        rows = self.rows_of(participant).to_numpy().tolist()
        return [self.study.trial_of(dict(zip(columns, row, strict=True))) for row in rows]


def load_design(study: Study, responses: Responses | None = None) -> tuple[Design, Responses]:
    """Return the study's design, which is written if needed, and the responses so far.

    Responses that do not match the design count as damaged. They are read from the folder `data`,
    unless the caller has just read them.
    """
    responses = responses or read_responses(study.folder / "data")
    design = read_or_make_design(study, responses.raters)
    return design, mark_mismatches_as_damaged(design, responses)


def read_or_make_design(study: Study, raters: list[Rater]) -> Design:
    """Read design.csv if it was made for the study as it is now, or else write a new one.

    `raters` are the people who have answered so far. A study that has changed since is refused.
    """
    path = study.folder / "design.csv"
    seal_path = study.folder / "design.json"
    stored_seal = seal_path.read_text("latin-1").strip() if seal_path.exists() else ""
    refuse_changed_design(study, raters, is_sealed=study.fingerprint in stored_seal)
    if path.exists() and stored_seal == _seal(study, path.read_bytes()):
        return Design(study, read_table(path, ReadOptions(is_written_by_optseg=True)).cells)

    _refuse_if_answers_may_arrive(study, stored_seal)
    table = study.make_design().astype(str)
    content = csv_bytes(table)
    new_seal = _seal(study, content).encode() + b"\n"
    with writing_atomically(path) as partial:
        partial.write_bytes(content)
    with writing_atomically(seal_path) as partial:
        partial.write_bytes(new_seal)
    amend_manifest(study.folder, [path, seal_path])
    return Design(study, table.astype(object))


def _seal(study: Study, design_csv: bytes) -> str:
    """Return the text of design.json, which ties these bytes of design.csv to the study."""
    # Carriage returns are left out, because git and some sync tools change line ends.
    digest = hashlib.sha256(design_csv.replace(b"\r", b"")).hexdigest()
    return json.dumps(
        {
            "format": FORMAT,
            "design": study.fingerprint,
            "sha256": digest,
            "participants": study.settings.participants,
        }
    )


def refuse_changed_design(study: Study, raters: list[Rater], is_sealed: bool = False) -> None:
    """Refuse a study whose design has changed since its responses were collected.

    It is unchanged if any rater has its fingerprint, or if design.json has (`is_sealed`). Raters
    with other fingerprints are then only stray files. Also refuse a study whose `participants` was
    lowered below a number that has been run.
    """
    matching_raters = [rater for rater in raters if rater.design == study.fingerprint]
    if raters and not (matching_raters or is_sealed):
        raise OptsegError(
            "The items, pictures, attributes, questions, scale, task settings or seed have changed "
            f"since {listing((rater.path.name for rater in raters), 3)} was collected, so new "
            "responses would not be comparable. Undo the change, or start another study folder. "
            "If you were only trying the study, delete your own answers with "
            f"`{command('withdraw_participant')}`, and use "
            f"{option('pilot', True)} for such runs."
        )
    highest_number = max((rater.participant for rater in matching_raters), default=0)
    if highest_number > study.settings.participants:
        raise OptsegError(
            f"Participant {highest_number} has been run, and `participants` was lowered to "
            f"{study.settings.participants}. Raise it again."
        )


def _refuse_if_answers_may_arrive(study: Study, stored_seal: str) -> None:
    """Refuse a new design while someone has trials from the stored one, and no answers here yet.

    Their browser may hold an hour of answers, which the new design could not count.
    """
    for entry in roster.entries_awaiting_answers(study.folder):
        is_dropped = entry.participant > study.settings.participants
        if entry.design in stored_seal and (entry.design != study.fingerprint or is_dropped):
            raise OptsegError(
                f"Participant {entry.participant} has been given their trials, and their answers "
                "may still arrive. So the items, questions, task settings and seed must stay as "
                "they were. If that person has left, or was you, delete their place first: "
                + command("withdraw_participant", study.folder, rater=entry.rater)
            )


def mark_mismatches_as_damaged(design: Design, responses: Responses) -> Responses:
    """Move each file that does not hold its participant's trials from `raters` to `damaged`.

    `responses` is changed in place and returned. Nothing changes on disk.
    """
    columns = ["trial", *design.study.planned_columns]
    matching_raters = []
    for rater in responses.raters:
        planned_rows = design.rows_of(rater.participant)[: len(rater.rows)]
        if rater.design != design.study.fingerprint:
            responses.damaged[rater.path] = f"{rater.path} comes from another study."
        elif column_cells(planned_rows, columns) != column_cells(rater.rows, columns):
            responses.damaged[rater.path] = (
                f"{rater.path} does not hold the trials that the design gives participant "
                f"{rater.participant}. A spreadsheet may have changed its items."
            )
        else:
            matching_raters.append(rater)
    responses.raters = matching_raters
    return responses
