"""Every participant's trials. They are made once, and kept in design.csv."""

import hashlib
import json
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from optseg.core.errors import OptsegError, listing
from optseg.core.spelling import command, option
from optseg.experiment.participants import roster
from optseg.experiment.responses import Rater, Responses, cells_of, read_responses
from optseg.experiment.study import Study
from optseg.files.disk import whole_file
from optseg.files.manifest import amend_manifest
from optseg.files.tables import Hints, read_table
from optseg.files.tables.write import csv_bytes

FORMAT = 1


@dataclass(frozen=True)
class Design:
    study: Study
    table: pd.DataFrame  # as text

    @cached_property
    def _rows(self) -> dict[str, np.ndarray]:
        return self.table.groupby("participant").indices

    def of(self, participant: int) -> pd.DataFrame:
        return self.table.iloc[self._rows.get(str(participant), [])]

    def trials(self, participant: int) -> list[Any]:
        names, rows = list(self.table), self.of(participant).to_numpy().tolist()
        return [self.study.trial_of(dict(zip(names, row, strict=True))) for row in rows]


def load_design(study: Study, found: Responses | None = None) -> tuple[Design, Responses]:
    """Return the design, and the responses so far. `found` has them if they were just read."""
    found = found or read_responses(study.folder / "data")
    design = stored_design(study, found.raters)
    return design, set_apart_misfits(design, found)


def stored_design(study: Study, raters: list[Rater]) -> Design:
    """design.csv if it is still this study's, or else a new one. `raters` must fit the study."""
    path, seal_path = study.folder / "design.csv", study.folder / "design.json"

    def seal(content: bytes) -> str:
        # Line ends aside, because git and some sync tools change them.
        digest = hashlib.sha256(content.replace(b"\r", b"")).hexdigest()
        state = {"format": FORMAT, "design": study.fingerprint, "sha256": digest}
        return json.dumps(state | {"participants": study.settings.participants})

    sealed = seal_path.read_text("latin-1").strip() if seal_path.exists() else ""
    check_unchanged(study, raters, is_sealed=study.fingerprint in sealed)
    if path.exists() and sealed == seal(path.read_bytes()):
        return Design(study, read_table(path, Hints(is_ours=True)).cells)
    _check_waiting_people(study, sealed)
    content = csv_bytes(table := study.make_design().astype(str))
    for file, data in [(path, content), (seal_path, seal(content).encode() + b"\n")]:
        with whole_file(file) as partial:
            partial.write_bytes(data)
    amend_manifest(study.folder, [path, seal_path])
    return Design(study, table.astype(object))


def check_unchanged(study: Study, raters: list[Rater], is_sealed: bool = False) -> None:
    """If the design or any rater has the study's fingerprint, other fingerprints are strays."""
    own = [rater for rater in raters if rater.design == study.fingerprint]
    if raters and not (own or is_sealed):
        raise OptsegError(
            "The items, pictures, attributes, questions, scale, task settings or seed have changed "
            f"since {listing((rater.path.name for rater in raters), 3)} was collected, so new "
            "responses would not be comparable. Undo the change, or start another study folder. "
            "If you were only trying the study, delete your own answers with "
            f"`{command('withdraw_participant')}`, and use "
            f"{option('pilot', True)} for such runs."
        )
    if (last := max((rater.participant for rater in own), default=0)) > study.settings.participants:
        raise OptsegError(
            f"Participant {last} has been run, and `participants` was lowered to "
            f"{study.settings.participants}. Raise it again."
        )


def _check_waiting_people(study: Study, seal: str) -> None:
    """Refuse a new design while someone has trials from the stored one, and no answers here yet.

    Their browser may hold an hour of answers, which the new design could not count.
    """
    for place in roster.waiting_for_answers(study.folder):
        is_dropped = place.participant > study.settings.participants
        if place.design in seal and (place.design != study.fingerprint or is_dropped):
            raise OptsegError(
                f"Participant {place.participant} has been given their trials, and their answers "
                "may still arrive. So the items, questions, task settings and seed must stay as "
                "they were. If that person has left, or was you, delete their place first: "
                + command("withdraw_participant", study.folder, rater=place.rater)
            )


def set_apart_misfits(design: Design, found: Responses) -> Responses:
    """A file that does not hold its participant's trials counts as damaged."""
    columns = ["trial", *design.study.planned_columns]
    fitting = []
    for rater in found.raters:
        due = design.of(rater.participant)[: len(rater.rows)]
        if rater.design != design.study.fingerprint:
            found.damaged[rater.path] = f"{rater.path} comes from another study."
        elif cells_of(due, columns) != cells_of(rater.rows, columns):
            found.damaged[rater.path] = (
                f"{rater.path} does not hold the trials that the design gives participant "
                f"{rater.participant}. A spreadsheet may have changed its items."
            )
        else:
            fitting.append(rater)
    found.raters = fitting
    return found
