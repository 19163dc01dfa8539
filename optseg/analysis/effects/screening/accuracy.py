"""The rule that leaves out participants and items whose accuracy is near chance.

Throughout, a `role` is "participant" or "item", and `cells` has the number of each row's condition.
"""

import pandas as pd
from scipy.special import bdtr

from optseg.analysis.effects.screening.losses import is_concentrated_in_one_condition
from optseg.analysis.effects.screening.reasons import AppliedRules
from optseg.analysis.effects.spec import AnalyseSpec
from optseg.analysis.responses.screening import ExclusionReasons
from optseg.analysis.responses.sources import ResponseSource
from optseg.analysis.responses.trials import role_or_blank
from optseg.core.errors import OptsegError, counted, listing
from optseg.core.option_names import option

DEFAULT_MIN_ACCURACY = 0.6
HARD_TASK_ACCURACY = 0.7  # A task is hard if the median participant has less in some condition.
REVERSED_KEYS_ACCURACY = 0.3  # Less is too far below chance for a choice of two.
LARGE_SHARE = 0.2  # of the participants or items
MIN_UNSCORED_ITEMS = 3  # for a warning
# Nobody is judged on fewer answers, or on a score that a good participant often has by bad luck.
MIN_ANSWERS = 10
GOOD_ACCURACY = 0.8
MAX_P_OF_BAD_LUCK = 0.01

_OPTION_OF_ROLE = {"participant": "min_accuracy", "item": "min_item_accuracy"}


def exclude_near_chance(
    source: ResponseSource,
    spec: AnalyseSpec,
    reasons: ExclusionReasons,
    correct: pd.Series,
    is_filler: pd.Series,
    cells: pd.Series,
    rules: AppliedRules,
) -> list[str]:
    """Leave out participants, and then items, with too few right answers. Return any warnings.

    Participants are judged on the fillers too, since someone who always answers "word" is right
    about every word. Without a limit from the user, nothing is left out in a hard task, or if the
    low scores are mostly in one condition. `cells` has the number of each row's condition.
    """
    trials = source.trials
    counts_for_participant = reasons.is_included & correct.notna()
    # Fillers that are mostly wrong are other events, which a program marks as wrong.
    if correct[is_filler].mean() > 0.5:
        counts_for_participant |= is_filler
    by_participant = correct[counts_for_participant].groupby(trials["participant"])
    accuracies = by_participant.mean()
    if spec.min_accuracy is None:
        _refuse_reversed_keys(accuracies[by_participant.size() >= 2 * MIN_ANSWERS])
    cell_accuracies = correct[reasons.is_included].groupby([cells, trials["participant"]]).mean()
    lowest_median = min(accuracies.median(), cell_accuracies.groupby(level=0).median().min())
    is_hard = lowest_median < HARD_TASK_ACCURACY
    if is_hard and (spec.min_accuracy is None or spec.min_item_accuracy is None):
        source.notes.append(
            f"The task is hard: the median participant has {lowest_median:.0%} correct in one "
            "condition. So nobody and no item is left out as near chance, unless you give "
            f"{option('min_accuracy')} or {option('min_item_accuracy')}."
        )
    warnings = _warnings_on_unscored_items(
        trials[reasons.is_included], correct[reasons.is_included]
    )
    is_spared = {
        "participant": is_hard,
        "item": is_hard or _are_hard_items_findings(source, reasons),
    }
    for role, option_name in _OPTION_OF_ROLE.items():
        users_limit = getattr(spec, option_name)
        if role not in trials or users_limit == 0 or (users_limit is None and is_spared[role]):
            continue
        if role == "participant":
            rows = counts_for_participant
        else:
            rows = reasons.is_included & correct.notna()
        scores = _accuracy_by_role(trials, correct, rows, role)
        scores = scores[scores.index.isin(trials[role][reasons.is_included])]
        is_low = scores["accuracy"] < DEFAULT_MIN_ACCURACY
        if users_limit is None and is_concentrated_in_one_condition(
            is_low, cells[reasons.is_included], trials[role]
        ):
            source.notes.append(
                f"The {role}s under {DEFAULT_MIN_ACCURACY:.0%} correct are mostly in one "
                "condition. That may be its effect, so all are kept, unless you give "
                f"{option(option_name)}."
            )
            continue
        warnings += _exclude_inaccurate(source, reasons, role, scores, users_limit, rules)
    return warnings


def _are_hard_items_findings(source: ResponseSource, reasons: ExclusionReasons) -> bool:
    """Return whether an item's low accuracy is a finding in this task, and no sign of a bad item.

    That holds for a forgotten item in recognition. It also holds for a hard one among a few that
    recur, such as the one digit that calls for no response.
    """
    is_recognition = source.has_column("confidence") and "design" in source.trials
    n_items = role_or_blank(source.trials, "item")[reasons.is_included].nunique()
    return is_recognition or n_items < MIN_ANSWERS


