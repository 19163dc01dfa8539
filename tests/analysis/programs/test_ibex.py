"""Results of Ibex and PCIbex, made up in the layouts that their servers write."""

import re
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


HASH = "0123456789abcdef" * 2
SHARED = [
    "Results reception time",
    "MD5 hash of participant's IP address",
    "Controller name",
    "Order number of item",
    "Inner element number",
    "Label",
    "Latin Square Group",
]
PENN = ["PennElementType", "PennElementName", "Parameter", "Value", "EventTime"]
DASHED = ["Word number", "Word", "Reading time", "Newline?", "Sentence (or sentence MD5)"]
QUESTION = [
    "Question (NULL if none)",
    "Answer",
    "Whether or not answer was correct (NULL if N/A)",
    "Time taken to answer",
]


def comments(*names):
    numbered = [f"# {number}. {name}." for number, name in enumerate([*SHARED, *names], 1)]
    return ["# Columns below this comment are as follows:", *numbered]


def line(text, person=0):
    return f"{1600000000 + person},{HASH},{text}"


def penn_trial(number, label, events, logged="", person=0):
    """Return a trial that starts at 1000. An event is its type, name, parameter, value and time."""
    every = ["PennController,0,_Trial_,Start,1000", *events, "PennController,0,_Trial_,End,9000"]
    start = f"PennController,{number},0,{label},NULL"
    return [line(f"{start},{event},{logged}NULL", person) for event in every]


def saved(tmp_path, lines):
    (tmp_path / "results.csv").write_text("\n".join(lines) + "\n", "utf-8")
    return tmp_path / "results.csv"


def columns(export, *names):
    return export.table.cells[list(names)].to_numpy().tolist()


def test_acceptability_ratings_are_analysed_and_scored_without_their_ip_hashes(tmp_path):
    path = SAMPLES / "ibex-results.txt"
    analysis, scores = optseg.analyse(path), optseg.score(path)
    trials = analysis.trials
    assert (trials["participant"].nunique(), trials["item"].nunique(), len(trials)) == (10, 16, 160)
    means = trials.groupby("condition", observed=True)["rating"].mean()
    assert means.to_dict() == pytest.approx({"gram": 5.4625, "ungram": 3.025})
    assert len(scores.table) == 32  # each version of an item has a score of its own
    analysis.save(tmp_path / "analysis")
    scores.save(tmp_path / "scores")
    with pytest.raises(OptsegError) as refusal:
        optseg.analyse(path, factors="unknown")
    written = b"".join(file.read_bytes() for file in tmp_path.rglob("*") if file.is_file())
    written += str(refusal.value).encode()
    hashes = set(re.findall(rb"[0-9a-f]{32}", path.read_bytes()))
    assert len(hashes) == 10
    assert not any(address[:8] in written for address in hashes)


def test_ids_stay_the_same_without_comments_or_other_people(tmp_path):
    whole = export_of(SAMPLES / "ibex-results.txt").table.cells
    lines = (SAMPLES / "ibex-results.txt").read_text().splitlines()
    lines = [own for own in lines if not own.startswith(("#", "1600000977"))]
    part = export_of(saved(tmp_path, lines)).table.cells
    assert part.to_numpy().tolist() == whole.iloc[16:].to_numpy().tolist()


def test_self_paced_reading_has_a_row_a_word_with_its_question_and_its_reader(tmp_path):
    lines = [
        *comments("Field name", "Field value"),
        line("Form,0,0,intro,NULL,age,27"),
        line("Form,0,0,intro,NULL,_REACTION_TIME_,9000"),
        *comments(*DASHED),
        line("DashedSentence,1,0,practice,NULL,1,Go.,900,false,Go."),
        line("DashedSentence,7,0,object,3,1,Well%2C,310,false,Well%2C 5%25"),
        line("DashedSentence,7,0,object,3,2,5%25,420,false,Well%2C 5%25"),
        *comments(*QUESTION),
        line("Question,7,1,object,3,Was it?,No,0,1500"),
    ]
    export = export_of(path := saved(tmp_path, lines))
    assert columns(export, "item", "word_position", "word", "rt", "question_correct", "age") == [
        ["practice_1", "1", "Go.", "900", "", "27"],
        ["3", "1", "Well,", "310", "0", "27"],
        ["3", "2", "5%25", "420", "0", "27"],
    ]
    assert list(export.is_practice) == [True, False, False]
    assert export.roles["correct"] == export.roles["rating"] == []
    assert export_of(path, where=["Condition=practice"]).is_practice is None


