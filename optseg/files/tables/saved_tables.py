"""Read a table of a saved result back into the DataFrame that it was written from."""

from pathlib import Path

import pandas as pd

from optseg.files.tables.parsing.assemble import EmptyTableError
from optseg.files.tables.read import read_table
from optseg.files.tables.read_options import ReadOptions


def read_saved_table(path: Path) -> pd.DataFrame | None:
    """Return a result's CSV file with its integers, floats and booleans. None if it is missing."""
    if not path.is_file():
        return None
    try:
        table = read_table(path, ReadOptions(is_written_by_optseg=True))
    except EmptyTableError:
        return pd.read_csv(path)
    frame = table.typed_frame().reset_index(drop=True)
    for name in frame.select_dtypes("integer"):
        if table.text(name).str.contains(".", regex=False).any():  # 2.0 was saved from a float.
            frame[name] = frame[name].astype(float)
    for name, column in frame.select_dtypes(exclude="number").items():
        # The first column holds the items, which may be the words "true" and "false".
        if name != frame.columns[0] and column.str.lower().isin(["true", "false"]).all():
            frame[name] = column.str.lower() == "true"
    return frame
