"""Pages of text as conditions files, and the routines that show them and ask the questions."""

import re
import unicodedata
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from optseg.experiment.export.components import (
    BODY_BOX,
    TextMaker,
    changing_image_component,
    code_component,
    fitting_letter_height,
    keyboard_component,
    picture_cells,
    psychopy_key_names,
    timing_in_seconds,
)
from optseg.experiment.export.psyexp import (
    Component,
    EachRepeat,
    Loop,
    Routine,
    python_literal,
)
from optseg.experiment.screens import IGNORE_PRESSES_MS
from optseg.experiment.timed.screens import key_name
from optseg.experiment.timeline import ACCENT_COLOUR, FAINT_COLOUR, TEXT_COLOUR, Box, Screen
from optseg.stimuli.lists.export.conditions_files import write_conditions_file

OPTIONS_BOX = Box(0, -0.36, 1.1, 0.24)
FIELD_BOX = Box(0, -0.15, 0.8, 0.1)
BODY_SIZE = 0.036
OPTIONS_SIZE = 0.032
Row = dict[str, Any]  # of a conditions file
# Typing is ended in code, as a Keyboard component would compete with the box for its keys.
_TYPING_CODE = """\
if frameN < 2 or {box}.status == NOT_STARTED:
    {box}.text = ''  # or it would hold the key that ended the last screen
elif '\\n' in {box}.text:
    continueRoutine = False
"""


def write_loop_rows(rows: list[Row], path: Path) -> None:
    """Write rows as a conditions file for Builder, with accents joined to their letters (NFC).

    PsychoPy misplaces an accent that is not joined.
    """
    table = pd.DataFrame(rows, dtype=object)
    joined = table.map(lambda c: unicodedata.normalize("NFC", c) if isinstance(c, str) else c)
    path.parent.mkdir(exist_ok=True)
    write_conditions_file(joined, path)


def _answers_by_key(screen: Screen) -> dict[str, Any]:
    """Return the answer that each of a screen's keys gives, by PsychoPy's name for the key."""
    response = screen["response"]
    if response["kind"] == "keys":
        return response["keys"]
    targets = [response["confirm"]] if "confirm" in response else response["slots"][0]
    return {
        key: target["value"] for target in targets for key in psychopy_key_names(target["keys"])
    }


def _body_and_options(screen: Screen) -> tuple[str, str]:
    """Return a screen's main text, and its buttons or hints as lines that name their keys."""
    body, *options = (
        element["text"]
        for element in screen["elements"]
        if element["kind"] == "text" and "echoes" not in element
    )
    if screen["response"]["kind"] == "keys":
        options = [hint.replace("\n", ":  ", 1) for hint in options]
    elif len(options) == 1:
        key = "enter" if screen["response"]["kind"] == "text" else "space"
        # What the label has in brackets names a key of optseg's own window.
        label = re.sub(r"\s*\(.*\)$", "", options[0])
        options = [f"{key_name(key)}:  {label}"]
    return body, "\n".join(options)


def page_loop(routine: Routine, pages_file: str, only_if: str = "", name: str = "") -> Loop:
    """Return a loop that shows each row of a file of pages with a routine.

    `only_if` is a condition in Python, without which the pages are always shown.
    """
    repeats = f"1 if {only_if} else 0" if only_if else "1"
    return Loop(name or f"{routine.name}_pages", [routine], pages_file, repeats)


