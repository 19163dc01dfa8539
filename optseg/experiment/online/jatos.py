"""Results from JATOS as raters. player/on_jatos.js writes their lines.

Nothing has checked those lines yet, and any of them may be repeated, torn or missing.
"""

import hashlib
import json
from collections import defaultdict
from dataclasses import dataclass, field
from datetime import datetime
from itertools import count, takewhile
from pathlib import Path
from typing import Annotated, Literal

import pandas as pd
from pydantic import Field, StringConstraints, ValidationError

from optseg.core.errors import OptsegError, counted, listing
from optseg.core.progress import progress_bar
from optseg.experiment.design import Design
from optseg.experiment.online.answers import Marker, Misfit, Record, Strict
from optseg.experiment.online.jatos_files import HOW, lines_in
from optseg.experiment.online.visits import Visit
from optseg.experiment.participants.roster import JATOS
from optseg.experiment.responses import Rater, file_name
from optseg.experiment.runners.controls import printable
from optseg.experiment.session import Session

FORMAT = 1
MOST_UNUSABLE = 100_000  # lines in a file, after which it is not worth reading on


class Line(Strict):
    """It has the `id` each time that the page is loaded, and otherwise a trial."""

    optseg: Literal[1]
    design: Annotated[str, StringConstraints(max_length=40)]
    token: Annotated[str, StringConstraints(pattern=r"^[0-9a-f]{64}$")]
    participant: int = Field(ge=1, le=10**6)
    started: int = Field(ge=10**8, le=10**10)
    test: bool
    id: Annotated[str, StringConstraints(max_length=100)] = ""
    record: Record | None = None

    @property
    def rater(self) -> str:
        """The same at each collection. Someone who is given a new seat starts afresh."""
        parts = f"{self.token} {self.participant} {self.started}"
        return "r" + hashlib.sha256(parts.encode()).hexdigest()[:8]


@dataclass
class Person:
    first: Line
    id: str = ""
    records: dict[int, str] = field(default_factory=dict)  # as JSON, which takes less memory
    twice: set[int] = field(default_factory=set)  # trials with two different answers

    def add(self, line: Line) -> None:
        self.id = self.id or printable(line.id)
        if line.record is not None:
            given = line.record.model_dump_json()
            if self.records.setdefault(line.record.trial, given) != given:
                self.twice.add(line.record.trial)


@dataclass
class Results:
    raters: list[Rater] = field(default_factory=list)
    visits: list[Visit] = field(default_factory=list)  # of those with an id
    notes: list[str] = field(default_factory=list)  # on all that was left out


def read_results(design: Design, paths: list[Path]) -> Results:
    """The files are read together, since one person's runs may be spread over them."""
    results, people, without = Results(), dict[str, Person](), 0
    for path in paths:
        results.notes += _read_file(path, design.study.fingerprint, people)
    if not people:
        return results
    with progress_bar("Checking the answers") as progress:
        for at, (rater, person) in enumerate(people.items(), 1):
            if person.id:
                started = datetime.fromtimestamp(person.first.started).astimezone().isoformat()
                number, study = person.first.participant, person.first.design
                results.visits.append(Visit(rater, number, study, started, person.id))
            rows, notes = _rows(design, rater, person)
            if rows:
                path = design.study.folder / "data" / file_name(person.first.participant, rater)
                results.raters.append(Rater(path, pd.DataFrame(rows, dtype=object)))
            results.notes += notes
            without += not person.records
            progress(at / len(people))
    if without:
        results.notes.append(f"{counted(without, 'participant')} began, and answered no trial.")
    return results


def _read_file(path: Path, fingerprint: str, people: dict[str, Person]) -> list[str]:
    damaged, unusable, runs = [], 0, defaultdict[str, set[str]](set)
    for where, text in lines_in(path):
        try:
            line = Line.model_validate_json(text)
        except ValidationError:
            damaged += [where] if text else []  # plain text has a blank line after each result
            if _is_newer(text):
                runs["newer"].add("")
            if (unusable := unusable + 1) > MOST_UNUSABLE:
                raise OptsegError(f"{path} is mostly not from an optseg study. {HOW}") from None
            continue
        kind = "other" if line.design != fingerprint else "test" if line.test else "own"
        runs[kind].add(rater := line.rater)
        if kind == "own":
            people.setdefault(rater, Person(line)).add(line)
    if not (runs["own"] or runs["test"]):
        if runs["newer"]:
            raise OptsegError(f"{path} comes from a newer optseg. Upgrade optseg.")
        if runs["other"]:
            raise OptsegError(
                f"{path} holds the results of another study, or this study's items, questions, "
                "task settings or seed have changed since it was exported. Undo any such change."
            )
        raise OptsegError(f"{path} holds no results of an optseg study on JATOS. {HOW}")
    left_out = [
        (len(runs["other"]), "run", "of another study"),
        (len(runs["test"]), "test", "from JATOS's Run button"),
        (len(damaged), "line", f"that could not be read ({listing(damaged, 3)})"),
    ]
    return [f"Not collected from {path}: {counted(n, of)} {why}." for n, of, why in left_out if n]


def _is_newer(text: bytes) -> bool:
    try:
        return json.loads(text)["optseg"] > FORMAT
    except (ValueError, TypeError, KeyError, RecursionError):
        return False


def _rows(design: Design, rater: str, person: Person) -> tuple[list[dict[str, str]], list[str]]:
    """A response file has no gaps, so it ends before the first trial that is missing or unfit."""
    study, number = design.study, person.first.participant
    who = f"Participant {number} ({rater})"
    if not (trials := design.trials(number)):
        return [], [f"{who} was not collected: study.toml plans fewer `participants`."]
    session = Session(study, trials, number, rater, "real", JATOS)
    marker = Marker(session, study.timeline(trials, 0), began_earlier=True)
    rows, notes, why = [], [], ""
    try:
        for trial in takewhile(person.records.__contains__, count(1)):
            given = Record.model_validate_json(person.records[trial])
            row = marker.row(given, given.time)
            rows.append({name: "" if value is None else str(value) for name, value in row.items()})
    except Misfit as error:
        why = str(error)
    if left := len(person.records) - len(rows):
        why = why or f"Trial {len(rows) + 1} is missing. Export all of their results from JATOS."
        notes.append(f"{who} has {counted(left, 'trial')} that could not be collected. {why}")
    if person.twice:
        notes.append(
            f"{who} answered trial {listing(sorted(person.twice))} twice. The first answer counts."
        )
    return rows, notes
