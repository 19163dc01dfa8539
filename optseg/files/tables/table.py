"""A table as it was typed, and its columns as text, numbers or categories."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from optseg.core import numbers
from optseg.core.errors import OptsegError, listing, unknown_name_error
from optseg.files.tables.names import (
    loose_name_key,
    name_key,
    with_commonest_spellings,
    without_copy_number,
)

# In a column of text, fewer spellings mean "missing": "none" and "null" may be real values.
MISSING_TEXTS = ["", "NA", "#N/A"]
_SENTENCE = re.compile(r"\w \w.*[.?!][\"'”’]?$")
_SUMMARY_LABELS = {
    "grand total",
    *"""total totals sum mean average avg totaal som gemiddelde gemiddeld summe gesamt ergebnis
    gesamtergebnis mittelwert durchschnitt mw somme moyenne suma promedio média somma totale soma
    summa medel medelvärde gennemsnit gjennomsnitt keskiarvo yhteensä średnia razem průměr celkem
    átlag összesen ortalama toplam среднее сумма итого 平均 合計 合计 평균 합계""".split(),
}
_MAX_SUMMARY_ROWS = 4  # A table may end in the mean, the SD, the minimum and the maximum.


@dataclass
class Table:
    """The cells of a table as the user typed them, with what is known about their file.

    Look up a column with `find_column` or `require_column`. The methods that give its contents,
    such as `text` and `values`, take the name exactly as those two return it.
    """

    name: str  # Messages call the table this.
    filename: str  # A copy of the table gets this name.
    original_bytes: bytes | None  # This is None if a copy of the file would give other cells.
    # A cell is a text, or a float from a spreadsheet. The index has the file's row numbers.
    cells: pd.DataFrame
    delimiter: str = ""  # Only delimited text has one.
    notes: list[str] = field(default_factory=list)
    folder: Path = Path()  # Paths in the cells, such as those of pictures, start here.
    path: Path | None = None  # This is the file that was read, if there was one.
    encoding: str = ""  # Only text that had to be decoded has one.
    sheet: str = ""
    sheets: list[str] = field(default_factory=list)  # These are all the sheets of its workbook.
    questions: dict[str, str] = field(default_factory=dict)  # Qualtrics has one for each column.
    # This has the `name_key` of each name that several columns had.
    repeated_name_keys: frozenset[str] = frozenset()
    program: str = ""  # This names the program, such as DMDX, whose special parser read the file.
    header_doubt: str = ""  # This is the one of `notes` which says that the header may be an item.
    # The key is a column and a decimal mark. An empty mark stands for the likelier of the two.
    _numbers_cache: dict[tuple[str, str], pd.Series] = field(default_factory=dict, init=False)

    @property
    def columns(self) -> list[str]:
        """Return the names of the columns, as the file spells them."""
        return self.cells.columns.tolist()

    @property
    def notes_as_word_list(self) -> list[str]:
        """Return the notes, without the one which says that the header may be an item.

        They are for a step that decides itself whether the heading is an item.
        """
        return [note for note in self.notes if note != self.header_doubt]

    def find_column(self, name: str) -> str | None:
        """Return the file's spelling of a column's name, or None if there is no such column.

        Letter case and stray spaces do not count. A name that fits several columns is refused.
        """
        self.refuse_repeated_names([name])
        if name in self.columns:
            return name
        matches = [column for column in self.columns if name_key(column) == name_key(name)]
        if len(matches) > 1:
            raise OptsegError(
                f'In {self.name}, "{name}" could be {listing(matches, conjunction="or")}.'
            )
        return matches[0] if matches else None

    def require_column(self, name: str) -> str:
        """Return the file's spelling of a column's name. Refuse a name that no column has."""
        column = self.find_column(name)
        if column is None:
            raise unknown_name_error(f"column in {self.name} named", name, self.columns)
        return column

    def find_first_column(self, names: Iterable[str]) -> str | None:
        """Return the column for the first of several names that the table has, or else None.

        Separators do not count here, so a column "Item Type" will do for item_type.
        """
        column_by_key = {loose_name_key(column): column for column in reversed(self.columns)}
        for name in names:
            column = self.find_column(name) or column_by_key.get(loose_name_key(name))
            if column:
                return column
        return None

    def has_column_for(self, name: str) -> bool:
        """Return whether a column has this name, or a part of it before a dot.

        So a column "target" will do for target.frequency. Case and separators do not count.
        """
        prefixes = [name[:position] for position, letter in enumerate(name) if letter == "."]
        keys = set(map(loose_name_key, [name, *prefixes]))
        return not keys.isdisjoint(map(loose_name_key, self.columns))

    def is_repeated(self, column: str) -> bool:
        """Return whether another column of the file has the same name."""
        if not self.repeated_name_keys:
            return False
        return name_key(without_copy_number(column)) in self.repeated_name_keys

    def refuse_repeated_names(self, columns: Iterable[str]) -> None:
        """Refuse the table if one of these columns shares its name with another column."""
        for column in columns:
            if self.is_repeated(column):
                name = without_copy_number(column)
                raise OptsegError(f'In {self.name}, two columns are named "{name}". Rename one.')

    def text(self, column: str) -> pd.Series:
        """Return a column with every cell as text. An empty cell is "", and 7.0 is "7"."""
        return pd.Series(_as_texts(self.cells[column]), self.cells.index, object, column)

    def texts(self) -> pd.DataFrame:
        """Return the whole table with every cell as text."""
        return pd.DataFrame(_as_texts(self.cells), self.cells.index, self.cells.columns, object)

    def categories(self, column: str) -> pd.Series:
        """Return a column as categories, with NaN for an empty cell, NA and #N/A.

        Texts that differ only in case, spacing or a closing full stop get their commonest spelling.
        """
        texts = _as_texts(self.cells[column])
        texts[np.isin(texts, MISSING_TEXTS)] = np.nan
        return with_commonest_spellings(pd.Series(texts, self.cells.index, object, column))

    def values(self, column: str) -> pd.Series:
        """Return a column as floats if at least half of its filled cells hold numbers.

        Any other text in such a column is refused. Other columns are returned as `categories`.
        """
        values = self.as_numbers(column)
        is_text = np.isinf(values)
        n_texts = is_text.sum()
        if n_texts > np.isfinite(values).sum():
            return self.categories(column)
        if n_texts:
            row = is_text.idxmax()
            message = (
                f'{self.name}, row {row}: "{column}" holds "{self.cells.at[row, column]}", '
                "which is not a number like the others."
            )
            if n_texts > 1:
                message += f" So do {n_texts - 1:,} more of its rows."
            raise OptsegError(message)
        return values

    def typed_frame(self) -> pd.DataFrame:
        """Return the table with columns as numbers where that loses nothing, and else as text."""
        return pd.DataFrame({column: self._numbers_or_text(column) for column in self.columns})

    def _numbers_or_text(self, column: str) -> pd.Series:
        """Return a column as numbers, or as text if it holds words, or codes such as 007."""
        try:
            values = self.values(column)
        except OptsegError:
            return self.text(column)
        if values.dtype != float or values.isna().all():
            return self.text(column)
        distinct = self.cells[column].unique()
        # Among a few numbers, as in a memory load of none, 2 or 4, such a word is a level.
        if len(distinct) <= 6 and {"none", "null"} & {str(cell).lower() for cell in distinct}:
            return self.text(column)
        if numbers.are_codes(distinct):
            return self.text(column)
        return as_integers_if_whole(values)

    def refuse_summary_among_items(self, id_column: str) -> None:
        """Refuse a closing row of sums or means, which would pass for one extreme item.

        Such a row has a label like "Total" in `id_column`, and a number that sums up those above.
        """
        labels = self.text(id_column)
        for position in range(max(3, len(labels) - _MAX_SUMMARY_ROWS), len(labels)):
            label = labels.iloc[position]
            if name_key(label).rstrip(":.") not in {*_SUMMARY_LABELS, "m", "media"}:
                continue
            numeric_columns = self.typed_frame().select_dtypes("number").astype(float)
            if any(
                _is_sum_or_mean(values.iloc[position], values.iloc[:position])
                for _, values in numeric_columns.items()
            ):
                raise OptsegError(
                    f'{self.name}, row {labels.index[position]}: "{label}" sums up the rows above '
                    "it, and is no item. Delete that row, and any other summaries."
                )

    def refuse_summary_among_people(self, rating_columns: list[str]) -> None:
        """Refuse a closing row of means in a table with a row for each person.

        It would pass for one more person. A label such as "Mean" or "SD" gives it away, in one of
        the last five rows and outside `rating_columns`.
        """
        for row, cells in self.cells.drop(columns=rating_columns).tail(5).iterrows():
            labels = [cell for cell in cells if name_key(str(cell)) in {*_SUMMARY_LABELS, "sd"}]
            if labels:
                raise OptsegError(
                    f'{self.name}, row {row}: "{labels[0]}" is no person. Delete that row.'
                )

    def refuse_sentence_as_heading(self) -> None:
        """Refuse a column of sentences whose heading is a sentence too, and so probably an item."""
        for column in filter(_SENTENCE.search, self.columns):
            is_sentence = self.text(column).head(200).map(_SENTENCE.search).notna()
            if is_sentence.mean() > 0.5:
                raise OptsegError(
                    f'{self.name} seems to have no header, as it starts with "{column}" Add one, '
                    "or save the sentences alone as a .txt file with one a line."
                )

    def as_numbers(self, column: str) -> pd.Series:
        """Return a column as floats, with NaN for a missing value and infinity for other text.

        The decimal mark is worked out from the file. A column that leaves it in doubt is refused.
        """
        if (column, "") not in self._numbers_cache:
            self._numbers_cache[column, ""] = self._numbers_with_likelier_mark(column)
        return self._numbers_cache[column, ""]

    def _numbers_with_mark(self, column: str, decimal_mark: str) -> pd.Series:
        """Return a column as floats under one decimal mark, with infinity for what does not fit."""
        if (column, decimal_mark) not in self._numbers_cache:
            codes, distinct = pd.factorize(self.cells[column])
            parsed = [numbers.parse_number(cell, decimal_mark) for cell in distinct.tolist()]
            values = np.array([np.inf if value is None else value for value in parsed])
            by_row = pd.Series(values[codes], self.cells.index, float, column)
            self._numbers_cache[column, decimal_mark] = by_row
        return self._numbers_cache[column, decimal_mark]

    def _numbers_with_likelier_mark(self, column: str) -> pd.Series:
        """Return a column as floats under the decimal mark, point or comma, that fits it better."""
        with_point = self._numbers_with_mark(column, ".")
        doubtful_marks = "," if self.delimiter == "," else ",."
        if not self._has_any_mark(column, doubtful_marks):
            return with_point
        with_comma = self._numbers_with_mark(column, ",")
        n_point_failures = np.isinf(with_point).sum()
        if np.isinf(with_comma).sum() < n_point_failures:
            return with_comma
        if n_point_failures or np.isinf(with_comma).any() or with_point.equals(with_comma):
            return with_point
        return self._settle_decimal_mark(column, with_point, with_comma)

    def _settle_decimal_mark(
        self, column: str, with_point: pd.Series, with_comma: pd.Series
    ) -> pd.Series:
        """Return one of two readings of a column of numbers such as 1,234, which fit both marks.

        The other columns or the delimiter may settle it. Otherwise the table is refused.
        """
        row = (with_point.fillna(0) != with_comma.fillna(0)).idxmax()
        cell = self.cells.at[row, column]
        if len(self._certain_decimal_marks) == 1:
            return with_point if "." in self._certain_decimal_marks else with_comma
        if self.delimiter == ";" and "," in cell:
            return with_comma
        if self.delimiter == "," or (self.delimiter != ";" and "." in cell):
            return with_point
        first, second = sorted(map(numbers.cell_text, (with_point[row], with_comma[row])))
        raise OptsegError(
            f'{self.name}, row {row}: "{column}" holds "{cell}", which could be {first} or '
            f"{second}, and nothing else in the file says which. Save it as xlsx, or without "
            "thousands separators and with one more decimal."
        )

    def _has_any_mark(self, column: str, marks: str) -> bool:
        """Return whether a text in the column holds any of the characters in `marks`."""
        text = "".join(cell for cell in self.cells[column].tolist() if isinstance(cell, str))
        return any(mark in text for mark in marks)

    @cached_property
    def _certain_decimal_marks(self) -> set[str]:
        """Return the decimal marks of the columns that can be read with only one of the two."""
        certain_marks = set()
        for column in self.columns:
            fitting_marks = [
                mark for mark in ".," if not np.isinf(self._numbers_with_mark(column, mark)).any()
            ]
            if len(fitting_marks) == 1:
                certain_marks.add(fitting_marks[0])
        return certain_marks


def as_integers_if_whole(values: pd.Series) -> pd.Series:
    """Return floats as integers if all are whole, so that a count is written as 3 and not 3.0."""
    if values.dtype != float or not (values.dropna() % 1 == 0).all() or values.abs().max() > 1e15:
        return values
    return values.astype("Int64" if values.isna().any() else "int64")


def _is_sum_or_mean(value: float, values_above: pd.Series) -> bool:
    """Return whether a value is the sum or the mean of the values above it, perhaps rounded."""
    mean = values_above.mean()
    summaries = [values_above.sum(), mean]
    if not value.is_integer():
        summaries += [round(mean, 1), round(mean, 2)]
    return bool(np.isclose(value, summaries, rtol=1e-3, atol=0).any())


def _as_texts(cells: pd.Series | pd.DataFrame) -> np.ndarray:
    """Return a new array of the same shape with every cell as text."""
    values = cells.to_numpy(object, copy=True)
    if pd.api.types.infer_dtype(values.ravel("K"), skipna=False) == "string":
        return values
    return np.frompyfunc(numbers.cell_text, 1, 1)(values)
