import json
import shutil

import numpy as np
import pandas as pd
import pytest
from messages import facts, mentions
from scipy.stats import norm, skew

import optseg
from optseg import OptsegError, analyse, set_study, simulate_study, study_status
from optseg.experiment.design import load_design
from optseg.experiment.session import session_timeline
from optseg.experiment.storage.responses import read_raters
from optseg.experiment.study import load_study
from optseg.experiment.timed.timing import measured


def rows_of(folder):
    return read_raters(folder / "data")[0].rows


def trials_in(person):
    return [screen for screen in person.screens if "expected" in screen]


def wrong(screen):
    return next(own for own in screen["response"]["keys"].values() if own != screen["expected"])


@pytest.mark.slow
def test_masked_priming_from_consent_to_its_rows(timed_study, sit, presser):
    folder = timed_study(prime_ms=50)
    person = presser(lambda s, n: {20: None, 21: wrong(s)}.get(n, s["expected"]))
    assert "is complete" in sit(folder, 5, person)
    rows, screen = rows_of(folder), trials_in(person)[30]
    shown = [(own["name"], own["ms"], own["elements"][0]["text"]) for own in screen["stages"]]
    assert shown == [("mask", 500, "######"), ("prime", 50, rows["prime"][30])]
    assert [own["text"] for own in screen["elements"]] == [rows["item"][30].upper()]
    assert screen["font"] == "Courier New" and screen["response"]["keys"] == {
        "f": "word",
        "j": "nonword",
    }
    assert rows.loc[20, ["correct", "key", "rt"]].tolist() == ["0", "", ""]
    assert list(np.flatnonzero(rows["correct"] == "0")) == [20, 21] and rows["rt"][21] == "0.5220"
    assert set(rows["prime_ms"]) == {"50.0"} and set(rows["practice_rounds"][12:]) == {"1"}
    assert [person.texts.count(own) for own in ("Right", "Wrong", "Too slow")] == [12, 0, 1]
    assert "only means" in analyse(folder).warnings[0]
    with pytest.raises(OptsegError, match="timed responses"):
        optseg.score(folder)


@pytest.mark.slow
def test_visible_and_absent_primes(timed_study, primes):
    def stages(folder):
        study = load_study(folder)
        timeline = json.loads(json.dumps(session_timeline(study, load_design(study)[0].trials(1))))
        return [
            (own["name"], own["ms"]) for own in timeline[-2]["stages"]
        ], study.settings.window.font

    assert stages(timed_study(prime_ms=200)) == (
        [("fixation", 500), ("prime", 200), ("gap", 50)],
        "Arial",
    )
    plain = primes().drop_duplicates("target")[["target", "lexicality"]]
    assert stages(timed_study(items=plain, folder="plain")) == ([("fixation", 500)], "Arial")
    with pytest.raises(OptsegError, match=facts("`prime_ms`", '"prime"')):
        timed_study(items=plain, prime_ms=50, folder="other")


@pytest.mark.slow
def test_primes_without_groups_are_rotated(timed_study, primes):
    items = load_study(timed_study(items=primes().drop(columns="group"))).items
    assert set(items.groupby(["group", "lexicality", "condition", "prime_type"]).size()) == {4}


@pytest.mark.slow
@pytest.mark.parametrize(("bad", "rounds"), [(12, 2), (1000, 3)])
def test_practice_goes_on_until_its_criterion(timed_study, sit, presser, bad, rounds):
    person = presser(lambda screen, n: wrong(screen) if n < bad else screen["expected"])
    sit(folder := timed_study(), 1, person)
    rows = rows_of(folder)
    assert person.asked == len(rows) + 12 * (rounds - 1) and set(rows["correct"][:12]) == {"0"}
    assert set(rows["practice_rounds"][12:]) == {str(rounds)}


@pytest.mark.slow
@pytest.mark.parametrize("task", ["lexical-decision", "recognition"])
@pytest.mark.parametrize("stop", [5, 30])
def test_a_run_resumes_and_is_collected(timed_study, sit, presser, tmp_path, task, stop):
    lab = optseg.repeat(folder := timed_study(task), folder=tmp_path / "lab")
    assert "Stopped after" in sit(lab, 2, presser(stops_at=stop))
    assert "is complete" in sit(lab, 2, presser())
    assert list(optseg.collect_study(folder, [lab])["outcome"]) == ["new"]
    planned = load_design(load_study(folder))[0].rows_of(2)
    assert rows_of(folder)["item"].tolist() == planned["item"].tolist()
    assert optseg.study_status(folder).coverage["most"].max() == 1
    with pytest.raises(OptsegError, match="answered already.*nothing was changed"):
        set_study(folder, interval_ms=900)


