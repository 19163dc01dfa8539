"""Tables in which a row is not one trial, or an id is not one person or item."""

import re

import numpy as np
import pandas as pd
import pytest
from messages import facts, mentions

from optseg import OptsegError, analyse


@pytest.mark.slow
def test_each_word_position_has_its_own_result(sample, tmp_path):
    found = sample("regions-pooled.csv")
    effects = found.effects.set_index("word_position")["estimate"]
    assert list(effects.index) == list("1234567") and effects["4"] == pytest.approx(
        0.157, abs=0.001
    )
    alone = sample("regions-pooled.csv", where="word_position=4")
    assert alone.effects["estimate"].tolist() == [effects["4"]]
    assert "word position 4" in " ".join(found.paper["Results"])
    found.save(tmp_path / "out")


@pytest.mark.slow
def test_rows_of_one_trial_under_an_unknown_name_are_refused(trials):
    parts = [trials.assign(teil=part, rt=trials["rt"] + 7 * part) for part in (1, 2, 3)]
    table = pd.concat(parts).sort_index(kind="stable")
    with pytest.raises(OptsegError, match='"teil" tells them apart'):
        analyse(table, factors="frequency")
    assert len(analyse(table, factors="frequency", where="teil=1,2,3").trials) == len(table)
    blocks = table.rename(columns={"teil": "block"})
    assert len(analyse(blocks, factors="frequency").trials) == len(table)


@pytest.mark.slow
def test_ids_that_start_again_in_each_group(sample):
    name = "ids-reused-across-groups.csv"
    with pytest.raises(OptsegError, match='"age" is .*"participant=subject:group"'):
        sample(name, factors="group")
    found = sample(name, factors="group", columns="participant=subject:group")
    assert found.trials["participant"].nunique() == 24
    assert "group varied between participants" in repr(found)
    assert sample(name, factors="group", trust_ids=True).trials["participant"].nunique() == 12


@pytest.mark.slow
def test_a_group_of_items_is_no_group_of_people(trials):
    table = trials.rename(columns={"frequency": "group", "prime": "gender"})
    assert analyse(table, factors="group").exclusions.empty
    in_blocks = table.sort_values(["participant", "group"])
    assert analyse(in_blocks, factors="group").exclusions.empty


@pytest.mark.slow
def test_one_number_that_was_typed_for_two_people(trials, tmp_path):
    for person, own in trials.groupby("participant"):
        own.replace({"p07": "p06"}).to_csv(tmp_path / f"{person}.csv", index=False)
    with pytest.raises(OptsegError, match='"p06" has each item 2 times, in p06.csv and p07.csv'):
        analyse(tmp_path, factors="frequency")
    found = analyse(tmp_path, factors="frequency", columns="participant=participant:file")
    assert found.trials["participant"].nunique() == 16


@pytest.mark.slow
def test_item_numbers_that_start_again_in_each_condition(sample):
    name = "item-numbers-reused.csv"
    with pytest.raises(OptsegError, match='2 different values of "word".*item=word'):
        sample(name)
    assert sample(name, columns="item=word").trials["item"].nunique() == 32
    assert sample(name, trust_ids=True).trials["item"].nunique() == 16
    assert "2 different values" in sample(name, columns="item=item").warnings[0]


@pytest.mark.slow
def test_the_versions_of_an_item_are_one_item(trials):
    table = trials.assign(sentence=trials["item"] + " " + trials["prime"])
    assert analyse(table, factors="prime").trials["item"].nunique() == 48


def in_loops(trials, first, second, size):
    """The trials as Builder writes them, of which the first `size` are in a loop of their own."""
    count = trials.groupby("participant").cumcount()
    loops = {
        f"{first}.thisN": count.where(count < size),
        f"{second}.thisN": count.where(count >= size),
    }
    keys = {"key.keys": "j", "key.corr": trials["correct"], "key.rt": trials["rt"] / 1000}
    return trials.drop(columns=["rt", "correct"]).assign(**loops, **keys)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("loops", "size"), [(("naming", "decision"), 24), (("trials", "trials_2"), 8)]
)
def test_different_loops_are_not_pooled(trials, loops, size):
    table = in_loops(trials, *loops, size)
    with pytest.raises(OptsegError, match=facts("parts", "where")):
        analyse(table, factors="frequency")
    found = analyse(table, factors="frequency", where=f"loop={loops[1]}")
    assert len(found.trials) == 16 * (48 - size)


