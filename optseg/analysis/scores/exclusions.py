"""Which trials count. Every row that does not is listed, with its reason."""

import numpy as np
import pandas as pd

from optseg.analysis.scores.answers import Points, are_many, check_ratings, shown
from optseg.analysis.scores.events import check_events
from optseg.analysis.scores.sources import Source
from optseg.analysis.scores.spec import ScoreSpec
from optseg.analysis.scores.trials import FAILED, MADE_UP, OPTIONS, PASSED, check_outcomes
from optseg.core.errors import OptsegError, unknown
from optseg.core.spelling import option
from optseg.experiment.settings import Scoring
from optseg.experiment.study import Study
from optseg.files.tables.levels import feature_of

COPY, _NO_OPTION = "a copy of another file", "a choice is not among the options"

WORKED_MIN_RT, MOST_TOO_FAST = 3, 0.05


def rules_of(spec: ScoreSpec, study: Study | None) -> Scoring:
    """The study's own [scoring], and what the user says instead."""
    given = {"min_rt": spec.min_rt, "max_rt_sd": spec.max_rt_sd}
    given |= {"count_unfinished": False} if spec.complete_only else {}
    rules = study.settings.scoring if study else Scoring()
    return rules.model_copy(update={k: v for k, v in given.items() if v is not None})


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
    own = trials.reindex(columns=["participant", "trial", "design"]).fillna("")
    if (own != "").all().all() and own["participant"].str.fullmatch(r"[rs][0-9a-f]{8}").all():
        # optseg's own. The checked copy comes first, and another may have been in a spreadsheet.
        return own.duplicated()
    roles = ["participant", "attribute", *OPTIONS, "best", "worst", "item", "rating", "rt"]
    content = trials[[role for role in roles if role in trials]]
    mark = pd.util.hash_pandas_object(content, index=False)
    turn = mark.groupby([trials["file"], mark]).cumcount()  # a file may repeat a row by right
    mark = pd.util.hash_pandas_object(pd.DataFrame({"mark": mark, "turn": turn}), index=False)
    files = sorted(
        (part for _, part in mark.groupby(trials["file"], sort=False)), key=len, reverse=True
    )
    repeated = pd.Series(False, trials.index)
    larger: list[set[int]] = []
    for part in files:
        marks = set(part)
        repeated[part.index] = any(marks <= other for other in larger)
        larger.append(marks)
    # Two people may give the same answer, but one person does not twice, in the very same time.
    is_timed = (_column(trials, "participant") != "") & (_column(trials, "rt") != "")
    return repeated | (
        is_timed & mark[~repeated].duplicated().reindex(trials.index, fill_value=False)
    )


def _failed(trials: pd.DataFrame) -> pd.Series:
    outcomes = check_outcomes(_column(trials, "passed"))
    failed = outcomes.isin(FAILED)
    if (strange := ~failed & ~outcomes.isin(PASSED)).any():
        row = trials[strange].iloc[0]
        raise OptsegError(
            f'{row["file"]}, row {row["row"]}: "passed" is "{row["passed"]}", not 1 or 0.'
        )
    return failed


def _malformed(trials: pd.DataFrame) -> dict[str, pd.Series]:
    if "rating" in trials:
        unread = np.isinf(trials["value"])
        return {"the item is missing": trials["item"] == "", "the rating is not a number": unread}
    items = shown_items(trials)
    ordered = np.sort(items, axis=1)
    among = [(items == trials[[role]].to_numpy()).any(axis=1) for role in ("best", "worst")]
    lacks = (items == "").any(axis=1) | (trials["best"] == "") | (trials["worst"] == "")
    return {
        "an item or a choice is missing": lacks,
        _NO_OPTION: pd.Series(~(among[0] & among[1]), trials.index),
        "an item is repeated": pd.Series(
            (ordered[:, 1:] == ordered[:, :-1]).any(axis=1), trials.index
        ),
        "best and worst are the same": trials["best"] == trials["worst"],
    }


def did_not_finish(trials: pd.DataFrame, live: pd.Series) -> pd.Series | None:
    """The rows of raters who stopped early, or None if the files do not say."""
    if "of_trials" in trials:
        answered = live.groupby(_column(trials, "participant")).transform("sum")
        return answered < pd.to_numeric(trials["of_trials"], errors="coerce")
    outcomes = check_outcomes(_column(trials, "finished"))
    is_known = outcomes.isin([*FAILED, *PASSED]).all() and (outcomes != "").any()
    return outcomes.isin(FAILED) if is_known else None