def test_a_duration_that_the_screen_cannot_show_is_said_first(timed_study, sit, presser):
    person = presser()
    person.frame_rate = 75.0
    sit(timed_study(), 1, person, pilot=True)
    assert mentions(person.texts[0], 75, "prime_ms", 50, "53.3 ms")
    assert measured(person, {"prime_ms": 50}, "Arial", 5).loc[0, ["frames", "wrong"]].tolist() == [
        4,
        0,
    ]


@pytest.mark.slow
def test_categorising_pictures_with_three_keys(timed_study, photos, sit, presser):
    files = sorted(str(path.relative_to(photos)) for path in photos.rglob("*.png"))
    table = pd.DataFrame({"picture": files, "kind": ["cat", "Dog", "ant"] * 8})
    for name, part in {"items": table[:18], "spare": table[18:]}.items():
        part.to_csv(photos / f"{name}.csv", index=False)
    options = {"answer": "kind", "keys": "left,space,right", "practice": photos / "spare.csv"}
    folder = timed_study("categorisation", photos / "items.csv", **options)
    sit(folder, 1, person := presser())
    assert {screen["elements"][0]["kind"] for screen in trials_in(person)} == {"picture"}
    pairs = rows_of(folder)[["expected", "key"]].drop_duplicates().sort_values("key")
    assert pairs.to_numpy().tolist() == [["ant", "left"], ["Dog", "right"], ["cat", "space"]]
    with pytest.raises(OptsegError, match=facts("`keys`", "different")):
        timed_study("categorisation", photos / "items.csv", folder="b", **options | {"keys": "f,j"})


@pytest.mark.slow
def test_recognition(timed_study, sit, presser):
    folder = timed_study("recognition", delay_ms=5000)
    sit(folder, 1, person := presser(lambda screen, n: "old" if n % 4 == 0 else screen["expected"]))
    rows = rows_of(folder)
    studied, test = (
        rows.query("trial_type == 'study' and block == '1'"),
        rows.query("trial_type == 'main'"),
    )
    assert set(test["item"][test["status"] == "old"]) == set(studied["item"][2:-2])
    assert set(test.groupby(["status", "condition"]).size()) == {16} and set(
        test["confidence"]
    ) == {"1"}
    assert [screen["response"].get("timeout_ms") for screen in person.screens].count(5000) == 1
    design = load_design(load_study(folder))[0]
    other = design.rows_of(2).query("trial_type == 'main' and status == 'old'")
    assert set(other["item"]) == set(test["item"][test["status"] == "new"])

    found = analyse(folder).d_prime.set_index("condition").loc["low"]
    said = (test["response"] == "old")[test["condition"] == "low"].groupby(test["status"]).sum()
    z = norm.ppf((said + 0.5) / 17)
    assert found["d_prime"] == pytest.approx(z[1] - z[0], abs=1e-3)
    group = analyse(simulate_study(folder, 12, seed=1))
    assert (
        "condition:status" in set(group.effects["term"])
        and 1 < group.d_prime["d_prime"].mean() < 2.2
    )
    low, page = group.d_prime.query("condition == 'low'").mean(numeric_only=True), group.report()
    assert f"For condition low, the mean hit rate was {low['hit_rate']:.2f}," in page
    assert f"and d′ {low['d_prime']:.2f} (95% CI" in page
    assert "for 2,000 ms each" in page and "The test followed after a delay of 5 s" in page


