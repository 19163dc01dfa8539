"""The Builder export: its files, and PsychoPy's own script of it in a real window."""

import json
import os
import runpy
import subprocess
import sys
import time
from contextlib import contextmanager
from functools import cache
from itertools import groupby
from pathlib import Path

import pandas as pd
import pytest
import tomlkit
from messages import facts

from optseg import OptsegError, analyse, export_study, new_study, set_study
from optseg.experiment.design import load_design
from optseg.experiment.study import load_study

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")  # a new study's remarks
HERE = Path(__file__).parent
WINDOW = runpy.run_path(str(HERE.parent / "runners" / "test_window.py"))
AWKWARD = ["$win", '"so', 'a, "b"', "[1/0]", "null", "NA", "007", "0", "(x)", "a\\nb", "=1", "it's"]
CODE = "$1/0 'a' \"b\" \\n &#10; {c} %s"
QUICK = {"seed": 1, "interval_ms": 50, "related_apart": 0}


def exported(study, texts=(), **settings):
    toml = tomlkit.parse((study / "study.toml").read_text("utf-8"))
    toml["window"]["blank_ms"] = 0
    toml["texts"].update(texts)
    toml.update({"participants": 4, "questions": []} | settings)
    (study / "study.toml").write_text(tomlkit.dumps(toml), "utf-8")
    return export_study(study, to="builder", out=study.with_name("builder"))


def planned(study, participant):
    return load_design(load_study(study))[0].rows_of(participant)


def primed(tmp_path, **options):
    rows = [
        {"target": f"{kind[0]}tem{n}", "prime_type": own, "prime": f"{own[0]}{kind[0]}{n}"}
        | {"lexicality": kind}
        for kind in ("word", "nonword")
        for n in range(4)
        for own in ("related", "unrelated")
    ]
    spare = pd.DataFrame({"target": ["ab", "cd"], "prime": "xy", "lexicality": ["word", "nonword"]})
    given = {"items": pd.DataFrame(rows), "practice": spare} | QUICK | options
    return new_study(tmp_path / "s", task="lexical-decision", **given)


def awkward(tmp_path):
    items = pd.DataFrame({"word": AWKWARD, "category": ["$a", "[b]", "c"] * 4})
    items["word class"] = ["noun", "verb"] * 6
    options = QUICK | {"fixation_ms": 50, "target_ms": 100, "keys": ["1", "2", "left"]}
    options["conditions"] = ["word class"]
    return new_study(tmp_path / "s", task="categorisation", items=items, **options)


@contextmanager
def running(folder, participant, rate=100, has_doubts=False):
    with WINDOW["opened"]((1024, 768), folder.parent) as lab:
        arguments = [HERE / "watched.py", folder / "experiment.psyexp", participant, rate]
        command = [sys.executable, "-u", *map(str, arguments)]
        lab.app = subprocess.Popen(command, env=lab.env, stdout=subprocess.PIPE, bufsize=0)
        if has_doubts or not has_psychtoolbox():
            press(lab, "setup", "space")
        yield lab
        assert lab.screen() is None and lab.app.wait(30) == 0


@cache
def has_psychtoolbox():
    """It is installed with PsychoPy, but on Linux it loads only if libjack is there too."""
    command = [sys.executable, "-c", "import psychtoolbox"]
    return subprocess.run(command, capture_output=True).returncode == 0


def tap(lab, *keys):
    """As long as a finger's press, since Builder loses one that lies within a frame."""
    for key in keys:
        lab.do("keydown", key, "sleep", 0.1, "keyup", key)


def press(lab, routine, *keys):
    for key in keys:
        assert lab.screen() == routine
        tap(lab, key)


def answer(lab, key):
    assert lab.screen() == "trial_screen"
    if key:
        time.sleep(0.25)
        tap(lab, key.replace("left", "Left"))


def shown(folder, routine):
    """What each run of equal frames showed, and how many frames it had."""
    frames = map(json.loads, (folder / "frames.jsonl").read_text().splitlines())
    return [(own, len(list(run))) for (name, own), run in groupby(frames) if name == routine]


def last_frame(folder):
    return json.loads((folder / "frames.jsonl").read_text().split("\n")[-2])[1]


def stored(folder):
    (file,) = (folder / "data").iterdir()
    rows = pd.read_csv(file, dtype=str, keep_default_na=False)
    return rows[rows["trial_type"] != ""]


def test_a_rating_study_is_refused(tmp_path):
    study = new_study(tmp_path / "s", items=["blick", "florp"], task="likert")
    with pytest.raises(OptsegError, match=facts("rating study", "timed")):
        export_study(study, to="builder", out=tmp_path / "builder")
    assert not (tmp_path / "builder").exists()


