"""Whether each answer was right, in any of the usual codes.

A mark is what the column for correctness holds for a trial, such as "1", "wrong" or "timeout".
"""

import re

import numpy as np
import pandas as pd

from optseg.analysis.effects.inputs.missing_codes import missing_codes_for
from optseg.analysis.effects.spec import AnalyseSpec
from optseg.analysis.responses.ratings import describe_answers
from optseg.analysis.responses.sources import ResponseSource
from optseg.core import numbers
from optseg.core.accuracy_words import WORDS_FOR_CORRECT, WORDS_FOR_WRONG
from optseg.core.errors import OptsegError
from optseg.core.option_names import option

NO_ANSWER_TEXTS = ["-1", "timeout", "time-out", "timed out", "too slow", "miss"]
BLANK_TEXTS = [*sorted(numbers.MISSING_VALUE_TEXTS), "undefined"]
ERROR_COLUMN_NAME = re.compile(
    r"(?i)(is[\W_]?)?(err(or|eur|ore)?s?|incorrect|wrong|mistake|fehler|fout)"
)
MIN_MARKS = 20  # Fewer are not checked for what they mean.
MIN_PLAUSIBLE_ACCURACY = 0.2
# These show that marks follow the items, and not the answers.
MIN_PARTICIPANTS_PER_ITEM = 6
MIN_SHARE_OF_EACH_MARK = 0.15

_VALUE_OF_MARK = {
    **dict.fromkeys(BLANK_TEXTS, np.nan),
    **dict.fromkeys(NO_ANSWER_TEXTS, -1.0),
    **dict.fromkeys(WORDS_FOR_CORRECT, 1.0),
    **dict.fromkeys(WORDS_FOR_WRONG, 0.0),
}
_VALUE_OF_PSYTOOLKIT_STATUS = {"2": 0.0, "3": -1.0}  # beside 1 for right


def read_correctness(source: ResponseSource, rows: pd.Series, spec: AnalyseSpec) -> pd.Series:
    """Return each trial's correctness: 1 or 0, or -1 for no answer, or NaN for a blank.

    Only the marked `rows` have to be readable. Marks that seem to mean something else are refused.
    """
    trials = source.trials
    cells = trials["correct"]
    marks = cells.map({cell: _normalise_mark(cell) for cell in cells.unique()})
    value_of_mark = _VALUE_OF_MARK
    if _are_psytoolkit_statuses(marks[rows & ~marks.isin(BLANK_TEXTS)]):
        value_of_mark = _VALUE_OF_MARK | _VALUE_OF_PSYTOOLKIT_STATUS
        source.notes.append(
            "The answers are marked as in PsyToolkit: 1 right, 2 wrong, 3 too slow."
        )
    is_unreadable = rows & ~marks.isin(value_of_mark)
    if is_unreadable.any():
        raise OptsegError(
            "Whether an answer is correct must be 1 or 0, true or false, or yes or no. It is "
            f"{describe_answers(trials[is_unreadable], 'correct')}. "
            f"{_advice_on_unreadable_marks(source, rows, is_unreadable)}"
        )
    correct = marks.map(value_of_mark).astype(float)
    if _is_minus_one_an_error(trials[rows], marks[rows]):
        source.notes.append("The answers are marked 1 and -1, so -1 is taken as an error.")
        correct = correct.mask(marks == "-1", 0)
    are_only_errors_marked = correct[rows].max() == 0 and correct[rows].isna().mean() > 0.5
    if "design" not in trials and not are_only_errors_marked:
        is_answered = rows & (correct >= 0)
        _refuse_implausible_marks(source, is_answered, correct, "correct" in spec.columns)
    return correct


def is_mark_a_missing_code(source: ResponseSource, spec: AnalyseSpec) -> pd.Series:
    """Return whether each trial's correctness is one of the user's codes for a missing value.

    A usual mark for right or wrong never is.
    """
    users_codes = missing_codes_for(source, spec.missing, "correct").general_and_specific
    codes = set(map(_normalise_mark, users_codes)) - {*WORDS_FOR_CORRECT, *WORDS_FOR_WRONG}
    cells = source.trials["correct"]
    return cells.isin([cell for cell in cells.unique() if _normalise_mark(cell) in codes])


def _normalise_mark(cell: str) -> str:
    """Return a mark in its plainest spelling: "1" for "1.0", and "correct" for "Correct answer"."""
    return re.sub(r"[.,]0+$| (answer|response|trial)$", "", cell.lower())


def _are_psytoolkit_statuses(marks: pd.Series) -> bool:
    """Return whether the marks are 1, 3 and perhaps 2, with too many 1s for them to be keys."""
    shares = marks.value_counts(normalize=True)
    return set(shares.index) in ({"1", "2", "3"}, {"1", "3"}) and shares["1"] > 0.5


def _is_minus_one_an_error(trials: pd.DataFrame, marks: pd.Series) -> bool:
    """Return whether -1 marks errors, and not time-outs.

    It does if it is the only other mark than 1, and its trials have ordinary times.
    """
    if "rt" not in trials or set(marks.unique()) - set(BLANK_TEXTS) != {"1", "-1"}:
        return False
    times = pd.to_numeric(trials["rt"], errors="coerce")
    fastest_right, slowest_right = times[marks == "1"].agg(["min", "max"])
    return bool(times[marks == "-1"].between(fastest_right, slowest_right).mean() > 0.7)


