"""Files of PsychoPy's Builder and of Pavlovia."""

import pandas as pd
import pytest
from messages import mentions

from optseg import OptsegError, analyse, score
from optseg.analysis.responses.programs import read_export
from optseg.analysis.responses.programs.common.export import ExportOptions
from optseg.files.tables import Reader


def read(rows, **request):
    return read_export(Reader().read(pd.DataFrame(rows, dtype=object)), ExportOptions(**request))


def reasons(result):
    return result.exclusions["reason"].value_counts().to_dict()


def loop(name, count, **columns):
    return pd.DataFrame({f"{name}.thisN": range(count), "word": "cat"} | columns)


def keyboard(name, rt=0.5, correct=1, keys="j"):
    columns = {f"{name}.keys": keys, f"{name}.rt": rt, f"{name}.corr": correct}
    return {column: value for column, value in columns.items() if value is not None}


def slider(name, rating=4):
    return {f"{name}.response": rating, f"{name}.rt": 2.5}


def file_of(*parts):
    return pd.concat([pd.DataFrame(part, dtype=object) for part in parts], ignore_index=True)


@pytest.mark.slow
def test_an_example_loop_is_practice(samples):
    result = analyse(samples / "trials/example-loop.csv")
    assert len(result.trials) == 384 and reasons(result) == {"practice": 64}
    times = result.effects[result.effects["outcome"] == "rt"]
    assert times["estimate"].item() == pytest.approx(0.056, abs=0.002)
    assert len(analyse(samples / "trials/example-loop.csv", where="loop=example").trials) == 64


def test_a_rating_does_not_hide_the_times(samples):
    effects = analyse(samples / "trials/rating-hides-times.csv").effects.set_index("outcome")
    assert set(effects.index) == {"rt", "accuracy", "rating"}
    assert effects.at["rt", "estimate"] == pytest.approx(0.116, abs=0.002)


@pytest.mark.slow
def test_two_blocks_with_their_own_keyboards_give_the_plain_tables_result(trials, tmp_path):
    for person, rows in trials.groupby("participant"):
        blocks = [
            loop(
                name,
                24,
                **keyboard(key, (part["rt"] / 1000).to_numpy(), part["correct"].to_numpy()),
            ).assign(word=part["item"].to_numpy(), frequency=part["frequency"].to_numpy())
            for name, key, part in [("block_1", "key", rows[:24]), ("block_2", "key_2", rows[24:])]
        ]
        practice = loop("practice", 4, **keyboard("key_0"))
        file_of({"start.rt": [9.5]}, practice, *blocks).to_csv(
            tmp_path / f"{person}.csv", index=False
        )
    found = analyse(tmp_path, factors="frequency")
    expected = analyse(trials, factors="frequency")
    pd.testing.assert_frame_equal(found.effects, expected.effects, rtol=1e-4)
    assert reasons(found) == {"practice": 64, "not a trial": 16}


def test_rows_of_an_outer_loop_are_no_trials():
    inner = loop("trials", 3, **keyboard("answer", correct=None), **{"blocks.thisN": 0})
    pause = loop("blocks", 1, **keyboard("pause", correct=None, keys="space"))
    export = read(file_of(inner, pause))
    assert export.table.cells[export.section_column].tolist() == ["trials"] * 3 + ["blocks"]
    assert export.is_non_trial.tolist() == [False] * 3 + [True]
    assert export.roles == {"rt": ["answer.rt"]} and export.rt_unit == "s"


def test_the_second_copy_of_a_keyboards_columns_is_no_rival():
    export = read(loop("trials", 3, **keyboard("key"), **keyboard("trials.key")))
    assert (
        export.roles == {"correct": ["key.corr"], "rt": ["key.rt"]} and not export.ambiguous_roles
    )


@pytest.mark.parametrize("missed", ["None", "", "[]"])
def test_lists_are_unpacked_and_a_missing_key_is_no_response(missed):
    answers = keyboard(
        "key", ["[0.53]", "", "[0.61, 0.9]"], [1, 0, 1], ["['j']", missed, '["f","j"]']
    )
    export = read(loop("trials", 3, **answers))
    assert export.table.cells["key.rt"].tolist() == ["0.53", "", "0.61"]
    assert export.table.cells["key.keys"].tolist() == ["j", "None", "f"]
    assert export.is_unanswered.tolist() == [False, True, False]
    assert len(export.notes) == 1 and mentions(export.notes, '"key.rt"', "several", "first")


def test_a_tracked_mouse_is_timed_by_its_click():
    mouse = {"mouse.time": ["[0.01, 0.02, 0.8]", "[0.7]"], "mouse.leftButton": ["[0, 0, 1]", "[1]"]}
    assert read(loop("trials", 2, **mouse)).table.cells["mouse.time"].tolist() == ["0.8", "0.7"]


