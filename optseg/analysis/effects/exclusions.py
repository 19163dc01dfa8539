"""The rules that leave out answers, people and items.

The limits on times are the same for all conditions, and are set without knowing them, since others
add false positives (André, 2022). They are wide, since trimming costs power (Miller, 2023).
"""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from scipy.special import bdtr

from optseg.analysis.effects.spec import AnalyseSpec
from optseg.analysis.responses.screening import Reasons, role_or_blank
from optseg.analysis.responses.sources import Source
from optseg.core.errors import OptsegError, counted, listing, quoted
from optseg.core.spelling import option

TIME_OUT, ANTICIPATION, SLOW = "no response in time", "an anticipation", "slower than"
ONLY_RATED = f"{TIME_OUT}, so only the rating counts"
NO_TIME = "no time was recorded"
TRIAL_LOSSES = (TIME_OUT, NO_TIME, ANTICIPATION, SLOW)  # how those reasons start
DISAGREEING = "rater "  # how the reason of someone who agrees with no one starts
FASTEST_MS, SLOWEST_MS = 100, 60_000
LONG_MS = 10_000  # A slower answer counts, but may distort a plain mean.
SLOWEST_RATIO = 10  # to the time within which nine in ten answers came
NEAR_CHANCE, HARD, MANY = 0.6, 0.7, 0.2
REVERSED = 0.3  # an accuracy that is too far below chance for a choice of two
FEWEST_LOPSIDED = 3  # items or people
# Nobody is judged on fewer answers, or on a score that a good participant often has by bad luck.
FEWEST_ANSWERS, GOOD_ACCURACY, BAD_LUCK = 10, 0.8, 0.01


@dataclass
class Limits:
    """The rules that were applied, whether or not they left anything out."""

    fastest_ms: float | None = None
    slowest_ms: float | None = None
    are_times_default: bool = False
    accuracy: dict[str, float] = field(default_factory=dict)  # for participant and item
    counts_misses: bool = False  # so that a trial without a response counts for accuracy
    judges_agreement: bool = False


def time_limits(rt: pd.Series) -> tuple[float, float]:
    """Return the default limits, outside which a time cannot be that of an answer to its trial."""
    median, ninth_decile = rt.quantile([0.5, 0.9])
    fastest = min(FASTEST_MS, round(median / 2, -1))
    return fastest, max(SLOWEST_MS, round(SLOWEST_RATIO * ninth_decile, -3))


def exclude_by_time(
    spec: AnalyseSpec, reasons: Reasons, rt: pd.Series, limits: Limits, notes: list[str]
) -> None:
    if rt[reasons.live].isna().all():
        return
    fastest, slowest = time_limits(rt[reasons.live])
    limits.fastest_ms = fastest if spec.min_rt is None else spec.min_rt
    limits.slowest_ms = spec.max_rt or slowest
    limits.are_times_default = spec.max_rt is None
    is_fast = (rt < limits.fastest_ms) | (rt <= 0)
    reasons.exclude(is_fast, f"{ANTICIPATION}, under {limits.fastest_ms:g} ms")
    reasons.exclude(rt > limits.slowest_ms, f"{SLOW} {limits.slowest_ms:g} ms")
    kept = rt[reasons.live]
    long = kept[kept > max(LONG_MS, SLOWEST_RATIO * kept.quantile(0.9))]
    if len(long) and spec.max_rt is None:
        notes.append(
            f"Very slow answers count too: {counted(len(long), 'trial')}, of up to "
            f"{long.max() / 1000:.0f} s. They weigh little in the model of log times, but more in "
            f"plain means. {option('max_rt')} sets a limit."
        )


