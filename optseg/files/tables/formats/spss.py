"""The data files of SPSS: .sav, and the more tightly packed .zsav."""

import pickle
import subprocess
import sys
from pathlib import Path
from typing import Any

from optseg.core.errors import OptsegError
from optseg.files.tables.formats.variables import Variable
from optseg.files.tables.rows import MAX_CELLS, MAX_ROWS, as_cell, check_shape

EXTENSIONS = (".sav", ".zsav")
SIGNATURES = (b"$FL2", b"$FL3")  # An SPSS file starts with one of these.
_READING_SCRIPT = Path(__file__).with_name("spss_process.py")


def spss_variables(name: str, data: bytes) -> list[Variable]:
    """Return an SPSS file's columns, with their value labels and their codes for missing values."""
    contents = _read_in_subprocess(name, data)
    columns = contents["columns"]
    n_cases = max(map(len, columns.values()), default=0)
    check_shape(name, n_cases + 1, len(columns))
    variables = []
    for column, values in columns.items():
        missing_ranges = contents["missing"].get(column, [])
        variables.append(
            Variable(
                name=str(column),
                cells=list(map(_spss_cell, values)),
                labels=_clean_labels(contents["labels"].get(column, {})),
                missing_ranges=[(ends["lo"], ends["hi"]) for ends in missing_ranges],
                is_ordinal=contents["measures"].get(column) == "ordinal",
            )
        )
    return variables


def _read_in_subprocess(name: str, data: bytes) -> dict[str, Any]:
    """Run spss_process.py on a file's bytes, and return its contents. Refuse a damaged file."""
    command = [sys.executable, str(_READING_SCRIPT), str(MAX_ROWS), str(MAX_CELLS)]
    process = subprocess.run(command, input=data, capture_output=True)
    if process.returncode != 0:
        error_lines = process.stderr.decode(errors="replace").strip().splitlines()
        cause = error_lines[-1] if error_lines else "it is damaged"
        raise OptsegError(
            f"{name} is not a readable SPSS data file ({cause}). "
            "Save it again without a password, or save it as xlsx or CSV."
        )
    return pickle.loads(process.stdout)


def _clean_labels(stored_labels: dict[Any, str]) -> dict[str | float, str]:
    """Return value labels with their codes as cells. Empty codes and labels are left out."""
    labels = {_spss_cell(code): str(_spss_cell(label)) for code, label in stored_labels.items()}
    return {code: label for code, label in labels.items() if code != "" and label}


def _spss_cell(value: Any) -> str | float:
    """Return a value of SPSS as a cell, which is an empty text for None and NaN."""
    is_missing = value is None or value != value  # Only NaN differs from itself.
    return "" if is_missing else as_cell(value)