def _accuracy_by_role(
    trials: pd.DataFrame, correct: pd.Series, rows: pd.Series, role: str
) -> pd.DataFrame:
    """Return the `accuracy` and `n_answers` of each participant or item, in the marked rows."""
    scores = correct[rows].groupby(trials[role]).mean().to_frame("accuracy")
    if role == "item":
        # One person's repeats of an item are one piece of evidence.
        return scores.assign(n_answers=trials["participant"][rows].groupby(trials[role]).nunique())
    return scores.assign(n_answers=_count_answers(trials[rows], correct[rows]))


def _count_answers(trials: pd.DataFrame, correct: pd.Series) -> pd.Series:
    """Return each person's number of answers. One that stands beside several words counts once."""
    people = trials["participant"]
    if "item" not in trials:
        return people.value_counts()
    answers = trials[["participant", "item"]].assign(correct=correct)
    is_new = (answers != answers.shift()).any(axis=1)
    return is_new.groupby(people).sum() if is_new.mean() < 0.6 else people.value_counts()


def _warnings_on_unscored_items(trials: pd.DataFrame, correct: pd.Series) -> list[str]:
    """Return a warning if many items are never right, as when their expected answer is missing."""
    if "item" not in trials:
        return []
    by_item = correct.groupby(trials["item"]).agg(["sum", "count"])
    never_right = by_item.index[(by_item["sum"] == 0) & (by_item["count"] >= MIN_ANSWERS)]
    if len(never_right) < max(MIN_UNSCORED_ITEMS, LARGE_SHARE * len(by_item)):
        return []
    return [
        f"Nobody was ever right on {len(never_right):,} of the {len(by_item):,} items, such as "
        f"{listing(never_right[:3])}. Check how they were marked. To mark them anew, add "
        f"{option('columns', 'correct=ANSWER:EXPECTED')}."
    ]


def _refuse_reversed_keys(accuracies: pd.Series) -> None:
    """Refuse a sample in which some are nearly always right, and the rest nearly always wrong."""
    is_low = accuracies < REVERSED_KEYS_ACCURACY
    is_high = accuracies > 1 - REVERSED_KEYS_ACCURACY
    are_both_common = min(is_low.mean(), is_high.mean()) >= LARGE_SHARE
    if is_low.sum() >= 2 and are_both_common and (is_low | is_high).mean() > 0.85:
        raise OptsegError(
            "Most participants are nearly always right, or else nearly always wrong, as "
            f"{listing(accuracies.index[is_low])} are. If their keys were the other way round, "
            "give each trial its expected answer, and add "
            f"{option('columns', 'correct=ANSWER:EXPECTED')}. To leave them out, add "
            f"{option('min_accuracy', DEFAULT_MIN_ACCURACY)}. If the marks are right, give 0 there."
        )


def _exclude_inaccurate(
    source: ResponseSource,
    reasons: ExclusionReasons,
    role: str,
    scores: pd.DataFrame,
    users_limit: float | None,
    rules: AppliedRules,
) -> list[str]:
    """Leave out the participants or items whose accuracy is under the limit. Return any warnings.

    `scores` has the `accuracy` and `n_answers` of each. Without a `users_limit`, the default one
    holds, and those with too few answers to judge by are kept.
    """
    option_name = _OPTION_OF_ROLE[role]
    limit = users_limit or DEFAULT_MIN_ACCURACY
    is_low = scores["accuracy"] < limit - 1e-9
    can_be_judged = scores["n_answers"] >= MIN_ANSWERS
    if users_limit is not None or can_be_judged.any():
        rules.min_accuracy[role] = limit
    if users_limit is None:
        n_right = (scores["accuracy"] * scores["n_answers"]).round()
        can_be_judged &= bdtr(n_right, scores["n_answers"], GOOD_ACCURACY) < MAX_P_OF_BAD_LUCK

    warnings = []
    n_unsure = int((is_low & ~can_be_judged).sum())
    if n_unsure:
        sentence = (
            f"Under {limit:.0%} correct, on too few trials to judge by: {counted(n_unsure, role)}."
        )
        if users_limit is None:
            source.notes.append(f"{sentence} They are kept.")
            is_low &= can_be_judged
        else:
            warnings.append(f"{sentence} They are left out, as {option(option_name)} asks.")

    excluded = scores.index[is_low]
    reasons.exclude(source.trials[role].isin(excluded), f"{role} under {limit:.0%} correct")
    sentence = (
        f"Under {limit:.0%} correct, and left out: {counted(len(excluded), role)}, "
        f"{listing(excluded)}."
    )
    if len(excluded) > LARGE_SHARE * len(scores):
        warnings.append(
            f"{sentence} So many can bias the effects. {option(option_name, 0)} keeps them all."
        )
    elif len(excluded):
        source.notes.append(sentence)
    return warnings
