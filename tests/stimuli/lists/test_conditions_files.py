"""The conditions files, loaded by the real PsychoPy, and checked against a real browser."""

import json
import re
import subprocess

import pandas as pd
import pytest
from messages import mentions
from needs import find_chromium

from optseg import make_lists
from optseg.stimuli.lists.export.conditions_files import psychopy_notes, safe_headers

TRAPS = [
    "null", "None", "NA", "nan", "infinity", "TRUE", "007", "1e3", "1,5", "1_000", "-ing", "=1+1",
    "#N/A", "[1, 2]", "(maybe)", "[open('ran', 'w')]", "a\\nb", "it's \"so\"", "café", "猫",
]  # fmt: skip


@pytest.fixture(scope="module")
def load():
    from psychopy.data import utils

    return lambda path: utils.importConditions(str(path))


@pytest.mark.lab
def test_every_text_arrives_unchanged_and_nothing_runs(load, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    table = pd.DataFrame({"my item": TRAPS, "2nd rating (z)": range(20), "note": TRAPS[::-1]})
    lists = make_lists(table, match=["2nd rating (z)"], seed=1)
    lists.save("out")
    for number, part in lists.items.groupby("list"):
        rows = load(f"out/conditions/list_{number}.xlsx")
        assert [row["my_item"] for row in rows] == list(part["my item"])
        assert [str(row["note"]) for row in rows] == list(part["note"])
        assert [row["item_2nd_rating_z"] for row in rows] == list(part["2nd rating (z)"])
    assert not (tmp_path / "ran").exists()
    assert all(f'"{text}"' in lists.notes[0] for text in ("nan", "007", "[1, 2]", "(maybe)"))


@pytest.mark.lab
def test_rotation_is_a_latin_square(load, simulated, tmp_path):
    lists = make_lists(simulated, n_lists=6, match="rating", rotate="a,b,c", effort=0.01)
    lists.save(tmp_path)
    groups = [pd.DataFrame(load(tmp_path / f"conditions/group_{n}.xlsx")) for n in (1, 2, 3)]
    for group in groups:
        assert list(group["treatment"]) == ["a"] * 40 + ["b"] * 40 + ["c"] * 40
        assert (group.groupby("list_number")["treatment"].nunique() == 1).all()
    seen = pd.crosstab(*(pd.concat(groups, ignore_index=True)[c] for c in ("item", "treatment")))
    assert seen.shape == (120, 3) and (seen == 1).all().all()


@pytest.mark.lab
def test_no_header_replaces_a_name_that_builder_uses(load):
    from psychopy.experiment.exports import NameSpace

    taken = sorted({*NameSpace.numpy, *NameSpace.builder, *NameSpace.psychopy, "list", "type"})
    headers = safe_headers(taken)
    assert not set(headers) & set(taken) and len(set(headers)) == len(taken)


def test_headers_stay_distinct():
    assert safe_headers(["a b", "a_b", "猫", "é", "word"]) == ["a_b_", "a_b", "column", "e", "word"]


def test_headers_that_break_an_online_study_are_renamed_and_named():
    broken = """location top history closed window document onload onclick Number Date performance
        finished handler case default snapshot util""".split()
    assert safe_headers(broken) == [f"item_{header}" for header in broken]
    (note,) = psychopy_notes(pd.DataFrame({header: ["a"] for header in broken}))
    assert all(mentions(note, f'"{header}"', f'"item_{header}"') for header in broken)


def test_headers_that_work_online_keep_their_names():
    fine = """length status parent origin frames screen focus close stop onset Location Top Image
        Text online response word frequency condition""".split()
    assert safe_headers([*fine, "name"]) == [*fine, "name"]
    assert psychopy_notes(pd.DataFrame({header: ["a"] for header in fine})) == []
    name, status, group = psychopy_notes(pd.DataFrame({"name": ["Ann"], "status": [1], "Set": [1]}))
    assert '"Set" replaces' in group and safe_headers(["Set"]) == ["Set"]
    assert '"name" replaces the name of the loop' in name and '"status" into text' in status


@pytest.mark.parametrize(
    ("text", "outcome"),
    [
        ("the [big] dog", "a list"), ("[laughs] Yes.", "a list"), ("a[]", "a list"),
        ("p [1].png", "a list"), (".5s", "a number"), ("1e3x", "a number"), ("[a]", "expression"),
        ("a ] b [ c", None), ("a [b\nc] d", None), ("the (big) dog", None), ("3rd", None),
        ("0.5s", None), ("12", None),
    ],
)  # fmt: skip
@pytest.mark.lab
def test_texts_that_change_online_are_named(load, tmp_path, text, outcome):
    lists = make_lists(
        pd.DataFrame({"item": list("abcd"), "cue": text}), match="letters", effort=0.01, seed=1
    )
    notes = [note for note in lists.notes if "PsychoJS" in note]
    assert [f'"{text}"' in note and outcome in note for note in notes] == [True] * bool(outcome)
    assert str(load(lists.save(tmp_path) / "conditions/list_1.xlsx")[0]["cue"]) == text


@pytest.fixture
def in_browser(tmp_path):
    """Runs a function's body in Chromium, and returns its result."""

    def in_browser(body):
        script = (
            f"const say = JSON.stringify; document.body.textContent = say((() => {{{body}}})())"
        )
        (page := tmp_path / "page.html").write_text(f"<body><script>{script}</script>")
        command = [
            find_chromium(), "--headless", "--no-sandbox", "--disable-gpu", "--no-proxy-server",
            "--host-resolver-rules=MAP * ~NOTFOUND", f"--user-data-dir={tmp_path / 'profile'}",
            "--dump-dom", page.as_uri(),
        ]  # fmt: skip
        shown = subprocess.run(command, capture_output=True, text=True, timeout=120).stdout
        return json.loads(re.search("<body>(.*)</body>", shown, re.DOTALL)[1])

    return in_browser


@pytest.mark.browser
def test_every_header_can_be_a_variable_in_a_real_browser(in_browser):
    names = in_browser(
        """const names = [];
        for (let o = window; o; o = Object.getPrototypeOf(o))
            names.push(...Object.getOwnPropertyNames(o));
        return [...new Set(names)];"""
    )
    assert {"location", "top", "length"} < set(names)
    # PsychoJS sets each as here, in strict mode. "top" shows that a failure is seen.
    failed = in_browser(
        f"""'use strict';
        const page = window, run = Function;
        return {json.dumps([*safe_headers(names), "top"])}.filter(header => {{
            const before = page[header];
            try {{
                page[header] = 'text';
                const arrived = run('return ' + header)() === 'text';
                page[header] = before;
                return !arrived;
            }} catch {{ return true; }}
        }});"""
    )
    assert failed == ["top"]
