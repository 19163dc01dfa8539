"""The Procedure paragraph and the participants' answers, for timed and rating studies."""

import pandas as pd
import pytest

from optseg import __version__, simulate_study
from optseg.experiment.methods import (
    NumberSummary,
    deadline_ms,
    demographics,
    participant_answers,
    procedure_text,
)
from optseg.experiment.storage.responses import read_responses
from optseg.experiment.study import load_study
from optseg.files.tables import read_table


def text_of(folder, *rows):
    tables = [read_table(pd.DataFrame(rows))] if rows else None
    return procedure_text(load_study(folder), tables=tables)


def semantic(fillers=0, column="prime_type", kinds=("related", "unrelated")):
    """Twelve words in both conditions, some filler words, and twelve nonwords."""
    rows = [(f"word{n}", f"{kind}{n}", "word", kind) for n in range(12) for kind in kinds]
    rows += [(f"more{n}", f"other{n}", "word", "filler") for n in range(fillers)]
    rows += [(f"non{n}", f"any{n}", "nonword", kinds[0]) for n in range(12)]
    return pd.DataFrame(rows, columns=["target", "prime", "lexicality", column])


@pytest.mark.slow
def test_masked_priming(timed_study):
    folder = timed_study(break_every=32)
    window = {"rater": "r1", "machine": "lab", "trial_type": "main", "frame_rate": 59.9}
    window |= {"versions": "optseg 0.4.0 PsychoPy 2025.1.1 Python 3.12 Linux", "prime_ms": 50.1}
    assert text_of(folder, window) == (
        "The experiment was run with optseg 0.4.0 in PsychoPy 2025.1.1. The task was lexical "
        "decision with masked primes. Each trial showed a forward mask of hash marks for 500 ms, "
        "then the prime in lower case for 50 ms, then the target in upper case until the response. "
        "The stimulus onset asynchrony (SOA) was 50 ms. The intertrial interval was 700 ms. "
        "Durations were rounded to whole frames, at a refresh rate of 60 Hz, and the prime's mean "
        "duration as logged was 50.1 ms. Participants indicated whether the item was a word by "
        "pressing F or J, and the assignment of keys to answers was counterbalanced across "
        "participants. The response deadline was 2,500 ms, after which a message said that no "
        "answer had come in time. The session began with 12 practice trials with feedback, "
        "repeated until at least 75% of the answers were correct, for at most 3 rounds. Each "
        "participant had 64 experimental trials in 2 blocks, with self-paced breaks between them. "
        "Each block was preceded by 2 warm-up trials. The order was random for each participant, "
        "with at most 3 experimental trials in a row that had the same correct answer or "
        "condition. Nonwords made up 50% of the targets. The relatedness proportion among word "
        "targets was .75, counting identity, substituted and transposed primes as related. The "
        "targets were counterbalanced over 4 lists, so that each participant saw each target once."
    )
    assert deadline_ms(load_study(folder)) == 2500


@pytest.mark.parametrize(
    "column, kinds",
    [("prime_type", ("related", "control")), ("condition", ("Related", "Unrelated"))],
)
def test_the_soa_includes_the_gap_and_nonwords_do_not_count_as_related(timed_study, column, kinds):
    text = text_of(timed_study(items=semantic(0, column, kinds), prime_ms=150, max_run=9))
    assert "for 150 ms, then a blank for 50 ms" in text and "(SOA) was 200 ms" in text
    assert "The relatedness proportion among word targets was .50." in text


def test_a_column_of_true_and_false_gives_the_proportion(timed_study):
    items = semantic(0, "related", ("True", "False"))
    text = text_of(timed_study(items=items, conditions="related", max_run=9))
    assert "among word targets was .50." in text and "True" not in text


def test_no_proportion_is_claimed_if_fillers_may_be_related(timed_study):
    text = text_of(timed_study(items=semantic(fillers=12), max_run=9))
    assert "relatedness" not in text and "Nonwords made up 33% of the targets." in text
    assert "as follows: filler, 50%; related, 25%; unrelated, 25%." in text


def test_recognition(timed_study):
    folder = timed_study("recognition")
    text = text_of(folder)
    assert "first studied 32 items in a random order, for 2,000 ms each, with 4 further" in text
    assert "after a delay of 30 s" in text and "rated their confidence from 1 to 3" in text
    assert "There was no response deadline." in text and deadline_ms(load_study(folder)) is None


