"""E-DataAid's exports and E-Prime's logs, made up."""

from pathlib import Path

import pandas as pd
import pytest
from messages import facts, mentions

import optseg
from optseg import OptsegError
from optseg.analysis.responses import programs
from optseg.analysis.responses.programs.common.export import ExportOptions
from optseg.files.tables import ReadOptions, read_table

SAMPLES = Path(__file__).parents[2] / "samples" / "trials"


def export_of(path, **request):
    table = read_table(path, ReadOptions(names_may_repeat=True, parsers=programs.PARSERS))
    return programs.read_export(table, ExportOptions(**request))


FLAGGED = SAMPLES / "eprime-column-flags.txt"


def saved(tmp_path, *lines):
    (tmp_path / "export.txt").write_text("\n".join(lines).replace(",", "\t"))
    return tmp_path / "export.txt"


def frame(level, **values):
    lines = [f"{name.replace('_', '.')}: {value}" for name, value in values.items()]
    lines = [f"Level: {level}", "*** LogFrame Start ***", *lines, "*** LogFrame End ***"]
    return ["\t" * (level - 1) + line for line in lines]


def log(path, subject, frames):
    levels = [f"LevelName: {name}" for name in ("Session", "Block", "Trial")]
    header = ["*** Header Start ***", *levels, "Experiment: Lex", f"Subject: {subject}"]
    path.write_bytes("\r\n".join([*header, "*** Header End ***", *frames]).encode("utf-16"))
    return path


@pytest.mark.slow
@pytest.mark.parametrize("columns", [{}, "rt=Target.RT", "rt=Target.RT,correct=Target.ACC"])
@pytest.mark.parametrize("name", [FLAGGED.name, "timeouts-called-anticipations.txt"])
def test_exports_have_ten_people_and_five_time_outs(name, columns):
    analysis = optseg.analyse(SAMPLES / name, columns=columns)
    assert (analysis.trials["participant"].nunique(), len(analysis.trials)) == (10, 195)
    assert (analysis.trials["correct"] == 0).sum() == 16
    assert (analysis.exclusions["reason"] == "no response in time").sum() == 5


@pytest.mark.parametrize("name", ["copy.xlsx", "copy.csv"])
@pytest.mark.parametrize("above", [[], [["C:\\data\\merged.emrg2"]]])
def test_an_export_that_a_spreadsheet_saved_reads_the_same(tmp_path, name, above):
    rows = [line.split("\t") for line in FLAGGED.read_text().splitlines()]
    sheet = pd.DataFrame([dict(enumerate(row)) for row in above + rows])
    write = sheet.to_excel if name.endswith("xlsx") else sheet.to_csv
    write(tmp_path / name, header=False, index=False)
    copy, original = export_of(tmp_path / name), export_of(FLAGGED)
    assert copy.table.texts().to_dict("list") == original.table.texts().to_dict("list")
    assert (copy.roles, copy.is_unanswered.sum()) == (original.roles, 5)


def test_the_object_with_the_answers_is_found_among_others(tmp_path):
    path = saved(
        tmp_path,
        "Subject,Intro.RT,Procedure,Word,Prac.RT,Prac.ACC,Rest.RT,Go1.RT,Go1.ACC,Go2.RT,Go2.ACC",
        "1,9000,PracProc,ant,900,1,NULL,NULL,NULL,NULL,NULL",
        "1,9000,PracProc,bee,800,1,NULL,NULL,NULL,NULL,NULL",
        "1,9000,First,cat,NULL,NULL,NULL,500,1,NULL,NULL",
        "1,9000,First,dog,NULL,NULL,NULL,510,0,NULL,NULL",
        "1,9000,Break,NULL,NULL,NULL,7000,NULL,NULL,NULL,NULL",
        "1,9000,Second,eel,NULL,NULL,NULL,NULL,NULL,520,1",
        "1,9000,Second,fox,NULL,NULL,NULL,NULL,NULL,530,1",
        "1,9000,Second,gnu,NULL,NULL,NULL,NULL,NULL,0,0",
    )
    export = export_of(path)
    assert export.roles["rt"] == ["Go1.RT", "Go2.RT"]
    assert export.roles["correct"] == ["Go1.ACC", "Go2.ACC"]
    words = export.table.cells["Word"]
    assert list(words[export.is_practice]) == ["ant", "bee"]
    assert list(words[export.is_non_trial]) == ["ant", "bee", ""]
    assert list(words[export.is_unanswered]) == ["gnu"]
    assert export.section_column == "Procedure"
    assert export_of(path, where=["procedure=First"]).is_practice is None


