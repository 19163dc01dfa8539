"""The data frames in R's files: .rds has one object, and .rda or .RData has any number.

rdata parses the file. Its own conversion fails if any object is a model, or any column a list,
so only the data frames are taken from the parsed tree. Nothing in the file is ever run.
"""

import bz2
import gzip
import io
import lzma
import math
import warnings
from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import Any

import numpy as np

from optseg.core.errors import OptsegError, listing, quoted
from optseg.core.slow_imports import rdata
from optseg.files.tables.formats import text_encodings
from optseg.files.tables.formats.variables import Variable
from optseg.files.tables.rows import MAX_BYTES, as_cell, check_file_size, check_shape, clean_cell

EXTENSIONS = (".rds", ".rda", ".rdata")
_OPENER_BY_SIGNATURE: dict[bytes, Any] = {
    b"\x1f\x8b": gzip.open,
    b"BZh": bz2.open,
    b"\xfd7zXZ": lzma.open,
}
_PLAIN_VECTOR_TYPES = ("STR", "INT", "REAL", "LGL")
_SECONDS_PER_UNIT = {"Date": 86_400, "POSIXct": 1}
_ERRORS_FROM_DAMAGE = (ValueError, TypeError, LookupError, AttributeError, OverflowError)
_SAVE_ALONE_ADVICE = 'In R, save the table alone: saveRDS(as.data.frame(x), "x.rds").'

# This is a node of rdata's tree. rdata is imported only when a file needs it.
RObject = Any


class RFile:
    """The data frames of one R file, by name. A file that has none is refused."""

    def __init__(self, name: str, data: bytes, user_encoding: str | None) -> None:
        """Parse a file's bytes. Text that is not Unicode is read in `user_encoding`, if given."""
        self.name = name
        self.notes: list[str] = []
        self.guessed_encoding = ""  # This is for text that is not Unicode, and that R did not mark.
        self._user_encoding = user_encoding
        parsed = _parse_r_file(name, data)
        self._native_encoding = parsed.extra.encoding
        try:
            self.frames = self._find_frames(parsed.object)
        except _ERRORS_FROM_DAMAGE as error:
            raise _unreadable_error(name, error) from error
        if not self.frames:
            raise OptsegError(f"{name} holds no data frame. {_SAVE_ALONE_ADVICE}")

    def variables(self, frame_name: str) -> list[Variable]:
        """Return a data frame's columns, and set `notes` to what was guessed or left out of it."""
        self.notes = []
        try:
            return self._frame_variables(self.frames[frame_name])
        except _ERRORS_FROM_DAMAGE as error:
            raise _unreadable_error(self.name, error) from error

    def _find_frames(self, root: RObject) -> dict[str, RObject]:
        """Return the named data frames of a workspace or a list. A lone frame is called "data"."""
        if _is_data_frame(root):
            return {"data": root}
        is_plain_list = _r_type(root) == "VEC" and not _classes(root)  # R's split() makes one.
        if is_plain_list:
            names = self._texts(_attributes(root).get("names"))
            objects = dict(zip(names, root.value, strict=False))
        else:
            objects = dict(_pairlist_entries(root))
        return {name: value for name, value in objects.items() if name and _is_data_frame(value)}

    def _frame_variables(self, frame: RObject) -> list[Variable]:
        """Return a data frame's plain columns, with its row names if they are not just numbers."""
        attributes = _attributes(frame)
        n_rows = _count_rows(attributes["row.names"])
        check_shape(self.name, n_rows + 1, len(frame.value))
        variables = []
        nested_columns = []
        for name, column in zip(self._texts(attributes["names"]), frame.value, strict=True):
            if _r_type(column) in _PLAIN_VECTOR_TYPES and len(column.value) == n_rows:
                variables.append(self._column_variable(name, column))
            else:
                nested_columns.append(quoted(name))
        if nested_columns:
            self.notes.append(
                f"These columns of {self.name} hold lists or tables, and were not read: "
                f"{listing(nested_columns)}."
            )
        row_names = self._texts(attributes["row.names"])
        if not all(map(str.isdecimal, row_names)):
            # The first column holds the items, and in a table of numbers those are the row names.
            top_cells = [cell for variable in variables for cell in variable.cells[:20]]
            has_text = any(isinstance(cell, str) and cell for cell in top_cells)
            variables.insert(len(variables) if has_text else 0, Variable("row_name", row_names))
        return variables

    def _column_variable(self, name: str, column: RObject) -> Variable:
        """Return a column as a Variable, with a factor's levels and any dates as text."""
        attributes = _attributes(column)
        classes = _classes(column)
        cells = self._cells(column)
        if "factor" in classes:
            levels = dict(enumerate(self._texts(attributes["levels"]), 1))
            return Variable(name, [levels[code] if code else code for code in cells])
        for date_class, seconds_per_unit in _SECONDS_PER_UNIT.items():
            if date_class in classes:
                return Variable(name, [_date_text(cell, seconds_per_unit) for cell in cells])
        variable = Variable(name, cells)
        # The package haven keeps SPSS's labels and missing codes in these attributes.
        if "labels" in attributes:
            labels = self._texts(_attributes(attributes["labels"]).get("names"))
            pairs = zip(self._cells(attributes["labels"]), labels, strict=False)
            variable.labels = {code: label for code, label in pairs if code != "" and label}
        if "na_values" in attributes:
            codes = self._cells(attributes["na_values"])
            variable.missing_ranges += [(code, code) for code in codes]
        if "na_range" in attributes:
            low, high = map(float, attributes["na_range"].value)
            variable.missing_ranges.append((low, high))
        return variable

    def _cells(self, vector: RObject) -> list[Any]:
        """Return the values of a vector as texts or floats, with an empty text for NA."""
        if _r_type(vector) == "STR":
            return self._texts(vector)
        values = vector.value
        # data.table stores long ids as integers in the bits of floats, with the lowest for NA.
        if "integer64" in _classes(vector):
            integers = np.asarray(values, float).view(np.int64)
            values = np.ma.masked_equal(integers, np.iinfo(np.int64).min)
        return [
            "" if value is None or math.isnan(value) else as_cell(value)
            for value in values.tolist()
        ]

    def _texts(self, vector: RObject | None) -> list[str]:
        """Return a character vector's texts, with "" for NA. Any other object gives no texts."""
        if vector is None or _r_type(vector) != "STR":
            return []
        latin1_flag = rdata.parser.CharFlags.LATIN1
        strings = [(node.value or b"", bool(node.info.gp & latin1_flag)) for node in vector.value]
        text_by_string = {}
        undecoded = []
        for raw, is_latin1 in dict.fromkeys(strings):
            # What R calls latin1 is Windows' version of it.
            encoding = "cp1252" if is_latin1 else "utf-8"
            try:
                text_by_string[raw, is_latin1] = clean_cell(raw.decode(encoding))
            except UnicodeDecodeError:
                undecoded.append((raw, is_latin1))
        if undecoded:
            encoding = self._find_legacy_encoding(b"\n".join(raw for raw, _ in undecoded))
            for raw, is_latin1 in undecoded:
                text_by_string[raw, is_latin1] = clean_cell(raw.decode(encoding))
        return [text_by_string[string] for string in strings]

    def _find_legacy_encoding(self, sample: bytes) -> str:
        """Return the encoding of text that is not UTF-8: the user's, the file's, or else a guess.

        Since version 3.5, R records the encoding of the computer that wrote the file. If that one
        is not used, `guessed_encoding` and `notes` say which was.
        """
        has_legacy_native_encoding = str(self._native_encoding).upper().startswith(("CP", "ISO"))
        if self._user_encoding is None and has_legacy_native_encoding:
            return self._native_encoding
        decoding = text_encodings.decode_table(self.name, sample, self._user_encoding)
        self.guessed_encoding = decoding.encoding
        self.notes += text_encodings.encoding_notes(self.name, decoding, self._user_encoding)
        return decoding.encoding


