"""Each trial's time, correctness and rating, and what becomes of trials without a response."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from optseg.analysis.effects.inputs.correctness import (
    BLANK_TEXTS,
    is_mark_a_missing_code,
    read_correctness,
)
from optseg.analysis.effects.inputs.missing_codes import missing_codes_for
from optseg.analysis.effects.inputs.times import read_times
from optseg.analysis.effects.inputs.unanswered import (
    find_trials_at_deadline,
    find_trials_without_key,
    has_no_go_trials,
    is_in_other_go_no_go_stage,
    is_marked_as_unanswered,
    note_response_window,
)
from optseg.analysis.effects.models.outcomes import MAX_ORDINAL_POINTS
from optseg.analysis.effects.screening.reasons import NO_TIME, TIME_OUT, AppliedRules
from optseg.analysis.effects.spec import AnalyseSpec
from optseg.analysis.responses.ratings import check_ratings, parse_rating_scale, read_ratings
from optseg.analysis.responses.screening import ExclusionReasons, apply_time_rules
from optseg.analysis.responses.sources import ResponseSource
from optseg.analysis.responses.trials import role_or_blank
from optseg.core.errors import OptsegError, counted
from optseg.core.option_names import option

# So many of the errors must lack a time, to show that someone has removed the times of errors.
MIN_BLANKED_ERRORS = 5
MIN_BLANKED_SHARE = 0.95


class Answers(NamedTuple):
    """What the participants did on each row of the source."""

    table: pd.DataFrame  # those of the columns rt (in ms), correct and rating that the study has
    is_unanswered: pd.Series


def read_answers(
    source: ResponseSource,
    spec: AnalyseSpec,
    reasons: ExclusionReasons,
    is_trial: pd.Series,
    rules: AppliedRules,
) -> Answers:
    """Read each trial's time, correctness and rating, and find those that had no response.

    Trials that give nothing to analyse are left out through `reasons`. `is_trial` also holds for
    those that the analysis is not about, such as the no-go trials.
    """
    trials = source.trials
    # The time that a rating took is no outcome, unless the user names it.
    is_rt_named = "rt" in spec.columns and "rt" in trials
    if "rating" not in trials or "correct" in trials or is_rt_named:
        if "correct" in trials:
            reasons.exclude(is_mark_a_missing_code(source, spec), "no value for accuracy")
            reasons.refuse_if_none_left()
        answers = _read_times_and_correctness(source, spec, reasons.is_included, is_trial)
        _resolve_unanswered_trials(source, spec, reasons, answers, is_trial, rules)
    elif spec.count_misses:
        raise OptsegError(f"{option('count_misses', True)} needs answers that are right or wrong.")
    else:
        answers = Answers(pd.DataFrame(index=trials.index), is_marked_as_unanswered(source))
    if "rating" in trials:
        ratings = _read_checked_ratings(source, spec, reasons)
        if answers.table.columns.empty:
            reasons.exclude(ratings.isna() | answers.is_unanswered, "no response")
            apply_time_rules(source, source.scoring, reasons, is_min_rt_from_user=False)
        answers.table["rating"] = ratings
    elif source.study and source.has_column("confidence"):
        source.notes.append(
            f"To test effects on confidence too, add {option('columns', 'rating=confidence')}."
        )
    reasons.refuse_if_none_left()
    return answers


def _read_checked_ratings(
    source: ResponseSource, spec: AnalyseSpec, reasons: ExclusionReasons
) -> pd.Series:
    """Return each trial's rating as a number, after a check of the scale.

    Trials whose rating cannot be read are left out.
    """
    trials = source.trials
    codes = missing_codes_for(source, spec.missing, "rating")
    scale = parse_rating_scale(spec.scale, codes.general_and_specific)
    is_wide = bool(spec.wide or source.tables[0].questions)
    ratings = read_ratings(trials, scale, is_wide)
    is_rated = reasons.is_included & ratings.notna()
    check_ratings(trials[is_rated], ratings[is_rated], scale)
    reasons.exclude(np.isinf(ratings), "the rating is not a number")
    lowest, highest = ratings[reasons.is_included].agg(["min", "max"])
    # Scales with these ends mostly start at 1.
    if scale.ends is None and lowest == 0 and highest in (5, 7, 9):
        source.notes.append(
            f"The ratings run from 0 to {highest:g}. If 0 means no answer, add "
            f"{option('missing', 'rating=0')}."
        )
    return ratings


def _read_times_and_correctness(
    source: ResponseSource, spec: AnalyseSpec, rows: pd.Series, is_trial: pd.Series
) -> Answers:
    """Read the columns rt and correct, and find the trials without a response by every sign of it.

    Only the marked `rows` have to be readable, and only those that were answered keep their time.
    """
    trials = source.trials
    is_from_optseg = "design" in trials
    table = pd.DataFrame(index=trials.index)
    is_unanswered = is_marked_as_unanswered(source)
    correct = None
    if "correct" in trials:
        correct = read_correctness(source, rows, spec)
        is_unanswered |= correct < 0
    if "rt" in trials:
        times = read_times(source, rows & ~is_unanswered, spec, correct)
        is_unanswered |= times.ms.isna()
        if correct is None and times.is_negated_error.any():
            correct = (~times.is_negated_error).astype(float).where(rows & ~is_unanswered)
        if not is_from_optseg:
            answered = rows & ~is_unanswered
            is_unanswered |= find_trials_without_key(source, times.ms, correct, answered)
            answered = rows & ~is_unanswered
            is_unanswered |= find_trials_at_deadline(source, times.ms, correct, answered, is_trial)
        table["rt"] = times.ms.where(rows & ~is_unanswered)
        if correct is not None and spec.max_rt is None:
            note_response_window(source, table["rt"], correct)
    elif not is_from_optseg:
        no_times = pd.Series(np.nan, trials.index)
        is_unanswered |= find_trials_without_key(source, no_times, correct, rows & ~is_unanswered)
    if correct is not None:
        table["correct"] = correct.where(correct >= 0).astype("Int64")
    return Answers(table, is_unanswered)


def _resolve_unanswered_trials(
    source: ResponseSource,
    spec: AnalyseSpec,
    reasons: ExclusionReasons,
    answers: Answers,
    is_trial: pd.Series,
    rules: AppliedRules,
) -> None:
    """Leave out the trials without a response, or else mark them in `answers` as right or wrong.

    They are marked if the user asks to count misses, or if the task has no-go trials.
    """
    table, is_unanswered = answers
    if "correct" not in table and spec.count_misses:
        table["correct"] = (~is_unanswered).astype("Int64")
    if "correct" not in table:
        reasons.exclude(_has_unexplained_blank_time(source), NO_TIME)
        reasons.exclude(is_unanswered, TIME_OUT)
        if "correct" not in spec.columns:
            _note_missing_correctness(source)
        return
    is_right = table["correct"].isin([1])
    is_withheld = is_unanswered[is_trial & is_right]
    in_task = is_trial & ~is_in_other_go_no_go_stage(source, reasons.is_included, is_withheld)
    is_go_no_go = has_no_go_trials(source, in_task & is_right, in_task & is_unanswered)
    rules.counts_misses = spec.count_misses or is_go_no_go
    if is_go_no_go:
        is_miss = is_unanswered & ~is_right
        table["correct"] = table["correct"].mask(is_miss, 0)
        source.notes.append(
            "Giving no response can be right here, as in go/no-go. So a missed response is an "
            f"error, in {counted(int((is_miss & reasons.is_included).sum()), 'trial')}."
        )
    elif spec.count_misses:
        table["correct"] = table["correct"].mask(is_unanswered, 0)
    else:
        _exclude_time_outs(source, reasons, answers)
    if "rt" not in table:
        reasons.exclude(table["correct"].isna(), "not marked as right or wrong")
        return
    # Trials are unmarked in reading without a question, for example.
    n_unmarked = int((table["correct"].isna() & ~is_unanswered & reasons.is_included).sum())
    if n_unmarked:
        source.notes.append(
            f"{counted(n_unmarked, 'trial')} are marked neither right nor wrong. Their times count."
        )


def _exclude_time_outs(source: ResponseSource, reasons: ExclusionReasons, answers: Answers) -> None:
    """Leave out the trials without a response, except errors with a blanked time and rated trials.

    A rated one keeps only its rating: its correctness is removed from `answers`.
    """
    table, is_unanswered = answers
    is_right = table["correct"].isin([1])
    is_wrong = table["correct"].isin([0]) & reasons.is_included
    is_blanked_error = _find_blanked_errors(source, is_wrong)
    is_time_out = is_unanswered & ~is_blanked_error
    is_rated = ~role_or_blank(source.trials, "rating").str.lower().isin(BLANK_TEXTS)
    is_only_rated = is_time_out & is_rated & reasons.is_included
    if is_only_rated.any():
        table["correct"] = table["correct"].mask(is_only_rated)
        source.notes.append(
            f"Only the rating counts in {counted(int(is_only_rated.sum()), 'trial')} without a "
            "timed response."
        )
    reasons.exclude(is_right & _has_unexplained_blank_time(source) & ~is_rated, NO_TIME)
    reasons.exclude(is_time_out & ~is_rated, TIME_OUT)


def _has_unexplained_blank_time(source: ResponseSource) -> pd.Series:
    """Return whether each trial's time is blank, although nothing marks it as a time-out.

    That is never so in optseg's own files.
    """
    trials = source.trials
    if "rt" not in trials or "design" in trials:
        return pd.Series(False, trials.index)
    blanks = [cell for cell in trials["rt"].unique() if cell.lower() in BLANK_TEXTS]
    return trials["rt"].isin(blanks) & ~is_marked_as_unanswered(source)


def _find_blanked_errors(source: ResponseSource, is_wrong: pd.Series) -> pd.Series:
    """Mark the errors without a time, with a note, if nearly all errors have had theirs removed."""
    is_blanked = is_wrong & _has_unexplained_blank_time(source)
    if is_blanked.sum() < max(MIN_BLANKED_ERRORS, MIN_BLANKED_SHARE * is_wrong.sum()):
        return pd.Series(False, is_wrong.index)
    source.notes.append(
        f"{is_blanked.sum():,} of the {is_wrong.sum():,} wrong answers have no time. They count as "
        "errors, and not as time-outs."
    )
    return is_blanked


def _note_missing_correctness(source: ResponseSource) -> None:
    """Add a note that no column says what was correct, and one if "response" may hold ratings."""
    source.notes.append(
        "No column says which answers were correct, so the times of errors count too. Name one "
        f"with {option('columns', 'correct=COLUMN')}."
    )
    if source.has_column("response") and "rating" not in source.trials:
        responses = source.column("response")
        if 3 < responses[responses.str.isdecimal()].nunique() <= MAX_ORDINAL_POINTS:
            source.notes.append(
                f'If "response" holds ratings, add {option("columns", "rating=response")}.'
            )
