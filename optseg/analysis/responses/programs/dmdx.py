"""The data files of DMDX: .azk has a time for each item, and .zil has the keys too.

A time is negative for an error. A file may hold many runs, each under a heading line.
"""

import re
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd

from optseg.analysis.responses.programs.common.export import Export, ExportOptions
from optseg.analysis.responses.programs.common.parsing import split_lines, table_from_records
from optseg.core import numbers
from optseg.core.errors import OptsegError, counted, listing, quoted
from optseg.core.option_names import option
from optseg.files.tables import Table

DMDX = "DMDX"
# Joining files by hand often damages the word "Subject", so a run is known by its other parts.
_RUN_HEADING = re.compile(r"[^!\n]*\d:\d\d:\d\d .*refresh .*?(?:\bID\b\s*(.*))?")
_RUN_SEPARATOR = "*" * 20
_PREAMBLE = re.compile(r"Subjects incorporated|Data file started|Item\s+RT")
_SIGNED_TIME = r"-?\d+(?:\.\d+)?"
_AZK_TRIAL = re.compile(rf"(\d+)\s+({_SIGNED_TIME})(?:\s+({_SIGNED_TIME}))?")
_ZIL_TRIAL = re.compile(r"Item (\d+),(.*)")
_ZIL_CLOCK_ON_TIME = re.compile(rf"COT\s*({_SIGNED_TIME})")
_ZIL_KEY_EVENT = re.compile(rf"{_SIGNED_TIME},([+-])(.*?)(?=\s+{_SIGNED_TIME},[+-]|$)")
_DEADLINE_STEP_MS = 50  # Deadlines are round numbers.


@dataclass
class _Run:
    """One sitting of one person."""

    heading: str
    subject_id: str  # empty if none was typed
    trials: dict[int, dict[str, str]] = field(default_factory=dict)  # by their rows in the file


def parse(file: Table, text: str) -> Table | None:
    """Parse an .azk or .zil file into a table with a row a trial, or return None for other text."""
    if not _is_dmdx_text(text):
        return None
    notes: list[str] = []
    runs = _without_copied_runs(file, _parse_runs(file, text, notes), notes)
    run_names = [f"{Path(file.filename).stem}-{number}" for number in range(1, len(runs) + 1)]
    people = _participant_ids(file, runs, run_names, notes)
    records = []
    file_rows = []
    for run, run_name, person in zip(runs, run_names, people, strict=True):
        run_cells = {"participant": person, "subject_id": run.subject_id, "run": run_name}
        for number, (row, trial) in enumerate(run.trials.items(), 1):
            records.append(run_cells | {"trial": str(number)} | trial)
            file_rows.append(row)
    table = table_from_records(file, DMDX, records, file_rows, notes)
    _split_signed_times(table)
    return table


def _is_dmdx_text(text: str) -> bool:
    """Return whether the first line, apart from blanks and stars, is DMDX's opening line."""
    lines = (line.strip("\ufeff \t") for line in text[:1000].splitlines())
    first_line = next((line for line in lines if line and not line.startswith(_RUN_SEPARATOR)), "")
    is_heading = first_line.startswith("Subj") and _RUN_HEADING.fullmatch(first_line) is not None
    return is_heading or first_line.startswith("Subjects incorporated to date:")


def read(table: Table, options: ExportOptions) -> Export | None:
    """Read a table that `parse` made from a file of DMDX, or return None for any other."""
    if table.program != DMDX:
        return None
    roles = {role: [role] for role in ("participant", "item", "rt", "correct")}
    export = Export(table, DMDX, roles, is_unanswered=table.cells["timed_out"] == "1")
    if "rt" not in options.columns:
        export.rt_unit = "ms"
    if "correct" not in options.columns and not (table.cells["correct"] == "1").any():
        export.roles["correct"] = []
        export.notes.append(
            f"No time in {table.name} is positive, so their signs do not mark errors."
        )
    return export


def _parse_runs(file: Table, text: str, notes: list[str]) -> list[_Run]:
    """Return the runs of a file that have trials, and add notes on the lines that were left out.

    Refuse a line that starts like a trial but cannot be read as one.
    """
    runs: list[_Run] = []
    last_trial: dict[str, str] = {}
    aborted_rows = []
    unknown_rows = []
    for row, line in enumerate(map(str.strip, split_lines(file, text)), 1):
        if not line or line.startswith("!") or _PREAMBLE.match(line):
            continue
        if line.startswith(_RUN_SEPARATOR):
            runs.append(_Run("", ""))  # This way, a lost heading never joins two people.
        elif "refresh" in line and (heading := _RUN_HEADING.fullmatch(line)):
            runs.append(_Run(line, heading[1] or ""))
        elif "*** ABORTED" in line:
            last_trial = {"response": ""}  # Its keys may follow, and belong to no other trial.
            aborted_rows.append(row)
        elif runs and (trial := _parse_azk_trial(line) or _parse_zil_trial(line)):
            runs[-1].trials[row] = last_trial = trial
        elif "response" in last_trial and (key_events := _ZIL_KEY_EVENT.findall(line)):
            pressed_keys = [key.strip() for sign, key in key_events if sign == "+"]
            if pressed_keys and not last_trial["response"]:
                last_trial["response"] = pressed_keys[0]
        elif re.match(r"\d|Item \d", line):
            raise OptsegError(
                f'{file.name}, row {row}: "{line[:60]}" is not an item with its time, as DMDX '
                "writes them. Correct that row, or put ! before it."
            )
        else:
            unknown_rows.append(row)
    for rows, reason in ((aborted_rows, "DMDX aborted them"), (unknown_rows, "they are no trials")):
        if rows:
            notes.append(f"These rows of {file.name} were left out, as {reason}: {listing(rows)}.")
    return [run for run in runs if run.trials]