def test_two_scored_keyboards_on_one_trial_need_a_choice():
    rows = loop("trials", 3, **keyboard("first"), **keyboard("second"), participant=1)
    with pytest.raises(OptsegError, match='could be "first.corr" or "second.corr"'):
        analyse(rows)
    assert read(rows, columns={"rt": "second.rt"}).roles == {"correct": ["second.corr"]}


def test_a_slider_is_the_rating_unless_there_are_two():
    rows = loop("trials", 2, **slider("vivid", [3, "None"]), **keyboard("go", 1, None, "space"))
    assert score(rows, method="means").table["score"].tolist() == [3]
    with pytest.raises(OptsegError, match="rating=vivid.response"):
        score(rows.assign(**slider("warm")))


def test_a_rating_counts_although_the_key_before_it_was_missed():
    rows = loop("trials", 2, **keyboard("key", ["", 0.5], 0, ["None", "j"]), **slider("s", [1, 3]))
    assert score(rows, method="means").table["score"].tolist() == [2]


def test_answers_in_another_loop_are_named_and_can_be_chosen():
    rows = file_of(loop("trials", 20, **keyboard("key")), loop("survey", 6, **slider("agree")))
    export = read(rows)
    assert "rating" not in export.roles and export.is_non_trial.sum() == 6
    assert '"agree.response" in the loop "survey"' in export.notes[0]
    assert score(rows, method="means", where="loop=survey").table["n"].tolist() == [6]
    assert read(rows, columns={"rating": "agree.response"}).is_non_trial.sum() == 20


@pytest.mark.parametrize(
    ("count", "factors", "marked"), [(4, [], 4), (20, [], 0), (4, ["loop"], 0)]
)
def test_training_is_practice_only_if_it_is_short_and_untested(count, factors, marked):
    rows = file_of(loop("training", count, **keyboard("key")), loop("test", 20, **keyboard("key")))
    practice = read(rows, factors=factors).is_practice
    assert (0 if practice is None else practice.sum()) == marked


def test_a_trimmed_file():
    export = read({"word": ["a", "b"], "key_resp.rt": [530, 610]})
    assert export.roles == {"rt": ["key_resp.rt"]} and export.rt_unit is None
    main = {"word": list("abc"), "key.rt": 0.5, "key.corr": 1}
    export = read(file_of(loop("practice", 1, **keyboard("key")), main))
    assert not export.is_non_trial.any() and export.is_practice.tolist() == [
        True,
        False,
        False,
        False,
    ]


def test_columns_that_r_has_named_are_not_builders():
    assert read({"word": ["a"], "log.rt": [6.2], "prev.corr": [1], "start.time": [3]}).program == ""


def test_a_slider_in_another_loop_does_not_hide_the_chosen_loops_keys():
    keys = keyboard("choice", correct=None, keys=list("fjfjfj"))
    keys |= keyboard("sure", correct=None, keys=list("123123"))
    rows = file_of(loop("survey", 6, **slider("mood")), loop("test", 6, **keys))
    with pytest.raises(OptsegError, match='rt could be "choice.rt" or "sure.rt"'):
        analyse(rows.assign(participant=1), where="loop=test")


def test_rows_without_an_item_are_no_missed_ratings(tmp_path):
    for person, rating in enumerate([3, 5, None]):
        rated = loop("rate", 2, **slider("fear", rating)).assign(word=None, picture=["a", "b"])
        rows = file_of(loop("search", 6, **keyboard("key")), rated)
        rows.assign(participant=person).to_csv(tmp_path / f"{person}.csv", index=False)
    scores = score(tmp_path, columns="item=picture,rating=fear.response", method="means")
    assert reasons(scores) == {"not a trial": 18, "no response": 2}


@pytest.mark.parametrize("step", [analyse, score])
def test_ratings_are_not_read_from_only_some_of_the_files(tmp_path, step):
    for person in range(4):
        parts = [loop("rate", 12, **slider("arm", range(12)))]
        if person < 2:
            parts.append(loop("quiz", 6, **keyboard("answer")))
        file_of(*parts).assign(participant=person).to_csv(tmp_path / f"{person}.csv", index=False)
    with pytest.raises(OptsegError, match="has those too.*arm.response"):
        step(tmp_path)


def test_someone_who_stopped_after_pressing_one_key_keeps_those_trials(tmp_path):
    for person, keys in enumerate([*["fjfjjf"] * 6, "fff"]):
        parts = []
        for name, pressed in (("block1", "fjjfjf"), ("block2", keys)):
            times = [0.4 + (person * n * len(name) + n) % 23 / 100 for n in range(len(pressed))]
            answers = keyboard(f"{name}_key", times, None, list(pressed))
            parts.append(loop(name, len(pressed), **answers))
        file_of(*parts).assign(participant=person).to_csv(tmp_path / f"{person}.csv", index=False)
    assert len(analyse(tmp_path, factors="loop", columns="item=none").trials) == 6 * 12 + 9
