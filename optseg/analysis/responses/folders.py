"""The tables of responses in a study, a folder or a file."""

import re
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import pandas as pd

from optseg.analysis.responses import programs
from optseg.analysis.responses.programs import jatos
from optseg.core.errors import OptsegError, listing
from optseg.core.spelling import command, option
from optseg.experiment import journal, responses
from optseg.experiment.design import set_apart_misfits, stored_design
from optseg.experiment.participants import markers, roster
from optseg.experiment.study import Study, load_study
from optseg.files import codebook, manifest
from optseg.files.listings import paths_in
from optseg.files.tables import Reader, Table
from optseg.files.tables.parse import NoRows
from optseg.files.tables.read import ENDINGS

_IBEX = re.compile(r"results[^.]*")  # Its files have no ending.
_MOST_EXPLAINED = 3


def tables_at(
    path: Path, reader: Reader, asked: list[str], notes: list[str]
) -> tuple[list[Table], Study | None]:
    homes = [p for p in (path, *list(path.resolve().parents)[:2]) if (p / "study.toml").is_file()]
    is_study, path = path in homes, path / "data" if path in homes else path
    files = files_in(path, notes) if path.is_dir() else [] if is_study else [path]
    is_ours = is_study or any(f.is_file() and responses.FILE_NAME.match(f.name) for f in files)
    study = load_study(homes[0]) if homes and is_ours else None
    own = _own_tables(path, study, notes) if is_ours else {}
    if is_study and not (own or files):
        hint = f" To try it on made-up ones, name {homes[0] / 'simulated'}."
        hint *= (homes[0] / "simulated").is_dir()
        raise OptsegError(f"{homes[0]} has no responses yet.{hint}")
    tables = [reader.read(table) for table in own.values()]
    empty = {}
    for file in (file for file in files if file not in own):
        try:
            # What is left of ours are shorter copies, and files that never got a whole trial.
            is_copy = is_ours and file.suffix == ".csv" and responses.FILE_NAME.match(file.name)
            if (table := responses.response_table(file) if is_copy else file) is None:
                raise NoRows(f"{file.name} holds no whole trial.")
            tables.append(jatos.with_run(reader.read(table, asked, programs.PARSERS), file))
        except NoRows as error:
            if len(files) == 1:
                raise
            empty[jatos.name_of(file)] = str(error).replace(file.name, jatos.name_of(file), 1)
    notes += left_out_notes(empty)
    tables = programs.psytoolkit.with_the_others(tables, reader)
    if homes:
        tables = _without_withdrawn(tables, homes[0], notes)
    if not any(table.find("of_trials") for table in tables):
        return tables, None
    return tables, study or (load_study(homes[0]) if homes else None)


def left_out_notes(reasons: dict[str, str]) -> list[str]:
    """Return the reasons of the first files without trials, and the names of all the others."""
    notes = [f"{reason} It was left out." for reason in list(reasons.values())[:_MOST_EXPLAINED]]
    if names := list(reasons)[_MOST_EXPLAINED:]:
        notes.append(f"These files have no trials either: {listing(names, len(names))}.")
    return notes


def files_in(folder: Path, notes: list[str]) -> list[Path]:
    if download := programs.psytoolkit.experiment_files(folder, notes):
        return download
    if archive := jatos.data_files(folder, notes):
        return archive
    earlier = manifest.read_manifest(folder)
    ignored = {manifest.NAME, codebook.NAME, "true_scores.csv", "true_effects.csv", "recipe.toml"}
    ignored |= set(earlier.files if earlier and earlier.kind in ("scores", "analysis") else [])
    every = [f for f in paths_in(folder) if f.name not in ignored and f.name[0] not in "~."]
    endings = (*ENDINGS, *programs.ENDINGS)
    files = [
        file
        for file in every
        if file.is_file()
        and (file.name.lower().removesuffix(".gz").endswith(endings) or _IBEX.fullmatch(file.name))
    ]
    if skipped := [file.name for file in every if file not in files]:
        notes.append(f"Only tables are read, so not {listing(skipped, last='or')}.")
    return files