def _check_answers(source: Source, rows: pd.Series, where: list[str], points: Points) -> None:
    """Stop if the rows that are left are not all answers, or many cannot be read."""
    trials = source.trials
    rows = rows & (trials["item" if "rating" in trials else "option1"] != "")
    settled = [feature_of(rule, option("where")) for rule in where]
    source.notes += check_events(source, rows, settled)
    if "rating" in trials:
        return check_ratings(trials[rows], trials["value"][rows], points)
    strange = rows & _malformed(trials)[_NO_OPTION] & (trials[["best", "worst"]] != "").all(axis=1)
    if are_many(int(strange.sum()), int(rows.sum())):
        both = trials[strange].assign(choices=trials["best"] + " / " + trials["worst"])
        raise OptsegError(
            f"In {strange.sum():,} of the {rows.sum():,} trials, best or worst is none of the "
            f"options: {shown(both, 'choices')}. Those columns must hold the items' own text."
        )


def _suits(rt: pd.Series, limit: float, notes: list[str]) -> bool:
    """The worked study's limit is for slow choices, and stays in a study whose task is quicker."""
    share = (rt <= limit).mean()
    if limit != WORKED_MIN_RT or not share > MOST_TOO_FAST:
        return True
    notes.append(
        f"min_rt = {WORKED_MIN_RT} in study.toml is the worked study's limit. Here it would drop "
        f"{share:.0%} of the trials, so it was not applied. To apply it, add "
        f"{option('min_rt', WORKED_MIN_RT)}."
    )
    return False


def reasons_for(source: Source, spec: ScoreSpec, points: Points) -> pd.Series:
    """The first reason that applies to each row, or an empty text. Ratings have a `value`."""
    trials, rules = source.trials, rules_of(spec, source.study)
    reasons = pd.Series("", trials.index, object)

    def exclude(rows: pd.Series, reason: str) -> None:
        reasons[rows & (reasons == "")] = reason

    exclude(_repeats(trials), COPY)
    mode, kind, person = (_column(trials, role) for role in ("mode", "trial_type", "participant"))
    is_made_up = mode.isin(MADE_UP)
    kept_mode = min(mode[is_made_up], default="") if is_made_up.all() else ""
    for name in set(MADE_UP) - {kept_mode}:
        exclude(mode == name, f"{name} data")
    if _column(trials, "design")[reasons == ""].nunique() > 1:
        raise OptsegError("These responses come from different study designs. Score them apart.")

    live = reasons == ""
    failures = (live & _failed(trials)).groupby(person)
    for rule in spec.where:  # only now, since a failed check counts in any row
        exclude(~source.fitting(rule), f"not {rule}")
    exclude(kind.str.lower() == "practice", "practice")
    exclude(kind.str.lower() == "attention", "attention check")
    for name in set(spec.leave_out) - set(person):
        raise unknown("rater", name, person)
    exclude(person.isin(spec.leave_out), "rater left out by you")
    exclude(
        (failures.transform("sum") > rules.failed_checks_allowed) & (person != ""),
        "rater failed an attention check",
    )
    if not rules.count_unfinished:
        if (unfinished := did_not_finish(trials, live)) is None:
            raise OptsegError(
                f"These files do not say who finished. Leave out {option('complete_only')}, or "
                f"name a column of 1 and 0 with {option('columns', 'finished=COLUMN')}."
            )
        exclude(unfinished, "rater did not finish")
    if "rating" in trials:
        exclude(trials["value"].isna(), "no response")
    else:
        exclude((trials[["best", "worst"]] == "").all(axis=1), "no response")
    _check_answers(source, reasons == "", spec.where, points)
    for number, (fault, rows) in enumerate(_malformed(trials).items()):
        if number < 2 or not spec.keep_malformed:  # the first two cannot even be counted
            exclude(rows, f"malformed: {fault}")

    if rules.min_rt is not None or rules.max_rt_sd is not None:
        if "rt" not in trials:
            raise OptsegError(
                "A reaction-time rule needs the times: name them with "
                f"{option('columns', 'rt=COLUMN')}."
            )
        rt = pd.to_numeric(trials["rt"], errors="coerce")
        exclude(~(rt > 0), "malformed: no reaction time to apply the rule to")
        if rules.min_rt is not None and (
            spec.min_rt is not None or _suits(rt[reasons == ""], rules.min_rt, source.notes)
        ):
            exclude(rt <= rules.min_rt, f"reaction time of {rules.min_rt:g} or less")
        if rules.max_rt_sd is not None:
            log_rt = np.log(rt.where(reasons == ""))
            slow = log_rt > log_rt.mean() + rules.max_rt_sd * log_rt.std()
            exclude(slow, f"log reaction time over {rules.max_rt_sd:g} SD above the mean")
    return reasons
