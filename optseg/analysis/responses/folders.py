"""Finding and reading the tables of responses in a study, a folder or a file."""

import re
from pathlib import Path

from optseg.analysis.responses import programs
from optseg.analysis.responses.programs import jatos, psytoolkit
from optseg.analysis.responses.programs.common.cells import is_written_by_optseg
from optseg.analysis.responses.study_files import read_checked_tables, without_withdrawn_raters
from optseg.core.errors import OptsegError, listing
from optseg.experiment.storage import responses
from optseg.experiment.study import Study, load_study
from optseg.files import codebook, manifest
from optseg.files.listings import paths_in
from optseg.files.tables import Reader, Table
from optseg.files.tables.parsing.assemble import EmptyTableError
from optseg.files.tables.read import TABLE_EXTENSIONS

_IBEX_FILE_NAME = re.compile(r"results[^.]*")  # Its files have no ending.
_MAX_FILES_EXPLAINED = 3


def read_response_tables(
    path: Path, reader: Reader, wanted_columns: list[str], notes: list[str]
) -> tuple[list[Table], Study | None]:
    """Read the tables of responses in a study's folder, any other folder, or one file.

    Also return their study, if optseg wrote them and a study.toml lies at most two folders up.
    People who withdrew from that study are left out. `wanted_columns` tell a workbook's sheets
    apart.
    """
    study_folder = _find_study_folder(path)
    is_study = path == study_folder
    if is_study:
        path = path / "data"
    files = []
    if path.is_dir():
        files = list_response_files(path, notes)
    elif not is_study:
        files = [path]
    has_optseg_files = is_study or any(
        file.is_file() and responses.FILE_NAME_PATTERN.match(file.name) for file in files
    )
    study = load_study(study_folder) if study_folder and has_optseg_files else None
    checked_tables = read_checked_tables(path, study, notes) if has_optseg_files else {}
    if study_folder and is_study and not (checked_tables or files):
        raise _no_responses_error(study_folder)

    tables = [reader.read(table) for table in checked_tables.values()]
    left_out = {}
    for file in files:
        if file in checked_tables:
            continue
        try:
            tables.append(_read_unchecked_file(file, reader, wanted_columns, has_optseg_files))
        except EmptyTableError as error:
            if len(files) == 1:
                raise
            name = jatos.distinct_file_name(file)
            left_out[name] = str(error).replace(file.name, name, 1)
    notes += notes_on_left_out_files(left_out)
    tables = psytoolkit.reread_similar_files(tables, reader)
    if study_folder:
        tables = without_withdrawn_raters(tables, study_folder, notes)
    if not any(map(is_written_by_optseg, tables)):
        return tables, None
    if study is None and study_folder:
        study = load_study(study_folder)
    return tables, study


def _find_study_folder(path: Path) -> Path | None:
    """Return the nearest folder with a study.toml: the path itself, or one at most two above it."""
    for folder in (path, *list(path.resolve().parents)[:2]):
        if (folder / "study.toml").is_file():
            return folder
    return None


def _no_responses_error(study_folder: Path) -> OptsegError:
    """Return the error for a study without responses, which points to any simulated ones."""
    message = f"{study_folder} has no responses yet."
    if (study_folder / "simulated").is_dir():
        message += f" To try it on made-up ones, name {study_folder / 'simulated'}."
    return OptsegError(message)


def _read_unchecked_file(
    file: Path, reader: Reader, wanted_columns: list[str], has_optseg_files: bool
) -> Table:
    """Read a file that was not checked against a journal.

    Most such files are another program's. Those of optseg's are shorter copies, and files that
    never got a whole trial. Raise EmptyTableError if the file holds no trial.
    """
    is_optseg_copy = (
        has_optseg_files and file.suffix == ".csv" and responses.FILE_NAME_PATTERN.match(file.name)
    )
    contents = responses.read_response_table(file) if is_optseg_copy else file
    if contents is None:
        raise EmptyTableError(f"{file.name} holds no whole trial.")
    return jatos.with_name_and_run_id(reader.read(contents, wanted_columns, programs.PARSERS), file)


def notes_on_left_out_files(reason_by_file: dict[str, str]) -> list[str]:
    """Return notes that say why the first three files have no trials, and name any others."""
    reasons = list(reason_by_file.values())[:_MAX_FILES_EXPLAINED]
    notes = [f"{reason} It was left out." for reason in reasons]
    if names := list(reason_by_file)[_MAX_FILES_EXPLAINED:]:
        notes.append(f"These files have no trials either: {listing(names, len(names))}.")
    return notes


def list_response_files(folder: Path, notes: list[str]) -> list[Path]:
    """Return the files of a folder that may hold responses, and add a note that names the rest.

    A PsyToolkit download and a JATOS archive give their files of trials. Hidden files, and results
    that optseg saved in the folder, are skipped without a note.
    """
    if psytoolkit_files := psytoolkit.experiment_files(folder, notes):
        return psytoolkit_files
    if jatos_files := jatos.data_files(folder, notes):
        return jatos_files
    ignored = {
        manifest.MANIFEST_FILE,
        codebook.CODEBOOK_FILE,
        "true_scores.csv",
        "true_effects.csv",
        "recipe.toml",
    }
    saved_result = manifest.read_manifest(folder)
    if saved_result and saved_result.kind in ("scores", "analysis"):
        ignored |= set(saved_result.files)
    paths = [
        path for path in paths_in(folder) if path.name not in ignored and path.name[0] not in "~."
    ]
    files = [path for path in paths if path.is_file() and _is_readable_name(path.name)]
    if skipped := [path.name for path in paths if path not in files]:
        notes.append(f"Only tables are read, so not {listing(skipped, conjunction='or')}.")
    return files


def _is_readable_name(file_name: str) -> bool:
    """Return whether a file's name is that of a table, or of a known program's data."""
    endings = (*TABLE_EXTENSIONS, *programs.PARSED_FILE_ENDINGS)
    has_known_ending = file_name.lower().removesuffix(".gz").endswith(endings)
    return has_known_ending or _IBEX_FILE_NAME.fullmatch(file_name) is not None
