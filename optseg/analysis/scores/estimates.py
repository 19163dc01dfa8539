"""The table of scores: a row for each item and attribute, rated or not."""

import numpy as np
import pandas as pd

from optseg.analysis.responses.screening import UNKNOWN_ITEM_REASON
from optseg.analysis.responses.sources import ResponseSource
from optseg.analysis.responses.trials import OPTION_ROLES
from optseg.analysis.scores.scales import Scale, attributes_and_item_types
from optseg.core.errors import OptsegError
from optseg.core.option_names import option
from optseg.core.progress import progress_bar
from optseg.experiment.rating.study import CARRIED_COLUMNS, RatingStudy
from optseg.files.tables.table import MISSING_TEXTS
from optseg.stats import best_worst, ratings
from optseg.stats.ratings import Estimates
from optseg.stats.reliability import split_half_reliability

_KEY_COLUMNS = ["item", "item_type", "attribute"]
# A row with one of these reasons, or with none, was a real trial.
_REASONS_OF_REAL_TRIALS = (
    f"|no response|{UNKNOWN_ITEM_REASON}|rater .*|malformed.*|.*reaction time.*"
)


def estimate_scores(
    scales: list[Scale], method: str, ends: tuple[float, float], study: RatingStudy | None
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return a table with each rated item's score, and one with each scale's reliability.

    `ends` are the lowest and highest value of an answer. An attribute that the study reverses is
    mirrored between them, and gets its new name.
    """
    reversed_names = study.reversals if study else {}
    score_tables = []
    reliabilities = []
    with progress_bar("Scoring") as progress:
        for n_done, scale in enumerate(scales):
            estimates = _fit_scale(scale, method, ends)
            if scale.attribute in reversed_names:
                estimates = _mirror(estimates, ends)
            attribute = reversed_names.get(scale.attribute, scale.attribute)
            score_tables.append(_score_table(scale, attribute, estimates))
            reliabilities.append(
                {
                    "attribute": attribute,
                    "item_type": scale.item_type,
                    "items": len(scale.item_names),
                    "trials": len(scale.items),
                    "split_half": _reliability(scale),
                }
            )
            progress(n_done / len(scales))
    scores = pd.concat(score_tables, ignore_index=True)
    return scores.round(6), pd.DataFrame(reliabilities).round(3)


def _fit_scale(scale: Scale, method: str, ends: tuple[float, float]) -> Estimates:
    """Return the scores of a scale's items, by a model or else as the plain means of its values."""
    item = scale.items.ravel()
    values = scale.values.ravel()
    rater = scale.rater_numbers
    if method != "model":
        unit = np.arange(len(scale.items)) if rater is None else rater
        return ratings.plain_means(item, np.repeat(unit, scale.n_shown), values, ends)
    if "rating" not in scale.trials:
        ranked = np.take_along_axis(scale.items, np.argsort(-scale.values, axis=1), axis=1)
        return best_worst.fit_scores(ranked, len(scale.item_names), rater)
    if rater is not None and rater.max() >= ratings.MAX_RATERS:
        raise OptsegError(
            f"The model takes {ratings.MAX_RATERS:,} raters at most. Use "
            f"{option('method', 'means')}."
        )
    return ratings.bias_corrected_means(item, rater, values, ends)


def _mirror(estimates: Estimates, ends: tuple[float, float]) -> Estimates:
    """Return the estimates as they would be on a scale whose two ends have changed places."""
    total = sum(ends)
    return Estimates(total - estimates.score, total - estimates.high, total - estimates.low)


def _score_table(scale: Scale, attribute: str, estimates: Estimates) -> pd.DataFrame:
    """Return a row for each of a scale's items: its estimates, and the n and SD of its values."""
    item = scale.items.ravel()
    table = pd.DataFrame({"item": scale.item_names, "item_type": scale.item_type})
    return table.assign(
        attribute=attribute,
        **estimates._asdict(),
        n=np.bincount(item),
        sd=pd.Series(scale.values.ravel()).groupby(item).std().to_numpy(),
    )


def _reliability(scale: Scale) -> float:
    """Return a scale's split-half reliability over raters, if it has several, or over trials."""
    item = scale.items.ravel()
    trial = np.arange(len(item)) // scale.n_shown
    rater = scale.rater_numbers
    unit = rater[trial] if rater is not None and rater.any() else trial
    return split_half_reliability(item, scale.values.ravel(), unit, np.random.default_rng(0))


def add_unrated_items_and_item_columns(
    scores: pd.DataFrame, source: ResponseSource, study: RatingStudy | None, reasons: pd.Series
) -> pd.DataFrame:
    """Return the scores with rows for the items that nobody rated, and the items' own columns.

    Those columns, such as lexicality, are added only if each item has one value in them. `reasons`
    says why each row of the source was left out, or is "" for it.
    """
    all_items = _items_of_study(study) if study else _items_of_trials(source, reasons)
    # A best-worst item's type may have been divided, so its attribute is enough to know it by.
    keys = ["item", "attribute"]
    rated = pd.MultiIndex.from_frame(scores[keys])
    unrated = all_items[~pd.MultiIndex.from_frame(all_items[keys]).isin(rated)]
    if len(unrated):
        empty_rows = unrated[_KEY_COLUMNS].drop_duplicates().assign(n=0)
        scores = pd.concat([scores, empty_rows], ignore_index=True)
    for column in all_items.columns.difference(_KEY_COLUMNS):
        filled = all_items[["item", column]][all_items[column] != ""].drop_duplicates()
        if len(filled) and filled["item"].is_unique:
            scores[column] = scores["item"].map(filled.set_index("item")[column])
    return scores


def _items_of_study(study: RatingStudy) -> pd.DataFrame:
    """Return a row for each item and attribute of a study, with the columns that it carries."""
    attributes = [
        study.reversals.get(attribute.name, attribute.name)
        for attribute in study.settings.attributes
    ]
    rows = [
        (item, item_type, attribute)
        for attribute in attributes
        for item_type, items in study.items.items()
        for item in items
    ]
    table = pd.DataFrame(rows, columns=_KEY_COLUMNS)
    carried = {column: table["item"].map(values) for column, values in study.carried.items()}
    return table.assign(**carried)


def _items_of_trials(source: ResponseSource, reasons: pd.Series) -> pd.DataFrame:
    """Return a row for each item and attribute of the real trials, even if no answer counted."""
    is_trial = reasons.str.fullmatch(_REASONS_OF_REAL_TRIALS)
    trials = source.trials[is_trial]
    attributes, item_types = attributes_and_item_types(trials)
    details = pd.DataFrame({"attribute": attributes, "item_type": item_types})
    for column in source.unused_columns([]):
        if column.lower() in CARRIED_COLUMNS:
            details[column.lower()] = source.column(column)[is_trial]
    item_roles = [role for role in ("item", *OPTION_ROLES) if role in trials]
    table = pd.concat(details.assign(item=trials[role]) for role in item_roles)
    return table[~table["item"].isin(MISSING_TEXTS)].drop_duplicates()


def add_unknown_shares(
    scores: pd.DataFrame, source: ResponseSource, reasons: pd.Series
) -> pd.DataFrame:
    """Add the column "unknown": the share of an item's trials on which it was not known.

    The scores stay as they are if raters had no way to say that they did not know an item.
    """
    if "unknown" not in source.trials:
        return scores
    reasons_of_answered = reasons[reasons.isin(["", UNKNOWN_ITEM_REASON])]
    shares = (reasons_of_answered == UNKNOWN_ITEM_REASON).groupby(source.trials["item"]).mean()
    return scores.assign(unknown=scores["item"].map(shares).round(4))