def test_a_maze_counts_from_one_and_ends_at_its_error(tmp_path):
    names = "[8] Word number -- [9] Word -- [10] Alternative -- [11] Word on (0=left, 1=right) -- "
    names += "[12] Correct -- [13] Reading time to first answer -- [14] Sentence"
    words = ["0,The,x-x-x,0,yes,700", "1,dog,ago,1,no,810", "2,ran,pie,0,no,None"]
    lines = [f"# ...First 7... {names}\n" + line(f"Maze,4,0,a,2,{w},The dog ran") for w in words]
    export = export_of(saved(tmp_path, lines))
    assert columns(export, "word_position", "correct", "rt") == [
        ["1", "1", "700"],
        ["2", "0", "810"],
    ]


def test_an_unanswered_question_is_a_time_out(tmp_path):
    answers = ["1,0,a,1,cat,Yes,1,600", "2,0,b,2,blick,NULL,NULL,2000", "3,0,a,3,dog,No,0,700"]
    lines = [*comments(*QUESTION), *(line(f"Question,{answer}") for answer in answers)]
    export = export_of(saved(tmp_path, lines))
    assert list(export.is_unanswered) == [False, True, False]
    assert export.roles["correct"] == ["correct"]


def penn_ratings():
    lines = []
    for person in range(6):
        lines += comments(*PENN, "Comments")
        lines += penn_trial(0, "intro", ["TextInput,age,Final,31,2000"], person=person)
        lines += penn_trial(1, "help", ["Button,go,Click,Click,2000"], person=person)
        lines += ["# 13. Item.", "# 14. Condition.", "# 15. Comments."]  # as the farm writes them
        for item in range(8):
            is_good = (person + item) % 2
            events = [
                "Text,sentence,Print,NA,1500",
                "Scale,natural,Choice,1,2000",
                f"Scale,natural,Choice,{2 + is_good + item // 2},3000",
                "Button,next,Click,Click,4000",
            ]
            logged = f"i{item},{'good' if is_good else 'bad'},"
            lines += penn_trial(2 + item, "trial", events, logged, person)
    return lines


@pytest.mark.slow
def test_penncontroller_events_become_trials(tmp_path):
    export = export_of(path := saved(tmp_path, penn_ratings()))
    first = columns(export, "item", "condition", "rating", "rt", "rt_from_start", "age")[0]
    assert first == ["i0", "bad", "2", "1500", "2000", "31"]
    assert mentions(export.table.notes[0], "address", "`leave_out`")
    trials = optseg.analyse(path, keep_flagged=True).trials
    means = trials.groupby("condition", observed=True)["rating"].mean()
    assert (means.to_dict(), len(trials)) == ({"bad": 3.5, "good": 4.5}, 48)


def test_events_that_r_saved_with_a_header_give_the_same_trials(tmp_path):
    rows = [own.split(",")[:-1] for own in penn_ratings() if not own.startswith("#")]
    names = [re.sub(r"\W", ".", name) for name in [*SHARED, *PENN, "Item", "Condition"]]
    events = pd.DataFrame([dict(zip(names, row, strict=False)) for row in rows])
    events.to_csv(tmp_path / "headed.csv", na_rep="NA")
    compared = ["item", "condition", "rating", "rt", "age"]
    raw = export_of(saved(tmp_path, penn_ratings()))
    assert columns(export_of(tmp_path / "headed.csv"), *compared) == columns(raw, *compared)

    events[events["Parameter"] == "Choice"].to_csv(tmp_path / "choices.csv", index=False)
    choices = export_of(tmp_path / "choices.csv")
    assert choices.table.cells[choices.roles["participant"][0]].nunique() == 6
    assert HASH not in choices.table.cells.to_csv()


def test_logged_times_and_marks_count_and_never_is_a_time_out(tmp_path):
    lines = comments(*PENN, "word", "RT", "correct", "Comments")
    lines += penn_trial(1, "a", ["Key,answer,PressedKey,F,2100"], "cat,600,true,")
    lines += penn_trial(2, "b", ["Key,answer,Key,NA,Never"], "blick,2000,false,")
    export = export_of(saved(tmp_path, lines))
    roles = [export.roles[role][0] for role in ("item", "rt", "correct")]
    assert roles == ["logged_word", "logged_rt", "logged_correct"]
    assert list(export.is_unanswered) == [False, True]


