import docx
import openpyxl
import pandas as pd
import pytest

import optseg
from optseg.features.sources import SOURCES
from optseg.files.report.apa_table import Measure, means_table
from optseg.files.report.office import write_apa_table


def word_rows(folder, panel=0):
    rows = docx.Document(folder / "table.docx").tables[panel].rows
    return [[cell.text for cell in row.cells] for row in rows]


def word_lines(folder):
    return [paragraph.text for paragraph in docx.Document(folder / "table.docx").paragraphs]


def excel_rows(folder):
    sheet = openpyxl.load_workbook(folder / "table.xlsx").active
    return {row[0].value: row[1:] for row in sheet.iter_rows()}


def references(folder):
    lines = word_lines(folder)
    return lines[lines.index("References") + 1 :] if "References" in lines else []


@pytest.mark.slow
def test_the_figures_are_those_of_the_items_by_condition(simulated, tmp_path):
    contrast = "length=short:..5,long:6.."
    lists = optseg.make_lists(
        simulated, n_lists=2, size=10, contrast=contrast, match="rt,room", effort=0.05, seed=1
    )
    folder = lists.save(tmp_path / "out")
    groups = [lists.items[lists.items["condition"] == name] for name in ("short", "long")]
    figures = [figure for own in groups for figure in (own["rt"].mean(), own["rt"].std())]
    excel, word = excel_rows(folder), {row[0]: row[1:] for row in word_rows(folder)}
    assert [cell.value for cell in excel["rt"]] == pytest.approx(figures)
    assert [float(text) for text in word["rt"]] == pytest.approx(figures, abs=0.5)
    assert word[""][::2] == ["short", "long"] and word["n"][::2] == ["20", "20"]
    assert [cell.value for cell in excel["bath"][::2]] == [sum(g["room"] == "bath") for g in groups]
    assert [(c.value, c.font.italic) for c in excel["Variable"]] == [("M", True), ("SD", True)] * 2
    assert references(folder) == [] and "The 2 lists are pooled." in word_lines(folder)[2]


@pytest.mark.slow
def test_exactly_the_norms_that_were_used_are_cited_in_later_steps_too(tmp_path):
    words = ["lantern", "meadow", "kettle", "harbor", "garden", "window"]
    lists = optseg.make_lists(words, match="valence,letters", effort=0.01, seed=1)
    folder = lists.save(tmp_path / "lists")
    checks = [optseg.check_lists(given, match="valence") for given in (folder, lists)]
    for own in [folder, *(check.save(tmp_path / f"c{n}") for n, check in enumerate(checks))]:
        assert references(own) == [SOURCES["warriner"].reference]
        assert "Valence = 1 unhappy to 9 happy (Warriner" in word_lines(own)[2]
    runs = docx.Document(folder / "table.docx").paragraphs[-1].runs
    assert [run.text for run in runs if run.italic] == ["Behavior Research Methods, 45"]

    own = pd.DataFrame({"word": words, "valence": range(6)})  # the same name, and not those norms
    assert references(optseg.make_lists(own, match="valence", seed=1).save(tmp_path / "own")) == []


def test_decimals_rules_and_awkward_text(tmp_path):
    measures = [
        Measure("small", pd.Series([0.001, 0.003, 0.005])),
        Measure("large", pd.Series([1000, 2000, 9000])),
        Measure("half", pd.Series([-5.67, -5.68, -0.001])),
        Measure("=1+1\x07", pd.Series(["=A1", "=A1", None])),
    ]
    write_apa_table(means_table("Title", pd.Series(["b", "b", "a"]), measures), tmp_path)
    assert word_rows(tmp_path)[3:6] == [
        ["small", "0.0020", "0.0014", "0.0050", ""],
        ["large", "1,500", "707", "9,000", ""],
        ["half", "−5.68", "0.01", "0.00", ""],
    ]
    assert "is unknown for 1 item" in word_lines(tmp_path)[2]
    cells = list(openpyxl.load_workbook(tmp_path / "table.xlsx").active["A"])
    assert [cell.data_type for cell in cells if str(cell.value).startswith("=")] == ["s", "s"]
    sides = [side for cell in cells for side in (cell.border.top, cell.border.bottom)]
    assert sum(bool(side and side.style) for side in sides) == 3


def test_many_groups_go_on_in_further_panels(tmp_path):
    groups = pd.Series([f"List {number}" for number in range(1, 8)] * 2)
    write_apa_table(means_table("", groups, [Measure("x", pd.Series(range(14)))]), tmp_path)
    assert [word_rows(tmp_path, panel)[-1][1::2] for panel in (0, 1)] == [
        ["3.50", "4.50", "5.50", "6.50"],
        ["7.50", "8.50", "9.50"],
    ]
    pooled = means_table("", pd.Series(range(100)), [Measure("x", pd.Series(range(100)))])
    assert "100 groups" in pooled.note and pooled.panels[0][-1][1].value == 49.5