def exclude_near_chance(
    source: Source,
    spec: AnalyseSpec,
    reasons: Reasons,
    correct: pd.Series,
    fillers: pd.Series,
    cells: pd.Series,
    limits: Limits,
) -> list[str]:
    """Leave out people and items with too few right answers, and return any warnings.

    People are judged on the `fillers` too, since someone who always answers "word" is right about
    every word.
    """
    trials, warnings = source.trials, []
    judged = reasons.live & correct.notna()
    if correct[fillers].mean() > 0.5:  # or they are other events, which a program marks as wrong
        judged |= fillers
    people = correct[judged].groupby(trials["participant"]).mean()
    if spec.min_accuracy is None:
        counts = correct[judged].groupby(trials["participant"]).size()
        _refuse_reversed_keys(people[counts >= 2 * FEWEST_ANSWERS])
    by_cell = correct[reasons.live].groupby([cells, trials["participant"]]).mean()
    hardest = min(people.median(), by_cell.groupby(level=0).median().min())
    if hardest < HARD and (spec.min_accuracy is None or spec.min_item_accuracy is None):
        source.notes.append(
            f"The task is hard: the median participant has {hardest:.0%} correct in one condition. "
            "So nobody and no item is left out as near chance, unless you give "
            f"{option('min_accuracy')} or {option('min_item_accuracy')}."
        )
    warnings += _warn_of_unscored_items(trials[reasons.live], correct[reasons.live])
    # A forgotten item is a finding, and no sign of a bad item.
    is_recognition = source.has("confidence") and "design" in trials
    # So is a hard one among a few that recur, such as the one digit that calls for no response.
    items = role_or_blank(trials, "item")[reasons.live].nunique()
    has_few_items = items < FEWEST_ANSWERS
    for role, name in (("participant", "min_accuracy"), ("item", "min_item_accuracy")):
        given = getattr(spec, name)
        is_spared = hardest < HARD or (role == "item" and (is_recognition or has_few_items))
        if role not in trials or given == 0 or (given is None and is_spared):
            continue
        rows = judged if role == "participant" else reasons.live & correct.notna()
        marks = correct[rows].groupby(trials[role]).agg(["mean", "size"])
        marks = marks[marks.index.isin(trials[role][reasons.live])]
        # One person's repeats of an item are one piece of evidence.
        if role == "item":
            marks["size"] = trials["participant"][rows].groupby(trials[role]).nunique()
        else:
            marks["size"] = _count_answers(trials[rows], correct[rows])
        is_low = marks["mean"] < NEAR_CHANCE
        if given is None and _fall_on_one_condition(is_low, cells[reasons.live], trials[role]):
            source.notes.append(
                f"The {role}s under {NEAR_CHANCE:.0%} correct are mostly in one condition. That "
                f"may be its effect, so all are kept, unless you give {option(name)}."
            )
            continue
        warnings += _exclude_inaccurate(source, reasons, role, marks, name, given, limits)
    return warnings


def _warn_of_unscored_items(trials: pd.DataFrame, correct: pd.Series) -> list[str]:
    """Return a warning if many items are never right, as when their expected answer is missing."""
    if "item" not in trials:
        return []
    marks = correct.groupby(trials["item"]).agg(["sum", "count"])
    never = marks.index[(marks["sum"] == 0) & (marks["count"] >= FEWEST_ANSWERS)]
    if len(never) < max(FEWEST_LOPSIDED, MANY * len(marks)):
        return []
    return [
        f"Nobody was ever right on {len(never):,} of the {len(marks):,} items, such as "
        f"{listing(never[:3])}. Check how they were marked. To mark them anew, add "
        f"{option('columns', 'correct=ANSWER:EXPECTED')}."
    ]


def _count_answers(trials: pd.DataFrame, correct: pd.Series) -> pd.Series:
    """Return each person's number of answers. One that stands beside several words counts once."""
    people = trials["participant"]
    if "item" not in trials:
        return people.value_counts()
    answers = trials[["participant", "item"]].assign(correct=correct)
    is_new = (answers != answers.shift()).any(axis=1)
    return is_new.groupby(people).sum() if is_new.mean() < 0.6 else people.value_counts()


def _refuse_reversed_keys(accuracies: pd.Series) -> None:
    """Refuse a sample in which some are nearly always right, and the rest nearly always wrong."""
    is_low, is_high = accuracies < REVERSED, accuracies > 1 - REVERSED
    are_two_kinds = min(is_low.mean(), is_high.mean()) >= MANY and (is_low | is_high).mean() > 0.85
    if is_low.sum() >= 2 and are_two_kinds:
        raise OptsegError(
            f"Most participants are nearly always right, or else nearly always wrong, as "
            f"{listing(accuracies.index[is_low])} are. If their keys were the other way round, "
            "give each trial its expected answer, and add "
            f"{option('columns', 'correct=ANSWER:EXPECTED')}. To leave them out, add "
            f"{option('min_accuracy', NEAR_CHANCE)}. If the marks are right, give 0 there."
        )


