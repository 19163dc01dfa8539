"""Which trials count. Each rule is put into words, for the results paragraph."""

import re

import numpy as np
import pandas as pd

from optseg.analysis.effects.spec import AnalyseSpec
from optseg.analysis.responses.screening import PRACTICE, Reasons, role_or_blank
from optseg.analysis.responses.sources import Source
from optseg.core.errors import counted, listing
from optseg.core.spelling import option
from optseg.files.tables import Table, name_key

NO_TRIAL, TIME_OUT = "not a trial", "no response in time"
FILLER, UNKNOWN = "a nonword, which is a filler", "not among the items"
ANTICIPATION, SLOW = "an anticipation", "slower than"
TRIAL_LOSSES = (TIME_OUT, ANTICIPATION, SLOW)  # how those reasons start
FASTEST, SLOWEST_MEDIANS, NEAR_CHANCE, HARD, MANY = 200, 5, 0.6, 0.7, 0.2
_KINDS = re.compile(
    r"(?i)type|kind|phase|block|task|part\b|proc|display|stage|section|cond|running"
)
_PRACTICE = re.compile(
    r"(?i)(?<![a-z])prac(?:t)?(?![a-z])|practi[cs]e|warm.?up|oefen|[üu]e?bung|pr[aá]c?tica"
    r"|entra[iî]nement"
)
_NEGATED = re.compile(r"(?i)(?<![a-z])(?:no|non|not|post|after|un)[ _-]?prac")
_YES = ["1", "true", "yes", "y"]


def _lower(table: Table, column: str) -> pd.Series:
    cells = table.cells[column]
    return cells.map({own: str(own).lower().removesuffix(".0") for own in cells.unique()})


def practice_rows(source: Source, factors: list[str]) -> pd.Series:
    """Marked in a column such as phase or block, or by a loop of Builder's."""

    def marked(table: Table) -> pd.Series:
        found = pd.Series(False, table.cells.index)
        for column in table.columns:
            is_named = bool(_PRACTICE.search(column)) and not _NEGATED.search(column)
            if is_named and column.endswith(".thisN"):
                found |= table.cells[column] != ""
            elif is_named and re.fullmatch(r"(?i)(is.?)?[^\W\d_]+(.?trial)?", column):
                found |= name_key(column) not in tested and _lower(table, column).isin(_YES)
            elif _KINDS.search(column) and len(kinds := table.cells[column].unique()) < 30:
                own = [k for k in kinds if _PRACTICE.search(str(k)) and not _NEGATED.search(str(k))]
                rows = table.cells[column].isin(own)
                # Practice may be what the study is about.
                found |= rows & (name_key(column) not in tested or rows.mean() < 0.2)
        return found

    tested = set(map(name_key, factors))
    return source.by_trial({table.name: marked(table) for table in source.tables})


def other_events(source: Source) -> pd.Series:
    """Rows such as instructions and fixation crosses, which hold no answer."""

    def of_gorilla(table: Table) -> pd.Series:
        if table.find("Event Index") and (kind := table.find_first(["Zone Type", "Response Type"])):
            return ~_lower(table, kind).str.match("response|time.?out|timed.?out") & ~_late(table)
        return pd.Series(False, table.cells.index)

    trials = source.trials
    outcomes = trials.reindex(columns=["rt", "correct", "rating"], fill_value="")
    is_empty = (outcomes == "").all(axis=1)
    if "correct" not in trials:  # then only its like tell a time-out from a fixation cross
        kinds = [role_or_blank(trials, "trial_type"), role_or_blank(trials, "item")]
        is_empty = is_empty.groupby(kinds).transform("all")
    elif "rating" not in trials:
        is_empty |= (
            (trials["correct"] == "").groupby(role_or_blank(trials, "item")).transform("all")
        )
    events = source.by_trial({table.name: of_gorilla(table) for table in source.tables})
    return events | is_empty | (trials["item"] == "" if "item" in trials else False)


