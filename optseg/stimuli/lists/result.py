"""Finished lists, and the folder that holds them."""

import hashlib
from copy import copy
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from pathlib import Path
from typing import ClassVar

import pandas as pd

from optseg.core.arguments import PathLike
from optseg.core.errors import OptsegError
from optseg.features.pictures.column import Pictures
from optseg.features.pictures.copies import PICTURE_FILE_COLUMN
from optseg.features.sources import data_versions
from optseg.files.codebook import ColumnDescription
from optseg.files.pictures.folder import is_picture
from optseg.files.report.apa_table import ApaTable
from optseg.files.result import Result
from optseg.files.tables import Table, read_table, write_table
from optseg.models import pretrained
from optseg.stimuli.lists.candidates.default_limits import built_in_pool_hash
from optseg.stimuli.lists.candidates.inputs import Inputs
from optseg.stimuli.lists.candidates.pool import Pool
from optseg.stimuli.lists.export.conditions_files import (
    column_behind_header,
    write_conditions_folder,
)
from optseg.stimuli.lists.quality.comparison import Comparison
from optseg.stimuli.lists.quality.extremes import Extremes
from optseg.stimuli.lists.quality.findings import Findings
from optseg.stimuli.lists.quality.shortfalls import Shortfall
from optseg.stimuli.lists.quality.unmatched import UnmatchedGaps, find_unmatched_gaps
from optseg.stimuli.lists.reporting.column_meanings import COLUMNS_BY_FILE, describe_item_column
from optseg.stimuli.lists.reporting.page import render_lists_page
from optseg.stimuli.lists.reporting.properties_table import properties_table
from optseg.stimuli.lists.reporting.summary import format_summary
from optseg.stimuli.lists.roles import MATCHED_SUFFIX
from optseg.stimuli.lists.spec import ListsSpec


