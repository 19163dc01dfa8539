"""Conditions files that PsychoPy's `importConditions` loads with every text unchanged.

What would still differ in an online study is named in a note.
"""

import builtins
import keyword
import re
import unicodedata
from functools import lru_cache
from pathlib import Path

import pandas as pd

from optseg.core.errors import listing, quoted
from optseg.files.tables import write_table
from optseg.stimuli.lists.export import psychojs

# Builder makes a global variable of each column. These would replace names that its scripts use.
_HARMLESS_NAMES = {"id", "set", "object", "property", "format", "input", "filter", "map"}
_RESERVED_NAMES = {*keyword.kwlist, *dir(builtins)} - _HARMLESS_NAMES | set(
    """sin cos tan log log10 pi average sqrt std deg2rad rad2deg linspace asarray random randint
    normal shuffle randchoice np os sys self psychopy core data event gui visual sound logging
    clock colors layout hardware prefs plugins locale_setup priority keyboard io buttons t x y win
    level component filename dlg expInfo expName thisExp logFile paramName frameN currentLoop
    globalClock routineTimer frameDur theseKeys continueRoutine endExpNow thisComponent trials
    gamma misc monitors KeyResponse microphone""".split()
)


def safe_headers(columns: list[str]) -> list[str]:
    """Return a distinct ASCII name for each column that PsychoPy and PsychoJS can make a variable.

    A name that is safe already stays as it is. "list" becomes "list_number".
    """
    headers: list[str] = []
    for column in columns:
        ascii_name = unicodedata.normalize("NFKD", column).encode("ascii", "ignore").decode()
        header = re.sub(r"\W+", "_", ascii_name).strip("_") or "column"
        if header[0].isdigit() or header in _RESERVED_NAMES or header in psychojs.RESERVED_NAMES:
            header = "list_number" if header == "list" else f"item_{header}"
        while header in headers or (header != column and header in columns):
            header += "_"
        headers.append(header)
    return headers


def column_behind_header(header: str, columns: list[str]) -> str:
    """Return which of the `columns` of items.csv has this header in the conditions files.

    A header that stands for none of them is returned unchanged.
    """
    return _columns_by_header(tuple(columns)).get(header, header)


@lru_cache(1)
def _columns_by_header(columns: tuple[str, ...]) -> dict[str, str]:
    """Return each column's name, by the header that it gets in the conditions files."""
    return dict(zip(safe_headers(list(columns)), columns, strict=True))


def _looks_like_number(text: str) -> bool:
    """Return whether PsychoPy would turn a text into a float. It accepts a decimal comma."""
    try:
        float(text.replace(",", "."))
    except ValueError:
        return False
    return True


def escape_cell(cell: object) -> object:
    """Return what to store in a conditions file, so that PsychoPy reads `cell` unchanged.

    PsychoPy runs text in brackets as Python, and then turns a backslash and n into a line break and
    anything like a number into a float. So such text is stored as Python that yields the text.
    """
    return _escape_text(cell) if isinstance(cell, str) else cell


@lru_cache(1 << 14)  # every participant's file has the same texts
def _escape_text(text: str) -> object:
    """Return a cell that PsychoPy will read back as this text.

    A whole number becomes an int. Other numbers, text in brackets and text with a backslash before
    an n become Python code that gives the text. Any other text stays as it is.
    """
    if re.fullmatch(r"0|-?[1-9][0-9]{0,14}", text):
        return int(text)
    if _looks_like_number(text) or "\\n" in text:
        return f"[__import__('collections').UserString({text!r})][0]"
    if text[:1] + text[-1:] in ("[]", "()"):
        return f"[{text!r}][0]"
    return text


def _is_stored_as_expression(cell: object) -> bool:
    """Return whether a cell has to be stored as Python, for PsychoPy to read it unchanged."""
    stored = escape_cell(cell)
    return isinstance(stored, str) and stored != cell


def psychopy_notes(items: pd.DataFrame) -> list[str]:
    """Return notes on the texts and column names of a table that PsychoPy cannot take as they are.

    They say what the conditions files do about each, and what still fails online.
    """
    notes = []
    text_columns = items.select_dtypes(exclude="number")
    cells = (cell for name in text_columns for cell in items[name].unique())
    escaped = [quoted(cell) for cell in cells if _is_stored_as_expression(cell)]
    if escaped:
        notes.append(
            f"PsychoPy would alter or run {listing(dict.fromkeys(escaped), 20)}. In the conditions "
            "files each is stored as a short expression that PsychoPy reads back as that text. "
            "That does not work in online (PsychoJS) studies."
        )
    columns_with_headers = list(zip(items.columns, safe_headers(list(items.columns)), strict=True))
    renamings = [
        f'"{name}" is called "{header}"'
        for name, header in columns_with_headers
        if name not in (header, "list")
    ]
    if renamings:
        notes.append(
            f"In the conditions files, {listing(renamings, len(renamings))}, as PsychoPy requires "
            "in the lab or online."
        )
    for name, header in columns_with_headers:
        notes += _online_notes(name, header, items[name])
    return notes


def _online_notes(name: str, header: str, cells: pd.Series) -> list[str]:
    """Return notes on what works in the lab but not online, for one column and its header.

    No way of storing these texts suits both.
    """
    notes = []
    # Texts that are stored as expressions have their own note.
    texts = [cell for cell in cells.unique() if isinstance(cell, str) and escape_cell(cell) == cell]
    for is_altered, outcome in [
        (psychojs.becomes_array, "a list of the words in square brackets. Use other brackets"),
        (psychojs.becomes_number, "a number. Reword it"),
    ]:
        altered = [quoted(text) for text in texts if is_altered(text)]
        if altered:
            notes.append(
                f'In an online (PsychoJS) study, {listing(altered, 20)} in "{name}" would '
                f"become {outcome} for such a study. In the lab, the text arrives as it is."
            )
    if header in psychojs.RISKS_OF_HEADERS:
        notes.append(
            f'In an online (PsychoJS) study, the column "{name}" '
            f"{psychojs.RISKS_OF_HEADERS[header]}. Rename the column for such a study."
        )
    stored_cells = map(escape_cell, cells)
    if header == "status" and not all(isinstance(cell, str) and cell for cell in stored_cells):
        notes.append(
            "In an online (PsychoJS) study, the browser turns the numbers and empty cells of "
            f'"{name}" into text. Rename the column for such a study.'
        )
    return notes


def write_conditions_file(frame: pd.DataFrame, path: Path) -> None:
    """Write a table as one conditions file for PsychoPy, with safe headers and escaped cells."""
    escaped = frame.astype(object).map(escape_cell)
    write_table(escaped.set_axis(safe_headers(list(frame)), axis=1), path)


def write_conditions_folder(items: pd.DataFrame, treatments: list[str], folder: Path) -> None:
    """Write a conditions file list_N.xlsx for each list.

    With treatments, also write a Latin square: a file group_N.xlsx for each group of participants.
    """
    folder.mkdir(exist_ok=True)
    for number, list_items in items.groupby("list"):
        write_conditions_file(list_items, folder / f"list_{number}.xlsx")
    for group in range(len(treatments)):
        treatment_numbers = (items["list"] - 1 + group) % len(treatments)
        trials = items.copy()
        trials.insert(2, "treatment", [treatments[number] for number in treatment_numbers])
        # In the treatments' order, so that Builder's "Selected rows" is the same for each group.
        trials = trials.iloc[treatment_numbers.argsort(kind="stable")]
        write_conditions_file(trials, folder / f"group_{group + 1}.xlsx")
