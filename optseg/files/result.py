"""What every step's result can do: show itself, save itself, and be loaded again."""

import hashlib
import html
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path
from typing import Any, ClassVar
from zipfile import BadZipFile

import pandas as pd

import optseg
from optseg import __version__
from optseg.core import registry
from optseg.core.arguments import PathLike
from optseg.core.errors import OptsegError, listing
from optseg.core.step import steps
from optseg.files import codebook, manifest, upgrade
from optseg.files.codebook import Column, Meanings
from optseg.files.disk import sha256_of
from optseg.files.folders import result_folder
from optseg.files.recipe import machine, open_recipe, read_recipe, recipe_path, write_recipe
from optseg.files.report.journal import JournalTable
from optseg.files.report.office import write_journal_table
from optseg.files.tables import Reader, Table, read_table, write_table
from optseg.files.tables.parse import Hints, NoRows
from optseg.files.tables.write import csv_bytes

# What code raises when it meets a file that is missing, cut short, or has other columns.
_UNREADABLE = (
    ValueError, LookupError, TypeError, AttributeError, EOFError, BadZipFile, FileNotFoundError
)  # fmt: skip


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

    kind: ClassVar[str]  # as in optseg.json
    tables: ClassVar[dict[str, str]]  # each table's attribute and file, the main one first
    columns: ClassVar[dict[str, Meanings]] = {}  # by file, as files/codebook.py shows
    plural: ClassVar[str] = "results"

    reader: Reader  # the spec, and all that was read
    notes: list[str] = field(default_factory=list)
    loaded_from: Path | None = None

    # A kind of result gives these. What it derives is a cached_property, so that `load` can set it.

    def summary(self) -> str:
        """For the terminal, without the notes and warnings."""
        raise NotImplementedError

    def report(self) -> str | None:
        """The page report.html."""
        return None

    def journal_table(self) -> JournalTable | None:
        """The means and SDs for table.docx and table.xlsx."""
        return None

    def describe(self, file: str, column: str) -> Column | None:
        """A column's meaning, unit and source: from `columns`, or from the input that has it."""
        if found := codebook.declared(self.columns, file, column):
            if found.source != codebook.INPUT:
                return found
            return found._replace(source=listing(map(codebook.origin, self.reader.tables), 3))
        for name in (column, re.sub("(_original)+$", "", column)):
            for table in self.reader.tables:
                if name in table.cells:
                    return self._input_column(table, name)
        return None

    @cached_property
    def warnings(self) -> list[str]:
        return []

    def write(self, folder: Path) -> None:
        """Every file but the report, the recipe, the codebook and the journal table."""
        for name, file in self.tables.items():
            if (table := getattr(self, name)) is not None:
                write_table(table, folder / file)

    def as_table(self) -> pd.DataFrame | Table:
        """What a later step takes from it."""
        return getattr(self, next(iter(self.tables)))

    def fingerprint(self) -> str:
        return hashlib.sha256(csv_bytes(getattr(self, next(iter(self.tables))))).hexdigest()[:16]

    def data(self) -> dict[str, str]:
        """The hash or version of everything that it was made from."""
        return self.reader.hashes()

    def changes_since(self, stored: dict[str, str]) -> list[str]:
        """How `data` differs from what a recipe stored."""
        data = self.data()
        return [f"the data for {k} changed" for k, v in stored.items() if data.get(k) != v]

    # The rest is the same for all.

    @cached_property
    def seed(self) -> int | None:
        return getattr(self.reader.spec, "seed", None)

    @cached_property
    def _summary(self) -> str:
        return self.summary()

    def _input_column(self, table: Table, name: str) -> Column:
        """An earlier step's result tells what its columns are, whether it was saved or not."""
        for _, given in self.reader.spec:
            if isinstance(given, Result) and self.reader.table_of(given) is table:
                for file in sorted(given.tables.values(), key=lambda file: file != "items.csv"):
                    if folder := given.loaded_from:
                        found = codebook.stored(folder, file, name)
                    else:
                        found = given.describe(file, name)
                    if found:
                        return found
        return codebook.own_column(table, name)

    def _write_for_paper(self, folder: Path) -> None:
        copies = codebook.kept_copies(folder, self.reader.tables)

        def describe(file: str, name: str) -> Column | None:
            is_copy = file in copies
            return self._input_column(copies[file], name) if is_copy else self.describe(file, name)

        codebook.write_codebook(folder, describe, {f: t.columns for f, t in copies.items()})
        if (table := self.journal_table()) is not None:
            write_journal_table(table, folder)

    def __repr__(self) -> str:
        remarks = [f"Note: {text}" for text in self.notes]
        remarks += [f"Warning: {text}" for text in self.warnings]
        return "\n\n".join(filter(None, [self._summary.rstrip(), "\n".join(remarks)]))

    def _repr_html_(self) -> str:
        main = getattr(self, name := next(iter(self.tables)))
        return (
            f'<pre style="white-space: pre-wrap">{html.escape(repr(self))}</pre>'
            f"<p><code>.{name}</code></p>{main.to_html(max_rows=10, index=False, na_rep='')}"
        )

    def save(self, folder: PathLike, *, overwrite: bool = False) -> Path:
        """Write the tables, their codebook, the report and the recipe, and return the folder."""
        said = {
            "summary": self._summary,
            "notes": self.notes,
            "warnings": self.warnings,
            "seed": self.seed,
        }
        read = self.loaded_from.rglob("*") if self.loaded_from else self.reader.files()
        with result_folder(folder, overwrite, self.kind, read, said) as new:
            if self.loaded_from is not None:
                skipped = shutil.ignore_patterns(manifest.NAME, ".*")
                shutil.copytree(self.loaded_from, new, ignore=skipped, dirs_exist_ok=True)
                return Path(folder).expanduser()
            self.write(new)
            write_recipe(self.reader, new, folder, self.fingerprint(), self.data())
            self._write_for_paper(new)
            if (page := self.report()) is not None:
                (new / "report.html").write_bytes(page.encode())
        return Path(folder).expanduser()

    @classmethod
    def from_folder(cls, folder: Path, kind: str) -> "Result":
        """With what the folder holds. What only the making of it needed is absent."""
        result, stored = cls.__new__(cls), manifest.read_manifest(folder)
        tables = {name: _saved_table(folder / file) for name, file in cls.tables.items()}
        sizes = [f"{len(t):>9,}  rows in .{name}" for name, t in tables.items() if t is not None]
        said: dict[str, Any] = stored.said if stored else {}
        vars(result).update(
            tables,
            kind=kind,
            loaded_from=folder,
            _summary=said.get("summary") or "\n".join([f"{cls.__name__} from {folder}", *sizes]),
            notes=said.get("notes", []),
            warnings=said.get("warnings", []),
            seed=said.get("seed"),
        )
        if result.seed is None and (path := upgrade.file_with_seed(folder, kind)):
            result.seed = open_recipe(path).settings.get("seed")
        vars(result).update(
            summary=partial(str, result._summary), report=partial(_saved_report, folder)
        )
        return result