def test_every_participant_has_the_design_and_psychopy_is_not_needed(tmp_path):
    study, out = set_study(primed(tmp_path), participants=4), tmp_path / "builder"
    program = "import sys; sys.modules['psychopy'] = None; from optseg.cli import main; main()"
    command = [sys.executable, "-c", program, "study", "export", study, "--to", "builder"]
    subprocess.run([*command, "--out", out], check=True)
    for number in range(1, 5):
        design = planned(study, number).drop(columns="participant")
        file = out / f"conditions/participant_{number}.xlsx"
        rows = pd.read_excel(file, dtype=str, engine="openpyxl").fillna("")
        assert rows[list(design)].to_numpy().tolist() == design.to_numpy().tolist()
        assert set(rows["answer_j"]) == {"word" if number <= 2 else "nonword"}
    with pytest.raises(OptsegError, match="not empty"):
        export_study(study, to="builder", out=out)


@pytest.mark.lab
def test_psychopy_compiles_a_visible_prime_and_knows_every_name(tmp_path):
    out = exported(primed(tmp_path, prime_ms=200), {"start": "שלום"})
    command = [sys.executable, HERE / "watched.py", out / "experiment.psyexp"]
    env = os.environ | {"HOME": str(tmp_path)}
    done = subprocess.run(command, env=env, capture_output=True, text=True)
    said = done.stdout + done.stderr
    assert done.returncode == 0, said
    assert not [word for word in ("not known", "duplicate", "Alert") if word in said]
    script = (out / "experiment.py").read_text("utf-8")
    assert "{'interval': 50, 'fixation': 500, 'prime': 200, 'gap': 50}" in script
    assert "launchHubServer" not in script


@pytest.mark.display
def test_masked_priming_from_consent_to_analysis(tmp_path):
    study = primed(tmp_path, mask_ms=200, timeout_ms=2000)
    questions = [{"name": "age", "text": CODE}, {"name": "hand", "text": "?", "options": [CODE]}]
    texts = {"consent_items": ["I am well."], "debriefing": "Primes.", "wrong": CODE}
    adult = [{"text": "Adult?", "options": ["No", "Yes"], "accepted": ["Yes"]}]
    settings = {"questions": questions, "eligibility": adult, "practice_trials": 2}
    out = exported(study, texts, break_every=4, **settings)
    trials = planned(study, 3)
    with running(out, "03") as lab:
        press(lab, "consent", "1", "1")
        press(lab, "eligibility", "2")
        assert lab.screen() == "question_1"
        tap(lab, "2", "5", "Return")
        press(lab, "question_2", "1")
        press(lab, "instructions", "space", "f", "j", "space")
        for is_right in (False, True):
            press(lab, "again", *["space"] * is_right)
            for key in trials["expected_key"][:2]:
                answer(lab, key if is_right else "fj"[key == "f"])
                assert lab.screen() == "feedback"
        for _, block in trials[2:].groupby("block"):
            press(lab, "break_screen", "space")
            for trial in block.itertuples():
                answer(lab, trial.expected_key * (trial.trial != "5"))
                assert trial.trial != "5" or lab.screen() == "feedback"
        press(lab, "debriefing", "space", "space")

    runs = shown(out, "trial_screen")
    stages = [(own["prime_text"], count) for own, count in runs if "prime_text" in own]
    assert stages[4:] == [(prime, 5) for prime in trials["prime"][2:]]
    assert {count for own, count in runs if "mask_text" in own} == {20}
    targets = [own["target_text"] for own, _ in runs if "target_text" in own]
    assert targets[4:] == trials["item"][2:].str.upper().tolist()
    told = [own["feedback_text"] for own, _ in shown(out, "feedback") if own]
    assert told == [CODE, CODE, "Right", "Right", "Too slow"]
    assert shown(out, "question_1")[-1][0]["question_1_text"] == CODE

    rows = stored(out)
    assert rows["correct"].tolist() == list("0011" + "11011111")
    assert rows[["participant", "age", "hand", "practice_rounds"]].iloc[-1].tolist() == (
        ["3", "25", CODE, "2"]
    )
    assert not [name for name in rows if "eligibility_keys" in name]
    right = rows[rows["correct"] == "1"]
    assert right["response"].equals(right["expected"])
    assert right["rt"].astype(float).between(0.2, 2).all()
    words = trials.query("trial_type == 'main' and lexicality == 'word' and trial != '5'")
    for items in ({}, {"items": study / "items.csv"}):
        result = analyse(out / "data", **items)
        assert result.trials[["item", "prime_type"]].to_numpy().tolist() == (
            words[["item", "prime_type"]].to_numpy().tolist()
        )
        assert result.trials["rt"].between(200, 2000).all()
        assert (result.exclusions["reason"] == "practice").sum() == 4


