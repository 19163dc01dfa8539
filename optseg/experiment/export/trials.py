"""A timeline's trials as rows of conditions, and the routines that show those.

Each kind of screen in a trial becomes a routine, and each thing on it a component. What is the same
in all trials stands in the component, and what differs becomes a column.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from optseg.experiment.export.components import (
    TextMaker,
    changing_image_component,
    code_component,
    keyboard_component,
    picture_cells,
    timing_in_frames,
    timing_in_seconds,
)
from optseg.experiment.export.pages import Row
from optseg.experiment.export.psyexp import (
    Component,
    EachRepeat,
    Params,
    Routine,
    python_literal,
)
from optseg.experiment.export.text_pictures import PictureFile
from optseg.experiment.timed.screens import MESSAGE
from optseg.experiment.timeline import BACKGROUND_COLOUR, Box, Element, Screen, target_duration_ms
from optseg.files.pictures.read import parse_background_colour, read_picture

_MAX_SCREEN_HEIGHT_PIXELS = 2160  # A picture that is larger than it needs only loads more slowly.
_ALL_STAGES = ""  # the stage of a hint, which stays up through all of them


def _screen_kind_name(screen: Screen) -> str:
    """Return "trial" for an item with keys, "study" for one without, or else the screen's name."""
    if screen["name"] != "timed":
        return screen["name"]
    return "trial" if screen["response"]["keys"] else "study"


class _Part(NamedTuple):
    """One thing on a screen, and the stage in which it is shown."""

    stage: str
    element: Element


@dataclass
class _ScreenKind:
    """A kind of screen. All of its screens have the first one's stages, durations and keys."""

    name: str
    first_screen: Screen
    trial_types: set[str] = field(default_factory=set)  # of the trials that have such a screen
    parts: dict[str, _Part] = field(default_factory=dict)  # by the name of their component
    n_screens: int = 0

    def prefixed(self, name: str) -> str:
        """Return a name with this kind's in front, as in study_target. "trial" adds no prefix."""
        return name if self.name == "trial" else f"{self.name}_{name}"

    def parts_of(self, screen: Screen) -> dict[str, _Part]:
        """Return each hint, text and picture of a screen, by the name of its component."""
        hints = [element for element in screen["elements"] if "role" not in element]
        parts = {
            self.prefixed(f"hint_{number}"): _Part(_ALL_STAGES, hint)
            for number, hint in enumerate(hints, 1)
        }
        for stage in (*screen["stages"], {"name": "target", "elements": screen["elements"]}):
            for element in stage["elements"]:
                if element in hints:
                    continue
                name = "question" if element.get("role") == "question" else stage["name"]
                if element["kind"] == "picture":
                    name += "_picture"
                parts[self.prefixed(name)] = _Part(stage["name"], element)
        return parts


