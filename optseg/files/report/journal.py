"""The table of means and SDs that a paper needs, in APA style.

A result that returns one from `journal_table` gets table.docx and table.xlsx in its folder:

    def journal_table(self) -> JournalTable:
        measures = [measure(items, name, self.items[name]) for name in names]
        return means_table("Properties of the Words", self.items["condition"], measures)

`measure` is in features/described.py.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from optseg.core.errors import counted
from optseg.files.report.decimals import decimals_for

GROUPS_ACROSS, MOST_GROUPS, MOST_CATEGORIES = 5, 60, 20


class Measure(NamedTuple):
    """A feature as a paper names it, with a number or a category for each item."""

    label: str
    values: pd.Series
    unit: str = ""
    cited: str = ""
    references: tuple[str, ...] = ()
    heading: str = ""  # a line above it, which opens a part of the table


class Cell(NamedTuple):
    value: str | float | None = None
    decimals: int = 0
    span: int = 1
    is_italic: bool = False
    is_indented: bool = False


@dataclass
class JournalTable:
    """Groups that do not fit across a page go on in further panels."""

    title: str
    panels: list[list[list[Cell]]]  # each has two rows of headings, and then the body
    note: str
    references: list[str]


def means_table(
    title: str, groups: pd.Series, measures: Sequence[Measure], remark: str = "", noun: str = "item"
) -> JournalTable:
    """`groups` names each item's column. They stand in the order of a Categorical, or as first met.

    `remark` opens the note.
    """
    is_ordered = isinstance(groups.dtype, pd.CategoricalDtype)
    codes, found = pd.factorize(groups, sort=is_ordered)
    names, notes = list(map(str, found)), [remark]
    if len(names) > MOST_GROUPS:
        notes.append(f"The {len(names):,} groups are too many for a table, and are pooled.")
        codes, names = np.zeros_like(codes), [f"All {noun}s"]
    rows = [
        (Cell(), [[Cell(name, span=2)] for name in names]),
        (Cell("Variable"), [[Cell("M", is_italic=True), Cell("SD", is_italic=True)]] * len(names)),
        (Cell("n", is_italic=True), _counts(np.ones(len(codes), bool), codes)),
    ]
    for own in measures:
        if own.heading:
            rows.append((Cell(own.heading, is_italic=True), [[Cell(span=2)]] * len(names)))
        rows += (_means if _is_numeric(own) else _categories)(own, codes)
    parts = np.array_split(np.arange(len(names)), -(-len(names) // GROUPS_ACROSS))
    panels = [
        [[stub, *(cell for group in part for cell in cells[group])] for stub, cells in rows]
        for part in parts
    ]
    notes += ["Entries for categories are counts."] * (not all(map(_is_numeric, measures)))
    notes += _definitions(measures)
    for own in measures:
        if missing := int(own.values.isna().sum()):
            notes.append(f"{own.label} is unknown for {counted(missing, noun)}.")
    references = {reference for own in measures for reference in own.references}
    return JournalTable(title, panels, " ".join(notes).strip(), sorted(references))


_Row = tuple[Cell, list[list[Cell]]]  # the stub, and each group's cells


def _is_numeric(measure: Measure) -> bool:
    return measure.values.dtype.kind in "iuf"


def _counts(holds: np.ndarray, codes: np.ndarray) -> list[list[Cell]]:
    return [[Cell(int(n), span=2)] for n in np.bincount(codes, holds)]


def _means(measure: Measure, codes: np.ndarray) -> list[_Row]:
    values = measure.values.astype(float)
    figures, places = values.groupby(codes).agg(["mean", "std"]), decimals_for(values)
    cells = [
        [Cell(None if np.isnan(figure) else figure, places) for figure in pair]
        for pair in figures.to_numpy().tolist()
    ]
    return [(Cell(measure.label), cells)]


def _categories(measure: Measure, codes: np.ndarray) -> list[_Row]:
    values = measure.values.astype(object)
    common = sorted(values.value_counts().index[:MOST_CATEGORIES], key=str)
    holds = [(str(name), values.isin([name])) for name in common]
    if (rest := values.notna() & ~values.isin(common)).any():
        holds.append(("All others", rest))
    rows = [(Cell(name, is_indented=True), _counts(own.to_numpy(), codes)) for name, own in holds]
    return [(Cell(measure.label), [[Cell(span=2)]] * (codes.max() + 1)), *rows]


def _definitions(measures: Sequence[Measure]) -> list[str]:
    """A sentence for each source, with the units of the features that come from it."""
    by_source: dict[str, list[str]] = {}
    for own in measures:
        if own.unit or own.cited:
            by_source.setdefault(own.cited, []).append(
                own.label + f" = {own.unit}" * bool(own.unit)
            )
    sentences = []
    for cited, parts in by_source.items():
        shared = {1: "", 2: "both from "}.get(len(parts), "all from ")
        source = shared + cited.removeprefix("from ") if shared else cited
        sentences.append("; ".join(parts) + f" ({source})" * bool(cited) + ".")
    return sentences
