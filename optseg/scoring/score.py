"""Score responses."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from optseg.arguments import named_texts, several
from optseg.errors import OptsegError, check_choice, listing
from optseg.levels import as_rules
from optseg.progress import progress_bar
from optseg.rating.study import Study
from optseg.scoring import best_worst, quality, ratings
from optseg.scoring.answers import points_of, read_ratings
from optseg.scoring.exclusions import COPY, Rules, did_not_finish, reasons_for
from optseg.scoring.result import Scores
from optseg.scoring.scales import Scale, scales_of
from optseg.scoring.sources import read_source
from optseg.tables import Reader, Sheets, TableLike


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
) -> Scores:
    """Score a study's folder, a folder or file of responses, or a DataFrame.

    The arguments are `optseg score`'s options.

    >>> table = pd.DataFrame({"item": ["a", "a", "b", "b"], "rating": [1, 2, 6, 7]})
    >>> score(table, method="means").table["score"].tolist()
    [1.5, 6.5]
    """
    points, reader = points_of(scale, missing), Reader(sheet)
    source = read_source(responses, reader, named_texts(columns, "--columns"), several(wide))
    trials, study, notes, files = source.trials, source.study, source.notes, reader.files()
    if is_rating := "rating" in trials:
        points = replace(points, ends=points.ends or (study.scale if study else None))
        trials["value"] = read_ratings(trials, points)
    elif scale is not None or missing is not None:
        raise OptsegError(
            "--scale and --missing are for ratings, and these are best-worst choices."
        )
    check_choice(
        "method for these responses named", method, ("model", "means" if is_rating else "counts")
    )
    if keep_malformed and method != "counts":
        raise OptsegError("--keep-malformed needs --method counts: no model fits such trials.")
    if any(value is not None and not value >= 0 for value in (min_rt, max_rt_sd)):
        raise OptsegError("--min-rt and --max-rt-sd cannot be negative.")
    rules = Rules(**study.settings.scoring.model_dump()) if study else Rules()
    given: dict[str, Any] = {
        "min_rt": min_rt,
        "max_rt_sd": max_rt_sd,
        "keep_malformed": keep_malformed,
    }
    given |= {"where": as_rules(where)}
    given |= {"count_unfinished": False} if complete_only else {}
    rules = rules.model_copy(update={k: v for k, v in given.items() if v is not None})
    reasons = reasons_for(source, rules, points)
    kept = trials[reasons == ""]
    if kept.empty:
        causes = [f"{count:,} for {reason}" for reason, count in reasons.value_counts().items()]
        raise OptsegError(f"No trial is left to score. Excluded: {listing(causes)}.")
    if study and set(kept["design"]) != {study.fingerprint}:
        raise OptsegError(
            "study.toml has changed since these responses were given. Undo the change."
        )
    has_raters = "participant" in kept and (kept["participant"] != "").all()
    if is_rating and method == "model" and not has_raters:
        method = "means"
        notes.append("Not every trial names its participant, so the scores are plain means.")

    scales = [_turned(own, study) for own in scales_of(kept, notes)]
    table, reliability, raters = _scored(scales, kept, has_raters, method, study)
    listed = trials.reindex(columns=["file", "row", "participant"]).assign(reason=reasons)
    return Scores(
        table=table,
        reliability=reliability,
        raters=raters,
        exclusions=listed[reasons != ""].reset_index(drop=True),
        method=method,
        is_rating=is_rating,
        mode=kept["mode"].iloc[0] if "mode" in kept else "",
        notes=notes + _rule_notes(trials, reasons, rules) + _reversal_notes(study),
        files=files,
    )


def _scored(
    scales: list[Scale], kept: pd.DataFrame, has_raters: bool, method: str, study: Study | None
) -> tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame | None]:
    """The scores, their reliability, and each rater's agreement with the others."""
    tables, reliability, observations = [], [], []
    with progress_bar("Scoring") as progress:
        for done, scale in enumerate(scales):
            size, item, values = scale.items.shape[1], scale.items.ravel(), scale.values.ravel()
            people = scale.trials["participant"] if has_raters else scale.trials.index.to_series()
            rater = np.repeat(pd.factorize(people)[0], size)
            tables.append(_estimates(scale, method, rater, study))
            unit = rater if rater.max() > 0 else np.arange(len(item)) // size
            agreed = quality.split_half(item, values, unit, np.random.default_rng(0))
            reliability.append(
                (scale.attribute, scale.item_type, len(scale.names), len(people), agreed)
            )
            if has_raters:
                pairs = quality.beside_others(item, values, rater)
                observations.append(pairs.assign(participant=np.repeat(people.to_numpy(), size)))
            progress(done / len(scales))
    raters = None
    if has_raters:
        raters = quality.rater_table(
            pd.concat(observations, ignore_index=True), kept["participant"].value_counts()
        )
    columns = ["attribute", "item_type", "items", "trials", "split_half"]
    return (
        pd.concat(tables, ignore_index=True),
        pd.DataFrame(reliability, columns=columns).round(3),
        raters,
    )


def _rule_notes(trials: pd.DataFrame, reasons: pd.Series, rules: Rules) -> list[str]:
    unfinished = did_not_finish(trials, reasons != COPY)
    if unfinished is None or "participant" not in trials:
        return ["These files do not say who finished, so any unfinished raters count."]
    if rules.count_unfinished:
        count = trials["participant"][unfinished & (reasons == "")].nunique()
        return [f"Unfinished raters count ({count} of them)."]
    return [
        f"Unfinished raters do not count ({trials['participant'][unfinished].nunique()} of them)."
    ]


def _reversal_notes(study: Study | None) -> list[str]:
    return [
        f'"{old}" is reversed, and reported as "{new}".' for old, new in _reversed(study).items()
    ]


def _turned(scale: Scale, study: Study | None) -> Scale:
    """A reversed attribute under its new name. Its values are turned once they are scored."""
    return replace(scale, attribute=_reversed(study).get(scale.attribute, scale.attribute))


def _reversed(study: Study | None) -> dict[str, str]:
    return (
        {a.name: a.reverse_as for a in study.settings.attributes if a.reverse_as} if study else {}
    )


def _estimates(scale: Scale, method: str, rater: np.ndarray, study: Study | None) -> pd.DataFrame:
    item, values = scale.items.ravel(), scale.values.ravel()
    if method != "model":
        centre, half = ratings.means(item, values)
    elif "rating" not in scale.trials:
        ranked = np.take_along_axis(scale.items, np.argsort(-scale.values, axis=1), axis=1)
        centre, error = best_worst.fit(ranked, len(scale.names))
        half = 1.96 * error
    elif rater.max() < ratings.MOST_RATERS:
        centre, half = ratings.without_bias(item, rater, values)
    else:
        raise OptsegError(f"The model takes {ratings.MOST_RATERS:,} raters. Use --method means.")
    if study and scale.attribute in _reversed(study).values():
        ends = {"slider": 100, "likert": 1 + study.settings.likert_points}
        centre = ends.get(study.settings.task, 0) - centre
    table = pd.DataFrame(
        {"item": scale.names, "item_type": scale.item_type, "attribute": scale.attribute}
    )
    return table.assign(
        score=centre, low=centre - half, high=centre + half, n=np.bincount(item)
    ).round(6)
