"""The columns of SPSS and R, which may have labels for their values and codes for missing ones."""

import re
from dataclasses import dataclass, field
from typing import Any

from optseg.core import numbers
from optseg.core.accuracy_words import WORDS_FOR_CORRECT, WORDS_FOR_WRONG
from optseg.core.errors import listing, quoted
from optseg.files.tables.rows import Row, nonempty_rows

_MIN_SCALE_POINTS = 5
_MAX_ACCURACY_CODES = 4  # These are right, wrong, and two kinds of missing answer.
_OUTCOME_NAME = re.compile(r"(?i)(?<![a-z])(?:corr(?:ect)?|acc(?:uracy)?|rating)(?![a-z])")


@dataclass
class Variable:
    """One column of an SPSS or R file, with the meanings of its codes."""

    name: str
    cells: list[Any]  # Each is a text or a float. A missing value is an empty text.
    labels: dict[Any, str] = field(default_factory=dict)  # An example is {1.0: "female"}.
    # Each pair is the lowest and the highest code of a range that means "missing".
    missing_ranges: list[tuple[Any, Any]] = field(default_factory=list)
    is_ordinal: bool = False


@dataclass
class _CodeHandling:
    """The columns whose codes were handled in each way, as the notes name them."""

    with_missing_codes: list[str] = field(default_factory=list)
    read_as_labels: list[str] = field(default_factory=list)
    read_as_numbers: list[str] = field(default_factory=list)
    partly_labelled: list[str] = field(default_factory=list)

    def notes(self, name: str) -> list[str]:
        """Return a note for each way in which codes were handled in the file of that name."""
        notes = []
        if self.with_missing_codes:
            notes.append(
                f"{name} marks these codes as missing, so they are empty: "
                f"{listing(self.with_missing_codes)}."
            )
        if self.read_as_labels:
            notes.append(
                f"In {name}, the value labels are read for {listing(self.read_as_labels)}. The "
                f'codes are in columns such as "{self.read_as_labels[0]}_code".'
            )
        if self.read_as_numbers:
            notes.append(
                f"In {name}, the numbers are read for {listing(self.read_as_numbers)}. The value "
                f'labels are in columns such as "{self.read_as_numbers[0]}_label".'
            )
        if self.partly_labelled:
            notes.append(
                f"In {name}, only some values of these columns have labels, so all count as they "
                f"are stored: {listing(self.partly_labelled, 3)}."
            )
        return notes


def rows_and_notes(name: str, variables: list[Variable]) -> tuple[list[Row], list[str]]:
    """Return variables as a header and numbered rows, with notes on how their codes were handled.

    Codes for missing values become empty cells. A column whose values all have labels is given
    twice. A numeric scale, such as a rating, keeps its codes in place, and any other column has
    its labels there. The other form comes after all the file's own columns, so that a range of
    those stays as it is.
    """
    columns = []
    extra_columns = []
    handling = _CodeHandling()
    for variable in variables:
        cells = variable.cells
        used_codes = set(cells) - {""}
        missing_codes = {code for code in used_codes if _is_missing_code(code, variable)}
        if missing_codes:
            cells = ["" if cell in missing_codes else cell for cell in cells]
            used_codes -= missing_codes
            codes_text = listing(map(numbers.cell_text, sorted(missing_codes)))
            handling.with_missing_codes.append(f"{variable.name} ({codes_text})")

        if used_codes.isdisjoint(variable.labels):
            columns.append((variable.name, cells))
            continue
        if not used_codes.issubset(variable.labels):
            columns.append((variable.name, cells))
            labels_text = _describe_labels(variable, used_codes)
            handling.partly_labelled.append(f"{variable.name} ({labels_text})")
            continue
        labels = [variable.labels.get(cell, "") for cell in cells]
        if _is_numeric_scale(variable):
            columns.append((variable.name, cells))
            extra_columns.append((f"{variable.name}_label", labels))
            handling.read_as_numbers.append(variable.name)
        else:
            columns.append((variable.name, labels))
            extra_columns.append((f"{variable.name}_code", cells))
            handling.read_as_labels.append(variable.name)

    taken_headings = {heading for heading, _ in columns}
    columns += [column for column in extra_columns if column[0] not in taken_headings]
    headings = [heading for heading, _ in columns]
    cases = map(list, zip(*(cells for _, cells in columns), strict=True))
    return [(0, headings), *nonempty_rows(enumerate(cases, 1))], handling.notes(name)


def _is_missing_code(code: Any, variable: Variable) -> bool:
    """Return whether the file declares that this code of a variable means "missing"."""
    ranges = variable.missing_ranges
    return any(type(low) is type(code) and low <= code <= high for low, high in ranges)


def _is_numeric_scale(variable: Variable) -> bool:
    """Return whether a labelled column's numbers mean more than its labels, as a rating's do."""
    codes = sorted(code for code in variable.labels if not _is_missing_code(code, variable))
    if isinstance(codes[0], str) or _is_accuracy_with_unusual_codes(variable):
        return False
    if variable.is_ordinal or _OUTCOME_NAME.search(variable.name):
        return True
    # SPSS calls most columns of a few whole numbers nominal, so that setting shows nothing.
    are_ends_of_scale = (
        len(codes) == 2 and codes[0] in (0, 1) and _MIN_SCALE_POINTS <= codes[1] <= 10
    )
    consecutive_codes = [codes[0] + step for step in range(_MIN_SCALE_POINTS)]
    return are_ends_of_scale or codes[:_MIN_SCALE_POINTS] == consecutive_codes


def _is_accuracy_with_unusual_codes(variable: Variable) -> bool:
    """Return whether a variable is an accuracy that is not coded as 1 for right and 0 for wrong."""
    if len(variable.labels) > _MAX_ACCURACY_CODES or not _OUTCOME_NAME.search(variable.name):
        return False
    usual_codes = dict.fromkeys(WORDS_FOR_CORRECT, 1) | dict.fromkeys(WORDS_FOR_WRONG, 0)
    for code, label in variable.labels.items():
        first_word = label.lower().partition(" ")[0]
        if usual_codes.get(first_word, code) != code:
            return True
    return False


def _describe_labels(variable: Variable, used_codes: set[Any]) -> str:
    """Return the labels of the codes that occur, as in: 1 is "never" and 7 is "always"."""
    codes = sorted(used_codes.intersection(variable.labels))
    return listing(
        f"{numbers.cell_text(code)} is {quoted(variable.labels[code])}" for code in codes
    )
