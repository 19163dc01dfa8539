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

from optseg.core.errors import listing
from optseg.files.tables import write_table
from optseg.stimuli.lists import online

# Builder makes a global variable of each column. These would replace names that its scripts use.
_HARMLESS = {"id", "set", "object", "property", "format", "input", "filter", "map"}
_RESERVED = {*keyword.kwlist, *dir(builtins)} - _HARMLESS | set(
    """sin cos tan log log10 pi average sqrt std deg2rad rad2deg linspace asarray random randint
    normal shuffle randchoice np os sys self psychopy core data event gui visual sound logging
    clock colors layout hardware prefs plugins locale_setup priority keyboard io buttons t x y win
    level component filename dlg expInfo expName thisExp logFile paramName frameN currentLoop
    globalClock routineTimer frameDur theseKeys continueRoutine endExpNow thisComponent trials
    gamma misc monitors KeyResponse microphone""".split()
)


def safe_headers(columns: list[str]) -> list[str]:
    headers: list[str] = []
    for column in columns:
        plain = unicodedata.normalize("NFKD", column).encode("ascii", "ignore").decode()
        header = re.sub(r"\W+", "_", plain).strip("_") or "column"
        if header[0].isdigit() or header in _RESERVED or header in online.RESERVED:
            header = "list_number" if header == "list" else f"item_{header}"
        # A name that was safe already keeps its spelling.
        while header in headers or (header != column and header in columns):
            header += "_"
        headers.append(header)
    return headers


def _as_float(text: str) -> float | None:
    try:
        return float(text.replace(",", "."))
    except ValueError:
        return None


def shielded(cell: object) -> object:
    """What to store so that PsychoPy reads `cell`.

    It runs text in brackets as Python, and then turns a backslash and n into a line break and
    anything like a number into a float. So such text is stored as Python that yields the text.
    """
    return _shielded_text(cell) if isinstance(cell, str) else cell


@lru_cache(1 << 14)  # every participant's file has the same texts
def _shielded_text(cell: str) -> object:
    if re.fullmatch(r"0|-?[1-9][0-9]{0,14}", cell):
        return int(cell)
    if _as_float(cell) is not None or "\\n" in cell:
        return f"[__import__('collections').UserString({cell!r})][0]"
    return f"[{cell!r}][0]" if cell[:1] + cell[-1:] in ("[]", "()") else cell


def export_notes(items: pd.DataFrame) -> list[str]:
    notes = []
    texts = (c for name in items.select_dtypes(exclude="number") for c in items[name].unique())
    risky = [f'"{c}"' for c in texts if isinstance(s := shielded(c), str) and s != c]
    if risky:
        notes.append(
            f"PsychoPy would alter or run {listing(dict.fromkeys(risky), 20)}. In the conditions "
            "files each is stored as a short expression that PsychoPy reads back as that text. "
            "That does not work in online (PsychoJS) studies."
        )
    headers = safe_headers(list(items.columns))
    renamed = zip(items.columns, headers, strict=True)
    if changes := [
        f'"{old}" is called "{new}"' for old, new in renamed if old not in (new, "list")
    ]:
        notes.append(
            f"In the conditions files, {listing(changes, len(changes))}, as PsychoPy requires in "
            "the lab or online."
        )
    return notes + _online_notes(items, headers)


def _online_notes(items: pd.DataFrame, headers: list[str]) -> list[str]:
    """What works in the lab and not online. No way of storing these texts suits both."""
    notes = []
    for name, header in zip(items.columns, headers, strict=True):
        # Texts that are stored as expressions have their own note.
        texts = [c for c in items[name].unique() if isinstance(c, str) and shielded(c) == c]
        for changes, outcome in [
            (online.becomes_array, "a list of the words in square brackets. Use other brackets"),
            (online.becomes_number, "a number. Reword it"),
        ]:
            if changed := [f'"{text}"' for text in texts if changes(text)]:
                notes.append(
                    f'In an online (PsychoJS) study, {listing(changed, 20)} in "{name}" would '
                    f"become {outcome} for such a study. In the lab, the text arrives as it is."
                )
        if header in online.RISKY:
            notes.append(
                f'In an online (PsychoJS) study, the column "{name}" {online.RISKY[header]}. '
                "Rename the column for such a study."
            )
        stored = map(shielded, items[name])
        if header == "status" and not all(isinstance(cell, str) and cell for cell in stored):
            notes.append(
                "In an online (PsychoJS) study, the browser turns the numbers and empty cells of "
                f'"{name}" into text. Rename the column for such a study.'
            )
    return notes


def write_for_builder(frame: pd.DataFrame, path: Path) -> None:
    safe = frame.astype(object).map(shielded).set_axis(safe_headers(list(frame)), axis=1)
    write_table(safe, path)


def write_conditions(items: pd.DataFrame, treatments: list[str], folder: Path) -> None:
    """A file for each list and, with treatments, a Latin square: one for each participant group."""
    folder.mkdir(exist_ok=True)
    for number, members in items.groupby("list"):
        write_for_builder(members, folder / f"list_{number}.xlsx")
    for group in range(len(treatments)):
        turn = (items["list"] - 1 + group) % len(treatments)
        rotated = items.copy()
        rotated.insert(2, "treatment", [treatments[at] for at in turn])
        # In the treatments' order, so that Builder's "Selected rows" is the same for each group.
        rotated = rotated.iloc[turn.argsort(kind="stable")]
        write_for_builder(rotated, folder / f"group_{group + 1}.xlsx")