def test_keys_that_are_the_same_for_everyone(timed_study):
    items = pd.DataFrame({"item": [f"item{n}" for n in range(8)], "answer": ["left", "right"] * 4})
    text = text_of(timed_study("categorisation", items, practice=None))
    assert "pressing the left arrow for “left” or the right arrow for “right”." in text
    assert "counterbalanced" not in text and "practice" not in text and "Nonwords" not in text


def test_where_it_ran_is_told_of_the_people_named(small_study):
    study = load_study(small_study())
    rows = [
        ("r1", "lab", "optseg 0.4.0 PsychoPy 2025.1.1"),
        ("r2", "online", "optseg 0.4.0 Firefox 140 Windows"),
        ("r3", "jatos", "optseg 0.4.0 Chrome 130 Mac"),
    ]
    tables = [read_table(pd.DataFrame(rows, columns=["rater", "machine", "versions"]))]
    assert "2025.1.1 for 1 participant, and in a web browser for 2." in procedure_text(
        study, tables=tables
    )
    assert "0.4.0 in a web browser through JATOS." in procedure_text(study, ["r3"], tables)


def test_simulated_people_ran_nowhere_and_answered_nothing(small_study):
    study = load_study(small_study())
    raters = read_responses(simulate_study(study.folder, 2, seed=1), "simulated").raters
    ids, tables = [rater.id for rater in raters], [rater.as_table() for rater in raters]
    assert __version__ not in procedure_text(study, ids, tables)
    assert not demographics(study, ids, tables)


def test_a_likert_study(small_study):
    assert text_of(small_study("likert", trials_per_attribute=4, break_every=8)) == (
        "Participants judged the items on 4 attributes: “feminine”, “bad”, “trustworthy” and "
        "“smart”. Each trial showed one item, which they rated on a 7-point scale. The "
        "question had the form “How feminine does this sound?”, and the scale ran from 1 (“not at "
        "all”) to 7 (“extremely”). There was no time limit. After 1 practice trial, each "
        "participant had 32 experimental trials in 2 blocks, one for each type of item (odd and "
        "plain). The order of the blocks was counterbalanced across participants, with a "
        "self-paced break between blocks. Within a block, they judged 4 of the 8 items on each "
        "attribute, in a random order and with the attributes interleaved. A self-paced break was "
        "also offered after every 8 trials of a block. Each block also held one attention check, "
        "which asked for a particular answer."
    )


@pytest.mark.parametrize(
    "task, phrase", [("best-worst", "each trial showed 4 items"), ("slider", "from 0 to 100")]
)
def test_the_other_rating_tasks(small_study, task, phrase):
    assert phrase in text_of(small_study(task))


@pytest.mark.slow
def test_answers_are_read_from_the_response_files(timed_study, sit, presser):
    folder = timed_study()
    sit(folder, 1, presser())
    answers = participant_answers(load_study(folder))
    assert answers.index.tolist() == [read_responses(folder / "data").raters[0].id]
    assert answers.iloc[0].to_dict() == {"age": "30", "gender": "Woman", "native_language": "30"}


def test_demographics(small_study):
    rows = [
        ("r1", "20", "Woman", "Dutch"),
        ("r2", "30 years", "Woman", "dutch"),
        ("r3", "1995", "Man", "Dutch"),
        ("r4", "", "", "Polish"),
        ("left-out", "90", "Man", "Greek"),
    ]
    table = read_table(pd.DataFrame(rows, columns=["rater", "age", "gender", "native_language"]))
    found = demographics(load_study(small_study()), ["r1", "r2", "r3", "r4"], [table])
    assert found.n == 4 and found.age == NumberSummary(2, 25, pytest.approx(50**0.5), 20, 30)
    assert found.choices == {"gender": {"Woman": 2, "Man": 1}}
    assert found.typed == {"native_language": {"Dutch": 3, "Polish": 1}}
    assert found.unanswered == {"age": 2, "gender": 1, "native_language": 0}


def test_a_study_without_responses_has_no_demographics(small_study):
    study = load_study(small_study())
    assert participant_answers(study).empty and not demographics(study, [])