def _parse_azk_trial(line: str) -> dict[str, str] | None:
    """Return the item, signed rt and any clock_on_time in an .azk trial line, or else None."""
    match = _AZK_TRIAL.fullmatch(line)
    if not match:
        return None
    trial = {"item": match[1], "rt": match[2]}
    if match[3]:
        trial["clock_on_time"] = match[3]
    return trial


def _parse_zil_trial(line: str) -> dict[str, str] | None:
    """Return the item, signed rt and any clock_on_time in a .zil trial line, or else None.

    The rt is empty for "No Response". The response is empty too, since keys follow on later lines.
    """
    match = _ZIL_TRIAL.fullmatch(line)
    if not match:
        return None
    trial = {"item": match[1], "rt": "", "response": ""}
    if clock := _ZIL_CLOCK_ON_TIME.search(match[2]):
        trial["clock_on_time"] = clock[1]
    if "No Response" in line:
        return trial
    time = re.search(_SIGNED_TIME, _ZIL_CLOCK_ON_TIME.sub("", match[2]))
    return trial | {"rt": time[0]} if time else None


def _without_copied_runs(file: Table, runs: list[_Run], notes: list[str]) -> list[_Run]:
    """Return the runs without those that repeat an earlier one's date and times, and note those.

    Files that were joined by hand often share some runs.
    """
    distinct_runs: dict[tuple[str, ...], _Run] = {}
    for run in runs:
        after_number = run.heading.partition(",")[2]  # Joining may have renumbered the subjects.
        times = (trial["rt"] for trial in run.trials.values())
        distinct_runs.setdefault((after_number, *times), run)
    if n_copies := len(runs) - len(distinct_runs):
        notes.append(
            f"In {file.name}, {counted(n_copies, 'run')} had the date and all the times of an "
            "earlier one. Such copies were left out."
        )
    return list(distinct_runs.values())


def _participant_ids(
    file: Table, runs: list[_Run], run_names: list[str], notes: list[str]
) -> list[str]:
    """Return each run's ID, or with a note its `run_names` entry if the ID is missing or shared."""
    runs_per_id = Counter(run.subject_id for run in runs)
    if n_without_id := runs_per_id.pop("", 0):
        notes.append(
            f"In {file.name}, no ID was given for {counted(n_without_id, 'run')}. Each is one "
            "person, named by their place in the file."
        )
    if shared_ids := [subject_id for subject_id, count in runs_per_id.items() if count > 1]:
        notes.append(
            f"In {file.name}, several runs have the ID "
            f"{listing(map(quoted, shared_ids), conjunction='or')}. Each run is one person, named "
            "by their place in the file. If an ID stands for one person, add "
            f"{option('columns', 'participant=subject_id')}."
        )
    return [
        run.subject_id if runs_per_id[run.subject_id] == 1 else run_name
        for run, run_name in zip(runs, run_names, strict=True)
    ]


def _split_signed_times(table: Table) -> None:
    """Split the signed times into the columns rt, correct and timed_out, in the table itself."""
    cells = table.cells
    signed_times = cells["rt"]
    cells["rt"] = signed_times.str.removeprefix("-")
    cells["correct"] = _as_one_or_zero(~signed_times.str.startswith("-") & (signed_times != ""))
    times = pd.to_numeric(cells["rt"], errors="coerce")
    deadlines = _infer_deadlines(times, is_negative=cells["correct"] == "0")
    cells["timed_out"] = _as_one_or_zero(times.isna() | times.isin(deadlines))
    if deadlines:
        listed_times = listing(map(numbers.cell_text, deadlines), conjunction="or")
        table.notes.append(
            f"In {table.name}, a time of exactly {listed_times} ms is taken for a deadline, and so "
            "for a time-out."
        )


def _as_one_or_zero(is_true: pd.Series) -> pd.Series:
    """Return true and false as the texts "1" and "0"."""
    return is_true.map({True: "1", False: "0"}).astype(object)


def _infer_deadlines(times: pd.Series, is_negative: pd.Series) -> list[float]:
    """Return the times, in ms, that seem to be deadlines and so stand for no response.

    The file does not say what its deadlines were. DMDX writes the deadline as the time: negative,
    or positive if withholding was right. A measured time has two decimals, and so is hardly ever a
    whole number.
    """
    round_times = times[times % _DEADLINE_STEP_MS == 0]
    negative_counts = round_times[is_negative].value_counts()
    deadlines = set()
    # Some items may have a shorter deadline. Whole ms would hit a round number too often by chance.
    has_decimals = (times % 1 > 0).mean() > 0.5
    if has_decimals:
        deadlines = {time for time, count in negative_counts.items() if count > 2 and time >= 500}
    longest = times.max()
    if longest % 1 == 0:
        is_longest = times == longest
        is_repeated = is_longest.sum() > 1
        is_round = longest % _DEADLINE_STEP_MS == 0
        is_marked_wrong = is_negative[is_longest].any()
        if sum([is_repeated, is_round, is_marked_wrong]) >= 2:
            deadlines.add(longest)
    return sorted(deadlines)
