"""Pages of text as conditions files, and the routines that show them and ask the questions."""

import re
import unicodedata
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from optseg.experiment.export.components import (
    BODY,
    Lettering,
    changing_picture,
    code,
    fitted,
    in_seconds,
    key_list,
    keyboard,
    picture_cells,
)
from optseg.experiment.export.psyexp import (
    Component,
    EachRepeat,
    Loop,
    Routine,
    literal,
)
from optseg.experiment.screens import IGNORE_MS
from optseg.experiment.timed.screens import key_name
from optseg.experiment.timeline import ACCENT, FAINT, INK, Box, Screen
from optseg.stimuli.lists.conditions import write_for_builder

OPTIONS, FIELD = Box(0, -0.36, 1.1, 0.24), Box(0, -0.15, 0.8, 0.1)
BODY_SIZE, OPTIONS_SIZE = 0.036, 0.032
Row = dict[str, Any]
# In code, as a Keyboard component would compete with the box for its keys.
_TYPING = """\
if frameN < 2 or {box}.status == NOT_STARTED:
    {box}.text = ''  # or it would hold the key that ended the last screen
elif '\\n' in {box}.text:
    continueRoutine = False
"""


def write_rows(rows: list[Row], path: Path) -> None:
    """PsychoPy misplaces an accent that is not joined to its letter."""
    table = pd.DataFrame(rows, dtype=object)
    joined = table.map(lambda c: unicodedata.normalize("NFC", c) if isinstance(c, str) else c)
    path.parent.mkdir(exist_ok=True)
    write_for_builder(joined, path)


def _values(screen: Screen) -> dict[str, Any]:
    """What each of the screen's keys answers."""
    response = screen["response"]
    if response["kind"] == "keys":
        return response["keys"]
    targets = [response["confirm"]] if "confirm" in response else response["slots"][0]
    return {key: own["value"] for own in targets for key in key_list(own["keys"])}


def _wording(screen: Screen) -> tuple[str, str]:
    """Its text, and its buttons or hints as lines that name their keys."""
    texts = [own for own in screen["elements"] if own["kind"] == "text" and "echoes" not in own]
    body, *options = (own["text"] for own in texts)
    if screen["response"]["kind"] == "keys":
        options = [hint.replace("\n", ":  ", 1) for hint in options]
    elif len(options) == 1:
        key = "enter" if screen["response"]["kind"] == "text" else "space"
        label = re.sub(r"\s*\(.*\)$", "", options[0])  # which names a key of optseg's own window
        options = [f"{key_name(key)}:  {label}"]
    return body, "\n".join(options)