def test_reading_within_penncontroller(tmp_path):
    keys = [f"Key,r{n},PressedKey, ,{time}" for n, time in enumerate([1300, 1700, 2200], 1)]
    lines = [*comments(*PENN, "Comments"), *penn_trial(1, "keys", keys)]
    lines += [f"# {n}. {name}." for n, name in enumerate([*DASHED[2:], "Comments"], 13)]
    dashed = "PennController,2,0,dashed,NULL,Controller-DashedSentence,spr"
    lines += [line(f"{dashed},1,So,5000,250,false,So, it goes,NULL")]
    assert columns(export_of(saved(tmp_path, lines)), "word", "rt", "sentence") == [
        ["r1", "300", ""],
        ["r2", "400", ""],
        ["r3", "500", ""],
        ["So", "250", "So, it goes"],
    ]


@pytest.mark.slow
def test_two_scales_in_a_trial_are_never_pooled(tmp_path):
    lines = comments(*PENN, "item", "Comments")
    for person in range(6):
        for item in range(8):
            events = [f"Scale,natural,Choice,{1 + item % 7},2000", "Scale,sure,Choice,7,3000"]
            lines += penn_trial(item, "ab"[item % 2], events, f"{item},", person)
    path = saved(tmp_path, lines)
    assert set(optseg.analyse(path, keep_flagged=True).means["attribute"]) == {"natural", "sure"}
    assert len(optseg.analyse(path, where="element=natural", keep_flagged=True).trials) == 48
    assert set(optseg.score(path, keep_flagged=True).table["attribute"]) == {"natural", "sure"}


@pytest.mark.parametrize("text", ["Question,1", "Question,1,0,a,1,1,000?,Yes,1,600"])
def test_a_line_that_does_not_fit_is_refused_without_its_hash(tmp_path, text):
    with pytest.raises(OptsegError, match="results.csv, row 13") as refusal:
        export_of(saved(tmp_path, [*comments(*QUESTION), line(text)]))
    assert HASH not in str(refusal.value)


def test_other_tables_are_not_claimed(tmp_path):
    lines = ["# Results on Monday", "item,md5,type,group,rt", f"cat,{HASH},a,1,500"]
    assert export_of(saved(tmp_path, lines)).program == ""


def test_the_app_offers_the_columns_of_the_trials(tmp_path, monkeypatch):
    from optseg.app import project
    from optseg.app.widgets.tables import read_preview_table

    monkeypatch.setattr(project, "_root", tmp_path, raising=False)
    (tmp_path / "results").write_bytes((SAMPLES / "ibex-results.txt").read_bytes())
    assert "results" in [entry.name for entry in project._scan_entries()]
    assert {"condition", "rating"} <= set(read_preview_table("results", [], None, True).columns)


def test_a_trial_may_start_before_the_last_one_has_ended(tmp_path):
    first, second = (
        penn_trial(number, "main", [f"Scale,natural,Choice,{number},2000"], f"{word},")
        for number, word in enumerate(["oak", "elm"], 1)
    )
    lines = [*comments(*PENN, "target", "Comments"), *first[:2], second[0], first[2], *second[1:]]
    found = columns(export_of(saved(tmp_path, lines)), "rating", "target", "rt")
    assert found == [["1", "oak", "1000"], ["2", "elm", "1000"]]


def test_a_folder_of_results_without_an_ending(tmp_path):
    (tmp_path / "results_2").write_bytes((SAMPLES / "ibex-results.txt").read_bytes())
    assert len(optseg.analyse(tmp_path).trials) == 160


def judgments(answer_of):
    lines = comments(*QUESTION)
    for person in range(4):
        for item in range(8):
            lines.append(
                line(f"Question,{item},0,a,{item},NULL,{answer_of(item)},NULL,900", person)
            )
    return lines


def test_words_among_the_ratings_are_not_taken_for_missed_answers(tmp_path):
    path = saved(tmp_path, judgments(lambda item: "follows" if item < 3 else item))
    with pytest.raises(OptsegError, match=facts(12, 32, '"follows"')):
        optseg.score(path)


def test_the_labelled_end_of_a_scale_is_a_rating(tmp_path):
    path = saved(tmp_path, judgments(lambda item: "7 (good)" if item == 7 else item))
    scores = optseg.score(path, method="means", keep_flagged=True)
    assert scores.exclusions.empty and len(scores.table) == 8


