"""Where the exclusions fall: on which conditions, and on which people."""

import pandas as pd
from scipy.special import chdtrc

from optseg.analysis.effects.models.predictors import Predictor
from optseg.analysis.effects.screening.reasons import TRIAL_LOSSES
from optseg.core.errors import listing

ALPHA = 0.01  # of the test that a factor's levels lost equal shares
MIN_GAP_IN_SHARES = 0.01  # between the shares of trials that two levels lost
MIN_GAP_FOR_WHOLE_UNITS = 0.1  # the same for whole people and items, who take many trials at once
MIN_TRIALS_OF_PARTICIPANT = 10  # for a warning that they lost many
# A rule falls on one condition only if it takes this many of its people or items, and this share.
MIN_CONCENTRATED_UNITS = 3
MIN_CONCENTRATED_SHARE = 0.2


def losses_by_condition(reasons: pd.Series, levels: pd.DataFrame) -> pd.DataFrame:
    """Count the trials that each reason took from each condition, with a row for each pair.

    `reasons` is "" for a trial that was kept. `levels` has each trial's level of each factor.
    """
    factor_names = list(levels)
    keys = [levels[name] for name in factor_names]
    if not keys:  # Then all the trials are in one condition.
        keys = [pd.Series("", levels.index)]
    counts = reasons.groupby(keys).value_counts().unstack(fill_value=0)
    totals = counts.sum(axis=1)
    tables = [
        pd.DataFrame({"reason": reason, "left_out": counts[reason], "of_trials": totals})
        for reason in counts
        if reason
    ]
    if not tables:
        return pd.DataFrame(columns=[*factor_names, "reason", "left_out", "of_trials", "share"])
    table = pd.concat(tables).reset_index(drop=not factor_names)
    return table.assign(share=(table["left_out"] / table["of_trials"]).round(4))


def warnings_on_lopsided_losses(losses: pd.DataFrame, factors: list[Predictor]) -> list[str]:
    """Return a warning for each reason that took clearly more trials from one level of a factor.

    `losses` is the table of `losses_by_condition`.
    """
    warnings = []
    for factor in factors:
        for reason, rows in losses.groupby("reason"):
            counts = rows.groupby(factor.name)[["left_out", "of_trials"]].sum()
            shares = counts["left_out"] / counts["of_trials"]
            takes_whole_units = str(reason).startswith(("participant ", "item ", "rater "))
            min_gap = MIN_GAP_FOR_WHOLE_UNITS if takes_whole_units else MIN_GAP_IN_SHARES
            if shares.max() - shares.min() < min_gap or _p_of_equal_shares(counts) >= ALPHA:
                continue
            descriptions = [f'{share:.1%} of "{level}"' for level, share in shares.items()]
            warnings.append(
                f'The trials that were left out ({reason}) are lopsided in "{factor.name}": '
                f"{listing(descriptions, 12)}. That can hide an effect, or make one."
            )
    return warnings


def _p_of_equal_shares(counts: pd.DataFrame) -> float:
    """Return the p value of Pearson's test that `left_out` is the same share of all `of_trials`."""
    share = counts["left_out"].sum() / counts["of_trials"].sum()
    expected = share * counts["of_trials"]
    chi_squared = ((counts["left_out"] - expected) ** 2 / (expected * (1 - share))).sum()
    return float(chdtrc(len(counts) - 1, chi_squared))


def warnings_on_heavy_losses(reasons: pd.Series, people: pd.Series) -> list[str]:
    """Return a warning that names any participants who lost over a third of their trials by time.

    That counts time-outs, missing times, and responses that were too fast or too slow.
    """
    is_lost = reasons.str.startswith(TRIAL_LOSSES)
    by_person = is_lost.groupby(people).agg(share="mean", n_trials="size")
    is_heavy = (by_person["share"] > 1 / 3) & (by_person["n_trials"] >= MIN_TRIALS_OF_PARTICIPANT)
    if not is_heavy.any():
        return []
    descriptions = []
    for person, share in by_person["share"][is_heavy].nlargest(30).items():
        commonest_reason = reasons[is_lost & (people == person)].mode()[0]
        descriptions.append(f"{person} ({share:.0%}, mostly {commonest_reason})")
    return [
        f"These participants lost over a third of their trials: {listing(descriptions)}. Check "
        "that their files have the right columns and units."
    ]


def is_concentrated_in_one_condition(
    is_flagged: pd.Series, cells: pd.Series, units: pd.Series
) -> bool:
    """Return whether a rule flags far more of one condition's items or people than of another's.

    `is_flagged` has a row for each item or person. `units` has each trial's item or person, and
    `cells` its condition.
    """
    if not is_flagged.any():
        return False
    conditions_of_unit = cells.groupby(units).agg(frozenset).reindex(is_flagged.index).dropna()
    is_flagged = is_flagged[conditions_of_unit.index]
    for conditions in conditions_of_unit[is_flagged].unique():
        flags_within = is_flagged[conditions_of_unit == conditions]
        # Someone who only lacks a few of these conditions is not in another one.
        flags_elsewhere = is_flagged[conditions_of_unit.map(conditions.isdisjoint)]
        are_many = (
            flags_within.sum() >= MIN_CONCENTRATED_UNITS
            and flags_within.mean() >= MIN_CONCENTRATED_SHARE
        )
        can_compare = len(flags_elsewhere) >= MIN_CONCENTRATED_UNITS
        if are_many and can_compare and flags_elsewhere.mean() < flags_within.mean() / 4:
            return True
    return False
