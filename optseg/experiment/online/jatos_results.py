"""Reading the results from JATOS as raters. player/on_jatos.js writes their lines.

Nothing has checked those lines yet, and any of them may be repeated, torn or missing.
"""

import hashlib
import json
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Annotated, Literal

import pandas as pd
from pydantic import Field, StringConstraints, ValidationError

from optseg.core.errors import OptsegError, counted, listing
from optseg.core.progress import progress_bar
from optseg.experiment.design import Design
from optseg.experiment.online.jatos_files import HOW_TO_EXPORT, result_lines
from optseg.experiment.online.trial_records import (
    InvalidRecord,
    RecordValidator,
    StrictModel,
    TrialRecord,
)
from optseg.experiment.participants.roster import JATOS
from optseg.experiment.participants.visits import Visit
from optseg.experiment.runners.controls import printable_text
from optseg.experiment.session import Session
from optseg.experiment.storage.responses import Rater, file_name

FORMAT = 1
MAX_UNUSABLE_LINES = 100_000  # in one file. After that, it is not worth reading on.


class ResultLine(StrictModel):
    """One line of results. It has the `id` each time that the page is loaded, and else a trial."""

    optseg: Literal[1]
    design: Annotated[str, StringConstraints(max_length=40)]
    token: Annotated[str, StringConstraints(pattern=r"^[0-9a-f]{64}$")]
    participant: int = Field(ge=1, le=10**6)
    started: int = Field(ge=10**8, le=10**10)
    test: bool
    id: Annotated[str, StringConstraints(max_length=100)] = ""
    record: TrialRecord | None = None

    @property
    def rater_id(self) -> str:
        """Return an id for this line's person that is the same at each collection.

        Someone who is given a new participant number starts afresh, under a new id.
        """
        parts = f"{self.token} {self.participant} {self.started}"
        return "r" + hashlib.sha256(parts.encode()).hexdigest()[:8]


@dataclass
class JatosParticipant:
    """All that the lines of one rater say."""

    first_line: ResultLine
    platform_id: str = ""
    records: dict[int, str] = field(default_factory=dict)  # by trial; JSON takes less memory
    answered_twice: set[int] = field(default_factory=set)  # trials with two different answers

    def add_line(self, line: ResultLine) -> None:
        """Take the id or the trial from one more line. The first answer to a trial counts."""
        if not self.platform_id:
            self.platform_id = printable_text(line.id)
        if line.record is not None:
            record_json = line.record.model_dump_json()
            first_json = self.records.setdefault(line.record.trial, record_json)
            if first_json != record_json:
                self.answered_twice.add(line.record.trial)


@dataclass
class JatosResults:
    """What can be collected from the files that JATOS exported."""

    raters: list[Rater] = field(default_factory=list)
    visits: list[Visit] = field(default_factory=list)  # of those with an id
    notes: list[str] = field(default_factory=list)  # on all that was left out


@dataclass
class _FileContents:
    """What was found in one file: the ids of its raters by kind of run, and its damaged lines."""

    real_runs: set[str] = field(default_factory=set)
    test_runs: set[str] = field(default_factory=set)
    runs_of_other_studies: set[str] = field(default_factory=set)
    damaged_lines: list[str] = field(default_factory=list)  # where each one is
    has_newer_format: bool = False


def read_jatos_results(design: Design, paths: list[Path]) -> JatosResults:
    """Return the raters and visits in JATOS's exports, with notes on all that was left out.

    The files are read together, since one person's runs may be spread over them.
    """
    results = JatosResults()
    people: dict[str, JatosParticipant] = {}
    for path in paths:
        contents = _read_file(path, design.study.fingerprint, people)
        _refuse_file_without_runs(path, contents)
        results.notes += _notes_on_left_out(path, contents)
    if not people:
        return results
    with progress_bar("Checking the answers") as progress:
        for n_checked, (rater_id, person) in enumerate(people.items(), 1):
            line = person.first_line
            if person.platform_id:
                started = datetime.fromtimestamp(line.started).astimezone().isoformat()
                visit = Visit(rater_id, line.participant, line.design, started, person.platform_id)
                results.visits.append(visit)
            rows, notes = _checked_rows(design, rater_id, person)
            if rows:
                path = design.study.folder / "data" / file_name(line.participant, rater_id)
                results.raters.append(Rater(path, pd.DataFrame(rows, dtype=object)))
            results.notes += notes
            progress(n_checked / len(people))
    if n_silent := sum(not person.records for person in people.values()):
        results.notes.append(f"{counted(n_silent, 'participant')} began, and answered no trial.")
    return results