def _saved_report(folder: Path) -> str | None:
    return path.read_text("utf-8") if (path := folder / "report.html").is_file() else None


def _saved_table(path: Path) -> pd.DataFrame | None:
    if not path.is_file():
        return None
    try:
        read = read_table(path, Hints(is_ours=True))
    except NoRows:
        return pd.read_csv(path)
    table = read.tidy().reset_index(drop=True)
    for name in table.select_dtypes("integer"):
        if read.text(name).str.contains(".", regex=False).any():  # 2.0 was no whole number
            table[name] = table[name].astype(float)
    for name, column in table.select_dtypes(exclude="number").items():
        is_flag = name != table.columns[0] and column.str.lower().isin(["true", "false"]).all()
        table[name] = column.str.lower() == "true" if is_flag else column
    return table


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
    kind = manifest.kind_of(path) if path.is_dir() else None
    if (name := registry.RESULT_CLASS_OF_KIND.get(kind or "")) is None:
        raise OptsegError(f"{folder} is not a folder that optseg saved.")
    with blaming_edits(path):
        result = getattr(optseg, name).from_folder(path.absolute(), kind)
    if kind != "study" and (missing := manifest.missing_note(path)):
        result.warnings = [*result.warnings, missing]
    return result


@contextmanager
def blaming_edits(folder: Path) -> Iterator[None]:
    """Turn a failure to use a result into an error that names the files that are to blame."""
    try:
        yield
    except _UNREADABLE as error:
        if message := _why_unreadable(folder, error):
            raise OptsegError(message) from error
        raise


def _why_unreadable(folder: Path, error: Exception) -> str:
    """Return an empty text if the error needs no other words, or no file is to blame."""
    reason = f" {error}" if isinstance(error, OptsegError) else ""
    if (stored := manifest.read_manifest(folder)) is None:  # which leaves nothing to compare with
        if reason:
            return ""
        return f"{folder} cannot be read. If one of its files was changed, put it back from a copy."
    if stored.kind == "study":  # whose files are meant to change
        return ""
    changed = [
        name
        for name, saved in stored.files.items()
        if (folder / name).is_file() and sha256_of(folder / name) != saved
    ]
    if not changed:
        return manifest.missing_note(folder)
    verb = "has" if len(changed) == 1 else "have"
    return (
        f"{folder} cannot be read, and {listing(changed, 5)} {verb} changed since it was "
        f"saved.{reason} {manifest.remedy(changed)}"
    )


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
    try:
        result = steps()[stored.step].run(spec)
    except OptsegError as error:
        if stored.version in ("", __version__):
            raise
        raise OptsegError(
            f"{error}\nThis recipe was made with optseg {stored.version}. This is {__version__}, "
            "whose built-in pools and defaults may differ."
        ) from error
    if not isinstance(result, Result):
        return result
    result.reader.also_read.append(recipe_path(recipe))
    changes, what = result.changes_since(stored.data), result.plural
    if stored.fingerprint == result.fingerprint():
        but = f", although {listing(changes)}" if changes else ""
        result.notes.append(f"These are the same {what} as the recipe records{but}.")
    elif stored.fingerprint:
        if stored.version != __version__:
            changes.append(f"it was made with optseg {stored.version}, and this is {__version__}")
        if stored.machine not in ("", machine()):
            changes.append(f"it was made on {stored.machine}, and this is {machine()}")
        why = "; ".join(changes) or "its settings were edited, or this processor rounds differently"
        result.warnings.append(
            f"These are different {what} from those that the recipe records: {why}. The originals "
            f"are in the {next(iter(result.tables.values()))} that was saved with the recipe."
        )
    return result
