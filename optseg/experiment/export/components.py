"""Builder's components, in the look of optseg's own window."""

import string
import textwrap
import unicodedata
import warnings
from dataclasses import dataclass
from pathlib import Path

from optseg.experiment.export.psyexp import Component, EachRepeat, Params, escape_text
from optseg.experiment.export.text_pictures import (
    PictureFile,
    TextPictures,
    needs_pictures,
)
from optseg.experiment.runners.fonts import check_fonts, find_family_with
from optseg.experiment.runners.typefaces import can_draw, family_or_substitute
from optseg.experiment.study import Study
from optseg.experiment.timeline import TEXT_COLOUR, Box

# These two are those of a wide font, in letter heights.
_LETTER_WIDTH = 0.62
_LINE_HEIGHT = 1.25
BODY_BOX = Box(0, 0.11, 1.1, 0.7)
_NOTE_SIZE = 0.032
_PICTURES_NOTE = (
    "PsychoPy might not draw this study's characters correctly, so all of its texts are exported "
    "as pictures. To change a text, change the study and export it again."
)


def fitting_letter_height(words: str, box: Box, size: float) -> float:
    """Return the largest letter height, up to `size`, at which the words should fit their box.

    Builder makes no text smaller by itself.
    """
    while size > 0.01:
        line_length = int(box.width / (size * _LETTER_WIDTH))
        n_lines = sum(len(textwrap.wrap(line, line_length)) or 1 for line in words.split("\n"))
        if n_lines * size * _LINE_HEIGHT <= box.height:
            break
        size -= 0.001
    return round(size, 3)


def timing_in_seconds(start: object = 0, duration: object = "") -> Params:
    """Return the parameters that start and stop a component by time. "" lasts until the end."""
    timing = {"startType": "time (s)", "startVal": start, "stopType": "duration (s)"}
    return timing | {"stopVal": duration, "saveStartStop": False}


def timing_in_frames(start: str, duration: str = "") -> Params:
    """Return the parameters that start and stop a component by frames, each as Python code."""
    timing = {"startType": "frame N", "startVal": start, "stopType": "duration (frames)"}
    return timing | {"stopVal": duration}


def code_component(name: str, **code_by_tab: str) -> Component:
    """Return a Code component in Python. `begin_routine` fills the tab Begin Routine, and so on."""
    tabs = {tab.replace("_", " ").title(): code for tab, code in code_by_tab.items()}
    return Component("Code", name, {"Code Type": "Py"} | tabs)


def keyboard_component(name: str, allowed_keys: str, params: Params) -> Component:
    """Return a Keyboard component that stores the first key, unless `params` say otherwise."""
    return Component("Keyboard", name, {"allowedKeys": allowed_keys, "store": "first key"} | params)


def psychopy_key_names(keys: list[str]) -> list[str]:
    """Return a timeline's keys under PsychoPy's names, in which "enter" is "return"."""
    return ["return" if key == "enter" else key for key in keys]


def experimenter_note_component(name: str, variable: str) -> Component:
    """Return a Text component that shows a variable's value to the experimenter.

    It is in Arial, because it is in English, which the study's font may lack.
    """
    params = {"text": EachRepeat(f"${variable}"), "wrapWidth": BODY_BOX.width, "font": "Arial"}
    style = {"pos": BODY_BOX[:2], "letterHeight": _NOTE_SIZE, "color": TEXT_COLOUR}
    return Component("Text", name, params | style | timing_in_seconds())


def picture_cells(prefix: str, picture: PictureFile) -> Params:
    """Return a picture as the cells PREFIX_file, PREFIX_width and PREFIX_height of a row."""
    return {f"{prefix}_{field}": cell for field, cell in picture._asdict().items()}


def changing_image_component(name: str, prefix: str, box: Box, timing: Params) -> Component:
    """Return an Image that shows whichever picture `picture_cells` has put under that prefix."""
    size = EachRepeat(f"({prefix}_width or 0, {prefix}_height or 0)")
    params = {"image": EachRepeat(f"${prefix}_file"), "size": size, "pos": box[:2]}
    return Component("Image", name, params | timing)


def _language_style(letters: str) -> str:
    """Return Builder's `languageStyle` for a study with these letters: Arabic, RTL or LTR."""
    directions = set(map(unicodedata.bidirectional, letters))
    if "AL" in directions:
        return "Arabic"
    return "RTL" if "R" in directions else "LTR"


@dataclass(frozen=True)
class TextMaker:
    """Makes the components that show a study's texts, as PsychoPy's own text or as pictures."""

    font: str  # of all that PsychoPy draws. The routine `setup` puts it in `study_font`.
    language_style: str
    pictures: TextPictures | None = None  # if all of the study's texts are shown as pictures

    @classmethod
    def for_study(cls, study: Study, folder: Path) -> "TextMaker":
        """Choose between text and pictures for a study that is exported into `folder`.

        Pictures come with a warning, and are refused if no font here can draw one of the texts.
        """
        # Pages name the space bar and Enter in Latin letters, whatever the study's language.
        texts = "\n".join([string.ascii_uppercase, *(words for _, words in study.texts())])
        font = study.settings.window.font
        if not needs_pictures(texts, font):
            return cls(font, "LTR")
        for note in [*check_fonts(study), _PICTURES_NOTE]:
            warnings.warn(note, stacklevel=2)
        # Typed answers are still PsychoPy's to draw.
        letters = "".join(filter(str.isalnum, texts))
        typing_font = font
        if not can_draw(family_or_substitute(font).regular, letters):
            family = find_family_with(letters)
            typing_font = family.name if family else font
        return cls(typing_font, _language_style(letters), TextPictures(folder, font))

    def style_params(self, box: Box, size: object, colour: str = TEXT_COLOUR) -> Params:
        """Return the parameters for a text's place, letter height, colour, font and direction."""
        style = {"pos": (round(box.x, 3), box.y), "letterHeight": size, "color": colour}
        return style | {"font": "$study_font", "languageStyle": self.language_style}

    def text_component(
        self,
        name: str,
        text: str,
        box: Box,
        size: object,
        timing: Params,
        colour: str = TEXT_COLOUR,
    ) -> Component:
        """Return a Text component. `text` goes to Builder as it is, so it may be "$variable"."""
        params = {"text": text, "wrapWidth": round(box.width, 3)}
        return Component("Text", name, params | self.style_params(box, size, colour) | timing)

    def fixed_component(
        self,
        name: str,
        words: str,
        box: Box,
        size: float,
        timing: Params,
        colour: str = TEXT_COLOUR,
    ) -> Component:
        """Return a component that always shows these words, as text or as a picture of them."""
        if self.pictures is None:
            return self.text_component(name, escape_text(words), box, size, timing, colour)
        picture = self.pictures.write(words, box, size, colour)
        params = {"image": picture.file, "size": (picture.width, picture.height), "pos": box[:2]}
        return Component("Image", name, params | timing)