def _own_tables(path: Path, study: Study | None, notes: list[str]) -> dict[Path, Table]:
    """optseg's own files, each checked against its journal and the study's design."""
    named = responses.FILE_NAME.match(path.name) if path.is_file() else None
    folder, number = (path.parent, int(named[1])) if named else (path, None)
    found = responses.read_responses(folder, None, number)
    # A pilot has fewer trials. Whether the study is still the same is checked for all alike, later.
    if study and all(
        r.design == study.fingerprint and r.last("mode") != "pilot" for r in found.raters
    ):
        found = set_apart_misfits(stored_design(study, found.raters), found)
    raters = [rater for rater in found.raters if not named or rater.path == path]
    for rater in raters:
        if rater.fault == responses.REORDERED:
            raise OptsegError(
                f"{rater.path} {rater.fault}, so it is refused. "
                f"`{command('study_status')}` writes it again from its journal. To "
                f"leave trials out, use options such as {option('where')} or {option('leave_out')}."
            )
        if rater.fault:
            notes.append(f"{rater.path.name} {rater.fault}, so its journal was read instead.")
    for file, reason in found.damaged.items():
        if responses.FILE_NAME.match(file.name) and (not named or file == path):
            raise OptsegError(f"{reason} Restore it, or move it out of its folder.")
    if gone := [f"{file.stem}.csv" for file in found.removed if not named]:
        notes.append(
            f"These files were taken away, and do not count: {listing(gone)}. Their journals are "
            f"still in {journal.folder_for(folder)}."
        )
    notes += _doubled_numbers(raters) + _doubled_people(raters, folder.parent)
    return {rater.path: rater.as_table() for rater in raters}


def _doubled_numbers(raters: list[responses.Rater]) -> list[str]:
    """Name each number that several people had, since they all got the same trials."""
    people = defaultdict(list)
    for rater in raters:
        if rater.last("mode") == "real":  # pilots share their numbers
            name = rater.id if rater.is_complete else f"{rater.id}, unfinished"
            people[rater.participant].append(name)
    doubled = [f"{n} ({'; '.join(names)})" for n, names in people.items() if len(names) > 1]
    if not doubled:
        return []
    return [
        f"Doubled participant numbers: {listing(doubled, len(doubled))}. People with the same "
        "number got the same trials, and count as different people. To leave one out, use "
        f"{option('leave_out')}."
    ]


def _doubled_people(raters: list[responses.Rater], study: Path) -> list[str]:
    """Name the raters who came to two copies of the study with one id."""
    places, ids = roster.read_roster(study), {rater.id for rater in raters}
    pairs = {
        " and ".join(sorted([rater, other.rater]))
        for rater in ids & {place.rater for place in places.values() if place.same_person_as}
        for other in roster.other_places(places, [rater])
        if other.rater in ids
    }
    if not pairs:
        return []
    return [
        f"These raters are one person, who began twice: {'; '.join(sorted(pairs))}. "
        f"Both count. Leave one out with {option('leave_out')}."
    ]


def _without_withdrawn(tables: list[Table], folder: Path, notes: list[str]) -> list[Table]:
    """Leave out people who withdrew, whose files may have come back with a backup."""
    if not (withdrawn := markers.withdrawn_raters(folder)):
        return tables
    kept, found = [], set()
    for table in tables:
        raters = table.text("rater") if "rater" in table.cells else pd.Series("", table.cells.index)
        is_withdrawn = raters.isin(withdrawn)
        found |= set(raters[is_withdrawn])
        if not is_withdrawn.any():
            kept.append(table)
        elif not is_withdrawn.all():
            kept.append(replace(table, cells=table.cells[~is_withdrawn], original=None))
    if found:
        again = command("withdraw_participant", folder, rater=min(found))
        said = f"The answers of {listing(sorted(found))} were withdrawn, and do not count."
        if not kept:
            raise OptsegError(said)
        notes.append(f"{said} To delete them again: {again}")
    return kept
