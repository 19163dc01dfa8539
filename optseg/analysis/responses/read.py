"""Read responses from a study, a folder, a file or a DataFrame, as one table of trials."""

import hashlib
import os
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd

from optseg.analysis.responses import programs
from optseg.analysis.responses.agreement_between_files import (
    refuse_partly_read_ratings,
    reread_files_with_missed_times,
    resolve_ambiguous_roles,
)
from optseg.analysis.responses.folders import notes_on_left_out_files, read_response_tables
from optseg.analysis.responses.item_spellings import unify_item_spellings
from optseg.analysis.responses.programs.common.export import Export, ExportOptions
from optseg.analysis.responses.sources import ResponseSource
from optseg.analysis.responses.trials import NoTrials, unpack_json_ratings
from optseg.core.errors import OptsegError, listing
from optseg.core.option_names import option
from optseg.experiment.study import Study
from optseg.files.tables import Reader, Table, TableLike
from optseg.files.tables.write import stored_copy_hash

# Takes a file and the notes so far. Gives its trials, and the columns that they were made from.
ExtractTrials = Callable[[Export, list[str]], tuple[pd.DataFrame, set[str]]]


@dataclass
class _ReadFiles:
    """What was read from each file, before the files are joined."""

    exports: list[Export] = field(default_factory=list)  # of the files that have trials
    trials_by_file: dict[str, pd.DataFrame] = field(default_factory=dict)
    role_columns: set[str] = field(default_factory=set)  # that the trials were made from
    left_out: dict[str, str] = field(default_factory=dict)  # the reason, by the file's name


def read_source(
    source: TableLike,
    reader: Reader,
    options: ExportOptions,
    wanted_columns: list[str],
    extract_trials: ExtractTrials,
    is_literal: bool = False,
    has_items: bool = True,
) -> ResponseSource:
    """Read the responses in a study, a folder, a file or a DataFrame, and join all their trials.

    A file without trials is left out with a note, and the source is refused if no file has any.
    `wanted_columns` tell a workbook's sheets apart. With `is_literal`, JSON is not unpacked and
    items keep their spellings. Without `has_items`, the keys of JSON answers never become items.
    """
    notes: list[str] = []
    if isinstance(source, str | os.PathLike):
        path = Path(source).expanduser()
        tables, study = read_response_tables(path, reader, wanted_columns, notes)
    else:
        tables = [reader.read(source)]
        study = None
    if not tables:
        raise OptsegError(f"{source} holds no tables.")
    files = _read_each_table(tables, options, extract_trials, notes)
    exports = files.exports
    notes += notes_on_left_out_files(files.left_out)

    names = dict.fromkeys(export.table.name for export in exports)
    file_trials = [files.trials_by_file[name] for name in names]
    if len({"best" in trials for trials in file_trials}) > 1:
        raise OptsegError(f"{source} holds both ratings and best-worst choices. Score them apart.")
    trials = pd.concat(file_trials, ignore_index=True).fillna("")
    if not is_literal:
        if "rating" in trials:
            trials = unpack_json_ratings(trials, has_items)
        if "design" not in trials and ("item" in trials or "best" in trials):
            trials = unify_item_spellings(trials, notes)
    notes += _notes_on_joined_trials(trials, study)
    responses = ResponseSource(
        trials,
        exports,
        table_rows=pd.MultiIndex.from_frame(trials[["file", "row"]]),
        role_column_names=files.role_columns,
        study=study,
        notes=list(dict.fromkeys(_notes_on_programs(exports) + notes)),
    )
    _use_row_numbers_of_files(responses)
    return responses


def _read_each_table(
    tables: list[Table], options: ExportOptions, extract_trials: ExtractTrials, notes: list[str]
) -> _ReadFiles:
    """Read each table by its program's conventions, and extract its trials.

    Short files are read last, so that the longer ones can settle what is ambiguous in them. The
    exports come back in the order of `tables`. Refuse the tables if none has trials.
    """
    files = _ReadFiles()
    max_rows = max(len(table.cells) for table in tables)
    last_refusal = ""
    for table in sorted(tables, key=lambda table: len(table.cells) < max_rows / 4):
        try:
            export = programs.read_export(table, options)
            export = resolve_ambiguous_roles(export, table, options, files.exports)
            files.trials_by_file[table.name], role_columns = extract_trials(export, notes)
        except NoTrials as error:
            files.left_out[table.name] = last_refusal = str(error)
            continue
        files.role_columns |= role_columns
        files.exports.append(export)
        notes += table.notes + export.notes
    if not files.exports:
        raise OptsegError(last_refusal)

    reread = reread_files_with_missed_times(files.exports, tables, options)
    files.exports = [reread.get(export.table.name, export) for export in files.exports]
    for name, export in reread.items():
        files.trials_by_file[name], _ = extract_trials(export, notes)
    if not options.has_any_role("rt", "correct", "rating"):
        refuse_partly_read_ratings(files.exports, tables)
    position_of_file = {table.name: position for position, table in enumerate(tables)}
    files.exports.sort(key=lambda export: position_of_file[export.table.name])
    return files


def _use_row_numbers_of_files(source: ResponseSource) -> None:
    """Set each trial's `row` to its number in the file, where a reader made several rows of one."""
    file_rows = {
        export.table.name: export.file_rows
        for export in source.exports
        if export.file_rows is not None
    }
    if file_rows:
        row_numbers = source.align_with_trials(file_rows)
        source.trials["row"] = row_numbers.fillna(source.trials["row"]).astype(int)


def _notes_on_programs(exports: list[Export]) -> list[str]:
    """Return a note for each program that was recognised, with its file or its number of files."""
    files_by_program = defaultdict(list)
    for export in exports:
        if export.program:
            files_by_program[export.program].append(export.table.name)
    return [
        f"{files[0]} was read as a file of {program}."
        if len(files) == 1
        else f"{len(files):,} files were read as files of {program}."
        for program, files in files_by_program.items()
    ]


def _notes_on_joined_trials(trials: pd.DataFrame, study: Study | None) -> list[str]:
    """Return notes on a missing study.toml, ids in several files, and absent attention checks."""
    notes = []
    if "design" in trials and study is None:
        notes.append(
            "No study.toml lies above these files, so its rules and reversals do not apply."
        )
    if "design" not in trials and "participant" in trials:
        n_files = trials[trials["participant"] != ""].groupby("participant")["file"].nunique()
        shared_ids = n_files.index[n_files > 1]
        if len(shared_ids):
            notes.append(
                "These participants are in several files, and count as one person each: "
                f"{listing(shared_ids)}. If they are other people in each, add the file to "
                f"the id, as in {option('columns', 'participant=subject:file')}."
            )
    if "passed" not in trials and ("rating" in trials or "best" in trials):
        notes.append(
            "No attention checks were read. Name their column with "
            f"{option('columns', 'passed=COLUMN')}."
        )
    return notes


def combined_hash(tables: list[Table]) -> str:
    """Return one hash for all the files together, since their names may name participants."""
    return hashlib.sha256("".join(sorted(map(stored_copy_hash, tables))).encode()).hexdigest()
