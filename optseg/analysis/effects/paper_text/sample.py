"""What a paper says of the participants, the procedure and the exclusions, as plain facts."""

from dataclasses import dataclass

import pandas as pd

from optseg.analysis.effects.paper_text.demographics import (
    has_longitudinal_ages,
    summarise_demographics,
)
from optseg.analysis.effects.prepare import PreparedTrials
from optseg.analysis.effects.screening.losses import warnings_on_lopsided_losses
from optseg.analysis.effects.screening.reasons import (
    DISAGREEING_RATER,
    FILLER,
    NO_TIME,
    TRIAL_LOSSES,
    UNLISTED_ITEM,
    AppliedRules,
)
from optseg.analysis.responses.programs.common.export import filtered_columns
from optseg.analysis.responses.screening import COPY_REASON, NON_TRIAL_REASON, PRACTICE_REASON
from optseg.analysis.responses.sources import ResponseSource
from optseg.analysis.responses.trials import NON_REAL_MODES
from optseg.experiment import methods
from optseg.experiment.methods import Demographics
from optseg.files.tables import name_key

# A row with one of these reasons does not show that someone took part.
_REASONS_OF_NO_PARTICIPANT = [
    COPY_REASON,
    NON_TRIAL_REASON,
    *(f"{mode} data" for mode in NON_REAL_MODES),
]
_UNANALYSED_KIND_OF_REASON = {
    PRACTICE_REASON: "practice trials",
    "a filler": "fillers",
    FILLER: "nonwords",
    "attention check": "attention checks",
    UNLISTED_ITEM: "other items than the experimental ones",
}


@dataclass(frozen=True)
class Loss:
    """The trials that were left out for one reason."""

    reason: str
    trials: int
    share: float  # of the trials that the analysis is about


@dataclass(frozen=True)
class Sample:
    """Who took part, what they did, and who and what was left out."""

    n_tested: int
    n_analysed: int
    excluded_people: dict[str, int]  # by reason
    demographics: Demographics  # of those who were analysed
    is_first_age: bool  # of several, in a longitudinal study
    mode: str  # pilot or simulated, for such responses
    procedure: str  # the paragraph of an optseg study
    programs: list[str]  # that wrote the files, for any other study
    trial_range: tuple[int, int]  # the fewest and most that a participant had, before exclusions
    deadline_ms: int | None
    unanalysed_kinds: list[str]  # of trial, such as "fillers"
    where_rules: list[str]  # those of the option `where` that left something out
    has_where_rule_on_times: bool
    n_items: int  # 0 if the trials have none
    n_excluded_items: int
    losses: list[Loss]
    only_rated_share: float  # of trials that have a rating, but no timed response
    is_lopsided: bool  # whether the losses fell more on one condition
    rules: AppliedRules


