"""Downloads of PsyToolkit, made up."""

import pytest

import optseg
from optseg import OptsegError
from optseg.analysis.responses import programs
from optseg.analysis.responses.programs.common.export import ExportOptions
from optseg.files.tables import ReadOptions, read_table


def export_of(path, **request):
    table = read_table(path, ReadOptions(names_may_repeat=True, parsers=programs.PARSERS))
    return programs.read_export(table, ExportOptions(**request))


COLUMNS = "item=column_2,rt=column_4,correct=column_5"


def person_id(number):
    return f"{number:08x}-aaaa-bbbb-cccc-0123456789ab"


def trials_of(person):
    """Return two practice trials, and twenty of which one is wrong and one a time-out."""
    lines = ['practice "warm up" easy 900 1', 'practice "go on" hard 950 2']
    for item in range(20):
        status = {person: 2, person + 1: 3}.get(item, 1)
        rt = 2000 if status == 3 else 500 + 20 * person + 40 * (item % 2) + item * (person + 3) % 23
        lines.append(f'main "word {item}" {"hard" if item % 2 else "easy"} {rt} {status} ')
    return "\r\n".join(lines) + "\r\n"


def download(folder, subfolder="", experiment="lexical"):
    (folder / subfolder).mkdir(exist_ok=True)
    survey = ["participant,hand:1,TIME_total"]
    for person in range(8):
        name = f"{experiment}.2024-03-19-1750.data.{person_id(person)}.txt"
        (folder / subfolder / name).write_bytes(trials_of(person).encode())
        (folder / f"s.{person_id(person)}.txt").write_text("version: 3.4\nend: now\n")
        survey.append(f"s.{person_id(person)}.txt,{'left' if person < 3 else 'right'},5")
    (folder / "data.csv").write_text("\n".join(survey))
    (folder / "data_times.csv").write_text("\n".join(survey))
    return folder


@pytest.mark.slow
@pytest.mark.parametrize("subfolder", ["", "experiment_data"])
def test_a_download_has_statuses_and_the_surveys_answers(tmp_path, subfolder):
    where = ["hand:1=right", "column_1=main"]
    folder = download(tmp_path, subfolder)
    analysis = optseg.analyse(folder, columns=COLUMNS, factors="column_3", where=where)
    assert set(analysis.trials["participant"]) == set(map(person_id, range(3, 8)))
    assert (len(analysis.trials), (analysis.trials["correct"] == 0).sum()) == (95, 5)
    assert (analysis.exclusions["reason"] == "no response in time").sum() == 5


def test_renamed_files_are_a_person_each(tmp_path):
    for person in range(8):
        (tmp_path / f"p{person}.txt").write_text(trials_of(person))
    analysis = optseg.analyse(tmp_path, columns=COLUMNS, factors="column_3", where="column_1=main")
    assert (analysis.trials["participant"].nunique(), len(analysis.trials)) == (8, 152)
    assert list(export_of(tmp_path / "p0.txt").is_practice) == [True] * 2 + [False] * 20
    assert not export_of(tmp_path / "p0.txt", where=["column_1=practice"]).is_practice.any()


@pytest.mark.parametrize(
    ("columns", "missing"),
    [({}, "rt"), ("rt=column_4", "correct"), ("rt=column_4,correct=column_5", "item")],
)
def test_no_column_is_guessed_and_the_refusal_shows_them_all(tmp_path, columns, missing):
    with pytest.raises(OptsegError, match=f"which of them is {missing}") as refusal:
        optseg.analyse(download(tmp_path), columns=columns, factors="column_3")
    assert "column_1 (practice, main), column_2 (warm up, go on" in str(refusal.value)
    assert "rt=column_4,correct=column_5" in str(refusal.value)


def test_two_experiments_are_not_pooled(tmp_path):
    folder = download(download(tmp_path), experiment="stroop")
    with pytest.raises(OptsegError, match='several experiments: "lexical" and "stroop"'):
        optseg.analyse(folder, columns=COLUMNS, factors="column_3")


def test_a_score_of_zeros_and_ones_is_no_status_and_uneven_rows_get_a_note(tmp_path):
    path = tmp_path / f"task.2024-03-19-1750.data.{person_id(1)}.txt"
    path.write_text("cat 500 1\ndog 600 0\nend\n")
    export = export_of(path, columns={"rt": "column_2", "correct": "column_3"})
    assert list(export.table.cells["column_3"]) == ["1", "0", ""]
    assert "rows of 1 or 3 cells" in export.table.notes[0]


@pytest.mark.parametrize(
    "text",
    [
        "word status rt\n" + "".join(f"w{n} 1 {500 + n}\n" for n in range(20)),
        "".join(f"word{n} {n / 4} {500 + n}\n" for n in range(20)),
        "".join(f"word{n}\n" for n in range(20)),
    ],
)
def test_other_tables_and_word_lists_are_not_claimed(tmp_path, text):
    (tmp_path / "words.txt").write_text(text)
    assert export_of(tmp_path / "words.txt").program == ""


def test_a_survey_without_experiments_is_its_table_of_answers(tmp_path):
    (tmp_path / "data.csv").write_text("participant,a:1,b:1\nx,1,5\ny,3,7\n")
    (tmp_path / "data_times.csv").write_text("participant,a,b\nx,900,500\ny,300,700\n")
    assert optseg.score(tmp_path, wide="a:1..b:1", method="means").table["score"].tolist() == [2, 6]


def test_a_renamed_file_may_have_zeros_and_ones_for_its_status(tmp_path):
    (tmp_path / "nback_01.txt").write_text("".join(f"go {400 + n} {n % 2}\n" for n in range(30)))
    assert export_of(tmp_path / "nback_01.txt").program == "PsyToolkit"


def test_someone_who_hardly_answered_is_read_like_the_others(tmp_path):
    for person in range(5):
        answers = [n % 10 == 0 or person < 4 for n in range(40)]
        rows = [
            f"{n % 2} {400 + 7 * n + person * (n % 3)} 1" if is_answered else f"{n % 2} 3000 3"
            for n, is_answered in enumerate(answers)
        ]
        (tmp_path / f"p{person}.txt").write_text("\n".join(rows))
    roles = "item=none,rt=column_2,correct=column_3"
    analysis = optseg.analyse(tmp_path, columns=roles, factors="column_1")
    assert analysis.trials["participant"].nunique() == 5
    assert analysis.exclusions["reason"].tolist() == ["no response in time"] * 36


def test_a_status_is_read_beside_shorter_rows_and_under_a_changed_name(tmp_path):
    name = f"task.2020-10-01-1200.data.{'a' * 36} 2.txt"
    (tmp_path / name).write_text("main a 1 500\nmain b 3 1500\nmain c 2 20\nreport 7 1000\n")
    export = export_of(tmp_path / name, columns={"correct": "column_3"})
    assert export.table.cells["column_3"].tolist() == ["correct", "timeout", "wrong", "1000"]
    assert (export.rt_unit, set(export.table.cells["participant"])) == ("ms", {"a" * 36})
