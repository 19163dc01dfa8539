"""Finished lists, and the folder that holds them."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from optseg.core.arguments import PathLike
from optseg.features.pictures.column import Pictures, passed_over
from optseg.features.pictures.copies import FILE_COLUMN
from optseg.files.folders import result_folder
from optseg.files.pictures.folder import is_picture
from optseg.files.tables import Table, read_table, write_table
from optseg.files.tables.table import kept_as, whole_if_possible
from optseg.stimuli.lists import conditions
from optseg.stimuli.lists.balance import Comparison, balance_table
from optseg.stimuli.lists.extremes import Extremes, find_extremes, passed_by, with_extremes
from optseg.stimuli.lists.pool import Pool
from optseg.stimuli.lists.recipe import fingerprint, write_recipe
from optseg.stimuli.lists.settings import Inputs, Settings
from optseg.stimuli.lists.shortfalls import Shortfall, mismatches, oddities
from optseg.stimuli.lists.sounds import sound_limit
from optseg.stimuli.lists.summary import summary
from optseg.stimuli.lists.unmatched import Unmatched, find_unmatched


@dataclass(repr=False)
class Lists:
    items: pd.DataFrame  # one row an item, with its list
    balance: pd.DataFrame  # one row a feature
    warnings: list[str]  # what did not match
    pool: Pool
    comparison: Comparison
    settings: Settings | None = None  # None for lists that were made elsewhere
    inputs: Inputs = Inputs()
    shortfalls: list[Shortfall] = field(default_factory=list)  # the warnings about balance
    extremes: list[Extremes] = field(default_factory=list)

    @cached_property
    def unmatched(self) -> Unmatched | None:
        """The gaps on other features. They take a moment to measure, and so wait until needed."""
        return find_unmatched(self.pool, self.comparison, self.settings)

    @property
    def confounds(self) -> Unmatched | None:
        """The same, if conditions differ by much."""
        found = self.unmatched if self.pool.factors else None
        return found if found and found.features else None

    @property
    def seed(self) -> int | None:
        return None if self.settings is None else self.settings.seed

    @property
    def notes(self) -> list[str]:
        return self.pool.notes

    @property
    def left_out(self) -> pd.DataFrame:
        """Every item that is in no list, with the reason."""
        spare = pd.Series("not chosen", self.pool.rows[self.comparison.cell < 0], object)
        reasons = pd.concat([*self.pool.left_out, spare]).sort_index()
        ids = self.pool.items.ids[reasons.index]
        return pd.DataFrame({self.pool.items.id: ids, "left_out": reasons}).reset_index(drop=True)

    def as_table(self) -> Table:
        table, own = read_table(self.items), self.pool.items.table
        return table if own is None else replace(table, folder=own.folder)

    def __repr__(self) -> str:
        return summary(self)

    def save(self, folder: PathLike, *, overwrite: bool = False, map: bool = False) -> Path:
        """Write the items, their balance, the report, the recipe and PsychoPy's files.

        `map` adds a UMAP map of the items to the report, which takes about a minute.
        """
        from optseg.stimuli.lists.report import report_page

        kind, pictures = "check" if self.settings is None else "lists", self.pool.items.pictures
        read = [*self.inputs.files, *([] if pictures is None else pictures.paths)]
        with result_folder(folder, overwrite, kind, read) as new:
            items, shown = self.items, self.items
            if self.settings is not None and pictures is not None:
                rows = self.pool.rows[pd.Index(self.pool.ids).get_indexer(items.iloc[:, 0])]
                copies = pictures.copy(rows, new / "conditions")
                items = items.assign(**{FILE_COLUMN: "conditions/" + copies})
                shown = _with_copies(shown, pictures, copies)
            write_table(items, new / "items.csv")
            write_table(self.balance, new / "balance.csv")
            if self.confounds:
                write_table(self.confounds.large.drop(columns="role"), new / "confounds.csv")
            if self.pool.items.table is not None and len(left_out := self.left_out):
                write_table(left_out, new / "left_out.csv")
            if self.settings is not None:
                conditions.write_conditions(shown, self.settings.rotate, new / "conditions")
                mark = fingerprint(self.items)
                write_recipe(self.settings, self.inputs, self.pool, mark, new, Path(folder))
            (new / "report.html").write_bytes(report_page(self, map).encode())
        return Path(folder).expanduser()


def _with_copies(items: pd.DataFrame, pictures: Pictures, copies: pd.Series) -> pd.DataFrame:
    """For PsychoPy, the column that the user knows as the pictures' names the copies."""
    items = items.drop(columns=FILE_COLUMN, errors="ignore")
    is_ours = pictures.column == FILE_COLUMN and is_picture(items.iat[0, 0])
    return items.assign(**{items.columns[0] if is_ours else pictures.column: copies})


