"""What every step's result can do: show itself, save itself, and be loaded again."""

import hashlib
import html
import re
import shutil
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar, TypeVar

import pandas as pd

import optseg
from optseg import __version__
from optseg.core import registry
from optseg.core.arguments import PathLike
from optseg.core.errors import OptsegError, listing, note_and_warning_lines
from optseg.core.step import steps
from optseg.files import codebook, manifest, upgrade
from optseg.files.codebook import ColumnDescription, Meanings
from optseg.files.damage import explaining_damage
from optseg.files.folders import result_folder
from optseg.files.recipe import (
    Recipe,
    describe_machine,
    open_recipe,
    read_recipe,
    recipe_path,
    refuse_missing_inputs,
    write_recipe,
)
from optseg.files.report.apa_table import ApaTable
from optseg.files.report.office import write_apa_table
from optseg.files.tables import Reader, Table, write_table
from optseg.files.tables.saved_tables import read_saved_table
from optseg.files.tables.write import csv_bytes

ResultType = TypeVar("ResultType", bound="Result")


@dataclass(repr=False, eq=False, kw_only=True)
class Result:
    """The base of all results. Printing one gives what its command prints.

    Attributes
    ----------
    notes : list of str
        What you should know about how it was made.
    warnings : list of str
        What may make it unfit for use.
    seed : int or None
        The seed that repeats it, if chance played a part.

    Examples
    --------
    >>> isinstance(optseg.make_nonwords(count=2), optseg.Result)
    True
    """

    kind: ClassVar[str]  # This is stored in optseg.json.
    tables: ClassVar[dict[str, str]]  # This has each table's file by attribute, the main one first.
    columns: ClassVar[dict[str, Meanings]] = {}  # These are by file, as files/codebook.py shows.
    plural_noun: ClassVar[str] = "results"  # A message says "These are the same results".

    reader: Reader  # This holds the spec, and all that was read.
    notes: list[str] = field(default_factory=list)
    loaded_from: Path | None = None
    # Only `from_folder` sets this. Such a result lacks the fields to make its summary or report.
    _stored_summary: str | None = field(default=None, init=False)

    # A kind of result may override the methods from here on. What it derives from its fields is a
    # cached_property, so that `load` can set it.

    def make_summary(self) -> str:
        """Return the text that `summary` gives, made from the result's fields."""
        raise NotImplementedError

    def make_report(self) -> str | None:
        """Return the HTML that `report` gives, made from the result's fields, or None for none."""
        return None

    def apa_table(self) -> ApaTable | None:
        """Return the means and SDs for table.docx and table.xlsx, or None if there are none."""
        return None

    def describe_column(self, file: str, column: str) -> ColumnDescription | None:
        """Return the meaning, unit and source of a column in one of the result's files.

        They come from `columns`, or from the input table that has the column. Otherwise it is None.
        """
        description = codebook.declared_description(self.columns, file, column)
        if description is None:
            return self._describe_if_from_input(column)
        if description.source == codebook.INPUT_SOURCE:
            return description._replace(
                source=listing(map(codebook.input_source_name, self.reader.tables), 3)
            )
        return description

    @cached_property
    def warnings(self) -> list[str]:
        """Return what may make the result unfit for use."""
        return []

    def write(self, folder: Path) -> None:
        """Write every file but the report, the recipe, the codebook and the APA table."""
        for attribute, file in self.tables.items():
            table = getattr(self, attribute)
            if table is not None:
                write_table(table, folder / file)

    def as_table(self) -> pd.DataFrame | Table:
        """Return the table that a later step reads from this result, by default the main one."""
        return getattr(self, self._main_table_attribute)

    def fingerprint(self) -> str:
        """Return a short hash of the main table, by which a repeat knows if it gave the same."""
        main_table = getattr(self, self._main_table_attribute)
        return hashlib.sha256(csv_bytes(main_table)).hexdigest()[:16]

    def data_versions(self) -> dict[str, str]:
        """Return the hash or version of every input and data set that the result was made from."""
        return self.reader.input_hashes()

    def changes_since(self, stored_versions: dict[str, str]) -> list[str]:
        """Return a clause for each input whose hash or version differs from that in a recipe."""
        versions = self.data_versions()
        return [
            f"the data for {name} changed"
            for name, stored_version in stored_versions.items()
            if versions.get(name) != stored_version
        ]

    # The rest is the same for every kind of result.

    def summary(self) -> str:
        """Return the text that the terminal prints, without the notes and warnings.

        A loaded result returns the text that was saved with it.
        """
        if self._stored_summary is not None:
            return self._stored_summary
        return self.make_summary()

    def report(self) -> str | None:
        """Return the HTML of report.html, or None if the result has no report.

        A loaded result returns the page that was saved with it.
        """
        if self._stored_summary is not None and self.loaded_from is not None:
            return _read_report(self.loaded_from)
        return self.make_report()

    @cached_property
    def seed(self) -> int | None:
        """Return the seed that repeats the result, or None if chance played no part."""
        return getattr(self.reader.spec, "seed", None)

    @cached_property
    def _cached_summary(self) -> str:
        """Return the summary, which is worked out only once for printing and saving."""
        return self.summary()

    @property
    def _main_table_attribute(self) -> str:
        """Return the name of the attribute that holds the main table, such as "items"."""
        return next(iter(self.tables))

    def __repr__(self) -> str:
        """Return the summary, followed by the notes and warnings."""
        remarks_text = "\n".join(note_and_warning_lines(self.notes, self.warnings))
        return "\n\n".join(filter(None, [self._cached_summary.rstrip(), remarks_text]))

    def _repr_html_(self) -> str:
        """Return what a notebook shows: the printed text, and ten rows of any main table."""
        text = f'<pre style="white-space: pre-wrap">{html.escape(repr(self))}</pre>'
        attribute = self._main_table_attribute
        table = getattr(self, attribute)
        if table is None:
            return text
        rows = table.to_html(max_rows=10, index=False, na_rep="")
        return f"{text}<p><code>.{attribute}</code></p>{rows}"

    def save(self, folder: PathLike, *, overwrite: bool = False) -> Path:
        """Write the tables, their codebook, the report and the recipe, and return the folder."""
        details = {
            "summary": self._cached_summary,
            "notes": self.notes,
            "warnings": self.warnings,
            "seed": self.seed,
        }
        inputs = (
            self.loaded_from.rglob("*") if self.loaded_from else self.reader.checked_input_files()
        )
        with result_folder(folder, overwrite, self.kind, inputs, details) as new_folder:
            if self.loaded_from is None:
                self._write_all_files(new_folder, folder)
            else:
                skipped = shutil.ignore_patterns(manifest.MANIFEST_FILE, ".*")
                shutil.copytree(self.loaded_from, new_folder, ignore=skipped, dirs_exist_ok=True)
        return Path(folder).expanduser()

    def _write_all_files(self, folder: Path, final_folder: PathLike) -> None:
        """Write all but the manifest into `folder`, which will become `final_folder`."""
        self.write(folder)
        write_recipe(self.reader, folder, final_folder, self.fingerprint(), self.data_versions())
        self._write_codebook(folder)
        table_of_means = self.apa_table()
        if table_of_means is not None:
            write_apa_table(table_of_means, folder)
        page = self.report()
        if page is not None:
            (folder / "report.html").write_bytes(page.encode())

    def _write_codebook(self, folder: Path) -> None:
        """Write codebook.csv for the tables in a folder, and for the copies of inputs there."""
        copies = codebook.copied_inputs(folder, self.reader.tables)

        def describe_any_column(file: str, column: str) -> ColumnDescription | None:
            """Return the description of a column in a copy of an input, or in a result's table."""
            if file in copies:
                return self._describe_input_column(copies[file], column)
            return self.describe_column(file, column)

        columns_of_copies = {file: table.columns for file, table in copies.items()}
        codebook.write_codebook(folder, describe_any_column, columns_of_copies)

    def _describe_if_from_input(self, column: str) -> ColumnDescription | None:
        """Return the description of a column that an input has too, and otherwise None."""
        # A user's column gains "_original" if the result needs its name.
        for name in (column, re.sub("(_original)+$", "", column)):
            for table in self.reader.tables:
                if name in table.cells:
                    return self._describe_input_column(table, name)
        return None

    def _describe_input_column(self, table: Table, column: str) -> ColumnDescription:
        """Return the meaning, unit and source of a column in an input table.

        An earlier step's result tells what its columns are, whether it was saved or not.
        """
        for _, value in self.reader.spec:
            if isinstance(value, Result) and self.reader.table_read_from(value) is table:
                description = value._describe_in_any_file(column)
                if description is not None:
                    return description
        return codebook.input_column_description(table, column)

    def _describe_in_any_file(self, column: str) -> ColumnDescription | None:
        """Return a column's description from the first file that has one, items.csv before all."""
        for file in sorted(self.tables.values(), key=lambda file: file != "items.csv"):
            if self.loaded_from:
                description = codebook.stored_description(self.loaded_from, file, column)
            else:
                description = self.describe_column(file, column)
            if description is not None:
                return description
        return None

    @classmethod
    def from_folder(cls: type[ResultType], folder: Path, kind: str) -> ResultType:
        """Return the result in a saved folder, with its tables, summary, notes, warnings and seed.

        Fields that only the making of it needed, such as `reader`, are absent.
        """
        stored = manifest.read_manifest(folder)
        details: dict[str, Any] = stored.details if stored else {}
        tables = {name: read_saved_table(folder / file) for name, file in cls.tables.items()}
        summary = details.get("summary") or _summary_of_sizes(cls.__name__, folder, tables)
        seed = details.get("seed")
        if seed is None and (path := upgrade.file_with_seed(folder, kind)):
            seed = open_recipe(path).settings.get("seed")
        # The constructor would ask for the fields that were not saved.
        result = cls.__new__(cls)
        for attribute, table in tables.items():
            setattr(result, attribute, table)
        result.kind = kind  # type: ignore[misc]  # One class serves both "lists" and "check".
        result.loaded_from = folder
        result.notes = details.get("notes", [])
        result.warnings = details.get("warnings", [])
        result.seed = seed
        result._stored_summary = summary
        return result