@dataclass
class Pages:
    folder: Path
    lettering: Lettering
    blank_ms: int
    _files: dict[str, str] = field(default_factory=dict)  # by their content
    _counts: Counter[str] = field(default_factory=Counter)

    def file(self, name: str, screens: list[Screen]) -> str:
        """Writes a row for each screen, unless some file has those already. Returns its path."""
        rows = [self._row(screen) for screen in screens]
        if (content := repr(rows)) not in self._files:
            self._counts[name] += 1
            number = f"_{self._counts[name]}" * (self._counts[name] > 1)
            self._files[content] = f"pages/{name}{number}.xlsx"
            write_rows(rows, self.folder / self._files[content])
        return self._files[content]

    def _row(self, screen: Screen) -> Row:
        (body, options), values = _wording(screen), _values(screen)
        row = self._text_cells(body, options) | {
            "page_keys": " ".join(values),
            "page_ms": screen["response"].get("timeout_ms", 0),
        }
        if instead := screen.get("instead"):
            ending = [key for key, value in values.items() if value in instead["values"]]
            row["page_ending_keys"] = " ".join(ending)
            row["page_ending"] = self.file("ending", instead["screens"])
        return row

    def _text_cells(self, body: str, options: str) -> Row:
        if pictures := self.lettering.pictures:
            above = picture_cells("page_text", pictures.write(body, BODY, BODY_SIZE, INK))
            below = pictures.write(options, OPTIONS, OPTIONS_SIZE, ACCENT)
            return above | picture_cells("page_options", below)
        return {
            "page_text": body,
            "page_size": fitted(body, BODY, BODY_SIZE),
            "page_options": options,
            "page_options_size": fitted(options, OPTIONS, OPTIONS_SIZE),
        }

    def _texts(self, name: str) -> list[Component]:
        """Return the components that show the cells of `_text_cells`."""
        timing = in_seconds(self.blank_ms / 1000)
        if self.lettering.pictures:
            return [
                changing_picture(f"{name}_text", "page_text", BODY, timing),
                changing_picture(f"{name}_options", "page_options", OPTIONS, timing),
            ]
        body = EachRepeat("$page_text"), BODY, EachRepeat("page_size")
        options = EachRepeat("$as_text(page_options)"), OPTIONS, EachRepeat("page_options_size")
        return [
            self.lettering.text(f"{name}_text", *body, timing),
            self.lettering.text(f"{name}_options", *options, timing, ACCENT),
        ]

    @property
    def _keys_start(self) -> float:
        return (self.blank_ms + IGNORE_MS) / 1000

    def routine(self, name: str, about: str, may_end: bool = False) -> Routine:
        """Shows the row of a file of pages."""
        ends = (
            f"if {name}_keys.keys in as_text(page_ending_keys).split():\n"
            "    ending = page_ending\n"
            "    currentLoop.finished = True\n"
        )
        ready = {
            "startType": "condition",
            "startVal": f"allowed and t >= {self._keys_start}",
            "store": "nothing",  # the answers about eligibility must not be kept
        }
        components = [
            code(
                f"{name}_code",
                begin_routine="allowed = as_text(page_keys).split()\n",
                end_routine=ends * may_end,
            ),
            *self._texts(name),
            keyboard(f"{name}_keys", EachRepeat("$allowed"), in_seconds() | ready),
        ]
        timed = {"stopType": "condition", "stopVal": "page_ms and t >= page_ms / 1000"}
        return Routine(name, about, components, timed)

    def loop(self, routine: Routine, conditions: str, when: str = "", name: str = "") -> Loop:
        repeats = f"1 if {when} else 0" if when else "1"
        return Loop(name or f"{routine.name}_pages", [routine], conditions, repeats)

    def question(self, number: int, screen: Screen) -> Routine:
        """Its answer goes into expInfo, and so onto every later row of the data."""
        name, (body, options), values = f"question_{number}", _wording(screen), _values(screen)
        shown, above_field = in_seconds(self.blank_ms / 1000), BODY._replace(height=0.4)
        body_size = fitted(body, above_field, BODY_SIZE)
        options_size = fitted(options, OPTIONS, OPTIONS_SIZE)
        components = [
            self.lettering.fixed(f"{name}_text", body, above_field, body_size, shown),
            self.lettering.fixed(f"{name}_options", options, OPTIONS, options_size, shown, ACCENT),
        ]
        timing = in_seconds(self._keys_start)
        stored = f"expInfo[{literal(screen['question'])}] = "
        if screen["response"]["kind"] == "text":
            box = {"text": "", "placeholder": "", "editable": True, "formattingSyntax": "raw"}
            box |= {"size": FIELD[2:], "fillColor": "white", "borderColor": FAINT}
            look = self.lettering.look(FIELD, BODY_SIZE)
            typing = _TYPING.format(box=f"{name}_box")
            # The box's `text` is as it is shown, which for Hebrew and Arabic is backwards.
            stored += f"' '.join({name}_box.rawText.split())\n"
            components += [
                code(f"{name}_code", each_frame=typing, end_routine=stored),
                Component("Textbox", f"{name}_box", box | look | timing),
            ]
        else:
            components += [
                keyboard(f"{name}_keys", repr(list(values)), timing),
                code(f"{name}_code", end_routine=f"{stored}{literal(values)}[{name}_keys.keys]\n"),
            ]
        return Routine(name, f"Asks for {screen['question']}.", components)