def _late(table: Table) -> pd.Series:
    found = pd.Series(False, table.cells.index)
    if column := table.find_first(["timed_out", "timeout"]):
        found |= _lower(table, column).isin(_YES)
    if column := table.find_first(["Response Type"]):
        found |= _lower(table, column) == "timedout"
    # OpenSesame gives a time-out the time of the deadline, and None as its response.
    if table.find("response_time") and (column := table.find("response")):
        found |= _lower(table, column).isin(["none", ""]) & (table.cells[column] != "").any()
    return found


def exclude_by_time(spec: AnalyseSpec, reasons: Reasons, rt: pd.Series, rules: list[str]) -> None:
    middle, before = rt[reasons.live].median(), reasons.live.sum()
    fastest = min(FASTEST, round(middle / 2, -1)) if spec.min_rt is None else spec.min_rt
    slowest = spec.max_rt or round(SLOWEST_MEDIANS * middle, -2)
    reasons.exclude((rt < fastest) | (rt <= 0), f"{ANTICIPATION}, under {fastest:g} ms")
    reasons.exclude(rt > slowest, f"{SLOW} {slowest:g} ms")
    lost = 1 - reasons.live.sum() / before
    rules.append(f"responses under {fastest:,g} ms or over {slowest:,g} ms ({lost:.1%})")


def timed_out(source: Source) -> pd.Series:
    return source.by_trial({table.name: _late(table) for table in source.tables})


def exclude_near_chance(
    source: Source,
    spec: AnalyseSpec,
    reasons: Reasons,
    correct: pd.Series,
    fillers: pd.Series,
    rules: list[str],
) -> list[str]:
    """Returns any warnings. People are judged on the `fillers` too, since someone who always
    answers "word" is right about every word."""
    trials, warnings = source.trials, []
    # Unless those rows are some other kind of event, which a program marks as wrong.
    judged = reasons.live | (fillers & (correct[fillers].mean() > 0.5))
    people = correct[judged].groupby(trials["participant"]).mean()
    is_hard = people.median() < HARD
    if is_hard and (spec.min_accuracy is None or spec.min_item_accuracy is None):
        source.notes.append(
            f"The task is hard: the median participant has {people.median():.0%} correct. So "
            "nobody and no item is left out as near chance, unless you give "
            f"{option('min_accuracy')} or {option('min_item_accuracy')}."
        )
    for role, name in (("participant", "min_accuracy"), ("item", "min_item_accuracy")):
        limit = NEAR_CHANCE * (not is_hard) if (given := getattr(spec, name)) is None else given
        if not limit or role not in trials:
            continue
        shares = people if role != "item" else correct[reasons.live].groupby(trials[role]).mean()
        shares = shares[shares.index.isin(trials[role][reasons.live])]
        low = shares.index[shares < limit - 1e-9]
        reasons.exclude(trials[role].isin(low), f"{role} under {limit:.0%} correct")
        rules.append(f"{role}s under {limit:.0%} correct ({len(low):,} of {len(shares):,})")
        said = (
            f"Under {limit:.0%} correct, and left out: {counted(len(low), role)}, {listing(low)}."
        )
        if len(low) > MANY * len(shares):
            warnings.append(
                f"{said} So many can bias the effects. {option(name, 0)} keeps them all."
            )
        elif len(low):
            source.notes.append(said)
    return warnings


def in_words(trials: pd.DataFrame, reasons: Reasons) -> list[str]:
    """What has been left out before any answer was looked at."""
    plain = {
        PRACTICE: "practice trials",
        FILLER: "nonwords",
        UNKNOWN: "other items than those listed",
    }
    found = []
    for reason, people in trials["participant"].groupby(reasons.texts, sort=False):
        if reason in plain:
            found.append(plain[reason])
        elif reason.startswith("participant "):
            why = reason.removeprefix("participant ").replace("left out by you", "we had rejected")
            found.append(f"{counted(people.nunique(), 'participant')} who {why}")
        elif reason.startswith("not ") and "=" in reason:
            found.append(f"trials without {reason.removeprefix('not ').replace('=', ' = ')}")
    return found


def listed(trials: pd.DataFrame, reasons: Reasons) -> pd.DataFrame:
    about = [name for name in ("file", "row", "participant", "item") if name in trials]
    table = trials[about].assign(reason=reasons.texts)
    return table[~np.asarray(reasons.live)].reset_index(drop=True)