def lists_of(
    pool: Pool, settings: Settings, inputs: Inputs, labels: np.ndarray, partners: np.ndarray | None
) -> Lists:
    condition, names = pool.conditions(), pool.condition_names
    numeric_factors = [factor.feature for factor in pool.factors if factor.is_numeric]
    compared = [*pool.weights, *numeric_factors, *([pool.span] if pool.span else [])]
    numbers = [str(number + 1) for number in range(settings.lists)]
    if pool.factors and settings.lists > 1:
        names = [f"{name}_{number}" for name in names for number in numbers]
    comparison = Comparison(
        values=pd.DataFrame({name: pool.values(name) for name in compared}, pool.rows),
        cell=np.where(labels < 0, -1, condition * settings.lists + labels),
        names=names if pool.factors else numbers,
        condition=condition,
        levels={
            factor.feature: np.repeat(levels, settings.lists)
            for factor, levels in zip(pool.factors, pool.level_table.T, strict=True)
            if factor.is_numeric
        },
        span=pool.span,
        directions=pool.directions(),
    )
    if (settings.method, settings.objective) == ("optimise", "distribution"):
        pool.notes += passed_by(comparison, pool.ids)
    items = _item_table(pool, settings, labels, partners)
    pictures, table = pool.items.pictures, pool.items.table
    # The conditions files name the copies, whatever the paths were.
    shown = items.assign(**{pictures.column: ""}) if pictures else items
    treatments = pd.DataFrame({"treatment": settings.rotate}, dtype=object)
    pool.notes += conditions.export_notes(shown) + conditions.export_notes(treatments)
    pool.notes += pictures.notes(pool.rows[labels >= 0]) if pictures else []
    pool.notes += passed_over(table, pool.items.id, pictures) if table else []
    return measured(items, pool, comparison, settings, inputs)


def measured(
    items: pd.DataFrame,
    pool: Pool,
    comparison: Comparison,
    settings: Settings | None,
    inputs: Inputs,
) -> Lists:
    """The lists with their balance, and with all that it falls short in."""
    balance = balance_table(comparison)
    extremes = find_extremes(comparison, balance, pool.ids)
    shortfalls = mismatches(comparison, balance, extremes, pool.ids)
    shortfalls += oddities(comparison) if pool.factors else []
    balance, warnings = with_extremes(balance, extremes), [own.warning for own in shortfalls]
    return Lists(items, balance, warnings, pool, comparison, settings, inputs, shortfalls, extremes)


def _item_table(
    pool: Pool, settings: Settings, labels: np.ndarray, partners: np.ndarray | None
) -> pd.DataFrame:
    condition = pool.conditions()
    added = pd.DataFrame({"list": labels + 1}, pool.rows)
    if pool.factors:
        added["condition"] = np.array(pool.condition_names, object)[condition]
    if len(pool.factors) > 1:
        for factor, levels in zip(pool.factors, pool.level_table.T, strict=True):
            names = np.array([level.name for level in factor.levels], object)
            added[f"{factor.feature}_level"] = names[levels[condition]]
    within = condition
    if partners is not None:
        partners = partners[np.lexsort((partners[:, 0], labels[partners[:, 0]]))]
        yoke = np.zeros(len(labels), np.int64)
        yoke[partners] = 1 + np.arange(len(partners))[:, None]
        added["yoke"], within = yoke, yoke * len(pool.condition_names) + condition
    order = np.lexsort((within, labels))
    added = added.iloc[order[labels[order] >= 0]]

    named = [*settings.tolerance, *settings.together, *settings.apart, *settings.one_per]
    named = [rule for rule in named if sound_limit(pool, rule) is None]
    shown = [*pool.weights, *(factor.feature for factor in pool.factors + pool.limits)]
    shown += [pool.items.resolve(name) for name in named] + ([pool.span] if pool.span else [])
    pool.sources = pool.origin | pool.items.sources(shown)
    frame = pool.items.frame(shown, added.index)
    for name in set(pool.weights) - {pool.items.id}:  # even if they look like codes
        if (values := pool.values(name)).dtype == float:
            frame[name] = whole_if_possible(values[added.index])
    taken = {*added.columns, *(["treatment"] if settings.rotate else [])}
    renamed = kept_as(frame.columns, taken)
    pool.notes += [f'Your column "{old}" is kept as "{new}".' for old, new in renamed.items()]
    frame = frame.rename(columns=renamed)
    return pd.concat([frame.iloc[:, :1], added, frame.iloc[:, 1:]], axis=1).reset_index(drop=True)
