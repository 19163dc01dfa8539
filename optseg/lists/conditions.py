"""Conditions files that PsychoPy's `importConditions` loads with every text unchanged."""

import builtins
import keyword
import re
import unicodedata
from pathlib import Path

import pandas as pd

from optseg.errors import listing
from optseg.tables import write_table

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
        if header[0].isdigit() or header in _RESERVED:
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
    if not isinstance(cell, str):
        return cell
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
    renamed = zip(items.columns, safe_headers(list(items.columns)), strict=True)
    if changes := [f'"{old}" is {new}' for old, new in renamed if old not in (new, "list")]:
        notes.append(f"In the conditions files, {listing(changes)}, as PsychoPy requires.")
    return notes


def write_conditions(items: pd.DataFrame, treatments: list[str], folder: Path) -> None:
    """A file for each list and, with treatments, a Latin square: one for each participant group."""

    def write(frame: pd.DataFrame, name: str) -> None:
        safe = frame.astype(object).map(shielded).set_axis(safe_headers(list(frame)), axis=1)
        write_table(safe, folder / name)

    folder.mkdir(exist_ok=True)
    for number, members in items.groupby("list"):
        write(members, f"list_{number}.xlsx")
    for group in range(len(treatments)):
        turn = (items["list"] - 1 + group) % len(treatments)
        rotated = items.copy()
        rotated.insert(2, "treatment", [treatments[at] for at in turn])
        # In the treatments' order, so that Builder's "Selected rows" is the same for each group.
        write(rotated.iloc[turn.argsort(kind="stable")], f"group_{group + 1}.xlsx")
