"""A withdrawal takes a person's whole rows out of the user's tables, whatever divides the cells."""

import csv
import io

import pytest

from optseg.experiment.participants.traces import delete_traces, find_traces

LEAVING = "r0000000a"
STAYING = "r0000000b"
REMARK = "I live in Ghent, Belgium\nand teach; mostly French"


def table_bytes(rows, delimiter, encoding):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows(rows)
    return text.getvalue().encode(encoding)


@pytest.mark.parametrize("delimiter", [",", ";", "\t"])
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
@pytest.mark.parametrize("heading", ["rt", "rt, ms", "rt;ms"])
@pytest.mark.parametrize("n_extra_cells", [0, 3])
def test_a_cell_of_several_lines_goes_with_its_row(
    tmp_path, delimiter, encoding, heading, n_extra_cells
):
    header = ["rater", heading, "remark"]
    leaving = [LEAVING, "0,5", REMARK, *[REMARK] * n_extra_cells]
    staying = [STAYING, "0,7", "x;y"]
    path = tmp_path / "merged.csv"
    path.write_bytes(table_bytes([header, leaving, staying, leaving], delimiter, encoding))

    traces = find_traces(tmp_path, [LEAVING])

    assert traces.rows == {path: 2} and not traces.mentions
    assert delete_traces(traces, [LEAVING]) == []
    assert path.read_bytes() == table_bytes([header, staying], delimiter, encoding)
