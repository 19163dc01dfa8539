"""Score responses."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from optseg.analysis.scores.answers import points_of, read_ratings
from optseg.analysis.scores.estimates import estimate, with_every_item
from optseg.analysis.scores.exclusions import COPY, Rules, did_not_finish, reasons_for
from optseg.analysis.scores.result import Scores
from optseg.analysis.scores.scales import Scale, scales_of
from optseg.analysis.scores.sources import read_source
from optseg.analysis.scores.usage import scale_usage
from optseg.core.arguments import as_rules, named_texts, several, split_commas
from optseg.core.errors import OptsegError, check_choice, listing
from optseg.experiment.study import Study
from optseg.files.tables import Reader, Sheets, TableLike
from optseg.stats.raters import Answers, judge


def score(
    responses: TableLike,
    *,
    method: str = "model",
    columns: str | Mapping[str, str] | None = None,
    where: str | Sequence[str] | Mapping[str, Any] | None = None,
    wide: str | Sequence[str] | None = None,
    scale: str | Sequence[object] | None = None,
    missing: str | float | Sequence[object] | None = None,
    sheet: Sheets = None,
    min_rt: float | None = None,
    max_rt_sd: float | None = None,
    complete_only: bool = False,
    keep_malformed: bool = False,
    keep_flagged: bool = False,
    leave_out: str | Sequence[str] | None = None,
) -> Scores:
    """Score a study's folder, a folder or file of responses, or a DataFrame.

    The arguments are `optseg score`'s options.

    >>> table = pd.DataFrame({"item": ["a", "a", "b", "b"], "rating": [1, 2, 6, 7]})
    >>> score(table, method="means").table["score"].tolist()
    [1.5, 6.5]
    """
    points, reader = points_of(scale, missing), Reader(sheet, names_may_repeat=True)
    source = read_source(responses, reader, named_texts(columns, "--columns"), several(wide))
    trials, study, notes, files = source.trials, source.study, source.notes, reader.files()
    if is_rating := "rating" in trials:
        points = replace(points, ends=points.ends or (study.task.scale if study else None))
        trials["value"] = read_ratings(trials, points, source.is_wide)
    elif scale is not None or missing is not None:
        raise OptsegError("--scale and --missing are for ratings, not for best-worst choices.")
    methods = ("model", "means" if is_rating else "counts")
    check_choice("method for these responses named", method, methods)
    if keep_malformed and method != "counts":
        raise OptsegError("--keep-malformed needs --method counts: no model fits such trials.")
    rules = _rules(study, min_rt, max_rt_sd, complete_only).model_copy(
        update={"keep_malformed": keep_malformed, "where": as_rules(where)}
        | {"leave_out": split_commas(leave_out)}
    )
    reasons = reasons_for(source, rules, points)
    if (kept := trials[reasons == ""]).empty:
        causes = [f"{count:,} for {reason}" for reason, count in reasons.value_counts().items()]
        raise OptsegError(f"No trial is left to score. Excluded: {listing(causes)}.")
    if study and set(kept["design"]) != {study.fingerprint}:
        raise OptsegError("study.toml has changed since these responses were given. Undo that.")

    raters = None
    if "participant" in kept and (kept["participant"] != "").all():
        raters = _judged(kept, list(scales_of(kept, [])))
        if not keep_flagged:
            why = raters[raters["flagged"]].set_index("participant")["verdict"]
            reasons.update("rater " + kept["participant"].map(why).dropna().astype(object))
            kept = trials[reasons == ""]
    elif is_rating and method == "model":
        notes.append("Not every trial names its participant, so the scores are plain means.")
    ends = points.ends or (kept["value"].min(), kept["value"].max()) if is_rating else (-1, 1)
    table, reliability = estimate(list(scales_of(kept, notes)), method, ends, study)
    listed = trials.reindex(columns=["file", "row", "participant"]).assign(reason=reasons)
    return Scores(
        table=with_every_item(table, source, reasons),
        reliability=reliability,
        raters=raters,
        exclusions=listed[reasons != ""].reset_index(drop=True),
        usage=scale_usage(kept["value"], ends) if is_rating else None,
        method=method,
        keeps_flagged=keep_flagged,
        mode=kept["mode"].iloc[0] if "mode" in kept else "",
        notes=notes + _rule_notes(trials, reasons, rules, study),
        files=files,
    )


def _rules(
    study: Study | None, min_rt: float | None, max_rt_sd: float | None, complete_only: bool
) -> Rules:
    """The study's own, and what the user says instead."""
    if any(value is not None and not value >= 0 for value in (min_rt, max_rt_sd)):
        raise OptsegError("--min-rt and --max-rt-sd cannot be negative.")
    rules = Rules(**study.settings.scoring.model_dump()) if study else Rules()
    given = {"min_rt": min_rt, "max_rt_sd": max_rt_sd, "is_min_rt_chosen": min_rt is not None}
    given |= {"count_unfinished": False} if complete_only else {}
    return rules.model_copy(update={k: v for k, v in given.items() if v is not None})


def _judged(kept: pd.DataFrame, scales: list[Scale]) -> pd.DataFrame:
    """A row for each rater, over all the scales together."""
    trials = kept["participant"].value_counts().sort_index()
    starts = np.cumsum([0] + [len(scale.names) for scale in scales])
    parts = [
        (
            np.repeat(trials.index.get_indexer(scale.trials["participant"]), scale.items.shape[1]),
            start + scale.items.ravel(),
            (scale.values.ravel() - scale.values.mean()) / (scale.values.std() or 1),
        )
        for scale, start in zip(scales, starts, strict=False)
    ]
    is_binary = "value" in kept and kept["value"].nunique() <= 2
    judged = judge(Answers.of(*map(np.concatenate, zip(*parts, strict=True))), is_binary)
    table = trials.rename_axis("participant").reset_index(name="trials").join(judged)
    return table.sort_values("agreement", ignore_index=True, kind="stable")


def _rule_notes(
    trials: pd.DataFrame, reasons: pd.Series, rules: Rules, study: Study | None
) -> list[str]:
    reversals = study.reversals if study else {}
    notes = [f'"{old}" is reversed, and reported as "{new}".' for old, new in reversals.items()]
    unfinished = did_not_finish(trials, reasons != COPY)
    if unfinished is None or "participant" not in trials:
        return ["These files do not say who finished, so any unfinished raters count.", *notes]
    if rules.count_unfinished:
        count = trials["participant"][unfinished & (reasons == "")].nunique()
        return [f"Unfinished raters count ({count} of them).", *notes]
    count = trials["participant"][unfinished].nunique()
    return [f"Unfinished raters do not count ({count} of them).", *notes]
