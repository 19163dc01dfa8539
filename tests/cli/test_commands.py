import os
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest


@pytest.mark.slow
def test_the_main_command_and_its_recipe(run):
    command = (
        "lists --lists 2 --size 100 --match frequency,phonemes,arousal --seed 1 --out my-lists"
    )
    code, printed = run(command)
    assert code == 0 and "lg10wf from 1.5 to 5.5" in printed and "KS gap" in printed
    assert {p.as_posix() for p in Path("my-lists").rglob("*.*")} == {
        f"my-lists/{name}"
        for name in ["items.csv", "balance.csv", "report.html", "recipe.toml", "optseg.json"]
        + ["codebook.csv", "table.docx", "table.xlsx"]
        + ["conditions/list_1.xlsx", "conditions/list_2.xlsx"]
    }
    code, printed = run(command)
    assert code == 1 and "--overwrite" in printed
    assert "same lists" in run("lists --recipe my-lists/recipe.toml --out again")[1]
    word = pd.read_csv("my-lists/items.csv")["word"][0]
    assert (
        f"in place of {word} (list" in run(f"lists --from my-lists --replace {word} --out new")[1]
    )
    assert run("check new --match frequency --match letters --out checked")[0] == 0
    assert list(pd.read_csv("checked/balance.csv")["feature"]) == ["frequency", "letters"]


def test_annotate_names_the_words_that_it_lacks(run):
    Path("words.txt").write_text("cat\nxqzt\n")
    code, printed = run("annotate words.txt --add phonemes,letters --out more.csv")
    assert code == 0 and "no phonemes: xqzt" in printed
    assert Path("more.csv").read_text() == "word,phonemes,letters\ncat,3,3\nxqzt,,4\n"
    assert run("annotate words.txt --add letters --out more.csv")[0] == 1


def test_features_are_listed_with_their_coverage(run, empty_cache):
    lines = {line.split()[0]: line for line in run("features")[1].splitlines() if line}
    assert "13,915 words" in lines["arousal"] and "downloads" in lines["aoa"]


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("lists nothing.csv --match x", "There is no file nothing.csv"),
        ("lists --recipe r.toml --size 5", "Leave out --size"),
        ("lists --replace cat", "--from is needed"),
        ("lists --size 5 --match letters --method best", 'no method "best"'),
        ("lists --size many --match letters", "whole number"),
    ],
)
def test_a_refusal_leaves_no_folder(run, command, message):
    code, printed = run(command + " --out out")
    assert code != 0 and message in printed and list(Path().iterdir()) == []


@pytest.mark.slow
def test_help_loads_nothing_heavy():
    program = (
        "import sys, optseg.cli\n"
        "try: optseg.cli.main(['lists', '--help'])\n"
        "except SystemExit: print({'numba', 'numpy', 'pandas', 'umap'} & set(sys.modules))"
    )
    printed = subprocess.check_output([sys.executable, "-c", program], text=True)
    assert "--contrast" in printed and printed.endswith("set()\n")


@pytest.mark.slow
def test_python_dash_m_in_a_cp1252_console(tmp_path):
    (tmp_path / "pool é.csv").write_text("item,猫\na,1\nb,2\nc,3\nd,4\n", "utf-8")
    command = [
        sys.executable,
        "-m",
        "optseg",
        "lists",
        "pool é.csv",
        "--match",
        "猫",
        "--out",
        "o é",
    ]
    env = os.environ | {"PYTHONIOENCODING": "cp1252"}
    assert b"Saved in" in subprocess.check_output(command, cwd=tmp_path, env=env)