def _refuse_implausible_marks(
    source: ResponseSource, rows: pd.Series, correct: pd.Series, is_named_by_user: bool
) -> None:
    """Refuse marks that are readable, but seem to mean something else than who was right.

    They may never be right, or mark the errors, or hold each item's expected answer.
    """
    trials = source.trials[rows]
    if len(trials) < MIN_MARKS:
        return
    column = source.roles["correct"][0]
    accuracy = correct[rows].mean()
    if accuracy == 0:
        raise _no_right_answer_error(source, column)
    is_comparison = ":" in column
    is_chosen_by_program = not is_named_by_user and any(
        "correct" in export.roles for export in source.exports
    )
    min_accuracy = 0.5 if ERROR_COLUMN_NAME.fullmatch(column) else MIN_PLAUSIBLE_ACCURACY
    if not (is_comparison or is_chosen_by_program) and accuracy < min_accuracy:
        usual_mark = trials["correct"][correct[rows] == 0].mode()[0]
        rare_mark = trials["correct"][correct[rows] == 1].mode()[0]
        raise OptsegError(
            f'By "{column}", only {accuracy:.0%} of the answers are right, so it seems to mark the '
            f"errors. If so, add {option('columns', f'correct={column}:{usual_mark}')}. If the "
            f"task was that hard, write correct={column}:{rare_mark}."
        )
    if not is_named_by_user and _is_constant_within_items(trials, correct[rows]):
        raise OptsegError(
            f'"{column}" is the same for everyone who had an item, so it seems to hold the '
            f"expected answer. {_advice_to_compare(source, rows)} If it does say who was right, "
            f"add {option('columns', f'correct={column}')}."
        )


def _no_right_answer_error(source: ResponseSource, column: str) -> OptsegError:
    """Return the error for a column, or a pair "ANSWER:EXPECTED", by which no answer is right."""
    if ":" in column:
        answer_column, _, expected = column.partition(":")
        return OptsegError(
            f'No answer is right: "{answer_column}" never agrees with "{expected}". Check that '
            "both write the answers in the same way."
        )
    pair = "ANSWER:EXPECTED"
    if source.has_column("response") and source.has_column("correct_response"):
        pair = "response:correct_response"
    return OptsegError(
        f'By "{column}", no answer at all is right, so it seems not to have been scored. Name '
        f"two columns that should agree, as in {option('columns', f'correct={pair}')}, or "
        "write correct=none."
    )


def _is_constant_within_items(trials: pd.DataFrame, correct: pd.Series) -> bool:
    """Return whether everyone has the same mark on an item, with enough data to rule out chance."""
    if "item" not in trials:
        return False
    if not MIN_SHARE_OF_EACH_MARK < (correct == 1).mean() < 1 - MIN_SHARE_OF_EACH_MARK:
        return False
    items = trials["item"]
    n_people = trials["participant"].groupby(items).nunique().median()
    return bool(
        n_people >= MIN_PARTICIPANTS_PER_ITEM and correct.groupby(items).nunique().max() == 1
    )


def _likely_answer_column(source: ResponseSource, rows: pd.Series) -> str | None:
    """Return the column that seems to hold people's answers, if the marks are the expected ones.

    It agrees with the marks mostly, but not always. Names such as "response" are preferred.
    """
    expected = source.trials["correct"][rows].str.casefold()
    agreement = {
        name: (source.column(name)[rows].str.casefold() == expected).mean()
        for name in source.unused_columns([])
    }
    candidates = [name for name, share in agreement.items() if 0.6 < share < 1]
    well_named = [name for name in candidates if re.search("(?i)key|resp|answer", name)]
    return max(well_named or candidates, key=lambda name: agreement[name], default=None)


def _advice_to_compare(source: ResponseSource, rows: pd.Series) -> str:
    """Return a sentence on how to compare people's answers with a column of expected answers."""
    pair = f"{_likely_answer_column(source, rows) or 'ANSWER'}:{source.roles['correct'][0]}"
    return f"To compare people's answers with it, add {option('columns', f'correct={pair}')}."


def _advice_on_unreadable_marks(
    source: ResponseSource, rows: pd.Series, is_unreadable: pd.Series
) -> str:
    """Return advice for a column of correctness with unknown values, by what it seems to hold."""
    cells = source.trials["correct"]
    marks = cells[rows]
    if pd.to_numeric(marks, errors="coerce").between(0, 1).all():
        return (
            "Those look like proportions, and a model of accuracy needs the single trials. To do "
            f"without it, add {option('columns', 'correct=none')}."
        )
    column = source.roles["correct"][0]
    readable_marks = set(map(_normalise_mark, cells[rows & ~is_unreadable]))
    has_right_and_wrong = not (
        readable_marks.isdisjoint(WORDS_FOR_CORRECT) or readable_marks.isdisjoint(WORDS_FOR_WRONG)
    )
    if is_unreadable[rows].mean() < 0.3 and has_right_and_wrong:
        right_mark = marks[marks.map(_normalise_mark).isin(WORDS_FOR_CORRECT)].mode()[0]
        codes = ",".join(f"correct={code}" for code in cells[is_unreadable].unique()[:5])
        return (
            f"To leave those trials out, add {option('missing', codes)}. To count them as errors, "
            f"name the value that means right, as in correct={column}:{right_mark}."
        )
    shares = marks.value_counts(normalize=True)
    if _likely_answer_column(source, rows) or shares.iloc[0] < 0.6:
        return (
            f"That may be the expected answer. {_advice_to_compare(source, rows)} If one value "
            "means right, name it as in correct=COLUMN:VALUE. To do without, write correct=none."
        )
    suggestion = option("columns", f"correct={column}:{shares.index[0]}")
    return (
        f"Name the value that means right, as in {suggestion}, or two columns that should agree, "
        "as in correct=response:expected."
    )
