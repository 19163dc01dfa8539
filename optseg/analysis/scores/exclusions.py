"""Which trials count. Every row that does not is listed, with its reason."""

import numpy as np
import pandas as pd

from optseg.analysis.responses.events import check_event_kinds
from optseg.analysis.responses.programs.common.export import filtered_columns
from optseg.analysis.responses.ratings import (
    RatingScale,
    check_ratings,
    describe_answers,
    has_too_many_unreadable,
)
from optseg.analysis.responses.screening import (
    NON_TRIAL_REASON,
    apply_time_rules,
    exclude_for_lost_focus,
    screen_trials,
)
from optseg.analysis.responses.sections import refuse_mixed_sections
from optseg.analysis.responses.sources import ResponseSource
from optseg.analysis.responses.trials import role_or_blank
from optseg.analysis.scores.scales import shown_items
from optseg.analysis.scores.spec import ScoreSpec
from optseg.core.errors import OptsegError
from optseg.experiment.settings import Scoring
from optseg.experiment.study import Study

_NOT_AN_OPTION = "a choice is not among the options"
_REPEATED_ITEM = "an item is repeated"
_SAME_CHOICES = "best and worst are the same"
_COUNTABLE_FAULTS = (_REPEATED_ITEM, _SAME_CHOICES)  # With any other, a trial cannot be counted.


def scoring_rules(spec: ScoreSpec, study: Study | None) -> Scoring:
    """Return the study's [scoring] settings, or the defaults, overridden by the user's options."""
    overrides: dict[str, float | bool] = {}
    if spec.min_rt is not None:
        overrides["min_rt"] = spec.min_rt
    if spec.max_rt_sd is not None:
        overrides["max_rt_sd"] = spec.max_rt_sd
    if spec.complete_only:
        overrides["count_unfinished"] = False
    rules = study.settings.scoring if study else Scoring()
    return rules.model_copy(update=overrides)


def exclusion_reasons(
    source: ResponseSource, spec: ScoreSpec, rating_scale: RatingScale
) -> pd.Series:
    """Return the first reason to leave out each row of the source, or "" if the row counts.

    Ratings must have their numbers in the column "value".
    """
    trials = source.trials
    rules = scoring_rules(spec, source.study)
    reasons = screen_trials(source, rules, spec.where, spec.leave_out, "rater")
    exclude_for_lost_focus(source, reasons, spec.max_focus_lost, "rater")
    if "rating" in trials:
        is_blank = trials["value"].isna()
        reasons.exclude(is_blank & (trials["item"] == ""), NON_TRIAL_REASON)
    else:
        is_blank = (trials[["best", "worst"]] == "").all(axis=1)
    reasons.exclude(source.marked_trials(lambda export: export.is_unanswered), "no response")
    reasons.exclude(is_blank, "no response")
    _check_answers(source, reasons.is_included, spec.where, rating_scale)
    for fault, has_fault in _malformed_trials(trials).items():
        if not (spec.keep_malformed and fault in _COUNTABLE_FAULTS):
            reasons.exclude(has_fault, f"malformed: {fault}")
    apply_time_rules(source, rules, reasons, is_min_rt_from_user=spec.min_rt is not None)
    return reasons.texts


def _malformed_trials(trials: pd.DataFrame) -> dict[str, pd.Series]:
    """Return each fault that a trial can have, in words, with whether each trial has it."""
    if "rating" in trials:
        return {
            "the item is missing": trials["item"] == "",
            "the rating is not a number": np.isinf(trials["value"]),
        }
    items = shown_items(trials)
    is_incomplete = (items == "").any(axis=1) | (trials["best"] == "") | (trials["worst"] == "")
    is_best_shown = (items == trials[["best"]].to_numpy()).any(axis=1)
    is_worst_shown = (items == trials[["worst"]].to_numpy()).any(axis=1)
    sorted_items = np.sort(items, axis=1)
    has_repeat = (sorted_items[:, 1:] == sorted_items[:, :-1]).any(axis=1)
    return {
        "an item or a choice is missing": is_incomplete,
        _NOT_AN_OPTION: pd.Series(~(is_best_shown & is_worst_shown), trials.index),
        _REPEATED_ITEM: pd.Series(has_repeat, trials.index),
        _SAME_CHOICES: trials["best"] == trials["worst"],
    }


def _check_answers(
    source: ResponseSource, rows: pd.Series, where: list[str], rating_scale: RatingScale
) -> None:
    """Refuse the source if the marked `rows` are not all answers, or if many cannot be read."""
    trials = source.trials
    item_role = "item" if "rating" in trials else "option1"
    rows = rows & (trials[item_role] != "")
    refuse_mixed_sections(source, rows, role_or_blank(trials, "attribute"), filtered_columns(where))
    source.notes += check_event_kinds(source, rows, filtered_columns(where))
    if "rating" in trials:
        check_ratings(trials[rows], trials["value"][rows], rating_scale)
        return
    has_both_choices = (trials[["best", "worst"]] != "").all(axis=1)
    is_unlisted = rows & _malformed_trials(trials)[_NOT_AN_OPTION] & has_both_choices
    if has_too_many_unreadable(int(is_unlisted.sum()), int(rows.sum())):
        unlisted = trials[is_unlisted].assign(choices=trials["best"] + " / " + trials["worst"])
        raise OptsegError(
            f"In {is_unlisted.sum():,} of the {rows.sum():,} trials, best or worst is none of the "
            f"options: {describe_answers(unlisted, 'choices')}. Those columns must hold the items' "
            "own text."
        )