@dataclass
class TrialWriter:
    """Turns the screens of trials into cells and routines, and writes their pictures.

    First give it every screen with `add_screen`, then call `make_routines`. Only then are
    `durations` and `needs_column` right.
    """

    folder: Path
    text_maker: TextMaker
    pictures: Mapping[str, Path]
    durations: dict[str, int] = field(default_factory=dict)  # in ms, of all that counts in frames
    _kinds: dict[str, _ScreenKind] = field(default_factory=dict)
    _cells_by_column: dict[str, list[Any]] = field(default_factory=dict)
    _picture_copies: dict[str, PictureFile] = field(default_factory=dict)  # by item
    _feedback: dict[str, dict[str, Screen]] = field(default_factory=dict)  # by trial type, verdict
    _constants: dict[str, str] = field(default_factory=dict)  # the one value of unneeded columns

    def add_screen(self, trial_type: str, screen: Screen) -> Row:
        """Take note of one screen of a trial, and return the cells for the trial's row."""
        name = _screen_kind_name(screen)
        kind = self._kinds.setdefault(name, _ScreenKind(name, screen))
        kind.trial_types.add(trial_type)
        kind.n_screens += 1
        answers = screen["response"]["keys"]
        row = {kind.prefixed(f"answer_{key}"): answer for key, answer in answers.items()}
        for part_name, part in kind.parts_of(screen).items():
            kind.parts.setdefault(part_name, part)
            row |= self._element_cells(part_name, part.element)
        for column, cell in row.items():
            self._cells_by_column.setdefault(column, []).append(cell)
        for verdict, screens in (screen.get("feedback") or {}).items():
            if screens:
                self._feedback.setdefault(trial_type, {})[verdict] = screens[0]
        return row

    def _element_cells(self, part_name: str, element: Element) -> Row:
        """Return the cells that hold a text or a picture, after writing any picture's file."""
        if element["kind"] == "picture":
            return picture_cells(part_name, self._copy_picture(element))
        if pictures := self.text_maker.pictures:
            box = Box(*element["box"])
            picture = pictures.write(element["text"], box, element["size"], element["colour"])
            return picture_cells(part_name, picture)
        return {f"{part_name}_shown": element["text"]}

    def _copy_picture(self, element: Element) -> PictureFile:
        """Copy an item's picture into the experiment, once, and return its file and size.

        The copy is upright and in its true colours, which PsychoPy would not show.
        """
        item = element["item"]
        if item not in self._picture_copies:
            box = Box(*element["box"])
            file = f"pictures/{len(self._picture_copies) + 1}.png"
            background = parse_background_colour(BACKGROUND_COLOUR)
            picture = read_picture(self.pictures[item], background).convert("RGB")
            picture.thumbnail(
                (box.width * _MAX_SCREEN_HEIGHT_PIXELS, box.height * _MAX_SCREEN_HEIGHT_PIXELS)
            )
            (self.folder / file).parent.mkdir(exist_ok=True)
            picture.save(self.folder / file)
            scale = min(box.width / picture.width, box.height / picture.height)
            width, height = (round(side * scale, 4) for side in picture.size)
            self._picture_copies[item] = PictureFile(file, width, height)
        return self._picture_copies[item]

    def make_routines(self) -> list[Routine]:
        """Return a routine for each kind of screen that was added, and then one for feedback."""
        return [*map(self._screen_routine, self._kinds.values()), self._feedback_routine()]

    def needs_column(self, column: str) -> bool:
        """Return whether the conditions need a column: not if its one value is in a routine."""
        return column not in self._constants

    def _drop_if_constant(self, kind: _ScreenKind, column: str) -> bool:
        """Drop a column if all screens of this kind have one value in it. Return whether it is."""
        cells = self._cells_by_column[column]
        if len(cells) == kind.n_screens and len(set(cells)) == 1:
            self._constants[column] = cells[0]
        return column in self._constants

    def _register_duration(self, name: str, ms: int) -> str:
        """Add a duration to `durations`, and return the code for its frames, or "" for 0 ms.

        That way each duration is set in one place, for the user to change.
        """
        if not ms:
            return ""
        self.durations[name] = ms
        return f"frames['{name}']"

    def _stage_timings(self, kind: _ScreenKind) -> dict[str, Params]:
        """Return the parameters that start and stop each stage of a screen, the hints' first."""
        screen = kind.first_screen
        target: dict[str, Any] = {"name": "target", "ms": target_duration_ms(screen)}
        stages = [*screen["stages"], target]
        interval = self._register_duration(kind.prefixed("interval"), screen["blank_ms"])
        timings = {_ALL_STAGES: timing_in_frames(interval or "0") | {"saveStartStop": False}}
        earlier_lengths = [interval]
        for stage in stages:
            start = " + ".join(filter(None, earlier_lengths)) or "0"
            length = self._register_duration(kind.prefixed(stage["name"]), stage["ms"])
            timings[stage["name"]] = timing_in_frames(start, length)
            earlier_lengths.append(length)
        return timings

    def _part_component(self, kind: _ScreenKind, name: str, timing: Params) -> Component:
        """Return the component that shows a screen's part, from its column or as a fixed text."""
        element = kind.parts[name].element
        box = Box(*element["box"])
        if element["kind"] == "picture":
            return changing_image_component(name, name, box, timing)
        if self.text_maker.pictures:
            return changing_image_component(f"{name}_text", name, box, timing)
        style = (box, element["size"], timing, element["colour"])
        if self._drop_if_constant(kind, f"{name}_shown"):
            return self.text_maker.fixed_component(f"{name}_text", element["text"], *style)
        from_column = EachRepeat(f"$as_text({name}_shown)")
        return self.text_maker.text_component(f"{name}_text", from_column, *style)

    def _screen_routine(self, kind: _ScreenKind) -> Routine:
        """Return the routine for a kind of screen. Trials without such a screen skip it."""
        timings = self._stage_timings(kind)
        stage_order = [*(stage for stage in timings if stage != _ALL_STAGES), _ALL_STAGES]
        names = sorted(kind.parts, key=lambda name: stage_order.index(kind.parts[name].stage))
        components = [
            self._part_component(kind, name, timings[kind.parts[name].stage]) for name in names
        ]
        params = {}
        all_types = {name for any_kind in self._kinds.values() for name in any_kind.trial_types}
        skipped_types = sorted(all_types - kind.trial_types)
        if skipped_types:
            params["skipIf"] = f"trial_type in {skipped_types}"
        response = kind.first_screen["response"]
        if response["keys"]:
            keyboard = f"{kind.name}_keys"
            timeout_seconds = response["timeout_ms"] / 1000 if response["timeout_ms"] else ""
            timing = timings["target"] | {"stopType": "duration (s)", "stopVal": timeout_seconds}
            if "expected" in kind.first_screen:
                timing |= {"storeCorrect": True, "correctAns": "$expected_key"}
            storing_code = self._storing_code(kind, keyboard, skipped_types)
            components += [
                keyboard_component(keyboard, repr(list(response["keys"])), timing),
                code_component(f"{kind.name}_code", end_routine=storing_code),
            ]
            params |= {"stopType": "condition", "stopVal": f"{keyboard}.status == FINISHED"}
        description = "Its durations are set in the routine setup."
        return Routine(f"{kind.name}_screen", description, components, params)

    def _storing_code(self, kind: _ScreenKind, keyboard: str, skipped_types: list[str]) -> str:
        """Return the code that stores a screen's answer under the names that `analyse` knows.

        `keyboard` is the name of its Keyboard component. Trials of the `skipped_types` do not show
        this screen, so they do not count as late.
        """
        entries = []
        for key in kind.first_screen["response"]["keys"]:
            column = kind.prefixed(f"answer_{key}")
            is_constant = self._drop_if_constant(kind, column)
            value = python_literal(self._constants[column]) if is_constant else column
            entries.append(f"{key!r}: {value}")
        answer = f"{{{', '.join(entries)}}}[{keyboard}.keys]"
        if "expected" not in kind.first_screen:
            return (
                f"if {keyboard}.keys and verdict != 'late':\n"
                f"    thisExp.addData({kind.name!r}, {answer})\n"
            )
        otherwise = f"elif trial_type not in {skipped_types}" if skipped_types else "else"
        return (
            "verdict = None\n"
            f"if {keyboard}.keys:\n"
            f"    verdict = 'right' if {keyboard}.corr else 'wrong'\n"
            f"    thisExp.addData('key', {keyboard}.keys)\n"
            f"    thisExp.addData('response', {answer})\n"
            f"    thisExp.addData('rt', {keyboard}.rt)\n"
            f"{otherwise}:\n"
            "    verdict = 'late'\n"
            "if verdict:\n"
            "    thisExp.addData('correct', int(verdict == 'right'))\n"
            "    verdicts.append(verdict)\n"
        )

    def _feedback_routine(self) -> Routine:
        """Return the routine that says right, wrong or late, after the trials that get feedback."""
        screens: dict[str, Screen] = {}
        for screens_by_verdict in self._feedback.values():
            screens |= screens_by_verdict
        elements = {verdict: screen["elements"][0] for verdict, screen in screens.items()}
        timing = timing_in_seconds(0, screens["late"]["response"]["timeout_ms"] / 1000)
        size = elements["late"]["size"]
        messages: dict[str, tuple[object, ...]] = {}
        if pictures := self.text_maker.pictures:
            for verdict, element in elements.items():
                picture = pictures.write(element["text"], MESSAGE, size, element["colour"])
                messages[verdict] = tuple(picture)
            variables = "message_file, message_width, message_height"
            no_message = "(None, 0, 0)"
            text = changing_image_component("feedback_text", "message", MESSAGE, timing)
        else:
            for verdict, element in elements.items():
                messages[verdict] = (element["text"], element["colour"])
            variables = "message, message_colour"
            no_message = "('', 'black')"
            style = (MESSAGE, size, timing, EachRepeat("$message_colour"))
            text = self.text_maker.text_component("feedback_text", EachRepeat("$message"), *style)
        verdicts = {trial_type: list(shown) for trial_type, shown in self._feedback.items()}
        code = code_component(
            "feedback_code",
            begin_experiment=(
                f"feedback_texts = {python_literal(messages)}\nfeedback_after = {verdicts}\n"
            ),
            begin_routine=f"{variables} = feedback_texts.get(verdict, {no_message})\n",
        )
        skip = {"skipIf": "verdict not in feedback_after.get(trial_type, [])"}
        return Routine("feedback", "In practice, and after a time-out.", [code, text], skip)