def test_a_question_beside_some_ratings_is_no_missed_rating(tmp_path):
    lines = comments(*QUESTION)
    for person in range(4):
        for item in range(8):
            lines.append(
                line(f"AcceptabilityJudgment,{item},0,a,{item},NULL,{item},NULL,9", person)
            )
            if item < 4:
                lines.append(line(f"Question,{item},1,a,{item},Was it?,Yes,1,900", person))
    scores = optseg.score(saved(tmp_path, lines), method="means", keep_flagged=True)
    assert scores.exclusions["reason"].value_counts().to_dict() == {"not a trial": 16}
    assert any('"Question" are no ratings' in note for note in scores.notes)


@pytest.mark.parametrize(
    ("sentence_of", "named"),
    [
        (lambda person, item: (person + item) % 8, 8),
        (lambda person, item: (person + item) % 4 if item < 4 else f"{item}{person}", 4),
        (lambda person, item: item, 0),
        (lambda person, item: item // 2, 0),  # one target after two contexts
    ],
)
def test_numbers_that_differ_between_people_are_no_items(tmp_path, sentence_of, named):
    lines = comments(*DASHED)
    for person in range(3):
        for item in range(8):
            sentence = f"Go {sentence_of(person, item)}"
            lines.append(
                line(f"DashedSentence,{item},0,a,{item},1,Go,400,false,{sentence}", person)
            )
    items = set(export_of(saved(tmp_path, lines)).table.cells["item"])
    assert items == {f"Go {item}" if item < named else str(item) for item in range(8)}


def test_typed_answers_count_beside_an_unknown_controller(tmp_path):
    lines = [*comments("Angle"), line("Dial,0,0,a,NULL,90"), *comments("Field name", "Field value")]
    lines += [line(f"Form,{item},0,a,{item},answer,cat") for item in range(1, 6)]
    assert len(export_of(saved(tmp_path, lines)).table.cells) == 5


def test_training_that_is_most_of_the_study_is_no_practice(tmp_path):
    labels = ["practice", *["training"] * 5, "test"]
    answers = [line(f"Question,{n},0,{label},NULL,cat,Yes,1,600") for n, label in enumerate(labels)]
    export = export_of(saved(tmp_path, [*comments(*QUESTION), *answers]))
    assert list(export.table.cells["label"][export.is_practice]) == ["practice"]


def test_the_answers_of_copied_controllers_are_read(tmp_path):
    lines = [*comments("Legend", "Chosen answer", *QUESTION[2:])]
    lines += [line("DynamicQuestion,1,0,a,1,Test,Covered,NULL,800")]
    lines += [*comments("html", "startValue", "endValue", "value"), line("Scale,2,0,a,2,Hi,0,9,4")]
    found = columns(export_of(saved(tmp_path, lines)), "response", "rating", "rt")
    assert found == [["Covered", "", "800"], ["4", "4", ""]]


def test_an_unknown_controller_is_named(tmp_path):
    with pytest.raises(OptsegError, match=facts("Dial", "columns")):
        export_of(saved(tmp_path, [*comments("Angle"), line("Dial,1,0,a,1,90")]))


def test_someone_without_an_answer_is_named(tmp_path):
    lines = [*judgments(str), *comments("Field name", "Field value")]
    export = export_of(saved(tmp_path, [*lines, line("Form,0,0,intro,NULL,age,27", 9)]))
    assert any(mentions(note, "without", "answer") for note in export.table.notes)


def test_a_space_before_the_first_comment_changes_nothing(tmp_path):
    assert len(export_of(saved(tmp_path, [" #", *judgments(str)])).table.cells) == 32


def test_a_table_with_ibexs_columns_has_its_time_outs(tmp_path):
    lines = ["Results index,Answer,Time taken to answer.", "1,Yes,900", "1,NULL,5003"]
    assert export_of(saved(tmp_path, lines)).is_unanswered.tolist() == [False, True]


def test_the_space_bar_may_be_logged_by_its_code(tmp_path):
    keys = [f"Key,{n},PressedKey,32,{time}" for n, time in enumerate([1300, 1700, 2200], 1)]
    export = export_of(saved(tmp_path, [*comments(*PENN, "Comments"), *penn_trial(1, "a", keys)]))
    assert columns(export, "rt") == [["300"], ["400"], ["500"]]


def test_one_coded_press_beside_a_rating_keeps_its_time(tmp_path):
    events = ["Key,critical,Key,32,1800", "Scale,natural,Choice,5,3000"]
    export = export_of(saved(tmp_path, [*comments(*PENN, "Comments"), *penn_trial(1, "a", events)]))
    assert columns(export, "element", "rt") == [["critical", "800"], ["natural", "2000"]]
