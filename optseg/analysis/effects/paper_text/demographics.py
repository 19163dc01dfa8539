"""The participants' age, gender and handedness, from a study's questions or the trials' columns."""

import pandas as pd

from optseg.analysis.effects.inputs.missing_codes import (
    far_codes,
    is_one_of_codes,
    likely_missing_codes,
    missing_codes_for,
)
from optseg.analysis.responses.participant_ids import is_longitudinal_ageing
from optseg.analysis.responses.sources import ResponseSource
from optseg.core.errors import listing
from optseg.experiment import methods
from optseg.experiment.methods import Demographics
from optseg.files.tables.names import with_commonest_spellings

MAX_MEDIAN_AGE_YEARS = 95
_CLOSED_QUESTIONS = ["gender", "sex", "handedness"]  # whose answers are counted
_NO_ANSWERS = ["", "NA"]


def summarise_demographics(
    source: ResponseSource, participants: list[str], missing_codes: list[str]
) -> Demographics:
    """Summarise these participants' answers to a study's questions, or else their usual columns.

    Those columns are age, gender, sex and handedness. `missing_codes` are the values of the option
    `missing`. Notes on values that are ignored go to the source.
    """
    if source.study:
        demographics = methods.demographics(source.study, participants, source.tables)
        if demographics:
            return demographics
    answers = _answers_by_participant(source, participants)
    # An age of 0 for everyone is E-Prime's default, and then so are "male" and "right".
    if "age" in answers and (answers["age"] == "0").all():
        answers = answers[[]]
    if "age" in answers:
        median_age = pd.to_numeric(answers["age"], errors="coerce").median()
        if median_age > MAX_MEDIAN_AGE_YEARS:
            source.notes.append(
                '"age" does not seem to be in years, so the text for the paper omits it.'
            )
            answers = answers.drop(columns="age")
    for question in answers:
        is_code = _find_codes_for_no_answer(source, answers[question], missing_codes)
        answers[question] = with_commonest_spellings(answers[question].mask(is_code, ""))
    closed_questions = [question for question in answers if question in _CLOSED_QUESTIONS]
    return methods.summarise_answers(answers, closed_questions)


def has_longitudinal_ages(source: ResponseSource) -> bool:
    """Return whether some participant has several ages, which fit people who grow older."""
    if not source.has_column("age"):
        return False
    ages = source.column("age")
    people = source.trials["participant"]
    are_numbers = pd.to_numeric(ages[~ages.isin(_NO_ANSWERS)], errors="coerce").notna().all()
    return (
        are_numbers
        and ages.groupby(people).nunique().max() > 1
        and is_longitudinal_ageing(ages, people)
    )


def _answers_by_participant(source: ResponseSource, participants: list[str]) -> pd.DataFrame:
    """Return a row for each participant with their age, gender, sex and handedness, where known.

    Of a participant's several ages in a longitudinal study, the lowest counts.
    """
    people = source.trials["participant"]
    answers = {}
    for question in filter(source.has_column, ["age", *_CLOSED_QUESTIONS]):
        values = source.column(question)
        by_person = values[people.isin(participants) & ~values.isin(_NO_ANSWERS)].groupby(people)
        # A column that varies within a person may be about the items, as a noun's gender is.
        if by_person.nunique().max() == 1:
            answers[question] = by_person.first()
        elif question == "age" and has_longitudinal_ages(source):
            answers[question] = by_person.agg(lambda ages: min(ages, key=float))
    return pd.DataFrame(answers, participants).fillna("")


def _find_codes_for_no_answer(
    source: ResponseSource, answers: pd.Series, missing_codes: list[str]
) -> pd.Series:
    """Mark the answers that stand for none, such as an age of 99 among students.

    They are the user's `missing_codes`, and the usual codes, which get a note.
    """
    numbers = pd.to_numeric(answers, errors="coerce")
    usual_codes = likely_missing_codes(numbers.dropna())
    if usual_codes:
        source.notes.append(
            f"The text for the paper takes {listing(f'{code:g}' for code in usual_codes)} in "
            f'"{answers.name}" as no answer.'
        )
    users_codes = missing_codes_for(source, missing_codes, str(answers.name))
    general_codes = numbers[answers.isin(users_codes.general)].dropna().tolist()
    is_far_code = numbers.isin(usual_codes + far_codes(numbers, general_codes))
    return is_far_code | is_one_of_codes(numbers.astype(float), users_codes.specific)