def _read_file(path: Path, fingerprint: str, people: dict[str, JatosParticipant]) -> _FileContents:
    """Add a file's real runs of the design `fingerprint` to `people`, and return what it held."""
    contents = _FileContents()
    n_unusable = 0
    for location, text in result_lines(path):
        try:
            line = ResultLine.model_validate_json(text)
        except ValidationError:
            if text:  # plain text has a blank line after each result
                contents.damaged_lines.append(location)
            if _has_newer_format(text):
                contents.has_newer_format = True
            n_unusable += 1
            if n_unusable > MAX_UNUSABLE_LINES:
                raise OptsegError(
                    f"{path} is mostly not from an optseg study. {HOW_TO_EXPORT}"
                ) from None
            continue
        rater_id = line.rater_id
        if line.design != fingerprint:
            contents.runs_of_other_studies.add(rater_id)
        elif line.test:
            contents.test_runs.add(rater_id)
        else:
            contents.real_runs.add(rater_id)
            people.setdefault(rater_id, JatosParticipant(line)).add_line(line)
    return contents


def _has_newer_format(text: bytes) -> bool:
    """Return whether a line of results says that a later release of optseg wrote it."""
    try:
        return json.loads(text)["optseg"] > FORMAT
    except (ValueError, TypeError, KeyError, RecursionError):
        return False


def _refuse_file_without_runs(path: Path, contents: _FileContents) -> None:
    """Refuse a file that has no run of this study, not even a test, and say what it has instead."""
    if contents.real_runs or contents.test_runs:
        return
    if contents.has_newer_format:
        raise OptsegError(f"{path} comes from a newer optseg. Upgrade optseg.")
    if contents.runs_of_other_studies:
        raise OptsegError(
            f"{path} holds the results of another study, or this study's items, questions, "
            "task settings or seed have changed since it was exported. Undo any such change."
        )
    raise OptsegError(f"{path} holds no results of an optseg study on JATOS. {HOW_TO_EXPORT}")


def _notes_on_left_out(path: Path, contents: _FileContents) -> list[str]:
    """Return a note each on a file's runs of other studies, test runs and damaged lines, if any."""
    left_out = []
    if runs := contents.runs_of_other_studies:
        left_out.append(f"{counted(len(runs), 'run')} of another study")
    if runs := contents.test_runs:
        left_out.append(f"{counted(len(runs), 'test')} from JATOS's Run button")
    if lines := contents.damaged_lines:
        left_out.append(
            f"{counted(len(lines), 'line')} that could not be read ({listing(lines, 3)})"
        )
    return [f"Not collected from {path}: {description}." for description in left_out]


def _checked_rows(
    design: Design, rater_id: str, person: JatosParticipant
) -> tuple[list[dict[str, str]], list[str]]:
    """Return the rows of a person's response file, and notes on what could not be collected.

    A response file has no gaps, so it ends before the first trial that is missing or invalid.
    """
    number = person.first_line.participant
    who = f"Participant {number} ({rater_id})"
    trials = design.trials(number)
    if not trials:
        return [], [f"{who} was not collected: study.toml plans fewer `participants`."]
    session = Session(design.study, trials, number, rater_id, "real", JATOS)
    validator = RecordValidator(session, design.study.timeline(trials, 0), began_earlier=True)
    rows: list[dict[str, str]] = []
    try:
        while len(rows) + 1 in person.records:
            record = TrialRecord.model_validate_json(person.records[len(rows) + 1])
            row = validator.checked_row(record, record.time)
            rows.append({name: "" if value is None else str(value) for name, value in row.items()})
        reason = f"Trial {len(rows) + 1} is missing. Export all of their results from JATOS."
    except InvalidRecord as error:
        reason = str(error)
    notes = []
    if n_left_out := len(person.records) - len(rows):
        notes.append(
            f"{who} has {counted(n_left_out, 'trial')} that could not be collected. {reason}"
        )
    if person.answered_twice:
        repeated = listing(sorted(person.answered_twice))
        notes.append(f"{who} answered trial {repeated} twice. The first answer counts.")
    return rows, notes