def test_the_blocks_of_one_task_are_pooled_with_a_note(trials):
    found = analyse(in_loops(trials, "block1", "block2", 24), factors="frequency")
    assert found.exclusions.empty and "count together" in repr(found)
    assert np.allclose(found.trials["rt"], trials["rt"])


def twice(trials, column, **later):
    """The same ids and items once more, with other times."""
    again = trials.assign(rt=trials["rt"][::-1].to_numpy(), **later)
    return pd.concat([trials.assign(**{column: "one"}), again.assign(**{column: "two"})])


@pytest.mark.slow
def test_people_who_grow_older_are_the_same_people(trials):
    trials["age"] = 20 + trials["participant"].str[1:].astype(int)
    found = analyse(twice(trials, "wave", age=trials["age"] + 1), factors="wave")
    assert "mean age at first testing was 27.5" in found.paper["Participants"][0]
    with pytest.raises(OptsegError, match="participant=participant:wave"):
        analyse(twice(trials, "wave", age=90 - trials["age"]), factors="wave")


@pytest.mark.slow
def test_ids_that_start_again_in_each_experiment(trials):
    table = twice(trials, "experiment")
    with pytest.raises(OptsegError, match="participant=participant:experiment"):
        analyse(table, factors="frequency")
    assert len(analyse(table, factors="frequency", trust_ids=True).trials) == len(table)


@pytest.mark.slow
def test_a_colour_that_changes_at_random_is_no_kind_of_event(trials):
    table = twice(trials, "colour")
    shuffled = table.sample(frac=1, random_state=0).sort_values("participant", kind="stable")
    assert len(analyse(shuffled, factors="frequency").trials) == len(table)
    with pytest.raises(OptsegError, match="kinds of event"):
        analyse(table.sort_index(), factors="frequency")


@pytest.mark.slow
def test_people_whose_items_are_in_another_column_are_not_lost(trials):
    is_other = trials["participant"] < "p03"
    table = trials.assign(item=trials["item"].mask(is_other), label=trials["item"].where(is_other))
    with pytest.raises(OptsegError, match=r"3 participants: p00, p01 and p02.*item=item\+label"):
        analyse(table, factors="frequency")
    assert analyse(table, factors="frequency", columns="item=item+label").exclusions.empty


def test_a_trial_without_its_item_is_named_as_such(trials):
    trials.loc[:2, "item"] = ""
    found = analyse(trials, factors="frequency")
    assert found.exclusions["reason"].tolist() == ["no value for item"] * 3


@pytest.mark.slow
def test_an_answer_on_a_row_of_its_own_holds_for_the_whole_person(trials, tmp_path):
    def save(name, person, age):
        asked = pd.DataFrame({"participant": [person], "age_answer.text": str(age)})
        rows = pd.concat([asked, trials[trials["participant"] == name].assign(participant=person)])
        rows.to_csv(tmp_path / f"{name}.csv", index=False)

    for age, person in enumerate(trials["participant"].unique(), 20):
        save(person, person, age)
    found = analyse(tmp_path, factors="frequency", covariates="age_answer.text")
    assert len(found.trials) == len(trials) and found.trials["age_answer.text"].mean() == 27.5
    save("p07", "p06", 61)
    with pytest.raises(OptsegError, match='"26" and "61" for the id "p06".*participant:file'):
        analyse(tmp_path, factors="frequency")


@pytest.mark.slow
@pytest.mark.parametrize("column", ["lexicality", "StimulusType"])
def test_words_and_nonwords_are_not_pooled(trials, column):
    trials[column] = np.where(trials["item"] < "w24", "WORD", "NW")
    assert len(analyse(trials, factors="prime").trials) == len(trials) / 2
    assert analyse(trials, factors="prime", where=f"{column}=WORD,NW").exclusions.empty
    trials["kind"] = trials["frequency"].mask(trials[column] == "NW", "other")
    assert analyse(trials, factors="kind").exclusions.empty


def test_one_question_after_a_sentence_has_one_model(trials):
    words = [trials.assign(region=part, rt=trials["rt"] + 7 * part) for part in (1, 2, 3)]
    found = analyse(pd.concat(words).sort_index(kind="stable"), factors="frequency")
    assert found.effects["outcome"].tolist() == ["rt"] * 3 + ["accuracy"]
    assert "The model of accuracy (768 observations)" in found.paper["Results"][-1]
    assert "Each region had its own model" in found.paper["Analysis"][1]


