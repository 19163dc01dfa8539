"""Which trials count. Every row that does not is listed, with its reason."""

import numpy as np
import pandas as pd

from optseg.errors import OptsegError
from optseg.rating.settings import Scoring
from optseg.scoring.trials import FAILED, MADE_UP, OPTIONS, check_outcomes


class Rules(Scoring):
    """A study's own [scoring], and what only the command can ask for."""

    keep_malformed: bool = False


def _column(trials: pd.DataFrame, role: str) -> pd.Series:
    return trials[role] if role in trials else pd.Series("", trials.index, object)


def shown_items(trials: pd.DataFrame) -> np.ndarray:
    """Trials x items. Some files list only the unchosen items as options."""
    options = trials[[name for name in OPTIONS if name in trials]].to_numpy(object)
    chosen = trials[["best", "worst"]].to_numpy(object)
    is_listed = (options == chosen[:, :1]).any(axis=1)[chosen[:, 0] != ""]
    unchosen_only = options.shape[1] < 4 and len(is_listed) and is_listed.mean() < 0.5
    return np.hstack([chosen, options]) if unchosen_only else options


def _repeats(trials: pd.DataFrame) -> pd.Series:
    """Rows that another file holds too: in a copy, an earlier copy, or a merged file."""
    roles = ["participant", "attribute", *OPTIONS, "best", "worst", "item", "rating", "rt"]
    content = trials[[role for role in roles if role in trials]]
    mark = pd.util.hash_pandas_object(content, index=False)
    turn = mark.groupby([trials["file"], mark]).cumcount()  # a file may repeat a row by right
    mark = pd.util.hash_pandas_object(pd.DataFrame({"mark": mark, "turn": turn}), index=False)
    files = sorted(
        (own for _, own in mark.groupby(trials["file"], sort=False)), key=len, reverse=True
    )
    repeated = pd.Series(False, trials.index)
    larger: list[set[int]] = []
    for own in files:
        marks = set(own)
        repeated[own.index] = any(marks <= other for other in larger)
        larger.append(marks)
    # Two people may give the same answer, but one person does not twice, in the very same time.
    is_timed = (_column(trials, "participant") != "") & (_column(trials, "rt") != "")
    return repeated | (
        is_timed & mark[~repeated].duplicated().reindex(trials.index, fill_value=False)
    )


def _failed(trials: pd.DataFrame) -> pd.Series:
    outcomes = check_outcomes(_column(trials, "passed"))
    failed = outcomes.isin(FAILED)
    if (strange := ~failed & ~outcomes.isin(["1", "true", "yes", "", "na"])).any():
        row = trials[strange].iloc[0]
        raise OptsegError(
            f'{row["file"]}, row {row["row"]}: "passed" is "{row["passed"]}", not 1 or 0.'
        )
    return failed


def _malformed(trials: pd.DataFrame) -> dict[str, pd.Series]:
    if "rating" in trials:
        numeric = np.isfinite(pd.to_numeric(trials["rating"], errors="coerce"))
        return {"the item is missing": trials["item"] == "", "the rating is not a number": ~numeric}
    shown = shown_items(trials)
    ordered = np.sort(shown, axis=1)
    among = [(shown == trials[[role]].to_numpy()).any(axis=1) for role in ("best", "worst")]
    lacks = (shown == "").any(axis=1) | (trials["best"] == "") | (trials["worst"] == "")
    return {
        "an item or a choice is missing": lacks,
        "a choice is not among the options": pd.Series(~(among[0] & among[1]), trials.index),
        "an item is repeated": pd.Series(
            (ordered[:, 1:] == ordered[:, :-1]).any(axis=1), trials.index
        ),
        "best and worst are the same": trials["best"] == trials["worst"],
    }


def reasons_for(trials: pd.DataFrame, rules: Rules) -> pd.Series:
    """The first reason that applies to each row, or an empty text."""
    reasons = pd.Series("", trials.index, object)

    def exclude(rows: pd.Series, reason: str) -> None:
        reasons[rows & (reasons == "")] = reason

    exclude(_repeats(trials), "a copy of another file")
    mode, kind, person = (_column(trials, role) for role in ("mode", "trial_type", "participant"))
    is_made_up = mode.isin(MADE_UP)
    kept_mode = min(mode[is_made_up], default="") if is_made_up.all() else ""
    for name in set(MADE_UP) - {kept_mode}:
        exclude(mode == name, f"{name} data")
    if _column(trials, "design")[reasons == ""].nunique() > 1:
        raise OptsegError("These responses come from different study designs. Score them apart.")

    live = reasons == ""
    failures = (live & _failed(trials)).groupby(person)
    answered = live.groupby(person).transform("sum")
    exclude(kind.str.lower() == "practice", "practice")
    exclude(kind.str.lower() == "attention", "attention check")
    exclude(
        (failures.transform("sum") > rules.failed_checks_allowed) & (person != ""),
        "rater failed an attention check",
    )
    if not rules.count_unfinished:
        if "of_trials" not in trials:
            raise OptsegError(
                "Only optseg's own files say who finished. Leave out --complete-only."
            )
        exclude(
            answered < pd.to_numeric(trials["of_trials"], errors="coerce"), "rater did not finish"
        )
    answers = trials[["rating"] if "rating" in trials else ["best", "worst"]]
    exclude((answers == "").all(axis=1), "no response")
    for number, (fault, rows) in enumerate(_malformed(trials).items()):
        if number < 2 or not rules.keep_malformed:  # the first two cannot even be counted
            exclude(rows, f"malformed: {fault}")

    if rules.min_rt is not None or rules.max_rt_sd is not None:
        if "rt" not in trials:
            raise OptsegError(
                "A reaction-time rule needs the times: name them with --columns rt=..."
            )
        rt = pd.to_numeric(trials["rt"], errors="coerce")
        exclude(~(rt > 0), "malformed: no reaction time to apply the rule to")
        if rules.min_rt is not None:
            exclude(rt <= rules.min_rt, f"reaction time of {rules.min_rt:g} or less")
        if rules.max_rt_sd is not None:
            log_rt = np.log(rt.where(reasons == ""))
            slow = log_rt > log_rt.mean() + rules.max_rt_sd * log_rt.std()
            exclude(slow, f"log reaction time over {rules.max_rt_sd:g} SD above the mean")
    return reasons
