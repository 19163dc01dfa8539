"""The reasons to leave out a trial that hold for every kind of response.

`person_word` is what the reasons call a person: "participant" or "rater".
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from optseg.analysis.responses.copies import copied_rows
from optseg.analysis.responses.sources import ResponseSource
from optseg.analysis.responses.trials import (
    FAILED_TEXTS,
    NON_REAL_MODES,
    PASSED_TEXTS,
    normalise_outcomes,
    role_or_blank,
)
from optseg.core.errors import OptsegError, counted, listing, unknown_name_error
from optseg.core.option_names import option
from optseg.experiment.settings import Scoring

COPY_REASON = "a copy of another file"
PRACTICE_REASON = "practice"
NON_TRIAL_REASON = "not a trial"
UNKNOWN_ITEM_REASON = "the rater did not know the item"
WORKED_STUDY_MIN_RT_SECONDS = 3
MAX_TOO_FAST_SHARE = 0.05


class ExclusionReasons:
    """The first reason to leave out each trial.

    `texts` has that reason, which is empty for a trial that counts. `is_included` is the mask of
    the trials that count.
    """

    def __init__(self, source: ResponseSource) -> None:
        """Start with all of the source's trials included."""
        self._source = source
        self.texts = pd.Series("", source.trials.index, object)
        self.is_included = pd.Series(True, source.trials.index)

    def exclude(self, rows: pd.Series, reason: str | pd.Series) -> None:
        """Leave out the trials in the mask `rows`. Any left out before keep their reason."""
        new_rows = rows & self.is_included
        if new_rows.any():
            self.texts = self.texts.mask(new_rows, reason)
            self.is_included = self.is_included & ~new_rows

    def refuse_if_none_left(self) -> None:
        """Refuse to go on if every trial is left out. The notes so far say how to change that."""
        if not self.is_included.any():
            counts = self.texts.value_counts()
            causes = [f"{count:,} ({reason})" for reason, count in counts.items()]
            refusal = f"No trial is left to analyse. Left out: {listing(causes)}."
            raise OptsegError("\n".join([refusal, *self._source.notes]))


def _failed_check_rows(trials: pd.DataFrame) -> pd.Series:
    """Return whether each trial failed an attention check. Refuse an unreadable `passed`."""
    outcomes = normalise_outcomes(role_or_blank(trials, "passed"))
    has_failed = outcomes.isin(FAILED_TEXTS)
    is_unreadable = ~has_failed & ~outcomes.isin(PASSED_TEXTS)
    if is_unreadable.any():
        trial = trials[is_unreadable].iloc[0]
        raise OptsegError(
            f'{trial["file"]}, row {trial["row"]}: "passed" is "{trial["passed"]}", not 1 or 0.'
        )
    return has_failed


def unfinished_rows(trials: pd.DataFrame, is_counted: pd.Series) -> pd.Series | None:
    """Return whether each trial is of a person who stopped early, or None if the files do not say.

    In optseg's own files, those are the people with fewer trials in `is_counted` than were planned.
    Other files need the role `finished`.
    """
    if "of_trials" in trials:
        n_answered = is_counted.groupby(role_or_blank(trials, "participant")).transform("sum")
        return n_answered < pd.to_numeric(trials["of_trials"], errors="coerce")
    outcomes = normalise_outcomes(role_or_blank(trials, "finished"))
    is_readable = outcomes.isin([*FAILED_TEXTS, *PASSED_TEXTS]).all() and (outcomes != "").any()
    return outcomes.isin(FAILED_TEXTS) if is_readable else None


def screen_trials(
    source: ResponseSource,
    rules: Scoring,
    where: Sequence[str],
    leave_out: Sequence[str],
    person_word: str,
) -> ExclusionReasons:
    """Return the reasons to leave out trials that apply to every task, each trial with its first.

    They cover copies, pilot data, the rules of `where`, rows that are no main trials, and people
    who are in `leave_out`, failed attention checks or did not finish. `person_word` is
    "participant" or "rater". Refuse responses from different study designs.
    """
    trials = source.trials
    reasons = ExclusionReasons(source)
    reasons.exclude(copied_rows(trials), COPY_REASON)
    _exclude_non_real_data(trials, reasons)
    if role_or_blank(trials, "design")[reasons.is_included].nunique() > 1:
        raise OptsegError(
            "These responses come from different study designs. Take them one at a time."
        )

    # A failed check counts in any row, so the failures are counted before `where` is applied.
    people = role_or_blank(trials, "participant")
    is_real_original = reasons.is_included
    n_failures = (is_real_original & _failed_check_rows(trials)).groupby(people).transform("sum")
    for rule in where:
        reasons.exclude(~source.is_kept_by_rule(rule), f"not {rule}")

    trial_types = role_or_blank(trials, "trial_type")
    lower_case_types = trial_types.str.lower()
    reasons.exclude(source.marked_trials(lambda export: export.is_non_trial), NON_TRIAL_REASON)
    reasons.exclude(source.marked_trials(lambda export: export.is_practice), PRACTICE_REASON)
    reasons.exclude(lower_case_types == "practice", PRACTICE_REASON)
    reasons.exclude(lower_case_types == "attention", "attention check")
    if unknown_people := set(leave_out) - set(people):
        raise unknown_name_error(person_word, min(unknown_people), people)
    reasons.exclude(people.isin(leave_out), f"{person_word} left out by you")
    has_failed = (n_failures > rules.failed_checks_allowed) & (people != "")
    reasons.exclude(has_failed, f"{person_word} failed an attention check")
    reasons.exclude(lower_case_types == "filler", "a filler")
    if "design" in trials:
        reasons.exclude(trial_types == "study", "the study phase")
    if not rules.count_unfinished:
        is_unfinished = unfinished_rows(trials, is_real_original)
        if is_unfinished is None:
            raise OptsegError(
                f"These files do not say who finished. Leave out {option('complete_only')}, or "
                f"name a column of 1 and 0 with {option('columns', 'finished=COLUMN')}."
            )
        reasons.exclude(is_unfinished, f"{person_word} did not finish")
    reasons.exclude(role_or_blank(trials, "unknown") == "1", UNKNOWN_ITEM_REASON)
    return reasons


