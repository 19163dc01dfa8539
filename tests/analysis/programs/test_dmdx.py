"""The .azk and .zil files of DMDX, made up."""

from pathlib import Path

import pytest
from messages import mentions

import optseg
from optseg import OptsegError
from optseg.analysis.responses import programs
from optseg.analysis.responses.programs.common.export import ExportOptions
from optseg.files.tables import ReadOptions, read_table

SAMPLES = Path(__file__).parents[2] / "samples" / "trials"


def export_of(path, **request):
    table = read_table(path, ReadOptions(names_may_repeat=True, parsers=programs.PARSERS))
    return programs.read_export(table, ExportOptions(**request))


def run(number, subject_id, *lines):
    heading = f"Subject {number}, 01/02/2020 10:0{number}:00 on LAB, refresh 16.67ms"
    return ["", "*" * 70, heading + (f", ID {subject_id}" if subject_id else ""), *lines]


def saved(tmp_path, *runs, name="list.azk"):
    lines = ["", "Subjects incorporated to date: 002", "Data file started on machine LAB"]
    (tmp_path / name).write_bytes("\r\n".join(sum(runs, lines)).encode())
    return tmp_path / name


def columns(export, *names):
    return export.table.cells[list(names)].to_numpy().tolist()


def test_negative_times_are_errors_and_items_give_the_conditions():
    items = SAMPLES / "dmdx-azk.items.csv"
    trials = optseg.analyse(SAMPLES / "dmdx-azk.azk", items=items).trials
    errors = (trials["correct"] == 0).sum()
    assert (trials["participant"].nunique(), len(trials), errors) == (10, 240, 15)
    means = trials[trials["correct"] == 1].groupby("condition", observed=True)["rt"].mean()
    assert means.round(1).to_dict() == {"related": 628.8, "unrelated": 678.5}


def test_comments_clock_times_time_outs_and_aborted_items(tmp_path):
    lines = [
        "  Item       RT       COT",
        "    10  -4000.00      0.00",
        "!  Display error at msec 852.78, tick 48 in item 20",
        "    20    712.86   5100.20",
        "    30   -809.09   7000.10",
        "    40    679.68   9000.00 *** ABORTED ***",
    ]
    export = export_of(saved(tmp_path, run(1, "a", *lines)))
    assert columns(export, "item", "rt", "correct", "clock_on_time") == [
        ["10", "4000.00", "0", "0.00"],
        ["20", "712.86", "1", "5100.20"],
        ["30", "809.09", "0", "7000.10"],
    ]
    assert list(export.is_unanswered) == [True, False, False]
    assert "DMDX aborted them: 12." in export.table.notes[0]


@pytest.mark.parametrize(
    ("times", "late"),
    [
        (["250.00", "250.00", "250.00", "611.37", "-902.11"], 0),
        (["-1500.00", "-1500.00", "-1500.00", "-3000.00", *["611.37"] * 5], 4),
        (["2000.00", "2000.00", "-455.12", "611.37"], 2),  # withholding was right
        (["-600", "-600", "-600", "611", "-903"], 0),
    ],
)
def test_only_a_deadline_is_a_time_out(tmp_path, times, late):
    lines = [f"{item} {time}" for item, time in enumerate(times, 1)]
    assert export_of(saved(tmp_path, run(1, "a", *lines))).is_unanswered.sum() == late


def test_each_run_is_a_person_and_a_copy_counts_once(tmp_path):
    ids = ["AB", "AB", "", "CD"]
    runs = [run(number, name, f"1 50{number}.10") for number, name in enumerate(ids, 1)]
    damaged = [line.replace("Subject ", "Subjec0") for line in run(5, "EF", "1 505.10")]
    export = export_of(saved(tmp_path, *runs, runs[3], damaged, ["*" * 70, "1 506.10"]))
    people = list(export.table.cells["participant"])
    assert people == ["list-1", "list-2", "list-3", "CD", "EF", "list-6"]
    for wanted in (("copies", "left out"), ("no ID", "2 runs"), ("ID", '"AB"')):
        assert mentions(export.table.notes, *wanted)


def test_a_zil_file_has_the_first_key_of_each_item(tmp_path):
    lines = [
        "Item 1, 562.52",
        " 562.52,+Right Shift  640.10,-Right Shift",
        "Item 2, No Responses.",
        "Item 3 *** ABORTED AT 407.55 ***, No Responses.",
        " 407.55,+Esc",
        "Item 4, -629.16",
        " 20.00,-1  629.16,+2",
    ]
    export = export_of(saved(tmp_path, run(1, "a", *lines), name="list.zil"))
    assert columns(export, "item", "response", "correct", "timed_out") == [
        ["1", "Right Shift", "1", "0"],
        ["2", "", "0", "1"],
        ["4", "2", "0", "0"],
    ]


def test_times_that_are_all_negative_mark_no_errors(tmp_path):
    export = export_of(saved(tmp_path, run(1, "a", "1 -511.20", "2 -640.75")))
    assert export.roles["correct"] == []
    assert mentions(export.notes[0], "signs", "errors")


def test_a_broken_row_is_refused(tmp_path):
    with pytest.raises(OptsegError, match='list.azk, row 8: "2 6x0.75"'):
        export_of(saved(tmp_path, run(1, "a", "1 511.20", "2 6x0.75")))


def test_other_tables_are_not_claimed(tmp_path):
    (tmp_path / "times.txt").write_text("Subject\tItem\tRT\n1\t10\t-500\n1\t11\t600\n")
    assert export_of(tmp_path / "times.txt").program == ""
