"""A script that reads an SPSS file from its input, and writes the contents as a pickle.

pyreadstat can crash on a damaged file, which must not end the command or the app. So `spss.py`
runs this in a process of its own. It imports nothing from optseg, so that it starts quickly.

    python spss_process.py MAX_ROWS MAX_CELLS < data.sav
"""

import io
import pickle
import sys
from typing import Any

import pyreadstat


def read_spss_contents(data: bytes, max_rows: int, max_cells: int) -> dict[str, Any]:
    """Return a file's "columns", and their value "labels", "missing" ranges and "measures".

    Reading stops one row beyond the limits, so that the caller can tell that they were passed.
    """
    _, metadata = pyreadstat.read_sav(io.BytesIO(data), output_format="dict", metadataonly=True)
    n_columns = max(len(metadata.column_names), 1)
    row_limit = min(max_rows, max_cells // n_columns) + 1
    columns, metadata = pyreadstat.read_sav(
        io.BytesIO(data), output_format="dict", user_missing=True, row_limit=row_limit
    )
    return {
        "columns": {name: list(values) for name, values in columns.items()},
        "labels": metadata.variable_value_labels,
        "missing": metadata.missing_ranges,
        "measures": metadata.variable_measure,
    }


def main() -> None:
    """Pickle the SPSS file on standard input to standard output, or exit with the error's text."""
    max_rows, max_cells = map(int, sys.argv[1:])
    try:
        contents = read_spss_contents(sys.stdin.buffer.read(), max_rows, max_cells)
    except Exception as error:  # A damaged file can fail in any way.
        sys.exit(str(error) or type(error).__name__)
    pickle.dump(contents, sys.stdout.buffer)


if __name__ == "__main__":
    main()