@dataclass(repr=False, eq=False)
class Lists(Result):
    """Lists of items, with their balance.

    Attributes
    ----------
    items : DataFrame
        One row an item: its id, its `list` (from 1), its `condition` and `yoke` if the design has
        them, and its features.
    balance : DataFrame
        One row a `feature` or `category`: its `role`, each list's `mean_N` and `sd_N`, their
        `difference`, and the `mean_gap`, `sd_gap` and `ks_gap`.
    confounds : DataFrame or None
        After a contrast, the large gaps on features that were not matched, as in `balance`.
    left_out : DataFrame
        Each item that is in no list, with the reason in `left_out`. Only those among your own
        items are saved.
    changes : DataFrame or None
        After `replace_items`, each `change`: the `old_item` and `new_item`, their lists, and the
        `reason`.

    Examples
    --------
    >>> lists = optseg.make_lists(size=10, match="frequency", effort=0.1, seed=1)
    >>> optseg.load(lists.save("my-lists")).balance["feature"].tolist()
    ['frequency']
    """

    kind = "lists"
    tables: ClassVar = {
        "items": "items.csv",
        "balance": "balance.csv",
        "confounds": "confounds.csv",
        "left_out": "left_out.csv",
        "changes": "changes.csv",
    }
    columns: ClassVar = COLUMNS_BY_FILE
    plural_noun = "lists"

    items: pd.DataFrame
    balance: pd.DataFrame
    pool: Pool
    comparison: Comparison
    inputs: Inputs
    spec: ListsSpec | None = None  # None for lists that were made elsewhere, or loaded
    shortfalls: list[Shortfall] = field(default_factory=list)  # the warnings about balance
    extremes: list[Extremes] = field(default_factory=list)
    with_map: bool = False
    changes: pd.DataFrame | None = None

    def __post_init__(self) -> None:
        """Set the kind of folder to save: "check" for lists that were made elsewhere."""
        # Other results have one kind for their class, so it is declared as a class variable.
        self.kind = "check" if self.spec is None else "lists"  # type: ignore[misc]

    @cached_property
    def warnings(self) -> list[str]:
        """Return a warning for each way in which the lists fail to match."""
        return [shortfall.warning for shortfall in self.shortfalls]

    @cached_property
    def unmatched(self) -> UnmatchedGaps | None:
        """Return the gaps on the features that were not matched, or None if there are no others.

        They take a moment to measure, and so wait until needed.
        """
        return find_unmatched_gaps(self.pool, self.comparison, self.spec)

    @property
    def _confounding_gaps(self) -> UnmatchedGaps | None:
        """Return the unmatched gaps if there is a contrast and one of them is large, or None."""
        if self.pool.factors and self.unmatched and self.unmatched.features:
            return self.unmatched
        return None

    @cached_property
    def confounds(self) -> pd.DataFrame | None:
        """Return the conditions' large gaps on features that were not matched, or None."""
        gaps = self._confounding_gaps
        return None if gaps is None else gaps.large_gaps.drop(columns="role")

    @cached_property
    def left_out(self) -> pd.DataFrame:
        """Return each item that is in no list, with the reason in the column `left_out`."""
        not_chosen = pd.Series("not chosen", self.pool.rows[~self.comparison.is_chosen], object)
        reasons = pd.concat([*self.pool.left_out, not_chosen]).sort_index()
        ids = self.pool.items.ids[reasons.index]
        return pd.DataFrame({self.pool.items.id: ids, "left_out": reasons}).reset_index(drop=True)

    def findings(self) -> Findings:
        """Return the record from which the summary, the page and the text for a paper are made."""
        return Findings(
            items=self.items,
            balance=self.balance,
            changes=self.changes,
            spec=self.spec,
            seed=self.seed,
            inputs=self.inputs,
            pool=self.pool,
            comparison=self.comparison,
            shortfalls=self.shortfalls,
            extremes=self.extremes,
            confounds=self._confounding_gaps,
            describe_column=partial(self.describe_column, "items.csv"),
        )

    def as_table(self) -> Table:
        """Return the items as a table for a later step, with the folder that its paths are in."""
        if self.loaded_from is not None:
            return read_table(self.loaded_from)
        table = read_table(self.items)
        source_table = self.pool.items.table
        return table if source_table is None else replace(table, folder=source_table.folder)

    def make_summary(self) -> str:
        """Return the steps that led to the candidates, and the balance, for the terminal."""
        return format_summary(self.findings())

    def make_report(self) -> str:
        """Return the HTML of report.html."""
        return render_lists_page(self.findings(), self.unmatched, self.warnings, self.with_map)

    def apa_table(self) -> ApaTable:
        """Return the means and SDs by condition or list, for table.docx and table.xlsx."""
        return properties_table(self.findings())

    def describe_column(self, file: str, column: str) -> ColumnDescription | None:
        """Return the codebook's entry for a column of a saved file, or None if there is none."""
        if file.startswith("conditions/"):
            file = "items.csv"
            column = column_behind_header(column, self.items.columns.tolist())
        entry = None
        if file == "items.csv" or (file == "left_out.csv" and column == self.pool.items.id):
            entry = describe_item_column(column, self.pool, self.spec, self.inputs)
        entry = entry or super().describe_column(file, column)
        if entry is None or file != "items.csv" or self.spec is None:
            return entry
        # The entry may come from earlier lists, which were matched on other features.
        meaning = entry.meaning.removesuffix(MATCHED_SUFFIX)
        if column in self.pool.weights and self.spec.method != "random":
            meaning += MATCHED_SUFFIX
        return entry._replace(meaning=meaning)

    def fingerprint(self) -> str:
        """Return a hash of which items are in which lists, or of the table of a check."""
        return super().fingerprint() if self.spec is None else assignment_hash(self.items)

    def data_versions(self) -> dict[str, str]:
        """Return the hash or version of each table, source and model behind the lists, by name."""
        pool = self.pool
        hashes = super().data_versions()
        if pool.vectors is not None:
            hashes["vectors"] = pool.vectors.sha256
        if pool.items.pictures is not None:
            hashes["pictures"] = pool.items.pictures.sha256()
        hashes |= {
            Path(name).name: pretrained.version_of_model(name) for name in pool.items.models_used
        }
        if pool.is_built_in:
            hashes["pool"] = built_in_pool_hash(pool.items.language)
        return data_versions(pool.sources) | hashes

    def changes_since(self, stored: dict[str, str]) -> list[str]:
        """Return a phrase for each source whose hash differs from a recipe's `stored` one."""
        other_hashes = {name: value for name, value in stored.items() if name != "pool"}
        changes = super().changes_since(other_hashes)
        # A recipe without the pool's hash is from before there was one, and so is its pool.
        language = self.pool.items.language
        if self.pool.is_built_in and stored.get("pool") != built_in_pool_hash(language):
            return ["the built-in pool has changed", *changes]
        return changes

    def write(self, folder: Path) -> None:
        """Write the tables and, for new lists, PsychoPy's conditions files with any pictures."""
        items = self.items
        items_for_psychopy = self.items
        pictures = self.pool.items.pictures
        if self.spec is not None and pictures is not None:
            rows = self.pool.rows[pd.Index(self.pool.ids).get_indexer(items.iloc[:, 0])]
            copies = pictures.copy(rows, folder / "conditions")
            items = items.assign(**{PICTURE_FILE_COLUMN: "conditions/" + copies})
            items_for_psychopy = _with_paths_of_copies(self.items, pictures, copies)
        write_table(items, folder / "items.csv")
        write_table(self.balance, folder / "balance.csv")
        if self.confounds is not None:
            write_table(self.confounds, folder / "confounds.csv")
        if self.changes is not None:
            write_table(self.changes, folder / "changes.csv")
        if not self.pool.is_built_in and len(self.left_out):
            write_table(self.left_out, folder / "left_out.csv")
        if self.spec is not None:
            write_conditions_folder(items_for_psychopy, self.spec.rotate, folder / "conditions")

    def save(self, folder: PathLike, *, overwrite: bool = False, map: bool = False) -> Path:
        """Write the tables, the report, the recipe and PsychoPy's files, and return the folder.

        `map` adds a UMAP map of the items to the report, which takes about a minute.
        """
        if not map:
            return super().save(folder, overwrite=overwrite)
        if self.loaded_from is not None:
            raise OptsegError("Loaded lists keep their report. For a map, repeat their recipe.")
        mapped_lists = copy(self)
        mapped_lists.with_map = True
        return mapped_lists.save(folder, overwrite=overwrite)


def assignment_hash(items: pd.DataFrame) -> str:
    """Return a hash of which items are in which list and condition, whatever the rows' order."""
    columns = [items.columns[0], "list"]
    if "condition" in items:
        columns.append("condition")
    lines = sorted("\t".join(map(str, row)) for row in items[columns].to_numpy().tolist())
    return hashlib.sha256("\n".join(lines).encode()).hexdigest()[:16]


def _with_paths_of_copies(
    items: pd.DataFrame, pictures: Pictures, copies: pd.Series
) -> pd.DataFrame:
    """Return the items for PsychoPy, with the user's column of pictures naming their `copies`."""
    items = items.drop(columns=PICTURE_FILE_COLUMN, errors="ignore")
    are_ids_the_pictures = pictures.column == PICTURE_FILE_COLUMN and is_picture(items.iat[0, 0])
    column = items.columns[0] if are_ids_the_pictures else pictures.column
    return items.assign(**{column: copies})