def test_two_answers_in_a_trial_need_a_choice(tmp_path):
    header = "Subject,Word,Condition,Prime.RT,Prime.ACC,Target.RT,Target.ACC"
    path = saved(tmp_path, header, "1,NULL,a,400,1,600,1", "1,cat,b,410,1,610,0")
    with pytest.raises(OptsegError, match='could be "Prime.RT" or "Target.RT"'):
        optseg.analyse(path)
    export = export_of(path, columns={"rt": "target.rt"})
    assert export.roles["correct"] == ["Target.ACC"]
    assert list(export.table.cells["Word"]) == ["NULL", "cat"]
    assert export_of(path, columns={"correct": "Prime.ACC"}).roles["rt"] == ["Prime.RT"]


def test_an_object_without_a_right_answer_has_no_errors(tmp_path):
    header = "Subject,Word,Rate.RT,Rate.ACC,Rate.CRESP,Rate.RESP"
    export = export_of(saved(tmp_path, header, "1,a,900,0,,5", "1,b,0,0,,3", "1,c,800,0,,1"))
    assert "correct" not in export.roles
    assert not export.is_unanswered.any()  # a time of 0 with a key is an anticipation


@pytest.mark.slow
def test_a_folder_of_logs_gives_what_the_export_gives(tmp_path):
    trials = pd.read_csv(FLAGGED, sep="\t", skiprows=3, keep_default_na=False)
    logged = ["Condition", "Word", "Target.ACC", "Target.CRESP", "Target.RESP", "Target.RT"]
    for subject, own in trials.groupby("Subject"):
        frames = [frame(3, Procedure="TrialProc", **row) for row in own[logged].to_dict("records")]
        frames += [frame(2, Procedure="BlockProc"), frame(1, Subject=subject)]
        log(tmp_path / f"Lex-{subject}-1.txt", subject, sum(frames, []))
    from_logs, from_export = (optseg.analyse(source).effects for source in (tmp_path, FLAGGED))
    assert list(from_logs["estimate"]) == pytest.approx(list(from_export["estimate"]), abs=1e-4)


def test_trials_get_their_blocks_values_even_in_a_log_that_was_cut_short(tmp_path):
    frames = frame(3, Procedure="Trial", Go_RT=500) + frame(2, Procedure="PracBlock", SOA=50)
    frames += frame(3, Procedure="Trial", Go_RT=600) + frame(2, Procedure="Main", SOA=150)
    frames += frame(3, Procedure="Trial", Go_RT=700) + frame(3, Go_RT=800)[:-1]
    export = export_of(log(tmp_path / "Lex-7-1.txt", 7, frames))
    assert export.table.cells[["Subject", "Procedure[Block]", "SOA", "Go.RT"]].values.tolist() == [
        ["7", "PracBlock", "50", "500"],
        ["7", "Main", "150", "600"],
        ["7", "", "", "700"],
    ]
    assert list(export.is_practice) == [True, False, False]
    assert mentions(export.table.notes[0], "ends", "whole trials")


def test_the_binary_file_is_refused_with_advice(tmp_path):
    (tmp_path / "Lex-1-1.edat2").write_bytes(b"\xd0\xcf\x11\xe0")
    with pytest.raises(OptsegError, match=facts("E-DataAid", ".txt")):
        optseg.analyse(tmp_path / "Lex-1-1.edat2")


@pytest.mark.parametrize("header", ["Subject,Procedure,RT,ACC", "Subject,Word,Mean.RT,Mean.Age"])
def test_other_tables_are_not_claimed(tmp_path, header):
    assert export_of(saved(tmp_path, header, "1,a,500,1", "1,b,0,0")).program == ""


@pytest.fixture
def two_stages(tmp_path):
    lines = ["ExperimentName,Subject,Running,Learn.RT,Probe.RT"]
    lines += [f"Lex,1,PracList,{900 + n},NULL" for n in range(2)]
    lines += [f"Lex,1,Training,{500 + n},NULL" for n in range(40)]
    lines += [f"Lex,1,Test,NULL,{700 + n}" for n in range(8)]
    return saved(tmp_path, *lines)


def test_training_that_is_most_of_the_study_is_no_practice(two_stages):
    export = export_of(two_stages)
    assert export.is_practice.sum() == 2 and export.roles["rt"] == ["Learn.RT"]
    assert mentions(export.notes[-1], "no trials", '"Probe.RT"')


def test_the_chosen_list_decides_which_object_took_the_answers(two_stages):
    export = export_of(two_stages, where=["running=test"])
    assert export.roles["rt"] == ["Probe.RT"] and not export.notes