def _exclude_non_real_data(trials: pd.DataFrame, reasons: ExclusionReasons) -> None:
    """Leave out pilot and simulated trials.

    If there are no real ones, the pilot's are kept, or failing that the simulated ones.
    """
    modes = role_or_blank(trials, "mode")
    kept_mode = min(modes, default="") if modes.isin(NON_REAL_MODES).all() else ""
    for mode in set(NON_REAL_MODES) - {kept_mode}:
        reasons.exclude(modes == mode, f"{mode} data")


def exclude_for_lost_focus(
    source: ResponseSource, reasons: ExclusionReasons, max_focus_lost: int | None, person_word: str
) -> None:
    """Leave out the people who went to another window or tab more than `max_focus_lost` times.

    With None as the limit, a note names the people who did so at all. Refuse a limit if the files
    do not record this.
    """
    if not source.has_column("focus_lost"):
        if max_focus_lost is not None:
            raise OptsegError(
                f'{option("max_focus_lost")} needs the column "focus_lost", which these files lack.'
            )
        return
    columns = filter(source.has_column, ["focus_lost", "focus_lost_before"])
    per_trial = sum(
        pd.to_numeric(source.column(column), errors="coerce").fillna(0) for column in columns
    )
    people = role_or_blank(source.trials, "participant")
    counts = pd.Series(per_trial).where(reasons.texts != COPY_REASON, 0).groupby(people).sum()
    is_still_included = counts.index.isin(people[reasons.is_included])
    counts = counts[is_still_included & (counts > 0)].sort_values()[::-1]
    if max_focus_lost is not None:
        limit = counted(max_focus_lost, "time")
        reason = f"{person_word} left the study's window more than {limit}"
        reasons.exclude(people.isin(counts.index[counts > max_focus_lost]), reason)
    elif len(counts):
        examples = listing((f"{person} ({count:g})" for person, count in counts.items()), 5)
        source.notes.append(
            f"{counted(len(counts), person_word)} went to another window or tab, this often: "
            f"{examples}. {option('max_focus_lost')} leaves out those above a limit."
        )


def apply_time_rules(
    source: ResponseSource, rules: Scoring, reasons: ExclusionReasons, is_min_rt_from_user: bool
) -> None:
    """Leave out the trials of a rating study that are too fast or too slow by its rules.

    With any such rule, a trial without a time is left out too. `is_min_rt_from_user` says that the
    lower limit was given as an option, and so is applied even if it is the worked study's.
    """
    if rules.min_rt is None and rules.max_rt_sd is None:
        return
    if "rt" not in source.trials:
        raise OptsegError(
            "A reaction-time rule needs the times: name them with "
            f"{option('columns', 'rt=COLUMN')}."
        )
    rt = pd.to_numeric(source.trials["rt"], errors="coerce")
    reasons.exclude(~(rt > 0), "malformed: no reaction time to apply the rule to")
    if rules.min_rt is not None:
        is_too_fast = rt <= rules.min_rt
        too_fast_share = is_too_fast[reasons.is_included].mean()
        # The worked study's limit is for slow choices, and stays in a study whose task is quicker.
        is_left_over = not is_min_rt_from_user and rules.min_rt == WORKED_STUDY_MIN_RT_SECONDS
        if is_left_over and too_fast_share > MAX_TOO_FAST_SHARE:
            source.notes.append(
                f"min_rt = {WORKED_STUDY_MIN_RT_SECONDS} in study.toml is the worked study's "
                f"limit. Here it would drop {too_fast_share:.0%} of the trials, so it was not "
                f"applied. To apply it, add {option('min_rt', WORKED_STUDY_MIN_RT_SECONDS)}."
            )
        else:
            reasons.exclude(is_too_fast, f"reaction time of {rules.min_rt:g} or less")
    if rules.max_rt_sd is not None:
        log_rt = np.log(rt.where(reasons.is_included))
        is_too_slow = log_rt > log_rt.mean() + rules.max_rt_sd * log_rt.std()
        reasons.exclude(
            is_too_slow, f"log reaction time over {rules.max_rt_sd:g} SD above the mean"
        )