def _parse_r_file(name: str, data: bytes) -> Any:
    """Return rdata's tree of a file. Refuse a file that is damaged or too large."""
    parse_data = rdata.parser.parse_data
    try:
        data = _decompress(name, data)
        with warnings.catch_warnings():
            # The warnings are about the file's extension, and about objects that are not used.
            warnings.simplefilter("ignore")
            return parse_data(data)
    except OptsegError:
        raise
    except Exception as error:  # A damaged file can fail in any way.
        raise _unreadable_error(name, error) from error


def _decompress(name: str, data: bytes) -> bytes:
    """Undo every layer of gzip, bzip2 or xz, which rdata would do without a limit on the size."""
    while data.startswith(tuple(_OPENER_BY_SIGNATURE)):
        signature = next(filter(data.startswith, _OPENER_BY_SIGNATURE))
        data = _OPENER_BY_SIGNATURE[signature](io.BytesIO(data)).read(MAX_BYTES + 1)
        check_file_size(name, len(data))
    return data


def _unreadable_error(name: str, error: Exception) -> OptsegError:
    """Return the error for an R file that cannot be parsed, with the start of the cause."""
    return OptsegError(
        f"{name} cannot be read as a data file of R ({str(error)[:80] or type(error).__name__}). "
        f"It is damaged, or it also holds an object such as a fitted model. {_SAVE_ALONE_ADVICE}"
    )


def _r_type(node: RObject) -> str:
    """Return R's internal type of an object, such as "STR" for texts or "VEC" for a list."""
    return node.info.type.name


def _pairlist_entries(node: RObject | None) -> Iterator[tuple[str, RObject]]:
    """Yield the names and values of a pairlist, in which R stores attributes and workspaces."""
    while node is not None and _r_type(node) == "LIST":
        value, next_node = node.value
        if node.tag is not None:
            symbol = node.tag.referenced_object or node.tag
            yield symbol.value.value.decode(errors="replace"), value
        node = next_node


def _attributes(node: RObject) -> dict[str, RObject]:
    """Return the attributes of an R object, such as "names" and "class", by name."""
    return dict(_pairlist_entries(node.attributes))


def _classes(node: RObject) -> list[str]:
    """Return the classes that an R object declares, such as ["ordered", "factor"]."""
    classes = _attributes(node).get("class")
    if classes is None or _r_type(classes) != "STR":
        return []
    return [(text.value or b"").decode(errors="replace") for text in classes.value]


def _is_data_frame(node: RObject) -> bool:
    return _r_type(node) == "VEC" and "data.frame" in _classes(node)


def _count_rows(row_names: RObject) -> int:
    """Return a data frame's number of rows. R stores the row names 1 to n as the pair NA, -n."""
    values = row_names.value
    if _r_type(row_names) == "INT" and len(values) == 2 and values.tolist()[0] is None:
        return abs(int(values[1]))
    return len(values)


def _date_text(cell: str | float, seconds_per_unit: int) -> str | float:
    """Return R's count of days or seconds since 1970 as an ISO date in UTC. A text is unchanged."""
    if isinstance(cell, str):
        return cell
    return as_cell(datetime(1970, 1, 1) + timedelta(seconds=cell * seconds_per_unit))