def _fall_on_one_condition(is_low: pd.Series, cells: pd.Series, units: pd.Series) -> bool:
    """Return whether a rule takes far more of one condition's items or people than of another's.

    `is_low` has a row for each of the `units`.
    """
    if not is_low.any():
        return False
    conditions = cells.groupby(units).agg(frozenset).reindex(is_low.index).dropna()
    is_low = is_low[conditions.index]
    for suspected in conditions[is_low].unique():
        low_within = is_low[conditions == suspected]
        # Someone who only lacks a few of these conditions is not in another one.
        low_elsewhere = is_low[conditions.map(suspected.isdisjoint)]
        is_many = low_within.sum() >= FEWEST_LOPSIDED and low_within.mean() >= MANY
        can_tell = len(low_elsewhere) >= FEWEST_LOPSIDED
        if is_many and can_tell and low_elsewhere.mean() < low_within.mean() / 4:
            return True
    return False


def _exclude_inaccurate(
    source: Source,
    reasons: Reasons,
    role: str,
    marks: pd.DataFrame,
    setting: str,
    given: float | None,
    limits: Limits,
) -> list[str]:
    """`marks` has the `mean` and `size` of each participant's answers, or each item's."""
    limit, warnings = given or NEAR_CHANCE, []
    is_low, has_enough = marks["mean"] < limit - 1e-9, marks["size"] >= FEWEST_ANSWERS
    if given is not None or has_enough.any():
        limits.accuracy[role] = limit
    if given is None:
        right = (marks["mean"] * marks["size"]).round()
        has_enough &= bdtr(right, marks["size"], GOOD_ACCURACY) < BAD_LUCK
    if unsure := int((is_low & ~has_enough).sum()):
        sentence = (
            f"Under {limit:.0%} correct, on too few trials to judge by: {counted(unsure, role)}."
        )
        if given is None:
            source.notes.append(f"{sentence} They are kept.")
        else:
            warnings.append(f"{sentence} They are left out, as {option(setting)} asks.")
    if given is None:
        is_low &= has_enough
    low = marks.index[is_low]
    reasons.exclude(source.trials[role].isin(low), f"{role} under {limit:.0%} correct")
    sentence = (
        f"Under {limit:.0%} correct, and left out: {counted(len(low), role)}, {listing(low)}."
    )
    if len(low) > MANY * len(marks):
        warnings.append(
            f"{sentence} So many can bias the effects. {option(setting, 0)} keeps them all."
        )
    elif len(low):
        source.notes.append(sentence)
    return warnings


def exclude_disagreeing(
    source: Source, reasons: Reasons, ratings: pd.Series, cells: pd.Series, limits: Limits
) -> None:
    """Leave out raters who agree with no one, by the rule of `score`."""
    from optseg.analysis.scores.agreement import rater_agreement_table

    trials = source.trials
    # Without each rater's own effects, or those who show none would be left out for that.
    centred = ratings[reasons.live]
    centred = centred - centred.groupby([trials["participant"], cells]).transform("mean")
    kept = trials[reasons.live].assign(value=centred)
    showings = cells[reasons.live].groupby([kept["participant"], kept["item"]]).nunique()
    if showings.median() > 1:  # then an item may rightly get another rating in each condition
        kept["item"] = kept["item"] + " " + cells[reasons.live].astype(str)
    raters = rater_agreement_table(kept).set_index("participant")
    verdicts = raters["verdict"][raters["flagged"]]
    people = trials["participant"]
    if _fall_on_one_condition(raters["flagged"], cells[reasons.live], people):
        source.notes.append(
            f"These raters agree with no other: {listing(verdicts.index)}. They are mostly in one "
            f"group, which may just rate differently. So they count, unless they are in "
            f"{option('leave_out')}."
        )
        return
    reasons.exclude(people.isin(verdicts.index), DISAGREEING + people.map(verdicts).astype(str))
    limits.judges_agreement = True
    if len(verdicts):
        source.notes.append(
            f"Left out, as they agree with no other rater: {listing(map(quoted, verdicts.index))}. "
            f"{option('keep_flagged', True)} keeps them."
        )


def listed(trials: pd.DataFrame, reasons: Reasons) -> pd.DataFrame:
    about = [name for name in ("file", "row", "participant", "item") if name in trials]
    table = trials[about].assign(reason=reasons.texts)
    return table[~np.asarray(reasons.live)].reset_index(drop=True)
