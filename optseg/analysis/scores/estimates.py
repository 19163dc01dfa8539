"""The table of scores: a row for each item and attribute, rated or not."""

import numpy as np
import pandas as pd

from optseg.analysis.responses.screening import UNKNOWN
from optseg.analysis.responses.sources import Source
from optseg.analysis.responses.trials import OPTIONS
from optseg.analysis.scores.scales import Scale, scale_keys
from optseg.core.errors import OptsegError
from optseg.core.progress import progress_bar
from optseg.core.spelling import option
from optseg.experiment.rating.study import CARRIED_COLUMNS, RatingStudy
from optseg.files.tables.table import NO_TEXT
from optseg.stats import best_worst, ratings
from optseg.stats.reliability import split_half

KEYS = ["item", "item_type", "attribute"]


def estimate(
    scales: list[Scale], method: str, ends: tuple[float, float], study: RatingStudy | None
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The scores, and their reliability."""
    tables, reliability, reversals = [], [], study.reversals if study else {}
    with progress_bar("Scoring") as progress:
        for done, scale in enumerate(scales):
            item, values, rater = scale.items.ravel(), scale.values.ravel(), scale.raters
            trial = np.arange(len(item)) // scale.items.shape[1]
            found = _fitted(scale, method, ends)
            if scale.attribute in reversals:
                found = ratings.Estimates(*(sum(ends) - found[part] for part in (0, 2, 1)))
            attribute = reversals.get(scale.attribute, scale.attribute)
            table = pd.DataFrame({"item": scale.names, "item_type": scale.item_type})
            table = table.assign(attribute=attribute, **found._asdict(), n=np.bincount(item))
            tables.append(table.assign(sd=pd.Series(values).groupby(item).std().to_numpy()))
            unit = rater[trial] if rater is not None and rater.any() else trial
            agreed = split_half(item, values, unit, np.random.default_rng(0))
            reliability.append((attribute, scale.item_type, len(table), len(scale.items), agreed))
            progress(done / len(scales))
    columns = ["attribute", "item_type", "items", "trials", "split_half"]
    return pd.concat(tables, ignore_index=True).round(6), pd.DataFrame(
        reliability, columns=columns
    ).round(3)


def _fitted(scale: Scale, method: str, ends: tuple[float, float]) -> ratings.Estimates:
    item, values, rater = scale.items.ravel(), scale.values.ravel(), scale.raters
    if method != "model":
        unit = np.arange(len(scale.items)) if rater is None else rater
        return ratings.means(item, np.repeat(unit, scale.items.shape[1]), values, ends)
    if "rating" not in scale.trials:
        ranked = np.take_along_axis(scale.items, np.argsort(-scale.values, axis=1), axis=1)
        return best_worst.fit(ranked, len(scale.names), rater)
    if rater is not None and rater.max() >= ratings.MOST_RATERS:
        raise OptsegError(
            f"The model takes {ratings.MOST_RATERS:,} raters. Use {option('method', 'means')}."
        )
    return ratings.modelled(item, rater, values, ends)


def with_every_item(
    table: pd.DataFrame, source: Source, study: RatingStudy | None, reasons: pd.Series
) -> pd.DataFrame:
    """Adds the items that nobody rated, and the columns that go with each item."""
    every = _of_study(study) if study else _of_trials(source, reasons)
    # A best-worst item's type may have been divided, so its attribute is enough to know it by.
    keys = ["item", "attribute"]
    unrated = every[
        ~pd.MultiIndex.from_frame(every[keys]).isin(pd.MultiIndex.from_frame(table[keys]))
    ]
    if len(unrated):
        table = pd.concat([table, unrated[KEYS].drop_duplicates().assign(n=0)], ignore_index=True)
    for name in every.columns.difference(KEYS):
        known = every[["item", name]][every[name] != ""].drop_duplicates()
        if len(known) and known["item"].is_unique:
            table[name] = table["item"].map(known.set_index("item")[name])
    return table


def _of_study(study: RatingStudy) -> pd.DataFrame:
    names = [study.reversals.get(own.name, own.name) for own in study.settings.attributes]
    rows = [
        (item, kind, name) for name in names for kind, own in study.items.items() for item in own
    ]
    every = pd.DataFrame(rows, columns=KEYS)
    return every.assign(**{name: every["item"].map(own) for name, own in study.carried.items()})


def _of_trials(source: Source, reasons: pd.Series) -> pd.DataFrame:
    """Those of real trials, whether or not their answers counted."""
    rows = reasons.str.fullmatch(f"|no response|{UNKNOWN}|rater .*|malformed.*|.*reaction time.*")
    trials, spare = source.trials[rows], source.spare_columns([])
    about = pd.DataFrame(dict(zip(["attribute", "item_type"], scale_keys(trials), strict=True)))
    for name in (name for name in spare if name.lower() in CARRIED_COLUMNS):
        about[name.lower()] = source.column(name)[rows]
    roles = [role for role in ("item", *OPTIONS) if role in trials]
    every = pd.concat(about.assign(item=trials[role]) for role in roles)
    return every[~every["item"].isin(NO_TEXT)].drop_duplicates()