def _summary_of_sizes(title: str, folder: Path, tables: dict[str, pd.DataFrame | None]) -> str:
    """Return a summary with each table's number of rows, for a folder that stored no summary."""
    lines = [f"{title} from {folder}"]
    for attribute, table in tables.items():
        if table is not None:
            lines.append(f"{len(table):>9,}  rows in .{attribute}")
    return "\n".join(lines)


def _read_report(folder: Path) -> str | None:
    """Return the HTML of a folder's report.html, or None if it has none."""
    path = folder / "report.html"
    return path.read_text("utf-8") if path.is_file() else None


def load(folder: PathLike) -> Result:
    """Open a folder that optseg saved, in this release or an earlier one.

    Parameters
    ----------
    folder : path
        Any result folder, or a study.

    Returns
    -------
    Result
        Of the kind that was saved, with its tables. A table that the folder lacks is None. A later
        step takes it as it takes the folder.

    Examples
    --------
    >>> folder = optseg.make_nonwords(count=3, seed=1).save("nonwords")
    >>> len(optseg.load(folder).table)
    3
    """
    path = Path(folder).expanduser()
    kind = manifest.folder_kind(path) if path.is_dir() else None
    class_name = registry.RESULT_CLASS_OF_KIND.get(kind or "")
    if class_name is None:
        raise OptsegError(f"{folder} is not a folder that optseg saved.")
    with explaining_damage(path):
        result = getattr(optseg, class_name).from_folder(path.absolute(), kind)
    if kind != "study" and (warning := manifest.missing_files_message(path)):
        result.warnings = [*result.warnings, warning]
    return result


