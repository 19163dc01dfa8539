"""The table of means and SDs that a paper needs, in APA style.

A result that returns one from `apa_table` gets table.docx and table.xlsx in its folder:

    def apa_table(self) -> ApaTable:
        measures = [Measure("Frequency", self.items["frequency"], unit="Zipf")]
        return means_table("Properties of the Words", self.items["condition"], measures)

features/descriptions.py makes the Measure of any feature, with its unit and its references.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from optseg.core.errors import counted
from optseg.files.report.decimals import decimals_for

MAX_GROUPS_PER_PANEL = 5
MAX_GROUPS = 60
MAX_CATEGORIES = 20


class Measure(NamedTuple):
    """A feature as a paper names it, with a number or a category for each item."""

    label: str
    values: pd.Series
    unit: str = ""
    citation: str = ""  # This stands in brackets in the table's note.
    references: tuple[str, ...] = ()
    heading: str = ""  # This is a line above the measure, which opens a part of the table.


class Cell(NamedTuple):
    """One cell of a table, with its format. The value None leaves it empty."""

    value: str | float | None = None
    decimals: int = 0
    span: int = 1  # This is the number of columns that it covers.
    is_italic: bool = False
    is_indented: bool = False


@dataclass
class ApaTable:
    """A table for a paper. Groups that do not fit across a page go on in further panels."""

    title: str
    panels: list[list[list[Cell]]]  # Each has two rows of headings, and then the body.
    note: str
    references: list[str]


class _Row(NamedTuple):
    """A row of the table, before its groups are divided over the panels."""

    stub: Cell  # This is the first cell, which every panel repeats.
    cells_by_group: list[list[Cell]]


def means_table(
    title: str, groups: pd.Series, measures: Sequence[Measure], remark: str = "", noun: str = "item"
) -> ApaTable:
    """Return a table with each group's size, and its M and SD or its counts for each measure.

    `groups` names each item's group. They stand in the order of a Categorical, or as first met, and
    are pooled if there are too many. `remark` opens the note, which calls each item a `noun`.
    """
    is_ordered = isinstance(groups.dtype, pd.CategoricalDtype)
    group_codes, distinct_groups = pd.factorize(groups, sort=is_ordered)
    group_names = list(map(str, distinct_groups))
    sentences = [remark]
    if len(group_names) > MAX_GROUPS:
        sentences.append(
            f"The {len(group_names):,} groups are too many for a table, and are pooled."
        )
        group_codes = np.zeros_like(group_codes)
        group_names = [f"All {noun}s"]
    rows = _table_rows(group_names, group_codes, measures)
    sentences += _note_sentences(measures, noun)
    references = {reference for measure in measures for reference in measure.references}
    panels = _divide_into_panels(rows, len(group_names))
    return ApaTable(title, panels, " ".join(sentences).strip(), sorted(references))


def _table_rows(
    group_names: list[str], group_codes: np.ndarray, measures: Sequence[Measure]
) -> list[_Row]:
    """Return the two rows of headings, the row of group sizes, and the rows of each measure.

    `group_codes` has each item's index into `group_names`.
    """
    n_groups = len(group_names)
    mean_and_sd = [Cell("M", is_italic=True), Cell("SD", is_italic=True)]
    every_item = np.ones(len(group_codes), bool)
    rows = [
        _Row(Cell(), [[Cell(name, span=2)] for name in group_names]),
        _Row(Cell("Variable"), [mean_and_sd] * n_groups),
        _Row(Cell("n", is_italic=True), _count_cells(every_item, group_codes)),
    ]
    empty_cells = [[Cell(span=2)]] * n_groups
    for measure in measures:
        if measure.heading:
            rows.append(_Row(Cell(measure.heading, is_italic=True), empty_cells))
        if _is_numeric(measure):
            rows.append(_mean_and_sd_row(measure, group_codes))
        else:
            rows.append(_Row(Cell(measure.label), empty_cells))
            rows += _category_rows(measure, group_codes)
    return rows


def _divide_into_panels(rows: list[_Row], n_groups: int) -> list[list[list[Cell]]]:
    """Divide the groups evenly over as few panels as fit across a page. Each has every row."""
    n_panels = math.ceil(n_groups / MAX_GROUPS_PER_PANEL)
    panels = []
    for groups in np.array_split(np.arange(n_groups), n_panels):
        panel = []
        for row in rows:
            cells = [cell for group in groups for cell in row.cells_by_group[group]]
            panel.append([row.stub, *cells])
        panels.append(panel)
    return panels


def _is_numeric(measure: Measure) -> bool:
    """Return whether a measure holds integers or floats. Booleans count as categories."""
    return measure.values.dtype.kind in "iuf"


def _count_cells(is_counted: np.ndarray, group_codes: np.ndarray) -> list[list[Cell]]:
    """Return for each group one wide cell, with how many of its items `is_counted` marks."""
    return [[Cell(int(count), span=2)] for count in np.bincount(group_codes, is_counted)]


def _mean_and_sd_row(measure: Measure, group_codes: np.ndarray) -> _Row:
    """Return a numeric measure's row. A mean or SD that does not exist leaves its cell empty."""
    values = measure.values.astype(float)
    statistics = values.groupby(group_codes).agg(["mean", "std"])
    decimals = decimals_for(values)
    cells_by_group = [
        [Cell(None if np.isnan(value) else value, decimals) for value in mean_and_sd]
        for mean_and_sd in statistics.to_numpy().tolist()
    ]
    return _Row(Cell(measure.label), cells_by_group)


def _category_rows(measure: Measure, group_codes: np.ndarray) -> list[_Row]:
    """Return a row of counts for each of a measure's commonest categories, and one for the rest."""
    values = measure.values.astype(object)
    commonest = sorted(values.value_counts().index[:MAX_CATEGORIES], key=str)
    names_and_masks = [(str(category), values.isin([category])) for category in commonest]
    is_rare = values.notna() & ~values.isin(commonest)
    if is_rare.any():
        names_and_masks.append(("All others", is_rare))
    return [
        _Row(Cell(name, is_indented=True), _count_cells(mask.to_numpy(), group_codes))
        for name, mask in names_and_masks
    ]


def _note_sentences(measures: Sequence[Measure], noun: str) -> list[str]:
    """Return the sentences of a table's note on counts, units, sources and missing values."""
    sentences = []
    if not all(map(_is_numeric, measures)):
        sentences.append("Entries for categories are counts.")
    sentences += _source_sentences(measures)
    for measure in measures:
        n_missing = int(measure.values.isna().sum())
        if n_missing:
            sentences.append(f"{measure.label} is unknown for {counted(n_missing, noun)}.")
    return sentences


def _source_sentences(measures: Sequence[Measure]) -> list[str]:
    """Return a sentence for each cited source, with the measures from it and their units."""
    definitions_by_citation: dict[str, list[str]] = {}
    for measure in measures:
        if measure.unit or measure.citation:
            definition = f"{measure.label} = {measure.unit}" if measure.unit else measure.label
            definitions_by_citation.setdefault(measure.citation, []).append(definition)
    sentences = []
    for citation, definitions in definitions_by_citation.items():
        text = "; ".join(definitions)
        if not citation:
            sentences.append(f"{text}.")
        elif len(definitions) == 1:
            sentences.append(f"{text} ({citation}).")
        else:
            quantifier = "both" if len(definitions) == 2 else "all"
            sentences.append(f"{text} ({quantifier} from {citation.removeprefix('from ')}).")
    return sentences
