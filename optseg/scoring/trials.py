"""Responses from any source, as one table with a row a trial."""

import re
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pandas as pd

from optseg.errors import OptsegError, listing, unknown
from optseg.rating import responses
from optseg.rating.study import Study, load_study
from optseg.tables import Table, TableLike, numbers, read_table
from optseg.tables.read import parse_table

OPTIONS = [f"option{n}" for n in range(1, 7)]
MADE_UP = ("pilot", "simulated")  # the modes that never mix with real responses
FAILED = ["0", "false", "no"]
# The columns that each role is looked for in, unless the user names one.
ROLES = {
    "participant": ["rater", "participant"],
    **{name: [name, f"item{name[-1]}"] for name in OPTIONS},
    "best": ["best", "bestitem"],
    "worst": ["worst", "worstitem"],
    "item": ["item", "word", "name"],
    **{name: [name] for name in ("rating", "attribute", "item_type", "rt", "trial_type", "passed")},
    **{name: [name] for name in ("mode", "of_trials", "design")},
}


@dataclass
class Source:
    trials: pd.DataFrame  # text, with `file` and `row`; a role that the files lack is absent
    study: Study | None
    notes: list[str] = field(default_factory=list)


def read_source(source: TableLike, columns: dict[str, str]) -> Source:
    for role in columns.keys() - ROLES.keys():
        raise unknown("role in --columns", role, list(ROLES)[:-3])
    if not isinstance(source, str | Path):
        return Source(_trials(read_table(source), columns).reset_index(drop=True), None)
    path = Path(source).expanduser()
    homes = [
        home
        for home in (path, *list(path.resolve().parents)[:2])
        if (home / "study.toml").is_file()
    ]
    if path in homes:
        if not any((path / "data").glob("*.csv")):
            hint = f" To try it on made-up ones, score {path / 'simulated'}."
            raise OptsegError(f"{path} has no responses yet.{hint * (path / 'simulated').is_dir()}")
        path = path / "data"
    files, parts, notes = [path], [], []
    if path.is_dir():
        every = sorted(
            f for f in path.iterdir() if f.name != "true_scores.csv" and f.name[0] not in "~."
        )
        files = [f for f in every if f.is_file() and f.suffix.lower() in (".csv", ".tsv", ".xlsx")]
        if skipped := [f.name for f in every if f not in files]:
            notes.append(
                f"Only CSV, TSV and xlsx files are read, so not {listing(skipped, last='or')}."
            )
    for file in files:
        try:
            parts.append(_trials(_read(file), columns))
        except NoTrials as error:
            notes.append(f"{error} It was left out.")
    if not parts:
        raise OptsegError(
            notes[-1].removesuffix(" It was left out.") if notes else f"{path} holds no tables."
        )
    if len({"rating" in part for part in parts}) > 1:
        raise OptsegError(f"{path} holds both ratings and best-worst choices. Score them apart.")
    trials = pd.concat(parts, ignore_index=True).fillna("")
    if "design" in trials and not homes:
        notes.append(
            "No study.toml lies above these files, so its rules and reversals do not apply."
        )
    if "design" not in trials and "participant" in trials:
        spread = trials[trials["participant"] != ""].groupby("participant")["file"].nunique()
        if len(shared := spread.index[spread > 1]):
            notes.append(
                f"These participants are in several files, and count as one rater each: "
                f"{listing(shared)}."
            )
    if "passed" not in trials:
        notes.append(
            "No attention checks were read. Name their column with --columns passed=COLUMN."
        )
    is_ours = homes and "design" in trials
    return Source(trials, load_study(homes[0]) if is_ours else None, notes)


class NoTrials(OptsegError):
    """A file without responses, such as Builder leaves when a run is aborted."""


def _read(path: Path) -> Table:
    if not (path.is_file() and re.match(r"participant-\d+_[rs][0-9a-f]{8}", path.name)):
        return read_table(path)
    if (raw := responses.whole_rows(path.read_bytes())) is None:
        raise NoTrials(f"{path.name} holds no whole trial.")
    return parse_table(path.name, path.name, raw)


def _trials(table: Table, named: dict[str, str]) -> pd.DataFrame:
    found = {}
    for role, usual in ROLES.items():
        if role in named:
            parts = [named[role]] if table.find(named[role]) else named[role].split("+")
            try:
                found[role] = [
                    ":".join(map(table.column, _sides(table, part, role))) for part in parts
                ]
            except OptsegError as error:
                raise NoTrials(str(error)) from error
        elif column := table.find_first(usual):
            found[role] = [column]
    if "of_trials" not in found:  # then a column named "design" is not our fingerprint
        found.pop("design", None)
    is_rating = "rating" in named or "best" not in found
    needed = ["item", "rating"] if is_rating else ["best", "worst", "option1"]
    if absent := [role for role in needed if role not in found]:
        raise NoTrials(
            f"{table.name} has no column for {listing(absent)}. Responses need option1 to option4, "
            "best and worst; or item and rating. Name them as in --columns rating=slider.response."
        )
    unused = ["best", "worst", *OPTIONS] if is_rating else ["item", "rating"]
    frame = pd.DataFrame({"file": table.name, "row": table.cells.index}, table.cells.index)
    for role, names in found.items():
        if role not in (*unused, "rating"):
            frame[role] = _text(table, names, role)
    if not is_rating:
        return frame
    # Several rating columns are several attributes.
    several = len(found["rating"]) > 1
    return pd.concat(
        frame.assign(
            rating=_text(table, [name], "rating"), **({"attribute": name} if several else {})
        )
        for name in found["rating"]
    )


def check_outcomes(passed: pd.Series) -> pd.Series:
    """In one spelling: a spreadsheet's 0.0 is 0, and its FALSE is false."""
    return passed.str.lower().str.replace(r"[.,]0+$", "", regex=True)


def _sides(table: Table, name: str, role: str) -> list[str]:
    """A check may be given as two columns that should agree: answer:expected."""
    return name.split(":", 1) if role == "passed" and not table.find(name) else [name]


def _text(table: Table, names: list[str], role: str) -> pd.Series:
    """Of the first column that is filled: Builder gives each routine columns of its own."""
    merged = pd.Series("", table.cells.index, object)
    for name in reversed(names):
        text, *expected = map(table.text, _sides(table, name, role))
        if expected:
            text = (text == expected[0]).map({True: "1", False: "0"}).where(expected[0] != "", "")
        if role in ("rating", "rt"):
            reading = table.reading(name)
            text = text.where(np.isinf(reading), reading.map(numbers.as_text))
        elif role in ("attribute", "item_type", "trial_type"):
            text = table.categories(name).fillna("")
        if role == "passed":  # one failed check is enough
            text = text.mask(check_outcomes(merged).isin(FAILED), "")
        merged = text.where(text != "", merged)
    return merged