def repeat(recipe: PathLike, **where: Any) -> Any:
    """Run a step again from its recipe.

    Parameters
    ----------
    recipe : path
        A recipe.toml, or the result folder that holds one.
    **where
        For a step that writes its own folder: `folder` of `new_study`, or `overwrite`. Responses
        that were a DataFrame are not kept, so give those again, as in `responses=table`.

    Returns
    -------
    Result
        With a note if it is the same as the recipe records, and otherwise a warning that says what
        differs: the data, optseg's version or the machine.

    Examples
    --------
    >>> first = optseg.make_nonwords(count=3)
    >>> optseg.repeat(first.save("first")).table.equals(first.table)
    True
    """
    stored, spec = read_recipe(recipe, **where)
    refuse_missing_inputs(recipe, replaced_fields=where)
    try:
        result = steps()[stored.step].run(spec)
    except OptsegError as error:
        if stored.version in ("", __version__):
            raise
        raise OptsegError(
            f"{error}\nThis recipe was made with optseg {stored.version}. This is {__version__}, "
            "whose built-in pools and defaults may differ."
        ) from error
    if isinstance(result, Result):
        result.reader.other_input_files.append(recipe_path(recipe))
        _add_comparison_with_recipe(result, stored)
    return result


def _add_comparison_with_recipe(result: Result, recipe: Recipe) -> None:
    """Give a repeated result a note that it is as the recipe records, or a warning that it is not.

    A recipe without a fingerprint gives neither.
    """
    changes = result.changes_since(recipe.data)
    if recipe.fingerprint == result.fingerprint():
        although = f", although {listing(changes)}" if changes else ""
        result.notes.append(
            f"These are the same {result.plural_noun} as the recipe records{although}."
        )
    elif recipe.fingerprint:
        if recipe.version != __version__:
            changes.append(f"it was made with optseg {recipe.version}, and this is {__version__}")
        if recipe.machine not in ("", describe_machine()):
            changes.append(f"it was made on {recipe.machine}, and this is {describe_machine()}")
        causes = changes or ["its settings were edited, or this processor rounds differently"]
        main_file = next(iter(result.tables.values()))
        result.warnings.append(
            f"These are different {result.plural_noun} from those that the recipe records: "
            f"{'; '.join(causes)}. The originals are in the {main_file} that was saved with the "
            "recipe."
        )
