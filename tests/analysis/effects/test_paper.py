"""The text for a paper."""

import re

import numpy as np
import pandas as pd
import pytest

import optseg
from optseg import analyse


def text_of(analysis):
    return " ".join(sum(analysis.paper.values(), []))


@pytest.mark.slow
def test_the_participants_and_the_exclusions_add_up(trials):
    number = trials["participant"].str[1:].astype(int)
    trials = trials.assign(age=20 + number, gender=np.where(number < 10, "woman", "man"))
    trials.loc[number == 15, "correct"] = [0, 1] * 24
    trials.loc[:5, ["rt", "correct"]] = np.nan
    paper = analyse(trials, factors="frequency", leave_out="p14").paper
    assert list(paper) == ["Participants", "Procedure", "Analysis", "Results"]
    assert paper["Participants"] == [
        "Of the 16 people who took part, we excluded 1 who answered less than 60% of the trials "
        "correctly (not counting trials that were excluded), and 1 for other reasons. This left 14 "
        "participants. Their mean age was 26.5 "
        "years (SD = 4.2, range 20–33). For gender, 10 answered “woman” and 4 “man”."
    ]
    assert "We excluded trials without a response (0.9%)." in paper["Analysis"][0]


def test_levels_and_numbers_read_as_in_a_journal(trials):
    trials["is_cognate"] = trials["frequency"] == "high"
    trials["soa"] = np.where(trials["item"].str[1:].astype(int) % 4 < 2, 50, 150)
    found = analyse(trials, factors="is_cognate,soa")
    text, ms = text_of(found), abs(round(found.effects["estimate_ms"][0]))
    assert f"responses were {ms} ms slower in the non-cognate than in the cognate condition" in text
    assert "soa 50 or soa 150" in text
    assert not re.search(r"True|False|_|--|[-−]0 ms| -\d|nan|\{| [,.;](?!\d)", text)
    assert text.count("Barr et al.") == 1


@pytest.mark.slow
def test_a_study_has_its_procedure_and_no_cut_beyond_its_deadline(tmp_path):
    words = optseg.make_lists(
        size=12, contrast="frequency=low:..3.3,high:4.3..", seed=1, effort=0.02
    )
    primed = optseg.make_primes(
        optseg.make_nonwords(words, seed=1), kinds="identity,unrelated", seed=1
    )
    study = optseg.new_study(
        tmp_path / "s", task="lexical-decision", items=primed, prime_ms=50, seed=1
    )
    found = analyse(optseg.simulate_study(study, 8, seed=1))
    assert "(SOA) was 50 ms" in text_of(found) and "relatedness proportion" in text_of(found)
    assert text_of(found).startswith("These data were simulated.")
    assert "slower than" not in text_of(found) and "We did not analyse practice" in text_of(found)


def test_groups_and_simple_slopes(trials):
    number, length = (trials[name].str[1:].astype(int) for name in ("participant", "item"))
    trials = trials.assign(reader=np.where(number < 8, "poor", "good"), length=length // 2)
    trials["rt"] *= np.exp(0.02 * trials["length"] * (number < 8) + 0.4 * (number < 8))
    found = analyse(trials, factors="reader,length", columns="correct=none")
    slopes = found.contrasts.query("term == 'length'").set_index("within")["estimate"]
    assert slopes.to_dict() == pytest.approx({"reader = good": 0, "reader = poor": 0.02}, abs=0.003)
    assert "slower in the poor than in the good group" in text_of(found)
    assert f"in the poor group, b = {slopes.iloc[1]:.4f}" in text_of(found)


def test_a_model_is_no_check_of_its_own_robustness(trials):
    assert "held in every" not in text_of(analyse(trials, factors="prime", columns="rt=none"))


def test_a_code_is_no_age_and_capitals_make_no_other_gender(trials):
    number = trials["participant"].str[1:].astype(int)
    trials["age"] = (20 + number).mask(number == 15, 99)
    trials["gender"] = np.where(number < 3, "Female", "female")
    text = text_of(analyse(trials, factors="frequency"))
    assert (
        "of the 15 for whom it is known was 27.0 years" in text and "16 answered “female”" in text
    )


def test_a_limit_on_the_times_is_not_denied(trials):
    assert "not trimmed" not in text_of(analyse(trials, factors="frequency", where="rt=400..800"))


@pytest.mark.slow
def test_an_interaction_without_simple_effects_has_its_means(trials):
    trials["size"] = np.array(["s", "m", "l"])[trials["item"].str[1:].astype(int) // 16]
    trials.loc[(trials["size"] == "l") & (trials["prime"] == "related"), "rt"] *= 1.3
    found = analyse(trials, factors="prime,size", columns="correct=none")
    mean = found.means.query("prime == 'related' and size == 'l'")["estimate"].item()
    assert f"{mean:.0f} ms (related, l)" in text_of(found)


@pytest.mark.slow
def test_someone_whom_the_table_lacks_has_failed_no_criterion(trials):
    people = pd.DataFrame({"participant": trials["participant"].unique()[1:], "age": 108})
    people["include"] = np.where(people.index < 2, "no", "yes")
    text = text_of(analyse(trials, factors="prime", participant_table=people, where="include=yes"))
    assert "1 who had no value for include" in text and "2 who did not meet our criterion" in text
    assert "mean age" not in text


def test_lopsided_exclusions_are_admitted(sample):
    assert "fell unevenly" in text_of(sample("slow-tail-trimmed.csv", max_rt=1500))