@pytest.mark.slow
def test_birthdays_and_drop_outs_make_no_second_person(trials):
    number = trials["participant"].str[1:].astype(int)
    table = twice(trials.assign(age=6 + number % 2), "session", age=6 + number % 2 + (number < 6))
    assert analyse(table, factors="frequency,session").exclusions.empty
    stayed = table[(table["session"] == "one") | (table["participant"] < "p05")]
    assert analyse(stayed, factors="frequency").exclusions.empty


def test_one_id_with_two_ages_among_many_is_refused(trials):
    trials["age"] = 20 + 3 * trials["participant"].str[1:].astype(int) + (trials.index > 760)
    with pytest.raises(OptsegError, match='for the id "p15"'):
        analyse(trials, factors="frequency")


@pytest.mark.slow
def test_conditions_of_nonwords_are_no_fillers(trials):
    is_word = trials["item"] < "w24"
    trials["lexicality"] = np.where(is_word, "word", "nonword")
    others = trials["frequency"].map({"low": "pseudohomophone", "high": "control"})
    assert analyse(
        trials.assign(condition=trials["frequency"].where(is_word, others))
    ).exclusions.empty
    lumped = analyse(trials.assign(condition=trials["frequency"].where(is_word, "filler")))
    assert set(lumped.trials["condition"]) == {"low", "high"}


def test_nonwords_are_fillers_beside_a_scale(trials):
    number = trials["item"].str[1:].astype(int)
    table = trials.assign(
        is_word=(number < 24).astype(int), zipf=(number / 8 + 1).where(number < 24, 0)
    )
    assert analyse(table, factors="zipf").trials["item"].nunique() == 24


@pytest.mark.slow
def test_a_question_does_not_count_once_for_each_region(trials):
    words = [trials.assign(region=part, rt=trials["rt"] + 7 * part) for part in (1, 2, 3)]
    table = pd.concat(words).sort_index(kind="stable")
    assert set(analyse(table, factors="frequency,region").effects["outcome"]) == {"rt"}
    table["correct"] = table["correct"].where(table["region"] == 3)
    assert len(analyse(table, factors="frequency", where="region=2").trials) == len(trials)


def test_one_persons_rows_that_were_pasted_twice(trials):
    with pytest.raises(OptsegError, match="48 rows repeat"):
        analyse(pd.concat([trials, trials[:48]]), factors="frequency", trust_ids=True)


@pytest.mark.parametrize("column", ["list", "diagnosis"])
def test_ids_that_start_again_in_each_list_or_diagnosis(trials, column):
    with pytest.raises(OptsegError, match=f"participant=participant:{column}"):
        analyse(twice(trials, column), factors="frequency")


@pytest.mark.slow
def test_lists_that_one_person_may_have(trials):
    sessions = twice(trials, "list").assign(session=lambda table: table["list"])
    blocks = trials.assign(list=(trials["item"] < "w24") == (trials["participant"] < "p08"))
    for table in (sessions, blocks):
        assert analyse(table, factors="frequency").exclusions.empty


def test_a_covariate_that_one_group_lacks_is_named(trials):
    number = trials["participant"].str[1:].astype(int)
    table = trials.assign(group=number < 8, onset=number.where(number < 8))
    with pytest.raises(OptsegError, match=facts('"onset"', '"group"', "only")):
        analyse(table, factors="group", covariates="onset")


def test_a_merged_file_without_ids_does_not_replace_its_people(trials, tmp_path):
    for person, rows in trials.groupby("participant"):
        rows.to_csv(tmp_path / f"{person}.csv", index=False)
    trials.drop(columns="participant").to_csv(tmp_path / "merged.csv", index=False)
    with pytest.raises(OptsegError, match=facts("merged.csv", "p00.csv")):
        analyse(tmp_path, factors="frequency")


@pytest.mark.slow
def test_earlier_copies_of_one_file_are_no_sign_of_a_merged_file(trials, tmp_path):
    for person, rows in trials.groupby("participant"):
        rows.drop(columns="participant").to_csv(tmp_path / f"{person}.csv", index=False)
    for count in (12, 30):
        trials.drop(columns="participant")[:count].to_csv(tmp_path / f"x{count}.csv", index=False)
    assert len(analyse(tmp_path, factors="frequency").trials) == len(trials)