@pytest.mark.display
def test_texts_stay_text_on_the_screen_and_in_the_data(tmp_path):
    study = awkward(tmp_path)
    out, trials = exported(study, {"consent": "[1/0]\n---\n$win"}), planned(study, 1)
    with running(out, 1, rate=75, has_doubts=True) as lab:
        press(lab, "consent", "space", "1")
        press(lab, "instructions", "space", "1", "2", "Left")
        for key in trials["expected_key"]:
            assert lab.screen() == "trial_screen"
            while lab.app.poll() is None and "target_text" in last_frame(out):
                time.sleep(0.02)  # a key would cut the target short
            tap(lab, key.replace("left", "Left"))
        press(lab, "debriefing", "space")
    assert "fixation lasts 53.3 ms instead of 50" in shown(out, "setup")[0][0]["setup_text"]
    assert [own["consent_text"] for own, _ in shown(out, "consent") if own] == ["[1/0]", "$win"]
    runs = [
        (own["target_text"], n) for own, n in shown(out, "trial_screen") if "target_text" in own
    ]
    assert runs == [(item, 8) for item in trials["item"]]
    assert stored(out)["item"].tolist() == trials["item"].tolist()
    assert stored(out)["response"].tolist() == trials["expected"].tolist()
    for items in ({}, {"items": study / "items.csv"}):
        result = analyse(out / "data", **items)
        assert sorted(result.trials["item"]) == sorted(AWKWARD)
        assert set(result.trials["word_class"]) == {"noun", "verb"}


@pytest.mark.display
def test_recognition_of_pictures_leaves_the_study_phase_out(tmp_path, photos):
    (spare := tmp_path / "spare").mkdir()
    for at, file in enumerate(sorted(photos.rglob("*.png"))[6:]):
        file.rename((spare if at < 8 else tmp_path) / file.name)
    options = QUICK | {"study_ms": 100, "delay_ms": 200, "fixation_ms": 0, "practice": spare}
    study = new_study(tmp_path / "s", task="recognition", items=photos, **options)
    out, trials = exported(study, practice_trials=2), planned(study, 1)
    asked = iter(trials["expected_key"][trials["trial_type"] != "study"])
    with running(out, 1) as lab:
        press(lab, "consent", "1")
        press(lab, "instructions", "space", "f", "j", "space")
        while (name := lab.screen()) != "debriefing":
            assert name is not None
            if name == "trial_screen":
                time.sleep(0.25)
                tap(lab, next(asked))
            elif name in ("break_screen", "confidence_screen"):
                tap(lab, "space" if name == "break_screen" else "2")
        tap(lab, "space")
    assert any("wait" in own.get("break_screen_text", "") for own, _ in shown(out, "break_screen"))
    runs = [(own["study_target_picture"], n) for own, n in shown(out, "study_screen") if own]
    assert len({file for file, _ in runs}) == (trials["trial_type"] == "study").sum()
    assert {count for _, count in runs} == {10}
    rows = stored(out)
    assert rows["item"].tolist() == trials["item"].tolist()
    assert rows["confidence"].tolist() == ["2" * (own != "study") for own in trials["trial_type"]]
    for items in ({}, {"items": study / "items.csv"}):
        result = analyse(out / "data", **items)
        assert sorted(result.trials["status"]) == ["new"] * 3 + ["old"] * 3
        assert {"practice", "the study phase"} <= set(result.exclusions["reason"])


@pytest.mark.display
@pytest.mark.parametrize("participant", ["1", "5"])
def test_nothing_is_stored_after_a_refusal_or_an_unknown_number(tmp_path, participant):
    out = exported(primed(tmp_path), {"consent_items": ["I am well.", "Never shown."]})
    with running(out, participant, has_doubts=participant == "5") as lab:
        if participant == "1":
            press(lab, "consent", "1", "2")
            press(lab, "goodbye", "space")
    said = "Nothing has been stored" if participant == "1" else "a number from 1 to 4"
    assert said in (out / "frames.jsonl").read_text()
    assert not list(out.glob("data/*"))


@pytest.mark.display
def test_escape_saves_the_trials_and_a_pilot_stays_out_of_the_analysis(tmp_path):
    study = primed(tmp_path, mask_ms=50)
    out, trials = exported(study, practice_trials=0), planned(study, 1)
    for participant in ("pilot", 1):
        with running(out, participant) as lab:
            press(lab, "consent", "1")
            press(lab, "instructions", "space", "f", "j")
            for key in trials["expected_key"][:-1]:
                answer(lab, key)
            answer(lab, "Escape")
    result = analyse(out / "data")
    assert set(result.trials["participant"]) == {"1"}
    done = trials[:-1].query("trial_type == 'main' and lexicality == 'word'")
    assert result.trials["item"].tolist() == done["item"].tolist()
    reasons = result.exclusions["reason"].value_counts()
    assert reasons["pilot data"] >= len(trials) - 1 and reasons["a filler"] == 2
