"""Builder's components, in the look of optseg's own window."""

import textwrap
import unicodedata
from dataclasses import dataclass

from optseg.experiment.export.psyexp import Component, Params, fixed_text
from optseg.experiment.study import Study
from optseg.experiment.timeline import INK, Box

LETTER_WIDTH, LINE_HEIGHT = 0.62, 1.25  # of a wide font, in letter heights


def fitted(words: str, box: Box, size: float) -> float:
    """A letter height at which the words stay in their box, as Builder makes no text smaller."""
    while size > 0.01:
        across = int(box.width / (size * LETTER_WIDTH))
        lines = sum(len(textwrap.wrap(line, across)) or 1 for line in words.split("\n"))
        if lines * size * LINE_HEIGHT <= box.height:
            break
        size -= 0.001
    return round(size, 3)


def in_seconds(start: object = 0, duration: object = "") -> Params:
    timing = {"startType": "time (s)", "startVal": start, "stopType": "duration (s)"}
    return timing | {"stopVal": duration, "saveStartStop": False}


def in_frames(start: str, duration: str = "") -> Params:
    timing = {"startType": "frame N", "startVal": start, "stopType": "duration (frames)"}
    return timing | {"stopVal": duration}


def code(name: str, **parts: str) -> Component:
    """`begin_routine` fills the tab Begin Routine, and so on."""
    tabs = {tab.replace("_", " ").title(): lines for tab, lines in parts.items()}
    return Component("Code", name, {"Code Type": "Py"} | tabs)


def keyboard(name: str, keys: str, more: Params) -> Component:
    return Component("Keyboard", name, {"allowedKeys": keys, "store": "first key"} | more)


def key_list(keys: list[str]) -> list[str]:
    return ["return" if key == "enter" else key for key in keys]


@dataclass(frozen=True)
class Lettering:
    font: str
    direction: str

    @classmethod
    def of(cls, study: Study) -> "Lettering":
        letters = {letter for _, words in study.texts() for letter in words}
        kinds = set(map(unicodedata.bidirectional, letters))
        direction = "Arabic" if "AL" in kinds else "RTL" if "R" in kinds else "LTR"
        return cls(study.settings.window.font, direction)

    def look(self, box: Box, size: object, colour: str = INK) -> Params:
        place = {"pos": (round(box.x, 3), box.y), "letterHeight": size, "color": colour}
        return place | {"font": fixed_text(self.font), "languageStyle": self.direction}

    def text(
        self, name: str, words: str, box: Box, size: object, timing: Params, colour: str = INK
    ) -> Component:
        params = {"text": words, "wrapWidth": round(box.width, 3)} | self.look(box, size, colour)
        return Component("Text", name, params | timing)
