"""Files that are really held open, and output that is piped, under Wine."""

import pytest

pytestmark = pytest.mark.wine
# Each file stays open until optseg pauses for the first time, so nothing depends on a clock.
HELD = """
import os, stat, time
from pathlib import Path
from optseg.files import disk
from optseg.files.folders import result_folder

def hold(path):
    path.parent.mkdir(exist_ok=True)
    file = path.open("a")
    time.sleep = lambda seconds: (file.close(), print("waited for", path.name))

hold(Path("deleted.txt"))
disk.delete_file(Path("deleted.txt"))
hold(Path("source.txt"))
disk.move(Path("source.txt"), Path("moved.txt"))
hold(Path("replaced.txt"))
disk.write_durably(Path("replaced.txt"), b"new")
with disk.scratch_folder(Path()) as scratch:
    (scratch / "read-only.txt").touch()
    os.chmod(scratch / "read-only.txt", stat.S_IREAD)
    hold(scratch / "scratch.txt")
hold(Path("result", "items.csv"))
with result_folder("result", True, "lists") as new:
    (new / "items.csv").write_text("new")
"""
# The file stays open, as it does in Excel.
IN_EXCEL = """
import optseg.cli
from optseg.files import disk

disk.RETRY_PAUSES_SECONDS = (0, 0)
with open("measured.csv"):
    try:
        optseg.cli.main("annotate words.txt --add letters --out measured.csv --overwrite".split())
    except SystemExit as stop:
        print(stop)
"""


def test_renames_and_deletes_wait_for_an_open_file(wine, project):
    with wine.python(project, "-c", HELD) as program:
        output = program.finish()
    for name in ("deleted.txt", "source.txt", "replaced.txt", "scratch.txt", "items.csv"):
        assert f"waited for {name}" in output
    left = sorted(path.relative_to(project).as_posix() for path in project.rglob("*"))
    assert left == ["moved.txt", "replaced.txt", "result", "result/items.csv", "result/optseg.json"]
    assert (project / "replaced.txt").read_text() == "new"
    assert (project / "result" / "items.csv").read_text() == "new"


def test_a_result_is_kept_beside_a_file_that_stays_open(wine, project):
    (project / "words.txt").write_text("cat\nhorse\n")
    (project / "measured.csv").write_text("old")
    with wine.python(project, "-c", IN_EXCEL) as program:
        assert "measured-2.csv" in program.finish()
    assert (project / "measured.csv").read_text() == "old"
    assert "horse,5" in (project / "measured-2.csv").read_text()


def test_piped_output_keeps_letters_that_the_code_page_lacks(wine, project):
    with wine.python(project, "-c", "import sys; print(sys.stdout.encoding)") as program:
        assert program.finish() == "cp1252\n"
    (project / "слова.txt").write_text("кошка\nёжик\n猫\n", "utf-8")
    with wine.optseg(
        project, "annotate", "слова.txt", "--language", "ru", "--add", "frequency"
    ) as program:
        output = program.finish()
    assert "кошка" in output and "ёжик" in output and "猫" in output


def test_names_and_texts_arrive_as_they_were_typed(wine, project):
    (project / "words[1].csv").write_text("item\napple\npear\nplum\nfig\n")
    (project / "words1.csv").write_text("item\ncar\nbus\nvan\ntram\n")
    text = "likert.high=$$$ 100%% %USERNAME%"
    # A terminal hands over "my study\" with the quotation mark in place of the backslash.
    command = ["study", "new", 'my study"', "--items", "words[1].csv", "--task", "likert"]
    for arguments in (command, ["study", "set", "my study", "--text", text]):
        with wine.optseg(project, *arguments) as program:
            program.finish()
    assert "apple" in (project / "my study/items.csv").read_text("utf-8")
    assert '"$$$ 100%% %USERNAME%"' in (project / "my study/study.toml").read_text("utf-8")
