"""Builder's components, in the look of optseg's own window."""

import string
import textwrap
import unicodedata
import warnings
from dataclasses import dataclass
from pathlib import Path

from optseg.experiment.export.psyexp import Component, EachRepeat, Params, fixed_text
from optseg.experiment.export.text_pictures import (
    Picture,
    TextPictures,
    needs_pictures,
)
from optseg.experiment.runners.fonts import check_texts, font_with
from optseg.experiment.runners.typefaces import draws, family_for
from optseg.experiment.study import Study
from optseg.experiment.timeline import INK, Box

LETTER_WIDTH, LINE_HEIGHT = 0.62, 1.25  # of a wide font, in letter heights
BODY, NOTE_SIZE = Box(0, 0.11, 1.1, 0.7), 0.032
_AS_PICTURES = (
    "PsychoPy might not draw this study's characters correctly, so all of its texts are exported "
    "as pictures. To change a text, change the study and export it again."
)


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


def note(name: str, variable: str) -> Component:
    """Return a text for the experimenter. It is in English, which the study's font may lack."""
    params = {"text": EachRepeat(f"${variable}"), "wrapWidth": BODY.width, "font": "Arial"}
    look = {"pos": BODY[:2], "letterHeight": NOTE_SIZE, "color": INK}
    return Component("Text", name, params | look | in_seconds())


def picture_cells(prefix: str, picture: Picture) -> Params:
    return {f"{prefix}_{end}": cell for end, cell in picture._asdict().items()}


def changing_picture(name: str, prefix: str, box: Box, timing: Params) -> Component:
    """Return an Image that shows whichever picture `picture_cells` has put under that prefix."""
    size = EachRepeat(f"({prefix}_width or 0, {prefix}_height or 0)")
    params = {"image": EachRepeat(f"${prefix}_file"), "size": size, "pos": box[:2]}
    return Component("Image", name, params | timing)


@dataclass(frozen=True)
class Lettering:
    font: str  # of all that PsychoPy draws. The routine `setup` puts it in `study_font`.
    direction: str
    pictures: TextPictures | None = None  # if all of the study's texts are shown as pictures

    @classmethod
    def of(cls, study: Study, folder: Path) -> "Lettering":
        """Raise if no font on this computer can draw one of the study's texts."""
        # Pages name the space bar and Enter in Latin letters, whatever the study's language.
        texts = "\n".join([string.ascii_uppercase, *(words for _, words in study.texts())])
        font = study.settings.window.font
        if not needs_pictures(texts, font):
            return cls(font, "LTR")
        for remark in [*check_texts(study), _AS_PICTURES]:
            warnings.warn(remark, stacklevel=2)
        # Typed answers are still PsychoPy's to draw.
        letters = "".join(filter(str.isalnum, texts))
        typing_font = font
        if not draws(family_for(font).regular, letters) and (family := font_with(letters)):
            typing_font = family.name
        kinds = set(map(unicodedata.bidirectional, letters))
        direction = "Arabic" if "AL" in kinds else "RTL" if "R" in kinds else "LTR"
        return cls(typing_font, direction, TextPictures(folder, font))

    def look(self, box: Box, size: object, colour: str = INK) -> Params:
        place = {"pos": (round(box.x, 3), box.y), "letterHeight": size, "color": colour}
        return place | {"font": "$study_font", "languageStyle": self.direction}

    def text(
        self, name: str, words: str, box: Box, size: object, timing: Params, colour: str = INK
    ) -> Component:
        params = {"text": words, "wrapWidth": round(box.width, 3)} | self.look(box, size, colour)
        return Component("Text", name, params | timing)

    def fixed(
        self, name: str, words: str, box: Box, size: float, timing: Params, colour: str = INK
    ) -> Component:
        """Return a component that always shows these words."""
        if self.pictures is None:
            return self.text(name, fixed_text(words), box, size, timing, colour)
        file, *sides = self.pictures.write(words, box, size, colour)
        params = {"image": file, "size": tuple(sides), "pos": box[:2]}
        return Component("Image", name, params | timing)