@pytest.mark.slow
def test_the_sessions_of_one_person_can_stay_one_person(trials, tmp_path):
    for day, rows in trials.groupby("participant"):
        rows.assign(participant=1).to_csv(tmp_path / f"{day}.csv", index=False)
    assert "one person's sessions" in repr(analyse(tmp_path, factors="frequency"))
    found = analyse(tmp_path, factors="frequency", trust_ids=True)
    assert (found.trials["participant"].nunique(), len(found.trials)) == (1, 768)


@pytest.mark.slow
def test_each_task_may_have_its_own_column_of_marks(trials):
    is_first = trials.index % 48 < 4
    marks = trials["correct"].astype("Int64")
    divided = trials.assign(correct=marks.where(is_first), accuracy=marks.mask(is_first))
    found, expected = (analyse(table, factors="frequency") for table in (divided, trials))
    pd.testing.assert_frame_equal(found.effects, expected.effects)


def test_timed_rows_without_an_item_are_named(trials):
    trials = trials.drop(columns="correct").assign(item=trials["item"].mask(trials.index % 3 == 0))
    assert mentions(repr(analyse(trials, factors="frequency")), "256 rows", '"item"')


@pytest.mark.slow
def test_a_copied_file_with_practice_is_no_further_person(trials, tmp_path):
    trials["trial_type"] = np.where(trials.index % 48 < 4, "practice", "main")
    for person, rows in trials.groupby("participant"):
        rows.drop(columns="participant").to_csv(tmp_path / f"{person}.csv", index=False)
    (tmp_path / "p03 - Copy.csv").write_bytes((tmp_path / "p03.csv").read_bytes())
    found = analyse(tmp_path, factors="frequency")
    assert found.sample.n_tested == 16
    assert (found.exclusions["reason"] == "practice").sum() == 64


@pytest.mark.slow
def test_one_prompt_on_every_trial_is_no_item(trials):
    prompted = trials.drop(columns="item").assign(stimulus="Which one?")
    found = analyse(prompted, factors="frequency")
    expected = analyse(trials, factors="frequency", columns="item=none")
    assert "item" not in found.trials
    pd.testing.assert_frame_equal(found.effects, expected.effects)


def test_the_column_of_keys_is_advised_for_expected_answers(trials):
    expected = (trials["frequency"] == "low").astype(int)
    keys = expected.where(trials["correct"] == 1, 1 - expected)
    trials = trials.assign(correct=expected, key=keys, hit=expected.mask(trials.index == 1, 0))
    with pytest.raises(OptsegError, match="key:correct"):
        analyse(trials, factors="prime")


@pytest.mark.slow
def test_factors_with_the_same_levels_are_named_in_the_text(trials):
    trials["cue"] = np.where(trials["prime"] == "related", "low", "high")
    trials.loc[(trials["cue"] == "low") & (trials["frequency"] == "low"), "rt"] *= 1.3
    report = analyse(trials, factors="frequency,cue").report()
    assert re.search("where (cue|frequency) was low", report, re.IGNORECASE)


@pytest.mark.slow
def test_a_merged_file_with_rounded_times_is_a_copy(trials, tmp_path):
    trials["rt"] += 0.1
    trials.to_csv(tmp_path / "all.csv", index=False)
    for person, rows in trials.groupby("participant"):
        rows.assign(rt=rows["rt"] + 1.5e-9).to_csv(tmp_path / f"{person}.csv", index=False)
    assert len(analyse(tmp_path, factors="frequency").trials) == 768


def test_kinds_of_error_are_no_kinds_of_event(trials):
    twice = pd.concat([trials, trials.assign(rt=trials["rt"] + 7)], ignore_index=True)
    twice.loc[::40, ["correct", "error_type"]] = [0, "hesitation"]
    assert len(analyse(twice, factors="frequency").trials) == 2 * 768


def test_one_persons_time_outs_are_no_pasted_rows(trials):
    trials["item"] = (trials.index % 6).astype(str)
    trials.loc[:35, ["rt", "correct"]] = [3000, 0]
    found = analyse(trials, factors="frequency")
    assert (found.exclusions["reason"] == "no response in time").sum() == 36