@pytest.mark.slow
def test_simulated_people_give_back_their_effects(timed_study, primes):
    folder = timed_study(items=primes(64))
    simulated = simulate_study(
        folder, 80, effect=["prime_type=identity:-40", "condition=low:60"], seed=1
    )
    found = analyse(simulated)
    pairs = found.contrasts.query("outcome == 'rt' and within == ''").set_index("contrast")[
        "difference"
    ]
    assert pairs["unrelated - identity"] == pytest.approx(40, abs=12)
    assert (
        pairs["low - high"] == pytest.approx(60, abs=20)
        and abs(pairs["unrelated - transposed"]) < 12
    )
    sds = found.variances.query("outcome == 'rt' and term in ['(Intercept)', ''] and other == ''")[
        "sd"
    ]
    assert sds.tolist() == pytest.approx([0.15, 0.055, 0.23], rel=0.35)  # as in masked priming
    assert skew(found.trials["rt"]) > 1 and 0.9 < found.trials["correct"].mean() < 0.96
    page = found.report()
    assert f"unrelated minus identity, {round(pairs['unrelated - identity'])} ms, t(" in page
    assert "hash marks for 500 ms, then the prime in lower case for 50 ms, then the target" in page
    assert "had 128 experimental trials" in page and "over 4 lists" in page
    last = found.outcomes[0].selection.chosen
    last.structure.slopes["participant"] = [("condition_code",), ("prime_type_code2",)]
    del found.paper  # which was worked out for the first report
    assert "slopes for condition and prime type (1 of 3 contrasts)" in found.report()
    with pytest.raises(OptsegError, match='Did you mean "identity"'):
        simulate_study(folder, 2, effect="prime_type=identical:-40", overwrite=True)


def test_power_from_a_study(timed_study, run):
    folder = timed_study()
    code, printed = run(
        f'power "{folder}" --effect prime_type=transposed:-30 --target 0.8 --runs 300 --out p'
    )
    assert code == 0 and 'compared with "substituted", on 32 words. Each person has 16' in printed
    people = pd.read_csv("p/sample_size.csv")["participants"][0]
    assert people % 8 == 0 and 40 <= people <= 80
    assert "Give --effect" in run(f'power "{folder}" --out q')[1]
    assert "--effect condition=low:-15" in run(f'power "{folder}" --d 0.5 --out q')[1]


@pytest.mark.slow
def test_someone_who_stopped_in_the_practice_leaves_nothing_to_analyse(timed_study, sit, presser):
    sit(folder := timed_study(), 1, presser(stops_at=4))
    with pytest.raises(OptsegError, match="beyond the practice"):
        analyse(folder)


@pytest.mark.slow
def test_a_typed_question_does_not_offer_the_space_bar(timed_study, sit, presser):
    sit(timed_study(), 1, person := presser(stops_at=0))
    labels = {(s["name"], e.get("text")) for s in person.screens for e in s["elements"]}
    assert {("question", "Next (Enter)"), ("choice", "Next (space)")} <= labels
    assert ("question", "Next (space)") not in labels


@pytest.mark.slow
def test_spare_items_are_drawn_in_the_items_language(tmp_path):
    words = optseg.make_lists(
        size=8, match="letters", where="letters=5..7", seed=1, method="random"
    )
    items = optseg.make_nonwords(words, seed=1)
    with pytest.warns(UserWarning, match="optseg chose 16 spare items"):
        study = load_study(
            optseg.new_study(tmp_path / "s", task="lexical-decision", items=items, seed=1)
        )
    known = optseg.annotate(list(study.spare["item"]), "frequency")["frequency"].notna()
    assert known.tolist() == (study.spare["expected"] == "word").tolist() == [True, False] * 8


@pytest.mark.parametrize(
    ("task", "options", "message"),
    [
        ("likert", {"prime_ms": 50}, facts("setting", "`prime_ms`")),
        ("recognition", {"study_ms": 2}, "in milliseconds. For 2 s, give 2000"),
        ("categorisation", {}, facts("column", "`answer`")),
        ("lexical-decision", {"keys": "f,é"}, facts("`keys`", '"é"')),
        ("lexical-decision", {"answer": "condition"}, facts("both", '"word"', '"nonword"')),
        ("lexical-decision", {"items": ["a", "b"]}, "needs words and nonwords"),
        (
            "lexical-decision",
            {"practice": pd.DataFrame({"w": ["wtem01"], "lexicality": "word"})},
            "holds wtem01",
        ),
    ],
)
def test_errors_name_their_cause(timed_study, task, options, message):
    with pytest.raises(OptsegError, match=message):
        timed_study(task, **options)