def collect_sample_facts(prepared: PreparedTrials, missing_codes: list[str]) -> Sample:
    """Collect what a paper says of the participants, the procedure and the exclusions.

    `missing_codes` are the values of the option `missing`. Notes on odd ages go to the source.
    """
    source = prepared.source
    study = source.study
    reasons = prepared.reasons.texts
    people = source.trials["participant"]
    analysed_people = list(prepared.trials["participant"].unique())
    excluded_people = _reasons_by_excluded_participant(
        _with_no_value_reasons(source, reasons), people, analysed_people
    )
    is_of_analysed = people.isin(analysed_people)
    in_scope = prepared.in_scope & is_of_analysed
    n_trials_by_person = in_scope[in_scope].groupby(people).size()
    is_of_excluded_item = reasons.str.startswith("item under")
    lacks_value = reasons.str.startswith("no value") & is_of_analysed
    # The shares of lost trials are of these rows.
    is_counted = (in_scope & ~is_of_excluded_item) | lacks_value
    n_counted = is_counted.sum()
    loss_counts = reasons[is_counted].value_counts().drop("", errors="ignore")
    n_excluded_items = 0
    if is_of_excluded_item.any():
        n_excluded_items = source.trials["item"][is_of_excluded_item].nunique()

    distinct_reasons = set(reasons.unique())
    where_rules = sorted(filter(None, map(_where_rule_in, distinct_reasons)))
    time_columns = {"rt", *map(name_key, source.roles.get("rt", []))}
    where_columns = map(name_key, filtered_columns(where_rules))
    programs = [export.program for export in source.exports if export.program]
    return Sample(
        n_tested=len(analysed_people) + len(excluded_people),
        n_analysed=len(analysed_people),
        excluded_people=excluded_people.value_counts().sort_index(key=_is_by_user).to_dict(),
        demographics=summarise_demographics(source, analysed_people, missing_codes),
        is_first_age=has_longitudinal_ages(source),
        mode=prepared.mode,
        procedure=methods.procedure_text(study, analysed_people, source.tables) if study else "",
        programs=list(dict.fromkeys(programs)),
        trial_range=(int(n_trials_by_person.min()), int(n_trials_by_person.max())),
        deadline_ms=methods.deadline_ms(study) if study else None,
        unanalysed_kinds=[
            kind
            for reason, kind in _UNANALYSED_KIND_OF_REASON.items()
            if reason in distinct_reasons
        ],
        where_rules=where_rules,
        has_where_rule_on_times=not time_columns.isdisjoint(where_columns),
        n_items=prepared.trials["item"].nunique() if "item" in prepared.trials else 0,
        n_excluded_items=n_excluded_items,
        losses=[Loss(str(reason), int(n), n / n_counted) for reason, n in loss_counts.items()],
        only_rated_share=float(prepared.is_only_rated.sum() / n_counted),
        is_lopsided=bool(
            warnings_on_lopsided_losses(prepared.losses, prepared.predictors.categorical)
        ),
        rules=prepared.rules,
    )


def _where_rule_in(reason: str) -> str:
    """Return the rule of `where` that a reason cites, such as "a=b" for "not a=b", or else ""."""
    if reason.startswith("not ") and "=" in reason:
        return reason.removeprefix("not ")
    return ""


def _with_no_value_reasons(source: ResponseSource, reasons: pd.Series) -> pd.Series:
    """Return the reasons, with "no value for COLUMN" where a rule of `where` failed on blanks only.

    That is done for a participant whose rows all fail the rule because its column is blank.
    """
    for reason in reasons.unique():
        rule = _where_rule_in(reason)
        if rule:
            (column,) = filtered_columns([rule])
            is_blank = (reasons == reason) & (source.column(column) == "")
            is_always_blank = is_blank.groupby(source.trials["participant"]).transform("all")
            reasons = reasons.mask(is_always_blank, f"no value for {column}")
    return reasons


def _reasons_by_excluded_participant(
    reasons: pd.Series, people: pd.Series, analysed_people: list[str]
) -> pd.Series:
    """Return one reason for each participant who was not analysed, from the reasons of all rows."""
    is_of_excluded = ~people.isin([*analysed_people, ""])
    rows = is_of_excluded & ~reasons.isin(_REASONS_OF_NO_PARTICIPANT)
    return reasons[rows].groupby(people).agg(_main_reason)


def _main_reason(reasons: pd.Series) -> str:
    """Return the one reason why a participant is excluded, from the reasons of all their rows."""
    for reason in reasons.unique():
        if reason.startswith(DISAGREEING_RATER):
            return DISAGREEING_RATER
        if reason.startswith("participant "):
            return str(reason)
    losses = reasons[reasons.str.startswith(("no value", *TRIAL_LOSSES))]
    if (losses == NO_TIME).mean() > 0.5:
        return NO_TIME
    if losses.nunique() == 1:
        return str(losses.iloc[0])
    if (reasons == PRACTICE_REASON).all():
        return PRACTICE_REASON
    if not losses.empty:
        return "no usable trials"
    failed_rules = [reason for reason in reasons.unique() if _where_rule_in(reason)]
    return str(failed_rules[0]) if len(failed_rules) == 1 else "no such trials"


def _is_by_user(reasons: pd.Index) -> pd.Index:
    """Return whether each reason is that the user left someone out.

    As a key, this sorts the paper's "other reasons" after the stated ones.
    """
    return reasons.map(lambda reason: reason.endswith("by you"))