@dataclass
class PageWriter:
    """Writes an experiment's pages into its folder, and makes routines for pages and questions."""

    folder: Path
    text_maker: TextMaker
    blank_ms: int
    _paths_by_content: dict[str, str] = field(default_factory=dict)
    _name_counts: Counter[str] = field(default_factory=Counter)

    def write_file(self, name: str, screens: list[Screen]) -> str:
        """Write a conditions file with a row for each screen, and return its relative path.

        An earlier file with the same rows is used again. A name that is taken gets a number.
        """
        rows = [self._page_row(screen) for screen in screens]
        content = repr(rows)
        if content not in self._paths_by_content:
            self._name_counts[name] += 1
            count = self._name_counts[name]
            path = f"pages/{name}_{count}.xlsx" if count > 1 else f"pages/{name}.xlsx"
            self._paths_by_content[content] = path
            write_loop_rows(rows, self.folder / path)
        return self._paths_by_content[content]

    def _page_row(self, screen: Screen) -> Row:
        """Return a page's row: its texts, keys and time-out. Any early ending is written too."""
        answers = _answers_by_key(screen)
        row = self._text_cells(*_body_and_options(screen)) | {
            "page_keys": " ".join(answers),
            "page_ms": screen["response"].get("timeout_ms", 0),
        }
        if ending := screen.get("instead"):
            ending_keys = [key for key, value in answers.items() if value in ending["values"]]
            row["page_ending_keys"] = " ".join(ending_keys)
            row["page_ending"] = self.write_file("ending", ending["screens"])
        return row

    def _text_cells(self, body: str, options: str) -> Row:
        """Return the cells for a page's two texts: with their letter heights, or as pictures."""
        if pictures := self.text_maker.pictures:
            above = pictures.write(body, BODY_BOX, BODY_SIZE, TEXT_COLOUR)
            below = pictures.write(options, OPTIONS_BOX, OPTIONS_SIZE, ACCENT_COLOUR)
            return picture_cells("page_text", above) | picture_cells("page_options", below)
        return {
            "page_text": body,
            "page_size": fitting_letter_height(body, BODY_BOX, BODY_SIZE),
            "page_options": options,
            "page_options_size": fitting_letter_height(options, OPTIONS_BOX, OPTIONS_SIZE),
        }

    def _text_components(self, routine_name: str) -> list[Component]:
        """Return the two components that show a page's text and options from its row."""
        timing = timing_in_seconds(self.blank_ms / 1000)
        body_name = f"{routine_name}_text"
        options_name = f"{routine_name}_options"
        if self.text_maker.pictures:
            return [
                changing_image_component(body_name, "page_text", BODY_BOX, timing),
                changing_image_component(options_name, "page_options", OPTIONS_BOX, timing),
            ]
        body = self.text_maker.text_component(
            body_name, EachRepeat("$page_text"), BODY_BOX, EachRepeat("page_size"), timing
        )
        options = self.text_maker.text_component(
            options_name,
            EachRepeat("$as_text(page_options)"),
            OPTIONS_BOX,
            EachRepeat("page_options_size"),
            timing,
            ACCENT_COLOUR,
        )
        return [body, options]

    @property
    def _keys_start_seconds(self) -> float:
        """Return when keys start to count in a routine: a moment after its page appears."""
        return (self.blank_ms + IGNORE_PRESSES_MS) / 1000

    def page_routine(self, name: str, description: str, may_end: bool = False) -> Routine:
        """Return a routine that shows one row of a file of pages, until a key or its time-out.

        With `may_end`, a key such as that for declining leaves the loop and sets `ending`.
        """
        ending_code = (
            f"if {name}_keys.keys in as_text(page_ending_keys).split():\n"
            "    ending = page_ending\n"
            "    currentLoop.finished = True\n"
        )
        keyboard_params = timing_in_seconds() | {
            "startType": "condition",
            "startVal": f"allowed and t >= {self._keys_start_seconds}",
            "store": "nothing",  # The answers about eligibility must not be kept.
        }
        components = [
            code_component(
                f"{name}_code",
                begin_routine="allowed = as_text(page_keys).split()\n",
                end_routine=ending_code if may_end else "",
            ),
            *self._text_components(name),
            keyboard_component(f"{name}_keys", EachRepeat("$allowed"), keyboard_params),
        ]
        timeout = {"stopType": "condition", "stopVal": "page_ms and t >= page_ms / 1000"}
        return Routine(name, description, components, timeout)

    def question_routine(self, number: int, screen: Screen) -> Routine:
        """Return a routine that asks one question about the participant, typed or with options.

        Its answer goes into expInfo, and so onto every later row of the data.
        """
        name = f"question_{number}"
        body, options = _body_and_options(screen)
        text_timing = timing_in_seconds(self.blank_ms / 1000)
        body_box = BODY_BOX._replace(height=0.4)  # It stays above the field for typing.
        body_size = fitting_letter_height(body, body_box, BODY_SIZE)
        options_size = fitting_letter_height(options, OPTIONS_BOX, OPTIONS_SIZE)
        components = [
            self.text_maker.fixed_component(f"{name}_text", body, body_box, body_size, text_timing),
            self.text_maker.fixed_component(
                f"{name}_options", options, OPTIONS_BOX, options_size, text_timing, ACCENT_COLOUR
            ),
        ]
        timing = timing_in_seconds(self._keys_start_seconds)
        variable = f"expInfo[{python_literal(screen['question'])}]"
        if screen["response"]["kind"] == "text":
            box = {"text": "", "placeholder": "", "editable": True, "formattingSyntax": "raw"}
            box |= {"size": FIELD_BOX[2:], "fillColor": "white", "borderColor": FAINT_COLOUR}
            style = self.text_maker.style_params(FIELD_BOX, BODY_SIZE)
            typing_code = _TYPING_CODE.format(box=f"{name}_box")
            # The box's `text` is as it is shown, which for Hebrew and Arabic is backwards.
            storing_code = f"{variable} = ' '.join({name}_box.rawText.split())\n"
            components += [
                code_component(f"{name}_code", each_frame=typing_code, end_routine=storing_code),
                Component("Textbox", f"{name}_box", box | style | timing),
            ]
        else:
            answers = _answers_by_key(screen)
            storing_code = f"{variable} = {python_literal(answers)}[{name}_keys.keys]\n"
            components += [
                keyboard_component(f"{name}_keys", repr(list(answers)), timing),
                code_component(f"{name}_code", end_routine=storing_code),
            ]
        return Routine(name, f"Asks for {screen['question']}.", components)