def test_a_table_as_people_type_it(timed_study, sit, presser):
    rows = [
        (f"{n:02}", f"{kind[0]}prime{n}", f"Wort{n}", kind, ("left", "right")[n % 2])
        for n in range(24)
        for kind in ("related", "unrelated")
    ]
    table = pd.DataFrame(rows, columns=["Nr", "prime", "Wort", "relatedness", "response"])
    options = {"answer": "response", "conditions": "relatedness", "practice": table[40::2]}
    with pytest.warns(UserWarning, match='shows "Wort0" after the prime "rprime0", and its right'):
        folder = timed_study("categorisation", table[:40], **options)
    sit(folder, 3, person := presser())
    screen, rows = trials_in(person)[-1], rows_of(folder)
    assert screen["stages"][-1]["elements"][0]["text"] == rows["prime"].iloc[-1]
    assert rows["key"].equals(rows["expected"]) and rows["item"].str.startswith("Wort").all()
    assert rows["relatedness"].value_counts()[["related", "unrelated"]].tolist() == [10, 10]
    found = analyse(simulate_study(folder, 6, effect="relatedness=related:-30", seed=1))
    assert set(found.effects["term"]) == {"relatedness"}


@pytest.mark.slow
@pytest.mark.parametrize("change", [{"prime_ms": 200}, {"mask_ms": 0}, {"answer": "condition"}])
def test_another_procedure_needs_a_new_study(timed_study, change):
    folder = set_study(timed_study(), prime_ms=33)
    with pytest.raises(OptsegError, match="another procedure|must hold both"):
        set_study(folder, **change)


def test_lists_that_are_conditions_do_not_decide_what_is_studied(timed_study, sit, presser):
    items = pd.DataFrame({"item": [f"i{n}" for n in range(24)], "list": [1, 2] * 12})
    folder = timed_study("recognition", items.assign(condition=["low", "high"] * 12))
    assert set(load_study(folder).items.groupby(["group", "condition", "status"]).size()) == {6}
    sit(folder, 1, presser(), pilot=True)
    rows = read_raters(folder / "pilot", "pilot")[0].rows
    old = rows["item"][rows["expected"] == "old"]
    assert len(old) > 2 and set(old) == set(rows["item"][rows["trial_type"] == "study"])


@pytest.mark.slow
def test_mistimed_primes_are_left_out(timed_study, sit, presser):
    class Stalling(presser):
        def show(self, screen):
            answer = super().show(screen)
            answer.stage_ms.update(
                {"prime": 66.7} if "expected" in screen and self.asked % 2 else {}
            )
            return answer

    sit(folder := timed_study(), 1, Stalling())
    found, rows = analyse(folder), rows_of(folder)
    late = rows.query("trial_type == 'main' and lexicality == 'word' and prime_ms == '66.7'")
    assert found.exclusions["reason"].str.contains("wrong number of frames").sum() == len(late) > 5


def test_a_stored_study_of_format_1_resumes(root, tmp_path, sit, presser):
    folder = shutil.copytree(root / "tests/experiment/timed/format_1", tmp_path / "study")
    before = rows_of(folder)
    assert len(before) == 9 and "is complete" in sit(folder, 1, presser())
    rows = rows_of(folder)
    assert rows[list(before)][:9].equals(before) and list(rows["focus_lost"][8:10]) == ["", "0"]


@pytest.mark.slow
def test_nobody_is_asked_how_sure_they_are_of_no_answer(timed_study, sit, presser):
    person = presser(lambda screen, n: None if n == 20 else screen["expected"])
    sit(folder := timed_study("recognition", timeout_ms=3000), 1, person)
    assert [screen["name"] for screen in person.screens].count("confidence") == person.asked - 1
    assert (rows_of(folder).query("expected != ''")["confidence"] == "").sum() == 1


@pytest.mark.slow
@pytest.mark.parametrize("failures", [1, 2, 3])
def test_a_stopped_window_counts_the_practice_that_was_failed(timed_study, sit, presser, failures):
    folder = timed_study()
    length = load_study(folder).settings.practice_trials
    sit(folder, 1, presser(lambda *_: None, stops_at=failures * length))
    study_status(folder)  # which writes the journal again
    sit(folder, 1, presser())
    (rater,) = read_raters(folder / "data")
    assert rater.is_complete and rater.last_value("practice_rounds") == str(min(failures + 1, 3))
