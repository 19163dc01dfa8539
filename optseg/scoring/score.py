"""Score responses."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from optseg.arguments import named_texts
from optseg.errors import OptsegError, check_choice, listing
from optseg.progress import progress_bar
from optseg.rating.study import Study
from optseg.scoring import best_worst, quality, ratings
from optseg.scoring.exclusions import Rules, reasons_for, shown_items
from optseg.scoring.result import Scores
from optseg.scoring.trials import read_source
from optseg.tables import TableLike


@dataclass(frozen=True)
class Scale:
    """The responses whose scores can be compared: one attribute of one type of item."""

    attribute: str
    item_type: str
    trials: pd.DataFrame
    names: np.ndarray
    items: np.ndarray  # trials x items shown, as indices into `names`
    values: np.ndarray  # the same shape: ratings, or +1 for the best and -1 for the worst


def score(
    responses: TableLike,
    *,
    method: str = "model",
    columns: str | Mapping[str, str] | None = None,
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
    source = read_source(responses, named_texts(columns, "--columns"))
    trials, study, notes = source.trials, source.study, source.notes
    is_rating = "rating" in trials
    check_choice(
        "method for these responses named", method, ("model", "means" if is_rating else "counts")
    )
    if keep_malformed and method != "counts":
        raise OptsegError("--keep-malformed needs --method counts: no model fits such trials.")
    if any(value is not None and not value >= 0 for value in (min_rt, max_rt_sd)):
        raise OptsegError("--min-rt and --max-rt-sd cannot be negative.")
    rules = Rules(**study.settings.scoring.model_dump()) if study else Rules()
    given = {"min_rt": min_rt, "max_rt_sd": max_rt_sd, "keep_malformed": keep_malformed}
    given |= {"count_unfinished": False} if complete_only else {}
    rules = rules.model_copy(update={k: v for k, v in given.items() if v is not None})
    reasons = reasons_for(trials, rules)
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

    scales = [_turned(scale, study) for scale in _scales(kept, notes)]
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
    listed = trials.reindex(columns=["file", "row", "participant"]).assign(reason=reasons)
    return Scores(
        table=pd.concat(tables, ignore_index=True),
        reliability=pd.DataFrame(
            reliability, columns=["attribute", "item_type", "items", "trials", "split_half"]
        ).round(3),
        raters=raters,
        exclusions=listed[reasons != ""].reset_index(drop=True),
        method=method,
        is_rating=is_rating,
        mode=kept["mode"].iloc[0] if "mode" in kept else "",
        notes=notes + _rule_notes(trials, kept, rules) + _reversal_notes(study),
    )


def _rule_notes(trials: pd.DataFrame, kept: pd.DataFrame, rules: Rules) -> list[str]:
    if "of_trials" not in trials or "participant" not in trials:
        return ["These files do not say who finished, so any unfinished raters count."]
    last = pd.to_numeric(trials["row"]).groupby([trials["participant"], trials["file"]]).nunique()
    due = pd.to_numeric(trials["of_trials"], errors="coerce").groupby(trials["participant"]).max()
    unfinished = due.index[last.groupby(level=0).max() < due]
    if rules.count_unfinished:
        return [f"Unfinished raters count ({unfinished.isin(kept['participant']).sum()} of them)."]
    return [f"Unfinished raters do not count ({len(unfinished)} of them)."]


def _reversal_notes(study: Study | None) -> list[str]:
    return [
        f'"{old}" is reversed, and reported as "{new}".' for old, new in _reversed(study).items()
    ]


def _scales(trials: pd.DataFrame, notes: list[str]) -> Iterator[Scale]:
    defaults = {"attribute": "score", "item_type": "item"}
    keys = [
        trials.get(role, pd.Series("", trials.index)).replace("", name)
        for role, name in defaults.items()
    ]
    every = trials[["item"]].to_numpy(object) if "rating" in trials else shown_items(trials)
    if every.shape[1] < 3 and "rating" not in trials:
        raise OptsegError("A best-worst trial needs three or more items.")
    for (attribute, item_type), rows in sorted(trials.groupby(keys).indices.items()):
        own, shown = trials.iloc[rows], every[rows]
        if "rating" in own:
            values, parts = own[["rating"]].to_numpy(float), np.zeros(len(own), int)
        else:
            # By place, so that an item that is listed twice is still chosen once.
            best, worst = (
                (shown == own[[role]].to_numpy()).argmax(axis=1) for role in ("best", "worst")
            )
            values, parts = (
                np.eye(shown.shape[1])[best] - np.eye(shown.shape[1])[worst],
                _linked(shown),
            )
        if parts.max() > 0:
            notes.append(
                f'For "{attribute}", the items of type "{item_type}" fall into {parts.max() + 1} '
                "sets that never met in a trial. Each is scored as a type of its own."
            )
        for part in range(parts.max() + 1):
            codes, names = pd.factorize(shown[parts == part].ravel(), sort=True)
            name = f"{item_type} {part + 1}" if parts.max() > 0 else item_type
            yield Scale(
                attribute,
                name,
                own[parts == part],
                names,
                codes.reshape(-1, shown.shape[1]),
                values[parts == part],
            )


def _linked(shown: np.ndarray) -> np.ndarray:
    """For each trial, the number of the set of items that it is linked to through other trials."""
    codes = pd.factorize(shown.ravel(), sort=True)[0].reshape(shown.shape)
    edges = np.repeat(codes[:, 0], shown.shape[1]), codes.ravel()
    graph = sparse.csr_matrix((np.ones(codes.size), edges), shape=(codes.max() + 1,) * 2)
    return connected_components(graph, directed=False)[1][codes[:, 0]]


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
